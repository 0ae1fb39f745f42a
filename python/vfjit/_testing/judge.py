"""Compares an output with what the golden gives for it."""

import math
from typing import Any

import numpy as np

from .. import _dtypes, _native
from .._dtypes import Array
from .._errors import Error
from .inputs import converted, is_blank
from .result import Ended
from .row import Shape, Spec


def flat_arrays(returned: Any) -> list[Array | None]:
    """The tensors in what a hook returns, in order."""
    if isinstance(returned, list | tuple):
        return [array for item in returned for array in flat_arrays(item)]
    if hasattr(returned, "detach"):
        # NumPy cannot take torch's narrow floats.
        is_narrow = returned.is_floating_point() and returned.element_size() < 4
        returned = (returned.float() if is_narrow else returned).detach().numpy()
    return [None if returned is None else np.asarray(returned)]


def as_type(array: Array, spec: Spec, size: int) -> Array:
    """A hook's array in the type of a tensor that has `size` elements. Bytes are the bits of a type that NumPy lacks."""
    dtype = _dtypes.storage(spec.dtype)
    if array.dtype.kind in "OSUMm" or array.dtype.names:
        raise Ended("error", "golden", f"a hook gives `{array.dtype}`, and no numbers, for a tensor of {spec.dtype}")
    if array.dtype.kind == "c" and not spec.dtype.startswith("complex"):
        if array.imag.any():
            raise Ended("error", "golden", f"a hook gives complex numbers for a tensor of {spec.dtype}")
        array = array.real
    if array.dtype == np.uint8 and spec.dtype in _dtypes.FOUR_BITS and array.size == (size + 1) // 2 != size:
        return _dtypes.unpacked(array, np.empty(size, dtype))
    if array.dtype == np.uint8 and dtype.itemsize == 1 and dtype.isbuiltin != 1:
        return array.view(dtype)
    if spec.dtype == "uint1" and array.size != size:
        return np.packbits(array.astype(bool), bitorder="little")
    if spec.dtype == "complex32" and array.dtype.kind == "c":
        array = np.stack([array.real, array.imag], axis=-1)
    return converted(array, dtype)


def judge(name: str, spec: Spec, got: Array, golden: Array, computed_shape: Shape | None) -> list[str]:
    """Raises `Ended` unless they agree. Gives any warnings."""
    if computed_shape is not None:
        if math.prod(computed_shape) != golden.size or golden.size > got.size:
            reason = f"the kernel gives `{name}` the shape {computed_shape}, and the golden {golden.shape}"
            raise Ended("failed", "mismatch", reason)
        got = got.ravel()[: golden.size].reshape(computed_shape)
    golden = as_type(golden, spec, got.size)
    warnings = []
    if golden.size != got.size:
        # A row may give an output more room than it needs.
        if golden.size > got.size or not is_blank(got.ravel()[golden.size :]):
            reason = f"`{name}` has the shape {got.shape} in the row, and {golden.shape} in the golden"
            raise Ended("error", "golden", reason)
        warnings.append(f"warning: `{name}` is larger in the row than in the golden; the kernel leaves the rest alone")
        got = got.ravel()[: golden.size].reshape(golden.shape)
    try:
        got, golden = _numbers(got), _numbers(golden.reshape(got.shape))
        _native.compare(name, got, golden, spec.relative, spec.absolute, spec.fraction)
    except Error as error:
        allowed = f"the row allows {spec.absolute:g} + {spec.relative:g} * |golden|, missed by a fraction of {spec.fraction:g}"
        raise Ended("failed", error.code, error.message, f"{error}\n  = note: {allowed}") from None
    if spec.fraction >= 1:
        warnings.append(f"warning: the row lets every element of `{name}` miss")
    elif golden.size and is_blank(golden):
        warnings.append(f"warning: the golden of `{name}` is all ones, so a kernel that does not write it passes too")
    return warnings


def _numbers(array: Array) -> Array:
    """In a type that the library compares by value."""
    if array.dtype.kind == "c":
        return np.stack([array.real, array.imag], axis=-1)
    if array.dtype.isbuiltin != 1 and array.dtype.itemsize == 1:
        return array.astype(np.float32)
    return np.asarray(array, order="C")
