"""Reading a call to `nls`: which names are parameters, which are variables, and the settings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from lmfit_r.base.arguments import choose
from lmfit_r.base.errors import DataError, FormulaError, LmfitError, listed, warn
from lmfit_r.design.frame import Frame, check_text
from lmfit_r.design.request import Request
from lmfit_r.design.used_rows import build_frame_of_used_rows
from lmfit_r.language.deparse import deparse
from lmfit_r.language.evaluate import evaluate
from lmfit_r.language.functions import FUNCTIONS
from lmfit_r.language.parse import error_at, sides
from lmfit_r.language.rival_functions import refuse_rival
from lmfit_r.language.scope import Scope
from lmfit_r.language.tree import Node
from lmfit_r.language.unknown_names import unknown_name
from lmfit_r.models.nonlinear.parameters import has_names
from lmfit_r.models.nonlinear.self_starting import CURVES, curve_arguments
from lmfit_r.solver.nonlinear import TOLERANCE
from lmfit_r.values.vectors import Factor, as_factor, drop_unused, length

# R's other settings only decide when its search gives up, and ours never stops sooner.
_CONTROLS = ("maxiter", "warnOnly", "tol", "minFactor", "scaleOffset", "nDcentral", "printEval")
_R_CONSTANTS = ("pi", "T", "F")


@dataclass(frozen=True)
class SearchSettings:
    """How a call to `nls` asks for the search to be made."""

    most_iterations: int
    tolerance: float
    warn_only: bool
    has_bounds: bool


def search_settings(arguments: Mapping[str, Any]) -> SearchSettings:
    """The settings in `control` and `algorithm`, checked."""
    control = arguments.get("control", {})
    if not isinstance(control, Mapping) or not set(control) <= set(_CONTROLS):
        raise LmfitError(f"`control` takes a dict with any of {listed(_CONTROLS, most=7)}")
    most_iterations = control.get("maxiter", 50)
    if not isinstance(most_iterations, Integral) or most_iterations < 1:
        raise LmfitError(f"`maxiter` must be a positive whole number, not {most_iterations!r}")
    algorithm = choose("algorithm", arguments.get("algorithm", "default"), ("default", "port"))
    if algorithm != "port" and ("lower" in arguments or "upper" in arguments):
        raise LmfitError('R ignores `lower` and `upper` without `algorithm="port"`; add that')
    tolerance = control.get("tol", TOLERANCE)
    if not isinstance(tolerance, Real) or not 0 < float(tolerance) < 1:
        raise LmfitError(f"`tol` must be a number between 0 and 1, not {tolerance!r}")
    warn_only = control.get("warnOnly") is True
    return SearchSettings(int(most_iterations), float(tolerance), warn_only, algorithm == "port")


def _references(node: Node) -> Iterator[Node]:
    """The names in an expression, with a column such as `d$x` counting as one."""
    if node.kind == "name" or (node.kind == "chain" and node.tags[0] == "$"):
        yield node
    else:
        for argument in node.args:
            yield from _references(argument)


def _self_starting_names(curve: Node) -> list[str]:
    arguments = list(curve_arguments(curve).values())[1:]
    for argument in arguments:
        if argument.kind != "name":
            raise error_at(argument, "to start by itself, a curve needs a plain name here")
    return [argument.value for argument in arguments]


def given_start(request: Request, scope: Scope) -> dict[str, Any]:
    """Each parameter's starting value, or None for one that a self-starting curve will find."""
    response, curve = sides(request.terms.formula)
    if response is None:
        raise FormulaError("the formula has no response; write it left of `~`, as in `y ~ a * x^b`")
    given = request.arguments.get("start")
    if given is not None:
        if not has_names(given) or not len(given):
            raise LmfitError('`start` takes a value for each parameter, as in `{"a": 1, "b": 0.5}`')
        start = _with_elements_gathered(dict(given.items()), curve)
    elif curve.function in CURVES:
        start = dict.fromkeys(_self_starting_names(curve))
    elif curve.function.startswith("SS") and scope.function(curve.function) is None:
        raise error_at(
            curve,
            f"the curves that start by themselves are {listed(CURVES, most=len(CURVES))}. Write "
            "any other as arithmetic, and give it a `start`",
        )
    else:
        start = _default_start(curve, scope)
    _check_parameters(start, response, curve)
    return start


