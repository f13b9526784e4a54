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
from lmfit_r.verbs.robust.heteroskedastic import HC_TYPES, HCCM_TYPES, white_covariance


def covariance_of_kept(given: Any, estimates: Estimates) -> Array:
    """A user's matrix, with a row and a column for each estimate that is not aliased.

    A table with labels is matched by name, and anything else by position.
    """
    names = estimates.kept_names
    if isinstance(given, pd.DataFrame) and not isinstance(given.index, pd.RangeIndex):
        if not set(names) <= set(given.index) & set(given.columns):
            raise LmfitError(
                "`vcov` doesn't have this model's coefficients as its rows and columns"
            )
        if not given.index.tolist() == names == given.columns.tolist():
            given = given.loc[names, names]
    values = float_array(given, "vcov").copy()
    with_aliased = len(estimates.names)
    if values.shape == (with_aliased, with_aliased):
        return values[np.ix_(estimates.kept, estimates.kept)]
    rank = len(names)
    if values.shape != (rank, rank):
        raise LmfitError(f"`vcov` must be {rank} by {rank}, not of shape {values.shape}")
    return values


def _named_covariance(model: HasEstimates, name: str) -> Array | pd.DataFrame:
    """The covariance that a type such as "HC3", or a formula of clusters, stands for."""
    fit = require(model, HasSandwich, "vcov=")
    if "~" in name:
        return vcovCL(fit, name)
    return white_covariance(fit, choose("vcov", name, HC_TYPES))


def describe_covariance(vcov: Any) -> str:
    """A reader's words for the standard errors that a `vcov` gives."""
    if isinstance(vcov, str) and "~" in vcov:
        return f"clustered by {vcov.partition('~')[2].strip()}"
    if isinstance(vcov, str):
        return choose("vcov", vcov, HC_TYPES)
    name = getattr(vcov, "__name__", "")
    return name if name.isidentifier() else "supplied"


def covariance_note(vcov: Any) -> str:
    """The line of text that tells a reader which standard errors a `vcov` gave."""
    return f"Standard errors: {describe_covariance(vcov)}"


def estimates_with(
    model: HasEstimates, vcov: Any, white_adjust: bool | str = False, **keywords: Any
) -> Estimates:
    """A fit's estimates, with the covariance that `vcov` or car's `white_adjust` asks for.

    `vcov` is None for the fit's own, a name, a matrix, or a function that gets the `keywords`.
    """
    if white_adjust:
        name = "hc3" if white_adjust is True else str(white_adjust).lower()
        vcov = choose("white_adjust", name, HCCM_TYPES).upper()
    if keywords and not callable(vcov):
        raise ArgumentError(f"unexpected argument `{next(iter(keywords))}`")
    if vcov is None:
        return model.estimates
    if isinstance(vcov, str):
        covariance = _named_covariance(model, vcov)
    elif callable(vcov):
        covariance = vcov(model, **keywords)
    else:
        covariance = vcov
    return model.estimates.with_covariance(covariance_of_kept(covariance, model.estimates))
