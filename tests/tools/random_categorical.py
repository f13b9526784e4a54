"""Compare `polr` and `multinom` with live R on random problems.

cd tests && python -m tools.random_categorical polr 200

R's optimiser is told to go on much longer than usual, since it otherwise stops in the fourth digit.
"""

import sys
import tempfile
from collections import Counter

import numpy as np
import pandas as pd

from tools.cases import run_python, run_r

FORMULAS = ["x", "x + z + g", "x * g", "g + poly(u, 2)", "x + z + I(x - z)", "x + g + offset(u)"]
METHODS = ["logistic", "logistic", "probit", "loglog", "cloglog", "cauchit"]
TOLERANCE = 2e-3


def _data(rng):
    count, categories = rng.integers(120, 400), rng.integers(3, 6)
    d = pd.DataFrame({name: rng.normal(size=count) for name in "xz"})
    d["u"] = rng.uniform(-0.5, 0.5, count)
    d["g"] = rng.choice(list("abc"), count)
    d["w"] = rng.integers(0, 5, count) if rng.random() < 0.5 else rng.uniform(0.3, 3, count)
    hidden = d[["x", "z", "u"]] @ rng.normal(size=3) / 2 + (d["g"] == "b") / 2
    d["y"] = pd.qcut(hidden + rng.logistic(size=count), categories, labels=False) + 1.0
    if rng.random() < 0.3:
        for name in ("x", "y"):
            d.loc[rng.integers(count), name] = np.nan
    return d


def _arguments(rng):
    """Some of the arguments that the models share, in R and in Python."""
    chosen = [pair for pair in (("weights", "w"), ("subset", "z > -1.5")) if rng.random() < 0.4]
    in_r = "".join(f", {name} = {value}" for name, value in chosen)
    return in_r, "".join(f', {name}="{value}"' for name, value in chosen)


def _shown(pairs):
    """Code in each language that prints the same numbers."""
    in_r = "".join(f'cat(sprintf("%.9g", {code}), "")\n' for code, _ in pairs)
    return in_r, "".join(f"print(*np.ravel({code}, order='F'))\n" for _, code in pairs)


def polr_problem(rng, d):
    terms, method = rng.choice(FORMULAS), rng.choice(METHODS)
    r_arguments, arguments = _arguments(rng)
    pairs = [
        ("coef(summary(fit))[, 1:2]", "coef(summary(fit)).iloc[:, :2]"),
        ("c(AIC(fit), BIC(fit), df.residual(fit))", "[AIC(fit), BIC(fit), df_residual(fit)]"),
        ("fitted(fit)[1:5, ]", "fitted(fit).iloc[:5]"),
    ]
    if "I(" not in terms:  # R can't profile an aliased fit.
        pairs.append(("suppressMessages(confint(fit))", "confint(fit)"))
    if terms in FORMULAS[:3] and not d["x"].hasnans:  # R's `drop1` stops at a gap.
        # Not `Anova`, since car refits with the logistic link whatever the model's is.
        pairs.append(("drop1(fit)$AIC", "drop1(fit)['AIC']"))
    in_r, in_python = _shown(pairs)
    r_arguments += f', method = "{method}", Hess = TRUE, control = list(reltol = 1e-14)'
    return (
        f"fit <- MASS::polr(factor(y) ~ {terms}, d{r_arguments})\n{in_r}",
        f'fit = polr("factor(y) ~ {terms}", d{arguments}, method="{method}")\n{in_python}',
    )


def multinom_problem(rng, d):
    terms = rng.choice(FORMULAS)
    response = "y > 2" if "offset" in terms else "y"
    r_arguments, arguments = _arguments(rng)
    pairs = [
        ("c(AIC(fit), BIC(fit), fit$edf)", "[AIC(fit), BIC(fit), fit.edf]"),
        ("fitted(fit)[1:5, ]", "fitted(fit).iloc[:5]"),
        ("resid(fit)[1:5, ]", "resid(fit).iloc[:5]"),
    ]
    if "I(" not in terms:  # R spreads an effect over the aliased columns.
        pairs.append(("coef(fit)", "coef(fit)"))
    if "I(" not in terms and "offset" not in terms:  # R finds no covariance with an offset.
        pairs.append(("sqrt(diag(vcov(fit)))", "np.sqrt(np.diag(vcov(fit)))"))
    if terms in FORMULAS[:3]:
        test = "anova(fit, update(fit, ~ . + u))"
        pairs.append((f"{test}[, 2]", "anova(fit, update(fit, '~ . + u')).iloc[:, 0]"))
        pairs.append((f"{test}[, 3]", "anova(fit, update(fit, '~ . + u')).iloc[:, 1]"))
    in_r, in_python = _shown(pairs)
    r_arguments += ", trace = FALSE, reltol = 1e-14, maxit = 1000"
    if "offset" not in terms:
        r_arguments += ", Hess = TRUE"
    return (
        f"fit <- nnet::multinom(factor({response}) ~ {terms}, d{r_arguments})\n{in_r}",
        f'fit = multinom("factor({response}) ~ {terms}", d{arguments})\n{in_python}',
    )


PROBLEMS = {"polr": polr_problem, "multinom": multinom_problem}


def verdict(expected, found):
    if "Error" in found:
        return "different"
    if "Error" in expected:
        return f"only R fails: {expected.strip()}"
    theirs, ours = (
        np.array(text.replace("NA", "nan").split(), float) for text in (expected, found)
    )
    if theirs.shape != ours.shape:
        return "different"
    for tolerance in (1e-4, TOLERANCE):
        if np.allclose(ours, theirs, rtol=tolerance, atol=tolerance / 10, equal_nan=True):
            return f"within {tolerance:g}"
    return "different"


def main(model, count):
    rng = np.random.default_rng(count)
    verdicts = Counter()
    with tempfile.TemporaryDirectory() as folder:
        in_r, in_python = [], []
        for number in range(count):
            path = f"{folder}/{number}.csv"
            d = _data(rng)
            d.round(6).to_csv(path, index=False)
            r, python = PROBLEMS[model](rng, d)
            in_r.append(f'd <- read.csv("{path}")\n{r}')
            in_python.append(f'd = pd.read_csv("{path}"); d.index += 1\n{python}')
        for python, expected in zip(in_python, run_r(in_r)):
            found = run_python(python, folder)
            verdicts[verdict(expected, found)] += 1
            if verdict(expected, found) == "different":
                print(python, expected, found, sep="\n")
    print(model, dict(verdicts))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
