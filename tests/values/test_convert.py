"""The same data give the same fit, however they are held."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import lmfit_r as r
from lmfit_r import DataError, coef, data_frame, lm, predict

FORMULA = "y ~ I(x^3) + g * b + factor(k)"


def sample(seed, gaps):
    rng = np.random.default_rng(seed)
    columns = {
        "y": rng.integers(0, 400, 80) / 4,
        "x": rng.integers(0, 120, 80).astype(float),
        "k": rng.integers(1, 4, 80).astype(float),
        "g": rng.choice(["a", "b", "c"], 80).astype(object),
        "b": (rng.random(80) < 0.5).astype(object),
    }
    d = pd.DataFrame(columns).astype({"g": object})
    for name in d if gaps else ():
        d.loc[rng.integers(80), name] = None
    return d


def assert_same_fit(held, plain):
    expected, found = coef(lm(FORMULA, plain)), coef(lm(FORMULA, held))
    assert found.index.tolist() == expected.index.tolist()
    np.testing.assert_allclose(found, expected, rtol=1e-10)


NULLABLE = {
    "y": ["float32", "Float32", "Float64", "double[pyarrow]", object],
    "x": ["Int8", "UInt16", "Int64", "int16[pyarrow]", "float32", object],
    "k": ["Int8", "category", "uint8[pyarrow]", object],
    "g": ["string", "string[pyarrow]", pd.ArrowDtype(pa.string()), "category"],
    "b": ["boolean", "bool[pyarrow]", object],
}
COMPLETE = {"x": ["int8", "uint8", "int32", "float16"], "g": [str], "b": [bool]}


@pytest.mark.parametrize("seed", range(20))
def test_dtype_row_order_and_index_change_nothing(seed):
    rng, gaps = np.random.default_rng(seed), seed % 2
    plain = sample(seed, gaps)
    choices = NULLABLE if gaps else NULLABLE | COMPLETE
    held = plain.astype(
        {name: dtypes[rng.integers(len(dtypes))] for name, dtypes in choices.items()}
    )
    held = held.iloc[rng.permutation(80)]
    repeated = rng.integers(5, size=80)
    indexes = [held.index, repeated, pd.MultiIndex.from_arrays([repeated, list("pq") * 40])]
    assert_same_fit(held.set_axis(indexes[seed % 3]), plain)


@pytest.mark.parametrize("gaps", [False, True])
def test_other_tables(gaps):
    plain = sample(0, gaps)
    columns = {name: [None if pd.isna(v) else v for v in plain[name]] for name in plain}
    polars = pl.DataFrame(columns)
    kinds = pl.Categorical, pl.Enum(["a", "b", "c"])
    coded = [polars.with_columns(pl.col("g").cast(kind)) for kind in kinds]
    for table in (columns, pa.table(columns), polars, *coded):
        assert_same_fit(table, plain)


def test_decimals():
    plain = sample(1, gaps=False)
    assert_same_fit(plain.assign(y=[Decimal(str(y)) for y in plain.y]), plain)


@pytest.mark.parametrize("kind", ["date", "M8[ns]", "M8[s]", "date32[pyarrow]"])
def test_dates_are_days_since_1970(kind):
    days = [18_000, 18_003, 18_010, 18_011]
    dates = pd.Series([datetime.date(1970, 1, 1) + datetime.timedelta(n) for n in days])
    y = [1, 2, 4, 3.5]
    fit = lm("y ~ t", data_frame(y=y, t=dates if kind == "date" else dates.astype(kind)))
    np.testing.assert_allclose(coef(fit), np.polyfit(days, y, 1)[::-1], rtol=1e-8)
    noon = predict(fit, {"t": [pd.Timestamp(dates[0]) + pd.Timedelta(hours=12)]})
    assert noon.iloc[0] == pytest.approx(coef(fit) @ [1, 18_000.5])


def test_data_frame_recycles_and_counts_from_one():
    d = data_frame(a=[1, 2, 3, 4], b="x", c=[0, 1])
    assert d.to_dict("list") == {"a": [1, 2, 3, 4], "b": ["x"] * 4, "c": [0, 1, 0, 1]}
    assert d.index.tolist() == [1, 2, 3, 4]
    with pytest.raises(DataError, match="`c` has 3 values"):
        data_frame(a=[1, 2, 3, 4], c=[0, 1, 2])


def test_duplicate_column_names_are_refused_only_when_used(mtcars):
    doubled = pd.concat([mtcars, mtcars.hp], axis=1)
    assert lm("mpg ~ wt", doubled).rank == 2
    for right in ("hp", "."):
        with pytest.raises(DataError, match="2 columns are named `hp`"):
            lm(f"mpg ~ {right}", doubled)


def test_float32_compares_and_groups_as_the_decimals_it_stands_for():
    plain = data_frame(y=[1, 2, 4, 3, 5, 9], x=[0.1, 0.2, 0.3] * 2)
    for right in ("I(x > 0.2)", "I(x == 0.3)", "factor(x)"):
        assert str(coef(lm(f"y ~ {right}", plain.astype("f4")))) == str(
            coef(lm(f"y ~ {right}", plain))
        )


def test_local_midnights_are_dates():
    days = pd.date_range("2020-01-01", periods=4)
    d = data_frame(y=[1, 2, 4, 3], t=days)
    for right in ("t", "factor(t)"):
        local = lm(f"y ~ {right}", d.assign(t=days.tz_localize("Europe/Paris")))
        assert coef(local).equals(coef(lm(f"y ~ {right}", d)))


@pytest.mark.parametrize("dtype", ["int32", "Int32"])
def test_r_s_integer_na_as_rpy2_delivers_it(dtype):
    x = pd.Series([31, 45, -(2**31), 52, 28], dtype=dtype)
    d = pd.DataFrame({"y": [5.1, 6.3, 5.8, 7.4, 4.9], "x": x})
    assert r.nobs(r.lm("y ~ x", d)) == 4
    assert r.mean(x, na_rm=True) == r.colMeans(d, na_rm=True)["x"] == 39
    assert r.mean(x.to_numpy("int32"), na_rm=True) == 39
    assert r.table(x).sum() == 4


def test_single_precision_levels_are_spelt_as_typed():
    d = pd.DataFrame({"dose": np.array([0.1, 0.2] * 4, "float32"), "y": np.arange(8.0)})
    assert "0.2000000" not in str(r.tbl_summary(d))
    for by_dose in (r.table(d.dose), r.tapply(d.y, d.dose, r.mean), r.xtabs("~ dose", d)):
        assert list(by_dose.index) == ["0.1", "0.2"]


@pytest.mark.parametrize("term", ["as.numeric(k)", "as.integer(factor(k))", "ordered(k)"])
def test_a_scale_with_only_its_ends_labelled(term):
    answers = ["Not at all", 2.0, 3.0, "Very", "Not at all", 5.0, "Very", 4.0]
    as_read = [2.0, 3.0, 4.0, 5.0, "Not at all", "Very"]
    y = [5.1, 6.3, 5.8, 7.4, 4.9, 5.5, 8.1, 6.6]
    d = pd.DataFrame({"y": y, "k": pd.Categorical(answers, as_read)})
    with pytest.raises(r.LmfitError, match="read_spss"):
        r.lm(f"y ~ {term}", d)
    d["k"] = r.factor(d.k, levels=["Not at all", 2, 3, 4, 5, "Very"])
    assert r.coef(r.lm("y ~ as.numeric(k)", d)).iloc[1] > 0


@pytest.mark.parametrize(
    "call",
    [
        lambda d: r.lm("y ~ k", d, contrasts={"k": "contr.poly"}),
        lambda d: r.lm("y ~ C(k, contr.poly)", d),
        lambda d: r.contrast(r.emmeans(r.lm("y ~ k", d), "k"), "poly"),
        lambda d: r.rank(d.k),
        lambda d: r.kruskal_test("k ~ I(y > 0)", d),
    ],
)
def test_no_trend_or_rank_is_taken_of_a_sorted_scale(call):
    as_read = [2.0, 3.0, "Not at all", "Very"]
    d = pd.DataFrame({"y": np.cos(np.arange(12)), "k": pd.Categorical(as_read * 3, as_read)})
    with pytest.raises(r.LmfitError, match="read_spss"):
        call(d)
