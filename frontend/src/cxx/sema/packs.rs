//! Lists, pack expansions and folds. A pattern is expanded by walking its tokens once for each element.

use std::ops::Range;

use super::Sema;
use crate::cxx::Failure;
use crate::cxx::failure::{Cause, Result};
use crate::cxx::tree::{Expr, Node};
use crate::cxx::types::{Entity, Shape, Ty};
use crate::lex::Kind::{self, *};
use crate::lex::binary_operator;
use crate::unit::Pos;

/// What the name of a pack stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expansion {
    Outside,
    /// It ends the walk, with its length as the cause. So inner expansions need not be told from the outer one.
    Probing,
    Element {
        index: usize,
        length: usize,
    },
    /// Itself, as it is still being deduced.
    Pattern,
}

impl Sema<'_> {
    /// The element that a name stands for here, if it names a pack.
    pub(super) fn pack_element(&self, entity: Entity) -> Result<Entity> {
        let is_deduced = match entity {
            Entity::Hole(hole) => hole.is_pack,
            Entity::Type(ty) => matches!(self.types[ty], Shape::Hole(hole) if hole.is_pack),
            _ => false,
        };
        let probed = |length| Err(self.unexpanded(length));
        match (entity, self.cursor.expansion) {
            (Entity::Pack(pack), Expansion::Element { index, length }) => match &self.types[pack] {
                elements if elements.len() == length => Ok(elements[index]),
                _ => Err(self.unequal_packs()),
            },
            (Entity::Pack(pack), Expansion::Probing) => probed(Some(self.types[pack].len())),
            (Entity::Pack(_), Expansion::Pattern) => Err(self.dependent()),
            (Entity::Pack(_), Expansion::Outside) => Err(self.invalid("this parameter pack is not expanded").hard()),
            (_, Expansion::Probing) if is_deduced => probed(None),
            (_, Expansion::Element { .. }) if is_deduced => Err(self.dependent()),
            _ => Ok(entity),
        }
    }

    fn unequal_packs(&self) -> Box<Failure> {
        self.invalid("these packs differ in length")
    }

    pub(super) fn is_probing(&self) -> bool {
        self.cursor.expansion == Expansion::Probing
    }

    /// Walks from `start` with packs standing for something, and leaves the cursor's position where the walk ends.
    fn expanding<T>(&mut self, start: Pos, to: Expansion, walk: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.cursor.pos = start;
        let outer = std::mem::replace(&mut self.cursor.expansion, to);
        let result = walk(self);
        self.cursor.expansion = outer;
        result
    }

    /// What the packs in a pattern make of it: `Element` with their length, or `Pattern`, or `Outside` if it has none.
    fn probe<T>(&mut self, start: Pos, end: Pos, walk: impl FnOnce(&mut Self) -> Result<T>) -> Result<Expansion> {
        let (cursor, calls) = (self.cursor, self.functions.calls.len());
        let probed = self.expanding(start, Expansion::Probing, walk).map(drop);
        self.cursor = cursor;
        self.functions.calls.truncate(calls);
        let first = |length| Expansion::Element { index: 0, length };
        match probed {
            Err(failure) if let Cause::Pack(length) = failure.cause => Ok(length.map_or(Expansion::Pattern, first)),
            Err(failure) if failure.is_fatal() => Err(failure),
            // The walk has stopped before it came to a pack.
            Err(failure) => self.first_pack(start..end).map(first).ok_or(failure),
            Ok(()) => Ok(Expansion::Outside),
        }
    }

    /// The length of the first pack that some tokens name.
    fn first_pack(&self, mut tokens: Range<Pos>) -> Option<usize> {
        tokens.find_map(|at| match self.envs.nearest(self.cursor.env, self.tokens()[at].symbol, at) {
            Some(Entity::Pack(pack)) => Some(self.types[pack].len()),
            _ => None,
        })
    }

    /// Whether a pattern expands a pack that has elements. A walk shows that too, but an empty pack makes none.
    fn expands_elements(&self, pattern: Range<Pos>) -> bool {
        let (tokens, mut at) = (self.tokens(), pattern.start);
        while at < pattern.end {
            let is_member = matches!(tokens.kind(at - 1), Dot | Arrow | Scope);
            if !is_member && self.first_pack(at..at + 1).is_some_and(|length| length > 0) {
                return true;
            }
            at = match tokens.kind(at) {
                Sizeof if tokens.kind(at + 1) == Ellipsis => tokens.step(at + 2),
                OpenParen if self.ellipsis_after(at).is_some_and(|dots| self.is_fold(dots)) => tokens.after(at),
                // An item that ends in `...` expands its own packs.
                OpenParen | OpenBrace | Less | Comma => [Greater, CloseParen]
                    .map(|close| tokens.argument_end(at + 1, close))
                    .into_iter()
                    .find(|&end| end < pattern.end && tokens.kind(end - 1) == Ellipsis)
                    .unwrap_or(at + 1),
                _ => at + 1,
            };
        }
        false
    }

    /// Whether this `...` is that of a fold, and does not end an argument.
    fn is_fold(&self, ellipsis: Pos) -> bool {
        let tokens = self.tokens();
        let ends_operand = matches!(tokens.kind(ellipsis - 1), Name | CloseParen | CloseBrace | CloseBracket);
        !(ends_operand && matches!(tokens.kind(ellipsis + 1), Comma | CloseParen))
    }

    /// Ends a probe at a pack that the body of a lambda names, in a statement that does not expand it.
    pub(super) fn probe_lambda(&self, body: Range<Pos>) -> Result<()> {
        let mut start = body.start;
        for end in body.filter(|&at| self.is_probing() && self.tokens().kind(at) == Semicolon) {
            let statement = std::mem::replace(&mut start, end)..end;
            if let (Some(length), false) =
                (self.first_pack(statement.clone()), self.tokens().contains(statement, Ellipsis))
            {
                return Err(self.unexpanded(Some(length)));
            }
        }
        Ok(())
    }

    fn unexpanded(&self, length: Option<usize>) -> Box<Failure> {
        self.invalid("this parameter pack is not expanded").because(Cause::Pack(length))
    }

    /// Walks a pattern for each element of its packs, and then goes to `end`. If they are still being deduced, it is
    /// walked once, and the second result is true.
    pub(super) fn expand<T>(
        &mut self,
        end: Pos,
        mut walk: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<(Vec<T>, bool)> {
        let start = self.cursor.pos;
        let expanded = match self.probe(start, end, &mut walk)? {
            Expansion::Element { length: 0, .. }
                if self.purpose.is_substitution && self.expands_elements(start..end) =>
            {
                return Err(self.unequal_packs());
            }
            Expansion::Element { length, .. } => {
                let elements =
                    (0..length).map(|index| self.expanding(start, Expansion::Element { index, length }, &mut walk));
                (elements.collect::<Result<_>>()?, false)
            }
            Expansion::Pattern => (vec![self.expanding(start, Expansion::Pattern, walk)?], true),
            _ => return Err(self.invalid("`...` expands no parameter pack").hard()),
        };
        self.cursor.pos = end;
        Ok(expanded)
    }

    /// Parses an item of a `using`, once or for each element of its packs.
    pub(super) fn one_or_each<T>(&mut self, mut walk: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let end = self.tokens().item_end(self.cursor.pos, Comma);
        match self.tokens().kind(end - 1) {
            Ellipsis => self.expand(end, walk).map(|expanded| expanded.0),
            _ => walk(self).map(|one| vec![one]),
        }
    }

    /// Parses a list up to and with `close`. An item that ends in `...` is parsed once for each element of its packs.
    pub(super) fn list<T>(&mut self, close: Kind, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.list_with_patterns(close, item, |this, _| Err(this.dependent()))
    }

    /// The same, where `unexpanded` makes an item of a pattern whose packs are still being deduced.
    pub(super) fn list_with_patterns<T>(
        &mut self,
        close: Kind,
        mut item: impl FnMut(&mut Self) -> Result<T>,
        unexpanded: impl Fn(&mut Self, T) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        self.in_angles(close == Greater, |this| {
            while this.kind() != close {
                let start = this.cursor.pos;
                let end = if this.templates.has_packs { this.tokens().argument_end(start, close) } else { start };
                if end > start && this.tokens().kind(end - 1) == Ellipsis {
                    let whole = |this: &mut Self| match item(this)? {
                        _ if this.cursor.pos < end - 1 => {
                            Err(this.unsupported("a `<` that compares, outside parentheses, before `...`"))
                        }
                        one => Ok(one),
                    };
                    match this.expand(end, whole)? {
                        (mut pattern, true) => items.push(unexpanded(this, pattern.remove(0))?),
                        (elements, false) => items.extend(elements),
                    }
                } else {
                    items.push(item(this)?);
                }
                if !this.eat(Comma) {
                    break;
                }
                if this.kind() == close && close != CloseBrace {
                    return Err(this.expected("an argument"));
                }
            }
            this.expect(close)
        })?;
        Ok(items)
    }

    /// Parses the `(name)` of `sizeof...`.
    pub(super) fn pack_size(&mut self) -> Result<Expr> {
        let at = self.parenthesized(|this| Ok(this.bump()))?;
        self.dependent_uses += 1;
        match self.envs.nearest(self.cursor.env, self.tokens()[at].symbol, at) {
            Some(Entity::Pack(pack)) => Ok(self.number(Ty::SIZE, self.types[pack].len() as i64)),
            Some(entity) if self.types.is_dependent(entity) => Err(self.dependent()),
            _ => Err(self.invalid("this is not a parameter pack")),
        }
    }

    /// The `...` of the fold expression that the `(` here opens, if it opens one.
    pub(super) fn fold_ellipsis(&self) -> Option<Pos> {
        self.ellipsis_after(self.cursor.pos)
    }

    /// The first `...` directly inside a bracket, but for that of `sizeof...`.
    fn ellipsis_after(&self, open: Pos) -> Option<Pos> {
        let (tokens, mut at) = (self.tokens(), open + 1);
        while self.templates.has_packs && !tokens.kind(at).closes() && tokens.kind(at) != Semicolon {
            if tokens.kind(at) == Ellipsis && tokens.kind(at - 1) != Sizeof {
                return Some(at);
            }
            at = tokens.step(at);
        }
        None
    }

    /// `(a op ...)`, `(... op a)` or `(a op ... op b)`, inside its parentheses.
    pub(super) fn fold(&mut self, ellipsis: Pos) -> Result<Expr> {
        let (start, close) = (self.cursor.pos, self.tokens().after(self.cursor.pos - 1) - 1);
        let is_glued = start < ellipsis && self.tokens()[ellipsis - 2].has(crate::lex::Token::GLUED);
        let at = if start == ellipsis { ellipsis + 1 } else { ellipsis - 1 - usize::from(is_glued) };
        let (operator, length, _) = binary_operator(self.tokens().from(at)).unwrap_or((Comma, 1, 0));
        let (mut operands, mut is_from_right) = (Vec::new(), false);
        let sides = [(start, ellipsis.saturating_sub(length)), (ellipsis + 1 + length, close)];
        for (first, end) in sides.into_iter().filter(|side| side.0 < side.1) {
            let has_packs = self.probe(first, end, Self::operand)? != Expansion::Outside;
            self.cursor.pos = first;
            match has_packs.then(|| self.expand(end, Self::operand)).transpose()? {
                Some((_, true)) => return Err(self.dependent()),
                Some((elements, false)) => operands.extend(elements),
                None => operands.push(self.operand()?),
            }
            is_from_right |= has_packs && first == start;
        }
        (self.cursor.pos, self.site) = (close, at);
        if is_from_right {
            operands.reverse();
        }
        let Some((&first, rest)) = operands.split_first() else {
            return match operator {
                AndAnd | OrOr => Ok(self.number(Ty::BOOL, (operator == AndAnd).into())),
                Comma => Ok(self.prvalue(Ty::VOID, Node::Uninitialized)),
                _ => Err(self.invalid("this folds an empty pack")),
            };
        };
        rest.iter().try_fold(first, |folded, &next| match is_from_right {
            true => self.binary(operator, next, folded, true),
            false => self.binary(operator, folded, next, true),
        })
    }
}
