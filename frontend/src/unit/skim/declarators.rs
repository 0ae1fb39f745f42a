//! Splits a declaration into its declarators, and tells variables from functions.

use super::{Candidate, Lead};
use crate::lex::Kind::{self, *};
use crate::unit::{DeclKind, Pos, Unit};

impl Unit {
    /// A function, or a list of variables.
    pub(super) fn simple_declaration(&mut self, mut lead: Lead) -> Pos {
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
                    if self.tokens.kind(end) == OpenParen && !lead.is_typedef {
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
                    } else if lead.is_typedef {
                        (candidate, at) = (Some(found), self.tokens.item_end(after, Comma));
                    } else if self.is_initializer(lead, at) {
                        (candidate, at) = (Some(found), after);
                    } else {
                        at = match declarator {
                            None => self.function(lead, found, at, after),
                            Some(_) => self.give_up_declarator(lead, found, after),
                        };
                        if self.tokens.kind(at) != Comma {
                            return at;
                        }
                        (at, declarator) = (at + 1, Some(at + 1));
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

    /// Passes over what looks like a function and is not first in its list, so that its type does not stand before it.
    fn give_up_declarator(&mut self, lead: Lead, found: Candidate, tail: Pos) -> Pos {
        self.declare(self.found(lead, found, DeclKind::Unreadable));
        self.tokens.item_end(tail, Comma)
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

    pub(super) fn variable(&mut self, lead: Lead, found: Candidate, declarator: Option<Pos>) {
        let is_field = !self.is_namespace(lead.scope) && !lead.is_typedef && !lead.is_static;
        self.declare(self.found(lead, found, DeclKind::Variable { declarator, is_field }));
    }
}
