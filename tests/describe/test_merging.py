"""`merge` matches keys of different types as R does, by their spelling."""

import numpy as np
import pandas as pd
import pytest

from lmfit_r import merge

KEYS = {
    "numbers": [0.1, 2.0],
    "single precision": np.array([0.1, 2], "float32"),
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
