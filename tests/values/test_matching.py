import pickle
from io import BytesIO

import numpy as np
import pandas as pd
import pytest

from lmfit_r import DataError, data, data_frame, lm, resid
from lmfit_r.values.matching import is_unlabelled, match_rows, numbered_rows, unlabelled_rows


def series(labels):
    return pd.Series(np.arange(len(labels)), labels)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (["b", "a", "a"], ["b", "a", "a"]),
        (range(3), numbered_rows(3)),
        (numbered_rows(3), pd.Index([0, 1, 2], dtype="Int64")),
        ([7, 2, 3], pd.Index([7, 2, 3], dtype="Int64")),
        ([7, 2, 3], unlabelled_rows(3)),
    ],
)
def test_rows_that_surely_go_together(first, second):
    labels = match_rows({"v": [1, 2, 3], "x": series(first), "y": series(second), "w": None})
    assert labels.tolist() == list(first)


@pytest.mark.parametrize(
    "labels",
    [
        [2, 1, 3],
        [2, 3, 4],
        [1, 1, 3],
        ["a", "b", "c"],
        pd.Index([None, 2, 3], dtype="Int64"),
        pd.MultiIndex.from_arrays([[1, 2, 3], [1, 2, 3]]),
    ],
)
def test_any_others_are_refused(labels):
    with pytest.raises(DataError, match=r"by position.*y\.values"):
        match_rows({"x": series([1, 2, 3]), "y": series(labels)})


def test_the_refusal_shows_how_to_go_by_label():
    with pytest.raises(DataError, match=r"another order.*y\.reindex\(x\.index\)"):
        match_rows({"x": series([1, 2, 3]), "y": series([1, 3, 2])})


@pytest.mark.parametrize("name", ["argument 2", "INDEX$1"])
def test_the_refusal_suggests_only_python(name):
    with pytest.raises(DataError, match=r"`this\.reindex\(x\.index\)`"):
        match_rows({"x": series([1, 2, 3]), name: series([1, 3, 2])})


def test_our_row_numbers_meet_those_of_pandas():
    for d in (data("cars"), data_frame(speed=[1, 2, 4], dist=[3, 1, 8])):
        d = d.copy().assign(root=d.dist**0.5)[["speed", "root"]]
        for ours in (d, np.log(d.speed), resid(lm("root ~ speed", d))):
            assert match_rows({"x": ours, "y": series(range(len(d)))}) is ours.index


def test_what_is_left_of_pandas_row_numbers_is_labels():
    x = series(range(9))
    with pytest.raises(DataError, match="different row labels"):
        match_rows({"now": x.iloc[1:], "before": x.iloc[:-1]})


def test_no_labels_are_invented():
    assert match_rows({"x": [1, 2], "y": np.ones(2)}) is None
    assert is_unlabelled(pickle.loads(pickle.dumps(unlabelled_rows(5).take([3, 1]))))


def test_our_row_numbers_survive_a_pickle_and_parquet():
    cars = data("cars")
    for copied in (pickle.loads(pickle.dumps(cars)), pd.read_parquet(BytesIO(cars.to_parquet()))):
        assert lm("dist ~ speed", copied, weights=pd.Series(np.ones(50))).rank == 2
