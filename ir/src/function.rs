//! A function: parameters, values, and a tree of regions.

use std::sync::Arc;

use cranelift_entity::{PrimaryMap, entity_impl};
use smallvec::SmallVec;

use crate::{Callee, Element, Inlined, InlinedCalls, Layout, Local, Mask, Op, Place};

/// How deep constructs may nest. It bounds the recursion of everything that walks a function.
pub const MAX_NESTING: usize = 512;

/// A constant, a parameter of the function or of a loop, or a result.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);
entity_impl!(Value, "%");

/// Names a loop or a block, so that an exit can leave it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Label(u32);
entity_impl!(Label, "^");

/// A source file of a function.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct File(u32);
entity_impl!(File, "#");

/// A register variable of the source. The vendor's ordering rules turn on which one an access names.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Register(u32);
entity_impl!(Register, "$");

/// A short list of values.
pub type Values = SmallVec<[Value; 4]>;

attribute! {
    /// The type of a value.
    Type {
        /// 64 bits: an integer, an address, or the bits of a float.
        Scalar = "scalar",
        /// 256 bytes.
        Vector = "vector",
        /// 256 bits.
        Mask = "mask",
    }
}

/// What is known of a value without running anything. Constants belong to no region, and are visible in all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ValueData {
    /// A parameter or a result.
    Computed(Type),
    /// A constant scalar.
    Scalar(i64),
    /// A constant mask.
    Mask(Mask),
    /// What a variable holds before it is set: [`UNSET_BYTE`](crate::UNSET_BYTE) throughout.
    Unset(Type),
}

impl ValueData {
    /// The type of the value.
    pub const fn ty(&self) -> Type {
        match *self {
            ValueData::Computed(ty) | ValueData::Unset(ty) => ty,
            ValueData::Scalar(_) => Type::Scalar,
            ValueData::Mask(_) => Type::Mask,
        }
    }
}

/// A place in a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    /// The file.
    pub file: File,
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
}

/// A file that positions refer to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceFile {
    /// Its path, as the user would write it.
    pub path: String,
    /// Its text, if at hand, for showing a line in an error. The text form does not keep it.
    pub text: Option<Arc<str>>,
}

attribute! {
    /// The memory that a pointer points into.
    Space {
        /// The Unified Buffer. The pointer is a byte offset into it.
        Ub = "ub",
        /// Global memory. The pointer is a [buffer's address](crate::global_address) plus a byte offset.
        Gm = "gm",
    }
}

/// What a parameter takes. Every argument arrives as a scalar, and is [wrapped](Param::element) on the way in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ParamKind {
    /// A number.
    Scalar {
        /// Its type.
        element: Element,
        /// The names that it may be given by, if it is an enum.
        enumerators: Vec<(String, i64)>,
    },
    /// A pointer or a tensor.
    Pointer {
        /// Where it points.
        space: Space,
        /// What it points at, or `None` if it is untyped.
        element: Option<Element>,
    },
}

/// An input of a function: a C++ parameter, a field of one, or a data member.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Param {
    /// The name that it is bound by, such as `count` or `tiling.dims[1]`.
    pub name: String,
    /// What it takes.
    pub kind: ParamKind,
    /// Its value when it is not bound.
    pub default: Option<i64>,
    /// For a pointer into GM, the struct that the kernel takes it for.
    pub layout: Option<Layout>,
    /// The value that holds it.
    pub value: Value,
}

impl Param {
    /// The name of the parameter that takes the size in bytes of a pointer's buffer, unless it is given a value.
    pub fn size_name(pointer: &str) -> String {
        format!("sizeof({pointer})")
    }

    /// The type that its argument is wrapped to.
    pub fn element(&self) -> Element {
        match self.kind {
            ParamKind::Scalar { element, .. } => element,
            ParamKind::Pointer { space: Space::Ub, .. } => Element::S32,
            ParamKind::Pointer { space: Space::Gm, .. } => Element::S64,
        }
    }
}

/// A kernel that is ready to run, or one of its callees.
///
/// A kernel returns nothing: its work is what it leaves in memory. A callee takes and gives scalars, uses the kernel's
/// files and callees, and has no local memory.
#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    /// The kernel's name, as the user wrote it.
    pub name: String,
    /// Its inputs, in the order of its arguments.
    pub params: Vec<Param>,
    /// The files that its positions refer to.
    pub files: PrimaryMap<File, SourceFile>,
    /// Whether it is a 1:2 mixed kernel, which two vector cores run for each block of a launch.
    pub is_mixed: bool,
    /// The texts of its own faults, and its callees', as formats of `printf`.
    pub messages: Vec<String>,
    /// Its local memory.
    pub local: Local,
    /// Every value. Some may be unused.
    pub values: PrimaryMap<Value, ValueData>,
    /// Its code, which yields its results.
    pub body: Region,
    /// The calls of the source that its instructions lie in.
    pub inlined: InlinedCalls,
    /// The functions that it may call. Each of them calls only earlier ones, so there is no recursion.
    pub callees: PrimaryMap<Callee, Arc<Function>>,
}

impl Function {
    /// How many vector cores run it for each block of a launch. The ops on blocks count those cores.
    pub fn sub_blocks(&self) -> u32 {
        1 + u32::from(self.is_mixed)
    }
}

/// Instructions that run in order. A value is visible from its definition to the end of its region.
#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    /// The instructions.
    pub insts: Vec<Inst>,
    /// Where control goes after them.
    pub end: End,
}

