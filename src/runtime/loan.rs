//! Memory that a caller lends, such as a NumPy array's, and memory that is either lent or owned.
#![allow(unsafe_code, reason = "the lender vouches for the memory, since no Rust lifetime can")]

use std::ops::Range;

/// Bytes that belong to someone else. In GM a kernel works on them where they lie.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loan {
    start: *mut u8,
    length: usize,
    refusal: Option<&'static str>,
}

// SAFETY: the lender vouches for the bytes whichever thread uses them.
unsafe impl Send for Loan {}
// SAFETY: likewise.
unsafe impl Sync for Loan {}

impl Loan {
    /// A loan of `length` bytes, which kernels may write.
    ///
    /// # Safety
    /// Whenever the loan, a clone of it, or a [`Call`](super::Call) that is bound to it is used, the bytes must be valid
    /// to read, and to write unless it is [read-only](Loan::read_only). Nothing else may then write them, or read them
    /// while they are written. To drop or to [rebind](super::Call::rebind) a call is no use of its loans.
    pub unsafe fn new(start: *mut u8, length: usize) -> Loan {
        Loan { start: if length == 0 { std::ptr::dangling_mut() } else { start }, length, refusal: None }
    }

    /// The same loan, which a kernel may not write. An error says so by the argument's name and `why`: "is read-only".
    #[must_use]
    pub fn read_only(self, why: &'static str) -> Loan {
        Loan { refusal: Some(why), ..self }
    }

    /// Replaces its bytes.
    ///
    /// # Panics
    /// If it is read-only, or of another length.
    pub fn overwrite(&self, bytes: &[u8]) {
        assert!(self.refusal.is_none() && bytes.len() == self.length, "the loan may be written, and is that long");
        // SAFETY: the lender vouches for as many bytes as are copied.
        unsafe { self.start.copy_from(bytes.as_ptr(), self.length) }
    }

    pub(super) fn refusal(&self) -> Option<&'static str> {
        self.refusal
    }

    /// Its host addresses.
    pub(super) fn addresses(&self) -> Range<usize> {
        self.start.addr()..self.start.addr() + self.length
    }
}

impl AsRef<[u8]> for Loan {
    fn as_ref(&self) -> &[u8] {
        // SAFETY: the lender vouches for the bytes, and an empty loan has a dangling pointer that is not null.
        unsafe { std::slice::from_raw_parts(self.start, self.length) }
    }
}

/// The contents of a buffer. A clone has its own copy of whatever may be written.
#[derive(Debug)]
pub(crate) enum Memory {
    Owned(Vec<u8>),
    Lent(Loan),
}

impl Memory {
    pub fn loan(&self) -> Option<&Loan> {
        if let Memory::Lent(loan) = self { Some(loan) } else { None }
    }

    /// `None` if it is read-only.
    pub fn bytes_mut(&mut self) -> Option<&mut [u8]> {
        match self {
            Memory::Owned(bytes) => Some(bytes),
            Memory::Lent(Loan { refusal: Some(_), .. }) => None,
            // SAFETY: the lender vouches for the bytes. Binding leaves no other loan of them that may be written.
            Memory::Lent(loan) => Some(unsafe { std::slice::from_raw_parts_mut(loan.start, loan.length) }),
        }
    }
}

impl AsRef<[u8]> for Memory {
    fn as_ref(&self) -> &[u8] {
        match self {
            Memory::Owned(bytes) => bytes,
            Memory::Lent(loan) => loan.as_ref(),
        }
    }
}

impl Clone for Memory {
    fn clone(&self) -> Memory {
        match self {
            Memory::Lent(loan) if loan.refusal.is_some() => Memory::Lent(loan.clone()),
            _ => Memory::Owned(self.as_ref().to_vec()),
        }
    }
}
