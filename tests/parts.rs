//! Parameters in GM that are given by their parts: lists of tensors, and the fields of structs.

mod sandbox;

use sandbox::Sandbox;
use vfjit::ir::global_address;
use vfjit::{Argument, Arguments, Array, Call, Code, Compiler, Dtype, Element, Engine, Error, Kernel};

const LISTS: &str = include_str!("source/lists.asc");
const FIELDS: &str = include_str!("source/fields.asc");
const ALL_FIELDS: &str = "tiling.rows=8 tiling.gain=0.5 tiling.mode=Doubled tiling.base.dims[2]=-4 \
    tiling.base.is_last=true tiling.parts[1].step=-3 tiling.low=-4 tiling.high=255 tiling.grid[1][0]=9";

/// A kernel that has been through the text form.
fn compile(source: &str, name: &str) -> Kernel {
    let function = Compiler::new().compile_text("k.asc", source, name).unwrap().function().to_string();
    let kernel = Compiler::new().compile_text("k.vir", &function, name).unwrap();
    assert_eq!(kernel.function().to_string(), function);
    kernel
}

/// Runs a kernel on arguments as the command writes them.
fn run(source: &str, line: &str) -> Result<Call, Error> {
    let (kernel, mut arguments) = (compile(source, line.split(' ').next().unwrap()), Arguments::new());
    for (name, text) in line.split(' ').filter_map(|word| word.split_once('=')) {
        arguments = arguments.with(name, Argument::parse(&*kernel.input(name)?, text)?);
    }
    let mut call = kernel.bind(arguments)?;
    call.cross_check().map(|()| call)
}

#[track_caller]
fn all_fail(source: &str, code: Code, cases: &[(&str, &str)]) {
    for (line, cause) in cases {
        let error = run(source, line).unwrap_err();
        assert!(error.code == code && error.to_string().contains(cause), "{line}: {error}");
    }
}

fn shaped(shape: &[usize], values: &[i32]) -> Array {
    Array::new(Dtype::Of(Element::S32), shape.to_vec(), Array::of(values).into_bytes()).unwrap()
}

#[test]
fn a_list_gives_each_tensor_its_shape_and_its_address() {
    for engine in Engine::available() {
        let kernel = Compiler::new().engine(engine).compile_text("k.asc", LISTS, "Shift").unwrap();
        let x = vec![shaped(&[1, 2], &[1, 2]), shaped(&[0, 5], &[]), shaped(&[3, 1], &[10, 20, 30])];
        let y = vec![Array::of(&[0; 2]), Array::of::<i32>(&[]), Array::of(&[0; 3])];
        let mut call = kernel.bind(Arguments::new().with("x", x).with("y", y)).unwrap();
        call.set_blocks(3).unwrap();
        call.run().unwrap();
        let values = |name| call.array(name).unwrap().to_vec::<i32>().unwrap();
        assert_eq!(["y[0]", "y[1]", "y[2]"].map(values), [vec![1, 2], vec![], vec![12, 22, 32]]);
        let words = Vec::from_iter(call.array("descriptor(x)").unwrap().bits().map(u64::cast_signed));
        let head = 3 << 32 | 2;
        assert_eq!(words[..10], [80, head, 1, 2, head, 0, 5, head, 3, 1]);
        assert_eq!(words[10..], [0, 1, 2].map(global_address));
    }
}

#[test]
fn a_null_tensor_leaves_the_shapes_after_it_in_place() {
    let line = "Shift x[0]=null x[1]=arange:1x2:int32_t x[2]=null x[3]=arange:3x1:int32_t y=@x";
    let mut call = run(LISTS, line).unwrap();
    call.set_blocks(4).unwrap();
    call.run().unwrap();
    assert_eq!(
        ["x[1]", "x[3]"].map(|name| call.array(name).unwrap().to_vec::<i32>().unwrap()),
        [&[1, 2][..], &[3, 4, 5]]
    );
}

#[test]
fn a_descriptor_may_number_its_tensors() {
    let x = Array::of::<i64>(&[40, 1, 8, 1 << 32 | 1, 8, global_address(1), global_address(1)]);
    let arguments = Arguments::new().with("x", x).with("y", Array::of(&[0; 8])).with("index", 1);
    let mut call = compile(LISTS, "Take").bind(arguments).unwrap();
    call.run().unwrap();
    assert_eq!(call.output(), b"2\n");
}

