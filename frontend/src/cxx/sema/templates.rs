//! Template parameters and arguments, and the instances of class, alias and variable templates.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::declarator::Parentheses;
use super::functions::Candidate;
use super::initialize::Init;
use super::scopes::EnvKind;
use super::{Env, Sema};
use crate::cxx::eval;
use crate::cxx::failure::{Cause, Result, defer, unless_ill_formed};
use crate::cxx::tree::{Expr, Node};
use crate::cxx::types::{Entity, Hole, List, Shape, Ty};
use crate::cxx::value::Value;
use crate::lex::{Kind, Symbol, Token};
use crate::unit::{DeclId, DeclKind, Param, Pos, Takes, scan_params};

/// For each parameter of a template, its argument once that is known.
pub type Deduced = Vec<Option<Entity>>;

#[derive(Default)]
pub struct Templates {
    /// Each list of parameters, by its opening bracket.
    params: FxHashMap<Pos, Rc<[Param]>>,
    /// Those of each declaration, with one more for each function parameter whose type has `auto` in it.
    own_params: FxHashMap<DeclId, Rc<[Param]>>,
    /// The name that is made up for each such `auto`.
    invented: FxHashMap<Pos, Symbol>,
    /// Whether a pack has been bound, so that lists have to be scanned for `...`.
    pub has_packs: bool,
    instances: FxHashMap<(Candidate, List), Entity>,
    /// The head of the class template whose arguments are being deduced.
    pub guided: Option<std::ops::Range<Pos>>,
}

pub fn hole_of(param: &Param) -> Hole {
    Hole { at: param.start as u32, is_pack: param.is_pack }
}

