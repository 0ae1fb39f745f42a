//! The op table. The printer, the parser, the verifier and the fuzzer all follow from it.

use std::fmt;

use crate::{
    Access, Attribute, BLOCK_BYTES, DivideOp, Element, FloatOp, IntOp, LoadMode, StoreMode, Type, VECTOR_BYTES, Width,
};

/// What an operand is to its op. It gives the operand's type, and tells the fuzzer which values are interesting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Any scalar.
    Scalar,
    /// A scalar that is a byte address in UB.
    Address,
    /// A signed scalar that counts lanes or bytes.
    Count,
    /// A signed scalar that is a distance in blocks.
    Stride,
    /// Any vector.
    Vector,
    /// Any mask.
    Mask,
}

impl Role {
    /// The type of the operand.
    pub const fn ty(self) -> Type {
        match self {
            Role::Scalar | Role::Address | Role::Count | Role::Stride => Type::Scalar,
            Role::Vector => Type::Vector,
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

/// A row is `Variant(attributes) = "mnemonic" (operands) -> (results)`, then `if` the attributes that it allows.
macro_rules! ops {
    ($(
        $(#[$doc:meta])*
        $variant:ident $(($($attribute:ident: $ty:ty),+))? = $mnemonic:literal
            ($($role:ident),*) -> ($($result:ident),*) $(if $allowed:expr)?;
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
            pub const fn operands(self) -> &'static [Role] {
                match self { $(Op::$variant { .. } => &[$(Role::$role),*],)* }
            }

            /// What it gives.
            pub const fn results(self) -> &'static [Type] {
                match self { $(Op::$variant { .. } => &[$(Type::$result),*],)* }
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

    /// A contiguous load.
    Load(mode: LoadMode) = "load" (Address) -> (Vector);
    /// Two registers' worth of elements: the even ones, and the odd ones.
    LoadTwo(lane: Width) = "load_two" (Address) -> (Vector, Vector) if lane != Width::B64;
    /// Eight blocks, a stride apart. A block with none of its 32 mask bits set is zero, and is not read.
    LoadBlocks = "load_blocks" (Address, Stride, Mask) -> (Vector);

    /// A contiguous store.
    Store(mode: StoreMode) = "store" (Address, Vector, Mask) -> ();
    /// The lanes of two registers in turn. The mask is ignored.
    StoreTwo(lane: Width) = "store_two" (Address, Vector, Vector, Mask) -> () if lane != Width::B64;
    /// The active lanes of eight blocks, a stride apart. Where blocks coincide, the highest active lane wins.
    StoreBlocks(lane: Width) = "store_blocks" (Address, Stride, Vector, Mask) -> () if lane != Width::B64;
}

impl Op {
    /// How it touches memory, if it does.
    pub const fn access(self) -> Option<Access> {
        let (writes, span) = match self {
            Op::Load(mode) => return Some(mode.access()),
            Op::Store(mode) => return Some(mode.access()),
            Op::LoadTwo(_) => (false, 2 * VECTOR_BYTES),
            Op::LoadBlocks => (false, BLOCK_BYTES),
            Op::StoreTwo(_) => (true, 2 * VECTOR_BYTES),
            Op::StoreBlocks(_) => (true, BLOCK_BYTES),
            _ => return None,
        };
        Some(Access { writes, span, align: BLOCK_BYTES })
    }

    /// Whether it neither touches memory nor can fault, so that it may be moved or dropped.
    pub const fn is_pure(self) -> bool {
        self.access().is_none() && !matches!(self, Op::Divide(_))
    }
}
