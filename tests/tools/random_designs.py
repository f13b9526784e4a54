"""Random designed experiments, compared with live R.

cd tests && python -m tools.random_designs 150
"""

import sys
from itertools import product

import numpy as np
import pandas as pd

from tools import differential
from tools.random_models import SUITES, Trial, pick

_STRATA = (
    "a * b + Error(s)", "g * a + Error(s/a)", "a * b + Error(s/(a * b))",
    "g * a * b + Error(s/(a + b))", "g + x + a + Error(s)", "a * b + Error(s/a/b)",
    "a + x + Error(s + b)", "b + Error(g/s)", "Error(s/a) + a * b", "a + b - 1 + Error(s)",
    "g * t + Error(s/t)", "a + Error(x)", "s + a + Error(s)", "a * b + Error(s:a)",
    "g/a + Error(s * b)", "1 + Error(s)",
)  # fmt: skip
_TERMS = (
    "a * b", "g + x", "x + a + z", "a + b + x + I(2 * x)", "x + z", "g * a", "0 + a + x",
    "s + g + x",
)  # fmt: skip
_TESTS = ("Pillai", "Wilks", "Hotelling-Lawley", "Roy")


def experiment(rng):
    """Subjects in two groups, each measured under every level of `a` and `b`, less some gaps."""
    sizes = rng.integers(4, 9), rng.integers(2, 5), rng.integers(2, 4), pick(rng, 1, 1, 2)
    s, a, b, _ = np.array(list(product(*map(range, sizes)))).T
    codes = {"s": s, "a": a, "b": b, "g": s % 2}
    data = pd.DataFrame(
        {
            x: pd.Categorical([f"{x}{at}" for at in factor_codes])
            for x, factor_codes in codes.items()
        }
    )
    x, z, *noise = rng.normal(size=(5, len(s)))
    y = 10 + noise[0] + rng.normal(size=sizes[0])[s] + 0.5 * a + pick(rng, 0, 0.3) * x**2
    data = data.assign(x=x, z=z, t=a + 1.0, y=y, u=noise[1] + 0.4 * y + b, v=30 * noise[2])
    data = data.assign(w=rng.uniform(0.5, 2, len(s)), k=rng.poisson(np.exp(1 + x / 3)))
    if rng.random() < 0.5:
        data = data[rng.random(len(s)) > 0.12].reset_index(drop=True)
    if rng.random() < 0.25:
        data.loc[rng.integers(len(data)), "y"] = np.nan
    return data.set_axis(range(1, len(data) + 1))


def _strata(rng):
    return f"aov('y ~ {pick(rng, *_STRATA)}', data=d)", ["fit", "summary(fit)", "coef(fit)"]


def _responses(rng):
    function = pick(rng, "lm", "aov", "manova")
    response = pick(rng, "cbind(y, u)", "cbind(y, u, v)", "cbind(log(y), second = u)")
    more = pick(rng, "", "", ", weights='w'")
    test = f'test="{pick(rng, *_TESTS)}"'
    checks = ["fit", "summary(fit)", "coef(fit)", "summary_aov(fit)", "predict(fit, new)"]
    if not more:  # R has no such table for a weighted fit.
        checks.append(f"anova(fit, {test})")
    if function == "lm" and not more:
        checks.append(f"anova(update(fit, '. ~ 1'), fit, {test})")
        checks += ["vcov(fit)", "confint(fit)"]
    if function == "manova":
        checks.append(f"summary(fit, {test}, intercept=True)")
    if function == "lm":
        checks += ["resid(fit)", "fitted(fit)"]
    return f"{function}('{response} ~ {pick(rng, *_TERMS)}', data=d{more})", checks


def _checks(rng):
    checks = ["alias(fit)", "outlierTest(fit)", "outlierTest(fit, cutoff=9, n_max=4)"]
    terms, more = pick(rng, *_TERMS), pick(rng, "", "", ", weights='w'")
    if "x" in terms and not more:  # See docs/differences.md for the other cases.
        checks.append("curvature(fit)")
    if rng.random() < 0.25:
        return f"glm('k ~ {terms}', family=poisson, data=d)", checks
    kind = pick(rng, "hc0", "hc1", "hc2", "hc3", "hc4")
    checks += ["ncvTest(fit)", "ncvTest(fit, '~ z + a')", f'hccm(fit, type="{kind}")']
    return f"lm('y ~ {terms}', data=d{more})", checks


def design_trial(rng):
    fit, checks = pick(rng, _strata, _strata, _responses, _checks)(rng)
    checks = [check if "curvature" in check else f"print({check})" for check in checks]
    return Trial(experiment(rng), fit, checks)


if __name__ == "__main__":
    from lmfit_r import residualPlots

    differential._R_HELPERS += "pdf(NULL); curvature <- car::residualPlots"
    differential._PYTHON_HELPERS["curvature"] = lambda fit: print(residualPlots(fit, plot=False))
    SUITES["designs"] = design_trial
    sys.argv.insert(1, "designs")
    sys.exit(differential.main())
