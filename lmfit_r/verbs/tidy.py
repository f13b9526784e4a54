"""Fits as plain DataFrames, with the column names of the broom package."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import check_level
from lmfit_r.base.arrays import Array
from lmfit_r.core.abilities import HasEstimates, Model, require, unavailable
from lmfit_r.verbs.robust.given import covariance_note, estimates_with

_COEFFICIENT_COLUMNS = ("estimate", "std.error", "statistic", "p.value")


def tidy_coefficients(
    names: Iterable[str], values: Array, limits: Array | None, exponentiate: bool
) -> pd.DataFrame:
    """A row for each row of a coefficient table, with any limits."""
    columns = {"term": list(names), **dict(zip(_COEFFICIENT_COLUMNS, values.T))}
    if limits is not None:
        columns |= {"conf.low": limits[:, 0], "conf.high": limits[:, 1]}
    if exponentiate:
        scaled = columns.keys() & {"estimate", "conf.low", "conf.high"}
        columns |= {name: np.exp(columns[name]) for name in scaled}
    return pd.DataFrame(columns)


def tidy(
    x: HasEstimates,
    conf_int: bool = False,
    conf_level: float = 0.95,
    exponentiate: bool = False,
    *,
    vcov: Any = None,
) -> pd.DataFrame:
    """A row for each coefficient. With a `vcov`, the limits are Wald's, and `attrs` names it."""
    model = require(x, HasEstimates, "tidy")
    check_level(conf_level, "conf_level")
    estimates = estimates_with(model, vcov)
    pointwise = estimates.pointwise()
    tests = estimates.padded(pointwise.tests(estimates.kept_names).values)
    if not conf_int:
        limits = None
    elif vcov is None:
        limits = estimates.padded(model.confidence_limits(conf_level))
    else:
        limits = estimates.padded(pointwise.limits(conf_level))
    rows = tidy_coefficients(estimates.names, tests, limits, exponentiate)
    if vcov is not None:
        rows.attrs["vcov"] = covariance_note(vcov)
    return rows


def glance(x: Model) -> pd.DataFrame:
    """One row of statistics for the whole fit."""
    row = require(x, Model, "glance").fit_statistics()
    if not row:
        raise unavailable(x, "glance", "statistics of the whole fit")
    return pd.DataFrame({name: np.array([value]) for name, value in row.items()}, copy=False)
