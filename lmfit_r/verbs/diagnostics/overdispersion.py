"""`dispersiontest`: Cameron and Trivedi's test of a Poisson model's variance."""

from collections.abc import Callable

import numpy as np
from scipy import special

from lmfit_r.base.arguments import float_array, single_number
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ArgumentError
from lmfit_r.classical.alternatives import p_value_from_tails, side_of
from lmfit_r.core.abilities import require, unavailable
from lmfit_r.core.caller import Caller
from lmfit_r.core.generalized_linear import GeneralizedLinear
from lmfit_r.language.deparse import deparse
from lmfit_r.results.htest import HTest
from lmfit_r.verbs.diagnostics.requirements import check_unweighted

_TITLES = {
    "greater": "Overdispersion test",
    "less": "Underdispersion test",
    "two.sided": "Dispersion test",
}


def _excess_shape(trafo: float | Callable[[Array], Array] | None, means: Array) -> Array:
    """What multiplies alpha in each row's variance, as a share of the row's mean."""
    if trafo is None:
        return np.ones_like(means)
    if not callable(trafo):
        return means ** (single_number(trafo, "trafo") - 1)
    values = float_array(trafo(means.copy()), "trafo")
    if values.shape not in ((), means.shape) or not np.isfinite(values).all():
        raise ArgumentError("`trafo` must give a finite number for each fitted mean")
    return values / means


def dispersiontest(
    object: GeneralizedLinear,
    trafo: float | Callable[[Array], Array] | None = None,
    alternative: str = "greater",
) -> HTest:
    """A test of whether counts vary more than a Poisson model allows, as in the AER package.

    Args:
        object: An unweighted Poisson fit from `glm`.
        trafo: By default the variance is `dispersion * mu`. With a power or a function it is
            `mu + alpha * trafo(mu)`, so 2 gives the variance of a negative binomial.
        alternative: "greater", "two.sided" or "less".

    Returns:
        An `HTest`, which prints as in R. Its fields include `statistic` and `p_value`.

    Example:
        >>> fit = glm("Days ~ Eth + Sex", poisson, data("quine"))
        >>> round(dispersiontest(fit).estimate, 2)
        14.49
    """
    model = require(object, GeneralizedLinear, "dispersiontest")
    if model.family.family != "poisson":
        raise unavailable(model, "dispersiontest", "the Poisson family")
    check_unweighted(model, "the dispersion test")
    side = side_of(alternative)

    # Each row's excess has a mean of zero if its variance is its mean. The test regresses it,
    # through the origin, on the shape that it has under the alternative.
    counts = model.response
    means = model.mu
    excess = ((counts - means) ** 2 - counts) / means
    shape = _excess_shape(trafo, means)
    alpha = shape @ excess / (shape @ shape)
    residuals = excess - alpha * shape
    std_error = np.sqrt(residuals @ residuals / (len(counts) - 1) / (shape @ shape))
    z = alpha / std_error

    if trafo is None:
        estimate, null_value = {"dispersion": 1 + alpha}, {"dispersion": 1}
    else:
        estimate, null_value = {"alpha": alpha}, {"alpha": 0}
    return HTest(
        _TITLES[side],
        deparse(Caller(dispersiontest).words("object", object, "<fit>")),
        {"z": z},
        p_value_from_tails(side, special.ndtr(z), special.ndtr(-z)),
        alternative=side,
        estimate=estimate,
        null_value=null_value,
    )
