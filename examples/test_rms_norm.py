"""Runs an operator's table under pytest, with a test for each row."""

from pathlib import Path

import pytest
import vfjit


@pytest.mark.parametrize("case", vfjit.cases(Path(__file__).parent / "rms_norm"), ids=str)
def test_table(case):
    case.run().check()
