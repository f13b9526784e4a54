"""`vcovHC` and `hccm`: White's sandwich, and its corrections."""

from typing import Any

import numpy as np

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import held_warnings, warn
from lmfit_r.core.abilities import HasSandwich, require
from lmfit_r.core.least_squares_fit import LeastSquares
from lmfit_r.core.partitioned import InPartitions, add_results
from lmfit_r.results.pandas_types import Table, square
from lmfit_r.solver.least_squares import root_of
from lmfit_r.solver.partial_roots import Part, combine_roots, part_of

HC_TYPES = ("HC3", "const", "HC", "HC0", "HC1", "HC2", "HC4", "HC4m", "HC5")
HCCM_TYPES = ("hc3", "hc0", "hc1", "hc2", "hc4")  # Those that the car package has.


def scores_of(model: HasSandwich) -> Array:
    """What multiplies each row of X in the estimating equations."""
    residuals = model.residuals_of("working")
    return residuals if model.working_weights is None else residuals * model.working_weights


def orthonormal_columns(model: HasSandwich) -> Array:
    """The fit's columns, in the basis that makes them orthonormal under its weights."""
    basis = np.empty((model.frame.count, model.rank))
    for rows, block in model.kept_matrix.products(model.solution.inverse):
        basis[rows] = block
    return basis


def sandwich(model: HasSandwich, meat_root: Array) -> Array:
    """The covariance `bread @ meat @ bread`, where the meat is `meat_root.T @ meat_root`.

    The bread is the inverse of X'WX.
    """
    inverse = model.solution.inverse
    half = meat_root @ inverse @ inverse.T
    return half.T @ half


def _leverage_power(kind: str, hat: Array, mean_hat: float, largest_hat: float) -> Array | float:
    """The power of `1 - hat` that divides each squared score.

    HC2 and HC3 are MacKinnon and White's corrections, and the others Cribari-Neto's.
    """
    if kind == "HC2":
        return 1
    if kind == "HC3":
        return 2
    relative = hat / mean_hat
    if kind == "HC4":
        return np.minimum(4, relative)
    if kind == "HC4m":
        return np.minimum(1, relative) + np.minimum(1.5, relative)
    return np.minimum(relative, max(4, 0.7 * largest_hat / mean_hat)) / 2


def _row_variances(model: HasSandwich, kind: str, overall: float | None = None) -> Array | None:
    """The estimate of each row's variance: its squared score, corrected. None if any is undefined.

    For one partition of a larger fit, `overall` is what must come from all the rows: the sum of
    the squared scores for "const", and the largest leverage for "HC5".
    """
    variances = scores_of(model) ** 2
    if kind == "const":
        total = variances.sum() if overall is None else overall
        variances = np.full_like(variances, total / np.float64(model.df_residual))
    elif kind == "HC1":
        variances *= np.divide(model.n, model.df_residual)
    elif kind not in ("HC", "HC0"):
        hat = model.leverages()
        if hat.max() == 1:
            rows = model.frame.rows.name(hat == 1)
            warn(f'{kind} is undefined, since the leverage is 1 in {rows}; "HC1" still works')
            return None
        power = _leverage_power(kind, hat, model.rank / model.n, overall or hat.max())
        variances /= (1 - hat) ** power
    return variances if np.isfinite(variances).all() else None


def _meat_root(model: HasSandwich, kind: str) -> Array | None:
    """The triangle of X weighted by the rows' variances, or None if those are undefined."""
    variances = _row_variances(model, kind)
    if variances is None:
        return None
    no_response = np.zeros_like(variances)
    return root_of(model.kept_matrix, no_response, variances, model.tol)[:, :-1]


def _meat_root_in_partitions(model: InPartitions, kind: str) -> Array | None:
    """The same for a fit in partitions. One that fails sends its warnings back to be given."""
    overall = None
    if kind == "const":
        overall = model.reduced(lambda fit: np.sum(scores_of(fit) ** 2), add_results, "Summing")
    elif kind == "HC5":
        overall = model.reduced(lambda fit: fit.leverages().max(), max, "Summing")

    def reduce_partition(fit: HasSandwich) -> Part | list[str]:
        with held_warnings() as reasons:
            variances = _row_variances(fit, kind, overall)
        if variances is None:
            return reasons
        return part_of(fit.kept_matrix, np.zeros_like(variances), variances, fit.tol)

    def merge(parts: list[Any]) -> Part | list[str]:
        failures = [part for part in parts if isinstance(part, list)]
        return failures[0] if failures else combine_roots(parts)

    result = model.reduced(reduce_partition, merge, "Summing")
    if isinstance(result, Part):
        return result.whole()[:, :-1]
    for reason in result:
        warn(reason)
    return None


@np.errstate(all="ignore")
def white_covariance(model: HasSandwich, kind: str) -> Array:
    """White's covariance, of one of the `HC_TYPES`. It is NaN where that type is undefined."""
    if isinstance(model, InPartitions):
        root = _meat_root_in_partitions(model, kind)
    else:
        root = _meat_root(model, kind)
    if root is None:
        return np.full((model.rank, model.rank), np.nan)
    return sandwich(model, root)


def vcovHC(x: HasSandwich, type: str = "HC3") -> Table:
    """Robust (sandwich) covariances of the estimates, for errors whose variance is not constant.

    To use them, give this function, or its result, as the `vcov` of `summary`, `confint` or
    `coeftest`.

    Args:
        x: A fit.
        type: "HC0" to "HC5", "HC4m" or "const". The default, "HC3", suits small samples. For a
            linear model, "HC1" is what Stata calls robust.

    Returns:
        A square table.

    Example:
        >>> fit = lm("dist ~ speed", data("cars"))
        >>> vcovHC(fit)
                    (Intercept)      speed
        (Intercept)   35.186291 -2.3898767
        speed         -2.389877  0.1827881
    """
    model = require(x, HasSandwich, "vcovHC")
    covariance = white_covariance(model, choose("type", type, HC_TYPES))
    return square(model.estimates.kept_names, covariance)


def hccm(model: LeastSquares, type: str = "hc3", singular_ok: bool = True) -> Table:
    """A covariance of the estimates that holds when the variance is not constant.

    Args:
        model: A fit from `lm` or `aov`.
        type: "hc3", "hc0", "hc1", "hc2" or "hc4", as in `vcovHC`.
        singular_ok: Leave aliased coefficients out. If False, they are an error.

    Returns:
        A square table.

    Example:
        >>> hccm(lm("mpg ~ wt + hp", data("mtcars")))
                     (Intercept)           wt            hp
        (Intercept)  4.972032137 -1.373607639 -1.786095e-03
        wt          -1.373607639  0.590621531 -3.578313e-03
        hp          -0.001786095 -0.003578313  8.808081e-05
    """
    fit = require(model, LeastSquares, "hccm")
    kind = choose("type", type, HCCM_TYPES)
    fit.estimates.check_aliasing(singular_ok)
    return square(fit.estimates.kept_names, white_covariance(fit, kind.upper()))
