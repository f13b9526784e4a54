"""What `sample` and `replicate` return, and what they refuse. R's numbers are in draws.cases."""

import pickle
from collections import namedtuple

import numpy as np
import pandas as pd
import pytest

from lmfit_r import DataError, LimitError, replicate, rnorm, sample, set_seed, table

FIRST = [9, 4, 7, 1, 2, 5, 3, 10, 6, 8]  # R: set.seed(1); sample(10)


@pytest.fixture
def d():
    set_seed(1)
    return pd.DataFrame({"x": np.arange(10.0), "y": list("abcdefghij")})


@pytest.mark.parametrize(
    "pick",
    [
        lambda d, rows: d.iloc[rows],
        lambda d, rows: d.iloc[rows, :],
        lambda d, rows: d.iloc[-rows],
        lambda d, rows: d.iloc[rows[:2]],
        lambda d, rows: d.iloc[np.sort(rows)],
        lambda d, rows: d.loc[rows],
        lambda d, rows: d.loc[rows, "x"],
        lambda d, rows: d["x"][rows],
        lambda d, rows: d.set_axis(range(10, 0, -1))["x"][rows],
        lambda d, rows: d.set_index("y").loc[rows],
        lambda d, rows: d["x"].iloc[rows],
        lambda d, rows: d.iloc[pickle.loads(pickle.dumps(rows))],
        lambda d, rows: d.iloc[rows.copy()],
        lambda d, rows: d.iloc.__setitem__((rows, 0), 1.0),
        lambda d, rows: d.iloc[sample(10, 1)],
        lambda d, rows: d.iloc[sample(range(1, 11), 3)],
        lambda d, rows: rnorm(10)[rows],
        lambda d, rows: rnorm(10)[sample(10, 1)],
    ],
)
def test_numbers_from_one_never_pick_rows_from_zero(d, pick):
    with pytest.raises(DataError, match="rows - 1"):
        pick(d, sample(10, 3))


def test_row_numbers_are_otherwise_ordinary(d):
    rows = sample(10)
    assert list(d.iloc[rows - 1].x + 1) == FIRST
    assert list(d.set_axis(range(1, 11)).loc[rows].x + 1) == FIRST
    assert list(d.assign(z=rows).z) == list(pd.Series(rows)) == FIRST
    assert list(d.groupby(rows).x.sum()) == list(np.argsort(FIRST))
    assert list(d.x.where(d.x < 0, rows)) == FIRST
    rows -= 1
    assert list(d.iloc[rows].x + 1) == FIRST
    assert len(d.iloc[sample(range(10), 3)]) == 3


@pytest.mark.parametrize("dtype", ["float64", "int64", "Int64", "Float64", "object", "category"])
def test_a_shuffled_column_stays_shuffled(d, dtype):
    d.index = d.index[::-1]
    d["z"] = sample((d.x + 1).astype(dtype))
    assert list(d.z) == FIRST


def test_a_factor_keeps_its_levels():
    drawn = sample(pd.Categorical(["b", "a"], ["c", "b", "a"], ordered=True), 1)
    assert list(drawn.categories) == ["c", "b", "a"] and drawn.ordered


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((5, 6), "replace"),
        ((5, -1), "0 or more"),
        ((2.5,), "whole"),
        (([], 1, True), "nothing"),
        ((3, 2, False, [1, 2]), "2 weights"),
        ((3, 2, False, [1, 0, 0]), "1 positive"),
        ((3, 2, True, [1, -1, 1]), "negative"),
        ((3, 2, True, [1, None, 1]), "missing"),
        ((pd.DataFrame({"x": [1]}),), "iloc"),
        (({1, 2},), "set"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(DataError, match=message):
        sample(*arguments)


@pytest.mark.parametrize("arguments", [(10**10,), (10**30, 1)])
def test_limits(arguments):
    with pytest.raises(LimitError):
        sample(*arguments)


def test_replicate_needs_a_function():
    with pytest.raises(DataError, match="lambda"):
        replicate(3, rnorm(2))


def test_replicate_leaves_unlike_results_in_a_list():
    lengths = iter([2, 3])
    assert replicate(2, lambda: [0] * next(lengths)) == [[0, 0], [0, 0, 0]]
    assert replicate(2, lambda: 1, simplify=False) == [1, 1]


@pytest.mark.parametrize("make", [np.array, list, pd.Series])
def test_replicate_keeps_each_state_of_one_container(make):
    x = make([0, 0])

    def count():
        x[0] += 1
        return x

    assert replicate(3, count).tolist() == [[1, 2, 3], [0, 0, 0]]


@pytest.mark.parametrize(
    "wrap", [lambda x: [x], lambda x: (x,), lambda x: {0: x}, namedtuple("State", "counts")]
)
def test_replicate_keeps_each_state_of_a_container_inside_another(wrap):
    x = np.zeros(2)

    def count():
        x[0] += 1
        return wrap(x)

    states = replicate(3, count, simplify=False)
    assert [state[0].tolist() for state in states] == [[1, 0], [2, 0], [3, 0]]
    assert type(states[0]) is type(wrap(x))


def test_row_numbers_are_labels_only_where_those_count_from_one(d):
    d.index += 1
    rows = sample(10, 3)
    assert list(d.loc[rows, "x"] + 1) == list(d.x[rows] + 1) == FIRST[:3]
    for pick in (lambda: d.iloc[rows], lambda: d.iloc[rows, 0], lambda: d.x.iloc[rows]):
        with pytest.raises(DataError, match="rows - 1"):
            pick()
    with pytest.raises(DataError, match="rows - 1"):
        d.iloc[rows, 0] = 1.0


def test_folds_are_a_column(d):
    folds = sample(3, 10, replace=True)
    assert d.assign(fold=folds).fold.tolist() == folds.tolist()


@pytest.mark.parametrize("values", [["a", "b"], [0, 1], [2, 1]])
def test_weights_go_by_name(values):
    column = pd.Series([values[0], *[values[1]] * 9])
    shares = column.value_counts(normalize=True)
    set_seed(1)
    expected = sample(values, 50, replace=True, prob=[0.1, 0.9]).tolist()
    for weights in (shares, shares.sort_index(), shares.to_dict(), table(column)):
        set_seed(1)
        assert sample(column.unique(), 50, replace=True, prob=weights).tolist() == expected


def test_weights_for_other_values_are_refused():
    with pytest.raises(DataError, match="needs a number for each of a, b"):
        sample(["a", "b"], 1, prob={"a": 1, "c": 2})


@pytest.mark.parametrize("values", [["a", "b"], [0, 1]])
def test_replicate_pairs_counts_by_name(values):
    first, second = values
    samples = iter([[first, first, second], [first, second, second]])
    counts = replicate(2, lambda: pd.Series(next(samples)).value_counts())
    assert counts.loc[str(first)].tolist() == [2, 1]


@pytest.mark.parametrize("labels", [["b", "a"], ["a", "c"]])
def test_replicate_refuses_other_changes_of_names(labels):
    names = iter([["a", "b"], labels])
    with pytest.raises(DataError, match="different labels"):
        replicate(2, lambda: pd.Series([1, 2], next(names)))


@pytest.mark.parametrize(
    "things", [[0, 1], (2, 0.5), ["H", "T"], range(3, 9), [1, None], [True, False], [10**17 + 1, 3]]
)
def test_a_list_is_sampled_as_a_column_of_it_is(things):
    set_seed(1)
    from_list = sample(things, 8, replace=True)
    set_seed(1)
    from_column = sample(pd.Series(things), 8, replace=True)
    assert from_list.dtype == from_column.dtype
    assert from_list.equals(from_column)
