"""What a script's packages change: where its data are found, and which results R gives."""

import pytest

from lmfit_r import port
from lmfit_r.porter.session import Session


def printed(r_code):
    with Session(r_code) as session:
        return session.port(r_code)[-1].output


def test_data_are_sought_in_the_packages_that_pacman_loads():
    def find_data(name, packages):
        return 'data("cars")' if name == "Duncan" and "carData" in packages else None

    with Session(find_data=find_data) as session:
        statements = session.port("pacman::p_load(MASS, carData); nrow(Duncan)")
    assert [statement.reason for statement in statements] == [None, None]


def test_aer_gives_z_tests_for_ordered_categories():
    testing = "coeftest(polr(Sat ~ Cont, housing, weights = Freq))"
    assert "t test of" in printed(f"library(lmtest); {testing}")
    assert "z test of" in printed(f"library(AER); {testing}")


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        ("cv.glmnet(as.matrix(cars), cars$dist)", "scikit-learn"),
        ("coxph(Surv(dist, speed > 9) ~ speed, cars)", "lifelines"),
        ("with(cars, Surv(dist, speed > 9))", "lifelines"),
        ("mgcv::gam(dist ~ s(speed), data = cars)", "pyGAM"),
        ("lme(extra ~ group, sleep, ~ 1 | ID)", "`lmer`"),
        ("stepAIC(glm.nb(Days ~ Sex, quine), trace = FALSE)", "theta afresh"),
    ],
)
def test_a_model_that_is_left_says_what_to_use(call, advice):
    [left] = port(call).left
    assert advice in left.reason


def test_a_formula_prints_as_one():
    assert printed('as.formula(paste("y ~ ", "a+b"))') == "y ~ a + b\n"
    assert printed("model <- y ~ a; model") == "y ~ a\n"


@pytest.mark.parametrize("function", ["class", "length", "as.character", "paste"])
def test_a_formula_is_not_taken_for_text(function):
    [left] = port(f"model <- y ~ a; {function}(model)").left
    assert "of a formula" in left.reason
