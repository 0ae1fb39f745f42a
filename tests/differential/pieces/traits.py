"""`<type_traits>`, and the types of expressions."""

from ..scalars.writer import FIXED
from .piece import NUMBERS, WHOLE, Piece
from .terms import TEMPLATES, random_type

PROPERTIES = ["is_integral", "is_floating_point", "is_arithmetic", "is_signed", "is_unsigned", "is_const", "is_void"]
PROPERTIES += ["is_pointer", "is_reference", "is_lvalue_reference", "is_rvalue_reference", "is_array", "is_enum"]
PROPERTIES += ["is_class", "is_union", "is_scalar", "is_empty", "is_trivially_copyable", "rank", "extent"]
RELATIONS = ["is_same", "is_base_of", "is_convertible", "is_constructible", "is_assignable"]
CHANGES = ["remove_const", "remove_cv", "remove_reference", "remove_pointer", "remove_extent", "decay", "add_const"]
CHANGES += ["add_pointer", "add_lvalue_reference", "add_rvalue_reference"]
CLASSES = ["Base", "Derived", "Either"]


class Traits:
    def __init__(self, w: Piece) -> None:
        self.w = w
        self.numbers = w.some(NUMBERS, 3, 5)
        self.variables: list[str] = []

    def type(self, depth: int, leaves: list[str] | None = None) -> str:
        w = self.w
        if depth == 0:
            leaves = leaves or [*map(w.spelling, self.numbers), *CLASSES, "Plain", "Scoped"]
            return random_type(w, leaves, w.pick(0, 1, 1, 2)).spell()
        change, inner = w.pick(*CHANGES), self.type(depth - 1)
        return w.pick(
            f"std::{change}_t<{inner}>",
            f"std::{change}_t<{inner}>",
            f"typename std::{change}<{inner}>::type",
            f"std::conditional_t<{self.trait(0)}::value != 0, {inner}, {self.type(0)}>",
            f"std::make_{w.pick('signed', 'unsigned')}_t<{w.maybe('const ', 0.2)}{w.pick(*WHOLE, 'Scoped')}>",
            f"std::common_type_t<{', '.join(w.some(NUMBERS, 2, 3))}>",
            w.pick(inner, "std::underlying_type_t<Scoped>"),
        )

    def trait(self, depth: int) -> str:
        w = self.w
        if w.chance(0.6):
            return f"std::{w.pick(*PROPERTIES)}<{self.type(depth)}>"
        leaves = w.pick(["Base", "Derived"], ["Base", "int"], ["Plain", "Scoped", "int"], self.numbers[:2])
        return f"std::{w.pick(*RELATIONS)}<{self.type(0, leaves)}, {self.type(0, leaves)}>"

    def expression(self, depth: int) -> str:
        """It is never evaluated."""
        w = self.w
        if depth == 0:
            return w.pick(*self.variables, *self.variables, w.literal(), "1.5f", "low", f"Any<{w.pick(*NUMBERS)}>()")
        left, right, name = self.expression(depth - 1), self.expression(depth - 1), w.pick(*self.variables)
        return w.pick(
            f"({left} {w.pick('+', '*', '<', '&&', ',')} {right})",
            f"({left} - {right})",
            f"(x ? {left} : {right})",
            f"(x ? {name} : {w.pick(*self.variables)})",
            f"({w.pick(*'+-!')}{left})",
            f"(({w.pick(*WHOLE)}){left} {w.pick('<<', '|', '%')} Any<{w.pick(*WHOLE)}>())",
            f"(x {w.pick('=', '+=')} {right})",
            f"({name})",
        )

    def observe(self) -> None:
        w, name = self.w, self.w.fresh("d")
        kind = w.rng.randrange(6)
        if kind == 0:
            w.put(f"Id<{self.type(w.pick(1, 2))}>::value")
        elif kind == 1:
            trait = self.trait(w.pick(0, 1))
            w.put(w.pick(f"{trait}::value", trait.replace("<", "_v<", 1), f"{trait}{{}}()"))
        elif kind == 2:
            parts = [w.pick("{}", "std::negation<{}>").format(self.trait(0)) for _ in w.times(1, 2)]
            w.put(f"bool(std::{w.pick('conjunction', 'disjunction')}_v<{', '.join(parts)}>)")
        elif kind == 3:
            variable = w.pick(*self.variables)
            source = w.pick(variable, f"({variable})", f"+{variable}", f"&{variable}", f"(x ? {variable} : {variable})")
            w.emit(f"{w.pick('auto', 'const auto', 'auto&&', 'const auto&', 'decltype(auto)')} {name} = {source};")
            w.put(f"Id<decltype({name})>::value")
        else:
            w.put(f"Id<decltype({self.expression(w.pick(0, 1, 1, 2))})>::value")


def write(w: Piece) -> None:
    for line in TEMPLATES:
        w.emit(line)
    w.emit(f"enum Plain{w.maybe(' : ' + w.pick(*FIXED))} {{ low }};")
    w.emit(f"enum class Scoped{w.maybe(' : ' + w.pick(*WHOLE), 0.8)} {{}};")
    members = [
        "int m;",
        f"{w.maybe('explicit ')}Base(int);",
        f"{w.maybe('explicit ')}operator int() const;",
        w.pick("Base(const Base&);", "Base(const Base&) = default;", "~Base();", "Base& operator=(int);"),
    ]
    w.emit(f"struct Base {{ {' '.join(w.some(members, 0, 3))} }};")
    w.emit(f"struct Derived : {w.pick('', '', 'private ')}Base {{ {w.maybe('using Base::Base;')} }};")
    w.emit("union Either { int whole; float real; };")
    traits = Traits(w)
    with w.run():
        for type_ in traits.numbers:
            traits.variables.append(w.fresh("v"))
            w.emit(f"{w.maybe('const ', 0.3)}{w.spelling(type_)} {traits.variables[-1]} = x;")
        for _ in w.times(8, 14):
            traits.observe()
