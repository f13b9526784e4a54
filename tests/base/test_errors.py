"""How a mistake is shown in a notebook."""

import sys

import pytest

from lmfit_r import LmfitError, lm


def test_a_notebook_shows_the_user_s_lines_and_the_message(mtcars):
    def analyse():
        return lm("mpg ~ wgt", mtcars)

    with pytest.raises(LmfitError) as caught:
        analyse()
    outer, inner, message = caught.value._render_traceback_()
    assert outer.endswith("analyse()")
    assert inner.endswith('in analyse\n    return lm("mpg ~ wgt", mtcars)')
    assert message.startswith("FormulaError: ") and "did you mean `wt`" in message


def test_a_failure_in_the_user_s_function_keeps_its_line(mtcars):
    def broken(x):
        return 1 / 0

    with pytest.raises(LmfitError) as caught:
        lm("mpg ~ broken(wt)", mtcars, env={"broken": broken})
    assert any("return 1 / 0" in line for line in caught.value._render_traceback_())
    assert not sys.excepthook.__module__.startswith("lmfit_r")
