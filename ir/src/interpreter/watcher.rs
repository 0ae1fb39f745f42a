//! What a trace sees of a run: each op, and the ops that made its vectors.

use std::ops::Deref;

use super::observer::{Executed, Observer};
use super::program::Move;
use crate::{Type, VECTOR_BYTES};

/// The op that made a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Maker {
    /// Its [serial number](Watched::serial).
    pub serial: u64,
    /// Which of its results the vector is.
    pub result: usize,
}

/// An op that has just run, with its place in the run.
pub struct Watched<'a> {
    /// How many ops of its block were watched before it.
    pub serial: u64,
    executed: &'a Executed<'a>,
    makers: &'a [Option<Maker>],
}

impl<'a> Deref for Watched<'a> {
    type Target = Executed<'a>;

    fn deref(&self) -> &Executed<'a> {
        self.executed
    }
}

impl Watched<'_> {
    /// A number that stands for the instruction. Within a function it grows along the code.
    pub fn instruction(&self) -> usize {
        self.step
    }

    /// The op that made an operand, if that is a vector that was ever set.
    pub fn maker(&self, operand: usize) -> Option<Maker> {
        let is_vector = self.op.operands()[operand].ty() == Type::Vector;
        maker_at(self.makers, self.offsets[operand] as usize).filter(|_| is_vector)
    }

    /// The little-endian bytes of each operand.
    pub fn operand_bytes(&self) -> impl Iterator<Item = &[u8]> {
        let places = self.op.operands().iter().zip(self.offsets);
        places.map(|(role, &offset)| &self.frame[offset as usize..][..role.ty().bytes()])
    }
}

pub(super) struct Watcher<F> {
    watch: F,
    serial: u64,
    /// For each vector's worth of the frame, in which at most one vector starts.
    makers: Vec<Option<Maker>>,
}

impl<F> Watcher<F> {
    pub fn new(watch: F) -> Watcher<F> {
        Watcher { watch, serial: 0, makers: Vec::new() }
    }

    fn set_maker(&mut self, offset: usize, maker: Option<Maker>) {
        let index = offset / VECTOR_BYTES;
        self.makers.resize(self.makers.len().max(index + 1), None);
        self.makers[index] = maker;
    }
}

fn maker_at(makers: &[Option<Maker>], offset: usize) -> Option<Maker> {
    *makers.get(offset / VECTOR_BYTES)?
}

impl<F: FnMut(&Watched<'_>)> Observer for Watcher<F> {
    fn executed(&mut self, executed: &Executed<'_>) {
        let serial = self.serial;
        (self.watch)(&Watched { serial, executed, makers: &self.makers });
        for (result, (ty, offset)) in executed.result_offsets().enumerate() {
            if ty == Type::Vector {
                self.set_maker(offset, Some(Maker { serial, result }));
            }
        }
        self.serial += 1;
    }

    fn moved(&mut self, moved: Move) {
        if moved.ty == Type::Vector {
            self.set_maker(moved.to, maker_at(&self.makers, moved.from));
        }
    }
}
