import copy
import pickle
import sys

import pytest

import lmfit_r
from lmfit_r import FormulaError, lm, predict, update


def scale(values):
    return values / 100


def test_a_copy_keeps_the_user_s_function_and_data(mtcars):
    fit = lm("mpg ~ scale(hp)", mtcars, env={"scale": lambda v: v / 100})
    assert predict(copy.deepcopy(fit), mtcars).equals(predict(fit, mtcars))
    assert copy.deepcopy(fit).data is mtcars


def test_a_lost_function_is_never_replaced_by_ours(mtcars):
    fit = lm("mpg ~ scale(hp)", mtcars, env={"scale": lambda v: v / 100})
    loaded = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(fit))))
    for use in (lambda: predict(loaded, mtcars), lambda: update(loaded)):
        with pytest.raises(FormulaError, match="did not survive"):
            use()
    assert predict(update(loaded, env={"scale": scale}), mtcars).equals(predict(fit, mtcars))


def test_nor_when_its_name_has_come_to_mean_ours(mtcars, monkeypatch):
    fit = lm("mpg ~ scale(hp)", mtcars, env={"scale": scale})
    stored = pickle.dumps(fit)
    assert predict(pickle.loads(stored), mtcars).equals(predict(fit, mtcars))
    monkeypatch.setattr(sys.modules[__name__], "scale", lmfit_r.factor)
    with pytest.raises(FormulaError, match="did not survive"):
        predict(pickle.loads(stored), mtcars)
