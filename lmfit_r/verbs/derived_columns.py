"""Columns that were computed from others before the fit, such as a stored square of age.

A formula can't show that `age2` is `age` squared, but the data do. Nothing can change `age` while
holding `age2` fixed, so sentences and plots move the two together.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.numbers import signif
from lmfit_r.core.model_inputs import ModelInputs
from lmfit_r.values.vectors import Value, array_of, length, missing

# A relation may miss by this share of the column's spread, as a rounded column does.
_TOLERANCE = 1e-3
_FEWEST_ROWS = 8
_ROWS_TO_SCREEN = 200
_MOST_COLUMNS = 200
_MOST_COLUMNS_FOR_PRODUCTS = 30

# The terms of a relation, beside its constant, from the values of one or two columns.
Terms = Callable[..., list[Array]]

# The simplest come first, and win a tie: `age2` is a square, rather than `age` a square root.
_FUNCTIONS_OF_ONE: list[Terms] = [
    lambda x: [x**2],
    lambda x: [x**3],
    lambda x: [np.log(x)],
    lambda x: [1 / x],
    lambda x: [x, x**2],
    lambda x: [x, x**2, x**3],
    lambda x: [x**4],
]


def _product_terms(first: Array, second: Array) -> list[Array]:
    """The terms of a product of two columns, which may have been centred first."""
    return [first, second, first * second]


def _linear_terms(*columns: Array) -> list[Array]:
    return list(columns)


@np.errstate(all="ignore")
def _basis(terms: Terms, columns: list[Array]) -> Array:
    """A relation's constant and terms, as the columns of a matrix."""
    return np.column_stack(np.broadcast_arrays(1.0, *terms(*columns)))


@dataclass(frozen=True, eq=False)
class DerivedColumn:
    """A column that is a function of one or two `sources`."""

    name: str
    sources: tuple[str, ...]
    terms: Terms
    coefficients: Array
    misfit: float  # The residuals' size, as a share of the column's spread.

    @np.errstate(all="ignore")
    def values_from(self, inputs: Mapping[str, Value]) -> Array:
        """The column at other values of its sources."""
        sources = [np.asarray(array_of(inputs[name]), float) for name in self.sources]
        return (_basis(self.terms, sources) * self.coefficients).sum(axis=1)


def with_derived_columns(
    inputs: Mapping[str, Value], derived: list[DerivedColumn]
) -> dict[str, Value]:
    """The inputs, with each derived column worked out from its sources."""
    return {**inputs, **{column.name: column.values_from(inputs) for column in derived}}


def _regress(basis: Array, targets: Array) -> tuple[Array, Array]:
    """The coefficients of each target column, and its misfit as a share of its spread."""
    lengths = np.linalg.norm(basis, axis=0)
    lengths[lengths == 0] = 1
    coefficients = np.linalg.lstsq(basis / lengths, targets, rcond=None)[0] / lengths[:, None]
    with np.errstate(all="ignore"):
        return coefficients, (targets - basis @ coefficients).std(axis=0) / targets.std(axis=0)


def _candidate_relations(names: list[str]) -> Iterator[tuple[tuple[str, ...], Terms]]:
    for terms in _FUNCTIONS_OF_ONE:
        for name in names:
            yield (name,), terms
    if 2 < len(names) <= _MOST_COLUMNS_FOR_PRODUCTS:
        for pair in combinations(names, 2):
            yield pair, _product_terms


def _confirm(
    columns: Mapping[str, Array], name: str, sources: tuple[str, ...], terms: Terms
) -> DerivedColumn | None:
    """A relation, if it holds in every row and could not have been found in any data."""
    target = columns[name]
    source_values = [columns[source] for source in sources]
    basis = _basis(terms, source_values)
    if not np.isfinite(basis).all():
        return None
    if len(sources) == 1 and len(np.unique(source_values[0])) <= basis.shape[1]:
        return None  # A curve with that many terms goes through any points.
    if len(np.unique(target)) <= 2:
        # An indicator counts only as a product of indicators. The third factor of a fractional
        # design is a function of two others too, but it is a treatment in its own right.
        is_product = len(sources) == 2 and np.array_equal(target, basis[:, -1])
        if not is_product or target.min() < 0:
            return None
    coefficients, misfits = _regress(basis, target[:, None])
    straight_misfit = _regress(_basis(_linear_terms, source_values), target[:, None])[1][0]
    misfit = max(float(misfits[0]), 1e-9)
    if misfit > _TOLERANCE or straight_misfit < 100 * misfit:
        return None  # A straight line is collinearity, which the fit itself deals with.
    # Without their rounding errors, the terms of a product vanish exactly where they should.
    sizes = np.abs(coefficients[:, 0]) * np.abs(basis).max(axis=0)
    rounded = np.where(sizes < 1e-9 * target.std(), 0.0, signif(coefficients[:, 0], 11))
    return DerivedColumn(name, sources, terms, rounded, misfit)


def _numeric_columns(inputs: ModelInputs) -> dict[str, Array]:
    """The predictors that are known in every row, and are plain numbers or have two levels.

    A logical or a factor of two levels counts as 0 and 1, which is how it enters a product.
    """
    columns = {}
    for name in inputs.free:
        value = inputs.values[name]
        is_binary = inputs.is_categorical(name) and inputs.distinct(name, enough=3) == 2
        if not (isinstance(value, np.ndarray) or is_binary) or length(value) < _FEWEST_ROWS:
            continue
        numbers = np.asarray(array_of(value), float)
        if np.isfinite(numbers).all() and not missing(value).any():
            columns[name] = numbers
    return columns


def find_derived_columns(inputs: ModelInputs) -> list[DerivedColumn]:
    """The predictors that are a power, logarithm, reciprocal or product of others."""
    columns = _numeric_columns(inputs)
    names = list(columns)
    if not 2 <= len(names) <= _MOST_COLUMNS:
        return []
    # A few rows rule out nearly every relation, so that only the rest are tried on them all.
    stride = max(1, len(columns[names[0]]) // _ROWS_TO_SCREEN)
    screened = {name: column[::stride] for name, column in columns.items()}
    targets = np.column_stack(list(screened.values()))
    relations = []
    for sources, terms in _candidate_relations(names):
        basis = _basis(terms, [screened[source] for source in sources])
        if not np.isfinite(basis).all():
            continue
        for name, misfit in zip(names, _regress(basis, targets)[1].tolist()):
            if name in sources or inputs.is_categorical(name):
                continue
            if misfit <= _TOLERANCE and (relation := _confirm(columns, name, sources, terms)):
                relations.append(relation)

    # Each column is derived once, and only from columns that are not themselves derived.
    derived: dict[str, DerivedColumn] = {}
    for relation in sorted(relations, key=lambda relation: relation.misfit):
        is_source = any(relation.name in other.sources for other in derived.values())
        if not is_source and derived.keys().isdisjoint([relation.name, *relation.sources]):
            derived[relation.name] = relation
    return list(derived.values())
