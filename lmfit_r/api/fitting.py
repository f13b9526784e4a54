"""`lm`, `aov` and `glm`, and the fits that they return."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from lmfit_r.api import extractors, influence, plots, prediction, reports, selection, tables, tidy
from lmfit_r.api.running import run
from lmfit_r.base.errors import LmfitError
from lmfit_r.core.call import new_request
from lmfit_r.core.caller import Caller
from lmfit_r.inference.model import LinearModel
from lmfit_r.results.fits import Fit, GeneralizedFit, LinearFit, VarianceFit, linear_model_of


class _Verbs(Fit):
    """The everyday verbs, as methods. They are the very functions, so each is written once."""

    summary = tables.summary
    anova = tables.anova
    confint = tables.confint
    predict = prediction.predict
    vcov = extractors.vcov
    nobs = extractors.nobs
    logLik = extractors.logLik
    AIC = extractors.AIC
    BIC = extractors.BIC
    hatvalues = influence.hatvalues
    cooks_distance = influence.cooks_distance
    rstandard = influence.rstandard
    rstudent = influence.rstudent
    update = selection.update
    drop1 = selection.drop1
    add1 = selection.add1
    step = selection.step
    plot = plots.plot
    plot_fit = plots.plot_fit
    equation = reports.equation
    explain = reports.explain
    tidy, glance, augment = tidy.tidy, tidy.glance, tidy.augment

    def _by_row(self, name: str, field: bool) -> object:
        if field:
            return super()._by_row(name, field)
        if name.startswith(("fitted", "resid")):
            return (extractors.fitted if name[0] == "f" else extractors.resid)(self)
        return getattr(self, name.replace(".", "_"))()


class Lm(_Verbs, LinearFit):
    """What `lm` returns."""


class Aov(_Verbs, VarianceFit):
    """What `aov` returns."""


class Glm(_Verbs, GeneralizedFit):
    """What `glm` returns."""


def _renamed(function: str, fit: Fit, given: list[Any], caller: Caller) -> LinearModel:
    """The model of `aov(fit)` or `lm(fit)`: the same numbers under another call."""
    model = linear_model_of(fit, function)
    if any(argument is not None for argument in given):
        raise LmfitError(f"`{function}(fit)` takes no other argument; change the fit with `update`")
    words = {"formula": caller.words("formula", fit, "<fit>")}
    return replace(model, request=replace(model.request, function=function, words=words))


def lm(
    formula: str | Fit,
    data: Any = None,
    subset: Any = None,
    weights: Any = None,
    na_action: str | None = None,
    *,
    contrasts: Mapping[str, Any] | None = None,
    offset: Any = None,
    tol: float | None = None,
    env: Mapping[str, Any] | None = None,
) -> Lm:
    """Fit a linear model by least squares.

    Args:
        formula: R's formula, in a string.
        data: A pandas, Polars or Arrow table, or a dict of columns. Names that it lacks are
            looked up among the caller's variables.
        subset: An R expression in a string; or a boolean mask, positions from 0, or a slice.
        weights: An R expression in a string, or a vector.
        na_action: "na.omit" (the default), "na.exclude" or "na.fail".
        contrasts: For each factor, a name such as "contr.sum", or a matrix.
        offset: An R expression in a string, or a vector.
        tol: A column is aliased if less than this share of it is new. The default is 1e-7.
        env: Your own functions, and any values, for the formula to use.
    """
    caller = Caller(lm)
    given = {"subset": subset, "weights": weights, "na_action": na_action}
    given |= {"contrasts": contrasts, "offset": offset, "tol": tol, "env": env}
    if isinstance(formula, Fit):
        return Lm(_renamed("lm", formula, [data, *given.values()], caller))
    return Lm(run(*new_request("lm", formula, data, given, caller)))


def aov(
    formula: str | Fit,
    data: Any = None,
    *,
    subset: Any = None,
    weights: Any = None,
    na_action: str | None = None,
    contrasts: Mapping[str, Any] | None = None,
    offset: Any = None,
    tol: float | None = None,
    env: Mapping[str, Any] | None = None,
) -> Aov:
    """Fit a linear model that prints as an analysis of variance.

    `formula` may also be a fit from `lm`. The other arguments are those of `lm`.
    """
    caller = Caller(aov)
    given = {"subset": subset, "weights": weights, "na_action": na_action}
    given |= {"contrasts": contrasts, "offset": offset, "tol": tol, "env": env}
    if isinstance(formula, Fit):
        return Aov(_renamed("aov", formula, [data, *given.values()], caller))
    return Aov(run(*new_request("aov", formula, data, given, caller)))


def glm(
    formula: str,
    family: Any = None,
    data: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: str | None = None,
    *,
    start: Sequence[float] | None = None,
    offset: Any = None,
    contrasts: Mapping[str, Any] | None = None,
    maxit: int | None = None,
    epsilon: float | None = None,
    control: Mapping[str, float] | None = None,
    env: Mapping[str, Any] | None = None,
) -> Glm:
    """Fit a generalised linear model. As in R, the family comes second, before the data.

    Args:
        family: `binomial`, `"binomial"` or `binomial(link="probit")`. The default is `gaussian`.
        start: Starting values for the coefficients.
        maxit: The most iterations. The default is 25.
        epsilon: The relative change in deviance at which to stop. The default is 1e-8.
        control: Those two in a dict, as R's `control = list(maxit = 50)` has them.

    The other arguments are those of `lm`.
    """
    caller = Caller(glm)
    if hasattr(family, "columns") or isinstance(family, Mapping):
        raise LmfitError("as in R, `glm` takes the family second; name the table with `data=`")
    given = {"family": family, "weights": weights, "subset": subset, "na_action": na_action}
    given |= {"start": start, "offset": offset, "contrasts": contrasts}
    given |= {"maxit": maxit, "epsilon": epsilon, "control": control, "env": env}
    return Glm(run(*new_request("glm", formula, data, given, caller)))
