"""The reader of tables, and the inputs that are made from a row."""

import csv
import io
import math
import random

import numpy as np
import pytest
import vfjit
from vfjit._testing.inputs import random_tensor
from vfjit._testing.result import Ended
from vfjit._testing.row import Spec, read_row
from vfjit._testing.table import Record, read_table

PLAIN = {"input_shapes": "((4,),)", "input_dtypes": "('float32',)", "output_shapes": "((4,),)", "output_dtypes": "half"}


def random_row(rng):
    """The cells of a row, and the inputs that they mean."""

    def spec():
        shape, low = tuple(rng.choices(range(9), k=rng.randrange(1, 4))), rng.choice([-math.inf, -1.5, 0])
        return Spec(shape, rng.choice(["int8", "bfloat16"]), "ND", shape, "ND", (low, rng.choice([1, 1e30, math.inf])))

    def column(field):
        def value(slot):
            return tuple(map(value, slot)) if isinstance(slot, list) else slot and getattr(slot, field)

        text = repr(value(inputs))
        return rng.choice([text, text.replace(" ", ""), text.replace("(", "[").replace(")", "]")])

    inputs = [
        rng.choice([None, spec(), [spec() for _ in range(rng.randrange(1, 4))]]) for _ in range(rng.randrange(1, 5))
    ]
    cells = {"input_shapes": column("shape"), "input_dtypes": column("dtype"), "input_data_ranges": column("values")}
    return PLAIN | cells | {"attributes": "{'mode': \"a;b\", 'on': True}", "absolute_precision": "0.5"}, inputs


def saved(rows, rng):
    """A table as some spreadsheet would save it."""
    columns, delimiter, text = rng.sample(list(rows[0]), len(rows[0])), rng.choice(",;\t"), io.StringIO()
    quoting, ending = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), rng.choice(["\n", "\r\n", "\r"])
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=ending)
    writer.writerows(rng.choice([[], [["Cases of May"], []]]))
    writer.writerow(rng.choice([name, name.upper(), name.replace("_", " ").title()]) for name in columns)
    for row in rows:
        row = row | {"absolute_precision": rng.choice(["0.5", "0,5", "5.00E-01", "5,00E-01"])}
        cells = [rng.choice([row[name], f" {row[name]} ", row[name].replace("'", "\u2019")]) for name in columns]
        writer.writerows([cells + [""] * rng.randrange(3), *[[""] * len(columns)] * rng.randrange(2)])
    return text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))


@pytest.mark.parametrize("seed", range(100))
def test_a_table_reads_alike_however_it_is_saved(seed, tmp_path):
    rng, path = random.Random(seed), tmp_path / "table.csv"
    cells, inputs = zip(*(random_row(rng) for _ in range(4)), strict=True)
    path.write_bytes(saved(cells, rng))
    rows = [read_row(record) for record in read_table(path)]
    assert [row.inputs for row in rows] == list(inputs)
    assert all(row.attributes == {"mode": "a;b", "on": True} and row.outputs[0].absolute == 0.5 for row in rows)


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_a_damaged_cell_is_read_or_refused():
    rng, refused = random.Random(0), 0
    for _ in range(3000):
        cells = random_row(rng)[0] | {"precision_tolerances": "((0.1, 0),)", "output_inplace_indexes": "(None,)"}
        column = rng.choice(list(cells))
        at = rng.randrange(len(cells[column]))
        junk = rng.choice(["", "(", ",", "-", "None", "'x'", "{}", "nan", "1.5", "(),", "\0"])
        cells[column] = cells[column][:at] + junk + cells[column][at + rng.randrange(4) :]
        try:
            read_row(Record("table.csv", 2, cells))
        except Ended as ended:
            assert ended.status == "error" and "`" in ended.reason
            refused += 1
    assert 1000 < refused < 3000


def test_only_this_cards_enabled_rows_are_cases(tmp_path):
    rows = ["on,TRUE,", "off,0,", "ours,,\"('Ascend950',)\"", "theirs,,Ascend910B", "not_ours,,-Ascend950", "on,1,"]
    for folder, lines in (("arch35", rows), ("arch22", ["old,,"])):
        path = tmp_path / "tests/st" / folder / "ttk_kernel_a.csv"
        path.parent.mkdir(parents=True)
        path.write_text("\n".join(["testcase_name,is_enabled,soc_series,input_shapes", *lines]))
    assert [case.name for case in vfjit.cases(tmp_path)] == ["on", "ours", "on@7"]


def made(dtype, values, size=4096):
    return random_tensor(Spec((size,), dtype, "ND", (size,), "ND", values), np.random.default_rng(0))


def test_inputs_keep_to_their_ranges():
    assert set(made("int32", (0, 3))) == {0, 1, 2, 3}
    assert made("uint64", (-5, math.inf)).max() > 2**63
    assert np.isnan(made("float16", (math.nan, math.nan))).all()
    wide = made("bfloat16", (-math.inf, math.inf)).astype(np.float32)
    assert wide.min() == -math.inf and wide.max() == math.inf and np.isfinite(wide).mean() > 0.9
    assert np.isnan(made("float32", (-1, 1, math.nan))).sum() == 64
    large = made("float32", (1, 2), 2_500_000)
    assert large.min() >= 1 and large.max() <= 2 and large[-1000:].std() > 0.2
