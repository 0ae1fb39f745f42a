"""What both sides run."""

from dataclasses import dataclass
from pathlib import Path

PRELUDE = Path(__file__).with_name("prelude.h").read_text()

# The kernel's buffers, in words of 64 bits. Only `out` is compared, so padding may go to `scratch`.
BUFFERS = "__gm__ uint64_t* out, __gm__ uint64_t* in, __gm__ uint64_t* scratch"
SLOTS = 256
INPUTS = 128


@dataclass(frozen=True)
class Case:
    seed: int
    source: str  # follows the prelude, and defines the kernel `Case`
    inputs: bytes
