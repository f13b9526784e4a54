"""`modelsummary`: models side by side."""

from collections.abc import Iterable, Mapping, Sequence
from math import isnan
from typing import Any

import pandas as pd

from lmfit_r.base.arguments import check_digits, check_level, choose, several
from lmfit_r.base.errors import LmfitError
from lmfit_r.core.abilities import HasEstimates
from lmfit_r.core.foreign_fits import ForeignFit
from lmfit_r.core.random_effects import HasRandomEffects
from lmfit_r.listings.rounding import check_template
from lmfit_r.verbs.naming import ratio_name
from lmfit_r.verbs.reports.model_columns import (
    NAMED_TEMPLATES,
    STATISTICS,
    CellFormat,
    ModelColumn,
    ModelSummary,
)
from lmfit_r.verbs.reports.reference_levels import reference_notes
from lmfit_r.verbs.reports.reported_estimates import (
    Flaw,
    covariance_name,
    report_coefficients,
    uses_profile,
)
from lmfit_r.verbs.reports.side_by_side import (
    Reportable,
    coefficient_names,
    coefficient_rows,
    name_fits,
    one_for_each,
    pair_with_covariances,
)

_FIELDS = ("estimate", "std.error", "statistic", "p.value", "conf.low", "conf.high")
_STARS = {"***": 0.001, "**": 0.01, "*": 0.05, "+": 0.1}


def _random_effect_rows(fit: HasRandomEffects) -> dict[str, float]:
    """A mixed model's standard deviations, correlations and numbers of groups, by their labels."""
    rows: dict[str, float] = {}
    for component in fit.variance_components:
        effects = "~".join(component.effects).replace("(Intercept)", "Intercept")
        kind = "Cor" if len(component.effects) == 2 else "SD"
        label = f"{kind} ({effects} {component.factor})" if effects else "SD (Observations)"
        rows[label] = component.value
    return rows | {f"Groups ({name})": count for name, count in fit.group_counts.items()}


def _model_column(
    name: str,
    fit: HasEstimates,
    names: Sequence[str],
    vcov: Any,
    exponentiate: bool,
    cell_format: CellFormat,
    ci_method: str,
) -> ModelColumn:
    """One fit's numbers. `names` are those of its estimates in this table."""
    profile = uses_profile(fit, ci_method, vcov) and cell_format.shows("conf.low", "conf.high")
    reported = report_coefficients(fit, vcov, cell_format.level, exponentiate, profile)
    shows_aliased = vcov is None and fit.shows_aliased
    coefficients = {
        term: coefficient
        for term, coefficient in zip(names, reported)
        if shows_aliased or coefficient.flaw is not Flaw.ALIASED
    }
    statistics = fit.fit_statistics()
    if vcov is not None:
        statistics.pop("statistic", None)  # That F test assumes the usual errors.
    ratios = ""
    if exponentiate:
        ratios = (ratio_name(fit) or "exp(coefficient)").replace("ratio", "ratios")
    return ModelColumn(
        name,
        coefficients,
        statistics,
        covariance_name(fit, vcov),
        ratios,
        interval_method="profile-likelihood" if profile else "Wald",
        package=fit.package if isinstance(fit, ForeignFit) else "",
        caution=fit.caution if isinstance(fit, ForeignFit) else "",
        random_effects=_random_effect_rows(fit) if isinstance(fit, HasRandomEffects) else {},
    )


def _choose_each(argument: str, given: Any, choices: Iterable[str]) -> list[str]:
    return [choose(argument, str(name).replace("_", "."), choices) for name in several(given)]


def _templates(estimate: str, statistic: str | Sequence[str] | None) -> list[str]:
    """A template for each line of a coefficient, though it may have been given by name."""
    known = (*_FIELDS, "stars")
    first = f"{{{estimate}}}{{stars}}" if estimate in _FIELDS else estimate
    templates = [check_template(first, known, "estimate")]
    for line in several(statistic):
        if "{" in str(line):
            templates.append(check_template(line, known, "statistic"))
        else:
            (name,) = _choose_each("statistic", line, NAMED_TEMPLATES)
            templates.append(NAMED_TEMPLATES[name][0])
    return templates


def _default_statistics(models: Sequence[ModelColumn]) -> list[str]:
    """n, R-squared, and AIC unless all the models are linear. Any that no model has is left out."""
    names = ["nobs", "r.squared", "adj.r.squared"]
    if not all("r.squared" in model.statistics for model in models):
        names.append("AIC")
    return [
        name
        for name in names
        if any(not isnan(model.statistics.get(name, float("nan"))) for model in models)
    ]


