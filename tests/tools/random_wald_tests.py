"""Compare the tests of lmtest, `NeweyWest`, the delta method and `vcov=` with live R.

cd tests && python -m tools.random_wald_tests 300
"""

import difflib
import sys
import tempfile
from collections import Counter

import numpy as np
import pandas as pd
from scipy import signal, special

from tools.cases import agree, run_python, run_r

PREDICTORS = ["x", "x + z", "x + z + g", "x * g + z", "0 + x + z", "x * z", "x + log(t) + g"]
FAMILIES = {"y": "gaussian", "count": "poisson", "event": "binomial"}


def write_data(rng, path):
    """A series with autocorrelated errors, and a response of each kind."""
    rows = int(rng.integers(40, 700))
    persistence = [1, -rng.uniform(-0.3, 0.8)]
    d = pd.DataFrame({"x": signal.lfilter([1], persistence, rng.normal(size=rows))})
    d["z"] = rng.normal(3, 2, rows)
    d["g"] = rng.choice(list("abc"), rows)
    d["t"] = rng.uniform(0.5, 2, rows)
    d["w"] = rng.integers(1, 4, rows)
    d["id"] = rng.integers(15, size=rows)
    d["y"] = 1 + 0.3 * d["x"] + signal.lfilter([1], persistence, rng.normal(size=rows))
    d["count"] = rng.poisson(np.exp(d["y"] / 4))
    d["event"] = rng.binomial(1, special.expit(d["y"] / 2 - 0.5))
    if rng.random() < 0.3:
        d.loc[rng.integers(rows, size=4), "x"] = np.nan
    d.round(5).to_csv(path, index=False)


def model(rng, responses=("y", "count", "event"), may_weight=True):
    """R's code and ours for a fit."""
    response = rng.choice(responses)
    formula = f"{response} ~ {rng.choice(PREDICTORS)}"
    function, family = ("lm", "") if response == "y" else ("glm", f"{FAMILIES[response]}, ")
    r, python = f"{function}({formula}, {family}d", f"{function}({formula!r}, {family}d"
    if may_weight and rng.random() < 0.25:
        r, python = r + ", weights = w", python + ", weights='w'"
    return f"fit <- {r})\n", f"fit = {python})\n"


def call(rng, function, options, first="fit"):
    """R's code and ours for a call with some of the options, each given in both languages."""
    chosen = [option for option in options if rng.random() < 0.4]
    r = ", ".join([first, *(r for r, _ in chosen)])
    python = ", ".join([first, *(python for _, python in chosen)])
    return f"{function}({r})", f"{function.replace('.', '_')}({python})"


def newey_west(rng):
    lag = rng.choice([0, 1, 5, 30])
    order = rng.choice([0, 0, 2])
    options = [
        (f"lag = {lag}", f"lag={lag}"),
        (f"prewhite = {order}", f"prewhite={order}"),
        ("adjust = TRUE", "adjust=True"),
        ("order.by = d$t[!is.na(d$x)]", "order_by='~t'"),
    ]
    return model(rng), call(rng, "NeweyWest", options)


def breusch_godfrey(rng):
    order = rng.integers(2, 6)
    options = [
        (f"order = {order}", f"order={order}"),
        ("type = 'F'", "type='F'"),
        ("fill = NA", "fill=None"),
        ("order.by = d$t[!is.na(d$x)]", "order_by='~t'"),
    ]
    return model(rng, ["y"], may_weight=False), call(rng, "bgtest", options)


def reset(rng):
    kind = rng.choice(["regressor", "princomp"])
    power = [("power = 2", "power=2"), ("power = 3", "power=3"), ("power = 2:4", "power=[2, 3, 4]")]
    options = [(f"type = '{kind}'", f"type='{kind}'"), power[rng.integers(3)]]
    return model(rng, ["y"], may_weight=False), call(rng, "resettest", options)


def dispersion(rng):
    power = rng.choice([1, 2, 1.5])
    side = rng.choice(["less", "two.sided"])
    options = [(f"trafo = {power}", f"trafo={power}"), (f"alternative = '{side}'",) * 2]
    return model(rng, ["count"], may_weight=False), call(rng, "dispersiontest", options)


