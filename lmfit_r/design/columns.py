"""Terms to named columns, by R's rules for coding factors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import prod

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, warn
from lmfit_r.base.identity import IdentityKey
from lmfit_r.base.text import numerals
from lmfit_r.language.terms import Term, Terms
from lmfit_r.solver.matrix import CodedCells, ModelMatrix, Strip
from lmfit_r.values.contrasts import Contrast, contrast_for, indicators
from lmfit_r.values.vectors import Factor, Logical, Matrix, Value, array_of, check_level_order

_LOGICAL_LEVELS = ("FALSE", "TRUE")
_FEW_LEVELS = 30
_INTERCEPT = Strip((), None, np.array([0]))


@dataclass
class ContrastChoices:
    """Contrasts by variable, and the defaults for unordered and ordered factors."""

    chosen: Mapping[str, str | Matrix]
    defaults: Sequence[str]

    def of(self, label: str, value: Value) -> str | Matrix:
        """A variable's contrasts, if they suit it."""
        choice = self._choice_for(label, value)
        if isinstance(choice, str) and choice == "contr.poly":
            check_level_order(value, "contr.poly")
        return choice

    def _choice_for(self, label: str, value: Value) -> str | Matrix:
        """The call's choice of contrasts, or else the factor's, or else the default."""
        chosen = self.chosen.get(label) or self.chosen.get(label.strip("`"))
        if chosen:
            return chosen
        for_unordered, for_ordered = self.defaults
        if not isinstance(value, Factor):
            return for_unordered
        if value.contrasts:
            return value.contrasts
        return for_ordered if value.ordered else for_unordered


@dataclass(frozen=True, eq=False)
class CodedTerm:
    """A term, and the contrast of each of its variables (None for numbers)."""

    variables: Term
    contrasts: tuple[Contrast | None, ...]
    columns: range

    @property
    def label(self) -> str:
        """R's label."""
        return ":".join(self.variables)


@dataclass(frozen=True, eq=False)
class Design:
    """How variables become columns. It can be replayed on new values."""

    terms: Terms
    coded: Sequence[CodedTerm]
    names: list[str]
    levels: dict[str, Sequence[str]]  # Of each factor or logical predictor.
    choices: dict[str, str | Matrix]  # The contrasts of each.

    @cached_property
    def assign(self) -> Array:
        """The term of each column, counting from 1. The intercept's is 0."""
        widths = [int(self.terms.intercept), *(len(term.columns) for term in self.coded)]
        return np.repeat(np.arange(len(widths)), widths)

    def matrix(self, values: Mapping[str, Value], rows: int) -> ModelMatrix:
        """The model matrix of complete rows whose factors have the design's levels."""
        codes = {label: codes_of(values[label]) for label in self.levels}
        strips = [_INTERCEPT] if self.terms.intercept else []
        crossings: dict[Term, Array] = {}  # The cells of each interaction, for terms to share.
        for term in self.coded:
            value = values.get(term.variables[0])
            if len(term.variables) == len(term.columns) == 1 and type(value) is np.ndarray:
                strips.append(Strip((value,), None, np.array([term.columns.start])))
            elif term.columns:
                strips += self._strips(term, values, codes, crossings)
        return ModelMatrix(rows, len(self.names), strips)

    def _strips(
        self,
        term: CodedTerm,
        values: Mapping[str, Value],
        codes: dict[str, Array],
        crossings: dict[Term, Array],
    ) -> list[Strip]:
        """A term's columns, as a strip for each product of its numeric columns.

        As in R, the first variable varies fastest. `stride` is the number of columns that the
        variables so far make, and so the distance between two columns of the next one.
        """
        cells = None
        factors: Term = ()
        stride = 1
        columns = np.array([term.columns.start])
        # Each product's numeric columns, and how far its strip lies from the first.
        products: list[tuple[tuple[Array, ...], int]] = [((), 0)]
        for label, contrast in zip(term.variables, term.contrasts):
            if contrast is None:
                array = array_of(values[label])
                numeric = [array] if array.ndim == 1 else list(array.T)
                products = [
                    ((*earlier, column), shift + stride * place)
                    for place, column in enumerate(numeric)
                    for earlier, shift in products
                ]
                stride *= len(numeric)
            else:
                coded = CodedCells(codes[label], len(self.levels[label]), contrast.array)
                factors = (*factors, label)
                cells = coded if cells is None else _cross(cells, coded, factors, crossings)
                columns = (columns + stride * np.arange(len(contrast.names))[:, None]).ravel()
                stride *= len(contrast.names)
        return [Strip(product, cells, columns + shift) for product, shift in products]


def codes_of(value: Value) -> Array:
    """The level of each row of a factor or a logical vector."""
    return value.codes if isinstance(value, Factor) else array_of(value).astype(np.int8)


