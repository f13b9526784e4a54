"""Fits from statsmodels, lifelines, pyfixest and linearmodels, as estimates for our tables.

None of those packages is imported: a fit is known by the module of its class.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError
from lmfit_r.core.abilities import HasEstimates
from lmfit_r.core.estimates import Estimates

# What the exponential of a coefficient is, by the class of a statsmodels model.
_STATSMODELS_RATIOS = {
    "Logit": "odds ratio",
    "ConditionalLogit": "odds ratio",
    "MNLogit": "odds ratio",
    "Poisson": "rate ratio",
    "NegativeBinomial": "rate ratio",
    "NegativeBinomialP": "rate ratio",
    "PHReg": "hazard ratio",
}
# The same for a generalised linear model, by the classes of its family and its link.
_FAMILY_RATIOS = {
    ("Binomial", "logit"): "odds ratio",
    ("Binomial", "log"): "risk ratio",
    ("Binomial", "cloglog"): "hazard ratio",
    ("Poisson", "log"): "rate ratio",
    ("NegativeBinomial", "log"): "rate ratio",
    ("Gamma", "log"): "ratio of means",
    ("Gaussian", "log"): "ratio of means",
}
_PYFIXEST_RATIOS = {"Fepois": "rate ratio", "Felogit": "odds ratio"}
_R_LEVELS = {"False": "FALSE", "True": "TRUE"}
_INTERCEPTS = ("Intercept", "const")
# A level in a column's name: patsy's and formulaic's `g[T.b]`, or pyfixest's `g::b`.
_LEVEL = re.compile(r"(?P<variable>.+?)(?:\[(?:T\.)?(?P<level>.*)\]|::(?P<fixest_level>.*))")
_INTERVAL = re.compile(r"Interval\((?P<ends>.+), closed='(?P<closed>\w+)'\)")
_BRACKETS = {"right": ("(", "]"), "left": ("[", ")"), "both": ("[", "]"), "neither": ("(", ")")}
_QUOTED = re.compile(r"""Q\((['"])(?P<name>.*?)\1\)""")
_CATEGORICAL = re.compile(r"C\((\w+)(?:,.*)?\)")
# The colons of an interaction, which are single and stand outside any brackets.
_INTERACTION = re.compile(r"(?<!:):(?!:)(?![^\[(]*[\])])")


@dataclass(frozen=True, eq=False)
class ForeignFit(HasEstimates):
    """What the tables need of another package's fit. The numbers are those of its own summary."""

    kind = "fit from another package"

    package: str
    numbers: Estimates
    statistics: Mapping[str, float]  # By broom's names.
    ratio: str | None = None  # What the exponential of a coefficient is.
    covariance_name: str = ""  # What its standard errors are, if they are not the usual ones.
    levels: Mapping[str, Sequence[str]] = field(default_factory=dict)  # Of the factors, if known.
    equations: Sequence[str] = ()  # If it has several, each name is "equation:column".
    ancillary: Sequence[str] = ()  # The estimates that are no effects, such as cut points.
    caution: str = ""  # What a reader must know, so as not to misread its estimates.

    @property
    def estimates(self) -> Estimates:
        return self.numbers

    def fit_statistics(self) -> dict[str, float]:
        return dict(self.statistics)


def _r_level(level: str) -> str:
    """A level as our own fits have it: TRUE for True, and (20, 30] for an interval of `pd.cut`."""
    if interval := _INTERVAL.fullmatch(level):
        opening, closing = _BRACKETS[interval["closed"]]
        return f"{opening}{interval['ends']}{closing}"
    return _R_LEVELS.get(level, level)


def split_column_name(name: str) -> list[tuple[str, str | None]]:
    """The variables that another package's column multiplies, each with its level if it has one."""
    parts: list[tuple[str, str | None]] = []
    for part in _INTERACTION.split(name):
        if found := _LEVEL.fullmatch(part):
            level = found["level"] or found["fixest_level"]
            parts.append((found["variable"], _r_level(level)))
        else:
            parts.append(("(Intercept)" if part in _INTERCEPTS else part, None))
    return parts


@lru_cache(maxsize=1024)  # A table asks about each name several times.
def r_variable(variable: str) -> str:
    """A variable as R's formulas have it: `factor(g)` for `C(g)`, and `log(x)` for `np.log(x)`."""
    if found := _CATEGORICAL.fullmatch(variable):
        return f"factor({found[1]})"
    variable = _QUOTED.sub(r"`\g<name>`", variable)
    variable = re.sub(r"\b(?:np|numpy)\.(?=\w+\()", "", variable)
    return re.sub(r" *\*\* *", "^", variable)


def r_name(name: str) -> str:
    """R's name for another package's column: `factor(g)b` for `C(g)[T.b]`."""
    parts = split_column_name(name)
    return ":".join(r_variable(variable) + (level or "") for variable, level in parts)


@lru_cache(maxsize=1024)
def matching_key(name: str) -> tuple[str, ...]:
    """What R's names for the same coefficient have in common, however its formula was written.

    `x:bTRUE` is `b:x`, and `factor(g)lo` is `glo`. But `factor(age)2` is not the column `age2`.
    """
    parts = []
    for part in _INTERACTION.split(name):
        part = re.sub(r"^factor\((\w+)\)(?=\D)", r"\1", part)
        parts.append(re.sub(r"[ `]", "", part.removesuffix("TRUE")))
    return tuple(sorted(parts))


def _df_of_limits(values: Array, std_errors: Array, limits: Any) -> float:
    """The degrees of freedom behind a package's own 95% limits.

    They depend on the model, on its covariance and on its clusters, by rules that differ between
    packages and that not all make public. The limits show which was applied.
    """
    lower, upper = np.asarray(limits, dtype=float).reshape(-1, 2)[: len(values)].T
    usable = np.flatnonzero((std_errors > 0) & np.isfinite(lower))
    if not len(usable):
        return np.inf
    # The estimate nearest to 0 loses the fewest digits in the subtraction.
    place = usable[np.argmin(np.abs(values[usable]) / std_errors[usable])]
    critical = (upper[place] - lower[place]) / (2 * std_errors[place])
    if critical < special.ndtri(0.975) + 1e-8:
        return np.inf
    df = float(special.stdtridf(0.975, critical))
    return round(df) if abs(df - round(df)) < 1e-3 else df


def _estimates(
    names: Sequence[Any], values: Any, std_errors: Any, covariance: Any, limits: Any
) -> Estimates:
    """Estimates that have the package's standard errors, and its covariance if that agrees."""
    count = len(names)
    values = np.asarray(values, dtype=float).ravel("F")[:count]
    std_errors = np.asarray(std_errors, dtype=float).ravel("F")[:count]
    if covariance is not None:
        covariance = np.asarray(covariance, dtype=float)[:count, :count]
    variances = std_errors**2
    if covariance is None or not np.allclose(covariance.diagonal(), variances, 1e-8, 0, True):
        # A robust fit from lifelines keeps the usual covariance, so the robust one is unknown.
        covariance = np.full((count, count), np.nan)
        np.fill_diagonal(covariance, variances)
    df = np.inf if limits is None else _df_of_limits(values, std_errors, limits)
    return Estimates.of([str(name) for name in names], values, covariance, df)


def _statistics(fit: Any, attributes: Mapping[str, str]) -> dict[str, float]:
    """Those of some attributes that a fit has, under broom's names."""
    statistics = {}
    for name, attribute in attributes.items():
        try:
            statistics[name] = float(getattr(fit, attribute))
        except (AttributeError, NotImplementedError, TypeError, ValueError):
            continue
    return {name: value for name, value in statistics.items() if np.isfinite(value)}


def _statsmodels_ratio(model: Any) -> str | None:
    kind = type(model).__name__
    if kind == "OrderedModel":
        return "odds ratio" if model.distr.name == "logistic" else None
    if hasattr(model, "family"):
        link = type(model.family.link).__name__.lower()
        ratio = _FAMILY_RATIOS.get((type(model.family).__name__, link))
    else:
        ratio = _STATSMODELS_RATIOS.get(kind)
    has_offset = any(getattr(model, name, None) is not None for name in ("offset", "exposure"))
    if ratio == "rate ratio" and not has_offset and np.isin(model.endog, (0, 1)).all():
        return "risk ratio"
    return ratio


def _statsmodels_caution(model: Any) -> str:
    """Of a logical or text outcome, a binomial GLM models the first level, and R the second."""
    outcomes = model.endog_names
    is_binomial = type(getattr(model, "family", None)).__name__ == "Binomial"
    if is_binomial and isinstance(outcomes, list) and (found := _LEVEL.fullmatch(outcomes[0])):
        return f"statsmodels models the probability of {found['variable']} = {found['level']}."
    return ""


def _statsmodels_ancillary(model: Any, names: Sequence[str]) -> Sequence[str]:
    """The estimates that multiply no column, such as a dispersion or cut points."""
    if model.exog is None:
        return []
    # The coefficients of zero inflation, or of a time series' trend, come before the columns'.
    leading = getattr(model, "k_inflate", 0)
    if type(model).__name__ == "SARIMAX":
        leading = model.k_trend
    return names[leading + np.shape(model.exog)[-1] :]


def _statsmodels_levels(model: Any) -> dict[str, list[str]]:
    """The levels of each factor of a formula that patsy read."""
    design = getattr(model.data, "model_spec", None) or getattr(model.data, "design_info", None)
    return {
        factor.name(): [_r_level(str(level)) for level in info.categories]
        for factor, info in getattr(design, "factor_infos", {}).items()
        if info.categories
    }


def _read_statsmodels(fit: Any) -> ForeignFit:
    model = fit.model
    names = list(getattr(fit.params, "index", model.exog_names))
    if hasattr(fit, "fe_params"):  # A mixed model's other parameters are scaled variances.
        names = names[: len(fit.fe_params)]
    equations = []
    if np.ndim(fit.params) == 2:  # A multinomial model, whose first outcome is the reference.
        equations = [str(outcome) for outcome in model._ynames_map.values()][1:]
        names = [f"{outcome}:{name}" for outcome in equations for name in names]
    attributes = {
        "nobs": "nobs",
        "r.squared": "rsquared",
        "adj.r.squared": "rsquared_adj",
        "statistic": "fvalue",
        "logLik": "llf",
        "AIC": "aic",
        "BIC": "bic_llf" if hasattr(model, "family") else "bic",  # A GLM's `bic` is of deviance.
        "deviance": "deviance",
        "null.deviance": "null_deviance",
        "df.residual": "df_resid",
    }
    statistics = {"nobs": len(model.endog)} | _statistics(fit, attributes)
    if type(model).__name__ == "QuantReg":  # It inherits a least-squares F test.
        statistics.pop("statistic", None)
    covariance_name = str(getattr(fit, "cov_type", "nonrobust"))
    return ForeignFit(
        "statsmodels",
        _estimates(names, fit.params, fit.bse, fit.cov_params(), fit.conf_int()),
        statistics,
        _statsmodels_ratio(model),
        "" if covariance_name == "nonrobust" else covariance_name,
        _statsmodels_levels(model),
        equations,
        ancillary=[] if equations else _statsmodels_ancillary(model, names),
        caution=_statsmodels_caution(model),
    )


def _read_lifelines(fit: Any) -> ForeignFit:
    table = fit.summary
    names, equations = list(table.index), []
    if isinstance(table.index, pd.MultiIndex):  # A parametric model has a set for each parameter.
        equations = list(dict.fromkeys(parameter for parameter, _ in names))
        names = [f"{parameter}:{name}" for parameter, name in names]
    is_cox = type(fit).__name__.startswith("Cox")
    is_partial = is_cox and not equations
    attributes = {"logLik": "log_likelihood_", "AIC": "AIC_partial_" if is_partial else "AIC_"}
    robust = getattr(fit, "robust", False) or getattr(fit, "cluster_col", None)
    return ForeignFit(
        "lifelines",
        _estimates(names, table["coef"], table["se(coef)"], fit.variance_matrix_, None),
        {"nobs": len(fit.event_observed)} | _statistics(fit, attributes),
        "hazard ratio" if is_cox else None,
        "robust" if robust else "",
        equations=equations,
    )


def _read_pyfixest(fit: Any) -> ForeignFit:
    if hasattr(fit, "all_fitted_models"):
        raise ModelError(
            "this holds several fits from pyfixest; `.to_list()` gives them, for `modelsummary` "
            "or `coefplot`"
        )
    # Its manual documents these fields, though their names begin with `_`.
    attributes = {"nobs": "_N", "r.squared": "_r2", "adj.r.squared": "_adj_r2"}
    covariance_name = getattr(fit, "_vcov_type_detail", "iid")
    if clusters := getattr(fit, "_clustervar", None):
        covariance_name = "clustered by " + " + ".join(clusters)
    values = fit.coef()
    return ForeignFit(
        "pyfixest",
        _estimates(values.index, values, fit.se(), getattr(fit, "_vcov", None), fit.confint()),
        _statistics(fit, attributes),
        _PYFIXEST_RATIOS.get(type(fit).__name__),
        "" if covariance_name == "iid" else covariance_name,
    )


def _read_linearmodels(fit: Any) -> ForeignFit:
    attributes = {
        "nobs": "nobs",
        "r.squared": "rsquared",
        "adj.r.squared": "rsquared_adj",
        "logLik": "loglik",
        "df.residual": "df_resid",
    }
    # A panel's results have no public name for their covariance.
    covariance_name = str(getattr(fit, "cov_type", None) or getattr(fit, "_cov_type", "")).lower()
    return ForeignFit(
        "linearmodels",
        _estimates(fit.params.index, fit.params, fit.std_errors, fit.cov, fit.conf_int()),
        _statistics(fit, attributes),
        covariance_name="" if covariance_name == "unadjusted" else covariance_name,
    )


_READERS: dict[str, Callable[[Any], ForeignFit]] = {
    "statsmodels": _read_statsmodels,
    "lifelines": _read_lifelines,
    "pyfixest": _read_pyfixest,
    "linearmodels": _read_linearmodels,
}


def adopt(thing: Any) -> Any:
    """Another package's fit as a `ForeignFit`. Anything else is returned as it is."""
    for kind in type(thing).__mro__:
        package = kind.__module__.partition(".")[0]
        if package in _READERS:
            try:
                return _READERS[package](thing)
            except ModelError:
                raise
            except (AttributeError, KeyError, NotImplementedError, TypeError, ValueError) as error:
                raise ModelError(
                    f"this {type(thing).__name__} from {package} is not one fitted model with "
                    f"estimates and standard errors ({error}). Is a call of `.fit()` missing?"
                ) from error
    return thing
