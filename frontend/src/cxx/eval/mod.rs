//! The partial evaluator. It walks the tree of each function that is called: what is constant it computes, and the
//! rest becomes IR. With no IR to add to, it evaluates constant expressions.

mod access;
mod arithmetic;
mod branches;
mod bytes;
mod call;
mod callees;
mod captures;
mod cells;
mod constants;
mod emit;
mod expression;
mod inputs;
mod intrinsic;
mod leaves;
mod lifetimes;
mod local;
mod pointees;
mod pointers;
mod ranges;
mod rounds;
mod statement;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use vfjit_ir::{Builder, Code, File};

pub use self::cells::Objects;
pub use self::constants::{Demand, constant, constant_object, constant_text};
pub use self::inputs::Entry;
pub use self::intrinsic::{Argument, Operand};
pub use self::local::{Inlining, Needs};
use super::failure::{Failure, Result};
use super::probe::Trail;
use super::sema::Sema;
use super::tree::FunctionId;
use super::value::{Pointer, Val};
use crate::limits;
use crate::unit::Pos;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// Adds IR for whatever is not constant.
    Emit,
    /// Runs the code now, loops included. Anything that is not constant fails.
    Constant(Demand),
    /// Expands a call of the API that never runs, only to check its rules. Every value is 0.
    Dry,
}

/// One evaluation. Its public methods are all that the vendor's API sees of C++.
pub struct Machine<'s, 'u> {
    pub(super) sema: &'s mut Sema<'u>,
    pub(super) builder: Builder,
    mode: Mode,
    /// The latest call or operator in the user's source, which IR and errors from the prelude are placed at.
    site: Pos,
    pub(super) files: FxHashMap<usize, File>,
    regions: emit::Regions,
    known: arithmetic::Known,
    frame: call::Frame,
    lives: lifetimes::Lives,
    /// What `break`, `continue` and `return` may lead to, innermost last.
    targets: Vec<statement::Target>,
    pub(super) local: local::Local,
    /// The condition and the two sides of each [`Pointer::Either`].
    choices: Vec<(Val, [Pointer; 2])>,
    /// Why each input that cannot be bound cannot.
    unbound: Vec<Failure>,
    door: intrinsic::Door,
    callees: callees::Callees,
    /// Each function as a chain of calls shows it.
    names: FxHashMap<FunctionId, Arc<str>>,
    /// The functions that have been entered.
    pub(super) entered: FxHashSet<FunctionId>,
    /// Kept only for a search.
    pub(super) trail: Option<Trail>,
    /// Nodes that have been evaluated, and how deep the walk is.
    ticks: usize,
    depth: usize,
}

impl<'s, 'u> Machine<'s, 'u> {
    pub(super) fn new(sema: &'s mut Sema<'u>, mode: Mode, name: &str) -> Machine<'s, 'u> {
        Machine {
            builder: Builder::new(name),
            mode,
            site: sema.cursor.pos.saturating_sub(1),
            files: FxHashMap::default(),
            regions: Default::default(),
            known: Default::default(),
            frame: Default::default(),
            lives: Default::default(),
            targets: Vec::new(),
            local: Default::default(),
            choices: Vec::new(),
            unbound: Vec::new(),
            door: Default::default(),
            callees: Default::default(),
            names: FxHashMap::default(),
            entered: FxHashSet::default(),
            trail: None,
            ticks: 0,
            depth: sema.depth(),
            sema,
        }
    }

    /// Counts work against the limits.
    fn tick(&mut self) -> Result<()> {
        const TICKS_PER_STEP: usize = 4;
        self.ticks += 1;
        if !self.ticks.is_multiple_of(TICKS_PER_STEP) {
            return Ok(());
        }
        if self.mode == Mode::Constant(Demand::Optional) && self.ticks > constants::OPTIONAL_TICKS {
            return Err(self.not_constant());
        }
        if self.builder.size() + self.callees.values > limits::VALUES {
            return Err(self.fail_here(Code::Limit, format!("the kernel has more than {} values", limits::VALUES)));
        }
        self.sema.spend(1).map_err(|failure| Failure::new(failure.code, self.site, failure.message))
    }

    /// Runs one level of a recursion.
    fn nested<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.tick()?;
        self.depth += 1;
        let result = vfjit_ir::with_stack(self.depth, || run(self));
        self.depth -= 1;
        result
    }

    /// Asks for more analysis. A failure in the prelude is placed here.
    fn analysed<T>(&mut self, run: impl FnOnce(&mut Sema<'u>) -> Result<T>) -> Result<T> {
        let result = self.sema.below(self.site, self.depth, run);
        result.map_err(|failure| self.sema.relocate(failure, self.site))
    }

    /// A failure at the call or operator that is being evaluated.
    pub fn fail_here(&self, code: Code, message: impl Into<String>) -> Box<Failure> {
        Failure::new(code, self.site, message.into())
    }

    fn unsupported(&self, what: impl std::fmt::Display) -> Box<Failure> {
        self.fail_here(Code::Unsupported, format!("{what} is not modelled"))
    }

    fn not_constant(&self) -> Box<Failure> {
        self.fail_here(Code::Invalid, "this must be a constant, but is known only at run time")
    }
}
