//! Overload resolution.

use std::cmp::Ordering;
use std::rc::Rc;

use smallvec::SmallVec;
use vfjit_ir::Code;

use super::Sema;
use super::functions::Candidate;
use super::lookup::Found;
use super::sequence::{Sequence, Users};
use crate::cxx::failure::{Cause, Failure, Result, defer};
use crate::cxx::tree::{Expr, FunctionId, Node};
use crate::cxx::types::{Entity, Shape, Ty};
use crate::lex::{Kind, Symbol};
use crate::unit::{Access, DeclKind, Pos, Takes};

/// The functions that a name may call.
#[derive(Clone)]
pub struct Overloads {
    pub name: Symbol,
    pub candidates: Found,
    /// The template arguments that are written.
    pub explicit: Option<Rc<[Entity]>>,
    /// The class that they were found in.
    pub class: Option<Ty>,
    /// The access of the `using` that brings some of them into that class.
    pub used: Option<Access>,
    /// The object before `.`.
    pub object: Option<Expr>,
    /// Where its name stands, if it has no qualifier.
    pub unqualified: Option<Pos>,
}

impl Overloads {
    pub fn new(name: Symbol, candidates: Found) -> Overloads {
        Overloads { name, candidates, explicit: None, class: None, used: None, object: None, unqualified: None }
    }
}

/// A function that takes the arguments.
pub struct Viable {
    /// `None` for a built-in operator.
    pub of: Option<Candidate>,
    /// A failure if it is not understood, in which case it is taken to fit as well as can be.
    pub function: Result<Option<FunctionId>>,
    /// For any object and then each argument. `None` is neither better nor worse than any other.
    pub sequences: SmallVec<[Option<Sequence>; 6]>,
    /// From the result of a conversion function to what is wanted.
    pub second: Option<Sequence>,
}

/// Why a candidate that takes so many arguments was passed over.
pub enum Rejection {
    Substitution(Box<Failure>),
    Argument(Expr, Ty),
}

/// The candidates of one call that have been looked at.
#[derive(Default)]
pub struct Contest {
    pub viable: Vec<Viable>,
    pub rejections: Vec<Rejection>,
}

impl Contest {
    fn reject(&mut self, reason: Rejection) -> Result<()> {
        self.rejections.push(reason);
        Ok(())
    }
}

#[expect(clippy::large_enum_variant, reason = "the large one is the usual one")]
pub enum Outcome {
    Best(Viable),
    None(Vec<Rejection>),
    Ambiguous([Option<Candidate>; 2]),
}

