import pytest

from lmfit_r import par


@pytest.fixture(autouse=True)
def restore_par():
    old = par()
    yield
    par(old)
