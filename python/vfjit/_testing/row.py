"""What the cells of a row mean."""

import math
import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from .. import _dtypes
from .._literals import literal
from .result import Ended, malformed
from .table import Record

T = TypeVar("T")
Shape = tuple[int, ...]
# What an input or an output is given: nothing, one tensor, or a list of them.
Slot: TypeAlias = T | list[T] | None

_DEFAULT_RANGE = (-2, 2)
_DEFAULT_ABSOLUTE = 1e-8
_MOST_AXES = 25


@dataclass(frozen=True)
class Spec:
    """A tensor of a row. An input has `values`: two bounds, and any that must occur. An output has tolerances."""

    shape: Shape
    dtype: str
    format: str
    original_shape: Shape
    original_format: str
    values: tuple[float, ...] = ()
    relative: float = 0
    fraction: float = 0
    absolute: float = 0


@dataclass(frozen=True)
class Row:
    """A case. `in_place` has, for outputs in flat order, the flat index of the input that each is."""

    inputs: list[Slot[Spec]]
    outputs: list[Slot[Spec]]
    attributes: dict[str, Any]
    in_place: dict[int, int]

    def tensor_bytes(self) -> int:
        specs = flat(self.inputs + self.outputs)
        return sum(math.prod(spec.shape) * _dtypes.item_bytes(spec.dtype) for spec in specs if spec)


def flat(slots: Iterable[Any]) -> list[Any]:
    return [item for slot in slots for item in (slot if isinstance(slot, list) else [slot])]


def nested(items: Iterable[Any], like: Iterable[Any]) -> list[Any]:
    """The reverse of `flat`."""
    rest = iter(items)
    return [[next(rest) for _ in slot] if isinstance(slot, list) else next(rest) for slot in like]


def read_row(record: Record) -> Row:
    if record.fault:
        raise malformed(record.fault)
    for column in ("input_shapes", "input_dtypes", "output_shapes"):
        if column not in record.cells:
            raise malformed(f"`{column}` is empty")
    for column in ("manual_input_binaries", "manual_golden_binaries"):
        if _cell(record, column):
            raise Ended("skipped", "unsupported", f"the column `{column}` is not supported")
    inputs, outputs = _side(record, "input"), _side(record, "output")
    attributes = _cell(record, "attributes") or {}
    if not isinstance(attributes, dict) or not all(isinstance(name, str) for name in attributes):
        raise _misfit(record, "attributes", "is not a dict by names")
    indexes, sources = _cell(record, "output_inplace_indexes"), flat(inputs)
    indexes = indexes if _is_sequence(indexes) else [indexes]
    in_place = {at: index for at, index in enumerate(indexes) if index is not None}
    if not all(type(index) is int and 0 <= index < len(sources) and sources[index] for index in in_place.values()):
        raise _misfit(record, "output_inplace_indexes", "names an input that the row does not give")
    return Row(inputs, outputs, attributes, in_place)


def _side(record: Record, side: str) -> list[Slot[Spec]]:
    shapes = _shapes(record, f"{side}_shapes")

    def spread(column: str, is_item: Callable[[Any], bool]) -> list[Any]:
        return _spread(record, column, is_item, shapes)

    dtypes, formats, first_formats = (spread(f"{side}_{it}", _is_text) for it in ("dtypes", "formats", "ori_formats"))
    first_shapes = spread(f"{side}_ori_shapes", _is_shape)
    ranges = spread("input_data_ranges", _is_numbers) if side == "input" else []
    pairs = spread("precision_tolerances", _is_tolerances) if side == "output" else []
    absolutes = spread("absolute_precision", _is_tolerance) if side == "output" else []

    def spec(at: int, shape: Shape) -> Spec:
        dtype = _dtypes.canonical(dtypes[at] or "")
        if not _dtypes.is_known(dtype):
            raise _misfit(record, f"{side}_dtypes", f"has no known type for {side} {at}")
        if len(shape) > _MOST_AXES or not math.prod(shape) and math.prod(filter(None, shape)) >> 56:
            raise _misfit(record, f"{side}_shapes", "has a shape that no array can have")
        format = (formats[at] or "ND").upper()
        first_shape = shape if first_shapes[at] is None else tuple(first_shapes[at])
        described = shape, dtype, format, first_shape, (first_formats[at] or format).upper()
        if side == "input":
            return Spec(*described, values=_range(ranges[at]))
        usual = 0 if _dtypes.is_integer(dtype) else 1e-4 if _dtypes.item_bytes(dtype) >= 4 else 1e-3
        relative, fraction = (usual if value is None else value for value in (pairs[at] or (None, None))[:2])
        absolute = _DEFAULT_ABSOLUTE if absolutes[at] is None else absolutes[at]
        return Spec(*described, relative=relative, fraction=fraction, absolute=absolute)

    return nested((None if shape is None else spec(at, shape) for at, shape in enumerate(flat(shapes))), shapes)


