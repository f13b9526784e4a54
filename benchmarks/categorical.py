"""`polr` and `multinom`."""

import pandas as pd
from workloads import Workload, numbers, table

# This model is not in the formula interface of statsmodels.
ORDERED_MODEL = "from statsmodels.miscmodels.ordinal_model import OrderedModel"


def _graded(d, rng):
    d["grade"] = pd.qcut(d["y"] + rng.logistic(size=len(d)), 4, labels=False)


def _fits(rows):
    make, terms = table(rows, 4, [4], shape=_graded), f"{numbers(4)} + f1"
    formula = f"factor(grade) ~ {terms}"
    return [
        Workload(
            f"polr, {rows:,} rows",
            make,
            {
                "lmfit_r": f"coef(summary(polr('{formula}', d)))",
                "R": f"coef(summary(polr({formula}, d, Hess = TRUE)))",
                "statsmodels": (
                    f"{ORDERED_MODEL}; OrderedModel.from_formula('grade ~ {terms}', d,"
                    " distr='logit').fit(method='bfgs', disp=0).bse"
                ),
            },
        ),
        Workload(
            f"multinom, {rows:,} rows",
            make,
            {
                "lmfit_r": f"summary(multinom('{formula}', d)).standard_errors",
                "R": f"summary(nnet::multinom({formula}, d, trace = FALSE))$standard.errors",
                "statsmodels": f"smf.mnlogit('grade ~ {terms}', d).fit(disp=0).bse",
            },
        ),
    ]


def _verbs(rows):
    make, formula = table(rows, 4, [4], shape=_graded), f"factor(grade) ~ {numbers(4)} + f1"
    setup = {
        "lmfit_r": f"fit = polr('{formula}', d)",
        "R": f"fit <- polr({formula}, d, Hess = TRUE)",
    }
    return [
        Workload(f"polr, {verb}, {rows:,} rows", make, {"lmfit_r": call, "R": call}, setup)
        for verb, call in (("profile confint", "confint(fit)"), ("drop1", "drop1(fit)"))
    ]


GROUPS = {"categorical": [*_fits(200), *_fits(100_000), *_verbs(200)]}
