//! Suggests the call or the mode that a misaligned address would fit.

use vfjit_ir::{
    Element, Fault, FaultKind, Function, Inst, LoadMode, MaskLoadMode, MaskStoreMode, Op, Space, VECTOR_BYTES,
    ValueData, Violation, Width,
};

/// It reads only the fault and the IR, so every engine gives the same advice.
pub(super) fn advice(fault: &Fault, function: &Function) -> Option<String> {
    match fault.kind {
        FaultKind::Access { op, address, violation: Violation::Misaligned(byte) } => {
            // A helper that is inlined twice has two instructions at one position.
            let mut suspects = Vec::new();
            function.for_each_inst(|holder, inst| {
                suspects.extend((inst.position == fault.position && inst.op() == Some(op)).then_some((holder, inst)));
            });
            match op {
                Op::GatherBlocks if byte != address => {
                    Some("each index of `GatherB` counts bytes, in whole blocks".into())
                }
                _ => for_access(op, address, &suspects),
            }
        }
        FaultKind::Transfer { op, space, violation: Violation::Misaligned(_) } => {
            for_copy(op, space).map(str::to_owned)
        }
        _ => None,
    }
}

fn for_access(op: Op, address: i64, suspects: &[(&Function, &Inst)]) -> Option<String> {
    let fits = |bytes: usize| address % bytes as i64 == 0;
    match op {
        Op::LoadMask(mode) if mode != MaskLoadMode::Us && fits(16) => {
            return Some("`DIST_US` needs only 16; it reads 16 bytes, and takes each bit twice".to_owned());
        }
        Op::StoreMask(MaskStoreMode::Norm) if fits(16) => {
            return Some("`DIST_PACK` needs only 16; it writes every second bit".to_owned());
        }
        Op::StoreMask(_) if fits(8) => {
            return Some("`StoreUnAlign` writes a mask for a 32-bit type here, as one bit for each lane".to_owned());
        }
        Op::LoadMask(_) | Op::StoreMask(_) => return None,
        _ => {}
    }
    let width = element_width(op, suspects)?;
    if !fits(width.bytes()) {
        let size = width.bytes();
        return Some(format!("no mode fits an address inside an element of {size} bytes; look for an offset in bytes"));
    }
    // No mode moves one element of 64 bits.
    let suffix = (width < Width::B64).then(|| format!("B{}", width.bits()));
    let any_load = "`Load`, or `LoadUnAlign` after `LoadUnAlignPre`";
    let any_store = "`Store` with a count, or `StoreUnAlign` and then `StoreUnAlignPost`";
    Some(match (op, suffix) {
        (Op::Load(LoadMode::Norm), Some(suffix)) => {
            format!(
                "from here, load a register with {any_load}; or one element into every lane with `DIST_BRC_{suffix}`"
            )
        }
        (Op::Load(LoadMode::Norm), None) => format!("from here, load a register with {any_load}"),
        (Op::Load(_) | Op::LoadTwo(_), _) => format!("load with {any_load}, and rearrange the lanes in registers"),
        (Op::LoadBlocks | Op::GatherBlocks, _) => "`Gather` reads elements at any address".to_owned(),
        (Op::StoreBlocks(_), _) => "`Scatter` writes elements at any address".to_owned(),
        (Op::StoreTwo(_), _) => format!("`Interleave` the registers, and store each with {any_store}"),
        (Op::Store(_), suffix) => {
            let (lane, size) = op.masked_lanes()?;
            let many = if size < lane.bytes() { format!("`Pack` and {any_store}") } else { any_store.to_owned() };
            match (suffix, agreed(suspects.iter().map(|(holder, inst)| stores_first_lane_only(inst, lane, holder)))) {
                (Some(suffix), Some(true)) => {
                    format!("the mask picks only lane 0, which `StoreDist::DIST_FIRST_ELEMENT_{suffix}` stores here")
                }
                (Some(suffix), None) => {
                    format!("here, store one lane with `StoreDist::DIST_FIRST_ELEMENT_{suffix}`, and more with {many}")
                }
                _ => format!("here, store the first lanes with {many}"),
            }
        }
        _ => return None,
    })
}

/// The width of the elements that an access has in memory.
fn element_width(op: Op, suspects: &[(&Function, &Inst)]) -> Option<Width> {
    let in_source = suspects.iter().filter_map(|(_, inst)| inst.element).map(Element::width).max();
    let access = op.access()?;
    match op {
        _ if access.align < 16 => Width::of_bytes(access.align),
        Op::Store(_) => Width::of_bytes(op.masked_lanes()?.1).max(in_source.filter(|_| access.span == VECTOR_BYTES)),
        Op::LoadTwo(lane) | Op::StoreTwo(lane) | Op::StoreBlocks(lane) => in_source.max(Some(lane)),
        _ => in_source,
    }
}

/// `None` if the mask is known only at run time.
fn stores_first_lane_only(store: &Inst, lane: Width, function: &Function) -> Option<bool> {
    let ValueData::Mask(mask) = function.values[*store.operands.last()?] else { return None };
    Some(mask.active_lanes(lane).eq([0]))
}

fn agreed(mut answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let first = answers.next()?;
    first.filter(|_| answers.all(|answer| answer == first))
}

fn for_copy(op: Op, space: Space) -> Option<&'static str> {
    Some(match (op, space) {
        (Op::CopyIn(_) | Op::CopyOut(_) | Op::CopyAtomic(_), Space::Ub) => {
            "no copy starts inside a block of UB; start each row on a block, and let `DataCopyPad` take its odd length"
        }
        (Op::CopyIn(_) | Op::CopyOut(_), Space::Gm) => "`DataCopyPad` on tensors of `uint8_t` starts at any byte of GM",
        (Op::CopyWithin, _) => "a vector function copies from and to any element, with `Load` and `Store`",
        _ => return None,
    })
}
