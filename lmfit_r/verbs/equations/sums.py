"""The fitted equation as a sum of products, overall or within groups."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import prod

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError, listed, suggestion
from lmfit_r.base.numbers import NA, format_number, signif
from lmfit_r.core.abilities import HasIndependentRows, Regression
from lmfit_r.design.columns import CodedTerm, codes_of, suffixes
from lmfit_r.design.replay import per_row_inputs
from lmfit_r.solver.least_squares import least_squares
from lmfit_r.values.vectors import array_of
from lmfit_r.verbs.naming import plain_name

_MOST_GROUPS = 100
_MOST_VALUES_OF_A_NUMBER = 12  # For it to make groups.


@dataclass(frozen=True)
class Symbol:
    """A number in the equation, or, with a `level`, the indicator of that level."""

    name: str
    level: str | None = None


# The coefficient of each product of symbols. The empty product is the constant.
Sum = dict[tuple[Symbol, ...], float]


def _column_symbols(model: Regression, term: CodedTerm, position: int) -> list[Symbol]:
    """The symbols of one variable's columns in a term."""
    label, contrast = term.variables[position], term.contrasts[position]
    if (
        contrast is not None and contrast.array.ndim == 1
    ):  # The codes of the levels with indicators.
        levels = model.design.levels[label]
        return [Symbol(plain_name(model, label), levels[code]) for code in contrast.array]
    endings = suffixes(model.frame.schema.values[label], contrast)
    if contrast is None and len(endings) == 1:
        return [Symbol(plain_name(model, label))]
    return [Symbol(label + ending) for ending in endings]


def _column_values(term: CodedTerm, position: int, value: float) -> Array:
    """One variable's columns in a term, at a level's code or at a number."""
    contrast = term.contrasts[position]
    if contrast is None:
        return np.array([value])
    if contrast.array.ndim == 2:
        return contrast.array[int(value)]
    return contrast.array == value


def _column_products(
    model: Regression, term: CodedTerm, fixed: dict[str, float]
) -> Iterator[tuple[tuple[Symbol, ...], float]]:
    """Each of a term's columns, as its symbols and the product of its variables that are fixed."""
    variables: list[list[tuple[Symbol | None, float]]] = []
    for position, label in enumerate(term.variables):
        if label in fixed:
            values = _column_values(term, position, fixed[label])
            variables.append([(None, float(value)) for value in values])
        else:
            variables.append([(symbol, 1.0) for symbol in _column_symbols(model, term, position)])
    # In R's order of columns the first variable varies fastest, but in `product` the last does.
    for parts in product(*reversed(variables)):
        symbols = tuple(symbol for symbol, _ in reversed(parts) if symbol)
        yield symbols, prod(value for _, value in parts)


def _is_empty(model: Regression, column: int) -> bool:
    """Whether a column is zero in every row that has some weight."""
    if isinstance(model, HasIndependentRows):
        return not model.solution.root[:, column].any()
    return not model.matrix.select(np.array([column])).dense().any()


def fitted_sum(model: Regression, fixed: dict[str, float]) -> Sum:
    """The linear predictor with some variables fixed, and like terms gathered."""
    estimates = model.design_estimates
    coefficients = estimates.padded(estimates.values, 0.0)
    estimated = set(estimates.kept.tolist())
    total: Sum = {(): float(coefficients[0])} if model.design.terms.intercept else {}
    for term in model.design.coded:
        for column, (symbols, multiplier) in zip(
            term.columns, _column_products(model, term, fixed)
        ):
            if not multiplier:
                continue
            if column in estimated:
                total[symbols] = total.get(symbols, 0.0) + multiplier * coefficients[column]
            elif symbols in total and _is_empty(model, column):
                total[symbols] = NA  # An empty cell: the other groups' estimate doesn't apply.
    return total


@dataclass(frozen=True, eq=False)
class _Grouping:
    """A variable of the formula that divides the rows into groups."""

    label: str
    levels: list[tuple[str, float]]  # The name of each group, and its code or number.
    row_values: Array


def _read_grouping(model: Regression, name: str) -> _Grouping:
    """The variable that a name in `by` stands for."""
    labels = model.design.terms.predictors
    matches = [label for label in labels if name in (label, plain_name(model, label))]
    if not matches:
        known = [plain_name(model, label) for label in labels]
        nearest = suggestion(name, known) or f"; it has {listed(known)}"
        raise ModelError(f"the model has no predictor `{name}`{nearest}")
    label = matches[0]
    values = model.frame.values[label]
    if label in model.design.levels:
        levels = model.design.levels[label]
        return _Grouping(label, [(x, code) for code, x in enumerate(levels)], codes_of(values))
    if not isinstance(values, np.ndarray) or len(np.unique(values)) > _MOST_VALUES_OF_A_NUMBER:
        raise ModelError(f"`by` needs a factor, or a number with few values; `{name}` is neither")
    return _Grouping(label, [(format_number(x), x) for x in np.unique(values).tolist()], values)


def _constants_in_group(model: Regression, labels: Sequence[str], rows: Array) -> dict[str, float]:
    """The value in a group's `rows` of each variable that the grouping fixes, such as `I(g^2)`."""
    variables, frame = model.design.terms.variables, model.frame
    grouping_inputs = set(per_row_inputs(frame, [variables[label] for label in labels]))
    constants = {}
    for label in model.design.terms.predictors:
        values = array_of(frame.values[label])[rows]
        has_other_inputs = not grouping_inputs.issuperset(per_row_inputs(frame, [variables[label]]))
        if values.ndim == 1 and not has_other_inputs and (values == values[0]).all():
            constants[label] = float(values[0])
    return constants


def group_sums(model: Regression, by: Sequence[str]) -> Iterator[tuple[list[Symbol], Sum]]:
    """Each group that the data have, with its own equation."""
    groupings = [_read_grouping(model, name) for name in by]
    levels = [grouping.levels for grouping in groupings]
    labels = [grouping.label for grouping in groupings]
    limits.check(prod(map(len, levels)), _MOST_GROUPS, "`by` makes too many groups")
    for cell in product(*levels):
        rows = np.ones(model.frame.count, bool)
        conditions = []
        for grouping, (level, value) in zip(groupings, cell):
            rows &= grouping.row_values == value
            conditions.append(Symbol(plain_name(model, grouping.label), level))
        if rows.any():
            yield conditions, fitted_sum(model, _constants_in_group(model, labels, rows))


def enough_digits(model: Regression) -> int:
    """From four up, the digits that keep the fit within 1% of the response's spread."""
    if isinstance(model, HasIndependentRows):
        solution = model.solution
    else:
        estimates = model.design_estimates
        on_rows = least_squares(model.matrix.select(estimates.kept), model.eta, None, 0.0)
        solution = replace(on_rows, estimates=estimates.values[on_rows.kept])
    slope_effects = solution.effects[1:] if model.design.terms.intercept else solution.effects
    spread = np.sqrt(slope_effects @ slope_effects + solution.rss)
    if not spread:
        return 4
    for digits in range(4, 15):
        rounding_errors = signif(solution.estimates, digits) - solution.estimates
        # The triangle turns a change in the coefficients into the size of that in the fit.
        if np.linalg.norm(solution.triangle @ rounding_errors) <= spread / 100:
            break
    return digits
