"""A bare number never picks an element that R would not."""

import pickle

import numpy as np
import pytest

from lmfit_r import augment, boxcox, data, extractAIC, lm, summary, table


def fit():
    return lm("dist ~ speed", data("cars"))


@pytest.mark.parametrize("key", [0, 1, np.int64(1), [1], -1])
@pytest.mark.parametrize(
    "result",
    [
        lambda: summary(fit()).df,
        lambda: extractAIC(fit()),
        lambda: pickle.loads(pickle.dumps(extractAIC(fit()) * 2)),
        lambda: boxcox(fit(), plotit=False).x,
        lambda: table(data("mtcars").cyl),
        lambda: summary(data("cars").dist),
        lambda: augment(lm("y ~ 1", {"y": [1, 2, 4]})).y,
    ],
)
def test_a_bare_number_is_refused(result, key):
    with pytest.raises(KeyError, match="a bare number picks nothing"):
        result()[key]


def test_the_error_shows_both_spellings():
    with pytest.raises(KeyError, match=r"iloc\[1\]` for R's `\[2\]`, or `.iloc\[2\]` for Python's"):
        summary(fit()).df[2]
    _, residual, _ = summary(fit()).df
    assert residual == summary(fit()).df.iloc[1] == 48


def test_a_place_that_was_searched_for():
    profile = boxcox(fit(), plotit=False)
    for place in (profile.y.idxmax(), np.argmax(profile.y), (-profile.y).argmin()):
        assert profile.x[place] == pytest.approx(0.4)
    assert profile.x[profile.y == profile.y.max()].item() == pytest.approx(0.4)
