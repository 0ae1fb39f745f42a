"""Lists of tensors, and tiling data by its fields."""

import collections
import dataclasses
import pickle

import numpy as np
import pytest
import vfjit

TILING = {"rows": 8, "gain": 0.5, "mode": "Doubled", "base": {"dims": np.array([1, 2, -4]), "is_last": True}}
PARTS = {"parts": [{}, {"step": -3}], "low": -4, "high": np.int32(255), "grid": [[], [9]]}


@pytest.fixture(scope="module")
def kernel(root):
    return lambda file, name: pickle.loads(pickle.dumps(vfjit.compile(root / "tests" / "source" / file, name)))


@pytest.mark.parametrize("options", [{}, {"cross_check": True, "sanitize": True}])
def test_the_arrays_of_a_list_are_worked_on_in_place(kernel, options):
    shift = kernel("lists.asc", "Shift")
    x = [np.arange(np.prod(shape), dtype=np.int32).reshape(shape) for shape in [(2, 3), (0, 4), (5, 1)]]
    y = tuple(np.zeros_like(tensor) for tensor in x)
    shift(x, y, blocks=3, **options)
    assert all((after == before + index).all() for index, (before, after) in enumerate(zip(x, y)))
    shift(y, y, blocks=3, **options)
    assert y[2].ravel().tolist() == [4, 5, 6, 7, 8]
    shift([y[2]], [x[2]], **options)
    assert (x[2] == y[2]).all()


def test_a_list_is_checked(kernel):
    shift, x = kernel("lists.asc", "Shift"), np.ones(4, np.int32)
    whole = np.zeros(8, np.int32)
    with pytest.raises(vfjit.Fault, match=r"byte 12 of `y\[0\]`"):
        shift([x], [whole[:3], whole[3:]])
    assert whole.tolist() == [1, 1, 1, 0, 0, 0, 0, 0]
    with pytest.raises(vfjit.Fault, match=r"may come from `y\[0\]`"):
        shift([x], [None])
    for y, words in [([], "no tensors"), ([[x]], "not a `list`"), ([x.tobytes()], r"`y\[0\]` is read-only")]:
        with pytest.raises(vfjit.ArgumentError, match=words):
            shift([x], y)
    assert shift.trace([x], [whole], at="y[0][2]").origins[0]["element"] == "y[0][2]"


def test_tiling_data_takes_fields(kernel, capsys):
    show, typed = kernel("fields.asc", "Print"), kernel("fields.asc", "Typed")
    assert show.parameters == ["tiling"]
    show(TILING | PARTS)
    show(tiling=TILING | {"*": 1})
    typed(dataclasses.make_dataclass("Base", ["dims"])([5, 6]))
    typed(collections.namedtuple("Base", "dims")((7, 8)))
    typed(np.array([1, 2, 3, 4]))
    assert capsys.readouterr().out == "8 0.500000 2 -4 1 -3 -4 255 9\n8 0.500000 2 -4 1 1 1 1 1\n6\n8\n2\n"
    for tiling, words in [
        (TILING, r"needs a value for `tiling.parts\[1\].step`"),
        ({}, "tiling.rows=<uint32_t>"),
        ({"row": 1}, "did you mean `rows`"),
        ({"rows": 2**32}, "not between 0 and"),
        ({"base": 1}, "`tiling.base` is a struct"),
        ({"base": {"dims": range(10**9)}}, "is an array, which is given as"),
    ]:
        with pytest.raises(vfjit.ArgumentError, match=words):
            show(tiling)
