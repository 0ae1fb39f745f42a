"""Classes that log their special members, in scopes, temporaries and jumps.

A call has at most one argument with effects. No function returns a local by its name, so NRVO cannot apply. A class
is passed by value only where nothing else happens before the statement ends.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from ..case import SLOTS
from .piece import Piece


@dataclass(frozen=True)
class Class:
    """It is made from `(log, n)` or `(log)`, can be copied and assigned, and has `Get` and a number `v`."""

    name: str
    ancestors: tuple[str, ...]  # with itself
    weight: int  # objects in one


@dataclass(frozen=True)
class Object:
    text: str
    of: Class
    is_mutable: bool


class Lifetimes:
    def __init__(self, w: Piece) -> None:
        self.w = w
        self.log = w.pick("uint64_t*", "uint64_t*", "__gm__ uint64_t*")
        self.classes: list[Class] = []
        self.objects: list[Object] = []
        self.makers: list[tuple[str, Class | None]] = []
        self.returns: Class | None = None
        self.jumps: list[str] = []

    # Classes

    def note(self, number: str = "v") -> str:
        return f"Note(log, {self.w.tag()}, {number});"

    def declare_class(self) -> None:
        w, name = self.w, self.w.fresh("L")
        light = [one for one in self.classes if one.weight <= 3]
        bases = w.some(light, 0, 2)
        if len(bases) == 2 and set(bases[0].ancestors) & set(bases[1].ancestors):
            bases.pop()
        members = [(w.fresh("m"), one, w.chance(0.25)) for one in w.some(light, 0, 2 - len(bases) // 2)]
        head = f"struct {name}{' : ' * bool(bases)}{', '.join(base.name for base in bases)}"
        with w.block(head, "};"):
            if len(bases) == 1 and w.chance(0.5):
                self.inherit(name, bases[0], members)
            else:
                self.define(name, bases, members)
        ancestors = (name, *(ancestor for base in bases for ancestor in base.ancestors))
        weight = 1 + sum(base.weight for base in bases) + sum(of.weight * (1 + many) for _, of, many in members)
        self.classes.append(Class(name, ancestors, weight))

    def declare_members(self, members: list[tuple[str, Class, bool]]) -> None:
        for name, of, is_array in members:
            start = self.w.pick("{log, v + 1}", f" = {of.name}(log)")
            self.w.emit(f"{of.name} {name}{'[2] = {{log, v}, {log, 8}}' if is_array else start};")

    def inherit(self, name: str, base: Class, members: list[tuple[str, Class, bool]]) -> None:
        self.w.emit(f"using {base.name}::{base.name};")
        self.declare_members(members)
        if self.w.chance(0.5):
            self.w.emit(f"~{name}() {{ {self.note()} }}")

    def define(self, name: str, bases: list[Class], members: list[tuple[str, Class, bool]]) -> None:
        w = self.w
        w.emit(f"{self.log} log; int v;")
        self.declare_members(members)

        def initializers(entries: list[str]) -> str:
            w.rng.shuffle(entries)
            return ", ".join(entries)

        parts = [base.name for base in bases] + [member for member, _, many in members if not many and w.chance(0.6)]
        entries = initializers(["log(to)", "v(n)", *(f"{part}(to, n + {w.tag()})" for part in parts)])
        w.emit(f"{name}({self.log} to, int n) : {entries} {{ {self.note()} }}")
        w.emit(f"explicit {name}({self.log} to) : {name}(to, {w.tag()}) {{ {w.maybe(self.note())} }}")
        can_move = w.chance(0.6)
        for source, cast in [(f"const {name}&", "const {}&"), (f"{name}&&", "{}&&")][: 1 + can_move]:
            spoil = " o.v = -o.v;" if cast == "{}&&" else ""
            copies = [f"{base.name}(static_cast<{cast.format(base.name)}>(o))" for base in bases]
            for member, of, is_array in members:
                if not is_array and w.chance(0.7):
                    copies.append(f"{member}(static_cast<{cast.format(of.name)}>(o.{member}))")
            made = f": {initializers(['log(o.log)', 'v(o.v + 1)', *copies])} {{ {self.note()}{spoil} }}"
            assigned = f"{{ {self.note('v - o.v')} v = o.v + 2;{spoil} return *this; }}"
            for head, body in [(f"{name}({source} o)", made), (f"{name}& operator=({source} o)", assigned)]:
                if w.chance(0.7):
                    w.emit(f"{head} {body}")
                elif (can_move and not spoil) or w.chance(0.5):  # a move deletes the copies that are not declared
                    w.emit(f"{head} = default;")
        if w.chance(0.9):
            w.emit(f"~{name}() {{ {self.note()} }}")
        w.emit(f"int Get() const {{ {self.note()} return v; }}")
        w.emit("explicit operator bool() const { return v & 1; }")

    # Expressions

    def named(self, of: Class, is_mutable: bool = False) -> str | None:
        found = [one.text for one in self.objects if one.of == of and (one.is_mutable or not is_mutable)]
        return self.w.pick(*found) if found else None

    def number(self, depth: int) -> str:
        w = self.w
        if depth <= 0 or w.chance(0.3):
            return w.small()
        first, second = f"{self.any(w.pick(*self.classes), depth - 1)}.Get()", self.number(depth - 1)
        return w.pick(
            first,
            first,
            f"({w.flag()} {w.pick('&&', '||')} {first})",
            f"({first} % 2 {w.pick('&&', '||')} {second})",
            f"({w.flag()} ? {first} : {second})",
            f"({first}, {second})",
        )

    def fresh(self, of: Class, depth: int) -> str:
        """A prvalue."""
        w = self.w
        forms = [f"{of.name}(log, {self.number(depth)})", f"{of.name}{{log, {self.number(depth)}}}"]
        forms.append(w.pick(forms[0], f"{of.name}(log)"))
        forms += [f"{name}(log, bits >> {w.rng.randrange(8)})" for name, made in self.makers if made == of] * 2
        if depth > 0:
            forms.append(f"({w.flag()} ? {self.fresh(of, depth - 1)} : {self.fresh(of, depth - 1)})")
            forms.append(f"static_cast<{of.name}>({self.any(of, depth - 1)})")
            if name := self.named(of, is_mutable=True):
                forms.append(f"({w.flag()} ? {name} : {self.fresh(of, depth - 1)})")
        return w.pick(*forms)

    def any(self, of: Class, depth: int) -> str:
        w, forms = self.w, [self.fresh(of, depth)]
        if name := self.named(of):
            forms += [name, f"({w.flag()} ? {name} : {self.named(of)})"]
        if name := self.named(of, is_mutable=True):
            forms.append(f"static_cast<{of.name}&&>({name})")
        return w.pick(*forms)

    # Statements

    @contextmanager
    def scope(self, head: str, jumps: list[str] | None = None, tail: str = "}") -> Iterator[None]:
        outer = self.objects[:], self.jumps
        self.jumps = self.jumps + (jumps or [])
        with self.w.block(head, tail):
            yield
        self.objects, self.jumps = outer

    def declare(self) -> None:
        w, of, name = self.w, self.w.pick(*self.classes), self.w.fresh("o")
        value, fresh = self.any(of, 1), self.fresh(of, 1)
        base = next(one for one in w.some(self.classes, 9, 9) if one.name in of.ancestors)
        line, made = w.pick(
            (f"{of.name} {name}(log, {self.number(1)});", Object(name, of, True)),
            (f"{w.pick(of.name, 'auto')} {name} = {value};", Object(name, of, True)),
            (f"{base.name} {name} = {value};", Object(name, base, True)),
            (f"const {base.name}& {name} = {fresh};", Object(name, base, False)),
            (f"{w.pick(of.name, 'auto')}&& {name} = {fresh};", Object(name, of, True)),
            (f"const int& {name} = {fresh}.v;", None),
            (f"{of.name} {name}[] = {{{value}, {fresh}}};", Object(f"{name}[{w.index(2)}]", of, True)),
            (f"struct {{ {of.name} a, b; }} {name}{{{fresh}, {value}}};", Object(f"{name}.b", of, True)),
            (f"struct {{ const {of.name}& a; }} {name}{{{fresh}}};", Object(f"{name}.a", of, False)),
        )
        w.emit(line)
        if made:
            self.objects.append(made)

    def use(self) -> None:
        w, of = self.w, self.w.pick(*self.classes)
        forms = [self.note(self.number(2)), f"(void){self.fresh(of, 1)};", f"Take<{of.name}>({self.any(of, 0)});"]
        forms += [f"{name}(log, bits >> {w.rng.randrange(8)});" for name, _ in self.makers]
        if name := self.named(of, is_mutable=True):
            # No deeper: GCC does not destroy a trivial copy that is assigned at once.
            forms += [f"{name} = {self.any(of, 0)};"] * 2
        forms.append(f"{{ auto f = [held = {self.any(of, 0)}] {{ return held.Get(); }}; auto g = f; g(); }}")
        w.emit(w.pick(*forms))

    def result(self) -> str:
        if not self.returns:
            return "return;"
        value = self.any(self.returns, 1)
        return f"return {self.returns.name}({value});" if value.isidentifier() else f"return {value};"

    def jump(self) -> None:
        self.w.emit(f"if ({self.w.flag()}) {self.w.pick(*self.jumps * 2, self.result())}")

    def nest(self, depth: int) -> None:
        w, of, name, counter = self.w, self.w.pick(*self.classes), self.w.fresh("o"), self.w.fresh("i")
        made, bound = f"{of.name} {name} = {self.fresh(of, 0)}", f"{counter} < 1 + {w.index(3)}"
        kind = w.rng.randrange(5)
        if kind == 0:
            head = w.pick(f"if ({w.flag()})", f"if ({made})", f"if ({made}; {w.flag()})", f"if ({self.number(1)})")
            for line in [head, "else"][: w.pick(1, 2)]:
                with self.scope(line):
                    self.body(depth - 1)
        elif kind == 1:
            with w.block(f"switch ({w.maybe(made + '; ')}{w.below(3)})"):
                for label in w.some(["case 0:", "case 1:", "default:"], 2, 2):
                    with self.scope(label, ["break;"], w.pick("}", "} break;")):
                        self.body(depth - 1)
        elif kind == 2:
            with self.scope(""):
                self.body(depth - 1)
        else:
            head = w.pick(
                f"for (int {counter} = 0; {bound}; ++{counter})",
                f"for (int {counter} = 0; {self.number(1)}, {bound}; {self.fresh(of, 0)}.Get(), ++{counter})",
                f"for (int {counter} = 0; {of.name} {name}{{log, {bound}}}; ++{counter})",
                f"int {counter} = 0; for ({made}; {bound}; ++{counter})",
                f"int {counter} = 0; {of.name} {name}[] = {{{{log, 1}}, {{log, 2}}}}; for (auto each : {name})",
            )
            with self.scope(head, ["break;", "continue;"]), w.counting(counter):
                self.body(depth - 1)

    def body(self, depth: int, low: int = 1, high: int = 2) -> None:
        w = self.w
        self.declare()
        for _ in w.times(low, high):
            if depth > 0 and w.chance(0.35):
                self.nest(depth)
            else:
                w.pick(self.declare, self.use, self.use, self.jump)()

    def function(self, returns: Class | None, depth: int, statements: int) -> str:
        name, self.returns = self.w.fresh("F"), returns
        head = f"inline {returns.name if returns else 'void'} {name}({self.log} log, uint64_t bits)"
        with self.w.block(head, lambda: f"{self.result()} }}"):
            self.body(depth, statements // 2, statements)
        self.objects = []
        self.makers.append((name, returns))
        return name


def write(w: Piece) -> None:
    lifetimes = Lifetimes(w)
    w.emit(f"inline void Note({lifetimes.log} log, int event, int n) {{ *log = *log * 1000003 + event * 1009 + n; }}")
    w.emit("template <typename T> void Take(T given) { given.Get(); }")
    for _ in w.times(1, 3):
        lifetimes.declare_class()
    if w.chance(0.6):
        lifetimes.function(w.pick(*lifetimes.classes), 0, 2)
    name = lifetimes.function(None, 2, 4)
    with w.run():
        w.emit("uint64_t log = 0;")
        with w.repeat(2):
            log = f"out + {(w.slot + 1) % SLOTS}" if "__gm__" in lifetimes.log else "&log"
            w.emit(f"{name}({log}, bits >> {w.counters[-1]} * 5);")
            w.put("log")
