import numpy as np
import pytest

from lmfit_r import (
    AIC,
    DataError,
    Gamma,
    LmfitError,
    LmfitWarning,
    ModelError,
    add1,
    anova,
    data,
    deviance,
    glm,
    lm,
    step,
    update,
)


def test_fits_on_different_rows_are_never_compared():
    air = data("airquality")
    small, large = lm("Ozone ~ Wind", air), lm("Ozone ~ Wind + Solar.R", air)
    for compare in (anova, AIC):
        with pytest.raises(ModelError, match="different rows"):
            compare(small, large)
    for grow in (add1, step):
        with pytest.raises(DataError, match=r"missing in `Solar\.R`"):
            grow(small, "~ . + Solar.R")
    with pytest.raises(ModelError, match="different rows"):
        anova(lm("Temp ~ 1", air, subset="1:50"), lm("Temp ~ Wind", air, subset="51:100"))


def test_step_stays_on_the_rows_it_started_with():
    air = data("airquality")
    air.loc[1, "Day"] = None
    start = lm("Ozone ~ Wind + Temp + Day", air)
    chosen = step(start, k=np.log(115), trace=0)
    assert chosen.terms == ["Wind", "Temp"]
    assert chosen.nobs() == start.nobs() == 115


def test_add1_scores_the_models_that_update_would_fit():
    fit = lm("breaks ~ wool/tension", data("warpbreaks"))
    table = add1(fit, "~ . + tension")
    assert table.RSS["tension"] == pytest.approx(deviance(update(fit, "~ . + tension")))


def test_different_responses_are_refused(mtcars):
    with pytest.raises(LmfitError, match="different responses"):
        anova(lm("mpg ~ wt", mtcars), lm("log(mpg) ~ wt + hp", mtcars))


def test_new_columns_are_not_paired_with_rows_that_have_moved(mtcars):
    d = mtcars.reset_index()
    fit = lm("mpg ~ wt", d)
    d[d.columns] = d.sort_values("mpg", ignore_index=True)
    with pytest.raises(DataError, match="changed since the fit"):
        add1(fit, "~ . + hp")


def test_a_step_that_raises_the_aic_is_undone_with_a_warning(mtcars):
    """R goes on to `mpg ~ hp`, whose AIC is 176.3625."""
    fit = glm("mpg ~ hp + vs", Gamma("log"), mtcars)
    with pytest.warns(LmfitWarning, match="`- vs` raised the AIC"):
        assert AIC(step(fit, trace=0)) == pytest.approx(176.2897, abs=1e-4)
