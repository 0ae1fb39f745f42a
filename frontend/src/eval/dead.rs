//! Code that a constant condition or a jump keeps from running. C++ still instantiates it, so its assertions count.

use std::ops::Range;

use vfjit_ir::Code;

use super::control::Flow;
use super::overload::{Candidate, Instance};
use super::{Cause, Evaluator, Expr, Mode, Result};
use crate::unit::Pos;

impl Evaluator<'_> {
    /// Checks statements that never run, up to the first that is not understood.
    pub(super) fn check_dead(&mut self, statements: Range<Pos>) -> Result<()> {
        if statements.is_empty() || !matches!(self.mode, Mode::Emit | Mode::Dead) {
            return Ok(());
        }
        let (site, detached) = (self.site, self.frame.detached(self.regions.depth()));
        let frame = std::mem::replace(&mut self.frame, detached);
        let env = self.envs.local(self.cursor.env);
        let walked = self.in_mode(Mode::Dead, |this| {
            this.visit(statements.start, env, |this| this.statements_until(statements.end))
        });
        self.frame = frame;
        self.mark(site);
        only_assertions(walked).map(drop)
    }

    /// Passes a branch that is not taken. One that `if constexpr` discards is not instantiated.
    pub(super) fn skip_branch(&mut self, is_discarded: bool) -> Result<Flow> {
        let branch = self.body()?;
        if !is_discarded {
            self.check_dead(branch)?;
        }
        Ok(Flow::Next)
    }

    /// A call in dead code, which `run` walks. Walking each function once ends any recursion.
    pub(super) fn dead_call(
        &mut self,
        function: &Instance,
        run: impl FnOnce(&mut Self) -> Result<Expr>,
    ) -> Result<Expr> {
        let is_first = self.checked.insert(Candidate { env: function.env, ..function.of });
        let result = if is_first { only_assertions(run(self))? } else { None };
        match (result, function.returns.clone()?) {
            (Some(result), _) => Ok(result),
            (None, returns) if self.has_auto(returns) => Err(self.unsupported("this `auto` result")),
            (None, returns) => self.placeholder(returns),
        }
    }
}

/// Drops a failure that only running the code would make matter.
fn only_assertions<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(failure) if failure.cause == Cause::Assertion || failure.code == Code::Limit => Err(failure),
        other => Ok(other.ok()),
    }
}
