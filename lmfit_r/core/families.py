"""The families of `glm`."""

from lmfit_r.base.arguments import choose
from lmfit_r.base.checked_calls import unchecked
from lmfit_r.base.errors import LmfitError, suggestion
from lmfit_r.language.deparse import deparse
from lmfit_r.language.parse import parse
from lmfit_r.solve.families import DISTRIBUTIONS, FAMILY_NAMES, LINKS, VARIANCES, Family


def _family(name: str, link: str | None = None) -> Family:
    distribution = DISTRIBUTIONS[name.removeprefix("quasi")]
    usual = distribution.links
    if link is not None and (not isinstance(link, str) or link not in LINKS):
        raise LmfitError(f"no link {link!r}; the {name} family takes {', '.join(usual)}")
    is_quasi = name.startswith("quasi")
    return Family(
        name,
        distribution,
        LINKS[link or usual[0]],
        fixed_dispersion=not (is_quasi or distribution.has_dispersion),
        has_likelihood=not is_quasi,
    )


def gaussian(link: str = "identity") -> Family:
    """The normal family.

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
    """The binomial family.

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
    """The Poisson family.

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
    """The gamma family.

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
    """The binomial family with an estimated dispersion.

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
    """The Poisson family with an estimated dispersion.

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


_MAKERS = (quasi, gaussian, binomial, poisson, Gamma, inverse_gaussian, quasibinomial, quasipoisson)


def as_family(given: object) -> Family:
    """A family given as a function, a call, a name, or R's text such as `binomial(probit)`."""
    if isinstance(given, Family):
        return given
    for maker in _MAKERS:
        if unchecked(given) is maker:
            return maker()
    if not isinstance(given, str):
        raise LmfitError(f"`family` must be one of {', '.join(FAMILY_NAMES)}, not {given!r}")
    node = parse(given)
    name = str(node.value).replace("_", ".")
    if name == "quasi" and set(node.tags) <= {"", "link", "variance"}:
        texts = [str(arg.value) if arg.kind == "string" else deparse(arg) for arg in node.args]
        named = {tag: own for tag, own in zip(node.tags, texts) if tag}
        return quasi(*(own for tag, own in zip(node.tags, texts) if not tag), **named)
    if name not in FAMILY_NAMES or node.tags not in ((), ("",), ("link",)):
        known = suggestion(name, FAMILY_NAMES) or f"; use one of {', '.join(FAMILY_NAMES)}"
        raise LmfitError(f"no family {given!r}{known}")
    return _family(name, str(node.args[0].value) if node.args else None)
