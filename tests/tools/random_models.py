"""Seeded random data, models and formulas, each written in both R and Python."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

WORDS = ["control", "Drug", "placebo", "b", "A", "high dose", "été", "Zoo", "x1", "low", "東京"]


@dataclass
class Trial:
    """A table `d`, a call that fits it, and checks on `fit`. All the code is Python."""

    data: pd.DataFrame
    fit: str
    checks: list[str]
    reading: str = ""  # R code that makes `d`.


def to_r(code):
    """The porting rule backwards: unquote R's expressions, and write `.` for `_`."""
    code = re.sub(r"'(.*?)'", r"\1", code)
    code = (
        re.sub(r"(?<=[a-z])_(?=[a-z])", ".", code).replace("True", "TRUE").replace("False", "FALSE")
    )
    return code.replace("vcov=", "vcov.=")


def frame_to_r(frame, path):
    """R code that reads the frame back from a file, to the last bit."""
    frame.to_csv(path, index=False, na_rep="NA", float_format=lambda value: float(value).hex())
    kinds = {"b": "logical", "i": "numeric", "f": "numeric", "O": "character"}
    classes = ", ".join(f'"{kinds[dtype.kind]}"' for dtype in frame.dtypes)
    code = f'd <- read.csv("{path}", colClasses = c({classes}))'
    for name, column in frame.select_dtypes("category").items():
        levels = ", ".join(f'"{level}"' for level in column.cat.categories)
        code += f"; d${name} <- factor(d${name}, c({levels}), ordered = {int(column.cat.ordered)})"
    return code


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def random_data(rng, rows, scales=True, gaps=True):
    def size():
        return 10.0 ** rng.integers(-8, 11) if scales and rng.random() < 0.4 else 1.0

    def labels(count):
        return rng.choice(rng.choice(WORDS, count, replace=False), rows).tolist()

    x, z, u = rng.normal(size=rows), rng.uniform(0.5, 9, rows), rng.normal(3, 1, rows)
    g = labels(rng.integers(2, 5))
    signal = (
        pick(rng, 0, 0.3, 1, 5) * x
        + pick(rng, 0, 0.2) * z
        + pd.factorize(np.array(g))[0] * rng.random()
    )
    columns = {
        "y": (signal + rng.normal(size=rows) + pick(rng, 0, 20, 1000)) * size(),
        "x": x * size(),
        "z": z * size(),
        "u": u,
        "k": rng.integers(1, 4, rows),
        "g": g,
        "h": pd.Categorical(rng.choice(["p", "q", "r"], rows), ["r", "p", "q"]),
        "o": pd.Categorical(rng.choice(["lo", "mid", "hi"], rows), ["lo", "mid", "hi"], True),
        "b": rng.random(rows) < 0.5,
        "w": rng.uniform(0.2, 3, rows),
    }
    frame = pd.DataFrame(columns, index=pd.RangeIndex(1, rows + 1))
    if gaps and rng.random() < 0.35:
        for name in rng.choice(["y", "x", "g", "z"], 2):
            frame.loc[rng.random(rows) < 0.08, name] = None
    return frame, signal


def random_terms(rng, aliased=0.12):
    simple = ["x", "z", "u", "g", "h", "o", "b", "factor(k)", "log(z)", "I(u^2)"]
    terms = rng.choice(simple, rng.integers(1, 5), replace=False).tolist()
    if len(terms) > 1 and rng.random() < 0.4:
        terms[:2] = [f"{terms[0]} {pick(rng, '*', '*', ':', '/')} {terms[1]}"]
    if rng.random() < aliased:
        terms += ["u", "I(2 * u)"]
    return " + ".join(terms) + pick(rng, *[""] * 7, " - 1")


def random_arguments(rng, zero_weights=True):
    weights = pick(rng, "w", "1/w", "w * (k > 1)" if zero_weights else "k")
    options = [
        (0.3, f"weights='{weights}'"),
        (0.1, "subset='u > 2'"),
        (0.1, "na_action='na.exclude'"),
    ]
    return "".join(f", {text}" for chance, text in options if rng.random() < chance)


