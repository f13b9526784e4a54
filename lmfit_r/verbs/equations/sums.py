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
from lmfit_r.solve.least_squares import least_squares
from lmfit_r.values.vectors import array_of
from lmfit_r.verbs.naming import plain_name

_MOST_GROUPS = 100


@dataclass(frozen=True)
class Symbol:
    """A number in the equation, or, with a `level`, the indicator of that level."""

    name: str
    level: str | None = None


Sum = dict[tuple[Symbol, ...], float]


def _symbols(model: Regression, term: CodedTerm, place: int) -> list[Symbol]:
    """The symbols of one variable's columns in a term."""
    label, contrast = term.variables[place], term.contrasts[place]
    if contrast is not None and contrast.array.ndim == 1:
        return [
            Symbol(plain_name(model, label), model.design.levels[label][c]) for c in contrast.array
        ]
    endings = suffixes(model.frame.schema.values[label], contrast)
    if contrast is None and len(endings) == 1:
        return [Symbol(plain_name(model, label))]
    return [Symbol(label + ending) for ending in endings]


def _coded(term: CodedTerm, place: int, value: float) -> Array:
    """One variable's columns in a term, at a level's code or at a number."""
    contrast = term.contrasts[place]
    if contrast is None:
        return np.array([value])
    return contrast.array[int(value)] if contrast.array.ndim == 2 else contrast.array == value


def _is_empty(model: Regression, column: int) -> bool:
    """Whether a column is zero in every row that has some weight."""
    if isinstance(model, HasIndependentRows):
        return not model.solution.root[:, column].any()
    return not model.matrix.select(np.array([column])).dense().any()


def fitted_sum(model: Regression, fixed: dict[str, float]) -> Sum:
    """The linear predictor with some variables fixed, like terms gathered."""
    estimates = model.design_estimates
    coefficients, kept = estimates.padded(estimates.values, 0.0), set(estimates.kept.tolist())
    total: Sum = {(): float(coefficients[0])} if model.design.terms.intercept else {}
    for term in model.design.coded:
        choices = [
            [(None, float(size)) for size in _coded(term, place, fixed[label])]
            if label in fixed
            else [(symbol, 1.0) for symbol in _symbols(model, term, place)]
            for place, label in enumerate(term.variables)
        ]
        for column, parts in zip(term.columns, product(*choices[::-1])):
            size = prod(size for _, size in parts)
            key = tuple(symbol for symbol, _ in parts[::-1] if symbol)
            if size and column in kept:
                total[key] = total.get(key, 0.0) + size * coefficients[column]
            elif size and key in total and _is_empty(model, column):
                total[key] = NA  # An empty cell: the other groups' estimate doesn't apply.
    return total


def _grouping(model: Regression, name: str) -> tuple[str, list[tuple[str, float]], Array]:
    """The variable that `name` means, the name and value of each group, and each row's value."""
    labels = model.design.terms.predictors
    matches = [label for label in labels if name in (label, plain_name(model, label))]
    if not matches:
        known = [plain_name(model, label) for label in labels]
        nearest = suggestion(name, known) or f"; it has {listed(known)}"
        raise ModelError(f"the model has no predictor `{name}`{nearest}")
    label, value = matches[0], model.frame.values[matches[0]]
    if label in model.design.levels:
        return (
            label,
            [(x, code) for code, x in enumerate(model.design.levels[label])],
            codes_of(value),
        )
    if not isinstance(value, np.ndarray) or len(np.unique(value)) > 12:
        raise ModelError(f"`by` needs a factor, or a number with few values; `{name}` is neither")
    return label, [(format_number(x), x) for x in np.unique(value).tolist()], value


def _settled(model: Regression, labels: Sequence[str], row: int) -> dict[str, float]:
    """The value at a row of each variable that the grouping settles, such as `I(g^2)`."""
    variables, frame = model.design.terms.variables, model.frame
    known = set(per_row_inputs(frame, [variables[label] for label in labels]))
    settled = {}
    for label in model.design.terms.predictors:
        own = array_of(frame.values[label])
        if label in labels or (
            own.ndim == 1 and set(per_row_inputs(frame, [variables[label]])) <= known
        ):
            settled[label] = own
    groups = np.logical_and.reduce([settled[x] == settled[x][row] for x in labels])
    return {x: float(own[row]) for x, own in settled.items() if (own[groups] == own[row]).all()}


def group_sums(model: Regression, by: Sequence[str]) -> Iterator[tuple[list[Symbol], Sum]]:
    """Each group that the data have, with its own equation."""
    labels, groups, values = zip(*(_grouping(model, name) for name in by))
    limits.check(prod(map(len, groups)), _MOST_GROUPS, "`by` makes too many groups")
    for cell in product(*groups):
        rows = np.logical_and.reduce([own == value for own, (_, value) in zip(values, cell)])
        if rows.any():
            names = [Symbol(plain_name(model, x), level) for x, (level, _) in zip(labels, cell)]
            yield names, fitted_sum(model, _settled(model, labels, rows.argmax()))


def enough_digits(model: Regression) -> int:
    """From four up, the digits that keep the fit within 1% of the response's spread."""
    if isinstance(model, HasIndependentRows):
        solution = model.solution
    else:
        estimates = model.design_estimates
        on_rows = least_squares(model.matrix.select(estimates.kept), model.eta, None, 0.0)
        solution = replace(on_rows, estimates=estimates.values[on_rows.kept])
    first = int(model.design.terms.intercept)
    spread = np.sqrt(solution.effects[first:] @ solution.effects[first:] + solution.rss)
    for digits in range(4, 15):
        slips = signif(solution.estimates, digits) - solution.estimates
        if np.linalg.norm(solution.triangle @ slips) <= spread / 100:
            break
    return digits if spread else 4
