"""`regsubsets`: the best subsets of a linear model's columns, as in the leaps package."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import comb
from numbers import Integral
from string import ascii_lowercase
from typing import Any

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arguments import choose, chosen_places
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError, ModelError, warn
from lmfit_r.core.call import new_request
from lmfit_r.core.caller import Caller
from lmfit_r.core.echo import call_words
from lmfit_r.core.least_squares_fit import LeastSquares
from lmfit_r.design.columns import Design
from lmfit_r.design.frame import Frame
from lmfit_r.design.request import Request, prepare
from lmfit_r.design.response import numeric_response, response_of
from lmfit_r.language.tree import Node, call
from lmfit_r.results.printed_arrays import RowArray
from lmfit_r.solver import subset_search
from lmfit_r.solver.triangle import column_norms, triangular_factor
from lmfit_r.values.foreign_tables import is_foreign_table
from lmfit_r.values.frames import as_frame
from lmfit_r.verbs.selection.subset_results import SubsetProblem, Subsets

# Bounds prune well up to about this many columns. Beyond, nearly every subset must be scored.
_FEW_COLUMNS = 50
_MOST_SUBSETS = 10**9
_MOST_KEPT = 1_000
_RANK_TOLERANCE = 1e-7  # As in `lm`.
_METHODS = ("exhaustive", "backward", "forward")


def _search(problem: SubsetProblem, method: str, nbest: int, nvmax: int) -> tuple[Array, Array]:
    """The best subsets of each size, as masks in the `search_order`, and their sums of squares."""
    forced = int(problem.forced_in.sum())
    allowed = problem.allowed_count
    free = allowed - forced
    largest = min(nvmax + problem.first_predictor, allowed) - forced
    if largest < 1:
        raise LmfitError("`nvmax`, `force_in` and `force_out` leave nothing to choose")
    if method == "exhaustive" and free > _FEW_COLUMNS:
        count = sum(comb(free, size) for size in range(1, largest + 1))
        advice = 'Lower `nvmax`, or use method="forward".'
        limits.check(count, _MOST_SUBSETS, f"{free} columns have too many subsets", advice)

    # The search is on what the forced columns leave of the free columns and of the response.
    reordered = problem.root[:, [*problem.search_order[:allowed], -1]]
    least_lengths = _RANK_TOLERANCE * column_norms(reordered[:, :-1])
    triangle = triangular_factor(reordered)
    if np.any(np.abs(triangle.diagonal()[:forced]) <= least_lengths[:forced]):
        raise ModelError("the columns of `force_in` are collinear")
    root = triangle[forced:, forced:]
    if method == "forward":
        candidates = subset_search.forward(root, largest, nbest, least_lengths[forced:])
    elif method == "backward":
        candidates = subset_search.backward(root, largest, nbest)
    else:
        candidates = subset_search.exhaustive(root, largest, nbest)
    if not len(candidates):
        raise ModelError("no column that is free to be chosen adds anything to the model")
    chosen, rss = subset_search.best_of(root, candidates, nbest)
    members = np.zeros((len(chosen), len(problem.names)), bool)
    members[:, :forced] = True
    members[:, forced:allowed] = chosen
    return members, rss


def _wide_root(request: Request, frame: Frame, design: Design) -> Array:
    """The triangle of the weighted `[X y]` where the columns are at least as many as the rows.

    It has only as many rows as the data, so thousands of columns need no square matrix.
    """
    columns = design.matrix(frame.values, frame.count).dense()
    rows = np.column_stack([columns, numeric_response(*response_of(request, frame))])
    if frame.weights is not None:
        rows = (rows * np.sqrt(frame.weights)[:, None])[frame.weights > 0]
    return triangular_factor(np.asfortranarray(rows))


def _reduce_rows(
    request: Request, frame: Frame, design: Design, method: str
) -> tuple[Array, int, float]:
    """The triangle of `[X y]`, the number of rows, and the sum of squares with every column."""
    rows = frame.count if frame.weights is None else int(np.count_nonzero(frame.weights))
    width = len(design.names)
    if rows > width:
        fit = LeastSquares(request, frame, design)
        fit.estimates.check_aliasing()
        return fit.solution.root, fit.n, fit.deviance
    if method != "forward":
        raise ModelError(
            f'{width:,} columns need more than {rows:,} rows, unless you use method="forward"'
        )
    warn(f"{width:,} columns fit {rows:,} rows exactly, so `cp` can't compare the models")
    return _wide_root(request, frame, design), rows, 0.0


def _positive_count(argument: str, value: object) -> int:
    if not isinstance(value, Integral) or int(value) < 1:
        raise LmfitError(f"`{argument}` must be a whole number from 1 up, not {value!r}")
    return int(value)


def _named_predictors(given: Any, names: Sequence[str], intercept: bool) -> Array:
    """A mask of the columns that `force_in` or `force_out` names. It can't name the intercept."""
    mask = np.zeros(len(names), bool)
    if given is not None:
        first = 1 if intercept else 0
        mask[first:][chosen_places(given, names[first:], "column")] = True
    return mask


