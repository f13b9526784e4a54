"""R's d, p and q functions, made from one table. Formulas and the public functions share them."""

from collections.abc import Callable
from functools import partial, reduce
from inspect import Parameter, Signature
from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import warn
from lmfit_r.language.functions.draws import gamma_scale
from lmfit_r.probability import continuous, discrete, noncentral
from lmfit_r.probability.distribution import Distribution
from lmfit_r.probability.elementwise import recycled_to, replace_where
from lmfit_r.values.operators import flat_numbers
from lmfit_r.values.vectors import Matrix, Value, flag

_REQUIRED = Parameter.empty

# R's name for each family, and its parameters in R's order with their defaults.
_FAMILIES: dict[str, tuple[Distribution, dict[str, Any]]] = {
    "norm": (continuous.NORMAL, {"mean": 0, "sd": 1}),
    "lnorm": (continuous.LOG_NORMAL, {"meanlog": 0, "sdlog": 1}),
    "logis": (continuous.LOGISTIC, {"location": 0, "scale": 1}),
    "unif": (continuous.UNIFORM, {"min": 0, "max": 1}),
    "exp": (continuous.EXPONENTIAL, {"rate": 1}),
    "gamma": (continuous.GAMMA, {"shape": _REQUIRED, "rate": None, "scale": None}),
    "beta": (continuous.BETA, {"shape1": _REQUIRED, "shape2": _REQUIRED, "ncp": None}),
    "t": (continuous.STUDENT, {"df": _REQUIRED, "ncp": None}),
    "chisq": (continuous.CHI_SQUARED, {"df": _REQUIRED, "ncp": None}),
    "f": (continuous.FISHER, {"df1": _REQUIRED, "df2": _REQUIRED, "ncp": None}),
    "tukey": (continuous.TUKEY, {"nmeans": _REQUIRED, "df": _REQUIRED, "nranges": 1}),
    "binom": (discrete.BINOMIAL, {"size": _REQUIRED, "prob": _REQUIRED}),
    "pois": (discrete.POISSON, {"lambda_": _REQUIRED}),
    "hyper": (discrete.HYPERGEOMETRIC, {"m": _REQUIRED, "n": _REQUIRED, "k": _REQUIRED}),
}
_NONCENTRAL = {
    "beta": noncentral.NONCENTRAL_BETA,
    "t": noncentral.NONCENTRAL_T,
    "chisq": noncentral.NONCENTRAL_CHI_SQUARED,
    "f": noncentral.NONCENTRAL_F,
}
# For each prefix, the name of the first argument, and the flags that come last.
_FIRST_ARGUMENT = {"d": "x", "p": "q", "q": "p"}
_FLAGS = {
    "d": {"log": False},
    "p": {"lower_tail": True, "log_p": False},
    "q": {"lower_tail": True, "log_p": False},
}


def _distribution_and_parameters(
    family: str, given: dict[str, Value]
) -> tuple[Distribution, list[Array]]:
    """The distribution that the given arguments pick, and its parameters in order."""
    distribution, defaults = _FAMILIES[family]
    if family == "gamma":
        scale = gamma_scale(given.get("rate"), given.get("scale"))
        return distribution, [flat_numbers(given["shape"]), scale]
    parameters = [
        flat_numbers(given[name]) if name in given else np.array([default], float)
        for name, default in defaults.items()
        if name != "ncp"
    ]
    if "ncp" not in given:
        return distribution, parameters
    ncp = flat_numbers(given["ncp"])
    # R's two algorithms differ at 0 degrees of freedom, and any `ncp`, even 0, picks the second.
    has_no_df = family == "chisq" and (parameters[0] == 0).any()
    if len(ncp) == 1 and ncp[0] == 0 and not has_no_df:
        return distribution, parameters
    return _NONCENTRAL[family], [*parameters, ncp]


def _method(
    distribution: Distribution, prefix: str, given: dict[str, Value]
) -> Callable[..., Array]:
    """The d, p or q function, with its flags set."""
    flags = {name: flag(given.get(name, usual), name) for name, usual in _FLAGS[prefix].items()}
    if prefix == "d":
        return partial(distribution.density, log=flags["log"])
    method = distribution.probability if prefix == "p" else distribution.quantile
    return partial(method, lower=flags["lower_tail"], log=flags["log_p"])


@np.errstate(all="ignore")
def _evaluate(name: str, **given: Value) -> Value:
    """R's function `name`: arguments recycle, an NA gives NA, and what is undefined gives NaN."""
    prefix, family = name[0], name[1:]
    points = given[_FIRST_ARGUMENT[prefix]]
    distribution, parameters = _distribution_and_parameters(family, given)
    x = flat_numbers(points)
    lengths = [len(x), *map(len, parameters)]
    n = 0 if 0 in lengths else max(lengths)
    if len(x) != n:
        x = np.full(n, recycled_to(x, n))
    parameters = [recycled_to(values, n) for values in parameters]

    missing = reduce(np.logical_or, map(np.isnan, parameters), np.isnan(x))
    valid = distribution.valid(*parameters)
    if name == "dunif":  # R gives a single point a distribution function, but no density.
        valid = valid & (parameters[0] < parameters[1])
    result = np.where(np.isnan(x), x, np.nan)
    method = _method(distribution, prefix, given)
    result = replace_where(result, valid & ~missing, method, x, *parameters)

    if np.count_nonzero(np.isnan(result)) > np.count_nonzero(missing):
        warn(f"NaNs produced: `{name}()` is undefined for some values, which count as missing")
    if prefix == "d" and distribution.discrete and (np.abs(x - np.rint(x)) > 1e-7).any():
        warn(f"`{name}()` is 0 at values of `x` that are not whole numbers")
    if isinstance(points, Matrix) and points.values.size == n:
        return Matrix(result.reshape(points.values.shape, order="F"), points.names)
    return result


def _function(prefix: str, family: str) -> Callable[..., Value]:
    """One function of formulas, with the signature from which R's arguments are matched."""
    function: Any = partial(_evaluate, prefix + family)
    defaults = {_FIRST_ARGUMENT[prefix]: _REQUIRED, **_FAMILIES[family][1], **_FLAGS[prefix]}
    function.__signature__ = Signature(
        [Parameter(name, Parameter.KEYWORD_ONLY, default=value) for name, value in defaults.items()]
    )
    return function  # type: ignore[no-any-return]


TABLE = {
    prefix + family: _function(prefix, family)
    for family in _FAMILIES
    for prefix in "dpq"
    if prefix + family != "dtukey"
}
