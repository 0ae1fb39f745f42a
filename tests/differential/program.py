"""Puts a case together from scalar code and a few pieces."""

import struct

from .case import BUFFERS, INPUTS, Case
from .pieces import arrays, control, deduction, lambdas, layout, lifetimes, overloads, packs, patterns, pointers, traits
from .pieces.piece import Piece
from .scalars.writer import EDGES, Value

# Those with more to get wrong are listed more often.
PIECES = [
    *[overloads.write] * 3,
    *[lifetimes.write, layout.write] * 2,
    arrays.write,
    control.write,
    deduction.write,
    lambdas.write,
    packs.write,
    patterns.write,
    pointers.write,
    traits.write,
]
SCALARS = 5  # the first inputs are awkward numbers, and the rest are random bits


def generate(seed: int) -> Case:
    w = Piece(seed)
    inputs = [w.rng.getrandbits(64) for _ in range(INPUTS)]
    for index in range(SCALARS):
        inputs[index] = w.pick(w.pick(*EDGES), -w.pick(*EDGES), inputs[index]) % 2**64

    w.constants()
    for _ in range(2):
        w.record()
    for is_pure in (True, False, False):
        w.function(is_pure)
    w.returns = None

    names = []
    for write in w.some(PIECES, 2, 4):
        names.append(w.fresh(write.__module__.rpartition(".")[2]))
        with w.block(f"namespace {names[-1]}"):
            write(w)

    with w.block(f"__global__ __aicore__ void Case({BUFFERS})"):
        for index in range(SCALARS):
            value = Value(w.fresh("v"), w.any_type())
            w.emit(f"{value.type} {value.text} = (int64_t)in[{index}];")
            w.values.append(value)
        for name in names:
            w.body(2)
            # With constant bits, the front end takes the piece's branches itself.
            bits = f"{w.rng.getrandbits(64)}u" if w.chance(0.15) else f"in[{w.rng.randrange(SCALARS, INPUTS)}]"
            guard = w.maybe(f"if (in[{SCALARS}] % 16) ", 0.2)
            w.emit(f"{guard}{name}::Run(out, in, scratch, {bits}, {w.integer(1)});")
        w.returns = "void"
        w.body(8)
        for value in w.values:
            if value.is_mutable:
                w.put(value.text)
    return Case(seed, "\n".join(w.lines) + "\n", struct.pack(f"{INPUTS}Q", *inputs))
