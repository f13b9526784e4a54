import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex

from lmfit_r import DataError, LmfitError, LmfitWarning, abline, factor, lm, pairs, plot


def drawn(ax):
    return np.asarray(ax.collections[0].get_offsets())


def edges(ax):
    return [to_hex(colour).upper() for colour in ax.collections[0].get_edgecolors()]


def test_vectors_have_the_caller_s_words_and_r_s_limits(mtcars):
    weight, miles = mtcars.wt, mtcars.mpg
    ax = plot(weight, miles)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("weight", "miles")
    assert np.array_equal(drawn(ax), mtcars[["wt", "mpg"]])
    assert ax.axis() == pytest.approx((1.35656, 5.58044, 9.46, 34.84))  # R's par("usr").
    assert drawn(plot([5, 7])).tolist() == [[1, 5], [2, 7]]


def test_subset_picks_the_colours_too():
    d = pd.DataFrame({"x": [1, 2, 3, 4], "y": [1, None, 3, 4], "g": list("abbc")})
    for col in ("factor(g)", factor(d.g), [1, 2, 2, 3]):
        ax = plot("y ~ x", data=d, subset="x > 1", col=col)
        assert drawn(ax).tolist() == [[3, 3], [4, 4]]
        assert edges(ax) == ["#DF536B", "#61D04F"]


def test_colours_are_r_s_and_recycled():
    names = ["grey50", "green", "red3", "Light Blue", "gray", "10"]
    wanted = ["#7F7F7F", "#00FF00", "#CD0000", "#ADD8E6", "#BEBEBE", "#DF536B", "#7F7F7F"]
    assert edges(plot(range(7), col=names)) == wanted


def test_the_kind_follows_the_data(mtcars):
    assert plot("mpg ~ factor(cyl)", mtcars).get_xticks().tolist() == [1, 2, 3]
    assert [bar.get_height() for bar in plot(factor(mtcars.cyl)).patches] == [11, 7, 14]
    assert [ax.get_xlabel() for ax in plot("mpg ~ wt + hp", mtcars)] == ["wt", "hp"]
    assert plot(mtcars[["wt", "mpg"]]).get_ylabel() == "mpg"
    for axes in (plot(mtcars[["mpg", "wt", "hp"]]), pairs("mpg ~ wt + hp", mtcars)):
        assert np.array_equal(drawn(axes[0, 2]), mtcars[["hp", "mpg"]])


@pytest.mark.parametrize("step", ["D", "7h"])
def test_a_line_fitted_on_dates_passes_through_them(step):
    d = pd.DataFrame({"t": pd.date_range("2020-01-01", periods=5, freq=step), "y": range(5)})
    ax = plot("y ~ t", d)
    x = drawn(ax)[:, 0]
    assert x[0] == 18262
    assert abline(lm("y ~ t", d)).lines[0].get_slope() == pytest.approx(1 / (x[1] - x[0]))


def test_a_log_axis_owns_up_to_what_it_drops():
    with pytest.warns(LmfitWarning, match="1 y value <= 0 omitted"):
        assert len(drawn(plot([0, 1, 10], log="y"))) == 2


@pytest.mark.filterwarnings("ignore:matplotlib can.t set")
def test_text_stays_text():
    ax = plot([1, 2], main=r"$\nosuch$", xlab=r"$\nosuch$", pch="$")
    ax.figure.canvas.draw()
    assert ax.get_title() == r"$\nosuch$"


def test_rows_are_paired_only_when_it_is_certain(mtcars):
    with pytest.raises(DataError, match="another order"):
        plot(mtcars.wt, mtcars.mpg, col=mtcars.cyl.sort_values())
    with pytest.raises(DataError, match="lengths differ"):
        plot([1, 2], [1, 2, 3])


@pytest.mark.parametrize(
    ("style", "message"),
    [
        ({"colour": 2}, "did you mean `col`"),
        ({"col": "setosa"}, "factor"),
        ({"type": "z"}, "`type`"),
        ({"pch": 28}, "`pch`"),
        ({"xlim": 3}, "`xlim`"),
    ],
)
def test_a_mistake_opens_no_figure(style, message):
    import matplotlib.pyplot as plt

    with pytest.raises(LmfitError, match=message):
        plot([1, 2], **style)
    assert not plt.get_fignums()


def test_a_column_called_index_is_still_the_x_axis():
    assert drawn(plot(pd.DataFrame({"Index": [10, 30], "y": [5, 7]}))).tolist() == [
        [10, 5],
        [30, 7],
    ]


def test_two_factors_give_shares_as_wide_as_their_levels_are_common(mtcars):
    bars = plot(factor(mtcars.am), factor(mtcars.vs)).patches
    assert [bar.get_width() for bar in bars] == pytest.approx([19, 19, 13, 13])
    assert [bar.get_height() for bar in bars] == pytest.approx([7 / 19, 12 / 19, 7 / 13, 6 / 13])


def test_a_formula_with_no_response_puts_its_last_variable_up(mtcars):
    assert np.array_equal(drawn(plot("~ wt + mpg", mtcars)), mtcars[["wt", "mpg"]])
    assert plot("~ wt + mpg + hp", mtcars).shape == (3, 3)


def test_a_line_on_log_axes_is_straight_in_the_logarithms(mtcars):
    plot(mtcars.wt, mtcars.mpg, log="xy")
    x, y = abline(2, -1).lines[-1].get_data()
    assert y == pytest.approx(100 / x)
