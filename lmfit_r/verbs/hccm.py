"""`hccm`: the car package's name for White's covariance."""

from lmfit_r.base.arguments import choose
from lmfit_r.base.errors import ModelError
from lmfit_r.core.abilities import able
from lmfit_r.core.least_squares import LeastSquares
from lmfit_r.results.pandas_types import Table, square
from lmfit_r.verbs.robust.covariances import heteroskedastic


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
    fit = able(model, LeastSquares, "hccm")
    kind = choose("type", type, ("hc3", "hc0", "hc1", "hc2", "hc4"))
    if not singular_ok and fit.rank < len(fit.design.names):
        raise ModelError("there are aliased coefficients in the model; `alias(fit)` shows them")
    return square(fit.estimates.kept_names, heteroskedastic(fit, kind.upper()))
