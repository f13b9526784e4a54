"""A fit's raw inputs as a reader thinks of them: groups, or numbers with a typical value."""

from collections import ChainMap
from dataclasses import dataclass
from itertools import chain
from math import floor, isfinite, log10

import numpy as np

from lmfit_r.base.numbers import format_number
from lmfit_r.core.abilities import Regression
from lmfit_r.core.partitioned_grid import grid_of
from lmfit_r.core.reference_grid import ReferenceGrid
from lmfit_r.design.columns import codes_of
from lmfit_r.values.times import UNIT_WORDS
from lmfit_r.values.vectors import Factor, Times, Value, array_of, strings, take, with_array
from lmfit_r.verbs.naming import digits_to_resolve, plain_name

_DAY = 86_400


def spelt(value: float, digits: int) -> str:
    """A number for a sentence: with no exponent unless it is extreme."""
    if not isfinite(value) or not 1e-6 <= abs(value) < 1e15:
        return format_number(value, digits)
    text = f"{value:.{max(0, digits - 1 - floor(log10(abs(value))))}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


@dataclass(frozen=True, eq=False)
class Groups:
    """A factor, a number with two values, or a number that the formula only cuts into groups.

    A place is the position of a level. `values` holds a value of the input for each.
    """

    name: str
    shown: str
    values: Value
    labels: list[str]
    typical: int = 0  # The reference level.
    marginal: bool = False  # Whether its contrasts have no reference level.
    ordered: bool = False

    def at(self, places: list[float]) -> Value:
        """The input at some places."""
        return take(self.values, np.array(places, np.intp))

    def words(self, place: float, digits: int) -> str:
        """A place as text."""
        return self.labels[int(place)]


@dataclass(frozen=True, eq=False)
class Number:
    """A number, a date or a duration. Its typical value is its mean."""

    name: str
    shown: str
    like: Value
    typical: float
    low: float
    high: float

    def at(self, places: list[float]) -> Value:
        """The input at some places."""
        return with_array(self.like, np.array(places, float))

    def words(self, place: float, digits: int) -> str:
        """A place as text."""
        if isinstance(self.like, Times) and self.like.dates:
            return strings(self.at([place]))[0]
        text = spelt(place, digits_to_resolve(place, self.high - self.low, digits))
        return f"{text} {UNIT_WORDS[self.like.unit]}s" if isinstance(self.like, Times) else text

    def step(self) -> tuple[float, str]:
        """A natural step, with its words: one unit, or a power of ten that suits the range."""
        size, unit = 1.0, "unit"
        if isinstance(self.like, Times):
            own = self.like.unit
            fitting = (x for x in UNIT_WORDS if x <= min(_DAY, (self.high - self.low) * own / 4))
            seconds = max([own if self.high - self.low >= 1 else 1, *fitting])
            size, unit = seconds / own, UNIT_WORDS[seconds]
        spread = (self.high - self.low) / size
        count = 1 if 1 <= spread <= 100 else 10.0 ** floor(log10(spread / 4))
        amount = unit if count == 1 else f"{count:,.15g} {unit}s"
        return size * count, f"each additional {amount} of {self.shown}"

    def landmarks(self) -> list[float]:
        """Round values inside the data: the mean, and halfway from it to each end."""
        middle = self.typical
        decimals = -floor(log10(min(middle - self.low, self.high - middle) / 4))
        if isinstance(self.like, Times) and self.like.dates:
            decimals = min(decimals, 0)
        places = (self.low + middle) / 2, middle, (middle + self.high) / 2
        return sorted({round(place, decimals) for place in places})


Predictor = Groups | Number


def _examples(grid: ReferenceGrid, model: Regression, name: str, label: str) -> Value | None:
    """A value of an input for each level of a factor made of it, such as `cut(age, 3)`."""

    def found(fit: Regression) -> dict[int, str | float]:
        codes = codes_of(fit.frame.values[label])
        rows = np.full(len(fit.design.levels[label]), -1)
        rows[codes] = np.arange(len(codes))
        own = take(grid_of(fit).values[name], rows[rows >= 0])
        values = strings(own) if isinstance(own, Factor) else array_of(own).tolist()
        return dict(zip(np.flatnonzero(rows >= 0).tolist(), values))

    examples = model.reduced(found, lambda parts: dict(ChainMap(*parts)), "Reading")
    if len(examples) < len(model.design.levels[label]):
        return None
    values = [examples[code] for code in range(len(examples))]
    if not isinstance(grid.values[name], Factor):
        return with_array(grid.values[name], np.array(values))
    levels = grid.levels(name)
    places = {level: place for place, level in enumerate(strings(levels))}
    return take(levels, np.array([places[str(value)] for value in values]))


def _factor(grid: ReferenceGrid, model: Regression, name: str, label: str) -> Groups | None:
    """An input that enters the model as one factor, with that factor's levels and coding."""
    design, labels = model.design, list(model.design.levels[label])
    plain = design.terms.variables[label].kind == "name"
    values = grid.levels(name) if plain else _examples(grid, model, name, label)
    if values is None or (plain and strings(values) != labels):
        return None
    codings = [
        contrast.array
        for term in design.coded
        for variable, contrast in zip(term.variables, term.contrasts)
        if variable == label and contrast
    ]
    picks = (own for own in codings if own.shape == (len(labels) - 1,))
    reference = next((int(np.setdiff1d(range(len(labels)), own)[0]) for own in picks), 0)
    # With no reference level, as in `y ~ 0 + g`, the levels' own means are what was asked for.
    cell_means = not design.terms.intercept and all(own.shape == (len(labels),) for own in codings)
    marginal = cell_means or any(own.ndim == 2 for own in codings)
    fitted = model.frame.schema.values[label]
    ordered = marginal and isinstance(fitted, Factor) and fitted.ordered
    return Groups(name, plain_name(model, label), values, labels, reference, marginal, ordered)


def _extent(grid: ReferenceGrid, model: Regression, name: str) -> tuple[float, float, float]:
    """The mean, least and greatest value of a number, on the rows that have some weight."""

    def found(fit: Regression) -> list[tuple[float, ...]]:
        own = array_of(grid_of(fit).values[name])
        own = own[(fit.case_weights != 0) & ~np.isnan(own)]
        return [(own.sum(), len(own), own.min(), own.max())] if len(own) else []

    if model.n < model.frame.count:
        parts = model.reduced(found, lambda parts: list(chain(*parts)), "Reading")
        totals, counts, lows, highs = zip(*parts)
        if min(lows) < max(highs):  # A constant has no step to tell of.
            return float(sum(totals) / sum(counts)), float(min(lows)), float(max(highs))
    return float(array_of(grid.mean(name))[0]), *grid.span(name)


def predictor(grid: ReferenceGrid, model: Regression, name: str) -> Predictor:
    """How one input is spoken of."""
    label, *others = (label for label, names in grid.users.items() if name in names)
    alone = not others and grid.users[label] == [name] and label in model.design.levels
    if alone and (groups := _factor(grid, model, name, label)):
        return groups
    if grid.has_levels(name):
        return Groups(name, name, grid.levels(name), strings(grid.levels(name)))
    mean = grid.mean(name)
    typical, low, high = _extent(grid, model, name)
    if isinstance(mean, Times) and mean.dates and low < round(typical) < high:
        typical = round(typical)  # A date is shown with no fraction.
    return Number(name, name, mean, typical, low, high)