impl Sema<'_> {
    /// The parameters after a `<` or a `(`.
    pub(super) fn params(&mut self, open: Pos) -> Rc<[Param]> {
        let tokens = &self.unit.tokens;
        self.templates.params.entry(open).or_insert_with(|| scan_params(tokens, open).into()).clone()
    }

    /// The template parameters of a declaration. It has none if it is no template.
    pub fn template_params(&mut self, id: DeclId) -> Rc<[Param]> {
        if let Some(params) = self.templates.own_params.get(&id) {
            return params.clone();
        }
        let mut params = self.unit[id].head.map_or_else(Vec::new, |open| scan_params(self.tokens(), open));
        if let DeclKind::Function(function) = self.unit[id].kind {
            for param in self.params(function.params).iter() {
                let at = self.tokens().find(param.start, &[Kind::Auto, Kind::Comma, Kind::Assign, Kind::CloseParen]);
                if self.tokens().kind(at) == Kind::Auto {
                    let name = self.unit.sources.symbols.intern(&format!("auto {at}"));
                    self.templates.invented.insert(at, name);
                    params.push(Param {
                        start: at,
                        end: at + 1,
                        name: Some(name),
                        takes: Takes::Type,
                        default: None,
                        ..*param
                    });
                }
            }
        }
        self.templates.own_params.entry(id).insert_entry(params.into()).get().clone()
    }

    /// What the `auto` here stands for, if it is in a parameter.
    pub(super) fn invented_parameter(&mut self) -> Result<Option<Entity>> {
        let name = self.templates.invented.get(&self.cursor.pos);
        let bound = name.and_then(|&name| self.envs.nearest(self.cursor.env, name, self.cursor.pos));
        self.dependent_uses += usize::from(bound.is_some());
        bound.map(|entity| self.pack_element(entity)).transpose()
    }

    pub(super) fn pack(&mut self, elements: &[Entity]) -> Entity {
        self.templates.has_packs = true;
        Entity::Pack(self.types.list(elements))
    }

    pub(super) fn expansion(&mut self, pattern: Entity) -> Entity {
        Entity::Expansion(self.types.list(&[pattern]))
    }

    /// Parses `<a, b>`.
    pub(super) fn template_arguments(&mut self) -> Result<Vec<Entity>> {
        self.expect(Kind::Less)?;
        let argument = |this: &mut Self| this.nested(Self::template_argument);
        self.making_type(|this| {
            this.list_with_patterns(Kind::Greater, argument, |this, pattern| Ok(this.expansion(pattern)))
        })
    }

    pub fn template_argument(&mut self) -> Result<Entity> {
        let start = self.cursor.pos;
        match self.in_angles(true, Self::written_argument) {
            Err(failure) if failure.cause == Cause::Dependent => {
                self.cursor.pos = self.tokens().item_end(start, Kind::Greater);
                Ok(Entity::Opaque(start))
            }
            parsed => parsed,
        }
    }

    fn written_argument(&mut self) -> Result<Entity> {
        if matches!(self.kind(), Kind::Name | Kind::Scope) {
            let (start, entity) = (self.cursor.pos, self.peek_name()?);
            let peeked = self.peeked;
            self.name()?;
            let is_whole = matches!(self.kind(), Kind::Comma | Kind::Greater | Kind::Ellipsis | Kind::End);
            if is_whole && !matches!(entity, Entity::Variable(_) | Entity::Functions(_) | Entity::Field(..)) {
                return Ok(entity);
            }
            (self.cursor.pos, self.peeked) = (start, peeked);
        }
        match self.type_if_any(Parentheses::Parameters)? {
            Some(ty) => Ok(Entity::Type(ty)),
            None => self.conditional().map(Entity::Value),
        }
    }

    /// The expression that names a constant.
    pub fn constant_expr(&mut self, ty: Ty, value: Value) -> Expr {
        // An argument that is a class is an object of its own.
        let declared = if self.types.is_class(ty) { self.types.reference(ty.with(Ty::CONST), false) } else { ty };
        self.result(declared, Node::Constant(value))
    }

    /// An argument in the one form that its parameter gives it, so that equal arguments compare equal.
    fn adjust(&mut self, param: &Param, env: Env, argument: Entity) -> Result<Entity> {
        let value = match (param.takes, argument) {
            (_, Entity::Pack(pack)) if param.is_pack => {
                let elements = self.types[pack].clone();
                let adjusted = elements.iter().map(|&element| self.adjust(param, env, element));
                let adjusted: Vec<_> = adjusted.collect::<Result<_>>()?;
                return Ok(self.pack(&adjusted));
            }
            (Takes::Type, Entity::Opaque(at)) => return Ok(Entity::Type(self.types.intern(Shape::Opaque(at)))),
            (Takes::Template, Entity::Template(decl, parent))
                if self.purpose.is_substitution && !self.fits_head(param, env, Candidate { decl, env: parent })? =>
            {
                return Err(self.invalid("this template has other parameters than the one that is needed"));
            }
            (Takes::Type, Entity::Type(_)) | (Takes::Template, Entity::Template(..)) => return Ok(argument),
            (Takes::Value, Entity::Functions(_)) | (_, Entity::Hole(_) | Entity::Opaque(_) | Entity::Expansion(_)) => {
                return Ok(argument);
            }
            // Inside a class template, its own name.
            (Takes::Template, Entity::Type(ty))
                if let Some(class) = self.types.class(ty).map(|class| &self.types.classes[class])
                    && self.envs.classes(self.cursor.env).any(|around| around == ty)
                    && self.unit[class.decl].head.is_some() =>
            {
                return Ok(Entity::Template(class.decl, class.parent));
            }
            (Takes::Value, Entity::Constant(ty, value)) => self.constant_expr(ty, value),
            (Takes::Value, Entity::Value(value)) => value,
            _ => return Err(self.invalid("a template argument is a type where a value is needed, or the reverse")),
        };
        match self.value_type(param, env) {
            Err(failure) if failure.cause == Cause::Dependent => Ok(Entity::Opaque(param.start)),
            Ok(ty) if self.types.has_hole(ty) => Ok(Entity::Opaque(param.start)),
            ty => self.converted_argument(value, ty?),
        }
    }

    /// The type of a parameter that takes a value.
    fn value_type(&mut self, param: &Param, env: Env) -> Result<Ty> {
        self.visit(param.start, env, |this| {
            let base = this.specifiers()?.ty;
            Ok(this.declarator(base, Parentheses::Parameters)?.0)
        })
    }

    /// Whether a template takes whatever the head of a template template parameter does.
    fn fits_head(&mut self, param: &Param, env: Env, template: Candidate) -> Result<bool> {
        let (wanted, own) = (self.params(param.start + 1), self.template_params(template.decl));
        let envs = [self.bind_holes(&wanted, env), self.bind_holes(&own, template.env)];
        for index in 0..wanted.len().max(own.len()) {
            let [a, b] = [&wanted, &own].map(|params| params.get(index).or(params.last().filter(|last| last.is_pack)));
            let fits = match (a, b) {
                (Some(a), Some(b)) if a.takes == Takes::Value && b.takes == Takes::Value => {
                    let types = [defer(self.value_type(a, envs[0]))?, defer(self.value_type(b, envs[1]))?];
                    let [a, b] = types.map(|ty| ty.ok().filter(|&ty| !self.types.has_hole(ty) && !self.has_auto(ty)));
                    a.zip(b).is_none_or(|(a, b)| a.is_like(b))
                }
                (Some(a), Some(b)) => a.takes == b.takes,
                (Some(extra), None) | (None, Some(extra)) => extra.is_pack || a.is_none() && extra.default.is_some(),
                (None, None) => true,
            };
            if !fits {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(super) fn converted_argument(&mut self, value: Expr, ty: Ty) -> Result<Entity> {
        if let (&Node::Functions(set), true) = (self.node(value), self.has_auto(ty))
            && unless_ill_formed(self.only_function(value))?.is_none()
        {
            // The vendor's calls of a vector function leave the choice among overloads to the arguments.
            return Ok(Entity::Functions(set));
        }
        let ty = self.deduce_auto(ty, value)?;
        let ty = if self.types.referent(ty).is_some() { ty } else { self.types.decay(ty) };
        self.refuse_narrowing(value, ty)?;
        // Neither is 0 a pointer here, nor a pointer a `bool`.
        let are_numbers = [value.ty, ty].map(|ty| self.types.element(ty).is_some());
        let has_class = self.types.is_class(value.ty) || self.types.is_class(ty) || self.types.referent(ty).is_some();
        if self.purpose.is_substitution && are_numbers[0] != are_numbers[1] && !has_class {
            return Err(self.mismatch(value, ty));
        }
        let converted = self.initialize(ty, Init::Copy(value))?;
        let constant = match self.types.is_class(ty) {
            true => Value::Pointer(eval::constant_object(self, ty, converted, eval::Demand::Required)?),
            false => self.constant(converted)?,
        };
        Ok(Entity::Constant(ty, constant))
    }

    /// Arguments for parameters that are not known, each with its own type.
    pub(super) fn settle(&mut self, written: &[Entity]) -> Result<List> {
        let settled = written.iter().map(|&argument| match argument {
            Entity::Value(value) => self.converted_argument(value, Ty::AUTO),
            _ => Ok(argument),
        });
        let settled: Vec<_> = settled.collect::<Result<_>>()?;
        Ok(self.types.list(&settled))
    }

    /// Spreads the arguments that are written over the parameters, unless there are too many.
    pub fn spread(&mut self, params: &[Param], arguments: &[Entity]) -> Option<Deduced> {
        let single = params.iter().position(|param| param.is_pack).unwrap_or(params.len());
        let mut deduced: Deduced = arguments.iter().take(single).copied().map(Some).collect();
        if arguments.len() > single {
            params.get(single)?;
            deduced.push(Some(self.pack(&arguments[single..])));
        }
        deduced.resize(params.len(), None);
        Some(deduced)
    }

    /// Binds each parameter of a declaration to its argument or its default.
    pub(super) fn bind_params(&mut self, of: Candidate, deduced: &[Option<Entity>]) -> Result<(Env, Vec<Entity>)> {
        self.require_signature(of.decl)?;
        let params = self.template_params(of.decl);
        if params.is_empty() {
            return Ok((of.env, Vec::new()));
        }
        let (env, mut arguments) = (self.envs.add(EnvKind::Template(of.env)), Vec::with_capacity(params.len()));
        for (param, &given) in params.iter().zip(deduced) {
            let argument = match (given, param.default) {
                (Some(given), _) => given,
                (None, Some(start)) => self.visit(start, env, Self::template_argument)?,
                (None, None) if param.is_pack => self.pack(&[]),
                (None, None) => self.default_elsewhere(of, &arguments)?.ok_or_else(|| {
                    let param = self.unit.spell(param.start..param.end);
                    self.invalid(format!("the template parameter `{param}` has no argument"))
                })?,
            };
            let argument = self.adjust(param, env, argument)?;
            self.bind_param(env, param, argument);
            arguments.push(argument);
        }
        Ok((env, arguments))
    }

    /// The default for the parameter after `earlier` that another declaration of a class template gives.
    fn default_elsewhere(&mut self, of: Candidate, earlier: &[Entity]) -> Result<Option<Entity>> {
        let decl = self.unit[of.decl];
        let is_class = |kind| matches!(kind, DeclKind::Class { .. });
        for other in self.unit.declared(decl.scope, decl.name).to_vec() {
            if !is_class(decl.kind) || decl.pattern.is_some() || !is_class(self.unit[other].kind) {
                continue;
            }
            let params = self.template_params(other);
            if let Some(start) = params.get(earlier.len()).and_then(|param| param.default) {
                let env = self.bind_each(&params, earlier, of.env);
                return self.visit(start, env, Self::template_argument).map(Some);
            }
        }
        Ok(None)
    }

    /// Binds parameters to arguments that already fit them.
    pub(super) fn bind_each(&mut self, params: &[Param], arguments: &[Entity], outer: Env) -> Env {
        let env = self.envs.add(EnvKind::Template(outer));
        for (param, &argument) in params.iter().zip(arguments) {
            self.bind_param(env, param, argument);
        }
        env
    }

    fn bind_param(&mut self, env: Env, param: &Param, argument: Entity) {
        let Some(name) = param.name else { return };
        let may_depend = |token: &Token| match token.kind {
            Kind::Auto | Kind::Decltype => true,
            Kind::Name => {
                token.symbol != name
                    && (self.envs.nearest(env, token.symbol, Pos::MAX).is_some() || self.is_in_class_template(env))
            }
            _ => false,
        };
        if matches!(argument, Entity::Constant(..))
            && !self.tokens().slice(param.start..param.end).iter().any(may_depend)
        {
            self.envs.note_independent(env, name);
        }
        self.bind(env, name, argument);
    }

    fn is_in_class_template(&self, env: Env) -> bool {
        self.envs.chain(env).any(|env| self.envs.class(env).is_some() && self.envs.is_templated(env))
    }

    /// Binds the parameters of a primary template to the arguments of an instance.
    pub(super) fn bind_flattened(&mut self, of: Candidate, arguments: List) -> Result<Env> {
        let (params, arguments) = (self.template_params(of.decl), self.types[arguments].clone());
        if params.is_empty() {
            return Ok(of.env);
        }
        let spread =
            self.spread(&params, &arguments).ok_or_else(|| self.invalid("this template is declared otherwise"))?;
        let arguments: Vec<_> = spread.into_iter().map(|argument| argument.unwrap_or_else(|| self.pack(&[]))).collect();
        Ok(self.bind_each(&params, &arguments, of.env))
    }

    /// A hole for each parameter.
    pub(super) fn holes(&mut self, params: &[Param]) -> Vec<Entity> {
        self.templates.has_packs |= params.iter().any(|param| param.is_pack);
        let hole = |param: &Param| match param.takes {
            Takes::Type => Entity::Type(self.types.intern(Shape::Hole(hole_of(param)))),
            _ => Entity::Hole(hole_of(param)),
        };
        params.iter().map(hole).collect()
    }

    /// An environment in which each parameter is a hole.
    pub(super) fn bind_holes(&mut self, params: &[Param], outer: Env) -> Env {
        let holes = self.holes(params);
        self.bind_each(params, &holes, outer)
    }

    /// Binds each parameter to its argument if that is written and no pack, and else to a hole.
    pub(super) fn bind_written(&mut self, of: Candidate, written: &[Option<Entity>]) -> Result<(Env, List)> {
        let (params, env) = (self.template_params(of.decl), self.envs.add(EnvKind::Template(of.env)));
        let mut arguments = self.holes(&params);
        for ((param, argument), written) in params.iter().zip(&mut arguments).zip(written) {
            if let Some(written) = written.filter(|_| !param.is_pack) {
                *argument = self.adjust(param, env, written)?;
            }
            self.bind_param(env, param, *argument);
        }
        Ok((env, self.types.list(&arguments)))
    }

    /// The arguments that are written for a template, converted, with its defaults, and with packs laid out in place.
    /// The environment binds them, unless it is not known which parameters an expansion covers.
    pub(super) fn normalize(&mut self, of: Candidate, written: &[Entity]) -> Result<(Option<Env>, List)> {
        let params = self.template_params(of.decl);
        let mut singles = params.iter().take_while(|param| !param.is_pack).zip(written);
        if singles.any(|(_, argument)| matches!(argument, Entity::Expansion(_))) {
            return Ok((None, self.settle(written)?));
        }
        let Some(deduced) = self.spread(&params, written) else {
            return Err(
                self.invalid(format!("`{}` has too many template arguments", self.text(self.unit[of.decl].name)))
            );
        };
        let (env, arguments) = self.bind_params(of, &deduced)?;
        Ok((Some(env), self.flatten(&arguments)))
    }

    pub(super) fn flatten(&mut self, arguments: &[Entity]) -> List {
        let mut flattened = Vec::with_capacity(arguments.len());
        for &argument in arguments {
            match argument {
                Entity::Pack(pack) => flattened.extend_from_slice(&self.types[pack]),
                _ => flattened.push(argument),
            }
        }
        self.types.list(&flattened)
    }

    /// An instance of a class, alias or variable template.
    pub(super) fn instantiate(&mut self, decl: DeclId, parent: Env, written: &[Entity]) -> Result<Entity> {
        let of = Candidate { decl, env: parent };
        let is_settled = written.iter().all(|argument| !matches!(argument, Entity::Value(_)));
        let written_key = is_settled.then(|| (of, self.types.list(written)));
        if let Some(&entity) = written_key.and_then(|key| self.templates.instances.get(&key)) {
            return Ok(entity);
        }
        let (env, arguments) = self.normalize(of, written)?;
        let entity = match (self.templates.instances.get(&(of, arguments)), self.unit[decl].kind, env) {
            (Some(&entity), ..) => entity,
            (_, DeclKind::Class { .. }, _) => Entity::Type(self.add_class(decl, parent, arguments)),
            (_, DeclKind::Alias(_), Some(env)) => self.defined_entity(Candidate { decl, env })?,
            (_, _, Some(env)) if !self.types.is_dependent(Entity::Pack(arguments)) => self.apart(|this| {
                let chosen = this.specialization(of, arguments)?;
                this.defined_entity(chosen.unwrap_or(Candidate { decl, env }))
            })?,
            _ => return Err(self.dependent()),
        };
        self.templates.instances.extend([(of, arguments)].into_iter().chain(written_key).map(|key| (key, entity)));
        Ok(entity)
    }
}
