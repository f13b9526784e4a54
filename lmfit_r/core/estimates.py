"""Estimates with their covariance: combinations, estimability, tests and limits, written once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError, listed
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA
from lmfit_r.probability.tails import t_quantile, t_tail
from lmfit_r.solver.exponential_families import Link
from lmfit_r.solver.matrix import ModelMatrix, from_dense
from lmfit_r.solver.triangle import Solution, column_norms, triangular_factor

# A combination is estimable if less than this share of it lies in the null space.
_ESTIMABLE = 1e-6


def tails(level: float | Array) -> Array:
    """The probabilities at the two ends of an interval."""
    return np.array([(1 - level) / 2, (1 + level) / 2])


def wald_statistic(departures: Array, covariance: Array) -> float:
    """The statistic `d' V^-1 d` for the departures of some estimates from their null values."""
    spread = np.sqrt(covariance.diagonal())
    scaled = departures / spread
    correlation = covariance / spread / spread[:, None]
    if len(scaled) and not (
        np.isfinite(correlation).all() and np.linalg.eigvalsh(correlation)[0] > 1e-15
    ):
        raise ModelError("the hypotheses repeat one another, or their covariance is singular")
    return float(scaled @ np.linalg.solve(correlation, scaled))


@dataclass(frozen=True, eq=False)
class Pointwise:
    """Numbers with their standard errors, each taken alone. Infinite `df` means z, not t."""

    values: Array
    std_errors: Array
    df: float | Array  # For all the numbers, or for each.

    def limits(self, level: float) -> Array:
        """A row of lower and upper limits for each number."""
        if isinstance(self.df, np.ndarray):
            quantiles = np.reshape([t_quantile(tails(level), df) for df in self.df], (-1, 2))
        else:
            quantiles = t_quantile(tails(level), self.df)
        return self.values[:, None] + self.std_errors[:, None] * quantiles

    def _upper_tails(self, statistics: Array) -> Array:
        if isinstance(self.df, np.ndarray):
            return np.array(list(map(t_tail, statistics, self.df)))
        return t_tail(statistics, self.df)

    @property
    def is_normal(self) -> bool:
        """Whether the statistics are z, not t."""
        if isinstance(self.df, np.ndarray):
            return bool(np.isinf(self.df).all())
        return bool(self.df == np.inf)

    @np.errstate(all="ignore")
    def tests(self, names: Sequence[str], alternative: str = "two.sided") -> Labelled:
        """The coefficient table: each number with its error, its statistic and its p-value."""
        letter = "z" if self.is_normal else "t"
        statistic = self.values / self.std_errors
        if alternative == "two.sided":
            heading, p_value = f"Pr(>|{letter}|)", 2 * self._upper_tails(np.abs(statistic))
        elif alternative == "greater":
            heading, p_value = f"Pr(>{letter})", self._upper_tails(statistic)
        else:
            heading, p_value = f"Pr(<{letter})", self._upper_tails(-statistic)
        columns = ["Estimate", "Std. Error", f"{letter} value", heading]
        return Labelled(
            names, columns, np.array([self.values, self.std_errors, statistic, p_value]).T
        )

    @np.errstate(all="ignore")
    def back_transformed(self, link: Link) -> "Pointwise":
        """The numbers on the scale of the mean, with errors by the delta method."""
        means = link.mean(self.values)
        return Pointwise(means, self.std_errors * np.abs(link.slope(self.values, means)), self.df)

    @np.errstate(all="ignore")
    def back_transformed_limits(self, link: Link, level: float) -> Array:
        """The limits on the scale of the mean. A link that turns round at zero ends there."""
        limits = self.limits(level)
        if link.name in ("inverse", "1/mu^2", "sqrt"):
            limits[limits * self.values[:, None] <= 0] = np.nan
        return link.mean(limits)


@dataclass(frozen=True, eq=False)
class NullSpace:
    """The directions along which a fit's data say nothing."""

    solution: Solution

    @cached_property
    def _scaled(self) -> tuple[Array, Array]:
        """A basis of the null space, and the matrix that scales the columns to equal length.

        The basis is orthonormal on that scale, so that the units of a variable don't matter.
        """
        lengths = column_norms(self.solution.root[:, :-1])
        lengths = np.where(lengths, lengths, 1.0)[:, None]
        directions = np.linalg.qr(self.solution.null_space() * lengths)[0] / lengths
        return directions, np.diag(1 / lengths[:, 0])

    def touches(self, rows: ModelMatrix) -> Array:
        """The rows whose value depends on which aliased column was left out."""
        directions, scaling = self._scaled
        return rows.squared_lengths(directions) > _ESTIMABLE**2 * rows.squared_lengths(scaling)

    def estimable_mixtures(self, rows: Array) -> Array:
        """Weights, a row for each, of all the mixtures of independent rows that are estimable."""
        directions, scaling = self._scaled
        unit = np.linalg.inv(np.linalg.qr((rows @ scaling).T, mode="r")).T
        mixtures, sizes, _ = np.linalg.svd(unit @ rows @ directions)
        return mixtures[:, np.count_nonzero(sizes > _ESTIMABLE) :].T @ unit


