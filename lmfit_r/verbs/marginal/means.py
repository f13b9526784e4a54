"""`emmeans`, `emtrends`, and the functions of their results."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, cast, overload

import numpy as np

from lmfit_r.base.arguments import several
from lmfit_r.base.errors import LmfitError, ModelError
from lmfit_r.core.abilities import HasDesign
from lmfit_r.core.decomposition import HasStrata
from lmfit_r.values.kinds import Several
from lmfit_r.verbs.marginal.combinations import Combinations
from lmfit_r.verbs.marginal.families import METHODS, method_named
from lmfit_r.verbs.marginal.inference import Inference
from lmfit_r.verbs.marginal.points import Points, marginal_estimates, mixed_df_method, read_specs
from lmfit_r.verbs.marginal.results import Means, MeansList
from lmfit_r.verbs.marginal.strata import averaged_model, caution
from lmfit_r.verbs.marginal.tables import MeansTable

_OF_CONTRASTS = ("adjust", "ref", "reverse", "include", "exclude", "max_degree", "ratios")


def _reported(
    points: Points,
    compute: Callable[[list[str]], Combinations],
    specs: Any,
    by: Any,
    contr: Any,
    options: dict[str, Any],
    title: str,
) -> Means | MeansList:
    """The means that a specification asks for, with any contrasts; or those of each in a list."""

    def one(formula: Any, in_list: bool) -> dict[str, Means]:
        read, own = read_specs(formula), dict(options)
        asked = list(map(points.named, several(by) or read.by))
        holders = [outer for name in asked for outer in points.nests.get(name, ())]
        groups = tuple(dict.fromkeys([*holders, *asked]))
        names = [
            x for x in dict.fromkeys(map(points.named, [*read.names, *read.by])) if x not in groups
        ]
        method = read.method if contr is None else contr
        passed = {x: own.pop(x) for x in _OF_CONTRASTS if x in own and method is not None}
        means = Means(compute([*names, *groups]), Inference(by=groups).changed(**own))
        of = " | ".join(filter(None, [", ".join(names), ", ".join(groups)]))
        parts = {f"emmeans of {of}" if in_list else title: means}
        if method is not None and in_list:
            kind = METHODS[method_named(method)].title if isinstance(method, str) else "contrasts"
            heading = str(len(names) + len(groups))  # As in R.
            parts[f"{kind} of {of}"] = means.contrast(method, name=heading, **own, **passed)
        elif method is not None:
            parts["contrasts"] = means.contrast(method, **own, **passed)
        return parts

    if isinstance(specs, list | tuple) and any("~" in str(formula) for formula in specs):
        return MeansList({x: own for formula in specs for x, own in one(formula, True).items()})
    parts = one(specs, False)
    return parts[title] if len(parts) == 1 else MeansList(parts)


def emmeans(
    object: HasDesign | HasStrata,
    specs: str | Sequence[str],
    by: str | Sequence[str] | None = None,
    *,
    contr: Any = None,
    at: Mapping[str, Any] | None = None,
    weights: str | Several[float] | None = None,
    vcov: Any = None,
    offset: float | None = None,
    cov_reduce: Callable[[Any], Any] | bool = True,
    cov_keep: str | Sequence[str] | None = None,
    regrid: str | None = None,
    df: float | None = None,
    lmer_df: str | None = None,
    **options: Any,
) -> Means:
    """Estimated marginal means: predictions averaged over the other factors' levels.

    Args:
        object: A fit with a formula. Any `Error()` strata must be balanced.
        specs: A name, a list of names, or a formula: "~ a * b", "~ a | b" for `a` within each
            `b`, or "pairwise ~ a" to add a family of `contrast`. Or a list of formulas.
        by: The predictors that make groups, as after `|`.
        contr: Contrasts to add, as before `~`.
        at: Values for predictors. Otherwise a number is held at its mean, unless it has only two
            values, and a factor takes all its levels.
        weights: "equal", "proportional", "outer", "cells", "flat", or a number for each
            combination that is averaged over.
        vcov: A covariance matrix, a function such as `vcovHC`, or a name such as "HC3".
        offset: A value in place of the model's offset: 0 gives rates for one unit of exposure.
        cov_reduce: A function in place of the mean, or False to keep every value.
        cov_keep: Numeric predictors that keep every value.
        regrid: "response" back-transforms each prediction before they are averaged.
        df: Degrees of freedom in place of the model's.
        lmer_df: For `lmer`: "kenward-roger", "satterthwaite" or "asymptotic". As in R, the default
            is the first up to 3,000 rows, and the last beyond.
        options: As in `summary`: `type="response"`, `level`, `adjust`, `infer`, `null`, `side`
            and `delta`. With contrasts, `adjust` and the choices of `contrast` go to them.

    Returns:
        `Means`; with contrasts, a `MeansList` of `emmeans` and `contrasts`.

    Example:
        >>> print(emmeans(lm("weight ~ group", data("PlantGrowth")), "~ group"))
         group emmean    SE df lower.CL upper.CL
         ctrl    5.03 0.197 27     4.63     5.44
         trt1    4.66 0.197 27     4.26     5.07
         trt2    5.53 0.197 27     5.12     5.93
        Confidence level used: 0.95
    """
    model = averaged_model(object, "emmeans", vcov)
    points = Points(model, at, cov_reduce, cov_keep)
    estimates = marginal_estimates(model, vcov, df, lmer_df)
    df_note = mixed_df_method(model, vcov, lmer_df) if df is None else "user-specified"
    if offset is not None and not isinstance(offset, Real):
        raise LmfitError(f"`offset` must be one number, not {offset!r}")
    if regrid not in (None, "response"):
        raise LmfitError(f'`regrid` can only be "response", not {regrid!r}')

    def compute(names: list[str]) -> Combinations:
        means = points.back_transformed if regrid else points.means
        result = means(names, estimates, weights, offset=offset)
        points.warn_of_interactions(set(result.labels) & set(points.values))
        return replace(result, caution=caution(model), df_note=df_note)

    return cast(Means, _reported(points, compute, specs, by, contr, options, "emmeans"))


def emtrends(
    object: HasDesign | HasStrata,
    specs: str | Sequence[str],
    var: str,
    *,
    by: str | Sequence[str] | None = None,
    contr: Any = None,
    at: Mapping[str, Any] | None = None,
    weights: str | Several[float] | None = None,
    vcov: Any = None,
    delta_var: float | None = None,
    cov_reduce: Callable[[Any], Any] | bool = True,
    cov_keep: str | Sequence[str] | None = None,
    df: float | None = None,
    lmer_df: str | None = None,
    **options: Any,
) -> Means:
    """Estimated marginal slopes of the linear predictor.

    Args:
        object: A fit from `lm`, `aov` or `glm`.
        specs: As in `emmeans`.
        var: A numeric predictor, or a term made of one, such as "log(dose)".
        by: As in `emmeans`.
        contr: As in `emmeans`.
        at: As in `emmeans`. The slope of a curve is taken at these values.
        weights: As in `emmeans`.
        vcov: As in `emmeans`.
        delta_var: The step of the difference quotient: by default, a thousandth of the range.
        cov_reduce: As in `emmeans`.
        cov_keep: As in `emmeans`.
        df, lmer_df: As in `emmeans`.
        options: As in `emmeans`.

    Returns:
        `Means`; with contrasts, a `MeansList` of `emtrends` and `contrasts`.

    Example:
        >>> fit = lm("bwt ~ factor(smoke) * age", data("birthwt"))
        >>> print(pairs(emtrends(fit, "~ smoke", var="age")))
         contrast        estimate   SE  df t.ratio p.value
         smoke0 - smoke1     46.6 20.4 185   2.278  0.0239
    """
    model = averaged_model(object, "emtrends", vcov)
    points = Points(model, at, cov_reduce, cov_keep)
    estimates = marginal_estimates(model, vcov, df, lmer_df)
    df_note = mixed_df_method(model, vcov, lmer_df) if df is None else "user-specified"
    name = points.named(var)
    if points.grid.is_categorical(name):
        raise ModelError(f"`{var}` is a factor, so it has no slope; compare its `emmeans`")
    low, high = points.grid.span(name)
    step = (high - low) / 1000 if delta_var is None else delta_var
    if not (isinstance(step, Real) and step):
        raise LmfitError(f"a slope needs a step in `{name}`; give `delta_var`, a number but 0")
    own = [term.columns for term in model.design.coded if term.variables == (var,)]
    if var != name and not (own and len(own[0]) == 1):
        raise ModelError(f'`{var}` is not a term with one column; write var="{name}"')

    def compute(names: list[str]) -> Combinations:
        here, there = (points.means(names, estimates, weights, {name: x}) for x in (0, step))
        rise = there.rows - here.rows
        run = step if var == name else rise[:, own[0]]
        rows, heading = rise / np.where(run, run, 1), f"{var}.trend"
        here = replace(here, caution=caution(model, slopes=True), df_note=df_note)
        return replace(here, rows=rows, offset=here.offset * 0, heading=heading, scale=None)

    return cast(Means, _reported(points, compute, specs, by, contr, options, "emtrends"))


def _means(thing: object, verb: str) -> Any:
    if not isinstance(thing, Means | MeansList):
        raise ModelError(
            f"`{verb}` takes the result of `emmeans`, not a {type(thing).__name__}; "
            f'write `{verb}(emmeans(fit, "~ group"))`'
        )
    return thing


def contrast(object: Means | MeansList, method: Any = "eff", **options: Any) -> Means:
    """Contrasts of marginal means, within each of their groups.

    Args:
        object: The result of `emmeans`, `emtrends` or `contrast`.
        method: "pairwise", "revpairwise", "trt.vs.ctrl" (or "dunnett"), "trt.vs.ctrlk", "consec",
            "mean_chg", "eff", "del.eff", "poly", "opoly", "helmert" or "identity"; or a dict
            with a list of coefficients for each contrast.
        options: `interaction`, a family or one for each factor, for contrasts of contrasts;
            `by`, the groups, or None for none; `simple`, the factors that are not groups; `ref`,
            `include` and `exclude`, levels by name or by R's number; `reverse`; `max_degree`;
            `name`; `ratios=False`, for differences of logs; and the options of `summary`.

    Returns:
        `Means`, whose table has tests with the family's usual adjustment.

    Example:
        >>> fit = lm("breaks ~ wool * tension", data("warpbreaks"))
        >>> print(contrast(emmeans(fit, "~ wool * tension"), interaction="consec"))
         wool_consec tension_consec estimate   SE df t.ratio p.value
         B - A       M - L              21.1 7.29 48   2.895  0.0057
         B - A       H - M             -10.6 7.29 48  -1.447  0.1543
    """
    return _means(object, "contrast").contrast(method, **options)


def regrid(object: Means) -> Means:
    """Back-transform marginal means, so that their contrasts are on the scale of the response.

    Args:
        object: The result of `emmeans`.

    Returns:
        `Means`, with a covariance by the delta method.

    Example:
        >>> fit = glm("breaks ~ wool", poisson, data("warpbreaks"))
        >>> print(pairs(regrid(emmeans(fit, "~ wool"))))
         contrast estimate   SE  df z.ratio p.value
         A - B        5.78 1.44 Inf   4.001 <0.0001
    """
    if isinstance(object, MeansList):
        raise ModelError("`regrid` takes the means alone: write `regrid(result.emmeans)`")
    return _means(object, "regrid").regrid()


@overload
def test(object: Means, null: Any = None, **options: Any) -> MeansTable: ...
@overload
def test(object: MeansList, null: Any = None, **options: Any) -> MeansList: ...
def test(object: Means | MeansList, null: Any = None, **options: Any) -> Any:
    """Test marginal means or their contrasts.

    Args:
        object: The result of `emmeans`, `emtrends` or `contrast`.
        null: The value under the hypothesis, on the linear scale, if not zero.
        options: `adjust`; `by`; `side`, which is "<" or ">"; `delta`, a margin of equivalence;
            `type`; or `joint=True`, for one F test in each group.

    Returns:
        The table of tests.

    Example:
        >>> means = emmeans(lm("breaks ~ wool", data("warpbreaks")), "~ wool")
        >>> print(test(means, null=25, side=">"))
         wool emmean  SE df null t.ratio p.value
         A      31.0 2.5 52   25   2.414  0.0097
         B      25.3 2.5 52   25   0.104  0.4589
        P values are right-tailed
    """
    return _means(object, "test").test(null, **options)


vars(test)["__test__"] = False  # Or pytest would run it from any file that imports everything.
