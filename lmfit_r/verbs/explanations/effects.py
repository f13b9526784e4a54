"""What a fit says about each predictor, as comparisons of its own predictions.

Every number is a difference of rows of the model matrix, so it is right whatever the coding.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.core.abilities import HasRows
from lmfit_r.design.replay import needed_variables, per_row_inputs
from lmfit_r.solve.matrix import from_dense
from lmfit_r.values.contrasts import Contrast
from lmfit_r.values.vectors import Factor, Value, array_of, with_array

# Where each variable stands: a number, or a level's code. Those left out are 0 or the reference.
Setting = Mapping[str, float]


@dataclass(frozen=True)
class Estimate:
    """A number with its confidence limits."""

    value: float
    low: float
    high: float


class Effects:
    """Comparisons of predictions, and which variables allow them."""

    def __init__(self, model: HasRows, level: float) -> None:
        self.model, self.level = model, level
        self.design, terms = model.design, model.design.terms
        self.inputs = {
            x: per_row_inputs(model.frame, [terms.variables[x]]) for x in terms.predictors
        }
        needed = needed_variables(self.design, model.request.extras.offset).items()
        self._sources = {x: set(per_row_inputs(model.frame, [node])) for x, node in needed}
        self.terms = [term for term in self.design.coded if term.columns]

    def entangled(self, label: str) -> list[str]:
        """The other variables that can't stay fixed while this one moves."""
        mine = set(self.inputs[label])
        return [other for other, own in self._sources.items() if other != label and mine & own]

    def is_basis(self, label: str) -> bool:
        """Whether a variable is a polynomial, a spline or another matrix."""
        return array_of(self.model.frame.schema.values[label]).ndim > 1

    def _contrasts(self, label: str) -> Iterator[Contrast]:
        return (c for t in self.terms for x, c in zip(t.variables, t.contrasts) if x == label and c)

    def has_other_contrasts(self, label: str) -> bool:
        """Whether a factor is coded by something other than indicators."""
        return any(contrast.array.ndim == 2 for contrast in self._contrasts(label))

    def is_plain(self, label: str) -> bool:
        """Whether a variable's coefficients have a simple reading."""
        return not (
            self.entangled(label) or self.is_basis(label) or self.has_other_contrasts(label)
        )

    def partners(self, label: str) -> list[str]:
        """The variables that interact with this one."""
        others = (x for term in self.terms if label in term.variables for x in term.variables)
        return [other for other in dict.fromkeys(others) if other != label]

    def reference(self, label: str) -> int:
        """The code of the level that a factor's indicators leave out; else 0."""
        codes = range(len(self.design.levels.get(label, ())))
        picks = (c.array for c in self._contrasts(label) if c.array.shape == (len(codes) - 1,))
        return next((int(np.setdiff1d(codes, own)[0]) for own in picks), 0)

    def moves(self, label: str) -> list[float]:
        """The values to compare with the reference: each other level, or one unit."""
        if label not in self.design.levels:
            return [1.0]
        return [c for c in range(len(self.design.levels[label])) if c != self.reference(label)]

    def cells(self, labels: list[str]) -> Iterator[Setting]:
        """Every combination of the levels of those variables that are factors."""
        factors = [label for label in labels if label in self.design.levels]
        for codes in product(*(range(len(self.design.levels[label])) for label in factors)):
            yield dict(zip(factors, codes))

    def is_forced(self, move: Setting, where: Setting) -> bool:
        """Whether the formula itself makes a move change nothing."""
        return np.array_equal(self._row({**where, **move}), self._row(where))

    def _row(self, setting: Setting) -> Array:
        values: dict[str, Value] = {}
        for label in self.inputs:
            own = self.model.frame.schema.values[label]
            shape, kind = (1, *array_of(own).shape[1:]), int if isinstance(own, Factor) else float
            values[label] = with_array(
                own, np.full(shape, setting.get(label, self.reference(label)), kind)
            )
        return self.design.matrix(values, 1).dense()[0]

    def _estimate(self, weights: Array) -> Estimate | None:
        """None if the data can't determine it."""
        each = self.model.estimates.at(from_dense(weights[None]))
        return (
            None
            if np.isnan(each.values[0])
            else Estimate(each.values[0], *each.limits(self.level)[0])
        )

    def prediction(self, setting: Setting) -> Estimate | None:
        """The linear predictor, without any offset."""
        return self._estimate(self._row(setting))

    def intercept(self) -> Estimate | None:
        """The first coefficient."""
        return self._estimate(np.eye(1, len(self.design.names))[0])

    def difference(self, move: Setting, where: Setting) -> Estimate | None:
        """The change in prediction that a move makes."""
        return self._estimate(self._row({**where, **move}) - self._row(where))

    def interaction(self, first: Setting, second: Setting) -> Estimate | None:
        """How much more the first move changes the prediction once the second is made."""
        both = self._row({**first, **second}) - self._row(second)
        return self._estimate(both - self._row(first) + self._row({}))

    def span(self, label: str) -> tuple[float, float]:
        """The range of a number in the fitted rows."""

        def ends(fit: HasRows) -> Array:
            values, weights = array_of(fit.frame.values[label]), fit.case_weights
            values = values if weights is None else values[weights > 0]
            return np.array([values.min(), values.max()]) if len(values) else values

        found = self.model.reduced(ends, np.concatenate, "Reading")
        return float(found.min()), float(found.max())
