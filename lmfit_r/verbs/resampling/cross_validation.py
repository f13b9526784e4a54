"""`cv_glm`: the error of prediction, by cross-validation."""

from collections.abc import Callable, Iterator
from math import ceil
from numbers import Real
from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError, warn
from lmfit_r.base.progress import Progress
from lmfit_r.base.repeats import counted_warnings
from lmfit_r.core.abilities import HasCall, HasIndependentRows, require
from lmfit_r.core.caller import Caller
from lmfit_r.core.headings import Expression
from lmfit_r.design.parts import Inputs, Parts, cuts_by_row, predicts_by_row
from lmfit_r.design.replay import replay_inputs
from lmfit_r.design.same_rows import still_holds
from lmfit_r.language.tree import Node
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.vectors import Style, list_listing, number_listing
from lmfit_r.probability.current_stream import current_stream
from lmfit_r.probability.sampling import without_replacement
from lmfit_r.results.pandas_types import vector
from lmfit_r.results.printable import Fields, Printed
from lmfit_r.solver.batched import rank_is_settled
from lmfit_r.values.frames import as_table
from lmfit_r.verbs.resampling.calls import echo_call
from lmfit_r.verbs.resampling.refits import (
    Refits,
    batch_size,
    data_positions,
    factors_of,
    is_linear,
)

Cost = Callable[[Array, Array], Any]

# The leave-one-out formula loses digits for a leverage this near 1, so such a row is refitted.
_LEVERAGE_MARGIN = 1e-4


class CrossValidation(Printed, Fields):
    """What `cv_glm` returns. `delta` is the estimate, then the estimate corrected for bias."""

    _fields = ("call", "K", "delta", "deficient")

    def __init__(self, call: Node, folds: int, delta: Array, deficient: int) -> None:
        self.call = Expression.of(call)
        self.K = folds
        self.deficient = deficient
        self.delta = vector(delta, range(2), named=False)

    def _listing(self, style: Style) -> Listing:
        parts = {"call": [Section(str(self.call).splitlines())], "K": number_listing(self.K, style)}
        return list_listing(parts | {"delta": self.delta._listing(style)})


