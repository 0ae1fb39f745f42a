//! Implicit conversion sequences: whether an argument fits a parameter, and which of two fits better.

use std::cmp::Ordering;

use vfjit_ir::Element;

use super::Sema;
use super::deduce::{Bindings, Fit};
use super::lookup::Found;
use super::overload::{Contest, Outcome, Overloads};
use crate::cxx::failure::{Result, unless_ill_formed};
use crate::cxx::tree::{Category, Expr, FunctionId, Item, Node};
use crate::cxx::types::{Length, Shape, Ty, Types};
use crate::lex::Kind;
use crate::unit::DeclKind;

/// How good a standard conversion is, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Exact,
    Promotion,
    Conversion,
    /// That of a string literal to `char*`, which compilers still accept, or to a pointer into GM.
    Deprecated,
}

/// What stands before the last standard conversion.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Via {
    Nothing,
    /// A constructor or a conversion function.
    Function(FunctionId),
    Aggregate(Ty),
    /// Several, of which none is best. It counts as one, and fails if it is chosen.
    Ambiguity,
    Ellipsis,
}

#[derive(Clone, Copy)]
pub struct Sequence {
    pub via: Via,
    rank: Rank,
    /// The two ends of the last standard conversion. For a reference, what it refers to.
    source: Ty,
    target: Ty,
    binding: Option<Binding>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Binding {
    Lvalue,
    Rvalue,
    /// That of the object of a method with no `&` or `&&`.
    Object,
}

/// The user-defined conversions that may be used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Users {
    None,
    Implicit,
    /// Also conversion functions that are `explicit`, as in direct initialization.
    Explicit,
    /// For the one argument of a constructor in direct initialization: explicit ones too, if it copies or moves.
    ExplicitForCopy,
    /// For a list that is the one item of a list: none if the constructor copies or moves.
    NoneForCopy,
}

impl Users {
    /// What holds for the first parameter of a function.
    pub(super) fn for_parameter(self, sema: &Sema, function: FunctionId, ty: Ty) -> Users {
        let copies =
            || sema.functions[function].class.is_some_and(|class| class.is_like(sema.types.without_reference(ty)));
        match self {
            Users::ExplicitForCopy if copies() => Users::Explicit,
            Users::NoneForCopy if copies() => Users::None,
            Users::ExplicitForCopy | Users::NoneForCopy => Users::Implicit,
            _ => self,
        }
    }
}

impl Sequence {
    pub const ELLIPSIS: Sequence = Sequence { via: Via::Ellipsis, ..Sequence::identity(Ty::VOID) };
    /// A user-defined conversion that is neither better nor worse than any other.
    pub const ANY_USER: Sequence = Sequence { via: Via::Ambiguity, ..Sequence::identity(Ty::VOID) };

    pub const fn identity(ty: Ty) -> Sequence {
        Sequence::standard(Rank::Exact, ty, ty)
    }

    const fn standard(rank: Rank, source: Ty, target: Ty) -> Sequence {
        Sequence { via: Via::Nothing, rank, source, target, binding: None }
    }

    fn user(via: Via, ty: Ty) -> Sequence {
        Sequence { via, ..Sequence::identity(ty) }
    }

    fn bound(self, is_rvalue: bool, referent: Ty) -> Sequence {
        Sequence { binding: Some(if is_rvalue { Binding::Rvalue } else { Binding::Lvalue }), target: referent, ..self }
    }

    pub fn is_identity_of_enum(&self, types: &Types) -> bool {
        self.via == Via::Nothing && self.rank == Rank::Exact && matches!(types[self.target], Shape::Enum(_))
    }

    /// Standard, then user-defined, then `...`.
    fn form(&self) -> u8 {
        match self.via {
            Via::Nothing => 0,
            Via::Ellipsis => 2,
            _ => 1,
        }
    }
}

