"""Least squares in partitions: each is reduced to a triangle, and the triangles combine."""

from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.core.abilities import HasSubmodels
from lmfit_r.core.least_squares_fit import QUARTILES, LeastSquares, check_range, tolerance
from lmfit_r.core.partitioned import InPartitions, Viewer, add_results, fit_of_partition
from lmfit_r.design.columns import Design
from lmfit_r.design.frame import Frame, total_offset
from lmfit_r.design.partitions.deferred_matrix import DeferredMatrix
from lmfit_r.design.partitions.first_pass import Job
from lmfit_r.design.partitions.quantiles import exact_quantiles
from lmfit_r.design.request import Request
from lmfit_r.design.response import has_several_responses, numeric_response, response_of
from lmfit_r.models.aov import Aov
from lmfit_r.models.lm import Lm
from lmfit_r.solver.householder import correction_for, exact_residuals
from lmfit_r.solver.partial_roots import Part, combine_roots, part_of
from lmfit_r.solver.triangle import solve
from lmfit_r.values.dask_rows import UNREAD, needs_rows


def _target(request: Request, frame: Frame) -> Array:
    """A partition's response, less any offset."""
    if has_several_responses(request, frame):
        needs_rows("a fit of several responses")
    y = numeric_response(*response_of(request, frame))
    offset = total_offset(frame.values, request.terms)
    return y if offset is None else y - offset


def _part(request: Request, columns: DeferredMatrix, frame: Frame) -> Part:
    """A partition's triangle."""
    return part_of(columns.on(frame), _target(request, frame), frame.weights, tolerance(request))


def _gradient(request: Request, design: Design, coefficients: Array, frame: Frame) -> Array:
    """A partition's X'W r, and after it r'W r, where r holds the residuals of some coefficients."""
    matrix, weights = frame.matrix(design), frame.weights
    residuals, gradient = exact_residuals(matrix, _target(request, frame), weights, coefficients)
    weighted = residuals if weights is None else residuals * weights
    return np.append(gradient, residuals @ weighted)


def _view(
    kind: type[LeastSquares],
    request: Request,
    design: Design,
    refinement: tuple[Array, Array] | None,
    known: dict[str, Any],
    frame: Frame,
) -> LeastSquares:
    """The ordinary fit of one partition, whose residuals allow for any refinement."""
    y = numeric_response(*response_of(request, frame))
    fit = fit_of_partition(
        kind, request, frame, design, response=y, working_weights=frame.weights, **known
    )
    if refinement is not None:
        rough, correction = refinement
        residuals = exact_residuals(fit.matrix, fit._target, frame.weights, rough)[0]
        fit.solution = replace(fit.solution, residuals=residuals - fit.matrix.times(correction))
    return fit


class PartitionedLeastSquares(InPartitions, LeastSquares):
    """The fitting that `lm` and `aov` share on a Dask DataFrame."""

    def __init__(
        self, request: Request, frame: Frame, design: Design, part: Part | None = None
    ) -> None:
        self._hold(request, frame, design)
        self.tol = tolerance(request)
        part = part or self._reduce(self.matrix)
        self.solution = solve(part.whole(), self.tol)
        self.refinement: tuple[Array, Array] | None = None
        check_range(self.solution)
        with np.errstate(all="ignore"):
            if not part.quick and self.solution.is_sensitive:
                self._refine()

    @classmethod
    def _job(cls, request: Request) -> Job:
        def task(frame: Frame, design: Design) -> Part:
            return _part(request, DeferredMatrix.of(design), frame)

        return Job(request.contrasts, task, combine_roots)

    def _reduce(self, columns: Any) -> Part:
        """The triangle of some columns, in one pass."""
        task = partial(_part, self.request, columns)
        return self.frame.partitions.map_reduce(task, combine_roots, "Fitting")

    def _refine(self) -> None:
        """The in-memory fit's step of refinement, which here takes one more pass."""
        solution = self.solution
        task = partial(_gradient, self.request, self.design, solution.coefficients)
        sums = self.frame.partitions.map_reduce(task, add_results, "Refining")
        correction = correction_for(solution, sums[:-1])
        if correction is not None:
            rss = max(float(sums[-1] - sums[solution.kept] @ correction), 0.0)
            self.solution = replace(solution, estimates=solution.estimates + correction, rss=rss)
            self.refinement = solution.coefficients, solution.padded(correction, 0.0)

    @property
    def viewer(self) -> Viewer:
        known = {"solution": self.solution, "tol": self.tol, "n": self.n}
        return partial(_view, self.in_memory, self.request, self.design, self.refinement, known)

    raw_residuals = UNREAD

    @property
    def pearson_squares(self) -> float:  # type: ignore[override]
        return self.deviance

    @property
    def log_weights(self) -> float:
        return self.frame.tally.log_weights

    @property
    def unevenly_weighted(self) -> bool:
        return bool(np.ptp(self.frame.tally.weight_range))

    @cached_property
    def residual_quartiles(self) -> Array:  # type: ignore[override]
        sample = self.sampled()
        if sample.frame.count == self.frame.count:
            return sample.residual_quartiles

        def run(task: Any, merge: Any) -> Any:
            return self.reduced(lambda fit: task(fit.residuals_of("pearson")), merge, "Summarising")

        return exact_quantiles(run, self.frame.count, QUARTILES, sample.residuals_of("pearson"))

    def few_residuals(self) -> tuple[Any, Array]:
        sample = self.sampled()
        if sample.frame.count < self.frame.count:
            needs_rows("listing every residual")
        return sample.few_residuals()

    def widened(self, added: Any, frame: Frame | None = None) -> Self:
        wider = HasSubmodels.widened(self, added, frame)
        wider.solution = replace(self.solution, root=wider._reduce(wider.matrix).whole())
        return wider


class PartitionedLm(PartitionedLeastSquares, Lm):
    """What `lm` returns for a Dask DataFrame."""

    in_memory = Lm


class PartitionedAov(PartitionedLeastSquares, Aov):
    """What `aov` returns for a Dask DataFrame."""

    in_memory = Aov
