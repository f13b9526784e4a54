"""`ave`, `by` and `reorder` call a function on each group as `tapply` does. The values are R's."""

import numpy as np
import pandas as pd
import pytest

import lmfit_r as r

X = [1, np.nan, np.nan, 2, 5, 6]
GROUPS = list("aabbcc")


def test_python_s_max_gives_na_wherever_the_gap_is():
    assert np.isnan(r.ave(X, GROUPS, FUN=max)).tolist() == [True] * 4 + [False] * 2
    assert pd.isna(list(r.by(X, GROUPS, max).values())).tolist() == [True, True, False]
    assert r.levels(r.reorder(GROUPS, X, max)) == ["c", "a", "b"]


def test_pandas_methods_get_a_series():
    assert r.ave([1, 2, 3], ["a", "a", "b"], FUN=pd.Series.cumsum).tolist() == [1, 3, 3]


@pytest.mark.parametrize("function", [lambda x: None, lambda x: [1, 2, 3]])
def test_ave_refuses_results_that_don_t_fit_the_group(function):
    with pytest.raises(r.DataError, match="one number for a group"):
        r.ave(X, GROUPS, FUN=function)


def test_the_average_of_dates_is_a_date():
    days = pd.Series(pd.to_datetime(["2020-01-01", "2020-01-03"]))
    assert r.ave(days).tolist() == [pd.Timestamp("2020-01-02")] * 2


def test_groupings_may_come_in_a_list_or_a_frame():
    cars = r.data("mtcars")
    for both in ([cars["am"], cars["vs"]], cars[["am", "vs"]]):
        assert r.levels(r.interaction(both)) == ["0.0", "1.0", "0.1", "1.1"]
        assert r.ave(cars["mpg"], both).iloc[0] == pytest.approx(19.75)
        assert list(r.by(cars, both, len).values()) == [12, 6, 7, 7]
