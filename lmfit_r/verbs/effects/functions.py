"""`avg_predictions`, `avg_comparisons` and `avg_slopes`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf, prod
from typing import Any

import numpy as np

from lmfit_r.base.arguments import choose
from lmfit_r.base.errors import ArgumentError, ModelError
from lmfit_r.core.abilities import Regression
from lmfit_r.core.categories import HasCategories
from lmfit_r.core.reference_grid import all_combinations
from lmfit_r.values.vectors import Value, length, take
from lmfit_r.verbs.effects.analysis import Analysis, Transform, start_analysis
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
from lmfit_r.verbs.effects.results import AverageEffects

Variables = str | Sequence[str] | Mapping[str, Any] | None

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


def avg_predictions(
    model: Regression | HasCategories,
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
        model: A fit that predicts a mean. For `polr` and `multinom`, the probability of each
            category is averaged.
        newdata: Rows to average over in place of the fitted ones; or "mean" or "median", for one
            typical row.
        variables: Predictors to set, in every row, to each of their values in turn. A factor takes
            its levels and a number Tukey's five numbers. A dict gives other values, or for a
            number "sd", "2sd", "iqr", "minmax" or "threenum".
        by: Columns whose groups are averaged separately. The default is the `variables`.
        vcov: A name such as "HC3", clusters such as "~school", a matrix or a function; or False,
            for no standard errors. As in R, "HC" and "robust" are HC3, and "stata" is HC2.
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
    analysis = start_analysis(
        avg_predictions, model, newdata, vcov, conf_level, type, wts, df, hypothesis, transform,
        re_form,
    )  # fmt: skip
    population = analysis.population
    grid = population.grid
    settings = {
        name: values_to_predict_at(grid, name, request)
        for name, request in read_variables(grid, variables).items()
    }
    names = list(settings) if by is None or by is True else analysis.names_in_by(by)
    groups = analysis.groups([name for name in names if name not in settings])
    count = prod(map(length, settings.values()))
    analysis.check_size(groups, count)

    at_settings, labels = _average_at_settings(population, groups, settings)
    # The averages are put in order, and pooled over any variable that is set but is not in `by`.
    pooled = AveragingGroups({name: labels[name] for name in names}, np.ones(count * groups.count))
    shape = (count, analysis.outcome_count, groups.count)
    places = np.arange(len(at_settings.values)).reshape(shape)
    shown = analysis.outcomes_shown
    by_outcome = [pooled.pool(at_settings.take(places[:, outcome].ravel())) for outcome in shown]
    averages = Averages.stack(by_outcome)

    which_pool = np.tile(np.arange(pooled.count), len(shown))
    labels = {name: take(value, which_pool) for name, value in pooled.labels.items()}
    categories = analysis.category_column(np.repeat(shown, pooled.count))
    quantity = "probability of each category" if categories else "prediction"
    axis_label = f"Average {quantity} of {population.model.response_label}"
    estimates = analysis.with_std_errors(averages)
    return AverageEffects(categories, labels, estimates, analysis.reporting, axis_label)


def avg_comparisons(
    model: Regression | HasCategories,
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
        model, newdata: As in `avg_predictions`.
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
    analysis = start_analysis(
        avg_comparisons, model, newdata, vcov, conf_level, type, wts, df, hypothesis, transform,
        re_form,
    )  # fmt: skip
    kind = comparison.removesuffix("avg") if isinstance(comparison, str) else comparison
    kind = choose("comparison", kind, COMPARISON_LABELS)
    population = analysis.population
    groups = analysis.groups(analysis.names_in_by(by))
    effects: list[_Effect] = []
    for name, request in _variables_to_change(population, variables).items():
        changes = changes_of(population, name, request)
        analysis.check_size(groups, len(effects) + len(changes))
        effects += _compare_changes(population, groups, name, changes, kind)
    no_effect = 1.0 if kind == "ratio" else 0.0
    return _table_of_effects(analysis, groups, effects, _AXIS_LABELS[kind], no_effect)


def avg_slopes(
    model: Regression | HasCategories,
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
        model, newdata: As in `avg_predictions`.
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
    analysis = start_analysis(
        avg_slopes, model, newdata, vcov, conf_level, type, wts, df, hypothesis, None, re_form
    )
    if isinstance(variables, Mapping):
        raise ArgumentError("`avg_slopes` takes names; to give values, use `avg_comparisons`")
    kind = choose("slope", slope, SLOPE_LABELS)
    population = analysis.population
    groups = analysis.groups(analysis.names_in_by(by))
    effects: list[_Effect] = []
    for name in _variables_to_change(population, variables):
        if has_levels(population.grid, name):
            changes = changes_of(population, name, None)
            analysis.check_size(groups, len(effects) + len(changes))
            effects += _compare_changes(population, groups, name, changes, "difference")
        else:
            analysis.check_size(groups, len(effects) + 1)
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


def _average_at_settings(
    population: Population, groups: AveragingGroups, settings: dict[str, Value]
) -> tuple[Averages, dict[str, Value]]:
    """Each group's average for each combination of the values that are set, and their labels.

    The averages go by combination, then by outcome, then by group. The labels ignore the outcome.
    """
    count = prod(map(length, settings.values()))
    combinations = all_combinations(settings)
    parts = []
    for place in range(count):
        changes = {name: take(value, np.array([place])) for name, value in combinations.items()}
        parts.append(groups.average(population.predict(changes)))
    which_setting, which_group = np.indices((count, groups.count)).reshape(2, -1)
    labels = {name: take(value, which_setting) for name, value in combinations.items()}
    labels |= {name: take(value, which_group) for name, value in groups.labels.items()}
    return Averages.stack(parts), labels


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
    analysis: Analysis,
    groups: AveragingGroups,
    effects: list[_Effect],
    axis_label: str,
    no_effect: float,
) -> AverageEffects:
    """The effects in R's order: alphabetically by term, then by group, category and contrast."""
    shape = (len(effects), analysis.outcome_count, groups.count)
    which_effect, which_outcome, which_group = np.indices(shape).reshape(3, -1)
    terms = np.array([effect.term for effect in effects])[which_effect]
    contrasts = np.array([effect.contrast for effect in effects])[which_effect]
    keys = [terms, which_group, which_outcome, contrasts]
    if any(effect.contrast.startswith("mean(") for effect in effects):
        keys = [which_outcome, terms, contrasts, which_group]  # It is R's quirk for ratios.
    order = np.lexsort(keys[::-1])
    order = order[np.isin(which_outcome[order], analysis.outcomes_shown)]
    columns = {
        "term": terms[order].tolist(),
        **analysis.category_column(which_outcome[order]),
        "contrast": contrasts[order].tolist(),
    }
    labels = {name: take(value, which_group[order]) for name, value in groups.labels.items()}
    averages = Averages.stack([effect.averages for effect in effects])
    estimates = analysis.with_std_errors(averages.take(order))
    return AverageEffects(columns, labels, estimates, analysis.reporting, axis_label, no_effect)
