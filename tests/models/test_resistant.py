import numpy as np
import pytest

from lmfit_r import LmfitError, LmfitWarning, coef, psi_bisquare, psi_hampel, psi_huber, rlm


@pytest.mark.parametrize("psi", [psi_huber, psi_hampel, psi_bisquare])
def test_the_slope_is_that_of_psi(psi):
    u, step = np.linspace(-9.05, 9.05, 41), 1e-6
    rise = (u + step) * psi(u + step) - (u - step) * psi(u - step)
    assert np.allclose(psi(u, deriv=1), rise / (2 * step), atol=1e-6)


def test_psi_may_be_named_or_one_s_own(mtcars):
    def bisquare(u, deriv=0):
        return psi_bisquare(u, c=4, deriv=deriv)

    named, by_function = (
        rlm("mpg ~ wt", mtcars, psi="psi.bisquare", c=4),
        rlm("mpg ~ wt", mtcars, psi=bisquare),
    )
    assert coef(named).equals(coef(by_function))


def test_the_weights_keep_the_rows_labels(mtcars):
    assert rlm("mpg ~ wt", mtcars).w.idxmin() == "Fiat 128"


def test_no_convergence_is_said(mtcars):
    with pytest.warns(LmfitWarning, match="didn't converge"):
        assert not rlm("mpg ~ wt", mtcars, maxit=2).converged


@pytest.mark.parametrize(
    ("options", "words"),
    [({"c": 3}, "no constant `c`"), ({"method": "MM"}, "only"), ({"weights": "am"}, "zero weight")],
)
def test_refusals(options, words, mtcars):
    with pytest.raises(LmfitError, match=words):
        rlm("mpg ~ wt", mtcars, **options)
