"""Profile-likelihood intervals for a mixed model's standard deviations, correlations and `beta`.

Each parameter is held at a value while the deviance is minimised over the others, and a limit is
the value at which the deviance has risen by the chi-squared quantile. Holding a parameter is made a
linear constraint, by putting its columns first in the Cholesky factor of their covariance.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from lmfit_r.base.arrays import Array
from lmfit_r.solver.mixed.factorisation import Factorisation
from lmfit_r.solver.mixed.laplace import ConvergedCriterion, LaplaceSolution
from lmfit_r.solver.mixed.linear_fit import LinearSolution
from lmfit_r.solver.mixed.random_structure import RandomStructure
from lmfit_r.solver.triangle import triangular_factor

# The deviance and its derivatives, by the random effects' covariance and by the other parameters.
Deviance = Callable[[Array, Array], tuple[float, Array, Array]]

_MOST_DOUBLINGS = 14
_UNDEFINED = 1e100


@dataclass(frozen=True, eq=False)
class MixedDeviance:
    """A model's deviance as a function of all its parameters.

    `deviance` takes a root of the template of the random effects' covariance, and a vector of the
    other parameters. Those are scaled so that each is near 0 and has a standard error near 1. They
    are the fixed effects and, for a linear model, the logarithm of sigma last.
    """

    structure: RandomStructure
    deviance: Deviance
    root: Array  # At the optimum, for the standardised columns.
    scale: float  # The size of a residual.
    coefficients: Array
    coefficient_root: Array  # Turns the scaled fixed effects into changes in `coefficients`.
    log_sigma_step: float | None

    @property
    def other_count(self) -> int:
        """The number of the other parameters."""
        return len(self.coefficients) + (self.log_sigma_step is not None)


def linear_likelihood(solution: LinearSolution) -> MixedDeviance:
    """The likelihood of a linear mixed model that was fitted by maximum likelihood."""
    point, problem = solution.point, solution.problem
    structure, sigma = point.structure, np.sqrt(solution.variance)
    log_sigma_step = 1 / np.sqrt(2 * problem.count)
    whitening = sigma * point.coefficient_root

    def deviance(root: Array, others: Array) -> tuple[float, Array, Array]:
        variance = solution.variance * np.exp(2 * log_sigma_step * others[-1])
        factorisation = Factorisation(problem.rows, root / np.sqrt(variance))
        residual = np.append(-(point.coefficients + others[:-1] @ whitening), 1.0)
        products = factorisation.data_products @ residual
        squares = residual @ products / variance
        scores = (residual @ factorisation.data_scores)[None]
        by_relative = factorisation.log_determinant_gradient
        by_relative = by_relative - structure.sum_outer_products(scores, scores) / variance
        by_log_variance = problem.count - squares - np.sum(by_relative * factorisation.covariance)
        by_others = np.append(
            -2 * whitening @ products[:-1] / variance, 2 * log_sigma_step * by_log_variance
        )
        value = factorisation.log_determinant + problem.count * np.log(variance) + squares
        return value, by_relative / variance, by_others

    root = sigma * point.factorisation.triangle
    coefficient_root = sigma * solution.coefficient_root
    return MixedDeviance(
        structure, deviance, root, sigma, solution.coefficients, coefficient_root, log_sigma_step
    )


def laplace_likelihood(solution: LaplaceSolution) -> MixedDeviance:
    """Laplace's approximation to the likelihood of a generalised mixed model."""
    problem, best = solution.point.problem, solution.point.last.coefficients
    criterion = ConvergedCriterion(problem, solution.eta)

    def deviance(root: Array, others: Array) -> tuple[float, Array, Array]:
        point = criterion.at(root, best + others)
        return point.value, point.covariance_gradient, point.coefficient_gradient

    root = problem.structure.triangle(solution.theta)
    return MixedDeviance(
        problem.structure, deviance, root, 1.0, solution.coefficients, solution.basis, None
    )


