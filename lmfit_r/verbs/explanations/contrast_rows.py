"""The rows of the model matrix behind each prediction and comparison that `explain` gives.

Every number combines rows of the reference grid, so it is right whatever the coding and however
many terms share the input. Offsets are left out.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, pairwise, product
from math import log

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.core.abilities import Regression
from lmfit_r.core.partitioned_grid import grid_of
from lmfit_r.values.vectors import Times, Value, array_of
from lmfit_r.verbs.derived_columns import find_derived_columns, with_derived_columns
from lmfit_r.verbs.explanations.predictors import (
    CategoricalPredictor,
    NumericPredictor,
    Predictor,
    factors_among,
    numbers_among,
    read_predictor,
)

MOST_COMPARISONS = 12  # For one predictor, or one interaction.
# Uneven shares of a range, so that no curve looks straight by symmetry.
_PROBES = np.array([0, 0.07, 0.23, 0.41, 0.62, 0.89, 1])

# The values of some predictors, by name. The rest are at their typical values.
Setting = Mapping[str, float]


@dataclass(frozen=True)
class PredictorChange:
    """A change in one predictor, from `start` to `end`.

    Along a straight line, every step of one size has the same effect. Such a step has
    `step_words`, and its effect is a `fraction` of that from `start` to `end`.
    """

    predictor: Predictor
    start: float
    end: float
    fraction: float = 1.0
    step_words: str = ""


def _proportional_step(predictor: NumericPredictor) -> PredictorChange:
    """For a logged predictor: a doubling, or a smaller step if the data span less."""
    range_ratio = predictor.high / predictor.low
    if range_ratio >= 2:
        multiplier, words = 2.0, "doubling of"
    elif range_ratio >= 1.1:
        multiplier, words = 1.1, "10% increase in"
    else:
        multiplier, words = 1.01, "1% increase in"
    fraction = log(multiplier) / log(range_ratio)
    step_words = f"each {words} {predictor.display_name}"
    return PredictorChange(predictor, predictor.low, predictor.high, fraction, step_words)


def _level_changes(factor: CategoricalPredictor) -> list[PredictorChange]:
    """The first few levels, each against the reference, or against the one before if ordered."""
    levels = range(min(len(factor.labels), MOST_COMPARISONS + 2))
    if factor.ordered:
        return [PredictorChange(factor, start, end) for start, end in pairwise(levels)]
    reference = factor.typical
    return [PredictorChange(factor, reference, level) for level in levels if level != reference]


def level_combinations(predictors: Sequence[Predictor]) -> list[Setting]:
    """The first few combinations of levels of those predictors that are categorical."""
    factors = factors_among(predictors)
    names = [factor.name for factor in factors]
    cells = product(*(range(len(factor.labels)) for factor in factors))
    return [dict(zip(names, cell)) for cell in islice(cells, MOST_COMPARISONS + 1)]


class ContrastRows:
    """A fit's predictors, the changes in them that are worth telling, and the row for each."""

    def __init__(self, model: Regression) -> None:
        self.model = model
        self.grid = grid = grid_of(model)
        self.derived = find_derived_columns(grid_of(model.for_plotting()[0]))
        sources = {column.name: column.sources for column in self.derived}
        self.predictors = {
            name: read_predictor(grid, model, name) for name in grid.free if name not in sources
        }
        self._typical_inputs = {
            name: grid.typical(name) for name in grid.values if name not in self.predictors
        }
        for name, predictor in self.predictors.items():
            self._typical_inputs[name] = predictor.values_at([predictor.typical])
        self._term_inputs = self._find_term_inputs(sources)
        self._numeric_changes: dict[str, list[PredictorChange]] = {}
        self._check_terms_are_by_row()

    def _find_term_inputs(self, sources: Mapping[str, Sequence[str]]) -> list[list[list[str]]]:
        """For each term, the inputs of each of its variables: [["x"], ["a", "b"]] for `x:I(a/b)`.

        A stored product counts as its two `sources`, crossed.
        """
        term_inputs = []
        for term in self.model.design.coded:
            if not term.columns:
                continue
            variables = []
            for label in term.variables:
                names = self.grid.users[label]
                variables.append([name for name in names if name not in sources])
                variables += [[source] for name in names for source in sources.get(name, ())]
            term_inputs.append(variables)
        return term_inputs

    def _inputs_at(self, settings: Sequence[Setting]) -> dict[str, Value]:
        """Each input's value in each setting, or its one typical value if no setting names it."""
        inputs = dict(self._typical_inputs)
        for name in {name for setting in settings for name in setting}:
            predictor = self.predictors[name]
            values = [setting.get(name, predictor.typical) for setting in settings]
            inputs[name] = predictor.values_at(values)
        return with_derived_columns(inputs, self.derived)

    def rows_at(self, settings: Sequence[Setting]) -> Array:
        """A row of the model matrix for each setting. It is NaN where the formula has no value."""
        new = self.grid.rows(self._inputs_at(settings))
        rows = new.rows.pad(new.matrix.dense())[0]
        return np.broadcast_to(rows, (len(settings), rows.shape[1]))

    def row_at(self, setting: Setting) -> Array:
        """The row of the model matrix for one setting."""
        return self.rows_at([setting])[0]

    def _check_terms_are_by_row(self) -> None:
        """Refuse terms such as `rank(x)` and `cumsum(x)`, whose value depends on other rows."""
        highest: dict[str, float] = {}
        for name, predictor in self.predictors.items():
            if isinstance(predictor, NumericPredictor):
                highest[name] = predictor.high
            else:
                highest[name] = len(predictor.labels) - 1
        together = self.rows_at([highest, {}, highest])[1:]
        alone = [self.row_at({}), self.row_at(highest)]
        if not np.allclose(together, alone, equal_nan=True):
            raise DataError("a term depends on the other rows")

    def modifiers(self, *names: str) -> list[Predictor]:
        """The other predictors that share a term with all of these, and so modify their effect."""
        shared: set[str] = set()
        for term in self._term_inputs:
            inputs = {name for variable in term for name in variable}
            if inputs.issuperset(names):
                shared |= inputs
        shared -= set(names)
        return [predictor for name, predictor in self.predictors.items() if name in shared]

    def interacting_pairs(self) -> list[tuple[Predictor, Predictor]]:
        """The predictors that meet in a product of separate variables, with a number first."""
        pairs: dict[frozenset[str], tuple[Predictor, Predictor]] = {}
        for term in self._term_inputs:
            for first_inputs, second_inputs in combinations(term, 2):
                for a, b in product(first_inputs, second_inputs):
                    if a == b or any({a, b} <= set(names) for names in self.grid.users.values()):
                        continue  # They are parts of one variable, as in `I(a / b)`.
                    first, second = self.predictors[a], self.predictors[b]
                    is_number_second = isinstance(second, NumericPredictor)
                    if is_number_second and isinstance(first, CategoricalPredictor):
                        first, second = second, first
                    pairs[frozenset((a, b))] = first, second
        return list(pairs.values())

    @np.errstate(all="ignore")
    def _is_straight(self, predictor: NumericPredictor, values: Array) -> bool:
        """Whether every column moves in proportion to `_PROBES` as a predictor takes `values`."""
        name = predictor.name
        if any(name in self.grid.users.get(label, ()) for label in self.model.design.levels):
            return False  # A jump, such as `I(x == 5)`, could fall between the probes.
        modifiers = self.modifiers(name)
        # A centred modifier is zero at its mean, and would hide a bend there.
        off_centre = {
            number.name: (number.typical + number.high) / 2 for number in numbers_among(modifiers)
        }
        settings = [
            {**cell, **numbers}
            for cell in level_combinations(modifiers)
            for numbers in ({}, off_centre)
        ]
        probes = np.clip(values, predictor.low, predictor.high).tolist()
        rows = self.rows_at([{**setting, name: probe} for setting in settings for probe in probes])
        rows = rows.reshape(len(settings), len(probes), -1)
        rises = rows - rows[:, :1]
        whole_rise = rises[:, -1:]
        bends = np.abs(rises - _PROBES[:, None] * whole_rise)
        return bool((bends <= 1e-6 * np.abs(whole_rise)).all())

    def _find_numeric_changes(self, predictor: NumericPredictor) -> list[PredictorChange]:
        """One step if the fit is straight in a number or its log; else stretches of the curve."""
        low, high = predictor.low, predictor.high
        if self._is_straight(predictor, low + _PROBES * (high - low)):
            step, words = predictor.natural_step()
            return [PredictorChange(predictor, low, high, step / (high - low), words)]
        has_logarithm = low > 0 and not isinstance(predictor.example, Times)
        if has_logarithm and self._is_straight(predictor, low * (high / low) ** _PROBES):
            return [_proportional_step(predictor)]
        stretches = pairwise(predictor.round_values())
        return [PredictorChange(predictor, start, end) for start, end in stretches]

    def changes(self, predictor: Predictor) -> list[PredictorChange]:
        """The first few changes worth telling: steps, stretches of a curve, or pairs of levels."""
        if isinstance(predictor, CategoricalPredictor):
            return _level_changes(predictor)
        if predictor.name not in self._numeric_changes:
            self._numeric_changes[predictor.name] = self._find_numeric_changes(predictor)
        return self._numeric_changes[predictor.name]

    def is_curved(self, predictor: Predictor) -> bool:
        """Whether the size of a step's effect depends on where it starts."""
        if isinstance(predictor, CategoricalPredictor):
            return False
        return not any(change.step_words for change in self.changes(predictor))

    def difference(self, changes: Sequence[PredictorChange], setting: Setting) -> Array:
        """What a change does to the row. For two changes, it is the difference of differences."""
        names = [change.predictor.name for change in changes]
        corners = product(*((change.start, change.end) for change in changes))
        try:
            rows = self.rows_at([{**setting, **dict(zip(names, corner))} for corner in corners])
        except DataError:  # Such as a combination that `interaction(a, b)` has no level for.
            return np.full(len(self.model.design.names), np.nan)
        for change in changes:  # By subtraction, so that what doesn't change cancels exactly.
            half = len(rows) // 2
            rows = (rows[half:] - rows[:half]) * change.fraction
        return rows[0]

    def _averaged_row(self, setting: Setting, factors: Sequence[CategoricalPredictor]) -> Array:
        """The row for a setting, with equal weight on every level of some factors."""
        over = self._inputs_at([setting])
        over |= {factor.name: factor.values for factor in factors}
        return self.grid.averaged({}, over).rows[0]

    def averaged_difference(
        self, change: PredictorChange, setting: Setting, factors: Sequence[CategoricalPredictor]
    ) -> Array:
        """What a change does to the row, on average over the levels of some factors."""
        name = change.predictor.name
        before = self._averaged_row({**setting, name: change.start}, factors)
        after = self._averaged_row({**setting, name: change.end}, factors)
        return (after - before) * change.fraction

    def marginal_rows(self, factor: CategoricalPredictor) -> tuple[Array, Array]:
        """The rows of a factor's first few marginal means, and of the average of them all."""
        over = {name: self._typical_inputs[name] for name in self.predictors}
        over |= {other.name: other.values for other in factors_among(self.predictors.values())}
        # A stored product with an indicator is linear in it, so it takes the indicator's average.
        for column in self.derived:
            averages = {
                source: array_of(over[source]).mean(keepdims=True) for source in column.sources
            }
            over[column.name] = column.values_from(averages)
        count = min(len(factor.labels), MOST_COMPARISONS + 1)
        first_levels = {factor.name: factor.values_at(list(range(count)))}
        return self.grid.averaged(first_levels, over).rows, self.grid.averaged({}, over).rows[0]

    def intercept_setting(self) -> Setting | None:
        """The numbers all at zero, if the prediction there is the intercept."""
        numbers = numbers_among(self.predictors.values())
        if not numbers or self.derived or not self.model.design.terms.intercept:
            return None
        if any(isinstance(number.example, Times) for number in numbers):
            return None
        zeros = {number.name: 0.0 for number in numbers}
        variables = self.model.design.terms.variables
        for label, names in self.grid.users.items():
            is_transformed = label in variables and variables[label].kind != "name"
            if is_transformed and not zeros.keys().isdisjoint(names):
                return None
        return None if self.row_at(zeros)[1:].any() else zeros
