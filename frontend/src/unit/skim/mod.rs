//! Finds declarations by their shape, without knowing what any name means. What it cannot place, it passes over.

mod declarators;
mod functions;
mod names;
mod namespaces;
mod tags;

use super::{DeclKind, Pos, Scope, Unit};
use crate::lex::Kind::*;
use crate::lex::Symbol;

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

    /// Passes over a specialization whose arguments have no clear end, as in `S<N, N<4>`. It may be meant for any.
    fn give_up_specialization(&mut self, lead: Lead, found: Candidate) -> Pos {
        self.declare(self.found(lead, found, DeclKind::Unreadable));
        self.pass_over(found.at)
    }
}
