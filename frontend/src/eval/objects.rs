//! Objects. None has an address: a struct or an array is a tree whose leaves are variables of the IR builder.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use vfjit_ir::{Code, IntOp, Op, Type, Value, Variable};

use super::types::Length;
use super::{Evaluator, Expr, Failure, Form, Mode, Result, Shape, Ty, Val};
use crate::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Hash)]
pub struct Object(u32);

#[derive(Clone)]
pub enum Node {
    /// A leaf whose value the front end keeps itself. Only code in the same region may change it.
    Fixed {
        value: Option<Val>,
        region: u32,
    },
    Variable(Variable),
    /// A scalar that stands for the first of two others if a run-time condition holds, and else for the second.
    Either(Val, [Object; 2]),
    /// The bases and then the fields of a class, or the elements of an array.
    Parts(Rc<[Object]>),
    /// A member that is a reference.
    Link(Option<Expr>),
    /// A member whose type is not understood. It fails only when it is used.
    Broken(Box<Failure>),
}

/// What the leaves of a new object are made of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    Fixed,
    /// Variables of the current construct.
    Local,
    /// Variables that outlive it.
    Lasting,
}

#[derive(Default)]
pub struct Objects {
    nodes: Vec<(Ty, Node)>,
    /// The object that each part belongs to, and its index there.
    owners: FxHashMap<Object, (Object, usize)>,
    machine_scalars: FxHashMap<&'static str, Object>,
}

impl Objects {
    pub fn ty(&self, object: Object) -> Ty {
        self.nodes[object.0 as usize].0
    }

    pub fn node(&self, object: Object) -> &Node {
        &self.nodes[object.0 as usize].1
    }

    /// The next object to be made. Those that exist now are less than it.
    pub fn next(&self) -> Object {
        Object(self.nodes.len() as u32)
    }

    pub fn replace(&mut self, object: Object, node: Node) {
        self.nodes[object.0 as usize].1 = node;
    }

    pub fn owner(&self, object: Object) -> Option<(Object, usize)> {
        self.owners.get(&object).copied()
    }
}

impl Object {
    /// The constant that stands for a pointer to it. It is never null.
    pub fn address(self) -> Val {
        Val::Known(i64::from(self.0) + 1)
    }
}

