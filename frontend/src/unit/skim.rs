//! Finds declarations by their shape, without knowing what any name means. What it cannot place, it passes over.

use smallvec::SmallVec;
use vfjit_ir::{Code, Error};

use super::{Body, Decl, DeclId, DeclKind, FunctionDecl, Pos, Scope, Unit};
use crate::lex::Kind::{self, *};
use crate::lex::{Symbol, binary_operator};
use crate::limits;

/// What is known of a declaration before its name is found.
#[derive(Clone, Copy)]
struct Lead {
    scope: Scope,
    start: Pos,
    heads: [Option<Pos>; 2],
}

/// The last name that was passed, which is the declared one if a declarator ends here.
#[derive(Clone, Copy)]
struct Candidate {
    name: Symbol,
    at: Pos,
    /// The start of its qualifier, or `at`.
    first: Pos,
    /// The last name of its qualifier.
    owner: Option<Symbol>,
    pattern: Option<Pos>,
}

impl Unit {
    /// Skims the text that starts at `at` into a namespace.
    pub(crate) fn skim(&mut self, mut scope: Scope, mut at: Pos) -> Result<(), Error> {
        let mut outer: Vec<Scope> = Vec::new();
        loop {
            match (self.tokens.kind(at), self.tokens.kind(at + 1)) {
                (End, _) => return Ok(()),
                (CloseBrace, _) => (scope, at) = (outer.pop().unwrap_or(scope), at + 1),
                (Extern, String) if self.tokens.kind(at + 2) == OpenBrace => {
                    outer.push(scope);
                    at += 3;
                }
                (Namespace, _) | (Specifier, Namespace) => {
                    let end = self.tokens.find(at, &[OpenBrace, Assign, Semicolon]);
                    if self.tokens.kind(end) != OpenBrace {
                        if let Some(target) = self.namespace_path(scope, end + 1) {
                            self.declare(self.plain(DeclKind::Namespace(target), scope, at + 1));
                        }
                        at = self.tokens.find(end, &[Semicolon]);
                        continue;
                    }
                    outer.push(scope);
                    scope = self.namespace(scope, at, end)?;
                    at = end + 1;
                }
                _ => at = self.declaration(scope, at).max(at + 1),
            }
        }
    }

    /// Opens the namespace whose head is `start..brace`.
    fn namespace(&mut self, outer: Scope, start: Pos, brace: Pos) -> Result<Scope, Error> {
        let mut scope = outer;
        for at in start..brace {
            if self.tokens.kind(at) == Name {
                scope = self.open_namespace(scope, self.tokens[at].symbol);
            }
            if self.outwards(scope).count() > limits::TEXT_NESTING {
                let message = format!("namespaces nest more than {} deep", limits::TEXT_NESTING);
                return Err(self.sources.error(Code::Limit, self.tokens[at], message));
            }
        }
        if self.tokens.kind(start) == Specifier {
            self.add_directive(outer, scope);
        }
        Ok(scope)
    }

    pub(crate) fn add_directive(&mut self, scope: Scope, target: Scope) {
        let directives = &mut self.scopes[scope.0 as usize].directives;
        directives.extend((!directives.contains(&target)).then_some(target));
    }

    /// The namespace that `a::b` at `at` names from within `scope`.
    fn namespace_path(&self, scope: Scope, mut at: Pos) -> Option<Scope> {
        let inside = |scope, at: Pos| {
            let mut nominated = SmallVec::new();
            self.nominate(scope, &mut nominated);
            nominated.iter().find_map(|&scope| self.namespace_in(scope, self.tokens[at].symbol))
        };
        let mut found = Scope::GLOBAL;
        if self.tokens.kind(at) != Kind::Scope {
            found = self.outwards(scope).find_map(|scope| inside(scope, at))?;
            at += 1;
        }
        while self.tokens.kind(at) == Kind::Scope {
            (found, at) = (inside(found, at + 1)?, at + 2);
        }
        Some(found)
    }

