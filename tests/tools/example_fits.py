"""An example of every kind of fit, for test_contract.py and test_truths.py.

A new kind of model needs one line in `EXAMPLES`. Where it can, it should have the terms `x + g`.
"""

import functools
import warnings

import numpy as np
import pandas as pd

import lmfit_r as r
from tools import toy_models


def _study():
    """24 subjects in three arms `g`, each seen at four times, with a response of each sort."""
    rng = np.random.default_rng(1)
    subject = np.repeat(np.arange(24), 4)
    count = len(subject)
    rows = pd.DataFrame({name: rng.normal(size=count) for name in ("x", "z", "noise")})
    rows["instrument"] = rows["x"] + rng.normal(size=count)
    rows["dose"] = rng.uniform(0.2, 8, count)
    rows["g"] = pd.Categorical.from_codes(subject % 3, list("abc"))
    rows["subject"] = pd.Categorical([f"s{number:02}" for number in subject])
    rows["time"] = np.tile(np.arange(4), 24)
    rows["order"] = np.arange(count)
    effect = 0.7 * rows["x"] + 0.4 * (subject % 3) + 0.8 * rng.normal(size=24)[subject]
    rows["y"] = 3 + effect + 0.5 * rng.normal(size=count)
    rows["rate"] = 10 * rows["dose"] / (2 + rows["dose"]) + 0.4 * rng.normal(size=count)
    rows["events"] = rng.poisson(np.exp(1 + effect))
    rows["success"] = (effect + rng.logistic(size=count) > 0.4).astype(int)
    rows["grade"] = pd.cut(
        effect + rng.logistic(size=count), [-99, -0.5, 1.2, 99], labels=["low", "middle", "high"]
    )
    return rows


STUDY = _study()

EXAMPLES = {
    "lm": lambda d: r.lm("y ~ x + g", d),
    "aov": lambda d: r.aov("y ~ x + g", d),
    "aov with strata": lambda d: r.aov("y ~ g + Error(subject)", d),
    "lm of two responses": lambda d: r.lm("cbind(y, z) ~ x + g", d),
    "aov of two responses": lambda d: r.aov("cbind(y, z) ~ x + g", d),
    "manova": lambda d: r.manova("cbind(y, z) ~ x + g", d),
    "lmList": lambda d: r.lmList("y ~ x | g", d),
    "logistic glm": lambda d: r.glm("success ~ x + g", r.binomial, d),
    "Poisson glm": lambda d: r.glm("events ~ x + g", r.poisson, d),
    "glm with a known theta": lambda d: r.glm("events ~ x + g", r.negative_binomial(2), d),
    "glm_nb": lambda d: r.glm_nb("events ~ x + g", d),
    "nls": lambda d: r.nls("rate ~ 10 * x * dose / (K + dose)", d, {"x": 1, "K": 1}),
    "loess": lambda d: r.loess("y ~ x", d),
    "lm_ridge": lambda d: r.lm_ridge("y ~ x + g", d, lambda_=2),
    "lmer": lambda d: r.lmer("y ~ x + g + (1 | subject)", d),
    "glmer": lambda d: r.glmer("events ~ x + g + (1 | subject)", d, r.poisson),
    "gls": lambda d: r.gls("y ~ x + g", d, r.corCompSymm(form="~ 1 | subject")),
    "gls by ML": lambda d: r.gls(
        "y ~ x + g", d, r.corAR1(form="~ time | subject"), r.varPower(form="~ dose"), method="ML"
    ),
    "rlm": lambda d: r.rlm("y ~ x + g", d),
    "ivreg": lambda d: r.ivreg("y ~ x + g | instrument + g", d),
    "polr": lambda d: r.polr("grade ~ x + g", d),
    "multinom": lambda d: r.multinom("grade ~ x + g", d),
    "multinom of two categories": lambda d: r.multinom("success ~ x + g", d),
    # The toys.
    "ridge": lambda d: toy_models.Ridge.fit("y ~ x + g", d),
    "published": lambda d: toy_models.Published(),
    "cut points": lambda d: toy_models.CutPoints.fit("grade ~ x + g", d),
    "bare cut points": lambda d: toy_models.BareCutPoints.fit("grade ~ x + g", d),
    "correlated errors": lambda d: toy_models.CorrelatedErrors.fit("y ~ x + g", d),
}


@functools.cache
def example(name):
    """An example's fit to the whole study."""
    with warnings.catch_warnings(action="ignore"):
        return EXAMPLES[name](STUDY)
