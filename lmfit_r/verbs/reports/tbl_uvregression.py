"""`tbl_uvregression`: crude effects, each from a model of its own."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from lmfit_r.base.errors import LmfitError, held_warnings, warn
from lmfit_r.core.abilities import HasEstimates, require
from lmfit_r.core.foreign_fits import adopt
from lmfit_r.language.deparse import quoted_name
from lmfit_r.language.evaluate import references
from lmfit_r.language.parse import parse
from lmfit_r.listings.rounding import check_template, fill_template, template_fields
from lmfit_r.results.report_table import by_variable, variable_names
from lmfit_r.values.convert import column_names
from lmfit_r.values.frames import as_table
from lmfit_r.verbs.reports.regression_table import Formatter, RegressionTable
from lmfit_r.verbs.reports.tbl_regression import TableOptions, make_table, on_one_row
from lmfit_r.verbs.reports.term_rows import TermRows, term_rows


def _fitting_function(method: Callable[..., Any] | str) -> Callable[..., Any]:
    # The models are a layer above this one, so a name is looked up among the public functions.
    function = getattr(sys.modules["lmfit_r"], method, None) if isinstance(method, str) else method
    if not callable(function):
        raise LmfitError(f"`method` must be a function that fits, such as glm; not {method!r}")
    return function


def _columns_in(expression: str, columns: Sequence[str]) -> set[str]:
    """The columns of the data that some R code reads."""
    return set(references(parse(expression), columns))


def _fit_one(method: Callable[..., Any], formula: str, data: Any, arguments: Any) -> HasEstimates:
    """One of the models. Its errors and warnings say which it is."""
    try:
        with held_warnings() as messages:
            fit = method(formula, data=data, **arguments)
    except LmfitError as error:
        raise type(error)(f"in the model `{formula}`: {error}") from None
    for message in messages:
        warn(f"in the model `{formula}`: {message}")
    return require(adopt(fit), HasEstimates, "tbl_uvregression")


def _terms_of(
    fit: HasEstimates, variable: str, labels: Mapping[str, str], columns: Sequence[str]
) -> list[TermRows]:
    """The terms of a fit that read a column. The others are adjusted for, and not shown."""
    terms = [
        term
        for term in term_rows(fit, labels)
        if term.is_effect
        and (term.name == variable or variable in _columns_in(term.label, columns))
    ]
    if not terms:
        raise LmfitError(f"the model has no term for `{variable}`")
    return terms


def _variables_to_vary(
    columns: Sequence[str], include: Any, formula: str, fixed_code: str
) -> list[str]:
    """The columns that each get a model. `fixed_code` is the side that all the models share.

    A covariate of every model gets a row only if it is asked for. The shared side never does.
    """
    in_every_model = _columns_in(fill_template(formula, lambda _: fixed_code), columns)
    if include is None:
        variables = [name for name in columns if name not in in_every_model]
    else:
        included = variable_names("include", include, columns)
        in_shared_side = _columns_in(fixed_code, columns)
        variables = [name for name in included if name not in in_shared_side]
    if not variables:
        raise LmfitError("the table would have no rows: `include` leaves no variable")
    return variables


def tbl_uvregression(
    data: Any,
    y: str | None = None,
    x: str | None = None,
    method: Callable[..., Any] | str | None = None,
    method_args: Mapping[str, Any] | None = None,
    exponentiate: bool = False,
    label: Mapping[str, str] | None = None,
    include: str | Sequence[str] | None = None,
    *,
    hide_n: bool = False,
    show_single_row: str | Sequence[str] | None = None,
    conf_level: float = 0.95,
    estimate_fun: Formatter | None = None,
    pvalue_fun: Formatter | None = None,
    formula: str = "{y} ~ {x}",
    conf_int: bool = True,
    ci_method: str | None = None,
    vcov: Any = None,
) -> RegressionTable:
    """Crude effects: a model for each variable, in one table, as in the gtsummary package.

    Each model uses the rows that are complete for its own variables, and `N` counts them.

    Args:
        data: A table.
        y: The outcome: a column, or R code such as "log(wage)".
        x: In place of `y`, the one predictor. The variables are then the outcomes.
        method: The function that fits each model, such as `lm` or `glm`.
        method_args: Its other arguments, such as `{"family": binomial}`.
        exponentiate: Show odds or rate ratios.
        label: Labels, by variable.
        include: The variables, in order. The default is all that the formula doesn't yet use.
        hide_n: Leave out the column of counts.
        show_single_row: Factors of two levels to show on one line.
        conf_level: The confidence level.
        estimate_fun: A function from an estimate or a limit to its text.
        pvalue_fun: A function from a p-value to its text.
        formula: A template for each model. "{y} ~ {x} + age" adjusts every effect for age.
        conf_int: Whether to show the intervals.
        ci_method: For a glm, "profile" (the default without `vcov`) or "wald".
        vcov: "HC0" to "HC5", "~cluster" or a function.

    Returns:
        A table to print or export, with the methods `add_global_p`, `add_n` and `modify_header`.

    Example:
        >>> logistic = {"method": glm, "method_args": {"family": binomial}, "exponentiate": True}
        >>> tbl_uvregression(data("birthwt"), "low", include=["age", "ht"], **logistic).to_frame()
               N    OR      95% CI p-value
        age  189  0.95  0.89, 1.01    0.10
        ht   189  3.37  1.03, 11.8   0.046
    """
    fixed = y if x is None else x
    if not isinstance(fixed, str) or (x is not None and y is not None):
        raise LmfitError("give the outcome as `y`, or else one predictor as `x`, in a string")
    if method is None:
        raise LmfitError("`method` must say how to fit each model, such as `method=lm`")
    function = _fitting_function(method)
    if set(template_fields(check_template(formula, ("x", "y"), "formula"))) != {"x", "y"}:
        raise LmfitError(f"`formula` must use both {{y}} and {{x}}; not {formula!r}")
    options = TableOptions(
        exponentiate, conf_level, conf_int, ci_method, vcov, estimate_fun, pvalue_fun
    )
    columns = column_names(as_table(data))
    fixed_code = quoted_name(fixed) if fixed in columns else fixed
    variables = _variables_to_vary(columns, include, formula, fixed_code)
    labels = {name: str(text) for name, text in by_variable("label", label, columns).items()}
    single = variable_names("show_single_row", show_single_row, columns)

    fits = []
    for variable in variables:
        if x is None:
            sides = {"y": fixed_code, "x": quoted_name(variable)}
        else:
            sides = {"y": quoted_name(variable), "x": fixed_code}
        fit = _fit_one(function, fill_template(formula, sides.__getitem__), data, method_args or {})
        predictor = min(_columns_in(sides["x"], columns), default=fixed)
        terms = _terms_of(fit, predictor, labels, columns)
        if x is not None:  # The rows are named by their outcomes.
            title = labels.get(variable, variable)
            terms = [replace(term, title=title, outcome=variable) for term in terms]
        if variable in single or predictor in single:
            terms = [on_one_row(term) for term in terms]
        fits.append((fit, terms))
    table = make_table(fits, options)
    if x is not None:
        table = table.modify_header(label="Outcome")
    return table if hide_n else table.add_n()
