//! The op table. The printer, the parser, the verifier and the fuzzer all follow from it.

use std::fmt;

use crate::{
    Access, AtomicOp, Attribute, BLOCK_BYTES, BinaryOp, Breach, CastPair, DivideOp, Element, Filler, FloatOp, Group,
    Half, IntOp, Landmark, LoadMode, MaskLoadMode, MaskOp, MaskStoreMode, Overflow, PrintStyle, QueueRule, Reduction,
    Relation, Rounding, StoreMode, StreamUnit, Tally, Traffic, Type, UnaryOp, VECTOR_BYTES, Width,
};

/// What an operand is to its op. It gives the operand's type, and tells the fuzzer which values are interesting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Any scalar.
    Scalar,
    /// A scalar that is a byte address in UB.
    Address,
    /// A scalar that is an address in GM.
    Global,
    /// A scalar that is a byte offset in local memory.
    Local,
    /// A signed scalar that counts lanes or bytes.
    Count,
    /// A signed scalar that is a distance in blocks.
    Stride,
    /// Any vector.
    Vector,
    /// A vector of unsigned indices or offsets into memory.
    Indices,
    /// Any mask.
    Mask,
}

impl Role {
    /// The type of the operand.
    pub const fn ty(self) -> Type {
        match self {
            Role::Scalar | Role::Address | Role::Global | Role::Local | Role::Count | Role::Stride => Type::Scalar,
            Role::Vector | Role::Indices => Type::Vector,
            Role::Mask => Type::Mask,
        }
    }
}

/// Runs `$body` once for each combination of attributes.
macro_rules! for_each_choice {
    (; $body:expr) => { $body };
    ($name:ident: $ty:ty $(, $rest:ident: $rest_ty:ty)*; $body:expr) => {
        for &$name in <$ty as Attribute>::ALL {
            for_each_choice!($($rest: $rest_ty),*; $body)
        }
    };
}

/// A row is `Variant(attributes) = "mnemonic" (operands) -> (results)`. Then come `each` and the type of its lanes if
/// it is [lane-wise](Op::lane_wise), and `if` the attributes that it allows.
macro_rules! ops {
    ($(
        $(#[$doc:meta])*
        $variant:ident $(($($attribute:ident: $ty:ty),+))? = $mnemonic:literal
            ($($role:ident),*) -> ($($result:ident),*) $(each $lane:ident)? $(if $allowed:expr)?;
    )*) => {
        /// An operation with its attributes. It is written as its mnemonic, then each attribute after a dot.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Op {
            $($(#[$doc])* $variant $(($($ty),+))?,)*
        }

        impl Op {
            /// Every op that is [allowed](Op::is_allowed), in the order of the table.
            pub fn all() -> Vec<Op> {
                let mut ops = Vec::new();
                $(for_each_choice!($($($attribute: $ty),+)?; ops.push(Op::$variant $(($($attribute),+))?));)*
                ops.retain(|op| op.is_allowed());
                ops
            }

            /// The name of its row.
            pub const fn mnemonic(self) -> &'static str {
                match self { $(Op::$variant { .. } => $mnemonic,)* }
            }

            /// What it takes.
            #[inline]
            pub const fn operands(self) -> &'static [Role] {
                match self { $(Op::$variant { .. } => &[$(Role::$role),*],)* }
            }

            /// What it gives.
            #[inline]
            pub const fn results(self) -> &'static [Type] {
                match self { $(Op::$variant { .. } => &[$(Type::$result),*],)* }
            }

            /// The type of its lanes, if operands and result share it and each lane depends on that lane alone.
            #[allow(unused_variables)]
            #[inline]
            pub fn lane_wise(self) -> Option<Element> {
                match self { $(Op::$variant $(($($attribute),+))? => None $(.or(Some($lane)))?,)* }
            }

            /// Whether its row allows these attributes.
            #[allow(unused_variables)]
            pub fn is_allowed(self) -> bool {
                match self { $(Op::$variant $(($($attribute),+))? => true $(&& $allowed)?,)* }
            }

            /// The allowed op that is written as `text`.
            pub fn from_name(text: &str) -> Option<Op> {
                let mut parts = text.split('.');
                let op = match parts.next()? {
                    $($mnemonic => Op::$variant $(($(<$ty>::from_name(parts.next()?)?),+))?,)*
                    _ => return None,
                };
                (parts.next().is_none() && op.is_allowed()).then_some(op)
            }
        }

        impl fmt::Display for Op {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self.mnemonic())?;
                match *self {
                    $(Op::$variant $(($($attribute),+))? => { $($(write!(f, ".{}", $attribute)?;)+)? })*
                }
                Ok(())
            }
        }
    };
}

