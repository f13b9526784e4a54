"""`emmeans`, `emtrends`, and the functions of their results."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, cast, overload

import numpy as np

from lmfit_r.base.arguments import several
from lmfit_r.base.errors import LmfitError, ModelError
from lmfit_r.core.abilities import HasDesign
from lmfit_r.core.decomposition import HasStrata
from lmfit_r.core.several_responses import HasSeveralResponses
from lmfit_r.values.kinds import Several
from lmfit_r.verbs.marginal.combinations import Combinations
from lmfit_r.verbs.marginal.contrast_families import METHODS, method_named
from lmfit_r.verbs.marginal.grid import GridOptions, MarginalModel, RefGrid
from lmfit_r.verbs.marginal.inference import Inference
from lmfit_r.verbs.marginal.points import GridPoints
from lmfit_r.verbs.marginal.results import Means, MeansList
from lmfit_r.verbs.marginal.specs import Specs, read_specs
from lmfit_r.verbs.marginal.strata_means import bias_note
from lmfit_r.verbs.marginal.tables import MeansTable

_CONTRAST_OPTIONS = (
    "adjust",
    "cross_adjust",
    "ref",
    "reverse",
    "include",
    "exclude",
    "max_degree",
    "ratios",
)


@dataclass(frozen=True, eq=False)
class _Report:
    """Turns specifications into means and their contrasts, for `emmeans` and `emtrends`."""

    points: GridPoints
    compute: Callable[[list[str]], Combinations]  # The means or slopes by some predictors.
    by: str | Sequence[str] | None
    contr: object
    options: dict[str, Any]
    title: str

    def of(self, specs: str | Sequence[str]) -> Means:
        """The means that `specs` asks for. With contrasts or several formulas, it is a list."""
        parts: dict[str, Means] = {}
        if isinstance(specs, list | tuple) and any("~" in str(formula) for formula in specs):
            for formula in specs:
                parts |= self._parts(read_specs(formula), in_list=True)
        else:
            parts = self._parts(read_specs(specs), in_list=False)
            if len(parts) == 1:
                return parts[self.title]
        return cast(Means, MeansList(parts))

    def _parts(self, specs: Specs, in_list: bool) -> dict[str, Means]:
        """The means of one specification, and any contrasts, under R's names for them."""
        points = self.points
        by = [points.named(name) for name in several(self.by) or specs.by]
        groups = tuple(dict.fromkeys([*points.outer_factors(by), *by]))
        predictors = dict.fromkeys(points.named(name) for name in [*specs.names, *specs.by])
        names = [name for name in predictors if name not in groups]
        method = specs.method if self.contr is None else self.contr

        options = self.options
        if method is not None:
            options = {key: value for key, value in options.items() if key not in _CONTRAST_OPTIONS}
        inference = Inference(by=groups).with_arguments(**options)
        means = Means(self.compute([*names, *groups]), inference)
        if not in_list:
            if method is None:
                return {self.title: means}
            return {self.title: means, "contrasts": means.contrast(method, **self.options)}

        subject = " | ".join(", ".join(part) for part in (names, groups) if part)
        parts = {f"emmeans of {subject}": means}
        if method is not None:
            kind = METHODS[method_named(method)].title if isinstance(method, str) else "contrasts"
            heading = str(len(names) + len(groups))  # It is R's quirk to head them by this count.
            parts[f"{kind} of {subject}"] = means.contrast(method, name=heading, **self.options)
        return parts