class DfMethod(Protocol):
    """A way to give each combination of the estimates its own degrees of freedom.

    `rows` has a column for each estimate that is not aliased.
    """

    def df_of(self, rows: Array) -> Array:
        """The degrees of freedom of each row's t test."""

    def joint_test(self, rows: Array) -> tuple[float, float]:
        """The denominator's degrees of freedom for all the rows, and the multiplier of their F."""


@dataclass(frozen=True, eq=False)
class Estimates:
    """Named numbers with a covariance. Only those at `kept` are estimated; the rest are aliased.

    The covariance of `values` is `scale * factor @ factor.T`, or else the matrix `given`.
    Where it is a sum over `strata`, each has a part of the factor and degrees of freedom.
    A `df_method`, such as a mixed model has, takes the place of `df`.
    """

    names: Sequence[str]
    kept: Array
    values: Array
    df: float
    factor: Array | None = None
    scale: float = 1.0
    given: Array | None = None
    null_space: NullSpace | None = None
    strata: Sequence[tuple[Array, float]] = ()
    df_method: DfMethod | None = None

    @classmethod
    def of(cls, names: Sequence[str], values: Array, covariance: Array, df: float) -> "Estimates":
        """Estimates of which none is aliased."""
        return cls(names, np.arange(len(names)), values, df, given=covariance)

    @classmethod
    def from_solution(
        cls, names: Sequence[str], fit: Solution, scale: float, df: float
    ) -> "Estimates":
        """The estimates of a least-squares solution."""
        null_space = NullSpace(fit) if fit.rank < len(names) else None
        return cls(names, fit.kept, fit.estimates, df, fit.inverse, scale, null_space=null_space)

    def with_covariance(self, covariance: Array) -> "Estimates":
        """The same numbers with another covariance, such as a robust one."""
        return replace(self, factor=None, scale=1.0, given=covariance, df_method=None)

    def select(self, names: Sequence[str]) -> "Estimates":
        """Some of the estimates, by name and in the order given.

        A null space is kept, so it must be that of the chosen names: the columns of the design.
        """
        row_of = {name: row for row, name in enumerate(self.kept_names)}
        rows = [row_of[name] for name in names if name in row_of]
        return replace(
            self,
            names=names,
            kept=np.flatnonzero([name in row_of for name in names]),
            values=self.values[rows],
            factor=None if self.factor is None else self.factor[rows],
            given=None if self.given is None else self.given[np.ix_(rows, rows)],
            strata=[(factor[rows], df) for factor, df in self.strata],
            df_method=None,
        )

    @cached_property
    def kept_names(self) -> list[str]:
        """The names of `values`."""
        return [self.names[place] for place in self.kept.tolist()]

    @cached_property
    def covariance(self) -> Array:
        """The covariance of `values`."""
        if self.factor is None:
            return np.asarray(self.given)
        return self.scale * (self.factor @ self.factor.T)

    @property
    def correlation(self) -> Array:
        """The covariance scaled to a unit diagonal."""
        unscaled = self.covariance if self.factor is None else self.factor @ self.factor.T
        spread = np.sqrt(unscaled.diagonal())
        return unscaled / spread / spread[:, None]

    def padded(self, of_kept: Array, fill: float = NA) -> Array:
        """Rows for the estimated names, spread over all the names."""
        if len(self.kept) == len(self.names):
            return of_kept
        out = np.full((len(self.names), *of_kept.shape[1:]), fill)
        out[self.kept] = of_kept
        return out

    def shown(self, of_kept: Array, complete: bool) -> tuple[Sequence[str], Array]:
        """Names and rows; if `complete`, with a row of NA for each aliased name."""
        return (self.names, self.padded(of_kept)) if complete else (self.kept_names, of_kept)

    @np.errstate(all="ignore")
    def pointwise(self) -> Pointwise:
        """`values` with their standard errors."""
        df = self.df if self.df_method is None else self.df_method.df_of(np.eye(len(self.kept)))
        if self.factor is None:
            return Pointwise(self.values, np.sqrt(self.covariance.diagonal()), df)
        variances = np.einsum("ij,ij->i", self.factor, self.factor) * self.scale
        return Pointwise(self.values, np.sqrt(variances), df)

    def root(self, places: Array) -> Array:
        """A small `F` for which `F @ F.T` is the covariance of the estimates at some places."""
        if self.factor is not None:
            return triangular_factor(self.padded(self.factor, 0.0)[places].T).T * self.scale**0.5
        block = self.padded(self.padded(self.covariance, 0.0)[places].T, 0.0)[places]
        sizes, directions = np.linalg.eigh(block)
        return directions * np.sqrt(np.maximum(sizes, 0))

    def times(self, rows: ModelMatrix, offset: Array | None = None) -> Array:
        """Each row's combination of the estimates. An aliased one counts as zero."""
        values = rows.times(self.padded(self.values, 0.0))
        return values if offset is None else values + offset

    def variances(self, rows: ModelMatrix) -> Array:
        """The variance of each row's combination, a block of rows at a time."""
        if self.factor is not None:
            return rows.squared_lengths(self.padded(self.factor, 0.0)) * self.scale
        # A robust covariance need not be positive definite, so it may have no factor.
        out = np.empty(rows.rows)
        for part, block in rows.products(self.padded(self.covariance, 0.0)):
            out[part] = np.einsum("ij,ij->i", block, rows.dense(part)[:, self.kept])
        return out

    @np.errstate(all="ignore")
    def df_of(self, rows: Array) -> Array:
        """The degrees of freedom of each row's combination: with strata, Satterthwaite's."""
        if self.df_method is not None:
            df = self.df_method.df_of(rows[:, self.kept])
        elif self.strata:
            factors, strata_df = zip(*self.strata)
            variances = np.array([((rows[:, self.kept] @ x) ** 2).sum(axis=1) for x in factors])
            shares = variances / variances.sum(axis=0)
            df = 1 / ((1 / np.array(strata_df)) @ shares**2)
        else:
            return np.full(len(rows), float(self.df))
        # Rounded, so that rows that should share their degrees of freedom do.
        return np.where(np.isnan(df), self.df, df.round(9))

    def not_estimable(self, rows: ModelMatrix) -> Array:
        """The rows whose combination the data can't determine."""
        return self.null_space.touches(rows) if self.null_space else np.zeros(rows.rows, bool)

    @np.errstate(all="ignore")
    def at(self, rows: ModelMatrix, offset: Array | None = None) -> Pointwise:
        """Each row's combination with its standard error; NA where it can't be estimated."""
        values = self.times(rows, offset)
        std_errors = np.sqrt(self.variances(rows))
        unknown = self.not_estimable(rows)
        values[unknown] = std_errors[unknown] = NA
        df = self.df if self.df_method is None else self.df_of(rows.dense())
        return Pointwise(values, std_errors, df)

    def combined(self, rows: Array, names: Sequence[str]) -> "Estimates":
        """A few combinations, with their joint covariance. `rows` has a column for each name."""
        kept = np.arange(len(rows))
        if self.null_space is not None:
            kept = kept[~self.not_estimable(from_dense(rows))]
        multipliers = rows[np.ix_(kept, self.kept)]
        values = multipliers @ self.values
        if self.factor is not None:
            return Estimates(names, kept, values, self.df, multipliers @ self.factor, self.scale)
        covariance = multipliers @ self.covariance @ multipliers.T
        return Estimates(names, kept, values, self.df, scale=self.scale, given=covariance)

    def check_aliasing(self, allowed: bool = False) -> None:
        """Refuse aliased coefficients, and name them."""
        if len(self.kept) < len(self.names) and not allowed:
            aliased = [name for name in self.names if name not in self.kept_names]
            raise ModelError(f"the model has aliased coefficients: {listed(aliased)}")
