"""Times the whole kernels in examples/ beside NumPy, once their results agree. See docs/performance.md."""

import argparse
import json
import subprocess
import tempfile
import timeit
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from ml_dtypes import bfloat16
from numpy.typing import NDArray

Array = NDArray[Any]

ROOT = Path(__file__).resolve().parent.parent
TENSOR_BYTES = 64 << 20
COLUMNS = 2048
BLOCKS = 32
ROUNDS = 11


@dataclass
class Case:
    file: str
    kernel: str
    inputs: dict[str, Array]
    scalars: dict[str, float]
    twin: Callable[..., None]
    rtol: float


def axpb(y: Array, x: Array) -> None:
    np.multiply(x, np.float32(1.5), out=y)
    y += np.float32(0.25)


def softmax(y: Array, x: Array) -> None:
    np.subtract(x, x.max(axis=1, keepdims=True), out=y)
    np.exp(y, out=y)
    y /= y.sum(axis=1, keepdims=True)


def rms_norm(y: Array, x: Array, gamma: Array) -> None:
    wide = x.astype(np.float32)
    wide /= np.sqrt(np.mean(wide * wide, axis=1, keepdims=True) + np.float32(1e-6))
    wide *= gamma.astype(np.float32)
    y[...] = wide


def cases() -> list[Case]:
    random = np.random.default_rng(1)
    floats = random.standard_normal((TENSOR_BYTES // 4 // COLUMNS, COLUMNS), np.float32)
    halves = random.standard_normal((TENSOR_BYTES // 2 // COLUMNS, COLUMNS), np.float32).astype(bfloat16)
    norm = {"rows": len(halves), "columns": COLUMNS, "epsilon": 1e-6}
    return [
        Case("axpb.asc", "axpb", {"x": floats}, {"total": floats.size, "a": 1.5, "b": 0.25}, axpb, 0),
        Case("rows.asc", "softmax", {"x": floats}, {"rows": len(floats), "columns": COLUMNS}, softmax, 1e-5),
        Case("rows.asc", "rms_norm", {"x": halves, "gamma": halves[0]}, norm, rms_norm, 1e-2),
    ]


def vfjit(*words: str) -> Any:
    command = [str(ROOT / "target/release/vfjit"), *words, "--json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def measure(case: Case, folder: Path, engine: str) -> str:
    expected = np.zeros_like(case.inputs["x"])
    words = [str(ROOT / "examples" / case.file), case.kernel, "--blocks", str(BLOCKS), "--engine", engine]
    words += [f"{name}={value}" for name, value in case.scalars.items()]
    for name, array in {**case.inputs, "y": expected}.items():
        np.save(folder / name, array)
        words.append(f"{name}={folder / name}.npy")

    case.twin(expected, **case.inputs)
    vfjit("run", *words, "--save", f"y={folder}/result.npy")
    actual = np.load(folder / "result.npy").view(expected.dtype)
    np.testing.assert_allclose(actual.astype(np.float32), expected.astype(np.float32), rtol=case.rtol)

    def milliseconds(threads: int) -> float:
        return float(vfjit("bench", *words, "--threads", str(threads), "--iterations", "9")["ns_per_call"]) / 1e6

    def twin_milliseconds() -> float:
        return float(np.median(timeit.repeat(lambda: case.twin(expected, **case.inputs), number=1, repeat=3))) * 1e3

    twin, one, two = np.array([(twin_milliseconds(), milliseconds(1), milliseconds(2)) for _ in range(ROUNDS)]).T
    times = " | ".join(f"{np.median(each):.1f}" for each in (twin, one, two))
    return f"| `{case.kernel}` | {times} | {np.median(twin / two):.1f} | {np.median(one / two):.2f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", default="auto")
    engine = parser.parse_args().engine
    print("| kernel | NumPy ms | 1 thread ms | 2 threads ms | NumPy / 2 threads | 1 thread / 2 threads |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        for case in cases():
            print(measure(case, Path(folder), engine), flush=True)


if __name__ == "__main__":
    main()
