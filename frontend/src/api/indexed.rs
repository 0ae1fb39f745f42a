//! Access to UB through a register of indices.

use smallvec::smallvec;
use vfjit_ir::{Element, Half, Op, Width};

use super::vectors::{Register, Vectors};
use super::{Call, Expansion, Row, Rule};
use crate::cxx::Result;

const TYPED: &[Rule] = &[Rule::ElementOf("T", "reg"), Rule::ElementOf("U", "index")];
const BLOCKS: &[Rule] =
    &[Rule::ElementOf("T", "reg"), Rule::Single("reg"), Rule::Single("index"), Rule::Types("index", &[Element::U32])];

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    Row::reg("Gather DataCopyGather", "template <class T = DefaultType, class Stored, class U = DefaultType,
        class S, class V> void (S& reg, __ubuf__ Stored* base, V& index, MaskReg& mask)", TYPED, gather),
    Row::reg("GatherB DataCopyGatherB", "template <class T = DefaultType, class S, class V>
        void (S& reg, __ubuf__ T* base, V& index, MaskReg& mask)", BLOCKS, gather_blocks),
    Row::reg("Scatter DataCopyScatter", "template <class T = DefaultType, class U = DefaultType, class S, class V>
        void (__ubuf__ T* base, S& reg, V& index, MaskReg& mask)", TYPED, scatter),
];

/// The indices for each vector of `data`, as wide as its lanes.
fn indices(call: &mut Call, data: Register) -> Result<Vectors> {
    let index = call.register("index")?;
    let (lane, given) = (data.width().indexed_lane(), index.element);
    let needed = Element::integer(lane.min(Width::B32), false);
    if given != needed && (lane, given) != (Width::B64, Element::U64) {
        let other = if lane == Width::B64 { " or `uint64_t`" } else { "" };
        return Err(call.invalid(format!("needs indices of `{}`{other}, not `{}`", needed.c_name(), given.c_name())));
    }
    let low = call.machine.read(index.low)?;
    let is_as_wide = given.width() == lane && index.high.is_none();
    match (is_as_wide, data.high) {
        (true, None) => Ok(smallvec![low]),
        (true, Some(_)) if lane == Width::B64 => {
            Err(call.invalid("needs a pair of `uint64_t` indices, or `uint32_t` ones, for a register pair"))
        }
        (true, Some(_)) => Err(call.unsupported("on a register pair of `complex32`")),
        // Only an index's low half counts, and that is what the first register of a pair holds.
        (false, _) => [Half::Low, Half::High][..data.count()]
            .iter()
            .map(|&half| call.machine.op(Op::Unpack(Element::U32, half), &[low]))
            .collect(),
    }
}

fn gather(call: &mut Call) -> Expansion {
    let (target, stored, base) = (call.register("reg")?, call.element("Stored")?, call.value("base")?);
    if target.width() != stored.width().indexed_lane() {
        let (from, to) = (stored.c_name(), target.element.c_name());
        return Err(call.invalid(format!("does not read `{from}` into a register of `{to}`")));
    }
    let mut gathered = Vectors::new();
    for (indices, mask) in indices(call, target)?.into_iter().zip(call.masks(target)?) {
        gathered.extend(call.machine.access(Op::Gather(stored.width()), &[base, indices, mask], target.objects())?);
    }
    call.write(target, &gathered).map(|()| None)
}

fn gather_blocks(call: &mut Call) -> Expansion {
    let (target, index) = (call.register("reg")?, call.register("index")?);
    let operands = [call.value("base")?, call.read(index)?[0], call.value("mask")?];
    let gathered = call.machine.access(Op::GatherBlocks, &operands, target.objects())?;
    call.write(target, &gathered).map(|()| None)
}

fn scatter(call: &mut Call) -> Expansion {
    let (source, base) = (call.register("reg")?, call.value("base")?);
    for ((indices, vector), mask) in indices(call, source)?.into_iter().zip(call.read(source)?).zip(call.masks(source)?)
    {
        call.machine.access(Op::Scatter(source.width()), &[base, indices, vector, mask], source.objects())?;
    }
    Ok(None)
}
