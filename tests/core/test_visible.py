"""Which variable a name in a formula means. Each of these globals is a stale notebook variable."""

# ruff: noqa: F841

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from lmfit_r import FormulaError, data, factor, lm  # noqa: F401

k = 1
FORMULA = "mpg ~ poly(wt, k)"
refused = pytest.raises(FormulaError, match=r'env=\{"k": k\}')


def fitter(k):
    return lambda d: lm("mpg ~ poly(wt, k)", d)


def helper(formula, d):
    return lm(formula, d)


def helper_with_its_own(formula, d, k):
    return lm(formula, d)


def test_a_closure_is_not_fooled_by_a_global(mtcars):
    def inner_fitter(k):
        return lambda d: lm("mpg ~ poly(wt, k)", d)

    for make in (fitter, inner_fitter):
        with refused:
            make(3)(mtcars)


def test_a_closure_that_keeps_the_variable(mtcars):
    def make(k):
        return lambda d: (k, lm("mpg ~ poly(wt, k)", d))

    assert make(3)(mtcars)[1].rank == 4


def test_a_closure_sees_a_global_that_nothing_hides(mtcars):
    def make():
        return lambda d: lm("mpg ~ poly(wt, k)", d)

    assert make()(mtcars).rank == 2


def test_a_thread_is_not_fooled(mtcars):
    k = 3
    with ThreadPoolExecutor(1) as pool, refused:
        next(pool.map(lambda d: lm("mpg ~ poly(wt, k)", d), [mtcars]))


def test_generators_and_comprehensions(mtcars):
    def later(k):
        return (lm("mpg ~ poly(wt, k)", d) for d in [mtcars])

    with refused:
        next(later(3))
    k = 3
    assert next(lm("mpg ~ poly(wt, k)", d) for d in [mtcars]).rank == 4
    assert [[lm("mpg ~ poly(wt, k)", d).rank for d in [mtcars]] for k in (2, 4)] == [[3], [5]]


def test_another_run_of_the_enclosing_function_is_not_taken_for_it(mtcars):
    def outer(k, fit=None):
        return fit() if fit else outer(2, lambda: lm("mpg ~ poly(wt, k)", mtcars))

    with refused:
        outer(3)


def test_a_formula_handed_to_a_helper_means_its_author_s_variables(mtcars):
    def each(formulas):
        return [lm(formula, mtcars).rank for formula in formulas]

    k, other = 3, "hp"
    assert helper("mpg ~ poly(wt, k)", mtcars).rank == 4
    assert helper(f"mpg ~ poly(wt, k) + {other}", mtcars).rank == 5
    assert each([f"mpg ~ poly({x}, k)" for x in ("wt", "hp")]) == [4, 4]
    assert helper_with_its_own("mpg ~ poly(wt, k)", mtcars, 3).rank == 4
    with refused:
        helper_with_its_own("mpg ~ poly(wt, k)", mtcars, 2)


def test_a_helper_supplies_what_the_author_lacks(mtcars):
    def fit(formula, degree):
        return lm(formula, mtcars)

    assert fit("mpg ~ poly(wt, degree)", 2).rank == 3


def test_env_settles_it(mtcars):
    def make(k):
        return lambda d: lm(FORMULA, d, env={"k": 2})

    assert make(3)(mtcars).rank == 3


@pytest.mark.parametrize("name", ["data", "factor"])
def test_a_lacking_column_is_not_one_of_our_functions(name, mtcars):
    with pytest.raises(FormulaError, match=f"no column `{name}`"):
        lm(f"mpg ~ {name}", mtcars)
    with pytest.raises(FormulaError, match=f"no variable `{name}`"):
        lm(f"y ~ {name}", env={"y": np.arange(3)})


def formula_of(k):
    return "mpg ~ hp + poly(wt, k)"


def test_a_formula_that_outlives_its_author(mtcars):
    with refused:
        lm(formula_of(3), mtcars)


def test_a_formula_handed_to_a_helper_in_another_thread(mtcars):
    k = 3
    with ThreadPoolExecutor(1) as pool, refused:
        pool.submit(helper, "mpg ~ qsec + poly(wt, k)", mtcars).result()


def pasted_formula(response, k):
    return f"{response} ~ drat + poly(wt, k)"


def formatted_formula(response, k):
    return "{} ~ disp + poly(wt, k)".format(response)  # noqa: UP032


class Formulas:
    @staticmethod
    def pasted(response, k):
        return response + " ~ carb + poly(wt, k)"


@pytest.mark.parametrize("author", [pasted_formula, formatted_formula, Formulas.pasted])
def test_a_pasted_formula_that_outlives_its_author(author, mtcars):
    with refused:
        lm(author("mpg", 3), mtcars)
