"""Shows results: as they come, and at the end as counts, JSON or JUnit's XML."""

import collections
import dataclasses
import itertools
import json
import re
import shutil
import sys
import time
from collections.abc import Sequence
from typing import get_args
from xml.etree import ElementTree

from .result import Result, Status

# With no terminal, a line of progress is written no more often than this.
_QUIET_SECONDS = 10


class Progress:
    """Keeps a line on stderr up to date."""

    def __init__(self, total: int) -> None:
        self._total, self._is_terminal, self._last = total, sys.stderr.isatty(), time.monotonic()

    def show(self, done: int, name: str) -> None:
        line = f"[{done + 1}/{self._total}] {name}"
        if self._is_terminal:
            print(f"\r\x1b[K{line[: shutil.get_terminal_size().columns - 1]}", end="", file=sys.stderr, flush=True)
        elif time.monotonic() - self._last >= _QUIET_SECONDS:
            print(line, file=sys.stderr, flush=True)
            self._last = time.monotonic()

    def clear(self) -> None:
        if self._is_terminal:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def counts(results: Sequence[Result]) -> dict[str, int]:
    return {status: sum(result.status == status for result in results) for status in get_args(Status)}


def tally(results: Sequence[Result]) -> str:
    passed, failed, errors, skipped = counts(results).values()
    return f"{passed} passed, {failed} failed, {errors} in error, {skipped} could not run"


def skips(results: Sequence[Result]) -> list[str]:
    reasons = collections.Counter(result.reason for result in results if result.status == "skipped")
    return [f"  {count} could not run: {reason}" for reason, count in reasons.most_common()]


def seconds(results: Sequence[Result]) -> dict[str, float]:
    phases = dict.fromkeys(phase for result in results for phase in result.seconds)
    return {phase: sum(result.seconds.get(phase, 0) for result in results) for phase in phases}


def as_json(results: Sequence[Result]) -> str:
    cases = [dataclasses.asdict(result) for result in results]
    return json.dumps({"counts": counts(results), "seconds": seconds(results), "cases": cases})


def as_junit(results: Sequence[Result]) -> bytes:
    def add(parent: ElementTree.Element, tag: str, **attributes: object) -> ElementTree.Element:
        return ElementTree.SubElement(parent, tag, {name: _legal(str(value)) for name, value in attributes.items()})

    root = ElementTree.Element("testsuites")
    for folder, grouped in itertools.groupby(results, lambda result: result.folder):
        group = list(grouped)
        _, failed, errors, skipped = counts(group).values()
        suite = add(root, "testsuite", name=folder, tests=len(group), failures=failed, errors=errors, skipped=skipped)
        for result in group:
            spent = f"{sum(result.seconds.values()):.3f}"
            case = add(suite, "testcase", classname=folder, name=result.name, time=spent)
            if result.status != "passed":
                tag = "failure" if result.status == "failed" else result.status
                add(case, tag, type=result.kind, message=result.reason).text = _legal(str(result))
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))


def _legal(text: str) -> str:
    """XML has no way to write most control characters."""
    return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]", "?", text)
