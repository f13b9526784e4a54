"""The fast path gives Householder QR's rank and digits, or steps aside."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

from lmfit_r import hatvalues, lm, model_matrix, summary, vcovHC
from lmfit_r.solver.cholesky import cholesky_root
from lmfit_r.solver.householder import householder_root, refine_solution
from lmfit_r.solver.matrix import from_dense
from lmfit_r.solver.triangle import solve

ROWS, TOL = 9_000, 1e-7


def errors(solution):
    return np.sqrt(solution.unscaled_covariance.diagonal() * solution.rss / ROWS)


def took_fast_path(formula, d, **arguments):
    """Whether it did. If so, its answer is checked against QR of the dense matrix."""
    model = lm(formula, d, **arguments)
    root = cholesky_root(model.matrix, model.response, model.case_weights, TOL)
    if root is None:
        return False
    dense = model_matrix(model).to_numpy()
    matrix = from_dense(dense[:, 1:]) if model.matrix.leads_with_ones else from_dense(dense)
    if model.matrix.leads_with_ones:
        matrix = model.matrix.select(np.array([0])).beside(matrix)
    safe = solve(householder_root(matrix, model.response, model.case_weights), TOL)
    safe, quick = (
        refine_solution(safe, matrix, model.response, model.case_weights),
        solve(root, TOL),
    )
    assert quick.kept.tolist() == safe.kept.tolist()
    # Where y is huge beside its residuals, QR's own sum of squares has lost as many digits.
    lost = 1e-16 * np.linalg.norm(safe.effects) / np.sqrt(safe.rss / ROWS)
    np.testing.assert_allclose(errors(quick), errors(safe), rtol=2e-8 + lost / np.sqrt(ROWS))
    margin = (1e-7 + 10 * lost) * errors(safe) + 1e-9 * np.abs(safe.estimates)
    assert (np.abs(quick.estimates - safe.estimates) <= margin).all()
    sizes = np.abs(safe.effects), np.abs(quick.effects)
    np.testing.assert_allclose(
        *sizes, rtol=1e-8, atol=(1e-7 + 10 * lost) * np.sqrt(safe.rss / ROWS)
    )
    return True


def table(x, rng, noise=1.0):
    d = pd.DataFrame(x).add_prefix("x")
    return d.assign(
        y=(x - x.mean(axis=0)) @ rng.normal(size=x.shape[1]) + noise * rng.normal(size=ROWS)
    )


@pytest.mark.parametrize("intercept", ["", " - 1"])
@pytest.mark.parametrize("power", range(15))
def test_condition_numbers(power, intercept):
    rng = np.random.default_rng(power)
    rotation = np.linalg.qr(rng.normal(size=(6, 6)))[0]
    x = rng.normal(size=(ROWS, 6)) * np.logspace(0, -power, 6) @ rotation
    assert took_fast_path(f"y ~ .{intercept}", table(x, rng)) or power > 6


@pytest.mark.parametrize("power", range(0, 13, 2))
def test_offsets_sorting_and_drift(power):
    rng = np.random.default_rng(power)
    x = rng.normal(size=(ROWS, 4))
    x[:, 0] += 10.0**power
    x[:, 1] = np.sort(np.exp(3 * x[:, 1]))
    x[:, 2] += np.linspace(0, 10.0**power, ROWS)
    weights = np.exp(np.linspace(-8, 8, ROWS)) if power % 4 else None
    assert took_fast_path("y ~ .", table(x, rng), weights=weights) or power > 6


@pytest.mark.parametrize("distance", [0, *(10.0 ** np.arange(-14, -3)), 0.9e-7, 1.1e-7])
def test_nearly_aliased_columns(distance):
    rng = np.random.default_rng(1)
    x = rng.normal(size=(ROWS, 4))
    x[:, 2] = (x[:, 0] - x[:, 1]) / np.sqrt(2) + distance * x[:, 2]
    d = table(x, rng)
    assert took_fast_path("y ~ .", d) or 1e-12 < distance < 1e-6
    assert lm("y ~ .", d).rank == (5 if distance > TOL else 4)


@pytest.mark.parametrize("noise", 10.0 ** np.arange(-6, 1, 2))
def test_nearly_perfect_fits(noise):
    rng = np.random.default_rng(2)
    assert took_fast_path("y ~ .", table(rng.normal(size=(ROWS, 4)), rng, noise))


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    "right",
    [
        "g + h + x0",
        "g * year + x0",
        "0 + g + g:x0 + h",
        "g * h",
        "region + g + x0",
        "C(g, sum) * h + ordered(h):x0",
        "g + year + I(year^2)",
        "poly(x0, 2):g + x1:h:g",
    ],
)
def test_factors(right, weighted):
    rng = np.random.default_rng(3)
    d = table(rng.normal(size=(ROWS, 2)), rng)
    g, h = rng.integers(30, size=ROWS), rng.integers(4, size=ROWS)
    h[(g == 5) & (h == 2)] = 1  # An empty cell.
    d = d.assign(g=pd.Categorical(g), h=pd.Categorical(h), region=pd.Categorical(g // 10))
    d["year"] = rng.integers(1990, 2025, ROWS)
    weights = rng.integers(0, 4, ROWS) if weighted else None
    assert took_fast_path(f"y ~ {right}", d, weights=weights)


@pytest.mark.parametrize("scale", [1e-170, 1e-100, 1e100, 1e170])
def test_extreme_scales(scale):
    rng = np.random.default_rng(4)
    d = table(rng.normal(size=(ROWS, 3)), rng)
    scaled = lm("y ~ .", d.assign(x1=d.x1 * scale)).coef
    np.testing.assert_allclose(scaled * [1, 1, scale, 1], lm("y ~ .", d).coef, rtol=1e-9)


def test_a_large_fit_never_holds_its_matrix():
    rng, rows = np.random.default_rng(5), 400_000
    d = pd.DataFrame({"y": rng.normal(size=rows), "x": rng.normal(size=rows)})
    d["g"] = pd.Categorical(rng.integers(200, size=rows))
    tracemalloc.start()
    fit = lm("y ~ x + g", d)
    str(summary(fit)), hatvalues(fit), vcovHC(fit)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 15 * 8 * rows


@pytest.mark.parametrize("slight", [1e-4, 1e-9])
@pytest.mark.parametrize(
    "terms", ["x + g", "x * g", "g * h", "0 + x + h + g", "x + C(g, sum)", "g + g:h + I(2 * x) + x"]
)
def test_a_reference_level_of_next_to_no_weight(terms, slight):
    rng = np.random.default_rng(3)
    d = pd.DataFrame({"x": rng.normal(30, size=ROWS), "y": rng.normal(size=ROWS)})
    d = d.assign(g=rng.choice(list("bcdefg"), ROWS), h=rng.choice(list("uvw"), ROWS))
    d.loc[:5, "g"], d.loc[:5, "h"] = "a", list("uvwuvw")
    assert took_fast_path(f"y ~ {terms}", d, weights=np.where(d.g == "a", slight, 1))
