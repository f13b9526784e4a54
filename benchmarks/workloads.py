"""The data and the work of each benchmark. Every peer gets the same numbers."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

import lmfit_r


@dataclass
class Workload:
    """Code to time, by contender. It sees the table `d`, and `fit` if there is a `setup`."""

    name: str
    make: Callable[[], pd.DataFrame]
    code: dict[str, str]
    setup: dict[str, str] = field(default_factory=dict)
    brief: bool = False  # Time it in a few repeats, and don't measure its memory.
    size: str = ""  # Work of one name is shown in one row, with its sizes side by side.
    section: str = ""  # The subject under which the sweep sums it up.


def table(rows, numeric, factors=(), text=False, shape=None):
    """Normal predictors x1, x2, ..., factors f1, f2, ... and a response that depends on them."""

    def make():
        rng = np.random.default_rng(rows + numeric)
        columns = {f"x{j + 1}": rng.normal(size=rows) for j in range(numeric)}
        y = rng.normal(size=rows) + sum(x * rng.normal() for x in columns.values()) / numeric**0.5
        for j, count in enumerate(factors):
            codes = rng.integers(count, size=rows)
            factor = pd.Categorical.from_codes(codes, [f"L{level:04}" for level in range(count)])
            columns[f"f{j + 1}"] = np.asarray(factor) if text else factor
            y += rng.normal(size=count)[codes] / 2
        frame = pd.DataFrame({"y": y, **columns})
        if shape:
            shape(frame, rng)
        return frame

    return make


def with_gaps(d, rng):
    for name in ("y", "x1", "x2", "x3", "x4"):
        d.loc[rng.random(len(d)) < 0.01, name] = np.nan


def with_weights(d, rng):
    d["w"] = rng.uniform(0.1, 5, len(d))


def far_from_zero(d, rng):
    d["x1"] = np.round(2000 + 8 * d["x1"])
    d["x2"] = 350_000 + 40_000 * d["x2"]
    d["x3"] = 1.7e9 + 1e6 * d["x3"]


def correlated(d, rng):
    for name in d.columns[2:]:
        d[name] = d["x1"] + 1e-3 * d[name]


def aliased(d, rng):
    d["x20"] = d["x1"] - 2 * d["x2"]


def empty_cell(d, rng):
    d.loc[(d["f1"] == "L0003") & (d["f2"] == "L0002"), "f2"] = "L0001"


def binary(d, rng):
    d["y"] = (rng.logistic(size=len(d)) < d["y"]).astype(float)


def overdispersed(d, rng):
    mean = np.exp(1 + d["y"] / 3)
    d["y"] = rng.negative_binomial(2, 2 / (2 + mean))


def positive(d, rng):
    d["y"] = np.exp(d["y"] / 4)


def numbers(count):
    return " + ".join(f"x{j + 1}" for j in range(count))


def fitting(name, make, right, weighted=False):
    """A fit with its table of estimates, standard errors and tests."""
    formula = f"y ~ {right}"
    ours, r = (", weights='w'", ", weights = w") if weighted else ("", "")
    code = {
        "lmfit_r": f"summary(lm('{formula}', d{ours})).coefficients",
        "R": f"coef(summary(lm({formula}, d{r})))",
        "fixest": f"coeftable(feols({formula}, d{r.replace('= w', '= ~w')}, vcov = 'iid'))",
        "statsmodels": f"smf.{'wls' if weighted else 'ols'}('{formula}', d"
        + ", weights=d.w" * weighted
        + ").fit().pvalues",
        "pyfixest": f"pf.feols('{formula}', d{ours}, vcov='iid').tidy()",
    }
    return Workload(name, make, code)


def birthwt():
    return lmfit_r.data("birthwt").reset_index(drop=True)


SMALL = "bwt ~ factor(smoke) * age"
SMALL_PATSY = "bwt ~ C(smoke) * age"
MIXED = f"{numbers(5)} + f1 + f2 + f2:x1"
LOGISTIC = f"y ~ {numbers(5)} + f1"
LOW = "low ~ age + lwt + factor(race) + smoke"

FITS = [
    Workload(
        "birthwt interaction, with printed summary",
        birthwt,
        {
            "lmfit_r": f"str(summary(lm('{SMALL}', d)))",
            "R": f"print(summary(lm({SMALL}, d)))",
            "fixest": f"print(summary(feols({SMALL}, d)))",
            "statsmodels": f"str(smf.ols('{SMALL_PATSY}', d).fit().summary())",
            "pyfixest": f"pf.feols('{SMALL_PATSY}', d).summary()",
        },
    ),
    fitting(
        "10,000 rows, 8 numeric, a 5-level factor", table(10_000, 8, [5]), f"{numbers(8)} + f1"
    ),
    fitting("1e6 rows, 20 numeric", table(10**6, 20), numbers(20)),
    fitting(
        "1e6 rows, 5 numeric, factors of 50 and 10, factor:numeric",
        table(10**6, 5, [50, 10]),
        MIXED,
    ),
    fitting(
        "200,000 rows, 3 numeric, a 500-level factor",
        table(200_000, 3, [500]),
        f"{numbers(3)} + f1",
    ),
    Workload(
        "the same, with the factor absorbed by fixest",
        table(200_000, 3, [500]),
        {
            "lmfit_r": f"summary(lm('y ~ {numbers(3)} + f1', d)).coefficients",
            "fixest": f"coeftable(feols(y ~ {numbers(3)} | f1, d, vcov = 'iid'))",
        },
    ),
]

SHAPES = [
    fitting("1e6 rows, factors as text", table(10**6, 5, [50, 10], text=True), MIXED),
    fitting("1e6 by 20, 5% of rows missing", table(10**6, 20, shape=with_gaps), numbers(20)),
    fitting("1e6 by 20, weights", table(10**6, 20, shape=with_weights), numbers(20), weighted=True),
    fitting("1e6 by 20, far from zero", table(10**6, 20, shape=far_from_zero), numbers(20)),
    fitting("1e6 by 20, correlations of 0.999999", table(10**6, 20, shape=correlated), numbers(20)),
    fitting("1e6 by 20, an aliased column", table(10**6, 20, shape=aliased), numbers(20)),
    fitting(
        "1e6 rows, an empty cell", table(10**6, 2, [6, 5], shape=empty_cell), "x1 + x2 + f1 * f2"
    ),
    fitting("5,000 rows by 1,000 columns", table(5000, 1000), numbers(1000)),
    Workload(
        "2,000 small fits by group",
        table(100_000, 2, [2000]),
        {
            "lmfit_r": "[coef(lm('y ~ x1 + x2', g)) for _, g in d.groupby('f1', observed=True)]",
            "R": "lapply(split(d, d$f1), function(g) coef(lm(y ~ x1 + x2, g)))",
            "statsmodels": "[smf.ols('y ~ x1 + x2', g).fit().params"
            " for _, g in d.groupby('f1', observed=True)]",
        },
    ),
]

GLMS = [
    Workload(
        "birthwt logistic, with printed summary",
        birthwt,
        {
            "lmfit_r": f"str(summary(glm('{LOW}', binomial, d)))",
            "R": f"print(summary(glm({LOW}, binomial, d)))",
            "fixest": f"print(summary(feglm({LOW}, d, binomial)))",
            "statsmodels": f"str(smf.logit('{LOW.replace('factor', 'C')}', d).fit().summary())",
        },
    ),
    Workload(
        "logistic, 1e6 rows, 5 numeric, a 10-level factor",
        table(10**6, 5, [10], shape=binary),
        {
            "lmfit_r": f"summary(glm('{LOGISTIC}', binomial, d)).coefficients",
            "R": f"coef(summary(glm({LOGISTIC}, binomial, d)))",
            "fixest": f"coeftable(feglm({LOGISTIC}, d, binomial, vcov = 'iid'))",
            "statsmodels": f"smf.logit('{LOGISTIC}', d).fit().pvalues",
        },
    ),
    Workload(
        "birthwt logistic, profile confint",
        birthwt,
        {"lmfit_r": "confint(fit)", "R": "confint(fit)"},
        {"lmfit_r": f"fit = glm('{LOW}', binomial, d)", "R": f"fit <- glm({LOW}, binomial, d)"},
    ),
    Workload(
        "quine negative binomial, with printed summary",
        lambda: lmfit_r.data("quine").reset_index(drop=True),
        {
            "lmfit_r": "str(summary(glm_nb('Days ~ Eth + Sex + Age', d)))",
            "R": "print(summary(glm.nb(Days ~ Eth + Sex + Age, d)))",
            "fixest": "print(summary(fenegbin(Days ~ Eth + Sex + Age, d)))",
        },
    ),
    Workload(
        "negative binomial, 2e5 rows, 5 numeric, a 10-level factor",
        table(200_000, 5, [10], shape=overdispersed),
        {
            "lmfit_r": f"summary(glm_nb('{LOGISTIC}', d)).coefficients",
            "R": f"coef(summary(glm.nb({LOGISTIC}, d)))",
            "fixest": f"coeftable(fenegbin({LOGISTIC}, d, vcov = 'iid'))",
        },
    ),
]

# Python and R for each verb, on an `aov` or `lm` called `fit`.
_VERBS = {
    "anova": ("anova(fit)", "anova(fit)"),
    "confint": ("confint(fit)", "confint(fit)"),
    "predict with intervals": (
        "predict(fit, d, interval='pred')",
        "predict(fit, d, interval='pred')",
    ),
    "AIC": ("AIC(fit)", "AIC(fit)"),
    "update": ("update(fit, '. ~ . - x1')", "update(fit, . ~ . - x1)"),
    "cooks_distance": ("cooks_distance(fit)", "cooks.distance(fit)"),
    "influence_measures": ("influence_measures(fit)", "influence.measures(fit)"),
    "shapiro_test (large: 5,000 values)": ("shapiro_test(few)", "shapiro.test(few)"),
    "bptest": ("bptest(fit)", "bptest(fit)"),
    "dwtest": ("dwtest(fit)", "dwtest(fit)"),
    "vif": ("vif(fit)", "vif(fit)"),
    "boxcox": ("boxcox(fit, plotit=False)", "boxcox(fit, plotit=FALSE)"),
    "drop1": ("drop1(fit, test='F')", "drop1(fit, test='F')"),
    "add1": ("add1(fit, '~ . + x1:x2 + x2:x3')", "add1(fit, ~ . + x1:x2 + x2:x3)"),
    "Anova": ("Anova(fit)", "Anova(fit)"),
    "TukeyHSD": ("TukeyHSD(experiment)", "TukeyHSD(experiment)"),
    "emmeans with its pairs, printed": (
        "str(emmeans(fit, 'pairwise ~ f1'))",
        "capture.output(print(emmeans::emmeans(fit, pairwise ~ f1)))",
    ),
    "coeftest with vcovHC": ("coeftest(fit, vcovHC)", "coeftest(fit, vcovHC)"),
    "vcovCL": ("vcovCL(fit, '~f2')", "vcovCL(fit, ~f2)"),
    "linearHypothesis": ("linearHypothesis(fit, 'x1 = x2')", "linearHypothesis(fit, 'x1 = x2')"),
    "tidy, glance and augment": (
        "tidy(fit), glance(fit), augment(fit)",
        "tidy(fit); glance(fit); augment(fit)",
    ),
}
_SETUP = {
    "lmfit_r": f"fit = lm('{LOGISTIC}', d); experiment = aov('y ~ f1', d); few = fit.resid[:5000]",
    "R": f"fit <- lm({LOGISTIC}, d); experiment <- aov(y ~ f1, d); few <- head(resid(fit), 5000)",
}


def verbs(rows, label):
    make = table(rows, 5, [5, 20], shape=positive)
    return [
        Workload(name, make, dict(zip(_SETUP, code)), _SETUP, size=label)
        for name, code in _VERBS.items()
    ]


def stepping(rows, label):
    def thin(d, rng):
        d["y"] = d.iloc[:, 1:11].sum(axis=1) + 3 * rng.normal(size=len(d))

    code = {"lmfit_r": "step(lm('y ~ .', d), trace=0)", "R": "step(lm(y ~ ., d), trace = 0)"}
    return Workload(
        "step, 25 predictors (large: 50,000 rows)", table(rows, 25, shape=thin), code, size=label
    )


_MILLION_ROWS = table(10**6, 5, [5, 20])
DESCRIBING = [
    Workload(f"{name}, 1e6 rows", _MILLION_ROWS, {"lmfit_r": ours, "R": in_r})
    for name, ours, in_r in [
        ("summary of a frame", "summary(d)", "summary(d)"),
        ("table", "table(d['f1'], d['f2'])", "table(d$f1, d$f2)"),
    ]
]


def repeated_measures(subjects):
    def make():
        s, a, b = np.indices((subjects, 2, 3)).reshape(3, -1)
        columns = {
            x: pd.Categorical([f"L{at:04}" for at in codes]) for x, codes in zip("sab", (s, a, b))
        }
        return pd.DataFrame({"y": np.random.default_rng(0).normal(size=len(s)), **columns})

    formula = "y ~ a * b + Error(s/(a * b))"
    code = {
        "lmfit_r": f"str(summary(aov('{formula}', d)))",
        "R": f"print(summary(aov({formula}, d)))",
    }
    return Workload(f"repeated measures, {subjects} subjects by 6", make, code)


_MANOVA = "cbind(y, x1, x2) ~ x3 + f1"
EXPERIMENTS = [
    repeated_measures(20),
    repeated_measures(200),
    Workload(
        "manova of 3 responses, 1e6 rows",
        table(10**6, 3, [10]),
        {"lmfit_r": f"summary(manova('{_MANOVA}', d))", "R": f"summary(manova({_MANOVA}, d))"},
    ),
]

_TEN_ROWS = table(10, 1)
RANDOM = [
    Workload(name, _TEN_ROWS, {"lmfit_r": code, "R": code.replace("True", "TRUE")})
    for name, code in [
        ("rnorm, 40 values", "rnorm(40)"),
        ("rnorm, 2e6 values", "rnorm(2000000)"),
        ("sample with replacement, 1e6 values", "sample(1000, 1000000, True)"),
        ("permutation, 200,000 values", "sample(200000)"),
        ("rexp, 200,000 values", "rexp(200000)"),
        ("rgamma, 200,000 values", "rgamma(200000, 2)"),
        ("qt, one value", "qt(0.975, 10)"),
    ]
]


def average_effects(rows, label):
    fit = {
        "lmfit_r": "fit = glm('I(y > 0) ~ x1 * f1 + x2 + x3 + f2', binomial, d)",
        "R": "library(marginaleffects); fit <- glm(I(y > 0) ~ x1 * f1 + x2 + x3 + f2, binomial, d)",
    }
    calls = ["avg_predictions(fit, variables='f1')", "avg_comparisons(fit)", "avg_slopes(fit)"]
    make = table(rows, 3, [2, 5])
    return [
        Workload(call.partition("(")[0], make, {"lmfit_r": call, "R": call}, fit, size=label)
        for call in calls
    ]


def letters(rows, label):
    return Workload(
        "cld of 20 means, printed",
        table(rows, 1, [20]),
        {
            "lmfit_r": "str(cld(emmeans(fit, '~ f1')))",
            "R": "capture.output(print(multcomp::cld(emmeans::emmeans(fit, ~ f1))))",
        },
        {"lmfit_r": "fit = lm('y ~ x1 + f1', d)", "R": "fit <- lm(y ~ x1 + f1, d)"},
        size=label,
    )


def effects(rows):
    label = f"{rows:,} rows"
    return [*average_effects(rows, label), letters(rows, label)]


GROUPS = {
    "fits": FITS,
    "shapes": SHAPES,
    "glm": GLMS,
    "verbs": [
        *verbs(200, "200 rows"),
        stepping(200, "200 rows"),
        *verbs(10**6, "1e6 rows"),
        stepping(50_000, "1e6 rows"),
    ],
    "effects": [*effects(200), *effects(100_000)],
    "experiments": [*EXPERIMENTS, *DESCRIBING, *RANDOM],
}