    /// The members of the class whose body opens at `brace`.
    pub(crate) fn class_body(&mut self, name: Symbol, brace: Pos) -> Scope {
        if let Some(&scope) = self.bodies.get(&brace) {
            return scope;
        }
        let scope = self.add_scope(Some(name), None);
        self.bodies.insert(brace, scope);
        let (mut at, end) = (brace + 1, self.tokens.after(brace) - 1);
        while at < end {
            at = self.declaration(scope, at).max(at + 1);
        }
        scope
    }

    /// The class or enum that is defined at this keyword, which may be inside a function.
    pub(crate) fn tag_at(&mut self, keyword: Pos) -> Option<DeclId> {
        if !self.tags.contains_key(&keyword) {
            let scope = self.add_scope(None, None);
            self.tag(Lead { scope, start: keyword, heads: [None; 2] }, keyword)?;
        }
        self.tags.get(&keyword).copied()
    }

    /// Skims one declaration, and gives what follows it.
    fn declaration(&mut self, scope: Scope, mut at: Pos) -> Pos {
        let mut heads = [None; 2];
        while self.tokens.kind(at) == Template {
            let Some(end) = self.tokens.after_angles(at + 1).filter(|_| self.tokens.kind(at + 1) == Less) else {
                return self.give_up(at);
            };
            (heads, at) = ([Some(at + 1), heads[0]], end);
        }
        let lead = Lead { scope, start: at, heads };
        match self.tokens.kind(at) {
            Access => at + 2,
            Using => self.using(lead),
            Friend => self.give_up(at),
            StaticAssert => {
                self.scopes[scope.0 as usize].assertions.push(at);
                self.give_up(at)
            }
            _ => self.simple_declaration(lead),
        }
    }

    /// What follows the next `;` or pair of braces.
    fn give_up(&self, at: Pos) -> Pos {
        let end = self.tokens.find(at, &[Semicolon, OpenBrace]);
        if self.tokens.kind(end) == CloseBrace { end } else { self.tokens.after(end) }
    }

    fn using(&mut self, lead: Lead) -> Pos {
        let (first, end) = (lead.start + 1, self.tokens.find(lead.start, &[Semicolon]));
        if self.tokens.kind(first) == Namespace {
            if let Some(target) = self.namespace_path(lead.scope, first + 1) {
                self.add_directive(lead.scope, target);
            }
        } else if self.tokens.kind(first + 1) == Assign {
            self.declare(Decl { heads: lead.heads, ..self.plain(DeclKind::Alias(first + 2), lead.scope, first) });
        } else {
            let mut first = first;
            while first < end {
                let end = self.tokens.item_end(first, Comma);
                self.using_declaration(lead, first, end);
                first = end + 1;
            }
        }
        end
    }

    /// Declares the name that the tokens `first..end` bring in.
    fn using_declaration(&mut self, lead: Lead, first: Pos, end: Pos) {
        if self.tokens.kind(end - 1) == Name {
            let mut decl = self.plain(DeclKind::Using(first), lead.scope, end - 1);
            // `using Base<T>::Base` inherits constructors.
            let mut at = first;
            while at < end - 1 {
                if self.tokens[at].symbol == self.tokens[end - 1].symbol && !self.is_namespace(lead.scope) {
                    decl.name = Constructor.symbol();
                }
                at = self.tokens.step(at);
            }
            self.declare(decl);
        }
    }

