import pickle
import shutil

import ml_dtypes
import numpy as np
import pytest
import vfjit


@pytest.fixture(scope="module")
def rms_norm(root):
    return vfjit.operator(root / "examples/rms_norm")


@pytest.fixture(scope="module")
def gather(root):
    return vfjit.operator(root / "python/tests/operators/gather_positive")


def tensors(rows=5, columns=70):
    x = np.random.default_rng(0).normal(size=(rows, columns)).astype(np.float32)
    return {"x": x, "gamma": np.full(columns, 2, np.float32), "y": np.zeros_like(x), "rstd": np.zeros(rows, np.float32)}


def normed(x, epsilon):
    return 2 * x / np.sqrt((x * x).mean(-1, keepdims=True) + epsilon)


@pytest.mark.parametrize("options", [{}, {"sanitize": True}, {"cross_check": True}, {"cores": 2, "threads": 1}])
def test_a_call_writes_in_place(rms_norm, options):
    for epsilon in (0.5, np.float32(2)):
        given = tensors()
        rms_norm(**given, epsilon=epsilon, **options)
        np.testing.assert_allclose(given["y"], normed(given["x"], epsilon), rtol=1e-5)


def test_a_later_kernel_is_of_the_text_that_was_opened(root, tmp_path, monkeypatch):
    folder = shutil.copytree(root / "examples/rms_norm", tmp_path / "rms_norm")
    monkeypatch.chdir(tmp_path)
    opened = vfjit.operator("rms_norm")
    monkeypatch.chdir(root)
    opened(**tensors())
    header = folder / "op_kernel/rms_norm_tiling.h"
    header.write_text(header.read_text().replace("float epsilon;", "float gap, epsilon;"))
    opened(**tensors())
    with pytest.raises(vfjit.ArgumentError, match="rms_norm_tiling.h` has changed"):
        opened(**tensors(columns=50_000))


def test_arguments_go_by_position_and_may_be_one_array(rms_norm):
    x, gamma, _, rstd = tensors().values()
    expected = normed(x, 0.5)
    rms_norm(x, gamma, x, rstd, 0.5)
    np.testing.assert_allclose(x, expected, rtol=1e-5)


def test_the_tiling_and_the_definition_are_shown(rms_norm):
    given = tensors(columns=700)
    tiling = rms_norm.tiling(**given, epsilon=float("inf"), cores=3)
    assert (tiling.key, tiling.blocks, tiling.macros["DTYPE_X"]) == (1, 3, "float")
    assert tiling.fields == {"rows": 5, "columns": 700, "tile": 704, "epsilon": float("inf")}
    assert tiling.data[:8] == (5).to_bytes(8, "little") and not given["y"].any()
    assert rms_norm.tiling(**given, ub_size=4096).key == 2
    assert [port.name for port in rms_norm.definition.outputs] == ["y", "rstd"]
    assert set(rms_norm.definition.inputs[0].dtypes) == {"float16", "float32"}


def test_a_trace_follows_an_element(rms_norm):
    trace = rms_norm.trace(**tensors(), at="y[71]")
    assert trace.fault is None and trace.steps and trace.origins


@pytest.mark.parametrize(
    ("change", "kind", "words"),
    [
        ({"gamma": np.zeros(3, np.float32)}, vfjit.TilingError, "gamma has 3 elements"),
        ({"gamma": np.zeros(70, np.int8)}, vfjit.ArgumentError, "does not take"),
        ({"gamma": None}, vfjit.ArgumentError, "needs a tensor for `gamma`"),
        ({"gamma": 3}, vfjit.ArgumentError, "needs an array"),
        ({"epsilom": 1.0}, vfjit.ArgumentError, "no input, output or attribute `epsilom`"),
        ({"epsilon": "small"}, vfjit.ArgumentError, "takes a number"),
        ({"blocks": 2}, vfjit.ArgumentError, "`blocks`"),
        ({"cores": -1}, vfjit.ArgumentError, "`cores`"),
        ({"formats": {"x": "NOPE"}}, vfjit.ArgumentError, "not a format"),
        ({"max_steps": 1}, vfjit.Fault, "max_steps="),
        ({"y": np.zeros(8, np.float32)}, vfjit.Fault, "`y`"),
    ],
)
def test_mistakes_are_named(rms_norm, change, kind, words):
    with pytest.raises(kind, match=words):
        rms_norm(**tensors() | change)


def test_a_pickle_works_from_another_directory(root, monkeypatch, tmp_path):
    monkeypatch.chdir(root)
    pickled = pickle.dumps(vfjit.operator("examples/rms_norm"))
    monkeypatch.chdir(tmp_path)
    given = tensors()
    pickle.loads(pickled)(**given, epsilon=1)
    np.testing.assert_allclose(given["y"], normed(given["x"], 1), rtol=1e-5)
    assert pickle.loads(pickled) is pickle.loads(pickled)


def test_lists_nibbles_computed_shapes_and_a_clash_of_names(gather):
    xs, y = [np.array([value], np.int32) for value in (4, -1, 6)], np.zeros(3, np.int32)
    pair = np.array([-3, 5], ml_dtypes.int4)
    run = gather(xs=xs, pair=pair, y=y, threads=3, threads_=1)
    assert (run.output_shapes, y.tolist(), pair.tolist()) == ({"y": (2,)}, [4, 6, 0], [5, -3])

    bits = np.array([0x12], np.uint8)
    run = gather(xs=xs, bias=xs[2], pair=vfjit.Tensor(bits, dtype="int4", shape=[2]), y=y)
    assert (run.output_shapes, y[0], bits[0]) == ({"y": (1,)}, 10, 0x21)
    assert [gather.tiling(xs=xs, pair=pair, y=y, formats=it).key for it in (None, {"xs": "NCHW"})] == [0, 1]


def test_an_output_in_place_may_have_another_shape(gather):
    x, pair = np.ones(1, np.int32), np.zeros(2, ml_dtypes.int4)
    shaped = [vfjit.Tensor(pair, shape=[1, 2], output_shape=it) for it in ([2], None)]
    assert [gather.tiling(xs=[x], pair=it, y=x).blocks for it in shaped] == [1, 0]


@pytest.mark.parametrize("options", [{}, {"sanitize": True, "cross_check": True}])
def test_no_blocks_serve_only_empty_outputs(gather, options):
    xs, y = [np.ones(1, np.int32)], np.zeros(0, np.int32)
    gather(xs=xs, pair=np.zeros(0, ml_dtypes.int4), y=y, **options)
    with pytest.raises(vfjit.Error, match="0 blocks"):
        gather(xs=xs, pair=np.zeros(2, ml_dtypes.int4), y=y, **options)
