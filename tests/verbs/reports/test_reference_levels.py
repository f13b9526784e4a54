"""The note on models whose shared rows are measured from different levels."""

from lmfit_r import lm, modelsummary


def test_a_subgroup_that_lacks_the_first_level_has_another_reference(mtcars):
    formula = "mpg ~ wt + factor(cyl)"
    fits = {"All": lm(formula, mtcars), "Large": lm(formula, mtcars[mtcars.cyl > 4])}
    assert "The reference level of cyl differs: 4 in All; 6 in Large." in str(modelsummary(fits))
    assert "reference" not in str(modelsummary(fits, coef_omit="cyl"))


def test_a_subgroup_that_lacks_a_later_level_needs_no_note(mtcars):
    formula = "mpg ~ wt + factor(cyl)"
    fits = [lm(formula, mtcars), lm(formula, mtcars[mtcars.cyl < 8])]
    assert "reference" not in str(modelsummary(fits))


def test_polynomial_contrasts_have_no_reference(mtcars):
    formula = "mpg ~ ordered(cyl)"
    fits = [lm(formula, mtcars), lm(formula, mtcars[mtcars.cyl > 4])]
    assert "reference" not in str(modelsummary(fits))
