"""`cv_glm`: the error of prediction, by cross-validation."""

from collections.abc import Callable, Iterator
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
from lmfit_r.solve.batched import rank_is_settled
from lmfit_r.values.convert import as_table
from lmfit_r.verbs.resampling.calls import echoed
from lmfit_r.verbs.resampling.refits import (
    Refits,
    batch_size,
    data_positions,
    factors_of,
    is_linear,
)

Cost = Callable[[Array, Array], Any]

_LEAST_REST = 1e-4  # Of one minus a leverage. Nearer to zero, the row is left out in earnest.


class CrossValidation(Printed, Fields):
    """What `cv_glm` returns. `delta` is the estimate, then the estimate corrected for bias."""

    _fields = ("call", "K", "delta", "deficient")

    def __init__(self, words: Node, folds: int, delta: Array, deficient: int) -> None:
        self.call, self.K, self.deficient = Expression.of(words), folds, deficient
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


def _check_data(data: Any, model: HasIndependentRows) -> None:
    table, frame = as_table(data), model.frame
    memory, rows = frame.memory, len(frame.rows.source)
    if len(table) == frame.count != rows:  # Only the rows that were used.
        parts = Parts(model.request, frame)
        memory, rows = parts.scope(data_positions(model)).memory, frame.count
        memory.from_data &= frame.memory.from_data
    if len(table) != rows or (memory.from_data and not still_holds(table, memory)):
        raise DataError(
            "`data` is not the table that was fitted; pass that table, or fit this one first "
            "with `update(fit, data=...)`"
        )


@np.errstate(all="ignore")
def _leaving_one_out(model: HasIndependentRows) -> tuple[Array, Array]:
    """Each row's squared error and the mean over all rows, when it is left out; NaN if in doubt."""
    errors, count = model.residuals_of("response"), model.frame.count
    weights = 1.0 if model.case_weights is None else model.case_weights
    inverse = model.solution.padded(model.solution.inverse, 0.0)
    # Leaving a row out moves the predictions by `step` times its column of the hat matrix.
    products, overlap = np.zeros((model.rank, model.rank)), np.zeros(model.rank)
    for rows, basis in model.matrix.products(inverse):
        products += basis.T @ basis
        overlap += errors[rows] @ basis
    lengths, spread, along = np.empty((3, count))
    for rows, basis in model.matrix.products(inverse):
        lengths[rows] = np.einsum("ij,ij->i", basis, basis)
        spread[rows], along[rows] = np.einsum("ij,ij->i", basis @ products, basis), basis @ overlap
    rest = 1 - weights * lengths
    held_out = np.where(rest > _LEAST_REST, errors / rest, np.nan)
    for factor in factors_of(model):
        held_out[np.bincount(factor.codes)[factor.codes] == 1] = np.nan
    step = weights * held_out
    return held_out**2, (errors @ errors + step * (2 * along + step * spread)) / count


