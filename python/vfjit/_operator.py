"""An operator, run from its folder."""

import functools
import json
import time
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from os import fspath
from os.path import abspath
from typing import Any, NamedTuple

import numpy as np

from . import _dtypes, _native
from ._definition import Definition, Tiling, read_definition
from ._errors import argument_error
from ._literals import literal
from ._reading import AnyPath, Defines, Paths, Reading, anchored, reading
from ._trace import Trace

_TILING_OPTIONS = ("cores", "ub_size", "formats")
_RUN_OPTIONS = ("threads", "max_steps", "sanitize", "cross_check")
_TRACE_OPTIONS = ("max_steps", "line", "round", "block", "at", "first", "last")


@dataclass(frozen=True, eq=False)
class Tensor:
    """An array, with what an operator's tiling should be told that the array does not say.

    Attributes:
        array: The memory.
        format: Its layout, such as `"NCHW"`.
        dtype: Its type, if the array holds bare bits: `"hifloat8"`, `"uint1"`.
        shape: Its shape in elements of that type, if that is not the array's.
        original_shape: The shape that the network gave it.
        original_format: The layout that the network gave it.
        output_shape: For an input with an output's name, its shape as that output.
    """

    array: Any
    _: KW_ONLY
    format: str = "ND"
    dtype: str | None = None
    shape: Sequence[int] | None = None
    original_shape: Sequence[int] | None = None
    original_format: str | None = None
    output_shape: Sequence[int] | None = None


@dataclass(frozen=True)
class Run:
    """What a call of an operator tells.

    Attributes:
        output_shapes: The shape of each output that only the kernel knows. Its elements are at the start of the array.
        seconds: The time spent in `tiling`, in `compile` and in the `kernel`.
    """

    output_shapes: dict[str, tuple[int, ...]]
    seconds: dict[str, float]


@dataclass(frozen=True)
class Source:
    """All that opens an operator. Copies of one share a token, so a worker opens it once for all its tasks."""

    folder: str
    name: str | None
    reading: Reading = field(compare=False)
    engine: str
    token: uuid.UUID = field(default_factory=uuid.uuid4)

    def anchored(self) -> "Source":
        return replace(self, folder=abspath(self.folder), reading=anchored(self.reading))


class _Described(NamedTuple):
    """A tensor as the native part takes it. `unpacked` is the caller's array, if `array` is a packed copy of that."""

    array: Any
    unpacked: Any
    data_type: str | None
    shape: Sequence[int] | None
    format: str
    original_shape: Sequence[int] | None
    original_format: str | None
    output_shape: Sequence[int] | None


