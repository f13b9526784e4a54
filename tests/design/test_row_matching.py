"""Wherever vectors meet a fit's rows, they are paired only if that is certain."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from lmfit_r import (
    DataError,
    add1,
    augment,
    coef,
    data,
    dwtest,
    fitted,
    glm,
    lm,
    predict,
    update,
    vcovCL,
)


@pytest.fixture
def cars():
    return data("cars")


MEETINGS = {
    "formula": lambda d, v: coef(lm("v ~ speed", d, env={"v": v})),
    "no data": lambda d, v: coef(lm("y ~ v", env={"y": d.speed, "v": v})),
    "parts": lambda d, v: coef(lm("y[1:20] ~ v[1:20]", env={"y": d.speed, "v": v})),
    "two tables": lambda d, v: coef(lm("a$speed ~ b$dist", env={"a": d, "b": v.to_frame()})),
    "beside Polars": lambda d, v: coef(
        lm("speed ~ v", pl.from_pandas(d), weights=d.speed, env={"v": v})
    ),
    "dict": lambda d, v: coef(lm("y ~ v", {"y": d.speed, "v": v})),
    "weights": lambda d, v: coef(lm("dist ~ speed", d, weights=v)),
    "offset": lambda d, v: coef(glm("dist ~ speed", "poisson", d, offset=np.log(v))),
    "mask": lambda d, v: coef(lm("dist ~ speed", d, subset=v > 20)),
    "condition": lambda d, v: coef(lm("dist ~ speed", d, subset="v > 20", env={"v": v})),
    "cluster": lambda d, v: vcovCL(lm("dist ~ speed", d), v // 10),
    "cluster of a subset": lambda d, v: vcovCL(lm("dist ~ speed", d, "speed > 9"), v // 10),
    "cluster formula": lambda d, v: vcovCL(lm("dist ~ speed", d), "~v"),
    "order_by": lambda d, v: dwtest(lm("dist ~ speed", d), order_by=v).p_value,
    "augment": lambda d, v: augment(lm("dist ~ speed", d), v.to_frame())[".resid"],
    "newdata": lambda d, v: predict(lm("speed ~ dist", d), {"speed": d.speed, "dist": v}),
    "future weights": lambda d, v: predict(
        lm("dist ~ speed", d), d, interval="prediction", weights=v
    ),
}


@pytest.mark.parametrize("meeting", MEETINGS)
def test_only_certain_rows_are_paired(meeting, cars):
    run = MEETINGS[meeting]
    np.testing.assert_allclose(run(cars, cars.dist.reset_index(drop=True)), run(cars, cars.dist))
    for doubtful in (cars.dist.sample(frac=1, random_state=1), cars.dist.set_axis(range(2, 52))):
        with pytest.raises(DataError, match="not certain which rows"):
            run(cars, doubtful)


def test_a_permutation_without_labels_is_a_permutation(cars):
    shuffled = cars.dist.sample(frac=1, random_state=1).values
    assert coef(lm("shuffled ~ speed", cars)).equals(
        coef(lm("dist ~ speed", cars.assign(dist=shuffled)))
    )


def test_a_table_without_labels_goes_by_position(cars):
    cars = cars.sort_values("dist", ascending=False)
    expected = coef(lm("dist ~ speed", cars, weights="speed"))
    assert coef(lm("dist ~ speed", pl.from_pandas(cars), weights=cars.speed)).equals(expected)


def test_rows_picked_in_a_formula_go_by_position(cars):
    lagged = lm('cars[2:50, "dist"] ~ cars[49:1, "dist"]')
    y, x = cars.dist.to_numpy()[1:], cars.dist.to_numpy()[48::-1]
    np.testing.assert_allclose(coef(lagged), np.polyfit(x, y, 1)[::-1])


def test_clusters_for_the_fit_s_own_rows():
    d = data("airquality")
    fit, used = lm("Ozone ~ Wind", d), d.dropna(subset="Ozone")
    for months in (d.Month, used.Month, used.Month.values, used[["Month"]]):
        np.testing.assert_allclose(vcovCL(fit, months), vcovCL(fit, "~Month"))
    with pytest.raises(DataError, match="not certain"):
        vcovCL(fit, used.Month[::-1])


def test_a_resample_leaves_two_orders_for_a_vector(cars):
    drawn = cars.sample(frac=1, replace=True, random_state=0)
    fit, expected = (
        lm("dist ~ speed", cars, drawn.index),
        vcovCL(lm("dist ~ speed", drawn), "~speed"),
    )
    for speeds in ("~speed", cars.speed, drawn.speed):
        np.testing.assert_allclose(vcovCL(fit, speeds), expected)
    with pytest.raises(DataError, match="order of the data or of the fit"):
        vcovCL(fit, cars.speed.to_numpy())


def test_partly_overlapping_labels(cars):
    with pytest.raises(DataError, match="different row labels"):
        lm("dist ~ v", cars.drop(3), env={"v": cars.speed.drop(40)})


def test_rows_lost_at_either_end(cars):
    cars = cars.reset_index(drop=True)
    with pytest.raises(DataError, match="different row labels"):
        lm("dist ~ v", cars.drop(0), env={"v": cars.speed.drop(49)})


def test_one_row_as_new_data():
    iris = data("iris")
    fit = lm("Sepal.Length ~ Petal.Width + Species", iris)
    one = predict(fit, iris.iloc[75])
    assert one.to_dict() == {76: pytest.approx(fitted(fit).iloc[75])}
    with pytest.raises(DataError, match="must name its columns"):
        predict(fit, iris["Petal.Width"])


def test_only_the_columns_used_are_read(cars):
    odd = pl.Series("odd", [object()] * 50, dtype=pl.Object)
    polars = pl.from_pandas(cars).with_columns(odd, wide=pl.col("speed").cast(pl.Int128))
    kinds = pa.array([0] * 50, pa.int8())
    union = pa.UnionArray.from_sparse(kinds, [pa.array(range(50))])
    arrow = pa.Table.from_pandas(cars).append_column("odd", union)
    whole = lm("dist ~ speed", cars)
    for table in (polars, arrow):
        fit = lm("dist ~ 1", table)
        assert add1(fit, "~speed").shape[0] == 2
        assert coef(update(fit, ". ~ speed")).equals(coef(whole))
        np.testing.assert_allclose(predict(whole, table), fitted(whole))
    with pytest.raises(DataError, match="`odd` can't be read"):
        lm("dist ~ odd", arrow)


def test_an_arrow_table_keeps_the_labels_that_it_saved(mtcars):
    fit = lm("mpg ~ .", pa.Table.from_pandas(mtcars))
    pd.testing.assert_series_equal(fitted(fit), fitted(lm("mpg ~ .", mtcars)))
