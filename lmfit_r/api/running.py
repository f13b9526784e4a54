"""Running a request: the one path from a call to a fitted model."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from lmfit_r.base.errors import LmfitError
from lmfit_r.core.families import as_family
from lmfit_r.design.request import Request, prepare
from lmfit_r.inference.generalized import fit_generalized
from lmfit_r.inference.model import Model, fit_linear
from lmfit_r.language.scope import Scope


def _setting(request: Request, name: str, default: float, kind: type = Real) -> Any:
    value = {**request.arguments, **request.arguments.get("control", {})}.get(name, default)
    if not isinstance(value, kind) or not (0 < value < np.inf or (name, value) == ("tol", 0)):  # type: ignore[operator]
        noun = "whole number" if kind is Integral else "number"
        raise LmfitError(f"`{name}` must be a positive {noun}, not {value!r}")
    return value


def run(request: Request, scope: Scope, strict: bool = True) -> Model:
    """Fit the model that a request describes."""
    if request.function != "glm":
        return fit_linear(request, *prepare(request, scope, strict), _setting(request, "tol", 1e-7))
    control = request.arguments.get("control", {})
    if not isinstance(control, Mapping) or not set(control) <= {"maxit", "epsilon"}:
        raise LmfitError('`control` takes a dict with "maxit" and "epsilon"')
    family = as_family(request.arguments.get("family", "gaussian"))
    epsilon, maxit = _setting(request, "epsilon", 1e-8), _setting(request, "maxit", 25, Integral)
    start = request.arguments.get("start")
    start = None if start is None else np.array(start, dtype=float, ndmin=1)
    return fit_generalized(request, *prepare(request, scope, strict), family, epsilon, maxit, start)
