"""The transpose of a result for rows without labels."""

import numpy as np

from lmfit_r import data, lm, predict, resid

IN_R = """\
           1        2
fit 21.74499 61.06908
lwr 15.46192 55.24729
upr 28.02807 66.89088"""


def test_names_follow_the_values():
    fit = lm("dist ~ speed", data("cars"))
    limits = predict(fit, {"speed": [10, 20]}, interval="confidence")
    for turned in (limits.T, limits.transpose(), np.transpose(limits)):
        assert str(turned).rstrip() == IN_R
    assert str(limits.T.T) == str(limits)
    assert str(limits.T[1]) == str(limits["lwr"])


def test_a_vector_keeps_its_rows():
    errors = resid(lm("y ~ 1", {"y": [1, None, 4]}))
    assert str(errors.T) == str(errors)
