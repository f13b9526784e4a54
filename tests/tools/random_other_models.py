"""Compare the models in `PROBLEMS` with live R on random problems.

cd tests && python -m tools.random_other_models nls 200
"""

import sys
import tempfile
from collections import Counter

import numpy as np
import pandas as pd

from tools.cases import agree, agree_roughly, run_python, run_r

# Each curve in R's words, in Python's, its true parameters, and any self-starting form.
CURVES = [
    ("a * x/(b + x)", lambda x, a, b: a * x / (b + x), (20, 2), "SSmicmen(x, a, b)"),
    ("a * exp(-b * x)", lambda x, a, b: a * np.exp(-b * x), (20, 0.3), None),
    ("a * x^b", lambda x, a, b: a * x**b, (5, 0.6), None),
    (
        "a/(1 + exp((b - x)/s))",
        lambda x, a, b, s: a / (1 + np.exp((b - x) / s)),
        (20, 5, 1),
        "SSlogis(x, a, b, s)",
    ),
    (
        "a + (b - a) * exp(-exp(s) * x)",
        lambda x, a, b, s: a + (b - a) * np.exp(-np.exp(s) * x),
        (20, 3, -0.8),
        "SSasymp(x, a, b, s)",
    ),
    (
        "a + (b - a)/(1 + exp((s - x)/u))",
        lambda x, a, b, s, u: a + (b - a) / (1 + np.exp((s - x) / u)),
        (25, 4, 5, 0.9),
        "SSfpl(x, a, b, s, u)",
    ),
    ("a * pnorm(x, b, s)", None, (20, 5, 2), None),
]


def _with_gaps(rng, d):
    if rng.random() < 0.3:
        for name in ("x", "y"):
            d.loc[rng.integers(len(d)), name] = np.nan
    return d


def _both(r, python):
    return "\n".join(r) + "\n", "\n".join(python) + "\n"


def nls_problem(rng):
    from scipy.special import ndtr

    words, curve, truth, self_starting = CURVES[rng.integers(len(CURVES))]
    curve = curve or (lambda x, a, b, s: a * ndtr((x - b) / s))
    truth = np.array(truth) * rng.uniform(0.8, 1.25, len(truth))
    x = rng.uniform(0.1, 10, rng.integers(15, 80))
    d = pd.DataFrame({"x": x, "w": rng.uniform(0.3, 3, len(x))})
    d["y"] = curve(x, *truth) + rng.normal(size=len(x)) * rng.uniform(0.1, 1)
    is_poor = rng.random() < 0.3
    start = (truth * np.exp(rng.normal(size=len(truth)) * (0.8 if is_poor else 0.15))).round(3)
    start = dict(zip("absu", start.tolist()))
    r = [f"start = list({', '.join(f'{name} = {value}' for name, value in start.items())})"]
    python = [f"start={start}"]
    if self_starting and rng.random() < 0.5:
        words, r, python = self_starting, [], []
    for argument, value in (("weights", "w"), ("subset", "w > 0.5")):
        if rng.random() < 0.3:
            r.append(f"{argument} = {value}")
            python.append(f'{argument}="{value}"')
    shown = ["num(coef(summary(fit))[, 1:2])", "num(AIC(fit))", "num(confint(fit))"]
    return _with_gaps(rng, d), *_both(
        [f"fit <- nls({', '.join([f'y ~ {words}', 'd', *r])})", *shown],
        [
            f'fit = nls("y ~ {words}", {", ".join(["d", *python])})',
            "num(coef(summary(fit)).iloc[:, :2])",
            *shown[1:],
        ],
    )


def _predictors(rng):
    count = rng.integers(25, 120)
    d = pd.DataFrame(rng.normal(size=(count, 4)) @ rng.normal(size=(4, 4)), columns=list("xzuv"))
    d *= 10.0 ** rng.integers(-1, 3, 4)
    d["y"] = np.sin(d["x"] / d["x"].std()) + d["z"] / d["z"].std() + rng.normal(size=count) / 2
    d["w"] = rng.uniform(0.3, 3, count)
    return d


def loess_problem(rng):
    formula = rng.choice(["y ~ x", "y ~ x", "y ~ x + z", "y ~ x * z + u"])
    options = [f"span={rng.choice([0.5, 0.75, 1])}", f"degree={rng.choice([1, 2])}"]
    options += [f'family="{rng.choice(["gaussian", "symmetric"], p=[0.7, 0.3])}"']
    if "symmetric" not in options[-1] and rng.random() < 0.3:
        options.append('surface="direct"')
    options = ", ".join(options)
    is_weighted = options.endswith('"gaussian"') and rng.random() < 0.3
    weights = ("weights = w, ", 'weights="w", ') if is_weighted else ("", "")
    return _with_gaps(rng, _predictors(rng)), *_both(
        [
            f"fit <- loess({formula}, d, {weights[0]}{options})",
            "summary(fit)\nnum(resid(fit))\npredict(fit, 1.2 * d[1:6, ], se = TRUE)",
        ],
        [
            f'fit = loess("{formula}", d, {weights[1]}{options})',
            "print(summary(fit))\nnum(resid(fit))",
            "print(predict(fit, 1.2 * d.iloc[:6], se=True))",
        ],
    )


