import pytest

from lmfit_r import data, runif, set_seed, stripchart


def test_each_group_has_its_line_and_its_name():
    ax = stripchart({"a": [1, 2], "b": [5]}, vertical=True)
    assert [x.get_offsets().tolist() for x in ax.collections] == [[[1, 1], [1, 2]], [[2, 5]]]
    assert [label.get_text() for label in ax.get_xticklabels()] == ["a", "b"]


def test_ties_are_stacked():
    heights = stripchart([4, 4, 5], method="stack").collections[0].get_offsets()[:, 1]
    assert heights[0] == heights[2] == 1 < heights[1]


def test_jitter_moves_the_random_stream_as_in_r():
    set_seed(1)
    stripchart("Ozone ~ Month", data("airquality"), method="jitter")
    assert runif(1)[0] == pytest.approx(0.7155661)
