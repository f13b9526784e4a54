"""`mcp`, and the linear functions that `glht` tests: from families, equations or matrices."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import FormulaError, LmfitError, ModelError, listed, suggestion, warn
from lmfit_r.core.abilities import HasDesign
from lmfit_r.core.partitioned import summed
from lmfit_r.design.columns import codes_of
from lmfit_r.language.deparse import deparse
from lmfit_r.language.parse import parse
from lmfit_r.values.by_name import in_order
from lmfit_r.verbs.linear_hypothesis import combination, read_hypothesis
from lmfit_r.verbs.marginal.families import Choices, Coefficients, named_family

_RELATIONS = {"==": None, "=": None, ">=": "less", "<=": "greater"}
_FAMILIES = ("Dunnett", "Tukey", "Sequen", "AVE", "Changepoint", "Williams", "GrandMean")


@dataclass(frozen=True, eq=False)
class Hypotheses:
    """Named rows of multipliers, with what the text of any equations adds."""

    names: list[str]
    rows: Array
    right: Array
    alternative: str | None = None
    kinds: Sequence[str] = ()  # Of the comparisons of means.
    factors: Sequence[str] = ()  # That each row compares.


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


def _spelt(side: str) -> str:
    try:
        return deparse(parse(side)).replace("`", "")
    except FormulaError:  # A name such as `factor(cyl)6` needs no backticks here.
        return side.strip()


def _shared(alternatives: set[str | None]) -> str | None:
    if len(alternatives) > 1:
        raise LmfitError("the hypotheses must all use the same one of `=`, `<=` and `>=`")
    return alternatives.pop()


def _equations(equations: Sequence[str], names: Sequence[str]) -> Hypotheses:
    labels, rows, right, alternatives = [], [], [], set()
    for equation in equations:
        parts = re.fullmatch(r"(.*?)(==|>=|<=|=)([^=]*)", equation)
        if parts is None:
            raise LmfitError(f'{equation!r} is no equation; write one such as "{names[-1]} = 0"')
        left, relation, number = parts.groups()
        row, constant = read_hypothesis(f"{left}={number}".replace("`", ""), names)
        moved = read_hypothesis(left.replace("`", ""), names)
        plain = np.array_equal(row, moved[0]) and not moved[1]
        labels.append(_spelt(left) if plain else " ".join(combination(row, names).split()))
        rows.append(row)
        right.append(constant)
        alternatives.add(_RELATIONS[relation])
    return Hypotheses(labels, np.array(rows), np.array(right), _shared(alternatives))


def read_functions(given: Any, names: Sequence[str]) -> Hypotheses:
    """Equations in `names`, or a matrix, a table or a dict with a row for each function."""
    if isinstance(given, str):
        given = [given]
    if isinstance(given, list | tuple) and given and all(isinstance(x, str) for x in given):
        return _equations(given, names)
    labels = None
    if isinstance(given, Mapping):
        labels, given = list(given), [in_order(own, names, x) for x, own in given.items()]
    elif isinstance(given, pd.DataFrame):
        labels = None if isinstance(given.index, pd.RangeIndex) else list(given.index)
        given = [in_order(own, names, "linfct") for _, own in given.iterrows()]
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


def _weighted_family(kind: str, levels: list[str], counts: Array) -> Coefficients:
    """The families that pool levels in proportion to their numbers of rows."""
    unit, after = np.eye(len(levels)), np.triu(np.ones((len(levels),) * 2), 1)[:-1]

    def pooled(members: Array) -> Array:
        return members * counts / (members @ counts)[:, None]

    if kind == "GrandMean":
        return levels, unit - counts / counts.sum()
    if kind == "AVE":
        rows = unit - pooled(1 - unit)
    elif kind == "Changepoint":
        rows = pooled(after) - pooled(1 - after)
    else:
        rows = pooled(after[::-1]) - unit[0]
    return [f"C {number + 1}" for number in range(len(rows))], rows


def _among_levels(given: Any, levels: list[str], counts: Array) -> tuple[str, Hypotheses]:
    if not isinstance(given, str) or "=" in given:
        return "User-defined", read_functions(given, levels)
    kind = choose("mcp", given, _FAMILIES)
    if kind == "Tukey":
        rows = -named_family("pairwise", [levels], Choices())[1]
        labels = [f"{levels[row.argmax()]} - {levels[row.argmin()]}" for row in rows]
    elif kind in ("Dunnett", "Sequen"):
        labels, rows = named_family(
            "dunnett" if kind == "Dunnett" else "consec", [levels], Choices()
        )
    else:
        labels, rows = _weighted_family(kind, levels, counts)
    return kind, Hypotheses(labels, rows, np.zeros(len(rows)))


def _of_factor(model: HasDesign, name: str, given: Any) -> Hypotheses:
    """Comparisons of a factor's levels, as functions of the coefficients of its main effect."""
    design = model.design
    mains = {
        term.label.strip("`"): term
        for term in design.coded
        if len(term.variables) == 1 and term.label in design.levels
    }
    term = mains.get(name) or mains.get(name.replace("_", ".")) or mains.get(f"factor({name})")
    if term is None or term.contrasts[0] is None:
        hint = suggestion(name, mains) or f"; its factors are {listed(mains) or 'none'}"
        raise ModelError(f"the model has no main effect of a factor `{name}`{hint}")
    if any(term.label in other.variables and other is not term for other in design.coded):
        warn(
            f"`{name}` is in an interaction, so these comparisons hold only where the other "
            "variables are at their reference; `emmeans` averages over them"
        )
    levels, coding = list(design.levels[term.label]), term.contrasts[0].array
    counts = model.reduced(
        lambda fit: np.bincount(codes_of(fit.frame.values[term.label]), minlength=len(levels)),
        summed,
        "Counting",
    )
    kind, own = _among_levels(given, levels, counts)
    if len(term.columns) < len(levels) and np.abs(own.rows.sum(axis=1)).max() > 1e-6:
        warn(f"a comparison of `{name}` doesn't sum to zero, so its value depends on the coding")
    rows = np.zeros((len(own.rows), len(design.names)))
    rows[:, term.columns] = own.rows @ coding if coding.ndim == 2 else own.rows[:, coding]
    return Hypotheses(own.names, rows, own.right, own.alternative, [kind], [name] * len(rows))


def compare_levels(model: HasDesign, wanted: Mcp) -> Hypotheses:
    """The comparisons of every factor, as one family."""
    parts = [_of_factor(model, name, given) for name, given in wanted.factors.items()]
    factors = [factor for part in parts for factor in part.factors]
    names = [name for part in parts for name in part.names]
    return Hypotheses(
        [f"{factor}: {name}" for factor, name in zip(factors, names)] if len(parts) > 1 else names,
        np.vstack([part.rows for part in parts]),
        np.concatenate([part.right for part in parts]),
        _shared({part.alternative for part in parts}),
        list(dict.fromkeys(kind for part in parts for kind in part.kinds)),
        factors,
    )
