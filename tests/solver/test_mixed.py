"""The mixed-model kernels, against the dense formulas that define them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from lmfit_r.base.errors import LimitError
from lmfit_r.solver.least_squares import least_squares
from lmfit_r.solver.matrix import from_dense
from lmfit_r.solver.mixed import random_structure as storage
from lmfit_r.solver.mixed.linear_fit import LinearProblem
from lmfit_r.solver.mixed.random_structure import RandomColumns, RandomStructure


@pytest.fixture(params=["crossed dense", "crossed sparse", "nested dense", "nested sparse"])
def example(request, monkeypatch):
    """A weighted model with two factors that both have slopes, and its dense Z."""
    if "sparse" in request.param:
        for name in ("_DENSE_EFFECTS", "_DENSE_CELLS", "_DENSE_CELLS_PER_ROW"):
            monkeypatch.setattr(storage, name, 0)
    rng = np.random.default_rng(1)
    rows = 150
    inner = rng.integers(0, 60, rows)
    outer = inner // 2 if "nested" in request.param else rng.integers(0, 30, rows)
    fixed = np.array([np.ones(rows), rng.normal(size=rows)])
    y, weights = rng.normal(size=rows), rng.uniform(1, 3, rows)
    structure = RandomStructure([RandomColumns(inner, 60, fixed), RandomColumns(outer, 30, fixed)])
    start = least_squares(from_dense(fixed.T), y, weights, 1e-7)
    problem = LinearProblem.of(structure, fixed, y, weights, start)
    z = np.array([structure.times(unit) for unit in np.eye(structure.size)]).T
    return problem, fixed.T, y, weights, z, rng.normal(size=6)


def dense_covariance(problem, theta):
    structure = problem.rows.structure
    triangle = structure.triangle(theta)
    return structure.apply_template(triangle @ triangle.T, np.eye(structure.size))


def differences(function, theta):
    return np.array([(function(theta + h) - function(theta - h)) / 2e-5 for h in 1e-5 * np.eye(6)])


def test_the_criterion_is_the_restricted_likelihood(example):
    problem, x, y, weights, z, theta = example
    inverse = np.linalg.inv(np.diag(1 / weights) + z @ dense_covariance(problem, theta) @ z.T)
    information = x.T @ inverse @ x
    residuals = y - x @ np.linalg.solve(information, x.T @ inverse @ y)
    df = len(y) - 2
    expected = np.linalg.slogdet(information)[1] - np.linalg.slogdet(inverse)[1]
    expected += df * (1 + np.log(2 * np.pi * residuals @ inverse @ residuals / df))
    assert_allclose(problem.criterion(theta, True).value + problem.constant(True), expected)


@pytest.mark.parametrize("reml", [True, False])
def test_the_derivatives_are_those_of_the_criterion(example, reml):
    problem, theta = example[0], example[-1]
    point = problem.criterion(theta, reml)
    slopes = differences(lambda at: problem.criterion(at, reml).value, theta)
    bends = differences(lambda at: problem.criterion(at, reml).gradient, theta)
    assert_allclose(point.gradient, slopes, atol=1e-5)
    assert_allclose(point.curvature, bends, atol=1e-4)


def test_the_variances_of_rows_are_those_of_the_conditional_distribution(example):
    problem, _, _, weights, z, theta = example
    prior = z @ dense_covariance(problem, theta) @ z.T
    expected = np.diag(prior - prior @ np.linalg.solve(np.diag(1 / weights) + prior, prior))
    factorisation = problem.criterion(theta, True).factorisation
    assert_allclose(factorisation.row_variances(problem.rows.structure), expected)


def test_too_many_crossed_effects_are_refused_and_as_many_nested_are_not():
    rng = np.random.default_rng(1)
    ones = np.ones((1, 60_000))
    inner = rng.integers(0, 12_000, 60_000)
    nested = RandomColumns(inner // 2, 6_000, ones)
    assert RandomStructure([RandomColumns(inner, 12_000, ones), nested]).size == 18_000
    crossed = RandomColumns(rng.integers(0, 6_000, 60_000), 6_000, ones)
    with pytest.raises(LimitError, match="the limit is 5,000"):
        RandomStructure([RandomColumns(inner, 12_000, ones), crossed])
