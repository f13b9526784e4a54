"""The families of `glm`."""

from lmfit_r.base.errors import LmfitError, suggestion
from lmfit_r.language.parse import parse
from lmfit_r.solve.families import DISTRIBUTIONS, FAMILY_NAMES, LINKS, Family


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


_MAKERS = (gaussian, binomial, poisson, Gamma, inverse_gaussian, quasibinomial, quasipoisson)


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
    if name not in FAMILY_NAMES or node.tags not in ((), ("",), ("link",)):
        known = suggestion(name, FAMILY_NAMES) or f"; use one of {', '.join(FAMILY_NAMES)}"
        raise LmfitError(f"no family {given!r}{known}")
    return _family(name, str(node.args[0].value) if node.args else None)