def _range(given: Any) -> tuple[float, ...]:
    low, high, *musts = (*given, *given) if given and len(given) == 1 else given or (None, None)
    # A bound that is left out keeps clear of the other.
    low = min(_DEFAULT_RANGE[0], math.inf if high is None else high) if low is None else low
    high = max(_DEFAULT_RANGE[1], low) if high is None else high
    low, high = (high, low) if low > high else (low, high)
    return (low, high, *(value for value in musts if value is not None))


def _shapes(record: Record, column: str) -> list[Slot[Shape]]:
    def slot(value: Any) -> Slot[Shape]:
        if _is_shape([value]):
            return (value,)
        if value is None or _is_shape(value):
            return None if value is None else tuple(value)
        if _is_sequence(value) and all(map(_is_shape, value)):
            return [tuple(shape) for shape in value]
        raise _misfit(record, column, "is not a sequence of shapes, as in `((4, 8), (8,), None)`")

    value = _cell(record, column)
    # With its comma forgotten, `((4, 8))` is `(4, 8)`, and `(8)` above is 8.
    is_one = not _is_sequence(value) or len(value) > 0 and _is_shape(value)
    return [slot(item) for item in ([value] if is_one else value)]


def _spread(record: Record, column: str, is_item: Callable[[Any], bool], shapes: list[Slot[Shape]]) -> list[Any]:
    """An item for each tensor, in flat order. One item serves all, and the last of too few serves the rest."""

    def each(value: Any, count: int) -> list[Any]:
        if value is None or is_item(value):
            return [value] * count
        if not _is_sequence(value):
            raise _misfit(record, column, f"cannot hold {value!r}")
        return [value[min(at, len(value) - 1)] if value else None for at in range(count)]

    value, count = _cell(record, column), len(flat(shapes))
    if value in ((), []):
        return [None] * count
    if _is_sequence(value) and len(value) == count != len(shapes) and not is_item(value):
        items = list(value)
    else:
        slots = zip(each(value, len(shapes)), shapes, strict=True)
        items = [item for part, slot in slots for item in each(part, len(flat([slot])))]
    if wrong := [item for item in items if item is not None and not is_item(item)]:
        raise _misfit(record, column, f"cannot hold {wrong[0]!r}")
    return items


def _cell(record: Record, column: str) -> Any:
    text = record.cells.get(column, "None")
    if column == "absolute_precision" and re.fullmatch(r"\d+,\d+([eE][-+]?\d+)?", text):
        text = text.replace(",", ".")
    if column.endswith(("dtypes", "formats")):
        text = re.sub(r"""(?<![\w'"])(?!None\b)[A-Za-z]\w*""", r"'\g<0>'", text)
    try:
        return literal(text)
    except ValueError as cause:
        raise _misfit(record, column, str(cause)) from None


def _misfit(record: Record, column: str, why: str) -> Ended:
    text = " ".join(record.cells.get(column, "").split())
    return malformed(f"`{column}` {why}: `{text if len(text) <= 80 else text[:77] + '...'}`")


def _is_sequence(value: Any) -> bool:
    return isinstance(value, tuple | list)


def _is_text(value: Any) -> bool:
    return isinstance(value, str)


def _is_shape(value: Any) -> bool:
    return _is_sequence(value) and all(type(extent) is int and extent >= 0 for extent in value)


def _is_number(value: Any) -> bool:
    return isinstance(value, float) or isinstance(value, int) and abs(value) <= sys.float_info.max


def _is_numbers(value: Any) -> bool:
    return _is_sequence(value) and all(item is None or _is_number(item) for item in value)


def _is_tolerance(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value <= sys.float_info.max


def _is_tolerances(value: Any) -> bool:
    return _is_sequence(value) and len(value) in (2, 3) and all(item is None or _is_tolerance(item) for item in value)
