//! All that one run of a case can change.

use std::cell::RefCell;

use vfjit_ir::{Host, Ub};

use super::arena::Arena;
use super::inputs::Input;
use crate::runtime::{Kernel, Outcome};

#[derive(Default)]
pub(super) struct Memory {
    pub ub: Ub,
    pub outside: Outside,
}

/// The one GM buffer of a lone block, and what the block has printed.
#[derive(Default, PartialEq)]
pub(super) struct Outside {
    gm: RefCell<Vec<u8>>,
    output: RefCell<Vec<u8>>,
}

impl Memory {
    pub fn reset(&mut self, arena: &Arena) {
        self.ub.clone_from(&arena.binding.ub);
        arena.binding.gm[0].as_ref().clone_into(self.outside.gm.get_mut());
        self.outside.output.get_mut().clear();
    }

    pub fn run(&mut self, kernel: &Kernel, input: &Input) -> Outcome {
        kernel.execute_on(&mut self.ub, &self.outside, &input.values, input.max_steps)
    }
}

impl Host for Outside {
    fn block(&self) -> (i64, i64) {
        (0, 1)
    }

    fn size(&self, buffer: usize) -> Option<usize> {
        (buffer == 0).then(|| self.gm.borrow().len())
    }

    fn read(&self, _: usize, offset: usize, into: &mut [u8]) {
        into.copy_from_slice(&self.gm.borrow()[offset..][..into.len()]);
    }

    fn write(&self, _: usize, offset: usize, from: &[u8]) {
        self.gm.borrow_mut()[offset..][..from.len()].copy_from_slice(from);
    }

    fn print(&self, text: &[u8]) {
        self.output.borrow_mut().extend(text);
    }
}
