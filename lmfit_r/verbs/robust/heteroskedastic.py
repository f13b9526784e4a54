"""`vcovHC` and `hccm`: White's sandwich, and its corrections."""

from typing import Any

import numpy as np

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import held_warnings, warn
from lmfit_r.core.abilities import HasSandwich, require
from lmfit_r.core.least_squares import LeastSquares
from lmfit_r.core.partitioned import InPartitions, summed
from lmfit_r.results.pandas_types import Table, square
from lmfit_r.solve.least_squares import root_of
from lmfit_r.solve.partial_roots import Part, combined, part_of

HC_TYPES = ("HC3", "const", "HC", "HC0", "HC1", "HC2", "HC4", "HC4m", "HC5")


def scores_of(model: HasSandwich) -> Array:
    """What multiplies each row of X in the estimating equations."""
    residuals = model.residuals_of("working")
    return residuals if model.working_weights is None else residuals * model.working_weights


def sandwich(model: HasSandwich, filling: Array) -> Array:
    """`(X'WX)^-1 F'F (X'WX)^-1`."""
    inverse = model.solution.inverse
    half = filling @ inverse @ inverse.T
    return half.T @ half


def _leverage_power(kind: str, hat: Array, mean: float, most: float) -> Array | float:
    """The power of `1 - hat` that divides each squared score."""
    relative = hat / mean
    if kind == "HC4":
        return np.minimum(4, relative)
    if kind == "HC4m":
        return np.minimum(1, relative) + np.minimum(1.5, relative)
    if kind == "HC5":
        return np.minimum(relative, max(4, 0.7 * most / mean)) / 2
    return 1 if kind == "HC2" else 2


def _squares(model: HasSandwich, kind: str, overall: float | None = None) -> Array | None:
    """Each row's corrected squared score, or None if some are undefined.

    `overall` is what "const" or "HC5" needs of all rows: their sum, or their greatest leverage.
    """
    squares = scores_of(model) ** 2
    if kind == "const":
        total = squares.sum() if overall is None else overall
        squares = np.full_like(squares, total / np.float64(model.df_residual))
    elif kind == "HC1":
        squares *= np.divide(model.n, model.df_residual)
    elif kind not in ("HC", "HC0"):
        hat = model.leverages()
        if hat.max() == 1:
            rows = model.frame.rows.name(hat == 1)
            warn(f'{kind} is undefined, since the leverage is 1 in {rows}; "HC1" still works')
            return None
        squares /= (1 - hat) ** _leverage_power(
            kind, hat, model.rank / model.n, overall or hat.max()
        )
    return squares if np.isfinite(squares).all() else None


def _root_in_partitions(model: InPartitions, kind: str) -> Array | None:
    overall = None
    if kind == "const":
        overall = model.reduced(lambda fit: np.sum(scores_of(fit) ** 2), summed, "Summing")
    elif kind == "HC5":
        overall = model.reduced(lambda fit: fit.leverages().max(), max, "Summing")

    def task(fit: HasSandwich) -> Part | list[str]:
        with held_warnings() as reasons:
            squares = _squares(fit, kind, overall)
        if squares is None:
            return reasons
        return part_of(fit.kept_matrix, np.zeros_like(squares), squares, fit.tol)

    def merge(parts: list[Any]) -> Part | list[str]:
        failures = [part for part in parts if isinstance(part, list)]
        return failures[0] if failures else combined(parts)

    result = model.reduced(task, merge, "Summing")
    if isinstance(result, Part):
        return result.whole()
    for reason in result:
        warn(reason)
    return None


@np.errstate(all="ignore")
def heteroskedastic(model: HasSandwich, kind: str) -> Array:
    """White's covariance, with MacKinnon and White's or Cribari-Neto's correction."""
    root = None
    if isinstance(model, InPartitions):
        root = _root_in_partitions(model, kind)
    elif (squares := _squares(model, kind)) is not None:
        root = root_of(model.kept_matrix, np.zeros_like(squares), squares, model.tol)
    if root is None:
        return np.full((model.rank, model.rank), np.nan)
    return sandwich(model, root[:, :-1])


def vcovHC(x: HasSandwich, type: str = "HC3") -> Table:
    """A covariance of the estimates that holds under heteroskedasticity.

    Args:
        x: A fit.
        type: "HC0" to "HC5", "HC4m" or "const".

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
    return square(
        model.estimates.kept_names, heteroskedastic(model, choose("type", type, HC_TYPES))
    )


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
    kind = choose("type", type, ("hc3", "hc0", "hc1", "hc2", "hc4"))
    fit.estimates.check_aliasing(singular_ok)
    return square(fit.estimates.kept_names, heteroskedastic(fit, kind.upper()))