def listing_trial(rng):
    rows = int(np.exp(rng.uniform(np.log(3), np.log(501))))
    terms = pick(rng, "x", "g", "1", "x + z") if rows < 8 else random_terms(rng)
    arguments = f"('y ~ {terms}', data=d{random_arguments(rng)})"
    settings = f"digits={rng.integers(3, 11)}, width={rng.integers(40, 120)}"
    settings += f", scipen={pick(rng, 0, 0, 4, -2)}"
    prefix = f"options({settings}); " if rng.random() < 0.15 else ""
    checks = [
        "summary(fit)",
        "anova(fit)",
        "confint(fit)",
        f"aov{arguments}",
        "summary(aov(fit))",
        "fit",
    ]
    return Trial(
        random_data(rng, rows)[0], f"lm{arguments}", [f"{prefix}print({c})" for c in checks]
    )


_VARIABLES = [
    *["x", "z", "u", "g", "h", "o", "b", "factor(k)"] * 4,
    *("log(z)", "I(x^2)", "I(x * z - 1/u)", "sqrt(z + 1)", "poly(u, 2)", "poly(z, 2, raw = TRUE)"),
    *("poly(u, w, degree = 2)", "ns(z, 3)", "ns(u, knots = c(2.5, 3.5))", "bs(z, df = 4)"),
    *("bs(u, degree = 2, df = 5)", "scale(x)", "scale(z, center = FALSE)", "cut(u, 3)"),
    *("cut(z, c(-Inf, 3, 6.5, Inf), right = FALSE)", "cut(w, quantile(w), include.lowest = TRUE)"),
    *('relevel(h, ref = "q")', "C(h, sum)", "C(h, contr.helmert)", "C(h, contr.treatment)"),
    *("C(h, base = 2)", "C(o, contr.poly, 1)", "C(h, SAS)", "C(h, contr.SAS)", "C(h, c(1, 0, -1))"),
    *("ordered(k)", "as.factor(b)", "interaction(h, b)", "as.numeric(h)", "I(x > 0)", "(z <= 4)"),
    *('I(h == "p" | x > 1)', 'I(o >= "mid")', 'I(h %in% c("p", "r"))', "I(!b & u > 3)", "is.na(x)"),
    *(
        'ifelse(x > 0, "up", "Down")',
        "ifelse(b, x, -z)",
        "pmax(x, 0)",
        "pmin(z, u, 4)",
        "cbind(x, u)",
    ),
    *("cbind(log(z), v = w)", "I(u - mean(u))", "I(z/sd(w))", "I(k%%2)", "I(z%/%2)", "I(-u^2)"),
    *(
        "I(2^-w)",
        "round(u, 1)",
        "exp(x/2)",
        "abs(x)",
        "d$w",
        'd[["u"]]',
        "I(1:length(u))",
        "offset(w)",
    ),
    *(
        'factor(k, levels = 3:1, labels = c("c", "b", "a"))',
        "factor(k > 1)",
        "factor(k/4)",
        "rank(w)",
    ),
    *(
        "splines::ns(w, df = 2)",
        "log(w, 2)",
        'I(z * (h != "r"))',
        "rep(1:2, length.out = length(u))",
    ),
]


def _expression(rng, depth):
    if depth == 0 or rng.random() < 0.2:
        return pick(rng, *_VARIABLES)
    if rng.random() < 0.1:
        return f"({' + '.join(_expression(rng, 0) for _ in range(3))})^{pick(rng, 2, 2, 3)}"
    operator = pick(rng, *[" + "] * 6, " * ", "*", ":", ":", "/", " - ", " %in% ")
    text = _expression(rng, depth - 1) + operator + _expression(rng, depth - 1)
    return f"({text})" if rng.random() < 0.3 else text


