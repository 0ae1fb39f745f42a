"""Holds the time and memory of large kernels, from source to result in fresh processes. See docs/performance.md."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
ENGINES = ["interp", "cranelift", "avx2", "wide"]
PROCESSES = 9
CALLS = ["Add(a, a, b, live);", "Muls(b, a, 0.5f, live);", "Max(a, a, b, live);", "Sub(b, b, a, live);"]
EMPTY_CALLS = """vir 1
param %n "n": scalar s32
callee &0 "empty" %a, %b, %c {
}
function "K" {
  loop ^l %i = 0 {
    %goes_on = int.lt_s %i, %n
    if %goes_on {
    } else {
      exit ^l
    }
    call &0 %i, %n, 0
    %next = int.add %i, 1
    yield %next
  }
}"""


class Cost(NamedTuple):
    ms: float
    mb: float


def vector_function(number: int) -> str:
    """One of 100 calls."""
    work = "\n".join(CALLS[(number + index) % len(CALLS)] for index in range(96))
    return f"""__simd_vf__ void Work{number}(__ubuf__ float* dst, __ubuf__ float* src, uint32_t count) {{
        RegTensor<float> a, b;
        for (uint16_t i = 0, rounds = (count + 63) / 64; i < rounds; ++i) {{
            MaskReg live = UpdateMask<float>(count);
            LoadAlign(a, src + i * 64);
            Adds(b, a, {number}.0f, live);
            {work}
            StoreAlign(dst + i * 64, a, live);
        }}
    }}\n"""


def kernel(functions: int, body: str) -> str:
    defined = "".join(map(vector_function, range(functions)))
    return f"using namespace AscendC::Reg;\n{defined}void K(__ubuf__ float* y, __ubuf__ float* x, int n) {{\n{body}}}"


def uses(count: int) -> str:
    """Each use has its own addresses and count."""
    lines = (f"Work0(y + {8 * (i % 499)}, x + {8 * (i % 491)}, {64 - i % 61});\n" for i in range(count))
    return kernel(1, "".join(lines))


def variants(count: int) -> str:
    return kernel(count, "".join(f"if (n == {i}) Work{i}(y, x, 64);\n" for i in range(count)))


def run(program: str, source: Path, engine: str) -> Cost | None:
    """None if this host lacks the engine. The memory is at least this script's own, which the process starts with."""
    command = [program, "run", str(source), "K", "y=zeros:4096", "x=random:4096", "n=0", "--engine", engine]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr is not None
        error = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if "which this host lacks" in error:
        return None
    if status != 0:
        sys.exit(error)
    return Cost(1e3 * (time.perf_counter() - start), usage.ru_maxrss / 1024)


def best(program: str, sources: list[Path], engine: str) -> list[Cost]:
    """The sources take turns, so that a slow spell of the host falls on all alike."""
    rounds = [[run(program, source, engine) for source in sources] for _ in range(PROCESSES)]
    return [min(costs) for costs in (list(filter(None, column)) for column in zip(*rounds, strict=True)) if costs]


def call_ns(program: str, source: Path, engine: str, calls: int = 1000) -> float:
    command = [program, "bench", str(source), "K", f"n={calls}", "--engine", engine, "--json"]
    return float(json.loads(subprocess.check_output(command))["ns_per_call"]) / calls


def main() -> None:
    program, misses = sys.argv[1] if len(sys.argv) > 1 else str(ROOT / "target/release/vfjit"), []
    print(
        "| engine | 1 use, ms | 1,000 uses | MB | 1 of 300 functions | 10,000 uses to 1,000: time | memory | a call, ns |"
    )
    print("| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        sources = [Path(folder, f"{index}.asc") for index in range(4)]
        for source, text in zip(sources, [uses(1), uses(1000), uses(10_000), variants(300)], strict=True):
            source.write_text(text)
        empty_calls = Path(folder, "empty.vir")
        empty_calls.write_text(EMPTY_CALLS)
        for engine in ENGINES:
            if not (costs := best(program, sources, engine)):
                continue
            one, many, most, chosen = costs
            figures = [
                ("1,000 uses", many.ms / one.ms, 15, "x"),
                ("the memory of 1,000 uses", many.mb, 100, ""),
                ("1 of 300 functions", chosen.ms / one.ms, 60, "x"),
                ("the time of 10,000 uses", most.ms / many.ms, 12, "x"),
                ("the memory of 10,000 uses", most.mb / many.mb, 12, "x"),
            ]
            cells = [f"{figure:.1f}{unit} |" for _, figure, _, unit in figures]
            print(f"| {engine} | {one.ms:.1f} |", *cells, f"{call_ns(program, empty_calls, engine):.0f} |")
            misses += [f"{engine}: {what} is past {goal}" for what, figure, goal, _ in figures if figure > goal]
    sys.exit("\n".join(misses) or None)


if __name__ == "__main__":
    main()
