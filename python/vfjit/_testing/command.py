"""`vfjit test`."""

import argparse
import contextlib
import io
import re
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from .._errors import Error, argument_error
from . import report
from .case import Case, cases
from .result import Result

_RUN_OPTIONS = ("seed", "max_bytes", "sanitize", "cross_check", "threads", "max_steps", "cores", "ub_size")
_FAILED, _MISUSED, _INTERRUPTED = 1, 2, 130


def _size(text: str) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?(?:e\d+)?)([kmgt]?)(?:i?b)?", text.lower())
    if not match:
        raise argparse.ArgumentTypeError(f"`{text}` is not a size, such as 4096, 64M or 2G")
    return int(float(match[1]) * 1024 ** " kmgt".index(match[2] or " "))


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"`{text}` is not a positive integer")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    about = "Run operators' own test tables against their goldens. This builds and runs the code in each folder."
    parser = argparse.ArgumentParser("vfjit test", description=about, allow_abbrev=False)
    add = parser.add_argument
    add("folders", nargs="+", metavar="FOLDER", help="an operator's folder")
    add("-k", dest="texts", action="append", metavar="TEXT", help="run only the cases whose names hold this")
    add("--case", dest="names", action="append", metavar="NAME", help="run only the case of this name")
    add("--cases", dest="tables", action="append", metavar="FILE.csv", help="read this table, and not the folder's")
    add("--list", action="store_true", help="list the cases, and run none")
    add("-x", "--exit-first", action="store_true", help="stop at the first failure or error")
    add("--seed", type=int, default=0, metavar="N", help="make other inputs")
    add("--max-bytes", type=_size, metavar="SIZE", help="skip larger cases [default: 1/16 of the available memory]")
    add("--sanitize", action="store_true", help="look for mistakes that the card does not report")
    add("--cross-check", action="store_true", help="also run the interpreter, and compare all memory")
    add("--junit", type=Path, metavar="FILE", help="write the results as JUnit's XML")
    add("--json", action="store_true", help="print the results as one JSON object")
    add("--cann", action="append", metavar="PATH", help="read the vendor's libraries from here")
    add("-D", dest="defines", action="append", metavar="NAME[=VALUE]", help="define a macro")
    add("-I", dest="include_dirs", action="append", metavar="DIR", help="look for includes here")
    add("--engine", default="auto", help="auto, interp, cranelift, avx2 or wide")
    add("--threads", type=_positive, metavar="N", help="run blocks on so many host threads")
    add("--max-steps", type=_positive, metavar="N", help="the rounds that the loops of one block may take")
    add("--cores", type=_positive, metavar="N", help="tile for so many vector cores")
    add("--ub-size", type=_positive, metavar="BYTES", help="tile for a UB of this size")
    return parser


def _collect(options: argparse.Namespace) -> dict[str, list[Case]]:
    def is_chosen(case: Case) -> bool:
        has_text = not options.texts or any(text.lower() in case.name.lower() for text in options.texts)
        return has_text and (not options.names or case.name in options.names)

    keywords = {name: getattr(options, name) for name in ("tables", "defines", "include_dirs", "cann", "engine")}
    found = {folder: cases(folder, **keywords) for folder in options.folders}
    if not any(found.values()):
        raise argument_error("no table has a case for this card; tables are `tests/st/**/ttk_kernel_*.csv`")
    for folder in (folder for folder, listed in found.items() if not listed):
        print(f"{folder}: no cases", file=sys.stderr)
    chosen = {folder: kept for folder, listed in found.items() if (kept := list(filter(is_chosen, listed)))}
    if not chosen:
        raise argument_error("no case has such a name; `--list` shows them")
    return chosen


def _run(chosen: dict[str, list[Case]], options: argparse.Namespace, results: list[Result]) -> None:
    """Adds to `results` as it goes, so that they outlive an interrupt."""
    progress = report.Progress(sum(map(len, chosen.values())))

    def say(*lines: str) -> None:
        progress.clear()
        if not options.json:
            print(*lines, sep="\n", flush=True)

    for folder, listed in chosen.items():
        start, shown = len(results), set[str]()
        for case in listed:
            progress.show(len(results), case.name)
            # What kernels and goldens print must stay out of the JSON.
            with contextlib.redirect_stdout(sys.stderr if options.json else sys.stdout):
                result = case.run(**{name: getattr(options, name) for name in _RUN_OPTIONS})
            results.append(result)
            for warning in (warning for warning in result.warnings if warning not in shown):
                say(warning)
                shown.add(warning)
            if result.status in ("failed", "error"):
                # A failed build is the same error in every case.
                if result.kind != "build" or result.details not in shown:
                    say(f"{result}\n")
                shown.add(result.details)
                if options.exit_first:
                    return
        say(f"{folder}: {report.tally(results[start:])}", *report.skips(results[start:]))


def _write(path: Path | None, results: Sequence[Result]) -> None:
    try:
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(report.as_junit(results))
    except OSError as cause:
        raise argument_error(f"cannot write {path}: {cause.strerror}") from None


def main(words: Sequence[str]) -> int:
    options, start = _parser().parse_intermixed_args(words), time.monotonic()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    results, status = list[Result](), 0
    try:
        chosen = _collect(options)
        if options.list:
            print(*(case.name for listed in chosen.values() for case in listed), sep="\n")
            return 0
        # A path that cannot be written should not be found out after an hour.
        _write(options.junit, results)
        try:
            _run(chosen, options, results)
        except KeyboardInterrupt:
            print("\ninterrupted", file=sys.stderr)
            status = _INTERRUPTED
        _write(options.junit, results)
    except Error as error:
        print(error, file=sys.stderr)
        return _MISUSED
    if options.json:
        print(report.as_json(results))
    else:
        spent = report.seconds(results)
        phases = ", ".join(f"{phase} {spent.get(phase, 0):.2f}" for phase in ("build", "compile", "kernel", "golden"))
        print(f"{report.tally(results)}, in {time.monotonic() - start:.2f} s ({phases})")
    return status or (_FAILED if any(result.status in ("failed", "error") for result in results) else 0)