def formula_trial(rng):
    left = pick(
        rng, *["y"] * 6, "log(abs(y))", "y - u", "y/2 + w", "I(y > median(y, na.rm = TRUE))"
    )
    right = pick(rng, *[""] * 12, "0 + ", "-1 + ", ". - g - o + ") + _expression(
        rng, pick(rng, 1, 2, 2)
    )
    right += pick(rng, *[""] * 10, " - 1", " + 0", " + 1")
    checks = ["cols(model_matrix(fit))", "num(coef(fit))", "print(formula(update(fit, '. ~ .')))"]
    data = random_data(rng, 150, scales=False)[0]
    checks = [check for check in checks if "update" not in check or "<=" not in right]
    return Trial(data, f"lm('{left} ~ {right}', data=d)", [*checks, "print(getcall(fit))"])


_SCOPE = "'~ . + u + h + b + w + u:h'"
_SHARED_CHECKS = [
    *(
        f"print({verb}(fit))"
        for verb in ("fitted", "resid", "vcov", "logLik", "extractAIC", "formula")
    ),
    *(f"print({verb}(fit))" for verb in ("hatvalues", "cooks_distance", "rstandard", "rstudent")),
    *(
        f"print({verb}(fit))"
        for verb in ("dffits", "dfbeta", "dfbetas", "covratio", "vif", "drop1")
    ),
    *(f"print({verb}(fit))" for verb in ("influence_measures", "Anova", "coeftest", "coefci")),
    *(
        f"num({verb}(fit))"
        for verb in ("sigma", "deviance", "nobs", "df_residual", "AIC", "BIC", "glance")
    ),
    *(f'print(vcovHC(fit, type="HC{number}"))' for number in range(5)),
    'print(resid(fit, type="pearson"))',
    'print(resid(fit, type="partial"))',
    "cols(model_frame(fit))",
    "show(summary(influence_measures(fit)))",
    "print(predict(fit, new))",
    "print(predict(fit))",
    "print(predict(fit, new, se_fit=True))",
    'print(predict(fit, new, type="terms", se_fit=True))',
    'print(drop1(fit, test="F"))',
    'print(drop1(fit, test="Chisq", k=3))',
    "print(Anova(fit, type=3))",
    f'print(add1(fit, {_SCOPE}, test="F"))',
    f'print(add1(fit, {_SCOPE}, test="Chisq"))',
    "print(step(fit))",
    f"print(getanova(step(fit, {_SCOPE})))",
    "print(update(fit, '. ~ . + w'))",
    "print(anova(fit, update(fit, '. ~ . + w')))",
    "print(vcovCL(fit, cluster='~k'))",
    "print(vcovCL(fit, cluster='~k + h'))",
    "print(coeftest(fit, vcov=vcovHC))",
    "print(linearHypothesis(fit, last(fit), 0.5))",
    "cols(tidy(fit))",
    "cols(augment(fit))",
    "num(tail6(augment(fit)))",
    "num(tail6(tidy(fit, conf_int=True)))",
]
_LINEAR_CHECKS = [
    'print(predict(fit, new, interval="confidence", level=0.9))',
    "print(predict(fit, se_fit=True))",
    'print(predict(fit, new, interval="prediction", weights=2))',
    "print(shapiro_test(resid(fit)))",
    'print(predict(fit, interval="prediction"))',
    "print(bptest(fit))",
    "print(dwtest(fit))",
    "print(bptest(fit, studentize=False))",
    'print(dwtest(fit, alternative="two.sided"))',
    "print(boxcox(fit, plotit=False))",
    "print(boxcox(fit, plotit=False, interp=True))",
    "print(Anova(fit, white_adjust=True))",
    "print(drop1(fit, scale=2))",
    "print(summary(fit, correlation=True))",
    "print(anova(update(fit, '. ~ . + w'), fit, test=\"Chisq\"))",
]
_GLM_CHECKS = [
    "print(fit)",
    "print(summary(fit))",
    "print(anova(fit))",
    'print(anova(fit, test="Rao"))',
    "print(confint(fit))",
    "print(confint_default(fit))",
    'print(resid(fit, type="working"))',
    'print(predict(fit, new, type="response", se_fit=True))',
    'print(resid(fit, type="response"))',
    'print(Anova(fit, test_statistic="Wald"))',
    'print(Anova(fit, test_statistic="F"))',
    'print(drop1(fit, test="Rao"))',
    'print(rstandard(fit, type="pearson"))',
]


