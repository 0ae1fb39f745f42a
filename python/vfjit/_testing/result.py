"""What becomes of a case."""

import sys
import unittest
from dataclasses import dataclass, field
from typing import Literal

Status = Literal["passed", "failed", "error", "skipped"]


class Ended(Exception):
    """Ends a case before it has passed. `kind` is a word for the cause."""

    def __init__(self, status: Status, kind: str, reason: str, details: str = "") -> None:
        super().__init__(reason)
        self.status, self.kind, self.reason, self.details = status, kind, reason, details


def malformed(reason: str) -> Ended:
    return Ended("error", "table", reason)


@dataclass
class Result:
    """The outcome of a case.

    Attributes:
        name: The case's name.
        folder: The operator's folder.
        table: The file of its row.
        line: The line of that.
        replay: A command that runs it again.
        status: `failed` blames the operator, and `error` its row, its golden or its build. A case that is `skipped`
            could not be run or judged.
        kind: A word for the cause: an error's code, `table`, `golden`, `no-golden`, `missing-module` or `too-large`.
        reason: The cause, in one line.
        details: The cause in full.
        warnings: Those of the sanitizer, and of outputs that a pass says little about.
        seconds: The time spent in each phase that has ended: `build`, `inputs`, `tiling`, `compile`, `kernel`,
            `golden` and `compare`.
    """

    name: str
    folder: str
    table: str
    line: int
    replay: str
    status: Status = "passed"
    kind: str = ""
    reason: str = ""
    details: str = ""
    warnings: list[str] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)

    def __str__(self) -> str:
        head = f"{self.status.upper()} {self.name} ({self.table}:{self.line})"
        if self.status == "passed":
            return head
        return f"{head}\n{self.details or self.reason}\nreplay: {self.replay}"

    def check(self) -> None:
        """Tells a test runner: raises `AssertionError` for a failure or an error, and skips the test for a skip."""
        __tracebackhide__ = True
        if self.status == "skipped":
            raise (sys.modules["pytest"].skip.Exception if "pytest" in sys.modules else unittest.SkipTest)(self.reason)
        if self.status != "passed":
            raise AssertionError(str(self))
