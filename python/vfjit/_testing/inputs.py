"""Makes the tensors of a row."""

import math
from typing import Any

import numpy as np

from .. import _dtypes
from .._dtypes import Array
from .row import Spec

# A larger tensor repeats so many random elements. It is a prime, so no stride of a kernel is a multiple of it.
_PERIOD = 1_048_573
# Each value that must occur takes about one element in so many.
_RARITY = 64


def random_tensor(spec: Spec, random: np.random.Generator) -> Array:
    dtype, shape = _dtypes.storage(spec.dtype), _dtypes.stored_shape(spec.dtype, spec.shape)
    size = math.prod(shape)
    count = min(size, _PERIOD)
    if spec.dtype == "uint1":
        pool = np.packbits(_integers(spec.values, (0, 1), count * 8, random), bitorder="little")
    elif _dtypes.is_integer(spec.dtype):
        pool = _integers(spec.values, _integer_limits(spec.dtype), count, random)
    elif dtype.kind == "c":
        pool = _floats(spec.values, _largest(dtype), 2 * count, random).view(np.complex128)
    else:
        pool = _floats(spec.values, _largest(dtype), count, random)
    pool = converted(pool, dtype)
    if count == size:
        return pool.reshape(shape)
    tensor, whole = np.empty(size, dtype), size - size % count
    tensor[:whole].reshape(-1, count)[:] = pool
    tensor[whole:] = pool[: size - whole]
    return tensor.reshape(shape)


def blank_tensor(spec: Spec) -> Array:
    """An output before the launch. It holds ones, so that a kernel which leaves out its zeros does not pass."""
    return np.ones(_dtypes.stored_shape(spec.dtype, spec.shape), _dtypes.storage(spec.dtype))


def is_blank(array: Array) -> bool:
    return bool((array == np.ones((), array.dtype)).all())


def converted(array: Array, dtype: np.dtype[Any]) -> Array:
    with np.errstate(all="ignore"):
        # Other packages' types convert to and from float32, and not always each other or wider ones.
        if array.dtype != dtype and not np.can_cast(array.dtype, dtype, "unsafe"):
            array = array.astype(np.float32)
        return array.astype(dtype, copy=False)


def _integer_limits(name: str) -> tuple[int, int]:
    return {"bool": (0, 1), "int4": (-8, 7)}.get(name) or (np.iinfo(name).min, np.iinfo(name).max)


def _largest(dtype: np.dtype[Any]) -> float:
    if dtype.isbuiltin == 1:
        return float(np.finfo(dtype).max)
    with np.errstate(all="ignore"):
        values = np.arange(256**dtype.itemsize, dtype=f"u{dtype.itemsize}").view(dtype).astype(np.float32)
    return float(values[np.isfinite(values)].max())


def _integers(values: tuple[float, ...], limits: tuple[int, int], count: int, random: np.random.Generator) -> Array:
    low, high, *musts = (0 if math.isnan(value) else int(min(max(value, limits[0]), limits[1])) for value in values)
    low, high = sorted((low, high))
    pool = random.integers(low, high, count, np.uint64 if limits[1] >= 2**63 else np.int64, endpoint=True)
    return _sprinkled(pool, musts, random)


def _floats(values: tuple[float, ...], largest: float, count: int, random: np.random.Generator) -> Array:
    low, high, *musts = values
    numbers = [bound for bound in (low, high) if not math.isnan(bound)]
    if low == high or not numbers:
        return _sprinkled(np.full(count, low, np.float64), musts, random)
    # A bound that is not finite occurs itself, and the rest are spread up to the type's largest number.
    musts += [bound for bound in (low, high) if not math.isfinite(bound)]
    low, high = (min(max(bound, -largest), largest) for bound in (numbers[0], numbers[-1]))
    share = random.random(count)
    return _sprinkled(np.clip(low * (1 - share) + high * share, low, high), musts, random)


def _sprinkled(pool: Array, musts: list[Any], random: np.random.Generator) -> Array:
    if musts:
        places = random.choice(pool.size, min(pool.size, len(musts) * max(1, pool.size // _RARITY)), replace=False)
        pool[places] = np.resize(np.array(musts, pool.dtype), places.size)
    return pool
