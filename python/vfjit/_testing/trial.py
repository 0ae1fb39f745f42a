"""One row, set against an operator: its tensors, its call and its golden."""

import copy
import itertools
from dataclasses import replace
from typing import Any

import numpy as np

from .._definition import Definition
from .._dtypes import Array, storage
from .._operator import Run, Tensor
from .hooks import Hook, Hooks, call_hook
from .inputs import blank_tensor, converted, random_tensor
from .judge import as_type, flat_arrays, judge
from .result import Ended, malformed
from .row import Row, Slot, Spec, flat, nested

_CARD = {"short_soc_version": "Ascend950", "full_soc_version": "Ascend950PR_9599"}


class Trial:
    """`arguments` are those of the operator's call. The golden has copies of its own."""

    def __init__(self, name: str, row: Row, definition: Definition, hooks: Hooks, seed: int) -> None:
        self._name, self._row, self._definition, self._hooks, self._seed = name, row, definition, hooks, seed
        if any(row.inputs[len(definition.inputs) :]):
            raise malformed(f"the row has {len(row.inputs)} inputs, and the operator {len(definition.inputs)}")
        self._attributes = _respelled(row.attributes, definition)
        self._inputs = self._make_inputs()
        inputs = [None if array is None else np.array(array, order="C") for array in self._inputs]
        self.arguments: dict[str, Any] = {
            port.name: slot for port, slot in zip(definition.inputs, _tensors(inputs, row.inputs), strict=False)
        }
        self._outputs = self._make_outputs(inputs)
        for port, slot in zip(definition.outputs, _tensors(self._outputs, row.outputs), strict=False):
            given = self.arguments.get(port.name)
            self.arguments[port.name] = _in_place(given, slot) if port.name in self.arguments else slot
        for attribute in definition.attributes:
            self.arguments[attribute.name] = self._attributes.get(attribute.name)

    def _make_inputs(self) -> list[Array | None]:
        row = self._row
        # An attribute with an input's name is the value of that input.
        names = [
            port.name for port, slot in zip(self._definition.inputs, row.inputs, strict=False) for _ in flat([slot])
        ]
        arrays: list[Array | None] = []
        for at, (spec, name) in enumerate(itertools.zip_longest(flat(row.inputs), names)):
            if spec is None:
                arrays.append(None)
            elif row.attributes.get(name) is None:
                arrays.append(random_tensor(spec, np.random.default_rng([self._seed, at])))
            else:
                arrays.append(_constant(name, row.attributes[name], spec))
        if self._hooks.inputs is None:
            return arrays
        returned = self._call("the input hook", self._hooks.inputs, arrays)
        made = arrays if returned is None else flat_arrays(returned)
        made = _aligned("the input hook", made, flat(row.inputs))
        return [
            None if spec is None or new is None else _shaped(as_type(new, spec, old.size), old)
            for spec, old, new in zip(flat(row.inputs), map(np.asarray, arrays), made, strict=True)
        ]

    def _make_outputs(self, inputs: list[Array | None]) -> list[Array | None]:
        row, outputs = self._row, list[Array | None]()
        by_name = dict(zip((port.name for port in self._definition.inputs), nested(inputs, row.inputs), strict=False))
        for port, slot in itertools.zip_longest(self._definition.outputs[: len(row.outputs)], row.outputs):
            namesakes = flat([by_name.get(port.name)]) if port else []
            for spec, namesake in zip(flat([slot]), itertools.chain(namesakes, itertools.repeat(None)), strict=False):
                if spec is None or namesake is not None:
                    outputs.append(None if spec is None else namesake)
                elif len(outputs) in row.in_place:
                    outputs.append(inputs[row.in_place[len(outputs)]])
                elif port is not None:
                    outputs.append(blank_tensor(spec))
                else:
                    count = len(self._definition.outputs)
                    raise malformed(f"the row has {len(row.outputs)} outputs, and the operator {count}")
        return outputs

    def _call(self, what: str, hook: Hook, arrays: list[Array | None]) -> Any:
        row, keywords = self._row, dict[str, Any](testcase_name=self._name, **_CARD)
        columns = {"dtypes": "dtype", "formats": "format"}
        columns |= {"ori_shapes": "original_shape", "ori_formats": "original_format"}
        described: dict[str, Any] = {"input_ranges": _column(row.inputs, "values")}
        for side, slots in (("input", row.inputs), ("output", row.outputs)):
            described |= {f"{side}_{column}": _column(slots, field) for column, field in columns.items()}
        inputs = nested(arrays, row.inputs)
        inputs = (inputs + [None] * len(self._definition.inputs))[: len(self._definition.inputs)]
        defaults = {attribute.name: attribute.default for attribute in self._definition.attributes}
        keywords |= described | copy.deepcopy(row.attributes | self._attributes)
        return call_hook(what, hook, inputs, keywords, defaults, self._seed)

    def goldens(self) -> list[Array | None]:
        if self._hooks.golden is None:
            raise Ended("skipped", "no-golden", "the kernel ran, but `tests/assets` has no golden for it")
        try:
            made = flat_arrays(self._call("the golden", self._hooks.golden, self._inputs))
        except Ended as ended:
            # torch takes no bfloat16 from NumPy, and such a golden counts on being given float32.
            if "TypeError" in ended.reason and "bfloat16" in ended.reason:
                inputs = list(map(_widened, self._inputs))
            # Some index a scalar, or take the product of its shape.
            elif ended.kind == "golden" and any(array is not None and array.ndim == 0 for array in self._inputs):
                inputs = [None if array is None else np.atleast_1d(array) for array in self._inputs]
            else:
                raise
            made = flat_arrays(self._call("the golden", self._hooks.golden, inputs))
        specs = flat(self._row.outputs)
        if all(array is None for array in made):
            return [None] * len(specs)
        # An output beyond the last that it gives must not be written.
        missing = sum(spec is not None for spec in specs) - len(made)
        return _aligned("the golden", made + [np.empty(0)] * missing, specs)

    def judge(self, run: Run, goldens: list[Array | None]) -> list[str]:
        """Raises `Ended` unless every output that the golden gives agrees with it. Gives any warnings."""
        names = []
        for at, slot in enumerate(self._row.outputs):
            name = self._definition.outputs[at].name if at < len(self._definition.outputs) else f"output{at}"
            names += [f"{name}[{index}]" for index in range(len(slot))] if isinstance(slot, list) else [name]
        endings, warnings, compared = [], [], 0
        for name, spec, got, golden in zip(names, flat(self._row.outputs), self._outputs, goldens, strict=True):
            if got is not None and golden is not None:
                compared += 1
                try:
                    warnings += judge(name, spec, got, golden, run.output_shapes.get(name))
                except Ended as ended:
                    endings.append(ended)
        if not compared:
            raise Ended("skipped", "no-golden", "the kernel ran, but the golden gives none of its outputs")
        if endings and self._hooks.has_own_comparison:
            raise Ended("skipped", "unsupported", "the golden's own `compare` or `pre_compare` is not supported")
        if endings:
            details = [ended.details or ended.reason for ended in endings[:3]]
            details += [f"and {len(endings) - 3} more outputs"] * (len(endings) > 3)
            if foreign := sorted(self._attributes.keys() - self.arguments.keys()):
                details.append(f"the operator has no attribute `{'`, `'.join(foreign)}`, so only the golden saw that")
            raise Ended(endings[0].status, endings[0].kind, endings[0].reason, "\n".join(details))
        return warnings


