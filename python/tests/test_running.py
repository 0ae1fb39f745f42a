"""Faults, checks, batches, threads and pickles."""

import ctypes
import pickle
import platform
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import vfjit

ENDLESS = """
using namespace AscendC;
void Spin(__ubuf__ int* x, uint64_t rounds) { for (uint64_t i = 0; i < rounds; ++i) x[0] += 1; }
__global__ void Wait(GM_ADDR flags, int waiting) {
    GlobalTensor<uint8_t> gm;
    gm.SetGlobalBuffer(flags);
    LocalTensor<uint8_t> ub(TPosition::VECIN, 0, 32);
    if (GetBlockIdx() != waiting) return;
    flags[1] = 1;
    do DataCopy(ub, gm, 32); while (ub.GetValue(0) == 0);
}
"""
FOR_EVER = 2**63 - 1


def floats(count):
    return np.arange(count, dtype=np.float32)


def test_a_fault_has_the_words_of_the_command_and_changes_nothing(root, copy):
    y = np.full(100, 7, np.float32)
    with pytest.raises(vfjit.Fault) as raised:
        copy(y, floats(200), 200)
    fault, source = raised.value, str(root / "examples/copy.asc")
    assert (fault.code, fault.place, (y == 7).all()) == ("overrun", (source, 15, 9), True)
    words = ["run", source, "Copy<float>", "dst=zeros:100", "src=arange:200", "count=200"]
    command = subprocess.run([sys.executable, "-m", "vfjit", *words], capture_output=True, text=True, check=False)
    assert (command.returncode, command.stderr) == (1, f"{fault}\n")
    assert str(pickle.loads(pickle.dumps(fault))) == str(fault)


def test_advice_names_keywords_and_not_options():
    def compiled(body, **options):
        return vfjit.compile("K", source=f"using namespace AscendC; void K() {{ {body} }}", **options)

    for run, keyword in [
        (lambda: compiled("for (;;) {}")(max_steps=3), "`max_steps=`"),
        (lambda: compiled("LocalMemAllocator<>().Alloc<char>(250 << 10);")(), "`reserve_ub=False`"),
        (lambda: compiled("if (TILING_KEY_IS(1)) {}"), '`defines=["TILING_KEY=N"]`'),
        (lambda: compiled("", defines=["3"]), '`defines=["3"]`'),
    ]:
        with pytest.raises(vfjit.Error) as raised:
            run()
        error = raised.value
        for text in (str(error), " ".join([error.message, *error.notes])):
            assert keyword in text
            assert "`-" not in text


def test_a_call_sees_nothing_of_the_one_before(copy):
    copy(np.zeros(3000, np.float32), floats(3000), 3000)
    y = np.zeros(64, np.uint32)
    copy(y.view(np.float32), floats(1), 64)
    assert y.tolist() == [0, *[0xCDCDCDCD] * 63]
    with pytest.raises(vfjit.Fault):
        copy(np.zeros(8, np.float32), floats(64), 9)


def test_source_that_cannot_run_is_a_compile_error(tmp_path):
    for options, code, line in [
        ({"source": "void K() {\nint x = y; }"}, "undeclared", 2),
        ({"source": "void Other() {}"}, "argument", None),
        ({"path": tmp_path / "missing.asc"}, "argument", None),
        ({"source": "void K() {}", "engine": "fast"}, "engine", None),
    ]:
        with pytest.raises(vfjit.CompileError) as raised:
            vfjit.compile(kernel="K", **options)
        assert (raised.value.code, raised.value.place and raised.value.place.line) == (code, line)


def test_the_options_of_the_preprocessor_reach_the_source(tmp_path):
    (tmp_path / "a.h").write_text("constexpr int A = 1;")
    (tmp_path / "b.h").write_text("constexpr int B = 20;")
    source = "#include <a.h>\nvoid K(__ubuf__ int* x) { *x = A + B + C + D; }"
    for defines in ({"C": 300, "D": None}, ["C=300", "D"]):
        x = np.zeros(1, np.int32)
        vfjit.compile("K", source=source, defines=defines, include_dirs=tmp_path, includes=[tmp_path / "b.h"])(x)
        assert x[0] == 322


