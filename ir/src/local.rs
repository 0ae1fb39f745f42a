//! Local memory: bytes that are private to a run, for the variables whose address is known only at run time.

use std::ops::Range;

use crate::{Function, Inst, Op, UNSET_BYTE};

/// The most local memory that a function may have.
pub const LOCAL_BYTES: usize = 1 << 20;

/// A function's local memory, as each run finds it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Local {
    /// Its size, at most [`LOCAL_BYTES`].
    pub bytes: usize,
    /// Offsets, with the bytes that start there. Where two overlap, the later wins. All other bytes are unset.
    pub data: Vec<(usize, Vec<u8>)>,
}

impl Local {
    /// Whether so many bytes at an offset lie wholly inside it.
    pub(crate) fn holds(&self, offset: usize, length: usize) -> bool {
        offset <= self.bytes && length <= self.bytes - offset
    }

    /// Data that go on from the last are joined to them, so that a table is one piece however it was given.
    pub(crate) fn add_data(&mut self, offset: usize, data: &[u8]) {
        match self.data.last_mut() {
            _ if data.is_empty() => {}
            Some((start, earlier)) if *start + earlier.len() == offset => earlier.extend(data),
            _ => self.data.push((offset, data.to_vec())),
        }
    }

    /// The bytes that a run starts with.
    ///
    /// # Panics
    /// If some data lie outside it, which [`verify`](crate::verify) rules out.
    pub fn image(&self) -> Vec<u8> {
        let mut image = vec![UNSET_BYTE; self.bytes];
        self.data.iter().for_each(|(offset, data)| image[*offset..][..data.len()].copy_from_slice(data));
        image
    }
}

impl Op {
    /// Whether it reads or writes local memory.
    #[inline]
    pub const fn uses_local(self) -> bool {
        matches!(self, Op::LoadLocal(_) | Op::StoreLocal(_) | Op::FillLocal)
    }

    /// The bytes of local memory that it touches, if `operand` gives all that decide them, and they are among the
    /// first `size`.
    #[inline]
    pub(crate) fn local_bytes(self, operand: impl Fn(usize) -> Option<i64>, size: usize) -> Option<Range<usize>> {
        let unsigned = |index| usize::try_from(operand(index)?).ok();
        let length = match self {
            Op::LoadLocal(element) => element.bytes(),
            Op::StoreLocal(width) => width.bytes(),
            Op::FillLocal => unsigned(1)?,
            _ => return None,
        };
        let start = unsigned(0)?;
        Some(start..start.checked_add(length).filter(|&end| end <= size)?)
    }
}

impl Function {
    /// Whether an instruction touches constant bytes inside local memory, and so cannot fault.
    pub fn stays_in_local(&self, inst: &Inst) -> bool {
        let constant = |index: usize| self.constant(inst.operands[index]);
        inst.op().and_then(|op| op.local_bytes(constant, self.local.bytes)).is_some()
    }
}
