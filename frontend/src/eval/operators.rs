//! What the operators do.

use vfjit_ir::{Code, DivideOp, Element, FloatOp, IntOp, Op, Type};

use super::convert::promoted;
use super::lookup::Found;
use super::objects::Node;
use super::overload::Overloads;
use super::types::Length;
use super::{Entity, Evaluator, Expr, Failure, Form, Result, Shape, Ty, Val};
use crate::lex::Kind::{self, *};

/// The op of the IR behind an operator on integers.
pub struct IntegerOp {
    pub op: Op,
    /// Whether the op takes the operands the other way round.
    pub swaps: bool,
    pub compares: bool,
}

/// The op of a binary operator, unless it is `&&` or `||`.
pub fn integer_op(operator: Kind, is_signed: bool) -> Option<IntegerOp> {
    let by_sign = |signed, unsigned| if is_signed { signed } else { unsigned };
    let op = match operator {
        Plus => Op::Int(IntOp::Add),
        Minus => Op::Int(IntOp::Sub),
        Star => Op::Int(IntOp::Mul),
        Slash => by_sign(Op::Divide(DivideOp::QuotientSigned), Op::Divide(DivideOp::QuotientUnsigned)),
        Percent => by_sign(Op::Divide(DivideOp::RemainderSigned), Op::Divide(DivideOp::RemainderUnsigned)),
        And => Op::Int(IntOp::And),
        Or => Op::Int(IntOp::Or),
        Caret => Op::Int(IntOp::Xor),
        ShiftLeft => Op::Int(IntOp::Shl),
        ShiftRight => by_sign(Op::Int(IntOp::ShrSigned), Op::Int(IntOp::ShrUnsigned)),
        Equal => Op::Int(IntOp::Eq),
        NotEqual => Op::Int(IntOp::Ne),
        Less | Greater => by_sign(Op::Int(IntOp::LtSigned), Op::Int(IntOp::LtUnsigned)),
        LessEqual | GreaterEqual => by_sign(Op::Int(IntOp::LeSigned), Op::Int(IntOp::LeUnsigned)),
        _ => return None,
    };
    Some(IntegerOp { op, swaps: matches!(operator, Greater | GreaterEqual), compares: compares(operator) })
}

fn compares(operator: Kind) -> bool {
    matches!(operator, Equal | NotEqual | Less | Greater | LessEqual | GreaterEqual)
}

