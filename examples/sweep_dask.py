"""Sweeps the shapes of a kernel over a Dask cluster: `python examples/sweep_dask.py [SCHEDULER]`.

With no scheduler's address, it starts a local cluster. Workers need vfjit, but not the kernel's source.
"""

import itertools
import sys
from pathlib import Path

import numpy as np
import vfjit
from dask.distributed import Client

Shape = tuple[int, int]


def worst_error(shape: Shape, softmax: vfjit.Kernel) -> float:
    x = np.random.default_rng(shape).standard_normal(shape, np.float32)
    y = np.empty_like(x)
    # Dask already has a worker on each core.
    softmax(x, y, *shape, blocks=4, threads=1)
    powers = np.exp(x.astype(np.float64))
    return float(np.abs(y * powers.sum(axis=1, keepdims=True) / powers - 1).max())


def main() -> None:
    softmax = vfjit.compile(Path(__file__).with_name("rows.asc"), "softmax")
    shapes = list(itertools.product([1, 3, 40], [1, 7, 63, 64, 65, 1000, 4096]))
    with Client(sys.argv[1]) if sys.argv[1:] else Client(dashboard_address=None) as client:
        errors = client.gather(client.map(worst_error, shapes, softmax=softmax))
    error, shape = max(zip(errors, shapes, strict=True))
    print(f"{len(shapes)} shapes; the worst relative error is {error:.1e}, at {shape}")
    sys.exit(0 if error < 1e-5 else 1)


if __name__ == "__main__":
    main()
