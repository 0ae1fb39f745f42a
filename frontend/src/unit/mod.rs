//! A translation unit: its tokens, and a table from names to the places where they are declared.

mod attributes;
mod left_out;
mod params;
mod skim;
mod tokens;

use std::ops::{Index, Range};
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use vfjit_ir::{Error, Function, read_text};

pub(crate) use self::attributes::Attribute;
pub(crate) use self::params::{Param, Takes, scan_params};
pub(crate) use self::tokens::{Pos, Tokens};
use crate::api::Row;
use crate::cxx::Ty;
use crate::lex::{Kind, Origin, Symbol, lex};
use crate::preprocess::{self, Sources};
use crate::{Options, cxx, prelude};

/// A namespace, or the body of a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Scope(u32);

impl Scope {
    pub const GLOBAL: Scope = Scope(0);
}

#[derive(Clone, Default)]
pub(crate) struct ScopeData {
    pub name: Option<Symbol>,
    /// The enclosing namespace. A class body has none.
    pub parent: Option<Scope>,
    /// The namespaces that it is `using`, each from a token on.
    pub directives: Vec<(Scope, Pos)>,
    pub is_inline: bool,
    /// Where the source first opens a namespace. It is 0 for one of the prelude.
    pub opened_at: Pos,
    /// The data members of a class body, in order.
    pub fields: Vec<DeclId>,
    /// Each `static_assert` of a class body.
    pub assertions: Vec<Pos>,
    /// The functions that a class body declares or defines as friends.
    pub friends: Vec<DeclId>,
    pub has_friends: bool,
    /// Whether it declares any virtual function.
    pub is_polymorphic: bool,
    /// A declaration in a class body that was passed over, and may be a data member.
    pub unreadable: Option<Pos>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct DeclId(u32);

/// A declaration that has been found, but not parsed.
#[derive(Clone, Copy)]
pub(crate) struct Decl {
    pub kind: DeclKind,
    pub name: Symbol,
    pub scope: Scope,
    /// Its first token after any template head.
    pub start: Pos,
    /// Its name's token.
    pub at: Pos,
    /// The `<` of its own template head.
    pub head: Option<Pos>,
    /// Those of the class templates in its qualifier, outermost first.
    pub outer_heads: [Option<Pos>; 2],
    /// The `<` after its name, if it specialises a template.
    pub pattern: Option<Pos>,
    /// The start of `A::B::` before its name, if it defines a member of another scope.
    pub qualifier: Option<Pos>,
    pub access: Access,
    pub is_built_in: bool,
    /// Whether it is in the vendor's high-level API.
    pub is_high_level: bool,
}

impl Decl {
    /// Whether the source itself has it.
    pub fn is_users(&self) -> bool {
        !self.is_built_in && !self.is_high_level
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Access {
    Public,
    Protected,
    Private,
}

#[derive(Clone, Copy)]
pub(crate) enum DeclKind {
    Namespace(Scope),
    /// A type that C++ cannot spell.
    Primitive(Ty),
    /// `using name = type`, with the start of the type.
    Alias(Pos),
    /// `using a::name`, with the start of `a`.
    Using(Pos),
    Class {
        bases: Option<Pos>,
        body: Option<Pos>,
    },
    Enum {
        underlying: Option<Pos>,
        body: Option<Pos>,
        is_scoped: bool,
    },
    Enumerator(DeclId),
    /// A variable, a data member or a `typedef`. Any declarator but the first has its own start. An anonymous union
    /// or struct is named by its keyword, and a bit field with no name by its `:`.
    Variable {
        declarator: Option<Pos>,
        is_field: bool,
    },
    Function(FunctionDecl),
    /// A name in a declaration that could not be skimmed. It may hide or overload others, so looking it up fails.
    Unreadable,
}

#[derive(Clone, Copy)]
pub(crate) struct FunctionDecl {
    /// The `(` of its parameters.
    pub params: Pos,
    pub body: Body,
    /// What follows `->`.
    pub trailing_type: Option<Pos>,
    /// What follows a constructor's `:`.
    pub initializers: Option<Pos>,
    /// What follows a method's parameters: `const` and `volatile`, and `&` or `&&`.
    pub qualifiers: u8,
    pub reference: Option<Kind>,
    pub is_pure: bool,
    /// Whether its name stands in parentheses, inside the type of its result.
    pub is_nested: bool,
}

impl FunctionDecl {
    pub fn new(params: Pos, body: Body) -> FunctionDecl {
        FunctionDecl {
            params,
            body,
            trailing_type: None,
            initializers: None,
            qualifiers: 0,
            reference: None,
            is_pure: false,
            is_nested: false,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Body {
    /// It is defined elsewhere, or nowhere.
    Missing,
    Defaulted,
    Deleted,
    Braces(Pos),
    /// It is a call of the vendor's API.
    Row(&'static Row),
}

pub(crate) type Decls = SmallVec<[DeclId; 4]>;

/// A source file with its includes, preprocessed and skimmed. Any number of kernels can be compiled from it.
///
/// Compiling adds to it the parts of the prelude that the kernel needs, so each thread takes its own clone.
#[derive(Clone)]
pub struct Unit {
    pub(crate) sources: Sources,
    pub(crate) tokens: Tokens,
    scopes: Vec<ScopeData>,
    decls: Vec<Decl>,
    names: FxHashMap<(Scope, Symbol), Decls>,
    /// Declarations that introduce no name, by the name that they use: specializations, and those with a qualifier.
    redeclarations: FxHashMap<Symbol, Decls>,
    /// The names of the functions in any namespace, which a call may find through its arguments.
    functions: FxHashSet<Symbol>,
    /// Classes and enums, by their keyword.
    tags: FxHashMap<Pos, DeclId>,
    /// The class bodies that have been skimmed, by their brace.
    bodies: FxHashMap<Pos, Scope>,
    pub(crate) left_out: left_out::LeftOut,
    /// The enumerators of enums that are defined outside their scope. No lookup finds them.
    pub(crate) unplaced: Vec<Symbol>,
    /// The first of the implicit members, once they are declared.
    implicit_members: Option<DeclId>,
    pub(crate) prelude: prelude::Loaded,
    /// What the CTRL register holds when a kernel starts.
    pub(crate) initial_ctrl: i64,
    pub(crate) no_reserved_ub: bool,
    pub(crate) inline_budget: usize,
    /// Whether the source can make copies repeat. If not, they are compiled without the loops.
    pub(crate) has_loop_mode: bool,
    /// Whether it gives tensors shapes, and buffers tags. If not, there is no room for those, and no time goes on them.
    pub(crate) has_shapes: bool,
    pub(crate) has_tags: bool,
    pub(crate) has_friends: bool,
    /// That of the kernel that is being compiled.
    /// The value of `-D TILING_KEY` or `-D TILING_KEY_VAR`.
    pub(crate) tiling_key: Option<u64>,
    pub(crate) launch: crate::api::Launch,
}

impl Unit {
    /// Reads a file.
    pub(crate) fn from_file(path: &Path, options: &Options) -> Result<Unit, Error> {
        Unit::new(path, &read_text(path)?, options)
    }

    /// Reads source text. `name` stands for its path.
    pub fn from_text(name: &str, text: &str, options: &Options) -> Result<Unit, Error> {
        Unit::new(Path::new(name), text, options)
    }

    /// Compiles a function, a method or a constructor, named as at the end of the file. `@LINE` picks an overload.
    pub fn compile(&mut self, kernel: &str) -> Result<Function, Error> {
        cxx::compile(self, kernel)
    }

    fn new(path: &Path, text: &str, options: &Options) -> Result<Unit, Error> {
        let (text, mut sources) = preprocess::preprocess(path, text, options)?;
        let set_loop_mode = sources.symbols.intern("SetLoopModePara");
        let has_loop_mode = text.iter().any(|token| token.symbol == set_loop_mode);
        let [set_shape, get_shape, set_tag] =
            ["SetShapeInfo", "GetShapeInfo", "SetUserTag"].map(|name| sources.symbols.intern(name));
        // A shape that nothing sets may be an input. The vendor's libraries only ask for one as a last resort.
        let has_shapes = text
            .iter()
            .any(|token| token.symbol == set_shape || token.symbol == get_shape && token.origin == Origin(0));
        let has_tags = text.iter().any(|token| token.symbol == set_tag);
        let has_friends = text.iter().any(|token| token.kind == Kind::Friend);
        let mut key = Vec::new();
        let given = options
            .defines
            .iter()
            .rev()
            .find_map(|define| define.strip_prefix("TILING_KEY=").or(define.strip_prefix("TILING_KEY_VAR=")));
        lex(given.unwrap_or_default(), Origin::ARGUMENT, &mut sources.symbols, &mut key);
        let tiling_key = preprocess::integer(&sources, &key);
        let mut tokens = Tokens::default();
        tokens.append(text, Origin(0), &mut sources);
        let mut unit = Unit {
            sources,
            tokens,
            scopes: vec![ScopeData::default()],
            decls: Vec::with_capacity(96),
            names: FxHashMap::default(),
            redeclarations: FxHashMap::default(),
            functions: FxHashSet::default(),
            tags: FxHashMap::default(),
            bodies: FxHashMap::default(),
            left_out: Default::default(),
            unplaced: Vec::new(),
            implicit_members: None,
            prelude: prelude::Loaded::default(),
            initial_ctrl: crate::api::initial_ctrl(&options.ctrl)?,
            no_reserved_ub: options.no_reserved_ub,
            inline_budget: options.inline_budget.unwrap_or(crate::limits::INLINE_BUDGET),
            has_loop_mode,
            has_shapes,
            has_tags,
            has_friends,
            tiling_key,
            launch: Default::default(),
        };
        unit.open_prelude();
        unit.open_cann()?;
        unit.skim(Scope::GLOBAL, 0)?;
        Ok(unit)
    }

    /// Adds text that is in no file, and gives where it starts.
    pub(crate) fn append(&mut self, text: &str, origin: Origin) -> Pos {
        let mut tokens = Vec::with_capacity(text.len() / 3);
        lex(text, origin, &mut self.sources.symbols, &mut tokens);
        self.tokens.append(tokens, origin, &mut self.sources)
    }

    pub(crate) fn text(&self, symbol: Symbol) -> &str {
        self.sources.symbols.text(symbol)
    }

    /// Where a word stands in the source.
    pub(crate) fn positions_of(&self, word: &str) -> impl Iterator<Item = Pos> {
        let symbol = self.sources.symbols.find(word);
        let tokens = if symbol.is_some() { self.tokens.from(0) } else { &[] };
        (0..tokens.len()).filter(move |&at| Some(tokens[at].symbol) == symbol)
    }

    pub(crate) fn spell(&self, range: Range<Pos>) -> String {
        self.sources.symbols.spell(self.tokens.slice(range))
    }

    /// A declaration with no template head and no qualifier, named by the token `at`.
    pub(crate) fn plain(&self, kind: DeclKind, scope: Scope, at: Pos) -> Decl {
        let (name, is_built_in) = (self.tokens[at].symbol, self.tokens[at].origin == Origin::BUILT_IN);
        let (head, outer_heads, pattern, qualifier, access) = (None, [None; 2], None, None, Access::Public);
        let (start, is_high_level) = (at, self.sources.cann.piece_at(at).is_some());
        Decl { kind, name, scope, start, at, head, outer_heads, pattern, qualifier, access, is_built_in, is_high_level }
    }

    pub(crate) fn declare(&mut self, decl: Decl) -> DeclId {
        let id = DeclId(self.decls.len() as u32);
        self.decls.push(decl);
        match decl.qualifier.is_some() || decl.pattern.is_some() || self.is_explicit_specialization(id) {
            true => self.redeclarations.entry(decl.name).or_default().push(id),
            false => self.names.entry((decl.scope, decl.name)).or_default().push(id),
        }
        match decl.kind {
            DeclKind::Function(_) if decl.qualifier.is_none() && self.is_namespace(decl.scope) => {
                self.functions.insert(decl.name);
            }
            DeclKind::Variable { is_field: true, .. } => self.scopes[decl.scope.0 as usize].fields.push(id),
            _ => {}
        }
        id
    }

    /// Whether a declaration starts with `template <>`.
    pub(crate) fn is_explicit_specialization(&self, id: DeclId) -> bool {
        let mut heads = self[id].outer_heads.into_iter().chain([self[id].head]).flatten();
        heads.any(|open| self.tokens.kind(open + 1) == Kind::Greater)
    }

    /// Declares a function that no lookup of its name finds: a friend. Or the class of a lambda.
    pub(crate) fn declare_hidden(&mut self, decl: Decl) -> DeclId {
        self.decls.push(decl);
        self.functions.insert(decl.name);
        DeclId(self.decls.len() as u32 - 1)
    }

    /// The members that a class may have implicitly: the default, copy and move constructors, then the assignments.
    pub(crate) fn implicit_members(&mut self) -> [DeclId; 5] {
        const TEXT: &str = "struct C { C() = default; C(const C&) = default; C(C&&) = default;
            C& operator=(const C&) = default; C& operator=(C&&) = default; };";
        let first = self.implicit_members.unwrap_or_else(|| {
            let mut tokens = Vec::new();
            lex(TEXT, Origin::BUILT_IN, &mut self.sources.symbols, &mut tokens);
            let stand_in = tokens[1].symbol;
            tokens
                .iter_mut()
                .filter(|token| token.symbol == stand_in)
                .for_each(|token| token.symbol = Kind::ThisClass.symbol());
            let start = self.tokens.append(tokens, Origin::BUILT_IN, &mut self.sources);
            let (class, first) =
                (Decl { start, ..self.plain(DeclKind::Unreadable, Scope::GLOBAL, start + 1) }, self.decls.len());
            self.class_body(&class, start + 2);
            *self.implicit_members.insert(DeclId(first as u32))
        });
        std::array::from_fn(|index| DeclId(first.0 + index as u32))
    }

    /// The class of the lambda whose `[` is here, its body and its call operator, and what follows the lambda.
    pub(crate) fn closure_at(&mut self, open: Pos) -> Option<(DeclId, Scope, FunctionDecl, Pos)> {
        let params = self.tokens.after(open);
        let tail = if self.tokens.kind(params) == Kind::OpenParen { self.tokens.after(params) } else { params };
        let (mut function, end) = self.function_tail(params, tail);
        let Body::Braces(brace) = function.body else { return None };
        function.qualifiers = if self.tokens.contains(tail..brace, Kind::Mutable) { 0 } else { Ty::CONST };
        if !self.tags.contains_key(&open) {
            let (scope, name) = (self.add_scope(None, None), self.sources.symbols.operator(Kind::OpenParen));
            self.declare(Decl { name, ..self.plain(DeclKind::Function(function), scope, open) });
            let class =
                self.declare_hidden(self.plain(DeclKind::Class { bases: None, body: Some(brace) }, scope, open));
            self.tags.insert(open, class);
        }
        let class = self.tags[&open];
        Some((class, self[class].scope, function, end))
    }

    /// Declares a built-in name that has no tokens.
    pub(crate) fn declare_built_in(&mut self, scope: Scope, name: Symbol, kind: DeclKind) {
        self.declare(Decl { name, is_built_in: true, ..self.plain(kind, scope, 0) });
    }

    pub(crate) fn add_scope(&mut self, name: Option<Symbol>, parent: Option<Scope>) -> Scope {
        self.scopes.push(ScopeData { name, parent, ..ScopeData::default() });
        Scope(self.scopes.len() as u32 - 1)
    }

    pub(crate) fn is_namespace(&self, scope: Scope) -> bool {
        scope == Scope::GLOBAL || self[scope].parent.is_some()
    }

    /// The namespace of this name directly in `parent`, which is made if it is new.
    pub(crate) fn open_namespace(&mut self, parent: Scope, name: Symbol) -> Scope {
        self.namespace_in(parent, name).unwrap_or_else(|| {
            let scope = self.add_scope(Some(name), Some(parent));
            self.declare_built_in(parent, name, DeclKind::Namespace(scope));
            scope
        })
    }

    fn namespace_in(&self, scope: Scope, name: Symbol) -> Option<Scope> {
        self.declared(scope, name).iter().find_map(|&id| match self[id].kind {
            DeclKind::Namespace(found) => Some(found),
            _ => None,
        })
    }

    /// A namespace, and those around it.
    pub(crate) fn outwards(&self, scope: Scope) -> impl Iterator<Item = Scope> {
        std::iter::successors(Some(scope), |&scope| self[scope].parent)
    }

    /// Adds a namespace, and all that it is `using` at any remove, by the directives before a token.
    pub(crate) fn nominate(&self, scope: Scope, before: Pos, found: &mut SmallVec<[Scope; 8]>) {
        let mut next = found.len();
        found.extend((!found.contains(&scope)).then_some(scope));
        while let Some(&scope) = found.get(next) {
            for (directive, _) in self[scope].directives.iter().filter(|directive| self.precedes(directive.1, before)) {
                found.extend((!found.contains(directive)).then_some(*directive));
            }
            next += 1;
        }
    }

    /// The declarations of a name directly in a scope, in order.
    pub(crate) fn declared(&self, scope: Scope, name: Symbol) -> &[DeclId] {
        self.names.get(&(scope, name)).map_or(&[], |decls| decls)
    }

    /// The specializations of a name, and the definitions of it that have a qualifier.
    pub(crate) fn redeclarations(&self, name: Symbol) -> &[DeclId] {
        self.redeclarations.get(&name).map_or(&[], |decls| decls)
    }

    /// Whether any namespace has a function of this name.
    pub(crate) fn has_function(&self, name: Symbol) -> bool {
        self.functions.contains(&name)
    }

    /// Every declaration, in the order that they were found.
    pub(crate) fn decls(&self) -> impl DoubleEndedIterator<Item = Decl> + ExactSizeIterator {
        self.decls.iter().copied()
    }

    /// The declarations in the class whose body opens at `brace`.
    pub(crate) fn class_members(&mut self, class: &Decl, brace: Pos) -> Vec<Decl> {
        let scope = self.class_body(class, brace);
        self.decls().filter(|decl| decl.scope == scope).collect()
    }

    /// Every name that has been declared.
    pub(crate) fn names(&self) -> impl Iterator<Item = Symbol> {
        self.decls.iter().map(|decl| decl.name)
    }

    /// Whether any class defines a friend of this name.
    pub(crate) fn defines_friend(&self, name: Symbol) -> bool {
        // Class bodies are skimmed only when used, so this reads tokens.
        let mut starts = (0..)
            .take_while(|&at| self.tokens.kind(at) != Kind::End)
            .filter(|&at| self.tokens.kind(at) == Kind::Friend);
        self.has_friends
            && starts.any(|start| {
                let end = self.tokens.find(start, &[Kind::Semicolon, Kind::OpenBrace]);
                self.tokens.kind(end) == Kind::OpenBrace
                    && self.tokens.slice(start..end).iter().any(|token| token.symbol == name)
            })
    }

    /// Whether a specifier stands before a declaration's name.
    pub(crate) fn is_marked(&self, id: DeclId, specifier: Kind) -> bool {
        let mut at = self[id].start;
        // A whole class may stand among the specifiers.
        while at < self[id].at && ![specifier, Kind::End].contains(&self.tokens.kind(at)) {
            at = self.tokens.after(at);
        }
        at < self[id].at && self.tokens.kind(at) == specifier
    }
}

impl Index<DeclId> for Unit {
    type Output = Decl;

    fn index(&self, id: DeclId) -> &Decl {
        &self.decls[id.0 as usize]
    }
}

impl Index<Scope> for Unit {
    type Output = ScopeData;

    fn index(&self, scope: Scope) -> &ScopeData {
        &self.scopes[scope.0 as usize]
    }
}
