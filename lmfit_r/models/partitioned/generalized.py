"""A generalised linear model in partitions: the usual iterations, with a pass for each."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.core.abilities import require
from lmfit_r.core.generalized_linear import GeneralizedLinear
from lmfit_r.core.partitioned import NUMBERS, InPartitions, Viewer, add_results, fit_of_partition
from lmfit_r.design.columns import Design
from lmfit_r.design.frame import Frame, total_offset
from lmfit_r.design.partitions.deferred_matrix import DeferredMatrix
from lmfit_r.design.partitions.first_pass import Job
from lmfit_r.design.partitions.frame import Partitions
from lmfit_r.design.request import Request
from lmfit_r.models.generalized.fit import Glm, family_of, start_of, stopping_rule, warn_of_trouble
from lmfit_r.models.generalized.response import glm_response
from lmfit_r.solver.irls import IrlsFit, IrlsResult, Problem, RowsInMemory, iterate
from lmfit_r.solver.partial_roots import Part, combine_roots, part_of
from lmfit_r.solver.triangle import solve
from lmfit_r.values.dask_rows import UNREAD
from lmfit_r.values.vectors import Factor

# A linear predictor, less the offset: a sum of columns times coefficients. None is the usual start.
Predictor = tuple[tuple[DeferredMatrix, Array], ...] | None


def _problem(request: Request, frame: Frame) -> Problem:
    """A partition's response, weights and offset, with the call's family and stopping rule."""
    family, label = family_of(request), str(request.terms.response)
    value = frame.values[label]
    if family.distribution.outcome == "binary" and isinstance(value, Factor):
        # The first level of all rows fails, even where this partition has none of it.
        frame = replace(frame, values=frame.values | {label: (value.codes > 0).astype(float)})
    offset = total_offset(frame.values, request.terms)
    return Problem(family, *glm_response(request, frame, family), offset, *stopping_rule(request))


def _eta(predictor: Predictor, frame: Frame, problem: Problem) -> Array:
    """A linear predictor on a partition's rows."""
    if predictor is None:
        return problem.usual_start()
    eta = np.zeros(frame.count) if problem.offset is None else problem.offset
    return sum((columns.on(frame).times(coefficients) for columns, coefficients in predictor), eta)


@dataclass(frozen=True)
class _Totals:
    """The sums and the extremes of the prior weights and the response."""

    rows: int  # With some weight.
    weight: float
    weighted_y: float
    low: float  # The least response.
    high: float  # The greatest.
    most_trials: float

    @classmethod
    def of(cls, problem: Problem) -> "_Totals":
        y, weights = problem.y, problem.weights
        rows = int(np.count_nonzero(weights))
        return cls(rows, weights.sum(), float(weights @ y), y.min(), y.max(), problem.sizes.max())

    @classmethod
    def merged(cls, parts: list["_Totals"]) -> "_Totals":
        rows, weights, ys, lows, highs, trials = zip(*(vars(part).values() for part in parts))
        return cls(sum(rows), sum(weights), sum(ys), min(lows), max(highs), max(trials))


def _totals(request: Request, frame: Frame) -> _Totals:
    return _Totals.of(_problem(request, frame))


@dataclass(frozen=True, eq=False)
class _Stage:
    """What a pass finds at one linear predictor: its deviance, and the next step's triangle."""

    deviance: float
    part: Part | None
    means: tuple[float, float]  # The least and the greatest.

    @classmethod
    def merged(cls, stages: list["_Stage"]) -> "_Stage":
        parts = [stage.part for stage in stages if stage.part]
        lows, highs = zip(*(stage.means for stage in stages))
        part = combine_roots(parts) if len(parts) == len(stages) else None
        return cls(sum(stage.deviance for stage in stages), part, (min(lows), max(highs)))


@dataclass(frozen=True, eq=False)
class _Subproblem:
    """Some columns to fit, perhaps with others `held` at given coefficients."""

    request: Request
    columns: DeferredMatrix
    held: tuple[tuple[DeferredMatrix, Array], ...] = ()
    nested: bool = False  # As in R, it then starts from the prior weights and not the trials.

    def at(self, predictor: Predictor, frame: Frame) -> _Stage:
        """One partition's share of a pass."""
        problem = _problem(self.request, frame)
        if self.nested:
            problem = replace(problem, sizes=problem.weights)
        eta = _eta(predictor, frame, problem)
        if self.held:
            problem = replace(problem, offset=_eta(self.held, frame, problem))
        rows = RowsInMemory(problem, self.columns.on(frame))
        deviance = rows.begin(eta)
        part = None
        if not np.isnan(deviance):
            part = part_of(rows.matrix, *rows.working_problem(), problem.tol)
        return _Stage(deviance, part, (rows.mu.min(), rows.mu.max()))