impl Sema<'_> {
    /// How an expression initializes a parameter of some type, if it can.
    pub(super) fn sequence(&mut self, from: Expr, to: Ty, users: Users) -> Result<Option<Sequence>> {
        let is_derived = self.types.is_class(to) && self.derives_from(from.ty, to)?;
        match (self.node(from), self.types[to]) {
            (Node::List(items), _) => {
                let items = items.clone();
                self.nested(|this| this.list_sequence(&items, to, users))
            }
            (Node::Functions(_), _) if !self.types.is_class(self.types.without_reference(to)) => {
                let function = unless_ill_formed(self.function_for(from, to))?;
                function.map_or(Ok(None), |function| self.sequence(function, to, users))
            }
            (_, Shape::Reference { to, is_rvalue }) => self.reference_sequence(from, to, is_rvalue, users),
            _ if is_derived => Ok(Some(self.class_sequence(from.ty, to.unqualified()))),
            _ if self.types.is_class(from.ty) || self.types.is_class(to) => {
                self.user_sequence(from, to.unqualified(), users)
            }
            _ => self.standard_sequence(from, to.unqualified()),
        }
    }

    fn class_sequence(&self, from: Ty, to: Ty) -> Sequence {
        Sequence::standard(if from.is_like(to) { Rank::Exact } else { Rank::Conversion }, from, to)
    }

    pub(super) fn is_null_pointer(&self, expr: Expr) -> bool {
        expr.ty.is_like(Ty::NULL) || matches!(self.node(expr), Node::Literal(0))
    }

    /// Whether a string literal is taken as `__gm__ const char*`, which is its type to the vendor's compiler.
    pub(super) fn is_text_in_gm(&self, from: Expr, to: Ty) -> bool {
        self.types.pointee(to).is_some_and(|to| to.is_like(Ty::CHAR) && to.space() == Ty::GM)
            && self.strings.contains(&from.node)
    }

    fn standard_sequence(&mut self, from: Expr, to: Ty) -> Result<Option<Sequence>> {
        let source = self.types.decay(from.ty);
        let rank = match (self.types[source], self.types[to]) {
            _ if source == to => self.types.leaf(to).map(|_| Rank::Exact),
            _ if self.types.arithmetic(source).is_some() && self.types.number(to).is_some() => {
                let is_fixed = matches!(self.types[source], Shape::Enum(index) if self.types.enums[index].is_fixed && self.types.enums[index].underlying == to);
                let widens = (source, to) == (Ty::number(Element::F32), Ty::number(Element::F64));
                Some(if is_fixed || widens || self.promoted(from) == to { Rank::Promotion } else { Rank::Conversion })
            }
            (Shape::Pointer(_) | Shape::MemberPointer(..), _) if to == Ty::BOOL => Some(Rank::Conversion),
            (_, Shape::Pointer(_) | Shape::Null) if self.is_null_pointer(from) => Some(Rank::Conversion),
            (Shape::Pointer(_), Shape::Pointer(_)) if self.adds_qualifiers(source, to) => Some(Rank::Exact),
            (_, Shape::Pointer(Ty::CHAR)) if self.strings.contains(&from.node) && !self.purpose.is_substitution => {
                Some(Rank::Deprecated)
            }
            _ if self.is_text_in_gm(from, to) => Some(Rank::Deprecated),
            (Shape::Pointer(from), Shape::Pointer(to)) if from.space() == to.space() && to.covers(from) => {
                let is_erased = to.is_like(Ty::VOID) && !self.types.is_function(from);
                (is_erased || self.derives_from(from, to)?).then_some(Rank::Conversion)
            }
            _ => None,
        };
        Ok(rank.map(|rank| Sequence::standard(rank, source, to)))
    }

    /// Whether one pointer type becomes another by safely gaining `const` or `volatile` at any level.
    pub(super) fn adds_qualifiers(&self, mut from: Ty, mut to: Ty) -> bool {
        let mut is_guarded = true;
        while let (Some(a), Some(b)) = (self.types.pointee(from), self.types.pointee(to)) {
            if a.space() != b.space() || !b.covers(a) || a.cv() != b.cv() && !is_guarded {
                return false;
            }
            (from, to, is_guarded) = (a, b, is_guarded && b.is_const());
        }
        from.is_like(to)
    }

    /// Whether two types differ at most in `const` and `volatile`, at any level of a pointer.
    pub(super) fn is_similar(&self, mut a: Ty, mut b: Ty) -> bool {
        while let Some(inner) = self.types.pointee(a).zip(self.types.pointee(b)).filter(|(a, b)| a.space() == b.space())
        {
            (a, b) = inner;
        }
        a.is_like(b)
    }

    /// Whether a reference to `to` may be bound to something of type `from` itself. One whose type names no address
    /// space may be bound to any.
    pub(super) fn is_compatible(&mut self, from: Ty, to: Ty) -> Result<bool> {
        Ok(to.covers(from) && [0, from.space()].contains(&to.space()) && self.derives_from(from, to)?)
    }

    fn reference_sequence(&mut self, from: Expr, to: Ty, is_rvalue: bool, users: Users) -> Result<Option<Sequence>> {
        let takes_rvalues = is_rvalue || to.cv() == Ty::CONST;
        if self.derives_from(from.ty, to)? {
            let fits = if from.is_lvalue() { !is_rvalue || self.types.is_function(to) } else { takes_rvalues };
            let is_rvalue = is_rvalue && !self.types.is_function(to);
            return Ok((fits && self.is_compatible(from.ty, to)?)
                .then(|| self.class_sequence(from.ty, to).bound(is_rvalue, to)));
        }
        if is_rvalue && from.is_lvalue() && self.is_similar(from.ty, to) {
            return Ok(None);
        }
        let reference = self.types.reference(to, is_rvalue);
        if let Some(direct) = self.user_sequence(from, reference, users)? {
            return Ok(Some(direct));
        }
        let through_temporary = takes_rvalues.then(|| self.sequence(from, to.unqualified(), users)).transpose()?;
        Ok(through_temporary.flatten().map(|sequence| sequence.bound(is_rvalue, to)))
    }

    /// How the object of a call fits a method. The inner `None` is for a static one, or for no object.
    pub(super) fn object_sequence(
        &mut self,
        function: FunctionId,
        set: &Overloads,
    ) -> Result<Option<Option<Sequence>>> {
        let (Some(object), Some(own)) = (set.object, self.object_type(function)) else { return Ok(Some(None)) };
        let to = set.class.unwrap_or(own).unqualified().with(own.qualifiers);
        let (fits, binding) = match self.syntax(self.functions[function].of.decl).reference {
            None => (true, Binding::Object),
            Some(Kind::And) => (object.is_lvalue() || to.cv() == Ty::CONST, Binding::Lvalue),
            Some(_) => (!object.is_lvalue(), Binding::Rvalue),
        };
        // The prelude does not mark every method that the vendor declares `const`.
        let is_lenient = self.library_of_class(own) == Some(crate::prelude::Library::Vendor);
        let sequence = Sequence { binding: Some(binding), ..self.class_sequence(object.ty, to) };
        Ok((fits && (to.covers(object.ty) || is_lenient)).then_some(Some(sequence)))
    }

    /// The conversion functions of a class, with those of its bases that it does not hide.
    pub(super) fn conversion_functions(&mut self, ty: Ty) -> Result<Found> {
        self.require_known_bases(ty)?;
        let (mut found, mut targets) = (Found::new(), Vec::new());
        for &(class, _) in self.ancestry(ty)?.iter() {
            let own = if self.complete_class(class)?.is_some() {
                self.own_members(class, Kind::Operator.symbol())?
            } else {
                Found::new()
            };
            let hides = !own.iter().any(|of| matches!(self.unit[of.decl].kind, DeclKind::Using(_)));
            for of in own {
                if !matches!(self.unit[of.decl].kind, DeclKind::Function(_)) {
                    continue;
                }
                if self.unit[of.decl].head.is_none() {
                    let function = self.apart(|this| this.instance(of, &[]))?;
                    let (target, mut is_hidden) = (self.functions[function].returns.clone().ok(), false);
                    for &(nearer, other) in &targets {
                        is_hidden |= other == target && nearer != class && self.derives_from(nearer, class)?;
                    }
                    if is_hidden {
                        continue;
                    }
                    targets.extend(hides.then_some((class, target)));
                }
                found.push(of);
            }
        }
        Ok(found)
    }

    /// A conversion by a constructor or a conversion function. To a reference, only one whose result it is bound to.
    pub(super) fn user_sequence(&mut self, from: Expr, to: Ty, users: Users) -> Result<Option<Sequence>> {
        if users == Users::None {
            return Ok(None);
        }
        if self.is_closure(from.ty) && self.types.pointee(to).is_some_and(|to| self.types.is_function(to)) {
            return Err(self.unsupported("a lambda as a pointer to a function"));
        }
        let mut contest = Contest::default();
        if self.complete_class(to)?.is_some() {
            let mut constructors = self.constructors(to)?;
            constructors.candidates.retain(|of| !self.unit.is_marked(of.decl, Kind::Explicit));
            self.enter(&mut contest, &constructors, &[from], Users::None)?;
        }
        for of in self.conversion_functions(from.ty)? {
            let is_explicit = self.unit.is_marked(of.decl, Kind::Explicit);
            if (users == Users::Explicit || !is_explicit)
                && let Some(function) = self.conversion_instance(of, to)?
            {
                self.enter_conversion(&mut contest, function, from, to, is_explicit)?;
            }
        }
        if matches!(self.types[to], Shape::Reference { is_rvalue: false, .. }) {
            let gives_lvalue = |this: &Self, viable: &super::overload::Viable| {
                let returns = viable
                    .function
                    .clone()
                    .ok()
                    .flatten()
                    .and_then(|function| this.functions[function].returns.clone().ok());
                returns.is_some_and(|returns| matches!(this.types[returns], Shape::Reference { is_rvalue: false, .. }))
            };
            if contest.viable.iter().any(|viable| gives_lvalue(self, viable)) {
                contest.viable.retain(|viable| gives_lvalue(self, viable));
            }
        }
        Ok(match self.decide(contest)? {
            Outcome::None(_) => None,
            Outcome::Ambiguous(_) => Some(Sequence::user(Via::Ambiguity, to)),
            Outcome::Best(best) => {
                let via = Via::Function(best.function?.expect("no operator is built in here"));
                Some(Sequence { via, ..best.second.unwrap_or(Sequence::identity(to)) })
            }
        })
    }

    /// A conversion function, with any template arguments deduced from the type that is wanted.
    fn conversion_instance(&mut self, of: super::Candidate, to: Ty) -> Result<Option<FunctionId>> {
        let (template, mut bindings) = (self.template_params(of.decl), Bindings::default());
        if template.is_empty() {
            return self.apart(|this| this.instance(of, &[])).map(Some);
        }
        if let Some(pattern) = self.result_pattern(of)? {
            let wanted = self.types.without_reference(to);
            let (pattern, wanted) = match self.types.referent(pattern) {
                Some(referent) => (referent, wanted),
                None => (pattern.unqualified(), wanted.unqualified()),
            };
            if !self.match_type(pattern, wanted, Fit::Loose, &mut bindings) {
                return Ok(None);
            }
        }
        unless_ill_formed(self.well_formed_instance(of, &bindings.arguments(&template)))
    }

    fn enter_conversion(
        &mut self,
        contest: &mut Contest,
        function: FunctionId,
        from: Expr,
        to: Ty,
        is_explicit: bool,
    ) -> Result<()> {
        let set = Overloads {
            object: Some(from),
            class: Some(from.ty),
            ..Overloads::new(Kind::Operator.symbol(), Found::new())
        };
        let Some(object) = self.object_sequence(function, &set)? else { return Ok(()) };
        let returns = self.return_type(function).map_err(|failure| failure.hard())?;
        let result = self.result(returns, Node::Uninitialized);
        // Compilers bind a reference to a scalar result as to any temporary, after a choice among all conversions.
        if let Some(referent) = self.types.referent(to)
            && (self.types.leaf(returns).is_some() || !self.derives_from(result.ty, referent)?)
        {
            return Ok(());
        }
        let second =
            self.sequence(result, to, Users::None)?.filter(|second| !is_explicit || second.rank == Rank::Exact);
        let of = Some(self.functions[function].of);
        contest.viable.extend(second.map(|_| super::overload::Viable {
            of,
            function: Ok(Some(function)),
            sequences: [object].into_iter().collect(),
            second,
        }));
        Ok(())
    }

    fn list_sequence(&mut self, items: &[Item], to: Ty, users: Users) -> Result<Option<Sequence>> {
        let only = match items {
            [only] if only.designator.is_none() && !matches!(self.node(only.value), Node::List(_)) => Some(only.value),
            _ => None,
        };
        if let Some(only) = only
            && !matches!(self.types[to], Shape::Array(..))
            && self.derives_from(only.ty, self.types.without_reference(to))?
        {
            return self.sequence(only, to, users);
        }
        let shape = self.types[to];
        match shape {
            Shape::Reference { to, is_rvalue } if is_rvalue || to.cv() == Ty::CONST => {
                Ok(self.list_sequence(items, to.unqualified(), users)?.map(|sequence| sequence.bound(is_rvalue, to)))
            }
            Shape::Reference { .. } => Ok(None),
            Shape::Array(element, length) => {
                let mut worst = Sequence::identity(to);
                for item in items {
                    let Some(one) = self.sequence(item.value, element, users)? else { return Ok(None) };
                    worst = if self.compare(&one, &worst)? == Ordering::Greater { one } else { worst };
                }
                Ok(matches!(length, Length::Of(length) if items.len() <= length).then_some(worst))
            }
            Shape::Class(_) if users == Users::None || self.complete_class(to)?.is_none() => Ok(None),
            Shape::Class(_) if self.is_aggregate(to)? => {
                let tried = self.unevaluated(|this| this.aggregate(to, items));
                Ok(unless_ill_formed(tried)?
                    .map(|_| Sequence::user(Via::Aggregate(to.unqualified()), to.unqualified())))
            }
            Shape::Class(_) => {
                let arguments: Vec<_> = items.iter().map(|item| item.value).collect();
                let (mut contest, constructors) = (Contest::default(), self.constructors_for_list(to, &arguments)?);
                self.enter(&mut contest, &constructors, &arguments, self.users_for_items(&arguments))?;
                Ok(match self.decide(contest)? {
                    Outcome::None(_) => None,
                    Outcome::Ambiguous(_) => Some(Sequence::user(Via::Ambiguity, to)),
                    Outcome::Best(best) => {
                        best.function?.map(|function| Sequence::user(Via::Function(function), to.unqualified()))
                    }
                })
            }
            _ if items.is_empty() => Ok(self.types.leaf(to).map(|_| Sequence::identity(to.unqualified()))),
            _ if items.len() == 2 && self.types.complex_part(to).is_some() => {
                Ok(Some(Sequence::user(Via::Aggregate(to), to)))
            }
            _ => only.map_or(Ok(None), |only| self.sequence(only, to, users)),
        }
    }

    pub(super) fn users_for_items(&self, items: &[Expr]) -> Users {
        if matches!(items, &[only] if matches!(self.node(only), Node::List(_))) {
            Users::NoneForCopy
        } else {
            Users::Implicit
        }
    }

    /// `Less` if the first of two sequences for one argument is better.
    pub(super) fn compare(&mut self, a: &Sequence, b: &Sequence) -> Result<Ordering> {
        if a.form() != b.form() || a.via != b.via || a.via == Via::Ambiguity {
            return Ok(a.form().cmp(&b.form()));
        }
        let by_rank = a.rank.cmp(&b.rank);
        Ok(match () {
            _ if by_rank.is_ne() => by_rank,
            _ if self.is_better_sequence(a, b)? => Ordering::Less,
            _ if self.is_better_sequence(b, a)? => Ordering::Greater,
            _ => self.compare_bindings(a, b),
        })
    }

    /// The rules that tell two standard conversions of one rank apart.
    fn is_better_sequence(&mut self, a: &Sequence, b: &Sequence) -> Result<bool> {
        let is_pointer = |ty| self.types.pointee(ty).is_some();
        let is_qualified =
            |sequence: &Sequence| is_pointer(sequence.target) && !sequence.source.is_like(sequence.target);
        let [source, first, second] = [a.source, a.target, b.target].map(|ty| self.types.pointee(ty).unwrap_or(ty));
        Ok(match a.rank {
            // Of two arrays that take a list, the shorter.
            Rank::Exact
                if let (Shape::Array(_, Length::Of(x)), Shape::Array(_, Length::Of(y))) =
                    (self.types[a.target], self.types[b.target]) =>
            {
                x < y
            }
            Rank::Exact if is_qualified(a) != is_qualified(b) => is_qualified(b),
            Rank::Exact => {
                is_pointer(a.target) && !a.target.is_like(b.target) && self.adds_qualifiers(a.target, b.target)
            }
            Rank::Promotion => {
                matches!(self.types[a.source], Shape::Enum(index) if self.types.enums[index].underlying.is_like(a.target))
                    && !a.target.is_like(b.target)
            }
            _ if is_pointer(a.source) && b.target.is_like(Ty::BOOL) => !a.target.is_like(Ty::BOOL),
            _ if a.source.is_like(Ty::NULL) || !is_pointer(a.source) && !self.types.is_class(a.source) => false,
            _ if !a.source.is_like(b.source) => {
                let other = self.types.pointee(b.source).unwrap_or(b.source);
                !source.is_like(other) && self.derives_from(other, source)?
            }
            _ if first.is_like(second) => {
                is_pointer(a.target) && !a.target.is_like(b.target) && self.adds_qualifiers(a.target, b.target)
            }
            _ => self.types.is_class(first) && (second.is_like(Ty::VOID) || self.derives_from(first, second)?),
        })
    }

    fn compare_bindings(&self, a: &Sequence, b: &Sequence) -> Ordering {
        match (a.binding, b.binding) {
            (Some(Binding::Rvalue), Some(Binding::Lvalue)) => Ordering::Less,
            (Some(Binding::Lvalue), Some(Binding::Rvalue)) => Ordering::Greater,
            (Some(_), Some(_)) if a.target.is_like(b.target) => {
                a.target.covers(b.target).cmp(&b.target.covers(a.target))
            }
            _ => Ordering::Equal,
        }
    }

    /// Something of a declared type, for an operand that is never evaluated.
    pub(super) fn declval(&mut self, ty: Ty) -> Expr {
        match self.types[ty] {
            Shape::Void | Shape::Reference { .. } => self.result(ty, Node::Uninitialized),
            Shape::Function { .. } => self.lvalue(ty, Node::Uninitialized),
            _ => self.make(ty, Category::Xvalue, Node::Uninitialized),
        }
    }
}
