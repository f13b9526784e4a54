# ruff: noqa: S102

import doctest
import runpy
import subprocess
import sys
from functools import partial

import lmfit_r
from lmfit_r import AIC, lm, update
from lmfit_r.core.caller import Caller
from lmfit_r.language.deparse import deparse

START = 'from lmfit_r import *\nd = data("mtcars")\n'


def test_the_call_echoes_the_caller_s_words(mtcars):
    alias, w = mtcars, mtcars.carb
    fit = lm("mpg~wt", alias, weights=1 / w**2)
    assert fit.call == "lm(formula = mpg ~ wt, data = alias, weights = 1/w^2)"
    assert lmfit_r.lm("mpg ~ wt", mtcars[mtcars.am == 1]).call.endswith("[mtcars$am == 1, ])")
    assert update(lm("mpg ~ wt", mtcars), data=alias).call.endswith("data = alias)")
    first, second = lm("mpg ~ wt", mtcars), lm("mpg ~ hp", mtcars)
    assert (
        first.AIC(second).index.tolist() == AIC(first, second).index.tolist() == ["first", "second"]
    )


def test_an_indirect_call_never_gives_a_wrong_name(mtcars):
    other = mtcars.head(20)
    assert "data = <data frame>" in partial(lm, "mpg ~ wt", mtcars.tail(20))([True] * 20).call
    assert other.pipe((lm, "data"), "mpg ~ wt").call.endswith(("other)", "<data frame>)"))
    assert next(map(lm, ["mpg ~ wt"], [other.copy()])).call.endswith("data = <data frame>)")


def test_the_plain_repl():
    lines = 'from lmfit_r import *\ncars = data("cars")\ncars\n'
    lines += 'fit = lm("dist ~ speed", cars)\nfit\naov(fit)\n'
    result = subprocess.run([sys.executable, "-i"], input=lines, capture_output=True, text=True)
    assert "lm(formula = dist ~ speed, data = cars)" in result.stdout
    assert "aov(formula = fit)" in result.stdout


def test_the_echo_follows_an_edited_script(tmp_path):
    script = tmp_path / "script.py"
    for choice in ("0", "1"):
        script.write_text(f'{START}fit = lm("mpg ~ wt", d[d.am == {choice}])\n')
        assert runpy.run_path(str(script))["fit"].call.endswith(f"d[d$am == {choice}, ])")


def test_old_code_never_echoes_its_new_source(tmp_path):
    script = tmp_path / "script.py"
    source = START + 'def fit():\n    return lm("mpg ~ wt", d[d.am == 0])\n'
    script.write_text(source)
    exec(compile(source, str(script), "exec"), names := {})
    script.write_text(source.replace("== 0", "== 1"))
    assert names["fit"]().call.endswith("data = <data frame>)")


def test_doctest():
    text = '>>> lm("mpg ~ wt", d[d.am == 1]).call.endswith("d[d$am == 1, ])")\nTrue\n'
    names = {"lm": lm, "d": lmfit_r.data("mtcars")}
    example = doctest.DocTestParser().get_doctest(text, names, "example", None, 0)
    assert doctest.DocTestRunner().run(example).failed == 0


def test_our_own_frames_are_passed_over_at_any_depth(mtcars):
    ours = {"__name__": "lmfit_r.example", "Caller": Caller}
    exec(
        "class Fit:\n"
        "    def verb(self, x): return words(Fit.verb, x), words(Fit.verb, x + 0)\n"
        "def verb(object, *args, **kwargs): return object.verb(*args, **kwargs)\n"
        "def words(function, x): return Caller(function).words('x', x, '?')\n",
        ours,
    )
    verb, fit = ours["verb"], ours["Fit"]()
    for found in (verb(fit, mtcars["wt"]), verb(fit, x=mtcars.wt), fit.verb(mtcars.wt)):
        assert [deparse(node) for node in found] == ["mtcars$wt", "?"]
