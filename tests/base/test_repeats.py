from concurrent.futures import ThreadPoolExecutor

import pytest

from lmfit_r import LmfitWarning
from lmfit_r.base.errors import warn
from lmfit_r.base.repeats import counted_warnings


def test_another_thread_s_warnings_are_not_counted():
    with pytest.warns(LmfitWarning) as given, counted_warnings("folds"):
        warn("here")
        with ThreadPoolExecutor(1) as pool:
            pool.submit(warn, "elsewhere").result()
        warn("here")
    assert [str(warning.message) for warning in given] == ["elsewhere", "here (in 2 of the folds)"]
