"""`Boot`: the bootstrap of a fit, as the car package does it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from lmfit_r.base.arguments import choose, several
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError, ModelError, warn
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA
from lmfit_r.base.progress import Progress
from lmfit_r.base.repeats import counted_warnings
from lmfit_r.core.abilities import HasCall, HasIndependentRows, require
from lmfit_r.core.least_squares_fit import LeastSquares
from lmfit_r.core.spelling import is_ours
from lmfit_r.design.request import Request
from lmfit_r.language.parse import parse_formula
from lmfit_r.language.scope import Scope
from lmfit_r.language.terms import update_formula
from lmfit_r.language.tree import Node, call
from lmfit_r.results.matrix_rows import matrix_rows
from lmfit_r.results.pandas_types import Table, UnlabelledTable, table
from lmfit_r.verbs.resampling.refits import Refits, data_positions
from lmfit_r.verbs.resampling.resamples import Resamples, counts_of, repeat_count
from lmfit_r.verbs.resampling.results import Bootstrap
from lmfit_r.verbs.resampling.statistic import ObservedStatistic

# What car shows as the call, whatever it was given.
_CAR_ARGUMENTS = {"data": "dd", "statistic": "boot.f", "R": "R", ".fn": "f", "parallel": "p_type"}
_CAR_ARGUMENTS |= {"ncpus": "ncores", "cl": "cl2"}
# The names under which a refit finds its resampled rows or responses.
_ROWS = ".rows.boot"
_RESPONSE = ".y.boot"
_LEVERAGE_MARGIN = 1e-10  # A leverage this near 1 counts as 1.


class ModelBootstrap(Bootstrap):
    """What `Boot` returns. Its statistics have names."""

    @property
    def t(self) -> Table:
        """The replicates, a row for each."""
        return table(
            Labelled(matrix_rows(self.R), self._names, self._values), None, UnlabelledTable
        )

    def _labels(self) -> list[str]:
        return self._names


class _CaseResampling:
    """Resamples of a fit's rows. As in car, transforms keep what they learnt from all the data."""

    def __init__(self, model: HasIndependentRows) -> None:
        self.model = model
        self.refits = Refits(model)

    def solve_batch(self, batch: Array, solve: bool) -> tuple[Array | None, Array, Array]:
        """Do what can be done for a whole batch of resamples at once.

        Returns:
            The coefficients, if `solve`; the resamples for which those can be trusted; and the
            resamples that lost a level, and so can't be fitted.
        """
        counts = counts_of(batch)
        lost = self.refits.lose_a_level(counts)
        if not solve:
            return None, np.zeros(len(batch), bool), lost
        values, safe = self.refits.coefficients(counts)
        return values, safe & ~lost, lost

    def _fit(self, request: Request, name: str, values: Array) -> Any:
        """The fit of a request that reads one more variable, which `update` will find too."""
        memory = self.model.frame.memory.copy()
        memory.inputs[name] = values
        memory.from_env.add(name)
        scope = Scope(None, {}, memory=memory)
        return require(self.model, HasCall, "Boot").from_request(request, scope, strict=False)

    def refit(self, rows: Array) -> Any:
        """The fit of one resample."""
        original = self.model.request
        subset = Node("name", _ROWS)
        request = replace(
            original,
            extras=replace(original.extras, subset=subset),
            arguments=original.arguments | {"subset": _ROWS},
            words=original.words | {"subset": subset},
        )
        return self._fit(request, _ROWS, data_positions(self.model)[rows] + 1.0)


class _ResidualResampling(_CaseResampling):
    """The fitted values plus resamples of the residuals, scaled to one variance and centred."""

    def __init__(self, model: HasIndependentRows) -> None:
        super().__init__(require(model, LeastSquares, 'Boot(method="residual")'))
        weights = np.ones(model.frame.count) if model.case_weights is None else model.case_weights
        margin = 1 - model.leverages()
        faults = {"a leverage of 1": margin < _LEVERAGE_MARGIN, "no weight": weights == 0}
        for what, wrong in faults.items():
            if wrong.any():
                raise ModelError(
                    f"with {what}, {model.frame.rows.name(wrong)} can give no residual; "
                    'leave such rows out, or use `method="case"`'
                )
        residuals = model.residuals_of("pearson") / np.sqrt(margin)
        self.residuals = residuals - residuals.mean()
        self.root_weights = np.sqrt(weights)

    def solve_batch(self, batch: Array, solve: bool) -> tuple[Array | None, Array, Array]:
        values = None
        if solve:
            weighted = self.residuals[batch] * self.root_weights
            values = self.refits.estimates(weighted @ self.refits.solver.basis.T)
        return values, np.full(len(batch), solve), np.zeros(len(batch), bool)

    def refit(self, rows: Array) -> Any:
        model = self.model
        y = np.full(len(model.frame.rows.source), NA)
        y[data_positions(model)] = model.mu + self.residuals[rows] / self.root_weights
        terms = update_formula(
            model.request.terms.formula,
            parse_formula(f"{_RESPONSE} ~ ."),
            model.request.terms.syntax,
        )
        return self._fit(model.request.with_terms(terms), _RESPONSE, y)


