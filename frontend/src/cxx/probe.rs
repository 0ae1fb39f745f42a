//! What a search for instantiations asks: how far a kernel got, and what an argument may be.

use std::ops::Range;

use rustc_hash::FxHashSet;
use vfjit_ir::{Function, Op, Position};

use super::failure::{Failure, Result};
use super::kernel::{Translation, finish, translate};
use super::sema::Sema;
use super::types::{Entity, Shape, Ty};
use crate::lex::{Kind, Origin, Symbol};
use crate::unit::{Param, Pos, Scope, Unit};

/// The calls of the API that have become IR, and the blocks and bodies that they were made in.
#[derive(Default)]
pub struct Trail {
    calls: Vec<Pos>,
    spans: Vec<(Pos, Range<usize>)>,
}

impl Trail {
    pub fn calls(&self) -> usize {
        self.calls.len()
    }

    pub fn note_call(&mut self, at: Pos) {
        self.calls.push(at);
    }

    /// Notes that the calls from the `first` on were made inside the block or the body at a token.
    pub fn note_span(&mut self, at: Pos, first: usize) {
        self.spans.extend((self.calls.len() > first).then_some((at, first..self.calls.len())));
    }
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
    let Translation { builder, files, trail, steps } = translate(unit, kernel, Default::default(), true);
    let (Trail { calls, spans }, result) = (trail.unwrap_or_default(), builder.map(|it| finish(it, &mut unit.launch)));
    let (mut vector_ops, mut barriers) = (FxHashSet::default(), FxHashSet::default());
    if let Ok(function) = &result {
        function.body.for_each_inst(&mut |inst| {
            vector_ops.extend(inst.position.filter(|_| inst.op().is_some_and(Op::uses_registers)));
            barriers.extend(inst.position.filter(|_| matches!(inst.op(), Some(Op::Barrier(..)))));
        });
    }
    let is_left = |call: Pos, ops: &FxHashSet<Position>| {
        let token = unit.tokens[call];
        let file = token.origin.file().and_then(|file| files.get(&file));
        file.is_some_and(|&file| ops.contains(&Position { file, line: token.line, column: token.column }))
    };
    let reached = spans.into_iter().filter(|(at, made)| {
        let has = |ops| calls[made.clone()].iter().any(|&call| is_left(call, ops));
        has(&vector_ops) || has(&barriers) && holds_only_barriers(unit, *at)
    });
    Attempt { result, reached: reached.map(|(at, _)| at).collect(), progress: (calls.len(), steps) }
}

/// Whether every statement of the block or the body at a token is a barrier, so that it has no other op to reach.
fn holds_only_barriers(unit: &Unit, at: Pos) -> bool {
    let brace = at + usize::from(unit.tokens.kind(at) == Kind::VecScope);
    let mut statements = unit.tokens.slice(brace..unit.tokens.after(brace)).split(|it| it.kind == Kind::Semicolon);
    statements.next_back();
    statements.all(|statement| statement.iter().any(|token| unit.text(token.symbol) == "LocalMemBar"))
}

/// Whether a text is a type, or else a value, in a namespace. `None` if it is no template argument there.
pub fn names_type(unit: &mut Unit, namespace: Scope, text: &str) -> Option<bool> {
    let start = unit.append(text, Origin::ARGUMENT);
    let argument = inside(unit, namespace, start, Sema::template_argument)?;
    Some(matches!(argument, Entity::Type(_) | Entity::Template(..)))
}

/// The values of a template parameter that is declared in a namespace.
pub fn domain(unit: &mut Unit, namespace: Scope, param: &Param) -> Domain {
    let found = inside(unit, namespace, param.start, |this| {
        let ty = this.plain_type()?;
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
    parse: impl FnOnce(&mut Sema<'u>) -> Result<T>,
) -> Option<T> {
    let mut sema = Sema::new(unit, start);
    sema.enter_namespace(namespace);
    parse(&mut sema).ok()
}
