"""The classical tests, on a course's data and on a million rows. Nothing is printed."""

import re

from workloads import Workload, table

_SETUP = {
    "lmfit_r": """
y, x1, f1, f2, f3, f4 = (d[name] for name in ('y', 'x1', 'f1', 'f2', 'f3', 'f4'))
p = (y.abs() / y.abs().max()).to_numpy()
m = d[['y', 'x1', 'x2']].to_numpy()[:100_000]
u, v = y[:10_000], x1[:10_000]
a, b = f2[:100], f3[:100]
n = len(d); k = n * 0.45
""",
    "R": """
y <- d$y; x1 <- d$x1; f1 <- d$f1; f2 <- d$f2; f3 <- d$f3; f4 <- d$f4
p <- abs(y) / max(abs(y))
m <- head(as.matrix(d[c('y', 'x1', 'x2')]), 1e5)
u <- head(y, 1e4); v <- head(x1, 1e4)
a <- head(f2, 100); b <- head(f3, 100)
n <- nrow(d); k <- n * 0.45
""",
}
_CALLS = [
    "t_test(y, x1)",
    "t_test('y ~ f1', data=d)",
    "var_test('y ~ f1', data=d)",
    "cor_test(y, x1)",
    "cor_test(y, x1, method='spearman')",
    "cor_test(u, v, method='kendall')",
    "wilcox_test(y)",
    "wilcox_test('y ~ f1', data=d)",
    "wilcox_test(u, v, conf_int=True)",
    "kruskal_test('y ~ f2', data=d)",
    "friedman_test(m)",
    "oneway_test('y ~ f2', data=d)",
    "bartlett_test('y ~ f2', data=d)",
    "fligner_test('y ~ f2', data=d)",
    "leveneTest('y ~ f2', data=d)",
    "chisq_test(f1, f2)",
    "fisher_test(f1, f4)",
    "mcnemar_test(f1, f4)",
    "binom_test(k, n)",
    "ks_test(y, x1)",
    "ks_test(y, 'pnorm')",
    "pairwise_t_test(y, f2)",
    "pairwise_wilcox_test(y, f3)",
    "p_adjust(p, 'BH')",
]
# These take no longer on more rows.
_SMALL_ONLY = [
    "fisher_test(a, b)",
    "prop_test(k, n)",
    "power_t_test(delta=0.5, power=0.9)",
    "power_prop_test(p1=0.5, p2=0.75, power=0.9)",
]


def _in_r(call):
    return re.sub(r"'(.* ~ .*)'", r"\1", call).replace("_", ".").replace("True", "TRUE")


def _as_code(call):
    return "`" + call.replace("'", '"') + "`"


def _workloads(calls, rows, label):
    make = table(rows, 2, [2, 5, 3, 2])
    return [
        Workload(_as_code(call), make, {"lmfit_r": call, "R": _in_r(call)}, _SETUP, size=label)
        for call in calls
    ]


GROUPS = {
    "tests": [
        *_workloads(_CALLS + _SMALL_ONLY, 40, "40 rows"),
        *_workloads(_CALLS, 10**6, "1e6 rows"),
    ]
}
