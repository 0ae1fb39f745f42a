//! Arrays that offer DLPack. NumPy's own reader would lose `bfloat16`, and make tensors of the older protocol read-only.

use std::ffi::c_void;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyCapsule};
use vfjit::{Dtype, Element};

use crate::view::{READ_ONLY, View};

const CPU: i32 = 1;
const FLAG_READ_ONLY: u64 = 1;
const FLAG_IS_COPIED: u64 = 2;

/// `DLTensor`.
#[repr(C)]
struct Tensor {
    data: *mut u8,
    device_type: i32,
    device_id: i32,
    ndim: i32,
    code: u8,
    bits: u8,
    lanes: u16,
    shape: *const i64,
    /// In elements, or null for C order.
    strides: *const i64,
    byte_offset: u64,
}

/// `DLManagedTensorVersioned`.
#[repr(C)]
struct Versioned {
    version: [u32; 2],
    context: *mut c_void,
    deleter: *mut c_void,
    flags: u64,
    tensor: Tensor,
}

/// The capsule that keeps an array's memory alive. It is never marked as used, so it frees the tensor itself.
pub fn export<'py>(array: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyCapsule>> {
    let (py, method) = (array.py(), array.getattr("__dlpack__")?);
    let capsule = match method.call((), Some(&[("max_version", (1, 1))].into_py_dict(py)?)) {
        Err(error) if error.is_instance_of::<PyTypeError>(py) => method.call0(),
        capsule => capsule,
    };
    Ok(capsule?.cast_into()?)
}

/// The error is why no kernel can take it.
pub fn view(capsule: &Bound<'_, PyCapsule>) -> Result<View, String> {
    let (tensor, flags) = match capsule.pointer_checked(Some(c"dltensor_versioned")) {
        // SAFETY: a capsule of this name holds this struct, whose version comes first in every version of it.
        Ok(pointer) if unsafe { pointer.cast::<u32>().read() } == 1 => {
            // SAFETY: the version is the one that is declared here.
            let versioned = unsafe { pointer.cast::<Versioned>().as_ref() };
            (&versioned.tensor, versioned.flags)
        }
        _ => {
            let pointer =
                capsule.pointer_checked(Some(c"dltensor")).map_err(|_| "gives no DLPack of version 0 or 1")?;
            // SAFETY: a capsule of this name holds a struct that starts with the tensor.
            (unsafe { pointer.cast::<Tensor>().as_ref() }, 0)
        }
    };
    if tensor.device_type != CPU {
        return Err("is not on the CPU".to_owned());
    }
    let unknown = || format!("holds DLPack's type {} of {} bits, which no kernel takes", tensor.code, tensor.bits);
    let dtype = element_type(tensor).ok_or_else(unknown)?;
    let mut dense = dtype.width().bytes() as isize;
    let axes = (0..tensor.ndim as usize).rev().map(|axis| {
        // SAFETY: the protocol gives a shape, and strides unless they are null, for each dimension.
        let (extent, stride) =
            unsafe { (*tensor.shape.add(axis), tensor.strides.as_ref().map(|_| *tensor.strides.add(axis))) };
        let stride = stride.map_or(dense, |stride| stride as isize * dtype.width().bytes() as isize);
        dense *= extent as isize;
        (extent as usize, stride)
    });
    let refusal =
        (flags & FLAG_READ_ONLY != 0).then_some(READ_ONLY).or((flags & FLAG_IS_COPIED != 0).then_some("is a copy"));
    let mut view =
        View { start: tensor.data.wrapping_add(tensor.byte_offset as usize), dtype, axes: axes.collect(), refusal };
    view.axes.reverse();
    Ok(view)
}

/// The codes are those of `DLDataTypeCode`.
fn element_type(tensor: &Tensor) -> Option<Dtype> {
    let element = match (tensor.code, tensor.bits, tensor.lanes) {
        (code @ (0..=2 | 5 | 6), bits, 1) if bits % 8 == 0 => {
            return Dtype::of_numpy(b"iuf  cb"[usize::from(code)].into(), usize::from(bits / 8));
        }
        (4, 16, 1) => Element::Bf16,
        (10, 8, 1) => Element::E4m3,
        (12, 8, 1) => Element::E5m2,
        (14, 8, 1) => Element::E8m0,
        (17, 4, 2) => Element::E2m1,
        _ => return None,
    };
    Some(Dtype::Of(element))
}
