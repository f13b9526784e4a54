"""Tests and intervals for single coefficients, and the statistics of a summary."""

from dataclasses import dataclass

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import warn
from lmfit_r.base.labelled import Labelled
from lmfit_r.inference.model import LinearModel, Model
from lmfit_r.probability.tails import f_tail, t_quantile, t_tail

ALTERNATIVES = ("two.sided", "greater", "less")


@np.errstate(all="ignore")
def standard_errors(model: Model, dispersion: float | None = None) -> Array:
    """Of the coefficients that are not aliased."""
    inverse = model.solution.inverse
    scale = model.dispersion if dispersion is None else dispersion
    return np.sqrt(np.einsum("ij,ij->i", inverse, inverse) * scale)


@np.errstate(all="ignore")
def coefficient_table(
    names: list[str], estimates: Array, errors: Array, df: float, alternative: str = "two.sided"
) -> Labelled:
    """Estimates with their t tests, or z tests for infinite `df`."""
    letter = "z" if df == np.inf else "t"
    statistic = estimates / errors
    if alternative == "two.sided":
        heading, p_value = f"Pr(>|{letter}|)", 2 * t_tail(np.abs(statistic), df)
    elif alternative == "greater":
        heading, p_value = f"Pr(>{letter})", t_tail(statistic, df)
    else:
        heading, p_value = f"Pr(<{letter})", t_tail(-statistic, df)
    columns = ["Estimate", "Std. Error", f"{letter} value", heading]
    return Labelled(names, columns, np.array([estimates, errors, statistic, p_value]).T)


def own_table(model: Model, dispersion: float | None = None) -> Labelled:
    """A model's coefficient table. A given `dispersion` counts as known."""
    df = model.test_df if dispersion is None else np.inf
    errors = standard_errors(model, dispersion)
    return coefficient_table(model.kept_names, model.estimates, errors, df)


def tails(level: float) -> Array:
    """The probabilities at the two ends of an interval."""
    return np.array([(1 - level) / 2, (1 + level) / 2])


def wald_intervals(estimates: Array, errors: Array, df: float, level: float) -> Array:
    """A row of lower and upper limits for each estimate."""
    return estimates[:, None] + errors[:, None] * t_quantile(tails(level), df)


@dataclass(frozen=True)
class Goodness:
    """How much a linear model explains. There is no F test without a predictor."""

    r_squared: float
    adj_r_squared: float
    f_statistic: float | None = None
    f_df: int = 0
    p_value: float = np.nan


@np.errstate(all="ignore")
def goodness(model: LinearModel) -> Goodness:
    """R-squared and the overall F test: about the mean, or about zero without an intercept."""
    intercept = int(model.design.terms.intercept)
    if model.rank == intercept:
        return Goodness(0.0, 0.0)
    effects = model.solution.effects[intercept:]
    explained = effects @ effects
    r_squared = explained / (explained + model.deviance)
    adjusted = 1 - (1 - r_squared) * np.divide(model.nobs - intercept, model.df_residual)
    statistic = explained / len(effects) / model.dispersion
    p_value = f_tail(statistic, len(effects), model.df_residual)
    return Goodness(
        float(r_squared), float(adjusted), float(statistic), len(effects), float(p_value)
    )


def warn_if_perfect(model: LinearModel) -> None:
    """R's warning for residuals at the level of rounding error."""
    effects = model.solution.effects
    if model.dispersion < 1e-30 * (effects @ effects) / model.nobs:
        warn("essentially perfect fit: summary may be unreliable")


def correlation(covariance: Array) -> Array:
    """A covariance matrix scaled to a unit diagonal."""
    spread = np.sqrt(covariance.diagonal())
    return covariance / spread / spread[:, None]