def test_the_sanitizer_raises_its_findings_and_warns(root, example):
    total = np.zeros(64, np.float32)
    with pytest.raises(vfjit.Fault, match="LocalMemBar") as raised:
        example("total.asc", "Total")(total, floats(192), 3, sanitize=True)
    assert [finding.code for finding in raised.value.findings] == ["uninitialized", "missing-barrier"]
    assert not total.any()
    folder = root / "tests/sanitize"
    triangle = vfjit.compile(folder / "others.asc", "Triangle<false>", includes=folder / "common.h")
    with pytest.warns(vfjit.KernelWarning, match="short-loop"):
        triangle(total, floats(64), 2, sanitize=True)
    assert total[63] == 63


def test_a_trace_has_steps_an_origin_and_the_fault(copy):
    y = np.zeros(100, np.float32)
    trace = copy.trace(y, floats(100), 100, at="dst[70]")
    assert [step["place"]["line"] for step in trace.steps] == [15]
    assert trace.origins[0]["hops"][1]["from"] == "src[70]"
    assert ("src[70]" in str(trace), y[70], trace.fault) == (True, 70, None)
    trace = copy.trace(y, floats(200), 200, line=[14], round={"i": 1}, first=1)
    assert (trace.matched, trace.fault.code) == (1, "overrun")


def test_a_batch_sweeps_every_tail(copy):
    counts, y = np.arange(201), np.full((201, 256), -1, np.float32)
    copy.batch(dst=y[:, :200], src=floats(200), count=counts)
    np.testing.assert_array_equal(y, np.where(np.arange(256) < counts[:, None], floats(256), -1))
    x = floats(600).reshape(3, 200)
    copy.batch(y[:3], x, range(1, 4), cross_check=True, sanitize=True, threads=1)
    assert y[:3, :3].tolist() == [[0, -1, -1], [200, 201, -1], [400, 401, 402]]
    copy.batch(y[:0], x[:0], 1)


def test_a_batch_reports_its_first_fault_and_changes_nothing(copy, axpb):
    y = np.zeros((500, 64), np.float32)
    with pytest.raises(vfjit.Fault, match="in item 65 of the batch") as raised:
        copy.batch(y, floats(500), range(500))
    assert (raised.value.index, y.any()) == (65, False)
    for kernel, args, words in [
        (copy, (y[0], y[1:3], 1), "`dst` is shared by the items"),
        (copy, (np.lib.stride_tricks.as_strided(y, (2, 64), (32, 4)), y[9], 1), "`dst` is shared by the items"),
        (copy, (y[1:], y[:-1], 1), "`dst` overlaps another argument's rows"),
        (copy, (y[::-1], y, 1), "`dst` overlaps another argument's rows"),
        (copy, (y.T, y[0], 1), "`dst` is not contiguous"),
        (copy, (y, y[:3], 1), "`dst` has 500 items for the batch, and `src` has 3"),
        (copy, (y[0], y[1], 1), "a batch needs"),
        (axpb, (y, y, 1, 1, 1), "is a whole kernel"),
    ]:
        with pytest.raises(vfjit.ArgumentError, match=words):
            kernel.batch(*args)


def test_a_batch_takes_parts_of_one_row_and_shares_a_single_one(copy):
    y = floats(3 * 128).reshape(3, 128)
    expected = np.tile(y[:, 64:], 2)
    copy.batch(y[:, :64], y[:, 64:], 64)
    assert (y == expected).all()
    table = floats(128).reshape(2, 64)
    copy.batch(y, table[None], 128)
    assert (y == table.ravel()).all()


def test_a_batch_prints_in_order(capsys):
    vfjit.compile("Say", source='__simd_vf__ void Say(int n) { printf("%d,", n); }').batch(range(100))
    assert capsys.readouterr().out == "".join(f"{n}," for n in range(100))


@pytest.mark.skipif((sys.platform, platform.machine()) != ("linux", "x86_64"), reason="it needs libm's constants")
@pytest.mark.parametrize("engine", vfjit.engines())
def test_the_rounding_mode_of_the_process_changes_no_result(engine):
    source = "__simd_vf__ void Sum(__ubuf__ float* x) { x[0] = x[0] + x[1]; }"
    add, libm, upward = vfjit.compile("Sum", source=source, engine=engine), ctypes.CDLL("libm.so.6"), 0x800
    x = np.array([1, 2**-31], np.float32)
    libm.fesetround(upward)
    try:
        add(x)
        own_sum = x[0] + x[1]
    finally:
        libm.fesetround(0)
    assert x[0] == 1 < own_sum


