"""Times a short kernel from source to host code, in fresh processes. See docs/performance.md."""

import json
import subprocess
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parent.parent
PROCESSES = 150
BENCH = "bench examples/copy.asc Copy<half> dst=zeros:1024 src=arange:1024 count=1021 --iterations 1 --json"


def compile_ms(engine: str) -> float:
    command = [str(ROOT / "target/release/vfjit"), *BENCH.split(), "--engine", engine]
    return float(json.loads(subprocess.check_output(command, cwd=ROOT))["compile_ms"])


def main() -> None:
    for engine in ["auto", "cranelift"]:
        print(f"{engine}: {median(compile_ms(engine) for _ in range(PROCESSES)):.2f} ms")


if __name__ == "__main__":
    main()
