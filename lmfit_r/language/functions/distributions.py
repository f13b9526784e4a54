"""R's d, p and q functions, made from one table. Formulas and the public functions share them."""

from collections.abc import Callable
from functools import partial, reduce
from inspect import Parameter, Signature
from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import warn
from lmfit_r.language.functions.draws import gamma_scale
from lmfit_r.probability import distributions as laws
from lmfit_r.probability import noncentral
from lmfit_r.probability.draws import recycled_to
from lmfit_r.probability.law import Law, patched
from lmfit_r.values.operators import flat_numbers
from lmfit_r.values.vectors import Matrix, Value, flag

_NEEDED = Parameter.empty

# R's name for each law, and its parameters in R's order with their defaults.
_LAWS: dict[str, tuple[Law, dict[str, Any]]] = {
    "norm": (laws.NORMAL, {"mean": 0, "sd": 1}),
    "lnorm": (laws.LOG_NORMAL, {"meanlog": 0, "sdlog": 1}),
    "logis": (laws.LOGISTIC, {"location": 0, "scale": 1}),
    "unif": (laws.UNIFORM, {"min": 0, "max": 1}),
    "exp": (laws.EXPONENTIAL, {"rate": 1}),
    "gamma": (laws.GAMMA, {"shape": _NEEDED, "rate": None, "scale": None}),
    "beta": (laws.BETA, {"shape1": _NEEDED, "shape2": _NEEDED, "ncp": None}),
    "t": (laws.STUDENT, {"df": _NEEDED, "ncp": None}),
    "chisq": (laws.CHI_SQUARED, {"df": _NEEDED, "ncp": None}),
    "f": (laws.FISHER, {"df1": _NEEDED, "df2": _NEEDED, "ncp": None}),
    "binom": (laws.BINOMIAL, {"size": _NEEDED, "prob": _NEEDED}),
    "pois": (laws.POISSON, {"lambda_": _NEEDED}),
    "hyper": (laws.HYPERGEOMETRIC, {"m": _NEEDED, "n": _NEEDED, "k": _NEEDED}),
    "tukey": (laws.TUKEY, {"nmeans": _NEEDED, "df": _NEEDED, "nranges": 1}),
}
_NONCENTRAL = {
    "beta": noncentral.NONCENTRAL_BETA,
    "t": noncentral.NONCENTRAL_T,
    "chisq": noncentral.NONCENTRAL_CHI_SQUARED,
    "f": noncentral.NONCENTRAL_F,
}
_POINT = {"d": "x", "p": "q", "q": "p"}
_SWITCHES = {"d": {"log": False}, **{kind: {"lower_tail": True, "log_p": False} for kind in "pq"}}


def _law_and_parameters(name: str, given: dict[str, Value]) -> tuple[Law, list[Array]]:
    law, defaults = _LAWS[name]
    if name == "gamma":
        scale = gamma_scale(given.get("rate"), given.get("scale"))
        return law, [flat_numbers(given["shape"]), scale]
    parameters = [
        flat_numbers(given[own]) if own in given else np.array([default or 0], float)
        for own, default in defaults.items()
    ]
    if name not in _NONCENTRAL:
        return law, parameters
    central = len(parameters[-1]) == 1 and parameters[-1][0] == 0
    # R's two algorithms differ at 0 degrees of freedom, and any `ncp`, even 0, picks the second.
    if name == "chisq" and "ncp" in given and (parameters[0] == 0).any():
        central = False
    return (law, parameters[:-1]) if central else (_NONCENTRAL[name], parameters)


def _method(law: Law, kind: str, given: dict[str, Value]) -> Callable[..., Array]:
    on = {name: flag(given.get(name, usual), name) for name, usual in _SWITCHES[kind].items()}
    if kind == "d":
        return partial(law.density, log=on["log"])
    method = law.probability if kind == "p" else law.quantile
    return partial(method, lower=on["lower_tail"], log=on["log_p"])


@np.errstate(all="ignore")
def _evaluated(name: str, **given: Value) -> Value:
    """R's function `name`: arguments recycle, an NA gives NA, and what is undefined gives NaN."""
    kind, point = name[0], given[_POINT[name[0]]]
    law, parameters = _law_and_parameters(name[1:], given)
    x = flat_numbers(point)
    lengths = [len(x), *map(len, parameters)]
    n = max(lengths) if min(lengths) else 0
    x = x if len(x) == n else np.full(n, recycled_to(x, n))
    parameters = [recycled_to(values, n) for values in parameters]
    absent = reduce(np.logical_or, map(np.isnan, parameters), np.isnan(x))
    result = np.where(np.isnan(x), x, np.nan)
    valid = law.valid(*parameters)
    if name == "dunif":  # R gives a single point a distribution function, but no density.
        valid = valid & (parameters[0] < parameters[1])
    patched(result, valid & ~absent, _method(law, kind, given), x, *parameters)
    if np.count_nonzero(np.isnan(result)) > np.count_nonzero(absent):
        warn(f"NaNs produced: `{name}()` is undefined for some values, which count as missing")
    if kind == "d" and law.discrete and (np.abs(x - np.rint(x)) > 1e-7).any():
        warn(f"`{name}()` is 0 at values of `x` that are not whole numbers")
    if isinstance(point, Matrix) and point.values.size == n:
        return Matrix(result.reshape(point.values.shape, order="F"), point.names)
    return result


def _function(kind: str, law: str) -> Callable[..., Value]:
    function: Any = partial(_evaluated, kind + law)
    defaults = {_POINT[kind]: _NEEDED, **_LAWS[law][1], **_SWITCHES[kind]}
    function.__signature__ = Signature(
        [Parameter(name, Parameter.KEYWORD_ONLY, default=own) for name, own in defaults.items()]
    )
    return function  # type: ignore[no-any-return]


TABLE = {
    kind + law: _function(kind, law) for law in _LAWS for kind in "dpq" if kind + law != "dtukey"
}
