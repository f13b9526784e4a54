import pandas as pd
import pytest

from lmfit_r import linearHypothesis, lm

NAMED = {"wt": 1, "(Intercept)": 0}


@pytest.mark.parametrize("given", [NAMED, pd.Series(NAMED), pd.DataFrame([NAMED]), [[0, 1]]])
def test_multipliers_go_by_their_names(mtcars, given):
    fit = lm("mpg ~ wt", mtcars)
    assert str(linearHypothesis(fit, given)) == str(linearHypothesis(fit, "wt = 0"))
