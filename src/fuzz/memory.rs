//! All that one run of a case can change.

use std::ops::Range;

use vfjit_ir::{Host, LoneBlock, NoHost, Ub};

use super::arena::Arena;
use super::inputs::Input;
use crate::runtime::{Kernel, Outcome};

#[derive(Default)]
pub(super) struct Memory {
    pub ub: Ub,
    pub outside: Outside,
}

/// What lies outside the block.
#[derive(Default, PartialEq, Eq)]
pub(super) struct Outside {
    gm: Vec<u8>,
    written: Option<Range<usize>>,
    output: Vec<u8>,
}

impl Memory {
    pub fn reset(&mut self, arena: &Arena) {
        self.ub.clone_from(&arena.binding.ub);
        arena.binding.gm[0].as_ref().clone_into(&mut self.outside.gm);
    }

    pub fn run(&mut self, kernel: &Kernel, input: &Input) -> Outcome {
        let block = LoneBlock::new(NoHost.block(), &mut self.outside.gm);
        let outcome = kernel.execute_on(&mut self.ub, &block, &input.values, input.max_steps);
        (self.outside.written, self.outside.output) = (block.buffers()[0].written(), block.into_output());
        outcome
    }
}
