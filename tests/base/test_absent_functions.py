"""Asking for one of R's models that we lack says what to use instead."""

import pytest

import lmfit_r


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("corARMA", "`corAR1`"),
        ("varExp", "`varPower`"),
        ("lme", "`lmer`"),
        ("cv_glmnet", "scikit-learn"),
        ("nonsense", "no attribute 'nonsense'"),
    ],
)
def test_the_error_gives_advice(name, advice):
    with pytest.raises(AttributeError, match=advice):
        getattr(lmfit_r, name)
