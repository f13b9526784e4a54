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
assert_type(AIC(fit), float)
assert_type(AIC(fit, fit), Table)
assert_type(TukeyHSD(groups)["factor(cyl)"], Table)
assert_type(t_test("mpg ~ am", data=cars).p_value, float)
assert_type(tidy(fit, conf_int=True), pd.DataFrame)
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
    caught = {lines[int(own) - 1] for own in re.findall(r"script.py:(\d+): error", report)}
    assert caught == set(MISTAKES), report
