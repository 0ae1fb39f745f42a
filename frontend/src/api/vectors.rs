//! Registers as vectors of whole elements, so that one expander serves a single register and a pair.
//!
//! A pair keeps the low halves of its elements in one register and the high halves in the other. Reading it
//! interleaves them, and writing it takes them apart again. The JIT cancels such shuffles where they meet.

use smallvec::{SmallVec, smallvec};
use vfjit_ir::{Element, Half, Op, Width};

use super::Call;
use crate::cxx::{Operand, Result, Val};

/// One value for a register, or two for a pair: that of its first lanes, and that of the rest.
pub type Vectors = SmallVec<[Val; 2]>;

/// A `RegTensor`.
#[derive(Clone, Copy)]
pub struct Register {
    pub element: Element,
    /// The register, or the first of a pair.
    pub low: Operand,
    pub high: Option<Operand>,
}

impl Register {
    /// The width of a whole element.
    pub fn width(self) -> Width {
        self.element.width()
    }

    /// How many vectors it holds.
    pub fn count(self) -> usize {
        1 + usize::from(self.high.is_some())
    }

    /// What an access to memory names.
    pub fn objects(self) -> [Option<Operand>; 2] {
        [Some(self.low), self.high]
    }
}

/// Whether `RegTraitNumTwo` splits this type. The vendor's calls use only the first register for any other.
pub fn is_split(element: Element) -> bool {
    element.width() == Width::B64 || element == Element::C32
}

impl Call<'_, '_, '_> {
    /// Applies an op that names no register, and gives all of its results.
    pub fn results(&mut self, op: Op, operands: &[Val]) -> Result<Vectors> {
        self.machine.access(op, operands, [None; 2])
    }

    /// The elements of a register.
    pub fn read(&mut self, register: Register) -> Result<Vectors> {
        let low = self.machine.read(register.low)?;
        let Some(high) = register.high else { return Ok(smallvec![low]) };
        let high = self.machine.read(high)?;
        self.results(Op::Interleave(register.width().halved()), &[low, high])
    }

    /// Sets every element of a register.
    pub fn write(&mut self, register: Register, vectors: &[Val]) -> Result<()> {
        self.machine.describe_results(vectors, register.element);
        let Some(high) = register.high else { return self.machine.write(register.low, vectors[0]) };
        let halves = self.results(Op::Deinterleave(register.width().halved()), vectors)?;
        self.machine.write(register.low, halves[0])?;
        self.machine.write(high, halves[1])
    }

    /// The call's `mask`, for each vector of a register.
    pub fn masks(&mut self, register: Register) -> Result<Vectors> {
        let mask = self.value("mask")?;
        if register.high.is_none() {
            return Ok(smallvec![mask]);
        }
        [Half::Low, Half::High].into_iter().map(|half| self.machine.op(Op::MaskUnpack(half), &[mask])).collect()
    }

    /// Sets the lanes that the call's `mask` picks, or all if it has none. The others are kept if its `mode` is
    /// `MERGING`, and are else zero.
    pub fn write_active(&mut self, register: Register, vectors: &[Val]) -> Result<()> {
        if !self.has("mask") {
            return self.write(register, vectors);
        }
        let merges = self.has("mode") && self.enumerator("mode")? == "MERGING";
        self.write_masked(register, vectors, merges)
    }

    /// Sets the lanes that the call's `mask` picks. The others are kept if it `merges`, and are else zero.
    pub fn write_masked(&mut self, register: Register, vectors: &[Val], merges: bool) -> Result<()> {
        let inactive = match merges {
            true => self.read(register)?,
            false => smallvec![self.bits(register.width(), 0)?; register.count()],
        };
        let select = Op::Select(register.width());
        let lanes = self.masks(register)?.into_iter().zip(vectors).zip(inactive);
        let selected = lanes.map(|((mask, &active), inactive)| self.machine.op(select, &[mask, active, inactive]));
        let selected: Vectors = selected.collect::<Result<_>>()?;
        self.write(register, &selected)
    }

    /// A scalar argument, converted to `element`, in every lane.
    pub fn splat(&mut self, name: &str, element: Element) -> Result<Val> {
        let scalar = self.expr(name);
        // The vendor takes the scalar's low byte for these.
        let takes_bits = matches!(
            element,
            Element::Hif8 | Element::E4m3 | Element::E5m2 | Element::E8m0 | Element::E2m1 | Element::E1m2
        );
        let given = self.machine.number(scalar.ty);
        let to = match (element, given) {
            (
                Element::S64 | Element::U64,
                Some(given @ (Element::F16 | Element::Bf16 | Element::F32 | Element::F64)),
            ) => {
                return Err(self.invalid(format!("takes no `{}` scalar for `{}`", given.c_name(), element.c_name())));
            }
            (Element::Bool, _) => Element::S8,
            (_, Some(given)) if takes_bits => given,
            _ => element,
        };
        let bits = self.machine.convert(scalar, to)?;
        self.machine.op(Op::Splat(element.width()), &[bits])
    }
}
