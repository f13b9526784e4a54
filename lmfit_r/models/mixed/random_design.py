"""The random terms of a formula, as grouping factors and columns."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, FormulaError, ModelError, suggestion
from lmfit_r.base.text import collation_key
from lmfit_r.design.columns import ContrastChoices, Design, build_design
from lmfit_r.design.frame import Frame
from lmfit_r.design.replay import like_fitted, per_row_inputs
from lmfit_r.design.request import Request
from lmfit_r.language.deparse import deparse
from lmfit_r.language.evaluate import evaluate
from lmfit_r.language.parse import error_at, formula_with_sides, sides
from lmfit_r.language.scope import Memory, Scope
from lmfit_r.language.terms import RandomTerm, Term, Terms, expand
from lmfit_r.language.tree import Node, chain
from lmfit_r.solver.mixed.random_structure import RandomColumns
from lmfit_r.values.crossing import occurring_cells
from lmfit_r.values.frames import AnyTable
from lmfit_r.values.long_integers import exact_of
from lmfit_r.values.vectors import (
    Factor,
    Times,
    Value,
    array_of,
    as_factor,
    example_rows,
    match_spelling,
    missing,
    strings,
    take,
)

ZERO, ONE = Node("number", 0.0), Node("number", 1.0)


@dataclass(frozen=True)
class Bar:
    """A random term with one covariance matrix and one grouping factor, such as `(x | a:b)`."""

    effects: Terms
    variables: Term  # Those whose combinations are the groups.
    group: Node

    @property
    def node(self) -> Node:
        """The term as a formula has it."""
        return Node("paren", None, (chain("|", [sides(self.effects.formula)[1], self.group]),))

    @property
    def group_name(self) -> str:
        """The name of the grouping factor."""
        return self.group.value if self.group.kind == "name" else deparse(self.group)


def _independent_effects(effects: Terms) -> list[Terms]:
    """What `||` stands for: the intercept, and each term without it."""
    parts = [ONE] if effects.intercept else []
    parts += [chain("+", [ZERO, effects.term_node(term)]) for term in effects.terms]
    return [expand(formula_with_sides(None, part)) for part in parts]


def _group_variables(term: RandomTerm) -> list[Term]:
    """The variables of each grouping factor. lme4 writes `a/b` as `b:a` and then `a`."""
    if any("/" in node.tags for node in term.node.args[1].walk() if node.kind == "chain"):
        return [variables[::-1] for variables in term.groups.terms[::-1]]
    return list(term.groups.terms)


def bars_of(terms: Terms) -> list[Bar]:
    """A formula's random terms, with `||` and `/` written out."""
    bars = []
    for term in terms.random_terms:
        if not (term.effects.terms or term.effects.intercept) or term.effects.offsets:
            raise error_at(term.node, "write the effects that vary before the bar, as in `(1 | g)`")
        for effects in [term.effects] if term.correlated else _independent_effects(term.effects):
            for variables in _group_variables(term):
                bars.append(Bar(effects, variables, term.groups.term_node(variables)))
    return bars


def _codes(label: str, value: Value) -> list[Array]:
    """Codes that together tell a variable's distinct values apart."""
    if isinstance(value, Factor):
        return [value.codes]
    numbers = array_of(value)
    if numbers.ndim > 1:
        raise DataError(f"the grouping variable `{label}` must be one column")
    codes, distinct = pd.factorize(numbers)
    if (distinct != np.rint(distinct)).any():
        return [as_factor(value).codes]  # As in R, numbers that print alike are one level.
    exact = exact_of(value)
    return [codes] if exact is None else [codes, pd.factorize(exact)[0]]


def _labels(value: Value, rows: Array) -> list[str]:
    """A variable's values at some rows, as text. There may be more than a factor can have."""
    batches = np.split(rows, range(limits.LEVELS, len(rows), limits.LEVELS))
    return [label for batch in batches for label in strings(take(value, batch))]