ops! {
    /// Integer arithmetic, logic or comparison on 64 bits.
    Int(op: IntOp) = "int" (Scalar, Scalar) -> (Scalar);
    /// Integer division on 64 bits. A zero divisor is a fault.
    Divide(op: DivideOp) = "divide" (Scalar, Scalar) -> (Scalar);
    /// The low bits, extended as the type says.
    Wrap(to: Element) = "wrap" (Scalar) -> (Scalar) if to.is_integer() && to.width() != Width::B64;
    /// The second operand if the first is not 0, else the third.
    Choose = "choose" (Scalar, Scalar, Scalar) -> (Scalar);
    /// Faults unless the first operand, an index into a local array, is below the second when both are unsigned.
    CheckIndex = "check_index" (Count, Count) -> ();
    /// The same for a pointer to a variable and the bound on it. Its fault has no numbers.
    CheckPointer = "check_pointer" (Count, Count) -> ();
    /// Faults unless the operand, which says that the rule is broken, is 0.
    CheckQueue(rule: QueueRule) = "check_queue" (Scalar) -> ();
    /// Faults unless the operand, the bits of a write to CTRL that are not modelled, is 0.
    CheckCtrl = "check_ctrl" (Scalar) -> ();
    /// Faults if the first operand is 0. The second is the number of a [message](crate::Function::messages), and the
    /// others are the values that it shows.
    Require(breach: Breach) = "require" (Scalar, Scalar, Scalar, Scalar, Scalar, Scalar) -> ();
    /// Float arithmetic or comparison on the operands' low bits. A computed NaN is all ones with a clear sign.
    Float(op: FloatOp, element: Element) = "float" (Scalar, Scalar) -> (Scalar)
        if matches!(element, Element::F32 | Element::F64);
    /// A scalar conversion with a float on at least one side. To a float it rounds once, to nearest even. To an
    /// integer it truncates and clamps, and NaN gives 0.
    Convert(from: Element, to: Element) = "convert" (Scalar) -> (Scalar)
        if from != to && (from.is_float() || to.is_float())
            && [from, to].iter().all(|side| side.is_float() || matches!(side, Element::S64 | Element::U64));

    /// One bit for each of the first lanes, as many as the count says.
    MaskFirst(lane: Width) = "mask_first" (Count) -> (Mask);
    /// Logic on two masks.
    MaskLogic(op: MaskOp) = "mask" (Mask, Mask) -> (Mask);
    /// The even bits, side by side in one half. The other half is clear.
    MaskPack(half: Half) = "mask_pack" (Mask) -> (Mask);
    /// The bits of one half, at the even places. The odd ones are clear.
    MaskUnpack(half: Half) = "mask_unpack" (Mask) -> (Mask);
    /// As [`Op::Interleave`], on each lane's group of bits.
    MaskInterleave(lane: Width) = "mask_interleave" (Mask, Mask) -> (Mask, Mask) if lane != Width::B64;
    /// As [`Op::Deinterleave`], on each lane's group of bits.
    MaskDeinterleave(lane: Width) = "mask_deinterleave" (Mask, Mask) -> (Mask, Mask) if lane != Width::B64;
    /// Bit `i` of the low word followed by the high one fills the whole group of lane `i`.
    MaskFromBits(lane: Width) = "mask_from_bits" (Scalar, Scalar) -> (Mask) if matches!(lane, Width::B16 | Width::B32);
    /// One bit for each lane at the start of a vector, then zeros.
    MaskToBits(lane: Width) = "mask_to_bits" (Mask) -> (Vector) if matches!(lane, Width::B16 | Width::B32);
    /// How many lanes are active.
    CountActive(lane: Width) = "count_active" (Mask) -> (Scalar);

    /// The scalar's low bits in every lane.
    Splat(lane: Width) = "splat" (Scalar) -> (Vector);
    /// The first lane in every lane.
    SplatFirst(lane: Width) = "splat_first" (Vector) -> (Vector);
    /// The 64-bit lane whose number is the count modulo 32.
    Word = "word" (Vector, Count) -> (Scalar);
    /// The first vector in the active lanes, and the second in the others. All zeroing and merging is made of it.
    Select(lane: Width) = "select" (Mask, Vector, Vector) -> (Vector);
    /// The lanes of two vectors in turn: the first half of them, and the second.
    Interleave(lane: Width) = "interleave" (Vector, Vector) -> (Vector, Vector);
    /// Of one vector followed by the other: the even lanes, and the odd ones.
    Deinterleave(lane: Width) = "deinterleave" (Vector, Vector) -> (Vector, Vector);
    /// The low half of each lane, side by side in one half of the result. The other half is zero.
    Pack(from: Width, half: Half) = "pack" (Vector) -> (Vector) if from != Width::B8;
    /// The lanes of one half at twice the width, extended as the type says.
    Unpack(from: Element, half: Half) = "unpack" (Vector) -> (Vector) if from.is_integer() && from.width() != Width::B64;
    /// Lane `i` is the first vector's lane whose number is lane `i` of the second, modulo the number of lanes.
    Permute(lane: Width) = "permute" (Vector, Vector) -> (Vector) if lane != Width::B64;
    /// The active lanes side by side, then zeros.
    Squeeze(lane: Width) = "squeeze" (Vector, Mask) -> (Vector) if lane != Width::B64;
    /// In each lane, the number of active lanes below it.
    Unsqueeze(lane: Width) = "unsqueeze" (Mask) -> (Vector) if lane != Width::B64;

    /// Lane by lane. Like every op that computes floats, it gives each NaN as all ones with a clear sign.
    Binary(op: BinaryOp, element: Element) = "binary" (Vector, Vector) -> (Vector) each element if op.allows(element);
    /// Lane by lane.
    Unary(op: UnaryOp, element: Element) = "unary" (Vector) -> (Vector) each element if op.allows(element);
    /// The first times the second plus the third, rounded once.
    Fma(element: Element) = "fma" (Vector, Vector, Vector) -> (Vector) each element
        if element.is_arithmetic() && element.is_float();
    /// To a whole number of the same type and sign.
    Round(element: Element, rounding: Rounding) = "round" (Vector) -> (Vector) each element
        if element.is_arithmetic() && element.is_float() && rounding < Rounding::Odd;
    /// One bit for each lane in which the relation holds.
    Compare(relation: Relation, element: Element) = "compare" (Vector, Vector) -> (Mask) if element.is_arithmetic();
    /// Lane by lane, at the [pair's width](CastPair::lane). The bits above the narrower side are ignored, or zero.
    Cast(from: Element, to: Element, rounding: Rounding, overflow: Overflow) = "cast" (Vector) -> (Vector)
        if CastPair::of(from, to)
            .is_some_and(|pair| pair.roundings.contains(&rounding) && pair.overflows.contains(&overflow));
    /// Each lane's number.
    Iota(element: Element) = "iota" () -> (Vector) if element.is_arithmetic() && element != Element::Bf16;
    /// An inactive lane counts as +0 in a sum, and else as the type's other extreme. An active NaN wins.
    Reduce(reduction: Reduction, group: Group, element: Element) = "reduce" (Vector, Mask) -> (Vector)
        if reduction.allows(group, element);
    /// In 16-bit lane `n`, how many active bytes are equal to, or at most, the `n`th value of one half of 0 to 255.
    Histogram(tally: Tally, half: Half) = "histogram" (Vector, Mask) -> (Vector);

    /// A contiguous load.
    Load(mode: LoadMode) = "load" (Address) -> (Vector);
    /// Two registers' worth of elements: the even ones, and the odd ones.
    LoadTwo(lane: Width) = "load_two" (Address) -> (Vector, Vector) if lane != Width::B64;
    /// Eight blocks, a stride apart. A block with none of its 32 mask bits set is zero, and is not read.
    LoadBlocks = "load_blocks" (Address, Stride, Mask) -> (Vector);
    /// One integer, extended as its type says.
    LoadScalar(element: Element) = "load_scalar" (Address) -> (Scalar) if element.is_integer();
    /// A load of a mask.
    LoadMask(mode: MaskLoadMode) = "load_mask" (Address) -> (Mask);
    /// Each active lane is the element that its index counts from the address; the others are zero. Lanes and indices
    /// have [the same width](Width::indexed_lane). Only an index's low 32 bits count.
    Gather(element: Width) = "gather" (Address, Indices, Mask) -> (Vector);
    /// Block `b` is read at the address plus 32-bit lane `b` in bytes, if that lane is active, and is else zero.
    GatherBlocks = "gather_blocks" (Address, Indices, Mask) -> (Vector);

    /// A contiguous store.
    Store(mode: StoreMode) = "store" (Address, Vector, Mask) -> ();
    /// The lanes of two registers in turn. The mask is ignored.
    StoreTwo(lane: Width) = "store_two" (Address, Vector, Vector, Mask) -> () if lane != Width::B64;
    /// The active lanes of eight blocks, a stride apart. Where blocks coincide, the highest active lane wins.
    StoreBlocks(lane: Width) = "store_blocks" (Address, Stride, Vector, Mask) -> () if lane != Width::B64;
    /// The low bytes of a scalar.
    StoreScalar(width: Width) = "store_scalar" (Address, Scalar) -> ();
    /// A store of a mask.
    StoreMask(mode: MaskStoreMode) = "store_mask" (Address, Mask) -> ();
    /// Adds so many units of a vector to a store stream at the address, and writes all of the stream below the last
    /// block boundary. Takes and gives what the stream holds back, just below its end: the last bytes of a vector's
    /// first block, and their number modulo 32. The rest of the vector that it gives is zero.
    Append(unit: StreamUnit) = "append" (Address, Count, Vector, Vector, Count) -> (Vector, Scalar);
    /// Writes what a store stream holds back, which ends at the address.
    Flush = "flush" (Address, Vector, Count) -> ();
    /// The inverse of [`Op::Gather`]. Where indices coincide, the highest active lane wins.
    Scatter(element: Width) = "scatter" (Address, Indices, Vector, Mask) -> ();

    /// One integer from local memory, extended as its type says.
    LoadLocal(element: Element) = "load_local" (Local) -> (Scalar) if element.is_integer();
    /// The low bytes of a scalar to local memory.
    StoreLocal(width: Width) = "store_local" (Local, Scalar) -> ();
    /// The low byte of a scalar to so many bytes of local memory.
    FillLocal = "fill_local" (Local, Count, Scalar) -> ();

    /// The block's index.
    BlockIndex = "block_index" () -> (Scalar);
    /// The number of blocks.
    BlockCount = "block_count" () -> (Scalar);
    /// Makes so many bytes at an address a buffer. They must be [allocatable](crate::ALLOCATABLE_BYTES).
    Declare = "declare" (Count, Count) -> ();
    /// The same anywhere in UB, for a kernel that is built with none of it reserved.
    DeclareAnywhere = "declare_anywhere" (Count, Count) -> ();
    /// Faults if a parameter of a copy is above the second operand. Both are unsigned.
    CheckCopy = "check_copy" (Count, Count) -> ();
    /// Faults if the address at which a copy ends in UB is above that at which its buffer does; both are unsigned. The
    /// last operand is how many bytes it moves. A copy of none passes, and so does one that leaves UB, to fault by itself.
    CheckReach = "check_reach" (Count, Count, Count) -> ();
    /// Copies rows from GM to UB. Takes the UB address, a multiple of 32; the GM address, a multiple of the width; the
    /// number of rows, at most 65535; the bytes in a row; and the distances between rows in UB and in GM.
    CopyIn(align: Width) = "copy_in" (Address, Global, Count, Count, Count, Count) -> ();
    /// The same from UB to GM.
    CopyOut(align: Width) = "copy_out" (Address, Global, Count, Count, Count, Count) -> ();
    /// The same within UB, to the first address from the second. Each row is read whole before it is written.
    CopyWithin = "copy_within" (Address, Address, Count, Count, Count, Count) -> ();
    /// Copies elements along five axes from GM to UB. Takes the two addresses, multiples of the width; for each axis,
    /// the fastest first, its size and its steps in UB and in GM, in elements; how many elements of padding come before
    /// the data, in a byte for each axis; the same for after it; and a value to pad with. [`Filler::First`] pads with
    /// the nearest element instead.
    CopyGrid(element: Width, filler: Filler) = "copy_grid" (Address, Global, Count, Count, Count, Count, Count, Count,
        Count, Count, Count, Count, Count, Count, Count, Count, Count, Count, Count, Scalar) -> ();
    /// Fills rows of UB around their data. Takes the address, a multiple of 32; the number of rows, at most 65535; the
    /// distance between them; in elements, the length of a row, of the data at its start, and of the margin that the
    /// data moves past; and a value.
    Pad(element: Width, filler: Filler) = "pad" (Address, Count, Count, Count, Count, Count, Scalar) -> ();
    /// One integer from GM, extended as its type says.
    LoadGlobal(element: Element) = "load_global" (Global) -> (Scalar) if element.is_integer();
    /// The low bytes of a scalar to GM.
    StoreGlobal(width: Width) = "store_global" (Global, Scalar) -> ();
    /// As [`Op::CopyOut`], but combines each element with the one in GM. The low three bits of the last operand name the
    /// type and the next two the op, as bits 6 to 10 of CTRL do. If its bit 5 is clear, `f16` saturates.
    CopyAtomic(align: Width) = "copy_atomic" (Address, Global, Count, Count, Count, Count, Scalar) -> ();
    /// Combines an element of GM with a scalar, and gives what the element was.
    Atomic(op: AtomicOp, element: Element) = "atomic" (Global, Scalar) -> (Scalar)
        if element.width() >= Width::B32 && (element.is_integer() || element == Element::F32);
    /// Replaces an element of GM with the second scalar if it equals the first, and gives what it was.
    CompareSwap(element: Element) = "compare_swap" (Global, Scalar, Scalar) -> (Scalar)
        if matches!(element, Element::U32 | Element::U64);
    /// Sets a flag, modulo 32, in the block's group. The launch is cut into groups of so many blocks.
    Signal = "signal" (Count, Count) -> ();
    /// Waits until every block of a group has set the flag, and takes one such setting.
    Wait = "wait" (Count) -> ();
    /// Ends the block's phase, so that a block which polls GM lets the others on. The first operand is 0 unless the
    /// block has only looked in vain since its last pause. If the second is not 0, the block then waits for its turn.
    Pause = "pause" (Scalar, Scalar) -> ();
    /// Faults unless the operand, which says that a barrier on a workspace is used in a way that is not modelled, is 0.
    CheckWorkspace = "check_workspace" (Scalar) -> ();
    /// A piece of a `printf`.
    Print(style: PrintStyle) = "print" (Scalar) -> ();
    /// The same for any [conversion](crate::Conversion::to_bits), and its value.
    PrintAs = "print_as" (Scalar, Scalar) -> ();

    /// Orders accesses on the device. Every engine keeps program order, so it changes no value.
    Barrier(earlier: Traffic, later: Traffic) = "barrier" () -> () if earlier.may_precede(later);
    /// Tells the sanitizer of something in the source.
    Mark(landmark: Landmark) = "mark" () -> ();
    /// The vector. To the sanitizer it is unset unless the scalar is 0, which says that its load stream was prepared.
    Unprepared = "unprepared" (Vector, Scalar) -> (Vector);
    /// The first scalar. To the sanitizer it is unset unless the second is 0, which says that AR was cleared.
    Uncleared = "uncleared" (Scalar, Scalar) -> (Scalar);
}

