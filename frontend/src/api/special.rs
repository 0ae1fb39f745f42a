//! The special registers, which outlive a vector function, and barriers.

use vfjit_ir::{Attribute, IntOp, Op, Traffic};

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

    Row::reg("__add_to_ar", "void (int64_t bytes)", &[], |call| {
        let bytes = call.value("bytes")?;
        add_to_ar(call, bytes).map(|()| None)
    }),
    Row::reg("__mask_from_bits", "template <class T> MaskReg (uint64_t low, uint64_t high)", &[], mask_from_bits),

    Row::reg("LocalMemBar", "template <MemType earlier, MemType later> void ()", &[], barrier),
];

fn mask_from_bits(call: &mut Call) -> Expansion {
    let (width, words) = (call.element("T")?.width(), [call.value("low")?, call.value("high")?]);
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
