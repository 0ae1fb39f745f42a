"""Runs a case in vfjit, and compares the result with the compiler's."""

import json
import struct
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .case import INPUTS, PRELUDE, SLOTS, Case
from .host import Refusal

SECONDS = 120


@dataclass(frozen=True)
class Failure:
    kind: str  # `wrong`, `crash`, `timeout`, `compiler`, or the code of vfjit's error
    detail: str


def save(case: Case, folder: Path) -> list[str]:
    """Writes the files of a case, and gives the arguments with which vfjit runs them."""
    source, inputs = folder / f"{case.seed}.asc", folder / f"{case.seed}.bin"
    source.write_text(PRELUDE + case.source)
    inputs.write_bytes(case.inputs)
    return ["run", str(source), "Case", f"out=zeros:{SLOTS}", f"in={inputs}", f"scratch=zeros:{INPUTS}"]


def simulate(binary: str, case: Case) -> bytes | Failure:
    """What the case leaves in `out`."""
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder, "out.bin")
        command = [binary, *save(case, Path(folder)), "--save", f"out={saved}", "--cross-check", "--json"]
        try:
            done = subprocess.run(command, check=False, capture_output=True, errors="replace", timeout=SECONDS)
        except subprocess.TimeoutExpired:
            return Failure("timeout", f"no end after {SECONDS} s")
        try:
            error = json.loads(done.stdout)["error"]
        except (ValueError, KeyError):
            error = None
        if error:
            return Failure(error["code"], error["message"])
        if done.returncode != 0 or not saved.exists():
            return Failure("crash", f"status {done.returncode}: {' '.join(done.stderr.split())[:200]}")
        return saved.read_bytes()


def compare(case: Case, got: bytes | Failure, wanted: bytes | Refusal) -> Failure | None:
    if isinstance(wanted, Refusal):
        return Failure("compiler", wanted.reason)
    if isinstance(got, Failure):
        return got
    words = f"{SLOTS}Q"
    for slot, (ours, theirs) in enumerate(zip(struct.unpack(words, got), struct.unpack(words, wanted), strict=True)):
        if ours != theirs:
            line = next((line.strip() for line in case.source.splitlines() if f"Put(out, {slot}," in line), "")
            return Failure("wrong", f"out[{slot}] is {ours:#x}, not {theirs:#x}: {line[:160]}")
    return None
