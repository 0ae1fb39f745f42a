"""What the pieces share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..case import BUFFERS
from ..scalars.declarations import Declarations
from ..scalars.writer import FIXED, Value

# No two of these are the same type.
WHOLE = ["char", "signed char", "unsigned char", "char16_t", "char32_t", "short", "unsigned short", "int", "unsigned"]
WHOLE += ["long", "unsigned long", "long long", "unsigned long long"]
NUMBERS = [*WHOLE, "bool", "int", "float", "double"]
SYNONYMS = {
    "signed char": ["int8_t"],
    "unsigned char": ["uint8_t"],
    "short": ["int16_t", "short int"],
    "unsigned short": ["uint16_t"],
    "int": ["int32_t", "signed"],
    "unsigned": ["uint32_t", "unsigned int"],
    "long": ["int64_t", "long int"],
    "unsigned long": ["uint64_t", "size_t", "long unsigned"],
}


class Piece(Declarations):
    """Run-time choices come from a variable `bits`, and from the counters of the loops around them."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.counters: list[str] = []

    @contextmanager
    def run(self) -> Iterator[None]:
        with self.block(f"__aicore__ inline void Run({BUFFERS}, uint64_t bits, int x)"):
            self.values += [Value("bits", "uint64_t", False), Value("x", "int")]
            yield

    def tag(self) -> int:
        """A number that shows which declaration was chosen."""
        self.names += 1
        return self.names

    def spelling(self, type_: str) -> str:
        return self.pick(type_, *SYNONYMS.get(type_, []))

    def below(self, bound: int) -> str:
        """An `int` from 0 up to a bound."""
        counter = f" + {self.pick(*self.counters)}" if self.counters and self.chance(0.7) else ""
        return f"int(((bits >> {self.rng.randrange(48)}){counter}) % {bound})"

    def index(self, length: int) -> str:
        return self.below(length) if self.chance(0.75) else str(self.rng.randrange(length))

    def small(self) -> str:
        """A number that every arithmetic type but `bool` holds."""
        return self.index(100)

    def flag(self) -> str:
        return f"{self.below(self.pick(2, 2, 3))} {self.pick('==', '!=')} 0"

    @contextmanager
    def counting(self, counter: str) -> Iterator[None]:
        self.counters.append(counter)
        yield
        self.counters.pop()

    @contextmanager
    def repeat(self, most: int = 4) -> Iterator[None]:
        """A loop of a few rounds."""
        name, bound = self.fresh("i"), f"1 + {self.index(most)}"
        with self.block(f"for ({self.pick(*FIXED)} {name} = 0; {name} < {bound}; ++{name})"), self.counting(name):
            yield

    def steps(self, step: Callable[[], object], low: int, high: int, depth: int = 2) -> None:
        """Some steps, of which a few are under run-time branches and loops."""
        for _ in self.times(low, high):
            if depth == 0 or self.chance(0.7):
                step()
            elif self.chance(0.5):
                for head in [f"if ({self.flag()})", "else"][: self.pick(1, 2)]:
                    with self.block(head):
                        self.steps(step, 1, 2, depth - 1)
            else:
                with self.repeat():
                    self.steps(step, 1, 2, depth - 1)
                    if self.chance(0.4):
                        self.emit(f"if ({self.flag()}) {self.pick('break', 'continue')};")
                        step()
