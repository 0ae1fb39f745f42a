"""Overload resolution and lookup. Each call goes through a probe, so that to find no best function is a result too."""

from dataclasses import dataclass, field

from ..scalars.writer import FIXED
from .piece import NUMBERS, Piece

ENUMS = ["q::Plain", "q::Scoped"]
HIERARCHY = ["q::A", "q::B", "q::C", "q::Host"]
CLASSES = [*HIERARCHY, "q::To", "q::From", "q::Box<int>"]
VALUES = ["{}"]
REFERENCES = ["{}&", "const {}&", "const {}&", "{}&&", "const {}&&"]
MIXED = VALUES * 3 + REFERENCES
FORWARD = "static_cast<A&&>(a)..."


@dataclass
class Signature:
    """`key` is the same for two signatures that may not be overloaded."""

    key: list[str] = field(default_factory=list)
    templates: list[str] = field(default_factory=list)
    parameters: list[str] = field(default_factory=list)
    reads: list[str] = field(default_factory=list)

    def head(self) -> str:
        return f"template <{', '.join(self.templates)}> " if self.templates else ""

    def list(self) -> str:
        return f"({', '.join(self.parameters)})"

    def result(self, tag: int) -> str:
        return " + ".join([f"{tag << 32}L", *self.reads])


def read(type_: str, name: str) -> str:
    return f"{name}.v" if type_ in CLASSES else f"(int){name}"


