from os import PathLike
from typing import Any, final

from ._trace import Trace

__all__ = ["VERSION", "Kernel", "compile", "engines", "main", "restore"]

VERSION: str

@final
class Kernel:
    """A compiled kernel, made by `vfjit.compile`."""

    def __call__(self, /, *args: Any, **kwargs: Any) -> None:
        """Runs it, and writes its output arrays in place.

        Takes its arguments by position or name, and the options `blocks`, `threads`, `cross_check`, `sanitize` and
        `max_steps`.
        """
    def batch(self, /, *args: Any, **kwargs: Any) -> None:
        """Runs a vector function once for each index on a leading axis, on all cores."""
    def trace(self, /, *args: Any, **kwargs: Any) -> Trace:
        """Runs it on the interpreter, and gives the steps that pass `line`, `round`, `block`, `at`, `first`, `last`."""
    @property
    def name(self) -> str: ...
    @property
    def engine(self) -> str: ...
    @property
    def parameters(self) -> list[str]: ...
    @property
    def ir(self) -> str: ...

def compile(
    path: str | PathLike[str],
    name: str,
    source: str | None,
    defines: list[str],
    include_dirs: list[str | PathLike[str]],
    includes: list[str | PathLike[str]],
    cann: list[str | PathLike[str]],
    engine: str,
    ctrl: list[tuple[int, bool]],
    reserve_ub: bool,
) -> Kernel: ...
def restore(ir: str, sources: list[str | None], engine: str) -> Kernel: ...
def engines() -> list[str]:
    """The engines that this host can run, the slowest first: of `interp`, `cranelift`, `avx2` and `wide`."""

def main(words: list[str]) -> int: ...
