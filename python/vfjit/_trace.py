"""The result of `Kernel.trace`."""

import json
from typing import Any

from ._errors import Fault


class Trace:
    """The steps of a run. Print it to see them as `vfjit trace` shows them.

    Attributes:
        steps: Those that are shown, each as in `vfjit trace --json`.
        origins: For each single element in `at`, where its last value came from.
        matched: How many steps passed the filters, shown or not.
        fault: The fault that ended the run, if any.
    """

    def __init__(self, text: str, steps: list[str], origins: list[str], matched: int, fault: Fault | None) -> None:
        self._text = text
        self.steps: list[dict[str, Any]] = [json.loads(step) for step in steps]
        self.origins: list[dict[str, Any]] = [json.loads(origin) for origin in origins]
        self.matched = matched
        self.fault = fault

    def __repr__(self) -> str:
        return self._text if self.fault is None else f"{self._text}\n{self.fault}"
