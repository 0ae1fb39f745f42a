"""Runs Ascend C vector functions and whole kernels on NumPy arrays, with no SDK and no card.

kernel = vfjit.compile("copy.asc", "Copy<half>")
kernel(dst=y, src=x, count=200)  # writes y in place
"""

from collections.abc import Iterable, Mapping
from os import PathLike

from . import _native
from ._errors import ArgumentError, CompileError, Error, Fault, KernelWarning, Place
from ._native import Kernel, engines
from ._trace import Trace

__all__ = [
    "ArgumentError",
    "CompileError",
    "Error",
    "Fault",
    "Kernel",
    "KernelWarning",
    "Place",
    "Trace",
    "compile",
    "engines",
]
__version__ = _native.VERSION

_Path = str | PathLike[str]


def compile(
    path: _Path | None = None,
    kernel: str | None = None,
    *,
    source: str | None = None,
    defines: Mapping[str, object] | Iterable[str] | None = None,
    include_dirs: _Path | Iterable[_Path] | None = None,
    includes: _Path | Iterable[_Path] | None = None,
    cann: _Path | Iterable[_Path] | None = None,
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
    if isinstance(defines, Mapping):
        defines = [_definition(name, value) for name, value in defines.items()]
    return _native.compile(
        "<source>" if path is None else path,
        kernel,
        source,
        [defines] if isinstance(defines, str) else list(defines or ()),
        _paths(include_dirs),
        _paths(includes),
        _paths(cann),
        engine,
        [(bit, bool(value)) for bit, value in (ctrl or {}).items()],
        reserve_ub,
    )


def _definition(name: str, value: object) -> str:
    return name if value is None else f"{name}={int(value) if isinstance(value, bool) else value}"


def _paths(paths: _Path | Iterable[_Path] | None) -> list[_Path]:
    return [paths] if isinstance(paths, str | PathLike) else list(paths or ())
