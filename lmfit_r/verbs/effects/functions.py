"""`avg_predictions`, `avg_comparisons` and `avg_slopes`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import inf, prod
from numbers import Real
from typing import Any

import numpy as np

from lmfit_r.base.arguments import check_level, choose, refuse_positions, several, single_number
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ArgumentError, DataError, ModelError
from lmfit_r.base.numbers import NA
from lmfit_r.core.abilities import Regression, require
from lmfit_r.core.caller import Caller
from lmfit_r.core.estimates import Estimates, Pointwise
from lmfit_r.core.reference_grid import all_combinations
from lmfit_r.solver.exponential_families import LINKS
from lmfit_r.solver.matrix import from_dense
from lmfit_r.values.vectors import Value, length, take
from lmfit_r.verbs.effects.averaging import Averages, AveragingGroups
from lmfit_r.verbs.effects.changes import (
    Change,
    changes_of,
    has_levels,
    read_variables,
    values_to_predict_at,
)
from lmfit_r.verbs.effects.comparisons import (
    COMPARISON_LABELS,
    SLOPE_LABELS,
    average_slope,
    compare_averages,
    label_change,
)
from lmfit_r.verbs.effects.population import Population
from lmfit_r.verbs.effects.results import AverageEffects, Reporting
from lmfit_r.verbs.robust.given import covariance_note, estimates_with

Variables = str | Sequence[str] | Mapping[str, Any] | None
Transform = Callable[[Any], Any] | None

_AXIS_LABELS = {
    "difference": "Average difference",
    "ratio": "Ratio of averages",
    "lnratio": "Log ratio of averages",
    "lnor": "Log odds ratio of averages",
    "lift": "Relative change in the average",
}
_SLOPE_AXIS_LABELS = {
    "dydx": "Average slope",
    "eyex": "Average elasticity",
    "eydx": "Average semi-elasticity",
    "dyex": "Average semi-elasticity",
}


@dataclass(frozen=True, eq=False)
class _Analysis:
    """What the arguments that all three functions share come to."""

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

    @np.errstate(all="ignore")
    def with_std_errors(self, averages: Averages) -> Pointwise:
        """The delta method. An average that depends on an aliased coefficient is NA."""
        gradients = from_dense(averages.gradients)
        std_errors = np.sqrt(self.estimates.variances(gradients))
        unknown = self.estimates.not_estimable(gradients)
        std_errors[unknown | (std_errors == 0)] = NA
        return Pointwise(np.where(unknown, NA, averages.values), std_errors, self.df)


def _start_analysis(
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
) -> _Analysis:
    """Check the shared arguments, and read the rows."""
    model = require(fit, Regression, function.__name__)
    check_level(conf_level, "conf_level")
    if not (isinstance(df, Real) and df > 0):
        raise ArgumentError(f"`df` must be a positive number, not {df!r}")
    if transform is not None and not callable(transform):
        raise ArgumentError(f"`transform` must be a function, such as `np.exp`, not {transform!r}")
    scale = choose("type", type, ("response", "link"))
    link = model.link if scale == "response" else LINKS["identity"]
    population = Population(model, newdata, link, _keeps_random_effects(re_form))
    caller = Caller(function)
    given_vcov = None if isinstance(vcov, bool) else vcov
    estimates = model.design_part(estimates_with(model, given_vcov))
    reporting = Reporting(
        scale,
        conf_level,
        single_number(hypothesis, "hypothesis"),
        transform,
        has_std_errors=vcov is not False,
        covariance_note=covariance_note(given_vcov),
        response=model.response_label,
    )
    weights = _row_weights(population, wts, caller)
    return _Analysis(population, weights, estimates, float(df), reporting, caller)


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


def _names_in_by(by: object) -> list[str]:
    names = [] if isinstance(by, bool) else several(by)
    if not all(isinstance(name, str) for name in names):
        refuse_positions(names, [], "variable")
        raise ArgumentError("`by` takes the names of columns")
    return list(dict.fromkeys(names))


def avg_predictions(
    model: Regression,
    newdata: Any = None,
    variables: Variables = None,
    *,
    by: str | Sequence[str] | None = None,
    vcov: Any = True,
    conf_level: float = 0.95,
    type: str = "response",
    wts: Any = None,
    df: float = inf,
    hypothesis: float = 0,
    transform: Transform = None,
    re_form: Any = None,
) -> AverageEffects:
    """The average of a model's predictions over its rows: standardised means or risks.

    Args:
        model: A fit that predicts a mean.
        newdata: Rows to average over in place of the fitted ones; or "mean" or "median", for one
            typical row.
        variables: Predictors to set, in every row, to each of their values in turn. A factor takes
            its levels and a number Tukey's five numbers. A dict gives other values, or for a
            number "sd", "2sd", "iqr", "minmax" or "threenum".
        by: Columns whose groups are averaged separately. The default is the `variables`.
        vcov: A name such as "HC3", clusters such as "~school", a matrix or a function; or False,
            for no standard errors.
        conf_level: The level of the confidence limits.
        type: "response", or "link" to average the linear predictor.
        wts: Weights for the average: a column's name, a vector, or True for the fit's own.
        df: Degrees of freedom, for t tests in place of z tests.
        hypothesis: The value that each average is tested against.
        transform: A function to apply to the estimates and their limits, such as `np.exp`.
        re_form: For a mixed model, "~0" sets the random effects to zero.

    Returns:
        `AverageEffects`, with standard errors by the delta method.

    Example:
        >>> fit = glm("low ~ smoke + age + lwt", binomial, data("birthwt"))
        >>> show(tidy(avg_predictions(fit, variables="smoke")).iloc[:, :3])
          smoke  estimate  std.error
        1     0 0.2565853 0.04035032
        2     1 0.3972194 0.05571056
    """
    analysis = _start_analysis(
        avg_predictions, model, newdata, vcov, conf_level, type, wts, df, hypothesis, transform,
        re_form,
    )  # fmt: skip
    population = analysis.population
    grid = population.grid
    settings = {
        name: values_to_predict_at(grid, name, request)
        for name, request in read_variables(grid, variables).items()
    }
    names = list(settings) if by is None or by is True else _names_in_by(by)
    groups = analysis.groups([name for name in names if name not in settings])
    count = prod(map(length, settings.values()))
    groups.check_size(count, population.model.matrix.width)

    # The rows are averaged once for each combination of the values that are set.
    combinations = all_combinations(settings)
    parts = []
    for place in range(count):
        changes = {name: take(value, np.array([place])) for name, value in combinations.items()}
        parts.append(groups.average(population.predict(changes)))
    which_setting = np.repeat(np.arange(count), groups.count)
    which_group = np.tile(np.arange(groups.count), count)
    labels = {name: take(value, which_setting) for name, value in combinations.items()}
    labels |= {name: take(value, which_group) for name, value in groups.labels.items()}

    # Then they are put in order, and pooled over any variable that is set but is not in `by`.
    pooled = AveragingGroups({name: labels[name] for name in names}, np.ones(len(which_group)))
    averages = pooled.pool(Averages.stack(parts))
    axis_label = f"Average prediction of {population.model.response_label}"
    estimates = analysis.with_std_errors(averages)
    return AverageEffects({}, pooled.labels, estimates, analysis.reporting, axis_label)


def avg_comparisons(
    model: Regression,
    newdata: Any = None,
    variables: Variables = None,
    *,
    comparison: str = "difference",
    by: str | Sequence[str] | None = None,
    vcov: Any = True,
    conf_level: float = 0.95,
    type: str = "response",
    wts: Any = None,
    df: float = inf,
    hypothesis: float = 0,
    transform: Transform = None,
    re_form: Any = None,
) -> AverageEffects:
    """How the average prediction changes when one predictor is changed in every row.

    Args:
        model: A fit that predicts a mean.
        newdata: As in `avg_predictions`.
        variables: The predictors to change, one at a time; by default, all. Each level of a factor
            is compared with the first, and a number is raised by 1. A dict gives two values for
            a predictor; or for a factor "pairwise", "sequential", "minmax", "revreference",
            "revpairwise" or "revsequential"; or for a number a step, "sd", "2sd", "iqr" or
            "minmax".
        comparison: "difference", "ratio", "lnratio", "lnor" (the log odds ratio) or "lift". Each
            compares two averages, and may end in "avg", as "ratioavg" does.
        by, vcov, conf_level, type, wts, df, hypothesis, transform, re_form: As in
            `avg_predictions`. As in R, a ratio is tested against 0 unless `hypothesis=1`.

    Returns:
        `AverageEffects`, with standard errors by the delta method.

    Example:
        >>> fit = glm("low ~ smoke + age + lwt", binomial, data("birthwt"))
        >>> show(tidy(avg_comparisons(fit, variables="smoke", comparison="ratio")).iloc[:, :4])
           term          contrast estimate std.error
        1 smoke mean(1) / mean(0) 1.548099 0.3266926
    """
    analysis = _start_analysis(
        avg_comparisons, model, newdata, vcov, conf_level, type, wts, df, hypothesis, transform,
        re_form,
    )  # fmt: skip
    kind = comparison.removesuffix("avg") if isinstance(comparison, str) else comparison
    kind = choose("comparison", kind, COMPARISON_LABELS)
    population = analysis.population
    groups = analysis.groups(_names_in_by(by))
    effects: list[_Effect] = []
    for name, request in _variables_to_change(population, variables).items():
        changes = changes_of(population, name, request)
        groups.check_size(len(effects) + len(changes), population.model.matrix.width)
        effects += _compare_changes(population, groups, name, changes, kind)
    no_effect = 1.0 if kind == "ratio" else 0.0
    return _table_of_effects(analysis, groups, effects, _AXIS_LABELS[kind], no_effect)


def avg_slopes(
    model: Regression,
    newdata: Any = None,
    variables: str | Sequence[str] | None = None,
    *,
    slope: str = "dydx",
    by: str | Sequence[str] | None = None,
    vcov: Any = True,
    conf_level: float = 0.95,
    type: str = "response",
    wts: Any = None,
    df: float = inf,
    hypothesis: float = 0,
    re_form: Any = None,
) -> AverageEffects:
    """Average marginal effects: the slope of the prediction in each row, averaged over the rows.

    Args:
        model: A fit that predicts a mean.
        newdata: As in `avg_predictions`.
        variables: The predictors; by default, all. A factor or a 0/1 variable has no slope, and
            gets the differences of `avg_comparisons`.
        slope: "dydx"; or "eyex", "eydx" or "dyex", for elasticities and semi-elasticities.
        by, vcov, conf_level, type, wts, df, hypothesis, re_form: As in `avg_predictions`.

    Returns:
        `AverageEffects`, with standard errors by the delta method.

    Example:
        >>> fit = glm("low ~ smoke + age + lwt", binomial, data("birthwt"))
        >>> show(tidy(avg_slopes(fit)).iloc[:, :3])
           term contrast     estimate
        1   age    dY/dX -0.007864136
        2   lwt    dY/dX -0.002448010
        3 smoke    1 - 0  0.140634096
    """
    analysis = _start_analysis(
        avg_slopes, model, newdata, vcov, conf_level, type, wts, df, hypothesis, None, re_form
    )
    if isinstance(variables, Mapping):
        raise ArgumentError("`avg_slopes` takes names; to give values, use `avg_comparisons`")
    kind = choose("slope", slope, SLOPE_LABELS)
    population = analysis.population
    groups = analysis.groups(_names_in_by(by))
    effects: list[_Effect] = []
    for name in _variables_to_change(population, variables):
        if has_levels(population.grid, name):
            changes = changes_of(population, name, None)
            groups.check_size(len(effects) + len(changes), population.model.matrix.width)
            effects += _compare_changes(population, groups, name, changes, "difference")
        else:
            groups.check_size(len(effects) + 1, population.model.matrix.width)
            slopes = average_slope(population, groups, name, kind)
            effects.append(_Effect(name, SLOPE_LABELS[kind], slopes))
    are_slopes = [effect.contrast == SLOPE_LABELS[kind] for effect in effects]
    axis_label = "Average slope or difference"
    if all(are_slopes):
        axis_label = _SLOPE_AXIS_LABELS[kind]
    elif not any(are_slopes):
        axis_label = _AXIS_LABELS["difference"]
    return _table_of_effects(analysis, groups, effects, axis_label, 0.0)


@dataclass(frozen=True, eq=False)
class _Effect:
    """One comparison or slope of one predictor, in each group."""

    term: str
    contrast: str
    averages: Averages


def _variables_to_change(population: Population, variables: Variables) -> dict[str, object]:
    """The predictors that were named, or else all."""
    grid = population.grid
    requests = read_variables(grid, grid.predictors if variables is None else variables)
    if not requests:
        raise ModelError("there is no predictor to change")
    return requests


def _compare_changes(
    population: Population,
    groups: AveragingGroups,
    name: str,
    changes: list[Change],
    comparison: str,
) -> list[_Effect]:
    """The effect of each change in one predictor."""
    by_level: dict[str, Averages] = {}  # A level is averaged once, however often it is compared.

    def average_at(value: Value, level: str) -> Averages:
        if level not in by_level:
            by_level[level] = groups.average(population.predict({name: value}))
        return by_level[level]

    effects = []
    for change in changes:
        first, second = change.ends or ("observed", "raised")
        before = average_at(change.before, first)
        after = average_at(change.after, second)
        compared = compare_averages(before, after, comparison)
        label = label_change(change, comparison)
        if comparison == "lift" and len(changes) > 1:
            label = f"({second} - {first}) / {first}"  # R's one label would not tell them apart.
        effects.append(_Effect(name, label, compared))
    return effects


def _table_of_effects(
    analysis: _Analysis,
    groups: AveragingGroups,
    effects: list[_Effect],
    axis_label: str,
    no_effect: float,
) -> AverageEffects:
    """The effects in R's order: alphabetically by term, then by group, then by contrast."""
    terms = [effect.term for effect in effects for _ in range(groups.count)]
    contrasts = [effect.contrast for effect in effects for _ in range(groups.count)]
    which_group = np.tile(np.arange(groups.count), len(effects))
    keys = [np.array(contrasts), which_group, np.array(terms)]
    if any(contrast.startswith("mean(") for contrast in contrasts):
        # It is R's quirk that ratios go by contrast before group.
        keys = [which_group, np.array(contrasts), np.array(terms)]
    order = np.lexsort(keys)
    columns = {
        "term": [terms[place] for place in order],
        "contrast": [contrasts[place] for place in order],
    }
    labels = {name: take(value, which_group[order]) for name, value in groups.labels.items()}
    averages = Averages.stack([effect.averages for effect in effects])
    estimates = analysis.with_std_errors(
        Averages(averages.values[order], averages.gradients[order])
    )
    return AverageEffects(columns, labels, estimates, analysis.reporting, axis_label, no_effect)
