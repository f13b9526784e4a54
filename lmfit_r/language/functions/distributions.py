"""R's d, p and q functions, made from one table. Formulas and the public functions share them."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from inspect import Parameter, Signature
from math import isnan
from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import warn
from lmfit_r.language.functions.draws import Argument, gamma_scale, negative_binomial_chances
from lmfit_r.probability import continuous, discrete, noncentral
from lmfit_r.probability.distribution import Distribution
from lmfit_r.probability.elementwise import all_true, any_true, recycled_to, replace_where, where
from lmfit_r.values.operators import flat_numbers
from lmfit_r.values.vectors import Matrix, Value, flag

_REQUIRED = Parameter.empty
_NUMBER = (int, float)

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


def _distribution_and_parameters(family: str, given: list[Any]) -> tuple[Distribution, list[Array]]:
    """The distribution that R's parameters pick, and its own parameters. Absent ones are None."""
    distribution = _FAMILIES[family][0]
    if family == "gamma":
        shape, rate, scale = given
        return distribution, [shape, gamma_scale(rate, scale)]
    if family == "geom":
        return distribution, negative_binomial_chances(np.float64(1), given[0], None)
    if family == "nbinom":
        return distribution, negative_binomial_chances(*given)
    if family not in _NONCENTRAL:
        return distribution, given
    parameters, ncp = given[:-1], given[-1]
    if ncp is None:
        return distribution, parameters
    # R's two algorithms differ at 0 degrees of freedom, and any `ncp`, even 0, picks the second.
    has_no_df = family == "chisq" and any_true(parameters[0] == 0)
    if ncp.size == 1 and ncp == 0 and not has_no_df:
        return distribution, parameters
    return _NONCENTRAL[family], given


def _is_missing(x: Array, parameters: list[Array]) -> Array:
    """Where any argument is NaN, which is the only number that differs from itself."""
    missing = np.False_
    for values in parameters:
        missing = missing | (values != values)
    return missing | (x != x)


def _where_defined(
    name: str, distribution: Distribution, x: Array, parameters: list[Array], flags: Sequence[Any]
) -> Array:
    """The function's value wherever its arguments are present and valid, and elsewhere NaN."""
    method: Callable[..., Array]
    if name[0] == "d":
        method, switches = distribution.density, {"log": flags[0]}
    else:
        method = distribution.probability if name[0] == "p" else distribution.quantile
        switches = {"lower": flags[0], "log": flags[1]}
    valid = distribution.valid(*parameters)
    if name == "dunif":  # R gives a single point a distribution function, but no density.
        valid = valid & (parameters[0] < parameters[1])
    missing = _is_missing(x, parameters)
    if all_true(valid) and not any_true(missing):
        return method(x, *parameters, **switches)
    undefined = where(x != x, x, np.nan)  # An NA stays an NA.
    return replace_where(undefined, valid & ~missing, partial(method, **switches), x, *parameters)


def _has_fractional_counts(name: str, distribution: Distribution, x: Array) -> bool:
    return name[0] == "d" and distribution.discrete and any_true(abs(x - np.rint(x)) > 1e-7)


def _numbers(argument: Argument | None) -> Any:
    """A vector, or a numpy float if there is just one number. None stays None."""
    if argument is None:
        return None
    if isinstance(argument, _NUMBER):
        return np.float64(argument)
    values = flat_numbers(argument)
    return values[0] if len(values) == 1 else values


def _recycled(x: Array, parameters: list[Array]) -> tuple[Array, list[Array]]:
    """The points as long as the result, and each parameter with one value or with as many."""
    lengths = [x.size] + [values.size for values in parameters]
    n = 0 if 0 in lengths else max(lengths)
    if x.ndim == 0 or len(x) != n:
        x = np.full(n, recycled_to(np.atleast_1d(x), n))
    return x, [recycled_to(values, n) if values.ndim else values[()] for values in parameters]


@np.errstate(all="ignore")
def _evaluate(name: str, **given: Any) -> Value:
    """R's function `name`: arguments recycle, an NA gives NA, and what is undefined gives NaN."""
    prefix, family = name[0], name[1:]
    flags = [flag(given.get(key, usual), key) for key, usual in _FLAGS[prefix].items()]
    points = given[_FIRST_ARGUMENT[prefix]]
    x = _numbers(points)
    numbers = [_numbers(given.get(key, usual)) for key, usual in _FAMILIES[family][1].items()]
    distribution, parameters = _distribution_and_parameters(family, numbers)
    x, parameters = _recycled(x, parameters)
    result = np.atleast_1d(_where_defined(name, distribution, x, parameters, flags))

    undefined = np.isnan(result)
    if any_true(undefined) and any_true(undefined & ~_is_missing(x, parameters)):
        warn(f"NaNs produced: `{name}()` is undefined for some values, which count as missing")
    if _has_fractional_counts(name, distribution, x):
        warn(f"`{name}()` is 0 at values of `x` that are not whole numbers")
    if isinstance(points, Matrix) and points.values.size == len(result):
        return Matrix(result.reshape(points.values.shape, order="F"), points.names)
    return result


@lru_cache(maxsize=256)
@np.errstate(all="ignore")
def value_at_point(name: str, point: float | None, *others: float | None) -> float | None:
    """R's function `name` when all its arguments are given in order, as single numbers or flags.

    It is None if anything is missing or calls for a warning. A loop often asks for the same
    quantile every time round, and so the latest answers are kept.
    """
    family = name[1:]
    numbers: list[Any] = []
    for number, default in zip(others, _FAMILIES[family][1].values()):
        if number is not None:
            numbers.append(np.float64(number))
        elif default is None:
            numbers.append(None)
        else:
            return None
    distribution, parameters = _distribution_and_parameters(family, numbers)
    x: Any = np.float64(point)  # None becomes NaN.
    result = _where_defined(name, distribution, x, parameters, others[len(numbers) :])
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
