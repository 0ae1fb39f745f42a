import os
from pathlib import Path

import pytest
import vfjit

# The tests build operators, which must not fill the user's own cache.
os.environ.setdefault("VFJIT_CACHE", str(Path(__file__).resolve().parents[2] / "target" / "operators"))


def pytest_terminal_summary(terminalreporter):
    if lacking := [name for name in ("cranelift", "avx2", "wide") if name not in vfjit.engines()]:
        terminalreporter.write_line(f"skipped the engines that this host lacks: {', '.join(lacking)}")


@pytest.fixture(scope="session")
def root():
    return Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def example(root):
    return lambda file, kernel, **options: vfjit.compile(root / "examples" / file, kernel, **options)


@pytest.fixture(scope="session")
def copy(example):
    return example("copy.asc", "Copy<float>")


@pytest.fixture(scope="session")
def axpb(example):
    return example("axpb.asc", "axpb")