def _fold_count(wanted: object, rows: int) -> int:
    """As in R, the nearest number of folds that can be of about one size."""
    if wanted is None:
        return rows
    if not isinstance(wanted, Real) or not 1 < float(wanted) <= rows:
        raise LmfitError(f"`K` must be a number from 2 to the {rows:,} rows, not {wanted!r}")
    allowed = np.rint(rows / np.arange(1, rows // 2 + 1))
    count = int(allowed[np.abs(allowed - round(float(wanted))).argmin()])
    if count != wanted:
        warn(f"`K` has been set to {count}, so that the folds are of about one size")
    return count


def _check_is_fitted_data(data: Any, model: HasIndependentRows) -> None:
    """Refuse a table other than the fitted one, or than its rows that the fit used."""
    table, frame = as_table(data), model.frame
    memory = frame.memory
    rows = len(frame.rows.source)
    if len(table) == frame.count and frame.count != rows:
        parts = Parts(model.request, frame)
        memory = parts.scope(data_positions(model)).memory
        rows = frame.count
        memory.from_data &= frame.memory.from_data
    if len(table) != rows or (memory.from_data and not still_holds(table, memory)):
        raise DataError(
            "`data` is not the table that was fitted; pass that table, or fit this one first "
            "with `update(fit, data=...)`"
        )


@np.errstate(all="ignore")
def _leave_one_out_errors(model: HasIndependentRows) -> tuple[Array, Array]:
    """Squared errors of prediction from a linear fit without each row, found without refitting.

    Returns:
        For each row left out, the squared error at that row, and the mean squared error over
        all the rows. Both are NaN where the formula can't be trusted.
    """
    residuals = model.residuals_of("response")
    count = model.frame.count
    weights = 1.0 if model.case_weights is None else model.case_weights
    inverse = model.solution.padded(model.solution.inverse, 0.0)

    # `basis` is a block of rows of X times the inverse of the triangle, so that the products
    # of its rows are the hat matrix H, before weighting.
    gram = np.zeros((model.rank, model.rank))
    projected_residuals = np.zeros(model.rank)
    for rows, basis in model.matrix.products(inverse):
        gram += basis.T @ basis
        projected_residuals += residuals[rows] @ basis
    hat_diagonal, hat_squares, hat_residuals = np.empty((3, count))
    for rows, basis in model.matrix.products(inverse):
        hat_diagonal[rows] = np.einsum("ij,ij->i", basis, basis)
        hat_squares[rows] = np.einsum("ij,ij->i", basis @ gram, basis)
        hat_residuals[rows] = basis @ projected_residuals

    margin = 1 - weights * hat_diagonal
    deleted_residuals = np.where(margin > _LEVERAGE_MARGIN, residuals / margin, np.nan)
    for factor in factors_of(model):
        is_alone_in_level = np.bincount(factor.codes)[factor.codes] == 1
        deleted_residuals[is_alone_in_level] = np.nan

    # Leaving a row out moves all the residuals by `step` times its column of H.
    step = weights * deleted_residuals
    sums_of_squares = residuals @ residuals + step * (2 * hat_residuals + step * hat_squares)
    return deleted_residuals**2, sums_of_squares / count


class _FoldCosts:
    """The cost of the fit without each fold: on the fold itself, and on all the rows."""

    def __init__(self, model: HasIndependentRows, fold_of_row: Array, cost: Cost | None) -> None:
        self.model = model
        self.fold_of_row = fold_of_row
        self.cost = cost
        self.sizes = np.bincount(fold_of_row)
        self.held_out = np.zeros(len(self.sizes))
        self.overall = np.zeros(len(self.sizes))
        self.deficient = 0  # How many of the fits lost rank.
        self.same_columns = cuts_by_row(model.request, model.frame, span_only=True)

    def cost_of(self, y: Array, predictions: Array) -> float:
        """The cost of some predictions."""
        if self.cost is None:
            return float(np.mean((y - predictions) ** 2))
        cost = np.asarray(self.cost(y.copy(), predictions.copy()))
        if cost.size != 1 or cost.dtype.kind not in "fiub":
            raise LmfitError("`cost` must return one number, such as `np.mean(abs(y - p))`")
        return float(cost.item())

    def _record(self, folds: Array, predictions: Array) -> None:
        """Store the costs of some folds, given a row of predictions for each."""
        y = self.model.response
        in_fold = self.fold_of_row == folds[:, None]
        if self.cost is None:
            squares = (y - predictions) ** 2
            self.held_out[folds] = squares.sum(axis=1, where=in_fold) / self.sizes[folds]
            self.overall[folds] = squares.mean(axis=1)
            return
        for fold, rows, predicted in zip(folds, in_fold, predictions):
            self.held_out[fold] = self.cost_of(y[rows], predicted[rows])
            self.overall[fold] = self.cost_of(y, predicted)

    def _by_formula(self) -> Array:
        """Do the folds that need no fit, and return the others."""
        model = self.model
        formula_applies = (
            self.cost is None
            and self.same_columns
            and self.sizes.max() == 1
            and is_linear(model)
            and rank_is_settled(model.solution, model.tol, _LEVERAGE_MARGIN**0.5)
        )
        if not formula_applies:
            return np.flatnonzero(self.sizes)
        held_out, overall = _leave_one_out_errors(model)
        self.held_out[self.fold_of_row] = held_out
        self.overall[self.fold_of_row] = overall
        return np.flatnonzero(np.isnan(self.held_out))

    def _in_batches(self, folds: Array, progress: Progress) -> Iterator[int]:
        """Do the folds that are safe to solve at once, and yield the others."""
        refits = Refits(self.model)
        size = batch_size(len(self.fold_of_row))
        for start in range(0, len(folds), size):
            batch = folds[start : start + size]
            if self.same_columns and refits.possible:
                counts = (self.fold_of_row != batch[:, None]).astype(float)
                predictions, safe = refits.means(counts)
                self._record(batch[safe], predictions[safe])
                progress.advance(safe.sum())
                batch = batch[~safe]
            yield from batch.tolist()

    def _predict(self, fit: HasIndependentRows, inputs: Inputs) -> Array:
        new = replay_inputs(fit.design, fit.frame, fit.request.extras.offset, *inputs)
        eta = fit.design_estimates.times(new.matrix, new.offset)
        if new.rows.omitted:
            raise DataError("a term is missing there, as `cut` is beyond its breaks")
        return fit.link.mean(eta)

    def _refit(self, fold: int, parts: Parts, all_inputs: Inputs, by_row: bool) -> None:
        """Fit the model afresh without one fold, and store its costs.

        `by_row` says that a row's prediction doesn't depend on which others are predicted with it.
        """
        model = self.model
        in_fold = self.fold_of_row == fold
        positions = data_positions(model)
        try:
            refittable = require(model, HasCall, "cv_glm")
            training = parts.scope(positions[~in_fold])
            refitted = refittable.from_request(parts.request, training, strict=False)
            fit = require(refitted, HasIndependentRows, "cv_glm")
            predictions = self._predict(fit, all_inputs)
            if by_row:
                held_out_predictions = predictions[in_fold]
            else:
                held_out_predictions = self._predict(fit, parts.inputs(positions[in_fold]))
        except LmfitError as error:
            rows = model.frame.rows.name(in_fold)
            raise type(error)(f"the fit without {rows} can't be tested: {error}") from error
        if fit.rank < model.rank:
            self.deficient += 1
        self.held_out[fold] = self.cost_of(model.response[in_fold], held_out_predictions)
        self.overall[fold] = self.cost_of(model.response, predictions)

    def compute(self) -> None:
        """Find every fold's costs, each in the quickest way that gives what refitting would."""
        remaining = self._by_formula()
        if not len(remaining):
            return
        request, frame = self.model.request, self.model.frame
        parts = Parts(request, frame)
        by_row = predicts_by_row(request, frame)
        all_inputs = parts.inputs(data_positions(self.model))
        with counted_warnings("folds"), Progress("cv_glm", len(remaining)) as progress:
            for fold in self._in_batches(remaining, progress):
                self._refit(fold, parts, all_inputs, by_row)
                progress.advance()


def _draw_folds(rows: int, count: int) -> Array:
    """Each row's fold. As in R, they are sampled from the folds' numbers, repeated often enough."""
    with current_stream() as stream:
        return without_replacement(stream, count * ceil(rows / count), rows) % count


def cv_glm(
    data: Any, glmfit: HasIndependentRows, cost: Cost | None = None, K: int | None = None
) -> CrossValidation:
    """Cross-validate a fit. After `set_seed`, the folds are those of R's `cv.glm`.

    Args:
        data: The table that was fitted.
        glmfit: A fit from `glm` or `lm`.
        cost: A function of two arrays, the responses and their predictions, that returns one
            number. The default is the mean squared error.
        K: The number of folds. The default is to leave out one row at a time.

    Returns:
        `delta`, the estimated cost and the same corrected for bias; `K`; and `deficient`, the
        number of folds without which the fit lost rank.

    Example:
        >>> cars = data("cars")
        >>> cv_glm(cars, glm("dist ~ poly(speed, 2)", data=cars)).delta
        [1] 243.0292 242.7518
    """
    model = require(glmfit, HasIndependentRows, "cv_glm")
    caller = Caller(cv_glm)
    if not (cost is None or callable(cost)):
        raise LmfitError("`cost` takes a function; the number of folds is `K=`")
    _check_is_fitted_data(data, model)
    rows = model.frame.count
    count = _fold_count(K, rows)
    costs = _FoldCosts(model, _draw_folds(rows, count), cost)
    costs.compute()
    if costs.deficient:
        warn(f"the fit lost rank without {costs.deficient:,} of the {count:,} folds")
    shares = costs.sizes / rows
    estimate = shares @ costs.held_out
    correction = costs.cost_of(model.response, model.mu) - shares @ costs.overall
    given = {"data": data, "glmfit": glmfit, "cost": cost, "K": K}
    delta = np.array([estimate, estimate + correction])
    return CrossValidation(echo_call("cv.glm", given, caller), count, delta, costs.deficient)
