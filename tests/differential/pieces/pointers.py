"""Pointers and references to locals, with targets that are chosen at run time. Every target outlives them all."""

from .piece import Piece
from .shapes import Shape, array_of, change, declare_struct, declare_variable, indexed, observe


class Pointers:
    """All pointers are to one type, and only `maybe` can be null."""

    def __init__(self, w: Piece, target: Shape, roots: list[tuple[str, Shape]]) -> None:
        self.w, self.target = w, target
        paths = [path for name, shape in roots for path in shape.paths(name)]
        self.places = [path for path, shape in paths if shape == target]
        self.rows = [(path, shape.length) for path, shape in paths if shape.element == target]
        self.pointers: list[str] = []

    def place(self, depth: int = 1) -> str:
        w = self.w
        forms = [indexed(w, w.pick(*self.places))]
        if self.pointers:
            forms += [f"(*{indexed(w, w.pick(*self.pointers))})"] * 2
        if depth > 0 and w.chance(0.3):
            first, second = self.place(depth - 1), self.place(depth - 1)
            return w.pick(f"({w.flag()} ? {first} : {second})", f"Choose({w.flag()}, {first}, {second})")
        return w.pick(*forms)

    def address(self) -> str:
        w, (row, length) = self.w, self.w.pick(*self.rows)
        return w.pick(
            f"&{self.place()}",
            f"&{self.place()}",
            f"({indexed(w, row)} + {w.index(length)})",
            f"({w.flag()} ? &{self.place(0)} : {indexed(w, row)})",
            f"Find({indexed(w, row)}, {length}, {w.below(length + 1)}, &{self.place(0)})",
        )

    def number(self, of: str) -> tuple[str, Shape]:
        path, shape = self.w.pick(*(path for path in self.target.paths(of) if path[1].is_number))
        return indexed(self.w, path), shape

    def touch(self, place: str) -> str:
        number, shape = self.number(place)
        return self.w.pick(change(self.w, number, shape, "sum % 97"), f"sum = sum * 31 + Bits({number});")

    def declare(self) -> None:
        w, name, type_ = self.w, self.w.fresh("p"), self.target.name
        kind = w.rng.randrange(5)
        if kind == 0:
            w.emit(f"{type_}* {name}[2] = {{{self.address()}, {self.address()}}};")
            self.pointers.append(f"{name}[<2>]")
        elif kind == 1:
            w.emit(f"View {name} = {{{self.address()}, {self.place()}}};")
            self.pointers.append(f"{name}.at")
            self.places.append(f"{name}.to")
        elif kind == 2 and self.pointers:
            first, second = (indexed(w, w.pick(*self.pointers)) for _ in range(2))
            w.emit(f"{type_}** {name} = {w.flag()} ? &{first} : &{second};")
            self.pointers.append(f"(*{name})")
        else:
            w.emit(f"{w.pick(type_, 'auto')}* {name} = {self.address()};")
            self.pointers.append(name)

    def walk(self) -> None:
        w, name, (path, length) = self.w, self.w.fresh("q"), self.w.pick(*self.rows)
        start = f"auto *{name}s = {indexed(w, path)}, *{name} = {name}s"
        head = w.pick(
            f"for ({start} + {w.index(length)}; {name} != {name}s + {length}; ++{name})",
            f"for ({start}; {name} < {name}s + {length // 2 * 2}; {name} += 2)",
            f"for ({start} + {w.index(length + 1)}; {name} > {name}s && ({name}--, true);)",
        )
        with w.block(head):
            w.emit(self.touch(w.pick(f"(*{name})", f"{name}[0]")))
            if w.chance(0.6):
                keep = f"{indexed(w, w.pick(*self.pointers))} = {name};"
                w.emit(f"if ({name} - {name}s == {w.index(length)}) {{ {keep} {w.maybe('break;')} }}")

    def chain(self) -> None:
        """A list whose links depend on run-time values, and never lead back."""
        w, names = self.w, [self.w.fresh("n") for _ in self.w.times(2, 4)]
        for position, name in enumerate(names):
            links = [f"&{earlier}" for earlier in names[:position]]
            link = f"{w.flag()} ? {links[-1]} : {w.pick('nullptr', *links)}" if links else "nullptr"
            w.emit(f"Node {name} = {{{self.address()}, {link}}};")
        w.emit(f"for (Node* node = &{names[-1]}; node; node = node->next) {self.touch('(*node->at)')}")

    def step(self) -> None:
        w, name = self.w, self.w.fresh("r")
        pointer, other = (indexed(w, w.pick(*self.pointers)) for _ in range(2))
        if w.chance(0.2):
            w.pick(self.walk, self.walk, self.chain)()
            return
        w.emit(
            w.pick(
                f"{pointer} = {self.address()};",
                f"{pointer} = {self.address()};",
                self.touch(self.place()),
                self.touch(self.place()),
                f"*{pointer} = {self.place()};",
                f"Swap({pointer}, {other});",
                f"auto& {name} = {self.place()}; {pointer} = {self.address()}; {self.touch(name)}",
                f"sum = sum * 3 + ({pointer} {w.pick('==', '!=')} {w.pick(other, 'maybe', self.address())});",
                f"maybe = {w.flag()} ? {pointer} : nullptr; if (maybe) {self.touch('(*maybe)')}",
            )
        )


def write(w: Piece) -> None:
    number = Shape(w.any_type())
    target = w.pick(number, declare_struct(w, [number, Shape(w.any_type())]))
    type_ = target.name
    w.emit(f"struct View {{ {type_}* at; {type_}& to; }};")
    w.emit(f"struct Node {{ {type_}* at; Node* next; }};")
    w.emit("template <typename T> T& Choose(bool first, T& a, T& b) { if (first) return a; return b; }")
    search = "for (int i = 0; i < count; ++i, ++at) if (i == wanted) return at;"
    w.emit(f"inline {type_}* Find({type_}* at, int count, int wanted, {type_}* other) {{ {search} return other; }}")
    shapes = [target, array_of(w, target, w.pick(8, 40)), w.pick(target, declare_struct(w, [target, number]))]
    with w.run():
        w.emit(f"uint64_t sum = x; const {type_}* seen = nullptr; {type_}* maybe = nullptr;")
        roots = [(declare_variable(w, shape), shape) for shape in shapes]
        pointers = Pointers(w, target, roots)
        for _ in w.times(2, 3):
            pointers.declare()
        w.emit(f"seen = {pointers.address()};")
        w.steps(pointers.step, 4, 6)
        w.emit(f"if (seen) sum += Bits({pointers.number('(*seen)')[0]});")
        for name, shape in roots:
            observe(w, name, shape)
