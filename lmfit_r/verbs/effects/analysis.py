"""The arguments that the three averages share, checked and read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arguments import check_level, choose, refuse_positions, several, single_number
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ArgumentError, DataError, ModelError
from lmfit_r.base.numbers import NA
from lmfit_r.core.abilities import Regression, require
from lmfit_r.core.caller import Caller
from lmfit_r.core.categories import HasCategories
from lmfit_r.core.estimates import Estimates, Pointwise
from lmfit_r.solver.exponential_families import LINKS
from lmfit_r.solver.matrix import from_dense
from lmfit_r.verbs.effects.averaging import Averages, AveragingGroups
from lmfit_r.verbs.effects.population import Population
from lmfit_r.verbs.effects.results import Reporting
from lmfit_r.verbs.explanations.separation import separation_note
from lmfit_r.verbs.robust.autocorrelated import NeweyWest
from lmfit_r.verbs.robust.given import covariance_note, estimates_with

# marginaleffects' own names for covariances. Elsewhere "HC" is HC0, and "stata" is HC1.
_VCOV_NAMES = {"HC": "HC3", "robust": "HC3", "stata": "HC2", "NeweyWest": NeweyWest}

Transform = Callable[[Any], Any] | None

_CATEGORY_COLUMN = "group"  # As marginaleffects names it.


@dataclass(frozen=True, eq=False)
class Analysis:
    """The rows, weights and estimates that an `avg_` function works from."""

    population: Population
    weights: Array
    estimates: Estimates
    df: float
    reporting: Reporting
    caller: Caller

    def groups(self, by: Sequence[str]) -> AveragingGroups:
        """The groups of rows that some columns make."""
        columns = {name: self.population.column(name, "by", self.caller) for name in by}
        return AveragingGroups(columns, self.weights)

    @property
    def outcome_count(self) -> int:
        """The number of predictions in a row: a mean, or the probability of each category."""
        model = self.population.model
        return len(model.categories) if isinstance(model, HasCategories) else 1

    @property
    def outcomes_shown(self) -> range:
        """The positions of the reported outcomes. Of two categories, R shows only the second."""
        if self.outcome_count == 2:
            return range(1, 2)
        return range(self.outcome_count)

    def category_column(self, outcomes: Array) -> dict[str, list[str]]:
        """The column that names the category of each average, if the model has categories."""
        model = self.population.model
        if not isinstance(model, HasCategories):
            return {}
        return {_CATEGORY_COLUMN: [model.categories[place] for place in outcomes]}

    def names_in_by(self, by: object) -> list[str]:
        """The columns that `by` names."""
        names = [] if isinstance(by, bool) else several(by)
        if not all(isinstance(name, str) for name in names):
            refuse_positions(names, [], "variable")
            raise ArgumentError("`by` takes the names of columns")
        if self.outcome_count > 1 and not self.population.has_column(_CATEGORY_COLUMN):
            # R lets the categories be named too. They are always kept apart.
            names = [name for name in names if name != _CATEGORY_COLUMN]
        return list(dict.fromkeys(names))

    def check_size(self, groups: AveragingGroups, per_group: int) -> None:
        """Refuse more averages than can be held with their gradients."""
        count = groups.count * per_group * self.outcome_count
        cure = "Name fewer `variables`, or fewer groups in `by`."
        limits.check(count, limits.CONTRASTS, f"there are {count:,} averages", cure)
        size = count * len(self.estimates.names)
        limits.check(size, limits.GENERATED_VALUES, f"the averages need {size:,} numbers", cure)

    @np.errstate(all="ignore")
    def with_std_errors(self, averages: Averages) -> Pointwise:
        """The delta method. An average that depends on an aliased coefficient is NA."""
        gradients = from_dense(averages.gradients)
        std_errors = np.sqrt(self.estimates.variances(gradients))
        unknown = self.estimates.not_estimable(gradients)
        std_errors[unknown | (std_errors == 0)] = NA
        return Pointwise(np.where(unknown, NA, averages.values), std_errors, self.df)


def start_analysis(
    function: Callable[..., object],
    fit: object,
    newdata: object,
    vcov: object,
    conf_level: float,
    type: str,
    wts: object,
    df: float,
    hypothesis: float,
    transform: Transform,
    re_form: object,
) -> Analysis:
    """Check the shared arguments, and read the rows."""
    model = fit if isinstance(fit, HasCategories) else require(fit, Regression, function.__name__)
    check_level(conf_level, "conf_level")
    if not (isinstance(df, Real) and df > 0):
        raise ArgumentError(f"`df` must be a positive number, not {df!r}")
    if transform is not None and not callable(transform):
        raise ArgumentError(f"`transform` must be a function, such as `np.exp`, not {transform!r}")
    scale = _scale_of(model, type)
    link = model.link if scale == "response" else LINKS["identity"]
    population = Population(model, newdata, link, _keeps_random_effects(re_form))
    caller = Caller(function)
    given_vcov = None if isinstance(vcov, bool) else vcov
    if isinstance(vcov, str):
        given_vcov = _VCOV_NAMES.get(vcov, vcov)
    estimates = estimates_with(model, given_vcov)
    if not isinstance(model, HasCategories):
        estimates = model.design_part(estimates)
    reporting = Reporting(
        scale,
        conf_level,
        single_number(hypothesis, "hypothesis"),
        transform,
        has_std_errors=vcov is not False,
        covariance_note=covariance_note(given_vcov),
        separation_note=separation_note(model),
        response=model.response_label,
    )
    weights = _row_weights(population, wts, caller)
    return Analysis(population, weights, estimates, float(df), reporting, caller)


def _scale_of(model: object, type: str) -> str:
    """R's name for the scale of the predictions."""
    if not isinstance(model, HasCategories):
        return choose("type", type, ("response", "link"))
    if type not in ("response", "probs"):
        raise ArgumentError(
            'the averages of this model are of probabilities, so `type` can only be "probs". '
            'For its linear predictors, use `emmeans(..., mode="latent")`'
        )
    return "probs"


def _keeps_random_effects(re_form: object) -> bool:
    """Whether a mixed model's predictions include its random effects, as they do by default."""
    if re_form is None:
        return True
    is_na = isinstance(re_form, float) and np.isnan(re_form)
    if is_na or (isinstance(re_form, str) and re_form.replace(" ", "") in ("~0", "NA")):
        return False
    raise ArgumentError(f'`re_form` is None for all random effects, or "~0" for none: {re_form!r}')


def _row_weights(population: Population, wts: object, caller: Caller) -> Array:
    """The weight of each row in the averages."""
    if wts is None or wts is False:
        return np.ones(population.count)
    if wts is True:
        weights = population.model.frame.weights
        if weights is None or not population.is_fitted_rows:
            raise ModelError("`wts=True` needs a weighted fit and no `newdata`; name a column")
        return weights
    column = population.column(wts, "wts", caller)
    if not isinstance(column, np.ndarray) or not (np.isfinite(column) & (column >= 0)).all():
        raise DataError("`wts` must be numbers, none of them negative")
    return column
