"""`which`, `order` and their kin count from 1, so Python must not take them for positions."""

import numpy as np
import pandas as pd
import pytest

import lmfit_r as r

CARS = r.data("cars")
FROM_ZERO = CARS.reset_index(drop=True)


@pytest.mark.parametrize("cars", [CARS, FROM_ZERO])
@pytest.mark.parametrize(
    "find",
    [
        lambda d: r.which(d.dist > 100),
        lambda d: r.which_max(d.dist),
        lambda d: r.order(d.dist, decreasing=True)[:1],
        lambda d: r.which(r.resid(r.lm("dist ~ speed", d)) > 43),
        lambda d: r.which_max(r.cooks_distance(r.lm("dist ~ speed", d))),
    ],
)
def test_row_numbers_never_pick_the_next_row(cars, find):
    found = find(cars)
    with pytest.raises(r.DataError, match="count from 1"):
        cars.iloc[found]
    with pytest.raises(r.DataError, match="count from 1"):
        r.seq(1, 50)[found]
    assert np.ravel(cars.dist.iloc[found - 1]).tolist() == [120]
    assert r.lm("dist ~ speed", cars, subset="-found").model.dist.max() == 93


def test_row_numbers_are_labels_only_where_the_rows_count_from_1():
    assert CARS.loc[r.which(CARS.dist > 100)].dist.tolist() == [120]
    with pytest.raises(r.DataError, match="count from 1"):
        FROM_ZERO.loc[r.which(FROM_ZERO.dist > 100)]


def test_row_numbers_are_still_values():
    assert r.sprintf("row %d", r.which_max(CARS.dist)) == "row 49"
    assert pd.DataFrame({"x": [3, 1, 2]}).assign(o=r.order([3, 1, 2])).o.tolist() == [2, 3, 1]


def test_the_distinct_rows_of_a_sample_may_be_a_subset():
    rows = r.unique(r.sample(50, 50, replace=True))
    assert list(r.resid(r.lm("dist ~ speed", CARS, subset="rows")).index) == rows.tolist()


@pytest.mark.parametrize(
    "call",
    [
        lambda dist: r.paste(CARS.speed, dist),
        lambda dist: r.sprintf("%d %d", CARS.speed, dist),
        lambda dist: r.crossprod(CARS.speed, dist),
        lambda dist: r.solve(pd.DataFrame(np.eye(50), CARS.index), dist),
    ],
)
def test_shuffled_rows_are_not_paired_by_position(call):
    with pytest.raises(r.DataError, match="another order"):
        call(CARS.dist[::-1])
    call(CARS.dist[::-1].values)


@pytest.mark.parametrize(
    "call",
    [
        lambda half: r.transform(CARS, half=half),
        lambda half: r.paste(CARS.speed, half),
        lambda half: r.data_frame(speed=CARS.speed, half=half),
        lambda half: r.ifelse(CARS.speed > 9, half, 0),
    ],
)
def test_half_of_the_rows_is_not_recycled(call):
    with pytest.raises(r.DataError, match="25 of the 50 rows"):
        call(CARS.dist[::2])
    assert len(call(CARS.dist[::2].values)) == 50


def test_paste_spells_values_as_they_were_typed():
    assert list(r.paste(pd.Series([0.1, 0.2], dtype="float32"))) == ["0.1", "0.2"]
    assert list(r.paste(np.array(["2020-01-31"], "datetime64[ns]"))) == ["2020-01-31"]


def test_transform_keeps_the_type_of_a_column_that_it_is_given():
    changed = r.transform(CARS, pace=r.factor(CARS.speed))
    assert (changed.pace == 4).sum() == 2


def test_columns_are_selected_by_a_mask_but_not_by_python_s_numbers():
    assert list(r.subset(CARS, select=CARS.columns != "speed")) == ["dist"]
    place = 1  # noqa: F841
    with pytest.raises(r.DataError, match="numbers from Python"):
        r.subset(CARS, select="-place")


