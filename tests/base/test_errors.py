"""How a mistake is shown in a notebook and in a script."""

import sys
import traceback

import pytest

from lmfit_r import LmfitError, lm, replicate

pytestmark = pytest.mark.skipif(sys.flags.dev_mode, reason="tracebacks are then whole")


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


def test_a_script_s_traceback_has_only_the_user_s_lines(mtcars):
    with pytest.raises(LmfitError) as caught:
        replicate(2, lambda: lm("mpg ~ wgt", mtcars))
    lines = traceback.extract_tb(caught.value.__traceback__)
    assert [line.filename for line in lines] == [__file__, __file__]
