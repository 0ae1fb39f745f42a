//! vfjit beside hand-written AVX2 and AVX-512, as a Markdown table: `cargo bench --bench native [FILTER]`.
//!
//! `FILTER` keeps the cases whose `family/Kernel` contains it. To add a case, give a family a kernel in its `.asc` file,
//! and a row and a twin in its `.rs` file. With `-- --sanitizer`, it times the sanitizer beside the interpreter instead.

#[cfg(target_arch = "x86_64")]
#[macro_use]
mod lanes;
#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod case;
mod table;
#[path = "../timing/mod.rs"]
mod timing;
mod twins;

use std::error::Error;
use std::process::ExitCode;

use case::{Case, Twin};
use table::Table;
use timing::{Contender, race};
use twins::Isa;
use vfjit::ir::Function;
use vfjit::{Compiler, Engine, Kernel};

/// About how many KiB a call touches: one size fits the first-level cache, and the other fills most of UB.
const SIZES_KIB: [usize; 2] = [16, 192];

/// Kernels of one kind. Their source is the `.asc` file of the same name.
struct Family {
    name: &'static str,
    /// The cases, with arguments that touch about so many bytes.
    cases: fn(usize) -> Vec<Case>,
}

mod compute;
mod indexed;
mod mask_memory;
mod masks;
mod pairs;
mod registers;
mod shapes;
mod squeeze;
mod streams;
mod tensors;
mod unaligned;

const FAMILIES: &[Family] = &[
    Family { name: "shapes", cases: shapes::cases },
    Family { name: "masks", cases: masks::cases },
    Family { name: "mask_memory", cases: mask_memory::cases },
    Family { name: "unaligned", cases: unaligned::cases },
    Family { name: "streams", cases: streams::cases },
    Family { name: "indexed", cases: indexed::cases },
    Family { name: "registers", cases: registers::cases },
    Family { name: "squeeze", cases: squeeze::cases },
    Family { name: "pairs", cases: pairs::cases },
    Family { name: "compute", cases: compute::cases },
    Family { name: "tensors", cases: tensors::cases },
];

fn main() -> ExitCode {
    timing::run_filtered(run)
}

fn run(filter: &str) -> Result<(), Box<dyn Error>> {
    let mut chosen = Vec::new();
    for family in FAMILIES {
        let mut cases: Vec<_> = (SIZES_KIB.iter())
            .flat_map(|&kib| (family.cases)(kib << 10).into_iter().map(move |case| (family.name, case, kib)))
            .filter(|(family, case, _)| format!("{family}/{}", case.kernel).contains(filter))
            .collect();
        cases.sort_by_key(|(_, case, _)| case.kernel);
        chosen.extend(cases);
    }
    if chosen.is_empty() {
        return Err(format!("no `family/Kernel` contains `{filter}`").into());
    }

    if std::env::args().any(|argument| argument == "--sanitizer") {
        println!("| family | kernel | interpreter µs | sanitizer / interpreter |\n| --- | --- | ---: | ---: |");
        for (family, case, _) in chosen.iter().filter(|(.., kib)| *kib == SIZES_KIB[1]) {
            let plain = Kernel::new(read(family, case)?, Engine::Interp)?.bind(case.arguments())?;
            let mut checked = plain.clone();
            let times = race(&mut [Contender::kernel(plain), Contender::new(move || drop(checked.sanitize()))]);
            println!("| {family} | `{}` | {:.0} | {:.1} |", case.kernel, times[0] / 1e3, times[1] / times[0]);
        }
        return Ok(());
    }

    let engines: Vec<Engine> = Engine::available().filter(|&engine| engine != Engine::Interp).collect();
    let isas: Vec<Isa> = [Isa::Avx2, Isa::Avx512].into_iter().filter(|isa| isa.is_detected()).collect();
    let mut table = Table::start(&isas, &engines);
    for (family, case, kib) in chosen {
        let times = measure(family, &case, &isas, &engines)
            .map_err(|error| format!("{family}/{} at {kib} KiB: {error}", case.kernel))?;
        table.row(family, case.kernel, kib, &times);
    }
    table.finish();
    Ok(())
}

fn read(family: &str, case: &Case) -> Result<Function, vfjit::Error> {
    Compiler::new().read_file(format!("{}/benches/native/{family}.asc", env!("CARGO_MANIFEST_DIR")), case.kernel)
}

/// The time of each twin, and then of each engine. All must first leave UB as the interpreter does.
fn measure(family: &str, case: &Case, isas: &[Isa], engines: &[Engine]) -> Result<Vec<f64>, Box<dyn Error>> {
    let function = read(family, case)?;
    let bind = |engine| Kernel::new(function.clone(), engine)?.bind(case.arguments());

    let fresh = bind(Engine::Interp)?;
    let mut reference = fresh.clone();
    reference.run()?;
    let expected = reference.ub().bytes();
    if expected == fresh.ub().bytes() {
        return Err("the kernel changes nothing".into());
    }

    let mut contenders = Vec::new();
    for &isa in isas {
        let mut twin = Twin::bind(case, isa, &fresh);
        twin.run();
        if let Some(address) = twin.ub().bytes().iter().zip(expected).position(|(left, right)| left != right) {
            return Err(format!("the {isa} twin and the interpreter differ at {address:#x}").into());
        }
        contenders.push(Contender::new(move || twin.run()));
    }
    for &engine in engines {
        let mut call = bind(engine)?;
        call.cross_check()?;
        contenders.push(Contender::kernel(call));
    }
    Ok(race(&mut contenders))
}
