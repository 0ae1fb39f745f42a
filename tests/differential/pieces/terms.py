"""Types as trees, which can be spelt and matched."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from .piece import Piece

# The templates that `random_type` applies.
TEMPLATES = [
    "template <typename T> struct Box { char c[2]; };",
    "template <typename T, typename U> struct Pair { char c[3]; };",
    "template <typename... T> struct List { char c[5]; };",
]


@dataclass(frozen=True)
class Term:
    """`head` is a name, `const`, `*`, `&`, `&&`, `[]` of an element and a length, or `<>` of a template and arguments.

    In a pattern, `T0`, `N0`, `C0` and `R0`, with any number, stand for a type, a length, a template and a pack.
    """

    head: str
    parts: tuple[Term, ...] = ()

    @property
    def is_variable(self) -> bool:
        return self.head[0] in "TNCR" and self.head[1:].isdigit()

    @property
    def is_pack(self) -> bool:
        return self.is_variable and self.head[0] == "R"

    def spell(self, declarator: str = "") -> str:
        if self.head == "const":
            return self.parts[0].spell(f" const{declarator}")
        if self.head in ("*", "&", "&&"):
            inner = self.head + declarator
            return self.parts[0].spell(f"({inner})" if self.parts[0].head == "[]" else inner)
        if self.head == "[]":
            return self.parts[0].spell(f"{declarator}[{self.parts[1].head}]")
        if self.head == "<>":
            return f"{self.parts[0].head}<{', '.join(part.spell() for part in self.parts[1:])}>{declarator}"
        return self.head + "..." * self.is_pack + declarator


def random_type(w: Piece, leaves: Sequence[str], depth: int, banned: Sequence[str] = ()) -> Term:
    """No array has const elements: it would be const itself, which a tree cannot say."""
    heads = [head for head in ("const", "const", "*", "*", "&", "&&", "[]", "<>", "<>") if head not in banned]
    if depth == 0 or w.chance(0.15):
        return Term(w.pick(*leaves))
    head = w.pick(*heads)
    if head == "<>":
        name, count = w.pick(("Box", 1), ("Pair", 2), ("List", w.rng.randint(0, 3)))
        return Term(head, (Term(name), *(random_type(w, leaves, depth - 1) for _ in range(count))))
    inner = random_type(w, leaves, depth - 1, ["&", "&&", *{"const": ["const", "[]"], "[]": ["const"]}.get(head, [])])
    return Term(head, (inner, Term(str(w.pick(2, 3)))) if head == "[]" else (inner,))


def match(patterns: Sequence[Term], terms: Sequence[Term], bound: dict[str, Sequence[Term]]) -> bool:
    """Deduces the variables of `patterns`. Those of `terms` count as distinct types, as in partial ordering."""
    if not patterns:
        return not terms
    pattern = patterns[0]
    if pattern.is_pack:
        return bound.setdefault(pattern.head, tuple(terms)) == tuple(terms)
    if not terms or terms[0].is_pack:
        return False
    if pattern.is_variable:
        fits = bound.setdefault(pattern.head, (terms[0],)) == (terms[0],)
    else:
        fits = pattern.head == terms[0].head and match(pattern.parts, terms[0].parts, bound)
    return fits and match(patterns[1:], terms[1:], bound)
