"""Scalar expressions."""

from collections.abc import Callable, Sequence

from .writer import COMPARISONS, EDGES, FIXED, FLOATS, INTEGERS, Value, Writer


class Expressions(Writer):
    """Only `change` has an effect, so the order of operands never matters."""

    def literal(self) -> str:
        rng = self.rng
        if self.chance(0.1):
            return rng.choice(["true", "false", "'a'", r"'\n'", r"'\377'", r"'\x80'", r"'\0'", "u'z'", "U'z'"])
        number = rng.choice(EDGES) if self.chance(0.7) else rng.getrandbits(rng.choice([4, 8, 32, 63]))
        spellings = [str(number), hex(number), f"0X{number:X}", f"0{number:o}", bin(number)]
        digits = rng.choice([*spellings, f"{number:,}".replace(",", "'")])
        return digits + rng.choice(["", "", "", "", "u", "U", "l", "LL", "ul", "ULL", "llu"])

    def readable(self, is_float: bool) -> str | None:
        if self.arrays and self.chance(0.15):
            array = self.rng.choice(self.arrays)
            if (array.type in FLOATS) == is_float:
                return f"{array.text}[{self.integer(0)} & 3]"
        found = [value.text for value in self.values if (value.type in FLOATS) == is_float]
        return self.rng.choice(found) if found and self.chance(0.8) else None

    def cast(self, to: str, operand: str) -> str:
        forms = [f"(({to})({operand}))", f"static_cast<{to}>({operand})"]
        is_ambiguous = operand.lstrip("(").partition("(")[0] in (*INTEGERS, *FLOATS)  # `(int(long(v)))` is a type
        return self.rng.choice(forms if " " in to or is_ambiguous else [*forms, f"({to}({operand}))"])

    def whole(self, to: str, depth: int) -> str:
        bits = int(to.removesuffix("_t").removeprefix("u").removeprefix("int"))
        low, high = (-1, 2**bits) if to.startswith("u") else (-(2 ** (bits - 1)), 2 ** (bits - 1))
        return f"Whole<{to}>({self.real(depth)}, {low}.0, {high}.0)"

    def count(self, depth: int, mask: int = 31) -> str:
        return str(self.rng.randint(0, mask)) if self.chance(0.5) else f"(({self.integer(depth)}) & {mask})"

    def pure_call(self, is_float: bool, depth: int) -> str | None:
        found = [one for one in self.functions if one.is_pure and (one.returns in FLOATS) == is_float]
        if not found:
            return None
        function = self.rng.choice(found)
        given = function.parameters[: self.rng.randint(function.required, len(function.parameters))]
        return f"{function.name}({', '.join(self.fitting(one, depth) for one in given)})"

    def integer(self, depth: int) -> str:
        rng = self.rng
        if depth <= 0:
            return self.readable(False) or self.literal()

        def sub() -> str:
            return self.integer(rng.randint(0, depth - 1))

        def number() -> str:
            return self.number(depth - 1)

        def chain() -> str:  # without parentheses, for precedence
            operators = ["+", "-", "*", "&", "|", "^", "&&", "||", *COMPARISONS]
            return f"({sub()} {rng.choice(operators)} {sub()} {rng.choice(operators)} {sub()})"

        forms: list[Callable[[], str]] = [
            *[lambda: f"({sub()} {rng.choice('+-*&|^')} {sub()})"] * 5,
            *[lambda: self.cast(rng.choice(INTEGERS), sub())] * 2,
            chain,
            lambda: f"({sub()} {rng.choice('/%')} Divisor(+{sub()}))",
            lambda: f"({sub()} {rng.choice('/%')} {rng.choice(['2', '3', '-7', '8u', '32', '10L', '64ul'])})",
            lambda: f"({sub()} {rng.choice(['<<', '>>'])} {self.count(depth - 1)})",
            lambda: f"(({rng.choice(FIXED[6:])}){sub()} {rng.choice(['<<', '>>'])} {self.count(depth - 1, 63)})",
            lambda: f"({rng.choice('-~!+')}{sub()})",
            lambda: f"({number()} {rng.choice(COMPARISONS)} {number()})",
            lambda: f"({number()} {rng.choice(['&&', '||'])} {number()})",
            lambda: f"({number()} ? {sub()} : {sub()})",
            lambda: self.whole(rng.choice(FIXED), depth - 1),
            lambda: f"{rng.choice(['sizeof', 'Which'])}({number()})",
            lambda: f"{rng.choice(['MIX', 'FIRST', 'Sum'])}({sub()}, {sub()})",
            lambda: f"(BARE({sub()}, {sub()}) * PASTE({rng.randint(1, 9)}, {rng.choice(['0', 'u', 'L'])}))",
            lambda: self.pure_call(False, depth - 1) or sub(),
            lambda: f"{rng.choice(self.objects)[0]}.Get()" if self.objects else sub(),
        ]
        return rng.choice(forms)()

    def real(self, depth: int) -> str:
        rng = self.rng
        if depth <= 0:
            digits = rng.choice(["0.1", "1.5", "2.", ".25", "1e3", "3E-2", "0x1.8p4", "16777217.0", "4294967296.5"])
            return self.readable(True) or digits + rng.choice(["", "f", "F"])
        depth -= 1
        forms: list[Callable[[], str]] = [
            lambda: f"({self.real(depth)} {rng.choice('+-*')} {self.number(depth)})",
            lambda: f"({self.number(depth)} {rng.choice('+-*')} {self.real(depth)})",
            lambda: f"({self.number(depth)} / Divisor({self.real(depth)}))",
            lambda: f"(-{self.real(depth)})",
            lambda: f"({self.integer(depth)} ? {self.number(depth)} : {self.real(depth)})",
            lambda: self.cast(rng.choice(FLOATS), self.number(depth)),
            lambda: self.pure_call(True, depth) or self.real(0),
        ]
        return rng.choice(forms)()

    def number(self, depth: int) -> str:
        return self.real(depth) if self.chance(0.2) else self.integer(depth)

    def fitting(self, to: str, depth: int = 2) -> str:
        """An expression whose implicit conversion to a type is defined."""
        return self.number(depth) if to in (*FLOATS, "bool") else self.integer(depth)

    def items(self, types: Sequence[str]) -> str:
        return "{" + ", ".join(self.cast(one, self.fitting(one, 1)) for one in types) + "}"

    def condition(self) -> str:
        bit = f"({self.integer(1)} >> {self.rng.randint(0, 3)}) & 1"
        return self.rng.choice([bit, f"{self.integer(1)} {self.rng.choice(COMPARISONS)} {self.number(1)}"])

    def change(self, target: Value) -> str:
        rng = self.rng
        if target.type in FLOATS:
            return f"{target.text} {rng.choice(['=', '+=', '-=', '*='])} {self.number(2)}"
        forms = [f"{target.text} {rng.choice(['', '+', '-', '*', '&', '|', '^'])}= {self.integer(2)}"] * 4
        forms.append(f"{target.text} {rng.choice('/%')}= Divisor(+{self.integer(1)})")
        forms.append(f"{target.text} {rng.choice(['<<', '>>'])}= {self.count(1)}")
        if target.type != "bool":
            forms.append(rng.choice(["++{}", "--{}", "{}++", "{}--"]).format(target.text))
        return rng.choice(forms)
