"""Curves, smooths, ridge regression and principal components."""

import numpy as np
from workloads import Workload, numbers, table


def _growth(d, rng):
    d["x1"] = rng.uniform(0, 20, len(d))
    d["y"] = 50 / (1 + np.exp((9 - d["x1"]) / 2.5)) + 2 * rng.normal(size=len(d))


def _nls(rows):
    make, curve = table(rows, 1, shape=_growth), "y ~ a/(1 + exp((m - x1)/s))"
    return [
        Workload(
            f"nls, a logistic curve, {rows:,} rows",
            make,
            {
                "lmfit_r": f"coef(summary(nls('{curve}', d, dict(a=40, m=7, s=2))))",
                "R": f"coef(summary(nls({curve}, d, list(a = 40, m = 7, s = 2))))",
            },
        ),
        Workload(
            f"nls, self-starting, {rows:,} rows",
            make,
            {
                "lmfit_r": "coef(summary(nls('y ~ SSlogis(x1, a, m, s)', d)))",
                "R": "coef(summary(nls(y ~ SSlogis(x1, a, m, s), d)))",
            },
        ),
        Workload(
            f"nls, profile confint, {rows:,} rows",
            make,
            {"lmfit_r": "confint(fit)", "R": "confint(fit)"},
            {
                "lmfit_r": f"fit = nls('{curve}', d, dict(a=40, m=7, s=2))",
                "R": f"fit <- nls({curve}, d, list(a = 40, m = 7, s = 2))",
            },
        ),
    ]


def _loess(rows):
    make = table(rows, 1, shape=_growth)
    return [
        Workload(
            f"loess, {what}, {rows:,} rows",
            make,
            {"lmfit_r": f"{verb}(loess('y ~ x1', d))", "R": f"{r_verb}(loess(y ~ x1, d))"},
        )
        for what, verb, r_verb in (("fitted", "fitted", "fitted"), ("printed", "str", "print"))
    ]


def _many_columns(rows, columns):
    make, formula = table(rows, columns), f"y ~ {numbers(columns)}"
    return [
        Workload(
            f"lm_ridge, 50 penalties, {rows:,} rows by {columns}",
            make,
            {
                "lmfit_r": f"coef(lm_ridge('{formula}', d, lambda_=range(50)))",
                "R": f"coef(lm.ridge({formula}, d, lambda = 0:49))",
            },
        ),
        Workload(
            f"prcomp with scores, {rows:,} rows by {columns + 1}",
            make,
            {"lmfit_r": "prcomp(d, scale=True).x", "R": "prcomp(d, scale. = TRUE)$x"},
        ),
    ]


GROUPS = {
    "curves": [
        *_nls(40),
        *_nls(100_000),
        *_loess(100),
        *_loess(10_000),
        *_many_columns(60, 6),
        *_many_columns(200_000, 20),
    ]
}