def _read_added_rows(given: Any, headers: list[str]) -> list[tuple[str, Sequence[object]]]:
    """The label and the values of each row of `add_rows`."""
    if given is None:
        return []
    if isinstance(given, pd.DataFrame):
        if given.shape[1] == len(headers) + 1:
            given = given.set_index(given.columns[0])
        elif pd.api.types.is_integer_dtype(given.index):
            raise LmfitError(
                f"`add_rows` needs {len(headers) + 1} columns: the labels, and one for each model"
            )
        if set(given.columns) == set(headers):
            given = given[headers]
        rows = [(label, values) for label, *values in given.itertuples(name=None)]
    elif isinstance(given, Mapping):
        rows = [(label, several(values)) for label, values in given.items()]
    else:
        raise LmfitError(
            '`add_rows` takes a DataFrame, or a dict such as {"Controls": ["No", "Yes"]}'
        )
    for label, values in rows:
        if len(values) != len(headers):
            raise LmfitError(
                f"the row {label!r} of `add_rows` has {len(values)} values for "
                f"{len(headers)} models"
            )
    return [(str(label), values) for label, values in rows]


def modelsummary(
    *models: Reportable | Sequence[Reportable] | Mapping[str, Reportable],
    estimate: str = "estimate",
    statistic: str | Sequence[str] | None = "std.error",
    conf_level: float = 0.95,
    ci_method: str = "wald",
    stars: bool | Mapping[str, float] = True,
    fmt: int | None = None,
    vcov: Any = None,
    exponentiate: bool | Sequence[bool] = False,
    coef_map: Mapping[str, str] | Sequence[str] | None = None,
    coef_rename: Mapping[str, str] | None = None,
    coef_omit: str | None = None,
    gof_map: Sequence[str] | None = None,
    add_rows: pd.DataFrame | Mapping[str, Sequence[Any]] | None = None,
    title: str | None = None,
    notes: str | Sequence[str] | None = None,
) -> ModelSummary:
    """Fits side by side, to print or to export as Markdown, HTML, LaTeX or Word.

    Args:
        models: Fits, a list of them, or a dict whose keys head the columns. They may also come
            from statsmodels, lifelines, pyfixest or linearmodels.
        estimate: A template for each estimate, such as "{estimate} [{conf.low}, {conf.high}]".
            It may also use {std.error}, {statistic}, {p.value} and {stars}.
        statistic: What goes under each estimate: any of "std.error", "conf.int", "statistic",
            "p.value" and templates, or None.
        conf_level: The confidence level.
        ci_method: "wald", or "profile" for the intervals that `confint` gives a glm.
        stars: False for none, or marks with their p-values, such as `{"*": 0.1, "**": 0.05}`.
        fmt: The decimals. By default there are three, but a small number keeps two significant
            digits, as does a ratio near 1.
        vcov: "HC0" to "HC5", "~cluster", "classical", a function or a matrix; or a list with one
            for each fit. With one fit, a list or a dict of them gives a column for each.
        exponentiate: Show odds or rate ratios; or a list that says so for each fit.
        coef_map: The coefficients to show, in order; as a dict, with their labels.
        coef_rename: Labels for some coefficients, leaving the order alone.
        coef_omit: A regular expression for coefficients to leave out.
        gof_map: The statistics to show, by their names in `glance`.
        add_rows: Rows for the bottom: a dict from each label to a value for each column, or a
            DataFrame with the labels in its first column.
        title: The table's title.
        notes: Lines of your own, for under the table.

    Returns:
        A table to print or export. `to_frame()` gives its cells.

    Example:
        >>> fit = lm("dist ~ speed", data("cars"))
        >>> modelsummary(fit, estimate="{estimate} ({std.error})", statistic=None).to_frame()
                                 (1)
        (Intercept)  -17.579 (6.758)
        speed          3.932 (0.416)
        n                         50
        R²                     0.651
        Adj. R²                0.644
    """
    fits, covariances = pair_with_covariances(name_fits(models, "modelsummary"), vcov)
    check_level(conf_level, "conf_level")
    if not isinstance(stars, Mapping):
        stars = _STARS if stars else {}
    decimals = None if fmt is None else check_digits(fmt, "fmt", 0)
    cell_format = CellFormat(_templates(estimate, statistic), decimals, stars, conf_level)
    exponentiated = one_for_each("exponentiate", exponentiate, len(fits))
    names = coefficient_names(list(fits.values()))
    columns = []
    for (name, fit), estimate_names, covariance, as_ratios in zip(
        fits.items(), names, covariances, exponentiated
    ):
        columns.append(
            _model_column(name, fit, estimate_names, covariance, as_ratios, cell_format, ci_method)
        )
    coefficients = [column.coefficients for column in columns]
    statistics = _default_statistics(columns) if gof_map is None else gof_map
    rows = coefficient_rows(coefficients, coef_map, coef_rename, coef_omit)
    return ModelSummary(
        columns,
        rows,
        _choose_each("gof_map", statistics, STATISTICS),
        _read_added_rows(add_rows, list(fits)),
        cell_format,
        str(title or ""),
        [*reference_notes(fits, names, rows), *map(str, several(notes))],
    )