def test_weights_in_a_dict_are_not_paired_against_their_names():
    with pytest.raises(r.DataError, match="another order"):
        r.weighted_mean(pd.Series({"a": 1, "b": 3}), {"b": 3, "a": 1})


@pytest.mark.parametrize("derive", [lambda x: r.cut(x, 3), r.factor, r.format_])
def test_what_is_made_of_a_result_does_not_slip_a_row(derive):
    derived = derive(r.fitted(r.lm("dist ~ speed", CARS)))
    assert FROM_ZERO.assign(new=derived).new.tolist() == derived.tolist()


def test_single_precision_falls_on_the_side_of_a_break_where_it_was_typed():
    d = pd.DataFrame({"dose": np.array([0.05, 0.1, 0.2], "float32")})
    assert r.table(r.cut(d.dose, [0, 0.05, 0.1, 0.2])).tolist() == [1, 1, 1]
    assert r.factor(d.dose).cat.codes.tolist() == [0, 1, 2]
    for condition in ("d$dose <= 0.1", "(dose) <= 0.1", "as.numeric(dose) <= 0.1"):
        assert len(r.subset(d, condition)) == 2


@pytest.mark.parametrize("make", [r.sort, r.unique, r.sample, r.matrix])
def test_stata_s_small_integers_do_not_wrap_round(make):
    assert np.sum(make(pd.Series([100, 120], dtype="int8")) ** 2) == 24400


def test_sort_takes_python_s_containers_and_r_s_integer_na():
    assert r.sort({3, 1, 2}).tolist() == [1, 2, 3]
    assert list(r.sort({"a": 3, "b": 1}).index) == ["b", "a"]
    assert r.sort(pd.Series([3, -(2**31), 1], dtype="int32")).tolist() == [1, 3]
    with pytest.raises(r.DataError, match="sort_values"):
        r.sort(CARS)


@pytest.mark.parametrize("function", [r.sort, r.unique, r.paste, r.subset])
def test_a_dask_column_is_not_collected_unasked(function):
    dd = pytest.importorskip("dask.dataframe")
    with pytest.raises(r.DataError, match="in memory"):
        function(dd.from_pandas(CARS, npartitions=2).dist)


@pytest.mark.parametrize(
    ("method", "ranks"),
    [
        ("average", [3.5, 5, 1, 3.5, 6, 2]),
        ("first", [3, 5, 1, 4, 6, 2]),
        ("min", [3, 5, 1, 3, 6, 2]),
        ("max", [4, 5, 1, 4, 6, 2]),
    ],
)
def test_ranks_of_ties_and_gaps_are_r_s(method, ranks):
    assert r.rank([7, None, -np.inf, 7, None, 2], ties_method=method).tolist() == ranks
    assert r.rank([], ties_method=method).tolist() == []


@pytest.mark.parametrize(
    "find",
    [
        lambda: r.which(CARS.dist > 100)[0],
        lambda: r.order(CARS.dist)[-1],
        lambda: next(iter(r.which(CARS.dist > 100))),
        lambda: r.which(r.resid(r.lm("dist ~ speed", CARS)) > 40).tail(1),
        lambda: r.which(r.resid(r.lm("dist ~ speed", CARS)) > 40)[1:].copy(),
        lambda: r.which(r.resid(r.lm("dist ~ speed", CARS)) > 40).sort_values().iloc[1:],
        lambda: list(r.which(r.resid(r.lm("dist ~ speed", CARS)) > 40))[1],
    ],
)
def test_a_part_of_the_row_numbers_never_picks_the_next_row(find):
    found = find()
    with pytest.raises(r.DataError, match="count from 1"):
        FROM_ZERO.iloc[found]
    found -= 1
    assert np.ravel(FROM_ZERO.dist.iloc[found]).tolist() == [120]


def test_numpy_never_deletes_the_next_row():
    distances, longest = CARS.dist.to_numpy(), r.which(CARS.dist > 100)
    with pytest.raises(r.DataError, match="count from 1"):
        np.delete(distances, longest)
    assert np.delete(distances, longest - 1).max() == 93
    assert np.delete(r.order([3, 1, 2]), 0).tolist() == [3, 1]
