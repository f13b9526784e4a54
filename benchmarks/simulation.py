"""The loops of a simulation lecture, the d, p and q functions, and Monte Carlo p-values."""

import tomllib
from pathlib import Path

from workloads import Workload, table

_DATA = table(60, 1)


def _row(name, ours, theirs=None):
    return Workload(name, _DATA, {"lmfit_r": ours, "R": theirs or ours})


def _repeated(name, ours, theirs=None):
    """2,000 rounds of an expression."""
    return _row(
        f"2,000 rounds of {name}",
        f"replicate(2000, lambda: {ours})",
        f"replicate(2000, {theirs or ours})",
    )


def _at_new_points(call):
    """A function at 2,000 values of `p`, one at a time, none of which is asked for twice."""
    return _row(
        f"{call}, 2,000 times",
        f"for p in runif(2000).tolist(): {call}",
        f"for (p in runif(2000)) {call}",
    )


def _simulated(test, name, counts, rows):
    values = ", ".join(map(str, counts))
    matrix = [counts[row::rows] for row in range(rows)]
    return _row(
        f"{test}_test, simulated, {name}",
        f"{test}_test({matrix}, simulate_p_value=True)",
        f"{test}.test(matrix(c({values}), {rows}), simulate.p.value=TRUE)",
    )


_COVERAGE = _row(
    "2,000 t intervals, from rnorm, qt, sd and mean",
    "for _ in range(2000): x = rnorm(25, 5, 2); abs(mean(x) - 5) < qt(0.975, 24) * sd(x) / 5",
    "for (i in 1:2000) { x <- rnorm(25, 5, 2); abs(mean(x) - 5) < qt(0.975, 24) * sd(x) / 5 }",
)
_MEDIANS = _row(
    "2,000 medians of a resample of 60",
    "x = d.y.to_numpy(); replicate(2000, lambda: median(sample(x, replace=True)))",
    "x <- d$y; replicate(2000, median(sample(x, replace=TRUE)))",
)
_POWER = _row(
    "the power of t_test, 1,000 rounds",
    "replicate(1000, lambda: t_test(rnorm(18), rnorm(22, 0.6)).p_value < 0.05)",
    "replicate(1000, t.test(rnorm(18), rnorm(22, 0.6))$p.value < 0.05)",
)
_SLOPE_TESTS = _row(
    "300 rounds of data_frame, lm and coef(summary())",
    "for _ in range(300):\n"
    "    x = runif(35); sim = data_frame(x=x, y=2 + 3 * x + rnorm(35))\n"
    "    coef(summary(lm('y ~ x', sim))).loc['x', 'Pr(>|t|)']",
    "for (i in 1:300) { x <- runif(35); sim <- data.frame(x = x, y = 2 + 3 * x + rnorm(35));"
    "coef(summary(lm(y ~ x, sim)))['x', 'Pr(>|t|)'] }",
)
_SLOPES = _row(
    "300 rounds of rnorm, lm and coef, two predictors",
    "for _ in range(300):\n"
    "    u = rnorm(80); v = rnorm(80); z = 1 + u - 2 * v + rnorm(80, 0, 3)\n"
    "    coef(lm('z ~ u + v'))['v']",
    "for (i in 1:300) { u <- rnorm(80); v <- rnorm(80); z <- 1 + u - 2 * v + rnorm(80, 0, 3);"
    "coef(lm(z ~ u + v))['v'] }",
)
_GATHERED_SLOPES = _row(
    "300 replicates of a function that returns coef(lm())",
    "def one_fit():\n"
    "    x = runif(45, 0, 10); y = 3 + x / 2 + rnorm(45, sd=2)\n"
    "    return coef(lm('y ~ x'))\n"
    "replicate(300, one_fit)",
    "one_fit <- function() { x <- runif(45, 0, 10); y <- 3 + x / 2 + rnorm(45, sd = 2);"
    "coef(lm(y ~ x)) }; replicate(300, one_fit())",
)
_BOOTSTRAPS = [
    _row(
        "boot of the user's mean of an array, 1,000 resamples",
        "boot(d.y.to_numpy(), lambda x, i: mean(x[i]), 1000)",
        "boot::boot(d$y, function(x, i) mean(x[i]), 1000)",
    ),
    _row(
        "boot of the user's mean of a column, 1,000 resamples",
        "boot(d.y, lambda x, i: mean(x.iloc[i]), 1000)",
        "boot::boot(d$y, function(x, i) mean(x[i]), 1000)",
    ),
    _row(
        "boot of coef(lm()) on d.iloc[i], 300 resamples",
        "boot(d, lambda d, i: coef(lm('y ~ x1', d.iloc[i])), 300)",
        "boot::boot(d, function(d, i) coef(lm(y ~ x1, d[i, ])), 300)",
    ),
    _row(
        "boot of coef(lm()) with subset=i, 300 resamples",
        "boot(d, lambda d, i: coef(lm('y ~ x1', d, subset=i)), 300)",
        "boot::boot(d, function(d, i) coef(lm(y ~ x1, d, subset = i)), 300)",
    ),
]
_FILLING = _row(
    "filling and then summing an array of 10,000, one by one",
    "a = rep(0.0, 10000)\nfor i in range(10000): a[i] = i\n"
    "total = 0\nfor value in a: total += value",
    "a <- rep(0, 10000); for (i in 1:10000) a[i] <- i; total <- 0; for (v in a) total <- total + v",
)


