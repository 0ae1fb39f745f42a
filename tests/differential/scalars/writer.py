"""The text of a program, its random choices, and the names that are in scope."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")

FIXED = ["int8_t", "uint8_t", "int16_t", "uint16_t", "int32_t", "uint32_t", "int64_t", "uint64_t"]
INTEGERS = [*FIXED, *FIXED, "bool", "short", "int", "unsigned", "long", "unsigned long long", "size_t"]
INTEGERS += ["char", "long long", "char16_t"]
FLOATS = ["float", "double"]
EDGES = [0, 1, 2, 3, 7, 31, 100, *(2**bits + step for bits in (7, 8, 15, 16, 24, 31, 32, 53) for step in (-1, 0, 1))]
COMPARISONS = ["<", "<=", ">", ">=", "==", "!="]


@dataclass(frozen=True)
class Value:
    """A name or a path that can be read."""

    text: str
    type: str
    is_mutable: bool = True


@dataclass(frozen=True)
class Record:
    """A struct, with a const method `Get` and a method `Bump` that changes it."""

    name: str
    fields: list[Value]
    arguments: list[str]  # the types that its braced list takes


@dataclass(frozen=True)
class Function:
    """A function. A pure one takes values; any other takes `out` first, and may take references."""

    name: str
    returns: str
    parameters: list[str]
    required: int
    is_pure: bool


class Writer:
    """Shrinking removes lines and blocks, so no line may rely on another to keep the program defined."""

    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.lines: list[str] = []
        self.values: list[Value] = []
        self.objects: list[tuple[str, Record]] = []
        self.arrays: list[Value] = []  # each has 4 elements
        self.records: list[Record] = []
        self.functions: list[Function] = []
        self.names = 0
        self.slot = 0
        self.depth = 0
        self.loops = 0
        self.returns: str | None = None  # None where `return` would skip too much
        self.is_pure = False

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def pick(self, *options: T) -> T:
        return self.rng.choice(options)

    def some(self, options: Sequence[T], low: int, high: int) -> list[T]:
        """Options from different places, in any order."""
        return self.rng.sample(options, min(len(options), self.rng.randint(low, high)))

    def times(self, low: int, high: int) -> range:
        return range(self.rng.randint(low, high))

    def maybe(self, text: str, probability: float = 0.5) -> str:
        return text if self.chance(probability) else ""

    def fresh(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def emit(self, line: str) -> None:
        self.lines.append("    " * self.depth + line)

    def any_type(self) -> str:
        return self.rng.choice(FLOATS if self.chance(0.15) else INTEGERS)

    @contextmanager
    def block(self, head: str, tail: str | Callable[[], str] = "}") -> Iterator[None]:
        """A scope. The tail shares a line with the brace, so that shrinking cannot remove it alone."""
        outer = (self.values[:], self.objects[:], self.arrays[:])
        self.emit(f"{head} {{".lstrip())
        self.depth += 1
        yield
        self.depth -= 1
        self.emit(tail if isinstance(tail, str) else tail())
        self.values, self.objects, self.arrays = outer
