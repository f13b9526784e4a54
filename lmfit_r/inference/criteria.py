"""Information criteria, and the other statistics of a whole fit."""

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.inference.coefficients import goodness
from lmfit_r.inference.generalized import GeneralizedModel
from lmfit_r.inference.model import LinearModel, Model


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


def fit_statistics(model: Model) -> dict[str, float]:
    """The statistics of a whole fit, by the names of the broom package."""
    shared = {
        "logLik": model.log_likelihood[0],
        "AIC": information(model, 2),
        "BIC": information(model, bic_penalty(model)),
        "deviance": model.deviance,
        "df.residual": model.df_residual,
        "nobs": model.nobs,
    }
    if isinstance(model, GeneralizedModel):
        return {"null.deviance": model.null_deviance, "df.null": model.df_null, **shared}
    assert isinstance(model, LinearModel)
    fit = goodness(model)
    return {
        "r.squared": fit.r_squared,
        "adj.r.squared": fit.adj_r_squared,
        "sigma": model.sigma,
        "statistic": np.nan if fit.f_statistic is None else fit.f_statistic,
        "p.value": fit.p_value,
        "df": fit.f_df or np.nan,
        **shared,
    }
