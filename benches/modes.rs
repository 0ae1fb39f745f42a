//! The throughput of each load and store mode on each engine, as a Markdown table: `cargo bench --bench modes`.
//!
//! A load is paired with a plain store, and a store with a plain load. Strides and counts arrive at run time, and
//! every check is on. Throughput counts the bytes read and the bytes written.

mod timing;

use std::hint::black_box;

use timing::{Contender, race};
use vfjit::ir::{Builder, Function, IntOp, LoadMode, Mask, Op, ParamKind, Role, Space, StoreMode, VECTOR_BYTES, Value};
use vfjit::{Arguments, Array, Element, Engine, Error, Kernel};

/// About how much one call touches, which fits the first-level cache.
const TOUCHED_BYTES: usize = 16 << 10;
const PLAIN_LOAD: Op = Op::Load(LoadMode::Norm);
const PLAIN_STORE: Op = Op::Store(StoreMode::NormB8);

fn main() -> Result<(), Error> {
    let engines: Vec<Engine> = Engine::available().collect();
    let titles: String = engines.iter().map(|engine| format!(" {engine} |")).collect();
    println!("| GB/s |{titles} memcpy |\n| --- |{}", " ---: |".repeat(engines.len() + 1));
    for op in Op::all().into_iter().filter(|&op| is_mode(op)) {
        let access = op.access().expect("it touches memory");
        let (load, store) = if access.writes { (PLAIN_LOAD, op) } else { (op, PLAIN_STORE) };
        let (read, written) = (bytes_moved(load, store), bytes_moved(store, load));
        let rounds = TOUCHED_BYTES / (read + written);
        let arguments = Arguments::new()
            .with("dst", Array::raw(vec![0; rounds * written]))
            .with("src", Array::raw(vec![1; rounds * read]))
            .with("read", read)
            .with("written", written)
            .with("stride", 1)
            .with("rounds", rounds);
        let touched = rounds * (read + written);
        let mut ub = vfjit::ir::Ub::new();
        let (dst, src) = ub.bytes_mut().split_at_mut(TOUCHED_BYTES);
        let mut contenders = Vec::new();
        for &engine in &engines {
            let mut call = Kernel::new(copy_loop(load, store)?, engine)?.bind(&arguments)?;
            call.cross_check()?;
            contenders.push(Contender::kernel(call));
        }
        contenders.push(Contender::new(|| black_box(&mut dst[..touched / 2]).copy_from_slice(&src[..touched / 2])));
        let rates: String = race(&mut contenders).iter().map(|ns| format!(" {:.1} |", touched as f64 / ns)).collect();
        println!("| `{op}` |{rates}");
    }
    Ok(())
}

/// Whether `op` moves registers to or from one address. Masks and indexed access are timed by the `native` benchmark.
fn is_mode(op: Op) -> bool {
    matches!(op, Op::Load(_) | Op::LoadTwo(_) | Op::LoadBlocks | Op::Store(_) | Op::StoreTwo(_) | Op::StoreBlocks(_))
}

fn registers(op: Op) -> usize {
    op.results().len() + op.operands().iter().filter(|&&role| role == Role::Vector).count()
}

/// What `op` moves in a round. Beside an op on two registers, it is used twice.
fn bytes_moved(op: Op, partner: Op) -> usize {
    let on_blocks = op.operands().contains(&Role::Stride);
    let span = if on_blocks { VECTOR_BYTES } else { op.access().expect("it touches memory").span };
    span * registers(partner).div_ceil(registers(op))
}

fn copy_loop(load: Op, store: Op) -> Result<Function, Error> {
    let mut b = Builder::new("copy");
    let [dst, src] =
        ["dst", "src"].map(|name| b.param(name, ParamKind::Pointer { space: Space::Ub, element: None }, None));
    let number = ParamKind::Scalar { element: Element::U16, enumerators: Vec::new() };
    let [read, written, stride, rounds] =
        ["read", "written", "stride", "rounds"].map(|name| b.param(name, number.clone(), None));
    b.repeat("i", rounds, |b, i| {
        let mut vectors: Vec<Value> = Vec::new();
        for (op, partner, base, step) in [(load, store, src, read), (store, load, dst, written)] {
            let offset = b.int(IntOp::Mul, i, step);
            let start = b.int(IntOp::Add, base, offset);
            for part in 0..registers(partner).div_ceil(registers(op)) {
                let skipped = b.scalar((part * VECTOR_BYTES) as i64);
                let operand = |role: &Role| match role {
                    Role::Address => b.int(IntOp::Add, start, skipped),
                    Role::Vector => vectors.remove(0),
                    Role::Mask => b.mask(Mask::ALL),
                    _ => stride,
                };
                let operands: Vec<Value> = op.operands().iter().map(operand).collect();
                vectors.extend(b.inst(op, &operands));
            }
        }
        Ok(())
    })?;
    Ok(b.finish())
}
