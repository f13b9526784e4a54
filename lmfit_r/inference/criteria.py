"""Information criteria."""

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.inference.generalized import GeneralizedModel
from lmfit_r.inference.model import Model


def information(model: Model, penalty: float) -> float:
    """Minus twice the log-likelihood, plus a penalty for each parameter (sigma is one)."""
    value, parameters = model.log_likelihood
    return float(penalty * parameters - 2 * value)


def bic_penalty(model: Model) -> float:
    """The log of the number of rows. For a glm, R counts those of zero weight too."""
    return float(np.log(model.frame.count if isinstance(model, GeneralizedModel) else model.nobs))


@np.errstate(divide="ignore")
def least_squares_misfit(rss: Array | float, rows: int, scale: float) -> Array:
    """Minus twice the log-likelihood up to a constant; with a known `scale`, Mallows' part."""
    return np.asarray(rss / scale - rows if scale > 0 else rows * np.log(rss / rows))


def selection_criterion(model: Model, scale: float, k: float) -> tuple[int, float]:
    """R's `extractAIC`."""
    used = model.frame.count - model.df_residual
    if isinstance(model, GeneralizedModel):
        return used, model.aic + (k - 2) * used
    return used, float(least_squares_misfit(model.deviance, model.frame.count, scale) + k * used)
