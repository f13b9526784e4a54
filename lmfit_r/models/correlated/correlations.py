"""The correlation matrix of the errors, which is never formed.

Each kind whitens the rows in one pass, so time and memory grow only with their number. Arrays
hold one variable in each of their rows, with the observations in the correlation's `order`.
A `parameter` is the correlation on a scale without bounds: nlme's, since `intervals` uses it.
"""

from abc import ABC, abstractmethod

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.design.frame import Frame
from lmfit_r.language.deparse import deparse
from lmfit_r.models.correlated.structures import CorrelationStructure
from lmfit_r.values.crossing import cross_occurring
from lmfit_r.values.vectors import Factor, array_of, as_factor, type_name

_LARGEST_START = 0.9


class Correlation(ABC):
    """A correlation structure on the rows of a fit."""

    title: str  # R's words for it.
    parameter_name: str
    order: Array  # The rows of the frame, with each group's together.
    lowest: float  # The correlation lies between this and 1.

    def __init__(self, structure: CorrelationStructure, groups: Array) -> None:
        self.structure = structure
        self.groups = groups

    def correlation_at(self, parameter: float | Array) -> Array:
        """The correlation that a parameter stands for."""
        return self.lowest + (1 - self.lowest) * expit(parameter)

    def parameter_of(self, correlation: float) -> float:
        """The parameter that stands for a correlation."""
        return float(logit((correlation - self.lowest) / (1 - self.lowest)))

    @abstractmethod
    def rough_estimate(self, residuals: Array) -> float:
        """A correlation from which to start the search."""

    @abstractmethod
    def whiten(self, variables: Array, parameter: float) -> tuple[Array, float]:
        """The variables made uncorrelated, and the log-determinant of the correlation matrix R."""

    @abstractmethod
    def derivatives(self, variables: Array, parameter: float) -> tuple[Array, float]:
        """`R^-1 u` for each variable `u`, and the slope of `log|R| + sum(u' R^-1 u)`."""

    @abstractmethod
    def normalize(self, residuals: Array, parameter: float) -> Array:
        """The residuals made uncorrelated, by the square root of R that nlme uses."""


