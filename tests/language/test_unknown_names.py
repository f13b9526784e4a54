import pytest

from lmfit_r import FormulaError, glm, lm


@pytest.mark.parametrize(
    ("formula", "package"),
    [
        ("mpg ~ s(wt)", "pygam"),
        ("mpg ~ mgcv::te(wt, hp)", "pygam"),
        ("Surv(mpg, am) ~ wt", "lifelines"),
        ("mpg ~ wt | cyl", "pyfixest"),
    ],
)
@pytest.mark.parametrize("fitter", [lm, glm])
def test_a_model_that_we_lack_names_its_package(fitter, formula, package, mtcars):
    with pytest.raises(FormulaError, match=package):
        fitter(formula, data=mtcars)
