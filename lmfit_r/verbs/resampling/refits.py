"""A fit repeated with its rows left out or used several times."""

from functools import cached_property

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.core.abilities import HasIndependentRows, require
from lmfit_r.core.generalized_linear import GeneralizedLinear
from lmfit_r.core.least_squares_fit import LeastSquares
from lmfit_r.solver.batched import Reweighting, irls_stack
from lmfit_r.values.vectors import Factor

_BATCH_ELEMENTS = 2**15  # So few that a batch's temporaries stay in the processor's cache.
_MOST_BATCH_ELEMENTS = 2**21
_LEAST_BATCH = 8


def is_linear(model: HasIndependentRows) -> bool:
    """Whether one least-squares step fits the model."""
    if isinstance(model, GeneralizedLinear):
        return model.family.is_linear
    return isinstance(model, LeastSquares)


def data_positions(model: HasIndependentRows) -> Array:
    """Where the fit's rows are in its data."""
    positions = model.frame.rows.positions
    return np.arange(model.frame.count) if positions is None else positions


def factors_of(model: HasIndependentRows) -> list[Factor]:
    """The model's categorical variables."""
    values, terms = model.frame.values, model.design.terms
    used = (values[str(label)] for label in (terms.response, *terms.predictors))
    return [value for value in used if isinstance(value, Factor)]


def batch_size(rows: int) -> int:
    """How many resamples of this many rows to work on at once."""
    wanted = max(_BATCH_ELEMENTS // rows, _LEAST_BATCH)
    affordable = max(_MOST_BATCH_ELEMENTS // rows, 1)
    return min(wanted, affordable)


class Refits:
    """Solves many resamples at once.

    `counts` has a row for each resample, which says how often it uses each row of the data. A
    solution is "safe" if it is what a fresh fit would give; the caller refits the others.
    """

    def __init__(self, model: HasIndependentRows) -> None:
        self.model = model
        self.possible = model.refits_by_reweighting and Reweighting.suits(
            model.matrix, model.solution, model.tol
        )

    @cached_property
    def solver(self) -> Reweighting:
        """The solver of the fit's least-squares problem under many sets of weights."""
        return Reweighting(self.model.matrix, self.model.solution, self.model.tol)

    @cached_property
    def _levels(self) -> list[tuple[Array, Array]]:
        """For each factor, its rows in order of level, and where each level starts."""
        by_factor = []
        for factor in factors_of(self.model):
            order = np.argsort(factor.codes)
            _, starts = np.unique(factor.codes[order], return_index=True)
            by_factor.append((order, starts))
        return by_factor

    def lose_a_level(self, counts: Array) -> Array:
        """Which resamples have no row of some level."""
        lost = np.zeros(len(counts), bool)
        for order, starts in self._levels:
            level_counts = np.add.reduceat(counts.take(order, axis=1), starts, axis=1)
            lost |= ~level_counts.all(axis=1)
        return lost

    def _changes(self, counts: Array) -> tuple[Array, Array]:
        """How each solution differs from the fit's own, and whether it is safe."""
        model, solver = self.model, self.solver
        if is_linear(model):
            weights = counts if model.case_weights is None else counts * model.case_weights
            return solver.solve(weights, model.residuals_of("response"))
        start = model.request.arguments.get("start")
        eta = None
        if start is not None:
            eta = model.matrix.times(np.array(start, dtype=float, ndmin=1))
            if model.total_offset is not None:
                eta = eta + model.total_offset
        solutions, safe = irls_stack(
            require(model, GeneralizedLinear, "Boot").problem, solver, counts, eta
        )
        return solutions - model.solution.triangle @ model.solution.estimates, safe

    def estimates(self, changes: Array) -> Array:
        """The coefficients that changes to the solution lead to, NA where aliased."""
        solution = self.model.solution
        return solution.padded((solution.estimates + self.solver.coefficients(changes)).T).T

    @np.errstate(all="ignore")
    def coefficients(self, counts: Array) -> tuple[Array, Array]:
        """Each resample's coefficients, and whether they are safe."""
        changes, safe = self._changes(counts)
        return self.estimates(changes), safe

    @np.errstate(all="ignore")
    def means(self, counts: Array) -> tuple[Array, Array]:
        """Each resample's predictions for all rows, and whether they are safe."""
        changes, safe = self._changes(counts)
        eta = changes @ self.solver.basis + self.model.eta
        return self.model.link.mean(eta), safe & ~self.lose_a_level(counts)