class Overloads:
    def __init__(self, w: Piece) -> None:
        self.w = w
        self.numbers = w.some(NUMBERS, 3, 4)
        # Types that convert to each other make most calls viable, and many of them close.
        self.types = w.pick(
            [*self.numbers, "int", "q::Plain"],
            [*self.numbers[:2], "int", *ENUMS],
            HIERARCHY,
            [*self.numbers, "q::To", "q::From"],
            [*w.some(HIERARCHY, 2, 2), "q::To", "q::From", "q::Box<int>"],
            [self.numbers[0], w.pick(*CLASSES)],
        )
        self.pointers = w.pick(0, 0, 0.1, 0.9)
        self.generic = w.pick(0, 0.2, 0.3, 0.8)
        self.arity = w.pick(1, 1, 2)
        # With two arguments, a mix of these can make `better` intransitive, and GCC then misses an ambiguity.
        self.forms = w.pick(VALUES, REFERENCES)
        self.conversions = 2
        self.seen: list[list[str]] = []

    def declare_types(self, host: list[str]) -> None:
        w = self.w
        with w.block("namespace q"):
            fixed = w.maybe(f" : {w.pick(*FIXED)}")
            w.emit(f"enum Plain{fixed} {{ low, high = {127 if fixed else w.pick(127, '0x80000000', '1L << 40')} }};")
            w.emit(f"enum class Scoped : {w.pick(*FIXED)} {{}};")
            w.emit("struct A { int v; constexpr A(int n, int) : v(n) {} };")
            w.emit("struct Other { long other = 7; };")
            w.emit(f"struct B : {w.maybe('Other, ')}A {{ using A::A; }};")
            parent = w.pick("A", "B", "B")
            w.emit(f"struct C : {parent} {{ using {parent}::{parent}; }};")
            w.emit("template <typename T> struct Box { T v; constexpr Box(T n, int) : v(n) {} };")
            with w.block("struct To", "};"):
                w.emit("int v; constexpr To(int n, int) : v(n) {}")
                for to in w.some(list(dict.fromkeys([*self.numbers, "q::B", "q::Plain"])), 1, self.conversions):
                    qualifier = w.pick("const", "const", "", "const&", "&&")
                    value = self.make(to, f"v / 2 + {w.rng.randrange(50)}")
                    w.emit(f"{w.maybe('explicit ', 0.2)}operator {to}() {qualifier} {{ return {value}; }}")
            with w.block("struct From", "};"):
                w.emit("int v; constexpr From(int n, int) : v(n) {}")
                for source in w.some(list(dict.fromkeys([*self.numbers, "q::A"])), 1, 2):
                    w.emit(f"{w.maybe('explicit ', 0.2)}From({source} p) : v({read(source, 'p')} + {w.tag()}) {{}}")
            with w.block("struct Host : B", "};"):
                w.emit("using B::B;")
                for line in host:
                    w.emit(line)

    @staticmethod
    def make(type_: str, number: str) -> str:
        return f"{type_}({number}, 0)" if type_ in CLASSES else f"static_cast<{type_}>({number})"

    def concrete(self, signature: Signature, type_: str, pointers: float) -> None:
        w, name = self.w, f"p{len(signature.key)}"
        if w.chance(pointers):
            type_ = w.pick(*[type_] * 5, "void")
            form = w.pick("{}*", "{}*", "const {}*", "const {}*", "{}* const&", "const volatile {}*")
            value = f"({name} != nullptr)" if type_ == "void" else f"({name} ? {read(type_, f'(*{name})')} : 0)"
        else:
            form = w.pick(*self.forms)
            value = read(type_, name)
        signature.key.append(form.format(type_))
        signature.parameters.append(f"{form.format(w.spelling(type_))} {name}")
        signature.reads.append(value)

    def deduced(self, signature: Signature) -> None:
        w = self.w
        is_shared = "typename T" in signature.templates and w.chance(0.5)
        name = "T" if is_shared or not signature.templates else "U"
        forms = [w.pick(*self.forms).format(w.pick("@", "@", "@", "q::Box<@>"))]
        if w.chance(self.pointers):
            forms = ["@", "@&", "@*", "@*", "const @*", "@* const&", "@ (&)[2]", "const @ (&)[2]"]
        form = w.pick(*forms).replace("@", name)
        if not is_shared:
            signature.templates.append(f"typename {name}")
            signature.reads.append(f"Id<{name}>::value")
        signature.key.append(form)
        signature.parameters.append(form)

    def signature(self, arity: int, can_vary: bool = True) -> Signature:
        w, signature = self.w, Signature()
        for position in range(arity):
            if can_vary and position == arity - 1 and w.chance(0.12):
                return self.variadic(signature)
            if w.chance(self.generic):
                self.deduced(signature)
            else:
                self.concrete(signature, w.pick(*self.types), self.pointers)
        if "typename T" in signature.templates and w.chance(0.25):
            trait = w.pick("std::is_integral_v<T>", "!std::is_class_v<T>", "std::is_reference_v<T>", "(sizeof(T) > 2)")
            signature.templates.append(f"std::enable_if_t<{trait}, int> = 0")
            signature.key.append(trait)
        if can_vary and w.chance(0.1):
            signature.key.append("int")
            signature.parameters.append(f"int extra = {w.tag()}")
            signature.reads.append("extra")
        return signature

    def variadic(self, signature: Signature) -> Signature:
        # Compilers disagree on how to order a template with a pack after other parameters.
        has_pack = not signature.key and self.forms != MIXED and self.w.chance(0.5)
        form = (self.w.pick(*self.forms).format("R") if has_pack else "") + "..."
        if "R" in form:
            signature.templates.append("typename... R")
            signature.reads.append("(Id<R>::value + ... + 0)")
        signature.key.append(form)
        signature.parameters.append(form)
        return signature

    def is_new(self, key: list[str]) -> bool:
        if key in self.seen:
            return False
        self.seen.append(key)
        return True

    def signatures(self, low: int, high: int) -> list[Signature]:
        made = [self.signature(self.arity) for _ in self.w.times(low, high)]
        return [signature for signature in made if self.is_new(signature.key)]

    def definition(self, name: str, signature: Signature, before: str = "", after: str = "") -> str:
        body = f"{{ return {signature.result(self.w.tag())}; }}"
        return f"{signature.head()}{before}long {name}{signature.list()} {after}{body}"

    def argument(self, type_: str | None = None) -> str:
        w = self.w
        is_pointer = not type_ and w.chance(self.pointers)
        type_ = type_ or w.pick(*self.types, w.pick(*self.types, *NUMBERS))
        name, value, const = w.fresh("v"), self.make(type_, w.small()), w.maybe("const ", 0.3)
        if not is_pointer and w.chance(0.3):
            return value
        if is_pointer and type_ not in HIERARCHY and w.chance(0.4):  # GCC does not rank the bases of an array
            w.emit(f"{const}{type_} {name}[2] = {{{value}, {value}}};")
            return name
        w.emit(f"{const}{w.spelling(type_)} {name} = {value};")
        if is_pointer:
            return w.pick(*[f"&{name}"] * 5, "nullptr", f"static_cast<{const}{type_}*>(nullptr)")
        return w.pick(name, name, f"static_cast<{const}{type_}&&>({name})")

    def arguments(self) -> list[str]:
        return [self.argument() for _ in range(self.arity)]

    def probe(self, call: str, named: str = "") -> str:
        """Declares a function that gives a call's value, or -1. It takes a pack, or an argument for each letter."""
        w, name = self.w, self.w.fresh("Try")
        head = ", ".join(f"typename {letter}" for letter in named) or "typename... A"
        parameters = ", ".join(f"{letter}&& {letter.lower()}" for letter in named) or "A&&... a"
        w.emit(f"template <{head}> auto {name}(int, {parameters}) -> decltype(long({call})) {{ return {call}; }}")
        w.emit(f"template <typename... A> long {name}(long, A&&...) {{ return -1; }}")
        return name

    def place(self, name: str, signatures: list[Signature], call: str, host: list[str], named: str = "") -> str:
        """Declares functions where ordinary lookup finds them, or only their arguments do, or nothing does."""
        w = self.w
        places = w.pick(["before"], ["before"], ["before", "before", "inner", "friend", "late", "late inner"])
        placed = [(w.pick(*places), signature) for signature in signatures]

        def at(place: str, before: str = "") -> list[str]:
            return [self.definition(name, signature, before) for its, signature in placed if its == place]

        self.declare_types(host + at("friend", "friend "))
        for line in at("inner", "inline "):
            w.emit(f"namespace q {{ {line} }}")
        if at("inner") and w.chance(0.3):
            w.emit("using namespace q;")
        for line in at("before", "inline "):
            w.emit(line)
        probe = self.probe(call, named)
        for line in at("late", "inline "):
            w.emit(line)
        for line in at("late inner", "inline "):
            w.emit(f"namespace q {{ {line} }}")
        return probe

    def functions(self) -> None:
        w = self.w
        if self.arity == 1 and "q::To" not in self.types and len(set(self.types) & set(HIERARCHY)) < 2:
            self.forms = w.pick(self.forms, MIXED, MIXED)
        probe = self.place("Call", self.signatures(3, 7), f"Call({FORWARD})", [])
        with w.run():
            for _ in w.times(5, 8):
                w.put(f"{probe}(0, {', '.join(self.arguments())})")

    def operators(self) -> None:
        w, symbol = self.w, self.w.pick("+", "-", "*", ">=", "!=", "==", "<", "&&")
        owners = [type_ for type_ in self.types if type_.startswith("q::")] + ["q::Host"]
        self.pointers = 0
        self.conversions = 1  # GCC tries only some of the built-in operators
        members, free = [], []
        # Compilers disagree on how to order a member template and a free one.
        odds = w.pick((self.generic, 0), (0, self.generic))
        self.generic = odds[0]
        for _ in w.times(0, 2):
            signature = self.signature(1, can_vary=False)
            if self.is_new(signature.key):
                members.append(self.definition(f"operator{symbol}", signature, after=w.pick("", "const ", "const& ")))
        self.generic = odds[1]
        for _ in w.times(2, 4):
            signature = self.signature(1, can_vary=False)
            self.concrete(signature, w.pick(*owners), 0)
            if self.is_new(sorted(signature.key)):
                w.rng.shuffle(signature.parameters)
                free.append(signature)
        call = f"static_cast<L&&>(l) {symbol} static_cast<R&&>(r)"
        probe = self.place(f"operator{symbol}", free, call, members, "LR")
        with w.run():
            for _ in w.times(5, 8):
                operands = [self.argument(w.pick(*owners)), self.argument()]
                w.put(f"{probe}(0, {', '.join(operands[:: w.pick(1, 1, -1)])})")

    def methods(self) -> None:
        w = self.w
        self.declare_types([])
        self.arity = 1
        qualifiers = w.pick(["", "const "], ["& ", "const& ", "&& ", "const&& "])
        for head in ["struct Base", "struct Object : Base"]:
            with w.block(head, "};"):
                if head != "struct Base" and w.chance(0.7):
                    w.emit("using Base::Call;")
                else:
                    self.seen = []
                for signature in self.signatures(1, 3):
                    # Compilers disagree on what a method hides, if only its template head or its defaults differ.
                    if not self.is_new(["first", signature.key[0]]):
                        continue
                    if w.chance(0.1):
                        w.emit(self.definition("Call", signature, before="static "))
                        continue
                    for qualifier in w.some(qualifiers, 1, 3):
                        w.emit(self.definition("Call", signature, after=qualifier))
        probe = self.probe("static_cast<L&&>(l).Call(static_cast<R&&>(r))", "LR")
        with w.run():
            w.emit("Object object; const Object fixed{};")
            for _ in w.times(5, 8):
                target = w.pick("object", "fixed", "Object()", "static_cast<const Object&&>(fixed)", "Base()")
                w.put(f"{probe}(0, {target}, {self.argument()})")

    def constructors(self) -> None:
        w = self.w
        self.declare_types([])
        calls = [f"Made({FORWARD}).v"] + [f"Take({FORWARD})"] * (self.arity == 1)
        # GCC misses a narrowing on the way to a reference, or inside a user's conversion.
        if "q::To" not in self.types and w.chance(0.5):
            self.forms = VALUES
            calls.append(f"Made{{{FORWARD}}}.v")
        with w.block("struct Made", "};"):
            w.emit("long v;")
            for signature in self.signatures(2, 5):
                head = signature.head() + w.maybe("explicit ", 0.25)
                w.emit(f"{head}Made{signature.list()} : v({signature.result(w.tag())}) {{}}")
        w.emit("inline long Take(const Made& made) { return made.v; }")
        probes = [self.probe(call) for call in w.some(calls, 2, 2)]
        with w.run():
            for _ in w.times(5, 8):
                w.put(f"{w.pick(*probes)}(0, {', '.join(self.arguments())})")


def write(w: Piece) -> None:
    overloads = Overloads(w)
    w.pick(*[overloads.functions] * 3, overloads.operators, overloads.methods, overloads.constructors)()
