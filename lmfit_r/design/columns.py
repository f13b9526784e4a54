"""Terms to named columns, by R's rules for coding factors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import prod

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, warn
from lmfit_r.base.identity import Same
from lmfit_r.base.text import numerals
from lmfit_r.language.terms import Term, Terms
from lmfit_r.solve.matrix import CodedCells, ModelMatrix, Strip
from lmfit_r.values.contrasts import Contrast, contrast_for, indicators
from lmfit_r.values.vectors import Factor, Logical, Matrix, Value, array_of

_LOGICAL_LEVELS = ("FALSE", "TRUE")
_FEW = 30
_FIRST = Strip((), None, np.array([0]))


@dataclass(frozen=True)
class ContrastChoices:
    """Contrasts by variable, and the defaults for unordered and ordered factors."""

    chosen: Mapping[str, str | Matrix]
    defaults: Sequence[str]

    def of(self, label: str, value: Value) -> str | Matrix:
        """The contrasts that a variable gets."""
        own = value.contrasts if isinstance(value, Factor) else None
        default = self.defaults[isinstance(value, Factor) and value.ordered]
        return self.chosen.get(label) or self.chosen.get(label.strip("`")) or own or default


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
        strips = [_FIRST] if self.terms.intercept else []
        crossings: dict[Term, Array] = {}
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
        """One strip for each product of numeric columns. The first variable varies fastest."""
        cells, stride = None, 1
        crossed: Term = ()
        columns = np.array([term.columns.start])
        products: list[tuple[tuple[Array, ...], int]] = [((), 0)]
        for label, contrast in zip(term.variables, term.contrasts):
            if contrast is None:
                array = array_of(values[label])
                parts = [array] if array.ndim == 1 else list(array.T)
                products = [
                    ((*factors, part), shift + stride * place)
                    for place, part in enumerate(parts)
                    for factors, shift in products
                ]
                stride *= len(parts)
                continue
            own = CodedCells(codes[label], len(self.levels[label]), contrast.array)
            crossed = (*crossed, label)
            cells = own if cells is None else _cross(cells, own, crossed, crossings)
            columns = (columns + stride * np.arange(len(contrast.names))[:, None]).ravel()
            stride *= len(contrast.names)
        return [Strip(factors, cells, columns + shift) for factors, shift in products]


def codes_of(value: Value) -> Array:
    """The level of each row of a factor or a logical vector."""
    return value.codes if isinstance(value, Factor) else array_of(value).astype(np.int8)


def _cross(
    fast: CodedCells, slow: CodedCells, key: Term, crossings: dict[Term, Array]
) -> CodedCells:
    count = fast.count * slow.count
    limits.check(count, limits.LEVELS, f"`{':'.join(key)}` has {count:,} cells")
    if key not in crossings:
        crossings[key] = fast.codes + fast.count * slow.codes.astype(np.int32)
    if fast.coding.ndim == slow.coding.ndim == 1:
        return CodedCells(
            crossings[key], count, (fast.coding + fast.count * slow.coding[:, None]).ravel()
        )
    codings = [cells.spread(np.eye(cells.coding.shape[-1])) for cells in (slow, fast)]
    return CodedCells(crossings[key], count, np.kron(*codings))


def _levels(label: str, value: Value) -> Sequence[str]:
    if not isinstance(value, Factor):
        return _LOGICAL_LEVELS
    if len(value.levels) < 2:
        raise DataError(
            f"`{label}` has only the level {value.levels[0]!r} in the rows used, "
            "so it has no effect to estimate; leave it out of the formula"
        )
    return value.levels


def fully_coded(
    terms: Sequence[Term], factors: Mapping[str, object], intercept: bool
) -> list[set[str]]:
    """In each term, the factors that need all their indicators since no earlier term covers one."""
    earlier: set[frozenset[str]] = {frozenset()}
    full = []
    for term in terms:
        members = frozenset(term)
        rests = {label: members - {label} for label in term if label in factors}
        full.append(
            {
                label
                for label, rest in rests.items()
                if rest not in earlier and not any(map(rest.issubset, earlier))
            }
        )
        if rests and not intercept:
            full[-1].add(next(iter(rests)))
            intercept = True
        earlier.add(members)
    return full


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
        return _design(terms, values, choices)
    factors = []
    for label in terms.predictors:
        value = values[label]
        if isinstance(value, Factor) and value.contrasts is None and len(value.levels) <= _FEW:
            factors.append((label, tuple(value.levels), value.ordered))
        elif not isinstance(value, np.ndarray):
            return _design(terms, values, choices)
    return _plain_design(Same(terms), tuple(factors), tuple(choices.defaults))


@lru_cache(maxsize=64)
def _plain_design(
    terms: Same[Terms],
    factors: tuple[tuple[str, tuple[str, ...], bool], ...],
    defaults: tuple[str, ...],
) -> Design:
    """That of plain numbers and small factors, which loops ask for again and again."""
    values: dict[str, Value] = dict.fromkeys(terms.thing.predictors, np.empty(0))
    values |= {label: Factor(np.empty(0), list(own), ordered) for label, own, ordered in factors}
    return _design(terms.thing, values, ContrastChoices({}, defaults))


def _design(terms: Terms, values: Mapping[str, Value], choices: ContrastChoices) -> Design:
    levels = {
        label: _levels(label, values[label])
        for label in terms.predictors
        if isinstance(values[label], Factor | Logical)
    }
    chosen = {label: choices.of(label, values[label]) for label in levels}
    contrasts: dict[tuple[str, bool], Contrast] = {}

    def contrast(label: str, full: bool) -> Contrast | None:
        if label in levels and (label, full) not in contrasts:
            own = levels[label]
            contrasts[label, full] = indicators(own) if full else contrast_for(chosen[label], own)
        return contrasts.get((label, full))

    names = ["(Intercept)"] if terms.intercept else []
    coded = []
    for term, full in zip(terms.terms, fully_coded(terms.terms, levels, terms.intercept)):
        if term == (terms.response,):
            warn("the response appeared on the right-hand side and was dropped")
            coded.append(CodedTerm(term, (None,), range(len(names), len(names))))
            continue
        own = tuple(contrast(label, label in full) for label in term)
        parts = [suffixes(values[label], coding) for label, coding in zip(term, own)]
        end = len(names) + prod(map(len, parts))
        limits.check(end, limits.COLUMNS, f"with `{':'.join(term)}` the model has {end:,} columns")
        coded.append(CodedTerm(term, own, range(len(names), end)))
        joined = [term[0] + suffix for suffix in parts[0]]
        for label, endings in zip(term[1:], parts[1:]):
            joined = [f"{name}:{label}{ending}" for ending in endings for name in joined]
        names += joined
    return Design(terms, coded, names, levels, chosen)
