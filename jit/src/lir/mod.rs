//! The low-level IR: host-slice primitives in basic blocks. Lowering writes it once, and each target reads it.
//!
//! A *slice* is one host vector, 16, 32 or 64 bytes of a 256-byte register. A *predicate* is one truth value for each
//! lane of a slice. Every primitive but a store, a load and a call is pure and total, so it may run early or not at
//! all. No branch target has parameters or a second predecessor, so no edge is critical.

mod bits;
mod builder;
mod facts;
mod halves;
mod lanes;
mod mend;
mod park;
mod scalar;
mod schedule;
mod shuffle;
mod sink;
mod target;
mod verify;

use cranelift_entity::{PrimaryMap, entity_impl};
use smallvec::SmallVec;
use vfjit_ir::{DivideOp, Element, IntOp, MaskOp, Relation, Rounding, Width};

pub use self::builder::{Builder, Likelihood, Memory, Twin};
pub use self::facts::Facts;
pub use self::scalar::Operand;
pub use self::shuffle::{Pick, Shuffle};
pub use self::target::{Traits, Tuning};
pub use self::verify::verify;

/// The widest slice of any target.
pub const MAX_SLICE_BYTES: usize = 64;

/// A primitive applied to operands, and the value that it gives.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node(u32);
entity_impl!(Node, "n");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Block(u32);
entity_impl!(Block, "b");

/// One load or store of the kernel: a pointer at a point in the order of memory. It becomes many slices.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Access(u32);
entity_impl!(Access, "a");

/// The contents of a constant slice.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Literal(u32);
entity_impl!(Literal, "k");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ShuffleId(u32);
entity_impl!(ShuffleId, "s");

pub type Nodes = SmallVec<[Node; 4]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// 64 bits.
    Scalar,
    Slice,
    /// Never a block parameter.
    Predicate,
}

/// Where a primitive touches memory: `bytes` bytes, a power of two, at `offset` from its first operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Window {
    pub access: Access,
    pub offset: i32,
    pub bytes: u8,
}

