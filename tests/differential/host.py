"""Gets the right answers from the system's compiler."""

import hashlib
import os
import shlex
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .case import INPUTS, PRELUDE, SLOTS, Case

MEANING = ["-std=c++17", "-fwrapv", "-fsigned-char", "-fno-strict-aliasing", "-ffp-contract=off"]
MEANING += ["-Wno-invalid-constexpr"]  # Clang does not let a constant wrap
SPEED = ["-O0", "-w", "-pipe", "-fno-exceptions", "-fno-rtti", "-fno-asynchronous-unwind-tables"]

HEAD = "#include <stdio.h>\n#define __gm__\n#define __global__\n#define __aicore__\n"
MAIN = f"""
int main() {{
    for (auto run : cases) {{
        alignas(64) uint64_t out[{SLOTS}] = {{}}, in[{INPUTS}], scratch[{INPUTS}] = {{}};
        if (fread(in, sizeof in, 1, stdin) != 1) return 1;
        run(out, in, scratch);
        fwrite(out, sizeof out, 1, stdout);
    }}
}}
"""


@dataclass(frozen=True)
class Refusal:
    """The compiler rejected a case, or its program failed."""

    reason: str


class Host:
    def __init__(self, cache: Path | None) -> None:
        # Options in `$CXX` come last, so that they win.
        compiler, *options = shlex.split(os.environ.get("CXX") or "c++")
        self.command = [compiler, *MEANING, *SPEED, *options]
        self.version = subprocess.run([compiler, "--version"], capture_output=True, check=True).stdout
        self.cache = cache
        if cache:
            cache.mkdir(parents=True, exist_ok=True)

    def answers(self, cases: Sequence[Case]) -> list[bytes | Refusal]:
        """What each case leaves in `out`."""
        known = {case: self.recall(case) for case in cases}
        missing = [case for case in cases if not known[case]]
        fresh = dict(zip(missing, self.build(missing), strict=True))
        for case, answer in fresh.items():
            if self.cache and isinstance(answer, bytes):
                (self.cache / self.key(case)).write_bytes(answer)
        return [known[case] or fresh[case] for case in cases]

    def key(self, case: Case) -> str:
        text = shlex.join(self.command) + HEAD + PRELUDE + case.source + MAIN
        return hashlib.sha256(self.version + text.encode() + case.inputs).hexdigest()[:32]

    def recall(self, case: Case) -> bytes | None:
        if not self.cache or not (path := self.cache / self.key(case)).exists():
            return None
        answer = path.read_bytes()
        return answer if len(answer) == SLOTS * 8 else None  # its writer may not have finished

    def build(self, cases: Sequence[Case]) -> list[bytes | Refusal]:
        """Builds the cases as one program. If that fails, it halves them to find those at fault."""
        if not cases:
            return []
        output = self.run(cases)
        if isinstance(output, bytes):
            return [output[start : start + SLOTS * 8] for start in range(0, len(output), SLOTS * 8)]
        middle = len(cases) // 2
        return self.build(cases[:middle]) + self.build(cases[middle:]) if middle else [output]

    def run(self, cases: Sequence[Case]) -> bytes | Refusal:
        line = PRELUDE.count("\n") + 1
        text = HEAD + PRELUDE
        for case in cases:
            text += f'namespace n{case.seed} {{\n#line {line} "{case.seed}.asc"\n{case.source}}}\n'
        kernels = ", ".join(f"n{case.seed}::Case" for case in cases)
        text += f"void (*const cases[])(uint64_t*, uint64_t*, uint64_t*) = {{{kernels}}};{MAIN}"
        with tempfile.TemporaryDirectory() as folder:
            source, program = Path(folder, "cases.cpp"), Path(folder, "cases")
            source.write_text(text)
            inputs = b"".join(case.inputs for case in cases)
            try:
                subprocess.run([*self.command, source, "-o", program], capture_output=True, check=True)
                output = subprocess.run([program], input=inputs, capture_output=True, check=True, timeout=20).stdout
            except subprocess.TimeoutExpired:
                return Refusal("the program does not end")
            except subprocess.CalledProcessError as error:
                errors = [
                    line for line in error.stderr.decode(errors="replace").splitlines() if "error" in line.lower()
                ]
                return Refusal(errors[0] if errors else f"status {error.returncode}")
        return output if len(output) == len(cases) * SLOTS * 8 else Refusal("the program's output has another size")
