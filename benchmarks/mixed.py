"""Mixed models, beside lme4 and the mixedlm package."""

import numpy as np
import pandas as pd
from workloads import Workload

import lmfit_r


def grouped(rows, groups):
    """Rows in `groups` levels of g, each with a slope, crossed with 300 of h and nested in s."""

    def make():
        rng = np.random.default_rng(rows)
        g, h, x = (
            rng.integers(groups, size=rows),
            rng.integers(300, size=rows),
            rng.normal(size=rows),
        )
        eta = 0.5 * x + rng.normal(size=groups)[g] + 0.5 * rng.normal(size=groups)[g] * x
        eta += 0.5 * rng.normal(size=300)[h] + 0.5 * rng.normal(size=groups)[g // 5]
        columns = {"y": eta + rng.normal(size=rows), "hit": 1.0 * (eta > rng.logistic(size=rows))}
        factors = {"g": pd.Categorical(g), "h": pd.Categorical(h), "s": pd.Categorical(g // 5)}
        return pd.DataFrame({**columns, "x": x, **factors})

    return make


def _linear(random, make, size, with_peers=True):
    formula = f"y ~ x + {random}"
    code = {"lmfit_r": f"lmer('{formula}', d)"}
    if with_peers:
        code |= {"R": f"lme4::lmer({formula}, d)", "mixedlm": f"mixedlm.lmer('{formula}', d)"}
    return Workload(f"`{random}`, {size}", make, code)


def _logistic(make, size, with_peers=True):
    formula = "hit ~ x + (1 | g)"
    code = {"lmfit_r": f"summary(glmer('{formula}', d, binomial))"}
    if with_peers:
        code["R"] = f"lme4::glmer({formula}, d, binomial)"
        code["mixedlm"] = f"mixedlm.glmer('{formula}', d, mixedlm.families.Binomial())"
    return Workload(f"logistic `(1 | g)`, {size}", make, code)


_SLEEP = "Reaction ~ Days + (Days | Subject)"
_SLEEPSTUDY = Workload(
    "sleepstudy, with its printed summary (mixedlm: the fit alone)",
    lambda: lmfit_r.data("sleepstudy"),
    {
        "lmfit_r": f"print(summary(lmer('{_SLEEP}', d)))",
        "R": f"print(summary(lme4::lmer({_SLEEP}, d)))",
        "mixedlm": f"mixedlm.lmer('{_SLEEP}', d)",
    },
)
_LARGE, _HUGE = grouped(200_000, 5_000), grouped(2_000_000, 50_000)
_RANDOM = ("(1 | g)", "(x | g)", "(1 | g) + (1 | h)", "(1 | g) + (1 | s)")

GROUPS = {
    "mixed": [
        _SLEEPSTUDY,
        *(_linear(random, _LARGE, "200,000 rows") for random in _RANDOM),
        _logistic(grouped(50_000, 5_000), "50,000 rows"),
    ],
    # Ten times the rows and the groups.
    "mixed_growth": [
        *(_linear(random, _HUGE, "2,000,000 rows", with_peers=False) for random in _RANDOM),
        _logistic(grouped(500_000, 50_000), "500,000 rows", with_peers=False),
    ],
}
