"""`vfjit test`, on copies of the example operator with one thing wrong."""

import csv
import json
import pickle
import shlex
import shutil
import sys
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
import vfjit
from vfjit._testing.command import main
from vfjit._testing.trial import _respelled

ROW = {
    "testcase_name": "small",
    "op_name": "rms_norm",
    "input_shapes": "((4, 25), (25,))",
    "input_dtypes": "('float32',)",
    "output_shapes": "((4, 25), (4,))",
    "output_dtypes": "('float32',)",
    "precision_tolerances": "((1e-5, 0),)",
}


@pytest.fixture(scope="module")
def folder(root, tmp_path_factory):
    return shutil.copytree(root / "examples/rms_norm", tmp_path_factory.mktemp("operator") / "rms_norm")


@pytest.fixture
def run(root, folder, capsys):
    """Runs rows against a golden whose outputs a statement has changed."""

    def run(*rows, statement="pass", words=()):
        golden = (root / "examples/rms_norm/tests/assets/golden.py").read_text()
        golden += f"\nright = rms_norm\ndef rms_norm(x, gamma):\n    y, rstd = right(x, gamma)\n    {statement}\n"
        (folder / "tests/assets/golden.py").write_text(golden + "    return y, rstd\n")
        with open(folder / "tests/st/arch35/ttk_kernel_rms_norm.csv", "w", newline="") as file:
            writer = csv.DictWriter(file, ROW)
            writer.writeheader()
            writer.writerows(ROW | row for row in rows or [{}])
        status = main([str(folder), "--json", *words])
        return status, json.loads(capsys.readouterr().out)["cases"]

    return run


def test_a_pass_is_timed(run):
    status, [case] = run(statement="print('noise')", words=["--sanitize", "--cross-check"])
    assert (status, case["status"]) == (0, "passed")
    assert all(case["seconds"][phase] > 0 for phase in ("compile", "kernel", "golden"))


def test_a_failure_shows_its_pattern_and_replays(run, capsys):
    status, [case, _] = run({}, {"testcase_name": "small too"}, statement="y[1, 3] += 1", words=["--seed=5"])
    assert (status, case["status"], case["kind"]) == (1, "failed", "mismatch")
    assert "in 1 of 100 elements" in case["reason"] and "y[1, 3] is" in case["details"]
    assert main(shlex.split(case["replay"])[2:]) == 1
    shown = capsys.readouterr().out
    assert case["details"] in shown and "0 passed, 1 failed" in shown


@pytest.mark.parametrize(
    ("tolerances", "status"), [("(1e-5, 0.02)", 0), ("(1e-5, 0.019)", 1), ("(0.6, 0)", 0), ("(0.4, 0)", 1)]
)
def test_the_tolerances_are_relative_and_a_fraction(run, tolerances, status):
    assert run({"precision_tolerances": tolerances}, statement="y[0, :2] *= 2")[0] == status


@pytest.mark.parametrize(
    ("statement", "words", "expected"),
    [
        ("import no_such_module", [], (0, "skipped", "missing-module")),
        ("return None", [], (0, "skipped", "no-golden")),
        ("pass", ["--max-bytes=900"], (0, "skipped", "too-large")),
        ("1 / 0", [], (1, "error", "golden")),
        ("y = y[:2]", [], (1, "error", "golden")),
        ("return y", [], (1, "error", "golden")),
        ("pass", ["--max-steps=1"], (1, "failed", "step-limit")),
    ],
)
def test_what_is_not_judged_is_no_pass(run, statement, words, expected):
    status, [case] = run(statement=statement, words=words)
    assert (status, case["status"], case["kind"]) == expected


def test_a_golden_may_index_a_scalar(run):
    row = {"input_shapes": "((4, 1), ())", "output_shapes": "((4, 1), (4, 1))"}
    assert run(row, statement="gamma[0]")[1][0]["status"] == "passed"


def test_goldens_import_types_from_the_vendors_tool(run):
    statement = "from ttk.utilities.dtypes import numpy_float16; assert numpy_float16()(2049) == 2048"
    assert run(statement=statement)[1][0]["status"] == "passed"
    assert run(statement="from ttk.utilities import other")[1][0]["kind"] == "missing-module"
    assert "ttk" not in sys.modules


def test_narrow_floats_cross_to_torch_and_back(run):
    pytest.importorskip("torch"), pytest.importorskip("ml_dtypes")
    statement = (
        "from ttk import utilities as u; t = u.numpy_to_torch_tensor(x.astype(u.numpy_bfloat16())); "
        "assert abs(u.torch_to_numpy_tensor(2 * t).astype('f') - 2 * x).max() < 0.02"
    )
    assert run(statement=statement)[1][0]["status"] == "passed"


