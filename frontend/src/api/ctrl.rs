//! The CTRL register, and the arithmetic that obeys it.
//!
//! Each bit that a kernel may write is a variable of its own, so that setting one never makes another less constant.

use vfjit_ir::{BinaryOp, Code, Element, Error, IntOp, Op, UnaryOp, Width};

use super::{Call, Expansion, Row};
use crate::cxx::{Operand, Result, Val};

/// If it is clear, `half` results saturate, and so do casts to a float that follow the global setting.
pub const FLOATS_OVERFLOW: u32 = 48;
/// Whether NaN survives a saturating cast to an 8-bit float.
pub const KEEPS_NAN: u32 = 50;
const INTEGERS_SATURATE: u32 = 53;
/// Whether the vector mask is read as a count. Only `SetMaskCount` and `SetMaskNorm` write it.
const MASK_COUNTS: u32 = 56;
/// If it is clear, casts to an integer that follow the global setting saturate.
pub const CASTS_WRAP: u32 = 59;
/// Whether casts follow the global setting, and not their own `SatMode`.
pub const IS_GLOBAL: u32 = 60;

/// The bits that make copies to GM atomic. They share one variable.
const ATOMIC: std::ops::RangeInclusive<u32> = 6..=10;

/// The other bits that a kernel may write, each with its variable's name. Bit 45 governs the cube unit.
#[rustfmt::skip]
const WRITABLE: &[(u32, &str)] = &[
    (45, "CTRL[45]"), (48, "CTRL[48]"), (50, "CTRL[50]"), (53, "CTRL[53]"), (56, "CTRL[56]"), (59, "CTRL[59]"),
    (60, "CTRL[60]"),
];

/// What `ResetCtrlSpr` restores.
const RESET: i64 = 1 << IS_GLOBAL | 1 << 3;

/// What CTRL holds when a kernel starts, after these bits are changed.
pub fn initial_ctrl(changes: &[(u32, bool)]) -> std::result::Result<i64, Error> {
    changes.iter().try_fold(RESET | 1 << FLOATS_OVERFLOW, |ctrl, &(bit, is_set)| match bit {
        FLOATS_OVERFLOW | KEEPS_NAN | INTEGERS_SATURATE | CASTS_WRAP | IS_GLOBAL => {
            Ok(ctrl & !(1 << bit) | i64::from(is_set) << bit)
        }
        _ => Err(Error::new(
            Code::Argument,
            format!("bit {bit} of CTRL governs no vector call; those that do are 48, 50, 53, 59 and 60"),
        )),
    })
}

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    Row::reg("SetCtrlSpr", "template <int8_t first, int8_t last> void (int64_t value)", &[], set).within("AscendC"),
    Row::reg("ResetCtrlSpr", "template <int8_t first, int8_t last> void ()", &[], set).within("AscendC"),
    Row::reg("GetCtrlSpr", "template <int8_t first, int8_t last> int64_t ()", &[], get).within("AscendC"),
    Row::hidden("__reset_ctrl", "void ()", reset_all),
    Row::hidden("__set_mask_mode", "void (bool counts)", set_mask_mode),
];

fn range(call: &mut Call) -> Result<(u32, u32)> {
    let (first, last) = (call.machine.known(call.expr("first"))?, call.machine.known(call.expr("last"))?);
    if first < 0 || first > last || last > 63 {
        return Err(call.invalid(format!("takes a rising range of bits from 0 to 63, not {first} to {last}")));
    }
    Ok((first as u32, last as u32))
}

fn set(call: &mut Call) -> Expansion {
    let (first, last) = range(call)?;
    let is_atomic = ATOMIC.contains(&first) && ATOMIC.contains(&last);
    let variable = call.ctrl_variable(first)?.filter(|_| first == last && first != MASK_COUNTS);
    if variable.is_none() && !is_atomic {
        return Err(call.invalid("takes bits from 6 to 10, or one of 45, 48, 50, 53, 59 and 60"));
    }
    let value = if call.has("value") { call.value("value")? } else { Val::Known(RESET >> first & 1) };
    let count = last - first + 1;
    // The vendor does not cut the value to its range, so what is left over would set other bits.
    match call.machine.int(IntOp::ShrUnsigned, value, Val::Known(count.into()))? {
        Val::Known(0) => {}
        Val::Known(_) => return Err(call.unsupported("with a value that spills into higher bits")),
        rest => drop(call.results(Op::CheckCtrl, &[rest])?),
    }
    if let Some(variable) = variable {
        return call.machine.write(variable, value).map(|()| None);
    }
    let (variable, old, shift) = (call.atomic_variable()?, call.atomic_bits()?, first - ATOMIC.start());
    let kept = call.machine.int(IntOp::And, old, Val::Known(0x1F & !(((1 << count) - 1) << shift)))?;
    let placed = call.machine.int(IntOp::Mul, value, Val::Known(1 << shift))?;
    let new = call.machine.int(IntOp::Add, kept, placed)?;
    call.machine.write(variable, new).map(|()| None)
}

