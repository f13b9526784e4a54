"""The warnings that R gives about knots. The bases' values are in formula_edges.cases."""

import pytest

from lmfit_r import LmfitError, LmfitWarning, data, lm, model_matrix


@pytest.mark.parametrize(
    ("term", "words"),
    [
        ("bs(pmin(speed, 15), df = 6)", "shoved inside"),
        ("ns(pmin(speed, 15), df = 3)", "shoved inside"),
        ("bs(pmin(speed, 10), df = 5)", "match the right boundary"),
        ("bs(pmax(speed, 22), df = 5)", "match the left boundary"),
        ("bs(speed, df = 2)", "too small"),
        ("bs(speed, Boundary.knots = c(5, 20))", "beyond the boundary"),
    ],
)
def test_knot_warnings(term, words):
    with pytest.warns(LmfitWarning, match=words):
        lm(f"dist ~ {term}", data("cars"))


def test_a_natural_spline_needs_its_knots_below_the_boundary():
    with pytest.raises(LmfitError, match="upper boundary, 25"):
        lm("dist ~ ns(speed, knots = c(15, 30))", data("cars"))


def test_whole_powers_are_exact():
    columns = model_matrix("~ 0 + poly(x, 5, raw = TRUE) + I(x^4)", {"x": range(21)})
    assert columns.tolist() == [[x**k for k in (1, 2, 3, 4, 5, 4)] for x in range(21)]
