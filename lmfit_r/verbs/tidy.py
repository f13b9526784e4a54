"""Fits as plain DataFrames, with the column names of the broom package."""

from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import check_level
from lmfit_r.base.arrays import Array
from lmfit_r.core.abilities import HasEstimates, Model, require

_COEFFICIENT_COLUMNS = ("estimate", "std.error", "statistic", "p.value")


def tidy_coefficients(
    names: Any, values: Array, limits: Array | None, exponentiate: bool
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
    x: HasEstimates, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
) -> pd.DataFrame:
    """A row for each coefficient."""
    model = require(x, HasEstimates, "tidy")
    check_level(conf_level, "conf_level")
    estimates = model.estimates
    values = estimates.padded(estimates.pointwise().tests(estimates.kept_names).values)
    limits = estimates.padded(model.confidence_limits(conf_level)) if conf_int else None
    return tidy_coefficients(estimates.names, values, limits, exponentiate)


def glance(x: Model) -> pd.DataFrame:
    """One row of statistics for the whole fit."""
    row = require(x, Model, "glance").fit_statistics()
    return pd.DataFrame({name: np.array([value]) for name, value in row.items()}, copy=False)
