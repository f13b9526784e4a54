"""Marginal means of a fit with `Error()` strata, each stratum adding to their variance."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError, ModelError
from lmfit_r.core.abilities import HasDesign, require
from lmfit_r.core.decomposition import HasStrata
from lmfit_r.core.least_squares_fit import LeastSquares
from lmfit_r.core.partitioned_grid import grid_of
from lmfit_r.core.several_responses import HasSeveralResponses
from lmfit_r.values.vectors import array_of
from lmfit_r.verbs.multivariate.stacked import StackedResponses


def _pooled_with_strata(fit: HasStrata, verb: str) -> LeastSquares:
    """The pooled fit, whose estimates are the strata's own if each effect lies in just one."""
    model = fit.pooled()
    sources = fit.sources()
    instead = f"Fit a mixed model instead: {fit.mixed_model_call()}"
    if not fit.even or sum(part.solution.rank for part, _ in sources) != model.rank:
        raise ModelError(
            f"`{verb}` needs balanced strata: factors in `Error()`, equally many rows for each "
            f"subject or block, and each effect in just one stratum. {instead}"
        )
    solution = model.solution
    factors: dict[str, list[Array]] = {}  # Each stratum's parts of the covariance's factor.
    for part, name in sources:
        if not part.solution.rank:
            continue
        stratum = fit.decompositions[name]
        if not stratum.df_residual:
            raise ModelError(f"the stratum `{name}` has no residuals to give an error. {instead}")
        root = np.zeros((len(model.design.names), len(part.solution.root)))
        root[part.columns] = part.solution.root[:, :-1].T * stratum.dispersion**0.5
        factor = solution.inverse @ (solution.inverse.T @ root[solution.kept])
        factors.setdefault(name, []).append(factor)
    strata = [
        (np.hstack(parts), fit.decompositions[name].df_residual) for name, parts in factors.items()
    ]
    model.estimates = replace(
        model.estimates,
        factor=np.hstack([factor for factor, _ in strata]),
        scale=1.0,
        df=min(df for _, df in strata),
        strata=strata,
    )
    return model


def averaged_model(
    fit: object,
    verb: str,
    vcov: object,
    mult_name: str | None = None,
    mult_levs: Mapping[str, Sequence[Any]] | None = None,
) -> HasDesign:
    """The model whose predictions `verb` averages."""
    if isinstance(fit, HasSeveralResponses) and not isinstance(fit, HasStrata):
        if vcov is not None:
            raise LmfitError("`vcov` is not available for several responses")
        return StackedResponses(fit, mult_name, mult_levs)
    if mult_name or mult_levs:
        raise LmfitError("`mult_name` and `mult_levs` are for a fit of several responses")
    if not isinstance(fit, HasStrata):
        return require(fit, HasDesign, verb)
    if vcov is not None:
        raise LmfitError("`Error()` strata give the covariance, so there can be no `vcov`")
    return _pooled_with_strata(fit, verb)


def _is_centred(model: HasDesign) -> bool:
    """Whether the grand mean is the intercept under sum-to-zero contrasts, as R takes it to be."""
    values = model.frame.values
    labels = model.design.terms.predictors
    numbers = [array_of(values[x]) for x in labels if x not in model.design.levels]
    departures = model.matrix.dense() - grid_of(model).averaged({}).rows
    return all(
        (np.abs(columns.mean(axis=0)) <= 1e-9 * np.abs(columns).max(axis=0)).all()
        for columns in (*numbers, departures[:, model.design.terms.intercept :])
    )


def bias_note(model: HasDesign, slopes: bool = False) -> str:
    """R's note under the means of strata; or ours, where R's means would be biased."""
    if not model.estimates.strata:
        return ""
    if slopes or _is_centred(model):
        return "Warning: EMMs are biased unless design is perfectly balanced"
    return "Unlike R's, these means are not biased by unequal groups or covariates"
