//! Finds declarations by their shape, without knowing what any name means. What it cannot place, it passes over.

use std::ops::Range;

use smallvec::SmallVec;
use vfjit_ir::{Code, Error};

use super::{Body, Decl, DeclId, DeclKind, FunctionDecl, Pos, Scope, Unit, scan_params};
use crate::cxx::Ty;
use crate::lex::Kind::{self, *};
use crate::lex::{Symbol, Token, binary_operator};
use crate::limits;

/// What is known of a declaration before its name is found.
#[derive(Clone, Copy)]
struct Lead {
    scope: Scope,
    start: Pos,
    /// The `<` of each template head, in order.
    heads: [Option<Pos>; 3],
    access: super::Access,
    is_friend: bool,
    is_static: bool,
    is_typedef: bool,
}

impl Lead {
    fn new(scope: Scope, start: Pos) -> Lead {
        Lead {
            scope,
            start,
            heads: [None; 3],
            access: super::Access::Public,
            is_friend: false,
            is_static: false,
            is_typedef: false,
        }
    }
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
            self.note_left_out(scope, at);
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
                _ => at = self.declaration(Lead::new(scope, at)).max(at + 1),
            }
        }
    }

    /// Opens the namespace whose head is `start..brace`.
    fn namespace(&mut self, outer: Scope, start: Pos, brace: Pos) -> Result<Scope, Error> {
        let mut scope = outer;
        for at in start..brace {
            if self.tokens.kind(at) == Name {
                let count = self.scopes.len();
                scope = self.open_namespace(scope, self.tokens[at].symbol);
                self.scopes[count..].iter_mut().for_each(|new| new.opened_at = at);
            }
            if self.outwards(scope).count() > limits::TEXT_NESTING {
                let message = format!("namespaces nest more than {} deep", limits::TEXT_NESTING);
                return Err(self.sources.error(Code::Limit, self.tokens[at], message));
            }
        }
        if self.tokens.kind(brace - 1) == Namespace {
            // It goes by its keyword, and is no part of a path.
            scope = self.open_namespace(outer, Namespace.symbol());
            self.scopes[scope.0 as usize].name = None;
            self.add_directive(outer, scope, start);
        }
        if self.tokens.kind(start) == Specifier {
            self.add_directive(outer, scope, start);
            self.scopes[scope.0 as usize].is_inline = true;
        }
        Ok(scope)
    }

    pub(crate) fn add_directive(&mut self, scope: Scope, target: Scope, at: Pos) {
        let directives = &mut self.scopes[scope.0 as usize].directives;
        directives.extend(directives.iter().all(|directive| directive.0 != target).then_some((target, at)));
    }

    /// The namespace that `a::b` at `at` names from within `scope`.
    fn namespace_path(&self, scope: Scope, mut at: Pos) -> Option<Scope> {
        let inside = |scope, at: Pos| {
            let mut nominated = SmallVec::new();
            self.nominate(scope, Pos::MAX, &mut nominated);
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
    pub(crate) fn class_body(&mut self, class: &Decl, brace: Pos) -> Scope {
        if let Some(&scope) = self.bodies.get(&brace) {
            return scope;
        }
        let scope = self.add_scope(Some(class.name), None);
        self.bodies.insert(brace, scope);
        let (mut at, end) = (brace + 1, self.tokens.after(brace) - 1);
        let mut access = self.default_access(class);
        while at < end {
            self.note_left_out(scope, at);
            access = self.access_at(at).unwrap_or(access);
            at = self.declaration(Lead { access, ..Lead::new(scope, at) }).max(at + 1);
        }
        self.note_left_out(scope, end);
        scope
    }

    /// The access of a class's members and bases where none is written.
    pub(crate) fn default_access(&self, class: &Decl) -> super::Access {
        if self.tokens.kind(class.start) == Class { super::Access::Private } else { super::Access::Public }
    }

    /// The access that a token spells, if it spells one.
    pub(crate) fn access_at(&self, at: Pos) -> Option<super::Access> {
        (self.tokens.kind(at) == Access).then(|| match self.text(self.tokens[at].symbol) {
            "public" => super::Access::Public,
            "protected" => super::Access::Protected,
            _ => super::Access::Private,
        })
    }

    /// The class or enum that is defined at this keyword, which may be inside a function.
    pub(crate) fn tag_at(&mut self, keyword: Pos) -> Option<DeclId> {
        if !self.tags.contains_key(&keyword) {
            let scope = self.add_scope(None, None);
            self.tag(Lead::new(scope, keyword), keyword)?;
        }
        self.tags.get(&keyword).copied()
    }

    /// Skims one declaration, and gives what follows it.
    fn declaration(&mut self, mut lead: Lead) -> Pos {
        for head in 0.. {
            let open = lead.start + 1;
            match (self.tokens.kind(lead.start), self.tokens.kind(open)) {
                (Template, Less) => match self.tokens.after_angles(open).filter(|_| head < lead.heads.len()) {
                    Some(end) => (lead.heads[head], lead.start) = (Some(open), end),
                    None => return self.give_up(lead, open),
                },
                // An explicit instantiation changes no meaning.
                (Template, _) | (Extern, Template) => return self.pass_over(open),
                _ => break,
            }
        }
        match self.tokens.kind(lead.start) {
            Access => lead.start + 2,
            Semicolon => lead.start + 1,
            Using => self.using(lead),
            StaticAssert => {
                self.scopes[lead.scope.0 as usize].assertions.push(lead.start);
                self.pass_over(lead.start)
            }
            _ => self.simple_declaration(lead),
        }
    }

    /// What follows the next `;` or pair of braces.
    fn pass_over(&self, at: Pos) -> Pos {
        let end = self.tokens.find(at, &[Semicolon, OpenBrace]);
        if self.tokens.kind(end) == CloseBrace { end } else { self.tokens.after(end) }
    }

    /// Passes over a declaration that is not understood, and marks each name that it may declare.
    fn give_up(&mut self, lead: Lead, mut at: Pos) -> Pos {
        let end = self.pass_over(at);
        self.scopes[lead.scope.0 as usize].unreadable.get_or_insert(lead.start);
        while at < end && self.tokens.kind(at) != End {
            let is_named =
                self.tokens.kind(at + 1) == OpenParen || matches!(self.tokens.kind(at.max(1) - 1), Struct | Union);
            if self.tokens.kind(at) == Name && is_named {
                self.declare(self.plain(DeclKind::Unreadable, lead.scope, at));
            }
            at = self.tokens.after(at);
        }
        end
    }

    /// Marks the names that an anonymous union gives to a namespace.
    fn give_up_members(&mut self, scope: Scope, body: Range<Pos>) {
        for at in body {
            let follows_type = self.tokens[at - 1].is_word() || matches!(self.tokens.kind(at - 1), Star | Greater);
            if follows_type
                && self.tokens.kind(at) == Name
                && matches!(self.tokens.kind(at + 1), Semicolon | OpenBracket)
            {
                self.declare(self.plain(DeclKind::Unreadable, scope, at));
            }
        }
    }

    fn using(&mut self, lead: Lead) -> Pos {
        let (first, end) = (lead.start + 1, self.tokens.find(lead.start, &[Semicolon]));
        if self.tokens.kind(first) == Namespace {
            if let Some(target) = self.namespace_path(lead.scope, first + 1) {
                self.add_directive(lead.scope, target, first);
                self.note_directive(lead.scope, target, first);
            }
        } else if self.tokens.kind(first + 1) == Assign {
            let plain = self.plain(DeclKind::Alias(first + 2), lead.scope, first);
            self.declare(Decl { head: lead.heads[0], access: lead.access, ..plain });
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
        // The start of each of the last two parts of the name.
        let (mut owner, mut last, mut at) = (first, first, first);
        while at < end {
            if self.tokens.kind(at) == Kind::Scope {
                (owner, last) = (last, at + 1);
            }
            at = self.tokens.step(at);
        }
        let (mut name, _) = self.declared_name(last);
        // `using Base<T>::Base` inherits constructors.
        if self.tokens[owner].symbol == name && !self.is_namespace(lead.scope) {
            name = Constructor.symbol();
        }
        self.declare(Decl { name, access: lead.access, ..self.plain(DeclKind::Using(first), lead.scope, last) });
    }

    /// Passes a name with any template arguments. It is qualified by `outer` if `::` stands before it.
    fn candidate(&mut self, at: Pos, outer: Option<Candidate>) -> (Candidate, Pos) {
        let outer = outer.filter(|_| matches!(self.tokens.kind(at.max(1) - 1), Kind::Scope | Template));
        let (name, end) = self.declared_name(at);
        let pattern = (self.tokens.kind(end) == Less).then_some(end);
        let (first, owner) = (outer.map_or(at, |outer| outer.first), outer.map(|outer| outer.name));
        (
            Candidate { name, at, first, owner, pattern },
            pattern.and_then(|open| self.tokens.after_angles(open)).unwrap_or(end),
        )
    }

    /// Passes a name and all of its qualifier.
    fn qualified_candidate(&mut self, at: Pos) -> (Candidate, Pos) {
        let (mut found, mut end) = self.candidate(at, None);
        while self.tokens.kind(end) == Kind::Scope && self.tokens.kind(end + 1) == Name {
            (found, end) = self.candidate(end + 1, Some(found));
        }
        (found, end)
    }

    /// Passes over a specialization whose arguments have no clear end, as in `S<N, N<4>`. It may be meant for any.
    fn give_up_specialization(&mut self, lead: Lead, found: Candidate) -> Pos {
        self.declare(self.found(lead, found, DeclKind::Unreadable));
        self.pass_over(found.at)
    }

    /// Declares the class or enum at `keyword` and gives what follows it, unless the keyword only refers to one.
    fn tag(&mut self, lead: Lead, keyword: Pos) -> Option<Pos> {
        let is_enum = self.tokens.kind(keyword) == Enum;
        let is_scoped = is_enum && matches!(self.tokens.kind(keyword + 1), Class | Struct);
        let (mut at, mut name) = (keyword + 1 + usize::from(is_scoped), None);
        while self.tokens.kind(at) == Name && (name.is_none() || self.tokens.kind(at - 1) == Kind::Scope) {
            let (found, end) = self.candidate(at, name);
            if found.pattern == Some(end) && lead.heads[0].is_some() {
                return Some(self.give_up_specialization(lead, found));
            }
            (name, at) = (Some(found), end + usize::from(self.tokens.kind(end) == Kind::Scope));
        }
        at += usize::from(self.text(self.tokens[at].symbol) == "final");
        let colon = (self.tokens.kind(at) == Colon).then_some(at + 1);
        if colon.is_some() {
            while !matches!(self.tokens.kind(at), OpenBrace | Semicolon | CloseBrace | End) {
                at = self.tokens.step(at);
            }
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
        let found = name.unwrap_or(self.unnamed(keyword));
        let id = self.declare(self.found(Lead { start: keyword, ..lead }, found, kind));
        self.tags.insert(keyword, id);
        if is_enum && !is_scoped && body.is_some() {
            let mut item = at;
            while matches!(self.tokens.kind(item), OpenBrace | Comma) && self.tokens.kind(item + 1) == Name {
                let enumerator = self.plain(DeclKind::Enumerator(id), lead.scope, item + 1);
                match found.owner {
                    Some(_) => self.unplaced.push(enumerator.name),
                    None => drop(self.declare(Decl { access: lead.access, ..enumerator })),
                }
                item = self.tokens.item_end(item + 1, Comma);
            }
        }
        let end = body.map_or(at, |brace| self.tokens.after(brace));
        if name.is_none() && !is_enum && self.tokens.kind(end) == Semicolon {
            if self.is_namespace(lead.scope) {
                self.give_up_members(lead.scope, at..end);
            } else if self[lead.scope].name.is_some() {
                self.variable(lead, found, None);
            }
        }
        Some(end)
    }

    /// What has no name, and goes by a token.
    fn unnamed(&self, at: Pos) -> Candidate {
        Candidate { name: self.tokens[at].symbol, at, first: at, owner: None, pattern: None }
    }

    /// A function, or a list of variables.
    fn simple_declaration(&mut self, mut lead: Lead) -> Pos {
        let mut at = lead.start;
        let mut candidate: Option<Candidate> = None;
        let (mut has_type, mut declarator, mut is_in_angles) = (false, None, false);
        loop {
            match self.tokens.kind(at) {
                Name if self.is_type_operator(at) => (at, has_type) = (self.tokens.after(at + 1), true),
                Name | Operator | Tilde => {
                    let (found, end) = self.candidate(at, candidate);
                    has_type |= candidate.is_some() && found.first == at;
                    if found.pattern == Some(end) && has_type && !is_in_angles && lead.heads[0].is_some() {
                        return self.give_up_specialization(lead, found);
                    }
                    is_in_angles |= found.pattern == Some(end);
                    (candidate, at) = (Some(found), end);
                }
                Static => (lead.is_static, at) = (true, at + 1),
                Typedef => (lead.is_typedef, at) = (true, at + 1),
                Friend => {
                    self.scopes[lead.scope.0 as usize].has_friends = true;
                    (lead.is_friend, at) = (true, at + 1);
                }
                Virtual => (self.scopes[lead.scope.0 as usize].is_polymorphic, at) = (true, at + 1),
                Class | Struct | Union | Enum if lead.is_friend => at += 1,
                Class | Struct | Union | Enum => match self.tag(lead, at) {
                    Some(end) => (at, has_type, candidate) = (end, true, None),
                    None => at += 1,
                },
                Decltype => (at, has_type) = (self.tokens.after(at + 1), true),
                OpenParen if let Some(name) = self.name_in_parentheses(at, has_type && candidate.is_some()) => {
                    let (found, end) = self.qualified_candidate(name);
                    (candidate, has_type) = (Some(found), true);
                    while self.tokens.kind(at) == OpenParen {
                        at = self.tokens.after(at);
                    }
                    // As in `char (&name(int))[2]`.
                    if self.tokens.kind(end) == OpenParen {
                        return self.function(lead, found, end, at);
                    }
                }
                OpenParen if let Some(found) = self.bare_name(at, has_type, candidate.is_some()) => {
                    (candidate, has_type, at) = (Some(found), true, self.tokens.after(at));
                }
                OpenParen => {
                    let Some(mut found) = candidate.take() else { return self.give_up(lead, at) };
                    let class = found.owner.or(self[lead.scope].name.filter(|_| !self.is_namespace(lead.scope)));
                    let after = self.tokens.after(at);
                    if !has_type && self.tokens.kind(after) == Arrow && found.name != Operator.symbol() {
                        found.name = Guide.symbol();
                    } else if !has_type
                        && (class == Some(found.name) || found.owner.is_some() && self.tokens.kind(found.at) == Name)
                    {
                        (found.name, found.pattern) = (Constructor.symbol(), None);
                    }
                    let is_special = [Constructor, Destructor, Operator, Guide].map(Kind::symbol).contains(&found.name);
                    if !has_type && !is_special {
                        // A call of a macro that a missing header defines.
                        self.scopes[lead.scope.0 as usize].unreadable.get_or_insert(found.at);
                        if lead.heads[0].is_none() {
                            return after;
                        }
                        (lead.start, at) = (after, after);
                    } else if self.is_initializer(lead, at) {
                        (candidate, at) = (Some(found), after);
                    } else {
                        at = self.function(lead, found, at, after);
                        if self.tokens.kind(at) == Comma {
                            return self.give_up(lead, at);
                        }
                        return at;
                    }
                }
                Assign | OpenBrace | OpenBracket | Colon | Comma | Semicolon if lead.is_friend => {
                    return self.pass_over(at);
                }
                kind @ (Assign | OpenBrace | OpenBracket | Colon | Comma | Semicolon) => {
                    match candidate.take().filter(|_| has_type) {
                        Some(found) => self.variable(lead, found, declarator),
                        None if kind == Colon => self.variable(lead, self.unnamed(at), declarator),
                        None if kind == Semicolon && has_type => return at,
                        None if kind != Comma => return self.give_up(lead, at),
                        None => {}
                    }
                    at = self.tokens.item_end(at, Comma);
                    if self.tokens.kind(at) != Comma {
                        return at;
                    }
                    (at, declarator, has_type) = (at + 1, Some(at + 1), true);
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

    /// Whether a name is one of the compiler's that make a type of an operand, as `decltype` does.
    fn is_type_operator(&self, at: Pos) -> bool {
        self.tokens.kind(at + 1) == OpenParen
            && matches!(self.text(self.tokens[at].symbol), "__underlying_type" | "__typeof__" | "__typeof")
    }

    /// The name in a declarator such as `(*name)(int)` or `(&name)[4]`, unless the declaration already `is_named`.
    fn name_in_parentheses(&self, open: Pos, is_named: bool) -> Option<Pos> {
        let is_member = self.tokens.kind(open + 2) == Kind::Scope && self.tokens.kind(open + 3) == Star;
        if is_named || !is_member && !matches!(self.tokens.kind(open + 1), Star | And | AndAnd) {
            return None;
        }
        (open + 2..self.tokens.after(open)).find(|&at| self.tokens.kind(at) == Name)
    }

    /// The name in a declarator such as `(max)(int)` or `(x) = 4`. With no type yet, the name before it is one.
    fn bare_name(&mut self, open: Pos, has_type: bool, follows_name: bool) -> Option<Candidate> {
        let after = self.tokens.after(open);
        let is_declarator = match self.tokens.kind(after) {
            OpenParen => true,
            Assign => has_type || !matches!(self.tokens.kind(after + 1), Default | Foreign),
            _ => has_type,
        };
        let is_operator = self.tokens.kind(open.max(2) - 2) == Operator;
        if has_type == follows_name || !is_declarator || is_operator || self.tokens.kind(open + 1) != Name {
            return None;
        }
        let (found, end) = self.qualified_candidate(open + 1);
        (end + 1 == after).then_some(found)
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
            (Operator, Foreign | String) => (self.tokens[at + 1].symbol, self.tokens.find(at, &[OpenParen, Semicolon])),
            (Operator, _) => match binary_operator(self.tokens.from(at + 1)) {
                Some((operator, length, _)) => (self.sources.symbols.operator(operator), at + 1 + length),
                None => (Operator.symbol(), self.tokens.find(at, &[OpenParen, Semicolon])),
            },
            _ => (self.tokens[at].symbol, at + 1),
        }
    }

    /// Whether the parentheses at `open` hold a variable's initializer, and not a function's parameters. If they start
    /// with a name, only its meaning can tell, and they are taken for parameters until it is looked up.
    fn is_initializer(&self, lead: Lead, open: Pos) -> bool {
        let starts_value = matches!(
            self.tokens.kind(open + 1),
            Number
                | Character
                | String
                | Minus
                | Plus
                | Not
                | Tilde
                | And
                | Star
                | True
                | False
                | Nullptr
                | Sizeof
                | OpenBrace
                | OpenParen
                | StaticCast
        );
        starts_value && self.is_namespace(lead.scope)
    }

    fn found(&self, lead: Lead, found: Candidate, kind: DeclKind) -> Decl {
        let Candidate { name, at, first, pattern, .. } = found;
        let (qualifier, start, access) = ((first != at).then_some(first), lead.start, lead.access);
        let (mut heads, mut outer_heads) = (lead.heads.into_iter().flatten().peekable(), [None; 2]);
        let (mut part, mut templates) = (first, 0);
        while part < at && templates < outer_heads.len() {
            let end = self.tokens.step(part);
            if self.tokens.kind(part) == Less {
                outer_heads[templates] = heads.next_if(|&head| self.is_head_of(head, part..end));
                templates += 1;
            }
            part = end;
        }
        let mut head = heads.next();
        // An alias in the qualifier shows no arguments for its head.
        if let (Some(own), None) = (heads.next(), outer_heads[0]) {
            outer_heads[0] = head.replace(own);
        }
        Decl { name, start, head, outer_heads, pattern, qualifier, access, ..self.plain(kind, lead.scope, at) }
    }

    /// Whether a template head is that of a class in a qualifier. One that is explicitly specialized has none.
    fn is_head_of(&self, head: Pos, arguments: Range<Pos>) -> bool {
        let params = scan_params(&self.tokens, head);
        let is_param = |token: &Token| params.iter().any(|param| param.name == Some(token.symbol));
        params.is_empty() || self.tokens.slice(arguments).iter().any(is_param)
    }

    fn variable(&mut self, lead: Lead, found: Candidate, declarator: Option<Pos>) {
        let is_field = !self.is_namespace(lead.scope) && !lead.is_typedef && !lead.is_static;
        self.declare(self.found(lead, found, DeclKind::Variable { declarator, is_field }));
    }

    fn function(&mut self, lead: Lead, found: Candidate, params: Pos, tail: Pos) -> Pos {
        if lead.is_typedef {
            self.variable(lead, found, None);
            return self.tokens.find(params, &[Semicolon]);
        }
        let (mut function, end) = self.function_tail(params, tail);
        if tail != self.tokens.after(params) {
            function.is_nested = true;
            function.qualifiers = if self.tokens.kind(self.tokens.after(params)) == Const { Ty::CONST } else { 0 };
        }
        let decl = self.found(lead, found, DeclKind::Function(function));
        if !lead.is_friend {
            self.declare(decl);
        } else if !matches!(function.body, Body::Missing) || decl.qualifier.is_none() && decl.pattern.is_none() {
            let id = self.declare_hidden(decl);
            self.scopes[lead.scope.0 as usize].friends.push(id);
        }
        end
    }

    /// Skims what follows the parameters of a function or a lambda, from `at` on, and gives what follows that.
    pub(crate) fn function_tail(&self, params: Pos, mut at: Pos) -> (FunctionDecl, Pos) {
        let mut function = FunctionDecl::new(params, Body::Missing);
        loop {
            let is_qualifier = function.trailing_type.is_none() && function.initializers.is_none();
            match (self.tokens.kind(at), self.tokens.kind(at + 1)) {
                (Const, _) if is_qualifier => function.qualifiers |= Ty::CONST,
                (Volatile, _) if is_qualifier => function.qualifiers |= Ty::VOLATILE,
                (kind @ (And | AndAnd), _) if is_qualifier => function.reference = Some(kind),
                (Arrow, _) if is_qualifier => function.trailing_type = Some(at + 1),
                (Colon, _) => function.initializers = Some(at + 1),
                (Assign, Default) => function.body = Body::Defaulted,
                (Assign, Foreign) => function.body = Body::Deleted,
                (Assign, Number) => function.is_pure = true,
                (OpenBrace, _)
                    if function.initializers.is_none() || !matches!(self.tokens.kind(at - 1), Name | Greater) =>
                {
                    function.body = Body::Braces(at);
                    return (function, self.tokens.after(at));
                }
                (Comma, _) if is_qualifier => return (function, at),
                (Semicolon | CloseBrace | End, _) => return (function, at),
                _ => {}
            }
            at = self.tokens.step(at);
        }
    }
}
