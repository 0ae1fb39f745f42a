//! Semantic analysis. It parses and analyses in one walk, so it always knows whether a name is a type, a template or a
//! value. A template is instantiated by walking its tokens again, with its parameters bound.
//!
//! It is lazy: a declaration is analysed when its name is first needed, and a function's body when it is first called.

mod addressed;
mod aggregate;
mod arithmetic;
mod associated;
mod body;
mod call;
mod cast;
mod classes;
mod conditional;
mod convert;
mod declarations;
mod declarator;
mod deduce;
mod definitions;
mod enums;
mod errors;
mod expression;
mod functions;
mod guides;
mod incomplete;
mod initialize;
mod labels;
mod lambda;
mod layout;
mod lookup;
mod loops;
mod members;
mod names;
mod operators;
mod overload;
mod packs;
mod primary;
mod scopes;
mod sequence;
mod show;
mod special;
mod specializations;
mod specifiers;
mod statement;
mod templates;
mod traits;
mod variables;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

pub use self::arithmetic::compares;
pub use self::classes::Class;
pub use self::enums::Enum;
pub use self::functions::Candidate;
pub use self::initialize::Init;
pub use self::layout::Slot;
pub use self::overload::Overloads;
pub use self::scopes::Env;
use super::eval::Objects;
use super::failure::Result;
use super::tree::{Category, Expr, Node, NodeId};
use super::types::{Entity, Shape, Ty, Types};
use super::value::{Val, Value};
use crate::lex::{Kind, Symbol, Token};
use crate::limits;
use crate::unit::{Pos, Tokens, Unit};

/// Where the walk is.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub pos: Pos,
    pub env: Env,
    /// Whether `>` closes a list of template arguments here.
    in_angles: bool,
    expansion: packs::Expansion,
}

/// Why the walk is there.
#[derive(Clone, Copy, Default)]
struct Purpose {
    /// To find out whether a candidate is well-formed. Elsewhere some ill-formed source has one plain meaning, and is
    /// given it: source that breaks access control, narrows, or names what is declared later.
    is_substitution: bool,
    /// To find a type, as under `sizeof`.
    is_unevaluated: bool,
    /// To make the parts of an object, of which a base may be abstract.
    makes_parts: bool,
}

/// What is known of the source of one kernel.
pub struct Sema<'u> {
    pub unit: &'u mut Unit,
    pub types: Types,
    /// Each node, with the operator, call or statement that it is placed at.
    pub nodes: PrimaryMap<NodeId, (Node, Pos)>,
    pub functions: functions::Functions,
    /// Constants live here between evaluations.
    pub objects: Objects,
    pub cursor: Cursor,
    pub steps: usize,
    depth: usize,
    /// That of the evaluation that has asked for this analysis.
    stack_depth: usize,
    /// The operator, call or statement that is being analysed.
    site: Pos,
    /// The start of the latest declaration outside any template that is being analysed.
    point: Pos,
    /// The classes of which a member or a base is being analysed, each with that place. They are not complete there.
    open_members: Vec<(Ty, Pos)>,
    purpose: Purpose,
    context: body::Context,
    envs: scopes::Envs,
    variables: Vec<variables::Variable>,
    globals: Vec<declarations::Global>,
    overloads: Vec<Overloads>,
    templates: templates::Templates,
    definitions: definitions::Definitions,
    /// What each declaration that is no template came to.
    entities: FxHashMap<Candidate, Entity>,
    peeked: Option<names::Peeked>,
    /// Counts the uses of what depends on a template parameter. A construct that leaves it unchanged is not dependent.
    dependent_uses: usize,
    /// Counts the uses of what may depend on one in its value alone. That matters only where the value makes a type.
    value_uses: usize,
    /// The latest name or member access, with its declared type, for `decltype`.
    named: Option<(NodeId, Ty)>,
    /// The operand of each `sizeof` whose value is not known.
    unknown_sizes: FxHashMap<NodeId, Ty>,
    /// The nodes that are string literals.
    strings: rustc_hash::FxHashSet<NodeId>,
}

impl<'u> Sema<'u> {
    pub fn new(unit: &'u mut Unit, start: Pos) -> Sema<'u> {
        Sema {
            unit,
            types: Types::default(),
            nodes: PrimaryMap::with_capacity(256),
            functions: Default::default(),
            objects: Objects::default(),
            cursor: Cursor { pos: start, env: Env::GLOBAL, in_angles: false, expansion: packs::Expansion::Outside },
            steps: 0,
            depth: 0,
            stack_depth: 0,
            site: start,
            point: Pos::MAX,
            open_members: Vec::new(),
            purpose: Purpose::default(),
            context: Default::default(),
            envs: Default::default(),
            variables: Vec::new(),
            globals: Vec::new(),
            overloads: Vec::new(),
            templates: Default::default(),
            definitions: Default::default(),
            entities: FxHashMap::default(),
            peeked: None,
            dependent_uses: 0,
            value_uses: 0,
            named: None,
            unknown_sizes: FxHashMap::default(),
            strings: Default::default(),
        }
    }

    pub fn tokens(&self) -> &Tokens {
        &self.unit.tokens
    }

    pub fn token(&self) -> Token {
        self.unit.tokens[self.cursor.pos]
    }

    pub fn kind(&self) -> Kind {
        self.ahead(0)
    }

    fn ahead(&self, count: usize) -> Kind {
        self.unit.tokens.kind(self.cursor.pos + count)
    }

    /// Passes a token, and gives where it was.
    pub fn bump(&mut self) -> Pos {
        self.cursor.pos += 1;
        self.cursor.pos - 1
    }

    pub fn eat(&mut self, kind: Kind) -> bool {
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

    /// Counts work against the limit.
    pub fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps += steps;
        if self.steps <= limits::STEPS {
            return Ok(());
        }
        match if self.unit.sources.cann.has_opbase() { limits::STEPS_WITH_OPBASE } else { limits::STEPS } {
            most if self.steps > most => Err(self.limit(format!("evaluating the source takes more than {most} steps"))),
            _ => Ok(()),
        }
    }

    /// Runs one level of a recursion. Every cycle of calls in the analysis passes through here.
    pub fn nested<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.spend(1)?;
        if self.depth == limits::NESTING {
            let message = format!("expressions, statements and templates nest more than {} deep", limits::NESTING);
            return Err(self.limit(message));
        }
        self.depth += 1;
        let result = vfjit_ir::with_stack(self.depth(), || run(self));
        self.depth -= 1;
        result
    }

