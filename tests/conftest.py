import gc
import os

import matplotlib
import pytest

from lmfit_r import data
from lmfit_r.base import progress

matplotlib.use("Agg")


def pytest_configure():
    """Workers inherit this, so that their matrix libraries don't compete for the same cores."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_collection_finish():
    """Thousands of collected tests would otherwise slow every pass of the garbage collector."""
    gc.freeze()


@pytest.fixture
def mtcars():
    return data("mtcars")


@pytest.fixture
def birthwt():
    return data("birthwt")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    import matplotlib.pyplot as plt

    plt.close("all")


@pytest.fixture(autouse=True)
def no_progress_bars(monkeypatch):
    """On a busy machine a bar would appear in what a test captures."""
    monkeypatch.setattr(progress, "_PATIENCE", float("inf"))
