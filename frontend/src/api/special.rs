//! The special registers, which outlive a vector function, and barriers.

use vfjit_ir::{Attribute, IntOp, Op, Traffic, Width};

use super::{Call, Expansion, Row, Rule};
use crate::cxx::{Result, Val};

/// A scalar of the machine's own.
pub struct Special {
    name: &'static str,
    /// What it holds when the kernel starts.
    initial: i64,
}

/// The bytes that a stream of squeezed registers has taken so far.
const AR: Special = Special { name: "AR", initial: 0 };
/// On the card, AR starts with what an earlier kernel left.
const IS_UNCLEARED: Special = Special { name: "AR is uncleared", initial: 1 };
/// The bytes that the last `Squeeze` under `STORE_REG` kept.
pub const SQUEEZED: Special = Special { name: "squeezed", initial: 0 };
/// The bits of `SetVectorMask`, low word first.
const VECTOR_MASK: [Special; 2] = [Special { name: "low", initial: -1 }, Special { name: "high", initial: -1 }];

impl Special {
    pub fn get(&self, call: &mut Call) -> Result<Val> {
        let object = call.machine.state(self.name, Some(self.initial))?;
        call.machine.read(object)
    }

    pub fn set(&self, call: &mut Call, value: Val) -> Result<()> {
        let object = call.machine.state(self.name, Some(self.initial))?;
        call.machine.write(object, value)
    }
}

pub fn read_ar(call: &mut Call) -> Result<Val> {
    let operands = [AR.get(call)?, IS_UNCLEARED.get(call)?];
    call.machine.op(Op::Uncleared, &operands)
}

pub fn add_to_ar(call: &mut Call, bytes: Val) -> Result<()> {
    let before = AR.get(call)?;
    let after = call.machine.int(IntOp::Add, before, bytes)?;
    AR.set(call, after)
}

const ONLY_AR: &[Rule] = &[Rule::OneOf("spr", &["AR"])];
const CLEAR_SPR: Row = Row::reg("ClearSpr", "template <SpecialPurposeReg spr> void ()", ONLY_AR, |call| {
    [AR, IS_UNCLEARED].iter().try_for_each(|special| special.set(call, Val::Known(0))).map(|()| None)
});
const GET_SPR: Row =
    Row::reg("GetSpr", "template <SpecialPurposeReg spr> int64_t ()", ONLY_AR, |call| read_ar(call).map(Some));

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    CLEAR_SPR,
    CLEAR_SPR.within("AscendC"),
    GET_SPR,
    GET_SPR.within("AscendC"),

    // The other reading, which `SetMaskCount` selects, is not modelled, so this one always holds.
    Row::reg("SetMaskNorm", "void ()", &[], |_| Ok(None)).within("AscendC"),
    Row::reg("ResetMask", "void ()", &[], |call| set_words(call, [Val::Known(-1); 2])).within("AscendC"),
    Row::reg("SetVectorMask", "template <class T, MaskMode mode = MaskMode::NORMAL>
        void (uint64_t high, uint64_t low)", &[], set_bits).within("AscendC"),
    Row::reg("SetVectorMask", "template <class T, MaskMode mode = MaskMode::NORMAL>
        void (int32_t count)", &[], set_first_bits).within("AscendC"),
    Row::reg("MoveMask", "template <class T> MaskReg ()", &[Rule::Widths("T", &[Width::B16, Width::B32])], move_mask),

    Row::reg("LocalMemBar", "template <MemType earlier, MemType later> void ()", &[], barrier),
];

fn set_words(call: &mut Call, words: [Val; 2]) -> Expansion {
    if call.has("mode") && call.enumerator("mode")? != "NORMAL" {
        return Err(call.unsupported("in `MaskMode::COUNTER`"));
    }
    VECTOR_MASK.iter().zip(words).try_for_each(|(special, word)| special.set(call, word)).map(|()| None)
}

fn set_bits(call: &mut Call) -> Expansion {
    let words = [call.value("low")?, call.value("high")?];
    set_words(call, words)
}

fn set_first_bits(call: &mut Call) -> Expansion {
    let count = call.value("count")?;
    let mut word = |first_bit| {
        let bits = call.machine.int(IntOp::SubFloor, count, Val::Known(first_bit))?;
        let next = call.machine.int(IntOp::Shl, Val::Known(1), bits)?;
        let ones = call.machine.int(IntOp::Sub, next, Val::Known(1))?;
        let is_partial = call.machine.int(IntOp::LtSigned, bits, Val::Known(64))?;
        call.machine.op(Op::Choose, &[is_partial, ones, Val::Known(-1)])
    };
    let words = [word(0)?, word(64)?];
    set_words(call, words)
}

fn move_mask(call: &mut Call) -> Expansion {
    let (width, words) = (call.element("T")?.width(), [VECTOR_MASK[0].get(call)?, VECTOR_MASK[1].get(call)?]);
    call.machine.op(Op::MaskFromBits(width), &words).map(Some)
}

fn barrier(call: &mut Call) -> Expansion {
    let names = [call.enumerator("earlier")?, call.enumerator("later")?];
    let [earlier, later] = names.map(|name| Traffic::from_name(&name.to_lowercase()).expect("`Traffic` is `MemType`"));
    if !earlier.may_precede(later) {
        return Err(call.invalid(format!("cannot order {} before {}", names[0], names[1])));
    }
    call.results(Op::Barrier(earlier, later), &[]).map(|_| None)
}
