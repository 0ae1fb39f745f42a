//! Operators from their folders: the build of their host code, its cache, and what their tilings may do.

use std::fs;
use std::io::Write;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;
use vfjit::operator::{Operator, Request, Tensor};
use vfjit::{Array, Code, Compiler};

/// An operator of a generated project. Its tiling passes on what it is given, and does as `mood` says.
const HOST: &str = r#"
#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"
#include "log/log.h"
#include "factor.h"
namespace optiling {
BEGIN_TILING_DATA_DEF(Seen)
    TILING_DATA_FIELD_DEF(uint8_t, cores);
    TILING_DATA_FIELD_DEF_ARR(int64_t, 4, numbers);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(SumUp, Seen)
int Absent();
static ge::graphStatus Tile(gert::TilingContext* context) {
    const std::string mood = context->GetAttrs()->GetStr(1);
    std::printf("noise");
    if (mood == "no") { OP_LOGE("SumUp", "not with %d cores", 3); return ge::GRAPH_FAILED; }
    if (mood == "crash") std::abort();
    if (mood == "absent") return Absent();
    for (volatile bool hangs = mood == "hang"; hangs;) {}
    int64_t numbers[4] = {FACTOR, context->GetAttrs()->GetListInt(0)->GetData()[1],
        context->GetInputTensor(0)->GetData<int32_t>()[0], context->GetDynamicInputShape(1, 1)->GetStorageShape().GetDim(0)};
    Seen seen;
    seen.set_cores(platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv());
    seen.set_numbers(numbers);
    seen.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(seen.GetDataSize());
    context->SetBlockDim(2);
    context->GetWorkspaceSizes(1)[0] = (16 << 20) + 8;
    return ge::GRAPH_SUCCESS;
}
}
namespace ops {
struct SumUp : OpDef {
    explicit SumUp(const char* name) : OpDef(name) {
        Input("total").ParamType(REQUIRED).ValueDepend(REQUIRED).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Input("parts").ParamType(DYNAMIC).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Input("bias").ParamType(OPTIONAL).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Output("total").ParamType(REQUIRED).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Output("count").ParamType(REQUIRED).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND}).InitValue(0);
        Attr("axes").AttrType(OPTIONAL).ListInt({1, 2});
        Attr("mood").AttrType(OPTIONAL).String("fine");
        AICore().SetTiling(optiling::Tile).AddConfig("ascend950");
    }
};
OP_ADD(SumUp);
}"#;
const KERNEL: &str = r#"using namespace AscendC;
extern "C" __global__ __aicore__ void sum_up(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR d, GM_ADDR e, GM_ADDR w, GM_ADDR t) {
    GET_TILING_DATA(seen, t);
    AtomicAdd((__gm__ DTYPE_COUNT*)e, 1);
    if (GetBlockIdx() > 0) return;
    assert(GetUserWorkspace(w) == w && GetUserWorkspace(GetSysWorkSpacePtr()) == w);
    GetUserWorkspace(nullptr)[seen.numbers[1]] = 1;
    *(__gm__ DTYPE_TOTAL_REF*)d += ListTensorDesc(b).GetDataPtr<int32_t>(1)[2] + (c != nullptr);
    printf("%d %ld %ld %ld %ld;", seen.cores, seen.numbers[0], seen.numbers[1], seen.numbers[2], seen.numbers[3]);
}"#;
const TENSORS: &str = "total=seven.npy parts[0]=zeros:1:int32_t parts[1]=arange:3:int32_t count=random:1:int32_t";

struct Project(TempDir);

impl Project {
    /// Gives `None`, and says so, on a host with no C++ compiler.
    fn new() -> Option<Project> {
        if std::env::var_os("CXX").is_none() && Command::new("c++").arg("--version").output().is_err() {
            std::io::stderr().write_all(b"\noperators: skipped, as this host has no C++ compiler\n").unwrap();
            return None;
        }
        let (project, seven) = (Project(TempDir::with_prefix("a $project #").unwrap()), Array::of(&[7i32]));
        project.write("op_host/sum_up.cpp", HOST);
        project.write("op_host/factor.h", "#define FACTOR 5");
        project.write("op_kernel/sum_up.cpp", KERNEL);
        project.write("seven.npy", [&seven.header_for("seven.npy"), seven.bytes()].concat());
        Some(project)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_vfjit"));
        command.args(line.split_whitespace()).arg("--json").current_dir(self.0.path());
        command
    }

    fn run(&self, more: &str) -> Value {
        answer(&mut self.command(&format!("run . {TENSORS} {more}")))
    }
}