fn set_mask_mode(call: &mut Call) -> Expansion {
    let (variable, counts) = (call.ctrl_variable(MASK_COUNTS)?.expect("it is writable"), call.value("counts")?);
    call.machine.write(variable, counts).map(|()| None)
}

/// Resets every bit but the one for the overflow of floats.
fn reset_all(call: &mut Call) -> Expansion {
    for &(bit, _) in WRITABLE.iter().filter(|writable| writable.0 != FLOATS_OVERFLOW) {
        let variable = call.ctrl_variable(bit)?.expect("it is writable");
        call.machine.write(variable, Val::Known(RESET >> bit & 1))?;
    }
    let variable = call.atomic_variable()?;
    call.machine.write(variable, Val::Known(0)).map(|()| None)
}

fn get(call: &mut Call) -> Expansion {
    let (first, last) = range(call)?;
    let bits = (first..=last).try_fold(Val::Known(0), |below, bit| {
        let is_set = call.ctrl(bit)?;
        let placed = call.machine.int(IntOp::Mul, is_set, Val::Known(1 << (bit - first)))?;
        call.machine.int(IntOp::Add, below, placed)
    });
    bits.map(Some)
}

impl Call<'_, '_, '_> {
    fn ctrl_variable(&mut self, bit: u32) -> Result<Option<Operand>> {
        let initial = self.machine.unit().initial_ctrl >> bit & 1;
        let listed = WRITABLE.iter().find(|writable| writable.0 == bit);
        listed.map(|(_, name)| self.machine.state(name, Some(initial))).transpose()
    }

    fn atomic_variable(&mut self) -> Result<Operand> {
        self.machine.state("CTRL[10:6]", Some(0))
    }

    /// Bits 6 to 10 of CTRL.
    pub fn atomic_bits(&mut self) -> Result<Val> {
        let variable = self.atomic_variable()?;
        self.machine.read(variable)
    }

    /// One bit of CTRL.
    pub fn ctrl(&mut self, bit: u32) -> Result<Val> {
        match self.ctrl_variable(bit)? {
            Some(variable) => self.machine.read(variable),
            None if ATOMIC.contains(&bit) => {
                let bits = self.atomic_bits()?;
                let lowered = self.machine.int(IntOp::ShrUnsigned, bits, Val::Known((bit - ATOMIC.start()).into()))?;
                self.machine.int(IntOp::And, lowered, Val::Known(1))
            }
            None => Ok(Val::Known(RESET >> bit & 1)),
        }
    }

    /// The result of arithmetic, saturated if it is `half` and CTRL says so.
    pub fn saturated(&mut self, element: Element, vector: Val) -> Result<Val> {
        if element != Element::F16 {
            return Ok(vector);
        }
        let overflows = self.ctrl(FLOATS_OVERFLOW)?;
        self.either(
            overflows,
            |call, keeps| if keeps { Ok(vector) } else { call.unary(UnaryOp::Saturate, element, vector) },
        )
    }

    /// An op on two vectors, which saturates as CTRL says.
    pub fn arithmetic(&mut self, op: BinaryOp, element: Element, a: Val, b: Val) -> Result<Val> {
        let can_clamp = element.is_integer() && element.width() != Width::B64;
        let clamping = match op {
            BinaryOp::Add if can_clamp => BinaryOp::AddSaturating,
            BinaryOp::Sub if can_clamp => BinaryOp::SubSaturating,
            BinaryOp::Mul if can_clamp => BinaryOp::MulSaturating,
            _ => return self.binary(op, element, a, b).and_then(|result| self.saturated(element, result)),
        };
        let clamps = self.ctrl(INTEGERS_SATURATE)?;
        self.either(clamps, |call, clamps| call.binary(if clamps { clamping } else { op }, element, a, b))
    }
}
