"""Loads and calls the Python in an operator's `tests/assets`: its golden, and what shapes its inputs."""

import contextlib
import importlib.util
import inspect
import random
import re
import sys
import threading
import traceback
import uuid
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from .._dtypes import STAND_INS
from . import toolkit
from .result import Ended

Hook = Callable[..., Any]

# Hooks use the global generators, and the search path is changed for them.
_LOCK = threading.RLock()


@dataclass
class Hooks:
    """`has_own_comparison` says that outputs are meant to be judged by code, and not by the row's tolerances."""

    golden: Hook | None = None
    inputs: Hook | None = None
    has_own_comparison: bool = False


def load_hooks(folder: Path, operator: str) -> Hooks:
    hooks, assets = Hooks(), folder / "tests" / "assets"
    for path in sorted(assets.glob("*.py")):
        # Other files may be scripts, or need the modules of other kinds of test.
        text = path.read_text(encoding="utf-8", errors="replace")
        if not re.search(r"^__(golden|input|spec)__\b", text, re.MULTILINE) or _plain(operator) not in _plain(text):
            continue
        with _guarded(f"loading {path.name}", assets):
            module = _load(path)
            spec = _named(module, getattr(module, "__spec__", None), operator)
            golden, inputs = (
                _named(module, getattr(module, table, {}).get("kernel"), operator)
                for table in ("__golden__", "__input__")
            )
            hooks.golden = _method(spec, "golden") or hooks.golden or golden
            hooks.inputs = _method(spec, "customize_inputs") or hooks.inputs or inputs
            hooks.has_own_comparison |= hasattr(spec, "compare") or hasattr(spec, "pre_compare")
    return hooks


def _plain(name: str) -> str:
    """What `RmsNorm` and `rms_norm` have in common."""
    return name.replace("_", "").lower()


def _load(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(f"_vfjit_{path.stem}_{uuid.uuid4().hex}", path)
    assert spec is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        # This leaves no bytecode in the operator's folder, and so never runs that of an older text.
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))  # noqa: S102
    finally:
        del sys.modules[spec.name]
    return module


def _named(module: ModuleType, table: Any, operator: str) -> Any:
    table = table if isinstance(table, dict) else {}
    entry = table.get(operator) or {_plain(str(key)): it for key, it in table.items()}.get(_plain(operator))
    return getattr(module, entry) if isinstance(entry, str) else entry


def _method(spec: Any, name: str) -> Hook | None:
    """A class's function, whether or not it is declared static."""
    function = getattr(spec, name, None)
    is_plain = inspect.isfunction(inspect.getattr_static(spec, name, None))
    if is_plain and function and next(iter(inspect.signature(function).parameters), None) == "self":
        function = getattr(spec(), name)
    return function if callable(function) else None


def call_hook(
    what: str, hook: Hook, inputs: Sequence[Any], keywords: Mapping[str, Any], defaults: Mapping[str, Any], seed: int
) -> Any:
    """Passes the inputs by position, the keywords that it takes, and those defaults that it cannot do without."""
    with _guarded(what, Path(getattr(hook, "__globals__", {}).get("__file__", ".")).parent):
        parameters = inspect.signature(hook).parameters.values()
        kinds = {parameter.kind for parameter in parameters}
        positional = [it.name for it in parameters if it.kind in (it.POSITIONAL_ONLY, it.POSITIONAL_OR_KEYWORD)]
        inputs = list(inputs)
        # Optional inputs that are left out need no parameter.
        while inputs and inputs[-1] is None and inspect.Parameter.VAR_POSITIONAL not in kinds:
            if len(inputs) <= len(positional) and positional[len(inputs) - 1] not in defaults:
                break
            inputs.pop()
        needed = {it.name: defaults[it.name] for it in parameters if it.default is it.empty and it.name in defaults}
        names = {it.name for it in parameters}
        passed = {
            name: value
            for name, value in {**needed, **keywords}.items()
            if name not in positional[: len(inputs)] and (name in names or inspect.Parameter.VAR_KEYWORD in kinds)
        }
        random.seed(seed)
        np.random.seed(seed)
        if "torch" in sys.modules:
            sys.modules["torch"].default_generator.manual_seed(seed)
        return hook(*inputs, **passed)


@contextlib.contextmanager
def _guarded(what: str, assets: Path) -> Iterator[None]:
    """Lets the code import its neighbours, and turns its failure into the end of the case."""
    with _LOCK, warnings.catch_warnings(), np.errstate(all="ignore"), toolkit.importable():
        warnings.simplefilter("ignore")
        before = set(sys.modules)
        sys.path.insert(0, str(assets))
        # Bytecode is known by its source's size and second, so that of a neighbour might outlive an edit.
        writes_none, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        try:
            yield
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:  # noqa: BLE001 - it is the user's code
            raise _ended(what, error) from None
        finally:
            sys.dont_write_bytecode = writes_none
            sys.path.remove(str(assets))
            # Another operator's neighbours may have the same names.
            new = sys.modules.keys() - before
            for name in [it for it in new if _is_neighbour(sys.modules[it], assets / it.partition(".")[0])]:
                del sys.modules[name]


def _is_neighbour(module: Any, stem: Path) -> bool:
    """Whether it is the file `stem.py`, or of the package in the folder `stem`."""
    if stem.is_dir():
        places = [getattr(module, "__file__", None) or "", *getattr(module, "__path__", ())]
        return any(Path(place).is_relative_to(stem) for place in places)
    return Path(f"{stem}.py").is_file()


def _ended(what: str, error: BaseException) -> Ended:
    cause: BaseException | None = error
    # Some goldens raise an error of their own for a failed import.
    while cause is not None and not isinstance(cause, ImportError):
        cause = cause.__context__
    if cause is not None:
        lack = f"the module `{cause.name}`" if isinstance(cause, ModuleNotFoundError) and cause.name else f"({cause})"
        return Ended("skipped", "missing-module", f"{what} needs {lack}")
    if any(name in str(error) for name in STAND_INS):
        return Ended("skipped", "missing-module", f"{what} needs the module `en_dtypes`")
    reason = f"{what} raises {type(error).__name__}: {next(iter(str(error).strip().splitlines()), '')}"
    frames = [it for it in traceback.extract_tb(error.__traceback__) if it.filename != __file__]
    return Ended("error", "golden", reason, "".join([reason, "\n", *traceback.format_list(frames[-4:])]).rstrip())
