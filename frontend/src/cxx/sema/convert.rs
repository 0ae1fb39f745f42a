//! Writes implicit conversions into the tree.

use vfjit_ir::{Element, Op};

use super::Sema;
use super::initialize::Init;
use super::sequence::{Users, Via};
use crate::cxx::eval;
use crate::cxx::failure::{Result, unless_ill_formed};
use crate::cxx::tree::{Category, Expr, Node};
use crate::cxx::types::{Shape, Ty};
use crate::cxx::value::{Val, Value};

impl Sema<'_> {
    /// A glvalue: the expression itself, or a temporary that it initializes.
    pub(super) fn materialize(&mut self, value: Expr) -> Expr {
        if value.is_glvalue() {
            value
        } else {
            self.make(value.ty, Category::Xvalue, Node::Materialize { value, is_extended: false })
        }
    }

    /// The same object or value under another type or category.
    pub(super) fn relabel(&mut self, expr: Expr, ty: Ty, category: Category) -> Expr {
        self.make(ty, category, Node::Relabel(expr))
    }

    /// The value of a scalar, or the address of an array or a function. Anything else is left as it is.
    pub(super) fn rvalue(&mut self, expr: Expr) -> Result<Expr> {
        let expr = self.only_function(expr)?;
        Ok(match self.types[expr.ty] {
            Shape::Array(..) | Shape::Function { .. } => {
                let (pointer, object) = (self.types.decay(expr.ty), self.materialize(expr));
                self.prvalue(pointer, Node::Address(object))
            }
            _ if expr.is_glvalue() && self.types.leaf(expr.ty).is_some() => self.prvalue(expr.ty, Node::Load(expr)),
            _ => expr,
        })
    }

    /// A scalar prvalue as another scalar type.
    pub(super) fn convert_scalar(&mut self, from: Expr, to: Ty) -> Result<Expr> {
        let to = to.unqualified();
        match (self.types.pointee(from.ty), self.types.pointee(to)) {
            _ if from.ty == to => Ok(from),
            (Some(_), Some(_)) if self.adds_qualifiers(from.ty, to) => Ok(self.relabel(from, to, Category::Prvalue)),
            (Some(derived), Some(base)) if self.types.is_class(base) && self.derives_from(derived, base)? => {
                let bytes = self.base_offset(derived, base)?;
                self.adjusted(from, to, derived, bytes)
            }
            _ => Ok(self.prvalue(to, Node::Convert(from))),
        }
    }

    /// A pointer that is moved to a base of `derived`, or from one.
    pub(super) fn adjusted(&mut self, pointer: Expr, to: Ty, derived: Ty, bytes: i64) -> Result<Expr> {
        if derived.space() != 0 {
            self.require_true_layout(derived)?;
        }
        Ok(self.prvalue(to, Node::Adjust { pointer, bytes }))
    }

    /// The function of a set that a pointer or a reference of some type picks.
    pub(super) fn function_for(&mut self, named: Expr, to: Ty) -> Result<Expr> {
        let target = self.types.without_reference(to);
        let target = self.types.pointee(target).unwrap_or(target);
        match *self.node(named) {
            Node::Functions(set) if self.types.is_function(target) => {
                let set = self.overloads[set].clone();
                let found = self.with_signature(&set, target)?;
                self.function_lvalue(set.name, &found)
            }
            _ => self.only_function(named),
        }
    }

    /// Converts implicitly. For a reference, it gives the glvalue that this is bound to.
    pub(super) fn convert(&mut self, from: Expr, to: Ty, users: Users) -> Result<Expr> {
        if from.ty.is_like(to) && self.types.leaf(to).is_some() {
            return self.rvalue(from);
        }
        let from = match self.node(from) {
            Node::List(_) => return self.list_initialize(to, from, users == Users::Explicit),
            Node::Functions(_) if !self.types.is_class(self.types.without_reference(to)) => {
                self.function_for(from, to)?
            }
            _ => from,
        };
        if from.ty.is_like(Ty::NULL) && to.is_like(Ty::BOOL) && users == Users::Explicit {
            return Ok(self.prvalue(to, Node::Convert(from)));
        }
        let Some(sequence) = self.sequence(from, to, users)? else { return Err(self.mismatch(from, to)) };
        let converted = match sequence.via {
            Via::Nothing => from,
            Via::Function(function) if self.is_named(function, crate::lex::Kind::Constructor) => {
                let class = self.types.without_reference(to);
                self.call_constructor(function, class, &[from], Users::None)?
            }
            Via::Function(function) => self.call_function(function, Some(from), &[], Default::default())?,
            _ => {
                return Err(self.invalid(format!(
                    "a `{}` converts to `{}` in several ways",
                    self.show(from.ty),
                    self.show(to)
                )));
            }
        };
        match self.types[to] {
            Shape::Reference { to, is_rvalue } => self.bind_reference(converted, to, is_rvalue),
            Shape::Class(_) if !converted.is_glvalue() && converted.ty.is_like(to) => {
                Ok(Expr { ty: to.without(Ty::SPACES), ..converted })
            }
            Shape::Class(_) => self.construct(to, &[converted], sequence.via != Via::Nothing, Users::Implicit),
            // The text itself is in no buffer, so to read through this pointer is a fault.
            _ if self.is_text_in_gm(converted, to) => {
                Ok(self.prvalue(to.unqualified(), Node::Literal((i64::from(converted.node.as_u32()) + 1) << 16)))
            }
            _ => {
                let value = self.rvalue(converted)?;
                self.convert_scalar(value, to)
            }
        }
    }

    /// The string literal that was given this address in GM.
    pub fn text_in_gm(&self, address: i64) -> Option<crate::cxx::value::Pointer> {
        let node = self.strings.iter().find(|node| (i64::from(node.as_u32()) + 1) << 16 == address)?;
        if let Node::Constant(crate::cxx::value::Value::Pointer(text)) = self.nodes[*node].0 {
            Some(text)
        } else {
            None
        }
    }

    /// Binds a reference to something that needs no user-defined conversion.
    fn bind_reference(&mut self, from: Expr, to: Ty, is_rvalue: bool) -> Result<Expr> {
        let is_bit_field = self.bit_width(from).is_some() && from.is_glvalue();
        let object = if !is_bit_field && self.derives_from(from.ty, to)? {
            self.upcast(from, to)?
        } else if !is_bit_field && from.is_glvalue() && to.is_const() && self.adds_qualifiers(from.ty, to) {
            // A pointer that only gains `const` is not copied.
            self.relabel(from, to.with(from.ty.qualifiers), from.category)
        } else if is_rvalue || to.is_const() {
            let value = self.convert(from, to.unqualified(), Users::None)?;
            self.materialize(value)
        } else {
            return Err(self.invalid("a reference that is not `const` cannot be bound to a bit field"));
        };
        Ok(Expr { ty: object.ty.with(to.qualifiers), ..object })
    }

    /// A condition, as a `bool`.
    pub(super) fn condition(&mut self, expr: Expr) -> Result<Expr> {
        self.convert(expr, Ty::BOOL, Users::Explicit)
    }

    /// What a built-in operator would take a class for: the result of its conversion functions to a scalar.
    pub fn scalar_target(&mut self, class: Ty) -> Result<Option<Ty>> {
        let mut targets: Vec<Ty> = Vec::new();
        for of in self.conversion_functions(class)? {
            if self.unit[of.decl].head.is_some()
                && self.result_pattern(of)?.is_some_and(|ty| {
                    !self.types.has_hole(ty) && !self.types.is_class(self.types.without_reference(ty))
                })
            {
                return Err(self.unsupported("a built-in operator on a class whose conversion is a template"));
            }
            if self.unit[of.decl].head.is_none() && !self.unit.is_marked(of.decl, crate::lex::Kind::Explicit) {
                let function = self.apart(|this| this.instance(of, &[]))?;
                let returns = self.return_type(function)?;
                let target = self.types.decay(self.types.without_reference(returns));
                let is_scalar = self.types.leaf(target) == Some(vfjit_ir::Type::Scalar);
                targets.extend((is_scalar && !targets.contains(&target)).then_some(target));
            }
        }
        match targets[..] {
            [_, _, ..] => Err(self.unsupported("a built-in operator on a class that converts to several scalar types")),
            _ => Ok(targets.pop()),
        }
    }

    /// An operand of a built-in operator, as a prvalue. A class is converted, if it can be.
    pub(super) fn scalar_operand(&mut self, expr: Expr) -> Result<Expr> {
        match self.types.is_class(expr.ty).then(|| self.scalar_target(expr.ty)).transpose()?.flatten() {
            Some(target) => self.convert(expr, target, Users::Implicit),
            None => self.rvalue(expr),
        }
    }

    /// Fails for a conversion that may lose a value, where that decides a substitution.
    pub(super) fn refuse_narrowing(&mut self, from: Expr, to: Ty) -> Result<()> {
        let (Some(source), Some(target), true) =
            (self.types.arithmetic(from.ty), self.types.number(to), self.purpose.is_substitution)
        else {
            return Ok(());
        };
        let range = |element: Element| if element == Element::Bool { 0..=1 } else { element.integer_range() };
        let holds = |number: i128| range(target).contains(&number);
        let is_safe = match (source.is_float(), target.is_float()) {
            (true, false) => return Err(self.invalid("this narrows a float to an integer")),
            (true, true) => source.width() <= target.width(),
            (false, true) => false,
            (false, false) => holds(*range(source).start()) && holds(*range(source).end()),
        };
        if is_safe {
            return Ok(());
        }
        let value = self.initialize(from.ty, Init::Copy(from))?;
        let fits = match unless_ill_formed(eval::constant(self, value, eval::Demand::Tested))? {
            Some(Value::Scalar(Val::Known(_))) if source.is_float() => true,
            Some(Value::Scalar(Val::Known(bits))) if target.is_float() => {
                let rounded = Op::Convert(Element::S64, target).apply_to_scalars(&[bits]);
                rounded.and_then(|float| Op::Convert(target, Element::S64).apply_to_scalars(&[float])) == Some(bits)
            }
            Some(Value::Scalar(Val::Known(bits))) => {
                holds(if source == Element::U64 { (bits as u64).into() } else { bits.into() })
            }
            _ => false,
        };
        if fits { Ok(()) } else { Err(self.invalid(format!("this narrows to `{}`", self.show(to)))) }
    }
}
