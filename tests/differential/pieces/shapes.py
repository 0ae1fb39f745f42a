"""Nests of arrays and structs, and paths into them with run-time indices."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..scalars.writer import FLOATS
from .piece import Piece


@dataclass(frozen=True)
class Shape:
    """A number, a struct with `fields`, or an array of `element`. `name` is that of the innermost element."""

    name: str
    fields: tuple[tuple[str, Shape], ...] = ()
    element: Shape | None = None
    length: int = 0

    @property
    def is_number(self) -> bool:
        return not self.fields and not self.element

    @property
    def numbers(self) -> int:
        if self.element:
            return self.length * self.element.numbers
        return sum(shape.numbers for _, shape in self.fields) or 1

    def declare(self, declarator: str) -> str:
        return self.element.declare(f"{declarator}[{self.length}]") if self.element else f"{self.name} {declarator}"

    def paths(self, text: str) -> Iterator[tuple[str, Shape]]:
        """Itself and all that it holds. An index is left as `<LENGTH>`, for `indexed`."""
        yield text, self
        if self.element:
            yield from self.element.paths(f"{text}[<{self.length}>]")
        for name, shape in self.fields:
            yield from shape.paths(f"{text}.{name}")


def indexed(w: Piece, path: str) -> str:
    parts = path.replace(">]", "[<").split("[<")
    return "".join(f"[{w.index(int(part))}]" if position % 2 else part for position, part in enumerate(parts))


def array_of(w: Piece, element: Shape, most: int) -> Shape:
    """An array of one to three dimensions, with about `most` numbers at most."""
    for dimension in w.times(1, 3):
        room = min(40, most // element.numbers)
        if room < 2 and dimension > 0:
            break
        element = Shape(element.name, (), element, w.rng.randint(2, max(2, w.pick(room, min(room, 5)))))
    return element


def declare_struct(w: Piece, parts: Sequence[Shape]) -> Shape:
    name, fields = w.fresh("S"), []
    for _ in w.times(1, 3):
        part = w.pick(*parts)
        fields.append((w.fresh("m"), array_of(w, part, 6) if w.chance(0.3) else part))
    w.emit(f"struct {name} {{ {' '.join(shape.declare(field) + ';' for field, shape in fields)} }};")
    return Shape(name, tuple(fields))


def initializer(w: Piece, shape: Shape, is_constant: bool, most: int = 12) -> str:
    """A braced list of about `most` numbers at most, which may leave the rest zero."""
    if shape.is_number:
        value = w.rng.randrange(100) if is_constant or w.chance(0.5) else w.integer(0)
        return f"({shape.name}){value}"
    parts = [shape.element] * shape.length if shape.element else [part for _, part in shape.fields]
    parts = parts[: max(1, most // (parts[0].numbers if shape.element else 1))]
    return "{" + ", ".join(initializer(w, part, is_constant, most // len(parts)) for part in parts) + "}"


def visit(w: Piece, text: str, shape: Shape, action: str) -> str:
    """One line that does an action to each number, which takes the place of its `@`."""
    if shape.element:
        name = w.fresh("e")
        if w.chance(0.5):
            return f"for (auto& {name} : {text}) {visit(w, name, shape.element, action)}"
        inner = visit(w, f"{text}[{name}]", shape.element, action)
        return f"for (int {name} = 0; {name} < {shape.length}; ++{name}) {inner}"
    if shape.fields:
        return "{ " + " ".join(visit(w, f"{text}.{name}", part, action) for name, part in shape.fields) + " }"
    return action.replace("@", text)


def declare_variable(w: Piece, shape: Shape) -> str:
    """Needs a variable `sum`."""
    name = w.fresh("a")
    w.emit(f"{shape.declare(name)} = {initializer(w, shape, False, 6)};")
    if shape.numbers > 6 and w.chance(0.7):
        w.emit(visit(w, name, shape, "@ = (sum = sum * 5 + 1) % 251;"))
    return name


def observe(w: Piece, text: str, shape: Shape) -> None:
    w.emit(visit(w, text, shape, "sum = sum * 31 + Bits(@);"))
    w.put("sum")


def change(w: Piece, target: str, shape: Shape, source: str) -> str:
    """Changes a number, by an integer or by another of its type."""
    symbols = ["=", "+=", "-="] + ["^=", "*="] * (shape.name not in FLOATS)
    return f"{target} {w.pick(*symbols)} {w.pick(source, w.integer(1))};"
