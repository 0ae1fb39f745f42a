from pathlib import Path

import pytest
import vfjit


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
