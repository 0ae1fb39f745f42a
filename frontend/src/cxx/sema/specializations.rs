//! The choice among the specializations of a template. Each is analysed once, and explicit ones are found by a hash.

use rustc_hash::FxHashMap;

use super::Sema;
use super::deduce::Bindings;
use super::functions::Candidate;
use super::overload::Overloads;
use crate::cxx::failure::{Failure, Result, defer, unless_ill_formed};
use crate::cxx::tree::FunctionId;
use crate::cxx::types::{Entity, List};
use crate::lex::Kind;
use crate::unit::DeclKind;

/// The specializations of one template.
#[derive(Default)]
pub struct Specializations {
    /// Those that are still to be analysed, the last first. Analysing one may need those before it.
    waiting: Vec<Candidate>,
    explicit: FxHashMap<List, Candidate>,
    partial: Vec<(Candidate, List)>,
    functions: FxHashMap<FunctionId, FunctionId>,
    /// The arguments of those that are not understood, as far as they are, and why.
    unreadable: Vec<(Vec<Entity>, Box<Failure>)>,
}

impl Sema<'_> {
    /// Analyses the specializations of a template that have not been.
    fn index_specializations(&mut self, primary: Candidate) -> Result<()> {
        self.require_all_of(self.unit[primary.decl].name)?;
        if !self.definitions.specializations.contains_key(&primary) {
            let waiting = self.specializing(primary)?.into_iter().rev().collect();
            self.definitions
                .specializations
                .entry(primary)
                .or_insert(Specializations { waiting, ..Default::default() });
        }
        while let Some(special) = self.specializations_of(primary).waiting.pop() {
            let added = self.apart(|this| match this.unit[special.decl].kind {
                DeclKind::Unreadable => Err(this.not_understood(special.decl)),
                _ if let Err(doubt) = this.require_signature(special.decl) => Err(doubt),
                DeclKind::Function(_) => this.add_function_specialization(primary, special),
                _ => this.add_specialization(primary, special),
            });
            if let Err(failure) = defer(added)? {
                let arguments = self.readable_arguments(special)?;
                let failure = failure.within(|| "it is in a specialization that may be the one to use".to_owned());
                self.specializations_of(primary).unreadable.push((arguments, failure));
            }
        }
        Ok(())
    }

    fn specializations_of(&mut self, primary: Candidate) -> &mut Specializations {
        self.definitions.specializations.entry(primary).or_default()
    }

    fn add_specialization(&mut self, primary: Candidate, special: Candidate) -> Result<()> {
        let pattern = self.pattern_of(primary, special)?;
        let (is_explicit, is_definition) =
            (self.template_params(special.decl).is_empty(), self.is_definition(special.decl));
        if is_explicit {
            let slot = self.specializations_of(primary).explicit.entry(pattern).or_insert(special);
            *slot = if is_definition { special } else { *slot };
        } else {
            self.specializations_of(primary).partial.push((special, pattern));
        }
        Ok(())
    }

    /// The arguments that a template or a specialization of it is declared for, with holes for its own parameters.
    pub(super) fn pattern_of(&mut self, primary: Candidate, special: Candidate) -> Result<List> {
        let params = self.template_params(special.decl);
        let Some(open) = self.unit[special.decl].pattern else {
            let holes = self.holes(&params).into_iter().zip(params.iter());
            let holes: Vec<_> =
                holes.map(|(hole, param)| if param.is_pack { self.expansion(hole) } else { hole }).collect();
            return Ok(self.types.list(&holes));
        };
        let holes = self.bind_holes(&params, self.written_in(special));
        self.visit(open, holes, |this| {
            let written = this.template_arguments()?;
            Ok(this.normalize(primary, &written)?.1)
        })
    }

    /// Those arguments of a specialization that are types and are understood. The others are opaque.
    fn readable_arguments(&mut self, special: Candidate) -> Result<Vec<Entity>> {
        if matches!(self.unit[special.decl].kind, DeclKind::Unreadable) || self.require_signature(special.decl).is_err()
        {
            return Ok(Vec::new());
        }
        let (mut arguments, params) = (Vec::new(), self.template_params(special.decl));
        let holes = self.bind_holes(&params, self.written_in(special));
        for item in self.unit[special.decl].pattern.map(|open| self.params(open)).unwrap_or_default().iter() {
            arguments.push(match defer(self.visit(item.start, holes, Self::template_argument))? {
                _ if self.tokens().kind(item.end - 1) == Kind::Ellipsis => break,
                Ok(argument @ Entity::Type(_)) => argument,
                _ => Entity::Opaque(item.start),
            });
        }
        Ok(arguments)
    }

    /// Fails if a specialization that is not understood may be meant for these arguments.
    fn refuse_unreadable(&mut self, primary: Candidate, arguments: &[Entity]) -> Result<()> {
        for (patterns, failure) in self.specializations_of(primary).unreadable.clone() {
            if self.covers(&patterns, &arguments[..patterns.len().min(arguments.len())]) {
                return Err(failure);
            }
        }
        Ok(())
    }

    /// Fails for a built-in `is_x_v` if the source specializes `is_x` for it. Libraries differ in what follows that.
    fn refuse_specialized_trait(&mut self, variable: Candidate, list: List) -> Result<()> {
        let decl = self.unit[variable.decl];
        let name = self.text(decl.name).strip_suffix("_v").filter(|name| decl.is_built_in && name.starts_with("is_"));
        let Some(name) = name.map(str::to_owned) else { return Ok(()) };
        let symbol = self.unit.sources.symbols.intern(&name);
        if self.unit.redeclarations(symbol).iter().all(|&other| self.unit[other].is_built_in) {
            return Ok(());
        }
        let Some(&class) = self.unit.declared(decl.scope, symbol).first() else { return Ok(()) };
        match self.specialization(Candidate { decl: class, ..variable }, list)? {
            Some(special) if !self.unit[special.decl].is_built_in => {
                Err(self.unsupported(format!("a trait that depends on the source's specialization of `{name}`")))
            }
            _ => Ok(()),
        }
    }

    /// The specialization of a class or variable template for some arguments, with its parameters bound.
    pub(super) fn specialization(&mut self, primary: Candidate, list: List) -> Result<Option<Candidate>> {
        self.refuse_specialized_trait(primary, list)?;
        self.index_specializations(primary)?;
        if let Some(&explicit) = self.specializations_of(primary).explicit.get(&list) {
            return Ok(Some(explicit));
        }
        let (arguments, mut matching) = (self.types[list].clone(), Vec::new());
        self.refuse_unreadable(primary, &arguments)?;
        for (partial, pattern) in self.specializations_of(primary).partial.clone() {
            let (pattern, mut bindings) = (self.types[pattern].clone(), Bindings::default());
            self.spend(1)?;
            if self.match_lists(&pattern, &arguments, &mut bindings) {
                let bound = self.substituting(|this| this.bind_partial(primary, partial, &bindings, list));
                matching.extend(unless_ill_formed(bound)?.flatten().map(|bound| (bound, pattern)));
            }
        }
        // A definition comes before any declaration of the same specialization.
        matching.sort_by_key(|(bound, _)| !self.is_definition(bound.decl));
        let is_best = |this: &mut Self, pattern: &[Entity]| matching.iter().all(|other| this.covers(&other.1, pattern));
        match matching.iter().find(|(_, pattern)| is_best(self, pattern)) {
            Some(best) => Ok(Some(best.0)),
            None if matching.is_empty() => Ok(None),
            None => {
                Err(self
                    .invalid(format!("several specializations of `{}` fit", self.text(self.unit[primary.decl].name))))
            }
        }
    }

    /// Binds what was deduced, and checks what was not by putting the arguments back in.
    fn bind_partial(
        &mut self,
        primary: Candidate,
        partial: Candidate,
        bindings: &Bindings,
        arguments: List,
    ) -> Result<Option<Candidate>> {
        let params = self.template_params(partial.decl);
        let deduced = bindings.arguments(&params);
        if params.iter().zip(&deduced).any(|(param, found)| found.is_none() && !param.is_pack) {
            return Err(self.unsupported("deducing a type from the type of a template argument"));
        }
        let open = self.unit[partial.decl].pattern.expect("it is a specialization");
        let (env, bound) = self.bind_params(Candidate { env: self.written_in(partial), ..partial }, &deduced)?;
        let again = self.visit(open, env, |this| {
            let written = this.template_arguments()?;
            Ok(this.normalize(primary, &written)?.1)
        })?;
        Ok((again == arguments).then(|| Candidate { env: self.bind_each(&params, &bound, partial.env), ..partial }))
    }

    fn add_function_specialization(&mut self, primary: Candidate, special: Candidate) -> Result<()> {
        if !self.is_definition(special.decl) {
            return Ok(());
        }
        let (decl, function) = (self.unit[special.decl], self.instance(special, &[])?);
        let explicit = decl.pattern.map(|open| self.visit(open, self.written_in(special), Self::template_arguments));
        let namesakes = self.unit.declared(self.unit[primary.decl].scope, decl.name).iter();
        let is_alike = |other: &&crate::unit::DeclId| {
            let own = self.syntax(special.decl);
            let is_earlier = self.unit.precedes(self.unit[**other].at, decl.at) || self.unit[**other].is_built_in;
            is_earlier
                && matches!(self.unit[**other].kind, DeclKind::Function(other) if (other.qualifiers, other.reference) == (own.qualifiers, own.reference))
        };
        let candidates = namesakes.filter(is_alike).map(|&decl| Candidate { decl, ..primary }).collect();
        let explicit = Some(explicit.transpose()?.unwrap_or_default().into());
        let signature = self.declared_signature(function)?;
        let instances =
            self.with_signature(&Overloads { explicit, ..Overloads::new(decl.name, candidates) }, signature)?;
        if instances.is_empty() {
            return Err(self.not_understood(special.decl));
        }
        for instance in instances {
            self.specializations_of(primary).functions.insert(instance, function);
        }
        Ok(())
    }

    /// The explicit specialization that stands for an instance of a function template.
    pub(super) fn function_specialization(&mut self, function: FunctionId) -> Result<Option<FunctionId>> {
        let (primary, arguments) = (self.functions[function].of, self.functions[function].arguments);
        self.require_all_of(self.unit[primary.decl].name)?;
        if self.unit.redeclarations(self.unit[primary.decl].name).is_empty() {
            return Ok(None);
        }
        self.index_specializations(primary)?;
        if let Some(&special) = self.specializations_of(primary).functions.get(&function) {
            return Ok(Some(special));
        }
        let arguments = self.types[arguments].clone();
        let arguments = self.flatten(&arguments);
        self.refuse_unreadable(primary, &self.types[arguments].clone()).map(|()| None)
    }
}
