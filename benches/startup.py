"""Times a short kernel from source to host code, in fresh processes, on each engine named. See docs/performance.md."""

import json
import subprocess
import sys
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parent.parent
PROCESSES = 150
BENCH = "bench examples/copy.asc Copy<half> dst=zeros:1024 src=arange:1024 count=1021 --iterations 1 --json"


def compile_ms(engine: str) -> float:
    command = [str(ROOT / "target/release/vfjit"), *BENCH.split(), "--engine", engine]
    return float(json.loads(subprocess.check_output(command, cwd=ROOT))["compile_ms"])


def main() -> None:
    engines = sys.argv[1:] or ["auto", "cranelift"]
    rounds = [[compile_ms(engine) for engine in engines] for _ in range(PROCESSES)]
    for engine, times in zip(engines, zip(*rounds, strict=True), strict=True):
        print(f"{engine}: {median(times):.2f} ms")


if __name__ == "__main__":
    main()
