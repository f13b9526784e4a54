import matplotlib.pyplot as plt
import nbclient
import nbformat
import pytest

from lmfit_r import LimitError, LmfitError, hist, lines, lm, par, plot


def test_each_plot_starts_a_figure_and_many_are_warned_of():
    with pytest.warns(RuntimeWarning, match="More than 20 figures"):
        assert len({plot([1, 2]).figure for _ in range(22)}) == 22


@pytest.mark.parametrize(
    ("name", "cells"), [("mfrow", [0, 1, 2, 3, 0]), ("mfcol", [0, 2, 1, 3, 0])]
)
def test_panels_fill_in_order(name, cells):
    old = par(**{name: (2, 2)})
    axes = [hist([1, 2, 3]) for _ in cells]
    assert [ax.get_subplotspec().num1 for ax in axes] == cells
    assert axes[0].figure is axes[3].figure is not axes[4].figure
    par(old)
    assert plot([1]).get_subplotspec().get_geometry()[:2] == (1, 1)


def test_a_fit_takes_the_grid_and_r_s_parameters(mtcars):
    par(mfrow=(1, 3))
    first = plot(mtcars.mpg)
    axes = plot(lm("mpg ~ wt", mtcars), [1, 2], col="red", pch=19, ylim=(-10, 10))
    assert first.figure.axes == [first, *axes]
    assert axes[0].collections[0].get_facecolors().tolist() == [[1, 0, 0, 1]]
    assert axes[0].get_ylim() == pytest.approx((-10.8, 10.8))


def test_a_closed_page_is_not_drawn_on():
    par(mfrow=(1, 2))
    first = plot([1])
    plt.close("all")
    with pytest.raises(LmfitError, match="call `plot` first"):
        lines([1, 2])
    plt.figure()
    assert plot([1]).figure is not first.figure


def test_too_many_panels_are_refused():
    with pytest.raises(LimitError):
        par(mfrow=(100, 100))


def test_notebook_cells(monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    figures = {
        "%matplotlib inline": 0,  # Without it, matplotlib 3.8 shows nothing in the first cell.
        "from lmfit_r import *\nplot([1, 2]); first = plot([2, 1])": 2,
        "assert abline(h=1.5) is first": 1,
        "par(mfrow=(1, 2))": 0,
        "for _ in range(3): last = plot([1, 2])": 2,
        "assert plot([1, 2]).figure is not last.figure": 1,
    }
    book = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, figures)))
    nbclient.execute(book)
    assert [len(cell.outputs) for cell in book.cells] == list(figures.values())


def test_a_lone_plot_takes_matplotlib_s_size():
    with plt.rc_context({"figure.figsize": (5, 3)}):
        assert plot([1, 2]).figure.get_size_inches().tolist() == [5, 3]
