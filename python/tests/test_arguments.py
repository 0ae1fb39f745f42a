"""What a call takes, and what it refuses."""

import array
import collections
import dataclasses
import enum

import ml_dtypes
import numpy as np
import pytest
import vfjit


def floats(count):
    return np.arange(count, dtype=np.float32)


def refusal(kernel, *args, **kwargs):
    with pytest.raises(vfjit.ArgumentError) as raised:
        kernel(*args, **kwargs)
    return raised.value.message


class Exported:
    """Has nothing of NumPy's but DLPack."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


class ExportedTheOldWay(Exported):
    def __dlpack__(self):
        return self.array.__dlpack__()


@pytest.mark.parametrize("engine", vfjit.engines())
def test_arguments_go_by_name_or_position(example, engine):
    copy = example("copy.asc", "Copy<float>", engine=engine)
    assert (copy.engine, copy.parameters) == (engine, ["dst", "src", "count"])
    for call in (lambda y, x: copy(y, x, 70), lambda y, x: copy(y, count=np.uint8(70), src=x)):
        y = np.full((2, 50), -1, np.float32)
        call(y, floats(100))
        assert y.ravel().tolist() == [*range(70), *[-1] * 30]


@pytest.mark.parametrize(
    "name, dtype",
    [
        ("half", np.float16),
        ("int64_t", np.int64),
        ("bfloat16_t", ml_dtypes.bfloat16),
        ("fp8_e4m3fn_t", ml_dtypes.float8_e4m3fn),
        ("fp8_e5m2_t", ml_dtypes.float8_e5m2),
        ("bfloat16_t", np.uint16),
    ],
)
def test_each_type_takes_its_own_arrays(example, name, dtype):
    copy, y = example("copy.asc", f"Copy<{name}>"), np.zeros(4, dtype)
    copy(y, np.array([1, 2, 3, 4], dtype), 3)
    assert y.tolist() == [1, 2, 3, 0]
    other = ml_dtypes.float8_e4m3fn if dtype is ml_dtypes.float8_e5m2 else ml_dtypes.float8_e5m2
    assert refusal(copy, y, np.zeros(4, other), 3).startswith("the array for `src` holds")


def test_wrong_arguments_are_named(copy):
    y, x = floats(8), floats(8)
    for args, kwargs, words in [
        ((y, x.astype(np.float64), 1), {}, "`src` holds double, where float is needed"),
        ((y, x.astype(">f4"), 1), {}, "`src` has the other byte order"),
        ((y, x.astype(object), 1), {}, "`src` holds `object`"),
        ((y, [1.0], 1), {}, "`src` is a pointer, and needs an array, not a `list`"),
        ((y, x, 1.5), {}, "1.5 is not an integer"),
        ((y, x, -1), {}, "-1 is not between 0 and"),
        ((y, x, 10**50), {}, "`count` has type uint32_t"),
        ((y, x, x), {}, "`count` needs a number"),
        ((y, x), {}, "needs a value for `count`"),
        ((y, x, 1, 2), {}, "takes (dst, src, count)"),
        ((y, x, 1), {"count": 1}, "`count` is given twice"),
        ((y, x), {"cuont": 1}, "no parameter `cuont`"),
        ((y, x, 1), {"threads": 0}, "the option `threads` cannot be 0"),
        ((y, x, 1), {"blocks": 2}, "runs as one block"),
        ((y, floats(1 << 20), 1), {}, "UB has 262144"),
    ]:
        assert words in refusal(copy, *args, **kwargs)


def test_a_read_only_array_is_an_input_and_no_output(copy, axpb):
    y, fixed = np.zeros(8, np.float32), floats(8)
    fixed.flags.writeable = False
    copy(y, fixed, 8)
    axpb(fixed, y, 4, 2, 0, cross_check=True)
    assert y.tolist() == [0, 2, 4, 6, 4, 5, 6, 7]
    assert refusal(copy, fixed, y, 8) == "`dst` is read-only, and the kernel writes it"
    for checks in ({}, {"cross_check": True}, {"sanitize": True}):
        assert refusal(axpb, y, fixed, 8, 1, 0, **checks) == "`y` is read-only, and the kernel writes it"
    assert fixed.tolist() == [*range(8)]


def test_a_view_that_is_not_contiguous_is_read_in_order(copy):
    table = floats(24).reshape(4, 6)
    for view in (table.T, table[::-1, 1::2], np.broadcast_to(table[1], (3, 6))):
        y = np.zeros(view.size, np.float32)
        copy(y, view, view.size)
        assert y.tolist() == view.ravel().tolist()
    assert refusal(copy, table.T, floats(24), 24) == "`dst` is not contiguous, and the kernel writes it"


def test_arrays_that_overlap_share_their_memory_or_are_only_read(copy, axpb):
    x = floats(128)
    copy(x[64:], x, 64)
    assert x.tolist() == [*range(64)] * 2
    axpb(x, x, 128, 2, 0)
    axpb(x, x[101:], 3, 1, 7)
    assert x[100:105].tolist() == [72, 7, 9, 11, 80]
    assert refusal(copy, x[1:], x[:-1], 8) == "`dst` overlaps `src`, and the kernel writes it"
    assert refusal(axpb, x[:-1], x[1:], 8, 1, 0) == "`y` overlaps `x`, and the kernel writes it"
    copy(x[1:], x[:-1], 0)


@pytest.mark.parametrize("export", [Exported, ExportedTheOldWay])
def test_dlpack_is_read_and_written(copy, axpb, export):
    y = np.zeros((2, 3), np.float32)
    copy(export(y), export(floats(12).reshape(3, 4)[:, 1:3].T), 6)
    axpb(export(floats(9)[8:]), export(y[1]), 1, 1, 0)
    assert y.tolist() == [[1, 5, 9], [8, 6, 10]]
    assert "holds int32_t" in refusal(copy, y, export(np.zeros(6, np.int32)), 6)


def test_dlpack_may_say_that_it_is_read_only(copy):
    fixed = np.broadcast_to(floats(8), 8)
    assert refusal(copy, Exported(fixed), floats(8), 8).startswith("`dst` is read-only")


OPERATOR = """
using namespace AscendC;
enum class Mode { Plain, Doubled };
struct Tiling { int dims[2]; struct { float gain; } inner; };
struct Op {
    Tiling tiling; int blocks;
    void Run(LocalTensor<float> out, Mode mode, bool negate = false) {
        float value = (tiling.dims[0] * 10 + tiling.dims[1] + blocks) * tiling.inner.gain;
        out.SetValue(out.GetSize() - 1, (mode == Mode::Doubled ? 2 : 1) * (negate ? -value : value));
    }
};
struct Sizes { int32_t a; int64_t b; };
__global__ void Sum(GM_ADDR y, GM_ADDR bias, GM_ADDR sizes) {
    GET_TILING_DATA_WITH_STRUCT(Sizes, t, sizes);
    *(__gm__ int64_t*)y = t.a + t.b + (bias == nullptr ? 0 : *(__gm__ int64_t*)bias);
    printf("block %d\\n", GetBlockIdx());
}
"""


def test_structs_and_members_are_dicts():
    run, out = vfjit.compile("Op::Run", source=OPERATOR), np.zeros(3, np.float32)
    tiling = {"dims": np.array([1, 2]), "inner": {"gain": np.float16(0.5)}}
    run(out, "Doubled", np.True_, tiling=tiling, blocks=100, blocks_=1)
    assert out.tolist() == [0, 0, -112]
    assert "`tiling` is a struct" in refusal(run, out, 0, tiling=(1, 2), blocks=1)
    assert "`tiling.dims` is an array" in refusal(run, out, 0, tiling={"dims": {1: 2}}, blocks=1)
    assert "no parameter `tiling.dims[2]`" in refusal(run, out, 0, tiling={"dims": [1, 2, 3]})


def test_tiling_data_is_bytes_and_an_optional_input_may_be_none(capsys):
    total, y = vfjit.compile(source=OPERATOR, kernel="Sum"), np.zeros(1, np.int64)
    sizes = np.array((3, 4), np.dtype([("a", "i4"), ("b", "i8")], align=True))
    total(y, None, sizes, blocks=2, threads=1)
    assert (y[0], capsys.readouterr().out) == (7, "block 0\nblock 1\n")
    total(y, np.array([10]), sizes.tobytes())
    assert y[0] == 17
    total(y, array.array("q", [20]), sizes[()])
    assert y[0] == 27
    assert "other byte order" in refusal(total, y, None, sizes.astype(sizes.dtype.newbyteorder()))


def test_a_struct_may_be_anything_with_named_fields():
    run, doubled = vfjit.compile("Op::Run", source=OPERATOR), enum.Enum("Mode", ["Plain", "Doubled"]).Doubled
    for tiling in [
        dataclasses.make_dataclass("Tiling", ["dims", "inner"])([1, 2], {"gain": 2}),
        collections.namedtuple("Tiling", "inner dims")({"gain": 2}, (1, 2)),
        np.array(((1, 2), (2,)), [("dims", "i4", 2), ("inner", [("gain", "f4")])])[()],
    ]:
        out = np.zeros(1, np.float32)
        run(out, doubled, tiling=tiling, blocks=0, max_steps=None)
        assert out[0] == 48
