"""R's d, p and q functions, made from one table. Formulas and the public functions share them."""

from collections.abc import Callable, Mapping
from functools import lru_cache, partial, reduce
from inspect import Parameter, Signature
from math import isnan
from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import warn
from lmfit_r.language.functions.draws import gamma_scale, negative_binomial_chances
from lmfit_r.probability import continuous, discrete, noncentral
from lmfit_r.probability.distribution import Distribution
from lmfit_r.probability.elementwise import any_true, recycled_to, replace_where
from lmfit_r.values.operators import flat_numbers
from lmfit_r.values.vectors import Matrix, Value, flag

_REQUIRED = Parameter.empty

# R's name for each family, and its parameters in R's order with their defaults.
_FAMILIES: dict[str, tuple[Distribution, dict[str, Any]]] = {
    "norm": (continuous.NORMAL, {"mean": 0, "sd": 1}),
    "lnorm": (continuous.LOG_NORMAL, {"meanlog": 0, "sdlog": 1}),
    "logis": (continuous.LOGISTIC, {"location": 0, "scale": 1}),
    "cauchy": (continuous.CAUCHY, {"location": 0, "scale": 1}),
    "weibull": (continuous.WEIBULL, {"shape": _REQUIRED, "scale": 1}),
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
    "geom": (discrete.NEGATIVE_BINOMIAL, {"prob": _REQUIRED}),
    "nbinom": (discrete.NEGATIVE_BINOMIAL, {"size": _REQUIRED, "prob": None, "mu": None}),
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
    family: str, numbers: dict[str, Array]
) -> tuple[Distribution, list[Array]]:
    """The distribution that some arguments pick, and its parameters in order."""
    distribution, names = _FAMILIES[family]
    if family == "gamma":
        scale = gamma_scale(numbers.get("rate"), numbers.get("scale"))
        return distribution, [numbers["shape"], scale]
    if family in ("geom", "nbinom"):
        size = numbers.get("size", np.float64(1))
        return distribution, negative_binomial_chances(size, numbers.get("prob"), numbers.get("mu"))
    parameters = [numbers[name] for name in names if name != "ncp"]
    if "ncp" not in numbers:
        return distribution, parameters
    ncp = numbers["ncp"]
    # R's two algorithms differ at 0 degrees of freedom, and any `ncp`, even 0, picks the second.
    has_no_df = family == "chisq" and any_true(numbers["df"] == 0)
    if ncp.size == 1 and ncp == 0 and not has_no_df:
        return distribution, parameters
    return _NONCENTRAL[family], [*parameters, ncp]


def _where_defined(
    name: str,
    distribution: Distribution,
    flags: Mapping[str, Any],
    result: Array,
    present: Array | bool,
    *arguments: Array,
) -> Array:
    """`result`, with the function's value wherever its arguments are present and valid."""
    parameters = arguments[1:]
    valid = distribution.valid(*parameters)
    if name == "dunif":  # R gives a single point a distribution function, but no density.
        valid = valid & (parameters[0] < parameters[1])
    if name[0] == "d":
        method = partial(distribution.density, log=flags["log"])
    else:
        tail_method = distribution.probability if name[0] == "p" else distribution.quantile
        method = partial(tail_method, lower=flags["lower_tail"], log=flags["log_p"])
    if present is not True:
        valid = valid & present
    return replace_where(result, valid, method, *arguments)


def _has_fractional_counts(name: str, distribution: Distribution, x: Array) -> bool:
    return name[0] == "d" and distribution.discrete and any_true(abs(x - np.rint(x)) > 1e-7)


@np.errstate(all="ignore")
def _evaluate(name: str, **given: Value) -> Value:
    """R's function `name`: arguments recycle, an NA gives NA, and what is undefined gives NaN."""
    prefix, family = name[0], name[1:]
    flags = {key: flag(given.pop(key, usual), key) for key, usual in _FLAGS[prefix].items()}
    numbers = {key: flat_numbers(value) for key, value in given.items()}
    for key, default in _FAMILIES[family][1].items():
        if key not in numbers and default is not None:
            numbers[key] = np.array([default], float)
    distribution, parameters = _distribution_and_parameters(family, numbers)
    parameters = [np.atleast_1d(values) for values in parameters]
    x = numbers[_FIRST_ARGUMENT[prefix]]
    lengths = [len(x), *map(len, parameters)]
    n = 0 if 0 in lengths else max(lengths)
    if len(x) != n:
        x = np.full(n, recycled_to(x, n))
    parameters = [recycled_to(values, n) for values in parameters]

    missing = reduce(np.logical_or, map(np.isnan, parameters), np.isnan(x))
    undefined = np.where(np.isnan(x), x, np.nan)  # An NA stays an NA.
    result = np.atleast_1d(
        _where_defined(name, distribution, flags, undefined, ~missing, x, *parameters)
    )

    if np.count_nonzero(np.isnan(result)) > np.count_nonzero(missing):
        warn(f"NaNs produced: `{name}()` is undefined for some values, which count as missing")
    if _has_fractional_counts(name, distribution, x):
        warn(f"`{name}()` is 0 at values of `x` that are not whole numbers")
    points = given[_FIRST_ARGUMENT[prefix]]
    if isinstance(points, Matrix) and points.values.size == n:
        return Matrix(result.reshape(points.values.shape, order="F"), points.names)
    return result


@lru_cache(maxsize=256)
@np.errstate(all="ignore")
def value_at_point(name: str, **arguments: float | None) -> float | None:
    """R's function `name` when all its arguments are given, as single numbers or flags.

    It is None if anything is missing or calls for a warning. A loop often asks for the same
    quantile every time round, and so the latest answers are kept.
    """
    prefix, family = name[0], name[1:]
    defaults = _FAMILIES[family][1]
    numbers: dict[str, Any] = {}
    for key in (_FIRST_ARGUMENT[prefix], *defaults):
        number = arguments[key]
        if number is None and defaults.get(key, _REQUIRED) is None:
            continue
        if number is None or isnan(number):
            return None
        numbers[key] = np.float64(number)
    distribution, parameters = _distribution_and_parameters(family, numbers)
    x = numbers[_FIRST_ARGUMENT[prefix]]
    result = _where_defined(name, distribution, arguments, x * np.nan, True, x, *parameters)
    value = result.item() if isinstance(result, np.ndarray) else float(result)
    if isnan(value) or _has_fractional_counts(name, distribution, x):
        return None
    return value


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