def _cross(
    fast: CodedCells, slow: CodedCells, factors: Term, crossings: dict[Term, Array]
) -> CodedCells:
    """The cells of an interaction, each coded by the products of the two sides' columns."""
    count = fast.count * slow.count
    limits.check(count, limits.LEVELS, f"`{':'.join(factors)}` has {count:,} cells")
    if factors not in crossings:
        # In 32 bits, which halves what a large fit must read on every pass.
        crossings[factors] = fast.codes + fast.count * slow.codes.astype(np.int32)
    if fast.coding.ndim == slow.coding.ndim == 1:  # Products of indicators are indicators.
        coding = (fast.coding + fast.count * slow.coding[:, None]).ravel()
    else:
        slow_matrix = slow.spread(np.eye(slow.coding.shape[-1]))
        fast_matrix = fast.spread(np.eye(fast.coding.shape[-1]))
        coding = np.kron(slow_matrix, fast_matrix)
    return CodedCells(crossings[factors], count, coding)


def _levels(label: str, value: Value) -> Sequence[str]:
    if not isinstance(value, Factor):
        return _LOGICAL_LEVELS
    if len(value.levels) < 2:
        raise DataError(
            f"`{label}` has only the level {value.levels[0]!r} in the rows used, "
            "so it has no effect to estimate; leave it out of the formula"
        )
    return value.levels


def factors_with_indicators(
    terms: Sequence[Term], factors: Mapping[str, object], intercept: bool
) -> list[set[str]]:
    """For each term, the factors that get an indicator for every level, and not contrasts.

    By R's rule, a factor gets contrasts if the term without it lies within an earlier term. In a
    model with no intercept, the first factor gets all its indicators instead.
    """
    earlier: set[frozenset[str]] = {frozenset()}
    spans_constant = intercept
    by_term = []
    for term in terms:
        members = frozenset(term)
        term_factors = [label for label in term if label in factors]
        full = set()
        for label in term_factors:
            margin = members - {label}
            if margin not in earlier and not any(map(margin.issubset, earlier)):
                full.add(label)
        if term_factors and not spans_constant:
            full.add(term_factors[0])
            spans_constant = True
        by_term.append(full)
        earlier.add(members)
    return by_term


def suffixes(value: Value, contrast: Contrast | None) -> Sequence[str]:
    """What follows a variable's label in the name of each of its columns."""
    if contrast is not None:
        return contrast.names
    if isinstance(value, Matrix) and value.values.shape[1] > 1:
        return value.names or numerals(value.values.shape[1])
    return ("",)


def build_design(terms: Terms, values: Mapping[str, Value], choices: ContrastChoices) -> Design:
    """Choose each term's coding, and name its columns."""
    if choices.chosen or terms.response in terms.predictors:
        return _new_design(terms, values, choices)
    factors = []
    for label in terms.predictors:
        value = values[label]
        if (
            isinstance(value, Factor)
            and value.contrasts is None
            and len(value.levels) <= _FEW_LEVELS
        ):
            factors.append((label, tuple(value.levels), value.ordered))
        elif not isinstance(value, np.ndarray):
            return _new_design(terms, values, choices)
    return _cached_design(IdentityKey(terms), tuple(factors), tuple(choices.defaults))


@lru_cache(maxsize=64)
def _cached_design(
    terms: IdentityKey[Terms],
    factors: tuple[tuple[str, tuple[str, ...], bool], ...],
    defaults: tuple[str, ...],
) -> Design:
    """A design of plain numbers and small factors, which loops ask for again and again."""
    values: dict[str, Value] = dict.fromkeys(terms.thing.predictors, np.empty(0))
    for label, levels, ordered in factors:
        values[label] = Factor(np.empty(0), list(levels), ordered)
    return _new_design(terms.thing, values, ContrastChoices({}, defaults))


def _column_names(term: Term, endings: Sequence[Sequence[str]]) -> list[str]:
    """The names of a term's columns, from each variable's `suffixes`. The first varies fastest."""
    names = [term[0] + ending for ending in endings[0]]
    for label, variable_endings in zip(term[1:], endings[1:]):
        names = [f"{name}:{label}{ending}" for ending in variable_endings for name in names]
    return names


def _new_design(terms: Terms, values: Mapping[str, Value], choices: ContrastChoices) -> Design:
    levels = {
        label: _levels(label, values[label])
        for label in terms.predictors
        if isinstance(values[label], Factor | Logical)
    }
    chosen = {label: choices.of(label, values[label]) for label in levels}
    contrasts: dict[tuple[str, bool], Contrast] = {}

    def contrast(label: str, full: bool) -> Contrast | None:
        if label not in levels:
            return None
        if (label, full) not in contrasts:
            if full:
                contrasts[label, full] = indicators(levels[label])
            else:
                contrasts[label, full] = contrast_for(chosen[label], levels[label])
        return contrasts[label, full]

    names = ["(Intercept)"] if terms.intercept else []
    coded = []
    for term, full in zip(
        terms.terms, factors_with_indicators(terms.terms, levels, terms.intercept)
    ):
        if term == (terms.response,):
            warn("the response appeared on the right-hand side and was dropped")
            coded.append(CodedTerm(term, (None,), range(len(names), len(names))))
            continue
        codings = tuple(contrast(label, label in full) for label in term)
        endings = [suffixes(values[label], coding) for label, coding in zip(term, codings)]
        end = len(names) + prod(map(len, endings))
        limits.check(end, limits.COLUMNS, f"with `{':'.join(term)}` the model has {end:,} columns")
        coded.append(CodedTerm(term, codings, range(len(names), end)))
        names += _column_names(term, endings)
    return Design(terms, coded, names, levels, chosen)
