"""What a fit says about each input, as comparisons of its own predictions.

Every number combines rows of the reference grid, so it is right whatever the coding and however
many terms share the input. Offsets are left out.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise, product
from math import log

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.core.abilities import Regression
from lmfit_r.core.partitioned_grid import grid_of
from lmfit_r.values.vectors import Times
from lmfit_r.verbs.explanations.predictors import Groups, Number, Predictor, predictor

MOST_COMPARISONS = 12  # For one input, or one interaction.
# Uneven shares of a range, so that no curve looks straight by symmetry.
_PROBES = np.array([0, 0.07, 0.23, 0.41, 0.62, 0.89, 1])

# Where some inputs stand. The rest are at their typical values.
Setting = Mapping[str, float]


@dataclass(frozen=True)
class Move:
    """A change in one input. With `words`, it is a step of `share` times the way, from anywhere."""

    of: Predictor
    start: float
    end: float
    share: float = 1.0
    words: str = ""


class Effects:
    """Rows of the model matrix for predictions and their differences."""

    def __init__(self, model: Regression) -> None:
        self.model, self.grid = model, grid_of(model)
        grid = self.grid
        self.predictors = {name: predictor(grid, model, name) for name in grid.free}
        self._held = {x: grid.typical(x) for x in grid.values if x not in self.predictors}
        self._held |= {name: own.at([own.typical]) for name, own in self.predictors.items()}
        self.terms = [
            [grid.users[label] for label in term.variables]
            for term in model.design.coded
            if term.columns
        ]
        self._moves: dict[str, list[Move]] = {}
        self._check_pointwise()

    def rows(self, settings: Sequence[Setting]) -> Array:
        """A row for each setting; of NaN where the formula has no value."""
        inputs = dict(self._held)
        for name in {name for setting in settings for name in setting}:
            own = self.predictors[name]
            inputs[name] = own.at([setting.get(name, own.typical) for setting in settings])
        new = self.grid.rows(inputs)
        rows = new.rows.pad(new.matrix.dense())[0]
        return np.broadcast_to(rows, (len(settings), rows.shape[1]))

    def _check_pointwise(self) -> None:
        """Refuse terms such as `rank(x)` and `cumsum(x)`, whose value depends on other rows."""
        last = {
            name: own.high if isinstance(own, Number) else len(own.labels) - 1
            for name, own in self.predictors.items()
        }
        together, alone = self.rows([last, {}, last])[1:], [self.rows([x])[0] for x in ({}, last)]
        if not np.allclose(together, alone, equal_nan=True):
            raise DataError("a term depends on the other rows")

    def partners(self, *names: str) -> list[Predictor]:
        """The other inputs that share a term with all of these."""
        terms = ({name for own in term for name in own} for term in self.terms)
        shared = {name for term in terms if term.issuperset(names) for name in term}
        return [own for x, own in self.predictors.items() if x in shared and x not in names]

    @cached_property
    def pairs(self) -> list[tuple[Predictor, Predictor]]:
        """The inputs that interact as a product of separate variables, with numbers first."""
        crossed = {
            frozenset((a, b)): (a, b)
            for term in self.terms
            for place, first in enumerate(term)
            for second in term[place + 1 :]
            for a, b in product(first, second)
            if a != b and not any({a, b} <= set(own) for own in self.grid.users.values())
        }
        pairs = ((self.predictors[a], self.predictors[b]) for a, b in crossed.values())
        return [
            (b, a) if isinstance(b, Number) > isinstance(a, Number) else (a, b) for a, b in pairs
        ]

    def cells(self, partners: Sequence[Predictor]) -> list[Setting]:
        """The first few combinations of the groups among some inputs."""
        groups = [own for own in partners if isinstance(own, Groups)]
        places = product(*(range(len(own.labels)) for own in groups))
        names = [own.name for own in groups]
        return [dict(zip(names, cell)) for cell in islice(places, MOST_COMPARISONS + 1)]

    @np.errstate(all="ignore")
    def _is_straight(self, own: Number, places: Array) -> bool:
        """Whether every column moves in proportion to `_PROBES` as the input takes these values."""
        if any(own.name in self.grid.users.get(label, ()) for label in self.model.design.levels):
            return False  # A jump, such as `I(x == 5)`, could fall between the probes.
        partners = self.partners(own.name)
        elsewhere = {x.name: (x.typical + x.high) / 2 for x in partners if isinstance(x, Number)}
        cells = [{**cell, **rest} for cell in self.cells(partners) for rest in ({}, elsewhere)]
        places = np.clip(places, own.low, own.high)
        rows = self.rows([{**cell, own.name: x} for cell in cells for x in places.tolist()])
        rises = rows.reshape(len(cells), len(places), -1)
        rises = rises - rises[:, :1]
        bends = np.abs(rises - _PROBES[:, None] * rises[:, -1:])
        return bool((bends <= 1e-6 * np.abs(rises[:, -1:])).all())

    def _number_moves(self, own: Number) -> list[Move]:
        low, high = own.low, own.high
        if self._is_straight(own, low + _PROBES * (high - low)):
            step, words = own.step()
            return [Move(own, low, high, step / (high - low), words)]
        positive = low > 0 and not isinstance(own.like, Times)
        if positive and self._is_straight(own, low * (high / low) ** _PROBES):
            steps = ((2, "doubling of"), (1.1, "10% increase in"), (1.01, "1% increase in"))
            factor, words = next((step for step in steps if step[0] <= high / low), steps[-1])
            share = log(factor) / log(high / low)
            return [Move(own, low, high, share, f"each {words} {own.shown}")]
        return [Move(own, start, end) for start, end in pairwise(own.landmarks())]

    def moves(self, own: Predictor) -> list[Move]:
        """The first few changes worth telling: steps, stretches of a curve, or pairs of levels."""
        if isinstance(own, Groups):
            places = range(min(len(own.labels), MOST_COMPARISONS + 2))
            if own.ordered:
                return [Move(own, start, end) for start, end in pairwise(places)]
            return [Move(own, own.typical, place) for place in places if place != own.typical]
        if own.name not in self._moves:
            self._moves[own.name] = self._number_moves(own)
        return self._moves[own.name]

    def is_curved(self, own: Predictor) -> bool:
        """Whether the size of a step's effect depends on where it starts."""
        return isinstance(own, Number) and not any(move.words for move in self.moves(own))

    def difference(self, moves: Sequence[Move], where: Setting) -> Array:
        """What a move does to the row; for two moves, what each does to the other's difference."""
        names, corners = [m.of.name for m in moves], product(*((m.start, m.end) for m in moves))
        try:
            rows = self.rows([{**where, **dict(zip(names, corner))} for corner in corners])
        except DataError:  # Such as a combination that `interaction(a, b)` has no level for.
            return np.full(len(self.model.design.names), np.nan)
        for move in moves:  # By subtraction, so that what doesn't move cancels exactly.
            half = len(rows) // 2
            rows = (rows[half:] - rows[:half]) * move.share
        return rows[0]

    def marginal(self, own: Groups) -> tuple[Array, Array]:
        """The rows of the first few marginal means, and of the average of them all."""
        over = {
            name: other.values if isinstance(other, Groups) else self._held[name]
            for name, other in self.predictors.items()
        }
        first = own.at(list(range(min(len(own.labels), MOST_COMPARISONS + 1))))
        averaged = self.grid.averaged
        return averaged({own.name: first}, over).rows, averaged({}, over).rows[0]

    def origin(self) -> Iterator[Setting]:
        """The place, if there is a plain one, at which the prediction is the intercept."""
        numbers = [own for own in self.predictors.values() if isinstance(own, Number)]
        variables = self.model.design.terms.variables
        plain = all(
            variables[label].kind == "name" and not isinstance(own.like, Times)
            for own in numbers
            for label, names in self.grid.users.items()
            if own.name in names and label in variables
        )
        if numbers and plain and self.model.design.terms.intercept:
            zeros = {own.name: 0.0 for own in numbers}
            if not self.rows([zeros])[0, 1:].any():
                yield zeros
