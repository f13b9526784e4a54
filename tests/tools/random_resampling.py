"""Compare cross-validation, the bootstrap, simulation and `lmList` with live R on random problems.

cd tests && python -m tools.random_resampling 300 [cv_glm boot Boot simulate lmList]
"""

import sys
import tempfile

import numpy as np
import pandas as pd

from tools.cases import agree, run_python, run_r

_TERMS = [
    "z", "z", "log(u)", "f", "f", "x:z", "f:z", "I(x^2)", "poly(u, 2)", "scale(z)", "ns(u, 3)",
    "factor(k)", "I(z > 0)", "year", "offset(u / 9)", "I(2 * x)", "scale(u):f", "rare",
]  # fmt: skip
_RESPONSES = [
    ("y", "gaussian"), ("y", "gaussian"), ("b", "binomial"), ("b", 'binomial(link = "probit")'),
    ("cbind(n, k)", "binomial"), ("n", "poisson"), ("p", 'Gamma(link = "log")'),
]  # fmt: skip


def table(rng, rows):
    x, z, u = rng.normal(size=rows), rng.normal(size=rows), rng.uniform(1, 9, rows)
    d = pd.DataFrame({"x": x, "z": z, "u": u, "year": rng.integers(1990, 2020, rows)})
    d["f"], d["k"] = rng.choice(list("abc"), rows), rng.choice([1, 2, 3], rows, p=[0.1, 0.5, 0.4])
    d["y"] = (3 + x + rng.normal(size=rows)) * 10.0 ** rng.integers(-2, 4)
    d["b"], d["n"] = (rng.logistic(size=rows) < x / 2) + 0, rng.poisson(np.exp(1 + x / 3))
    d["p"], d["w"] = rng.gamma(4, np.exp(x / 3)) + 0.01, rng.integers(1, 4, rows)
    d["rare"] = np.arange(rows) < rng.integers(1, 4)
    d["rare"] *= 1.0
    d["g"] = rng.integers(rng.integers(2, 9), size=rows)
    return d.round(6)


def right_side(rng, without=()):
    terms = [x for x in rng.choice(_TERMS, rng.integers(3), replace=False) if x not in without]
    return " + ".join(["x", *terms]) + " - 1" * (rng.random() < 0.08)


def model(rng, linear=False, always_glm=False):
    """The same fit in R and in Python."""
    response, family = _RESPONSES[0 if linear else rng.integers(len(_RESPONSES))]
    # Separation, and aliasing at glm's tolerance of 1e-11, leave R's digits to rounding.
    unstable = () if family == "gaussian" else ("rare", "factor(k)", "I(2 * x)")
    formula, weighted = f"{response} ~ {right_side(rng, unstable)}", rng.random() < 0.25
    call = "lm({}" if family == "gaussian" and not always_glm else f"glm({{}}, {family}"
    r = f"fit <- {call.format(formula)}, data = d{', weights = w' * weighted})\n"
    weights = ", weights='w'" * weighted
    return r, f"fit = {call.format(repr(formula))}, data=d{weights})\n"


def cv_glm(rng):
    r, python = model(rng, always_glm=True)
    folds = f", K = {rng.integers(2, 12)}" * (rng.random() < 0.65)
    costed = rng.random() < 0.3
    r += f"num(boot::cv.glm(d, fit{', function(y, p) mean(abs(y - p))' * costed}{folds})$delta)\n"
    python += f"num(cv_glm(d, fit{', lambda y, p: np.mean(abs(y - p))' * costed}{folds}).delta)\n"
    return r + "num(runif(1))\n", python + "num(runif(1))\n"


