//! Making masks.

use vfjit_ir::{Element, IntOp, Mask, Op, Width};

use super::{Call, Expansion, Row};
use crate::eval::{Result, Val};

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    Row::reg("CreateMask", "template <class T, MaskPattern pattern = MaskPattern::ALL,
        const RegTrait& regTrait = RegTraitNumOne> MaskReg ()", &[], create_mask),
    Row::reg("UpdateMask", "template <class T, const RegTrait& regTrait = RegTraitNumOne>
        MaskReg (uint32_t& count)", &[], update_mask),
];

/// The width that the mask is made for. A pair of registers holds each element as two halves.
fn lane_width(call: &mut Call) -> Result<Width> {
    match (call.element("T")?, call.is_pair("regTrait")?) {
        (element, false) => Ok(element.width()),
        (Element::C32, true) => Ok(Width::B16),
        (element, true) if element.width() == Width::B64 => Ok(Width::B32),
        (element, true) => Err(call.invalid(format!("takes no register pair of `{}`", element.c_name()))),
    }
}

fn create_mask(call: &mut Call) -> Expansion {
    let width = lane_width(call)?;
    let first = |count: usize| Mask::first(width, count as i64);
    let mask = match call.enumerator("pattern")? {
        "ALL" => first(width.lanes()),
        "ALLF" => Mask::NONE,
        "H" => first(width.lanes() / 2),
        "Q" => first(width.lanes() / 4),
        "M3" => Mask::from_lanes(width, |lane| lane % 3 == 0),
        "M4" => Mask::from_lanes(width, |lane| lane % 4 == 0),
        counted => first(counted.trim_start_matches("VL").parse().expect("the other patterns are `VL` and a count")),
    };
    Ok(Some(call.evaluator.mask(mask)))
}

fn update_mask(call: &mut Call) -> Expansion {
    let (width, count) = (lane_width(call)?, call.value("count")?);
    let left = call.evaluator.int(IntOp::SubFloor, count, Val::Known(width.lanes() as i64))?;
    call.set("count", left)?;
    call.evaluator.op(Op::MaskFirst(width), &[count]).map(Some)
}