/// An operation on each lane of slices of integers, `f32` or `f64`. A NaN result has any payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LaneOp {
    And,
    Or,
    Xor,
    Add,
    Sub,
    /// Clamped to the type, on 16 bits or fewer.
    AddSaturating,
    /// Likewise.
    SubSaturating,
    /// On 16 bits or more.
    Mul,
    /// Of floats, the first if it is less, and else the second.
    Min,
    /// Of floats, the first if it is greater, and else the second.
    Max,
    /// Of integers.
    Abs,
    /// By less than the width, on 16 bits or more.
    ShlBy(u8),
    /// Likewise; arithmetic if the type is signed.
    ShrBy(u8),

    Div,
    Sqrt,
    Fma,
    /// To even, down, up or toward zero.
    Round(Rounding),
    /// `s32` to the nearest `f32`.
    FromInt,
    /// `f32` to `s32`, toward zero. One below the range gives the least, and NaN gives the least or 0.
    ToInt,

    /// Optional. The bits of the first that the second lacks.
    AndNot,
    /// Optional. By each lane's unsigned count, on 16 bits or more. The width or more shifts everything out.
    Shl,
    /// Optional. Likewise; arithmetic if the type is signed.
    Shr,
    /// Optional. As `ToInt`, rounded as `Round` may be.
    ToIntRounded(Rounding),
    /// Optional. Likewise for `FromInt`.
    FromIntRounded(Rounding),
    /// Optional. Likewise for `Fma`.
    FmaRounded(Rounding),
    /// Optional. Signed lanes of twice the width, clamped to the type. Each 16 bytes are from the same 16 of the first
    /// slice, and then of the second.
    Narrow,
    /// Optional. The first signed lanes of this width, extended to the type.
    Extend(Width),
    /// Optional. The `f16`s in the first half of a slice as `f32`s.
    FromHalf,
    /// Optional. The inverse, rounded as `Round` may be.
    ToHalf(Rounding),
    /// Optional. As `ToHalf`, to even, for `f32`s that are not subnormal.
    ToBf16,
    /// Optional. `s64`s to `f32`s in the first half of a slice, rounded as `Round` may be.
    FromLong(Rounding),
    /// Optional. The inverse. One outside the range gives the least.
    ToLong(Rounding),
    /// Optional. The first times 2 to the second.
    Scale,
    /// Optional. The whole part of the magnitude's binary logarithm, which is infinite for zeros and infinities.
    Exponent,
    /// Optional. What is left, from 1 up to 2. It is NaN below zero, and 1 for zeros and +infinity.
    Mantissa,
    /// Optional. The second, or the first where the second is NaN.
    ReplaceNan,
    /// Optional. The second, but the first for +infinity and 0 for NaN.
    ReplaceInfinity,
    /// Optional. Of two numbers, with -0 below +0.
    SignedZeroMin,
    /// Optional. Likewise.
    SignedZeroMax,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    Holds(Relation),
    /// Neither float is NaN.
    Ordered,
    /// Optional. One of them is.
    Unordered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Prim {
    /// A parameter of a block. Those of the entry block are the function's.
    Param(Class),
    /// Belongs to no block: a target makes it where it is used.
    Const(i64),
    Int(IntOp),
    /// The divisor is not 0, nor -1 if signed.
    Divide(DivideOp),
    Wrap(Element),
    Choose,
    CountOnes,
    /// The bits at these places, side by side from bit 0. Optional.
    ExtractBits(u64),
    /// The inverse. Optional.
    DepositBits(u64),
    /// An integer at an offset from a pointer to memory that never changes.
    ReadOnly(Element, i32),
    /// An integer, extended as its type says.
    LoadScalar(Element, Window),
    /// Takes the pointer and the scalar.
    StoreScalar(Window),
    /// Calls the routine of the frame that it is given.
    Call,

    Literal(Literal),
    /// The low bytes of a scalar in every lane.
    Splat(Width),
    /// The bytes of a window at the start of a slice. The others are unspecified.
    Load(Window),
    /// Takes the pointer and a slice, of which it writes the first bytes.
    Store(Window),
    /// Also takes a predicate. Inactive lanes may be read and written back.
    StoreMasked(Width, Window),
    /// Takes one slice or two.
    Shuffle(ShuffleId),
    /// Takes two slices, then the number of the lane of them that each lane wants, modulo their number of lanes.
    /// Optional.
    Lookup(Width),
    /// Takes a slice, then the number of the lane that each lane wants. Bytes reach only the first 16. Optional, but
    /// a target has it for bytes if it lacks `Compress`.
    Permute(Width),
    /// Takes a predicate and a slice, and gives the true lanes side by side, then zeros. Optional.
    Compress(Width),
    /// The first 64 bits of a slice.
    FirstWord,
    Lanes(LaneOp, Element),
    /// Optional. As [`LaneOp::ReplaceNan`] with a literal. It also takes a scalar, which is 0 only if there is no NaN.
    ReplaceRareNan,
    /// Takes a predicate, the slice for its true lanes and the slice for its false ones.
    Select(Width),

    Compare(Condition, Element),
    /// Optional. Of `f32`s.
    IsSubnormal {
        or_nan: bool,
    },
    /// On two predicates of one lane width.
    Logic(MaskOp),
    /// A lane is true if the scalar has the bit set whose number is the lane's offset in bytes.
    PredicateFromBits(Width),
    /// The inverse, with all other bits clear.
    PredicateToBits(Width),
}