/// How a region ends.
#[derive(Clone, Debug, PartialEq)]
pub enum End {
    /// Gives the results of the `if` or block, or starts the loop's next round with these carried values.
    Yield(Values),
    /// Leaves an enclosing loop or block, and gives its results.
    Exit(Label, Values),
}

/// An op, a call or a construct, with its operands and results.
#[derive(Clone, Debug, PartialEq)]
pub struct Inst {
    /// What it does.
    pub kind: Kind,
    /// An op's operands, a call's arguments, an `if`'s condition, or the first values that a loop carries.
    pub operands: Values,
    /// The values that it defines.
    pub results: Values,
    /// The source that it came from.
    pub position: Option<Position>,
    /// The innermost inlined call that it lies in.
    pub inlined: Option<Inlined>,
    /// The element type of the source register that an op sets or stores. It is for people, and changes no result.
    pub element: Option<Element>,
}

/// What an instruction does.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// An op from the table, and for a load or a store the source register that it names for each vector.
    Op(Op, [Option<Register>; 2]),
    /// Runs a callee, which takes its steps from the same limit.
    Call(Callee),
    /// Control flow.
    Construct(Box<Construct>),
}

/// Structured control flow.
#[derive(Clone, Debug, PartialEq)]
pub enum Construct {
    /// Runs one of two regions.
    If {
        /// Runs if the condition is not 0.
        then: Region,
        /// Runs if it is.
        otherwise: Region,
    },
    /// Runs a region once. It is there to be left early, by `continue` or an inlined `return`.
    Block {
        /// What exits call it.
        label: Label,
        /// The region.
        body: Region,
    },
    /// Runs a region until an exit leaves it. Each yield is one step towards the step limit.
    Loop {
        /// What exits call it.
        label: Label,
        /// The values that a round starts with.
        carried: Values,
        /// The name under which a fault reports the first carried value, which is then a scalar.
        counter: Option<String>,
        /// The region.
        body: Region,
    },
}

impl Function {
    /// The type of a value.
    pub fn ty(&self, value: Value) -> Type {
        self.values[value].ty()
    }

    /// The value, if it is a constant scalar.
    pub fn constant(&self, value: Value) -> Option<i64> {
        match self.values[value] {
            ValueData::Scalar(constant) => Some(constant),
            _ => None,
        }
    }

    /// For each parameter, whether the code reads it. One that is never read needs no argument.
    pub fn params_read(&self) -> Vec<bool> {
        let mut read = vec![false; self.values.len()];
        self.body.for_each_use(&mut |value| read[value.as_u32() as usize] = true);
        self.params.iter().map(|param| read[param.value.as_u32() as usize]).collect()
    }

    /// A position as an error shows it.
    pub fn place(&self, position: Position) -> Place {
        Place::new(&self.files[position.file], position.line, position.column)
    }
}

impl Region {
    /// Visits every instruction at any depth, a construct before what it holds.
    pub fn for_each_inst<'a>(&'a self, visit: &mut impl FnMut(&'a Inst)) {
        for inst in &self.insts {
            visit(inst);
            inst.regions().for_each(|region| region.for_each_inst(visit));
        }
    }

    /// The same, to change them.
    pub fn for_each_inst_mut(&mut self, visit: &mut impl FnMut(&mut Inst)) {
        for inst in &mut self.insts {
            visit(inst);
            inst.regions_mut().for_each(|region| region.for_each_inst_mut(visit));
        }
    }

    /// Visits every use of a value at any depth.
    pub fn for_each_use(&self, visit: &mut impl FnMut(Value)) {
        for inst in &self.insts {
            inst.operands.iter().copied().for_each(&mut *visit);
            inst.regions().for_each(|region| region.for_each_use(visit));
        }
        self.end.values().iter().copied().for_each(visit);
    }
}

impl End {
    /// The values that it passes on.
    pub fn values(&self) -> &Values {
        let (End::Yield(values) | End::Exit(_, values)) = self;
        values
    }

    /// The same, to change them.
    pub fn values_mut(&mut self) -> &mut Values {
        let (End::Yield(values) | End::Exit(_, values)) = self;
        values
    }
}

impl Inst {
    /// The op, if it is one.
    pub fn op(&self) -> Option<Op> {
        match self.kind {
            Kind::Op(op, _) => Some(op),
            Kind::Call(_) | Kind::Construct(_) => None,
        }
    }

    /// The construct, if it is one.
    pub fn construct(&self) -> Option<&Construct> {
        match &self.kind {
            Kind::Op(..) | Kind::Call(_) => None,
            Kind::Construct(construct) => Some(construct),
        }
    }

    /// The regions directly inside it.
    pub fn regions(&self) -> impl DoubleEndedIterator<Item = &Region> {
        let regions = match self.construct() {
            None => [None, None],
            Some(Construct::If { then, otherwise }) => [Some(then), Some(otherwise)],
            Some(Construct::Block { body, .. } | Construct::Loop { body, .. }) => [Some(body), None],
        };
        regions.into_iter().flatten()
    }

    /// The same, to change them.
    pub fn regions_mut(&mut self) -> impl Iterator<Item = &mut Region> {
        let construct = if let Kind::Construct(construct) = &mut self.kind { Some(&mut **construct) } else { None };
        let regions = match construct {
            None => [None, None],
            Some(Construct::If { then, otherwise }) => [Some(then), Some(otherwise)],
            Some(Construct::Block { body, .. } | Construct::Loop { body, .. }) => [Some(body), None],
        };
        regions.into_iter().flatten()
    }
}
