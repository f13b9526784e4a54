"""A result never slips a row between tables that count from 0 and from 1."""

import numpy as np
import pandas as pd
import pytest

from lmfit_r import DataError, augment, data, data_frame, fitted, lm, predict, resid


@pytest.fixture
def from_zero():
    return data("cars").reset_index(drop=True)


def test_predictions_for_a_data_frame_of_arrays(from_zero):
    fit = lm("dist ~ speed", from_zero)
    new = data_frame(speed=from_zero.speed.values)
    from_zero["p"] = predict(fit, new)
    from_zero[["fit", "lwr", "upr"]] = predict(fit, new, interval="confidence")
    new["p"] = fitted(fit)
    for found in (from_zero.p, from_zero.fit, new.p):
        np.testing.assert_allclose(found, fitted(fit))


def test_arithmetic_pairs_rows_as_the_fit_did(from_zero):
    for y, table in ((from_zero.dist, data("cars")), (data("cars").dist, from_zero)):
        fit = lm("y ~ speed", table)
        for found in (y - fitted(fit), -(fitted(fit) - y)):
            assert found.index.equals(y.index)
            np.testing.assert_allclose(found, resid(fit))


def test_what_is_not_certain_is_refused(from_zero):
    y = from_zero.dist.astype(float)
    with pytest.raises(DataError, match="neighbour"):
        y - fitted(lm("y ~ speed", data("cars"), subset="-3"))
    with pytest.raises(DataError, match="neighbour"):
        y -= fitted(lm("y ~ speed", data("cars")))


def test_a_result_for_some_rows_stays_off_their_namesakes(from_zero):
    both = pd.concat([from_zero.assign(g="a"), from_zero.assign(g="b")])
    part = resid(lm("dist ~ speed", both, subset="g == 'a'"))
    with pytest.raises(DataError, match="labels repeat"):
        both.dist - part
    with pytest.raises((TypeError, DataError)):  # pandas raises its own error from ours.
        both["r"] = part
    both["r"] = resid(lm("dist ~ speed", both))
    assert both.r.notna().all()


def test_the_columns_of_augment(from_zero):
    fit = lm("dist ~ speed", from_zero)
    from_zero["p"] = augment(fit, newdata=data_frame(speed=from_zero.speed.values))[".fitted"]
    np.testing.assert_allclose(from_zero.p, fitted(fit))
    rows = augment(lm("dist ~ speed", data("cars")))
    np.testing.assert_allclose(from_zero.dist - rows[".fitted"], resid(fit))


def test_a_correlation_is_not_with_the_neighbours(from_zero):
    with pytest.raises(DataError, match="neighbour"):
        from_zero.dist.corr(fitted(lm("dist ~ speed", data("cars"))))