fn answer(command: &mut Command) -> Value {
    serde_json::from_slice(&command.output().unwrap().stdout).unwrap()
}

#[track_caller]
fn is_error(answer: &Value, code: &str, words: &str) {
    assert!(answer["error"]["code"] == code && answer["error"].to_string().contains(words), "{answer}");
}

#[test]
fn the_tiling_sees_the_call_and_the_kernel_its_result() {
    let Some(project) = Project::new() else { return };
    // Several processes meet in a cold cache.
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert_eq!(project.run("")["output"], "64 5 2 7 3;"));
        }
    });
    let ran = project.run("--cores 6 axes=0,7 bias=zeros:1:int32_t --save total=total.npy --save count=count.npy");
    assert_eq!(ran["output"], "6 5 7 7 3;");
    let saved = |name| Array::read(project.0.path().join(name)).unwrap().to_vec::<i32>().unwrap();
    assert_eq!([saved("total.npy"), saved("count.npy")], [[10], [2]]);
    // The kernel has only the 8 bytes after the system's part.
    is_error(&project.run("axes=0,8"), "out-of-bounds", "`workspace`");

    let tiling = answer(&mut project.command(&format!("tiling . {TENSORS}")));
    assert_eq!((&tiling["blocks"], &tiling["fields"]["numbers"]), (&json!(2), &json!("[5, 2, 7, 3]")));

    project.write("op_host/factor.h", "#define FACTOR 6");
    assert_eq!(project.run("")["output"], "64 6 2 7 3;");
    project.write("op_host/factor.h", "#define FACTOR undeclared");
    is_error(&project.run(""), "build", "undeclared");
}

#[test]
fn a_new_file_is_seen_though_no_old_one_has_changed() {
    let Some(project) = Project::new() else { return };
    fs::remove_file(project.0.path().join("op_host/factor.h")).unwrap();
    project.write("op_kernel/factor.h", "#define FACTOR 5");
    project.write(
        "op_host/absent.cpp",
        "#include \"later/zero.h\"\n#ifndef ZERO\n#error\n#endif\nnamespace optiling {\nint Absent() { return ZERO; }\n}",
    );
    is_error(&project.run("mood=absent"), "unsupported", "later/zero.h");
    project.write("op_host/later/zero.h", "#define ZERO ge::GRAPH_FAILED\n#include \"log/log.h\"");
    is_error(&project.run("mood=absent"), "tiling", "refuses");
    project.write("op_host/factor.h", "#define FACTOR 6");
    assert_eq!(project.run("")["output"], "64 6 2 7 3;");
    project.write("op_host/sum_up - Copy.cpp", HOST);
    is_error(&project.run(""), "build", "defines `SumUp` twice");
    project.write("op_host/factor.h", b"\xff\xfei\0n\0t\0");
    is_error(&project.run(""), "build", "factor.h` is UTF-16");
}

#[test]
fn a_function_that_was_missing_may_appear_in_a_dependency() {
    let Some(project) = Project::new() else { return };
    project.write("sum_up/op_host/sum_up.cpp", HOST.replace("FACTOR", "Absent()"));
    project.write("sum_up/op_host/factor.h", "");
    project.write("sum_up/op_kernel/sum_up.cpp", KERNEL);
    project.write("sum_up/CMakeLists.txt", "add(DEPENDENCIES other)");
    project.write("other/op_host/old.cpp", "");
    let run = || answer(&mut project.command(&format!("run sum_up {TENSORS}")));
    is_error(&run(), "unsupported", "optiling::Absent()");
    project.write("other/op_host/new.cpp", "namespace optiling {\nint Absent() { return 9; }\n}");
    assert_eq!(run()["output"], "64 9 2 7 3;");
}

#[test]
fn a_project_may_list_its_kernels() {
    let Some(project) = Project::new() else { return };
    let call = |words| format!("npu_op_kernel_sources(kernels\r\n  {words}\r\n)\r\n");
    let mut calls = call("OP_TYPE Other KERNEL_FILE sum_up.cpp");
    for (words, file) in [
        ("KERNEL_DIR ./all", "all/sum_up.cpp"),
        ("OP_TYPE SumUp KERNEL_DIR a KERNEL_FILE \"any.cpp\"", "a/any.cpp"),
        ("OP_TYPE SumUp COMPUTE_UNIT Ascend950 KERNEL_FILE 950.cpp", "950.cpp"),
    ] {
        calls += &(call(words) + &call("OP_TYPE SumUp COMPUTE_UNIT ascend910b KERNEL_FILE sum_up.cpp"));
        project.write("op_kernel/CMakeLists.txt", &calls);
        project.write(&format!("op_kernel/{file}"), KERNEL.replace("%ld;", &format!("%ld {file}")));
        assert_eq!(project.run("")["output"], format!("64 5 2 7 3 {file}"));
    }
}

