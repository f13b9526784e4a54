"""`summary`, `anova` and `confint`."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from lmfit_r.base.arguments import check_level, choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError, ModelError, suggestion
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA
from lmfit_r.inference import anova as analysis
from lmfit_r.inference.coefficients import standard_errors, tails, wald_intervals
from lmfit_r.inference.generalized import GeneralizedModel
from lmfit_r.inference.model import LinearModel, Model
from lmfit_r.inference.profile import profile_interval
from lmfit_r.render import headings
from lmfit_r.results.fits import Fit, VarianceFit, linear_model_of, model_of
from lmfit_r.results.influence import InfluenceMeasures
from lmfit_r.results.pandas_types import Table, anova_table, table, vector
from lmfit_r.results.summaries import GlmSummary, LmSummary, aov_summary


def summary(object: Any, correlation: bool = False, *, dispersion: float | None = None) -> Any:
    """The coefficient table and the fit statistics; for `aov`, the analysis of variance.

    `correlation` adds the correlations of the estimates. `dispersion` fixes that of a glm.
    """
    if isinstance(object, InfluenceMeasures):
        return object.summary()
    model = model_of(object, "summary")
    if isinstance(model, GeneralizedModel):
        if dispersion is not None and not dispersion > 0:
            raise LmfitError(f"`dispersion` must be positive, not {dispersion!r}")
        return GlmSummary(model, correlation, dispersion)
    if dispersion is not None:
        raise ModelError("`dispersion` is for the summary of a glm")
    assert isinstance(model, LinearModel)
    return aov_summary(model) if isinstance(object, VarianceFit) else LmSummary(model, correlation)


def summary_lm(object: Any, correlation: bool = False) -> LmSummary:
    """The regression summary of a fit, even one from `aov`."""
    return LmSummary(linear_model_of(object, "summary_lm"), correlation)


def anova(object: Any, *others: Fit, test: str | bool | None = None) -> Table:
    """The sequential analysis of variance or deviance of one fit, or a comparison of several.

    `test` is "F", "Chisq", "LRT", "Rao", "Cp" or False. The default is "F", or "Chisq" for a
    binomial or Poisson fit. The table of one linear model always has F tests.
    """
    models = [model_of(fit, "anova") for fit in (object, *others)]
    first = models[0]
    chosen = analysis.default_test(first) if test is None else None
    chosen = choose("test", test, analysis.TESTS) if test else chosen
    if others:
        result = anova_table(analysis.comparison_table(models, chosen), headings.comparison(models))
        result._details = {"term": [headings.formula_line(model) for model in models]}
        return result
    if isinstance(first, GeneralizedModel):
        return anova_table(analysis.deviance_table(first, chosen), headings.deviance(first))
    assert isinstance(first, LinearModel)
    analysis.warn_if_perfect(first)
    return anova_table(analysis.variance_table(first), headings.variance(first))


def chosen_places(parm: Any, names: Sequence[str], noun: str = "coefficient") -> list[int]:
    """The positions of some names, given as names or as positions from 0. None gives all."""
    if parm is None or isinstance(parm, slice):
        return list(range(len(names)))[parm or slice(None)]
    places = []
    for one in [parm] if isinstance(parm, str | Integral) else parm:
        if isinstance(one, Integral) and -len(names) <= int(one) < len(names):
            places.append(int(one) % len(names))
        elif one in names:
            places.append(names.index(one))
        else:
            raise LmfitError(f"no {noun} {one!r}{suggestion(str(one), names)}")
    return places


def interval_table(names: Sequence[str], limits: Array, parm: Any, level: float) -> Table:
    """Some rows of a table of limits, under R's headings."""
    places = chosen_places(parm, names)
    rows = [names[place] for place in places]
    return table(Labelled(rows, headings.percentages(tails(level)), limits[places]))


def _shown(fit: Fit, model: Model, limits: Array) -> tuple[list[str], Array]:
    """An aliased coefficient has a row of NA, except in `aov`."""
    if isinstance(fit, VarianceFit):
        return model.kept_names, limits
    return model.design.names, model.solution.padded(limits)


def own_limits(model: Model, level: float, parm: Any = None) -> Array:
    """The limits of the estimated coefficients. A glm profiles only those in `parm`."""
    if not isinstance(model, GeneralizedModel):
        return wald_intervals(model.estimates, standard_errors(model), model.df_residual, level)
    wanted = set(chosen_places(parm, model.design.names))
    limits = np.full((model.rank, 2), NA)
    for place, column in enumerate(model.solution.kept):
        if column in wanted:
            limits[place] = profile_interval(model, place, level)
    return limits


def confint(object: Any, parm: Any = None, level: float = 0.95) -> Any:
    """Confidence intervals for the coefficients: by t for lm, by profile likelihood for glm.

    `parm` picks coefficients by name, or by position from 0.
    """
    model = model_of(object, "confint")
    check_level(level)
    result = interval_table(*_shown(object, model, own_limits(model, level, parm)), parm, level)
    if isinstance(model, GeneralizedModel) and len(result) == 1:
        return vector(result.to_numpy()[0], result.columns)  # As in R.
    return result


def confint_default(object: Any, parm: Any = None, level: float = 0.95) -> Table:
    """Wald intervals, from the normal distribution."""
    model = model_of(object, "confint_default")
    check_level(level)
    limits = wald_intervals(model.estimates, standard_errors(model), np.inf, level)
    return interval_table(*_shown(object, model, limits), parm, level)
