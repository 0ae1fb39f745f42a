"""Structured bindings, range-for over classes, `switch`, and long chains of `else if`."""

from ..scalars.writer import FIXED, Value
from .piece import WHOLE, Piece


def action(w: Piece) -> str:
    return w.pick(f"sum = sum * 31 + {w.tag()};", f"sum += {w.integer(0)};", f"x ^= {w.tag()};")


def bindings(w: Piece, fields: list[Value]) -> None:
    source, copy = w.fresh("s"), w.fresh("e")
    types = [one.type for one in fields]
    if w.chance(0.3):
        types = [types[0]] * w.rng.randint(1, 4)
        w.emit(f"{types[0]} {source}[] = {w.items(types)};")
        parts, sources = [f"{source}[{index}]" for index in range(len(types))], [source]
    else:
        w.emit(f"Item {source} = {w.items(types)}, {copy}[2] = {{{source}, MakeItem({w.small()})}};")
        parts = [f"{source}.{one.text}" for one in fields]
        sources = [source, f"{copy}[{w.index(2)}]", f"({w.flag()} ? {source} : {copy}[1])", f"MakeItem({w.small()})"]
    chosen = w.pick(*sources)
    kind = w.pick("auto", "const auto", "const auto&", "auto&&", "auto" if chosen.startswith("Make") else "auto&")
    names = [w.fresh("b") for _ in types]
    declaration = f"{kind} [{', '.join(names)}]"
    heads = [f"if ({declaration} = {chosen}; {w.flag()} || {names[0]})", f"{declaration} = {chosen};"]
    if len(sources) > 1:
        heads.append(f"for ({declaration} : {copy})")
    with w.block(w.pick(*heads)):
        w.emit(f"{w.pick(*parts)} += {w.tag()};")
        if "const" not in kind:
            w.emit(f"{w.change(Value(w.pick(*names), 'int'))};")
        w.put(f"Id<decltype({w.pick('{}', '({})').format(w.pick(*names))})>::value")
        w.put(" + ".join(f"{name} * {position + 1}" for position, name in enumerate(names)))
    w.put(" + ".join(parts + [f"{copy}[1].{one.text}" for one in fields if len(sources) > 1]))


def declare_range(w: Piece) -> None:
    """`Range{n}` gives a few numbers or items."""
    value = w.pick("int operator*() const { return at * 3; }", "int& operator*() { return at; }")
    w.emit(f"struct Cursor {{ int at; {value} void operator++() {{ at += {w.pick(1, 2)}; }} }};")
    end = w.pick("Cursor", "End")
    w.emit("struct End { int at; };")
    w.emit(f"inline bool operator!=(const Cursor& a, const {end}& b) {{ return a.at < b.at; }}")
    start = w.rng.randint(-1, 1)
    if w.chance(0.5):
        methods = f"Cursor begin() const {{ return {{{start}}}; }} {end} end() const {{ return {{n}}; }}"
        w.emit(f"struct Range {{ int n; {methods} }};")
    else:
        w.emit("struct Range { int n; };")
        w.emit(f"inline Cursor begin(Range) {{ return {{{start}}}; }} inline {end} end(Range r) {{ return {{r.n}}; }}")


def switch(w: Piece, in_loop: bool, depth: int = 1) -> None:
    count, step, first = w.pick(3, 5, 12), w.pick(1, 1, 3, 9), w.pick(0, 0, -4, 11)
    type_ = w.pick("int", "int8_t", "int64_t", "Kind")
    labels = [f"case ({type_}){first + index * step}:" for index in w.some(range(count), count // 2, count)]
    labels += ["default:"] * w.chance(0.7)
    w.rng.shuffle(labels)
    value = f"({type_})({first} + {w.below(count)} * {step})"
    with w.block(w.pick(f"switch ({value})", f"switch (auto key = {value})", f"switch (auto key = {value}; key)")):
        for label in labels:
            if depth > 0 and w.chance(0.1):
                with w.block(label):
                    switch(w, in_loop, depth - 1)
                continue
            ends = ["break;", "break;", "", "[[fallthrough]];", f"if ({w.flag()}) break;"] + ["continue;"] * in_loop
            end = w.pick(*ends) if label != labels[-1] else "break;"
            w.emit(f"{label} {w.maybe(action(w), 0.8)} {end}")


def chain(w: Piece, in_loop: bool) -> None:
    count, key = w.pick(4, 8, 20, w.rng.randint(20, 100)), w.fresh("k")
    w.emit(f"int {key} = {w.below(count + 2)};")
    for position, number in enumerate(w.some(range(count), count, count)):
        test = w.pick(*[f"{key} == {number}"] * 4, f"{key} < {number // 4}", f"{key}++ == {number}")
        jump = w.maybe(w.pick(" break;", " continue;"), 0.1 * in_loop)
        w.emit(f"{'else ' * bool(position)}if ({test}) {{ {action(w)}{jump} }}")
    if w.chance(0.6):
        w.emit(f"else {action(w)}")


def write(w: Piece) -> None:
    fields = [Value(w.fresh("m"), w.pick(*WHOLE)) for _ in w.times(1, 4)]
    members = " ".join(f"{one.type} {one.text};" for one in fields)
    items = ", ".join(f"({one.type})(n + {w.tag()})" for one in fields)
    w.emit(f"struct Item {{ {members} }};")
    w.emit(f"inline Item MakeItem(int n) {{ return {{{items}}}; }}")
    w.emit(f"enum {w.maybe('class ')}Kind : {w.pick(*FIXED[::2])} {{}};")
    declare_range(w)
    with w.run():
        w.emit("uint64_t sum = 0;")
        for _ in w.times(1, 2):
            bindings(w, fields)
        for branch in w.some([switch, switch, chain], 1, 2):
            name = w.fresh("e")
            if w.chance(0.3):
                branch(w, False)
            else:
                kind = w.pick("auto", "auto&&", "const long&", "uint8_t")
                with w.block(f"for ({kind} {name} : Range{{2 + {w.index(6)}}})"), w.counting(name):
                    branch(w, True)
                    w.emit(f"sum = sum * 3 + {name};")
            w.put("sum + x")
