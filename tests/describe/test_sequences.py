import numpy as np
import pandas as pd
import pytest

from lmfit_r import DataError, gl, rbinom, rep, seq


@pytest.mark.parametrize("whole", [seq(1, 4), rep([0, 1], 2), rbinom(4, 1, 1), rep(True, 4)])
@pytest.mark.parametrize("value", [0.5, np.nan, [1, 2.5]])
def test_an_array_of_whole_numbers_never_drops_a_fraction(whole, value):
    with pytest.raises(DataError, match="astype"):
        whole[:2] = value


def test_whole_numbers_still_index_and_join_frames():
    places = seq(0, 2)
    places[0] = 2.0
    assert np.array([5, 6, 7])[places**1].tolist() == [7, 6, 7]
    frame = pd.DataFrame({"a": seq(1, 2)}, index=[9, 3]).assign(g=rep("u", 2))
    assert frame.to_dict("list") == {"a": [1, 2], "g": ["u", "u"]}


def test_gl_can_be_ordered():
    assert gl(2, 1, labels=["low", "high"], ordered=True).max() == "high"
    assert not gl(2, 1).ordered
