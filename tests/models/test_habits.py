"""Habits from statsmodels get an error that shows our spelling, and the spelling works."""

import re

import pytest

import lmfit_r
from lmfit_r.models.fit import _STATSMODELS_HABITS


@pytest.mark.parametrize("name", _STATSMODELS_HABITS)
def test_the_advice_runs(name, mtcars):
    mtcars = mtcars.rename(columns={"wt": "a", "hp": "b"})
    fit = lmfit_r.lm("mpg ~ a + b", mtcars)
    with pytest.raises(AttributeError, match="write `") as raised:
        getattr(fit, name)
    advice = re.search("write `(.*?)`", str(raised.value))[1]
    assert eval(advice, vars(lmfit_r) | {"fit": fit, "new": mtcars}) is not None  # noqa: S307


def test_a_field_of_r_s_keeps_its_name(mtcars):
    fit = lmfit_r.glm("am ~ wt", lmfit_r.binomial, mtcars)
    assert fit.aic == pytest.approx(23.176, abs=1e-3)