impl Prim {
    /// What it gives, or `None` if it is there for its effect.
    pub fn class(self) -> Option<Class> {
        use Prim::*;
        match self {
            Param(class) => Some(class),
            Const(_) | Int(_) | Divide(_) | Wrap(_) | Choose | CountOnes | ExtractBits(_) | DepositBits(_)
            | ReadOnly(..) | LoadScalar(..) | FirstWord | PredicateToBits(_) => Some(Class::Scalar),
            Literal(_) | Splat(_) | Load(_) | Shuffle(_) | Lookup(_) | Permute(_) | Compress(_) | Lanes(..)
            | ReplaceRareNan | Select(_) => Some(Class::Slice),
            Compare(..) | IsSubnormal { .. } | Logic(_) | PredicateFromBits(_) => Some(Class::Predicate),
            StoreScalar(_) | Store(_) | StoreMasked(..) | Call => None,
        }
    }

    fn window(self) -> Option<Window> {
        use Prim::*;
        match self {
            LoadScalar(_, window) | StoreScalar(window) | Load(window) | Store(window) | StoreMasked(_, window) => {
                Some(window)
            }
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NodeData {
    pub prim: Prim,
    pub operands: Nodes,
}

#[derive(Clone, Debug, Default)]
pub enum Terminator {
    Jump(Block, Vec<Node>),
    /// To `then` if the scalar is not 0.
    Branch {
        condition: Node,
        then: Block,
        otherwise: Block,
    },
    #[default]
    Return,
}

impl Terminator {
    pub fn successors(&self) -> SmallVec<[Block; 2]> {
        match *self {
            Terminator::Jump(target, _) => SmallVec::from_slice(&[target]),
            Terminator::Branch { then, otherwise, .. } => SmallVec::from_buf([then, otherwise]),
            Terminator::Return => SmallVec::new(),
        }
    }

    pub fn operands(&self) -> &[Node] {
        match self {
            Terminator::Jump(_, values) => values,
            Terminator::Branch { condition, .. } => std::slice::from_ref(condition),
            Terminator::Return => &[],
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    pub params: Vec<Node>,
    /// Its live nodes, in the order in which they run.
    pub nodes: Vec<Node>,
    pub terminator: Terminator,
    pub is_cold: bool,
    pub is_loop_header: bool,
    /// For a block in a loop, and not cold, the block that leads into the outermost loop.
    pub preheader: Option<Block>,
    /// For a block in a loop, the block that leads into the innermost one.
    pub loop_entry: Option<Block>,
}

/// A function, ready for a target.
#[derive(Default)]
pub struct Program {
    pub nodes: PrimaryMap<Node, NodeData>,
    pub blocks: PrimaryMap<Block, BlockData>,
    /// The reachable blocks: the entry first, each after those that dominate it, and each loop in one piece.
    pub layout: Vec<Block>,
    pub literals: PrimaryMap<Literal, Box<[u8]>>,
    pub shuffles: PrimaryMap<ShuffleId, Shuffle>,
    /// The size of the memory that the frame must point to, for parked values.
    pub parked_bytes: usize,
}

impl Program {
    pub fn prim(&self, node: Node) -> Prim {
        self.nodes[node].prim
    }

    /// A node that is in no block yet.
    fn add(&mut self, prim: Prim, operands: &[Node]) -> Node {
        self.nodes.push(NodeData { prim, operands: Nodes::from_slice(operands) })
    }

    pub fn operands(&self, node: Node) -> &[Node] {
        &self.nodes[node].operands
    }

    /// A pointer plus an offset, with the pointer's own constant term moved into the offset if it fits.
    pub fn displaced(&self, pointer: Node, offset: i32) -> (Node, i32) {
        if let (Prim::Int(IntOp::Add), &[base, term]) = (self.prim(pointer), self.operands(pointer))
            && let Some(sum) = self.constant(term).and_then(|term| i32::try_from(term).ok()?.checked_add(offset))
        {
            return (base, sum);
        }
        (pointer, offset)
    }

    pub fn constant(&self, node: Node) -> Option<i64> {
        match self.prim(node) {
            Prim::Const(constant) => Some(constant),
            _ => None,
        }
    }
}
