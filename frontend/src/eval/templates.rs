//! Template parameters and arguments, deduction, and the choice among specializations.
//!
//! To deduce, a type is parsed with a *hole* for each parameter, and the pattern that results is matched against a
//! real type. Whatever needs a hole's value fails as dependent, which is what C++ calls a non-deduced context.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use vfjit_ir::Code;

use super::failure::tolerate;
use super::objects::Storage;
use super::overload::Instance;
use super::types::Length;
use super::{Cause, Entity, Env, Evaluator, Expr, Form, Mode, Result, Shape, Ty, Val};
use crate::lex::{Kind, Symbol};
use crate::unit::{DeclId, DeclKind, Pos, Tokens};

/// A parameter of a template or of a function, as far as its tokens show.
#[derive(Clone, Copy)]
pub struct Param {
    pub start: Pos,
    pub end: Pos,
    /// Only for a parameter of a template.
    pub name: Option<Symbol>,
    pub takes: Takes,
    pub default: Option<Pos>,
    pub is_pack: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    Type,
    Value,
    Template,
}

/// For each parameter of a template, its argument once that is known.
pub type Deduced = Vec<Option<Entity>>;

type Key = (DeclId, Env, Rc<[Entity]>);

#[derive(Default)]
pub struct Templates {
    /// Each list of parameters, by its opening bracket.
    params: FxHashMap<Pos, Rc<[Param]>>,
    packs: Vec<Rc<[Entity]>>,
    pack_indices: FxHashMap<Rc<[Entity]>, usize>,
    /// Whether a pack has been bound, so that lists have to be scanned for `...`.
    pub has_packs: bool,
    instances: FxHashMap<Key, Entity>,
    pub functions: FxHashMap<Key, Rc<Instance>>,
    /// The patterns of each function's parameters.
    pub patterns: FxHashMap<(DeclId, Env), Rc<[Option<Entity>]>>,
}

impl Templates {
    pub fn pack(&self, pack: usize) -> Rc<[Entity]> {
        self.packs[pack].clone()
    }

    pub fn add_pack(&mut self, elements: &[Entity]) -> Entity {
        self.has_packs = true;
        Entity::Pack(*self.pack_indices.entry(elements.into()).or_insert_with(|| {
            self.packs.push(elements.into());
            self.packs.len() - 1
        }))
    }
}

/// The parameters after the `<` or the `(` at `open`.
pub fn scan_params(tokens: &Tokens, open: Pos) -> Vec<Param> {
    let close = if tokens.kind(open) == Kind::Less { Kind::Greater } else { Kind::CloseParen };
    let (mut params, mut start) = (Vec::new(), open + 1);
    start += usize::from(tokens.kind(start) == Kind::Void && tokens.kind(start + 1) == close);
    while tokens.kind(start) != close {
        let last = tokens.item_end(start, close);
        let mut end = start;
        while end < last && tokens.kind(end) != Kind::Assign {
            end = tokens.step(end);
        }
        let is_pack = end > start + 1 && [end - 1, end - 2].iter().any(|&at| tokens.kind(at) == Kind::Ellipsis);
        let is_named = end > start + 1 && tokens.kind(end - 1) == Kind::Name && tokens.kind(end - 2) != Kind::Scope;
        let takes = match tokens.kind(start) {
            Kind::Typename | Kind::Class if end <= start + 2 + usize::from(is_pack) => Takes::Type,
            Kind::Template => Takes::Template,
            _ => Takes::Value,
        };
        let (name, default) = (is_named.then(|| tokens[end - 1].symbol), (end < last).then_some(end + 1));
        params.push(Param { start, end, name, takes, default, is_pack });
        if tokens.kind(last) != Kind::Comma {
            break;
        }
        start = last + 1;
    }
    params
}