class Autoregressive(Correlation):
    """AR(1): given the error before it, an error is independent of all earlier ones."""

    lowest = -1.0

    def __init__(self, structure: CorrelationStructure, groups: Array, times: Array | None) -> None:
        super().__init__(structure, groups)
        by_group = np.argsort(groups, kind="stable")
        self.continues_group = np.diff(groups[by_group]) == 0
        if times is None:
            self.order = by_group
            self.times = np.arange(len(groups), dtype=float)
            is_regular = True
        else:
            is_regular = bool((np.diff(times[by_group])[self.continues_group] == 1).all())
            self.order = by_group if is_regular else np.lexsort([times, groups])
            self.times = times[self.order]
        # nlme gives the same model another name unless the rows run in steps of one.
        self.title = "AR(1)" if is_regular else "ARMA(1,0)"
        self.parameter_name = "Phi" if is_regular else "Phi1"
        # The gap after each row but the last, where 0 stands for the end of a group.
        self.gaps = np.where(self.continues_group, np.rint(np.diff(self.times)), 0)
        self.gap_codes, self.distinct_gaps = pd.factorize(self.gaps)

    def _lag_correlations(self, parameter: float) -> tuple[Array, Array]:
        """Each row's correlation with the next, and the share of variance that it leaves."""
        gaps = self.distinct_gaps
        # By way of log|Phi|, 1 - Phi^2 keeps its digits when Phi is close to 1.
        log_size = -2 * np.arctanh(np.exp(-abs(parameter)))
        correlations = np.where(gaps > 0, np.tanh(parameter / 2) ** gaps, 0)
        unexplained = np.where(gaps > 0, -np.expm1(2 * gaps * log_size), 1)
        return correlations[self.gap_codes], unexplained[self.gap_codes]

    def rough_estimate(self, residuals: Array) -> float:
        gap = np.quantile(self.gaps[self.continues_group], 0.25, method="lower")
        close = self.continues_group & (self.gaps <= gap)
        lagged = np.mean((residuals[1:] * residuals[:-1])[close]) / np.mean(residuals**2)
        if gap == 1:
            return float(np.clip(lagged, -_LARGEST_START, _LARGEST_START))
        # Without neighbours in time the likelihood is flat at zero, so the search starts off it.
        sign = np.sign(lagged) if gap % 2 else 1
        return float(sign * np.clip(sign * lagged, 0.1, _LARGEST_START) ** (1 / gap))

    def whiten(self, variables: Array, parameter: float) -> tuple[Array, float]:
        correlations, unexplained = self._lag_correlations(parameter)
        whitened = variables.copy()
        whitened[:, 1:] -= correlations * variables[:, :-1]
        whitened[:, 1:] /= np.sqrt(unexplained)
        return whitened, np.log(unexplained).sum()

    def derivatives(self, variables: Array, parameter: float) -> tuple[Array, float]:
        correlations, unexplained = self._lag_correlations(parameter)
        previous = variables[:, :-1]
        innovations = (variables[:, 1:] - correlations * previous) / unexplained
        solved = np.concatenate([variables[:, :1], innovations], axis=1)
        solved[:, :-1] -= correlations * innovations

        # The chain rule runs through each row's correlation with the next, and then Phi.
        squares = np.einsum("ij,ij->j", innovations, innovations)
        products = np.einsum("ij,ij->j", innovations, previous)
        by_correlation = 2 * (correlations * (squares - 1 / unexplained) - products)
        gaps = self.distinct_gaps
        by_phi = gaps * np.tanh(parameter / 2) ** np.maximum(gaps - 1, 0)
        return solved, by_correlation @ by_phi[self.gap_codes] / (2 * np.cosh(parameter / 2) ** 2)

    def _nearest_listed_before(self, backwards: bool) -> Array:
        """On one side in time, each row's nearest among those above it in the data; or -1."""
        positions = self.order.tolist()
        groups = self.groups[self.order].tolist()
        nearest = np.full(len(positions), -1)
        candidates: list[int] = []
        rows = range(len(positions))
        for row in reversed(rows) if backwards else rows:
            while candidates and positions[candidates[-1]] > positions[row]:
                candidates.pop()
            if candidates and groups[candidates[-1]] == groups[row]:
                nearest[row] = candidates[-1]
            candidates.append(row)
        return nearest

    def normalize(self, residuals: Array, parameter: float) -> Array:
        if (np.diff(self.order)[self.continues_group] > 0).all():
            return self.whiten(residuals[None], parameter)[0][0]
        # nlme predicts each error from those above it in the data, whatever their times. Of those,
        # only the nearest on each side in time matter.
        phi = np.tanh(parameter / 2)
        earlier = self._nearest_listed_before(backwards=False)
        later = self._nearest_listed_before(backwards=True)
        with_earlier = np.where(earlier >= 0, phi ** np.rint(self.times - self.times[earlier]), 0)
        with_later = np.where(later >= 0, phi ** np.rint(self.times[later] - self.times), 0)
        joint = 1 - (with_earlier * with_later) ** 2
        expected = with_earlier * (1 - with_later**2) * residuals[earlier]
        expected += with_later * (1 - with_earlier**2) * residuals[later]
        variances = (1 - with_earlier**2) * (1 - with_later**2) / joint
        return (residuals - expected / joint) / np.sqrt(variances)


