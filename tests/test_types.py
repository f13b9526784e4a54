"""mypy, with pandas' stubs, passes a user's right code and catches each planted mistake."""

import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import lmfit_r

RIGHT = """
from typing import assert_type

import pandas as pd

from lmfit_r import *
from lmfit_r import AnovaTable, Counts, CrossTable, Glm, LmSummary, MeansTable, RowArray
from lmfit_r import Table, Vector

cars = data("mtcars")
fit = lm("mpg ~ wt + hp", cars, weights=cars["gear"])
logit = glm("am ~ wt", binomial, cars)
groups = aov("mpg ~ factor(cyl)", cars)
assert_type(summary(fit), LmSummary)
assert_type(summary(fit).r_squared, float)
assert_type(fit.summary().coef, Table)
assert_type(summary(logit, dispersion=2).null_deviance, float)
assert_type(summary(groups), AnovaTable)
assert_type(coef(fit), Vector)
assert_type(coef(summary(fit)), Table)
assert_type(fit.resid, Vector)
assert_type(fit.fitted, Vector)
assert_type(confint(fit), Table)
assert_type(predict(fit, cars), Vector)
assert_type(predict(fit, cars, interval="prediction"), Table)
assert_type(predict(logit, cars, se_fit=True).residual_scale, float)
assert_type(update(logit, ". ~ . + hp"), Glm)
assert_type(step(fit, trace=0).hatvalues(), Vector)
assert_type(fit.anova(fit, test="F"), AnovaTable)
print(step(fit, trace=0).anova["AIC"], vif(fit).sort_values())
assert_type(AIC(fit), float)
assert_type(AIC(fit, fit), Table)
assert_type(TukeyHSD(groups)["factor(cyl)"], Table)
assert_type(t_test("mpg ~ am", data=cars).p_value, float)
assert_type(tidy(fit, conf_int=True), pd.DataFrame)
means = emmeans(fit, "~ wt")
assert_type(summary(pairs(means)), MeansTable)
assert_type(test(means), MeansTable)
assert_type(confint(emmeans(groups, "pairwise ~ cyl").contrasts), MeansTable)
assert_type(summary(glht(groups, "x = 0")).test.pvalues, Vector)
assert_type(cor(cars["wt"], cars["mpg"]), float)
assert_type(var(cars), Table)
assert_type(mean([1, 2.5, None], na_rm=True), float)
assert_type(median(coef(fit)), float)
print(mean(pd.to_datetime(["2020-01-01"])).year)
print(cor(cars["mpg"], cars[["wt"]]))
assert_type(scale(cars["wt"]), Vector)
assert_type(factor(cars["cyl"], levels=seq(4, 8, 2)), pd.Series)
assert_type(cut(cars["hp"], quantile(cars["hp"])), pd.Series)
assert_type(table(cars["am"]), Counts)
assert_type(prop_table(table(cars["am"], cars["vs"]), 1), CrossTable)
assert_type(confint(fit, coef(fit).index[1:]), Table)
assert_type(boot_ci(Boot(fit)).bca, RowArray)
lower, upper = t_test(cars["mpg"]).conf_int
print(summary(fit).fstatistic["value"], power_t_test(n=20, delta=1).power, fit.data.head())
print(xtabs("~ am + vs", cars).sum(axis=1), pnorm(seq(0, 1)).sum(), plot(Boot(fit))[0])
cars.assign(p=predict(fit, cars, se_fit=True).fit)
cars["residual"] = resid(fit)
series: pd.Series = coef(fit)
frame: pd.DataFrame = anova(fit)
print(confint(fit).loc["wt"], coef(fit)["wt"] * 2, sep="\\n")
print(summary(fit), digits=3)
"""
MISTAKES = [
    "summary(fit).r_sqaured",
    "summary(logit).r_squared",
    "summary(fit).dispersion",
    "summary(fit, dispersion=2)",
    "summary(fit).sigma.upper()",
    "fit.coefficents",
    "fit.null_deviance",
    "confint(fit, level='95%')",
    "predict(fit, cars, intervals='confidence')",
    "predict(fit, cars, se_fit=True).se_ift",
    "lm('mpg ~ wt', cars, wieghts='hp')",
    "lm(cars, 'mpg ~ wt')",
    "hatvalues(cars)",
    "TukeyHSD(logit)",
    "bptest(fit).pvalue",
    "nobs(fit).upper()",
    "len(AIC(fit))",
    "shown = print(fit)",
    "means.sumary()",
    "mean(cars['wt']).upper()",
    "power_t_test(n=20, delta=1).powr",
    "boot_ci(Boot(fit)).percentile",
]


@pytest.mark.skipif(pd.__version__ < "3", reason="pandas' stubs are those of its newest version")
def test_mypy_catches_just_the_mistakes(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(RIGHT + "\n".join(MISTAKES) + "\n")
    options = ["--follow-imports=silent", "--ignore-missing-imports", "--config-file="]
    command = [sys.executable, "-m", "mypy", *options, f"--cache-dir={tmp_path}", script]
    folder = Path(lmfit_r.__file__).parents[1]
    if "-packages" in folder.name:  # Installed, it is found by its `py.typed`.
        folder = tmp_path
    report = subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout
    lines = script.read_text().split("\n")
    caught = {lines[int(number) - 1] for number in re.findall(r"script.py:(\d+): error", report)}
    assert caught == set(MISTAKES), report
