"""The batched solver gives what the single one does, or declines."""

import numpy as np
import pytest

from lmfit_r.solver.batched import Reweighting, irls_stack, solve_groups
from lmfit_r.solver.exponential_families import DISTRIBUTIONS, LINKS, Family
from lmfit_r.solver.irls import Problem, irls
from lmfit_r.solver.least_squares import least_squares
from lmfit_r.solver.matrix import from_dense

TOL = 1e-7


def columns(rng, rows, centre=0.0):
    x = np.column_stack([np.ones(rows), centre + rng.normal(size=(rows, 2))])
    return x, x[:, 1] - x[:, 2] + rng.normal(size=rows)


@pytest.mark.parametrize("centre", [0, 1e5])
def test_groups_of_any_size(centre):
    rng, sizes = np.random.default_rng(1), np.array([40, 1, 3, 2, 4, 500, 41, 30])
    x, y = columns(rng, sizes.sum(), centre)
    order = rng.permutation(len(y))
    x[order[-30:], 2] = 2 * x[order[-30:], 1]
    fits = solve_groups(np.vstack([x.T, y]), order, sizes, True, TOL)
    assert fits.safe.tolist() == [True, False, True, False, True, True, True, False]
    for group, rows in enumerate(np.split(order, sizes.cumsum()[:-1])):
        if fits.safe[group]:
            single = least_squares(from_dense(x[rows]), y[rows], None, TOL)
            np.testing.assert_allclose(fits.coefficients[group], single.estimates, rtol=1e-9)
            variances = single.unscaled_covariance.diagonal()
            np.testing.assert_allclose(fits.variances[group], variances, rtol=1e-8)
            assert fits.rss[group] == pytest.approx(single.rss, rel=1e-9, abs=1e-12)


def test_weights_that_lose_rank_are_not_safe():
    rng = np.random.default_rng(2)
    x, y = columns(rng, 30, 2000)
    x[:, 2] = np.arange(30) == 0
    weights = rng.integers(3, size=(50, 30)).astype(float)
    stack = Reweighting(from_dense(x), least_squares(from_dense(x), y, None, TOL), TOL)
    solutions, safe = stack.solve(weights, y)
    assert safe.tolist() == (weights[:, 0] > 0).tolist()
    for row_weights, found in zip(weights[safe], stack.coefficients(solutions[safe])):
        single = least_squares(from_dense(x), y, row_weights, TOL)
        np.testing.assert_allclose(found, single.estimates, rtol=1e-9)


def test_each_problem_stops_where_it_would_alone():
    rng = np.random.default_rng(3)
    x, y = columns(rng, 60)
    family, ones = Family("binomial", DISTRIBUTIONS["binomial"], LINKS["cauchit"]), np.ones(60)

    def problem(weights):
        # So loose a rule that one step more or fewer would show.
        return Problem(family, (y + 3 * noise > 0) + 0.0, weights, ones, None, 1e-3, 25)

    noise, counts = rng.normal(size=60), rng.integers(3, size=(20, 60)).astype(float)
    stack = Reweighting(from_dense(x), irls(problem(ones), from_dense(x)).solution, TOL)
    solutions, safe = irls_stack(problem(ones), stack, counts)
    singles = [irls(problem(row_weights), from_dense(x)) for row_weights in counts]
    assert safe.all() and len({single.iterations for single in singles}) > 1
    expected = [single.coefficients for single in singles]
    np.testing.assert_allclose(stack.coefficients(solutions), expected, rtol=1e-9)
