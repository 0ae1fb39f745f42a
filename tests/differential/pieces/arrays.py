"""Run-time indices into arrays of structs, arrays of several dimensions, and constant tables."""

from .piece import Piece
from .shapes import Shape, array_of, change, declare_struct, declare_variable, indexed, initializer, observe, visit


def declare_table(w: Piece, shape: Shape) -> str:
    name, kind = w.fresh("K"), w.rng.randrange(3)
    if kind == 0:
        w.emit(
            f"{w.pick('constexpr', 'const', 'static const')} {shape.declare(name)} = {initializer(w, shape, True, 40)};"
        )
        return name
    if kind == 1:
        w.emit(f"struct {name} {{ static constexpr {shape.declare('rows')} = {initializer(w, shape, True, 40)}; }};")
        return f"{name}::rows"
    fill = visit(w, "made.rows", shape, f"@ = (n = n * {w.tag() | 1} + 7) % 101;")
    w.emit(f"struct {name}t {{ {shape.declare('rows')}; }};")
    w.emit(f"constexpr {name}t {name}f(unsigned n) {{ {name}t made{{}}; {fill} return made; }}")
    w.emit(f"constexpr auto {name} = {name}f({w.tag()});")
    return f"{name}.rows"


def write(w: Piece) -> None:
    parts = [Shape(w.any_type()) for _ in range(2)]
    for _ in w.times(1, 2):
        parts.append(declare_struct(w, parts))
    table = array_of(w, w.pick(*parts), 80)
    constants = list(table.paths(declare_table(w, table)))
    w.emit("template <typename T, size_t N> T& At(T (&items)[N], uint64_t n) { return items[n % N]; }")
    with w.run():
        w.emit("uint64_t sum = x;")
        shapes = [array_of(w, part, w.pick(40, 80, 240)) for part in (parts[-1], w.pick(*parts))]
        roots = [(declare_variable(w, shape), shape) for shape in shapes]
        places = [place for name, shape in roots for place in shape.paths(name)]

        def like(shape: Shape, among: list[tuple[str, Shape]]) -> str:
            return indexed(w, w.pick(*(path for path, its in among if its == shape)))

        def step() -> None:
            path, shape = w.pick(*places)
            target, source = indexed(w, path), like(shape, places + constants)
            if shape.element:
                item = w.pick(f"At({target}, sum)", f"(*({target} + {w.below(shape.length)}))")
                inner, _ = w.pick(*(place for place in shape.element.paths(item) if place[1].is_number))
                w.emit(f"{indexed(w, inner)} = {w.small()};")
            elif w.chance(0.25):
                w.emit(f"Swap({target}, {like(shape, places)});")
            else:
                w.emit(change(w, target, shape, source) if shape.is_number else f"{target} = {source};")
            if w.chance(0.6):
                path, _ = w.pick(*(place for place in places + constants * 2 if place[1].is_number))
                w.emit(f"sum = sum * 31 + Bits({indexed(w, path)});")

        w.steps(step, 4, 7)
        for name, shape in roots:
            observe(w, name, shape)