class _Passes:
    """The rows of a subproblem, as `iterate` wants them. Each move is one pass."""

    def __init__(self, partitions: Partitions, problem: _Subproblem) -> None:
        self.partitions = partitions
        self.problem = problem
        self.width = problem.columns.width
        # R reports the weights of the last step, which are those of the predictor before it.
        self.weighted_at: Predictor = None

    def begin(self, predictor: Predictor) -> float:
        self.predictor = predictor
        task = partial(self.problem.at, predictor)
        self.stage = self.partitions.map_reduce(task, _Stage.merged, "Iterating")
        return self.stage.deviance

    def move(self, coefficients: Array) -> float:
        return self.begin((*self.problem.held, (self.problem.columns, coefficients)))

    def root(self) -> Array:
        assert self.stage.part is not None
        self.weighted_at = self.predictor
        return self.stage.part.whole()


def _rows_at(problem: Problem, matrix: Any, predictor: Predictor, frame: Frame) -> RowsInMemory:
    """A partition's rows at a linear predictor."""
    rows = RowsInMemory(problem, matrix)
    rows.begin(_eta(predictor, frame, problem))
    return rows


def _view(
    request: Request,
    design: Design,
    ending: IrlsResult,
    weighted_at: Predictor,
    known: dict[str, Any],
    frame: Frame,
) -> Glm:
    """The ordinary fit of one partition, at the estimates of the whole."""
    problem = _problem(request, frame)
    fit = fit_of_partition(Glm, request, frame, design, **known)
    weights = _rows_at(problem, fit.matrix, weighted_at, frame).working_problem()[1]
    rows = RowsInMemory(problem, fit.matrix)
    rows.move(ending.coefficients)
    fit.problem = problem
    fit.response = problem.y
    fit.case_weights = problem.weights
    fit.result = IrlsFit(**vars(ending), eta=rows.eta, mu=rows.mu, working_weights=weights)
    fit.working_weights = weights
    return fit


def _log_likelihood(fit: Glm, count: int, totals: _Totals) -> float:
    """One partition's part of the log-likelihood of `count` rows.

    A family estimates its dispersion from the deviance that it is given. So the partition gets its
    proportional share of the whole deviance, and finds the dispersion of the whole.
    """
    problem, family = fit.problem, fit.family
    # The normal likelihood counts rows, and the others count weights.
    share = len(problem.y) / count if family.is_normal else problem.weights.sum() / totals.weight
    if share == 0:
        return 0.0
    y, mu, weights, sizes = problem.y, fit.mu, problem.weights, problem.sizes
    deviance = share * fit.deviance
    if family.distribution.outcome == "binary":
        deviance = problem.deviance(mu)
        if sizes.max() <= 1 < totals.most_trials:
            # A weightless row tells the family that other partitions have counts of trials.
            y, mu = np.append(y, 0), np.append(mu, 0.5)
            weights, sizes = np.append(weights, 0), np.append(sizes, totals.most_trials)
    return float(family.distribution.log_likelihood(y, mu, weights, sizes, deviance))


class _ClosingSums(NamedTuple):
    """All that the listings need beyond the iterations, so that one pass serves."""

    pearson: float
    null_deviance: float  # About the mean of the response.
    log_likelihood: float


def _closing_sums(count: int, totals: _Totals, fit: Glm) -> _ClosingSums:
    mean = np.full(fit.frame.count, totals.weighted_y / totals.weight)
    return _ClosingSums(
        pearson=fit._working_squares(),
        null_deviance=fit.problem.deviance(mean),
        log_likelihood=_log_likelihood(fit, count, totals),
    )


def _score_part(
    request: Request, columns: DeferredMatrix, rows: _Passes
) -> Callable[[Frame], Part]:
    """The task that regresses a smaller fit's working residuals on `columns`, for Rao's test."""
    predictor, weighted_at, nested = rows.predictor, rows.weighted_at, rows.problem.nested

    def part(frame: Frame) -> Part:
        problem, matrix = _problem(request, frame), columns.on(frame)
        if nested:
            problem = replace(problem, sizes=problem.weights)
        weights = _rows_at(problem, matrix, weighted_at, frame).working_problem()[1]
        now = _rows_at(problem, matrix, predictor, frame)
        residuals = (problem.y - now.mu) / problem.family.functions.slope(now.eta, now.mu)
        return part_of(matrix, residuals, weights, problem.tol)

    return part


