//! Operators: the choice between a function that overloads one and the built-in meaning, and those built-in operators
//! that work on objects.

use vfjit_ir::Code;

use super::Sema;
use super::arithmetic::compares;
use super::call::Manner;
use super::lookup::Found;
use super::overload::{Contest, Outcome, Overloads, Viable};
use super::sequence::{Sequence, Users};
use crate::cxx::failure::{Failure, Result};
use crate::cxx::tree::{Category, Expr, Node};
use crate::cxx::types::{Entity, Length, Shape, Ty};
use crate::lex::Kind::{self, *};
use crate::prelude::Library;

/// The operator inside a compound assignment.
fn compound(operator: Kind) -> Option<Kind> {
    Some(match operator {
        PlusAssign | Increment => Plus,
        MinusAssign | Decrement => Minus,
        StarAssign => Star,
        SlashAssign => Slash,
        PercentAssign => Percent,
        AndAssign => And,
        OrAssign => Or,
        CaretAssign => Caret,
        ShiftLeftAssign => ShiftLeft,
        ShiftRightAssign => ShiftRight,
        _ => return None,
    })
}

impl Sema<'_> {
    pub(super) fn inapplicable(&self, operator: Kind, operands: &[Expr]) -> Box<Failure> {
        let types: Vec<_> =
            operands.iter().map(|operand| format!("`{}`", self.show(operand.ty.unqualified()))).collect();
        let is_built_in = |operand: &Expr| self.library_of_class(operand.ty).is_some();
        let code = if operands.iter().any(is_built_in) { Code::Unsupported } else { Code::Invalid };
        let mut failure =
            self.fail_here(code, format!("`{}` does not apply to {}", operator.text(), types.join(" and ")));
        failure.is_soft = operands.iter().all(|operand| self.library_of_class(operand.ty) != Some(Library::Vendor));
        failure
    }

    /// Calls the function that overloads an operator for these operands, if one fits better than the built-in one.
    fn overloaded(&mut self, operator: Kind, operands: &[Expr], is_dependent: bool) -> Result<Option<Expr>> {
        let has_class = operands.iter().any(|operand| self.types.is_class(operand.ty));
        if !has_class && !operands.iter().any(|operand| matches!(self.types[operand.ty], Shape::Enum(_))) {
            return Ok(None);
        }
        let name = self.unit.sources.symbols.operator(operator);
        let (query, mut contest, mut members) = (self.implied(name), Contest::default(), None);
        if self.complete_class(operands[0].ty)?.is_some()
            && let Some(Entity::Functions(set)) = self.member(operands[0].ty, query.anywhere(), true)?
        {
            let methods = Overloads { object: Some(operands[0]), ..self.overloads[set].clone() };
            self.enter(&mut contest, &methods, &operands[1..], Users::Implicit)?;
            members = Some(methods);
        } else if !(operator == Comma || operator == And && operands.len() == 1) {
            self.require_known_bases(operands[0].ty)?;
        }
        if !matches!(operator, Assign | OpenBracket | Arrow) && (has_class || self.unit.has_function(name)) {
            let mut found = match self.lookup(query, true)? {
                Some(Entity::Functions(set)) => self.overloads[set].candidates.clone(),
                _ => Found::new(),
            };
            self.add_associated(&mut found, query, operands, is_dependent)?;
            self.enter(&mut contest, &Overloads::new(name, found), operands, Users::Implicit)?;
            // With no class among the operands, a function must take an enum as it is.
            let takes_enum = |viable: &Viable| {
                viable.sequences.iter().flatten().any(|sequence| sequence.is_identity_of_enum(&self.types))
            };
            contest.viable.retain(|viable| has_class || takes_enum(viable));
        }
        if contest.viable.is_empty() {
            return Ok(None);
        }
        contest.viable.extend(self.built_in_candidate(operator, operands)?);
        let function = match self.decide(contest)? {
            Outcome::Best(best) => best.function?,
            Outcome::Ambiguous(both) => return Err(self.ambiguity(name, both)),
            Outcome::None(_) => None,
        };
        let Some(function) = function else { return Ok(None) };
        let manner = Manner {
            is_reversed: operator == Assign || compound(operator).is_some() && operands.len() == 2,
            is_qualified: false,
        };
        match members.filter(|_| self.functions[function].class.is_some()) {
            Some(methods) => {
                let object = self.accessed_object(&methods, function)?;
                self.call_function(function, object, &operands[1..], manner).map(Some)
            }
            None => self.call_function(function, None, operands, manner).map(Some),
        }
    }

    /// The built-in operator that fits the operands best, if one competes.
    fn built_in_candidate(&mut self, operator: Kind, operands: &[Expr]) -> Result<Option<Viable>> {
        if matches!(operator, Assign | Comma | Arrow) || operator == And && operands.len() == 1 {
            return Ok(None);
        }
        let (is_logical, mut types) = (matches!(operator, AndAnd | OrOr | Not), Vec::new());
        let mut doubt = None;
        for operand in operands {
            types.push(match self.types[operand.ty] {
                _ if is_logical => Ty::BOOL,
                Shape::Class(_) => match crate::cxx::failure::defer(self.scalar_target(operand.ty))? {
                    Ok(Some(target)) => target,
                    Ok(None) => return Ok(None),
                    Err(failure) => {
                        doubt = Some(failure);
                        continue;
                    }
                },
                _ => self.types.decay(operand.ty),
            });
        }
        if let Some(failure) = doubt {
            return Ok(Some(self.unknown_built_in(operands, failure)));
        }
        if let [a, b] = types[..]
            && self.types.pointee(b).is_some()
        {
            if compound(operator).is_some() {
                return Ok(None);
            }
            // Two pointers meet only as one type.
            if self.types.pointee(a).is_some() {
                let [a, b] = [a, b].map(|ty| self.prvalue(ty, Node::Uninitialized));
                let Some(common) = self.composite_pointer(a, b)? else { return Ok(None) };
                types.fill(common);
            }
        }
        let params = if is_logical { Some(types) } else { self.built_in_params(operator, operands, &types) };
        let Some(params) = params else { return Ok(None) };
        let mut viable = Viable { of: None, function: Ok(None), sequences: [].into_iter().collect(), second: None };
        for (&operand, ty) in operands.iter().zip(params) {
            let users = if is_logical { Users::Explicit } else { Users::Implicit };
            let Some(sequence) = self.sequence(operand, ty, users)? else { return Ok(None) };
            viable.sequences.push(Some(sequence));
        }
        Ok(Some(viable))
    }

    /// Stands for the built-in operators where it is not known which scalar a class comes to.
    fn unknown_built_in(&mut self, operands: &[Expr], failure: Box<Failure>) -> Viable {
        let sequence = |operand: &Expr| match self.types.is_class(operand.ty) {
            true => Some(Sequence::ANY_USER),
            // A better fit here only makes a call ambiguous, which in legal source only a substitution can see.
            false => self.purpose.is_substitution.then(|| Sequence::identity(self.types.decay(operand.ty))),
        };
        Viable { of: None, function: Err(failure), sequences: operands.iter().map(sequence).collect(), second: None }
    }

    /// The parameters of the built-in operator for operands that come to these scalar types.
    fn built_in_params(&mut self, operator: Kind, operands: &[Expr], types: &[Ty]) -> Option<Vec<Ty>> {
        if let Some(inner) = compound(operator) {
            let mut params = self.built_in_params(inner, operands, types)?;
            params[0] = self.types.reference(types[0], false);
            return (!matches!(self.types[types[0]], Shape::Enum(_))).then_some(params);
        }
        let is_pointer = |ty: Ty| self.types.pointee(ty).is_some();
        let can_step = |ty: Ty| self.types.pointee(ty).is_some_and(|to| !to.is_like(Ty::VOID));
        let are_numbers = types.iter().all(|&ty| self.types.arithmetic(ty).is_some());
        let needs_integers = matches!(operator, Percent | And | Or | Caret | ShiftLeft | ShiftRight | Tilde);
        match (operator, types) {
            (_, &[a, b]) if compares(operator) && a == b && self.types.number(a).is_none() => Some(vec![a, b]),
            (OpenBracket, _) | (Star, [_]) if are_numbers => None,
            _ if needs_integers && !types.iter().all(|&ty| self.types.is_integral(ty)) => None,
            _ if are_numbers => Some(types.iter().map(|&ty| self.promoted_type(ty)).collect()),
            (Plus | Star, &[a]) if can_step(a) => Some(vec![a]),
            (Minus, &[a, b]) if can_step(a) && can_step(b) => Some(vec![a, b]),
            (Plus | Minus | OpenBracket, &[a, b]) if can_step(a) && !is_pointer(b) => Some(vec![a, Ty::LONG]),
            (Plus | OpenBracket, &[a, b]) if !is_pointer(a) && can_step(b) => Some(vec![Ty::LONG, b]),
            (Equal | NotEqual, &[a, _]) if is_pointer(a) && self.is_null_pointer(operands[1]) => Some(vec![a, a]),
            (Equal | NotEqual, &[_, b]) if is_pointer(b) && self.is_null_pointer(operands[0]) => Some(vec![b, b]),
            _ => None,
        }
    }

    /// Any operator with two operands.
    pub(super) fn binary(&mut self, operator: Kind, left: Expr, right: Expr, is_dependent: bool) -> Result<Expr> {
        if operator == Assign || compound(operator).is_some() {
            return self.assign(operator, left, right, is_dependent);
        }
        if let Some(result) = self.overloaded(operator, &[left, right], is_dependent)? {
            return Ok(result);
        }
        match operator {
            Comma => {
                let (left, right) = (self.only_function(left)?, self.only_function(right)?);
                Ok(self.make(right.ty, right.category, Node::Comma(left, right)))
            }
            AndAnd | OrOr => {
                let (condition, right, settled) =
                    (self.condition(left)?, self.condition(right)?, self.number(Ty::BOOL, (operator == OrOr).into()));
                let (then, otherwise) = if operator == AndAnd { (right, settled) } else { (settled, right) };
                Ok(self.prvalue(Ty::BOOL, Node::Conditional { condition, then, otherwise }))
            }
            _ => {
                let (a, b) = (self.scalar_operand(left)?, self.scalar_operand(right)?);
                self.scalar_binary(operator, a, b)?.ok_or_else(|| self.inapplicable(operator, &[left, right]))
            }
        }
    }

    pub(super) fn assign(&mut self, operator: Kind, target: Expr, source: Expr, is_dependent: bool) -> Result<Expr> {
        if let Some(result) = self.overloaded(operator, &[target, source], is_dependent)? {
            return Ok(result);
        }
        if operator != Assign {
            return self.update(operator, target, source, false);
        }
        self.require_variable(operator, target, source)?;
        let source = self.convert(source, target.ty.unqualified(), Users::Implicit)?;
        Ok(self.lvalue(target.ty, Node::Assign { source, target }))
    }

    fn require_variable(&self, operator: Kind, target: Expr, source: Expr) -> Result<()> {
        match () {
            _ if target.ty.is_const() => Err(self.fail_here(Code::Invalid, "this changes something that is `const`")),
            _ if self.types.leaf(target.ty).is_none() => Err(self.inapplicable(operator, &[target, source])),
            _ if !target.is_lvalue() => {
                Err(self.fail_here(Code::Invalid, "this changes a value that is not a variable"))
            }
            _ => Ok(()),
        }
    }

    /// A built-in compound assignment, `++` or `--`.
    fn update(&mut self, written: Kind, target: Expr, source: Expr, is_postfix: bool) -> Result<Expr> {
        let target = match self.types.is_class(target.ty).then(|| self.scalar_target(target.ty)).transpose()?.flatten()
        {
            Some(scalar) => {
                let reference = self.types.reference(scalar, false);
                self.convert(target, reference, Users::Implicit)?
            }
            None => target,
        };
        self.require_variable(written, target, source)?;
        let (operator, operand) = (compound(written).expect("it is compound"), self.scalar_operand(source)?);
        let old = self.rvalue(target)?;
        if old.ty == Ty::BOOL && operator == Plus && self.types.pointee(operand.ty).is_some() {
            return Err(self.unsupported("adding a pointer to a `bool` variable"));
        }
        let computed = self.scalar_binary(operator, old, operand)?;
        let is_closed = |this: &Self, computed: &Expr| {
            computed.ty == old.ty || this.types.number(old.ty).is_some() && this.types.number(computed.ty).is_some()
        };
        let computed = computed.filter(|computed| {
            is_closed(self, computed)
                && !(old.ty == Ty::BOOL && matches!(written, Increment | Decrement) && self.purpose.is_substitution)
        });
        let computed = computed.ok_or_else(|| self.inapplicable(written, &[target, source]))?;
        let (Node::Binary(_, _, operand) | Node::Offset { count: operand, .. }) = *self.node(computed) else {
            unreachable!("arithmetic is one of these")
        };
        let node = Node::Update { operand, target, operator, through: computed.ty };
        Ok(if is_postfix { self.prvalue(target.ty, node) } else { self.lvalue(target.ty, node) })
    }

    /// `++` or `--`.
    pub(super) fn increment(
        &mut self,
        operator: Kind,
        target: Expr,
        is_postfix: bool,
        is_dependent: bool,
    ) -> Result<Expr> {
        let zero = self.number(Ty::INT, 0);
        if let Some(result) = self.overloaded(operator, &[target, zero][..1 + usize::from(is_postfix)], is_dependent)? {
            return Ok(result);
        }
        let one = self.number(Ty::INT, 1);
        self.update(operator, target, one, is_postfix)
    }

    pub(super) fn unary(&mut self, operator: Kind, operand: Expr, is_dependent: bool) -> Result<Expr> {
        if let Some(result) = self.overloaded(operator, &[operand], is_dependent)? {
            return Ok(result);
        }
        match operator {
            Plus | Star if self.is_closure(operand.ty) && !self.purpose.is_substitution => {
                Err(self.unsupported("a lambda as a pointer to a function"))
            }
            Star => self.dereference(operand),
            And => self.address_of(operand),
            Not => {
                let (truth, one) = (self.condition(operand)?, self.number(Ty::BOOL, 1));
                Ok(self.prvalue(Ty::BOOL, Node::Binary(Caret, truth, one)))
            }
            _ => {
                let value = self.scalar_operand(operand)?;
                self.scalar_unary(operator, value)?.ok_or_else(|| self.inapplicable(operator, &[operand]))
            }
        }
    }

    fn address_of(&mut self, operand: Expr) -> Result<Expr> {
        let width = self.bit_width(operand);
        match *self.node(operand) {
            Node::Functions(_) => Ok(operand),
            _ if !operand.is_lvalue() || width.is_some() => Err(self.inapplicable(And, &[operand])),
            // The end of an array has an address, and no element.
            Node::Index { array, index } => {
                let first = self.rvalue(array)?;
                self.offset(first, index, 1)
            }
            _ => {
                let pointer = self.types.pointer(operand.ty);
                Ok(self.prvalue(pointer, Node::Address(operand)))
            }
        }
    }

    fn dereference(&mut self, operand: Expr) -> Result<Expr> {
        let pointer = self.scalar_operand(operand)?;
        let ty = self.types.pointee(pointer.ty).filter(|to| !to.is_like(Ty::VOID));
        let ty = ty.ok_or_else(|| self.inapplicable(Star, &[operand]))?;
        if ty.space() != 0 && !self.purpose.is_unevaluated && self.complete_class(self.types.innermost(ty))?.is_some() {
            self.require_true_layout(ty)?;
        }
        Ok(self.lvalue(ty, Node::Deref(pointer)))
    }

    /// The object that `->` leads to.
    pub(super) fn arrow(&mut self, mut pointer: Expr) -> Result<Expr> {
        while self.types.is_class(pointer.ty) {
            self.spend(64)?;
            pointer = self.overloaded(Arrow, &[pointer], false)?.ok_or_else(|| self.inapplicable(Arrow, &[pointer]))?;
        }
        self.dereference(pointer)
    }

    pub(super) fn subscript(&mut self, base: Expr, index: Expr) -> Result<Expr> {
        if let Some(result) = self.overloaded(OpenBracket, &[base, index], false)? {
            return Ok(result);
        }
        if let Shape::Array(element, Length::Of(1..)) = self.types[base.ty] {
            let (array, count) = (self.materialize(base), self.scalar_operand(index)?);
            if !self.types.is_integral(count.ty) {
                return Err(self.inapplicable(OpenBracket, &[base, index]));
            }
            let category = if base.is_lvalue() { Category::Lvalue } else { Category::Xvalue };
            return Ok(self.make(element.with(base.ty.qualifiers), category, Node::Index { array, index: count }));
        }
        let (a, b) = (self.scalar_operand(base)?, self.scalar_operand(index)?);
        // A pointer is evaluated before its offset, which here comes first.
        let is_name = |operand| matches!(self.node(operand), Node::Local(_) | Node::Global(_) | Node::Constant(_));
        if self.types.is_integral(a.ty)
            && self.types.pointee(b.ty).is_some()
            && self.literal_value(a).is_none()
            && !is_name(index)
        {
            return Err(self.unsupported("an index that stands before a computed pointer"));
        }
        let pointer = self.scalar_binary(Plus, a, b)?.filter(|sum| self.types.pointee(sum.ty).is_some());
        self.dereference(pointer.ok_or_else(|| self.inapplicable(OpenBracket, &[base, index]))?)
    }
}