class _ConstrainedDeviance:
    """The deviance in coordinates that suit holding one parameter.

    The root of the covariance, in the units of the data and with the `leading` columns first in
    their term, is `reference @ triangle`. The coordinates are that triangle's elements and then
    the other parameters.
    """

    def __init__(self, likelihood: MixedDeviance, leading: tuple[int, ...] = ()) -> None:
        self.likelihood = likelihood
        structure = self.structure = likelihood.structure
        self.reference = np.zeros((structure.width, structure.width))
        self.to_standardised = np.zeros_like(self.reference)
        start = np.zeros_like(self.reference)
        for place in structure.term_places:
            self._add_term(place, leading, start)
        # A start at exactly zero would stay on that saddle.
        start += np.diag(np.abs(start.diagonal()) < 0.1)
        # About a standard error of each element, so that the coordinates are alike in scale.
        levels = np.concatenate([[factor.levels] * factor.width for factor in structure.factors])
        self.steps = 1 / np.sqrt(levels[structure.parameter_rows])
        self.best = np.append(
            structure.parameters_of(start) / self.steps, np.zeros(likelihood.other_count)
        )
        self.start = self.best

    def _add_term(self, place: slice, leading: tuple[int, ...], start: Array) -> None:
        likelihood, width = self.likelihood, place.stop - place.start
        first = [column - place.start for column in leading if place.start <= column < place.stop]
        order = [*first, *(column for column in range(width) if column not in first)]
        transform = self.structure.transform[place, place][order]
        root = likelihood.root[place, place]
        widened = np.hstack([root, 0.1 * likelihood.scale * np.eye(width)])
        reference = _lower_root(transform @ widened)
        self.reference[place, place] = reference
        self.to_standardised[place, place] = np.linalg.pinv(transform) @ reference
        start[place, place] = np.tril(np.linalg.pinv(reference) @ _lower_root(transform @ root))

    def coordinate(self, row: int, column: int) -> int:
        """The place among the coordinates of one element of the triangle."""
        rows, columns = self.structure.parameter_rows, self.structure.parameter_columns
        return int(np.flatnonzero((rows == row) & (columns == column))[0])

    def evaluate(self, coordinates: Array) -> tuple[float, Array]:
        """The deviance and its gradient."""
        elements, others = np.split(coordinates, [len(self.steps)])
        root = self.to_standardised @ self.structure.triangle(elements * self.steps)
        try:
            value, by_covariance, by_others = self.likelihood.deviance(root, others)
        except np.linalg.LinAlgError:
            value = np.nan
        if not np.isfinite(value):
            return _UNDEFINED, np.zeros(len(coordinates))
        by_triangle = 2 * self.to_standardised.T @ by_covariance @ root
        return value, np.append(self.structure.parameters_of(by_triangle) * self.steps, by_others)

    def least(self, origin: Array, basis: Array, positive: tuple[int, ...] = ()) -> float:
        """The least deviance at `origin + basis @ free`. Those at `positive` can't be negative."""
        from scipy.optimize import minimize  # It is slow to import.

        if not basis.shape[1]:
            return self.evaluate(origin)[0]

        def objective(free: Array) -> tuple[float, Array]:
            value, gradient = self.evaluate(origin + basis @ free)
            return value, gradient @ basis

        # The last optimum is the best guess, unless an element has fallen onto the saddle at zero.
        guess = np.where(np.abs(self.best) < 1e-2, self.start, self.best)
        free = np.linalg.lstsq(basis, guess - origin, rcond=None)[0]
        bounds = [(0, None) if place in positive else (None, None) for place in range(len(free))]
        options = {"ftol": 1e-14, "gtol": 1e-5, "maxcor": 30}
        found = minimize(
            objective, free, jac=True, method="L-BFGS-B", bounds=bounds, options=options
        )
        self.best = origin + basis @ found.x
        return float(found.fun)

    def least_along(self, direction: Array, distance: float) -> float:
        """The least deviance where the coordinates have gone `distance` along a unit direction."""
        basis = np.linalg.svd(direction[None])[2][1:].T
        return self.least(distance * direction, basis)


def _lower_root(root: Array) -> Array:
    """The lower triangle `L` with a diagonal of 0 or more for which `L L' = root root'`."""
    lower = triangular_factor(np.array(root.T, order="F")).T
    return lower * np.where(lower.diagonal() < 0, -1.0, 1.0)


