"""`merge` matches keys of different types as R does, by their spelling."""

import datetime

import numpy as np
import pandas as pd
import pytest

from lmfit_r import DataError, merge

KEYS = {
    "numbers": [0.1, 2.0],
    "single precision": np.array([0.1, 2], "float32"),
    "nullable single precision": pd.array([0.1, 2], "Float32"),
    "factor in single precision": pd.Categorical(np.array([0.1, 2], "float32")),
    "numbers as objects": pd.Series([0.1, 2], dtype=object),
    "text as objects": pd.Series(["0.1", "2"], dtype=object),
    "text": ["0.1", "2"],
    "factor of numbers": pd.Categorical([0.1, 2.0]),
    "factor of text": pd.Categorical(["0.1", "2"]),
}


@pytest.mark.parametrize("first", KEYS)
@pytest.mark.parametrize("second", KEYS)
@pytest.mark.parametrize("keep_all", [False, True])
def test_keys_of_any_two_types(first, second, keep_all):
    x = pd.DataFrame({"k": KEYS[first], "a": [1, 2]})
    y = pd.DataFrame({"k": KEYS[second], "b": [3, 4]})[::-1]
    assert merge(x, y, all=keep_all)[["a", "b"]].values.tolist() == [[1, 3], [2, 4]]


def test_numbers_stay_numbers_and_sort_as_numbers():
    x = pd.DataFrame({"k": [10, 9], "a": [1, 2]})
    assert merge(x, pd.DataFrame({"k": ["9", "10"]})).k.tolist() == [9, 10]
    assert merge(x, pd.DataFrame({"k": ["9", "10", "11"]})).k.tolist() == [9, 10]


def test_a_factor_key_sorts_by_its_text_with_gaps_last():
    key = pd.Categorical(["z", "b", None, "O"], ["z", "O", "b"])
    merged = merge(pd.DataFrame({"k": key, "a": range(4)}), pd.DataFrame({"k": key}))
    assert merged.a.tolist() == [1, 3, 0, 2]


@pytest.mark.parametrize("text", ["100000", "1e+05"])
def test_a_round_number_matches_either_of_r_s_spellings(text):
    numbers, words = pd.DataFrame({"id": [100000, 2]}), pd.DataFrame({"id": [text, "2"]})
    assert len(merge(numbers, words)) == len(merge(words, numbers)) == 2


def test_dates_match_timestamps():
    stamps = pd.DataFrame({"day": pd.to_datetime(["2020-01-01"])})
    assert len(merge(stamps, pd.DataFrame({"day": [datetime.date(2020, 1, 1)]}))) == 1
    with pytest.raises(DataError, match="can't be merged"):
        merge(stamps, stamps.assign(day=stamps["day"].dt.tz_localize("UTC")))


def test_a_key_may_also_label_the_rows():
    table = pd.DataFrame({"id": [2, 1]}).set_index("id", drop=False)
    assert merge(table, table)["id"].tolist() == [1, 2]


def test_a_dict_of_keys_is_refused():
    table = pd.DataFrame({"id": [1, 2], "parent": [2, 2]})
    with pytest.raises(DataError, match="`by_x` and `by_y`"):
        merge(table, table, by={"id": "parent"})


def test_only_other_columns_that_share_a_name_get_suffixes():
    x = pd.DataFrame({"a": [5], "k": [1], "j": [6]})
    y = pd.DataFrame({"k": [7], "j": [1], "a": [8]})
    merged = merge(x, y, by_x="k", by_y="j")
    assert list(merged.columns) == ["k", "a.x", "j", "k.y", "a.y"]
    assert merged.values.tolist() == [[1, 5, 6, 7, 8]]


def test_names_that_would_be_ambiguous_are_refused():
    table = pd.DataFrame([[1, 2, 3]], columns=["k", "a", "a.x"])
    with pytest.raises(DataError, match="two columns would be called"):
        merge(table, table[["k", "a"]], by="k")
    with pytest.raises(DataError, match="must be one column"):
        merge(table.set_axis(["k", "k", "a"], axis=1), table, by="k")


@pytest.mark.parametrize("keep", ["all", "all_x", "all_y"])
def test_rows_that_all_match_are_sorted_as_in_an_inner_join(keep):
    x = pd.DataFrame({"k": pd.Categorical(["b", "c"], ["c", "b"]), "a": [1, 2]})
    y = pd.DataFrame({"k": pd.Categorical(["c", "b"], ["c", "b"]), "b": [3, 4]})
    assert merge(x, y, **{keep: True})["k"].tolist() == ["b", "c"]
    assert merge(x, y[:1], all_x=True)["k"].tolist() == ["c", "b"]
    x = pd.DataFrame({"i": [10, 2], "j": 1, "a": [1, 2]})
    y = pd.DataFrame({"i": [2, 10], "j": 1, "b": [3, 4]})
    assert merge(x, y, **{keep: True})["i"].tolist() == [10, 2]
    assert merge(x, y[:1], all_x=True)["i"].tolist() == [2, 10]


def test_equal_keys_follow_the_first_frame_when_all_of_the_second_is_kept():
    x = pd.DataFrame({"k": 1, "a": [1, 2]})
    y = pd.DataFrame({"k": [1, 1, 2], "b": [3, 4, 5]})
    assert merge(x, y, all_y=True)["b"].tolist() == [3, 4, 3, 4, 5]
