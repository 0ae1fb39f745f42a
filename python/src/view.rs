//! An array of Python's, where it lies.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Mutex;

use numpy::npyffi::NPY_ARRAY_WRITEABLE;
use numpy::{PyArrayDescr, PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use smallvec::{SmallVec, smallvec};
use vfjit::{Argument, Array, Code, Dtype, Element, Error, Loan};

/// The first of the numbers that NumPy gives to other packages' types.
const FIRST_FOREIGN_TYPE: i32 = 256;

pub const READ_ONLY: &str = "is read-only";

/// Whoever makes one keeps its owner alive, and vouches that each element lies at `start` plus its strides.
#[derive(Clone)]
pub struct View {
    pub start: *mut u8,
    pub dtype: Dtype,
    /// The extent of each dimension, and its stride in bytes.
    pub axes: SmallVec<[(usize, isize); 3]>,
    /// Why it may not be written.
    pub refusal: Option<&'static str>,
}

// SAFETY: it only describes memory, which its maker keeps alive whichever thread uses it.
unsafe impl Sync for View {}

impl View {
    /// The error is why no kernel can take it.
    pub fn of_numpy(array: &Bound<'_, PyUntypedArray>) -> Result<View, String> {
        // SAFETY: it is a live array, whose fields do not change while this thread is attached.
        let (start, flags) = unsafe { ((*array.as_array_ptr()).fields.data, (*array.as_array_ptr()).fields.flags) };
        let mut axes: SmallVec<_> = array.shape().iter().copied().zip(array.strides().iter().copied()).collect();
        let descr = array.dtype();
        let dtype = if descr.kind() == b'V' && descr.has_fields() && !descr.has_object() {
            // Only this attribute looks into the fields.
            if !descr.getattr("isnative").and_then(|it| it.is_truthy()).unwrap_or(false) {
                return Err(swapped(&descr));
            }
            // A struct, such as tiling data, is its bytes.
            axes.push((descr.itemsize(), 1));
            Dtype::Of(Element::U8)
        } else {
            element_type(&descr)?
        };
        Ok(View { start: start.cast(), dtype, axes, refusal: (flags & NPY_ARRAY_WRITEABLE == 0).then_some(READ_ONLY) })
    }

    pub fn of_bytes(bytes: &Bound<'_, PyBytes>) -> View {
        let (start, length) = (bytes.as_bytes().as_ptr().cast_mut(), bytes.as_bytes().len());
        View { start, dtype: Dtype::Raw, axes: smallvec![(length, 1)], refusal: Some(READ_ONLY) }
    }

    /// What an index on the first axis picks.
    pub fn row(&self, index: usize) -> View {
        let start = self.start.wrapping_offset(index as isize * self.axes[0].1);
        View { start, axes: self.axes[1..].into(), ..self.clone() }
    }

    /// The host addresses from its lowest byte to its highest.
    pub fn addresses(&self) -> Range<usize> {
        let start = self.start.addr();
        self.axes
            .iter()
            .try_fold(start..start + self.dtype.width().bytes(), |span, &(extent, stride)| {
                let reach = extent.checked_sub(1)? as isize * stride;
                Some(span.start.wrapping_add_signed(reach.min(0))..span.end.wrapping_add_signed(reach.max(0)))
            })
            .unwrap_or(start..start)
    }

    /// The size of its elements together, if they lie side by side in C order.
    pub fn contiguous_bytes(&self) -> Option<usize> {
        if self.axes.iter().any(|axis| axis.0 == 0) {
            return Some(0);
        }
        let grow =
            |size, &(extent, stride): &(usize, isize)| (extent == 1 || stride == size as isize).then(|| size * extent);
        self.axes.iter().try_rfold(self.dtype.width().bytes(), grow)
    }

    /// Lends its memory. Unless that is contiguous it lends a copy, which it adds to `copies`.
    ///
    /// # Safety
    /// The owner and the copies must outlive each use of the argument.
    pub unsafe fn lend(&self, copies: &mut Vec<Vec<u8>>) -> Result<Argument, Error> {
        let (start, length, refusal) = match self.contiguous_bytes() {
            Some(length) => (self.start, length, self.refusal),
            None => {
                let copy = copies.push_mut(self.gathered()?);
                (copy.as_mut_ptr(), copy.len(), self.refusal.or(Some("is not contiguous")))
            }
        };
        // SAFETY: the bytes are the array's or the copy's, which the caller keeps. As with NumPy's own functions, it is
        // up to the program that no other thread writes an array during a call.
        let loan = unsafe { Loan::new(start, length) };
        let shape = self.axes.iter().map(|axis| axis.0).collect();
        Array::new(self.dtype, shape, refusal.into_iter().fold(loan, Loan::read_only)).map(Argument::Lent)
    }

    /// Hands its elements to `work`, in C order.
    ///
    /// # Safety
    /// The owner must be alive.
    pub unsafe fn read<T>(&self, work: impl FnOnce(Array<&[u8]>) -> Result<T, Error>) -> Result<T, Error> {
        let bytes = match self.contiguous_bytes() {
            Some(0) => Cow::Borrowed(&[][..]),
            // SAFETY: these are the elements of the array, which the caller keeps.
            Some(length) => Cow::Borrowed(unsafe { std::slice::from_raw_parts(self.start, length) }),
            None => Cow::Owned(self.gathered()?),
        };
        work(Array::new(self.dtype, self.axes.iter().map(|axis| axis.0).collect(), &*bytes)?)
    }

    fn gathered(&self) -> Result<Vec<u8>, Error> {
        let size = self.axes.iter().fold(self.dtype.width().bytes(), |size, axis| size.saturating_mul(axis.0));
        let mut bytes = Vec::new();
        let refused =
            |_| Error::new(Code::Limit, format!("a contiguous copy needs {size} bytes, which this host cannot give"));
        bytes.try_reserve_exact(size).map_err(refused)?;
        self.gather(&mut bytes);
        Ok(bytes)
    }

    fn gather(&self, bytes: &mut Vec<u8>) {
        match self.contiguous_bytes() {
            // SAFETY: these are elements of the array, which its maker vouches for.
            Some(length) => bytes.extend_from_slice(unsafe { std::slice::from_raw_parts(self.start, length) }),
            None => (0..self.axes[0].0).for_each(|index| self.row(index).gather(bytes)),
        }
    }
}

fn swapped(descr: &Bound<'_, PyArrayDescr>) -> String {
    format!("has the other byte order, `{descr}`; convert it with `astype`")
}

fn element_type(descr: &Bound<'_, PyArrayDescr>) -> Result<Dtype, String> {
    if descr.is_native_byteorder() == Some(false) {
        return Err(swapped(descr));
    }
    let dtype = match descr.num() {
        ..FIRST_FOREIGN_TYPE => Dtype::of_numpy(descr.kind().into(), descr.itemsize()).filter(|_| !descr.has_object()),
        _ => foreign_element(descr).map(Dtype::Of),
    };
    dtype.ok_or_else(|| format!("holds `{descr}`, which no kernel takes"))
}

/// The types of ml_dtypes and en_dtypes. Their 4-bit ones take a byte each, and so are not the card's.
fn foreign_element(descr: &Bound<'_, PyArrayDescr>) -> Option<Element> {
    // To ask for a name takes longer than a small call.
    static KNOWN: Mutex<Vec<(i32, Element)>> = Mutex::new(Vec::new());
    let known = || KNOWN.lock().expect("nothing panics under the lock");
    if let Some(&(_, element)) = known().iter().find(|entry| entry.0 == descr.num()) {
        return Some(element);
    }
    let element = match descr.typeobj().name().ok()?.to_str().ok()? {
        "bfloat16" => Element::Bf16,
        "float8_e4m3fn" => Element::E4m3,
        "float8_e5m2" => Element::E5m2,
        "float8_e8m0fnu" => Element::E8m0,
        "complex32" => Element::C32,
        "hifloat8" => Element::Hif8,
        _ => return None,
    };
    (element.bytes() == descr.itemsize()).then(|| known().push_mut((descr.num(), element)).1)
}
