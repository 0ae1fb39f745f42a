"""The layout of structs and unions, bit fields, and whole structs in GM.

Only named numbers are read, so padding is never seen. The first member of a union covers all the others.
"""

from dataclasses import dataclass, field, replace

from ..case import INPUTS
from .piece import Piece

SIZES = {"char": 1, "int8_t": 1, "uint8_t": 1, "int16_t": 2, "uint16_t": 2, "int32_t": 4, "uint32_t": 4}
SIZES |= {"int64_t": 8, "uint64_t": 8, "float": 4, "double": 8}
REALS = ("float", "double")


@dataclass(frozen=True)
class Leaf:
    path: str
    type: str
    is_bit_field: bool = False


@dataclass
class Layout:
    name: str
    leaves: list[Leaf] = field(default_factory=list)
    ancestors: list[str] = field(default_factory=list)
    size: int = 0  # at least the real one, and likewise `align`
    align: int = 1
    is_plain: bool = True  # no bases, constructors or initializers, at any depth
    has_constructor: bool = False

    def grow(self, size: int, align: int) -> None:
        self.size += size + align - 1
        self.align = max(self.align, align)

    def hold(self, part: "Layout", prefix: str, count: int = 1) -> None:
        self.leaves += [replace(leaf, path=prefix + leaf.path) for leaf in part.leaves]
        self.grow(part.size * count, part.align)
        self.is_plain &= part.is_plain
        self.has_constructor |= part.has_constructor


def number(w: Piece, layout: Layout, can_align: bool) -> str:
    name, type_, length = w.fresh("m"), w.pick(*SIZES), w.pick(0, 0, 0, 0, 2, 3)
    align, before, after = SIZES[type_], "", ""
    if can_align and w.chance(0.15):
        align = max(align, w.pick(2, 4, 8, 16))
        before, after = w.pick((f"alignas({align}) ", ""), ("", f" __attribute__((aligned({align})))"))
    elif can_align and w.chance(0.07):
        after = " __attribute__((packed))"
    layout.leaves.append(Leaf(f"{name}[{w.rng.randrange(length)}]" if length else name, type_))
    layout.grow(SIZES[type_] * (length or 1), align)
    return f"{before}{type_} {name}{f'[{length}]' if length else ''}{after};"


def bit_fields(w: Piece, layout: Layout) -> str:
    types = w.some([type_ for type_ in SIZES if type_ not in REALS], 1, 2)
    texts: list[str] = []
    for _ in w.times(1, 3):
        name, type_ = w.fresh("b"), w.pick(*types)
        width = w.rng.randint(1, w.pick(7, SIZES[type_] * 8))
        layout.grow(SIZES[type_], SIZES[type_])
        if w.chance(0.1):
            type_, width = "bool", 1
        elif texts and w.chance(0.2):
            texts.append(f"{type_} : {w.pick(0, width)};")
            continue
        layout.leaves.append(Leaf(name, type_, True))
        texts.append(f"{type_} {name} : {width};")
    return " ".join(texts)


def union(w: Piece, layout: Layout) -> str:
    whole, texts, size = Layout(""), [], 1
    for _ in w.times(1, 3):
        part = Layout("")
        if w.chance(0.3):
            name, inner = w.fresh("s"), Layout("")
            first = bit_fields(w, inner) if w.chance(0.6) else number(w, inner, False)
            texts.append(f"struct {{ {first} {number(w, inner, False)} }} {name};")
            part.hold(inner, f"{name}.")
        else:
            texts.append(number(w, part, False))
        size = max(size, part.size)
        whole.leaves += part.leaves
    cover, name = w.fresh("m"), w.maybe(w.fresh("u"))
    whole.leaves += [Leaf(f"{cover}[{index}]", "uint8_t") for index in w.some(range(min(size, 8)), 1, 2)]
    whole.size, whole.align = size + 7, 8
    layout.hold(whole, f"{name}." if name else "")
    return f"union {{ uint8_t {cover}[{size}]; {' '.join(texts)} }} {name};"