class Grouping:
    """A grouping factor. Its levels are numbered as they appear, and are named only on demand."""

    def __init__(self, variables: Term, frame: Frame) -> None:
        self.values = {label: frame.values[label] for label in variables}
        codes = [way for label, value in self.values.items() for way in _codes(label, value)]
        self.codes = occurring_cells(codes)
        self.count = int(self.codes.max()) + 1

    @cached_property
    def _examples(self) -> Array:
        return example_rows(self.codes, self.count)

    @cached_property
    def _parts(self) -> list[list[str]]:
        """For each variable, its label in each level."""
        return [_labels(value, self._examples) for value in self.values.values()]

    @cached_property
    def order(self) -> Array:
        """The levels' codes in R's order, in which the last variable varies fastest."""
        keys: list[list[Any]] = []
        for value, labels in zip(self.values.values(), self._parts):
            if isinstance(value, Factor) and value.text:
                keys.append(list(map(collation_key, labels)))
            elif isinstance(value, np.ndarray) and exact_of(value) is not None:
                keys.append(list(map(Decimal, labels)))  # Floats would tie such long integers.
            else:
                keys.append(array_of(value)[self._examples].tolist())
        return np.array(sorted(range(self.count), key=list(zip(*keys)).__getitem__))

    @cached_property
    def labels(self) -> list[str]:
        """The levels' names, in R's order."""
        names = list(map(":".join, zip(*self._parts)))
        return [names[code] for code in self.order.tolist()]

    def match(self, values: Sequence[Value]) -> tuple[Array, list[str]]:
        """The code of each new row's level, and the names of levels that the fit lacks.

        The code is -1 for those, and also where a variable is missing.
        """
        values = [match_spelling(new, old) for new, old in zip(values, self.values.values())]
        present = np.flatnonzero(~np.logical_or.reduce([missing(value) for value in values]))
        codes = np.full(len(array_of(values[0])), -1)
        if not len(present):
            return codes, []
        values = [take(value, present) for value in values]
        ways = [way for label, value in zip(self.values, values) for way in _codes(label, value)]
        cells = occurring_cells(ways)
        examples = example_rows(cells, int(cells.max()) + 1)
        levels = list(zip(*(_labels(value, examples) for value in values)))
        known = {level: code for code, level in enumerate(zip(*self._parts))}
        codes[present] = np.array([known.get(level, -1) for level in levels])[cells]
        return codes, [":".join(level) for level in levels if level not in known]


@dataclass(frozen=True, eq=False)
class CodedBar:
    """A random term with its columns and its groups."""

    bar: Bar
    design: Design
    grouping: Grouping

    @property
    def names(self) -> list[str]:
        """The names of its effects."""
        return self.design.names

    def columns(self, frame: Frame) -> RandomColumns:
        """Its arrays, for the solver."""
        columns = frame.matrix(self.design).dense().T
        return RandomColumns(self.grouping.codes, self.grouping.count, columns)

    def new_groups(self, frame: Frame, terms: Terms, table: AnyTable) -> list[Value]:
        """The grouping variables in new data. They are matched by label, whatever their type."""
        nodes = [terms.variables[label] for label in self.bar.variables]
        scope, fitted = Scope(table, {}), frame.memory
        inputs = {}
        for name in per_row_inputs(frame, nodes):
            value = scope.variable(name)
            if value is None:
                raise DataError(
                    f"the new data have no column `{name}`{suggestion(name, scope.columns())}. "
                    'To predict for a typical group, write `re_form="~0"`'
                )
            if isinstance(fitted.inputs[name], Times):
                value = like_fitted(name, value, fitted.inputs[name])
            inputs[name] = value
        states = copy.deepcopy(fitted.states)
        memory = Memory(fitted.inputs | inputs, set(inputs), fitted.functions, states)
        return [evaluate(node, Scope(None, {}, memory=memory)) for node in nodes]


def _check_identifiable(term: CodedBar, rows: int, has_residuals: bool) -> None:
    name, levels = term.bar.group_name, term.grouping.count
    if levels < 2:
        raise ModelError(f"`{name}` has only one level in the rows used, so it can't be a grouping")
    effects = levels * len(term.names)
    if has_residuals and levels >= rows:
        raise ModelError(
            f"`{name}` has a level for every row, so its variance can't be told from the "
            "residual variance. Leave the term out, or group by something that rows share"
        )
    if effects > rows or (has_residuals and effects == rows):
        raise ModelError(
            f"`{deparse(term.bar.node)}` has {effects:,} random effects for {rows:,} rows, so its "
            "variances can't be told from the residual variation. With one row for each group in "
            f"each condition, write `(1 | {deparse(term.bar.group)})`"
        )


def code_random_terms(request: Request, frame: Frame, has_residuals: bool) -> list[CodedBar]:
    """The random terms of a request, in lme4's order: those with the most levels come first."""
    bars = bars_of(request.terms)
    if not bars:
        plain = "lm" if has_residuals else "glm"
        raise FormulaError(
            f"the formula has no random term. Add one, as in `y ~ x + (1 | g)`, or use `{plain}`"
        )
    # As in lme4, `contrasts=` is for the fixed effects alone.
    contrasts = replace(request.contrasts, chosen={})
    groupings = {x: Grouping(x, frame) for x in dict.fromkeys(bar.variables for bar in bars)}
    terms = [_code(bar, frame, contrasts, groupings[bar.variables]) for bar in bars]
    rows = frame.count if frame.weights is None else int(np.count_nonzero(frame.weights))
    for term in terms:
        _check_identifiable(term, rows, has_residuals)
    counts = [term.grouping.count for term in terms]
    if counts == sorted(counts, reverse=True):
        return terms
    return sorted(terms, key=lambda term: term.grouping.count)[::-1]  # lme4 reverses ties too.


def _code(bar: Bar, frame: Frame, contrasts: ContrastChoices, grouping: Grouping) -> CodedBar:
    return CodedBar(bar, build_design(bar.effects, frame.values, contrasts), grouping)