class Operator:
    """An operator whose host code is built, made by `vfjit.operator`.

    Call it with its tensors and attributes, by the names of its definition or by position: inputs, outputs, attributes.
    It writes its outputs in place. These keywords are options. If the operator has a name of its own that is the same,
    write the option with a trailing underscore.

    - `cores`, `ub_size`: the card that the tiling is told of.
    - `formats`: the layouts of tensors, as `{"x": "NCHW"}`. `vfjit.Tensor` says more of one.
    - `threads`, `max_steps`, `sanitize`, `cross_check`: as for a kernel.
    """

    def __init__(self, source: Source) -> None:
        # Kernels are compiled as calls need them, and the working folder may be another by then.
        self._source = source = source.anchored()
        self._native = _native.Operator(source.folder, source.name, source.reading, source.engine)
        self.definition: Definition = read_definition(self._native.definition())
        self._ports = {port.name: port for port in self.definition.inputs + self.definition.outputs}
        self._attributes = [attribute.name for attribute in self.definition.attributes]

    def __call__(self, /, *args: Any, **kwargs: Any) -> Run:
        start = time.perf_counter()
        plan, tensors, options = self._plan(args, kwargs, _RUN_OPTIONS)
        tiled = time.perf_counter()
        kernel = self._native.kernel(plan)
        compiled = time.perf_counter()
        shapes = plan.run(kernel, self._arrays(tensors), options)
        seconds = {"tiling": tiled - start, "compile": compiled - tiled, "kernel": time.perf_counter() - compiled}
        self._unpack(tensors)
        names = [port.name for port in self.definition.outputs if port.has_computed_shape]
        return Run({name: tuple(shape) for name, shape in zip(names, shapes, strict=False)}, seconds)

    def tiling(self, /, *args: Any, **kwargs: Any) -> Tiling:
        """What the tiling decides for the arguments of a call. Nothing is launched."""
        plan, _, _ = self._plan(args, kwargs, ())
        key, blocks, workspace_bytes, data, defines = plan.parts()
        macros = {name: value for name, _, value in (define.partition("=") for define in defines)}
        fields = {name: literal(text) for name, text in self._native.fields(plan)}
        return Tiling(key, blocks, workspace_bytes, data, macros, fields)

    def trace(self, /, *args: Any, **kwargs: Any) -> Trace:
        """Runs it on the interpreter, with the filters of `Kernel.trace`."""
        plan, tensors, options = self._plan(args, kwargs, _TRACE_OPTIONS)
        trace = plan.trace(self._native.kernel(plan), self._arrays(tensors), options)
        self._unpack(tensors)
        return trace

    def __repr__(self) -> str:
        return f"<vfjit.Operator {self.definition.name}({', '.join([*self._ports, *self._attributes])})>"

    def __reduce__(self) -> tuple[Any, ...]:
        return opened, (self._source,)

    def _plan(
        self, args: Sequence[Any], kwargs: Mapping[str, Any], option_names: Sequence[str]
    ) -> tuple[_native.Plan, dict[str, list[_Described]], dict[str, Any]]:
        names = [*self._ports, *self._attributes]
        if len(args) > len(names):
            taken = ", ".join(names)
            raise argument_error(f"`{self.definition.name}` takes ({taken}), and is given {len(args)} arguments")
        given, options = dict(zip(names, args, strict=False)), {}
        for name, value in kwargs.items():
            if name in given:
                raise argument_error(f"`{name}` is given twice")
            if name not in names and name.rstrip("_") in (*_TILING_OPTIONS, *option_names):
                options[name.rstrip("_")] = value
            else:
                given[name] = value
        attributes = {name: _plain(name, given.pop(name)) for name in self._attributes if name in given}
        cores, ub_size = (_count(name, options.pop(name, None)) for name in ("cores", "ub_size"))
        formats, copies = options.pop("formats", None) or {}, dict[int, Any]()
        if not isinstance(formats, Mapping):
            raise argument_error('the option `formats` goes by the names of tensors, as in `{"x": "NCHW"}`')
        # The library words the error for a name that is not the operator's.
        tensors = {name: list[_Described]() for name in (*formats, *given)}
        for name in given.keys() & self._ports.keys():
            items = given[name] if isinstance(given[name], list | tuple) else [given[name]]
            tensors[name] = [_described(item, formats.get(name), copies) for item in items if item is not None]
        return self._native.plan(list(tensors.items()), json.dumps(attributes), cores, ub_size), tensors, options

    def _arrays(self, tensors: Mapping[str, list[_Described]]) -> dict[str, Any]:
        return {
            name: [item.array for item in items] if self._ports[name].presence == "list" else items[0].array
            for name, items in tensors.items()
            if items
        }

    def _unpack(self, tensors: Mapping[str, list[_Described]]) -> None:
        for name, items in tensors.items():
            for item in items:
                if item.unpacked is not None and not np.array_equal(item.array, _dtypes.packed(item.unpacked)):
                    if not item.unpacked.flags.writeable:
                        raise argument_error(f"the kernel writes `{name}`, which is read-only")
                    item.unpacked[...] = _dtypes.unpacked(item.array, item.unpacked)


def _described(value: Any, format: str | None, copies: dict[int, Any]) -> _Described:
    """`copies` has the packed form of each array so far, so that one given twice is still one."""
    tensor = value if isinstance(value, Tensor) else Tensor(value)
    array, unpacked, dtype, shape = tensor.array, None, tensor.dtype, tensor.shape
    if isinstance(array, np.ndarray) and _dtypes.canonical(array.dtype.name) in _dtypes.FOUR_BITS:
        if id(array) not in copies:
            copies[id(array)] = _dtypes.packed(array)
        array, unpacked, dtype, shape = copies[id(array)], array, array.dtype.name, shape or array.shape
    elif isinstance(array, np.ndarray) and array.dtype.name == "float8_e8m0":
        array, dtype = array.view(np.uint8), "float8_e8m0"
    data_type = dtype and _dtypes.enumerator(_dtypes.canonical(dtype))
    format = format or tensor.format
    origin = tensor.original_shape, tensor.original_format
    return _Described(array, unpacked, data_type, shape, format, *origin, tensor.output_shape)


def _plain(name: str, value: Any) -> Any:
    """An attribute as JSON can hold it. That has no infinity, and the library reads any number from text."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple | range):
        return [_plain(name, item) for item in value]
    if isinstance(value, float) and not np.isfinite(value):
        return str(value)
    if value is None or isinstance(value, int | float | str):
        return value
    raise argument_error(f"`{name}` cannot be a `{type(value).__name__}`")


def _count(name: str, value: Any) -> int | None:
    if value is not None and not (isinstance(value, int | np.integer) and 0 <= value < 2**32):
        raise argument_error(f"the option `{name}` cannot be {value!r}")
    return None if value is None else int(value)


@functools.lru_cache(maxsize=8)
def opened(source: Source) -> Operator:
    return Operator(source)


def operator(
    folder: AnyPath,
    *,
    name: str | None = None,
    defines: Defines = None,
    include_dirs: Paths = None,
    includes: Paths = None,
    cann: Paths = None,
    engine: str = "auto",
    ctrl: Mapping[int, int] | None = None,
    reserve_ub: bool = True,
) -> Operator:
    """Opens an operator. **This builds and runs the C++ in its `op_host`**, with your rights.

    Args:
        folder: The folder that holds `op_host` and `op_kernel`.
        name: Which operator, if the folder has several.

    The other keywords are those of `vfjit.compile`.
    """
    options = reading(defines, include_dirs, includes, cann, ctrl, reserve_ub)
    return Operator(Source(fspath(folder), name, options, engine))
