//! The partial evaluator. It parses and evaluates in one walk, so it always knows whether a name is a type, a
//! template or a value. A template is instantiated, and a call inlined, by walking its tokens again.

mod call;
mod classes;
mod complex;
mod control;
mod convert;
mod dead;
mod declarations;
mod either;
mod emit;
mod entry;
mod expression;
mod failure;
mod initialize;
mod lambda;
mod lookup;
mod memory;
mod names;
mod objects;
mod operators;
mod overload;
mod print;
mod probe;
mod statement;
mod templates;
mod type_syntax;
mod types;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use vfjit_ir::{Builder, Code, File, Register, Value, Width};

pub use self::entry::compile;
pub use self::failure::{Cause, Failure, Result};
pub use self::lookup::{Entity, Env};
pub use self::objects::Object;
pub use self::operators::{IntegerOp, integer_op};
pub use self::probe::{Attempt, Domain, attempt, domain, names_type};
pub use self::templates::{Param, Takes, scan_params};
pub use self::types::{Shape, Ty};
use crate::lex::{Kind, Symbol, Token};
use crate::limits;
use crate::unit::{DeclId, Pos, Tokens, Unit};

/// A scalar, a vector or a mask: a constant that the front end knows, or a value of the IR.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Val {
    Known(i64),
    Run(Value),
}

/// What an expression came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Expr {
    /// Never a reference.
    pub ty: Ty,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Void,
    Value(Val),
    /// An lvalue.
    Object(Object),
    /// An rvalue of a class or an array.
    Temporary(Object),
    /// An lvalue in UB or GM, by its address. One in a packed struct need not be aligned.
    Memory {
        address: Val,
        is_packed: bool,
    },
    /// An lvalue in an array, at an index that is known only at run time.
    Indexed(Object, Value),
    /// An index into the evaluator's `overloads`.
    Functions(usize),
    /// A lambda, by its `[` and the environment around it.
    Lambda(Pos, Env),
    /// A braced list: an index into the evaluator's `lists`.
    List(usize),
    /// A template parameter that is being deduced.
    Hole(u32),
}

impl Expr {
    pub const VOID: Expr = Expr { ty: Ty::VOID, form: Form::Void };

    pub fn value(ty: Ty, value: Val) -> Expr {
        Expr { ty: ty.unqualified(), form: Form::Value(value) }
    }

    fn is_lvalue(self) -> bool {
        matches!(self.form, Form::Object(_) | Form::Memory { .. } | Form::Indexed(..))
    }

    fn object(self) -> Option<Object> {
        match self.form {
            Form::Object(object) | Form::Temporary(object) => Some(object),
            _ => None,
        }
    }
}

/// What evaluating does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mode {
    /// Adds IR for whatever is not constant.
    Emit,
    /// Runs the code now, loops included. Anything that is not constant fails.
    Constant,
    /// Finds only types, as under `sizeof`.
    Unevaluated,
    /// Finds only types too, but also looks into calls and loops, for the assertions in code that never runs.
    Dead,
}

impl Mode {
    fn is_unevaluated(self) -> bool {
        matches!(self, Mode::Unevaluated | Mode::Dead)
    }
}

/// Where the walk is.
#[derive(Clone, Copy)]
struct Cursor {
    pos: Pos,
    env: Env,
    /// Whether `>` closes a list of template arguments here.
    in_angles: bool,
    /// Which element each parameter pack stands for, inside an expansion.
    pack_index: Option<usize>,
}

/// The state of compiling one kernel.
pub struct Evaluator<'u> {
    pub unit: &'u mut Unit,
    builder: Builder,
    cursor: Cursor,
    mode: Mode,
    /// The latest call or operator in the user's source, which IR and errors from the prelude are placed at.
    site: Pos,
    files: FxHashMap<usize, File>,
    registers: FxHashMap<Object, Register>,
    /// What each wrapped scalar was wrapped from, and to which width.
    wrapped: FxHashMap<Val, (Val, Width)>,
    /// Whether any input is a buffer in UB, which the caller places.
    pub has_ub_inputs: bool,
    /// How many of the `TPipe`s that the kernel has made still exist here.
    pub pipes_in_scope: i64,
    types: types::Types,
    envs: lookup::Envs,
    objects: objects::Objects,
    regions: emit::Regions,
    frame: call::Frame,
    overloads: Vec<overload::Overloads>,
    lists: Vec<Rc<[initialize::Item]>>,
    templates: templates::Templates,
    /// What each declaration that is no template came to, in each environment.
    evaluated: FxHashMap<(DeclId, Env), Entity>,
    /// The functions that dead code has called, each of which is walked once.
    checked: FxHashSet<overload::Candidate>,
    peeked: Option<names::Peeked>,
    /// Kept only for a search.
    trail: Option<probe::Trail>,
    depth: usize,
    steps: usize,
}

