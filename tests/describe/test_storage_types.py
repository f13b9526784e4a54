"""How values are stored must not change what is done with them. The expected values are R's."""

import numpy as np
import pandas as pd
import pytest

import lmfit_r as r

pa = pytest.importorskip("pyarrow")
pl = pytest.importorskip("polars")

WITH_A_GAP = [
    [3, None, 1],
    np.ma.array([3, 99, 1], mask=[False, True, False]),
    np.array([3, -(2**31), 1], "int32"),
    pd.Series([3, -(2**31), 1], dtype="int32"),
    pd.Series([3, None, 1], dtype="Int64"),
    pd.Series([3, None, 1], dtype="int64[pyarrow]"),
    pa.array([3, None, 1]),
    pl.Series([3, None, 1]),
]
SINGLE_PRECISION = [
    np.array([0.1, 0.2], "float32"),
    pd.Series([0.1, 0.2], dtype="Float32"),
    pd.Series([0.1, 0.2], dtype="float32[pyarrow]"),
]
LOW_BEFORE_HIGH = [
    pd.CategoricalIndex(["high", "low"], ["low", "high"]),
    pl.Series(["high", "low"], dtype=pl.Enum(["low", "high"])),
    pa.DictionaryArray.from_arrays([1, 0], ["low", "high"]),
]


@pytest.mark.parametrize("x", WITH_A_GAP)
def test_a_gap_stays_a_gap(x):
    assert r.paste(x).tolist() == ["3", "NA", "1"]
    assert list(r.sort(x)) == [1, 3]
    assert pd.isna(np.asarray(r.unique(x))).tolist() == [False, True, False]
    assert str(r.unique(x)) == "[1]  3 NA  1"
    assert np.isnan(r.matrix(x)).ravel().tolist() == [False, True, False]
    assert r.cbind(x, 1).isna().sum().tolist() == [1, 0]


@pytest.mark.parametrize(
    ("result", "gaps"), [(np.ma.array([3, 99], mask=[0, 1]), [False, True]), (np.ma.masked, [True])]
)
def test_a_masked_result_of_a_simulation_is_a_gap(result, gaps):
    assert np.isnan(r.replicate(1, lambda: result)).ravel().tolist() == gaps
    assert np.isnan(r.boot([1, 2], lambda x, i: result, R=2).t[0]).tolist() == gaps


@pytest.mark.parametrize("x", SINGLE_PRECISION)
def test_single_precision_numbers_are_those_that_were_typed(x):
    assert r.paste(x).tolist() == r.paste(pd.Categorical(x)).tolist() == ["0.1", "0.2"]
    assert r.paste([np.float32(0.1)]).tolist() == ["0.1"]
    assert list(r.cut(x, [0, 0.1, 0.2])) == ["(0,0.1]", "(0.1,0.2]"]
    assert r.ecdf(x)(0.1) == 0.5
    assert r.ecdf([0.1, 0.2])(x).tolist() == [0.5, 1]


@pytest.mark.parametrize("x", LOW_BEFORE_HIGH)
def test_a_factor_keeps_the_order_of_its_levels(x):
    assert list(r.sort(x)) == ["low", "high"]
    assert r.levels(r.unique(x)) == ["low", "high"]


def test_long_integers_are_put_in_order():
    ids = [2**60 + 1, 2**60, 2**60 + 2]
    assert r.order(ids).tolist() == r.rank(ids).tolist() == [2, 1, 3]
    assert r.sort(ids).tolist() == sorted(ids)


def test_a_scrambled_scale_is_not_sorted():
    points = [2.0, 3.0, "Not at all", "Very"]  # As `pd.read_spss` delivers 1 to 4.
    with pytest.raises(r.DataError, match="read_spss"):
        r.sort(pd.Categorical(points, points))


def test_times_keep_their_unit_or_are_refused():
    days = pd.to_datetime(["2020-01-01", "2020-01-03"])
    hours = pd.Series(pd.to_timedelta([1, 3], unit="h"))
    assert r.ecdf(days)(pd.Timestamp("2020-01-02 10:00")) == 0.5
    assert r.weighted_mean(days, [1, 1]) == pd.Timestamp("2020-01-02")
    assert r.weighted_mean(hours, [1, 1]) == pd.Timedelta(hours=2)
    for function in (r.round_, r.signif, r.as_matrix):
        with pytest.raises(r.DataError, match="dates or durations"):
            function(hours)


@pytest.mark.parametrize("function", [r.order, r.rank, r.which_max, r.fivenum])
def test_a_frame_s_columns_are_not_pooled(function):
    with pytest.raises(r.DataError, match="column"):
        function(r.data("cars"))


def test_keys_in_a_list_are_not_pooled():
    cars = r.data("cars")
    with pytest.raises(r.DataError, match="an argument of its own"):
        r.order([cars["speed"], cars["dist"]])


def test_unique_has_one_gap_and_takes_any_table():
    assert len(r.unique(pd.Series(["a", None, np.nan], dtype=object))) == 2
    columns = {"a": [1, 1, 2], "b": [3, 3, 3]}
    assert r.unique(columns).shape == r.unique(pl.DataFrame(columns)).shape == (2, 2)


def test_counts_from_pandas_keep_their_levels():
    cars = r.data("mtcars")
    crossed, ours = pd.crosstab(cars["am"], cars["vs"]), r.xtabs("~ am + vs", cars)
    assert str(r.as_table(crossed)) == str(ours)
    assert str(r.ftable(crossed)) == str(r.ftable(ours))
    assert r.as_table(cars["am"].value_counts()).to_dict() == {"0": 19, "1": 13}


def test_a_matrix_has_its_own_values():
    x = np.eye(2)
    assert not np.shares_memory(r.as_matrix(x), x)


def test_values_that_don_t_fill_a_matrix_get_a_warning():
    with pytest.warns(r.LmfitWarning, match="5 values"):
        r.matrix([1, 2, 3, 4, 5], 2, 2)


def test_droplevels_keeps_columns_of_one_name_apart():
    both = pd.concat([pd.Series(pd.Categorical([x], ["a", "b"]), name="g") for x in "ab"], axis=1)
    assert r.droplevels(both).to_numpy().tolist() == [["a", "b"]]


def test_squares_that_overflow_give_no_false_zero():
    x = np.arange(1, 9)
    assert r.cor(x * 1e154, x**2) == pytest.approx(0.976187060183953, rel=1e-13)
    assert r.cor_test(x * 1e154, x**2).estimate == pytest.approx(0.976187060183953, rel=1e-13)
    with pytest.raises(r.DataError, match="too large to square"):
        r.t_test(x * 1e154)


@pytest.mark.filterwarnings("error")
def test_both_infinities_are_counted_without_a_warning():
    assert r.table([np.inf, -np.inf, 1, 1]).to_dict() == {"-Inf": 1, "1": 2, "Inf": 1}


@pytest.mark.parametrize("dtype", [">f8", ">f4", ">i4", ">i8"])
def test_numbers_in_big_endian_order(dtype):
    x = np.array([3, 1, 3], dtype)
    assert r.levels(r.factor(x)) == ["1", "3"]
    assert r.unique(x).tolist() == [3, 1]
    assert r.merge(r.data_frame(k=x), r.data_frame(k=[1, 2]))["k"].tolist() == [1]
