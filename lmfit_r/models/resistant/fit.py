"""`rlm`: a linear model fitted by M-estimation, as the MASS package fits it."""

from collections.abc import Callable, Mapping
from typing import Any

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError
from lmfit_r.core.call import new_request
from lmfit_r.core.caller import Caller
from lmfit_r.listings.layout import Listing
from lmfit_r.listings.vectors import Style
from lmfit_r.models.resistant.model import ResistantModel
from lmfit_r.models.resistant.printing import RlmSummary, fit_listing
from lmfit_r.verbs.plots.standardized_residuals import plot_residuals


class Rlm(ResistantModel):
    """What `rlm` returns."""

    def summary(self, correlation: bool = False) -> RlmSummary:  # type: ignore[override]
        """The coefficient table, which as in R has no p-values."""
        return RlmSummary(self, correlation)

    plot = plot_residuals  # type: ignore[assignment]

    def _listing(self, style: Style) -> Listing:
        return fit_listing(self, style)


def rlm(
    formula: str,
    data: Any = None,
    weights: Any = None,
    *,
    psi: Callable[..., Array] | str | None = None,
    k: float | None = None,
    a: float | None = None,
    b: float | None = None,
    c: float | None = None,
    scale_est: str | None = None,
    k2: float | None = None,
    maxit: int | None = None,
    acc: float | None = None,
    method: str = "M",
    subset: Any = None,
    na_action: str | None = None,
    contrasts: Mapping[str, Any] | None = None,
    env: Mapping[str, Any] | None = None,
) -> Rlm:
    """Fit a linear model in which outlying responses count for less.

    Args:
        formula, data, weights, subset, na_action, contrasts, env: As in `lm`.
        psi: `psi_huber` (the default), `psi_hampel` or `psi_bisquare`.
        k, a, b, c: The constants of that function.
        scale_est: "MAD" (the default), or "Huber" for his proposal 2.
        k2: The constant of proposal 2. The default is 1.345.
        maxit: The most iterations. The default is 20.
        acc: The relative change in the residuals at which to stop. The default is 1e-4.
        method: Only "M" is available.

    Returns:
        The fit. Its field `w` has each row's weight.

    Example:
        >>> coef(rlm("stack.loss ~ .", data("stackloss")))
        (Intercept)    Air.Flow  Water.Temp  Acid.Conc.
        -41.0265311   0.8293739   0.9261082  -0.1278492
    """
    if method != "M":
        raise ModelError(
            'only `method="M"` is available. `psi=psi_bisquare` weights the rows as "MM" does, but '
            "starts from least squares, and so doesn't resist outlying predictors"
        )
    arguments = {
        "weights": weights,
        "psi": psi,
        "k": k,
        "a": a,
        "b": b,
        "c": c,
        "scale_est": scale_est,
        "k2": k2,
        "maxit": maxit,
        "acc": acc,
        "subset": subset,
        "na_action": na_action,
        "contrasts": contrasts,
        "env": env,
    }
    return Rlm.from_request(*new_request("rlm", formula, data, arguments, Caller(rlm)))
