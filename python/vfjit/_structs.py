"""The forms in which Python programs keep a struct."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np


def fields(value: Any) -> Mapping[Any, object] | None:
    """The fields of a value by their names, if they have any."""
    if isinstance(value, Mapping):
        return value
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
    elif isinstance(value, np.void | np.ndarray) and value.dtype.names:
        return {name: value[name] for name in value.dtype.names}
    elif isinstance(value, tuple) and hasattr(value, "_fields"):
        names = value._fields
    else:
        return None
    return {name: getattr(value, name) for name in names}
