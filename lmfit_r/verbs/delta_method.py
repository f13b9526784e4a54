"""Standard errors of functions of the coefficients: `deltaMethod` and `dose_p`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import check_level, chosen_places, float_array, several, single_number
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ArgumentError, ModelError, listed, suggestion
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import format_number, format_numbers
from lmfit_r.core.abilities import HasEstimates, HasFamily, require
from lmfit_r.core.caller import Caller
from lmfit_r.core.estimates import Estimates, Pointwise, tails
from lmfit_r.language.deparse import deparse
from lmfit_r.language.derivatives import DifferentiableExpression
from lmfit_r.language.parse import parse
from lmfit_r.language.scope import Scope
from lmfit_r.language.tree import Node
from lmfit_r.listings.coefficient_table import statistics_grid
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.vectors import Style
from lmfit_r.results.pandas_types import Table, table
from lmfit_r.verbs.robust.given import (
    covariance_of_kept,
    estimates_with,
    note_covariance_in_exports,
)

# car labels the row with `Intercept` where the user wrote `(Intercept)`.
_BRACKETED_INTERCEPT = re.compile(r"(?<![\w.`])\(Intercept\)")


def _delta_listing(numbers: Labelled, style: Style) -> Listing:
    """car prints the table as one of coefficients, so the last column counts as a statistic."""
    statistic = len(numbers.columns) - 1
    if numbers.columns[-1].startswith("Pr("):
        statistic -= 1
    grid, legend = statistics_grid(numbers, style.fewer(2), style, True, [statistic])
    return [Section((), grid, legend)]


def _estimates_of(given: Any, vcov: Any) -> Estimates:
    """The estimates of a fit, or named numbers with the covariance that comes with them."""
    if not isinstance(given, Mapping | pd.Series):
        return estimates_with(require(given, HasEstimates, "deltaMethod"), vcov)
    if vcov is None or isinstance(vcov, str) or callable(vcov):
        raise ArgumentError("with numbers in place of a fit, `vcov` must be their covariance")
    names = [str(name) for name, _ in given.items()]
    values = float_array([value for _, value in given.items()], "object")
    estimates = Estimates.of(names, values, np.zeros((len(names), len(names))), np.inf)
    return estimates.with_covariance(covariance_of_kept(vcov, estimates))


def _parameter_names(estimates: Estimates, given: Sequence[str] | None) -> list[str]:
    """What the expression calls each estimate that is not aliased."""
    if given is None:
        # R reads `(Intercept)` as the name `Intercept` in brackets, so either spelling works.
        return [name.replace("(Intercept)", "Intercept") for name in estimates.kept_names]
    names = several(given)
    if len(names) != len(estimates.names) or len(set(names)) != len(names):
        raise ArgumentError(
            f"`parameterNames` needs a different name for each of {listed(estimates.names)}"
        )
    return [names[place] for place in estimates.kept]


def _value_and_gradient(
    expression: Node, names: list[str], values: Array, scope: Scope
) -> tuple[float, Array]:
    """The expression at the estimates, and its derivative in each of them."""
    positions = {name: range(place, place + 1) for place, name in enumerate(names)}
    if "Intercept" in positions:
        positions["(Intercept)"] = positions["Intercept"]
    # An unusual column keeps its backticks in a coefficient's name, but not in an expression.
    for name in names:
        positions.setdefault(name.replace("`", ""), positions[name])
    mentioned = list(expression.names())
    if not any(name in positions for name in mentioned):
        hint = suggestion(mentioned[0], names) if mentioned else ""
        raise ModelError(
            f"`{deparse(expression)}` names no coefficient{hint}. They are {listed(names)}; "
            "put an unusual name in backticks, or give `parameterNames`"
        )
    with np.errstate(all="ignore"):
        (row,) = DifferentiableExpression(expression, positions, scope, 1).linearise(values)
    return row[-1], row[:-1]


def deltaMethod(
    object: HasEstimates | Mapping[str, float] | pd.Series,
    g: str,
    vcov: Any = None,
    parameterNames: Sequence[str] | None = None,
    *,
    func: str | None = None,
    constants: Mapping[str, float] | None = None,
    level: float = 0.95,
    rhs: float | None = None,
    singular_ok: bool = False,
) -> Table:
    """A function of the coefficients, with its standard error and interval, as in the car package.

    Args:
        object: A fit; or numbers by name, with `vcov`.
        g: An R expression in the coefficients' names. Put an unusual name in backticks.
        vcov: "HC0" to "HC5", "~cluster", a function such as `vcovHC`, or a matrix.
        parameterNames: Other names for the coefficients, in their order.
        func: The label of the row. The default is the expression.
        constants: Values for other names in the expression, which may also be your variables.
        level: The confidence level. The interval is from the normal distribution.
        rhs: A value to test the function against.
        singular_ok: Allow a model with aliased coefficients.

    Returns:
        A table of one row.

    Example:
        >>> fit = lm("mpg ~ hp + I(hp^2)", data("mtcars"))
        >>> deltaMethod(fit, "-b1/(2*b2)", parameterNames=["b0", "b1", "b2"])
                     Estimate      SE   2.5 % 97.5 %
        -b1/(2 * b2)  253.446  21.246 211.805 295.09
    """
    check_level(level)
    estimates = _estimates_of(object, vcov)
    estimates.check_aliasing(singular_ok)
    if not isinstance(g, str):
        raise ArgumentError('`g` must be an R expression in a string, such as "a / b"')
    expression = parse(g)
    names = _parameter_names(estimates, parameterNames)
    scope = Scope(None, Caller(deltaMethod), constants)
    value, gradient = _value_and_gradient(expression, names, estimates.values, scope)
    std_error = np.sqrt(gradient @ estimates.covariance @ gradient)
    estimate = Pointwise(np.array([value]), np.array([std_error]), np.inf)

    label = _BRACKETED_INTERCEPT.sub("Intercept", deparse(expression)) if func is None else func
    columns = {"Estimate": estimate.values, "SE": estimate.std_errors}
    for tail, limit in zip(tails(level), estimate.limits(level).T):
        columns[f"{format_number(100 * tail)} %"] = limit
    if rhs is not None:
        null_value = single_number(rhs, "rhs")
        test = replace(estimate, values=estimate.values - null_value).tests([label])
        columns["Hypothesis"] = np.array([null_value])
        columns["z value"] = test["z value"]
        columns["Pr(>|z|)"] = test["Pr(>|z|)"]
    result = table(Labelled.of([label], columns), _delta_listing)
    note_covariance_in_exports(result, vcov)
    return result


def dose_p(
    obj: HasFamily,
    cf: Sequence[str] | None = None,
    p: float | Sequence[float] = 0.5,
    *,
    vcov: Any = None,
) -> Table:
    """The dose at which a binomial model's probability reaches `p`, as in MASS's `dose.p`.

    Args:
        obj: A fit from `glm`.
        cf: The names of the intercept and of the dose's slope. The default is the first two
            coefficients. Any other predictors are taken to be zero.
        p: The probabilities.
        vcov: As in `deltaMethod`.

    Returns:
        A table with the columns `Dose` and `SE`, and a row for each probability.

    Example:
        >>> dose_p(glm("am ~ wt", binomial, data("mtcars")), p=[0.5, 0.9])
                     Dose        SE
        p = 0.5: 2.992162 0.1512225
        p = 0.9: 2.446128 0.2787519
    """
    model = require(obj, HasFamily, "dose_p")
    estimates = model.design_part(estimates_with(model, vcov))
    names = list(estimates.names[:2])
    if cf is not None:
        names = [estimates.names[place] for place in chosen_places(cf, estimates.names)]
    if len(names) != 2:
        raise ModelError("`dose_p` needs two coefficients: an intercept, and the dose's slope")
    line = estimates.select(names)
    line.check_aliasing()
    probabilities = float_array(p, "p").ravel()
    with np.errstate(all="ignore"):
        targets = model.link.link(probabilities)
    if not len(targets) or not np.isfinite(targets).all():
        raise ArgumentError("`p` must be probabilities, above 0 and below 1")

    intercept, slope = line.values
    doses = (targets - intercept) / slope
    gradients = -np.column_stack([np.ones_like(doses), doses]) / slope
    std_errors = np.sqrt(np.einsum("ij,jk,ik->i", gradients, line.covariance, gradients))
    labels = [f"p = {text}:" for text in format_numbers(probabilities.tolist(), 7)]
    result = table(Labelled.of(labels, {"Dose": doses, "SE": std_errors}))
    note_covariance_in_exports(result, vcov)
    return result
