//! What a search for instantiations asks of the evaluator: how far a kernel got, and what an argument may be.

use std::ops::Range;

use rustc_hash::FxHashSet;
use vfjit_ir::{Function, Op, Position};

use super::{Entity, Evaluator, Failure, Mode, Param, Result, Shape, Ty};
use crate::lex::{Origin, Symbol};
use crate::unit::{Pos, Scope, Unit};

/// The calls of the API that have become IR, and the blocks and bodies that they were made in.
#[derive(Default)]
pub struct Trail {
    calls: Vec<Pos>,
    spans: Vec<(Pos, Range<usize>)>,
}

/// One try at compiling a kernel.
pub struct Attempt {
    pub result: std::result::Result<Function, Box<Failure>>,
    /// Each `__VEC_SCOPE__`, and the brace of each function, from inside which a vector op is left in the IR.
    pub reached: Vec<Pos>,
    /// How far it got: the calls of the API that it made, and then the steps that it took.
    pub progress: (usize, usize),
}

/// The values that a template parameter takes.
pub enum Domain {
    Bool,
    Enumerators(Vec<Symbol>),
    /// Constants of the class of this name.
    Objects(Symbol),
    Integers,
}

/// Compiles the function that `kernel` names, and tells what it reached.
pub fn attempt(unit: &mut Unit, kernel: &str) -> Attempt {
    let start = unit.append(kernel, Origin::ARGUMENT);
    let mut evaluator = Evaluator::new(unit, kernel, start);
    evaluator.trail = Some(Trail::default());
    let walked = evaluator.kernel();
    let Evaluator { unit, builder, files, trail, steps, .. } = evaluator;
    let Trail { calls, spans } = trail.unwrap_or_default();
    let result = walked.map(|()| builder.finish());
    let mut vector_ops = FxHashSet::default();
    if let Ok(function) = &result {
        function.body.for_each_inst(&mut |inst| {
            vector_ops.extend(inst.position.filter(|_| inst.op().is_some_and(Op::uses_registers)));
        });
    }
    let is_left = |&call: &Pos| {
        let token = unit.tokens[call];
        let file = token.origin.file().and_then(|file| files.get(&file));
        file.is_some_and(|&file| vector_ops.contains(&Position { file, line: token.line, column: token.column }))
    };
    let reached = spans.into_iter().filter(|(_, made)| calls[made.clone()].iter().any(is_left));
    Attempt { result, reached: reached.map(|(at, _)| at).collect(), progress: (calls.len(), steps) }
}

/// Whether a text is a type, or else a value, in a namespace. `None` if it is no template argument there.
pub fn names_type(unit: &mut Unit, namespace: Scope, text: &str) -> Option<bool> {
    let start = unit.append(text, Origin::ARGUMENT);
    let argument = inside(unit, namespace, start, Evaluator::template_argument)?;
    Some(!matches!(argument, Entity::Value(_)))
}

/// The values of a template parameter that is declared in a namespace.
pub fn domain(unit: &mut Unit, namespace: Scope, param: &Param) -> Domain {
    let found = inside(unit, namespace, param.start, |this| {
        let ty = this.type_id()?;
        let ty = this.types.referent(ty).unwrap_or(ty);
        Ok(match this.types[ty] {
            _ if ty.is_like(Ty::BOOL) => Domain::Bool,
            Shape::Enum(index) => {
                Domain::Enumerators(this.types.enums[index].enumerators.iter().map(|named| named.0).collect())
            }
            Shape::Class(class) => Domain::Objects(this.unit[this.types.classes[class].decl].name),
            _ => Domain::Integers,
        })
    });
    found.unwrap_or(Domain::Integers)
}

fn inside<'u, T>(
    unit: &'u mut Unit,
    namespace: Scope,
    start: Pos,
    parse: impl FnOnce(&mut Evaluator<'u>) -> Result<T>,
) -> Option<T> {
    let mut evaluator = Evaluator::new(unit, "", start);
    evaluator.cursor.env = evaluator.envs.namespace(namespace);
    evaluator.in_mode(Mode::Constant, parse).ok()
}

impl Evaluator<'_> {
    /// Notes the call of the API that is being expanded.
    pub(super) fn note_call(&mut self) {
        if let (Some(trail), Mode::Emit) = (&mut self.trail, self.mode) {
            trail.calls.push(self.site);
        }
    }

    /// Walks the block or the body that starts here, and notes the calls that it makes.
    pub(super) fn noting<T>(&mut self, walk: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (at, first) = (self.cursor.pos, self.trail.as_ref().map_or(0, |trail| trail.calls.len()));
        let result = walk(self);
        if let Some(trail) = self.trail.as_mut().filter(|trail| trail.calls.len() > first) {
            trail.spans.push((at, first..trail.calls.len()));
        }
        result
    }
}
