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
        self.with_host(|ub, host| kernel.execute_on(ub, host, &input.values, input.max_steps))
    }

    pub fn with_host<T>(&mut self, run: impl FnOnce(&mut Ub, &dyn Host) -> T) -> T {
        let block = LoneBlock::new(NoHost.block(), &mut self.outside.gm);
        let outcome = run(&mut self.ub, &block);
        (self.outside.written, self.outside.output) = (block.buffers()[0].written(), block.into_output());
        outcome
    }
}
