import numpy as np
import pandas as pd
import pytest

from lmfit_r import LimitError, lm
from lmfit_r.language.parse import parse_formula
from lmfit_r.language.terms import expand


# From R's `terms`.
@pytest.mark.parametrize(
    ("right", "labels", "intercept"),
    [
        ("a*1", "a", True),
        ("1*a", "", True),
        ("a:0", "", False),
        ("a-(b-1)", "a", True),
        ("a-0", "a", True),
        ("(a-1)*b", "a b a:b", False),
        ("a+offset(b):c", "a", True),
        ("(a+b)^2.5", "a b a:b", True),
        ("(a+b+c+d)^3", "a b c d a:b a:c a:d b:c b:d c:d a:b:c a:b:d a:c:d b:c:d", True),
        ("I(a**2)+I(1L)+I(0x10)+I(1e5)", "I(a^2) I(1) I(16) I(1e+05)", True),
    ],
)
def test_terms_are_r_s(right, labels, intercept):
    terms = expand(parse_formula(f"y ~ {right}"))
    assert (terms.labels, terms.intercept) == (labels.split(), intercept)


def wide(rows, columns):
    values = np.random.default_rng(0).normal(size=(rows, columns + 1))
    return pd.DataFrame(values, columns=["y", *(f"x{j}" for j in range(columns))])


def test_two_thousand_written_out_terms():
    d = wide(2100, 2000)
    fit = lm("y ~ " + " + ".join(d.columns[1:]), d)
    assert fit.coef.index.tolist() == ["(Intercept)", *d.columns[1:]]
    assert np.abs(d.iloc[:, 1:].T @ fit.resid).max() < 1e-8
    assert "x1999" in str(fit)


def test_an_explosion_of_terms_is_refused():
    with pytest.raises(LimitError, match="too many terms"):
        lm("y ~ .^10", wide(50, 40))