class PartitionedGlm(InPartitions, Glm):
    """What `glm` returns for a Dask DataFrame."""

    in_memory = Glm
    problem = result = UNREAD
    matrix: Any

    def __init__(
        self, request: Request, frame: Frame, design: Design, totals: _Totals | None = None
    ) -> None:
        self._hold(request, frame, design)
        self.family = family_of(request)
        self.case_weights = self.working_weights = UNREAD
        if totals is None:  # A refit, which has no use for the call's starting values.
            start = None
            task = partial(_totals, request)
            totals = self.frame.partitions.map_reduce(task, _Totals.merged, "Fitting")
        else:
            start = start_of(request, design)
            if isinstance(frame.schema.values[self.response_label], Factor):
                glm_response(request, frame.schema, self.family)  # For its checks on the levels.
        self.totals = totals
        self.n = totals.rows
        self.ending, rows = self._fit(_Subproblem(request, self.matrix), start=start)
        self.weighted_at = rows.weighted_at
        warn_of_trouble(self.family, self.ending, *rows.stage.means)
        self._adopt(self.ending, self._rule.tol)

    @classmethod
    def _job(cls, request: Request) -> Job:
        stopping_rule(request)  # A mistake in it is refused before any reading.

        return Job(request.contrasts, lambda frame, _: _totals(request, frame), _Totals.merged)

    @property
    def _rule(self) -> Problem:
        """A problem without rows, which holds the stopping rule."""
        return Problem(self.family, UNREAD, UNREAD, UNREAD, None, *stopping_rule(self.request))

    @property
    def _predictor(self) -> Predictor:
        """The fitted linear predictor."""
        return ((self.matrix, self.ending.coefficients),)

    def _fit(
        self, problem: _Subproblem, start: Array | None = None, eta: Predictor = None
    ) -> tuple[IrlsResult, _Passes]:
        rows = _Passes(self.frame.partitions, problem)
        if start is not None or not rows.width:
            deviance = rows.move(np.zeros(0) if start is None else start)
        else:
            deviance = rows.begin(eta)
        return iterate(rows, self._rule, deviance, start), rows

    @property
    def viewer(self) -> Viewer:
        names = ("family", "solution", "tol", "n", "iter", "converged", "boundary")
        known = {name: getattr(self, name) for name in names} | {"dispersion": self.dispersion}
        return partial(_view, self.request, self.design, self.ending, self.weighted_at, known)

    @cached_property
    def _closing(self) -> _ClosingSums:
        known = {"family": self.family, "solution": self.solution, "n": self.n}
        view = partial(_view, self.request, self.design, self.ending, self.weighted_at, known)
        sums = partial(_closing_sums, self.frame.count, self.totals)
        totals = self.frame.partitions.map_reduce(
            lambda frame: sums(view(frame)), add_results, "Summarising"
        )
        return _ClosingSums(*totals)

    @property
    def deviance(self) -> float:
        return self.ending.deviance

    def _working_squares(self) -> float:
        return float(self._closing.pearson)

    def _maximum(self) -> float:
        return float(self._closing.log_likelihood)

    @cached_property
    def null_deviance(self) -> float:
        intercept = self.design.terms.intercept
        if intercept and self.total_offset is None:
            return float(self._closing.null_deviance) if self.totals.low < self.totals.high else 0.0
        problem = _Subproblem(
            self.request, DeferredMatrix.of(None).select(np.arange(int(intercept)))
        )
        if intercept:
            return self._fit(problem, eta=self._predictor)[0].deviance

        def at_offset(frame: Frame, request: Request = self.request) -> float:
            rows = _problem(request, frame)
            return rows.deviance(rows.family.functions.mean(_eta((), frame, rows)))

        return float(self.frame.partitions.map_reduce(at_offset, add_results, "Summarising"))

    def _nested(self, columns: Array) -> tuple[IrlsResult, _Passes]:
        return self._fit(_Subproblem(self.request, self.matrix.select(columns), nested=True))

    def subfit(self, columns: Array) -> Any:
        return self._nested(columns)[0]

    def score_statistic(
        self, smaller: Array | GeneralizedLinear, columns: Array | None = None
    ) -> float:
        if isinstance(smaller, np.ndarray):
            rows = self._nested(smaller)[1]
        else:
            other = require(smaller, PartitionedGlm, "Rao")
            rows = _Passes(other.frame.partitions, _Subproblem(other.request, other.matrix))
            rows.predictor, rows.weighted_at = other._predictor, other.weighted_at
        task = _score_part(
            self.request, self.matrix if columns is None else self.matrix.select(columns), rows
        )
        part = self.frame.partitions.map_reduce(task, combine_roots, "Scoring")
        effects = solve(part.whole(), self.tol).effects[int(self.design.terms.intercept) :]
        return float(effects @ effects)

    @property
    def reweighting(self) -> None:
        return None

    def refit_holding(self, place: int, value: float, start: Any) -> tuple[float, Any]:
        kept = self.solution.kept
        held = ((self.matrix.select(kept[[place]]), np.array([value])),)
        problem = _Subproblem(self.request, self.matrix.select(np.delete(kept, place)), held)
        result, rows = self._fit(problem, eta=self._predictor if start is None else start)
        return result.deviance, rows.predictor

    @property
    def linear_predictors(self) -> Any:
        return self.lazily(lambda fit: fit.linear_predictors, NUMBERS)
