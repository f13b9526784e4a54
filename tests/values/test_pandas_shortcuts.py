"""The quick ways of making pandas' objects give what its constructors do."""

import pickle

import numpy as np
import pandas as pd
import pytest

from lmfit_r import t_test
from lmfit_r.values import pandas_shortcuts
from lmfit_r.values.pandas_shortcuts import (
    copy_of_index,
    copy_of_series,
    frame_of_columns,
    new_frame,
    new_series,
)

ROWS, COLUMNS = pd.Index(["a", "b", "c"]), pd.Index(["x", "y"])


@pytest.fixture(params=["as found", "refused"], autouse=True)
def shortcuts(request, monkeypatch):
    if request.param == "refused":
        monkeypatch.setattr(pandas_shortcuts, "_shortcuts_work", lambda: False)


def test_a_series_is_like_any_other():
    quick = new_series(pd.Series, np.arange(3.0), ROWS)
    usual = pd.Series(np.arange(3.0), ROWS)
    for series in (quick, usual):
        series["d"] = 7.0
    pd.testing.assert_series_equal(pickle.loads(pickle.dumps(quick)), usual)


@pytest.mark.parametrize(
    "values", [np.arange(3), np.ones(3, bool), pd.Categorical(list("uvu")), np.array(list("uvu"))]
)
def test_other_values_keep_the_type_that_pandas_gives_them(values):
    quick = new_series(pd.Series, values, ROWS, "x")
    pd.testing.assert_series_equal(quick, pd.Series(values, ROWS, name="x"))


def test_a_frame_is_like_any_other():
    quick = new_frame(pd.DataFrame, np.arange(6.0).reshape(3, 2), ROWS, COLUMNS)
    usual = pd.DataFrame(np.arange(6.0).reshape(3, 2), ROWS, COLUMNS)
    for frame in (quick, usual):
        frame.loc["b", "y"] = 7.0
        frame["z"] = frame.x + 1
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(quick)), usual)


def test_labels_of_another_length_are_still_refused():
    with pytest.raises(ValueError, match="Length of values"):
        new_series(pd.Series, np.arange(2.0), ROWS)


def test_a_copy_shares_nothing_with_its_series():
    series = pd.Series([1.0, 2.0, 3.0], ROWS.copy(), name="x")
    copy = copy_of_series(series)
    series.iloc[0] = 7.0
    series.index.name = "rows"
    pd.testing.assert_series_equal(copy, pd.Series([1.0, 2.0, 3.0], ROWS, name="x"))


def test_a_copy_keeps_what_pandas_would_keep():
    interval = t_test([1, 2, 4], conf_level=0.9).conf_int
    assert copy_of_series(interval).conf_level == 0.9
    assert str(copy_of_series(interval)) == str(interval)
    interval.attrs["source"] = "trial"
    assert copy_of_series(interval).attrs == {"source": "trial"}


def test_a_frame_of_columns_is_like_any_other_and_has_its_own_values():
    arrays = [np.arange(3), pd.Categorical(list("uvu")), np.ones(3), pd.array(list("uvw"))]
    names = pd.Index(list("abcd"))
    usual = pd.DataFrame(dict(zip(names, arrays)), ROWS)
    quick = frame_of_columns(arrays, ROWS, names)
    for array in arrays:
        array[0] = array[1]
    pd.testing.assert_frame_equal(quick, usual)


def test_a_copy_of_an_index_can_be_changed_freely():
    labels = pd.Index(["a", "b"], dtype=object, name="x")
    copy = copy_of_index(labels)
    pd.testing.assert_index_equal(copy, labels)
    copy.name = "y"
    assert labels.name == "x"
    assert not np.shares_memory(np.asarray(copy), np.asarray(labels))