def boot(rng):
    statistics = [
        ("mean(d$y[i])", "d.y.iloc[i].mean()"),
        ("c(mean(d$p[i]), var(d$p[i]) / length(i))",
         "[d.p.iloc[i].mean(), d.p.iloc[i].var() / len(i)]"),
        ("cor(d$x[i], d$y[i])", "np.corrcoef(d.x.iloc[i], d.y.iloc[i])[0, 1]"),
        ("sd(d$y[i]) / mean(d$p[i])", "d.y.iloc[i].std() / d.p.iloc[i].mean()"),
    ]  # fmt: skip
    ours = statistics[rng.integers(len(statistics))]
    rest = f"R = {rng.choice([30, 99, 200])}" + ", strata = d$k" * (rng.random() < 0.3)
    kinds = rng.choice(["norm", "basic", "perc", "bca"], rng.integers(1, 5), replace=False)
    asked = ", conf = [0.9, 0.95]" * (rng.random() < 0.3)
    asked += f", type = {kinds.tolist()}" * (rng.random() < 0.7)
    shown = f"print(b)\nprint(boot_ci(b{asked}))\nprint(summary(b))\n"
    r = f"library(boot); s <- function(d, i) {ours[0]}\nb <- boot(d, s, {rest})\n"
    r += shown.replace("_", ".").replace("[", "c(").replace("]", ")")
    return r, f"s = lambda d, i: {ours[1]}\nb = boot(d, s, {rest.replace('$', '.')})\n{shown}"


def Boot(rng):
    residual = rng.random() < 0.3
    r, python = model(rng, linear=residual)
    given = f"R = {rng.choice([40, 150])}" + ', method = "residual"' * residual
    given += ", f = deviance" * (rng.random() < 0.15)
    kind = rng.choice(["bca", "norm", "basic", "perc"])
    shown = f'print(summary(b))\nprint(confint(b, type = "{kind}"))\n'
    return f"{r}b <- Boot(fit, {given})\n{shown}", f"{python}b = Boot(fit, {given})\n{shown}"


def simulate(rng):
    r, python = model(rng, always_glm=rng.random() < 0.5)
    if rng.random() < 0.25 and "weights" not in r and "cbind" not in r:
        r = "d$x[3] <- NA\n" + r.replace("data = d", "data = d, na.action = na.exclude")
        python = "d.loc[2, 'x'] = np.nan\n" + python.replace("=d", "=d, na_action='na.exclude'")
    shown = f"num(simulate(fit, {rng.integers(1, 4)}{', seed = 7' * (rng.random() < 0.5)}))\n"
    return f"{r}{shown}num(runif(1))\n", f"{python}{shown}num(runif(1))\n"


def lmList(rng):
    formula = f"y ~ {right_side(rng)} | {rng.choice(['g', 'g', 'f', 'k/b'])}"
    subset, pool = rng.random() < 0.2, rng.random() < 0.8
    shown = "print(fits)\nnum(coef(fits))\nprint(summary(fits))\n"
    r = f"fits <- nlme::lmList({formula}, d{', subset = u > 2' * subset}, pool = {pool + 0} > 0)\n"
    rows = ", subset='u > 2'" * subset
    ours = f"fits = lmList('{formula}', d{rows}, pool={pool})\n"
    return r + shown, ours + shown


SUITES = {suite.__name__: suite for suite in (cv_glm, boot, Boot, simulate, lmList)}


def compare(name, count):
    rng, problems = np.random.default_rng(count), []
    with tempfile.TemporaryDirectory() as folder:
        for number in range(count):
            path = f"{folder}/{number}.csv"
            table(rng, rng.integers(45, 120)).to_csv(path, index=False)
            r, python = SUITES[name](rng)
            r = f'd <- read.csv("{path}"); set.seed({number})\n{r}'
            problems.append((r, f'd = pd.read_csv("{path}"); set_seed({number})\n{python}'))
        same = refused = 0
        for (_, python), expected in zip(problems, run_r([r for r, _ in problems])):
            found = run_python(python, folder)
            if agree(expected, found):
                same, refused = same + 1, refused + found.startswith("Error:")
                continue
            pairs = zip([*expected.splitlines(), ""], [*found.splitlines(), ""])
            first = next((pair for pair in pairs if pair[0] != pair[1]), ("", ""))
            print(python.partition("\n")[2].partition("print")[0], end="")
            print(f"  R:    {first[0][:200]!r}\n  ours: {first[1][:200]!r}")
    print(f"{name}: {same} of {count} are the same ({refused} of them refused by both)")


if __name__ == "__main__":
    for suite in sys.argv[2:] or SUITES:
        compare(suite, int(sys.argv[1]))
