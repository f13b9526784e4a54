"""`loess`: local polynomial regression."""

from collections.abc import Mapping, Sequence
from typing import Any

from lmfit_r.core.abilities import unavailable
from lmfit_r.core.call import new_request
from lmfit_r.core.caller import Caller
from lmfit_r.listings.layout import Listing
from lmfit_r.listings.vectors import Style
from lmfit_r.models.local.model import LocalRegression
from lmfit_r.models.local.printing import LoessSummary, compare_smooths, fit_listing
from lmfit_r.results.anova_table import AnovaTable


class Loess(LocalRegression):
    """What `loess` returns."""

    def summary(self) -> LoessSummary:  # type: ignore[override]
        """The fit's statistics and settings."""
        return LoessSummary(self)

    def anova(self, *others: Any, test: None = None, dispersion: None = None) -> AnovaTable:  # type: ignore[override]
        """Approximate F tests between smooths of the same rows."""
        if test or dispersion or not others or not all(isinstance(fit, Loess) for fit in others):
            raise unavailable(self, "anova", "other loess fits to compare, and no `test`")
        return compare_smooths([self, *others])

    def _listing(self, style: Style) -> Listing:
        return fit_listing(self, style)


def loess(
    formula: str,
    data: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: str | None = None,
    *,
    span: float | None = None,
    degree: int | None = None,
    parametric: str | Sequence[str] | None = None,
    drop_square: str | Sequence[str] | None = None,
    normalize: bool | None = None,
    family: str | None = None,
    surface: str | None = None,
    trace_hat: str | None = None,
    env: Mapping[str, Any] | None = None,
) -> Loess:
    """Smooth a response over one to four numeric predictors. It needs the `loess` extra.

    Args:
        formula, data, weights, subset, na_action, env: As in `lm`.
        span: The share of the rows in each neighbourhood, at most 1. The default is 0.75.
        degree: The degree of the local polynomials: 0, 1, or the default 2.
        parametric: The names of predictors to fit globally instead of locally.
        drop_square: The names of predictors that get no squared term.
        normalize: Whether to put several predictors on a common scale, as is the default.
        family: "gaussian", or "symmetric", which resists outliers.
        surface: "interpolate", or "direct", which can predict outside the data.
        trace_hat: "exact", or "approximate", which makes the statistics of a large fit quick.

    Returns:
        The fit.

    Example:
        >>> predict(loess("dist ~ speed", data("cars")), {"speed": [10, 20]})
               1        2
        21.86532 56.46132
    """
    arguments = {
        "weights": weights,
        "subset": subset,
        "na_action": na_action,
        "span": span,
        "degree": degree,
        "parametric": parametric,
        "drop_square": drop_square,
        "normalize": normalize,
        "family": family,
        "surface": surface,
        "trace_hat": trace_hat,
        "env": env,
    }
    return Loess.from_request(*new_request("loess", formula, data, arguments, Caller(loess)))