def ridge_problem(rng):
    d = _predictors(rng).assign(g=lambda d: np.resize(list("abc"), len(d)))
    formula = rng.choice(["y ~ .", "y ~ x * z + g", "y ~ x + z + u - 1", "y ~ x + z + I(x + z)"])
    penalties = np.sort(rng.uniform(0.1, 30, rng.integers(1, 5))).round(2).tolist()
    chosen = [] if "I(" in formula else ["select(fit)"]  # With aliasing, R divides by noise.
    return _with_gaps(rng, d), *_both(
        [f"fit <- lm.ridge({formula}, d, lambda = c({str(penalties)[1:-1]}))", "fit", "fit$GCV"]
        + [f"invisible(MASS::{call})" for call in chosen],
        [f'fit = lm_ridge("{formula}", d, lambda_={penalties})', "print(fit)", "print(fit.GCV)"]
        + [f"print({call})" for call in chosen],
    )


def prcomp_problem(rng):
    d, scale = _predictors(rng), str(rng.random() < 0.5)
    source = ("d", "d")
    if rng.random() < 0.5:
        d, source = _with_gaps(rng, d), ("~ x + log(w) + y, d", '"~ x + log(w) + y", d')
    return d, *_both(
        [f"fit <- prcomp({source[0]}, scale. = {scale.upper()})", "fit\nsummary(fit)\nhead(fit$x)"],
        [
            f"fit = prcomp({source[1]}, scale={scale})",
            "print(fit)\nprint(summary(fit))\nprint(head(fit.x))",
        ],
    )


def _translated(lines):
    """Lines that are the same in both languages, but for Python's quotes and underscores."""
    in_r = [line.replace("'", "").replace("psi_", "psi.").replace("_est", ".est") for line in lines]
    in_r = [line.replace("True", "TRUE").replace(".w)", "$w)").replace("d.", "d$") for line in in_r]
    return _both(in_r, [lines[0], *(f"show({line})" for line in lines[1:])])


def rlm_problem(rng):
    d = _predictors(rng).assign(g=lambda d: np.resize(list("abc"), len(d)))
    d["y"] += rng.standard_t(1.5, len(d)) / 3
    formula = rng.choice(["y ~ x + z", "y ~ x * g", "y ~ z + u - 1", "y ~ x + offset(w)"])
    options = [f"'{formula}'", "d"]
    if rng.random() < 0.3:
        options.append("weights='w'")
    options.append(rng.choice(["psi=psi_huber", "k=2", "psi=psi_hampel", "psi=psi_bisquare"]))
    if rng.random() < 0.3:
        options.append('scale_est="Huber"')
    shown = ["fit", "summary(fit, correlation=True)", "sum(fit.w)", "confint(fit)", "Anova(fit)"]
    return _with_gaps(rng, d), *_translated([f"fit = rlm({', '.join(options)})", *shown])


def ivreg_problem(rng):
    d = _predictors(rng).assign(g=lambda d: np.resize(list("abc"), len(d)))
    d["firm"] = rng.integers(8, size=len(d))
    formulas = [
        "y ~ x | u",
        "y ~ x + g | u + v + g",
        "y ~ x + z + w | u + v + w + g",
        "y ~ x - 1 | u + v - 1",
        "y ~ x + g | . - x + u + v",
    ]
    formula = rng.choice(formulas)
    weights = ", weights='w'" if rng.random() < 0.3 else ""
    shown = ["fit", "summary(fit, diagnostics=True)", "confint(fit)", 'vcovHC(fit, type="HC1")']
    shown += ["summary(fit, vcov=vcovHC, diagnostics=True)", "vcovCL(fit, d.firm)"]
    return _with_gaps(rng, d), *_translated([f"fit = ivreg('{formula}', data=d{weights})", *shown])


def repeated_problem(rng):
    d = _predictors(rng)
    d[list("xzuv")] /= d[list("xzuv")].std()
    d["g"] = rng.choice(list("abc"), len(d))
    right = rng.choice(["g", "g + y", "g * w", "1"])
    weights = ", weights='w'" if rng.random() < 0.3 else ""
    within = f"idata=times, idesign='~ {rng.choice(['time', 'a * b'])}'"
    options = f"type={rng.integers(2, 4)}"
    unweighted_only = [
        "emmeans(fit, '~ rep.meas')",
        "mauchly_test(fit, X='~ 1')",
        "anova(fit, X='~ 1', test=\"Spherical\")",
    ]
    r, python = _translated(
        [
            f"fit = lm('cbind(x, z, u, v) ~ {right}', d{weights})",
            f"Anova(fit, {options})",
            f"Anova(fit, {options}, {within})",
            f"summary(Anova(fit, {options}, {within}), multivariate=False)",
            *([] if weights else unweighted_only),
        ]
    )
    r = r.replace("False", "FALSE").replace("mauchly_", "mauchly.")
    times = "time = gl(4, 1), a = gl(2, 2), b = gl(2, 1, 4)"
    return (
        _with_gaps(rng, d),
        f"times <- data.frame({times})\n{r}",
        f"times = data_frame({times})\n{python}",
    )


PROBLEMS = {
    "repeated": repeated_problem,
    "rlm": rlm_problem,
    "ivreg": ivreg_problem,
    "nls": nls_problem,
    "loess": loess_problem,
    "lm_ridge": ridge_problem,
    "prcomp": prcomp_problem,
}


def verdict(expected, found):
    if agree(expected, found):
        return "same, or both refuse"
    if expected.startswith("Error:"):
        return "only R fails"
    return "within 0.2%" if agree_roughly(expected, found) else "different"


def main(model, count):
    rng = np.random.default_rng(count)
    verdicts = Counter()
    with tempfile.TemporaryDirectory() as folder:
        in_r, in_python = [], []
        for number in range(count):
            d, r, python = PROBLEMS[model](rng)
            path = f"{folder}/{number}.csv"
            d.round(6).to_csv(path, index=False)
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
