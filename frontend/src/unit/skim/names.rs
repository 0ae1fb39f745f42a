//! The name that a declaration declares, with its qualifier and the template heads that belong to each.

use std::ops::Range;

use super::{Candidate, Lead};
use crate::lex::Kind::{self, *};
use crate::lex::{Symbol, Token, binary_operator};
use crate::unit::{Decl, DeclKind, Pos, Unit, scan_params};

impl Unit {
    /// Passes a name with any template arguments. It is qualified by `outer` if `::` stands before it.
    pub(super) fn candidate(&mut self, at: Pos, outer: Option<Candidate>) -> (Candidate, Pos) {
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
    pub(super) fn qualified_candidate(&mut self, at: Pos) -> (Candidate, Pos) {
        let (mut found, mut end) = self.candidate(at, None);
        while self.tokens.kind(end) == Kind::Scope && self.tokens.kind(end + 1) == Name {
            (found, end) = self.candidate(end + 1, Some(found));
        }
        (found, end)
    }

    /// What has no name, and goes by a token.
    pub(super) fn unnamed(&self, at: Pos) -> Candidate {
        Candidate { name: self.tokens[at].symbol, at, first: at, owner: None, pattern: None }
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

    pub(super) fn found(&self, lead: Lead, found: Candidate, kind: DeclKind) -> Decl {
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
}
