"""What a script's packages change: where its data are found, and which results R gives."""

from pathlib import Path

import pytest

from lmfit_r import LmfitWarning, port, readRDS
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


def test_aer_changes_the_tests_of_models_of_categories():
    testing = "coeftest(polr(Sat ~ Cont, housing, weights = Freq))"
    assert "t test of" in printed(f"library(lmtest); {testing}")
    assert "cut points" in port(f"library(AER); {testing}").left[0].reason
    unordered = testing.replace("polr", "multinom")
    assert "z test of" in printed(f"library(AER); {unordered}")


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


def test_a_model_is_left_if_r_keeps_contrasts_with_the_data():
    # In R: d <- data.frame(y = c(1, 2, 4, 7), g = C(gl(2, 2), sum)); saveRDS(d, "coded.rds")
    folder = Path(__file__).parent / "lectures"
    script = 'd <- readRDS("coded.rds"); mean(d$y); lm(y ~ g, d)'
    with pytest.warns(LmfitWarning, match="its own contrasts for g"):
        readRDS(folder / "coded.rds")
    [left] = port(script, folder=folder).left
    assert left.source == "lm(y ~ g, d)"
    assert "contrasts" in left.reason


def test_a_script_s_own_method_predicts_from_a_subset():
    script = """
        predict.regsubsets <- function(object, newdata, id, ...) {
          form <- as.formula(object$call[[2]])
          mat <- model.matrix(form, newdata)
          coefi <- coef(object, id = id)
          mat[, names(coefi)] %*% coefi
        }
        search <- regsubsets(mpg ~ ., mtcars[1:28, ])
        predict(search, mtcars[29:32, ], id = 2)
    """
    assert "Ford Pantera L 17.88209" in printed(script)


def test_a_whole_choice_is_not_taken_for_the_start_of_another():
    assert 'type="HC4")' in port('vcovHC(lm(dist ~ speed, cars), type = "HC4")')


@pytest.mark.parametrize("function", ["lm.influence", "model.frame"])
def test_the_structure_of_a_model_s_parts_is_left(function):
    assert port(f"str(parts <- {function}(lm(dist ~ speed, cars)))").left
    assert port(f"str({function}(lm(dist ~ speed, cars)))").left