    /// How deep the recursion is, for an evaluation that starts inside it.
    pub fn depth(&self) -> usize {
        self.depth + self.stack_depth
    }

    /// Analyses for an evaluation that is at a token, and so deep in its own recursion.
    pub fn below<T>(&mut self, at: Pos, depth: usize, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = (std::mem::replace(&mut self.cursor.pos, at + 1), std::mem::replace(&mut self.site, at));
        let outer_stack = std::mem::replace(&mut self.stack_depth, depth);
        let result = run(self);
        ((self.cursor.pos, self.site), self.stack_depth) = (outer, outer_stack);
        result
    }

    /// Walks other tokens, and comes back.
    pub fn visit<T>(&mut self, pos: Pos, env: Env, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let cursor = Cursor { pos, env, in_angles: false, expansion: packs::Expansion::Outside };
        let outer = (std::mem::replace(&mut self.cursor, cursor), std::mem::replace(&mut self.site, pos));
        let result = self.nested(run);
        (self.cursor, self.site) = outer;
        result.map_err(|failure| self.relocate(failure, self.cursor.pos.saturating_sub(1)))
    }

    fn with_purpose<T>(&mut self, purpose: Purpose, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = std::mem::replace(&mut self.purpose, purpose);
        let result = run(self);
        self.purpose = outer;
        result
    }

    fn substituting<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.with_purpose(Purpose { is_substitution: true, makes_parts: false, ..self.purpose }, run)
    }

    fn unevaluated<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.with_purpose(Purpose { is_unevaluated: true, ..self.purpose }, run)
    }

    /// Analyses a definition, which is outside the immediate context of whatever needs it.
    fn apart<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let uses = (self.dependent_uses, self.value_uses);
        let result = self.with_purpose(Purpose::default(), run);
        (self.dependent_uses, self.value_uses) = uses;
        result.map_err(|failure| failure.hard())
    }

    /// Analyses a declaration. Unless it is in a template, it is where the templates that it needs are instantiated.
    fn at_point<T>(&mut self, of: Candidate, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (decl, outer) = (&self.unit[of.decl], self.point);
        if decl.is_users() && decl.head.is_none() && !self.envs.is_templated(of.env) {
            self.point = decl.start;
        }
        let result = self.apart(run);
        self.point = outer;
        result
    }

    /// Walks on, and also says whether what was walked depends on a template parameter.
    fn noting_dependence<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, bool)> {
        let uses = self.dependent_uses;
        run(self).map(|result| (result, self.dependent_uses != uses))
    }

    /// Walks values that are part of a type, which then depends on whatever they do.
    fn making_type<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let uses = self.value_uses;
        let result = run(self);
        self.dependent_uses += usize::from(self.value_uses != uses);
        result
    }

    /// Walks the operand of a cast, whose type does not depend on it.
    fn for_value<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let uses = self.dependent_uses;
        let result = run(self);
        self.value_uses += usize::from(std::mem::replace(&mut self.dependent_uses, uses) != uses);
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

    pub fn node(&self, expr: Expr) -> &Node {
        &self.nodes[expr.node].0
    }

    fn make(&mut self, ty: Ty, category: Category, node: Node) -> Expr {
        Expr { ty, category, node: self.nodes.push((node, self.site)) }
    }

    fn lvalue(&mut self, ty: Ty, node: Node) -> Expr {
        self.make(ty, Category::Lvalue, node)
    }

    /// Only a class or an array keeps its qualifiers as a prvalue.
    fn prvalue(&mut self, ty: Ty, node: Node) -> Expr {
        let has_parts = matches!(self.types[ty], Shape::Class(_) | Shape::Array(..));
        self.make(if has_parts { ty.without(Ty::SPACES) } else { ty.unqualified() }, Category::Prvalue, node)
    }

    /// The result of a call or a cast whose type may be a reference.
    fn result(&mut self, declared: Ty, node: Node) -> Expr {
        match self.types[declared] {
            Shape::Reference { to, is_rvalue } if is_rvalue && !self.types.is_function(to) => {
                self.make(to, Category::Xvalue, node)
            }
            Shape::Reference { to, .. } => self.lvalue(to, node),
            _ => self.prvalue(declared, node),
        }
    }

    fn number(&mut self, ty: Ty, bits: i64) -> Expr {
        self.prvalue(ty, Node::Constant(Value::Scalar(Val::Known(bits))))
    }
}
