"""Scalar statements."""

from collections.abc import Callable, Sequence

from ..case import SLOTS
from .expressions import Expressions
from .writer import FIXED, FLOATS, INTEGERS, Record, Value


class Statements(Expressions):
    def put(self, expression: str) -> None:
        """Makes a result count. A pure function has no `out`, and folds it into `sum`."""
        if self.is_pure:
            self.emit(f"{{ uint64_t part = Which({expression}); sum = sum * 3 + part; }}")
        else:
            self.slot = (self.slot + 1) % SLOTS
            self.emit(f"Put(out, {self.slot}, {expression});")

    def declare(self, type_: str) -> Value:
        value = Value(self.fresh("v"), type_, not self.chance(0.1))
        initial = self.fitting(type_)
        cast = self.cast(type_, initial)
        form = self.rng.choice([f"{type_} @ = {initial};", f"{type_} @{{{cast}}};", f"auto @ = {cast};"])
        self.emit(form.replace("@", value.text))
        self.values.append(value)
        return value

    def variable(self, types: Sequence[str]) -> Value:
        """A variable of one of some types that may be written. It is declared if need be."""
        found = [value for value in self.values if value.is_mutable and value.type in types]
        return self.rng.choice(found) if found else self.declare(self.rng.choice(types))

    def declare_array(self) -> None:
        array = Value(self.fresh("a"), self.any_type())
        self.emit(f"{array.type} {array.text}[4] = {self.items([array.type] * self.rng.randint(0, 4))};")
        self.arrays.append(array)
        self.values.append(Value(f"{array.text}[{self.rng.randint(0, 3)}]", array.type))

    def declare_object(self, record: Record) -> str:
        name = self.fresh("s")
        alike = [other for other, its in self.objects if its is record]
        source = self.rng.choice(alike) if alike and self.chance(0.4) else self.items(record.arguments)
        self.emit(f"{record.name} {name} = {source};")
        self.add_object(name, record)
        return name

    def add_object(self, name: str, record: Record) -> None:
        self.objects.append((name, record))
        self.values += [Value(f"{name}.{field.text}", field.type) for field in record.fields]

    def object_of(self, record: Record) -> str:
        alike = [name for name, its in self.objects if its is record]
        return self.rng.choice(alike) if alike and self.chance(0.8) else self.declare_object(record)

    def alias(self) -> None:
        target, name = self.variable([self.any_type()]), self.fresh("r")
        other = self.variable([target.type]).text
        forms = [
            (f"{target.type}& {name} = {target.text};", Value(name, target.type)),
            (f"const auto& {name} = {target.text};", Value(name, target.type, False)),
            (f"const double& {name} = {target.text};", Value(name, "double", False)),
            (f"auto* {name} = &{target.text};", Value(f"(*{name})", target.type)),
            (f"Swap({target.text}, {other});", target),
        ]
        line, value = self.rng.choice(forms)
        self.emit(line)
        self.values.append(value)

    def assign(self) -> None:
        target = self.variable([*INTEGERS, *FLOATS])
        if self.arrays and self.chance(0.2):
            array = self.rng.choice(self.arrays)
            index = self.fresh("n")
            self.emit(f"int {index} = {self.integer(1)} & 3;")
            target = Value(f"{array.text}[{index}]", array.type)
        self.emit(f"{self.change(target)};")

    def effects(self) -> None:
        a, b = (self.change(self.variable(INTEGERS)) for _ in range(2))
        test = self.condition()
        forms = [f"({test}) && ({a})", f"({test}) || ({a})", f"({a}) && ({b})", f"({test}) ? ({a}) : ({b})"]
        self.put(self.rng.choice([*forms, f"(({a}), ({b}))", f"({a})"]))

    def use_object(self) -> None:
        record = self.rng.choice(self.records)
        a, b, c = (self.object_of(record) for _ in range(3))
        field, argument = self.rng.choice(record.fields), self.integer(1)
        forms = [
            f"{a} = {b};",
            f"{a} = {self.items(record.arguments)};",
            f"{a} = ({self.condition()}) ? {b} : {c};",
            f"Swap({a}, {b});",
            f"{a}.Bump({argument}).Bump({b}.{record.fields[0].text} != 0);",
            f"(({self.condition()}) ? {a} : {b}).{field.text} = {argument};",
            f"(({self.condition()}) ? {a} : ({self.condition()}) ? {b} : {c}).{field.text} = {argument};",
            f"static_cast<{record.name}>({a}).Bump({argument});",
        ]
        self.emit(self.rng.choice(forms))

    def sequenced(self) -> None:
        """Effects whose order C++17 fixes, and the length of an array."""
        counter, array = self.fresh("n"), self.fresh("a")
        forms = [
            f"int {array}[4] = {{{counter}++, {counter}++, {counter}--, {counter} + 1}};",
            f"int {array}[4] = {{{counter}, {counter} += 2, ++{counter}}};",
            f"int {array}[4] = {{}}; {array}[{counter}] = {counter}++ + 5;",
            f"int {array}_[][2] = {{1, 2, 3, 4}}; int {array}[4] = {{sizeof({array}_)}};",
        ]
        self.emit(f"int {counter} = {self.integer(1)} & 1; {self.rng.choice(forms)}")
        self.arrays.append(Value(array, "int"))
        self.put(f"{array}[0] + {array}[1] * 10 + {array}[2] * 100")

    def call(self) -> None:
        found = [function for function in self.functions if not function.is_pure]
        if self.is_pure or not found:
            return
        function, arguments = self.rng.choice(found), ["out"]
        for parameter in function.parameters:
            base = parameter.rstrip("&*")
            record = next((record for record in self.records if record.name == base), None)
            if record:
                arguments.append(self.object_of(record))
            elif parameter == base:
                arguments.append(self.fitting(base))
            else:
                arguments.append("&" * parameter.endswith("*") + self.variable([base]).text)
        self.put(f"{function.name}({', '.join(arguments)})")

    def branch(self) -> None:
        with self.block(f"if ({self.condition()})"):
            self.body()
        if self.chance(0.4):
            with self.block(self.rng.choice(["else", f"else if ({self.condition()})"])):
                self.body()

    def loop(self) -> None:
        name, type_ = self.fresh("i"), self.rng.choice(FIXED)
        bound, tail = self.count(1, 3), "}"
        heads = [
            f"for ({type_} {name} = 0, {name}n = {bound}; {name} < {name}n; {name} += {self.rng.randint(1, 2)})",
            f"for ({type_} {name} = 0; {name} < 4 && {name} <= {bound}; ++{name})",
            f"for ({type_} {name} = {bound}; {name}-- > 0;)",
            f"{type_} {name} = {bound}; while ({name}--)",
            f"{type_} {name} = 0; do",
        ]
        head, counter = self.rng.choice(heads), Value(name, type_, False)
        if head.endswith("do"):
            tail = self.rng.choice([f"}} while (++{name} < {bound});", "} while (0);"])
        elif self.arrays and self.chance(0.2):
            array = self.rng.choice(self.arrays)
            head, counter = f"for (auto{self.rng.choice(['', '&'])} {name} : {array.text})", Value(name, array.type)
        self.loops += 1
        with self.block(head, tail):
            self.values.append(counter)
            self.body()
        self.loops -= 1

    def switch(self) -> None:
        labels = [f"case {number}:" for number in self.rng.sample(range(-1, 4), 3)] + ["default:"] * self.chance(0.7)
        self.rng.shuffle(labels)
        with self.block(f"switch ((int8_t){self.integer(1)} % 4)"):
            for label in labels:
                with self.block(label, lambda: self.rng.choice(["}", "} break;"])):
                    self.body()

    def jump(self) -> None:
        jumps = ["break;", "continue;"] * 2 if self.loops else []
        if self.returns:
            jumps.append("return;" if self.returns == "void" else f"return {self.fitting(self.returns, 1)};")
        if jumps and self.depth > 1 and self.chance(0.15):
            self.emit(self.rng.choice(jumps))
        elif jumps and (self.depth > 1 or self.returns != "void"):
            self.emit(f"if ({self.condition()}) {self.rng.choice(jumps)}")

    def closure(self) -> None:
        if self.is_pure:
            return
        name, parameter = self.fresh("l"), Value(self.fresh("p"), self.any_type())
        returns = self.any_type()
        outer, self.returns, self.loops = (self.returns, self.loops), returns, 0
        head = f"auto {name} = [&]({parameter.type} {parameter.text}) -> {returns}"
        with self.block(head, lambda: f"return {self.fitting(returns)}; }};"):
            self.values.append(parameter)
            self.body()
        self.returns, self.loops = outer
        for _ in range(2):
            self.assign()
            self.put(f"{name}({self.fitting(parameter.type)})")

    def body(self, statements: int = 3) -> None:
        simple: list[Callable[[], object]] = [
            *[self.assign] * 4,
            *[lambda: self.put(self.number(3))] * 3,
            *[lambda: self.declare(self.any_type()), self.effects, self.jump, self.call, self.use_object] * 2,
            self.declare_array,
            self.alias,
            self.sequenced,
        ]
        nested: list[Callable[[], object]] = [*[self.branch, self.loop] * 3, self.switch, self.closure]
        for _ in range(self.rng.randint((statements + 1) // 2, statements)):
            self.rng.choice(simple + nested if self.depth < 3 else simple)()
