"""The covariance that a verb's `vcov=` asks for."""

from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import choose, float_array
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ArgumentError, LmfitError
from lmfit_r.core.abilities import HasEstimates, HasSandwich, require
from lmfit_r.core.estimates import Estimates
from lmfit_r.verbs.robust.clustered import vcovCL
from lmfit_r.verbs.robust.heteroskedastic import HC_TYPES, heteroskedastic


def _as_covariance(given: Any, estimates: Estimates) -> Array:
    names, rank = estimates.kept_names, len(estimates.kept)
    if isinstance(given, pd.DataFrame) and not isinstance(given.index, pd.RangeIndex):
        if not set(names) <= set(given.index) & set(given.columns):
            raise LmfitError(
                "`vcov` doesn't have this model's coefficients as its rows and columns"
            )
        same = given.index.tolist() == names == given.columns.tolist()
        given = given if same else given.loc[names, names]
    values = float_array(given, "vcov").copy()
    if values.shape == (len(estimates.names),) * 2:
        return values[np.ix_(estimates.kept, estimates.kept)]
    if values.shape != (rank, rank):
        raise LmfitError(f"`vcov` must be {rank} by {rank}, not of shape {values.shape}")
    return values


def estimates_with(
    model: HasEstimates, vcov: Any, white_adjust: bool | str = False, **keywords: Any
) -> Estimates:
    """A fit's estimates with their own covariance, a given one, a named one, or a function's."""
    if white_adjust:
        name = "hc3" if white_adjust is True else str(white_adjust).lower()
        vcov = choose("white_adjust", name, ("hc0", "hc1", "hc2", "hc3", "hc4")).upper()
    if keywords and not callable(vcov):
        raise ArgumentError(f"unexpected argument `{next(iter(keywords))}`")
    if vcov is None:
        return model.estimates
    if isinstance(vcov, str):
        rows = require(model, HasSandwich, "vcov=")
        vcov = (
            vcovCL(rows, vcov)
            if "~" in vcov
            else heteroskedastic(rows, choose("vcov", vcov, HC_TYPES))
        )
    given = vcov(model, **keywords) if callable(vcov) else vcov
    return model.estimates.with_covariance(_as_covariance(given, model.estimates))
