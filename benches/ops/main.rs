//! The time of every op on each engine, as a Markdown table with the slowest first: `cargo bench --bench ops [FILTER]`.
//!
//! `FILTER` keeps the ops whose name contains it. The rows follow from the op table, so a new op needs none here.

mod subject;
#[path = "../timing/mod.rs"]
mod timing;
mod yardstick;

use std::error::Error;
use std::process::ExitCode;

use subject::ROUNDS;
use timing::{Contender, race_briefly};
use vfjit::ir::Op;
use vfjit::{Engine, Kernel};

struct Row {
    op: Op,
    /// The time of a round on each engine. The last is the default one.
    ns: Vec<f64>,
    /// The last of those over the yardstick's.
    multiple: Option<f64>,
    /// The JITs that call the interpreter for it.
    interpreted_on: Vec<&'static str>,
}

fn main() -> ExitCode {
    timing::run_filtered(run)
}

fn run(filter: &str) -> Result<(), Box<dyn Error>> {
    let engines: Vec<Engine> = Engine::available().collect();
    let chosen = Op::all().into_iter().filter(|op| op.to_string().contains(filter));
    let mut rows: Vec<Row> =
        chosen.map(|op| measure(op, &engines).map_err(|error| format!("{op}: {error}"))).collect::<Result<_, _>>()?;
    if rows.is_empty() {
        return Err(format!("no op's name contains `{filter}`").into());
    }
    rows.sort_by(|left, right| right.ns[engines.len() - 1].total_cmp(&left.ns[engines.len() - 1]));

    let titles: String = engines.iter().map(|engine| format!(" {engine} ns |")).collect();
    println!("| op |{titles} {} / native add | calls the interpreter on |", Engine::fastest());
    println!("| --- |{} --- |", " ---: |".repeat(engines.len() + 1));
    for Row { op, ns, multiple, interpreted_on } in rows {
        let times: String = ns.iter().map(|ns| format!(" {ns:.1} |")).collect();
        let multiple = multiple.map_or_else(String::new, |multiple| format!("{multiple:.1}"));
        println!("| `{op}` |{times} {multiple} | {} |", interpreted_on.join(", "));
    }
    Ok(())
}

/// Each JIT must first leave the same bytes as the interpreter.
fn measure(op: Op, engines: &[Engine]) -> Result<Row, vfjit::Error> {
    let (function, arguments) = subject::loop_of(op)?;
    let mut contenders = Vec::new();
    let mut interpreted_on = Vec::new();
    for &engine in engines {
        let mut call = Kernel::new(function.clone(), engine)?.bind(&arguments)?;
        call.cross_check()?;
        contenders.push(Contender::kernel(call));
        if engine != Engine::Interp && subject::is_interpreted(op, engine)? {
            interpreted_on.push(engine.name());
        }
    }
    contenders.extend(yardstick::native_add());
    let mut ns: Vec<f64> = race_briefly(&mut contenders).iter().map(|ns| ns / ROUNDS as f64).collect();
    let multiple = ns.split_off(engines.len()).first().map(|native| ns[engines.len() - 1] / native);
    Ok(Row { op, ns, multiple, interpreted_on })
}
