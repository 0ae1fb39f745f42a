//! What expressions come to.

use super::tree::FunctionId;

/// A scalar, a vector or a mask: a constant that the front end knows, or a value of the IR.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Val {
    Known(i64),
    Run(vfjit_ir::Value),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Void,
    /// Also a pointer whose type says that it points into UB or GM.
    Scalar(Val),
    /// Any other pointer, or the address of a glvalue.
    Pointer(Pointer),
    /// An input that cannot be bound from outside. It may be copied, and fails when it is used.
    Unbound(u32),
}

/// A complete object. Its place in the table is used again after its life, under another generation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Object {
    pub index: u32,
    pub generation: u32,
}

/// An address, with as much as is known of where it leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pointer {
    Null,
    Unset,
    /// To a variable that a constant expression names, and cannot read.
    Unknown,
    Function(FunctionId),
    /// A constant offset into an object.
    Object {
        object: Object,
        bounds: Bounds,
        offset: i64,
    },
    /// An offset that is known only at run time.
    Moving(Moving),
    /// One of two, by a run-time condition: an index into the machine's choices.
    Either(u32),
    /// A run-time value that says which object it is in. That object is in local memory.
    Escaped(Val),
    /// Into UB or GM, as `space` says. One into a packed struct need not be aligned.
    Remote {
        space: u8,
        address: Val,
        is_packed: bool,
    },
}

/// The bytes of an object that a pointer may move over: those of the array that it points into, or all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bounds {
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Moving {
    pub object: Object,
    pub bounds: Bounds,
    pub offset: Val,
    /// The offset is `phase` plus a multiple of `stride`. With a stride of 0, nothing is known of it.
    pub stride: u32,
    pub phase: u32,
    /// Whether it has gone into a member of an element, so that not every multiple of a further stride can occur.
    pub is_member: bool,
    /// Whether its index has been held against the array's length.
    pub is_checked: bool,
    /// Whether it has been cast, and so may leave its array for the rest of the object.
    pub is_cast: bool,
}

impl Bounds {
    /// Whether so many bytes at an offset are inside.
    pub fn holds(self, offset: i64, bytes: usize) -> bool {
        offset >= self.start.into() && offset.saturating_add(bytes as i64) <= self.end.into()
    }
}

impl Pointer {
    /// To the start of an object of this size.
    pub fn to(object: Object, size: usize) -> Pointer {
        Pointer::Object { object, bounds: Bounds { start: 0, end: size as u32 }, offset: 0 }
    }
}
