import matplotlib
import pytest

from lmfit_r import data

matplotlib.use("Agg")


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
