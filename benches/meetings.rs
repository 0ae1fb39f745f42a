//! Times 64 blocks that meet 10,000 times, on each engine and on one and two threads.

use std::error::Error;
use std::num::NonZero;
use std::time::Instant;

use vfjit::{Arguments, Compiler, Engine};

const SOURCE: &str = "__global__ __mix__(0, 1) void meet(int times) {
    for (int i = 0; i < times; ++i) AscendC::SyncAll();
}";
const BLOCKS: u32 = 64;
const MEETINGS: i32 = 10_000;
const RUNS: usize = 5;

fn main() -> Result<(), Box<dyn Error>> {
    println!("| engine | threads | median ms |\n| --- | ---: | ---: |");
    for engine in Engine::available() {
        let kernel = Compiler::new().engine(engine).compile_text("meet.asc", SOURCE, "meet")?;
        let mut call = kernel.bind(Arguments::new().with("times", MEETINGS))?;
        call.set_blocks(BLOCKS)?;
        for threads in [1, 2] {
            call.set_threads(NonZero::try_from(threads)?);
            let time = |_| {
                let start = Instant::now();
                call.run().map(|()| start.elapsed())
            };
            let mut times = (0..RUNS).map(time).collect::<Result<Vec<_>, _>>()?;
            times.sort();
            println!("| {engine} | {threads} | {} |", times[RUNS / 2].as_millis());
        }
    }
    Ok(())
}
