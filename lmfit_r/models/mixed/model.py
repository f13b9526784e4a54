"""What linear and generalised mixed models have in common, apart from their verbs."""

from abc import abstractmethod
from collections import Counter
from functools import cached_property
from itertools import combinations
from typing import ClassVar, Self

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError, listed, warn
from lmfit_r.core.estimates import Estimates, NullSpace
from lmfit_r.core.random_effects import HasRandomEffects, VarianceComponent
from lmfit_r.design.columns import Design
from lmfit_r.design.frame import Frame
from lmfit_r.design.request import Request, prepare
from lmfit_r.language.scope import Scope
from lmfit_r.models.mixed.control import read_control
from lmfit_r.models.mixed.random_design import code_random_terms
from lmfit_r.solver.matrix import ModelMatrix
from lmfit_r.solver.mixed.laplace import LaplaceSolution
from lmfit_r.solver.mixed.linear_fit import LinearSolution
from lmfit_r.solver.mixed.profile import MixedDeviance
from lmfit_r.solver.mixed.random_structure import RandomStructure
from lmfit_r.solver.triangle import Solution, triangular_factor
from lmfit_r.values.dask_rows import PartitionedTable

SINGULAR_TOLERANCE = 1e-4


class MixedModel(HasRandomEffects):
    """A mixed model's design and estimates.

    Attributes:
        bars: The random terms, in the order in which they print.
        without_groups: The fit without random effects, which decides the aliased columns.
    """

    shows_aliased = False
    has_sigma: ClassVar[bool]  # Whether there is a residual variance.
    reml = False
    solution: LinearSolution | LaplaceSolution
    without_groups: Solution

    def __init__(self, request: Request, frame: Frame, design: Design) -> None:
        super().__init__(request, frame, design)
        self.control = read_control(request.arguments.get("control", {}), self.kind)
        self.bars = code_random_terms(request, frame, self.has_sigma)
        columns = len(design.names) + sum(len(term.names) for term in self.bars)
        limits.check(
            frame.count * columns,
            limits.MIXED_CELLS,
            f"a mixed model holds its {frame.count:,} rows times {columns:,} columns in memory",
            "A factor with many levels can often be a random term instead",
        )
        self.structure = RandomStructure([term.columns(frame) for term in self.bars])

    @classmethod
    def from_request(cls, request: Request, scope: Scope, strict: bool = True) -> Self:
        if isinstance(request.data, PartitionedTable):
            raise ModelError(f"`{cls.kind}` needs its rows in memory; give it `data.compute()`")
        fit = cls(request, *prepare(request, scope, strict))
        fit.warn_of_trouble()
        return fit

    def warn_of_trouble(self) -> None:
        """Say what R says in messages: a failure to converge, aliased columns, a zero variance."""
        if not self.converged:
            warn("the model failed to converge; try fewer random effects")
        if self.rank < len(self.design.names):
            kept = set(self.fixed_names)
            dropped = [name for name in self.design.names if name not in kept]
            warn(f"fixed-effect model matrix is rank deficient, so dropping {listed(dropped)}")
        if self.reports_singularity:
            groups = dict.fromkeys(f"`{x}`" for x in self.singular_groups(SINGULAR_TOLERANCE))
            warn(
                f"boundary (singular) fit: for {listed(groups)}, a variance is estimated as zero "
                "or a correlation as 1 or -1"
            )

    @abstractmethod
    def by_maximum_likelihood(self) -> Self:
        """This fit, or the same model by maximum likelihood if it was fitted by REML."""

    @abstractmethod
    def likelihood(self) -> MixedDeviance:
        """The likelihood as a function of all the parameters, for profiles."""

    @property
    def rank(self) -> int:
        return self.without_groups.rank

    @property
    def fixed_names(self) -> list[str]:
        """The names of the fixed effects that are not aliased."""
        return [self.design.names[place] for place in self.without_groups.kept.tolist()]

    @property
    def kept_matrix(self) -> ModelMatrix:
        """Their columns."""
        if self.rank == self.matrix.width:
            return self.matrix
        return self.matrix.select(self.without_groups.kept)

    @cached_property
    def working_estimates(self) -> Estimates:
        """The fixed effects, with the covariance that takes the variances to be known."""
        aliased = self.rank < len(self.design.names)
        return Estimates(
            self.design.names,
            self.without_groups.kept,
            self.solution.coefficients,
            np.inf,
            self.solution.coefficient_root,
            self.solution.variance,
            null_space=NullSpace(self.without_groups) if aliased else None,
        )

    @property
    def dispersion(self) -> float:
        return self.solution.variance

    @property
    def parameter_count(self) -> int:
        """The number of fixed effects, variances and correlations."""
        return self.rank + self.structure.parameter_count + int(self.has_sigma)

    @property
    def df_residual(self) -> int:
        return self.n - self.parameter_count

    @property
    def group_counts(self) -> dict[str, int]:
        return {term.bar.group_name: term.grouping.count for term in self.bars}

    @cached_property
    def bar_names(self) -> list[str]:
        """Each random term's name: its factor's, numbered where that repeats, as in `g.1`."""
        seen: Counter[str] = Counter()
        names = []
        for term in self.bars:
            name = term.bar.group_name
            names.append(f"{name}.{seen[name]}" if seen[name] else name)
            seen[name] += 1
        return names

    @cached_property
    def relative_factors(self) -> list[Array]:
        """Each term's `Lambda` as lme4 has it: a lower triangle, in the units of the data."""
        factors = []
        for root in self.structure.term_roots(self.solution.theta):
            lower = triangular_factor(np.array(root.T, order="F")).T
            factors.append(lower * np.where(lower.diagonal() < 0, -1.0, 1.0))
        return factors

    @property
    def covariances(self) -> list[Array]:
        """The covariance matrix of each random term."""
        return [self.dispersion * factor @ factor.T for factor in self.relative_factors]

    @property
    def variance_components(self) -> list[VarianceComponent]:
        components = []
        for group, term, covariance in zip(self.bar_names, self.bars, self.covariances):
            factor = term.bar.group_name
            for name, variance in zip(term.names, covariance.diagonal().tolist()):
                components.append(
                    VarianceComponent(group, factor, (name,), variance**0.5, variance)
                )
            correlation = correlation_of(covariance)
            for pair in combinations(range(len(term.names)), 2):
                names = tuple(term.names[place] for place in pair)
                values = float(correlation[pair]), float(covariance[pair])
                components.append(VarianceComponent(group, factor, names, *values))
        if self.has_sigma:
            variance = self.dispersion
            components.append(VarianceComponent("Residual", "", (), variance**0.5, variance))
        return components

    def singular_groups(self, tolerance: float) -> list[str]:
        """The grouping factors with a term whose covariance is singular.

        lme4 asks whether `Lambda` has a small diagonal element, which a slope in small units always
        has. So the question is put for the standardised columns.
        """
        triangle = self.structure.triangle(self.solution.theta)
        groups = []
        for term, place in zip(self.bars, self.structure.term_places):
            least = np.abs(triangle[place, place].diagonal()).min()
            if least < tolerance or not self.structure.transform[place, place].any(axis=0).all():
                groups.append(term.bar.group_name)
        return groups

    @property
    def singular(self) -> bool:
        return bool(self.singular_groups(SINGULAR_TOLERANCE))

    @property
    def reports_singularity(self) -> bool:
        """Whether the fit is singular, and `control` lets it say so."""
        return self.singular and self.control.get("check_conv_singular") != "ignore"

    def fit_statistics(self) -> dict[str, float]:
        """The statistics that the broom.mixed package gives."""
        likelihood = super().fit_statistics()
        statistics = {"nobs": likelihood.pop("nobs"), "sigma": self.dispersion**0.5, **likelihood}
        statistics["REMLcrit" if self.reml else "deviance"] = self.deviance
        statistics["df.residual"] = self.df_residual
        return statistics


@np.errstate(all="ignore")
def correlation_of(covariance: Array) -> Array:
    """A covariance scaled to a unit diagonal. Beside a variance of zero it is NaN."""
    deviations = np.sqrt(covariance.diagonal())
    correlation = covariance / deviations / deviations[:, None]
    np.fill_diagonal(correlation, 1.0)
    return correlation