#[test]
fn arguments_are_read_as_written_or_refused() {
    let Some(project) = Project::new() else { return };
    let sizes =
        "context->GetAttrs()->GetListInt(0)->GetSize() + context->GetAttrs()->GetListListInt(2)->Get(1)->GetSize()";
    let with_pads = HOST.replace("AICore()", "Attr(\"pads\").AttrType(OPTIONAL).ListListInt({{}, {}}); AICore()");
    let host = with_pads
        .replace("{FACTOR", &format!("{{(int64_t)({sizes})"))
        .replace("GetData()[1]", "GetSize() ? context->GetAttrs()->GetListInt(0)->GetData()[1] : 0");
    project.write("op_host/sum_up.cpp", host);
    assert_eq!(project.run("axes[1]=7 axes[0]=0")["output"], "64 2 7 7 3;");
    project.write("a.json", r#"{"axes": [], "pads": [[1], [1, 2, 3]], "mood": null}"#);
    assert_eq!(project.run("--args a.json")["output"], "64 3 0 7 3;");
    is_error(&project.run("axes[0]=1 axes[2]=1"), "argument", "before `axes[2]`");
    is_error(&project.run("axes=1,2 axes[0]=1"), "argument", "twice");
    is_error(&project.run("bias[0]=zeros:1:int32_t"), "argument", "is one tensor");
    is_error(&project.run("bias=zeros:0x8:int32_t"), "argument", "`zeros:00x8:int32_t`");
    is_error(&project.run("--save count=op_host/sum_up.cpp"), "argument", "would overwrite");
}

#[test]
fn cmake_may_give_this_card_the_tiling_of_an_older_one() {
    let Some(project) = Project::new() else { return };
    for card in [22, 32] {
        let tiling = format!("namespace optiling {{\nint Absent() {{ return {card} - 22; }}\n}}");
        project.write(&format!("op_host/arch{card}/tiling.cpp"), tiling);
    }
    project.write("op_host/factor.h", "#define FACTOR (5 + Absent())");
    is_error(&project.run(""), "unsupported", "optiling::Absent()");
    project.write("CMakeLists.txt", "add(COMPUTE_UNIT ascend950 ascend910b TILING_DIR arch22 arch32 OPTYPE sum_up)");
    assert_eq!(project.run("")["output"], "64 5 2 7 3;");
    let variables = r#"set(UNITS "ascend910b" "ascend950") set(FOLDERS "arch22" "arch32")"#;
    project.write("CMakeLists.txt", format!("{variables}\nadd(COMPUTE_UNIT ${{UNITS}}\n TILING_DIR ${{FOLDERS}})"));
    assert_eq!(project.run("")["output"], "64 15 2 7 3;");
}

#[test]
fn what_goes_wrong_is_an_error_that_names_its_cause() {
    let Some(project) = Project::new() else { return };
    is_error(&project.run("mood=no"), "tiling", "not with 3 cores");
    is_error(&project.run("mood=crash"), "tiling", "crashes");
    is_error(&project.run("mood=absent"), "unsupported", "optiling::Absent()");
    is_error(&project.run("axis=1"), "argument", "did you mean `axes`?");
    is_error(&project.run("axes=0.5"), "argument", "a list of integers");
    is_error(&project.run("bias=zeros:1:half"), "argument", "does not take (int32_t, int32_t, half");
    is_error(
        &project.run("parts[2]=zeros:1:float"),
        "argument",
        "`parts[2]` holds float, and `parts[0]` holds int32_t",
    );
    is_error(&answer(&mut project.command("run . total=seven.npy")), "argument", "needs a tensor for `count`");
    is_error(&answer(&mut project.command("run op_host")), "argument", "not an operator's folder");
    is_error(&answer(project.command("run .").env("CXX", "no-such-compiler")), "build", "needs a C++ compiler");

    let operator = Operator::open(project.0.path(), None, Compiler::new()).unwrap();
    let mut request = Request { time_limit: Duration::from_millis(200), ..Request::default() };
    for name in ["total", "count"] {
        let tensor = Tensor::of(operator.definition().port(name).unwrap(), &Array::of(&[0i32])).unwrap();
        request.tensors.insert(name.to_owned(), vec![tensor]);
    }
    request.attributes.insert("mood".to_owned(), json!("hang"));
    let error = operator.plan(&request).unwrap_err();
    assert!(error.code == Code::Tiling && error.message.contains("does not end"), "{error}");
}