def _forced_columns(
    names: Sequence[str], intercept: bool, force_in: Any, force_out: Any
) -> tuple[Array, Array]:
    """Masks of the columns that every subset has, and of those that none has."""
    forced_in = _named_predictors(force_in, names, intercept)
    forced_out = _named_predictors(force_out, names, intercept)
    if (forced_in & forced_out).any():
        raise LmfitError("a column can't be forced both in and out")
    if intercept:
        forced_in[0] = True
    return forced_in, forced_out


def _without_intercept(design: Design) -> Design:
    """The design less its first column. As in leaps, factors are coded as beside an intercept."""
    coded = [
        replace(term, columns=range(term.columns.start - 1, term.columns.stop - 1))
        for term in design.coded
    ]
    terms = replace(design.terms, intercept=False)
    return replace(design, terms=terms, coded=coded, names=design.names[1:])


def _with_column_names(x: Any) -> Any:
    """As in leaps, columns without names get letters, for as long as there are letters."""
    if is_foreign_table(x):
        return as_frame(x)
    if np.ndim(x) == 2 and not hasattr(x, "columns") and np.shape(x)[1] <= len(ascii_lowercase):
        return RowArray.of(x, None, list(ascii_lowercase[: np.shape(x)[1]]))
    return x


def _call_as_written(formula: Node, arguments: dict[str, Any], caller: Caller) -> Node:
    """The call to print. Unlike `lm`, leaps keeps the order and the naming that the user chose."""
    written = {name: value for name, value in arguments.items() if name in caller.written}
    words = call_words("regsubsets", written, caller, {})
    if "nvmax" in written and written["nvmax"] is None:
        words["nvmax"] = Node("constant", "NULL")
    r_names = [name.replace("_", ".") for name in caller.written if isinstance(name, str)]
    shown = [(name, words[name]) for name in r_names if name in words]
    data_is_positional = 1 in caller.written
    if data_is_positional and shown:
        shown[0] = ("", shown[0][1])
    return call("regsubsets.formula", [("", formula), *shown])


def regsubsets(
    x: Any,
    data: Any = None,
    weights: Any = None,
    nbest: int = 1,
    nvmax: int | None = 8,
    force_in: Any = None,
    force_out: Any = None,
    intercept: bool = True,
    method: str = "exhaustive",
    *,
    subset: Any = None,
    na_action: str | None = None,
    y: Any = None,
    really_big: bool = False,
    env: Mapping[str, Any] | None = None,
) -> Subsets:
    """Find the best model with one predictor, the best with two, and so on.

    Args:
        x: A formula, or a table or matrix of the predictors. Each column of a factor is chosen
            separately.
        data: The formula's data.
        weights, subset, na_action: As in `lm`.
        nbest: How many subsets of each size to keep.
        nvmax: The largest size, or None for all.
        force_in, force_out: Columns, by name, that every subset has, or that none has.
        intercept: Whether every subset has an intercept.
        method: "exhaustive", "forward" or "backward". Only "forward" allows more columns than rows.
        y: The response, if `x` is a table or a matrix. It may also come second.
        really_big: Accepted, for R's sake. A hopeless search is refused regardless.
        env: As in `lm`.

    Returns:
        The search, for `summary`, `coef(search, id)`, `vcov`, `tidy` and `plot`.

    Example:
        >>> search = regsubsets("Fertility ~ .", data("swiss"))
        >>> print(coef(search, summary(search).bic.idxmin()))
             (Intercept)      Agriculture        Education         Catholic
              62.1013116       -0.1546175       -0.9802638        0.1246664
        Infant.Mortality
               1.0784422
    """
    caller = Caller(regsubsets)
    arguments = {
        "data": data,
        "weights": weights,
        "nbest": nbest,
        "nvmax": nvmax,
        "method": method,
        "force_in": force_in,
        "force_out": force_out,
        "intercept": intercept,
        "really_big": really_big,
        "subset": subset,
        "na_action": na_action,
    }
    method = choose("method", method, _METHODS)
    limits.check(_positive_count("nbest", nbest), _MOST_KEPT, "`nbest` is too large")

    has_formula = isinstance(x, str)
    if not has_formula:
        env = {"x": _with_column_names(x), "y": data if y is None else y}
        x, data = "y ~ x", None
    row_arguments = {"weights": weights, "subset": subset, "na_action": na_action, "env": env}
    request, scope = new_request("lm", x, data, row_arguments, caller)
    if not request.terms.intercept or request.terms.offsets:
        raise ModelError("`regsubsets` takes no offset, and `intercept=False` in place of `- 1`")
    frame, design = prepare(request, scope)
    if not intercept:
        design = _without_intercept(design)

    names = design.names
    if not has_formula:
        names = [name.removeprefix("x") or "x" for name in names]
    forced_in, forced_out = _forced_columns(names, intercept, force_in, force_out)
    root, rows, full_rss = _reduce_rows(request, frame, design, method)
    problem = SubsetProblem(root, rows, names, intercept, forced_in, forced_out, full_rss)

    largest = min(len(names), rows) - problem.first_predictor
    if nvmax is not None:
        largest = min(largest, _positive_count("nvmax", nvmax))
    members, rss = _search(problem, method, nbest, largest)
    echo = _call_as_written(request.words["formula"], arguments, caller) if has_formula else None
    return Subsets(problem, members, rss, method, nbest, largest, echo, x if has_formula else None)
