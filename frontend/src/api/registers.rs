//! Moves from register to register.

use vfjit_ir::{Element, Half, IntOp, Landmark, Op, Width};

use super::special::SQUEEZED;
use super::types::{MAY_MERGE, TYPED};
use super::vectors::Vectors;
use super::{Call, Expansion, Row, Rule, UP_TO_B32};
use crate::cxx::{Result, Val, complex_part};

const MOVE: &[Rule] = {
    use Element::*;
    &[
        TYPED,
        Rule::Types("dst", &[Bool, S8, U8, S16, U16, S32, U32, S64, U64, F16, Bf16, F32]),
        Rule::OneOf("mode", &["MERGING"]),
    ]
};
const SQUEEZE: &[Rule] = {
    use Element::*;
    &[TYPED, Rule::Types("dst", &[S8, U8, S16, U16, S32, U32, F16, F32])]
};
const UNSQUEEZE: &[Rule] = {
    use Element::*;
    &[TYPED, Rule::Types("dst", &[S8, U8, S16, U16, S32, U32])]
};
const DUPLICATE: &[Rule] = &[TYPED, MAY_MERGE];
const RESIZE: &[Rule] = &[TYPED, Rule::ElementOf("U", "src")];
const PERMUTE: &[Rule] = &[TYPED, Rule::ElementOf("U", "index"), Rule::Widths("dst", UP_TO_B32)];

