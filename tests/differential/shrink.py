"""Makes a case that fails smaller."""

from dataclasses import replace

from .case import Case
from .host import Host
from .judge import Failure, compare, simulate


def block_end(lines: list[str], start: int) -> int | None:
    """Where the statement or block that starts on a line ends, if one starts there."""
    balance = 0
    for end in range(start, len(lines)):
        balance += lines[end].count("{") - lines[end].count("}")
        if balance <= 0:
            return end + 1 if balance == 0 else None
    return None


def shrink(binary: str, host: Host, case: Case, failure: Failure) -> Case:
    """Removes blocks and statements for as long as the case fails in the same way."""

    def still_fails(smaller: Case) -> bool:
        got = simulate(binary, smaller)
        # The compiler is the slower side, so it is asked last.
        if isinstance(got, Failure) != (failure.kind != "wrong") or (isinstance(got, Failure) and got != failure):
            return False
        found = compare(smaller, got, host.build([smaller])[0])
        return found is not None and found.kind == failure.kind

    lines = case.source.splitlines(keepends=True)
    while True:
        before = len(lines)
        # Outer blocks go first, since they are large, and uses go before declarations.
        for depth in range(max(map(indent, lines)) + 1):
            for start in reversed(range(len(lines))):
                if indent(lines[start]) != depth or lines[start].startswith("#"):
                    continue
                if end := block_end(lines, start):
                    smaller = replace(case, source="".join(lines[:start] + lines[end:]))
                    if still_fails(smaller):
                        case, lines = smaller, lines[:start] + lines[end:]
        if len(lines) == before:
            return case


def indent(line: str) -> int:
    return (len(line) - len(line.lstrip(" "))) // 4
