//! Finds the parameter that a pointer comes from, to note what it points at.

use super::{Builder, Step};
use crate::{Param, ParamKind, Space, Value};

impl Builder {
    /// The parameter in GM that a value is, or was copied from by way of variables. One that a loop or a branch
    /// changes counts as what it held before.
    pub fn gm_param_behind(&mut self, mut value: Value) -> Option<&mut Param> {
        let mut steps = self.open.iter().rev().flat_map(|region| region.draft.steps.iter().rev());
        loop {
            if let Some(index) = self.params.iter().position(|param| param.value == value) {
                let is_in_gm = |param: &&mut Param| matches!(param.kind, ParamKind::Pointer { space: Space::Gm, .. });
                return Some(&mut self.params[index]).filter(is_in_gm);
            }
            let variable = steps.find_map(|step| match *step {
                Step::Get(variable, got) if got == value => Some(Some(variable)),
                Step::Op(ref inst) if inst.results.contains(&value) => Some(None),
                _ => None,
            })??;
            value = steps.find_map(|step| match *step {
                Step::Set(target, value) if target == variable => Some(value),
                _ => None,
            })?;
        }
    }
}
