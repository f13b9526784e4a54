"""The families of `glm`."""

import re
from collections.abc import Callable
from numbers import Real

import numpy as np

from lmfit_r.base.arguments import choose
from lmfit_r.base.checked_calls import unchecked
from lmfit_r.base.errors import LmfitError, suggestion
from lmfit_r.base.numbers import format_number, nearest
from lmfit_r.language.deparse import deparse
from lmfit_r.language.parse import parse
from lmfit_r.language.tree import Node
from lmfit_r.solver.exponential_families import (
    DISTRIBUTIONS,
    FAMILY_NAMES,
    LINKS,
    VARIANCES,
    ExponentialFamily,
    Family,
    Link,
    negative_binomial_distribution,
)


def _link_for(family: str, distribution: ExponentialFamily, link: str | None) -> Link:
    """The link of a given name, or the distribution's default."""
    if link is None:
        return LINKS[distribution.links[0]]
    if not isinstance(link, str) or link not in LINKS:
        usual = ", ".join(distribution.links)
        raise LmfitError(f"no link {link!r}; the {family} family takes {usual}")
    return LINKS[link]


def _family(name: str, link: str | None = None) -> Family:
    distribution = DISTRIBUTIONS[name.removeprefix("quasi")]
    is_quasi = name.startswith("quasi")
    return Family(
        name,
        distribution,
        _link_for(name, distribution, link),
        fixed_dispersion=not (is_quasi or distribution.has_dispersion),
        has_likelihood=not is_quasi,
    )


def gaussian(link: str = "identity") -> Family:
    """The family for a normal response. With the identity link, `glm` then fits what `lm` does.

    Args:
        link: "identity", "log" or "inverse".

    Returns:
        The family, for `glm`.

    Example:
        >>> coef(glm("dist ~ speed", gaussian, data("cars")))
        (Intercept)       speed
         -17.579095    3.932409
    """
    return _family("gaussian", link)


def binomial(link: str = "logit") -> Family:
    """The family for a response that is yes or no, or a number of successes out of some trials.

    Args:
        link: "logit", "probit", "cloglog", "cauchit" or "log".

    Returns:
        The family, for `glm`.

    Example:
        >>> coef(glm("am ~ wt", binomial, data("mtcars")))
        (Intercept)          wt
           12.04037    -4.02397
    """
    return _family("binomial", link)


def poisson(link: str = "log") -> Family:
    """The family for counts whose variance equals their mean.

    Args:
        link: "log", "identity" or "sqrt".

    Returns:
        The family, for `glm`.

    Example:
        >>> coef(glm("breaks ~ wool", poisson, data("warpbreaks")))
        (Intercept)       woolB
          3.4351812  -0.2059884
    """
    return _family("poisson", link)


def Gamma(link: str = "inverse") -> Family:
    """The family for a positive response whose standard deviation is proportional to its mean.

    Args:
        link: "inverse", "identity" or "log".

    Returns:
        The family, for `glm`.

    Example:
        >>> coef(glm("dist ~ speed", Gamma, data("cars")))
         (Intercept)        speed
         0.061434926 -0.002131481
    """
    return _family("Gamma", link)


def inverse_gaussian(link: str = "1/mu^2") -> Family:
    """The inverse Gaussian family.

    Args:
        link: "1/mu^2", "inverse", "identity" or "log".

    Returns:
        The family, for `glm`.

    Example:
        >>> coef(glm("breaks ~ wool", inverse_gaussian, data("warpbreaks")))
         (Intercept)        woolB
        0.0010381007 0.0005292233
    """
    return _family("inverse.gaussian", link)


def quasibinomial(link: str = "logit") -> Family:
    """The family for proportions that vary more, or less, than a binomial model allows.

    It gives the estimates of `binomial`, and scales their standard errors by an estimated
    dispersion.

    Args:
        link: As for `binomial`.

    Returns:
        The family, for `glm`.

    Example:
        >>> coef(glm("am ~ wt", quasibinomial, data("mtcars")))
        (Intercept)          wt
           12.04037    -4.02397
    """
    return _family("quasibinomial", link)


