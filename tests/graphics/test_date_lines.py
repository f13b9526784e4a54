"""A fit on dates lies on a date axis, whoever drew the axis."""

import numpy as np
import pandas as pd
import pytest

from lmfit_r import abline, fitted, lm, plot

plt = pytest.importorskip("matplotlib.pyplot")


def by_matplotlib(d):
    ax = plt.subplots()[1]
    ax.plot(d.t, d.y)
    return ax, ax.lines[0].get_xydata()[:, 0]


def by_pandas(d):
    ax = d.plot(x="t", y="y")
    return ax, ax.lines[0].get_xydata()[:, 0]


def by_us(d):
    return plot("y ~ t", data=d), plt.matplotlib.dates.date2num(d.t)


def heights(ax, x):
    """Of the last line drawn."""
    line = ax.lines[-1]
    (x0, y0), (x1, y1) = (line.get_transform() - ax.transData).transform(line.get_xydata())
    return y0 + (x - x0) * (y1 - y0) / (x1 - x0)


@pytest.mark.parametrize("draw", [by_matplotlib, by_pandas, by_us])
@pytest.mark.parametrize("zone", [None, "America/New_York"])
@pytest.mark.parametrize("step", ["D", "h"])
def test_the_line_passes_through_the_fitted_values(draw, zone, step):
    t = pd.date_range("2024-01-01", periods=12, freq=step, tz=zone)
    d = pd.DataFrame({"t": t, "y": np.arange(12) + np.tile([0.5, -0.5], 6)})
    fit, (ax, x) = lm("y ~ t", d), draw(d)
    abline(fit, ax=ax)
    assert np.allclose(heights(ax, x), fitted(fit), atol=1e-4)
    plt.close("all")
