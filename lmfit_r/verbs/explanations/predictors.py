"""A fit's raw inputs as a reader thinks of them: categories, or numbers with a typical value."""

from collections import ChainMap
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from math import floor, log10

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.core.abilities import Regression
from lmfit_r.core.partitioned_grid import grid_of
from lmfit_r.core.reference_grid import ReferenceGrid
from lmfit_r.design.columns import Design, codes_of
from lmfit_r.values.times import UNIT_WORDS
from lmfit_r.values.vectors import Factor, Times, Value, array_of, strings, take, with_array
from lmfit_r.verbs.explanations.wording import format_in_prose
from lmfit_r.verbs.naming import digits_to_resolve, plain_name, zero_if_negligible

_SECONDS_IN_A_DAY = 86_400


@dataclass(frozen=True, eq=False)
class CategoricalPredictor:
    """A factor, a number with two values, or a number that the formula only cuts into groups.

    Its methods take a level by its position among the `labels`.
    """

    name: str  # The column of the data.
    display_name: str  # What sentences call it.
    values: Value  # A value of the column for each level.
    labels: list[str]
    typical: int = 0  # The reference level.
    has_reference: bool = True  # Sum and polynomial contrasts, for example, have none.
    ordered: bool = False

    def values_at(self, positions: list[float]) -> Value:
        """The column's values at some levels."""
        return take(self.values, np.array(positions, np.intp))

    def format_value(self, position: float, digits: int) -> str:
        """The label of a level."""
        return self.labels[int(position)]


@dataclass(frozen=True, eq=False)
class NumericPredictor:
    """A number, a date or a duration."""

    name: str
    display_name: str
    example: Value  # One value, which carries any unit of time and time zone.
    typical: float  # The mean.
    low: float
    high: float

    @property
    def is_date(self) -> bool:
        """Whether its values are dates."""
        return isinstance(self.example, Times) and self.example.dates

    def values_at(self, numbers: list[float]) -> Value:
        """Some numbers, as values of the column's own type."""
        return with_array(self.example, np.array(numbers, float))

    def format_value(self, number: float, digits: int) -> str:
        """A value as text, finely enough to place it within the data's range."""
        if self.is_date:
            return strings(self.values_at([number]))[0]
        text = format_in_prose(number, digits_to_resolve(number, self.high - self.low, digits))
        if isinstance(self.example, Times):
            return f"{text} {UNIT_WORDS[self.example.unit]}s"
        return text

    def _natural_unit(self) -> tuple[float, str]:
        """The size and name of a unit. For times, it is the longest up to a day that suits them."""
        if not isinstance(self.example, Times):
            return 1.0, "unit"
        stored_unit = self.example.unit  # In seconds, as are the keys of `UNIT_WORDS`.
        span = self.high - self.low
        longest = min(_SECONDS_IN_A_DAY, span * stored_unit / 4)
        candidates = [seconds for seconds in UNIT_WORDS if seconds <= longest]
        candidates.append(stored_unit if span >= 1 else 1)
        seconds = max(candidates)
        return seconds / stored_unit, UNIT_WORDS[seconds]

    def natural_step(self) -> tuple[float, str]:
        """The size of a step, and its words: one unit, or a power of ten that suits the range."""
        unit_size, unit = self._natural_unit()
        span = (self.high - self.low) / unit_size
        count = 1 if 1 <= span <= 100 else 10.0 ** floor(log10(span / 4))
        amount = unit if count == 1 else f"{count:,.15g} {unit}s"
        return unit_size * count, f"each additional {amount} of {self.display_name}"

    def round_values(self) -> list[float]:
        """Round values inside the data: the mean, and halfway from it to each end."""
        mean = self.typical
        decimals = -floor(log10(min(mean - self.low, self.high - mean) / 4))
        if self.is_date:
            decimals = min(decimals, 0)
        values = [(self.low + mean) / 2, mean, (mean + self.high) / 2]
        return sorted({round(value, decimals) for value in values})


Predictor = CategoricalPredictor | NumericPredictor


def factors_among(predictors: Iterable[Predictor]) -> list[CategoricalPredictor]:
    """The predictors that are categorical."""
    return [predictor for predictor in predictors if isinstance(predictor, CategoricalPredictor)]


def numbers_among(predictors: Iterable[Predictor]) -> list[NumericPredictor]:
    """The predictors that are numeric."""
    return [predictor for predictor in predictors if isinstance(predictor, NumericPredictor)]