class _Folds:
    """The cost of each fold's fit: on the fold itself, and on all the rows."""

    def __init__(self, model: HasIndependentRows, folds: Array, cost: Cost | None) -> None:
        self.model, self.folds, self.cost = model, folds, cost
        self.sizes, self.deficient = np.bincount(folds), 0
        self.own, self.overall = np.zeros((2, len(self.sizes)))
        self.same_columns = cuts_by_row(model.request, model.frame, span_only=True)

    def price(self, y: Array, means: Array) -> float:
        """The cost of some predictions."""
        if self.cost is None:
            return float(np.mean((y - means) ** 2))
        found = np.asarray(self.cost(y.copy(), means.copy()))
        if found.size != 1 or found.dtype.kind not in "fiub":
            raise LmfitError("`cost` must return one number, such as `np.mean(abs(y - p))`")
        return float(found.item())

    def _record(self, folds: Array, means: Array) -> None:
        y, held = self.model.response, self.folds == folds[:, None]
        if self.cost is None:
            squares = (y - means) ** 2
            self.own[folds] = squares.sum(axis=1, where=held) / self.sizes[folds]
            self.overall[folds] = squares.mean(axis=1)
            return
        for fold, rows, own in zip(folds, held, means):
            self.own[fold], self.overall[fold] = self.price(y[rows], own[rows]), self.price(y, own)

    def _by_formula(self) -> Array:
        """Do the folds that need no fit, and return the others."""
        model = self.model
        simple = self.cost is None and self.same_columns and self.sizes.max() == 1
        if not (simple and is_linear(model)):
            return np.flatnonzero(self.sizes)
        if not rank_is_settled(model.solution, model.tol, _LEAST_REST**0.5):
            return np.flatnonzero(self.sizes)
        self.own[self.folds], self.overall[self.folds] = _leaving_one_out(model)
        return np.flatnonzero(np.isnan(self.own))

    def _in_batches(self, folds: Array, progress: Progress) -> Iterator[int]:
        """Do the folds that are safe to solve at once, and yield the others."""
        refits, size = Refits(self.model), batch_size(len(self.folds))
        for start in range(0, len(folds), size):
            some = folds[start : start + size]
            if self.same_columns and refits.possible:
                means, safe = refits.means((self.folds != some[:, None]).astype(float))
                self._record(some[safe], means[safe])
                progress.advance(safe.sum())
                some = some[~safe]
            yield from some.tolist()

    def _predicted(self, fit: HasIndependentRows, inputs: Inputs) -> Array:
        new = replay_inputs(fit.design, fit.frame, fit.request.extras.offset, *inputs)
        eta = fit.design_estimates.times(new.matrix, new.offset)
        if new.rows.omitted:
            raise DataError("a term is missing there, as `cut` is beyond its breaks")
        return fit.link.mean(eta)

    def _refit(self, fold: int, parts: Parts, everything: Inputs, by_row: bool) -> None:
        model, held = self.model, self.folds == fold
        positions, y = data_positions(model), model.response
        try:
            kind, scope = require(model, HasCall, "cv_glm"), parts.scope(positions[~held])
            fit = require(
                kind.from_request(parts.request, scope, strict=False), HasIndependentRows, "cv_glm"
            )
            means = self._predicted(fit, everything)
            own = means[held] if by_row else self._predicted(fit, parts.inputs(positions[held]))
        except LmfitError as error:
            rows = model.frame.rows.name(held)
            raise type(error)(f"the fit without {rows} can't be tested: {error}") from error
        self.deficient += fit.rank < model.rank
        self.own[fold], self.overall[fold] = self.price(y[held], own), self.price(y, means)

    def run(self) -> None:
        """Find every fold's costs, each in the quickest way that gives what refitting would."""
        folds, request, frame = self._by_formula(), self.model.request, self.model.frame
        if not len(folds):
            return
        parts, by_row = Parts(request, frame), predicts_by_row(request, frame)
        everything = parts.inputs(data_positions(self.model))
        with counted_warnings("folds"), Progress("cv_glm", len(folds)) as progress:
            for fold in self._in_batches(folds, progress):
                self._refit(fold, parts, everything, by_row)
                progress.advance()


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
    model, caller = require(glmfit, HasIndependentRows, "cv_glm"), Caller(cv_glm)
    if not (cost is None or callable(cost)):
        raise LmfitError("`cost` takes a function; the number of folds is `K=`")
    _check_data(data, model)
    rows = model.frame.count
    count = _fold_count(K, rows)
    with current_stream() as stream:
        fold_of_row = without_replacement(stream, count * -(-rows // count), rows) % count
    folds = _Folds(model, fold_of_row, cost)
    folds.run()
    if folds.deficient:
        warn(f"the fit lost rank without {folds.deficient:,} of the {count:,} folds")
    shares = folds.sizes / rows
    estimate = shares @ folds.own
    correction = folds.price(model.response, model.mu) - shares @ folds.overall
    given = {"data": data, "glmfit": glmfit, "cost": cost, "K": K}
    delta = np.array([estimate, estimate + correction])
    return CrossValidation(echoed("cv.glm", given, caller), count, delta, folds.deficient)