    /// Declares the class or enum at `keyword` and gives what follows it, unless the keyword only refers to one.
    fn tag(&mut self, lead: Lead, keyword: Pos) -> Option<Pos> {
        let is_enum = self.tokens.kind(keyword) == Enum;
        let is_scoped = is_enum && matches!(self.tokens.kind(keyword + 1), Class | Struct);
        let mut at = keyword + 1 + usize::from(is_scoped);
        let name = (self.tokens.kind(at) == Name).then_some(at);
        at += usize::from(name.is_some());
        let pattern = (self.tokens.kind(at) == Less).then_some(at);
        if pattern.is_some() {
            at = self.tokens.after_angles(at)?;
        }
        at += usize::from(self.text(self.tokens[at].symbol) == "final");
        let colon = (self.tokens.kind(at) == Colon).then_some(at + 1);
        if colon.is_some() {
            at = self.tokens.find(at, &[OpenBrace, Semicolon]);
        }
        let body = match self.tokens.kind(at) {
            OpenBrace => Some(at),
            Semicolon => None,
            _ => return None,
        };
        let kind = match is_enum {
            true => DeclKind::Enum { underlying: colon, body, is_scoped },
            false => DeclKind::Class { bases: colon, body },
        };
        let plain = self.plain(kind, lead.scope, name.unwrap_or(keyword));
        let id = self.declare(Decl { start: keyword, heads: lead.heads, pattern, ..plain });
        self.tags.insert(keyword, id);
        if is_enum && !is_scoped && body.is_some() {
            let mut item = at;
            while matches!(self.tokens.kind(item), OpenBrace | Comma) && self.tokens.kind(item + 1) == Name {
                self.declare(self.plain(DeclKind::Enumerator(id), lead.scope, item + 1));
                item = self.tokens.item_end(item + 1, Comma);
            }
        }
        Some(body.map_or(at, |brace| self.tokens.after(brace)))
    }

    /// A function, or a list of variables.
    fn simple_declaration(&mut self, mut lead: Lead) -> Pos {
        let mut at = lead.start;
        let mut candidate: Option<Candidate> = None;
        let (mut has_type, mut declarator) = (false, None);
        loop {
            match self.tokens.kind(at) {
                Name | Operator | Tilde => {
                    let outer = candidate.filter(|_| matches!(self.tokens.kind(at - 1), Kind::Scope | Template));
                    has_type |= candidate.is_some() && outer.is_none();
                    let (name, end) = self.declared_name(at);
                    let pattern = (self.tokens.kind(end) == Less).then_some(end);
                    let (first, owner) = (outer.map_or(at, |outer| outer.first), outer.map(|outer| outer.name));
                    candidate = Some(Candidate { name, at, first, owner, pattern });
                    at = pattern.and_then(|open| self.tokens.after_angles(open)).unwrap_or(end);
                }
                Class | Struct | Union | Enum => match self.tag(lead, at) {
                    Some(end) => (at, has_type, candidate) = (end, true, None),
                    None => at += 1,
                },
                Decltype => (at, has_type) = (self.tokens.after(at + 1), true),
                OpenParen => {
                    let Some(mut found) = candidate.take() else { return self.give_up(at) };
                    if found.owner.or(self[lead.scope].name.filter(|_| !self.is_namespace(lead.scope)))
                        == Some(found.name)
                        && !has_type
                    {
                        found.name = Constructor.symbol();
                    }
                    let after = self.tokens.after(at);
                    let is_special = [Constructor, Destructor, Operator].map(Kind::symbol).contains(&found.name);
                    if !has_type && !is_special {
                        // A call of a macro that a missing header defines.
                        if lead.heads[0].is_none() {
                            return after;
                        }
                        (lead.start, at) = (after, after);
                    } else if self.is_initializer(lead, at) {
                        self.variable(lead, found, declarator);
                        at = after;
                    } else {
                        return self.function(lead, found, at);
                    }
                }
                Assign | OpenBrace | OpenBracket | Colon | Comma | Semicolon => {
                    match candidate.take().filter(|_| has_type) {
                        Some(found) => self.variable(lead, found, declarator),
                        None if self.tokens.kind(at) != Comma => return self.give_up(at),
                        None => {}
                    }
                    at = self.tokens.item_end(at, Comma);
                    if self.tokens.kind(at) != Comma {
                        return at;
                    }
                    at += 1;
                    declarator = Some(at);
                }
                Void | Bool | Char | Short | Int | Long | Signed | Unsigned | Float | Double | Auto => {
                    (at, has_type, candidate) = (at + 1, true, None);
                }
                // These start a declaration, so what came before was a macro that a missing header defines.
                Namespace | Using | Access => return at,
                Template if self.tokens.kind(at + 1) == Less => return at,
                kind if kind.closes() => return at,
                _ => at += 1,
            }
        }
    }

