//! Deduces the arguments of a class template from an initializer.

use super::Sema;
use super::functions::Candidate;
use super::initialize::Init;
use super::overload::{Contest, Outcome, Overloads, Viable};
use super::scopes::EnvKind;
use super::sequence::Users;
use crate::cxx::failure::{Result, unless_ill_formed};
use crate::cxx::tree::{Expr, Node};
use crate::cxx::types::{Entity, Hole, Ty};
use crate::lex::Kind;
use crate::unit::{DeclKind, Pos};

/// A way to deduce, with the class that it leads to.
struct Guide {
    viable: Viable,
    class: Ty,
    is_written: bool,
}

impl Sema<'_> {
    /// Whether a hole is a parameter of the class that is being deduced, and so makes no forwarding reference.
    pub(super) fn is_of_guided_class(&self, hole: Hole) -> bool {
        self.templates.guided.as_ref().is_some_and(|head| head.contains(&(hole.at as Pos)))
    }

    pub(super) fn deduce_class(&mut self, template: Candidate, init: &Init) -> Result<Ty> {
        let (arguments, may_be_explicit) = match init {
            Init::Default => (Vec::new(), true),
            Init::Direct(arguments) => (arguments.clone(), true),
            &(Init::Copy(from) | Init::List(from)) => match self.node(from) {
                Node::List(items) => (items.iter().map(|item| item.value).collect(), true),
                _ => (vec![from], false),
            },
        };
        let mut guides = self.written_guides(template, &arguments, may_be_explicit)?;
        // A copy is of the same class, unless a guide says otherwise.
        if let &[only] = &arguments[..]
            && self.template_named(only.ty, self.unit[template.decl].name)
                == Some(Entity::Template(template.decl, template.env))
        {
            let mut specific = Vec::new();
            for guide in guides {
                specific.extend(self.takes_class(&guide)?.then_some(guide));
            }
            if specific.is_empty() && !self.unit[template.decl].is_built_in {
                for guide in self.implicit_guides(template, &arguments, may_be_explicit)? {
                    if !guide.class.is_like(only.ty) && self.takes_class(&guide)? {
                        return Err(self.unsupported("deducing a class from a constructor that competes with a copy"));
                    }
                }
            }
            return self.best_guide(template, specific).map(|class| class.unwrap_or(only.ty.unqualified()));
        }
        guides.extend(self.implicit_guides(template, &arguments, may_be_explicit)?);
        let name = self.text(self.unit[template.decl].name).to_owned();
        self.best_guide(template, guides)?
            .ok_or_else(|| self.invalid(format!("the arguments of `{name}` cannot be deduced")))
    }

    /// Whether the first parameter of a guide is written as a class, and so may be narrower than that of a copy.
    fn takes_class(&mut self, guide: &Guide) -> Result<bool> {
        let first = self.patterns(guide.viable.of.expect("it is a function"))?.first().cloned().transpose()?;
        Ok(matches!(first, Some(Entity::Type(ty)) if self.types.is_class(self.types.without_reference(ty))))
    }

    fn best_guide(&mut self, template: Candidate, guides: Vec<Guide>) -> Result<Option<Ty>> {
        for (index, one) in guides.iter().enumerate() {
            let mut is_best = true;
            for other in guides[..index].iter().chain(&guides[index + 1..]) {
                is_best = is_best && self.is_better_guide(one, other)?;
            }
            if is_best {
                return Ok(Some(one.class));
            }
        }
        let name = self.text(self.unit[template.decl].name);
        if guides.is_empty() { Ok(None) } else { Err(self.invalid(format!("several guides of `{name}` fit"))) }
    }

    fn is_better_guide(&mut self, a: &Guide, b: &Guide) -> Result<bool> {
        if let Some(is_better) = self.has_better_sequences(&a.viable, &b.viable)? {
            return Ok(is_better);
        }
        let pair = [a, b].map(|guide| (guide.viable.of.expect("it is a function"), 0));
        let has_head = pair.map(|(of, _)| self.unit[of.decl].head.is_some());
        let (is_template, count) =
            ([!a.is_written || has_head[0], !b.is_written || has_head[1]], a.viable.sequences.len());
        Ok(match is_template {
            [first, second] if first != second => second,
            [true, _] if self.is_more_specialized(pair, count)? => true,
            [true, _] if self.is_more_specialized([pair[1], pair[0]], count)? => false,
            _ if a.is_written || b.is_written => !b.is_written,
            _ => has_head == [false, true],
        })
    }

    /// The one function of a set, if it takes the arguments.
    fn viable_alone(&mut self, of: Candidate, arguments: &[Expr]) -> Result<Option<Viable>> {
        let mut contest = Contest::default();
        self.enter(
            &mut contest,
            &Overloads::new(self.unit[of.decl].name, [of].into_iter().collect()),
            arguments,
            Users::Implicit,
        )?;
        Ok(if let Outcome::Best(viable) = self.decide(contest)? { Some(viable) } else { None })
    }

    fn written_guides(&mut self, template: Candidate, arguments: &[Expr], may_be_explicit: bool) -> Result<Vec<Guide>> {
        let (class, mut guides) = (self.unit[template.decl], Vec::new());
        for decl in self.unit.declared(class.scope, Kind::Guide.symbol()).to_vec() {
            if self.tokens()[self.unit[decl].at].symbol == class.name
                && (may_be_explicit || !self.unit.is_marked(decl, Kind::Explicit))
                && let Some(viable) = self.viable_alone(Candidate { decl, ..template }, arguments)?
            {
                let class = self.functions[viable.function.clone()?.expect("it is a function")].returns.clone()?;
                guides.push(Guide { viable, class, is_written: true });
            }
        }
        Ok(guides)
    }

    /// A guide for each constructor of the primary template, whose parameters are patterns over those of the class.
    fn implicit_guides(
        &mut self,
        template: Candidate,
        arguments: &[Expr],
        may_be_explicit: bool,
    ) -> Result<Vec<Guide>> {
        let (decl, params) = (self.unit[template.decl], self.template_params(template.decl));
        let DeclKind::Class { body: Some(brace), .. } = decl.kind else { return Ok(Vec::new()) };
        let own_arguments = self.pattern_of(template, template)?;
        let own_arguments = self.types[own_arguments].clone();
        let Entity::Type(pattern) = self.instantiate(template.decl, template.env, &own_arguments)? else {
            unreachable!("it is a class")
        };
        let holes = self.bind_holes(&params, template.env);
        let body = self.pattern_body(pattern, Candidate { env: holes, ..template }, brace);
        let mut constructors = self.unit.declared(body.scope, Kind::Constructor.symbol()).to_vec();
        constructors.retain(|&of| matches!(self.unit[of].kind, DeclKind::Function(_)));
        if constructors.is_empty() {
            constructors.push(self.unit.implicit_members()[0]);
        }
        let mut guides = Vec::new();
        for constructor in constructors {
            let of = Candidate { decl: constructor, env: body.env };
            let all = [&params[..], &self.template_params(constructor)].concat();
            let patterns: Vec<_> =
                self.patterns(of)?.iter().cloned().map(|pattern| pattern.map(Some)).collect::<Result<_>>()?;
            let mut deduced = vec![None; all.len()];
            let outer = self.templates.guided.replace(decl.head.unwrap_or(decl.start)..decl.start);
            let fits = self.deduce_from_call(&all, &patterns, arguments, &mut deduced);
            self.templates.guided = outer;
            if !fits? || !may_be_explicit && self.unit.is_marked(constructor, Kind::Explicit) {
                continue;
            }
            let bound = self.substituting(|this| this.bind_params(template, &deduced[..params.len()]));
            let Some((env, bound)) = unless_ill_formed(bound)? else { continue };
            let flattened = self.flatten(&bound);
            let flattened = self.types[flattened].clone();
            let Entity::Type(class) = self.instantiate(template.decl, template.env, &flattened)? else { continue };
            let env = self.envs.add(EnvKind::Class(class, env));
            let viable = self.viable_alone(Candidate { decl: constructor, env }, arguments)?;
            guides.extend(viable.map(|viable| Guide {
                viable: Viable { of: Some(of), ..viable },
                class,
                is_written: false,
            }));
        }
        Ok(guides)
    }
}
