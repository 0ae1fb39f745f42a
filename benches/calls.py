"""Times calls from Python beside NumPy and the command. It needs the package installed. See docs/performance.md."""

import json
import subprocess
import sys
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np
import vfjit

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
ROUNDS = 15
CALLS = 21

Timer = Callable[[], float]


def timer(call: Callable[[], object], number: int, repeat: int = 1) -> Timer:
    return lambda: float(np.median(timeit.repeat(call, number=number, repeat=repeat))) / number


def command(*words: str) -> Timer:
    line = [sys.executable, "-m", "vfjit", "bench", *words, "--iterations", str(CALLS), "--json"]
    return lambda: float(json.loads(subprocess.check_output(line))["ns_per_call"]) / 1e9


def row(title: str, own: Timer, other_title: str, other: Timer) -> None:
    times, others = np.array([(own(), other()) for _ in range(ROUNDS)]).T * 1e6
    ratio = np.median(times / others)
    print(f"| {title} | {np.median(times):.4g} | {other_title} | {np.median(others):.4g} | {ratio:.2f} |", flush=True)


def main() -> None:
    copy, axpb = vfjit.compile(EXAMPLES / "copy.asc", "Copy<float>"), vfjit.compile(EXAMPLES / "axpb.asc", "axpb")
    print("| call | µs | beside | µs | ratio |\n| --- | ---: | --- | ---: | ---: |")

    x, y = np.ones(256, np.float32), np.zeros(256, np.float32)
    add = timer(lambda: np.add(x, x), 20000)
    row("`Copy`, 256 floats, by name", timer(lambda: copy(dst=y, src=x, count=256), 20000), "`np.add`", add)
    row("`Copy`, 256 floats, by position", timer(lambda: copy(y, x, 256), 20000), "`np.add`", add)
    row("the whole kernel `axpb`, 256 floats", timer(lambda: axpb(x, y, 256, 2.0, 1.0), 20000), "`np.add`", add)

    rows, counts = np.zeros((4096, 256), np.float32), np.arange(4096) % 257

    def one_by_one() -> None:
        for own, count in zip(rows, counts.tolist(), strict=True):
            copy(own, x, count)

    loop = timer(one_by_one, 1)
    row("a batch of 4,096 of `Copy`", timer(lambda: copy.batch(rows, x, counts), 1), "a loop of calls", loop)

    total = 16 << 20

    def own() -> float:
        # Fresh arrays, with the contents that the command gives its own.
        large, out = np.arange(total, dtype=np.float32), np.zeros(total, np.float32)
        launches = timer(lambda: axpb(large, out, total, 2.0, 1.0, blocks=32), 1, CALLS)
        # After this process has waited, its first tenth of a second is slower. The command spends that in starting.
        launches()
        return launches()

    words = ["axpb", f"x=arange:{total}:float", f"y=zeros:{total}:float", f"total={total}", "a=2", "b=1"]
    row("`axpb`, 16 Mi floats", own, "`vfjit bench`", command(str(EXAMPLES / "axpb.asc"), *words, "--blocks", "32"))


if __name__ == "__main__":
    main()