#[test]
fn tensors_of_a_list_may_point_into_others() {
    let call = run(LISTS, "Take x[1]=arange:16:int32_t x[0]=@x[1]+8 y=@x[1]+32 index=0").unwrap();
    assert_eq!(call.array("y").unwrap().to_vec::<i32>().unwrap(), [2, 3, 4, 5, 6, 7, 8, 9]);
    assert_eq!(call.output(), b"2\n");
    let call = run(LISTS, "Indirect x[0]=zeros:2:int32_t table=zeros:8 offset=1").unwrap();
    assert_eq!(call.array("x[0]").unwrap().to_vec::<i32>().unwrap(), [0, 7]);
}

#[test]
fn each_tensor_has_its_own_bounds_and_a_null_pointer_is_named() {
    let cases = [
        ("Take x[0]=zeros:28 x[1]=zeros:32 y=zeros:32 index=0", "byte 28 of `x[0]` (28 bytes)"),
        ("Take x[0]=zeros:0 y=zeros:32 index=0", "byte 0 of `x[0]` (0 bytes)"),
        ("Take x[0]=zeros:32 y=zeros:32 index=1", "byte 32 of `descriptor(x)`"),
        ("Take x[0]=zeros:32 x[1]=null y=zeros:32 index=1", "may come from `x[1]`"),
        ("Indirect x[0]=zeros:8 table=zeros:8 offset=2", "byte 8 of `x[0]`"),
        ("Indirect x[0]=zeros:8 table=zeros:8 offset=0x100000000000000", "touches GM address"),
        ("Optional scale=null bias=null y=zeros:8 has_bias=1", "the pointer comes from `bias`\n"),
        ("Optional scale=null bias=null y=null has_bias=0", "the pointer comes from `y`\n"),
    ];
    all_fail(LISTS, Code::OutOfBounds, &cases);
}

#[test]
fn bad_lists_are_refused() {
    let cases = [
        ("Shift x[0]=zeros:1 x[99999999999]=zeros:1", "`x[99999999999]` is given, and `x[1]` is not"),
        ("Shift x[0]=zeros:1 x[0]=zeros:1", "`x[0]` is given twice"),
        ("Shift x=zeros:1 x[0]=zeros:1", "whole, and by its parts"),
        ("Shift x[0]=zeros:4x", "`4x` is not a count or a shape"),
        ("Shift x[0]=zeros:1 y=@x+8", "`x`, which is not a buffer"),
        ("Shift x[0]=@y[0] y=@x", "circle"),
        ("Take index[0]=1", "no parameter `index[0]`"),
    ];
    all_fail(LISTS, Code::Argument, &cases);
    all_fail("void K(__gm__ float* x) {}", Code::Argument, &[("K x[0]=zeros:1", "takes no list")]);
    let bind = |x: Vec<Argument>| compile(LISTS, "Shift").bind(Arguments::new().with("x", x).with("y", Argument::Null));
    assert!(bind(Vec::new()).unwrap_err().message.contains("no tensors"));
    assert!(bind(vec![Argument::List(Vec::new())]).unwrap_err().message.contains("`x[0]` is a pointer"));
    assert_eq!(bind(vec![Argument::Null; 20_000]).unwrap_err().code, Code::Limit);
}

#[test]
fn fields_are_given_by_name() {
    for (line, printed) in [
        (&*format!("Print {ALL_FIELDS}"), "8 0.500000 2 -4 1 -3 -4 255 9\n"),
        ("Print tiling.*=1 tiling.base.*=0 tiling.base.dims[*]=6 tiling.low=2", "1 1.000000 1 6 0 1 2 1 1\n"),
        ("Print tiling=zeros:56", "0 0.000000 0 0 0 0 0 0 0\n"),
        ("Typed base.dims[1]=3", "3\n"),
        ("Indexed base.*=0 base.dims[1]=5 count=2", "0 5 "),
        ("Copied base.dims[*]=1 base.dims[2]=5 index=2", "5\n"),
        ("Ignored", ""),
        ("Either tiling.kind=0 tiling.size=2.5", "2.500000\n"),
        ("Either tiling.kind=1 tiling.count=3 tiling.*=0", "3\n"),
        ("Tight tiling.second=0x12345678", "12345678\n"),
        ("ByMacros tiling.sizes[1]=4", "4\n"),
    ] {
        assert_eq!(String::from_utf8_lossy(run(FIELDS, line).unwrap().output()), printed, "{line}");
    }
    let mut call = run(FIELDS, "Tight tiling.first=1 tiling.second=2").unwrap();
    call.set_scalar("tiling.second", 0x0304).unwrap();
    assert_eq!(call.array("tiling").unwrap().bytes(), [1, 4, 3, 0, 0, 0xCD, 0xCD, 0xCD, 0xCD]);
}

