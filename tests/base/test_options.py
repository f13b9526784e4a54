import pytest

from lmfit_r import LmfitError, coef, lm, options


def test_a_with_block_restores_the_options(mtcars):
    estimates = coef(lm("mpg ~ wt", mtcars))
    with pytest.raises(ZeroDivisionError), options(digits=3):
        assert "37.29 " in str(estimates)
        raise ZeroDivisionError
    assert "37.285126 " in str(estimates)


@pytest.mark.parametrize("bad", [{"digits": 0}, {"width": 5}, {"scipen": 0.5}, {"contrasts": "x"}])
def test_bad_values_are_refused(bad):
    with pytest.raises(LmfitError, match=next(iter(bad))):
        options(**bad)


def test_unknown_options_are_refused():
    with pytest.raises(TypeError):
        options(digitz=3)
