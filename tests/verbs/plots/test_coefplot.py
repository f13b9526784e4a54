import numpy as np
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


def test_several_covariances_of_one_fit(mtcars):
    ax = coefplot(lm("mpg ~ wt", mtcars), vcov={"Usual": "classical", "Clustered": "~ cyl"})
    widths = [np.ptp(lines.get_segments()[0][:, 0]) for lines in ax.collections]
    std_errors = np.array([0.559101, 0.9222579**0.5])  # R's, by vcov and vcovCL.
    np.testing.assert_allclose(widths, 2 * 2.042272 * std_errors, rtol=1e-5)
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["Usual", "Clustered"]
