//! The ops that compute on lanes, on every engine, against oracles that share nothing with the interpreter.

mod casts;
mod edges;
mod known;
mod oracle;
#[path = "../../jit/tests/skipped/mod.rs"]
mod skipped;
mod unary;

use vfjit::ir::{Op, Role, VECTOR_BYTES, Width, parse};
use vfjit::{Arguments, Array, Call, Engine, Kernel};

const BUFFER_BYTES: usize = 32 << 10;
const SOURCES: [&str; 3] = ["a", "b", "c"];

/// A kernel that applies one op to whole buffers. A mask has the first `active` bytes set.
fn bind(op: Op, engine: Engine, active: usize) -> Call {
    bind_chain(op, None, engine, active)
}

/// The same, with a second op that takes the first's result.
fn bind_chain(op: Op, then: Option<Op>, engine: Engine, active: usize) -> Call {
    let (next, result) = then.map_or((String::new(), "%result"), |then| (format!("%last = {then} %result"), "%last"));
    let operand =
        |(role, name): (&Role, &str)| if *role == Role::Mask { "%mask".into() } else { format!("%{name}_lanes") };
    let operands = op.operands().iter().zip(SOURCES).map(operand).collect::<Vec<String>>().join(", ");
    let params = ["dst", "a", "b", "c"].map(|name| format!("param %{name} \"{name}\": pointer ub u8\n")).concat();
    let load = |name| format!("%{name}_at = int.add %{name}, %offset\n%{name}_lanes = load.norm %{name}_at\n");
    let loads: String = SOURCES[..op.operands().len()].iter().map(load).collect();
    let text = format!(
        "vir 1\n{params}function \"test\" {{
           %mask = mask_first.b8 {active}
           loop ^all %i = 0 {{
             %more = int.lt_s %i, {rounds}
             if %more {{
             }} else {{
               exit ^all
             }}
             %offset = int.mul %i, {VECTOR_BYTES}
             {loads}
             %result = {op} {operands}
             {next}
             %to = int.add %dst, %offset
             store.norm_b8 %to, {result}, mask(0xffffffffffffffff)
             %next = int.add %i, 1
             yield %next
           }}
         }}",
        rounds = BUFFER_BYTES / VECTOR_BYTES
    );
    let zeros = || Array::raw(vec![0; BUFFER_BYTES]);
    let arguments = SOURCES.iter().fold(Arguments::new().with("dst", zeros()), |all, name| all.with(*name, zeros()));
    Kernel::new(parse("test.vir", &text).unwrap(), engine).unwrap().bind(&arguments).unwrap()
}

/// The bytes of lanes of this width.
fn bytes(width: Width, lanes: impl IntoIterator<Item = u64>) -> Vec<u8> {
    let mut bytes = Vec::new();
    lanes.into_iter().for_each(|lane| bytes.extend_from_slice(&lane.to_le_bytes()[..width.bytes()]));
    bytes
}

fn lane(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |lane, &byte| lane << 8 | u64::from(byte))
}

/// What an op of one operand makes of these bytes.
fn apply(call: &mut Call, input: &[u8]) -> Vec<u8> {
    let mut output = Vec::new();
    for chunk in input.chunks(BUFFER_BYTES) {
        call.bytes_mut("a").unwrap()[..chunk.len()].copy_from_slice(chunk);
        call.run().unwrap();
        output.extend_from_slice(&call.bytes_mut("dst").unwrap()[..chunk.len()]);
    }
    output
}

/// Checks that every engine gives `expected(input)` for each input.
fn check(op: Op, width: Width, inputs: &[u64], expected: impl Fn(u64) -> u64) {
    let (input, expected) = (bytes(width, inputs.iter().copied()), bytes(width, inputs.iter().map(|&x| expected(x))));
    for engine in Engine::available() {
        let actual = apply(&mut bind(op, engine, 0), &input);
        if actual != expected {
            let [actual, expected] = [&actual, &expected].map(|bytes| bytes.chunks(width.bytes()).map(lane));
            let wrong: Vec<_> = inputs.iter().zip(actual.zip(expected)).filter(|(_, (a, b))| a != b).collect();
            let first = &wrong[..wrong.len().min(6)];
            panic!("{op} on {engine} has {} wrong; (input, (actual, expected)): {first:x?}", wrong.len());
        }
    }
}
