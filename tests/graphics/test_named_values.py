import pytest

from lmfit_r import DataError, dotchart, pie


def test_dots_go_from_the_bottom_up():
    assert dotchart([5, 3], ["a", "b"]).collections[-1].get_offsets().tolist() == [[5, 1], [3, 2]]


def test_slices_go_anticlockwise_from_the_right():
    assert [(x.theta1, x.theta2) for x in pie([1, 3]).patches] == [(0, 90), (90, 360)]


def test_a_pie_of_negative_values_is_refused():
    with pytest.raises(DataError, match="not negative"):
        pie([1, -1])