def _respelled(attributes: dict[str, Any], definition: Definition) -> dict[str, Any]:
    """Tables write `axis` and `axes` for each other. This has the one that the definition does."""
    known = {attribute.name for attribute in definition.attributes}
    taken = known | {port.name for port in definition.inputs}
    pairs = ("axis", "axes"), ("axes", "axis")
    names = {old: new for old, new in pairs if old not in taken and new in known and new not in attributes}
    return {names.get(name, name): value for name, value in attributes.items()}


def _widened(array: Array | None) -> Array | None:
    return array.astype(np.float32) if array is not None and array.dtype.name == "bfloat16" else array


def _aligned(what: str, arrays: list[Array | None], specs: list[Spec | None]) -> list[Array | None]:
    """An array for each place. A hook may leave out the tensors that the row does, or give those beyond its end."""
    if len(arrays) >= len(specs):
        return arrays[: len(specs)]
    if not any(specs[len(arrays) :]):
        return arrays + [None] * (len(specs) - len(arrays))
    count, rest = sum(spec is not None for spec in specs), iter(arrays)
    if len(arrays) != count:
        raise Ended("error", "golden", f"{what} gives {len(arrays)} tensors, and the row has {count}")
    return [None if spec is None else next(rest) for spec in specs]


def _constant(name: str, value: Any, spec: Spec) -> Array:
    try:
        array = converted(np.array(value), storage(spec.dtype))
        return np.full(spec.shape, array.ravel()[0], array.dtype) if array.size == 1 else array.reshape(spec.shape)
    except (ValueError, TypeError, OverflowError):
        raise malformed(f"the attribute `{name}` does not fit that input, of {spec.dtype}{list(spec.shape)}") from None


def _shaped(new: Array, old: Array) -> Array:
    if new.size != old.size:
        raise Ended("error", "golden", f"the input hook gives the shape {new.shape} where the row has {old.shape}")
    return new.reshape(old.shape)


def _tensors(arrays: list[Array | None], slots: list[Slot[Spec]]) -> list[Slot[Tensor]]:
    def tensor(array: Array, spec: Spec) -> Tensor:
        origin: dict[str, Any] = {"original_shape": spec.original_shape, "original_format": spec.original_format}
        return Tensor(array, format=spec.format, dtype=spec.dtype, shape=spec.shape, **origin)

    pairs = zip(arrays, flat(slots), strict=True)
    return nested((None if array is None else tensor(array, spec) for array, spec in pairs), slots)


def _in_place(given: Any, output: Any) -> Any:
    """An input, told of the shape that the row gives to the output with its name."""
    if isinstance(given, list) and isinstance(output, list):
        return [_in_place(*pair) for pair in zip(given, output, strict=False)] + given[len(output) :]
    is_reshaped = isinstance(given, Tensor) and isinstance(output, Tensor) and given.shape != output.shape
    return replace(given, output_shape=output.shape) if is_reshaped else given


def _column(slots: list[Slot[Spec]], field: str) -> tuple[Any, ...]:
    values = nested((spec and getattr(spec, field) for spec in flat(slots)), slots)
    return tuple(tuple(value) if isinstance(value, list) else value for value in values)