def toolkit_trial(rng):
    data = random_data(rng, int(rng.integers(30, 130)), scales=False)[0]
    if rng.random() < 0.25:
        terms = pick(
            rng, "g", "h * b", "h + g", "o * h", "factor(k) * h - 1", "g + h + factor(k)", "h/o"
        )
        checks = [
            "TukeyHSD(fit)",
            "TukeyHSD(fit, ordered=True, conf_level=0.9)",
            "model_tables(fit)",
        ]
        checks += ['model_tables(fit, "means")', "coef(fit)", "confint(fit)", "vcovCL(fit, '~k')"]
        subset = pick(rng, "", "", ", subset='u > 2'")
        fit = f"aov('y ~ {terms.replace('* b', '* factor(b)')}', data=d{subset})"
        return Trial(data, fit, [f"print({check})" for check in checks])
    fit = f"lm('y ~ {random_terms(rng, 0.2)}', data=d{random_arguments(rng, zero_weights=False)})"
    return Trial(data, fit, [*_SHARED_CHECKS, *_LINEAR_CHECKS])


def glm_trial(rng):
    rows = int(rng.integers(40, 300))
    data, signal = random_data(rng, rows, scales=False)
    eta = (signal - signal.mean()) / (1 + signal.std())
    chance, mean = 1 / (1 + np.exp(-eta)), np.exp(1 + eta / 2)
    data["s"] = rng.binomial(data["k"] + 3, chance)
    family, links, y, left = pick(
        rng,
        ("binomial", ["logit", "probit", "cloglog", "cauchit"], rng.binomial(1, chance), "y"),
        ("binomial", ["logit", "probit"], chance, "cbind(s, k + 3 - s)"),
        ("quasibinomial", ["logit"], rng.binomial(1, chance), "factor(y)"),
        ("poisson", ["log", "sqrt"], rng.poisson(3 * mean), "y"),
        ("quasipoisson", ["log"], rng.poisson(mean), "y"),
        ("Gamma", ["inverse", "log", "identity"], rng.gamma(8, mean / 8), "y"),
        ("inverse_gaussian", ["log", "inverse", "1/mu^2"], rng.wald(mean, 60), "y"),
        ("gaussian", ["identity", "log"], 5 + mean + rng.normal(size=rows), "y"),
    )
    data["y"] = data["y"] * 0 + y
    link = pick(rng, *links)
    offset = " + offset(log(w)/4)" if link in ("log", "logit") and rng.random() < 0.2 else ""
    arguments = random_arguments(rng, False).replace("'w'", "'k'").replace("'1/w'", "'k'")
    arguments = f'family={family}(link="{link}"), data=d{arguments}'
    fit = f"glm('{left} ~ {random_terms(rng)}{offset}', {arguments})"
    return Trial(
        data,
        fit,
        [*_GLM_CHECKS[:3], *rng.choice(_GLM_CHECKS[3:] + _SHARED_CHECKS, 12, replace=False)],
    )


def large_trial(rng):
    """Big enough for the cross-product solver."""
    data = random_data(rng, int(rng.integers(20_000, 60_000)))[0]
    data["year"] = rng.integers(1980, 2025, len(data))
    data["site"] = [f"s{code}" for code in rng.integers(40, size=len(data))]
    data["v"] = data["u"] + 1e-4 * rng.normal(size=len(data))
    more = pick(rng, "site", "year + I(year^2)", "site * year", "u + v", "site + site:h", "year")
    fit = f"lm('y ~ {more} + {random_terms(rng, 0.3)}', data=d{random_arguments(rng)})"
    checks = ["summary(fit)", "anova(fit)", "confint(fit)", 'predict(fit, new, interval="conf")']
    return Trial(data, fit, [f"print({check})" for check in checks])


SUITES = {
    "large": large_trial,
    "listings": listing_trial,
    "formulas": formula_trial,
    "toolkit": toolkit_trial,
    "glm": glm_trial,
}
