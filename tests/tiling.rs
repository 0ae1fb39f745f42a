//! What the vendor's build adds to a kernel: its tiling struct, its template arguments and its types.

#[allow(dead_code)]
mod sandbox;

use sandbox::Sandbox;

const TEMPLATES: &str = r#"
#define WIDE 64
ASCENDC_TPL_ARGS_DECL(Op, ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT, C_DT_FLOAT16, ASCENDC_TPL_INPUT(0)),
    ASCENDC_TPL_UINT_DECL(tile, ASCENDC_TPL_4_BW, ASCENDC_TPL_UI_MIX, 1, 2, 4, WIDE), ASCENDC_TPL_BOOL_DECL(fast, 0, 1),);
ASCENDC_TPL_SEL(
    ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT), ASCENDC_TPL_BOOL_SEL(fast, 0, 1),
        ASCENDC_TPL_UINT_SEL(tile, ASCENDC_TPL_UI_RANGE, 1, 3, 4), ASCENDC_TPL_TILING_STRUCT_SEL(Unused)),
    ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_MIX_AIC_1_2), ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT16),
        ASCENDC_TPL_UINT_SEL(tile, ASCENDC_TPL_UI_LIST, WIDE), ASCENDC_TPL_BOOL_SEL(fast, 1)));
template <typename T, int tile, bool fast> __global__ __aicore__ void op() {
    if ASCEND_IS_AIV AscendC::printf("%d %d %d;", sizeof(T), tile, fast);
    if constexpr (tile == 4 && fast) Missing();
}"#;

fn printed(sandbox: &Sandbox, line: &str) -> String {
    let outcome = sandbox.vfjit(line);
    assert_eq!(outcome.status, Some(0), "{outcome:?}");
    outcome.out.rsplit_once(';').unwrap().0.to_owned()
}

#[test]
fn a_key_stands_for_template_arguments() {
    let sandbox = Sandbox::with("op.cpp", TEMPLATES);
    assert_eq!(printed(&sandbox, "run op.cpp op -D TILING_KEY=0x200"), "4 4 0");
    assert_eq!(printed(&sandbox, "run op.cpp op -D TILING_KEY=0x1100"), "4 3 1");
    // Its selection makes this one a mixed kernel, with two vector cores.
    for kernel in ["op -D TILING_KEY=0x1301", "op<half,64,true>", "op<half,0x40u,1>"] {
        assert_eq!(printed(&sandbox, &format!("run op.cpp {kernel}")), "2 64 1;2 64 1");
    }
    sandbox.refuses("run op.cpp op -D TILING_KEY=0", "argument", "only 256, 512, 4352, 4608, 4865");
    let checked = sandbox.vfjit("check op.cpp").out;
    assert!(checked.contains("refused: entry op, 4 of 5 tiling keys: key 4608: ") && checked.contains("`Missing`"));
}

#[test]
fn each_form_reads_its_part_of_the_tiling() {
    let source = r#"
        namespace plan { struct Inner { uint8_t a[2]; }; struct Plan { uint16_t n; Inner inner; uint8_t tail[2]; }; }
        __aicore__ int First(GM_ADDR tiling) { GET_TILING_DATA(whole, tiling); return whole.n; }
        __global__ __aicore__ void op(GM_ADDR tiling) {
            REGISTER_TILING_DEFAULT(plan::Plan);
            GET_TILING_DATA_MEMBER(plan::Plan, inner, inner, tiling);
            GET_TILING_DATA_MEMBER(plan::Plan, tail, tail, tiling);
            GET_TILING_DATA_PTR_WITH_STRUCT(plan::Plan, plan, tiling);
            COPY_TILING_WITH_STRUCT(plan::Inner, &plan->inner, copy);
            COPY_TILING_WITH_ARRAY(uint8_t, 2, plan->tail, array);
            if (TILING_KEY_LIST(7, 8, 9))
                AscendC::printf("%x %d %d %d %d %d;", First(tiling), inner.a[1], tail[0], plan->tail[1], copy->a[0], (*array)[1]);
        }"#;
    let sandbox = Sandbox::with("op.cpp", source);
    assert_eq!(printed(&sandbox, "run op.cpp op tiling=arange:8:uint8_t -D TILING_KEY=9"), "100 3 4 5 2 5");
    sandbox.refuses("run op.cpp op tiling=arange:8:uint8_t -D TILING_KEY=6", "argument", "only 7, 8, 9");
}

#[test]
fn an_operator_is_checked_with_its_own_types_and_tiling() {
    let definition = r#"static const std::vector<ge::DataType> TYPES = {ge::DT_FLOAT, ge::DT_BF16};
        struct MyOp : OpDef { MyOp(const char* name) : OpDef(name) {
            this->Input("x").DataType({ge::DT_INT8}).Format({ge::FORMAT_ND});
            OpAICoreConfig config;
            config.Input("x").DataType(TYPES).Format({ge::FORMAT_ND, ge::FORMAT_NCHW});
            config.Output("x").DataType(TYPES);
            config.ExtendCfgInfo("opFile.value", "newer");
            this->AICore().AddConfig("ascend950", config); } };
        OP_ADD(MyOp);"#;
    let tiling = "BEGIN_TILING_DATA_DEF(Plan) TILING_DATA_FIELD_DEF(int, n); END_TILING_DATA_DEF;
        REGISTER_TILING_DATA_CLASS(MyOp, Plan) REGISTER_TILING_DATA_CLASS(MyOp_2, Other)";
    let kernel = "__global__ __aicore__ void my_op(GM_ADDR x, GM_ADDR tiling) {
        GET_TILING_DATA(plan, tiling);
        #if ORIG_DTYPE_X == DT_FLOAT
        if (TILING_KEY_IS(1)) *(__gm__ DTYPE_X_REF*)x = plan.n;
        #else
        static_assert(sizeof(DTYPE_X) == 2 && FORMAT_X == FORMAT_NCHW);
        if (TILING_KEY_IS(2)) {}
        #endif
    }";
    let sandbox = Sandbox::with("op/op_host/my_op_def.cpp", definition)
        .and("op/op_host/tiling.h", tiling)
        .and("op/op_kernel/newer.cpp", kernel)
        .and("op/op_kernel/op.cpp", "__global__ void my_op(GM_ADDR x) { ForAnotherCard(); }");
    let checked = sandbox.vfjit("check op --only entries").out;
    assert!(
        checked.starts_with("op/op_kernel/newer.cpp:1: compiled: entry my_op, 2 of 2 tiling keys\n\n"),
        "{checked}"
    );
}
