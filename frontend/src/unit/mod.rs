//! A translation unit: its tokens, and a table from names to the places where they are declared.

mod skim;
mod tokens;

use std::ops::{Index, Range};
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use vfjit_ir::{Error, Function, read_text};

pub(crate) use self::tokens::{Pos, Tokens};
use crate::api::Row;
use crate::eval::Ty;
use crate::lex::{Kind, Origin, Symbol, lex};
use crate::preprocess::{self, Sources};
use crate::{Options, eval, prelude};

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
    /// The namespaces that it is `using`.
    pub directives: Vec<Scope>,
    /// The data members of a class body, in order.
    pub fields: Vec<DeclId>,
    /// Each `static_assert` of a class body.
    pub assertions: Vec<Pos>,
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
    /// The `<` of each of its last two template heads, the last one first.
    pub heads: [Option<Pos>; 2],
    /// The `<` after its name, if it specialises a template.
    pub pattern: Option<Pos>,
    /// The start of `A::B::` before its name, if it defines a member of another scope.
    pub qualifier: Option<Pos>,
    pub is_built_in: bool,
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
    /// A variable, a data member or a `typedef`. Any declarator but the first has its own start.
    Variable {
        declarator: Option<Pos>,
        is_field: bool,
    },
    Function(FunctionDecl),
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
    pub is_const: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Body {
    /// It is defined elsewhere, or nowhere.
    Missing,
    Defaulted,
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
    /// Declarations with a qualifier, by their own name.
    qualified: FxHashMap<Symbol, Decls>,
    /// The names of the functions in any namespace, which a call may find through its arguments.
    functions: FxHashSet<Symbol>,
    /// Classes and enums, by their keyword.
    tags: FxHashMap<Pos, DeclId>,
    /// The class bodies that have been skimmed, by their brace.
    bodies: FxHashMap<Pos, Scope>,
    pub(crate) prelude: prelude::Loaded,
    /// What the CTRL register holds when a kernel starts.
    pub(crate) initial_ctrl: i64,
    pub(crate) no_reserved_ub: bool,
    /// Whether the source can make copies repeat. If not, they are compiled without the loops.
    pub(crate) has_loop_mode: bool,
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
        eval::compile(self, kernel)
    }

    fn new(path: &Path, text: &str, options: &Options) -> Result<Unit, Error> {
        let (text, mut sources) = preprocess::preprocess(path, text, options)?;
        let set_loop_mode = sources.symbols.intern("SetLoopModePara");
        let has_loop_mode = text.iter().any(|token| token.symbol == set_loop_mode);
        let mut tokens = Tokens::default();
        tokens.append(text, Origin(0), &mut sources);
        let mut unit = Unit {
            sources,
            tokens,
            scopes: vec![ScopeData::default()],
            decls: Vec::with_capacity(96),
            names: FxHashMap::default(),
            qualified: FxHashMap::default(),
            functions: FxHashSet::default(),
            tags: FxHashMap::default(),
            bodies: FxHashMap::default(),
            prelude: prelude::Loaded::default(),
            initial_ctrl: crate::api::initial_ctrl(&options.ctrl)?,
            no_reserved_ub: options.no_reserved_ub,
            has_loop_mode,
        };
        unit.open_prelude();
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

    pub(crate) fn spell(&self, range: Range<Pos>) -> String {
        self.sources.symbols.spell(self.tokens.slice(range))
    }

    /// A declaration with no template head and no qualifier, named by the token `at`.
    pub(crate) fn plain(&self, kind: DeclKind, scope: Scope, at: Pos) -> Decl {
        let (name, is_built_in) = (self.tokens[at].symbol, self.tokens[at].origin == Origin::BUILT_IN);
        Decl { kind, name, scope, start: at, at, heads: [None; 2], pattern: None, qualifier: None, is_built_in }
    }

    pub(crate) fn declare(&mut self, decl: Decl) -> DeclId {
        let id = DeclId(self.decls.len() as u32);
        self.decls.push(decl);
        match decl.qualifier {
            Some(_) => self.qualified.entry(decl.name).or_default().push(id),
            None => self.names.entry((decl.scope, decl.name)).or_default().push(id),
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

    /// Declares a built-in name that has no tokens.
    pub(crate) fn declare_built_in(&mut self, scope: Scope, name: Symbol, kind: DeclKind) {
        self.declare(Decl { name, is_built_in: true, ..self.plain(kind, scope, 0) });
    }

    fn add_scope(&mut self, name: Option<Symbol>, parent: Option<Scope>) -> Scope {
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

    /// Adds a namespace, and all that it is `using` at any remove.
    pub(crate) fn nominate(&self, scope: Scope, found: &mut SmallVec<[Scope; 8]>) {
        let mut next = found.len();
        found.extend((!found.contains(&scope)).then_some(scope));
        while let Some(&scope) = found.get(next) {
            for directive in &self[scope].directives {
                found.extend((!found.contains(directive)).then_some(*directive));
            }
            next += 1;
        }
    }

    /// The declarations of a name directly in a scope, in order.
    pub(crate) fn declared(&self, scope: Scope, name: Symbol) -> &[DeclId] {
        self.names.get(&(scope, name)).map_or(&[], |decls| decls)
    }

    /// The declarations of a name that have a qualifier.
    pub(crate) fn qualified(&self, name: Symbol) -> Decls {
        self.qualified.get(&name).cloned().unwrap_or_default()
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
    pub(crate) fn class_members(&mut self, name: Symbol, brace: Pos) -> Vec<Decl> {
        let scope = self.class_body(name, brace);
        self.decls().filter(|decl| decl.scope == scope).collect()
    }

    /// Every name that has been declared.
    pub(crate) fn names(&self) -> impl Iterator<Item = Symbol> {
        self.decls.iter().map(|decl| decl.name)
    }

    /// Whether a specifier stands before a declaration's name.
    pub(crate) fn is_marked(&self, id: DeclId, specifier: Kind) -> bool {
        self.tokens.contains(self[id].start..self[id].at, specifier)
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
