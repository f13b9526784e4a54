import re

import numpy as np
import pandas as pd
import polars as pl
import pytest

from lmfit_r import DataError, FormulaError, data, lm, seq, update


def estimates(*args, **kwargs):
    return lm(*args, **kwargs).coef.tolist()


def test_masks_labels_and_slices_pick_rows(mtcars):
    expected = estimates("mpg ~ wt", mtcars, subset="1:10")
    mask = pd.Series(np.arange(32) < 10, mtcars.index)
    masks = (mask, mask.tolist(), mask.astype("boolean"), pl.Series(mask.values), pd.Index(mask))
    for rows in (*masks, slice(10), mtcars.index[:10], mtcars.index[:10].tolist()):
        assert estimates("mpg ~ wt", mtcars, subset=rows) == expected
    assert lm("mpg ~ wt", mtcars, subset=mtcars.index[[0, 0, 0, 1, 2]]).nobs() == 5


def test_masks_and_slices_need_no_data(mtcars):
    env = {"y": mtcars.mpg.to_numpy(), "x": mtcars.wt.tolist()}
    expected = estimates("y ~ x", env=env, subset="1:10")
    for rows in (slice(10), np.arange(32) < 10):
        assert estimates("y ~ x", env=env, subset=rows) == expected
    with pytest.raises(DataError, match="2 values for 32 rows"):
        lm("y ~ x", env=env, subset=[True, False])


NUMBERS = [-1, 3, [-1, -2, -3], (2, 5, 7), np.arange(1, 26), range(10), [1.0, 2.0, 9.0]]
WRAPPED = [pd.Series([1, 2, 5]), pl.Series([1, 2, 5]), np.where(np.arange(50) > 9)]


@pytest.mark.parametrize("rows", [*NUMBERS, *WRAPPED, pd.Categorical([1, 2, 5])], ids=str)
def test_bare_numbers_are_not_rows(rows):
    with pytest.raises(DataError, match="mask"):
        lm("dist ~ speed", data("cars"), subset=rows)
    with pytest.raises(DataError, match="mask"):
        update(lm("dist ~ speed", data("cars")), subset=rows)


def test_the_refusal_shows_each_spelling():
    cars, test = data("cars"), np.array([3, 9, 20])
    with pytest.raises(DataError, match=r"d\.index\.delete\(test\)") as refusal:
        lm("dist ~ speed", cars, subset=-test)
    assert '"-test"' not in str(refusal.value)
    with pytest.raises(DataError, match=r"d\.index\[test\]"):
        lm("dist ~ speed", cars, subset=test)
    with pytest.raises(DataError, match=re.escape('subset="-(1:3)"')):
        lm("dist ~ speed", cars, subset=[-1, -2, -3])
    test = seq(2, 50, by=2)
    with pytest.raises(DataError, match='subset="-test"'):
        lm("dist ~ speed", cars, subset=-test)


def test_zeros_and_ones_are_no_mask(mtcars):
    with pytest.raises(DataError, match="for a mask"):
        lm("mpg ~ wt", mtcars, subset=mtcars.am)


def test_labels_are_not_read_as_row_numbers():
    cars = data("cars")
    from_zero, test = cars.reset_index(drop=True), pd.Index([3, 9])
    assert lm("dist ~ speed", cars, subset="-test").nobs() == 48
    with pytest.raises(FormulaError, match=r"d\.index\.drop\(test\)"):
        lm("dist ~ speed", from_zero, subset="-test")
    with pytest.raises(DataError, match="labels that the data lack"):
        lm("dist ~ speed", from_zero, subset=-test)
    with pytest.raises(DataError, match="the data have none"):
        lm("dist ~ speed", pl.from_pandas(cars), subset=test)
