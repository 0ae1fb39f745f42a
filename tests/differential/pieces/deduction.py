"""Detection of what a type can do, and deduction of a class's arguments."""

from .piece import NUMBERS, Piece

# Members that a class may have, each with expressions that ask about it.
SUBJECTS = [
    (
        ["using type = int;", "using type = void;", "struct type {};", "int type;"],
        ["Any<typename T::type>()", "T::type"],
    ),
    (
        ["int m;", "const char m = 1;", "static constexpr long m = 2;", "int m[2];", "enum { m };"],
        ["Any<T>().m", "Any<T&>().m = 1", "Any<T&>().m[0]", "&Any<T&>().m"],
    ),
    (
        ["int f();", "long f(int) const;", "static char f(int = 0);", "int& f(...) &&;", "void f(int) = delete;"],
        ["Any<T>().f()", "Any<T&>().f(1)", "Any<const T&>().f(0.5)", "Any<T>().f(1) + 1u"],
    ),
    (
        ["template <typename U> U g(U);", "template <int N> short g(int);", "template <typename U = char> U* g();"],
        ["Any<T>().g(1L)", "Any<T>().template g<int>(1)", "Any<T>().template g<2>(1)", "Any<T>().g()"],
    ),
    (
        ["int operator[](int) const;", "operator long() const;", "explicit operator bool();", "char operator+(int);"],
        ["Any<T>()[1]", "Any<T>() + 1", "!Any<T>()", "Any<T&>()++", "static_cast<int>(Any<T>())", "*Any<T>()"],
    ),
    (
        ["@(int);", "explicit @(long);", "@() = delete;", "@(const @&) = delete;", "@(int, int = 0);"],
        ["T()", "T(1)", "T(1, 2)", "T(Any<T&>())", "Any<T&>() = 1"],
    ),
]


def detector(w: Piece, expression: str) -> str:
    """Declares a way to ask whether an expression is valid, and gives its use with `@` for the type."""
    name, found = w.fresh("Has"), f"Id<decltype({expression})>::value"
    kind = w.rng.randrange(4)
    if kind == 0:
        void = w.pick(f"std::void_t<decltype({expression})>", f"decltype(void({expression}))")
        w.emit(f"template <typename T, typename = void> struct {name} : Code<0> {{}};")
        w.emit(f"template <typename T> struct {name}<T, {void}> : Code<{found}> {{}};")
        return f"{name}<@>::value"
    if kind == 1:
        w.emit(f"template <typename T> using {name}t = decltype({expression});")
        w.emit(f"template <typename, template <typename> class, typename> constexpr uint64_t {name} = 0;")
        head = "template <template <typename> class F, typename T>"
        w.emit(f"{head} constexpr uint64_t {name}<std::void_t<F<T>>, F, T> = Id<F<T>>::value;")
        return f"{name}<void, {name}t, @>"
    if kind == 2:
        w.emit(f"template <typename T, typename R = decltype({expression})> char (&{name}(int))[2];")
        w.emit(f"template <typename T> char {name}(...);")
        return f"sizeof({name}<@>(0))"
    w.emit(f"template <typename T> std::enable_if_t<({found} > 0x18), int> {name}(int) {{ return 2; }}")
    w.emit(f"template <typename T> int {name}(...) {{ return 1; }}")
    return f"{name}<@>(0)"


def detection(w: Piece) -> None:
    subjects, types = w.some(SUBJECTS, 2, 3), [w.pick("int", "double", "char*")]
    for _ in w.times(2, 3):
        name = w.fresh("S")
        base = f" : {w.pick('', '', 'private ')}{types[-1]}" if len(types) > 1 and w.chance(0.3) else ""
        with w.block(f"struct {name}{base}", "};"):
            for members, _questions in subjects:
                if w.chance(0.8):
                    w.emit(f"{w.pick(*['public'] * 5, 'private')}: {w.pick(*members).replace('@', name)}")
        types.append(name)
    uses = [detector(w, w.pick(*questions)) for _, questions in subjects]
    with w.run():
        for use in uses:
            for type_ in types:
                w.put(use.replace("@", type_))


def class_arguments(w: Piece) -> None:
    """Constructors differ in arity, since two others could become the same for some argument."""
    forms = ["@", "@", "const @&", "@&", "@*", "Wrap<@>"]
    w.emit("template <typename T> struct Wrap { T v; };")
    w.emit(f"template <typename T> Wrap(T) -> Wrap<{w.pick('T', 'T', 'const T')}>;")
    with w.block(f"template <typename T, typename U = {w.pick('T', 'int', 'T*')}> struct Deduced", "};"):
        w.emit("int tag;")
        for names in (["T"], ["T", w.pick("T", "U", "U", "long")]):
            parameters = ", ".join(w.pick(*forms).replace("@", name) for name in names)
            w.emit(f"{w.maybe('explicit ', 0.2)}Deduced({parameters}) : tag({w.tag()}) {{}}")
        w.emit("Deduced(T, const U&, int n) : tag(n) {}")
    for parameters in w.some(["T", "T*", "T&&", "const T&", "T, T", "T, int", "Wrap<T>", "T&, const T&"], 0, 2):
        arguments = w.pick("T", "T, char", "long, T", "std::decay_t<T>").replace("T", "std::decay_t<T>")
        w.emit(f"template <typename T> Deduced({parameters}) -> Deduced<{arguments}>;")
    if w.chance(0.3):
        w.emit(f"Deduced({w.pick(*NUMBERS)}) -> Deduced<{w.pick(*NUMBERS)}>;")
    made = "Deduced(static_cast<A&&>(a)...)"
    result = f"Id<decltype({made})>::value + {made}.tag"
    head = "template <typename... A, typename = decltype(Deduced(Any<A>()...))>"
    w.emit(f"{head} auto Try(int, A&&... a) {{ return {result}; }}")
    w.emit("template <typename... A> int Try(long, A&&...) { return -1; }")
    with w.run():
        names = []
        for type_ in w.some(NUMBERS, 2, 2):
            names.append(w.fresh("v"))
            w.emit(f"{w.maybe('const ', 0.3)}{type_} {names[-1]} = {w.small()};")

        def argument() -> str:
            return w.pick("@", "@", "@", "+@", "&@", "Wrap{@}").replace("@", w.pick(*names))

        for _ in w.times(3, 6):
            w.put(f"Try(0, {', '.join(argument() for _ in w.times(1, 2))})")
        start = w.pick("({})", "{{{}}}", " = {{{}}}").format(f"{argument()}, {argument()}, {w.small()}")
        w.emit(f"Deduced object{start};")
        w.put("Id<decltype(object)>::value + object.tag")


def write(w: Piece) -> None:
    w.pick(detection, class_arguments)(w)