def test_threads_share_a_kernel(copy, axpb):
    def work(count):
        x, y, z = floats(count), np.zeros(count, np.float32), np.zeros(count, np.float32)
        copy(y, x, count)
        axpb(y, z, count, 2, 1, blocks=3)
        return np.array_equal(z, 2 * x + 1)

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(work, range(1, 20000, 97)))


def test_a_long_run_lets_other_threads_go_on_and_works_on_gm_in_place():
    flags = np.zeros(32, np.uint8)

    def release():
        while not flags[1]:
            pass
        flags[0] = 1

    threading.Thread(target=release, daemon=True).start()
    vfjit.compile("Wait", source=ENDLESS)(flags, 0)
    assert flags[:2].tolist() == [1, 1]


@pytest.mark.parametrize("engine", vfjit.engines())
def test_steps_count_exactly_in_short_and_long_runs(engine):
    spin = vfjit.compile("Spin", source=ENDLESS, engine=engine)
    for rounds in (5, 4096, 4097, 20000 if engine == "interp" else 2**25 + 3, 5):
        x = np.zeros(1, np.int32)
        spin(x, rounds, max_steps=rounds)
        with pytest.raises(vfjit.Fault, match=f"more than {rounds - 1} rounds"):
            spin(x, rounds, max_steps=rounds - 1)
        assert x[0] == rounds


@pytest.mark.parametrize("engine", vfjit.engines())
def test_ctrl_c_stops_a_run(engine):
    spin, wait = (vfjit.compile(name, source=ENDLESS, engine=engine) for name in ("Spin", "Wait"))
    x = np.zeros((2, 1), np.int32)
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    for run in (
        lambda: spin(x, FOR_EVER, max_steps=FOR_EVER),
        lambda: spin(x, FOR_EVER, max_steps=FOR_EVER, cross_check=True),
        lambda: spin.batch(x, [1, FOR_EVER], max_steps=FOR_EVER),
        lambda: spin.trace(x, FOR_EVER, max_steps=FOR_EVER),
        lambda: wait(np.zeros(32, np.uint8), 7, blocks=8, threads=8, max_steps=FOR_EVER),
    ):
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.02)
            run()
        assert not x.any()
    signal.signal(signal.SIGALRM, before)


def test_a_pickle_needs_no_source_file(root, tmp_path):
    source = tmp_path / "copy.asc"
    source.write_text((root / "examples/copy.asc").read_text())
    pickled = pickle.dumps(vfjit.compile(source, "Copy<float>", engine="interp"))
    source.unlink()
    copy, y = pickle.loads(pickled), np.zeros(8, np.float32)
    copy(y, floats(8), 8)
    assert (copy.engine, y[7]) == ("interp", 7)
    with pytest.raises(vfjit.Fault, match=re.escape("15 |         StoreAlign(")):
        copy(y, floats(64), 64)


def test_pickles_of_an_earlier_version_run(root):
    copy, axpb = (pickle.loads((root / f"tests/earlier/{name}.pickle").read_bytes()) for name in ("copy", "axpb"))
    halves = np.zeros(128, np.float16)
    copy(halves, np.ones_like(halves), 100)
    assert halves.sum() == 100
    with pytest.raises(vfjit.Fault, match=re.escape("15 |         StoreAlign(")):
        copy(halves, np.ones(256, np.float16), 256)
    x, y = floats(10000), np.zeros(10000, np.float32)
    axpb(x=x, y=y, total=10000, a=2, b=1, blocks=3)
    assert (y == 2 * x + 1).all()


def test_the_sweep_runs_on_a_local_cluster(root):
    sweep = subprocess.run(
        [sys.executable, root / "examples/sweep_dask.py"], capture_output=True, text=True, check=False
    )
    assert (sweep.returncode, sweep.stdout[:10]) == (0, "21 shapes;"), sweep.stderr


def test_the_manual_runs(root, monkeypatch):
    monkeypatch.chdir(root)
    pages = [(root / page).read_text() for page in ("README.md", "docs/python.md")]
    for page in pages:
        examples = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
        assert "assert" in "".join(examples)
        exec("\n".join(examples), {})  # noqa: S102


def test_the_command_starts_without_numpy_and_every_public_name_resolves():
    script = (
        "import sys, vfjit.__main__; assert 'numpy' not in sys.modules; from vfjit import *; assert callable(cases)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
