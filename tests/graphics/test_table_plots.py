import numpy as np
import pytest

from lmfit_r import DataError, barplot, lines, plot, prop_table, table


def tops(spikes):
    return [tuple(ends[1]) for ends in spikes.get_segments()]


def test_spikes_stand_at_the_values_that_were_counted(mtcars):
    ax = plot(table(mtcars.carb))
    assert tops(ax.collections[0]) == [(1, 7), (2, 10), (3, 3), (4, 10), (6, 1), (8, 1)]
    lines(prop_table(table([2, 5])))
    assert tops(ax.collections[1]) == [(2, 0.5), (5, 0.5)]


def test_words_are_placed_in_order():
    ax = plot(table(["b", "a", "b"]))
    assert tops(ax.collections[0]) == [(1, 1), (2, 2)]
    assert [label.get_text() for label in ax.get_xticklabels()] == ["a", "b"]


def test_a_mosaic_s_areas_are_the_shares(mtcars):
    ax = plot(table(cyl=mtcars.cyl, am=mtcars.am))
    areas = [32 * tile.get_width() * tile.get_height() for tile in ax.patches]
    np.testing.assert_allclose(areas, [3, 8, 4, 3, 12, 2])
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("cyl", "am")


def test_bars_of_a_table(mtcars):
    ax = barplot(table(mtcars.cyl, mtcars.am), beside=True)
    assert [bar.get_height() for bar in ax.patches] == [3, 4, 12, 8, 3, 2]


def test_three_ways_are_refused(mtcars):
    with pytest.raises(DataError, match="margin_table"):
        plot(table(mtcars[["cyl", "am", "vs"]]))
