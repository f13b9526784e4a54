"""The covariance that a verb's `vcov=` asks for."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import choose, float_array
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ArgumentError, LmfitError, ModelError
from lmfit_r.base.labelled import Labelled
from lmfit_r.core.abilities import HasEstimates, HasSandwich, require
from lmfit_r.core.estimates import Estimates
from lmfit_r.core.foreign_fits import ForeignFit
from lmfit_r.listings.layout import Listing, with_export_note
from lmfit_r.listings.vectors import Style
from lmfit_r.results.pandas_types import Printer, Table
from lmfit_r.verbs.robust.clustered import ClusteredCovariance, vcovCL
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
    if isinstance(model, ForeignFit):
        raise ModelError(
            f"a fit from {model.package} keeps its own standard errors; ask for robust ones "
            "there, as you fit it, and give None for it in `vcov`"
        )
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
    if isinstance(vcov, ClusteredCovariance):
        return f"clustered by {' + '.join(vcov._groupings.names)}"
    name = getattr(vcov, "__name__", "")
    return name if name.isidentifier() else "supplied"


def covariance_note(vcov: Any) -> str:
    """The line of text that tells a reader which standard errors a `vcov` gave, if any."""
    return "" if vcov is None else f"Standard errors: {describe_covariance(vcov)}"


def _print_with_note(printer: Printer, note: str, numbers: Labelled, style: Style) -> Listing:
    return with_export_note(printer(numbers, style), note)


def note_covariance_in_exports(result: Table, vcov: Any) -> None:
    """Make a new table's exports say which errors it has, though R's text doesn't."""
    if vcov is not None:
        printer = partial(_print_with_note, result._printer, covariance_note(vcov))
        object.__setattr__(result, "_printer", printer)


def given_covariance(model: HasEstimates, vcov: Any, **keywords: Any) -> Any:
    """The matrix that a name or a function stands for. Anything else is returned as it is."""
    if isinstance(vcov, str):
        return _named_covariance(model, vcov)
    return vcov(model, **keywords) if callable(vcov) else vcov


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
    covariance = given_covariance(model, vcov, **keywords)
    return model.estimates.with_covariance(covariance_of_kept(covariance, model.estimates))
