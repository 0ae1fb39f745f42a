//! Scalars that are stored in other pieces than they are read in: bit fields, packed fields, and punned objects.

use vfjit_ir::{Element, IntOp, Op, Width};

use super::Machine;
use super::leaves::{Content, Leaf};
use crate::cxx::failure::Result;
use crate::cxx::types::Ty;
use crate::cxx::value::Val;

/// Memory that the IR addresses by bytes.
#[derive(Clone, Copy)]
pub struct Memory {
    load: fn(Element) -> Op,
    store: fn(Width) -> Op,
    is_bytewise: bool,
}

impl Memory {
    pub const LOCAL: Memory = Memory { load: Op::LoadLocal, store: Op::StoreLocal, is_bytewise: false };

    /// UB or GM, at an address that may lie in a packed struct.
    pub fn remote(space: u8, is_packed: bool) -> Memory {
        match space {
            Ty::GM => Memory { load: Op::LoadGlobal, store: Op::StoreGlobal, is_bytewise: is_packed },
            _ => Memory { load: Op::LoadScalar, store: Op::StoreScalar, is_bytewise: is_packed },
        }
    }
}

fn ones(bits: usize) -> i64 {
    (u64::MAX >> (64 - bits)) as i64
}

impl Machine<'_, '_> {
    pub(super) fn plus(&mut self, value: Val, constant: i64) -> Result<Val> {
        self.int(IntOp::Add, value, Val::Known(constant))
    }

    fn shift(&mut self, op: IntOp, value: Val, count: usize) -> Result<Val> {
        if count == 0 { Ok(value) } else { self.int(op, value, Val::Known(count as i64)) }
    }

    /// The low bits of a scalar, extended as a leaf is.
    pub(super) fn extend(&mut self, value: Val, leaf: Leaf) -> Result<Val> {
        match (Leaf { bit: 0, ..leaf }.integer(), leaf.content) {
            (Some(element), _) => self.wrap(value, element),
            (None, Content::Signed) => {
                let raised = self.shift(IntOp::Shl, value, 64 - leaf.bits)?;
                self.shift(IntOp::ShrSigned, raised, 64 - leaf.bits)
            }
            (None, _) => self.int(IntOp::And, value, Val::Known(ones(leaf.bits))),
        }
    }

    /// The bits that the value of `from` gives to `to`, in their place there, and a mask of that place.
    fn overlap(&mut self, value: Val, from: Leaf, to: Leaf) -> Result<(Val, i64)> {
        let (start, end) = (from.bit.max(to.bit), from.end().min(to.end()));
        let lowered = self.shift(IntOp::ShrUnsigned, value, start - from.bit)?;
        let kept = self.extend(lowered, Leaf::raw(0, end - start))?;
        Ok((self.shift(IntOp::Shl, kept, start - to.bit)?, ones(end - start) << (start - to.bit)))
    }

    /// The value of a leaf, from those of the pieces that cover it.
    pub(super) fn gather(&mut self, leaf: Leaf, pieces: &[(Leaf, Val)]) -> Result<Val> {
        let mut joined = None;
        for &(piece, value) in pieces {
            let (part, _) = self.overlap(value, piece, leaf)?;
            joined = Some(joined.map_or(Ok(part), |earlier| self.int(IntOp::Or, earlier, part))?);
        }
        let joined = joined.expect("a leaf has bits");
        if leaf.content == Content::Signed { self.extend(joined, leaf) } else { Ok(joined) }
    }

    /// What a piece holds once a leaf that overlaps it is set. `old` is asked only if some of it stays.
    pub(super) fn scatter(
        &mut self,
        piece: Leaf,
        leaf: Leaf,
        value: Val,
        old: impl FnOnce(&mut Self) -> Result<Val>,
    ) -> Result<Val> {
        let (mut new, mask) = self.overlap(value, leaf, piece)?;
        if mask != ones(piece.bits) {
            let old = old(self)?;
            let kept = self.int(IntOp::And, old, Val::Known(!mask & ones(piece.bits)))?;
            new = self.int(IntOp::Or, kept, new)?;
        }
        if piece.content == Content::Signed { self.extend(new, piece) } else { Ok(new) }
    }

    /// The integer that a leaf travels as, unless it has to go a byte at a time.
    fn whole(memory: Memory, leaf: Leaf) -> Option<Element> {
        leaf.integer().filter(|element| !memory.is_bytewise || element.bytes() == 1)
    }

    pub(super) fn load_bytes(&mut self, memory: Memory, address: Val, leaf: Leaf) -> Result<Val> {
        let load = |this: &mut Self, byte: usize, element| {
            let at = this.plus(address, byte as i64)?;
            this.op((memory.load)(element), &[at])
        };
        let value = match Self::whole(memory, leaf) {
            Some(element) => load(self, leaf.bit / 8, element)?,
            None => {
                let bytes = leaf.bytes().map(|byte| Ok((Leaf::raw(8 * byte, 8), load(self, byte, Element::U8)?)));
                let bytes: Vec<_> = bytes.collect::<Result<_>>()?;
                self.gather(leaf, &bytes)?
            }
        };
        if leaf.content == Content::Bool { self.int(IntOp::Ne, value, Val::Known(0)) } else { Ok(value) }
    }

    pub(super) fn store_bytes(&mut self, memory: Memory, address: Val, leaf: Leaf, value: Val) -> Result<()> {
        if let Some(element) = Self::whole(memory, leaf) {
            let at = self.plus(address, leaf.bit as i64 / 8)?;
            return self.effect((memory.store)(element.width()), &[at, value]);
        }
        leaf.bytes().try_for_each(|byte| {
            let piece = Leaf::raw(8 * byte, 8);
            let new = self.scatter(piece, leaf, value, |this| this.load_bytes(memory, address, piece))?;
            self.store_bytes(memory, address, piece, new)
        })
    }
}