impl Op {
    /// How it touches UB, if it is a load or a store.
    pub const fn access(self) -> Option<Access> {
        let (writes, span) = match self {
            Op::Load(mode) => return Some(mode.access()),
            Op::Store(mode) => return Some(mode.access()),
            Op::LoadMask(mode) => return Some(mode.access()),
            Op::StoreMask(mode) => return Some(mode.access()),
            Op::Gather(element) | Op::Scatter(element) => {
                return Some(Access {
                    writes: matches!(self, Op::Scatter(_)),
                    span: element.bytes(),
                    align: element.bytes(),
                });
            }
            Op::Append(unit) => return Some(Access { writes: true, span: VECTOR_BYTES, align: unit.bytes() }),
            Op::Flush => return Some(Access { writes: true, span: BLOCK_BYTES, align: 1 }),
            Op::LoadScalar(element) => {
                return Some(Access { writes: false, span: element.bytes(), align: element.bytes() });
            }
            Op::StoreScalar(width) => return Some(Access { writes: true, span: width.bytes(), align: width.bytes() }),
            Op::LoadTwo(_) => (false, 2 * VECTOR_BYTES),
            Op::LoadBlocks | Op::GatherBlocks => (false, BLOCK_BYTES),
            Op::StoreTwo(_) => (true, 2 * VECTOR_BYTES),
            Op::StoreBlocks(_) => (true, BLOCK_BYTES),
            _ => return None,
        };
        Some(Access { writes, span, align: BLOCK_BYTES })
    }

    /// Whether it neither touches memory nor can fault, so that it may be moved or dropped.
    pub const fn is_pure(self) -> bool {
        self.access().is_none()
            && !matches!(self, Op::Divide(_) | Op::CheckIndex | Op::CheckPointer | Op::CheckQueue(_) | Op::CheckCtrl)
            && !matches!(self, Op::Require(_))
            && !self.is_inert()
            && !self.uses_host()
            && !self.uses_local()
    }

    /// Whether only the sanitizer heeds it.
    pub const fn is_inert(self) -> bool {
        matches!(self, Op::Barrier(..) | Op::Mark(_))
    }

    /// Whether it takes or gives a vector or a mask.
    pub fn uses_registers(self) -> bool {
        self.operands().iter().map(|role| role.ty()).chain(self.results().iter().copied()).any(|ty| ty != Type::Scalar)
    }
}
