"""Thousands of fits at once: cross-validation, the bootstrap, fits by group and best subsets."""

import numpy as np
from workloads import Workload, binary, table


def _counts(d, rng):
    d["y"] = rng.poisson(np.exp(d["y"] / 3)).astype(float)


def _uneven_groups(d, rng):
    d["g"] = np.floor(1000 * rng.random(len(d)) ** 2)


def _correlated(d, rng):
    for before, name in zip(d.columns[1:], d.columns[2:]):
        d[name] += 0.5 * d[before]


def _of_a_fit(name, make, formula, family, ours, theirs):
    """Work on a fit that is already made."""
    fitter, rest = ("glm", f"{family}, data=d") if family else ("lm", "data=d")
    setup = {
        "lmfit_r": f"fit = {fitter}('{formula}', {rest})",
        "R": f"fit <- {fitter}({formula}, {rest})",
    }
    return Workload(name, make, {"lmfit_r": ours, "R": theirs}, setup)


def _cv(name, make, family, formula="y ~ .", folds=""):
    calls = f"cv_glm(d, fit{folds})", f"boot::cv.glm(d, fit{folds})"
    return _of_a_fit(f"cv_glm, {name}", make, formula, family, *calls)


def _boot(name, make, family="", given="R=999"):
    call = f"Boot(fit, {given})"
    return _of_a_fit(f"Boot, {name}", make, "y ~ .", family, call, call)


def _by_group(name, make, formula):
    code = {"lmfit_r": f"coef(lmList('{formula}', d))", "R": f"coef(nlme::lmList({formula}, d))"}
    return Workload(f"lmList, {name}", make, code)


def _subsets(rows, width, shape=None):
    given = f"d, nvmax={width}"
    code = {"lmfit_r": f"regsubsets('y ~ .', {given})", "R": f"leaps::regsubsets(y ~ ., {given})"}
    name = f"regsubsets, {width} {'correlated ' * bool(shape)}predictors, {rows:,} rows"
    return Workload(name, table(rows, width, shape=shape), code)


_OWN_LOOP = Workload(
    "500 rounds of rnorm, lm and coef, 40 rows",
    table(40, 1),
    {
        "lmfit_r": "for _ in range(500): y = 1 + 2 * x + rnorm(40); coef(lm('y ~ x'))",
        "R": "for (i in 1:500) { y <- 1 + 2 * x + rnorm(40); coef(lm(y ~ x)) }",
    },
    {"lmfit_r": "x = rnorm(40)", "R": "x <- rnorm(40)"},
)

GROUPS = {
    "resampling": [
        _OWN_LOOP,
        _cv("leave one out, gaussian, 300 rows", table(300, 3), "gaussian"),
        _cv("leave one out, gaussian, 1,000 rows, a factor", table(1000, 8, [6]), "gaussian"),
        _cv("leave one out, poly, 392 rows", table(392, 1), "gaussian", "y ~ poly(x1, 5)"),
        _cv("leave one out, ns, 200 rows", table(200, 1), "gaussian", "y ~ splines::ns(x1, 4)"),
        _cv("leave one out, logistic, 300 rows", table(300, 3, shape=binary), "binomial"),
        _cv("leave one out, logistic, 800 rows", table(800, 6, [4], shape=binary), "binomial"),
        _cv("leave one out, Poisson, 100 rows", table(100, 2, shape=_counts), "poisson"),
        _cv(
            "10 folds, logistic, 10,000 rows",
            table(10_000, 5, shape=binary),
            "binomial",
            folds=", K=10",
        ),
        _boot("999 of 300 rows", table(300, 3)),
        _boot("999 of 50 rows", table(50, 1)),
        _boot("999 of 2,000 rows, a factor", table(2000, 8, [6])),
        _boot("999 of 300 residuals", table(300, 3), given="R=999, method='residual'"),
        _boot("999 of 300 rows, logistic", table(300, 3, shape=binary), "binomial"),
        _boot("999 of 300 rows, own function", table(300, 3), given="f=sigma, R=999"),
        _by_group("3,000 groups, 90,000 rows", table(90_000, 3, [3000]), "y ~ x1 + x2 + x3 | f1"),
        _by_group(
            "1,000 uneven groups, 50,000 rows",
            table(50_000, 2, shape=_uneven_groups),
            "y ~ x1 * x2 | g",
        ),
        _by_group(
            "50 groups, 100,000 rows, a factor", table(100_000, 2, [50, 4]), "y ~ x1 + x2 + f2 | f1"
        ),
        _by_group("27 groups, 300 rows", table(300, 1, [27]), "y ~ x1 | f1"),
        _of_a_fit(
            "simulate, 1,000 of 300 rows", table(300, 3), "y ~ .", "", *["simulate(fit, 1000)"] * 2
        ),
        _subsets(50_000, 28),
        _subsets(50_000, 28, _correlated),
        _subsets(400, 22),
        _subsets(400, 22, _correlated),
    ]
}