const TWO_TO_TWO: &str = "template <class T = DefaultType, class U> void (U& dst, U& second, U& a, U& b)";
const ONE_HALF: &str = "template <class T = DefaultType, class U = DefaultType, HighLowPart part = HighLowPart::LOWEST,
    class S, class V> void (S& dst, V& src)";

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    Row::reg("Move Copy", "template <class T = DefaultType, class U> void (U& dst, U& src)", MOVE, copy),
    Row::reg("Move Copy", "template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::MERGING, class U>
        void (U& dst, U& src, MaskReg mask)", MOVE, copy),

    Row::reg("Duplicate", "template <class T = DefaultType, class U, class S>
        void (S& dst, U scalar)", DUPLICATE, duplicate),
    Row::reg("Duplicate", "template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING,
        class U, class S> void (S& dst, U scalar, MaskReg& mask)", DUPLICATE, duplicate),
    Row::reg("Duplicate", "template <class T = DefaultType, HighLowPart part = HighLowPart::LOWEST,
        MaskMergeMode mode = MaskMergeMode::ZEROING, class S> void (S& dst, S& src, MaskReg& mask)", DUPLICATE, duplicate),

    Row::reg("Interleave", TWO_TO_TWO, &[TYPED], interleave),
    Row::reg("DeInterleave", TWO_TO_TWO, &[TYPED], deinterleave),
    Row::reg("Pack", ONE_HALF, RESIZE, pack),
    Row::reg("UnPack", ONE_HALF, RESIZE, unpack),
    Row::reg("Gather", "template <class T = DefaultType, class U = DefaultType, class S, class V>
        void (S& dst, S& src, V& index)", PERMUTE, permute),

    Row::reg("Squeeze GatherMask", "template <class T = DefaultType, GatherMaskMode store = GatherMaskMode::NO_STORE_REG,
        class U> void (U& dst, U& src, MaskReg& mask)", SQUEEZE, squeeze),
    Row::reg("Unsqueeze PrefixSum", "template <class T = DefaultType, class U>
        void (U& dst, MaskReg& mask)", UNSQUEEZE, unsqueeze),
];

fn copy(call: &mut Call) -> Expansion {
    let (dst, src) = (call.register("dst")?, call.register("src")?);
    let vectors = call.read(src)?;
    call.write_active(dst, &vectors).map(|()| None)
}

fn duplicate(call: &mut Call) -> Expansion {
    let dst = call.register("dst")?;
    // The vendor drops the position and the merge mode of a complex number.
    let is_complex = complex_part(dst.element).is_some();
    let vector = match call.has("scalar") {
        _ if dst.element == Element::S4 => return Err(call.invalid("does not take `int4x2_t`")),
        true => call.splat("scalar", dst.element)?,
        false if !is_complex && call.half("part")? == Half::High => {
            return Err(call.unsupported("from the `HIGHEST` lane"));
        }
        false => {
            let src = call.register("src")?;
            let first = call.read(src)?[0];
            call.machine.op(Op::SplatFirst(dst.width()), &[first])?
        }
    };
    let vectors = &[vector; 2][..dst.count()];
    if is_complex && call.has("mask") {
        call.write_masked(dst, vectors, false)
    } else {
        call.write_active(dst, vectors)
    }
    .map(|()| None)
}

/// The elements of `a` and `b`, and their width.
fn two_sources(call: &mut Call) -> Result<(Vectors, Vectors, Width)> {
    let (a, b) = (call.register("a")?, call.register("b")?);
    match (a.width(), a.high) {
        (Width::B64, None) => Err(call.invalid(format!("takes `{}` only in a register pair", a.element.c_name()))),
        (Width::B32, Some(_)) => Err(call.unsupported("on a register pair of `complex32`")),
        (width, _) => Ok((call.read(a)?, call.read(b)?, width)),
    }
}

fn write_both(call: &mut Call, first: &[Val], second: &[Val]) -> Expansion {
    for (name, vectors) in [("dst", first), ("second", second)] {
        let register = call.register(name)?;
        call.write(register, vectors)?;
    }
    Ok(None)
}

fn interleave(call: &mut Call) -> Expansion {
    let (a, b, width) = two_sources(call)?;
    let mut woven = Vec::new();
    for (&a, &b) in a.iter().zip(&b) {
        woven.extend(call.results(Op::Interleave(width), &[a, b])?);
    }
    write_both(call, &woven[..a.len()], &woven[a.len()..])
}

fn deinterleave(call: &mut Call) -> Expansion {
    let (a, b, width) = two_sources(call)?;
    let (mut even, mut odd) = (Vectors::new(), Vectors::new());
    for neighbours in [a, b].concat().chunks(2) {
        let parted = call.results(Op::Deinterleave(width), neighbours)?;
        even.push(parted[0]);
        odd.push(parted[1]);
    }
    write_both(call, &even, &odd)
}

/// Requires that `wide` is an integer of twice the width of the integer `narrow`, and that their signs suit.
fn check_resize(call: &mut Call, narrow: Element, wide: Element, signs_suit: bool) -> Result<()> {
    if narrow.is_integer() && wide.is_integer() && wide.bytes() == 2 * narrow.bytes() && signs_suit {
        return Ok(());
    }
    Err(call.cannot_turn(call.element("src")?, call.element("dst")?).asserted())
}

fn pack(call: &mut Call) -> Expansion {
    let (dst, src, half) = (call.register("dst")?, call.register("src")?, call.half("part")?);
    check_resize(call, dst.element, src.element, !dst.element.is_signed())?;
    let low = call.machine.read(src.low)?;
    let packed = if src.high.is_some() { low } else { call.machine.op(Op::Pack(src.width(), half), &[low])? };
    call.write(dst, &[packed]).map(|()| None)
}

fn unpack(call: &mut Call) -> Expansion {
    let (dst, src) = (call.register("dst")?, call.register("src")?);
    check_resize(call, src.element, dst.element, src.element.is_signed() == dst.element.is_signed())?;
    let halves: &[Half] = if dst.high.is_some() { &[Half::Low, Half::High] } else { &[call.half("part")?] };
    let narrow = call.read(src)?;
    let wide = halves.iter().map(|&half| call.machine.op(Op::Unpack(src.element, half), &narrow));
    let wide: Vectors = wide.collect::<Result<_>>()?;
    call.write(dst, &wide).map(|()| None)
}

fn permute(call: &mut Call) -> Expansion {
    let (dst, src, index) = (call.single("dst")?, call.single("src")?, call.register("index")?);
    let needed = Element::integer(dst.width(), false);
    if index.element != needed {
        return Err(call.invalid(format!("needs indices of `{}`, not `{}`", needed.c_name(), index.element.c_name())));
    }
    let operands = [call.read(src)?[0], call.read(index)?[0]];
    let permuted = call.results(Op::Permute(dst.width()), &operands)?;
    call.write(dst, &permuted).map(|()| None)
}

fn squeeze(call: &mut Call) -> Expansion {
    let (dst, src, mask) = (call.register("dst")?, call.register("src")?, call.value("mask")?);
    if call.enumerator("store")? == "STORE_REG" {
        let lanes = call.machine.op(Op::CountActive(dst.width()), &[mask])?;
        let bytes = call.machine.int(IntOp::Mul, lanes, Val::Known(dst.element.bytes() as i64))?;
        SQUEEZED.set(call, bytes)?;
        call.results(Op::Mark(Landmark::StoringSqueeze), &[])?;
    }
    let vector = call.read(src)?[0];
    let kept = call.results(Op::Squeeze(dst.width()), &[vector, mask])?;
    call.write(dst, &kept).map(|()| None)
}

fn unsqueeze(call: &mut Call) -> Expansion {
    let (dst, mask) = (call.register("dst")?, call.value("mask")?);
    let counts = call.results(Op::Unsqueeze(dst.width()), &[mask])?;
    call.write(dst, &counts).map(|()| None)
}