def _indexed_names(curve: Node) -> Iterator[tuple[str, Node]]:
    """Each name that has a subscript, as in `Vm[state]`, with that subscript."""
    for node in curve.walk():
        if node.kind == "index" and len(node.args) == 2 and node.args[0].kind == "name":
            yield node.args[0].value, node.args[1]


def _with_elements_gathered(start: dict[str, Any], curve: Node) -> dict[str, Any]:
    """The start, with the `Vm1`, `Vm2`... of an earlier fit's `coef` made one list for `Vm`."""
    parameter_of = {}
    for name, _ in _indexed_names(curve):
        number = 1
        while f"{name}{number}" in start and f"{name}{number}" not in curve.names():
            parameter_of[f"{name}{number}"] = name
            number += 1
    gathered = {}
    for name, value in start.items():
        parameter = parameter_of.get(name)
        if parameter is None or parameter in start:
            gathered[name] = value
        else:
            gathered[parameter] = [start[x] for x in parameter_of if parameter_of[x] == parameter]
    return gathered


def index_levels(curve: Node, frame: Frame, start: Mapping[str, Any]) -> dict[str, Sequence[str]]:
    """For each parameter that a factor indexes, the levels that its elements stand for."""
    levels = {}
    for name, subscript in _indexed_names(curve):
        label = deparse(subscript)
        index = frame.values.get(label)
        if name not in start or not isinstance(index, Factor):
            continue
        used = drop_unused(index).levels
        # Unused levels at the end do no harm, but any others would take a place in the parameter.
        skipped = np.setdiff1d(np.arange(index.codes.max(initial=-1)), index.codes)
        if len(skipped):
            raise DataError(
                f"`{label}` has no rows in {listed(repr(index.levels[code]) for code in skipped)}, "
                f"so `{name}` can't be estimated there. Drop the unused categories from the data "
                "first, with `droplevels`"
            )
        levels[name] = used
    return levels


def _default_start(curve: Node, scope: Scope) -> dict[str, float]:
    """As in R, each name that has no value is a parameter, and starts at 1."""
    names = [node.value for node in _references(curve) if node.kind == "name"]
    unknown = [name for name in names if name not in _R_CONSTANTS and scope.variable(name) is None]
    if not unknown:
        raise error_at(curve, 'name the parameters in `start`, as in `start={"a": 1, "b": 0.5}`')
    start = dict.fromkeys(unknown, 1.0)
    warn(f"no `start` was given, so {listed(start)} will start at 1")
    return start


def _check_parameters(start: Mapping[str, Any], response: Node, curve: Node) -> None:
    in_response, in_curve = response.names(), curve.names()
    for name in start:
        if name in in_response:
            raise error_at(response, f"`{name}` is a parameter, so it can't be in the response")
        if name not in in_curve:
            raise error_at(curve, f"`start` names `{name}`, which is not in the formula")


def with_curve_variables(request: Request, scope: Scope, parameters: Mapping[str, Any]) -> Request:
    """The request, with the curve's names that have a value for each row as its variables."""
    response, curve = sides(request.terms.formula)
    assert response is not None
    count = len(scope.data) if scope.data is not None else length(evaluate(response, scope))
    variables = {}
    for node in _references(curve):
        if node.value in parameters:
            continue
        is_unknown = node.kind == "name" and scope.variable(node.value) is None
        if is_unknown and node.value not in _R_CONSTANTS:
            problem = unknown_name(node.value, scope)
            raise error_at(node, f"{problem} (a parameter needs a value in `start`)")
        if length(evaluate(node, scope)) == count:
            variables[deparse(node)] = node
    for part in curve.walk():
        # Looking up a function from `env` makes the fit remember it, for `predict`.
        if part.kind == "call" and scope.function(part.value) is None and part.value in FUNCTIONS:
            refuse_rival(part, scope)
    return request.with_row_variables(variables)


def curve_frame(request: Request, scope: Scope) -> Frame:
    """The frame, with text made a factor, so that `Vm[group]` takes its levels in order."""
    frame = build_frame_of_used_rows(request, scope)
    factors = {}
    for label in request.extras.row_variables:
        value = frame.values[label]
        if isinstance(value, Factor) and value.text:
            check_text(label, value, frame.rows)
            factors[label] = as_factor(value)
    return replace(frame, values=frame.values | factors) if factors else frame
