"""Robust covariances, and tests that can use them."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.api.tables import interval_table
from lmfit_r.base.arguments import check_level, choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError
from lmfit_r.core.caller import Caller
from lmfit_r.design.extra_variables import row_values
from lmfit_r.inference import hypotheses, robust
from lmfit_r.inference.coefficients import ALTERNATIVES, coefficient_table, wald_intervals
from lmfit_r.inference.marginal import check_aliasing
from lmfit_r.inference.model import LinearModel, Model
from lmfit_r.listings.coefficients import coeftest_listing
from lmfit_r.render import headings
from lmfit_r.results.fits import VarianceFit, model_of
from lmfit_r.results.pandas_types import Table, anova_table, square, table
from lmfit_r.values.vectors import array_of


def vcovHC(x: Any, type: str = "HC3") -> Table:
    """A covariance of the estimates that holds under heteroskedasticity.

    `type` is "HC0" to "HC5", "HC4m" or "const".
    """
    model = model_of(x, "vcovHC")
    return square(
        model.kept_names, robust.heteroskedastic(model, choose("type", type, robust.HC_TYPES))
    )


def vcovCL(x: Any, cluster: Any = None, type: str | None = None, *, cadjust: bool = True) -> Table:
    """A covariance of the estimates that allows correlation within clusters.

    Args:
        cluster: A formula such as "~ firm + year", a vector, or a table of vectors.
        type: "HC1" (the default for lm) or "HC0" (the default otherwise).
        cadjust: Multiply by G / (G - 1), for G clusters.
    """
    model = model_of(x, "vcovCL")
    usual = "HC1" if model.request.function == "lm" else "HC0"
    kind = choose("type", type or usual, ("HC0", "HC1"))
    groupings = [np.arange(model.frame.count)]
    if cluster is not None:
        values = row_values(model.request, model.frame, cluster, "cluster", Caller(vcovCL))
        groupings = [pd.factorize(array_of(value))[0] for value in values]
    return square(model.kept_names, robust.clustered(model, groupings, kind, cadjust))


def covariance_for(fit: Any, vcov: Any, white_adjust: bool | str = False, **keywords: Any) -> Array:
    """The covariance of a fit's estimated coefficients: its own, a given one, or a function's."""
    model: Model = fit._model
    if white_adjust:
        name = "hc3" if white_adjust is True else str(white_adjust).lower()
        vcov = choose("white_adjust", name, ("hc0", "hc1", "hc2", "hc3", "hc4")).upper()
    if keywords and not callable(vcov):
        raise TypeError(f"unexpected argument `{next(iter(keywords))}`")
    if vcov is None:
        return model.covariance
    if isinstance(vcov, str) and "~" in vcov:
        vcov = vcovCL(fit, vcov)
    if isinstance(vcov, str):
        return robust.heteroskedastic(model, choose("vcov", vcov, robust.HC_TYPES))
    given = vcov(fit, **keywords) if callable(vcov) else vcov
    names, kept = model.kept_names, model.solution.kept
    if isinstance(given, pd.DataFrame) and not isinstance(given.index, pd.RangeIndex):
        if not set(names) <= set(given.index) & set(given.columns):
            raise LmfitError(
                "`vcov` doesn't have this model's coefficients as its rows and columns"
            )
        same = given.index.tolist() == names == given.columns.tolist()
        given = given if same else given.loc[names, names]
    values = np.asarray(given, dtype=float)
    if values.shape == (model.matrix.width,) * 2:
        return values[np.ix_(kept, kept)]
    if values.shape != (model.rank,) * 2:
        raise LmfitError(
            f"`vcov` must be {model.rank} by {model.rank}, not of shape {values.shape}"
        )
    return values


def wald_estimates(
    fit: Any, vcov: Any, df: float | None = None, **keywords: Any
) -> tuple[list[str], Array, Array, float]:
    """Names, estimates, standard errors and degrees of freedom, as the lmtest package has them."""
    model: Model = fit._model
    if df is None:
        df = model.df_residual if isinstance(model, LinearModel) else np.inf
    df = df if df > 0 else np.inf
    errors = np.sqrt(covariance_for(fit, vcov, **keywords).diagonal())
    if vcov is not None or isinstance(fit, VarianceFit):
        return model.kept_names, model.estimates, errors, df
    padded = model.solution.padded
    return model.design.names, padded(model.estimates), padded(errors), df


def coeftest(
    x: Any,
    vcov: Any = None,
    df: float | None = None,
    *,
    alternative: str = "two.sided",
    **keywords: Any,
) -> Table:
    """A t test (for a glm, a z test) of each coefficient.

    Args:
        vcov: A covariance matrix, or a function such as `vcovHC`, which gets any other keywords.
        df: The degrees of freedom; infinity gives z tests.
        alternative: "two.sided", or "greater" or "less" for one-sided tests.
    """
    model_of(x, "coeftest")
    side = choose("alternative", str(alternative).replace("_", ".").replace("-", "."), ALTERNATIVES)
    names, estimates, errors, df = wald_estimates(x, vcov, df, **keywords)
    source = coefficient_table(names, estimates, errors, df, side)
    result = table(source, partial(coeftest_listing, normal=df == np.inf))
    result._details = {"df": df}
    return result


def coefci(
    x: Any,
    parm: Any = None,
    level: float = 0.95,
    vcov: Any = None,
    df: float | None = None,
    **keywords: Any,
) -> Table:
    """The confidence intervals that go with `coeftest`."""
    model_of(x, "coefci")
    check_level(level)
    names, estimates, errors, df = wald_estimates(x, vcov, df, **keywords)
    return interval_table(names, wald_intervals(estimates, errors, df, level), parm, level)


def _hypothesis_matrix(given: Any, rhs: Any, names: Sequence[str]) -> tuple[Array, Array]:
    rows = [given] if isinstance(given, str) else list(np.asarray(given, dtype=object))
    if rows and all(isinstance(row, str) for row in rows):
        matrix, right = map(
            np.array, zip(*(hypotheses.read_hypothesis(row, names) for row in rows))
        )
    else:
        matrix = np.array(given, dtype=float, ndmin=2)
        right = np.zeros(len(matrix))
    if matrix.shape[1] != len(names) or np.size(rhs) not in (1, len(matrix)):
        raise LmfitError(f"each hypothesis needs {len(names)} multipliers and one right side")
    return matrix, right if rhs is None else np.zeros(len(matrix)) + rhs


def linearHypothesis(
    model: Any,
    hypothesis_matrix: Any,
    rhs: Any = None,
    *,
    test: str | None = None,
    vcov: Any = None,
    white_adjust: bool | str = False,
    singular_ok: bool = False,
) -> Table:
    """A joint test of linear hypotheses, as in the car package.

    Args:
        hypothesis_matrix: Equations such as "wt = 2 * hp", or a matrix with a row for each.
        rhs: The right sides of a matrix's rows. The default is zero.
        test: "F" (the default for lm) or "Chisq" (the default for glm).
        vcov: A covariance matrix, or a function such as `vcovHC`.
        white_adjust: True or "hc0" to "hc4", for that robust covariance.
        singular_ok: Allow a model with aliased coefficients.
    """
    inner = model_of(model, "linearHypothesis")
    check_aliasing(inner, singular_ok)
    linear = isinstance(inner, LinearModel)
    kind = choose("test", test or ("F" if linear else "Chisq"), ("F", "Chisq"))
    matrix, right = _hypothesis_matrix(hypothesis_matrix, rhs, inner.kept_names)
    supplied = vcov is not None or bool(white_adjust)
    covariance = covariance_for(model, vcov, white_adjust)
    result = hypotheses.hypothesis_table(
        inner, matrix, right, covariance, kind, linear and not supplied
    )
    tested = anova_table(result, headings.hypotheses(inner, matrix, right, supplied))
    tested._details = {
        "term": [headings.combination(row, inner.kept_names) for row in matrix],
        "null.value": right,
        "estimate": matrix @ inner.estimates - right,
        "std.error": np.sqrt((matrix @ covariance @ matrix.T).diagonal()),
    }
    return tested
