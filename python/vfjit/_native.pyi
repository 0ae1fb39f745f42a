from os import PathLike
from typing import Any, final

from ._reading import Reading
from ._trace import Trace

__all__ = ["VERSION", "Kernel", "Operator", "Plan", "compare", "compile", "engines", "main", "restore"]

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

@final
class Operator:
    def __new__(cls, folder: str, name: str | None, reading: Reading, engine: str) -> Operator: ...
    def definition(self) -> str: ...
    def plan(
        self, tensors: list[tuple[str, list[Any]]], attributes: str, cores: int | None, ub_size: int | None
    ) -> Plan: ...
    def kernel(self, plan: Plan) -> Kernel: ...
    def fields(self, plan: Plan) -> list[tuple[str, str]]: ...

@final
class Plan:
    def parts(self) -> tuple[int, int, int, bytes, list[str]]: ...
    def run(self, kernel: Kernel, tensors: dict[str, Any], keywords: dict[str, Any]) -> list[list[int]]: ...
    def trace(self, kernel: Kernel, tensors: dict[str, Any], keywords: dict[str, Any]) -> Trace: ...

def compare(name: str, got: Any, golden: Any, relative: float, absolute: float, fraction: float) -> None: ...
def compile(path: str | PathLike[str], name: str, source: str | None, reading: Reading, engine: str) -> Kernel: ...
def restore(ir: str, sources: list[str | None], engine: str) -> Kernel: ...
def engines() -> list[str]:
    """The engines that this host can run, the slowest first: of `interp`, `cranelift`, `avx2` and `wide`."""

def main(words: list[str]) -> int: ...
