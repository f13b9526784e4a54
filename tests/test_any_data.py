"""Any mix of containers, labels, orders and time types gives the clean fit or one of our errors.

Each vector is a shuffle of the same rows under some labels. The clean fit pairs by position, as R
does, and is computed here with numpy alone. Where the labels disagree, only an error will do.
"""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from lmfit_r import LmfitError, data_frame, fitted, lm, predict, resid

ROWS = 30
LABELS = {
    "from 0": pd.RangeIndex(ROWS),
    "ours": data_frame(x=range(ROWS)).index,
    "from 1": pd.RangeIndex(1, ROWS + 1),
    "from 2": pd.RangeIndex(2, ROWS + 2),
    "shuffled": pd.Index(np.random.default_rng(0).permutation(ROWS)),
    "names": pd.Index([f"r{row}" for row in range(ROWS)]),
    "names reversed": pd.Index([f"r{row}" for row in reversed(range(ROWS))]),
    "repeated": pd.Index(np.arange(ROWS) % 4),
    "days": pd.date_range("2020-01-01", periods=ROWS),
    "pairs": pd.MultiIndex.from_product([range(ROWS // 2), ["a", "b"]]),
}
BARE_VECTORS = (pd.Series.to_numpy, pd.Series.tolist, pl.from_pandas, pa.array)
BARE_TABLES = (
    lambda d: {name: column.array for name, column in d.items()},
    lambda d: d.to_dict("list"),
    pl.from_pandas,
    lambda d: pa.Table.from_pandas(d, preserve_index=False),
)
ZONES = ("UTC", "America/New_York", "Asia/Kolkata")


def pick(rng, options):
    return list(options)[rng.integers(len(options))]


class Holder:
    """Puts values in random containers, and notes the labels that it gave them."""

    def __init__(self, rng):
        self.rng, self.usual, self.given = rng, pick(rng, LABELS), set()

    def __call__(self, values):
        rng = self.rng
        if rng.random() < 0.5:
            return pick(rng, BARE_VECTORS if values.ndim == 1 else BARE_TABLES)(values)
        labels = self.usual if rng.random() < 0.8 else pick(rng, LABELS)
        self.given.add(labels)
        return values.set_axis(LABELS[labels])

    @property
    def certain(self):
        return len(self.given) < 2 or self.given in ({"from 0", "ours"}, {"from 1", "ours"})


def time_types(rng):
    """Hours as a random kind of time, and a function that holds them in a random type."""
    kind = pick(rng, ("dates", "moments", "zoned", "durations"))
    step = 24 if kind == "dates" else 1
    hours = step * rng.choice(2000, ROWS, replace=False)

    def typed(some):
        times = pd.Series(pd.to_timedelta(some, unit="h"))
        if kind != "durations":
            times = times + pd.Timestamp("2024-02-01", tz="UTC" if kind == "zoned" else None)
        if kind == "zoned":
            times = times.dt.tz_convert(pick(rng, ZONES))
        if kind == "dates" and rng.random() < 0.5:
            return times.dt.date
        return times.dt.as_unit(pick(rng, ("s", "ms", "us", "ns")))

    return hours, typed


@pytest.mark.parametrize("seed", range(200))
def test_the_clean_fit_or_an_error(seed):
    rng = np.random.default_rng(seed)
    hours, typed = time_types(rng)
    y, x, v, offset = rng.normal(size=(4, ROWS))
    weights, keep = rng.uniform(1, 3, ROWS), np.arange(ROWS) != rng.integers(ROWS)
    g = rng.permutation(np.resize(["a", "b", "c"], ROWS))
    columns = np.column_stack([np.ones(ROWS), x, v, g == "b", g == "c", hours / hours.max()])
    root = np.sqrt(weights * keep)
    expected = columns @ np.linalg.lstsq(columns * root[:, None], (y - offset) * root, None)[0]

    hold = Holder(rng)
    table = pd.DataFrame({"y": y, "x": x, "g": g, "t": typed(hours), "o": offset})
    given = {"weights": hold(pd.Series(weights)), "subset": hold(pd.Series(keep))}
    given["env"] = {"v": hold(pd.Series(v))}
    if rng.random() < 0.7:
        given["data"] = hold(table)
    else:
        given["env"] |= {name: hold(column) for name, column in table.items()}
    if not hold.certain:
        with pytest.raises(LmfitError, match="not certain"):
            lm("y ~ x + v + g + t + offset(o)", **given)
        return
    fit = lm("y ~ x + v + g + t + offset(o)", **given)
    np.testing.assert_allclose(fitted(fit), (expected + offset)[keep], atol=1e-7)
    np.testing.assert_allclose(resid(fit), (y - expected - offset)[keep], atol=1e-7)

    order = rng.permutation(ROWS)
    new = table.assign(v=v).iloc[order].reset_index(drop=True).assign(t=typed(hours[order]))
    found = predict(fit, hold(new))
    np.testing.assert_allclose(found, (expected + offset)[order], atol=1e-7)
    if not isinstance(found, pd.Series):
        frame = new.set_axis(LABELS[pick(rng, LABELS)]).assign(found=found)
        np.testing.assert_allclose(frame.found, (expected + offset)[order], atol=1e-7)