def likelihood_ratio(rng):
    return model(rng), call(rng, "lrtest", [(". ~ . + t", "'. ~ . + t'")])


def wald(rng):
    options = [
        (". ~ . + t + I(t^2)", "'. ~ . + t + I(t^2)'"),
        ("vcov = vcovHC", "vcov='HC3'"),
        ("test = 'Chisq'", "test='Chisq'"),
    ]
    return model(rng), call(rng, "waldtest", options)


def delta_method(rng):
    expression = rng.choice(["exp(x)", "1/x", "x^2 * 100", "sqrt(x^2 + 1)/x", "pnorm(x) - x"])
    options = [("vcov. = vcovHC", "vcov=vcovHC"), ("level = 0.9", "level=0.9"), ("rhs = 1",) * 2]
    return model(rng), call(rng, "deltaMethod", options, f"fit, '{expression}'")


def dose(rng):
    return model(rng, ["event"]), call(rng, "dose.p", [("p = c(0.1, 0.25)", "p=[0.1, 0.25]")])


def given_covariance(rng):
    """R has no such argument, so lmtest supplies the numbers."""
    covariances = [
        ("vcovHC(fit, 'HC1')", "'HC1'"),
        ("vcovCL(fit, ~id)", "'~id'"),
        ("NeweyWest(fit)", "NeweyWest"),
    ]
    r, python = covariances[rng.integers(3)]
    return model(rng), (
        f"num(cbind(coeftest(fit, {r})[, , drop = FALSE], coefci(fit, vcov. = {r})))",
        f"num(np.c_[coef(summary(fit, vcov={python})), confint(fit, vcov={python})])",
    )


def wide_subsets(rng):
    rows = rng.integers(8, 14)
    columns = "poly(t, 4) + x + z + w + id + sin(z) + cos(z) + sin(t * 9) + x:z + x:t + z:t"
    search = f"y ~ {columns}", f"head(na.omit(d), {rows})", f"head(d.dropna(), {rows})"
    options = f"method = 'forward', nvmax = {rng.integers(1, 6)}"
    return (
        f"s <- summary(regsubsets({search[0]}, {search[1]}, {options}))\n",
        f"s = summary(regsubsets({search[0]!r}, {search[2]}, {options}))\n",
    ), ("num(cbind(s$rss, s$bic, s$adjr2, s$which))", "num(np.c_[s.rss, s.bic, s.adjr2, s.which])")


CHECKS = [
    newey_west,
    breusch_godfrey,
    reset,
    dispersion,
    likelihood_ratio,
    wald,
    delta_method,
    dose,
    given_covariance,
    wide_subsets,
]


def problem(check, rng, path):
    """R's code and ours for one check, on data that are written to `path`."""
    write_data(rng, path)
    (r_fit, python_fit), (r, python) = check(rng)
    if not python.startswith("num("):
        python = f"print({python})"
    return (
        f'library(leaps)\nd <- read.csv("{path}", stringsAsFactors = TRUE)\n{r_fit}{r}\n',
        f'd = pd.read_csv("{path}")\n{python_fit}{python}\n',
    )


def main(count):
    rng = np.random.default_rng(count)
    checks = [CHECKS[number % len(CHECKS)] for number in range(count)]
    agreed = Counter()
    with tempfile.TemporaryDirectory() as folder:
        problems = [problem(check, rng, f"{folder}/{at}.csv") for at, check in enumerate(checks)]
        answers = run_r([r for r, _ in problems])
        for check, (_, python), expected in zip(checks, problems, answers):
            found = run_python(python, folder)
            if agree(expected, found) and not expected.startswith("Error"):
                agreed[check] += 1
            else:
                lines = difflib.unified_diff(expected.split("\n"), found.split("\n"), n=0)
                print(python, *lines, sep="\n")
    for check, tried in Counter(checks).items():
        print(f"{check.__name__}: {agreed[check]} of {tried} agree")


if __name__ == "__main__":
    main(int(sys.argv[1]))
