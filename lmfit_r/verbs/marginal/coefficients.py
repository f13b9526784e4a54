"""The coefficients that marginal means combine, with their degrees of freedom."""

from dataclasses import replace
from numbers import Real

from lmfit_r.base.arguments import choose
from lmfit_r.base.errors import LmfitError, ModelError
from lmfit_r.core.abilities import HasDesign, HasFamily
from lmfit_r.core.categories import HasCategories
from lmfit_r.core.estimates import Estimates
from lmfit_r.core.random_effects import HasRandomEffects
from lmfit_r.verbs.robust.given import estimates_with

_MIXED_METHODS = {
    "kenward-roger": "Kenward-Roger",
    "satterthwaite": "Satterthwaite",
    "asymptotic": "asymptotic",
}
_MOST_ROWS_ADJUSTED = 3000  # Beyond this, emmeans' default is z tests.


def mixed_df_method(model: HasDesign, vcov: object, lmer_df: str | None) -> str:
    """emmeans' name for how the model's means get degrees of freedom; "" if it gives none."""
    if not isinstance(model, HasRandomEffects) or isinstance(model, HasFamily):
        if lmer_df is not None:
            raise LmfitError("`lmer_df` is for a fit from `lmer`")
        return model.marginal_df_name
    if lmer_df is not None:
        return choose("lmer_df", lmer_df.lower(), _MIXED_METHODS)
    if vcov is not None or model.frame.count > _MOST_ROWS_ADJUSTED:
        return "asymptotic"
    return "kenward-roger"


def marginal_estimates(
    model: HasDesign,
    vcov: object,
    df: float | None = None,
    lmer_df: str | None = None,
    by_category: bool = False,
) -> Estimates:
    """The coefficients that multiply the reference grid, with the degrees of freedom of means.

    With `by_category`, a model of several categories gives those of all its linear predictors.
    """
    method = mixed_df_method(model, vcov, lmer_df)
    if method and vcov is None and isinstance(model, HasRandomEffects):
        estimates = model.estimates_by(_MIXED_METHODS[method])
    elif method not in ("", "asymptotic") and isinstance(model, HasRandomEffects):
        raise LmfitError(f'lmer_df="{method}" uses the fit\'s own covariance, so give no `vcov`')
    elif by_category and isinstance(model, HasCategories):
        estimates = estimates_with(model, vcov)
    elif model.outcome == "nominal":
        raise ModelError(
            f"what you asked for is not available for this {model.kind}: it needs one linear "
            "predictor. `emmeans` compares its probabilities, and `Anova` tests its terms"
        )
    else:
        estimates = model.design_part(estimates_with(model, vcov))
    if df is None and (df_method := model.marginal_df_method) is not None:
        if vcov is not None:
            raise LmfitError(
                f"the {method} method uses the fit's covariance; give `df` with `vcov`"
            )
        return replace(estimates, df_method=df_method)
    if df is None:
        return replace(estimates, df=model.marginal_df)
    if not (isinstance(df, Real) and df > 0):
        raise LmfitError(f"`df` must be a positive number, not {df!r}")
    return replace(estimates, df=df, strata=(), df_method=None)
