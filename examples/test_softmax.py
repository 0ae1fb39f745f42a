"""A kernel against its golden in NumPy. Run it with `pytest examples/test_softmax.py`."""

from pathlib import Path

import numpy as np
import pytest
import vfjit

softmax = vfjit.compile(Path(__file__).with_name("rows.asc"), "softmax")


def golden(x):
    powers = np.exp(x - x.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("columns", [1, 63, 64, 1000])
def test_softmax(columns):
    x = np.random.default_rng(columns).standard_normal((37, columns), np.float32)
    y = np.empty_like(x)
    softmax(x, y, rows=37, columns=columns, blocks=4, sanitize=True, cross_check=True)
    np.testing.assert_allclose(y, golden(x), rtol=1e-5)


def test_a_short_output_is_a_fault():
    x = np.zeros((4, 64), np.float32)
    with pytest.raises(vfjit.Fault) as raised:
        softmax(x, np.empty((3, 64), np.float32), rows=4, columns=64)
    assert raised.value.code == "out-of-bounds"
