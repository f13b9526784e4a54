"""The plots with a panel for each term. The coordinates and tests are R's."""

import pytest

from lmfit_r import (
    LmfitWarning,
    ModelError,
    avPlots,
    crPlots,
    data,
    glm,
    lm,
    residualPlots,
    termplot,
)

CARS = data("mtcars")
FIT = lm("mpg ~ wt + hp", CARS)


def first_point(ax):
    return ax.collections[0].get_offsets()[0].tolist()


def test_added_variables():
    assert first_point(avPlots(FIT)[0]) == pytest.approx([-0.25235229, -1.59374995])
    weighted = avPlots(lm("mpg ~ wt + hp", CARS, weights="qsec"), "~ . - hp")
    assert first_point(weighted) == pytest.approx([-0.26172690, -1.61731087])


def test_added_variables_of_a_glm():
    ax = avPlots(glm("am ~ wt + hp", "binomial", CARS), "wt")
    assert first_point(ax) == pytest.approx([-0.20884990, 1.05985795])


def test_components_plus_residuals():
    assert first_point(crPlots(FIT, "hp")) == pytest.approx([110, -1.40665941])


def test_a_term_is_drawn_against_its_own_variable():
    ax = termplot(lm("mpg ~ wt + log(hp)", CARS), terms="log(hp)", se=True)
    curve, low, _ = (line.get_xydata()[0].tolist() for line in ax.lines)
    assert curve == pytest.approx([52, 5.51126473])
    assert low[1] == pytest.approx(5.51126473 - 2 * 1.17801256)
    assert termplot(lm("mpg ~ I(hp/wt)", CARS)).get_xlabel() == "I(hp/wt)"


def test_weighted_curvature_is_the_test_of_the_added_square():
    with pytest.warns(LmfitWarning, match="car's differ"):
        tests = residualPlots(lm("mpg ~ wt + hp", CARS, weights="qsec"))
    assert tests.loc["wt"].tolist() == pytest.approx([3.07461228, 0.00466669070])


def test_a_square_that_adds_nothing_has_no_test():
    assert residualPlots(lm("mpg ~ wt + am", CARS), plot=False).loc["am"].isna().all()


def test_refusals():
    with pytest.raises(ModelError, match="interactions"):
        crPlots(lm("mpg ~ wt * hp", CARS))
    with pytest.raises(ModelError, match="did you mean `wt`"):
        avPlots(FIT, "Wt")
