"""Lambdas. A call may have effects, so it is a statement of its own, and only closures without references escape."""

from dataclasses import dataclass, replace

from ..scalars.writer import FIXED, Value
from .piece import Piece


@dataclass(frozen=True)
class Closure:
    """It takes one number."""

    name: str
    is_mutable: bool


class Lambdas:
    def __init__(self, w: Piece) -> None:
        self.w = w
        self.constants = w.values[:]
        self.locals: list[Value] = []
        self.closures: list[Closure] = []
        self.makers: list[Closure] = []

    def see(self, variables: list[Value], closures: list[Closure]) -> None:
        self.locals, self.closures = variables, closures
        self.w.values = self.constants[:1] + variables

    def number(self) -> str:
        return f"({self.w.pick(*FIXED)})({self.w.integer(1)})"

    def declare(self) -> None:
        value = Value(self.w.fresh("v"), self.w.pick(*FIXED))
        self.w.emit(f"{value.type} {value.text} = {self.w.integer(1)};")
        self.see([*self.locals, value], self.closures)

    def captures(self, is_mutable: bool, escapes: bool) -> tuple[str, list[Value], list[Closure]]:
        """A capture list, and what the body can use."""
        w = self.w
        default = w.pick("", "=") if escapes else w.pick("", "", "=", "&")
        entries, variables, closures = [default] if default else [], [], []

        def capture(name: str) -> str:
            mode = w.pick("=", default) if escapes else w.pick("=", "&", default)
            if mode != default:
                entries.append(name if mode == "=" else f"&{name}")
            return mode

        for value in self.locals:
            if mode := capture(value.text):
                variables.append(replace(value, is_mutable=value.is_mutable and (is_mutable or mode == "&")))
        for closure in [] if escapes else self.closures:
            if (mode := capture(closure.name)) and (mode == "&" or is_mutable or not closure.is_mutable):
                closures.append(closure)
        for _ in w.times(0, 2):
            name = w.fresh("c")
            if self.locals and not escapes and w.chance(0.3):
                target = w.pick(*self.locals)
                entries.append(f"&{name} = {target.text}")
                variables.append(replace(target, text=name))
            else:
                entries.append(f"{name} = {self.number()}")
                variables.append(Value(name, "int", is_mutable))
        return f"[{', '.join(entries)}]", variables, closures

    def closure(self, before: str, after: str, depth: int, escapes: bool = False) -> bool:
        """Writes a lambda between two texts, and tells whether it is mutable."""
        w, outer, is_mutable = self.w, (self.locals, self.closures), self.w.chance(0.5)
        captures, variables, closures = self.captures(is_mutable, escapes)
        name, total = w.fresh("p"), w.fresh("sum")
        type_ = w.pick(*FIXED[:4], "long", "auto", "auto", "auto&&", "const auto&")
        extra = w.pick("", "", "", f", int {name}d = {w.tag()}", f", auto... {name}r")
        head = f"{before}{captures}({type_} {name}{extra}){' mutable' * is_mutable}{w.maybe(' -> uint64_t')}"
        with w.block(head, f"return {total}; }}{after}"):
            self.see([*variables, Value(name, "int", "const" not in type_)], closures)
            w.emit(f"uint64_t {total} = {name} + sizeof({name});")
            for _ in w.times(1, 3):
                self.statement(f"{total} = {total} * 31 + @;", depth - 1)
            if w.chance(0.3):
                w.emit(f"if ({w.condition()}) return {total};")
            for value in w.some(self.locals, 1, 3):
                w.emit(f"{total} = {total} * 7 + {value.text};")
                if value.is_mutable:
                    w.emit(f"{value.text} += {w.tag()};")
        self.see(*outer)
        return is_mutable

    def call(self, closure: Closure) -> str:
        w = self.w
        return w.pick(f"{closure.name}(@)", f"{closure.name}(@)", f"Apply({closure.name}, @)").replace(
            "@", self.number()
        )

    def statement(self, sink: str, depth: int) -> None:
        """`sink` makes the expression in the place of its `@` count."""
        w, name = self.w, self.w.fresh("f")
        kind, mutable = w.rng.randrange(8), [value for value in self.locals if value.is_mutable]
        if kind == 0 and depth > 0:
            before, after = sink.split("@")
            before, after = w.pick((before, f"({self.number()}){after}"), (f"{before}Apply(", f", 3){after}"))
            # The sink's own variable is out of the lambda's reach.
            self.closure(before, after, depth)
        elif kind in (1, 2) and depth > 0:
            self.define(sink, depth)
        elif kind == 3 and self.closures:
            source = w.pick(*self.closures)
            w.emit(f"auto {name} = {source.name};")
            self.closures = [*self.closures, replace(source, name=name)]
        elif kind in (4, 5) and self.closures:
            w.emit(w.maybe(f"if ({w.condition()}) ", 0.3) + sink.replace("@", self.call(w.pick(*self.closures))))
        elif mutable:
            w.emit(f"{w.change(w.pick(*mutable))};")
        else:
            self.declare()

    def define(self, sink: str, depth: int) -> None:
        w, name = self.w, self.w.fresh("f")
        if self.makers and w.chance(0.3):
            maker = w.pick(*self.makers)
            w.emit(f"auto {name} = {maker.name}({self.number()});")
            closure = replace(maker, name=name)
        else:
            closure = Closure(name, self.closure(f"auto {name} = ", ";", depth))
        self.closures = [*self.closures, closure]
        w.emit(sink.replace("@", self.call(closure)))

    def maker(self) -> None:
        w, name = self.w, self.w.fresh("Make")
        with w.block(w.pick(f"inline auto {name}(int n)", f"template <typename T> auto {name}(T n)")):
            self.see([Value("n", "int")], [])
            self.declare()
            self.makers.append(Closure(name, self.closure("return ", ";", 2, escapes=True)))

    def holder(self) -> None:
        """A class whose method returns a lambda that captures the object."""
        w = self.w
        capture = w.pick("this", "*this", "=", "&", "=, *this", "self = this, this")
        with w.block("struct Holder", "};"):
            w.emit(f"{w.pick(*FIXED)} m; int Next() {{ return m += {w.tag()}; }}")
            step = w.pick("m += n", "Next() + n", "this->m++ - n", "[=] { return m ^= n; }()")
            w.emit(f"auto Bind() {{ return [{capture}](int n) mutable {{ return {step}; }}; }}")


def write(w: Piece) -> None:
    lambdas = Lambdas(w)
    with w.block(f"template <typename F> uint64_t Apply({w.pick('F', 'F&&')} f, int n)", "return sum; }"):
        w.emit("uint64_t sum = f(+n);")
        w.emit(w.pick("if (n & 1) sum += f(n / 2);", "for (int i = 0; i < (n & 3); ++i) sum = sum * 3 + f(+i);"))
    if w.chance(0.4):
        lambdas.maker()
    lambdas.holder()
    with w.run():
        lambdas.see([Value("x", "int"), Value("bits", "uint64_t")], [])
        lambdas.declare()
        w.emit("uint64_t sum = 0;")
        sink = "sum = sum * 31 + @;"
        if w.chance(0.3):
            w.emit("Holder holder{}; auto bound = holder.Bind(); holder.m = x; sum = bound(1) * 3; sum += holder.m;")
            lambdas.closures = [Closure("bound", True)]
        lambdas.define(sink, 2)
        for _ in w.times(3, 5):
            lambdas.statement(sink, 1)
        w.put("sum")
        with w.repeat():
            for closure in lambdas.closures:
                w.put(lambdas.call(closure))
        for value in lambdas.locals:
            w.put(value.text)
