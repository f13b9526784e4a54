import pickle

import numpy as np
import pandas as pd
import pytest

import lmfit_r
from lmfit_r import anova, coef, confint, data_frame, lm, resid, summary


def test_what_is_derived_keeps_r_s_look(mtcars):
    fit = lm("mpg ~ wt", mtcars)
    for derived in (coef(fit) * 2, resid(fit).head(), confint(fit).loc["wt"], np.exp(coef(fit))):
        assert type(derived) is lmfit_r.Vector
    for derived in (anova(fit) * 2, confint(fit).T, confint(fit).copy()):
        assert type(derived) is lmfit_r.Table
    assert str(anova(fit).copy()) == str(anova(fit))
    for derived in (anova(fit).round(2), anova(fit).iloc[:1]):
        assert str(derived).startswith("Analysis of Variance Table")


def test_the_user_s_data_stay_plain(mtcars):
    fit = lm("mpg ~ wt", mtcars)
    r = resid(fit).rename("r")
    for column in (mtcars.mpg - r, mtcars.mpg > r, mtcars.assign(r=r).r, r.describe()):
        assert type(column) is pd.Series
    for frame in (pd.concat([r, mtcars], axis=1), mtcars.join(r), pd.concat([anova(fit), mtcars])):
        assert type(frame) is pd.DataFrame


def test_a_bare_number_picks_no_coefficient(mtcars):
    for key in (1, [0, 1], np.int64(-1)):
        with pytest.raises(KeyError, match="bare number"):
            coef(lm("mpg ~ wt", mtcars))[key]


def test_editing_labels_changes_no_other_result(mtcars):
    fit = lm("mpg ~ wt", mtcars)
    estimates = coef(fit)
    estimates.index.name = "term"
    if estimates.index.dtype == object:
        estimates.index.values[1] = "weight"
    assert coef(fit).index.name is None
    assert list(coef(fit).index) == ["(Intercept)", "wt"]


def test_results_pickle_and_survive_edits(mtcars):
    table = anova(lm("mpg ~ wt", mtcars))
    assert str(pickle.loads(pickle.dumps(table))) == str(table)
    table["note"] = ["a", "b"]
    assert "note" in str(table)


def test_a_notebook_shows_r_s_text_and_is_not_flooded():
    from IPython.core.formatters import DisplayFormatter

    fit = lm("y ~ x", data_frame(x=np.arange(5000), y=np.arange(5000) % 7))
    for result in (fit, summary(fit), anova(fit), coef(fit)):
        assert DisplayFormatter().format(result)[0] == {
            "text/plain": str(result).removesuffix("\n")
        }
    assert repr(resid(fit)).endswith("omitted 4000 entries ]")
    assert " 5000 " in str(resid(fit))


def test_fields_can_be_abbreviated_as_in_r(mtcars):
    fit = lm("mpg ~ wt", mtcars)
    assert fit.coef.equals(fit.coefficients) and fit.fitted.equals(fit["fitted.values"])
    assert summary(fit).adj_r == summary(fit).adj_r_squared
    with pytest.raises(AttributeError, match="did you mean `sigma`"):
        _ = summary(fit).sigam


def test_print_is_python_s_unless_given_r_s_options(capsys):
    assert lmfit_r.print("a", None, 0.123456789, sep="|", end="!") is None
    lmfit_r.print(0.123456789, digits=3)
    assert capsys.readouterr().out == "a|None|0.123456789!0.123\n"


def test_residuals_work_in_plotnine(mtcars):
    from plotnine import aes, geom_hline, geom_point, ggplot

    fit = lm("mpg ~ wt", mtcars)
    direct = aes(lmfit_r.fitted(fit), resid(fit))
    for chart in (ggplot(mtcars, direct), ggplot(mapping=direct)):
        line = geom_hline(yintercept=0, linetype="dashed", color="red")
        drawn = (chart + geom_point() + line).draw().axes[0].collections[0].get_offsets()
        np.testing.assert_allclose(drawn, np.c_[fit.fitted, fit.resid])


def test_a_result_shares_no_labels_with_the_data():
    cars = pd.DataFrame({"speed": [1.0, 2, 4], "dist": [2.0, 3, 9]}, index=[5, 1, 9])
    assert not np.shares_memory(lm("dist ~ speed", cars).residuals.index, cars.index)