def _with_integer_outcome(d, rng):
    d["b"] = rng.integers(2, size=len(d))


_CROSS_TABLE = Workload(
    "table of a factor and a 0/1 integer column, 600,000 rows",
    table(600_000, 1, [4], shape=_with_integer_outcome),
    {"lmfit_r": "table(d.f1, d.b)", "R": "table(d$f1, d$b)"},
    {"R": "d$b <- as.integer(d$b)"},
)
_THREE_BY_FOUR = [31, 12, 20, 25, 17, 9, 14, 22, 30, 8, 19, 11]
_RARE_AT_THE_END = [14, 9, 4, 1, 1, 8, 7, 2, 1, 0, 5, 2, 1, 0, 1, 2, 0, 1, 0, 0, 0, 1, 0, 0, 0]


def _lecture_loops():
    """The loops of lecture_loops.toml. Each makes its own data, and that is timed too."""
    text = Path(__file__).with_name("lecture_loops.toml").read_text()
    return [
        Workload(
            f"{loop['section']}: {loop['name']}",
            _DATA,
            {"lmfit_r": loop["lmfit_r"], "R": loop["R"]},
            setup={"lmfit_r": "import numpy as np"},
            section=loop["section"],
        )
        for loop in tomllib.loads(text)["loops"]
    ]


GROUPS = {
    "lecture_loops": _lecture_loops(),
    "simulation": [
        _repeated("mean(rexp(20))", "mean(rexp(20))"),
        _repeated("var(rgamma(15, 3))", "var(rgamma(15, 3))"),
        _repeated("mean(rpois(30, 4))", "mean(rpois(30, 4))"),
        _repeated("two kinds of draw", "mean(rexp(12)) - mean(rnorm(12, 1))"),
        _repeated("mean(rnorm(30) > 1)", "mean(rnorm(30) > 1)"),
        _repeated(
            "20 tosses of a biased coin",
            "sample([0, 1], 20, True, prob=[0.3, 0.7])",
            "sample(c(0, 1), 20, TRUE, prob=c(0.3, 0.7))",
        ),
        _repeated("the limits of t_test", "t_test(rexp(15)).conf_int", "t.test(rexp(15))$conf.int"),
        _COVERAGE,
        _MEDIANS,
        *_BOOTSTRAPS,
        _POWER,
        _SLOPE_TESTS,
        _SLOPES,
        _GATHERED_SLOPES,
        _FILLING,
        _at_new_points("dnorm(p, 1, 2)"),
        _at_new_points("pt(p, 24)"),
        _at_new_points("qt(p, 24)"),
        _at_new_points("pchisq(p, 3)"),
        _at_new_points("dbinom(7, 20, p)"),
        _row("rexp, 1e6 values", "rexp(1000000)"),
        _row("rgamma, 1e6 values of shape 2.5", "rgamma(1000000, 2.5)"),
        _row("rgamma, 1e6 values of shape 0.4", "rgamma(1000000, 0.4)"),
        _row("rt, 100,000 values on 5 df", "rt(100000, 5)"),
        _row("rbeta, 100,000 values", "rbeta(100000, 2, 3)"),
        _row("rnbinom, 100,000 values", "rnbinom(100000, 3, 0.4)"),
        _simulated("chisq", "2 by 2", [12, 5, 7, 9], 2),
        _simulated("chisq", "3 by 4", _THREE_BY_FOUR, 3),
        _simulated("fisher", "3 by 4", _THREE_BY_FOUR, 3),
        _simulated("fisher", "sparse 4 by 4", [3, 1, 0, 2, 1, 4, 2, 0, 0, 1, 0, 1, 1, 0, 1, 0], 4),
        _simulated("fisher", "5 by 5 whose last rows and columns are rare", _RARE_AT_THE_END, 5),
        _CROSS_TABLE,
    ],
}