def _fill_replicates(
    scheme: _CaseResampling,
    batches: Iterator[Array],
    f: Callable[[Any], Any] | None,
    original: ObservedStatistic,
    values: Array,
) -> int:
    """Fill `values` with a row for each resample, and count those that lost a level or rank."""
    solve = f is None and scheme.refits.possible
    done = 0
    failed = 0
    with counted_warnings("resamples"), Progress("Boot", len(values)) as progress:
        for batch in batches:
            batch_values = values[done : done + len(batch)]
            done += len(batch)
            coefficients, safe, lost = scheme.solve_batch(batch, solve)
            if coefficients is not None:
                batch_values[safe] = coefficients[safe]
            failed += int(lost.sum())
            progress.advance((safe | lost).sum())
            for place in np.flatnonzero(~safe & ~lost):
                fit = scheme.refit(batch[place])
                if fit.rank == scheme.model.rank:
                    batch_values[place] = original.match(fit.coefficients if f is None else f(fit))
                else:
                    failed += 1
                progress.advance()
    return failed


def Boot(
    object: HasIndependentRows,
    f: Callable[[Any], Any] | None = None,
    labels: str | Sequence[str] | None = None,
    R: int = 999,
    method: str = "case",
) -> ModelBootstrap:
    """Bootstrap a fit. After `set_seed`, the resamples are those of R's car package.

    A resample that loses a factor's level, or the fit's rank, gives a row of NA and is counted.

    Args:
        object: A fit from `lm`, `aov` or `glm`.
        f: A function of a fit that returns a number or several. The default is the coefficients.
        labels: Names for those numbers.
        R: The number of resamples.
        method: "case" resamples rows, and "residual" a linear model's residuals.

    Returns:
        The replicates `t`, the original `t0` and the count `failed`, for `summary`, `confint`,
        `vcov`, `tidy`, `plot` and `boot_ci`.

    Example:
        >>> set_seed(5)
        >>> summary(Boot(lm("dist ~ speed", data("cars")), R=499))
        Number of bootstrap replications R = 499
                    original  bootBias  bootSE  bootMed
        (Intercept) -17.5791 -0.027177 5.72127 -17.5370
        speed         3.9324  0.013699 0.40309   3.9311
    """
    model = require(object, HasIndependentRows, "Boot")
    by_case = choose("method", method, ("case", "residual")) == "case"
    if not (f is None or callable(f)):
        raise LmfitError("`f` takes a function of a fit; the number of resamples is `R=`")
    if is_ours(f) and getattr(f, "__name__", "") == "coef":
        f = None
    observed = ObservedStatistic(model.coefficients if f is None else f(model))
    size = len(observed.values)
    names = several(labels) or observed.names or [f"V{at + 1}" for at in range(size)]
    if len(names) != size:
        raise LmfitError(f"there are {len(names)} `labels` for {size} statistics")
    count = repeat_count("R", R, size)
    scheme = _CaseResampling(model) if by_case else _ResidualResampling(model)
    if by_case and model.frame.rows.selected is not None:
        warn(
            "the rows of the fit's `subset` are resampled; R's car would take the data's first rows"
        )
    resamples, batches = Resamples.draw(count, [np.arange(model.frame.count)])
    values = np.full((count, size), NA)
    failed = _fill_replicates(scheme, batches, f, observed, values)
    if failed:
        warn(f"{failed:,} of {count:,} resamples lost a level or the fit's rank, and are NA")
    arguments = [(name, Node("name", text)) for name, text in _CAR_ARGUMENTS.items()]
    shown_call = call("boot::boot", arguments)
    return ModelBootstrap(observed.values, values, shown_call, resamples, names=names)