impl Evaluator<'_> {
    pub(super) fn add_object(&mut self, ty: Ty, node: Node) -> Result<Object> {
        if self.objects.nodes.len() == limits::OBJECTS {
            return Err(self.too_many_objects());
        }
        let object = self.objects.next();
        if let Node::Parts(parts) = &node {
            self.objects.owners.extend(parts.iter().enumerate().map(|(index, &part)| (part, (object, index))));
        }
        self.objects.nodes.push((ty, node));
        Ok(object)
    }

    pub(super) fn too_many_objects(&self) -> Box<Failure> {
        self.limit(format!("the kernel has more than {} variables, fields and array elements", limits::OBJECTS))
    }

    /// A new object of a type that has no parts.
    pub(super) fn new_leaf(&mut self, ty: Ty, value: Option<Val>, storage: Storage) -> Result<Object> {
        let is_fixed = storage == Storage::Fixed || self.mode != Mode::Emit || self.types.is_local_pointer(ty);
        let value = value.filter(|_| self.keeps_value_of(ty));
        let node = match self.types.leaf(ty) {
            None => return Err(self.invalid(format!("nothing can have the type `{}`", self.show(ty)))),
            Some(_) if is_fixed => Node::Fixed { value, region: self.regions.current },
            Some(leaf) => {
                let initial = match value {
                    Some(value) => self.ir(value),
                    None => self.builder.unset(leaf),
                };
                let is_lasting = storage == Storage::Lasting;
                Node::Variable(if is_lasting {
                    self.builder.function_variable(initial)
                } else {
                    self.builder.variable(initial)
                })
            }
        };
        self.add_object(ty, node)
    }

    /// The numbers in dead code are made up, so no constant expression may come to read one.
    fn keeps_value_of(&self, ty: Ty) -> bool {
        self.mode != Mode::Dead || self.types.is_local_pointer(ty)
    }

    /// A scalar that belongs to no function, and that holds `initial`, or is unset, when the kernel starts.
    pub fn machine_scalar(&mut self, name: &'static str, initial: Option<i64>) -> Result<Object> {
        if let Some(&object) = self.objects.machine_scalars.get(name) {
            return Ok(object);
        }
        let initial = match initial {
            Some(initial) => self.builder.scalar(initial),
            None => self.builder.unset(Type::Scalar),
        };
        let variable = self.builder.function_variable(initial);
        let object = self.add_object(Ty::LONG, Node::Variable(variable))?;
        self.objects.machine_scalars.insert(name, object);
        Ok(object)
    }

    /// A new variable of the current construct, for a vector.
    pub fn vector_variable(&mut self) -> Result<Object> {
        self.new_leaf(Ty::VECTOR, None, Storage::Local)
    }

    /// A new object, all unset.
    pub(super) fn allocate(&mut self, ty: Ty, storage: Storage) -> Result<Object> {
        let parts: Rc<[Object]> = match self.types[ty] {
            Shape::Array(_, Length::Of(length)) if length > limits::OBJECTS => return Err(self.too_many_objects()),
            Shape::Array(element, Length::Of(length)) => {
                self.nested(|this| (0..length).map(|_| this.allocate(element, storage)).collect())?
            }
            Shape::Class(class) => self.nested(|this| this.allocate_members(class, storage))?,
            Shape::Reference { .. } => return self.add_object(ty, Node::Link(None)),
            Shape::Hole(_) => return Err(self.dependent()),
            _ => return self.new_leaf(ty, None, storage),
        };
        self.add_object(ty, Node::Parts(parts))
    }

    fn allocate_members(&mut self, class: usize, storage: Storage) -> Result<Rc<[Object]>> {
        let layout = self.layout(class)?;
        let mut parts = Vec::with_capacity(layout.members.len());
        for member in &layout.members {
            let part = match (&member.ty, parts.first()) {
                (Ok(_), Some(&shared)) if layout.is_union => Ok(shared),
                (Ok(ty), _) => super::failure::tolerate(self.allocate(*ty, storage))?,
                (Err(failure), _) => Err(failure.clone()),
            };
            parts.push(part.or_else(|failure| self.add_object(Ty::VOID, Node::Broken(failure)))?);
        }
        Ok(parts.into())
    }

    /// The parts of a struct or an array.
    pub fn parts(&self, object: Object) -> Result<Rc<[Object]>> {
        match self.objects.node(object) {
            Node::Parts(parts) => Ok(parts.clone()),
            _ => Err(self.misread(object)),
        }
    }

    fn misread(&self, object: Object) -> Box<Failure> {
        match self.objects.node(object) {
            Node::Broken(failure) => failure.clone(),
            _ => self.unsupported(format!("using a `{}` as another type", self.show(self.objects.ty(object)))),
        }
    }

    /// A part of a struct or an array, which is a `ty`.
    pub(super) fn part(&mut self, whole: Expr, index: usize, ty: Ty) -> Result<Expr> {
        if let Form::Memory { address, is_packed } = whole.form {
            return self.part_in_memory(whole.ty, address, is_packed, index, ty);
        }
        let object = whole.object().ok_or_else(|| self.unsupported("a member of this kind of object"))?;
        let part = *self.parts(object)?.get(index).ok_or_else(|| self.misread(object))?;
        match self.objects.node(part) {
            Node::Link(target) => target.ok_or_else(|| self.invalid("this reference is not bound")),
            Node::Broken(failure) => Err(failure.clone()),
            _ => Ok(Expr { ty: ty.with(whole.ty.qualifiers), form: Form::Object(part) }),
        }
    }

    /// A field of a constant struct, by its index.
    pub fn constant_field(&mut self, whole: Expr, index: usize) -> Result<i64> {
        let field = self.field(whole, whole.ty, index)?;
        self.known(field)
    }

    /// The value of each field of a constant struct.
    pub fn constant_fields(&mut self, whole: Expr) -> Result<Vec<Expr>> {
        let parts = self.parts(whole.object().ok_or_else(|| self.not_constant())?)?;
        let value = |&part| {
            let field = Expr { ty: self.objects.ty(part), form: Form::Object(part) };
            Ok(Expr::value(field.ty, Val::Known(self.known(field)?)))
        };
        parts.iter().map(value).collect()
    }

    /// What an expression points at, if it is a pointer to a variable.
    pub fn pointee(&mut self, pointer: Expr) -> Result<Option<Expr>> {
        let Some(ty) = self.types.pointee(pointer.ty).filter(|to| to.space() == 0) else { return Ok(None) };
        let address = self.read(pointer)?;
        Ok(Some(Expr { ty, form: Form::Object(self.pointed_at(address)?) }))
    }

    /// The vector registers that an object is made of.
    pub fn vectors(&self, object: Object) -> SmallVec<[Object; 2]> {
        match self.objects.node(object) {
            Node::Parts(parts) => parts.iter().flat_map(|&part| self.vectors(part)).collect(),
            _ => self.objects.ty(object).is_like(Ty::VECTOR).then_some(object).into_iter().collect(),
        }
    }

    /// The object that a local pointer points at.
    pub(super) fn pointed_at(&self, pointer: Val) -> Result<Object> {
        match pointer {
            Val::Known(address) if (1..=self.objects.nodes.len() as i64).contains(&address) => {
                Ok(Object(address as u32 - 1))
            }
            Val::Known(_) => Err(self.invalid("this pointer is null")),
            Val::Run(_) => Err(self.unsupported("a pointer to a variable that is chosen at run time")),
        }
    }

    /// The value of a leaf, or of an array's element, or of an rvalue. An array gives a pointer.
    pub fn read(&mut self, expr: Expr) -> Result<Val> {
        match (expr.form, self.types[expr.ty]) {
            (Form::Value(value), _) => Ok(value),
            (Form::Hole(_), _) => Err(self.dependent()),
            (Form::Memory { address, .. }, Shape::Array(..)) => Ok(address),
            (Form::Object(array) | Form::Temporary(array), Shape::Array(..)) => {
                Ok(self.parts(array)?.first().unwrap_or(&array).address())
            }
            _ if self.types.leaf(expr.ty).is_none() => {
                Err(self.invalid(format!("a `{}` cannot be used as a value here", self.show(expr.ty))))
            }
            (Form::Object(object) | Form::Temporary(object), _) => {
                let value = self.load(object)?;
                self.relabel(value, object, self.objects.ty(object), expr.ty)
            }
            _ if self.mode.is_unevaluated() => Ok(Val::Known(0)),
            (Form::Indexed(array, index), _) => {
                let mut value = Val::Run(self.builder.unset(Type::Scalar));
                for (at, &element) in self.indexed(array, index)?.iter().enumerate() {
                    let is_chosen = self.int(IntOp::Eq, Val::Run(index), Val::Known(at as i64))?;
                    let candidate = self.load(element)?;
                    value = self.op(Op::Choose, &[is_chosen, candidate, value])?;
                    self.spend(1)?;
                }
                Ok(value)
            }
            (Form::Memory { address, is_packed }, _) => self.read_memory(expr.ty, address, is_packed),
            _ => Err(self.invalid("this has no value")),
        }
    }

    /// The elements of an array, once a run-time index is checked against their number.
    fn indexed(&mut self, array: Object, index: Value) -> Result<Rc<[Object]>> {
        let elements = self.parts(array)?;
        self.access(Op::CheckIndex, &[Val::Run(index), Val::Known(elements.len() as i64)], [None; 2])?;
        Ok(elements)
    }

    /// The value of an expression that must be a constant.
    pub fn known(&mut self, expr: Expr) -> Result<i64> {
        match self.read(expr)? {
            Val::Known(constant) => Ok(constant),
            Val::Run(_) => Err(self.not_constant()),
        }
    }

    /// The same bits as another type, when a cast or a union has changed the type of an lvalue.
    fn relabel(&mut self, value: Val, object: Object, from: Ty, to: Ty) -> Result<Val> {
        match (self.types.element(from), self.types.element(to)) {
            _ if from.is_like(to) => Ok(value),
            (Some(from), Some(to)) if from.width() == to.width() => {
                if from.is_signed() == to.is_signed() {
                    Ok(value)
                } else {
                    self.wrap(value, to)
                }
            }
            _ => match (self.types.pointee(from), self.types.pointee(to)) {
                (Some(from), Some(to)) if from.space() == to.space() => Ok(value),
                _ => Err(self.misread(object)),
            },
        }
    }

    /// The value of a leaf.
    pub fn load(&mut self, object: Object) -> Result<Val> {
        let ty = self.objects.ty(object);
        match (self.objects.node(object), self.mode) {
            (&Node::Fixed { value: Some(value @ Val::Known(_)), .. }, _) => Ok(value),
            (Node::Parts(_) | Node::Link(_) | Node::Broken(_), _) => Err(self.misread(object)),
            (_, Mode::Unevaluated | Mode::Dead) => Ok(Val::Known(0)),
            (_, Mode::Constant) => Err(self.not_constant()),
            (&Node::Fixed { value: Some(value), .. }, _) => Ok(value),
            (Node::Fixed { .. }, _) if self.types.is_local_pointer(ty) => Err(self.invalid("this pointer is not set")),
            (Node::Fixed { .. }, _) => Ok(Val::Run(self.builder.unset(self.types.leaf(ty).expect("it is a leaf")))),
            (&Node::Variable(variable), _) => {
                let value = self.builder.get(variable);
                Ok(self.val(value))
            }
            (&Node::Either(holds, both), _) => self.nested(|this| this.load_either(holds, both)),
        }
    }

    /// Sets a leaf.
    pub fn store(&mut self, object: Object, value: Val) -> Result<()> {
        let is_pointer = self.types.is_local_pointer(self.objects.ty(object));
        match (self.objects.node(object), self.mode) {
            (&Node::Fixed { value: old, region }, mode)
                if region == self.regions.current || mode == Mode::Emit && is_pointer && old.is_none() =>
            {
                let value = self.keeps_value_of(self.objects.ty(object)).then_some(value);
                self.objects.replace(object, Node::Fixed { value, region });
            }
            (Node::Parts(_) | Node::Link(_) | Node::Broken(_), _) => return Err(self.misread(object)),
            (_, Mode::Unevaluated | Mode::Dead) => {}
            (_, Mode::Constant) => return Err(self.not_constant()),
            (Node::Fixed { .. }, _) => {
                let what = if is_pointer { "a pointer to a variable" } else { "a constant or a temporary" };
                return Err(self.unsupported(format!("changing {what} under a run-time condition")));
            }
            (&Node::Variable(variable), _) => {
                let value = self.ir(value);
                self.builder.set(variable, value);
            }
            (&Node::Either(holds, both), _) => self.nested(|this| this.store_either(holds, both, value))?,
        }
        Ok(())
    }

    /// Sets an lvalue that has no parts.
    pub fn write(&mut self, target: Expr, value: Val) -> Result<()> {
        match target.form {
            _ if target.ty.is_const() => Err(self.fail_here(Code::Invalid, "this changes something that is `const`")),
            Form::Object(object) => {
                let value = self.relabel(value, object, target.ty, self.objects.ty(object))?;
                self.store(object, value)
            }
            Form::Memory { .. } | Form::Indexed(..) if self.mode.is_unevaluated() => Ok(()),
            Form::Indexed(array, index) => {
                self.indexed(array, index)?.iter().enumerate().try_for_each(|(at, &element)| {
                    let is_chosen = self.int(IntOp::Eq, Val::Run(index), Val::Known(at as i64))?;
                    let old = self.load(element)?;
                    let new = self.op(Op::Choose, &[is_chosen, value, old])?;
                    self.spend(1)?;
                    self.store(element, new)
                })
            }
            Form::Memory { address, is_packed } => self.write_memory(target.ty, address, is_packed, value),
            _ => Err(self.fail_here(Code::Invalid, "this changes a value that is not a variable")),
        }
    }

    /// Copies each leaf.
    pub(super) fn copy(&mut self, target: Object, source: Object) -> Result<()> {
        let leaves = [target, source].map(|object| self.types.leaf(self.objects.ty(object)));
        match (self.objects.node(target).clone(), self.objects.node(source).clone()) {
            (Node::Parts(targets), Node::Parts(sources)) if targets.len() == sources.len() => self.nested(|this| {
                this.spend(targets.len())?;
                targets.iter().zip(sources.iter()).try_for_each(|(&target, &source)| this.copy(target, source))
            }),
            (Node::Broken(_), _) | (Node::Fixed { value: None, .. }, Node::Fixed { value: None, .. }) => Ok(()),
            (_, node @ (Node::Link(_) | Node::Broken(_))) => {
                self.objects.replace(target, node);
                Ok(())
            }
            _ if leaves[0] != leaves[1] => Err(self.misread(source)),
            _ => {
                let value = self.load(source)?;
                self.store(target, value)
            }
        }
    }

    /// What an expression holds now, as an rvalue that no later code changes and no construct outlives.
    pub(super) fn snapshot(&mut self, expr: Expr) -> Result<Expr> {
        let ty = self.types.decay(expr.ty);
        match expr.object() {
            Some(source) if self.types.class(ty).is_some() => {
                let target = self.allocate(ty, Storage::Fixed)?;
                self.copy(target, source)?;
                Ok(Expr { ty, form: Form::Temporary(target) })
            }
            _ if expr.form == Form::Void => Ok(expr),
            _ => Ok(Expr::value(ty, self.read(expr)?)),
        }
    }

    /// Something of a type, for an operand that is not evaluated.
    pub(super) fn placeholder(&mut self, ty: Ty) -> Result<Expr> {
        Ok(match self.types[ty] {
            Shape::Void => Expr::VOID,
            Shape::Reference { to, .. } => Expr { ty: to, form: Form::Object(self.allocate(to, Storage::Fixed)?) },
            Shape::Class(_) => Expr { ty, form: Form::Temporary(self.allocate(ty, Storage::Fixed)?) },
            _ => Expr::value(ty, Val::Known(0)),
        })
    }
}
