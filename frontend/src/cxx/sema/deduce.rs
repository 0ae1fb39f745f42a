//! Template argument deduction and partial ordering.
//!
//! To deduce, a type is parsed with a *hole* for each parameter, and the pattern that results is matched against a
//! real type. Whatever needs a hole's value becomes *opaque*, which is what C++ calls a non-deduced context. To order
//! two templates, the pattern of one is matched against that of the other, whose holes are then unique types.

use std::rc::Rc;

use smallvec::SmallVec;

use super::Sema;
use super::functions::Candidate;
use super::templates::{Deduced, hole_of};
use crate::cxx::failure::{Result, unless_ill_formed};
use crate::cxx::tree::{Expr, Node};
use crate::cxx::types::{Entity, Hole, Length, Shape, Ty};
use crate::cxx::value::{Val, Value};
use crate::unit::Param;

type Holes = SmallVec<[Hole; 4]>;

/// What a match has found so far.
#[derive(Clone, Default)]
pub struct Bindings {
    found: SmallVec<[(Hole, Entity); 4]>,
    /// The holes whose arguments are written, and so match anything.
    written: Holes,
    /// The packs whose elements are being matched.
    expanding: Holes,
}

impl Bindings {
    pub fn get(&self, hole: Hole) -> Option<Entity> {
        self.found.iter().find(|found| found.0 == hole).map(|found| found.1)
    }

    /// What was found for each parameter.
    pub fn arguments(&self, params: &[Param]) -> Deduced {
        params.iter().map(|param| self.get(hole_of(param))).collect()
    }

    /// Fills a hole, unless it already holds something else.
    fn fill(&mut self, hole: Hole, argument: Entity) -> bool {
        let Some(slot) = self.found.iter_mut().find(|found| found.0 == hole) else {
            self.found.extend((!self.written.contains(&hole)).then_some((hole, argument)));
            return true;
        };
        agreed(slot.1, argument).map(|agreed| slot.1 = agreed).is_some()
    }
}

/// What two deductions of one argument come to, if they agree.
fn agreed(earlier: Entity, later: Entity) -> Option<Entity> {
    match (earlier, later) {
        (Entity::Constant(LENGTH, a), Entity::Constant(_, b)) => (a == b).then_some(later),
        (Entity::Constant(own, a), Entity::Constant(other, b)) => {
            (a == b && (other == LENGTH || other.is_like(own))).then_some(earlier)
        }
        _ if earlier == later => Some(earlier),
        // A reference binds to any address space, so `min(in_gm, local)` has one type.
        (Entity::Type(a), Entity::Type(b)) if a.without(Ty::SPACES) == b.without(Ty::SPACES) => {
            Some(Entity::Type(a.without(Ty::SPACES)))
        }
        _ => None,
    }
}

/// How closely a type must match its pattern.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    Exact,
    /// Qualifiers may differ along a chain of pointers. Whether the argument converts is checked later.
    Loose,
}