@pytest.mark.parametrize(
    ("defined", "written", "expected"),
    [
        (["axis"], {"axes": 1}, {"axis": 1}),
        (["axes"], {"axis": 1}, {"axes": 1}),
        (["axis"], {"axes": 1, "axis": 2}, {"axes": 1, "axis": 2}),
        (["axis", "axes"], {"axes": 1}, {"axes": 1}),
    ],
)
def test_axis_and_axes_stand_for_each_other(defined, written, expected):
    definition = SimpleNamespace(inputs=[], attributes=[SimpleNamespace(name=name) for name in defined])
    assert _respelled(written, definition) == expected


def test_room_to_spare_in_an_output_is_a_warning(run):
    status, [case] = run({"output_shapes": "((4, 25), (9,))"})
    assert status == 0 and "`rstd` is larger" in case["warnings"][0]


@pytest.mark.parametrize("statement", ["y = y + 1j", "y = np.zeros(y.shape, 'f4,f4')", "y = {}"])
def test_a_golden_of_another_kind_is_an_error(run, statement):
    status, [case] = run(statement=statement)
    assert (status, case["kind"]) == (1, "golden")


def test_a_pass_that_shows_little_is_a_warning(run):
    _, [case] = run({"precision_tolerances": "((0, 1), (1e-5, 0))"}, statement="y = y + 5")
    assert "every element of `y`" in case["warnings"][0]
    _, [case] = run({"precision_tolerances": "((1e9, 0),)"}, statement="y = np.ones_like(y)")
    assert "`y` is all ones" in case["warnings"][0]


def test_odd_cells_end_only_their_case(run, tmp_path):
    rows = [{"input_shapes": str((shape, (1,)))} for shape in ((1,) * 70, (0, 2**70))]
    rows += [{"precision_tolerances": f"(({10**400}, 0),)"}, {"op_name": "RmsNorm", "testcase_name": "a\uffff"}]
    _, cases = run(*rows, words=["--junit", str(tmp_path / "out.xml")])
    assert [case["kind"] or case["status"] for case in cases] == ["table"] * 3 + ["passed"]
    assert len(ElementTree.parse(tmp_path / "out.xml").findall(".//testcase")) == 4


def test_a_package_beside_a_golden_is_read_anew(run, folder):
    (folder / "tests/assets/helpers").mkdir()
    for shift, status in ((0, 0), (1, 1)):
        (folder / "tests/assets/helpers/shift.py").write_text(f"SHIFT = {shift}")
        assert run(statement="from helpers.shift import SHIFT; y = y + SHIFT")[0] == status


def test_a_bad_row_spoils_no_other(run, tmp_path):
    rows = {"input_shapes": "((4, 25"}, {"input_shapes": "((4, 25), (3,))"}, {}
    status, cases = run(*rows, words=["--junit", str(tmp_path / "out.xml")])
    assert (status, [case["kind"] for case in cases]) == (1, ["table", "tiling", ""])
    assert "`input_shapes`" in cases[0]["reason"] and cases[0]["line"] == 2
    suite = ElementTree.parse(tmp_path / "out.xml").find("testsuite")
    assert [[child.tag for child in case] for case in suite] == [["error"], ["failure"], []]


def test_a_choice_of_no_case_is_a_mistake(root, tmp_path):
    assert main([str(root / "examples/rms_norm"), "-k", "nothing"]) == main([str(tmp_path)]) == 2


def test_lists_hooks_and_constant_inputs(root):
    cases = pickle.loads(pickle.dumps(vfjit.cases(root / "python/tests/operators/gather_positive")))
    assert [str(case.run()).split()[0] for case in cases] == ["PASSED"] * 2
    assert cases[1].operator()(**cases[1].arguments()).output_shapes == {"y": (2,)}
    with pytest.raises(pytest.skip.Exception):
        cases[0].run(max_bytes=1).check()
    with pytest.raises(AssertionError, match="replay: vfjit test"):
        cases[1].run(max_steps=1).check()


def test_dask_spreads_cases(root):
    distributed = pytest.importorskip("distributed")
    cases = vfjit.cases(root / "examples/rms_norm")[:4]
    with distributed.Client(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as client:
        assert [result.status for result in client.gather(client.map(vfjit.Case.run, cases))] == ["passed"] * 4
