//! The time of every op on each engine and by hand, as a Markdown table: `cargo bench --bench ops [FILTER]`.
//!
//! `FILTER` keeps the ops whose name contains it. The rows follow from the op table, so a new op needs none here.

mod native;
mod subject;
#[path = "../timing/mod.rs"]
mod timing;
#[cfg(target_arch = "x86_64")]
mod twins;

use std::error::Error;
use std::process::ExitCode;

use native::Native;
use subject::{Data, PASSES, ROUNDS};
use timing::{Contender, race_briefly};
use vfjit::ir::Op;
use vfjit::{Engine, Kernel};

struct Row {
    op: Op,
    /// The time of a round on each engine. The last is the default one.
    ns: Vec<f64>,
    /// That of its twin.
    native_ns: Option<f64>,
    /// The JITs that call the interpreter for it.
    interpreted_on: Vec<&'static str>,
}

impl Row {
    fn default_ns(&self) -> f64 {
        self.ns[self.ns.len() - 1]
    }

    fn ratio(&self) -> Option<f64> {
        self.native_ns.map(|native| native / self.default_ns())
    }
}

fn main() -> ExitCode {
    timing::run_filtered(run)
}

fn run(filter: &str) -> Result<(), Box<dyn Error>> {
    let engines: Vec<Engine> = Engine::available().collect();
    // A wait or a pause needs other blocks. `benches/meetings.rs` times a wait.
    let chosen =
        Op::all().into_iter().filter(|op| !matches!(op, Op::Wait | Op::Pause) && op.to_string().contains(filter));
    let mut rows: Vec<Row> =
        chosen.map(|op| measure(op, &engines).map_err(|error| format!("{op}: {error}"))).collect::<Result<_, _>>()?;
    if rows.is_empty() {
        return Err(format!("no op's name contains `{filter}`").into());
    }
    let rank = |row: &Row| row.ratio().unwrap_or(f64::INFINITY);
    rows.sort_by(|a, b| rank(a).total_cmp(&rank(b)).then(b.default_ns().total_cmp(&a.default_ns())));
    print_table(&rows, &engines);
    Ok(())
}

fn print_table(rows: &[Row], engines: &[Engine]) {
    let titles: String = engines.iter().map(|engine| format!(" {engine} ns |")).collect();
    println!("| op |{titles} native ns | native/{} | calls the interpreter on |", Engine::fastest());
    println!("| --- |{} --- |", " ---: |".repeat(engines.len() + 2));
    for row in rows {
        let times: String = row.ns.iter().map(|ns| format!(" {ns:.1} |")).collect();
        let twin = row.native_ns.zip(row.ratio()).map_or("|".into(), |(ns, ratio)| format!("{ns:.1} | {ratio:.2}"));
        println!("| `{}` |{times} {twin} | {} |", row.op, row.interpreted_on.join(", "));
    }
    let ratios: Vec<f64> = rows.iter().filter_map(Row::ratio).collect();
    if let Some(worst) = ratios.first() {
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        let blanks = " |".repeat(engines.len() + 1);
        println!("| **twins** |{blanks} {} | |", ratios.len());
        println!("| **geometric mean** |{blanks} {mean:.2} | |");
        println!("| **worst** |{blanks} {worst:.2} | |");
    }
}

/// Each JIT and the twin must first leave the same bytes as the interpreter.
fn measure(op: Op, engines: &[Engine]) -> Result<Row, Box<dyn Error>> {
    let checked_twin = |data| {
        let (function, arguments) = subject::loop_of(op, data)?;
        Native::checked_against(op, &mut Kernel::new(function, Engine::Interp)?.bind(&arguments)?)
    };
    checked_twin(Data::Varied)?;
    let twin = checked_twin(Data::Timed)?;

    let (function, arguments) = subject::loop_of(op, Data::Timed)?;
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
    contenders.extend(twin.map(|twin| Contender::new(move || twin.run())));
    let mut ns: Vec<f64> = race_briefly(&mut contenders).iter().map(|ns| ns / (PASSES * ROUNDS) as f64).collect();
    let native_ns = ns.split_off(engines.len()).pop();
    Ok(Row { op, ns, native_ns, interpreted_on })
}
