"""The exceptions. Their text is what the command prints."""

import json
from collections.abc import Sequence
from typing import NamedTuple


class Place(NamedTuple):
    """A place in a source file. Lines and columns count from 1."""

    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Error(Exception):
    """What vfjit raises.

    Attributes:
        code: Its kind, as in `error[misaligned]`.
        message: One line that names the cause.
        place: The source at fault, if any.
        notes: Context and advice.
        findings: All that the sanitizer found, with the warnings, if it ran. The first error among them is this one.
        index: In a batch, the item that it belongs to.
    """

    findings: Sequence["Fault"] = ()
    index: int | None = None

    def __init__(self, text: str, details: str) -> None:
        super().__init__(text, details)
        fields = json.loads(details)
        self.code: str = fields["code"]
        self.message: str = fields["message"]
        self.place: Place | None = Place(**fields["place"]) if fields["place"] else None
        self.notes: list[str] = fields["notes"]

    def __str__(self) -> str:
        errors = self.findings if len(self.findings) > 1 else [self]
        return "\n".join(error.args[0] for error in errors)

    def __repr__(self) -> str:
        return f"<vfjit.{type(self).__name__} {self.code}: {self.message}>"


class CompileError(Error):
    """The source cannot be read or run, the kernel is not in it, or the host lacks the engine."""


class ArgumentError(Error, TypeError, ValueError):
    """An argument or an option is missing or wrong, or the kernel writes an array that may only be read."""


class Fault(Error):
    """The kernel broke a rule while it ran, or a check that was asked for failed."""


class TilingError(Error):
    """An operator's tiling refuses its arguments, crashes or hangs. The notes are the end of its log."""


class KernelWarning(Error, UserWarning):
    """Something that the sanitizer warns of. It is passed to `warnings.warn`."""


def argument_error(message: str) -> ArgumentError:
    details: dict[str, object] = {"code": "argument", "message": message, "place": None, "notes": []}
    return ArgumentError(f"error[argument]: {message}", json.dumps(details))


for _public in (Place, Error, CompileError, ArgumentError, Fault, TilingError, KernelWarning):
    _public.__module__ = "vfjit"