/// The operator inside a compound assignment.
fn compound(operator: Kind) -> Option<Kind> {
    Some(match operator {
        PlusAssign => Plus,
        MinusAssign => Minus,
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

/// The usual arithmetic conversions.
fn common_element(a: Element, b: Element) -> Element {
    let (a, b) = (promoted(a), promoted(b));
    std::cmp::max_by_key(a, b, |element| (element.is_float(), element.width(), !element.is_signed()))
}

impl Evaluator<'_> {
    fn inapplicable(&self, operator: Kind, operands: &[Expr]) -> Box<Failure> {
        if operands.iter().any(|operand| matches!(operand.form, Form::Hole(_))) {
            return self.dependent();
        }
        let types: Vec<_> =
            operands.iter().map(|operand| format!("`{}`", self.show(operand.ty.unqualified()))).collect();
        let is_built_in = |operand: &Expr| {
            self.types.class(operand.ty).is_some_and(|class| self.unit[self.types.classes[class].decl].is_built_in)
        };
        let code = if operands.iter().any(is_built_in) { Code::Unsupported } else { Code::Invalid };
        self.fail_here(code, format!("`{}` does not apply to {}", operator.text(), types.join(" and ")))
    }

    /// Calls the function that overloads an operator for these operands, if one does.
    pub(super) fn overloaded(&mut self, operator: Kind, operands: &[Expr]) -> Result<Option<Expr>> {
        if !operands.iter().any(|operand| matches!(self.types[operand.ty], Shape::Class(_) | Shape::Enum(_))) {
            return Ok(None);
        }
        let name = self.unit.sources.symbols.operator(operator);
        let functions = |this: &Self, found| match found {
            Some(Entity::Value(Expr { form: Form::Functions(set), .. })) => this.overloads[set].clone(),
            _ => Overloads::new(name, Found::new()),
        };
        if self.types.class(operands[0].ty).is_some() {
            let found = self.member(operands[0].ty, name, true)?;
            let methods = Overloads { object: Some(operands[0]), ..functions(self, found) };
            if let Ok(method) = self.resolve(&methods, &operands[1..])? {
                return self.invoke(&method, methods.object, &operands[1..]).map(Some);
            }
        }
        if !self.unit.has_function(name) {
            return Ok(None);
        }
        let found = self.lookup(name, self.site)?;
        let mut free = functions(self, found);
        free.candidates.retain(|candidate| self.owner(candidate.env).is_none());
        self.add_associated(&mut free, operands, self.site)?;
        self.resolve(&free, operands)?.ok().map(|function| self.invoke(&function, None, operands)).transpose()
    }

    /// Any binary operator but `&&`, `||` and the assignments.
    pub fn binary(&mut self, operator: Kind, left: Expr, right: Expr) -> Result<Expr> {
        if let Some(result) = self.overloaded(operator, &[left, right])? {
            return Ok(result);
        }
        let (left, right) = (self.unwrap_class(left, None)?, self.unwrap_class(right, None)?);
        let types = [left, right].map(|operand| self.types.decay(operand.ty));
        let is_alike = compares(operator) && types[0] == types[1];
        match types.map(|ty| if is_alike { self.types.element(ty) } else { self.types.arithmetic(ty) }) {
            [Some(a), Some(b)] => {
                let is_shift = matches!(operator, ShiftLeft | ShiftRight) && !b.is_float();
                let element = if is_shift { promoted(a) } else { common_element(a, b) };
                let (x, y) = (self.read(left)?, self.read(right)?);
                let x = self.convert_number(x, a, element)?;
                let y = if is_shift { y } else { self.convert_number(y, b, element)? };
                let result = self.arithmetic(operator, element, x, y)?;
                let ty = if compares(operator) { Ty::BOOL } else { Ty::number(element) };
                result.map(|value| Expr::value(ty, value)).ok_or_else(|| self.inapplicable(operator, &[left, right]))
            }
            [Some(_), None] if operator == Plus => self.pointer_arithmetic(operator, right, left),
            _ => self.pointer_arithmetic(operator, left, right),
        }
    }

    /// An operator on two values of one type, if it applies to that type.
    fn arithmetic(&mut self, operator: Kind, element: Element, a: Val, b: Val) -> Result<Option<Val>> {
        // A narrower unsigned value is never negative as a scalar, and the JIT reasons best about signed compares.
        let is_signed = element.is_signed() || compares(operator) && element != Element::U64;
        let Some(IntegerOp { op, swaps, compares }) = integer_op(operator, is_signed) else { return Ok(None) };
        let (a, b) = if swaps { (b, a) } else { (a, b) };
        if element.is_integer() {
            let result = self.op(op, &[a, b])?;
            let may_overflow = matches!(operator, Plus | Minus | Star | ShiftLeft)
                || operator == Slash && is_signed && !matches!(b, Val::Known(0..));
            return if may_overflow && !compares { self.wrap(result, element) } else { Ok(result) }.map(Some);
        }
        let op = match operator {
            Plus => FloatOp::Add,
            Minus => FloatOp::Sub,
            Star => FloatOp::Mul,
            Slash => FloatOp::Div,
            Equal | NotEqual => FloatOp::Eq,
            Less | Greater => FloatOp::Lt,
            LessEqual | GreaterEqual => FloatOp::Le,
            _ => return Ok(None),
        };
        let result = self.float(op, element, a, b)?;
        if operator == NotEqual { self.int(IntOp::Xor, result, Val::Known(1)) } else { Ok(result) }.map(Some)
    }

    fn pointer_arithmetic(&mut self, operator: Kind, left: Expr, right: Expr) -> Result<Expr> {
        let types = [left, right].map(|operand| self.types.decay(operand.ty));
        let is_address = |this: &Self, operand: Expr, ty: Ty| {
            matches!(this.types[ty], Shape::Pointer(_) | Shape::Null) || operand.form == Form::Value(Val::Known(0))
        };
        let is_local = types.iter().any(|&ty| self.types.is_local_pointer(ty));
        let is_count = self.types.arithmetic(types[1]).is_some_and(|element| promoted(element).is_integer());
        match (self.types.pointee(types[0]), operator) {
            (Some(to), Plus | Minus) if is_count => {
                let (base, count) = (self.read(left)?, self.read(right)?);
                let op = if operator == Plus { IntOp::Add } else { IntOp::Sub };
                if is_local {
                    let count = self.int(op, Val::Known(0), count)?;
                    return Ok(Expr::value(types[0], self.step_in_array(base, count)?));
                }
                let size = if to.is_like(Ty::VOID) { 1 } else { self.size_and_alignment(to)?.0 };
                let bytes = self.int(IntOp::Mul, count, Val::Known(size as i64))?;
                Ok(Expr::value(types[0], self.int(op, base, bytes)?))
            }
            _ if !is_address(self, left, types[0]) || !is_address(self, right, types[1]) => {
                Err(self.inapplicable(operator, &[left, right]))
            }
            _ if is_local && !matches!(operator, Equal | NotEqual) => {
                Err(self.unsupported("the order of pointers to variables"))
            }
            (Some(to), Minus) => {
                let (a, b, size) = (self.read(left)?, self.read(right)?, self.size_and_alignment(to)?.0);
                let bytes = self.int(IntOp::Sub, a, b)?;
                Ok(Expr::value(
                    Ty::LONG,
                    self.op(Op::Divide(DivideOp::QuotientSigned), &[bytes, Val::Known(size as i64)])?,
                ))
            }
            _ if compares(operator) => {
                let (a, b) = (self.read(left)?, self.read(right)?);
                self.binary(operator, Expr::value(Ty::LONG, a), Expr::value(Ty::LONG, b))
            }
            _ => Err(self.inapplicable(operator, &[left, right])),
        }
    }

    /// Moves a local pointer along its array.
    fn step_in_array(&mut self, pointer: Val, count: Val) -> Result<Val> {
        match count {
            _ if count == Val::Known(0) || self.mode.is_unevaluated() => Ok(pointer),
            Val::Run(_) => Err(self.unsupported("moving a pointer to a variable by a run-time amount")),
            Val::Known(count) => {
                let owner = self.objects.owner(self.pointed_at(pointer)?);
                let array = owner.filter(|owner| matches!(self.types[self.objects.ty(owner.0)], Shape::Array(..)));
                let moved = array.and_then(|(array, index)| {
                    self.parts(array).ok()?.get(index.checked_add_signed(count as isize)?).copied()
                });
                moved.map(|object| object.address()).ok_or_else(|| self.unsupported("a pointer outside its array"))
            }
        }
    }

    pub(super) fn assign(&mut self, operator: Kind, target: Expr, source: Expr) -> Result<Expr> {
        if let Some(result) = self.overloaded(operator, &[target, source])? {
            return Ok(result);
        }
        let source = match compound(operator) {
            Some(inner) => self.binary(inner, target, source)?,
            None => source,
        };
        let source = self.convert(source, target.ty)?;
        match target.object() {
            Some(to) if self.types.class(target.ty).is_some() && !target.ty.is_const() => self.copy_from(to, source)?,
            None if self.types.class(target.ty).is_some() && matches!(target.form, Form::Memory { .. }) => {
                return Err(self.unsupported("writing a whole struct to UB or GM"));
            }
            _ => {
                let value = self.read(source)?;
                self.write(target, value)?;
            }
        }
        Ok(target)
    }

    /// `++` or `--`.
    pub(super) fn increment(&mut self, operator: Kind, target: Expr, is_postfix: bool) -> Result<Expr> {
        let one = Expr::value(Ty::INT, Val::Known(1));
        if let Some(result) = self.overloaded(operator, &[target, one][..1 + usize::from(is_postfix)])? {
            return Ok(result);
        }
        let before = self.snapshot(target)?;
        self.assign(if operator == Increment { PlusAssign } else { MinusAssign }, target, one)?;
        Ok(if is_postfix { before } else { target })
    }

    pub(super) fn unary(&mut self, operator: Kind, operand: Expr) -> Result<Expr> {
        if let Some(result) = self.overloaded(operator, &[operand])? {
            return Ok(result);
        }
        match operator {
            Star => self.dereference(operand),
            And => match operand.form {
                Form::Object(object) if self.is_stand_in(object) => {
                    Err(self.unsupported("the address of a variable that is chosen at run time"))
                }
                Form::Object(object) => Ok(Expr::value(self.types.pointer(operand.ty), object.address())),
                Form::Memory { address, .. } => Ok(Expr::value(self.types.pointer(operand.ty), address)),
                Form::Functions(_) => Ok(operand),
                Form::Indexed(..) => Err(self.unsupported("the address of an element that is chosen at run time")),
                _ => Err(self.inapplicable(operator, &[operand])),
            },
            Not => {
                let truth = self.truth(operand)?;
                Ok(Expr::value(Ty::BOOL, self.int(IntOp::Xor, truth, Val::Known(1))?))
            }
            _ => {
                let operand = self.promote(operand)?;
                let constant = |bits| Expr::value(operand.ty, Val::Known(bits));
                match (operator, self.types.element(operand.ty)) {
                    (Minus, Some(element)) if element.is_float() => {
                        let (bits, sign) = (self.read(operand)?, Val::Known(1 << (element.width().bits() - 1)));
                        Ok(Expr::value(operand.ty, self.int(IntOp::Xor, bits, sign)?))
                    }
                    (Minus, _) => self.binary(Minus, constant(0), operand),
                    (Tilde, Some(element)) => self.binary(Caret, operand, constant(element.wrap(-1))),
                    _ => Ok(operand),
                }
            }
        }
    }

    pub(super) fn dereference(&mut self, pointer: Expr) -> Result<Expr> {
        let decayed = self.types.decay(pointer.ty);
        let ty = self.types.pointee(decayed).ok_or_else(|| self.inapplicable(Star, &[pointer]))?;
        let address = self.read(pointer)?;
        match ty.space() {
            0 if self.mode.is_unevaluated() => {
                let reference = self.types.reference(ty, false);
                self.placeholder(reference)
            }
            0 => Ok(Expr { ty, form: Form::Object(self.pointed_at(address)?) }),
            _ => Ok(Expr { ty, form: Form::Memory { address, is_packed: false } }),
        }
    }

    pub(super) fn subscript(&mut self, base: Expr, index: Expr) -> Result<Expr> {
        if self.types.class(base.ty).is_some() {
            return self
                .overloaded(OpenBracket, &[base, index])?
                .ok_or_else(|| self.inapplicable(OpenBracket, &[base, index]));
        }
        let (Shape::Array(element, Length::Of(length)), Some(array)) = (self.types[base.ty], base.object()) else {
            let mut element = self.subscript_pointer(base, index)?;
            if let (Shape::Array(..), Form::Memory { is_packed, .. }, Form::Memory { address, .. }) =
                (self.types[base.ty], base.form, element.form)
            {
                element.form = Form::Memory { address, is_packed };
            }
            return Ok(element);
        };
        let index = self.convert(index, Ty::LONG)?;
        match self.read(index)? {
            _ if self.mode.is_unevaluated() => self.part(base, 0, element),
            Val::Known(at) if (0..length as i64).contains(&at) => self.part(base, at as usize, element),
            Val::Known(at) => Err(self.invalid(format!("the index {at} is outside an array of {length}"))),
            Val::Run(at)
                if self.types.leaf(element) == Some(Type::Scalar) && self.objects.ty(array).is_like(base.ty) =>
            {
                Ok(Expr { ty: element.with(base.ty.qualifiers), form: Form::Indexed(array, at) })
            }
            Val::Run(_) => Err(self.unsupported(format!("a run-time index into an array of `{}`", self.show(element)))),
        }
    }

    /// A pointer into an array of variables has no address to move, so a run-time index goes to the array.
    fn subscript_pointer(&mut self, base: Expr, index: Expr) -> Result<Expr> {
        let index = if self.types.leaf(index.ty).is_some() { self.snapshot(index)? } else { index };
        if matches!(index.form, Form::Value(Val::Run(_)))
            && let Some(first) = self.pointee(base)?
            && let Some((array, offset)) = first.object().and_then(|object| self.objects.owner(object))
            && matches!(self.types[self.objects.ty(array)], Shape::Array(element, _) if element.is_like(first.ty))
        {
            let index = self.binary(Plus, index, Expr::value(Ty::LONG, Val::Known(offset as i64)))?;
            let ty = self.objects.ty(array).with(first.ty.qualifiers);
            return self.subscript(Expr { ty, form: Form::Object(array) }, index);
        }
        let pointer = self.binary(Plus, base, index)?;
        self.dereference(pointer)
    }

    /// The two results of `?:`, converted to one type.
    pub(super) fn unify(&mut self, a: Expr, b: Expr) -> Result<Ty> {
        let types = [a, b].map(|result| self.types.decay(result.ty));
        match types.map(|ty| self.types.arithmetic(ty)) {
            _ if types[0] == types[1] => Ok(types[0]),
            [Some(a), Some(b)] => Ok(Ty::number(common_element(a, b))),
            _ if self.rank(b, types[0], true)?.is_some() && types[0] != Ty::BOOL => Ok(types[0]),
            _ if self.rank(a, types[1], true)?.is_some() => Ok(types[1]),
            _ => Err(self.inapplicable(Question, &[a, b])),
        }
    }

    /// One of two rvalues of the same type, by a run-time condition.
    pub fn choose(&mut self, condition: Val, a: Expr, b: Expr) -> Result<Expr> {
        match (a.form, b.form) {
            _ if a == b => Ok(a),
            (Form::Value(x), Form::Value(y)) if self.types.leaf(a.ty) == Some(Type::Scalar) => {
                Ok(Expr::value(a.ty, self.op(Op::Choose, &[condition, x, y])?))
            }
            (Form::Value(_), Form::Value(_)) if self.mode.is_unevaluated() => Ok(a),
            // No op chooses between vectors or masks, so a branch does.
            (Form::Value(x), Form::Value(y)) if self.mode == super::Mode::Emit => {
                let chosen = self.new_leaf(a.ty, Some(y), super::objects::Storage::Local)?;
                self.begin_if(condition)?;
                self.store(chosen, x)?;
                self.end();
                Ok(Expr::value(a.ty, self.load(chosen)?))
            }
            (Form::Temporary(x), Form::Temporary(y)) => {
                let mut parts = Vec::new();
                for (&x, &y) in self.parts(x)?.iter().zip(self.parts(y)?.iter()) {
                    let ty = self.objects.ty(x);
                    let [x, y] = [x, y].map(|part| Expr { ty, form: Form::Temporary(part) });
                    let (x, y) =
                        if self.types.leaf(ty).is_some() { (self.snapshot(x)?, self.snapshot(y)?) } else { (x, y) };
                    let chosen = self.nested(|this| this.choose(condition, x, y))?;
                    parts.push(match chosen.object() {
                        Some(object) => object,
                        None => {
                            let value = self.read(chosen)?;
                            self.new_leaf(ty, Some(value), super::objects::Storage::Fixed)?
                        }
                    });
                }
                Ok(Expr { ty: a.ty, form: Form::Temporary(self.add_object(a.ty, Node::Parts(parts.into()))?) })
            }
            _ => Err(self.unsupported(format!("a run-time choice between two of `{}`", self.show(a.ty)))),
        }
    }
}