impl Evaluator<'_> {
    /// The parameters after a `<` or a `(`.
    pub(super) fn params(&mut self, open: Option<Pos>) -> Rc<[Param]> {
        let Some(open) = open else { return Rc::default() };
        let tokens = &self.unit.tokens;
        self.templates.params.entry(open).or_insert_with(|| scan_params(tokens, open).into()).clone()
    }

    /// Parses `<a, b>`.
    pub(super) fn template_arguments(&mut self) -> Result<Vec<Entity>> {
        self.expect(Kind::Less)?;
        self.in_mode(Mode::Constant, |this| this.list(Kind::Greater, |this| this.nested(Self::template_argument)))
    }

    pub(super) fn template_argument(&mut self) -> Result<Entity> {
        if matches!(self.kind(), Kind::Name | Kind::Scope) && matches!(self.peek_name()?, Entity::Template(..)) {
            return self.name();
        }
        match self.type_if_any()? {
            Some(ty) => Ok(Entity::Type(ty)),
            None => self.conditional().map(Entity::Value),
        }
    }

    /// An argument in the one form that its parameter gives it, so that equal arguments compare equal.
    fn adjust(&mut self, param: &Param, env: Env, argument: Entity) -> Result<Entity> {
        let value = match (param.takes, argument) {
            (_, Entity::Pack(pack)) if param.is_pack => {
                let elements = self.templates.pack(pack);
                let adjusted: Result<Vec<_>> =
                    elements.iter().map(|&element| self.adjust(param, env, element)).collect();
                return Ok(self.templates.add_pack(&adjusted?));
            }
            (Takes::Type, Entity::Type(_)) | (Takes::Template, Entity::Template(..)) => return Ok(argument),
            (Takes::Value, Entity::Value(Expr { form: Form::Hole(_) | Form::Functions(_), .. })) => {
                return Ok(argument);
            }
            (Takes::Value, Entity::Value(value)) => value,
            _ => return Err(self.invalid("a template argument is a type where a value is needed, or the reverse")),
        };
        let ty = self.visit(param.start, env, Self::type_id)?;
        if self.types.has_hole(ty) {
            return Err(self.dependent());
        }
        self.in_mode(Mode::Constant, |this| {
            let ty = this.deduce_auto(ty, value)?;
            if this.types.referent(ty).is_some() || this.types.class(ty).is_some() {
                let to = this.types.referent(ty).unwrap_or(ty).with(Ty::CONST);
                let reference = this.types.reference(to, false);
                return this.pass(value, reference, Storage::Fixed).map(Entity::Value);
            }
            let converted = this.convert(value, ty)?;
            Ok(Entity::Value(Expr::value(ty, Val::Known(this.known(converted)?))))
        })
    }

    /// Spreads the arguments that are written over the parameters.
    pub(super) fn spread(&mut self, params: &[Param], arguments: &[Entity]) -> Option<Deduced> {
        let single = params.iter().position(|param| param.is_pack).unwrap_or(params.len());
        let mut deduced: Deduced = arguments.iter().take(single).copied().map(Some).collect();
        if arguments.len() > single {
            params.get(single)?;
            deduced.push(Some(self.templates.add_pack(&arguments[single..])));
        }
        deduced.resize(params.len(), None);
        Some(deduced)
    }

    /// Binds each parameter to its argument or its default, and gives the environment with the arguments.
    pub(super) fn bind_params(
        &mut self,
        params: &[Param],
        deduced: &Deduced,
        parent: Env,
    ) -> Result<(Env, Rc<[Entity]>)> {
        if params.is_empty() {
            return Ok((parent, Rc::default()));
        }
        let env = self.envs.local(parent);
        let mut arguments = Vec::with_capacity(params.len());
        for (param, &given) in params.iter().zip(deduced) {
            let argument = match (given, param.default) {
                (Some(given), _) => given,
                (None, Some(start)) => self.visit(start, env, |this| {
                    this.in_mode(Mode::Constant, |this| this.in_angles(true, Self::template_argument))
                })?,
                (None, None) if param.is_pack => self.templates.add_pack(&[]),
                (None, None) => {
                    let param = self.unit.spell(param.start..param.end);
                    return Err(self.invalid(format!("the template parameter `{param}` has no argument")));
                }
            };
            let argument = self.adjust(param, env, argument)?;
            param.name.into_iter().for_each(|name| self.bind(env, name, argument));
            arguments.push(argument);
        }
        Ok((env, arguments.into()))
    }

    /// An environment in which each parameter is a hole.
    pub(super) fn bind_holes(&mut self, params: &[Param], parent: Env) -> Env {
        let env = self.envs.local(parent);
        for (hole, param) in (0..).zip(params) {
            let mut entity = match param.takes {
                Takes::Value => Entity::Value(Expr { ty: Ty::UNTYPED, form: Form::Hole(hole) }),
                _ => Entity::Type(self.types.intern(Shape::Hole(hole))),
            };
            if param.is_pack {
                entity = self.templates.add_pack(&[entity]);
            }
            param.name.into_iter().for_each(|name| self.bind(env, name, entity));
        }
        env
    }

    /// The arguments with each pack laid out in place.
    fn flatten(&self, arguments: &[Entity]) -> Rc<[Entity]> {
        let laid_out = |&argument: &Entity| match argument {
            Entity::Pack(pack) => self.templates.pack(pack).to_vec(),
            _ => vec![argument],
        };
        arguments.iter().flat_map(laid_out).collect()
    }

    /// Binds the parameters of a class, alias or variable template to the arguments that are written.
    fn bind_written(&mut self, decl: DeclId, parent: Env, written: &[Entity]) -> Result<(Env, Rc<[Entity]>)> {
        let params = self.params(self.unit[decl].heads[0]);
        let too_many = |this: &Self| {
            this.invalid(format!("`{}` has too many template arguments", this.text(this.unit[decl].name)))
        };
        let deduced = self.spread(&params, written).ok_or_else(|| too_many(self))?;
        let (env, arguments) = self.bind_params(&params, &deduced, parent)?;
        Ok((env, self.flatten(&arguments)))
    }

    /// An instance of a class, alias or variable template.
    pub(super) fn instantiate(&mut self, decl: DeclId, parent: Env, written: &[Entity]) -> Result<Entity> {
        let written_key = (decl, parent, Rc::from(written));
        if let Some(&entity) = self.templates.instances.get(&written_key) {
            return Ok(entity);
        }
        let (env, arguments) = self.bind_written(decl, parent, written)?;
        let key = (decl, parent, arguments.clone());
        let entity = match (self.templates.instances.get(&key), self.unit[decl].kind) {
            (Some(&entity), _) => entity,
            (_, DeclKind::Class { .. }) => Entity::Type(self.add_class(decl, parent, arguments)),
            (_, DeclKind::Alias(_)) => self.defined_entity(decl, env)?,
            _ if arguments.iter().any(|&argument| self.types.is_dependent(argument)) => return Err(self.dependent()),
            _ => {
                let (chosen, env) = self.specialization(decl, parent, &arguments)?;
                self.defined_entity(chosen, env)?
            }
        };
        self.templates.instances.insert(key, entity);
        // A variable among the written arguments may have another value the next time, in a constant loop.
        if written.iter().all(|argument| matches!(argument, Entity::Type(_))) {
            self.templates.instances.insert(written_key, entity);
        }
        Ok(entity)
    }

    /// The declaration that defines an instance, with its parameters bound.
    pub(super) fn specialization(
        &mut self,
        primary: DeclId,
        parent: Env,
        arguments: &[Entity],
    ) -> Result<(DeclId, Env)> {
        let mut best: Option<(DeclId, Env, Vec<Option<Entity>>)> = None;
        for decl in self.namesakes(primary) {
            let Some(open) = self.unit[decl].pattern.filter(|_| self.is_definition(decl)) else { continue };
            let params = self.params(self.unit[decl].heads[0]);
            let holes = self.bind_holes(&params, parent);
            let Ok(pattern) = tolerate(self.argument_patterns(open, holes))? else { continue };
            let mut deduced = vec![None; params.len()];
            if !self.match_lists(&pattern, arguments, &params, &mut deduced) {
                continue;
            }
            // What was not deduced is checked by putting the arguments back in.
            let checked = tolerate(self.nested(|this| {
                let (env, _) = this.bind_params(&params, &deduced, parent)?;
                let written = this.visit(open, env, Self::template_arguments)?;
                Ok((*this.bind_written(primary, parent, &written)?.1 == *arguments).then_some(env))
            }))?;
            let Ok(Some(env)) = checked else { continue };
            if best.as_ref().is_none_or(|best| self.is_narrower(&pattern, &best.2)) {
                best = Some((decl, env, pattern));
            }
        }
        if let Some((decl, env, _)) = best {
            return Ok((decl, env));
        }
        let decl = self.defining(primary);
        Ok((decl, self.bind_written(decl, parent, arguments)?.0))
    }

    /// The template arguments at `open` as patterns. One that cannot be deduced from is `None`.
    fn argument_patterns(&mut self, open: Pos, holes: Env) -> Result<Vec<Option<Entity>>> {
        self.visit(open + 1, holes, |this| {
            this.in_mode(Mode::Constant, |this| {
                this.list(Kind::Greater, |this| {
                    let end = this.tokens().item_end(this.cursor.pos, Kind::Greater);
                    let pattern = this.pattern(Self::template_argument)?;
                    this.cursor.pos = end;
                    Ok(pattern)
                })
            })
        })
    }

    /// Parses a pattern, or gives `None` if nothing can be deduced from it.
    pub(super) fn pattern(&mut self, parse: impl FnOnce(&mut Self) -> Result<Entity>) -> Result<Option<Entity>> {
        match parse(self) {
            Err(failure) if failure.cause == Cause::Dependent => Ok(None),
            parsed => parsed.map(Some),
        }
    }

    /// Whether all that matches `narrow` also matches `wide`, but not the reverse.
    pub(super) fn is_narrower(&mut self, narrow: &[Option<Entity>], wide: &[Option<Entity>]) -> bool {
        let mut covers = |patterns: &[Option<Entity>], others: &[Option<Entity>]| {
            let mut deduced = Deduced::new();
            patterns.iter().zip(others).all(|pair| match pair {
                (&Some(pattern), &Some(other)) if self.types.is_dependent(pattern) => {
                    self.match_entity(pattern, other, &[], &mut deduced)
                }
                (&Some(_), &Some(other)) => !self.types.is_dependent(other),
                _ => true,
            })
        };
        covers(wide, narrow) && !covers(narrow, wide)
    }

    /// Matches a list, whose last pattern may stand for a pack.
    fn match_lists(
        &mut self,
        patterns: &[Option<Entity>],
        actual: &[Entity],
        params: &[Param],
        deduced: &mut Deduced,
    ) -> bool {
        for (index, &pattern) in patterns.iter().enumerate() {
            let Some(pattern) = pattern.filter(|&pattern| self.types.is_dependent(pattern)) else { continue };
            let hole = match pattern {
                Entity::Type(ty) if let Shape::Hole(hole) = self.types[ty] => Some(hole),
                Entity::Value(Expr { form: Form::Hole(hole), .. }) => Some(hole),
                _ => None,
            };
            if let Some(hole) = hole.filter(|&hole| params.get(hole as usize).is_some_and(|param| param.is_pack)) {
                return fill(deduced, hole, self.templates.add_pack(actual.get(index..).unwrap_or_default()));
            }
            if !actual.get(index).is_some_and(|&actual| self.match_entity(pattern, actual, params, deduced)) {
                return false;
            }
        }
        true
    }

    fn match_entity(&mut self, pattern: Entity, actual: Entity, params: &[Param], deduced: &mut Deduced) -> bool {
        match (pattern, actual) {
            (Entity::Type(pattern), Entity::Type(actual)) => {
                pattern.qualifiers & !actual.qualifiers == 0 && self.match_type(pattern, actual, params, deduced)
            }
            (Entity::Value(Expr { form: Form::Hole(hole), .. }), Entity::Value(_)) => fill(deduced, hole, actual),
            _ => false,
        }
    }

    /// Fills the holes of a pattern from a type. Parts without holes are left for a later check.
    pub(super) fn match_type(&mut self, pattern: Ty, actual: Ty, params: &[Param], deduced: &mut Deduced) -> bool {
        self.depth += 1;
        let matches = vfjit_ir::with_stack(self.depth, || match (self.types[pattern], self.types[actual]) {
            _ if !self.types.has_hole(pattern) => true,
            (Shape::Hole(hole), _) => fill(deduced, hole, Entity::Type(actual.without(pattern.qualifiers))),
            (Shape::Pointer(pattern), Shape::Pointer(actual)) => {
                pattern.space() & !actual.space() == 0 && self.match_type(pattern, actual, params, deduced)
            }
            (Shape::Reference { to: pattern, .. }, Shape::Reference { to: actual, .. }) => {
                self.match_type(pattern, actual, params, deduced)
            }
            (Shape::Array(wanted, length), Shape::Array(element, Length::Of(count))) => {
                let (pattern, actual) = (wanted.with(pattern.qualifiers), element.with(actual.qualifiers));
                let count = Entity::Value(Expr::value(Ty::SIZE, Val::Known(count as i64)));
                let fits = if let Length::Hole(hole) = length { fill(deduced, hole, count) } else { true };
                fits && self.match_type(pattern, actual, params, deduced)
            }
            (Shape::Class(pattern), Shape::Class(actual)) => {
                let (pattern, actual) = (&self.types.classes[pattern], &self.types.classes[actual]);
                let (patterns, arguments): (Vec<_>, _) =
                    (pattern.arguments.iter().copied().map(Some).collect(), actual.arguments.clone());
                pattern.decl == actual.decl && self.match_lists(&patterns, &arguments, params, deduced)
            }
            _ => false,
        });
        self.depth -= 1;
        matches
    }

    /// The type that one with `auto` in it takes from an initializer.
    pub(super) fn deduce_auto(&mut self, ty: Ty, from: Expr) -> Result<Ty> {
        match self.types[ty] {
            Shape::Reference { to, is_rvalue } if self.has_auto(to) => {
                let to = self.replace_auto(to, from.ty)?;
                Ok(self.types.reference(to, is_rvalue && !from.is_lvalue()))
            }
            _ if self.has_auto(ty) => {
                let from = self.types.decay(from.ty);
                self.replace_auto(ty, from)
            }
            _ => Ok(ty),
        }
    }

    pub(super) fn has_auto(&self, ty: Ty) -> bool {
        // Only aliases make a longer chain, and they hold no `auto`.
        let chain = std::iter::successors(Some(ty), |&ty| self.types.pointee(ty).or(self.types.referent(ty)));
        chain.take(crate::limits::TEXT_NESTING).any(|ty| ty.is_like(Ty::AUTO))
    }

    fn replace_auto(&mut self, ty: Ty, from: Ty) -> Result<Ty> {
        match (self.types[ty], self.types[from]) {
            (Shape::Auto, shape) if shape != Shape::Untyped => Ok(from.with(ty.qualifiers)),
            (Shape::Pointer(to), Shape::Pointer(from)) => {
                let to = self.replace_auto(to, from)?;
                Ok(self.types.pointer(to).with(ty.qualifiers))
            }
            _ => Err(self.fail(Code::Unsupported, format!("`auto` cannot be deduced from `{}`", self.show(from)))),
        }
    }
}

/// Fills a hole, unless it already holds something else.
fn fill(deduced: &mut Deduced, hole: u32, argument: Entity) -> bool {
    deduced.resize(deduced.len().max(hole as usize + 1), None);
    *deduced[hole as usize].get_or_insert(argument) == argument
}
