//! Implicit conversions and their ranks, and casts.

use std::rc::Rc;

use vfjit_ir::{Element, FloatOp, IntOp, Op, Width};

use super::initialize::Init;
use super::objects::Storage;
use super::overload::Instance;
use super::{Entity, Evaluator, Expr, Failure, Form, Mode, Result, Shape, Ty, Val};
use crate::lex::Kind;

/// How good an implicit conversion is, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Exact,
    /// It only adds `const`.
    Qualified,
    Promotion,
    Conversion,
    /// It calls a constructor or a conversion function.
    User,
}

/// The type that arithmetic on this one is done in.
pub fn promoted(element: Element) -> Element {
    let is_narrow = element == Element::Bool || element.is_integer() && element.width() < Width::B32;
    if is_narrow { Element::S32 } else { element }
}

fn is_computable(element: Element) -> bool {
    element == Element::Bool || element.is_integer() || element.is_float()
}

impl Evaluator<'_> {
    pub(super) fn mismatch(&self, from: Expr, to: Ty) -> Box<Failure> {
        match from.form {
            Form::Hole(_) => self.dependent(),
            _ => self.invalid(format!("a `{}` does not convert to `{}`", self.show(from.ty), self.show(to))),
        }
    }

    /// The rank of passing `from` as a `to`, if it can be passed.
    pub(super) fn rank(&mut self, from: Expr, to: Ty, allows_user: bool) -> Result<Option<Rank>> {
        if let Shape::Reference { to, is_rvalue } = self.types[to] {
            if let Some(path) = self.path_to_base(from.ty, to)? {
                let binds = if from.is_lvalue() { !is_rvalue } else { is_rvalue || to.is_const() };
                let rank = match () {
                    _ if !path.is_empty() => Rank::Conversion,
                    _ if to.is_const()
                        && !from.ty.is_const()
                        && (from.is_lvalue() || self.types.class(to).is_some()) =>
                    {
                        Rank::Qualified
                    }
                    _ => Rank::Exact,
                };
                return Ok((binds && (to.is_const() || !from.ty.is_const())).then_some(rank));
            }
            return if is_rvalue || to.is_const() { self.rank(from, to, allows_user) } else { Ok(None) };
        }
        let source = self.types.decay(from.ty);
        let standard = match (self.types[source], self.types[to]) {
            _ if source.is_like(to) => Some(Rank::Exact),
            (_, shape) if let Form::List(list) = from.form => match (&self.lists[list][..], shape) {
                ([_, _, ..], Shape::Class(_)) => self.takes_list(to, list)?.then_some(Rank::User),
                (_, Shape::Class(_)) => Some(Rank::User),
                ([], _) | (_, Shape::Array(..)) => Some(Rank::Exact),
                ([_, _], _) if self.complex_part(to).is_some() => Some(Rank::User),
                (&[only], _) => self.nested(|this| this.rank(only.value, to, allows_user))?,
                _ => None,
            },
            (_, Shape::Number(to)) if let Some(from) = self.types.arithmetic(source) => {
                let promotes = to == promoted(from) || to == from || (from, to) == (Element::F32, Element::F64);
                Some(if promotes { Rank::Promotion } else { Rank::Conversion })
            }
            (Shape::Pointer(_), Shape::Number(Element::Bool)) | (Shape::Null, Shape::Pointer(_)) => {
                Some(Rank::Conversion)
            }
            (Shape::Number(_), Shape::Pointer(_)) if from.form == Form::Value(Val::Known(0)) => Some(Rank::Conversion),
            (Shape::Pointer(from), Shape::Pointer(to))
                if from.space() == to.space() && (to.is_const() || !from.is_const()) =>
            {
                let converts = to.is_like(Ty::VOID) || self.path_to_base(from, to)?.is_some();
                converts.then_some(if from.is_like(to) { Rank::Qualified } else { Rank::Conversion })
            }
            (Shape::Class(_), Shape::Class(_)) => self.path_to_base(source, to)?.map(|_| Rank::Conversion),
            _ => None,
        };
        if standard.is_some() || !allows_user {
            return Ok(standard);
        }
        let converts = self.conversion_function(from, Some(to))?.is_some() || self.converts_by_constructor(from, to)?;
        Ok(converts.then_some(Rank::User))
    }

    /// The conversion function of a class that best leads to `to`, or with `None` to any type.
    fn conversion_function(&mut self, from: Expr, to: Option<Ty>) -> Result<Option<Rc<Instance>>> {
        let found = if self.types.class(from.ty).is_some() {
            self.member(from.ty, Kind::Operator.symbol(), true)?
        } else {
            None
        };
        let Some(Entity::Value(Expr { form: Form::Functions(set), .. })) = found else { return Ok(None) };
        let mut ranked = Vec::new();
        for candidate in self.overloads[set].candidates.clone() {
            let instance = self.instance(candidate, &Vec::new())?;
            let Ok(returns) = instance.returns else { continue };
            let result = Expr { ty: self.types.referent(returns).unwrap_or(returns), form: Form::Void };
            ranked.extend(self.rank(result, to.unwrap_or(result.ty), false)?.map(|rank| (rank, instance)));
        }
        Ok(ranked.into_iter().min_by_key(|found| found.0).map(|found| found.1))
    }

    fn converts_by_constructor(&mut self, from: Expr, to: Ty) -> Result<bool> {
        if self.types.class(to).is_none() {
            return Ok(false);
        }
        for candidate in self.constructors(to)?.candidates {
            let params = self.params(Some(self.function(candidate.decl).params));
            let takes_one = !params.is_empty() && params[1..].iter().all(|param| param.default.is_some());
            if takes_one
                && !self.unit.is_marked(candidate.decl, Kind::Explicit)
                && self.unit[candidate.decl].heads[0].is_none()
            {
                let instance = self.instance(candidate, &Vec::new())?;
                if let Some(&Ok(ty)) = instance.params.first().map(|param| &param.ty)
                    && self.rank(from, ty, false)?.is_some()
                {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// What a class's conversion function gives, or else the expression itself.
    pub(super) fn unwrap_class(&mut self, from: Expr, to: Option<Ty>) -> Result<Expr> {
        match self.conversion_function(from, to)? {
            Some(function) => self.invoke(&function, Some(from), &[]),
            None => Ok(from),
        }
    }

    /// Converts implicitly, to a type that is no reference.
    pub fn convert(&mut self, from: Expr, to: Ty) -> Result<Expr> {
        match self.rank(from, to, true)? {
            None => Err(self.mismatch(from, to)),
            Some(_) => self.cast_value(from, to),
        }
    }

    /// The value of a condition, as 0 or 1.
    pub(super) fn truth(&mut self, condition: Expr) -> Result<Val> {
        let converted = self.convert(condition, Ty::BOOL)?;
        self.read(converted)
    }

    /// Parses a condition that must be a constant.
    pub(super) fn constant_condition(&mut self, parse: impl FnOnce(&mut Self) -> Result<Expr>) -> Result<bool> {
        self.in_mode(Mode::Constant, |this| {
            let condition = parse(this)?;
            let truth = this.truth(condition)?;
            Ok(this.known(Expr::value(Ty::BOOL, truth))? != 0)
        })
    }

    /// An operand of arithmetic or of `switch`, after integer promotion.
    pub(super) fn promote(&mut self, operand: Expr) -> Result<Expr> {
        let operand = self.unwrap_class(operand, None)?;
        let element = self.types.element(operand.ty).ok_or_else(|| self.mismatch(operand, Ty::INT))?;
        Ok(Expr::value(Ty::number(promoted(element)), self.read(operand)?))
    }

    /// What a parameter or a variable of type `to` is once it has been given `from`.
    pub(super) fn pass(&mut self, from: Expr, to: Ty, storage: Storage) -> Result<Expr> {
        let Some(referent) = self.types.referent(to) else { return self.create_in(to, Init::Copy(from), storage) };
        self.rank(from, to, true)?.ok_or_else(|| self.mismatch(from, to))?;
        Ok(match self.upcast(from, referent)? {
            Some(Expr { form: Form::Temporary(object), .. }) => Expr { ty: referent, form: Form::Object(object) },
            Some(bound) if bound.is_lvalue() => Expr { ty: referent.with(bound.ty.space()), ..bound },
            _ => self.create_in(referent, Init::Copy(from), storage)?,
        })
    }

    /// Casts as C does. `reinterprets` is for `reinterpret_cast`, which ignores bases.
    pub(super) fn cast(&mut self, from: Expr, to: Ty, reinterprets: bool) -> Result<Expr> {
        match self.types[to] {
            Shape::Void => Ok(Expr::VOID),
            Shape::Hole(_) => Err(self.dependent()),
            Shape::Reference { to: referent, .. } if from.is_lvalue() || from.object().is_some() => {
                let related = if reinterprets { None } else { self.related(from, referent)? };
                match related.unwrap_or(from).form {
                    Form::Object(register)
                        if from.ty.is_like(Ty::VECTOR) && self.instance_of(referent, "RegTensor").is_some() =>
                    {
                        self.tensor_around(register, referent)
                    }
                    Form::Temporary(object) => Ok(Expr { ty: referent, form: Form::Object(object) }),
                    Form::Indexed(..) if related.is_none() => Err(self.unsupported("this cast of an array's element")),
                    form => Ok(Expr { ty: referent, form }),
                }
            }
            Shape::Reference { .. } => self.pass(from, to, Storage::Local),
            _ => self.cast_value(from, to),
        }
    }

    /// A `RegTensor` whose one register is this one, as in `(RegTensor<int32_t>&)pair.reg[0]`.
    fn tensor_around(&mut self, register: super::Object, ty: Ty) -> Result<Expr> {
        let tensor = self.allocate(ty, Storage::Fixed)?;
        if self.vectors(tensor).len() != 1 {
            return Err(self.unsupported("using one register as a pair"));
        }
        self.objects.replace(self.parts(tensor)?[0], super::objects::Node::Parts([register].into()));
        Ok(Expr { ty, form: Form::Object(tensor) })
    }

    /// The object as a class that it derives from, or that derives from it.
    fn related(&mut self, object: Expr, to: Ty) -> Result<Option<Expr>> {
        match self.upcast(object, to)? {
            None => self.downcast(object, to),
            found => Ok(found),
        }
    }

    fn cast_value(&mut self, from: Expr, to: Ty) -> Result<Expr> {
        if self.types.leaf(to).is_none() || matches!(from.form, Form::List(_)) {
            return match self.upcast(from, to)? {
                Some(same) => Ok(same),
                None => match self.conversion_function(from, Some(to))? {
                    Some(function) => self.invoke(&function, Some(from), &[]),
                    None if matches!(from.form, Form::List(_)) => self.temporary(to, Init::Copy(from)),
                    None => self.temporary(to, Init::Direct(vec![from])),
                },
            };
        }
        let from = self.unwrap_class(from, Some(to))?;
        let source = self.types.decay(from.ty);
        if self.types.leaf(source).is_none() {
            return Err(self.mismatch(from, to));
        }
        let value = self.read(from)?;
        let is_local = [source, to].map(|ty| self.types.is_local_pointer(ty));
        let converted = match (self.types[source], self.types[to], self.types.element(source), self.types.element(to)) {
            _ if source.is_like(to) => value,
            (_, _, Some(from), Some(to)) => self.convert_number(value, from, to)?,
            (Shape::Pointer(_) | Shape::Null, _, _, Some(Element::Bool)) => {
                self.int(IntOp::Ne, value, Val::Known(0))?
            }
            (Shape::Null | Shape::Number(_) | Shape::Pointer(_), Shape::Pointer(_), ..) if value == Val::Known(0) => {
                value
            }
            (Shape::Pointer(from), Shape::Pointer(to), ..) if is_local == [true; 2] => {
                let object = Expr { ty: from, form: Form::Object(self.pointed_at(value)?) };
                self.related(object, to)?.and_then(Expr::object).map_or(value, |object| object.address())
            }
            (Shape::Pointer(from), Shape::Pointer(to), ..) if from.space() == to.space() => value,
            (Shape::Pointer(_), _, _, Some(to)) if !is_local[0] && to.is_integer() => self.wrap(value, to)?,
            (_, Shape::Pointer(_), Some(from), _) if !is_local[1] && from.is_integer() => value,
            (Shape::Pointer(_), ..) | (_, Shape::Pointer(_), ..) => {
                return Err(self.unsupported(format!("a cast from `{}` to `{}`", self.show(source), self.show(to))));
            }
            _ => return Err(self.mismatch(from, to)),
        };
        Ok(Expr::value(to, converted))
    }

    pub(super) fn convert_number(&mut self, value: Val, from: Element, to: Element) -> Result<Val> {
        let widest = |element| if element == Element::U64 { element } else { Element::S64 };
        match (from.is_float(), to.is_float()) {
            _ if from == to => Ok(value),
            // The bits of a real number are also those of the complex one that it converts to.
            _ if let Some(part) = crate::api::part_of(to).filter(|_| is_computable(from)) => {
                self.convert_number(value, from, part)
            }
            _ if !is_computable(from) || !is_computable(to) => {
                Err(self.unsupported(format!("a scalar conversion from `{}` to `{}`", from.c_name(), to.c_name())))
            }
            (true, _) if to == Element::Bool => {
                let is_zero = self.float(FloatOp::Eq, from, value, Val::Known(0))?;
                self.int(IntOp::Xor, is_zero, Val::Known(1))
            }
            _ if to == Element::Bool => self.int(IntOp::Ne, value, Val::Known(0)),
            (true, true) => self.op(Op::Convert(from, to), &[value]),
            (false, true) => self.op(Op::Convert(widest(from), to), &[value]),
            (true, false) => {
                let whole = self.op(Op::Convert(from, widest(to)), &[value])?;
                self.wrap(whole, to)
            }
            _ if from == Element::Bool || from.width() < to.width() && (to.is_signed() || !from.is_signed()) => {
                Ok(value)
            }
            _ => self.wrap(value, to),
        }
    }

    /// Float arithmetic. The 16-bit types go through `float`, which is wide enough that rounding twice does no harm.
    pub(super) fn float(&mut self, op: FloatOp, element: Element, a: Val, b: Val) -> Result<Val> {
        let wide = if element == Element::F64 { element } else { Element::F32 };
        let operands = [self.convert_number(a, element, wide)?, self.convert_number(b, element, wide)?];
        let result = self.op(Op::Float(op, wide), &operands)?;
        if matches!(op, FloatOp::Eq | FloatOp::Lt | FloatOp::Le) {
            Ok(result)
        } else {
            self.convert_number(result, wide, element)
        }
    }
}
