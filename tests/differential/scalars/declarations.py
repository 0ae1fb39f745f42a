"""The constants, structs and functions that scalar statements use."""

from .statements import Statements
from .writer import FIXED, Function, Record, Value


class Declarations(Statements):
    def constants(self) -> None:
        rng, name, type_ = self.rng, self.fresh("E"), self.rng.choice(FIXED)
        self.emit(f"enum {name}{rng.choice(['', ' : ' + type_])} {{ {name}a = {rng.randint(0, 100)}, {name}b }};")
        self.emit(f"enum class {name}s : {type_} {{ A = ({type_}){self.literal()}, B = 5, C }};")
        self.emit(f"template <typename T, int N = 3> struct {name}t {{ static constexpr T K = T(N * 77); }};")
        texts = [f"+{name}b", f"({type_}){name}s::{rng.choice('AC')}", f"{name}t<{type_}{rng.choice(['', ', -9'])}>::K"]
        self.values += [Value(f"({text})", "int", False) for text in texts]

    def record(self) -> None:
        name = self.fresh("S")
        fields = [Value(self.fresh("m"), self.any_type()) for _ in range(self.rng.randint(1, 3))]
        arguments = [field.type for field in fields]
        with self.block(f"struct {name}", "};"):
            outer = self.values[:]
            initializers = []
            for field in fields:  # each sees only the members before it
                self.emit(f"{field.type} {field.text} = {self.fitting(field.type, 1)};")
                initializers.append(self.fitting(field.type, 1))
                self.values.append(field)
            if self.chance(0.5):
                first, arguments = fields[0], arguments[:1]
                parameter = self.pick(first.text, "given")
                initializers[0] = parameter
                entries = [f"{field.text}({value})" for field, value in zip(fields, initializers, strict=True)]
                self.rng.shuffle(entries)
                self.emit(f"constexpr {name}({first.type} {parameter}) : {', '.join(entries)} {{}}")
            else:
                arguments = arguments[: self.rng.randint(0, len(arguments))]
            self.emit(f"constexpr auto Get() const {{ return {self.integer(2)}; }}")
            self.values = [*outer, *fields, Value("by", "int")]
            self.emit(f"constexpr {name}& Bump(int by) {{ {self.change(self.rng.choice(fields))}; return *this; }}")
        self.records.append(Record(name, fields, arguments))

    def function(self, is_pure: bool) -> None:
        rng, name = self.rng, self.fresh("F")
        self.is_pure, self.returns = is_pure, self.any_type()
        types = [self.any_type() for _ in range(rng.randint(1, 3))]
        if not is_pure:
            types = [one + rng.choice(["", "&", "&", "*"]) for one in (*types, types[0])]
            types.append(rng.choice(self.records).name + rng.choice(["", "&"]))
        names = [self.fresh("p") for _ in types]
        parameters = [f"{type_} {parameter}" for type_, parameter in zip(types, names, strict=True)]
        has_default = is_pure and self.chance(0.5)
        if has_default:
            parameters[-1] += f" = {self.integer(1)}"
        if is_pure:
            head = f"constexpr {self.returns} {name}({', '.join(parameters)})"
        else:
            head = f"__aicore__ inline {self.returns} {name}(__gm__ uint64_t* out, {', '.join(parameters)})"
        with self.block(head, lambda: f"return {'sum + ' * is_pure}{self.integer(2)}; }}"):
            for type_, parameter in zip(types, names, strict=True):
                base = type_.rstrip("&*")
                record = next((record for record in self.records if record.name == base), None)
                if record:
                    self.add_object(parameter, record)
                else:
                    self.values.append(Value(f"(*{parameter})" if type_.endswith("*") else parameter, base))
            if is_pure:
                self.emit("uint64_t sum = 0;")
            self.body(3)
        self.functions.append(Function(name, self.returns, types, len(types) - has_default, is_pure))
        if is_pure:  # `const` is folded like `constexpr`, and g++ also lets it overflow
            constant = Value(self.fresh("K"), self.returns, False)
            self.emit(f"const {constant.type} {constant.text} = {name}({', '.join(self.literal() for _ in types)});")
            self.values.append(constant)
        self.is_pure = False
