"""`ref_grid`: a model with the points at which its marginal means are taken."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

from lmfit_r.base.errors import LmfitError
from lmfit_r.core.abilities import HasDesign
from lmfit_r.core.decomposition import HasStrata
from lmfit_r.core.several_responses import HasSeveralResponses
from lmfit_r.verbs.explanations.separation import separation_note
from lmfit_r.verbs.marginal.category_modes import points_in_mode
from lmfit_r.verbs.marginal.coefficients import marginal_estimates, mixed_df_method
from lmfit_r.verbs.marginal.combinations import Combinations, note_after_regridding
from lmfit_r.verbs.marginal.inference import Inference
from lmfit_r.verbs.marginal.results import Means
from lmfit_r.verbs.marginal.strata_means import averaged_model, bias_note
from lmfit_r.verbs.robust.given import covariance_note


@dataclass(frozen=True, eq=False)
class GridOptions:
    """The arguments that `emmeans` and `ref_grid` share, which define the grid."""

    at: Mapping[str, Any] | None = None
    vcov: Any = None
    offset: float | None = None
    cov_reduce: Callable[[Any], Any] | bool = True
    cov_keep: str | Sequence[str] | None = None
    regrid: str | None = None
    df: float | None = None
    lmer_df: str | None = None
    mode: str | None = None
    nuisance: str | Sequence[str] | None = None
    non_nuisance: str | Sequence[str] | None = None
    wt_nuis: str | None = None
    mult_name: str | None = None
    mult_levs: Mapping[str, Sequence[Any]] | None = None

    def check_none_given(self) -> None:
        """Refuse these arguments beside a grid that has been made already."""
        for name, default in vars(GridOptions()).items():
            if getattr(self, name) is not default:
                raise LmfitError(f"the grid is already made, so give `{name}` to `ref_grid`")


class MarginalModel:
    """A fit's coefficients and the points of its grid, from which any marginal means follow."""

    def __init__(self, fit: object, verb: str, options: GridOptions) -> None:
        if options.offset is not None and not isinstance(options.offset, Real):
            raise LmfitError(f"`offset` must be one number, not {options.offset!r}")
        if options.regrid not in (None, "response"):
            raise LmfitError(f'`regrid` can only be "response", not {options.regrid!r}')
        self.options = options
        self.model = averaged_model(fit, verb, options.vcov, options.mult_name, options.mult_levs)
        self.points = points_in_mode(
            self.model, options.mode, options.at, options.cov_reduce, options.cov_keep
        )
        self.points.set_nuisance(options.nuisance, options.non_nuisance, options.wt_nuis)
        self.estimates = marginal_estimates(
            self.model, options.vcov, options.df, options.lmer_df, by_category=True
        )
        self.df_note = "user-specified"
        if options.df is None:
            self.df_note = mixed_df_method(self.model, options.vcov, options.lmer_df)
        self.export_notes = (covariance_note(options.vcov), separation_note(self.model))

    def means(self, names: list[str], weights: object = None) -> Combinations:
        """The mean for each combination of some predictors, averaged over the others."""
        average = self.points.back_transformed_means if self.options.regrid else self.points.means
        means = average(names, self.estimates, weights, offset=self.options.offset)
        return replace(
            means,
            caution=bias_note(self.model),
            df_note=note_after_regridding(self.df_note) if self.options.regrid else self.df_note,
            export_notes=self.export_notes,
        )


class RefGrid(Means):
    """The prediction at every point of a reference grid. `emmeans` takes it in place of a fit."""

    def __init__(self, marginal_model: MarginalModel, inference: Inference) -> None:
        points = marginal_model.points
        names = [name for name in points.values if name not in points.nuisance]
        if points.mode_factor:
            names.append(points.mode_factor)
        predictions = marginal_model.means(names)
        if points.nests:
            predictions = predictions.sorted_by(names)
        if predictions.heading == "emmean":
            predictions = replace(predictions, heading="prediction")
        super().__init__(predictions, inference)
        self._marginal_model = marginal_model

    def regrid(self) -> "RefGrid":
        """The same grid on the response's scale, on which `emmeans` will then average it."""
        marginal_model = copy(self._marginal_model)
        marginal_model.options = replace(marginal_model.options, regrid="response")
        return RefGrid(marginal_model, self._inference)


def ref_grid(
    object: HasDesign | HasStrata | HasSeveralResponses,
    at: Mapping[str, Any] | None = None,
    *,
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
    type: str | None = None,
) -> RefGrid:
    """The reference grid: the predictions that `emmeans` averages.

    Args:
        object: A fit with a formula.
        at, vcov, offset, cov_reduce, cov_keep, regrid, df, lmer_df, mode: As in `emmeans`.
        nuisance, non_nuisance, wt_nuis, mult_name, mult_levs: As in `emmeans`.
        type: "response" shows the predictions, and any means of them, back-transformed.

    Returns:
        A `RefGrid`, for `summary`, `emmeans`, `emmip` and `contrast`.

    Example:
        >>> grid = ref_grid(lm("mpg ~ wt + hp", data("mtcars")), at={"wt": [2, 3.5]})
        >>> print(summary(grid))
          wt  hp prediction    SE df
         2.0 147       24.8 0.896 29
         3.5 147       19.0 0.492 29
    """
    options = GridOptions(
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
    inference = Inference(limits=False).with_arguments(type=type)
    return RefGrid(MarginalModel(object, "ref_grid", options), inference)
