"""`durbinWatsonTest`: car's form of the Durbin-Watson test, with p-values by the bootstrap."""

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ArgumentError
from lmfit_r.base.numbers import format_numbers
from lmfit_r.core.abilities import require
from lmfit_r.core.least_squares_fit import LeastSquares
from lmfit_r.describe.random_numbers import rnorm
from lmfit_r.describe.random_samples import sample
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import Style
from lmfit_r.results.printable import Fields, Printed
from lmfit_r.results.printed_arrays import RowArray
from lmfit_r.verbs.diagnostics.requirements import check_imperfect, check_unweighted

_RELATIONS = {"two.sided": "!=", "positive": ">", "negative": "<"}


class DurbinWatsonTest(Printed, Fields):
    """For each lag: the residuals' autocorrelation `r`, the statistic `dw`, and its p-value `p`."""

    _fields = ("r", "dw", "p", "alternative")

    def __init__(self, r: Array, dw: Array, p: Array, alternative: str) -> None:
        self.r, self.dw, self.p = (RowArray.of(values, None) for values in (r, dw, p))
        self.alternative = alternative

    def _listing(self, style: Style) -> Listing:
        lags = [str(lag) for lag in range(1, len(self.r) + 1)]
        numbers = [format_numbers(x.tolist(), style.fewer(0)) for x in (self.r, self.dw, self.p)]
        headers = ["lag", "Autocorrelation", "D-W Statistic", "p-value"]
        parameter = "rho" if len(lags) == 1 else "rho[lag]"
        claim = f" Alternative hypothesis: {parameter} {_RELATIONS[self.alternative]} 0"
        return [Section((), Grid([""] * len(lags), headers, [lags, *numbers]), [claim])]


def _statistics(residuals: Array, lags: range) -> Array:
    """The statistic at each lag. If there are several rows of residuals, each gives a column."""
    changes = [((residuals[..., lag:] - residuals[..., :-lag]) ** 2).sum(axis=-1) for lag in lags]
    return np.array(changes) / (residuals**2).sum(axis=-1)


def _simulated_residuals(fit: LeastSquares, reps: int, method: str) -> Array:
    """A row of residuals for each refit to independent errors."""
    count = fit.n * reps
    if method == "normal":
        draws = rnorm(count)  # The statistic doesn't depend on the errors' scale.
    else:
        draws = sample(fit.raw_residuals, count, replace=True)
    errors = np.asarray(draws).reshape(reps, fit.n)
    orthonormal = fit.kept_matrix.dense() @ fit.solution.inverse
    return errors - errors @ orthonormal @ orthonormal.T


def durbinWatsonTest(
    model: LeastSquares,
    max_lag: int = 1,
    *,
    reps: int = 1000,
    method: str = "resample",
    alternative: str = "two.sided",
) -> DurbinWatsonTest:
    """Test whether the errors are correlated with those some rows before, by the bootstrap.

    It draws random numbers, as R does. For the first lag, `dwtest` gives an exact p-value.

    Args:
        model: A fit from `lm`, whose rows are in the order of time.
        max_lag: The last lag to test.
        reps: The number of refits.
        method: "resample" draws errors from the residuals, and "normal" from a normal distribution.
        alternative: "two.sided"; or, for one lag only, "positive" or "negative".

    Returns:
        A result with the fields `r`, `dw` and `p`, each with a value for every lag.

    Example:
        >>> set_seed(1)
        >>> durbinWatsonTest(lm("mpg ~ wt + hp", data("mtcars")))
         lag Autocorrelation D-W Statistic p-value
           1       0.2954091      1.362399   0.062
         Alternative hypothesis: rho != 0
    """
    fit = require(model, LeastSquares, "durbinWatsonTest")
    check_unweighted(fit, "the Durbin-Watson test")
    check_imperfect(fit)
    method = choose("method", method, ("resample", "normal"))
    alternative = choose("alternative", alternative, tuple(_RELATIONS))
    if not 1 <= max_lag < fit.n or reps < 1:
        raise ArgumentError(f"`max_lag` must be from 1 to {fit.n - 1}, and `reps` at least 1")
    limits.check(
        fit.n * reps, limits.GENERATED_VALUES, "the bootstrap needs too many draws; use `dwtest`"
    )
    if max_lag > 1:
        alternative = "two.sided"

    lags = range(1, max_lag + 1)
    residuals = fit.raw_residuals
    products = np.array([residuals[lag:] @ residuals[:-lag] for lag in lags])
    observed = _statistics(residuals, lags)
    simulated = _statistics(_simulated_residuals(fit, reps, method), lags)
    # A positive autocorrelation makes the statistic small.
    smaller = (simulated < observed[:, None]).sum(axis=1)
    larger = reps - smaller
    counts = {"positive": smaller, "negative": larger, "two.sided": 2 * np.minimum(smaller, larger)}
    correlations = products / (residuals @ residuals)
    return DurbinWatsonTest(correlations, observed, counts[alternative] / reps, alternative)
