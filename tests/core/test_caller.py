import subprocess
import sys
from functools import partial

import lmfit_r
from lmfit_r import AIC, lm, update


def test_the_call_echoes_the_caller_s_words(mtcars):
    alias, w = mtcars, mtcars.carb
    fit = lm("mpg~wt", alias, weights=1 / w**2)
    assert fit.call == "lm(formula = mpg ~ wt, data = alias, weights = 1/w^2)"
    assert lmfit_r.lm("mpg ~ wt", mtcars[mtcars.am == 1]).call.endswith("= mtcars[mtcars.am == 1])")
    assert update(lm("mpg ~ wt", mtcars), data=alias).call.endswith("data = alias)")
    first, second = lm("mpg ~ wt", mtcars), lm("mpg ~ hp", mtcars)
    assert (
        first.AIC(second).index.tolist() == AIC(first, second).index.tolist() == ["first", "second"]
    )


def test_an_indirect_call_never_gives_a_wrong_name(mtcars):
    other = mtcars.head(20)
    assert "data = <data frame>" in partial(lm, "mpg ~ wt", mtcars.tail(20))(other.cyl > 4).call
    assert other.pipe((lm, "data"), "mpg ~ wt").call.endswith(("other)", "<data frame>)"))
    assert next(map(lm, ["mpg ~ wt"], [other.copy()])).call.endswith("data = <data frame>)")


def test_the_plain_repl():
    lines = 'from lmfit_r import *\ncars = data("cars")\ncars\n'
    lines += 'fit = lm("dist ~ speed", cars)\nfit\naov(fit)\n'
    result = subprocess.run([sys.executable, "-i"], input=lines, capture_output=True, text=True)
    assert "lm(formula = dist ~ speed, data = cars)" in result.stdout
    assert "aov(formula = fit)" in result.stdout