impl Sema<'_> {
    pub(super) fn add_overloads(&mut self, overloads: Overloads) -> Entity {
        self.overloads.push(overloads);
        Entity::Functions(self.overloads.len() - 1)
    }

    pub fn overloads(&self, set: usize) -> &Overloads {
        &self.overloads[set]
    }

    /// Enters each function of a set that takes the arguments. `users` holds for the first of them.
    pub(super) fn enter(
        &mut self,
        contest: &mut Contest,
        set: &Overloads,
        arguments: &[Expr],
        users: Users,
    ) -> Result<()> {
        self.require_all_of(set.name)?;
        for &candidate in &set.candidates {
            self.require_signature(candidate.decl)?;
            self.refuse_initializer_list(candidate, arguments)?;
            let params = self.params(self.syntax(candidate.decl).params);
            let defaulted = params.iter().position(|param| param.default.is_some()).unwrap_or(params.len());
            let is_needed = |param: &crate::unit::Param| {
                param.default.is_none() && !param.is_pack && param.takes != Takes::Anything
            };
            if (arguments.len() <= defaulted || set.candidates.len() == 1)
                && params.iter().skip(defaulted.max(arguments.len())).any(is_needed)
            {
                return Err(self.unsupported("a default argument before a parameter that shows none"));
            }
            let is_open = params.iter().any(|param| param.is_pack || param.takes == Takes::Anything);
            let needed = params.iter().filter(|param| is_needed(param));
            if arguments.len() >= needed.count() && (is_open || arguments.len() <= params.len()) {
                self.nested(|this| this.enter_one(contest, candidate, set, arguments, users))?;
            } else if arguments.len() < params.len() && !self.is_definition(candidate.decl) {
                self.refuse_later_defaults(candidate, arguments.len())?;
            }
        }
        Ok(())
    }

    /// Fails if a definition that stands elsewhere gives the default arguments that a call lacks.
    fn refuse_later_defaults(&mut self, of: Candidate, count: usize) -> Result<()> {
        for other in self.out_of_line(of)? {
            if let DeclKind::Function(function) = self.unit[other.decl].kind
                && self.params(function.params).iter().skip(count).any(|param| param.default.is_some())
            {
                return Err(self.unsupported("a default argument that only a definition gives"));
            }
        }
        Ok(())
    }

    /// Fails if a function takes a braced list as a `std::initializer_list`, which beats any other way to take it.
    pub(super) fn refuse_initializer_list(&mut self, of: Candidate, arguments: &[Expr]) -> Result<()> {
        let is_list = |this: &Self, argument| matches!(this.node(argument), Node::List(_));
        if self.unit[of.decl].is_built_in || !arguments.iter().any(|&argument| is_list(self, argument)) {
            return Ok(());
        }
        for (pattern, &argument) in defer(self.patterns(of))?.unwrap_or_default().iter().zip(arguments) {
            if let Err(failure) = pattern
                && let Cause::Unknown(name) = failure.cause
                && self.text(name) == "initializer_list"
                && is_list(self, argument)
            {
                return Err(self.unsupported("`std::initializer_list`"));
            }
        }
        Ok(())
    }

    fn enter_one(
        &mut self,
        contest: &mut Contest,
        of: Candidate,
        set: &Overloads,
        arguments: &[Expr],
        users: Users,
    ) -> Result<()> {
        let is_template = !self.template_params(of.decl).is_empty();
        let deduced = match is_template {
            true => self.substituting(|this| this.deduced_instance(of, set, arguments)),
            false if set.explicit.is_some() => return Ok(()),
            false => self.apart(|this| this.instance(of, &[])).map(Some),
        };
        let function = match defer(deduced)? {
            Ok(None) => return Ok(()),
            Ok(Some(function)) => function,
            Err(failure) if failure.is_soft => return contest.reject(Rejection::Substitution(failure)),
            Err(failure) => return self.enter_unknown(contest, of, arguments, failure),
        };
        let (params, is_variadic) = (self.functions[function].params.clone(), self.functions[function].is_variadic);
        let lacks_argument = params.iter().skip(arguments.len()).any(|param| param.syntax.default.is_none());
        if lacks_argument || arguments.len() > params.len() && !is_variadic || self.is_ignored(function)? {
            return Ok(());
        }
        if arguments.len() == 1 && self.is_inherited_copy(function, set)? {
            return Ok(());
        }
        let mut viable =
            Viable { of: Some(of), function: Ok(Some(function)), sequences: SmallVec::new(), second: None };
        if self.functions[function].class.is_some() && !self.is_named(function, Kind::Constructor) {
            let Some(sequence) = self.object_sequence(function, set)? else { return Ok(()) };
            viable.sequences.push(sequence);
        }
        for (index, &argument) in arguments.iter().enumerate() {
            viable.sequences.push(match params.get(index).map(|param| param.ty.clone()) {
                None => Some(Sequence::ELLIPSIS),
                Some(Ok(ty)) => match self.sequence(
                    argument,
                    ty,
                    if index == 0 { users.for_parameter(self, function, ty) } else { Users::Implicit },
                )? {
                    None => return contest.reject(Rejection::Argument(argument, ty)),
                    sequence => sequence,
                },
                Some(Err(failure)) => {
                    viable.function = Err(failure.hard());
                    Some(Sequence::identity(argument.ty))
                }
            });
        }
        contest.viable.push(viable);
        Ok(())
    }

    /// Whether a constructor is inherited, and takes a reference to its own class, the heir, or one between them.
    fn is_inherited_copy(&mut self, function: FunctionId, set: &Overloads) -> Result<bool> {
        let data = &self.functions[function];
        let referent = data.params.first().and_then(|param| self.types.referent(*param.ty.as_ref().ok()?));
        let (Some(base), Some(heir), Some(referent)) = (data.class, set.class, referent) else { return Ok(false) };
        Ok(!base.is_like(heir)
            && self.is_named(function, Kind::Constructor)
            && self.derives_from(heir, referent)?
            && self.derives_from(referent, base)?)
    }

    /// Enters a template that is not understood, unless a parameter that is rules it out.
    fn enter_unknown(
        &mut self,
        contest: &mut Contest,
        of: Candidate,
        arguments: &[Expr],
        failure: Box<Failure>,
    ) -> Result<()> {
        for (pattern, &argument) in defer(self.patterns(of))?.unwrap_or_default().iter().zip(arguments) {
            match *pattern {
                Ok(Entity::Expansion(_)) => break,
                Ok(Entity::Type(ty))
                    if !self.types.has_hole(ty) && self.sequence(argument, ty, Users::Implicit)?.is_none() =>
                {
                    return Ok(());
                }
                _ => {}
            }
        }
        let has_object = self.envs.class(of.env).is_some() && self.unit[of.decl].name != Kind::Constructor.symbol();
        let sequences = arguments.iter().map(|argument| Some(Sequence::identity(argument.ty)));
        let sequences = has_object.then_some(None).into_iter().chain(sequences).collect();
        contest.viable.push(Viable { of: Some(of), function: Err(failure), sequences, second: None });
        Ok(())
    }

    /// The instance of a function template for a call, unless deduction fails.
    fn deduced_instance(&mut self, of: Candidate, set: &Overloads, arguments: &[Expr]) -> Result<Option<FunctionId>> {
        let template = self.template_params(of.decl);
        let Some(mut deduced) = self.spread(&template, set.explicit.as_deref().unwrap_or_default()) else {
            return Ok(None);
        };
        let written: SmallVec<[_; 8]> = SmallVec::from_slice(&deduced);
        if deduced.contains(&None) || template.iter().any(|param| param.is_pack) {
            let patterns = self.patterns(of)?;
            let mut understood: SmallVec<[_; 8]> =
                patterns.iter().map(|pattern| pattern.as_ref().ok().copied()).collect();
            if understood.iter().flatten().any(|&pattern| self.needs_written(pattern, &template, &deduced)) {
                // One that cannot be substituted fails again in the instance.
                for (pattern, given) in understood.iter_mut().zip(self.patterns_given(of, &deduced)?.iter()) {
                    *pattern = given.as_ref().ok().copied().or(*pattern);
                }
            }
            if !self.deduce_from_call(&template, &understood, arguments, &mut deduced)? {
                return Ok(None);
            }
            patterns.iter().try_for_each(|pattern| pattern.clone().map(drop).map_err(|failure| failure.hard()))?;
        }
        let function = self.well_formed_instance(of, &deduced)?;
        let is_converted =
            written.into_iter().zip(deduced).zip(self.types[self.functions[function].arguments].iter()).any(
                |((written, deduced), &argument)| {
                    deduced.is_some_and(|found| self.is_converted(written, found, argument))
                },
            );
        Ok((!is_converted).then_some(function))
    }

    /// An instance whose parameters and result can all be substituted.
    pub(super) fn well_formed_instance(&mut self, of: Candidate, deduced: &[Option<Entity>]) -> Result<FunctionId> {
        let function = self.substituting(|this| this.instance(of, deduced))?;
        let data = &self.functions[function];
        let mut failures =
            data.params.iter().map(|param| &param.ty).chain([&data.returns]).filter_map(|ty| ty.as_ref().err());
        match failures.clone().find(|failure| failure.is_soft).or(failures.next()) {
            Some(failure) => Err(failure.clone()),
            None => Ok(function),
        }
    }

    /// The winner among the functions that were entered. It fails if one that is not understood might win.
    pub(super) fn decide(&mut self, Contest { mut viable, rejections }: Contest) -> Result<Outcome> {
        if viable.is_empty() {
            return Ok(Outcome::None(rejections));
        }
        let mut best = 0;
        for other in 1..viable.len() {
            if self.is_better(&viable[other], &viable[best])? {
                best = other;
            }
        }
        let winner = viable.remove(best);
        let function = winner.function.clone()?;
        for other in viable {
            if !self.is_better(&winner, &other)? {
                let is_redeclaration = match (function, other.function?, winner.of.zip(other.of)) {
                    // Some calls of the API are in two namespaces.
                    (Some(a), Some(b), _) if [a, b].iter().all(|&one| self.row_of(one).is_some()) => {
                        self.is_same_function(a, b)?
                    }
                    (Some(a), Some(b), Some((x, y))) => {
                        let is_one = x == y || self.share_scope(x, y) && self.is_redeclaration(a, b)?;
                        if !is_one && [x, y].iter().all(|of| self.has_c_linkage(of.decl)) {
                            return Err(self.unsupported("an `extern \"C\"` function that two namespaces declare"));
                        }
                        is_one
                    }
                    _ => false,
                };
                if !is_redeclaration {
                    return Ok(Outcome::Ambiguous([winner.of, other.of]));
                }
            }
        }
        Ok(Outcome::Best(winner))
    }

    /// Whether two functions belong to one class or namespace. A friend belongs to the namespace around its class.
    fn share_scope(&self, a: Candidate, b: Candidate) -> bool {
        let namespace =
            |of: Candidate| self.envs.class(of.env).is_none().then(|| self.envs.enclosing_namespace(of.env));
        a.env == b.env || namespace(a).is_some() && namespace(a) == namespace(b)
    }

    pub(crate) fn is_redeclaration(&mut self, a: FunctionId, b: FunctionId) -> Result<bool> {
        let are_defined = [a, b].iter().all(|&function| self.is_definition(self.functions[function].of.decl));
        Ok(!are_defined && self.is_same_function(a, b)?)
    }

    /// Whether the arguments fit the first function better than the second. `None` if they fit both alike.
    pub(super) fn has_better_sequences(&mut self, a: &Viable, b: &Viable) -> Result<Option<bool>> {
        let mut wins = false;
        for pair in a.sequences.iter().zip(&b.sequences) {
            if let (Some(a), Some(b)) = pair {
                match self.compare(a, b)? {
                    Ordering::Greater => return Ok(Some(false)),
                    order => wins |= order == Ordering::Less,
                }
            }
        }
        Ok(wins.then_some(true))
    }

    pub(super) fn is_better(&mut self, a: &Viable, b: &Viable) -> Result<bool> {
        if let Some(is_better) = self.has_better_sequences(a, b)? {
            return Ok(is_better);
        }
        if let (Some(a), Some(b)) = (&a.second, &b.second)
            && let order @ (Ordering::Less | Ordering::Greater) = self.compare(a, b)?
        {
            return Ok(order == Ordering::Less);
        }
        let mut is_template = |viable: &Viable| viable.of.is_some_and(|of| !self.template_params(of.decl).is_empty());
        let templates = [is_template(a), is_template(b)];
        let (Some(first), Some(second)) = (a.of, b.of) else {
            // An operator that takes enums by value takes the place of the built-in one.
            let is_enum = |ty: &Result<Ty>| ty.as_ref().is_ok_and(|&ty| matches!(self.types[ty], Shape::Enum(_)));
            let replaces = matches!(a.function, Ok(Some(own)) if self.functions[own].params.iter().all(|param| is_enum(&param.ty)));
            return Ok(if a.of.is_some() { !templates[0] && replaces } else { templates[1] });
        };
        if templates[0] != templates[1] {
            return Ok(templates[1]);
        }
        let (&Ok(Some(x)), &Ok(Some(y))) = (&a.function, &b.function) else { return Ok(false) };
        if templates[0] && self.is_named(x, Kind::Operator) && self.is_named(y, Kind::Operator) {
            let [first, second] = [self.result_pattern(first)?, self.result_pattern(second)?]
                .map(|ty| Vec::from_iter(ty.map(Entity::Type)));
            return Ok(self.covers(&second, &first) && !self.covers(&first, &second));
        }
        if templates[0] {
            let is_method = [x, y].map(|function| {
                self.functions[function].class.is_some() && !self.is_named(function, Kind::Constructor)
            });
            let count = a.sequences.len().saturating_sub(usize::from(is_method.contains(&true)));
            let pair =
                [(first, usize::from(is_method == [false, true])), (second, usize::from(is_method == [true, false]))];
            if self.is_more_specialized(pair, count)? {
                return Ok(true);
            } else if self.is_more_specialized([pair[1], pair[0]], count)? {
                return Ok(false);
            }
        }
        // A member hides one that `using` brings from a base, and the user's definition stands for the prelude's.
        Ok(match (self.functions[x].class, self.functions[y].class) {
            (Some(own), Some(other)) if own != other => {
                let [first, second] = [x, y].map(|function| {
                    self.functions[function]
                        .params
                        .iter()
                        .take(a.sequences.len())
                        .map(|param| param.ty.clone().ok().map(Ty::unqualified))
                });
                // Constructors are compared only in the parameters that the call gives.
                let are_alike = self.is_named(x, Kind::Constructor) && first.eq(second)
                    || self.functions[x].takes_the_same(&self.functions[y]);
                are_alike && self.derives_from(own, other)?
            }
            (None, None) => {
                let [own, other] =
                    [first, second].map(|of| (self.unit[of.decl].is_built_in, self.unit[of.decl].is_high_level));
                own < other
            }
            _ => false,
        })
    }

    /// The function that a call means.
    pub(super) fn resolve(&mut self, set: &Overloads, arguments: &[Expr], users: Users) -> Result<Viable> {
        let mut contest = Contest::default();
        self.enter(&mut contest, set, arguments, users)?;
        match self.decide(contest)? {
            Outcome::Best(viable) => Ok(viable),
            Outcome::None(rejections) => Err(self.no_match(set, arguments, rejections)),
            Outcome::Ambiguous(both) => Err(self.ambiguity(set.name, both)),
        }
    }

    pub(super) fn ambiguity(&self, name: Symbol, both: [Option<Candidate>; 2]) -> Box<Failure> {
        let places = both
            .map(|of| of.map_or(" that is built in".to_owned(), |of| self.whereabouts(" at", self.unit[of.decl].at)));
        let name = self.text(name);
        self.fail_here(Code::Invalid, format!("this call fits both `{name}`{} and `{name}`{}", places[0], places[1]))
    }

    fn no_match(&self, set: &Overloads, arguments: &[Expr], rejections: Vec<Rejection>) -> Box<Failure> {
        let declarations = set.candidates.iter().map(|candidate| (&self.unit[candidate.decl], candidate.env));
        let mut built_in = declarations.filter(|(decl, _)| decl.is_built_in && !self.is_implicit(decl));
        let library = built_in.next().and_then(|(decl, env)| match decl.scope {
            // The compiler's intrinsics have more forms than the prelude.
            crate::unit::Scope::GLOBAL => Some(crate::prelude::Library::Vendor),
            _ => self.library_of(self.envs.enclosing_namespace(env)),
        });
        let class_name =
            |ty| self.types.class(ty).map_or("", |class| self.text(self.unit[self.types.classes[class].decl].name));
        let argument_names = arguments.iter().map(|argument| match self.types[argument.ty] {
            Shape::Mask => crate::prelude::primitive_name(Ty::MASK),
            _ => class_name(argument.ty),
        });
        let may_exist = library.is_some() && !crate::api::has_every_form(self.text(set.name), argument_names);
        let (code, which) = if may_exist { (Code::Unsupported, "modelled form") } else { (Code::Invalid, "form") };
        // Compilers get more out of a set of overloads, by deduction and by its namespaces.
        let is_set = |argument: &Expr| matches!(*self.node(*argument), Node::Functions(set) if self.overloads[set].candidates.len() > 1);
        let code = if arguments.iter().any(is_set) { Code::Unsupported } else { code };
        let name = self.text(set.name).to_owned() + &self.show_arguments(set.explicit.as_deref().unwrap_or_default());
        let types: Vec<_> = arguments.iter().map(|argument| self.show(argument.ty)).collect();
        let mut failure = self.fail_here(code, format!("no {which} of `{name}` takes ({})", types.join(", ")));
        failure.notes.extend(self.more_forms(set.name).filter(|_| may_exist));
        failure.is_soft = !may_exist || library == Some(crate::prelude::Library::Standard);
        match &rejections[..] {
            [Rejection::Substitution(reason)] => failure.notes.push(reason.message.clone()),
            &[Rejection::Argument(from, to)] => failure.notes.push(self.mismatch(from, to).message),
            _ => {}
        }
        failure
    }
}
