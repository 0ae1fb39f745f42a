//! Compares an output with its golden, in the library's words.

use pyo3::prelude::*;
use vfjit::Tolerance;

use crate::arguments::{Owners, view};
use crate::errors::{argument_error, call_error};
use crate::float_mode::in_default_mode;

/// Raises the mismatch, if more than `fraction` of the elements miss the tolerance.
#[pyfunction]
pub fn compare(
    name: &str,
    got: &Bound<'_, PyAny>,
    golden: &Bound<'_, PyAny>,
    relative: f64,
    absolute: f64,
    fraction: f64,
) -> PyResult<()> {
    let (py, mut owners, tolerance) = (got.py(), Owners::new(), Tolerance { relative, absolute });
    let mut viewed = |array| view(array, &mut owners)?.map_err(|why| argument_error(py, format!("`{name}` {why}")));
    let (got, golden) = (viewed(got)?, viewed(golden)?);
    // SAFETY: `owners` keeps both.
    let compare = || unsafe { got.read(|got| golden.read(|it| got.compare_allowing(name, &it, tolerance, fraction))) };
    py.detach(|| in_default_mode(compare)).map_err(|error| call_error(py, &error, &[]))
}
