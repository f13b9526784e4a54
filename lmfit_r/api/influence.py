"""Measures of influence. As in R, rows of zero weight are left out."""

from typing import Any

import numpy as np

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA
from lmfit_r.inference.influence import Influence
from lmfit_r.render.influence import measure_names
from lmfit_r.results.fits import model_of
from lmfit_r.results.influence import InfluenceMeasures
from lmfit_r.results.pandas_types import Table, Vector, table, vector

# A row that is fitted exactly gives 0/0, which is reported as NaN.
_quietly = np.errstate(all="ignore")


def _by_row(influence: Influence, values: Array, fill: float = NA) -> Vector:
    return vector(*influence.model.frame.rows.pad(values, fill, influence.held))


def _by_coefficient(influence: Influence, values: Array) -> Table:
    model = influence.model
    padded, labels = model.frame.rows.pad(values, 0.0, influence.held)
    return table(Labelled(labels, model.kept_names, padded))


def hatvalues(model: Any) -> Vector:
    """The leverages."""
    influence = Influence(model_of(model, "hatvalues"))
    return _by_row(influence, influence.hat, 0.0)


@_quietly
def cooks_distance(model: Any) -> Vector:
    """Cook's distances."""
    influence = Influence(model_of(model, "cooks_distance"))
    return _by_row(influence, influence.cooks_distance())


@_quietly
def rstandard(model: Any, type: str | None = None) -> Vector:
    """Standardised residuals.

    `type` is "sd.1" or "predictive" for a linear model, "deviance" or "pearson" for a glm.
    """
    influence = Influence(model_of(model, "rstandard"))
    kinds = ("deviance", "pearson") if influence.generalized else ("sd.1", "predictive")
    kind = kinds[0] if type is None else choose("type", type, kinds)
    return _by_row(influence, influence.standardized("pearson" if kind == "sd.1" else kind))


@_quietly
def rstudent(model: Any) -> Vector:
    """Studentised residuals, each scaled by the fit without its row."""
    influence = Influence(model_of(model, "rstudent"))
    return _by_row(influence, influence.studentized())


@_quietly
def dffits(model: Any) -> Vector:
    """The standardised change in each fitted value when its row is left out."""
    influence = Influence(model_of(model, "dffits"))
    return _by_row(influence, influence.dffits())


@_quietly
def covratio(model: Any) -> Vector:
    """The change in the determinant of the estimates' covariance when each row is left out."""
    influence = Influence(model_of(model, "covratio"))
    return _by_row(influence, influence.covratio())


@_quietly
def dfbeta(model: Any) -> Table:
    """The change in each coefficient when each row is left out."""
    influence = Influence(model_of(model, "dfbeta"))
    return _by_coefficient(influence, influence.dfbeta())


@_quietly
def dfbetas(model: Any) -> Table:
    """`dfbeta` in standard errors."""
    influence = Influence(model_of(model, "dfbetas"))
    return _by_coefficient(influence, influence.dfbeta(standardized=True))


@_quietly
def influence_measures(model: Any) -> InfluenceMeasures:
    """dfbetas, dffits, covariance ratios, Cook's distances and leverages, side by side."""
    influence = Influence(model_of(model, "influence_measures"))
    inner = influence.model
    values, labels = inner.frame.rows.pad(influence.measures(), NA, influence.held)
    absent = np.isnan(values[:, -1])
    values[absent, : inner.rank], values[absent, -3], values[absent, -1] = 0.0, 1.0, 0.0
    return InfluenceMeasures(inner, Labelled(labels, measure_names(inner.kept_names), values))
