//! Namespaces, and the forms of `using`.

use smallvec::SmallVec;
use vfjit_ir::{Code, Error};

use super::Lead;
use crate::lex::Kind::{self, *};
use crate::limits;
use crate::unit::{Decl, DeclKind, Pos, Scope, Unit};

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

    pub(super) fn using(&mut self, lead: Lead) -> Pos {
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
}
