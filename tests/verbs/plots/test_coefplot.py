import pytest

from lmfit_r import binomial, coefplot, glm, lm


@pytest.mark.filterwarnings("ignore:glm.fit")
def test_a_coefficient_that_can_t_be_estimated_is_left_blank(mtcars):
    separated = glm("am ~ wt + I(gear == 5)", binomial, mtcars)
    ax = coefplot(separated, exponentiate=True)
    assert ax.get_xlim()[1] < 100 and "left blank" in ax.texts[0].get_text()
    confounded = lm("mpg ~ wt + hp + I(2 * wt)", mtcars)
    assert coefplot(confounded).get_xlim()[0] > -1  # The -3.9 of `wt` is not drawn.
    assert not coefplot(confounded, coef_map=["hp"]).texts
