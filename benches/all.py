"""Runs the benchmarks behind docs/performance.md, and rewrites docs/figures from their results."""

import argparse
import platform
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import chart

ROOT = Path(__file__).resolve().parent.parent
FIGURES = ROOT / "docs/figures"


@dataclass
class Benchmark:
    commands: list[str]
    # The title of its page in docs/figures. A short result has none, and is only printed.
    page: str | None = None


BENCHMARKS = {
    "native": Benchmark(["cargo bench --bench native"], "Each kernel beside its twin"),
    "ops": Benchmark(["cargo bench --bench ops"], "The time of each op"),
    "modes": Benchmark(["cargo bench --bench modes"], "The throughput of each mode"),
    "sanitizer": Benchmark(["cargo bench --bench native -- --sanitizer"], "The cost of the sanitizer"),
    "compile": Benchmark(["cargo build --release", "python3 benches/startup.py"]),
    "scale": Benchmark(["cargo build --release", "python3 benches/scale.py"]),
    "whole": Benchmark(["cargo build --release", "python3 benches/whole.py"]),
    "python": Benchmark(["python3 benches/calls.py"]),
}


def output_of(command: str) -> str:
    print(f"$ {command}", flush=True)
    program, *words = shlex.split(command)
    line = [sys.executable if program == "python3" else program, *words]
    output = subprocess.check_output(line, cwd=ROOT, encoding="utf-8")
    print(output, flush=True)
    return output


def processor() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    return model[1] if model else platform.machine()


def run(name: str) -> None:
    benchmark = BENCHMARKS[name]
    output = "".join(output_of(command) for command in benchmark.commands)
    if benchmark.page:
        source = f"Written by `python3 benches/all.py {name}` on {processor()}. [The method](../performance.md)."
        (FIGURES / f"{name}.md").write_text(f"# {benchmark.page}\n\n{source}\n\n{output}", encoding="utf-8")
    if name == "native":
        if panels := chart.speeds_in(output):
            (FIGURES / "native.svg").write_text(chart.draw(panels, processor()), encoding="utf-8")
        else:
            print("The chart is not redrawn: it needs a host with AVX2.", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(BENCHMARKS)}; all by default")
    names = parser.parse_args().names or list(BENCHMARKS)
    if unknown := [name for name in names if name not in BENCHMARKS]:
        parser.error(f"there is no benchmark `{unknown[0]}`; choose from {', '.join(BENCHMARKS)}")
    failures = []
    for name in names:
        try:
            run(name)
        except (OSError, subprocess.CalledProcessError) as error:
            failures.append(f"{name} failed: {error}")
    if failures:
        sys.exit("\n".join(failures))


if __name__ == "__main__":
    main()