def quasipoisson(link: str = "log") -> Family:
    """The family for counts that vary more, or less, than a Poisson model allows.

    It gives the estimates of `poisson`, and scales their standard errors by an estimated
    dispersion.

    Args:
        link: As for `poisson`.

    Returns:
        The family, for `glm`.

    Example:
        >>> coef(glm("breaks ~ wool", quasipoisson, data("warpbreaks")))
        (Intercept)       woolB
          3.4351812  -0.2059884
    """
    return _family("quasipoisson", link)


def quasi(link: str = "identity", variance: str = "constant") -> Family:
    """A family with only a link and a variance, whose dispersion is estimated.

    Args:
        link: Any link of the other families.
        variance: "constant", "mu(1-mu)", "mu", "mu^2" or "mu^3".

    Returns:
        The family, for `glm`.

    Example:
        >>> print(coef(glm("breaks ~ wool", quasi("log", "mu^2"), data("warpbreaks"))))
        (Intercept)       woolB
          3.4351812  -0.2059884
    """
    distribution = VARIANCES[choose("variance", str(variance).replace(" ", ""), VARIANCES)]
    return Family("quasi", distribution, LINKS[choose("link", link, LINKS)], has_likelihood=False)


def negative_binomial(theta: float, link: str = "log") -> Family:
    """The negative binomial family with a known shape. To estimate the shape, use `glm_nb`.

    Args:
        theta: The shape: a count with mean `mu` has the variance `mu + mu**2 / theta`.
        link: "log", "identity" or "sqrt".

    Returns:
        The family, for `glm`. As in R, `summary` still estimates a dispersion unless it is given
        `dispersion=1`.

    Example:
        >>> coef(glm("breaks ~ wool", negative_binomial(2), data("warpbreaks")))
        (Intercept)       woolB
          3.4351812  -0.2059884
    """
    if not isinstance(theta, Real) or not 0 < theta < np.inf:
        raise LmfitError(f"`theta` must be a positive number, not {theta!r}")
    distribution = negative_binomial_distribution(float(theta))
    name = f"Negative Binomial({format_number(nearest(float(theta), 4))})"
    functions = _link_for("negative binomial", distribution, link)
    return Family(name, distribution, functions, declares_dispersion=False)


_NEEDS_THETA = (
    "the negative binomial family needs its shape, as in `family=negative_binomial(2)`; "
    "to estimate the shape, fit with `glm_nb(formula, data)`"
)
_MAKERS = (quasi, gaussian, binomial, poisson, Gamma, inverse_gaussian, quasibinomial, quasipoisson)


def _family_from_call(maker: Callable[..., Family], call: Node) -> Family:
    """The family that R's text for a call makes. Nothing is evaluated: `log` is the word "log"."""
    positional, named = [], {}
    for tag, argument in zip(call.tags, call.args):
        value = argument.value if argument.kind in ("string", "number") else deparse(argument)
        if tag:
            named[tag] = value
        else:
            positional.append(value)
    try:
        return maker(*positional, **named)
    except TypeError as error:
        raise LmfitError(f"no family {deparse(call)!r}: {error}") from None


def as_family(given: object) -> Family:
    """A family given as a function, a call, a name, or R's text such as `binomial(probit)`."""
    if isinstance(given, Family):
        return given
    for maker in _MAKERS:
        if unchecked(given) is maker:
            return maker()
    if unchecked(given) is negative_binomial:
        raise LmfitError(_NEEDS_THETA)
    if not isinstance(given, str):
        raise LmfitError(f"`family` must be one of {', '.join(FAMILY_NAMES)}, not {given!r}")
    if re.fullmatch(r"neg(ative)?[._ ]?bin(omial)?(\(\))?|nb", given.strip(), re.IGNORECASE):
        raise LmfitError(_NEEDS_THETA)
    node = parse(given)
    name = str(node.value).replace("_", ".")
    if name == "quasi" and set(node.tags) <= {"", "link", "variance"}:
        return _family_from_call(quasi, node)
    if name == "negative.binomial" and set(node.tags) <= {"", "theta", "link"}:
        return _family_from_call(negative_binomial, node)
    if name not in FAMILY_NAMES or node.tags not in ((), ("",), ("link",)):
        known = suggestion(name, FAMILY_NAMES) or f"; use one of {', '.join(FAMILY_NAMES)}"
        raise LmfitError(f"no family {given!r}{known}")
    return _family(name, str(node.args[0].value) if node.args else None)