def declare(w: Piece, earlier: list[Layout]) -> Layout:
    layout = Layout(w.fresh("T"))
    small = [other for other in earlier if other.size <= 120]
    pack, is_packed = w.pick(0, 0, 0, 0, 0, 1, 2, 4, 8), w.chance(0.15)
    bases = []
    for base in [] if is_packed else w.some(small, 0, 2):
        if pack and not base.leaves and base.align > 1:  # compilers disagree on whether it is packed
            continue
        if not {base.name, *base.ancestors} & set(layout.ancestors):
            bases.append(base.name)
            layout.ancestors += [base.name, *base.ancestors]
            layout.hold(base, "")
            layout.is_plain = False
    members = []
    for _ in range(w.pick(0, 1, 2, 2, 3, 4) if earlier else w.pick(0, 2, 2)):
        # Compilers disagree on whether `packed` reaches a member that is not plain.
        parts = [other for other in small if other.is_plain or not is_packed]
        kind = w.rng.randrange(9)
        if kind < 2:
            members.append(bit_fields(w, layout))
        elif kind == 2:
            members.append(union(w, layout))
        elif kind == 3 and parts:
            name, part, is_array = w.fresh("m"), w.pick(*parts), w.chance(0.3)
            members.append(f"{part.name} {name}{'[2]' * is_array};")
            layout.hold(part, f"{name}{'[1]' * is_array}.", 1 + is_array)
        else:
            members.append(number(w, layout, True))
    if w.chance(0.25):  # either lets a derived class use the tail padding
        layout.is_plain = False
        if w.chance(0.5):
            layout.has_constructor = True
            members.append(f"{layout.name}() {{}}")
        else:
            layout.leaves.append(Leaf(w.fresh("m"), "char"))
            layout.grow(1, 1)
            members.append(f"char {layout.leaves[-1].path} = {w.rng.randrange(100)};")
    attribute = "__attribute__((packed)) " * is_packed
    if not is_packed and w.chance(0.12):
        layout.align = max(layout.align, w.pick(4, 8, 16, 32))
        attribute = f"alignas({layout.align}) "
    layout.size += layout.align
    if pack:
        w.lines.append(f"#pragma pack(push, {pack})")
    with w.block(f"struct {attribute}{layout.name}{' : ' * bool(bases)}{', '.join(bases)}", "};"):
        for member in members:
            w.emit(member)
    if pack:
        w.lines.append("#pragma pack(pop)")
    return layout


def change(w: Piece, owner: str, leaf: Leaf) -> None:
    target = owner + leaf.path
    if leaf.type in REALS:  # no arithmetic, since a union could show the bits of a NaN
        w.emit(f"{target} = {w.integer(1)};")
    elif leaf.type == "bool" or w.chance(0.7):
        w.emit(f"{target} {w.pick('=', '=', '+=', '-=', '^=', '|=')} {w.integer(1)};")
    else:
        w.put(w.pick(f"{target}++", f"--{target}", f"({target} = {w.integer(0)})", f"({target} += {w.integer(0)})"))


def use(w: Piece, layout: Layout) -> None:
    type_, room = layout.name, min(3, INPUTS * 8 // layout.size)
    source = f"((__gm__ {type_}*)in)[{w.index(room)}]"
    w.emit(f"{type_} local{'{}' if not layout.has_constructor and w.chance(0.3) else ' = ' + source};")
    w.steps(lambda: change(w, "local.", w.pick(*layout.leaves)), 1, 4, 1)
    owners = ["local.", f"{source}."]
    if w.chance(0.6):
        w.emit(f"__gm__ {type_}* stored = (__gm__ {type_}*)scratch + {w.index(room)}; *stored = local;")
        w.steps(lambda: change(w, "stored->", w.pick(*layout.leaves)), 0, 2, 0)
        w.emit(f"{type_} back = *stored;")
        owners = ["stored->", "back."]
        for leaf in w.some([leaf for leaf in layout.leaves if not leaf.is_bit_field], 1, 1):
            w.put(f"((__gm__ uint8_t*)stored)[offsetof({type_}, {leaf.path})]")
    for leaf in w.some(layout.leaves, 5, 8):
        text = w.pick(owners[0], *owners) + leaf.path
        w.put(w.pick(text, f"+{text}", f"{text} - 1 < 0") if leaf.is_bit_field else text)


def write(w: Piece) -> None:
    layouts: list[Layout] = []
    for _ in w.times(3, 5):
        layouts.append(declare(w, layouts))
    with w.run():
        for layout in layouts:
            w.put(f"sizeof({layout.name}) * 256 + alignof({layout.name})")
            for leaf in w.some([leaf for leaf in layout.leaves if not leaf.is_bit_field], 1, 2):
                w.put(f"offsetof({layout.name}, {leaf.path})")
        usable = [layout for layout in layouts if layout.leaves and layout.size <= INPUTS * 8]
        if usable:
            use(w, w.pick(*usable[-2:]))
