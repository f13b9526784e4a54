import numpy as np
import pytest

from lmfit_r import DataError, lm, matlines, matplot, plot, predict


def test_each_column_is_a_line_of_its_own_type(mtcars):
    limits = predict(lm("mpg ~ wt", mtcars), interval="confidence")
    plot(mtcars.wt, mtcars.mpg)
    ax = matlines(mtcars.wt, limits, lty=[1, 2, 2])
    assert [line.get_linestyle() for line in ax.lines] == ["-", "--", "--"]
    assert len({line.get_color() for line in ax.lines}) == 3
    np.testing.assert_array_equal(ax.lines[2].get_xydata().T, [mtcars.wt, limits["upr"]])
    with pytest.raises(DataError, match="another order"):
        matlines(mtcars.wt.sort_values(), limits)


def test_the_limits_hold_every_column():
    ax = matplot(np.array([[0, 50], [1, 100]]))
    assert ax.get_ylim() == pytest.approx((-4, 104))
    with pytest.raises(DataError, match="as many rows"):
        matplot([1, 2, 3], np.eye(2))
