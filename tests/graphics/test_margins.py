import pytest

from lmfit_r import LmfitError, axis, box, grid, mtext, plot, rect


def test_an_axis_is_added_beside_the_plot_s_own():
    ax = plot([3, 1, 2])
    axis(3, at=[1, 3], labels=["low", "high"], las=2)
    (added,) = ax.child_axes
    assert list(added.get_xticks()) == [1, 3]
    assert [(x.get_text(), x.get_rotation()) for x in added.get_xticklabels()] == [
        ("low", 90),
        ("high", 90),
    ]
    assert ax.get_xticklabels()


def test_an_axis_needs_a_label_for_each_place():
    plot([3, 1, 2])
    with pytest.raises(LmfitError, match="2 places"):
        axis(1, at=[1, 2], labels=["a"])


@pytest.mark.parametrize(("side", "edge"), [(1, "y0"), (2, "x0"), (3, "y1"), (4, "x1")])
def test_margin_text_is_outside_its_side(side, edge):
    ax = plot([3, 1, 2])
    mtext("note", side, line=2)
    ax.figure.canvas.draw()
    gap = getattr(ax.texts[0].get_window_extent(), edge) - getattr(ax.bbox, edge)
    assert gap < -20 if side < 3 else gap > 20


def test_outer_text_is_the_page_s_title():
    ax = plot([3, 1, 2])
    mtext("All", outer=True)
    assert ax.figure.get_suptitle() == "All"


def test_box_grid_and_rectangles():
    ax = plot([3, 1, 2], axes=False)
    box()
    grid()
    rect([1, 2], 1, 3, 2)
    assert all(spine.get_visible() for spine in ax.spines.values())
    assert ax.get_xgridlines()[0].get_visible()
    assert ax.patches[1].get_xy()[:4].tolist() == [[2, 1], [3, 1], [3, 2], [2, 2]]
