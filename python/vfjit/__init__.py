"""Runs Ascend C vector functions and whole kernels on NumPy arrays, with no SDK and no card.

kernel = vfjit.compile("copy.asc", "Copy<half>")
kernel(dst=y, src=x, count=200)  # writes y in place
"""

import importlib
from collections.abc import Mapping
from typing import TYPE_CHECKING

from . import _native
from ._errors import ArgumentError, CompileError, Error, Fault, KernelWarning, Place, TilingError
from ._native import Kernel, engines
from ._reading import AnyPath, Defines, Paths, reading
from ._trace import Trace

# These modules need NumPy, whose import takes many times as long as a short command, so they wait for their first use.
_DEFERRED = {
    "._definition": ("Definition", "Tiling"),
    "._operator": ("Operator", "Run", "Tensor", "operator"),
    "._testing.case": ("Case", "cases"),
    "._testing.result": ("Result",),
}
if TYPE_CHECKING:
    from ._definition import Definition, Tiling
    from ._operator import Operator, Run, Tensor, operator
    from ._testing.case import Case, cases
    from ._testing.result import Result
else:

    def __getattr__(name: str) -> object:
        for module, names in _DEFERRED.items():
            if name in names:
                return getattr(importlib.import_module(module, __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__all__ = [
    "ArgumentError",
    "Case",
    "CompileError",
    "Definition",
    "Error",
    "Fault",
    "Kernel",
    "KernelWarning",
    "Operator",
    "Place",
    "Result",
    "Run",
    "Tensor",
    "Tiling",
    "TilingError",
    "Trace",
    "cases",
    "compile",
    "engines",
    "operator",
]
__version__ = _native.VERSION


def compile(
    path: AnyPath | None = None,
    kernel: str | None = None,
    *,
    source: str | None = None,
    defines: Defines = None,
    include_dirs: Paths = None,
    includes: Paths = None,
    cann: Paths = None,
    engine: str = "auto",
    ctrl: Mapping[int, int] | None = None,
    reserve_ub: bool = True,
) -> Kernel:
    """Compiles a kernel, or raises `CompileError`.

    Args:
        path: Ascend C source, or a `.vir` file. With `source`, it is only the name that errors use, and may be left out.
        kernel: The function, as in C++: `"Copy<half>"`, `"Norm<float>::Compute"`.
        source: The text to compile in place of a file.
        defines: Macros, as `{"TILE": 64, "FAST": None}` or `["TILE=64", "FAST"]`.
        include_dirs: Folders in which includes are sought.
        includes: Files that are included before the source.
        cann: A CANN toolkit, or checkouts of asc-devkit and opbase, from which the vendor's libraries are read. By
            default, `$ASCEND_HOME_PATH`.
        engine: `"interp"`, `"cranelift"`, `"avx2"` or `"wide"`, if it is in `engines()`. `"auto"` is the last of
            these that this host can run.
        ctrl: The values that bits of the CTRL register start with, as `{53: 1}`.
        reserve_ub: Whether the last 8 KiB of UB are kept from a kernel's allocators.
    """
    if source is not None and kernel is None and isinstance(path, str):
        path, kernel = None, path
    if kernel is None or (path is None and source is None):
        raise TypeError("compile() needs a path or `source`, and the name of a kernel")
    options = reading(defines, include_dirs, includes, cann, ctrl, reserve_ub)
    return _native.compile("<source>" if path is None else path, kernel, source, options, engine)
