"""Partial and explicit specializations. An ambiguous one is an error that no probe hides, so it is worked out here."""

from collections.abc import Sequence

from .piece import NUMBERS, Piece
from .terms import TEMPLATES, Term, match, random_type

Pattern = tuple[Term, ...]

# How each kind of variable is declared, and how its value is shown.
VARIABLES = {
    "T": ("typename {}", "Id<{}>::value"),
    "N": ("size_t {}", "{}"),
    "C": ("template <typename...> class {}", "1"),
    "R": ("typename... {}", "(Id<{}>::value + ... + 0)"),
}


def generalize(w: Piece, term: Term, variables: list[tuple[Term, Term | None]], odds: float) -> Term:
    """Puts variables in the place of some parts. Equal parts may share one."""

    def variable(kind: str, of: Term | None = None) -> Term:
        for known, its in variables:
            if of and its == of and w.chance(0.7):
                return known
        variables.append((Term(f"{kind}{len(variables)}"), of))
        return variables[-1][0]

    if w.chance(odds if term.parts else 0.7):
        return variable("T", term)
    if term.head == "[]":
        element, length = term.parts
        return Term("[]", (generalize(w, element, variables, 0.4), variable("N") if w.chance(0.6) else length))
    if term.head == "<>":
        name, *arguments = term.parts
        is_open = w.chance(0.3)
        has_pack = (is_open or name.head == "List") and w.chance(0.6)
        kept = arguments[: w.rng.randint(0, len(arguments))] if has_pack else arguments
        parts = [variable("C") if is_open and (kept or has_pack) else name]
        parts += [generalize(w, part, variables, 0.4) for part in kept]
        return Term("<>", (*parts, variable("R")) if has_pack else tuple(parts))
    return Term(term.head, tuple(generalize(w, part, variables, 0.4) for part in term.parts))


def vary(w: Piece, term: Term, leaves: Sequence[str]) -> Term:
    """A type of the same shape."""
    if term.head in leaves:
        return Term(w.pick(term.head, *leaves))
    return Term(term.head, tuple(vary(w, part, leaves) for part in term.parts))


def is_decided(patterns: list[Pattern], query: Pattern) -> bool:
    viable = [pattern for pattern in patterns if match(pattern, query, {})]
    return not viable or any(all(match(other, best, {}) for other in viable) for best in viable)


def spell(terms: Pattern) -> str:
    return ", ".join(term.spell() for term in terms)


def write(w: Piece) -> None:
    for line in TEMPLATES:
        w.emit(line)
    leaves, arity = w.some(NUMBERS, 2, 3), w.pick(1, 1, 2)
    queries = [tuple(random_type(w, leaves, 4 - arity) for _ in range(arity)) for _ in w.times(2, 3)]
    is_class = w.chance(0.7)

    def declare(parameters: list[str], arguments: str, terms: list[str]) -> None:
        head, value = f"template <{', '.join(parameters)}>", " + ".join([f"{w.tag() << 32}u", *terms])
        if is_class:
            w.emit(f"{head} struct Pick{arguments} {{ static constexpr uint64_t value = {value}; }};")
        else:
            w.emit(f"{head} constexpr uint64_t Pick{arguments} = {value};")

    declare([f"typename P{index}" for index in range(arity)], "", [])
    primary = tuple(Term(f"T{index}") for index in range(arity))
    patterns: list[Pattern] = []
    for _ in w.times(4, 9):
        variables: list[tuple[Term, Term | None]] = []
        pattern = tuple(generalize(w, term, variables, 0.2 * (arity - 1)) for term in w.pick(*queries))
        if not any(match(pattern, other, {}) and match(other, pattern, {}) for other in [primary, *patterns]):
            patterns.append(pattern)
            texts = [[text.format(name.head) for text in VARIABLES[name.head[0]]] for name, _ in variables]
            declare([declared for declared, _ in texts], f"<{spell(pattern)}>", [shown for _, shown in texts])

    queries += [tuple(vary(w, term, leaves) for term in query) for query in queries * 2]
    queries += [tuple(random_type(w, leaves, 2) for _ in range(arity)) for _ in range(2)]
    with w.run():
        for query in dict.fromkeys(queries):
            if is_decided(patterns, query):
                w.put(f"Pick<{spell(query)}>{'::value' * is_class}")