class CompoundSymmetry(Correlation):
    """One correlation within groups. R scales a group's mean, and the departures from it."""

    title = "Compound symmetry"
    parameter_name = "Rho"

    def __init__(self, structure: CorrelationStructure, groups: Array) -> None:
        super().__init__(structure, groups)
        self.order = np.argsort(groups, kind="stable")
        sizes = np.bincount(groups)
        self.sizes = sizes[sizes > 0]
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.lowest = -1 / (self.sizes.max() - 1)

    def _eigenvalues(self, parameter: float) -> tuple[float, Array]:
        """R's eigenvalue within groups, 1 - Rho, and that of each mean, 1 + (size - 1) Rho."""
        span = 1 - self.lowest
        others = self.sizes - 1
        return span * expit(-parameter), 1 + others * self.lowest + others * span * expit(parameter)

    def _split(self, variables: Array) -> tuple[Array, Array]:
        """The groups' means, and the departures from them."""
        means = np.add.reduceat(variables, self.starts, axis=-1) / self.sizes
        return means, variables - means.repeat(self.sizes, axis=-1)

    def rough_estimate(self, residuals: Array) -> float:
        departures = self._split(residuals)[1]
        within = departures @ departures / (self.sizes - 1).sum()
        return float(np.clip(1 - within / np.mean(residuals**2), 0, _LARGEST_START))

    def whiten(self, variables: Array, parameter: float) -> tuple[Array, float]:
        within, between = self._eigenvalues(parameter)
        means, whitened = self._split(variables)
        whitened /= np.sqrt(within)
        whitened += (means / np.sqrt(between)).repeat(self.sizes, axis=1)
        return whitened, (self.sizes - 1).sum() * np.log(within) + np.log(between).sum()

    def derivatives(self, variables: Array, parameter: float) -> tuple[Array, float]:
        within, between = self._eigenvalues(parameter)
        means, departures = self._split(variables)
        solved = departures / within + (means / between).repeat(self.sizes, axis=1)
        others = self.sizes - 1
        mean_squares = self.sizes * np.einsum("ij,ij->j", means, means)
        by_rho = (np.vdot(departures, departures) / within - others.sum()) / within
        by_rho += others @ ((1 - mean_squares / between) / between)
        return solved, by_rho * within * expit(parameter)

    def normalize(self, residuals: Array, parameter: float) -> Array:
        # nlme's are Helmert's contrasts: a group's mean, then each row against those before it.
        within, between = self._eigenvalues(parameter)
        means, departures = self._split(residuals)
        before = np.arange(len(residuals)) - self.starts.repeat(self.sizes)
        sums_before = np.cumsum(departures) - departures  # Each group's departures sum to zero.
        normalized = (before * departures - sums_before) / np.sqrt(before * (before + 1) * within)
        normalized[self.starts] = means * np.sqrt(self.sizes / between)
        return normalized


def numeric_covariate(frame: Frame, label: str, role: str) -> Array:
    """A structure's covariate, which must be one column of numbers."""
    value = frame.values[label]
    if isinstance(value, Factor) or array_of(value).ndim > 1:
        raise DataError(f"{role} `{label}` must be numbers, not {type_name(value)}")
    return array_of(value)


def _group_codes(structure: CorrelationStructure, frame: Frame) -> Array:
    """Each row's group. As in nlme, they are in the order of levels, or if nested of appearance."""
    factors = [as_factor(frame.values[deparse(node)]) for node in structure.form.groups]
    if not factors:
        return np.zeros(frame.count, np.intp)
    return cross_occurring(factors, "/", sort=False).codes.astype(np.intp)


def _check_times(process: Autoregressive, frame: Frame, label: str) -> None:
    """Refuse times that are not whole steps apart, or that repeat within a group."""
    steps = np.diff(process.times)
    if (np.abs(steps - process.gaps)[process.continues_group] > 1e-8).any():
        raise DataError(
            f"the times `{label}` of `corAR1` must be whole steps apart; count them in a smaller "
            f'unit, as in "~ round(12 * {label})"'
        )
    repeated = np.zeros(frame.count, bool)
    repeated[process.order[1:]] = process.continues_group & (process.gaps == 0)
    if repeated.any():
        raise DataError(
            f"`corAR1` needs one row for each time in a group, but `{label}` repeats in "
            f'{frame.rows.name(repeated)}. Name the groups, as in "~ {label} | subject"'
        )


def correlation_on(structure: CorrelationStructure, frame: Frame) -> Correlation:
    """A structure on the rows of a frame."""
    groups = _group_codes(structure, frame)
    if np.bincount(groups).max() < 2:
        raise DataError(f"each group of `{structure}` has one row, so there is no correlation")
    if structure.function == "corCompSymm":
        return CompoundSymmetry(structure, groups)
    if structure.form.covariate is None:
        return Autoregressive(structure, groups, None)
    label = deparse(structure.form.covariate)
    process = Autoregressive(structure, groups, numeric_covariate(frame, label, "the times"))
    _check_times(process, frame, label)
    return process
