"""A single number from a result is Python's own, however it is picked."""

import pytest

from lmfit_r import anova, coef, confint, lm, summary, t_test, table


@pytest.mark.parametrize(
    "pick",
    [
        lambda fit: coef(fit)["wt"],
        lambda fit: coef(fit).wt,
        lambda fit: coef(fit).loc["wt"],
        lambda fit: coef(fit).iloc[1],
        lambda fit: coef(fit).at["wt"],
        lambda fit: coef(fit).iat[1],
        lambda fit: confint(fit).loc["wt", "2.5 %"],
        lambda fit: confint(fit).loc["wt"]["2.5 %"],
        lambda fit: confint(fit).iloc[1, 0],
        lambda fit: anova(fit)["Pr(>F)"]["wt"],
        lambda fit: summary(fit).fstatistic["value"],
        lambda fit: summary(fit).r_squared,
        lambda fit: t_test(fit.residuals).conf_int.lower,
    ],
)
def test_a_single_number_is_a_float(pick, mtcars):
    number = pick(lm("mpg ~ wt", mtcars))
    assert repr(number) == repr(float(number))
    assert type(round(number, 2)) is type(2 * number) is float


def test_an_element_can_still_be_rounded_by_its_method(mtcars):
    assert repr(coef(lm("mpg ~ wt", mtcars))["wt"].round(2)) == "-5.34"


def test_a_count_is_an_int(mtcars):
    assert repr(table(mtcars.cyl, mtcars.am).iloc[0, 0]) == "3"
