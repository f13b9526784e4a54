"""Curves, smooths, ridge regression, principal components, `rlm` and `ivreg`."""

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


def _with_outliers(d, rng):
    d["y"] += rng.standard_t(2, len(d))


def _instrumented(d, rng):
    d["x1"] += d["x5"] + d["x6"] / 2


def _rlm_and_ivreg(rows):
    formula, parts = f"y ~ {numbers(4)} + f1", "y ~ x1 + x2 + x3 + f1 | x5 + x6 + x2 + x3 + f1"
    return [
        Workload(
            f"rlm, {rows:,} rows",
            table(rows, 4, [4], shape=_with_outliers),
            {
                "lmfit_r": f"coef(summary(rlm('{formula}', d)))",
                "R": f"coef(summary(rlm({formula}, d)))",
                "statsmodels": f"smf.rlm('{formula}', d).fit().bse",
            },
        ),
        Workload(
            f"ivreg with diagnostics, {rows:,} rows",
            table(rows, 6, [4], shape=_instrumented),
            {
                "lmfit_r": f"summary(ivreg('{parts}', d), diagnostics=True).diagnostics",
                "R": f"summary(AER::ivreg({parts}, data = d), diagnostics = TRUE)$diagnostics",
                "fixest": "coeftable(feols(y ~ x2 + x3 + f1 | x1 ~ x5 + x6, d, vcov = 'iid'))",
            },
        ),
    ]


GROUPS = {
    "other_models": [
        *_rlm_and_ivreg(80),
        *_rlm_and_ivreg(200_000),
        *_nls(40),
        *_nls(100_000),
        *_loess(100),
        *_loess(10_000),
        *_many_columns(60, 6),
        *_many_columns(200_000, 20),
    ]
}
