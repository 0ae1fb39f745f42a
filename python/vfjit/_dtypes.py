"""The types of an operator's tensors, and how NumPy holds them."""

import functools
import importlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_NUMPY = ["bool", "float16", "float32", "float64", "complex64", "complex128"]
_NUMPY += [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
# The classes that other packages have for each type. Goldens know those of en_dtypes by name, so they come first.
_FOREIGN = {
    "bfloat16": ["ml_dtypes.bfloat16"],
    "float8_e4m3fn": ["ml_dtypes.float8_e4m3fn"],
    "float8_e5m2": ["ml_dtypes.float8_e5m2"],
    "float8_e8m0": ["en_dtypes.float8_e8m0", "ml_dtypes.float8_e8m0fnu"],
    "hifloat8": ["en_dtypes.hifloat8"],
    "int4": ["ml_dtypes.int4"],
    "float4_e2m1": ["en_dtypes.float4_e2m1", "ml_dtypes.float4_e2m1fn"],
    "float4_e1m2": ["en_dtypes.float4_e1m2"],
}
# These are held as eight to a byte, and as pairs on a last axis.
_HELD_AS = {"uint1": "uint8", "complex32": "float16"}
_ALIASES = {
    "float": "float32",
    "fp32": "float32",
    "half": "float16",
    "fp16": "float16",
    "bf16": "bfloat16",
    "double": "float64",
    "float8_e8m0fnu": "float8_e8m0",
    "float4_e2m1fn": "float4_e2m1",
}
_ENUMERATORS = {"float32": "DT_FLOAT", "float64": "DT_DOUBLE", "bfloat16": "DT_BF16"}

FOUR_BITS = ("int4", "float4_e2m1", "float4_e1m2")
# The types of ml_dtypes that stand in for those of en_dtypes, under other names.
STAND_INS = ("float8_e8m0fnu", "float4_e2m1fn")


def canonical(name: str) -> str:
    """The usual name of a type, also given its enumerator."""
    name = name.strip().lower().removeprefix("dt_")
    return _ALIASES.get(name, name)


def is_known(name: str) -> bool:
    return name in _NUMPY or name in _FOREIGN or name in _HELD_AS


def is_integer(name: str) -> bool:
    return name.startswith(("int", "uint", "bool"))


def enumerator(name: str) -> str:
    return _ENUMERATORS.get(name, f"DT_{name.upper()}")


def item_bytes(name: str) -> int:
    if name in _NUMPY:
        return np.dtype(name).itemsize
    return {"bfloat16": 2, "complex32": 4}.get(name, 1)


@functools.cache
def storage(name: str) -> np.dtype[Any]:
    """The dtype that holds a type. Raises `ModuleNotFoundError` if its package is missing."""
    if name not in _FOREIGN:
        return np.dtype(_HELD_AS.get(name, name))
    for path in _FOREIGN[name]:
        module, attribute = path.split(".")
        try:
            return np.dtype(getattr(importlib.import_module(module), attribute))  # type: ignore[no-any-return]
        except (ImportError, AttributeError):
            continue
    raise ModuleNotFoundError(f"the type {name} needs the module `{module}`", name=module)


def stored_shape(name: str, shape: tuple[int, ...]) -> tuple[int, ...]:
    """The shape of the array that holds a tensor."""
    if name == "uint1":
        return _shrunk(shape, 8)
    return (*shape, 2) if name == "complex32" else shape


def _shrunk(shape: tuple[int, ...], factor: int) -> tuple[int, ...]:
    if shape and shape[-1] % factor == 0:
        return (*shape[:-1], shape[-1] // factor)
    return (-(-int(np.prod(shape)) // factor),)


def packed(array: Array) -> Array:
    """Elements of 4 bits, two to a byte, with the first in the low half."""
    nibbles = array.ravel().view(np.uint8)
    pairs = nibbles[0::2] & 15
    pairs[: nibbles.size // 2] |= nibbles[1::2] << 4
    return pairs.reshape(_shrunk(array.shape, 2))


def unpacked(pairs: Array, like: Array) -> Array:
    nibbles = np.stack([pairs & 15, pairs >> 4], axis=-1).ravel()
    return nibbles[: like.size].view(like.dtype).reshape(like.shape)
