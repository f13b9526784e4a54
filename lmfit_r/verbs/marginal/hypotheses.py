"""`mcp`, and the linear functions that `glht` tests: from families, equations or matrices."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import FormulaError, LmfitError, ModelError, listed, suggestion, warn
from lmfit_r.core.abilities import HasDesign
from lmfit_r.core.partitioned import add_results
from lmfit_r.design.columns import codes_of
from lmfit_r.language.deparse import deparse
from lmfit_r.language.parse import parse
from lmfit_r.values.by_name import in_order
from lmfit_r.verbs.linear_hypothesis import combination, read_hypothesis
from lmfit_r.verbs.marginal.contrast_families import (
    Coefficients,
    ContrastOptions,
    coefficients_of_family,
)

_RELATIONS = {"==": None, "=": None, ">=": "less", "<=": "greater"}
_FAMILIES = ("Dunnett", "Tukey", "Sequen", "AVE", "Changepoint", "Williams", "GrandMean")


@dataclass(frozen=True, eq=False)
class Hypotheses:
    """The hypotheses `rows @ coefficients = right`, each with a name."""

    names: list[str]
    rows: Array
    right: Array
    alternative: str | None = None  # It is set only by equations with `<=` or `>=`.
    kinds: Sequence[str] = ()  # The families of `mcp`, such as "Tukey".
    factors: Sequence[str] = ()  # For `mcp`, the factor whose levels each row compares.


@dataclass(frozen=True)
class Mcp:
    """The comparisons wanted among the levels of each factor."""

    factors: Mapping[str, Any]


def mcp(factors: Mapping[str, Any] | None = None, /, **named: Any) -> Mcp:
    """Multiple comparisons of a factor's levels, for `glht`.

    Args:
        factors: A dict, for factors whose names aren't Python's: {"factor(cyl)": "Tukey"}.
        named: For each factor: "Tukey", "Dunnett", "Sequen", "AVE", "Changepoint", "Williams" or
            "GrandMean"; equations such as "b - a = 0"; or a matrix or a dict of rows.

    Returns:
        The `linfct` of `glht`.

    Example:
        >>> fit = aov("weight ~ group", data("PlantGrowth"))
        >>> print(coef(glht(fit, mcp(group="Dunnett"))))
        trt1 - ctrl trt2 - ctrl
             -0.371       0.494
    """
    if not isinstance(factors, Mapping | None) or not (factors or named):
        raise LmfitError('`mcp` needs a factor with its comparisons, as in `mcp(group="Tukey")`')
    return Mcp({**(factors or {}), **named})


def _tidy_spelling(side: str) -> str:
    """One side of an equation, spaced as R would write it."""
    try:
        return deparse(parse(side)).replace("`", "")
    except FormulaError:  # A name such as `factor(cyl)6` needs no backticks here.
        return side.strip()


def _common_alternative(alternatives: set[str | None]) -> str | None:
    if len(alternatives) > 1:
        raise LmfitError("the hypotheses must all use the same one of `=`, `<=` and `>=`")
    return alternatives.pop()


def _read_equations(equations: Sequence[str], names: Sequence[str]) -> Hypotheses:
    """Equations such as "a - b = 0" or "a <= 1", in these names."""
    labels, rows, right = [], [], []
    alternatives = set()
    for equation in equations:
        parts = re.fullmatch(r"(.*?)(==|>=|<=|=)([^=]*)", equation)
        if parts is None:
            raise LmfitError(f'{equation!r} is no equation; write one such as "{names[-1]} = 0"')
        left, relation, number = parts.groups()
        row, constant = read_hypothesis(f"{left}={number}".replace("`", ""), names)
        left_row, left_constant = read_hypothesis(left.replace("`", ""), names)
        if np.array_equal(row, left_row) and not left_constant:
            labels.append(_tidy_spelling(left))
        else:  # Something has changed sides, so the user's words no longer describe the row.
            labels.append(" ".join(combination(row, names).split()))
        rows.append(row)
        right.append(constant)
        alternatives.add(_RELATIONS[relation])
    return Hypotheses(labels, np.array(rows), np.array(right), _common_alternative(alternatives))


def read_functions(given: Any, names: Sequence[str]) -> Hypotheses:
    """Equations in `names`, or a matrix, a table or a dict with a row for each function."""
    if isinstance(given, str):
        given = [given]
    if isinstance(given, list | tuple) and given and all(isinstance(x, str) for x in given):
        return _read_equations(given, names)
    labels = None
    if isinstance(given, Mapping):
        labels = list(given)
        given = [in_order(row, names, label) for label, row in given.items()]
    elif isinstance(given, pd.DataFrame):
        labels = None if isinstance(given.index, pd.RangeIndex) else list(given.index)
        given = [in_order(row, names, "linfct") for _, row in given.iterrows()]
    elif isinstance(given, pd.Series):
        given = in_order(given, names, "linfct")
    try:
        rows = np.array(given, dtype=float, ndmin=2)
    except (TypeError, ValueError):
        rows = np.empty((0, 0))
    if rows.shape[1:] != (len(names),) or not len(rows) or not np.isfinite(rows).all():
        raise LmfitError(
            f"each hypothesis needs {len(names)} numbers, for {listed(names, most=10)}"
        )
    return Hypotheses(list(map(str, labels or range(1, len(rows) + 1))), rows, np.zeros(len(rows)))


def _pooled_family(kind: str, levels: list[str], counts: Array) -> Coefficients:
    """The families that pool levels in proportion to their numbers of rows."""
    identity = np.eye(len(levels))
    # A row for each cut between two levels, which marks the levels after it.
    after = np.triu(np.ones_like(identity), 1)[:-1]

    def pooled(members: Array) -> Array:
        return members * counts / (members @ counts)[:, None]

    if kind == "GrandMean":
        return levels, identity - counts / counts.sum()
    if kind == "AVE":
        rows = identity - pooled(1 - identity)
    elif kind == "Changepoint":
        rows = pooled(after) - pooled(1 - after)
    else:
        rows = pooled(after[::-1]) - identity[0]
    return [f"C {number + 1}" for number in range(len(rows))], rows


def _hypotheses_on_levels(given: Any, levels: list[str], counts: Array) -> tuple[str, Hypotheses]:
    """The name of a family, and its hypotheses with a column for each level."""
    if not isinstance(given, str) or "=" in given:
        return "User-defined", read_functions(given, levels)
    kind = choose("mcp", given, _FAMILIES)
    if kind == "Tukey":
        rows = -coefficients_of_family("pairwise", [levels], ContrastOptions())[1]
        labels = [f"{levels[row.argmax()]} - {levels[row.argmin()]}" for row in rows]
    elif kind in ("Dunnett", "Sequen"):
        labels, rows = coefficients_of_family(
            "dunnett" if kind == "Dunnett" else "consec", [levels], ContrastOptions()
        )
    else:
        labels, rows = _pooled_family(kind, levels, counts)
    return kind, Hypotheses(labels, rows, np.zeros(len(rows)))


def _compare_one_factor(model: HasDesign, name: str, given: Any) -> Hypotheses:
    """Comparisons of a factor's levels, as functions of the coefficients of its main effect."""
    design = model.design
    main_effects = {
        term.label.strip("`"): term
        for term in design.coded
        if len(term.variables) == 1 and term.label in design.levels
    }
    term = (
        main_effects.get(name)
        or main_effects.get(name.replace("_", "."))
        or main_effects.get(f"factor({name})")
    )
    if term is None or term.contrasts[0] is None:
        hint = (
            suggestion(name, main_effects) or f"; its factors are {listed(main_effects) or 'none'}"
        )
        raise ModelError(f"the model has no main effect of a factor `{name}`{hint}")
    if any(term.label in other.variables and other is not term for other in design.coded):
        warn(
            f"`{name}` is in an interaction, so these comparisons hold only where the other "
            "variables are at their reference; `emmeans` averages over them"
        )
    levels = list(design.levels[term.label])
    coding = term.contrasts[0].array
    counts = model.reduced(
        lambda fit: np.bincount(codes_of(fit.frame.values[term.label]), minlength=len(levels)),
        add_results,
        "Counting",
    )
    kind, on_levels = _hypotheses_on_levels(given, levels, counts)
    if len(term.columns) < len(levels) and np.abs(on_levels.rows.sum(axis=1)).max() > 1e-6:
        warn(f"a comparison of `{name}` doesn't sum to zero, so its value depends on the coding")
    rows = np.zeros((len(on_levels.rows), len(design.names)))
    if coding.ndim == 2:
        rows[:, term.columns] = on_levels.rows @ coding
    else:  # Each column just indicates a level.
        rows[:, term.columns] = on_levels.rows[:, coding]
    return replace(on_levels, rows=rows, kinds=[kind], factors=[name] * len(rows))


def compare_levels(model: HasDesign, wanted: Mcp) -> Hypotheses:
    """The comparisons of every factor, as one family."""
    parts = [_compare_one_factor(model, name, given) for name, given in wanted.factors.items()]
    factors = [factor for part in parts for factor in part.factors]
    names = [name for part in parts for name in part.names]
    if len(parts) > 1:
        names = [f"{factor}: {name}" for factor, name in zip(factors, names)]
    return Hypotheses(
        names,
        np.vstack([part.rows for part in parts]),
        np.concatenate([part.right for part in parts]),
        _common_alternative({part.alternative for part in parts}),
        list(dict.fromkeys(kind for part in parts for kind in part.kinds)),
        factors,
    )
