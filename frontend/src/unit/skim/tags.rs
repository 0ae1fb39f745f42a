//! Classes and enums.

use std::ops::Range;

use super::Lead;
use crate::lex::Kind::{self, *};
use crate::unit::{self, Decl, DeclId, DeclKind, Pos, Scope, Unit};

impl Unit {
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
    pub(crate) fn default_access(&self, class: &Decl) -> unit::Access {
        if self.tokens.kind(class.start) == Class { unit::Access::Private } else { unit::Access::Public }
    }

    /// The access that a token spells, if it spells one.
    pub(crate) fn access_at(&self, at: Pos) -> Option<unit::Access> {
        (self.tokens.kind(at) == Access).then(|| match self.text(self.tokens[at].symbol) {
            "public" => unit::Access::Public,
            "protected" => unit::Access::Protected,
            _ => unit::Access::Private,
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

    /// Declares the class or enum at `keyword` and gives what follows it, unless the keyword only refers to one.
    pub(super) fn tag(&mut self, lead: Lead, keyword: Pos) -> Option<Pos> {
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
}