class ProfileIntervals:
    """Confidence limits at one level."""

    def __init__(self, likelihood: MixedDeviance, level: float) -> None:
        self.likelihood = likelihood
        self.cutoff = float(special.ndtri((1 + level) / 2))
        self.least = likelihood.deviance(likelihood.root, np.zeros(likelihood.other_count))[0]

    def _limit(
        self, held_at: Callable[[float], float], estimate: float, step: float, end: float
    ) -> float:
        """Where the profile crosses the cutoff on the way to `end`; `end` if it never does."""
        from scipy.optimize import brentq

        known = {estimate: -self.cutoff}

        def excess(value: float) -> float:
            if value not in known:
                known[value] = np.sqrt(max(held_at(value) - self.least, 0.0)) - self.cutoff
            return known[value]

        inner = estimate
        for doubling in range(0 if estimate == end else _MOST_DOUBLINGS):
            outer = estimate + np.copysign(step * self.cutoff * 2**doubling, end - estimate)
            outer = min(outer, end) if end > estimate else max(outer, end)
            if excess(outer) > 0:
                return float(brentq(excess, inner, outer, xtol=1e-6 * step))
            if outer == end:
                break
            inner = outer
        return end

    @np.errstate(all="ignore")
    def _limits(
        self,
        search: _ConstrainedDeviance,
        held_at: Callable[[float], float],
        estimate: float,
        step: float,
        ends: tuple[float, float] = (-np.inf, np.inf),
    ) -> Array:
        limits = []
        for end in ends:
            search.best = search.start
            limits.append(self._limit(held_at, estimate, step, end))
        return np.array(limits)

    def _of_others(self, combination: Array) -> Array:
        """The limits of the change in a combination of the other parameters."""
        search = _ConstrainedDeviance(self.likelihood)
        length = np.linalg.norm(combination)
        direction = np.append(np.zeros(len(search.steps)), combination / length)
        return length * self._limits(search, lambda at: search.least_along(direction, at), 0.0, 1.1)

    def of_coefficient(self, place: int) -> Array:
        """The limits of one fixed effect."""
        likelihood = self.likelihood
        combination = np.zeros(likelihood.other_count)
        combination[: len(likelihood.coefficients)] = likelihood.coefficient_root[place]
        return likelihood.coefficients[place] + self._of_others(combination)

    def of_sigma(self) -> Array:
        """The limits of the residual standard deviation."""
        combination = np.zeros(self.likelihood.other_count)
        combination[-1] = self.likelihood.log_sigma_step
        return self.likelihood.scale * np.exp(self._of_others(combination))

    def _data_root(self) -> Array:
        return self.likelihood.structure.transform @ self.likelihood.root

    def _holding_deviation(
        self, term: int, column: int
    ) -> tuple[_ConstrainedDeviance, Callable[[float], float], float]:
        """A search, the least deviance at each value of a standard deviation, and a unit step."""
        first = self.likelihood.structure.term_places[term].start
        search = _ConstrainedDeviance(self.likelihood, (first + column,))
        held = search.coordinate(first, first)
        unit = search.reference[first, first] * search.steps[held]
        identity = np.eye(len(search.start))

        def held_at(value: float) -> float:
            return search.least(identity[held] * value / unit, np.delete(identity, held, axis=1))

        return search, held_at, unit

    def of_deviation(self, term: int, column: int) -> Array:
        """The limits of the standard deviation of one of a term's columns."""
        search, held_at, unit = self._holding_deviation(term, column)
        if not unit:
            return np.full(2, np.nan)
        first = self.likelihood.structure.term_places[term].start
        estimate = float(np.linalg.norm(self._data_root()[first + column]))
        return self._limits(search, held_at, estimate, unit, (0.0, np.inf))

    @np.errstate(all="ignore")
    def _may_be_zero(self, term: int, column: int) -> bool:
        """Whether zero is within the limits of a standard deviation."""
        _, held_at, _ = self._holding_deviation(term, column)
        return held_at(0.0) - self.least <= self.cutoff**2

    def of_correlation(self, term: int, columns: tuple[int, int]) -> Array:
        """The limits of the correlation of two of a term's columns."""
        first = self.likelihood.structure.term_places[term].start
        roots = self._data_root()[first + np.array(columns)]
        lengths = np.linalg.norm(roots, axis=1)
        if not lengths.all() or any(self._may_be_zero(term, column) for column in columns):
            # Beside a variance of zero every correlation fits as well. A search that follows the
            # profile from the estimate can miss that, by staying at another local minimum.
            return np.array([-1.0, 1.0])
        search = _ConstrainedDeviance(self.likelihood, (first + columns[0], first + columns[1]))
        second = first + 1
        places = [
            search.coordinate(*at) for at in ((first, first), (second, first), (second, second))
        ]
        reference = search.reference[first : second + 1, first : second + 1]
        identity = np.eye(len(search.start))

        def held_at(angle: float) -> float:
            # The root's first two rows are (s, 0) and t (sin(angle), cos(angle)), for free s and t.
            by_s = np.linalg.solve(reference, [[reference[0, 0], 0], [0, 0]])
            by_t = np.linalg.solve(reference, [[0, 0], [np.sin(angle), np.cos(angle)]])
            sizes = np.array([by_s, by_t * reference[1, 1]])[:, [0, 1, 1], [0, 0, 1]]
            basis = np.hstack([identity[:, places] @ sizes.T, np.delete(identity, places, axis=1)])
            return search.least(np.zeros(len(identity)), basis, positive=(0, 1))

        estimate = float(np.arcsin(np.clip(roots[0] @ roots[1] / lengths.prod(), -1, 1)))
        step = search.steps[places[0]] * max(np.cos(estimate), 0.05)
        return np.sin(self._limits(search, held_at, estimate, step, (-np.pi / 2, np.pi / 2)))
