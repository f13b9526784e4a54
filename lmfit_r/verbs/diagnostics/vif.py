"""`vif`: variance inflation factors."""

from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError, warn
from lmfit_r.base.labelled import Labelled
from lmfit_r.core.abilities import HasDesign, HasIndependentRows, require
from lmfit_r.results.pandas_types import Vector, table, vector


def _covariance_factors(model: HasDesign, first: int) -> tuple[Array, Array]:
    """R and its inverse, where R'R is a multiple of the inverse covariance of the slopes.

    The slopes start at the column `first`.
    """
    if isinstance(model, HasIndependentRows):
        return model.solution.triangle[first:, first:], model.solution.inverse[first:]
    factor = np.linalg.cholesky(model.design_estimates.correlation[first:, first:])
    return np.linalg.inv(factor), factor


def _inflation_table(model: HasDesign) -> Labelled:
    """Fox and Monette's generalised variance inflation factor of each term."""
    model.estimates.check_aliasing()
    terms = model.design.terms
    if len(terms.terms) < 2:
        raise ModelError("`vif` needs a model with at least two terms")
    if not terms.intercept:
        warn("the model has no intercept, so the variance inflation factors may not be sensible")
    first = int(terms.intercept)
    triangle, inverse = _covariance_factors(model, first)
    factors = []
    df = []
    for term in model.design.coded:
        slopes = slice(term.columns.start - first, term.columns.stop - first)
        # The factor is the determinant of the term's block of the covariance, times that of its
        # block of the inverse covariance.
        covariance = inverse[slopes] @ inverse[slopes].T
        precision = triangle[:, slopes].T @ triangle[:, slopes]
        factors.append(abs(np.linalg.det(covariance @ precision)))
        df.append(len(term.columns))
    adjusted = np.power(factors, 0.5 / np.array(df))
    return Labelled.of(terms.labels, {"GVIF": factors, "Df": df, "GVIF^(1/(2*Df))": adjusted})


def vif(mod: HasDesign) -> Vector | Any:
    """Variance inflation factors; a table of generalised ones if a term has several columns.

    Args:
        mod: A fit with at least two terms.

    Returns:
        A vector, or a table of `GVIF`, `Df` and `GVIF^(1/(2*Df))`.

    Example:
        >>> fit = lm("mpg ~ wt + hp", data("mtcars"))
        >>> vif(fit)
              wt       hp
        1.766625 1.766625
    """
    result = _inflation_table(require(mod, HasDesign, "vif"))
    if result["Df"].max() == 1:
        return vector(result["GVIF"], result.rows)
    return table(result)
