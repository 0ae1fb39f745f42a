"""The cases of an operator's tables."""

import contextlib
import functools
import shlex
import time
import warnings
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from os import fspath
from pathlib import Path
from typing import Any

from .._errors import ArgumentError, Error, KernelWarning, argument_error
from .._operator import Operator, Source, opened
from .._reading import AnyPath, Defines, Paths, listed, reading
from .hooks import Hooks, load_hooks
from .memory import default_max_bytes
from .result import Ended, Result, Status
from .row import read_row
from .table import Record, read_table, tables_of
from .trial import Trial

_STATUS_OF_CODE: dict[str, Status] = {
    "unsupported": "skipped",
    "limit": "skipped",
    "argument": "error",
    "build": "error",
}


@dataclass(frozen=True, repr=False)
class Case:
    """A row of an operator's table, made by `vfjit.cases`. It can be pickled, and prints as its `name`."""

    name: str
    _record: Record = field(hash=False)
    _source: Source
    # The start of the command that replays it.
    _words: tuple[str, ...]

    def __repr__(self) -> str:
        return self.name

    def operator(self) -> Operator:
        """The operator that it tests."""
        operator = _operator(self._source)
        if isinstance(operator, Error):
            raise operator.with_traceback(None)
        return operator

    def arguments(self, seed: int = 0) -> dict[str, Any]:
        """New arguments for `operator()`, as `run` makes them. Each tensor is a `vfjit.Tensor`."""
        try:
            return self._trial(seed).arguments
        except Ended as ended:
            raise argument_error(ended.reason) from None

    def run(
        self,
        *,
        seed: int = 0,
        max_bytes: int | None = None,
        sanitize: bool = False,
        cross_check: bool = False,
        threads: int | None = None,
        max_steps: int | None = None,
        cores: int | None = None,
        ub_size: int | None = None,
    ) -> Result:
        """Runs the operator and its golden. Whatever goes wrong is in the result, and `Result.check` raises it.

        Args:
            seed: With the name of the case, this decides the inputs.
            max_bytes: The case is skipped if its tensors are larger. By default, a sixteenth of the available memory.

        The other keywords are those of a call of an operator.
        """
        options: dict[str, Any] = {"sanitize": sanitize, "cross_check": cross_check, "threads": threads}
        options |= {"max_steps": max_steps, "cores": cores, "ub_size": ub_size}
        words = [*self._words, f"--case={self.name}"]
        for name, value in {"seed": seed, "max_bytes": max_bytes, **options}.items():
            words += [f"--{name.replace('_', '-')}{'' if value is True else f'={value}'}"] if value else []
        result = Result(self.name, self._words[2], self._record.table, self._record.line, shlex.join(words))
        try:
            self._run(result, seed, max_bytes, options)
        except (Ended, Error, MemoryError, ModuleNotFoundError) as cause:
            ended = _as_ended(cause)
            return replace(result, status=ended.status, kind=ended.kind, reason=ended.reason, details=ended.details)
        return result

    def _trial(self, seed: int) -> Trial:
        name = self._record.cells.get("testcase_name", self.name)
        row, definition = read_row(self._record), self.operator().definition
        return Trial(name, row, definition, _hooks(self._source), zlib.crc32(f"{seed} {name}".encode()))

    def _run(self, result: Result, seed: int, max_bytes: int | None, options: dict[str, Any]) -> None:
        @contextlib.contextmanager
        def timed(phase: str) -> Iterator[None]:
            start = time.perf_counter()
            yield
            result.seconds[phase] = time.perf_counter() - start

        size, limit = read_row(self._record).tensor_bytes(), default_max_bytes() if max_bytes is None else max_bytes
        if size > limit:
            details = f"its tensors take {size} bytes, and `--max-bytes` is {limit}"
            raise Ended("skipped", "too-large", "its tensors are larger than `--max-bytes`", details)
        with timed("build"):
            operator = self.operator()
        with timed("inputs"):
            trial = self._trial(seed)
        with warnings.catch_warnings(record=True) if options["sanitize"] else contextlib.nullcontext() as caught:
            if caught is not None:
                warnings.simplefilter("always", KernelWarning)
            run = operator(**trial.arguments, **{f"{name}_": value for name, value in options.items()})
        result.warnings += [str(warning.message) for warning in caught or ()]
        result.seconds |= run.seconds
        with timed("golden"):
            goldens = trial.goldens()
        with timed("compare"):
            result.warnings += trial.judge(run, goldens)


def _as_ended(cause: Exception) -> Ended:
    if isinstance(cause, Ended):
        return cause
    if isinstance(cause, Error):
        return Ended(_STATUS_OF_CODE.get(cause.code, "failed"), cause.code, cause.message, str(cause))
    if isinstance(cause, MemoryError):
        return Ended("skipped", "too-large", "the host ran out of memory")
    return Ended("skipped", "missing-module", str(cause))


@functools.lru_cache(maxsize=4)
def _operator(source: Source) -> Operator | Error:
    """A failure is kept too, so that each row does not build again."""
    try:
        try:
            return opened(source)
        except ArgumentError:
            # A table may know the folder's only operator by another name.
            return opened(replace(source, name=None))
    except Error as error:
        return error


@functools.lru_cache(maxsize=4)
def _hooks(source: Source) -> Hooks:
    folder = Path(source.folder)
    return load_hooks(folder, source.name or folder.name)


def cases(
    folder: AnyPath,
    *,
    tables: Paths = None,
    defines: Defines = None,
    include_dirs: Paths = None,
    cann: Paths = None,
    engine: str = "auto",
) -> list[Case]:
    """The cases of an operator that are enabled and for this card. Nothing is built or run until one of them is.

    Args:
        folder: The operator's folder.
        tables: CSV files to read in place of its `tests/st/**/ttk_kernel_*.csv`.

    The other keywords are those of `vfjit.compile`.
    """
    if not Path(folder).is_dir():
        raise argument_error(f"`{fspath(folder)}` is not a folder")
    options = reading(defines, include_dirs, None, cann, None, True)
    words = ["vfjit", "test", fspath(folder), *(f"--cases={table}" for table in listed(tables))]
    words += [f"--cann={path}" for path in options["cann"]] + [f"-I{path}" for path in options["include_dirs"]]
    words += [f"-D{define}" for define in options["defines"]] + [f"--engine={engine}"] * (engine != "auto")
    source = Source(fspath(folder), None, options, engine).anchored()
    found: dict[str, Case] = {}
    for table in [Path(table) for table in listed(tables)] or tables_of(Path(folder)):
        for record in filter(Record.is_wanted, read_table(table)):
            name = record.cells.get("testcase_name") or table.stem
            while name in found or name == table.stem:
                name += f"@{record.line}"
            found[name] = Case(name, record, replace(source, name=record.cells.get("op_name")), tuple(words))
    return list(found.values())
