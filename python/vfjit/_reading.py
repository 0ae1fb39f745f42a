"""The keywords that say how source is read, in the form that the native part takes."""

from collections.abc import Iterable, Mapping
from os import PathLike, fspath
from os.path import abspath
from typing import TypedDict

AnyPath = str | PathLike[str]
Paths = AnyPath | Iterable[AnyPath] | None
Defines = Mapping[str, object] | Iterable[str] | None


class Reading(TypedDict):
    defines: list[str]
    include_dirs: list[str]
    includes: list[str]
    cann: list[str]
    ctrl: list[tuple[int, bool]]
    reserve_ub: bool


def reading(
    defines: Defines,
    include_dirs: Paths,
    includes: Paths,
    cann: Paths,
    ctrl: Mapping[int, int] | None,
    reserve_ub: bool,
) -> Reading:
    if isinstance(defines, Mapping):
        defines = [_definition(name, value) for name, value in defines.items()]
    return Reading(
        defines=[defines] if isinstance(defines, str) else list(defines or ()),
        include_dirs=listed(include_dirs),
        includes=listed(includes),
        cann=listed(cann),
        ctrl=[(bit, bool(value)) for bit, value in (ctrl or {}).items()],
        reserve_ub=reserve_ub,
    )


def anchored(options: Reading) -> Reading:
    """The same options for any working directory."""
    options = options.copy()
    for key in ("include_dirs", "includes", "cann"):
        options[key] = [abspath(path) for path in options[key]]
    return options


def listed(paths: Paths) -> list[str]:
    return [fspath(path) for path in ([paths] if isinstance(paths, str | PathLike) else paths or ())]


def _definition(name: str, value: object) -> str:
    return name if value is None else f"{name}={int(value) if isinstance(value, bool) else value}"
