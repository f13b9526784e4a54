"""Results for rows without labels combine by position with any frame."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

from lmfit_r import DataError, augment, data, lm, model_frame, resid

LABELS = [range(50), range(1, 51), range(50, 0, -1), [f"car {n}" for n in range(50)], [7] * 50]


@pytest.fixture(params=LABELS, ids=["from 0", "from 1", "reversed", "names", "repeated"])
def cars(request):
    return data("cars").set_axis(request.param)


def test_the_columns_of_a_table_of_data(cars):
    expected = resid(lm("dist ~ speed", cars)).to_numpy()
    fit = lm("dist ~ speed", pl.from_pandas(cars))
    rows = pickle.loads(pickle.dumps(augment(fit)))
    cars["r"] = rows[".resid"]
    cars[["h", "f"]] = rows[[".hat", ".fitted"]]
    cars.loc[:, "size"] = rows[".resid"].abs()
    new = augment(fit, newdata={"speed": cars.speed.to_numpy()})
    for found in (cars.r, cars.dist - cars.f, cars.dist - new[".fitted"]):
        np.testing.assert_allclose(found, expected)
    np.testing.assert_allclose(cars["size"], abs(expected))
    assert (model_frame(fit).dist - cars.dist).eq(0).all()


def test_such_a_table_is_still_a_data_frame():
    rows = augment(lm("Ozone ~ Wind", pl.from_pandas(data("airquality"))))
    assert rows.index[:5].tolist() == ["1", "2", "3", "4", "6"]
    rows["high"] = rows.Ozone[rows.Ozone > 100]
    assert rows.high.count() == 7
    assert rows.groupby(rows.Wind > 10).Ozone.transform("size").max() < len(rows)
    assert rows.sort_values(".cooksd").iloc[-1].Ozone == 168
    assert lm("Ozone ~ Wind", rows).nobs() == 116
    with pytest.raises(DataError, match="116 values without row labels"):
        data("airquality").Ozone - rows[".fitted"]


def test_labelled_data_give_plain_frames(cars):
    assert type(augment(lm("dist ~ speed", cars))) is pd.DataFrame


def test_no_row_slips_where_pandas_goes_by_label(cars):
    fit = lm("dist ~ speed", pl.from_pandas(cars))
    rows = augment(fit)[[".fitted", ".resid"]]
    assert cars.join(rows)[".resid"].isna().all()
    assert np.isnan(cars.dist.corr(model_frame(fit).dist))
    if cars.index.is_unique:
        assert pd.concat([cars, rows], axis=1).dropna().empty
    with pytest.raises(KeyError):
        cars.loc[rows[".resid"].idxmax()]
    both = pd.concat([cars, rows.set_axis(cars.index)], axis=1)
    np.testing.assert_allclose(both[".fitted"] + both[".resid"], cars.dist)


def test_row_names_sort_as_numbers(cars):
    rows = augment(lm("dist ~ speed", pl.from_pandas(cars)))
    assert ".rownames" not in rows
    assert rows.sort_values(".resid").sort_index().dist.tolist() == cars.dist.tolist()
    cars["twice"] = rows.dist + rows.dist.sort_values()
    assert cars.twice.tolist() == (2 * cars.dist).tolist()
