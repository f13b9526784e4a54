"""A pickle is for the same version only, and one from another version says so."""

import copyreg
import io
import pickle

import pytest

from lmfit_r import LmfitError, anova, coef, lm, lmList, modelsummary, pnorm, summary, t_test
from lmfit_r.base.version import VERSION

RESULTS = {
    "fit": lambda cars: lm("mpg ~ wt", cars),
    "summary": lambda cars: summary(lm("mpg ~ wt", cars)),
    "vector": lambda cars: coef(lm("mpg ~ wt", cars)),
    "table": lambda cars: anova(lm("mpg ~ wt", cars)),
    "fits by group": lambda cars: lmList("mpg ~ wt | cyl", cars),
    "report": lambda cars: modelsummary([lm("mpg ~ wt", cars)]),
    "array": lambda cars: pnorm(cars.wt.to_numpy()),
    "test": lambda cars: t_test(cars.mpg),
}


@pytest.mark.parametrize("kind", RESULTS)
def test_another_version_is_named_though_its_classes_are_gone(kind, mtcars):
    result = RESULTS[kind](mtcars)
    saved = pickle.dumps(result)
    assert str(pickle.loads(saved)) == str(result)
    module = type(result).__module__.encode()
    other = saved.replace(VERSION.encode(), b"9.9.9").replace(module, b"x" * len(module))
    with pytest.raises(LmfitError, match=r"from lmfit_r 9\.9\.9.*same version only"):
        pickle.loads(other)


def test_a_result_from_before_pickles_had_a_version(mtcars):
    result = t_test(mtcars.mpg)
    file = io.BytesIO()
    pickler = pickle.Pickler(file)
    pickler.dispatch_table = {type(result): lambda x: (copyreg.__newobj__, (type(x),), {"a": 1})}
    pickler.dump(result)
    with pytest.raises(LmfitError, match="same version only"):
        pickle.loads(file.getvalue())