def emmeans(
    object: HasDesign | HasStrata | HasSeveralResponses | RefGrid,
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
    mode: str | None = None,
    nuisance: str | Sequence[str] | None = None,
    non_nuisance: str | Sequence[str] | None = None,
    wt_nuis: str | None = None,
    mult_name: str | None = None,
    mult_levs: Mapping[str, Sequence[Any]] | None = None,
    **options: Any,
) -> Means:
    """Estimated marginal means: each group's predicted mean, adjusted for the other predictors.

    The predictions are averaged equally over the levels of the other factors, with other numbers at
    their means. SPSS uses the same name, and SAS calls them least-squares means. Give the result to
    `pairs` to compare the groups. For a glm, add `type="response"` to get probabilities or rates.

    Args:
        object: A fit with a formula, or its `ref_grid`. Any `Error()` strata must be balanced.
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
        cov_keep: Numeric predictors that keep every value, by name. A number, such as the default
            "2", stands for all that have no more values than that.
        regrid: "response" back-transforms each prediction before they are averaged.
        df: Degrees of freedom in place of the model's.
        lmer_df: For `lmer`: "kenward-roger", "satterthwaite" or "asymptotic". As in R, the default
            is the first up to 3,000 rows, and the last beyond.
        mult_name: For several responses, the name of the factor that tells them apart. The default
            is "rep.meas".
        mult_levs: In its place, the levels of one or more factors, the first varying fastest.
        nuisance: Predictors in no interaction, to be averaged out before the grid is made.
        non_nuisance: The predictors to keep, if all others are a nuisance.
        wt_nuis: "equal" or "proportional", for those. The default follows `weights`.
        mode: For `polr`: "latent" (the default), "linear.predictor", "cum.prob", "exc.prob",
            "prob" or "mean.class". For `multinom`: "prob" (the default) or "latent". `specs` may
            then name the response, or `cut`.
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
    grid_options = GridOptions(
        at=at,
        vcov=vcov,
        offset=offset,
        cov_reduce=cov_reduce,
        cov_keep=cov_keep,
        regrid=regrid,
        df=df,
        lmer_df=lmer_df,
        mode=mode,
        nuisance=nuisance,
        non_nuisance=non_nuisance,
        wt_nuis=wt_nuis,
        mult_name=mult_name,
        mult_levs=mult_levs,
    )
    if isinstance(object, RefGrid):
        grid_options.check_none_given()
        marginal_model = object._marginal_model
        if object._inference.response:
            options.setdefault("type", "response")
    else:
        marginal_model = MarginalModel(object, "emmeans", grid_options)
    points = marginal_model.points

    def compute(names: list[str]) -> Combinations:
        means = marginal_model.means(names, weights)
        points.warn_of_interactions(set(means.labels) & set(points.values))
        return means

    return _Report(points, compute, by, contr, options, "emmeans").of(specs)


def emtrends(
    object: HasDesign | HasStrata | HasSeveralResponses,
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
    """Estimate the slope of a numeric predictor in each group, so that the slopes can be compared.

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
    grid_options = GridOptions(
        at=at, vcov=vcov, cov_reduce=cov_reduce, cov_keep=cov_keep, df=df, lmer_df=lmer_df
    )
    marginal_model = MarginalModel(object, "emtrends", grid_options)
    model = marginal_model.model
    points = marginal_model.points
    estimates = marginal_model.estimates
    name = points.named(var)
    if points.grid.is_categorical(name):
        raise ModelError(f"`{var}` is a factor, so it has no slope; compare its `emmeans`")
    low, high = points.grid.span(name)
    step = (high - low) / 1000 if delta_var is None else delta_var
    if not (isinstance(step, Real) and step):
        raise LmfitError(f"a slope needs a step in `{name}`; give `delta_var`, a number but 0")
    columns = [x for term in model.design.coded if term.variables == (var,) for x in term.columns]
    if var != name and len(columns) != 1:
        raise ModelError(f'`{var}` is not a term with one column; write var="{name}"')

    def compute(names: list[str]) -> Combinations:
        here = points.means(names, estimates, weights)
        beyond = points.means(names, estimates, weights, shift={name: step})
        rise = beyond.rows - here.rows
        run = step if var == name else rise[:, columns]
        return replace(
            here,
            rows=rise / np.where(run, run, 1),
            offset=here.offset * 0,  # It stays NaN where there is no mean.
            heading=f"{var}.trend",
            scale=None,
            caution=bias_note(model, slopes=True),
            df_note=marginal_model.df_note,
            export_notes=marginal_model.export_notes,
        )

    return _Report(points, compute, by, contr, options, "emtrends").of(specs)


def _require_means(thing: object, verb: str) -> Any:
    """The marginal means that were passed to `verb`; or a refusal that shows what to write."""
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
    return _require_means(object, "contrast").contrast(method, **options)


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
    return _require_means(object, "regrid").regrid()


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
            `cross_adjust`, such as "bonferroni", to adjust each test again across the groups;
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
    return _require_means(object, "test").test(null, **options)


vars(test)["__test__"] = False  # Or pytest would run it from any file that imports everything.
