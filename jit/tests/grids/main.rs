//! Small kernels on whole grids of arguments, on each target against the interpreter. They hold what takes several
//! coincidences at once, which a short run of the fuzzer seldom draws.

mod chains;
mod edges;
mod forms;
mod global;
mod local;
#[path = "../skipped/mod.rs"]
mod skipped;
mod streams;

use std::ops::Range;

use vfjit_ir::{Function, Ub};
use vfjit_jit::{Code, Target};

const BUFFER: Range<i64> = 4096..12288;
const MIDDLE: i64 = 8192;
const ALL: &str = "mask(0xffffffffffffffff)";
const MAX_STEPS: u64 = 20;

/// The function of a body whose `s64` parameters are `%a`, `%b` and so on, and its code for each target.
///
/// What comes before a line `---` declares its local memory.
fn compiled<const N: usize>(body: &str) -> (Function, Vec<(Target, Code)>) {
    let params: String = ('a'..).take(N).map(|name| format!("param %{name} \"{name}\": scalar s64\n")).collect();
    let (local, body) = body.split_once("---\n").unwrap_or(("", body));
    let text = format!("vir 1\n{params}{local}function \"edge\" {{\n{body}\n}}\n");
    let function = vfjit_ir::parse("edge.vir", &text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let targets = Target::ALL.into_iter().filter(|target| target.is_available());
    let codes = targets.map(|target| (target, Code::compile(&function, target).unwrap())).collect();
    (function, codes)
}

/// Runs a body with each list of arguments and step limit.
fn agree_within<const N: usize>(body: &str, runs: impl IntoIterator<Item = ([i64; N], u64)>) {
    // With so many bytes of all ones, floats of every type are often NaNs, with many payloads.
    agree_on(|at| if at % 7 < 3 { 0xFF } else { (at * at % 251) as u8 }, body, runs);
}

/// The same on a UB with these bytes.
fn agree_on<const N: usize>(byte: fn(usize) -> u8, body: &str, runs: impl IntoIterator<Item = ([i64; N], u64)>) {
    let (function, codes) = compiled::<N>(body);
    let (mut start, buffer) = (Ub::new(), BUFFER.start as usize..BUFFER.end as usize);
    start.declare_buffer(buffer);
    (0..BUFFER.end as usize).for_each(|at| start.bytes_mut()[at] = byte(at));
    let (mut expected, mut actual) = (start.clone(), start.clone());
    for (arguments, steps) in runs {
        expected.clone_from(&start);
        let fault = vfjit_ir::interpret(&function, &mut expected, &arguments, steps);
        for (target, code) in &codes {
            actual.clone_from(&start);
            assert_eq!(code.run(&mut actual, &arguments, steps), fault, "{target:?} {arguments:?}\n{body}");
            assert!(actual.bytes() == expected.bytes(), "{target:?} {arguments:?} left other memory\n{body}");
        }
    }
}

fn agree<const N: usize>(body: &str, arguments: impl IntoIterator<Item = [i64; N]>) {
    agree_within(body, arguments.into_iter().map(|arguments| (arguments, MAX_STEPS)));
}

fn pairs(firsts: &[i64], seconds: &[i64]) -> Vec<[i64; 2]> {
    firsts.iter().flat_map(|&first| seconds.iter().map(move |&second| [first, second])).collect()
}

/// A loop whose counter is `%NAME`.
fn repeat(name: &str, rounds: &str, body: &str) -> String {
    format!(
        "loop ^{name} %{name} = 0 counter \"{name}\" {{
           %{name}_on = int.lt_s %{name}, {rounds}
           if %{name}_on {{
           }} else {{
             exit ^{name}
           }}
           {body}
           %{name}_next = int.add %{name}, 1
           yield %{name}_next
         }}\n"
    )
}
