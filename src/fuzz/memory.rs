//! All that one run of a case can change.

use vfjit_ir::{LoneBlock, Ub};

use super::arena::Arena;
use super::inputs::Input;
use crate::runtime::{Kernel, Outcome};

#[derive(Default)]
pub(super) struct Memory {
    pub ub: Ub,
    pub outside: LoneBlock,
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