    /// The name, the operator or the destructor at `at`, and what follows it.
    pub(crate) fn declared_name(&mut self, at: Pos) -> (Symbol, Pos) {
        match (self.tokens.kind(at), self.tokens.kind(at + 1)) {
            (Tilde, Name) => (Destructor.symbol(), at + 2),
            (Operator, next @ (OpenParen | OpenBracket)) => {
                (self.sources.symbols.operator(next), self.tokens.after(at + 1))
            }
            (Operator, next @ (Not | Tilde | Increment | Decrement | Arrow | Comma)) => {
                (self.sources.symbols.operator(next), at + 2)
            }
            (Operator, _) => match binary_operator(self.tokens.from(at + 1)) {
                Some((operator, length, _)) => (self.sources.symbols.operator(operator), at + 1 + length),
                None => (Operator.symbol(), self.tokens.find(at, &[OpenParen, Semicolon])),
            },
            _ => (self.tokens[at].symbol, at + 1),
        }
    }

    /// Whether the parentheses at `open` hold a variable's initializer, and not a function's parameters.
    fn is_initializer(&self, lead: Lead, open: Pos) -> bool {
        let marked = |kind| self.tokens.contains(lead.start..open, kind);
        match self.tokens.kind(open + 1) {
            Number | Character | String | Minus | True | False | Sizeof => true,
            Name => {
                let end = self.tokens.item_end(open + 1, Comma);
                let declares = self.tokens.kind(end - 1) == Name && matches!(self.tokens.kind(end - 2), Name | And);
                let is_last = self.tokens.kind(self.tokens.after(open)) == Semicolon;
                is_last && !declares && lead.heads[0].is_none() && marked(Constexpr) && !marked(Specifier)
            }
            _ => false,
        }
    }

    fn found(&self, lead: Lead, found: Candidate, kind: DeclKind) -> Decl {
        let Candidate { name, at, first, pattern, .. } = found;
        let qualifier = (first != at).then_some(first);
        Decl { name, start: lead.start, heads: lead.heads, pattern, qualifier, ..self.plain(kind, lead.scope, at) }
    }

    fn variable(&mut self, lead: Lead, found: Candidate, declarator: Option<Pos>) {
        // Specifiers come first, and the type after them may be a whole class.
        let specifiers =
            self.tokens.slice(lead.start..found.at).iter().take_while(|token| token.kind != OpenBrace).take(16);
        let marked = |kind| specifiers.clone().any(|token| token.kind == kind);
        let is_field = !self.is_namespace(lead.scope) && !marked(Typedef) && !marked(Static);
        self.declare(self.found(lead, found, DeclKind::Variable { declarator, is_field }));
    }

    fn function(&mut self, lead: Lead, found: Candidate, params: Pos) -> Pos {
        let mut function =
            FunctionDecl { params, body: Body::Missing, trailing_type: None, initializers: None, is_const: false };
        let mut at = self.tokens.after(params);
        loop {
            match self.tokens.kind(at) {
                Const if function.trailing_type.is_none() => function.is_const = true,
                Arrow if function.trailing_type.is_none() => function.trailing_type = Some(at + 1),
                Colon => function.initializers = Some(at + 1),
                Default => function.body = Body::Defaulted,
                OpenBrace if function.initializers.is_none() || !matches!(self.tokens.kind(at - 1), Name | Greater) => {
                    function.body = Body::Braces(at);
                    at = self.tokens.after(at);
                    break;
                }
                Semicolon | CloseBrace | End => break,
                _ => {}
            }
            at = self.tokens.after(at);
        }
        self.declare(self.found(lead, found, DeclKind::Function(function)));
        at
    }
}
