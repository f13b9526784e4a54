"""The families of `glm`."""

from lmfit_r.base.arguments import choose
from lmfit_r.base.errors import LmfitError, suggestion
from lmfit_r.language.deparse import deparse
from lmfit_r.language.parse import parse
from lmfit_r.solve.families import DISTRIBUTIONS, FAMILY_NAMES, LINKS, VARIANCES, Family


def _family(name: str, link: str | None = None) -> Family:
    distribution = DISTRIBUTIONS[name.removeprefix("quasi")]
    usual = distribution.links
    if link is not None and (not isinstance(link, str) or link not in LINKS):
        raise LmfitError(f"no link {link!r}; the {name} family takes {', '.join(usual)}")
    return Family(name, distribution, LINKS[link or usual[0]])


def gaussian(link: str = "identity") -> Family:
    """The normal family. Links: identity, log, inverse."""
    return _family("gaussian", link)


def binomial(link: str = "logit") -> Family:
    """The binomial family. Links: logit, probit, cloglog, cauchit, log."""
    return _family("binomial", link)


def poisson(link: str = "log") -> Family:
    """The Poisson family. Links: log, identity, sqrt."""
    return _family("poisson", link)


def Gamma(link: str = "inverse") -> Family:
    """The gamma family. Links: inverse, identity, log."""
    return _family("Gamma", link)


def inverse_gaussian(link: str = "1/mu^2") -> Family:
    """The inverse Gaussian family. Links: 1/mu^2, inverse, identity, log."""
    return _family("inverse.gaussian", link)


def quasibinomial(link: str = "logit") -> Family:
    """The binomial family with an estimated dispersion."""
    return _family("quasibinomial", link)


def quasipoisson(link: str = "log") -> Family:
    """The Poisson family with an estimated dispersion."""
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
    return Family("quasi", distribution, LINKS[choose("link", link, LINKS)])


_MAKERS = (quasi, gaussian, binomial, poisson, Gamma, inverse_gaussian, quasibinomial, quasipoisson)


def as_family(given: object) -> Family:
    """A family given as a function, a call, a name, or R's text such as `binomial(probit)`."""
    if isinstance(given, Family):
        return given
    for maker in _MAKERS:
        if given is maker:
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