#[test]
fn a_field_that_may_be_read_needs_a_value_that_fits() {
    let cases = [
        (
            "Print",
            "it reads tiling.rows=<uint32_t> tiling.gain=<half> tiling.mode=<Plain|Doubled> 'tiling.base.dims[2]'",
        ),
        (&*format!("Print {}", ALL_FIELDS.replace(" tiling.high=255", "")), "needs a value for `tiling.high`\n"),
        ("Copied base.dims[0]=1 index=0", "needs a value for `base.dims[1..=2]`\n"),
        ("Indexed base.dims[*]=1 count=1", "known only at run time"),
        ("Print tiling.row=1", "did you mean `rows`?"),
        ("Print tiling.rows=-1", "-1 is not between 0 and 4294967295"),
        ("Print tiling.low=4", "has 3 bits, and 4 is not between -4 and 3"),
        ("Print tiling.*=256", "`tiling.mode` has type uint8_t"),
        ("Print tiling.base=1", "such as `tiling.base.dims[0]`"),
        ("Print tiling.base.dims[3]=1", "`tiling.base.dims[0]` to `tiling.base.dims[2]`"),
        ("Print tiling.rows=1 tiling.rows=1", "given twice"),
        ("Print tiling.rows=1 tiling=zeros:56", "whole, and by its parts"),
        ("Either tiling.size=1 tiling.count=1", "shares its bytes"),
    ];
    all_fail(FIELDS, Code::Argument, &cases);
    all_fail(LISTS, Code::Argument, &[("Shift x.rows=1", "reads `x` as no struct")]);
}

#[test]
fn a_struct_in_the_text_form_must_hold_its_fields() {
    for (space, rest) in [
        ("gm", "4\nfield 1 \"a\": u32"),
        ("gm", "4\nfield 0 \"a\": u8 length 0"),
        ("gm", "4\nfield 0 \"a\": u8 bits 0 9"),
        ("gm", "4294967295"),
        ("ub", "4"),
    ] {
        let text = format!("vir 1\nparam %0 \"t\": pointer {space} void\nstruct {rest}\nfunction \"f\" {{\n}}");
        let error = Compiler::new().compile_text("f.vir", &text, "f").unwrap_err();
        assert!(error.message.contains("the struct of `t`"), "{rest}: {error}");
    }
}

#[test]
fn the_command_takes_them_from_json_and_names_them_in_options() {
    let sandbox = Sandbox::with("lists.asc", LISTS)
        .and("fields.asc", FIELDS)
        .and("lists.json", r#"{"x": ["arange:2x2:int32_t", "arange:1x3:int32_t"], "y": "@x"}"#)
        .and("fields.json", r#"{"tiling": {"rows": 3, "base": {"dims": [1, 2, 3]}, "*": 0}}"#);
    let shift = "lists.asc Shift --args lists.json --blocks 2";
    for (line, expected) in [
        (format!("run {shift} --sanitize --save y[1]=y.npy"), "found nothing"),
        (format!("run {shift} --expect x[1]=y.npy"), "x[1] matches"),
        (format!("run {shift} x[1]=y.npy"), "x[1]: int32_t[1, 3], 3 changed\n  [0..=2] 2, 3, 4"),
        (format!("trace {shift} --at x[1][0,2]"), "writes x[1][2]"),
        ("run fields.asc Print --args fields.json tiling.rows=4".to_owned(), "4 0.000000 0 3 0"),
        ("run fields.asc Print --args fields.json tiling=zeros:56".to_owned(), "0 0.000000 0 0 0"),
    ] {
        let outcome = sandbox.vfjit(&line);
        assert!(outcome.status == Some(0) && outcome.out.contains(expected), "{line}: {outcome:?}");
    }
    sandbox.refuses(&format!("run {shift} --save y=y.npy"), "argument", "such as `y[0]`");
}
