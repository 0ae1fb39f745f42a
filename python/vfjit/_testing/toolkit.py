"""Stands in for the helpers for types that goldens import from `ttk`, the vendor's test tool."""

import contextlib
import functools
import importlib.util
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from .._dtypes import Array, canonical, is_known, storage

_MODULES = ("ttk", "ttk.utilities", "ttk.utilities.dtypes")


def _to_torch(array: Array) -> Any:
    torch = importlib.import_module("torch")
    if array.dtype.isbuiltin == 1:
        return torch.from_numpy(array)
    # Neither library knows the other's narrow floats, so they cross as bits.
    return torch.from_numpy(array.view(f"i{array.itemsize}")).view(getattr(torch, array.dtype.name))


def _to_numpy(tensor: Any) -> Any:
    if not tensor.is_floating_point() or tensor.element_size() > 2:
        return tensor.detach().numpy()
    bits = tensor.detach().view(getattr(importlib.import_module("torch"), f"int{8 * tensor.element_size()}"))
    return bits.numpy().view(storage(canonical(str(tensor.dtype).removeprefix("torch."))))


def _helper(name: str) -> Any:
    if name.startswith("numpy_") and is_known(dtype := name.removeprefix("numpy_")):
        return lambda: storage(dtype).type
    try:
        return {"numpy_to_torch_tensor": _to_torch, "torch_to_numpy_tensor": _to_numpy}[name]
    except KeyError:
        raise AttributeError(name) from None


@functools.cache
def _stand_ins() -> dict[str, ModuleType]:
    if importlib.util.find_spec("ttk"):
        return {}
    top, utilities, dtypes = modules = [ModuleType(name) for name in _MODULES]
    vars(top).update(__path__=[], utilities=utilities)
    vars(utilities).update(__path__=[], __getattr__=_helper, dtypes=dtypes)
    vars(dtypes).update(__getattr__=_helper)
    return dict(zip(_MODULES, modules, strict=True))


@contextlib.contextmanager
def importable() -> Iterator[None]:
    """Lends them to the code within, unless the tool itself is installed."""
    lent = {} if "ttk" in sys.modules else _stand_ins()
    sys.modules.update(lent)
    try:
        yield
    finally:
        for name in lent:
            sys.modules.pop(name, None)
