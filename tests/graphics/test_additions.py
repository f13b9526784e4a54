import numpy as np
import pytest

from lmfit_r import (
    LmfitError,
    abline,
    arrows,
    barplot,
    boxplot,
    curve,
    density,
    hist,
    interaction_plot,
    legend,
    lines,
    lowess,
    plot,
    points,
    polygon,
    rug,
    segments,
    text,
)


def test_additions_leave_the_limits_alone():
    ax = plot([1, 2], [1, 2])
    before = ax.axis()
    for add in (lines, points, text):
        assert add([0, 9], [0, 9]) is ax
    segments(0, 0, [8, 9], 9), arrows(0, 0, 9, 9), abline(h=9), curve("x^9", 0, 9, add=True)
    ax.figure.canvas.draw()
    assert ax.axis() == before
    assert ax.collections[-1].get_segments()[1].tolist() == [[0, 0], [9, 9]]


def test_curves():
    slope = 3  # noqa: F841
    assert curve("slope * x^2", 0, 2, n=3).lines[0].get_ydata().tolist() == [0, 3, 12]
    assert curve(np.sqrt, n=3, add=True).lines[1].get_xdata() == pytest.approx([0, 1, 2])
    with pytest.raises(LmfitError):
        curve("__import__('os').getpid() + x")


def test_smooths_are_drawn(mtcars):
    ax, smooth, estimate = plot(mtcars.mpg), lowess(mtcars.wt, mtcars.mpg), density(mtcars.mpg)
    for result in (smooth, estimate):
        assert np.array_equal(lines(result).lines[-1].get_xydata().T, [result.x, result.y])
    assert plot(estimate).get_xlabel() == "N = 32   Bandwidth = 2.477"
    assert len(ax.lines) == 2


def test_legends_keep_their_names_and_each_other():
    ax = plot([1, 2])
    first = legend("topleft", ["_a", "$b$"], lty=[1, 2], col=["red", "blue"]).get_legend()
    legend(1.5, 1.5, "c", fill=2)
    assert first in ax.get_children()
    assert [label.get_text() for label in first.get_texts()] == ["_a", "$b$"]
    assert [handle.get_linestyle() for handle in first.legend_handles] == ["-", "--"]


def test_bars_and_boxes_stand_where_r_s_do(mtcars):
    assert [bar.get_height() for bar in hist(mtcars.mpg).patches] == [6, 12, 8, 2, 4]
    table = np.array([[1, 3], [2, 4]])
    assert [bar.get_center()[0] for bar in barplot(table, beside=True).patches] == [
        1.5,
        2.5,
        4.5,
        5.5,
    ]
    assert [bar.get_y() for bar in barplot(table).patches] == [0, 1, 0, 3]
    hinges = [np.unique(box.get_xy()[:, 1]) for box in boxplot("mpg ~ cyl", mtcars).patches]
    assert np.ravel(hinges) == pytest.approx([22.8, 26, 30.4, 18.65, 19.7, 21, 14.3, 15.2, 16.4])


def test_interaction_means(mtcars):
    ax = interaction_plot(mtcars.cyl, mtcars.am, mtcars.mpg)
    assert ax.lines[0].get_ydata() == pytest.approx([22.9, 19.125, 15.05])
    assert [label.get_text() for label in ax.get_legend().get_texts()] == ["1", "0"]


def test_a_gap_parts_polygons():
    ax = plot([0, 9], [0, 9])
    polygon([0, 1, 1, None, 5, 6, 6], [0, 0, 1, None, 5, 5, 6], col=["red", "blue"])
    assert [patch.get_xy()[0].tolist() for patch in ax.patches] == [[0, 0], [5, 5]]
    assert [patch.get_facecolor() for patch in ax.patches] == [(1, 0, 0, 1), (0, 0, 1, 1)]


@pytest.mark.parametrize(("side", "ends"), [(1, [[4, 0], [4, 0.03]]), (4, [[0.97, 4], [1, 4]])])
def test_a_rug_lies_along_its_edge_and_keeps_the_limits(side, ends):
    ax = plot([0, 9], [0, 9])
    before = ax.axis()
    rug([4, 20], side=side)
    np.testing.assert_allclose(ax.collections[-1].get_segments()[0], ends)
    assert ax.axis() == before