impl Sema<'_> {
    fn find_holes(&self, entity: Entity, enters_expansions: bool) -> Holes {
        let (mut holes, mut waiting) = (Holes::new(), vec![entity]);
        while let Some(entity) = waiting.pop() {
            let (hole, inner, list) = match entity {
                _ if !self.types.is_dependent(entity) => continue,
                Entity::Expansion(_) if !enters_expansions => continue,
                Entity::Hole(hole) => (Some(hole), None, None),
                Entity::Pack(list) | Entity::Expansion(list) => (None, None, Some(list)),
                Entity::Type(ty) => match self.types[ty] {
                    Shape::Hole(hole) => (Some(hole), None, None),
                    Shape::Applied(hole, list) => (Some(hole), None, Some(list)),
                    Shape::Array(to, Length::Hole(hole)) => (Some(hole), Some(to), None),
                    Shape::Pointer(to) | Shape::Reference { to, .. } | Shape::Array(to, _) => (None, Some(to), None),
                    Shape::Function { returns, params, .. } => (None, Some(returns), Some(params)),
                    Shape::Class(class) => (None, None, Some(self.types.classes[class].arguments)),
                    _ => continue,
                },
                _ => continue,
            };
            holes.extend(hole.filter(|hole| !holes.contains(hole)));
            waiting.extend(
                inner.map(Entity::Type).into_iter().chain(list.iter().flat_map(|&list| self.types[list].to_vec())),
            );
        }
        holes
    }

    fn holes_in(&self, entity: Entity) -> Holes {
        self.find_holes(entity, true)
    }

    /// The packs that a `...` after this pattern expands. Those of an inner expansion are whole in each element.
    fn packs_in(&self, pattern: Entity) -> Holes {
        self.find_holes(pattern, false).into_iter().filter(|hole| hole.is_pack).collect()
    }

    /// Matches a list of template arguments or of parameters, in which an expansion takes all that are left.
    pub(super) fn match_lists(&mut self, patterns: &[Entity], actual: &[Entity], bindings: &mut Bindings) -> bool {
        for (index, &pattern) in patterns.iter().enumerate() {
            match (pattern, actual.get(index)) {
                (Entity::Expansion(_), _) if index + 1 < patterns.len() => return true,
                (Entity::Expansion(inner), _) => {
                    let (pattern, rest) = (self.types[inner][0], &actual[index..]);
                    let matched = self.match_each(pattern, rest.len(), bindings, |this, at, bindings| {
                        let one = if let Entity::Expansion(inner) = rest[at] { this.types[inner][0] } else { rest[at] };
                        Ok(this.match_entity(pattern, one, bindings))
                    });
                    return matches!(matched, Ok(true));
                }
                (_, None | Some(Entity::Expansion(_))) => return false,
                (_, Some(&one)) if !self.match_entity(pattern, one, bindings) => return false,
                _ => {}
            }
        }
        patterns.len() == actual.len()
    }

    /// Matches the pattern of an expansion `count` times, and gathers what its packs come to.
    fn match_each(
        &mut self,
        pattern: Entity,
        count: usize,
        bindings: &mut Bindings,
        mut match_one: impl FnMut(&mut Self, usize, &mut Bindings) -> Result<bool>,
    ) -> Result<bool> {
        let (packs, outer) = (self.packs_in(pattern), bindings.expanding.len());
        // An outer expansion deduces such a pack, and substitution checks this one.
        if packs.iter().any(|pack| bindings.expanding.contains(pack)) {
            return Ok(true);
        }
        bindings.expanding.extend_from_slice(&packs);
        let mut earlier = bindings.found.clone();
        earlier.retain(|found| packs.contains(&found.0));
        let mut elements = vec![Vec::new(); packs.len()];
        for at in 0..count {
            bindings.found.retain(|found| !packs.contains(&found.0));
            if !match_one(self, at, bindings)? {
                return Ok(false);
            }
            packs.iter().zip(&mut elements).for_each(|(&pack, elements)| elements.extend(bindings.get(pack)));
        }
        bindings.found.retain(|found| !packs.contains(&found.0));
        bindings.found.extend(earlier);
        bindings.expanding.truncate(outer);
        let mut whole = packs.into_iter().zip(elements).filter(|(_, elements)| elements.len() == count);
        Ok(whole.all(|(pack, elements)| self.fill_pack(pack, &elements, bindings)))
    }

    fn fill_pack(&mut self, pack: Hole, elements: &[Entity], bindings: &mut Bindings) -> bool {
        let Some(Entity::Pack(earlier)) = bindings.get(pack) else {
            return bindings.fill(pack, self.pack(elements));
        };
        let earlier = self.types[earlier].clone();
        let both: Option<Vec<_>> = earlier.iter().zip(elements).map(|(&a, &b)| agreed(a, b)).collect();
        bindings.found.retain(|found| found.0 != pack);
        earlier.len() == elements.len() && both.is_some_and(|both| bindings.fill(pack, self.pack(&both)))
    }

    fn match_entity(&mut self, pattern: Entity, actual: Entity, bindings: &mut Bindings) -> bool {
        match (pattern, actual) {
            (Entity::Type(pattern), Entity::Type(actual)) => self.match_type(pattern, actual, Fit::Exact, bindings),
            (Entity::Opaque(_), _) => true,
            (Entity::Hole(hole), _) => !matches!(actual, Entity::Type(_)) && bindings.fill(hole, actual),
            (Entity::Constant(a, x), Entity::Constant(b, y)) => x == y && (a == b || self.types.is_integral(a)),
            _ => pattern == actual,
        }
    }

    /// Fills the holes of a pattern from a type.
    pub(super) fn match_type(&mut self, pattern: Ty, actual: Ty, fit: Fit, bindings: &mut Bindings) -> bool {
        let lacks = pattern.qualifiers & !actual.qualifiers;
        let qualifiers_fit =
            if fit == Fit::Exact { pattern.qualifiers == actual.qualifiers } else { lacks & Ty::SPACES == 0 };
        self.depth += 1;
        let matches = vfjit_ir::with_stack(self.depth(), || match (self.types[pattern], self.types[actual]) {
            (Shape::Opaque(_), _) => true,
            (Shape::Hole(hole), _) => {
                (lacks == 0 || fit == Fit::Loose && qualifiers_fit)
                    && bindings.fill(hole, Entity::Type(actual.without(pattern.qualifiers)))
            }
            (Shape::Array(wanted, length), Shape::Array(element, count)) => {
                let fits = match (length, count) {
                    (Length::Hole(hole), Length::Of(count)) => bindings.fill(hole, length_argument(count)),
                    (Length::Hole(hole), Length::Hole(other)) => bindings.fill(hole, Entity::Hole(other)),
                    (Length::Opaque, _) => count != Length::Unstated,
                    _ => length == count,
                };
                fits && self.match_type(wanted.with(pattern.qualifiers), element.with(actual.qualifiers), fit, bindings)
            }
            _ if !qualifiers_fit => false,
            (Shape::Pointer(pattern), Shape::Pointer(actual)) => self.match_type(pattern, actual, fit, bindings),
            _ if !self.types.has_hole(pattern) => pattern.is_like(actual),
            (Shape::Reference { to: pattern, is_rvalue: a }, Shape::Reference { to: actual, is_rvalue: b }) => {
                a == b && self.match_type(pattern, actual, Fit::Exact, bindings)
            }
            (
                Shape::Function { returns: a, params, is_variadic: x },
                Shape::Function { returns: b, params: given, is_variadic: y },
            ) => {
                let (params, given) = (self.types[params].clone(), self.types[given].clone());
                x == y && self.match_type(a, b, Fit::Exact, bindings) && self.match_lists(&params, &given, bindings)
            }
            _ => match (self.as_application(pattern), self.as_application(actual)) {
                (Some((wanted, patterns)), Some((template, arguments))) => {
                    // `F<T>` also fits a class whose other arguments are its defaults, which substitution checks.
                    let may_omit = matches!(wanted, Entity::Hole(_))
                        && !self.types.has_hole(actual)
                        && !patterns.iter().any(|pattern| matches!(pattern, Entity::Expansion(_)));
                    let arguments = arguments.get(..patterns.len()).filter(|_| may_omit).unwrap_or(&arguments);
                    self.match_entity(wanted, template, bindings) && self.match_lists(&patterns, arguments, bindings)
                }
                _ => false,
            },
        });
        self.depth -= 1;
        matches
    }

    /// The template and the arguments of a type that is written with them.
    fn as_application(&self, ty: Ty) -> Option<(Entity, Rc<[Entity]>)> {
        match self.types[ty] {
            Shape::Applied(hole, arguments) => Some((Entity::Hole(hole), self.types[arguments].clone())),
            Shape::Class(class) => {
                let class = &self.types.classes[class];
                self.unit[class.decl].head?;
                Some((Entity::Template(class.decl, class.parent), self.types[class.arguments].clone()))
            }
            _ => None,
        }
    }

    /// Whether whatever matches `narrow` also matches `wide`.
    pub(super) fn covers(&mut self, wide: &[Entity], narrow: &[Entity]) -> bool {
        self.match_lists(wide, narrow, &mut Bindings::default())
    }

    /// Whether what is written may decide what a pattern deduces, as `I` picks the base that is a `Leaf<I, T>`.
    pub(super) fn needs_written(&self, pattern: Entity, template: &[Param], written: &Deduced) -> bool {
        let is_written = |hole: Hole| {
            !hole.is_pack
                && template.iter().zip(written).any(|(param, given)| given.is_some() && hole_of(param) == hole)
        };
        let Entity::Type(ty) = (if let Entity::Expansion(inner) = pattern { self.types[inner][0] } else { pattern })
        else {
            return false;
        };
        let ty = self.types.without_reference(ty);
        template.first().is_some_and(|first| is_written(hole_of(first)))
            && !matches!(self.types[self.types.pointee(ty).unwrap_or(ty)], Shape::Hole(_))
            && !self.holes_in(pattern).into_iter().all(is_written)
    }

    /// Deduces from the arguments of a call what `deduced` still lacks. Says whether they fit and agree.
    pub(super) fn deduce_from_call(
        &mut self,
        template: &[Param],
        patterns: &[Option<Entity>],
        arguments: &[Expr],
        deduced: &mut Deduced,
    ) -> Result<bool> {
        // A pack whose first elements are written may be deduced further.
        let given = |index: usize| deduced[index].filter(|_| !template[index].is_pack);
        let written =
            (0..template.len()).filter(|&index| given(index).is_some()).map(|index| hole_of(&template[index]));
        let mut bindings = Bindings { written: written.collect(), ..Bindings::default() };
        let prefix = template.iter().zip(&*deduced).find_map(|(param, &given)| match given {
            Some(Entity::Pack(pack)) => Some((hole_of(param), self.types[pack].clone())),
            _ => None,
        });
        let mut rest = arguments;
        for (index, &pattern) in patterns.iter().enumerate() {
            let fits = match pattern {
                Some(Entity::Expansion(inner)) if let Entity::Type(pattern) = self.types[inner][0] => {
                    let prefix =
                        prefix.as_ref().filter(|prefix| self.packs_in(Entity::Type(pattern)).contains(&prefix.0));
                    let fixed = prefix.map_or(0, |prefix| prefix.1.len());
                    let count = if index + 1 == patterns.len() { rest.len() } else { fixed.min(rest.len()) };
                    let taken = rest.split_off(..count).expect("there are so many");
                    count < fixed
                        || self.match_each(Entity::Type(pattern), count, &mut bindings, |this, at, bindings| {
                            match prefix {
                                Some((pack, written)) if at < fixed => Ok(bindings.fill(*pack, written[at])),
                                _ => this.deduce_from(pattern, taken[at], bindings),
                            }
                        })?
                }
                _ => match (pattern, rest.split_off_first()) {
                    (Some(Entity::Type(pattern)), Some(&argument)) => {
                        self.deduce_from(pattern, argument, &mut bindings)?
                    }
                    _ => true,
                },
            };
            if !fits {
                return Ok(false);
            }
        }
        if let Some((pack, written)) = prefix
            && let Some(Entity::Pack(found)) = bindings.get(pack)
            && !self.starts_with(&self.types[found].clone(), &written)?
        {
            return Ok(false);
        }
        deduced.iter_mut().zip(bindings.arguments(template)).for_each(|(slot, found)| *slot = found.or(*slot));
        self.deduce_from_values(template, deduced);
        Ok(true)
    }

    /// Whether the elements that are deduced for a pack start with those that are written.
    fn starts_with(&mut self, found: &[Entity], written: &[Entity]) -> Result<bool> {
        for (&found, &written) in found.iter().zip(written) {
            let written = match (found, written) {
                (Entity::Constant(ty, _), Entity::Value(value)) => self.converted_argument(value, ty)?,
                _ => written,
            };
            let agree = match (found, written) {
                (Entity::Constant(_, a), Entity::Constant(_, b)) => a == b,
                _ => agreed(found, written).is_some(),
            };
            if !agree {
                return Ok(false);
            }
        }
        Ok(found.len() >= written.len())
    }

    /// Whether a value that was deduced had to be converted to become the argument, which deduction does not allow.
    pub(super) fn is_converted(&self, written: Option<Entity>, deduced: Entity, argument: Entity) -> bool {
        match (deduced, argument) {
            (Entity::Constant(found, _), Entity::Constant(ty, _)) => {
                written.is_none() && found != ty && found != LENGTH
            }
            (Entity::Pack(found), Entity::Pack(arguments)) => {
                let fixed = if let Some(Entity::Pack(written)) = written { self.types[written].len() } else { 0 };
                let mut pairs = self.types[found].iter().zip(self.types[arguments].iter()).skip(fixed);
                pairs.any(|(&found, &argument)| self.is_converted(None, found, argument))
            }
            _ => false,
        }
    }

    fn deduce_from(&mut self, pattern: Ty, argument: Expr, bindings: &mut Bindings) -> Result<bool> {
        if self.holes_in(Entity::Type(pattern)).iter().all(|hole| bindings.written.contains(hole)) {
            return Ok(true);
        }
        let argument = match self.node(argument).clone() {
            Node::List(items) => {
                let Shape::Array(element, length) = self.types[self.types.without_reference(pattern)] else {
                    return Ok(true);
                };
                for item in items.iter() {
                    if !self.nested(|this| this.deduce_from(element, item.value, bindings))? {
                        return Ok(false);
                    }
                }
                return Ok(!matches!(length, Length::Hole(hole) if !bindings.fill(hole, length_argument(items.len()))));
            }
            Node::Functions(set) => {
                match unless_ill_formed(self.refuse_noexcept(set).and_then(|()| self.only_function(argument)))? {
                    Some(function) => function,
                    None => return self.deduce_from_overloads(pattern, set, bindings).map(|()| true),
                }
            }
            _ => argument,
        };
        let (pattern, actual) = match self.types[pattern] {
            Shape::Reference { to, is_rvalue: true } if argument.is_lvalue() && self.is_forwarding(to) => {
                (to, self.types.reference(argument.ty, false))
            }
            Shape::Reference { to, .. } => (to, argument.ty),
            _ => (pattern.unqualified(), self.types.decay(argument.ty)),
        };
        let before = bindings.clone();
        if self.match_type(pattern, actual, Fit::Loose, bindings) {
            return Ok(true);
        }
        let pointees = self.types.pointee(pattern).zip(self.types.pointee(actual));
        let (pattern, actual) = pointees.unwrap_or((pattern, actual));
        // Of the bases that match, one that another derives from gives way.
        let mut matched: Vec<(Ty, Bindings)> = Vec::new();
        for &(base, _) in
            self.as_application(pattern).map_or(Ok(Rc::default()), |_| self.ancestry(actual))?.iter().skip(1)
        {
            let mut tried = before.clone();
            let mut is_hidden = false;
            for (nearer, _) in &matched {
                is_hidden |= self.derives_from(*nearer, base)?;
            }
            if !is_hidden && self.match_type(pattern, base.with(actual.qualifiers), Fit::Loose, &mut tried) {
                matched.push((base, tried));
            }
        }
        if matched.is_empty() && self.as_application(pattern).is_some() {
            self.require_known_bases(actual)?;
        }
        Ok(matched.pop().filter(|_| matched.is_empty()).map(|only| *bindings = only.1).is_some())
    }

    /// Deduces from a set of functions, if none is a template and just one fits.
    fn deduce_from_overloads(&mut self, pattern: Ty, set: usize, bindings: &mut Bindings) -> Result<()> {
        let (set, mut fitting) = (self.overloads[set].clone(), Vec::new());
        if set.candidates.iter().any(|of| self.unit[of.decl].head.is_some()) {
            return Ok(());
        }
        for &of in &set.candidates {
            let (function, mut tried) = (self.apart(|this| this.instance(of, &[]))?, bindings.clone());
            let function = self.function_lvalue(set.name, &[function])?;
            if self.deduce_from(pattern, function, &mut tried)? && fitting.iter().all(|&(ty, _)| ty != function.ty) {
                fitting.push((function.ty, tried));
            }
        }
        if let [(_, only)] = &fitting[..] {
            bindings.clone_from(only);
        }
        Ok(())
    }

    /// Gives the `T` of `template <class T, T value>` the type of a value that was deduced.
    fn deduce_from_values(&self, template: &[Param], deduced: &mut Deduced) {
        for (index, param) in template.iter().enumerate() {
            let ty = Some(self.tokens()[param.start].symbol).filter(|_| param.end == param.start + 2);
            if let (Some(Entity::Constant(found, _)), Some(_)) = (deduced[index], ty)
                && let Some(slot) = template.iter().position(|other| other.name == ty)
            {
                deduced[slot].get_or_insert(Entity::Type(found.unqualified()));
            }
        }
    }

    /// The pattern that a parameter's type is matched against. A forwarding reference may collapse to any reference.
    pub(super) fn collapsed(&self, pattern: Entity, actual: Option<&Entity>) -> Entity {
        match (pattern, actual) {
            (Entity::Type(pattern), Some(&Entity::Type(actual)))
                if let Shape::Reference { to, is_rvalue: true } = self.types[pattern]
                    && self.is_forwarding(to)
                    && matches!(self.types[actual], Shape::Reference { is_rvalue: false, .. }) =>
            {
                Entity::Type(to)
            }
            _ => pattern,
        }
    }

    fn is_forwarding(&self, referent: Ty) -> bool {
        matches!(self.types[referent], Shape::Hole(hole) if referent.qualifiers == 0 && !self.is_of_guided_class(hole))
    }

    /// Whether the first function template is more specialized than the second, for a call with so many arguments.
    /// A method's object counts as an argument where the other is no method.
    pub(super) fn is_more_specialized(&mut self, pair: [(Candidate, usize); 2], count: usize) -> Result<bool> {
        let mut lists = [Vec::new(), Vec::new()];
        let mut has_pack = [false; 2];
        for (side, (candidate, skipped)) in pair.into_iter().enumerate() {
            let patterns = self.patterns(candidate)?;
            has_pack[side] = matches!(patterns.last(), Some(Ok(Entity::Expansion(_))));
            lists[side] = patterns.iter().skip(skipped).take(count).cloned().collect::<Result<_>>()?;
        }
        let declared = |this: &Self, entity| match entity {
            Entity::Expansion(inner) => this.types[inner][0],
            _ => entity,
        };
        let mut bare = lists.clone();
        for entity in bare.iter_mut().flatten() {
            if let Entity::Type(ty) = declared(self, *entity) {
                let ty = Entity::Type(self.types.without_reference(ty).without(Ty::CV));
                *entity = if matches!(entity, Entity::Expansion(_)) { self.expansion(ty) } else { ty };
            }
        }
        let (is_narrow, is_wide) = (self.covers(&bare[1], &bare[0]), self.covers(&bare[0], &bare[1]));
        if !is_narrow {
            return Ok(false);
        }
        // Between references to types that match both ways, `&` is narrower than `&&`, and `const` than none.
        let (mut wins, mut loses) = (!is_wide, false);
        for (index, (&a, &b)) in lists[0].iter().zip(&lists[1]).enumerate() {
            if let (Entity::Type(a), Entity::Type(b)) = (declared(self, a), declared(self, b))
                && let (Shape::Reference { to: a, is_rvalue: x }, Shape::Reference { to: b, is_rvalue: y }) =
                    (self.types[a], self.types[b])
                && self.covers(&bare[0][index..=index], &bare[1][index..=index])
                && self.covers(&bare[1][index..=index], &bare[0][index..=index])
            {
                wins |= if x == y { a.covers(b) && !b.covers(a) } else { y };
                loses |= if x == y { b.covers(a) && !a.covers(b) } else { x };
            }
        }
        Ok(!loses && (wins || !has_pack[0] && has_pack[1]))
    }

    pub(super) fn has_auto(&self, ty: Ty) -> bool {
        let inner = |&ty: &Ty| match self.types[ty] {
            Shape::Pointer(to) | Shape::Reference { to, .. } => Some(to),
            _ => None,
        };
        // Only aliases make a longer chain, and they hold no `auto`.
        let mut chain = std::iter::successors(Some(ty), inner).take(crate::limits::TEXT_NESTING);
        chain.any(|ty| ty.is_like(Ty::AUTO) || ty.is_like(Ty::DECLTYPE_AUTO))
    }

    /// The type that one with `auto` in it takes from the initializer that was just parsed.
    pub(super) fn deduce_auto(&mut self, ty: Ty, from: Expr) -> Result<Ty> {
        if !self.has_auto(ty) {
            return Ok(ty);
        }
        let from = match self.node(from) {
            _ if ty.is_like(Ty::DECLTYPE_AUTO) => return self.declared_type(from),
            Node::List(_) => return Err(self.unsupported("`std::initializer_list`")),
            Node::Functions(_) => self.only_function(from)?,
            _ => from,
        };
        match self.types[ty] {
            Shape::Reference { to, is_rvalue } => {
                let forwards = to == Ty::AUTO && from.is_lvalue();
                let to = self.replace_auto(to, from.ty)?;
                Ok(self.types.reference(to, is_rvalue && !forwards))
            }
            _ => {
                let from = self.types.decay(from.ty);
                self.replace_auto(ty, from)
            }
        }
    }

    fn replace_auto(&mut self, ty: Ty, from: Ty) -> Result<Ty> {
        match (self.types[ty], self.types[from]) {
            (Shape::Auto, _) => Ok(self.types.qualified(from, ty.qualifiers)),
            (Shape::Pointer(to), Shape::Pointer(pointee)) => {
                let to = self.replace_auto(to, pointee)?;
                Ok(self.types.pointer(to).with(ty.qualifiers | from.qualifiers))
            }
            _ => Err(self.invalid(format!("`{}` cannot be deduced from `{}`", self.show(ty), self.show(from)))),
        }
    }
}

/// The type of a length that is deduced. Unlike a template argument, it fits a parameter of any integer type.
pub const LENGTH: Ty = Ty::SIZE.with(Ty::CONST);

fn length_argument(length: usize) -> Entity {
    Entity::Constant(LENGTH, Value::Scalar(Val::Known(length as i64)))
}