impl<'u> Evaluator<'u> {
    fn new(unit: &'u mut Unit, name: &str, start: Pos) -> Evaluator<'u> {
        Evaluator {
            unit,
            builder: Builder::new(name),
            cursor: Cursor { pos: start, env: Env::GLOBAL, in_angles: false, pack_index: None },
            mode: Mode::Emit,
            site: start,
            files: FxHashMap::default(),
            registers: FxHashMap::default(),
            wrapped: FxHashMap::default(),
            has_ub_inputs: false,
            pipes_in_scope: 0,
            types: types::Types::default(),
            envs: lookup::Envs::default(),
            objects: objects::Objects::default(),
            regions: emit::Regions::default(),
            frame: call::Frame::default(),
            overloads: Vec::new(),
            lists: Vec::new(),
            templates: templates::Templates::default(),
            evaluated: FxHashMap::default(),
            checked: FxHashSet::default(),
            peeked: None,
            trail: None,
            depth: 0,
            steps: 0,
        }
    }

    fn tokens(&self) -> &Tokens {
        &self.unit.tokens
    }

    fn token(&self) -> Token {
        self.unit.tokens[self.cursor.pos]
    }

    fn kind(&self) -> Kind {
        self.ahead(0)
    }

    fn ahead(&self, count: usize) -> Kind {
        self.unit.tokens.kind(self.cursor.pos + count)
    }

    /// Passes a token, and gives where it was.
    fn bump(&mut self) -> Pos {
        self.cursor.pos += 1;
        self.cursor.pos - 1
    }

    fn eat(&mut self, kind: Kind) -> bool {
        let is_next = self.kind() == kind;
        self.cursor.pos += usize::from(is_next);
        is_next
    }

    fn expect(&mut self, kind: Kind) -> Result<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.expected(&format!("`{}`", kind.text()))) }
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        self.unit.text(symbol)
    }

    /// Counts work against the limits.
    fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps += steps;
        if self.steps > limits::STEPS {
            return Err(self.limit(format!("evaluating the source takes more than {} steps", limits::STEPS)));
        }
        if self.builder.size() > limits::VALUES {
            return Err(self.limit(format!("the kernel has more than {} values once inlined", limits::VALUES)));
        }
        Ok(())
    }

    /// Runs one level of a recursion. Every cycle of calls in the evaluator passes through here.
    fn nested<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.spend(1)?;
        if self.depth == limits::NESTING {
            return Err(
                self.limit(format!("expressions, statements and templates nest more than {} deep", limits::NESTING))
            );
        }
        self.depth += 1;
        let result = vfjit_ir::with_stack(self.depth, || run(self));
        self.depth -= 1;
        result
    }

    /// Walks other tokens, and comes back.
    fn visit<T>(&mut self, pos: Pos, env: Env, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = std::mem::replace(&mut self.cursor, Cursor { pos, env, in_angles: false, pack_index: None });
        let result = self.nested(run);
        self.cursor = outer;
        result
    }

    /// Walks on with `>` closing a list, or not.
    fn in_angles<T>(&mut self, in_angles: bool, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = std::mem::replace(&mut self.cursor.in_angles, in_angles);
        let result = run(self);
        self.cursor.in_angles = outer;
        result
    }

    /// Walks what stands between parentheses.
    fn parenthesized<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(Kind::OpenParen)?;
        let inner = self.in_angles(false, run)?;
        self.expect(Kind::CloseParen).map(|()| inner)
    }

    /// Walks on in a mode that adds no IR, and that cannot change any object made before.
    fn in_mode<T>(&mut self, mode: Mode, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = (std::mem::replace(&mut self.mode, mode), self.regions.isolate());
        let result = run(self);
        (self.mode, self.regions.current) = outer;
        result
    }

    /// Parses an integer constant.
    fn constant(&mut self) -> Result<i64> {
        self.in_mode(Mode::Constant, |this| {
            let expr = this.conditional()?;
            let expr = this.promote(expr)?;
            match this.types.element(expr.ty) {
                Some(element) if element.is_integer() => this.known(expr),
                _ => Err(this.fail(Code::Invalid, "this must be an integer")),
            }
        })
    }
}
