"""Packs, folds, recursive templates and template template parameters."""

from collections.abc import Callable

from .piece import NUMBERS, WHOLE, Piece

Use = Callable[[], str]


def numbers(w: Piece, low: int) -> str:
    return ", ".join(f"({w.pick(*WHOLE)}){w.pick(w.small(), w.integer(0))}" for _ in w.times(low, 5))


def fold(w: Piece, pack: str, type_: str, depth: int = 1) -> str:
    """A fold that is valid for an empty pack too."""
    patterns = [
        pack,
        f"({pack} * {w.tag()})",
        f"({pack} + sizeof...({pack}))",
        f"sizeof({type_})",
        f"{type_}({pack} + 99)",
    ]
    pattern = f"({pack} - {fold(w, pack, type_, 0)})" if depth and w.chance(0.2) else w.pick(*patterns)
    symbol, start = w.pick("-", "-", "+", "*", "^", "|", "<", "==", "&&", "||"), w.literal()
    forms = [f"({pattern} {symbol} ... {symbol} {start})", f"({start} {symbol} ... {symbol} {pattern})"]
    if symbol in ("&&", "||") and pattern != pack:  # compilers disagree on `decltype` of a fold that is one name
        forms += [f"({pattern} {symbol} ...)", f"(... {symbol} {pattern})"]
    return w.pick(*forms)


def folding(w: Piece, name: str) -> Use:
    with w.block(f"template <typename... T> uint64_t {name}(T... v)", "return sum; }"):
        w.emit("uint64_t sum = sizeof...(T);")
        for _ in w.times(1, 3):
            items, unary = w.fresh("a"), w.pick("(v - ...)", "(... - v)", "Sum(v + 1 ..., v...)")
            w.emit(
                w.pick(
                    f"sum = sum * 31 + {fold(w, 'v', 'T')};",
                    f"sum += Id<decltype({fold(w, 'v', 'T')})>::value;",
                    w.pick("({}, ...);", "(..., {});").format(f"(sum = sum * {w.tag()} + {w.pick('v', 'v++')})"),
                    f"sum += ((sum += v, v {w.pick('& 1', '> 20')}) {w.pick('&&', '||')} ...);",
                    f"uint64_t {items}[] = {{1, (sum = sum * 3 + v)...}}; sum += {items}[sizeof...(v) / 2];",
                    f"if constexpr (sizeof...(v) > 0) sum += {unary};",
                )
            )
    return lambda: f"{name}({numbers(w, 0)})"


def peeling(w: Piece, name: str) -> Use:
    rest = w.pick("rest...", "+rest...", "(rest + first)...", "T(rest)...")
    step = f"{name}({rest}) {w.pick('* 3 +', '* 5 -', '^')} first + Id<T>::value"
    pack = w.pick("R", "R&&", "const R&")
    head = f"template <typename T, typename... R> constexpr uint64_t {name}(T first, {pack}... rest)"
    if w.chance(0.5):
        w.emit(f"{head} {{ if constexpr (sizeof...(R) == 0) return first; else return {step}; }}")
    else:
        w.emit(
            w.pick("constexpr int @() { return 1; }", "template <typename T> T @(T t) { return t; }").replace("@", name)
        )
        w.emit(f"{head} {{ return {step}; }}")
    return lambda: f"{name}({numbers(w, 1)})"


def values(w: Piece, name: str) -> Use:
    type_ = w.pick("int", "long", "uint8_t", "auto")
    w.emit(f"template <{type_}... I> struct {name}s {{}};")
    grown = w.pick("N, I...", "I..., N", "N * 2, (I + 1)...")
    w.emit(f"template <int N, {type_}... I> struct {name}m : {name}m<N - 1, {grown}> {{}};")
    w.emit(f"template <{type_}... I> struct {name}m<0, I...> {{ using type = {name}s<I...>; }};")
    w.emit(f"template <{type_}... I> auto {name}({name}s<I...>, int n) {{ return n + {fold(w, 'I', 'decltype(I)')}; }}")
    return lambda: f"{name}({name}m<{w.rng.randint(0, 5)}>::type{{}}, {w.small()})"


def lists(w: Piece, name: str) -> Use:
    """Maps and filters a list of types."""
    w.emit(
        f"template <typename... T> struct {name}l {{ static constexpr uint64_t value = (Id<T>::value - ... - 1); }};"
    )
    change = w.pick("T*", "const T", "decltype(+T())", f"{name}l<T, T>", "std::conditional_t<sizeof(T) == 4, T&, char>")
    w.emit(f"template <typename T> using {name}a = {change};")
    head = "template <template <typename> class F, typename Done, typename... T>"
    w.emit(f"{head} struct {name} {{ using type = Done; }};")
    grown = f"L<{w.pick('D..., F<T>', 'F<T>, D...', 'T, F<T>, D...')}>"
    test = w.pick("true", f"(sizeof(T) > {w.pick(1, 2, 4)})", "std::is_signed_v<T>", "sizeof...(R) % 2 == 0")
    w.emit(
        "template <template <typename> class F, template <typename...> class L, "
        "typename... D, typename T, typename... R> "
        f"struct {name}<F, L<D...>, T, R...> : {name}<F, std::conditional_t<{test}, {grown}, L<D...>>, R...> {{}};"
    )
    return lambda: f"{name}<{', '.join([f'{name}a', f'{name}l<>', *w.some(NUMBERS, 0, 4)])}>::type::value"


def bases(w: Piece, name: str) -> Use:
    w.emit(f"template <typename T> struct {name}b {{ T v; long Get(T n) const {{ return v * Id<T>::value + n; }} }};")
    with w.block(f"template <typename... T> struct {name} : {name}b<T>...", "};"):
        w.emit(f"{name}(T... n) : {name}b<T>{{T(n + {w.tag()})}}... {{}}")
        w.emit(f"using {name}b<T>::Get...;")
        w.emit(f"long All() const {{ return ({w.pick('', 'this->')}{name}b<T>::v {w.pick(*'-^+')} ...); }}")

    def use() -> str:
        types = w.some(WHOLE, 1, 3)
        made = f"{name}{w.maybe('<' + ', '.join(types) + '>')}({', '.join(f'({one}){w.small()}' for one in types)})"
        return made + w.pick(".All()", f".Get(({w.pick(*types)})x)")

    return use


def write(w: Piece) -> None:
    uses = [declare(w, w.fresh("P")) for declare in w.some([folding, folding, peeling, values, lists, bases], 2, 3)]
    with w.run():
        for use in uses * 2:
            w.put(use())