def _value_for_each_level(
    grid: ReferenceGrid, model: Regression, name: str, label: str
) -> Value | None:
    """A value of an input for each level of a factor made of it, such as `cut(age, 3)`.

    The result is None if some level has no row.
    """
    level_count = len(model.design.levels[label])

    def find_examples(fit: Regression) -> dict[int, str | float]:
        codes = codes_of(fit.frame.values[label])
        row_of_level = np.full(level_count, -1)
        row_of_level[codes] = np.arange(len(codes))
        occurs = row_of_level >= 0
        found = take(grid_of(fit).values[name], row_of_level[occurs])
        values = strings(found) if isinstance(found, Factor) else array_of(found).tolist()
        return dict(zip(np.flatnonzero(occurs).tolist(), values))

    examples = model.reduced(find_examples, lambda parts: dict(ChainMap(*parts)), "Reading")
    if len(examples) < level_count:
        return None
    values = [examples[code] for code in range(level_count)]
    if not isinstance(grid.values[name], Factor):
        return with_array(grid.values[name], np.array(values))
    levels = grid.levels(name)
    positions = {level: position for position, level in enumerate(strings(levels))}
    return take(levels, np.array([positions[str(value)] for value in values]))


def _codings_of(design: Design, label: str) -> list[Array]:
    """A factor's coding in each of its terms: a matrix, or the levels that have an indicator."""
    return [
        contrast.array
        for term in design.coded
        for variable, contrast in zip(term.variables, term.contrasts)
        if variable == label and contrast
    ]


def _reference_level(codings: list[Array], level_count: int) -> int:
    """The level that treatment contrasts give no indicator, or else the first."""
    for coding in codings:
        if coding.shape == (level_count - 1,):
            return int(np.setdiff1d(range(level_count), coding)[0])
    return 0


def _factor_predictor(
    grid: ReferenceGrid, model: Regression, name: str, label: str
) -> CategoricalPredictor | None:
    """An input that enters the model as one factor, with that factor's levels and coding."""
    design = model.design
    labels = list(design.levels[label])
    is_bare_column = design.terms.variables[label].kind == "name"
    if is_bare_column:
        values: Value | None = grid.levels(name)
    else:
        values = _value_for_each_level(grid, model, name, label)
    if values is None or (is_bare_column and strings(values) != labels):
        return None

    codings = _codings_of(design, label)
    # With an indicator for every level, as in `y ~ 0 + g`, the levels' means were asked for.
    is_cell_means = not design.terms.intercept and all(
        coding.shape == (len(labels),) for coding in codings
    )
    has_reference = not is_cell_means and all(coding.ndim == 1 for coding in codings)
    factor = model.frame.schema.values[label]
    return CategoricalPredictor(
        name,
        plain_name(model, label),
        values,
        labels,
        typical=_reference_level(codings, len(labels)),
        has_reference=has_reference,
        ordered=not has_reference and isinstance(factor, Factor) and factor.ordered,
    )


def _mean_and_range(
    grid: ReferenceGrid, model: Regression, name: str
) -> tuple[float, float, float]:
    """The mean, least and greatest value of a number, on the rows that have some weight."""

    def summarise(fit: Regression) -> list[tuple[float, ...]]:
        values = array_of(grid_of(fit).values[name])
        values = values[(fit.case_weights != 0) & ~np.isnan(values)]
        if not len(values):
            return []
        return [(values.sum(), len(values), values.min(), values.max())]

    has_weightless_rows = model.n < model.frame.count
    if has_weightless_rows:
        summaries = model.reduced(summarise, lambda parts: list(chain(*parts)), "Reading")
        totals, counts, lows, highs = zip(*summaries)
        if min(lows) < max(highs):  # A constant has no step to tell of.
            return float(sum(totals) / sum(counts)), float(min(lows)), float(max(highs))
    return float(array_of(grid.mean(name))[0]), *grid.span(name)


def read_predictor(grid: ReferenceGrid, model: Regression, name: str) -> Predictor:
    """One input of a fit, as categories or as a number."""
    label, *other_labels = (label for label, names in grid.users.items() if name in names)
    is_one_factor = (
        not other_labels and grid.users[label] == [name] and label in model.design.levels
    )
    if is_one_factor and (factor := _factor_predictor(grid, model, name, label)):
        return factor
    if grid.has_levels(name):
        return CategoricalPredictor(name, name, grid.levels(name), strings(grid.levels(name)))
    example = grid.mean(name)
    mean, low, high = _mean_and_range(grid, model, name)
    if isinstance(example, Times) and example.dates and low < round(mean) < high:
        mean = round(mean)  # A date is shown with no fraction.
    if low < 0 < high:
        mean = zero_if_negligible(mean, min(-low, high))
    return NumericPredictor(name, name, example, mean, low, high)
