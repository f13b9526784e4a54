"""`gls`, beside nlme, and beside statsmodels where that can maximise the same likelihood."""

import numpy as np
from workloads import Workload, numbers, table

_FORMULA = f"y ~ {numbers(3)} + f1"
_VISITS = 5


def _in_panels(d, rng):
    """Five visits to each subject, with a shared error and a spread that grows with `size`."""
    d["subject"] = np.arange(len(d)) // _VISITS
    d["time"] = np.arange(len(d)) % _VISITS
    d["size"] = rng.uniform(1, 5, len(d))
    shared = rng.normal(size=len(d))[d["subject"]]
    d["y"] += 20 + d["size"] * (shared + rng.normal(size=len(d))) / 2


def _workload(name, rows, structures, statsmodels=None):
    in_r = structures.replace("'", "")
    for function in ("corAR1", "corCompSymm", "varIdent", "varPower"):
        in_r = in_r.replace(function, f"nlme::{function}")
    code = {
        "lmfit_r": f"coef(summary(gls('{_FORMULA}', d, {structures})))",
        "R": f"coef(summary(nlme::gls({_FORMULA}, d, {in_r})))",
    }
    if statsmodels:
        code["statsmodels"] = statsmodels
    make = table(rows, 3, [3], shape=_in_panels)
    return Workload(name, make, code, brief=rows > 1000, size=f"{rows:,} rows")


def _workloads(rows):
    series = "corAR1(form='~ time | subject')"
    random_intercept = f"smf.mixedlm('{_FORMULA}', d, groups='subject').fit().bse"
    return [
        _workload("corAR1", rows, series),
        _workload("corCompSymm", rows, "corCompSymm(form='~ 1 | subject')", random_intercept),
        _workload("varIdent", rows, "weights=varIdent(form='~ 1 | f1')"),
        _workload("varPower of the fitted values", rows, "weights=varPower()"),
        _workload("corAR1 and varPower", rows, f"{series}, varPower(form='~ size')"),
    ]


GROUPS = {"gls": [*_workloads(100), *_workloads(100_000)]}
