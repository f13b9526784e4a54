import numpy as np
import pytest

from lmfit_r import (
    LmfitError,
    TukeyHSD,
    add1,
    coef,
    coeftest,
    confint,
    confint_default,
    drop1,
    glm,
    linearHypothesis,
    lm,
    model_tables,
    modelsummary,
    plot_fit,
    predict,
    relevel,
)


@pytest.fixture
def fit(mtcars):
    return lm("mpg ~ wt + hp", mtcars)


@pytest.mark.parametrize("parm", [2, [2], np.array([2]), 2.0, range(2, 3), ["wt", 2]], ids=str)
def test_a_bare_number_is_not_a_coefficient(parm, fit, mtcars):
    logistic = glm("vs ~ wt + hp", "binomial", mtcars)
    for verb, model in [(confint, x) for x in (fit, logistic, coeftest(fit))] + [
        (confint_default, fit)
    ]:
        with pytest.raises(LmfitError, match='2 is "wt" in R, and "hp" in Python'):
            verb(model, parm)


def test_negative_and_impossible_numbers(fit):
    with pytest.raises(LmfitError, match=r'all but "\(Intercept\)" in R, and "hp" in Python'):
        confint(fit, -1)
    with pytest.raises(LmfitError, match=r"by name.*wt, hp"):
        confint(fit, 0.95)


def test_masks_and_slices_pick_coefficients(fit):
    slopes = coef(fit) < 0
    for parm in (slopes, slopes.tolist(), slopes.iloc[1:], slice(1, None), coef(fit).index[1:]):
        assert confint(fit, parm).equals(confint(fit, ["wt", "hp"]))
    with pytest.raises(LmfitError, match="2 values for 3"):
        confint(fit, [True, False])


def test_nor_is_it_a_term(fit):
    with pytest.raises(LmfitError, match='1 is "wt" in R, and "hp" in Python'):
        predict(fit, type="terms", terms=1)
    for verb in (drop1, add1, TukeyHSD, plot_fit):
        with pytest.raises(LmfitError, match="by name"):
            verb(fit, 1)
    with pytest.raises(LmfitError, match="by name"):
        model_tables(fit, cterms=[1])


def test_a_numbered_reference_level_must_mean_one_thing():
    assert relevel([1, 2, 3], 2).categories.tolist() == [2, 1, 3]
    assert relevel([4, 6, 8], 6).categories.tolist() == [6, 4, 8]
    assert relevel([0, 1, 2], "2").categories.tolist() == [2, 0, 1]
    with pytest.raises(LmfitError, match=r'ref="1".*ref="2"'):
        relevel([0, 1, 2], 2)


def test_a_bare_number_is_no_hypothesis_and_omits_no_row(fit):
    for call in (
        lambda: linearHypothesis(fit, 2),
        lambda: modelsummary([fit], coef_omit=2),
        lambda: modelsummary([fit], coef_map=[2, 3]),
    ):
        with pytest.raises(LmfitError, match='"wt" in R, and "hp" in Python'):
            call()
