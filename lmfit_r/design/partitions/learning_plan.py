"""What the calls in a formula must learn from all the rows, and in which pass each can learn it.

A call learns after its operands have: in `factor(x > mean(x))` the mean takes one pass, and the
levels another.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any, Literal

import pandas as pd

from lmfit_r.design.partitions.allowed import (
    BY_DISTINCT,
    BY_EXTREMES,
    BY_SUMS,
    MAKE_TEXT,
    RowAnalysis,
)
from lmfit_r.language.parse import error_at
from lmfit_r.language.scope import column_of
from lmfit_r.language.tree import Node

_MAKE_TIMES = ("as.Date", "as.POSIXct")


@dataclass(frozen=True, eq=False)
class LearningStep:
    """One thing to learn for `node`, which is a part of the variable `label`.

    Its kind is the type of a column, the levels of text, the distinct or the extreme values of the
    operands, or their sums.
    """

    label: str
    kind: Literal["type", "text", "distinct", "extremes", "sums"]
    node: Node
    operands: tuple[Node, ...]  # Those with a value for each row.
    options: tuple[tuple[str, Node], ...] = ()  # The call's other arguments, by name.


class LearningPlan:
    """The steps that some variables need, by the pass in which each can be taken."""

    def __init__(self, analysis: RowAnalysis, empty_table: pd.DataFrame) -> None:
        self.analysis = analysis
        self.empty_table = empty_table
        self.passes: dict[int, list[LearningStep]] = defaultdict(list)

    def add_variable(self, label: str, node: Node, needs_levels: bool) -> None:
        """Plan the steps of a variable. One that needs levels learns them last, if it is text."""
        depth = self._add_steps(label, node)
        if needs_levels and self._may_be_text(node):
            self.passes[depth].append(LearningStep(label, "text", node, (node,)))

    def _add_steps(self, label: str, node: Node) -> int:
        """Plan the steps of an expression, and return how many passes they take."""
        depths = [self._add_steps(label, operand) for operand in self.analysis.operands(node)]
        depth = max(depths, default=0)
        steps = self._steps_of(label, node)
        if not steps:
            return depth
        self.passes[depth] += steps
        return depth + 1

    def _steps_of(self, label: str, node: Node) -> list[LearningStep]:
        """What a node itself must learn, once its operands have."""
        if node.kind == "name":
            return [LearningStep(label, "type", node, ())] if self._type_may_vary(node) else []
        if not self.analysis.has_operand_by_row(node):
            return []
        if node.kind == "chain" and self._may_be_times(node):
            return self._steps_of_differences(label, node)
        if self.analysis.builtin(node):
            return self._steps_of_call(label, node)
        return []

    def _steps_of_differences(self, label: str, chain: Node) -> list[LearningStep]:
        """R picks the unit of a difference of times by the least of the differences."""
        steps = []
        for place, symbol in enumerate(chain.tags):
            if symbol == "-":
                so_far = replace(chain, args=chain.args[: place + 2], tags=chain.tags[: place + 1])
                if self.analysis.by_row(so_far):
                    steps.append(LearningStep(label, "extremes", chain, (so_far,)))
        return steps

    def _steps_of_call(self, label: str, call: Node) -> list[LearningStep]:
        name = self.analysis.builtin(call)
        arguments = self.analysis.arguments(call)
        operands = tuple(value for _, value in arguments if self.analysis.by_row(value))
        options = {
            parameter: value
            for parameter, value in arguments
            if not self.analysis.by_row(value) and value.value != "NULL"
        }
        knots_at_quantiles = "df" in options and "knots" not in options
        if name in ("bs", "ns") and knots_at_quantiles and "Boundary_knots" in options:
            raise error_at(call, "on a Dask DataFrame, `Boundary.knots` needs `knots`, not `df`")
        if name in BY_SUMS and (name not in BY_EXTREMES or knots_at_quantiles):
            return [LearningStep(label, "sums", call, operands, tuple(options.items()))]
        if name == "difftime":  # Its unit depends on its results, not on its operands.
            return [LearningStep(label, "extremes", call, (call,))]
        if name in BY_EXTREMES:
            return [LearningStep(label, "extremes", call, operands)]
        if name in BY_DISTINCT:
            return [LearningStep(label, "distinct", call, operands)]
        return []

    def _dtype(self, node: Node) -> Any:
        """The dtype of the column that a node names, or None if it names none."""
        column = column_of(self.empty_table, node.value) if node.kind == "name" else None
        return None if column is None else column.dtype

    def _type_may_vary(self, node: Node) -> bool:
        """Whether a column's values may be read differently in different partitions."""
        from dask.dataframe.utils import UNKNOWN_CATEGORIES

        dtype = self._dtype(node)
        if dtype is None or isinstance(dtype, pd.StringDtype):
            return False
        if isinstance(dtype, pd.CategoricalDtype):
            return UNKNOWN_CATEGORIES in dtype.categories.tolist()
        return dtype.kind not in "biufmU"

    def _may_be_times(self, node: Node) -> bool:
        """Whether any part of an expression may be dates or timestamps."""
        for part in self.analysis.walk(node):
            dtype = self._dtype(part)
            if dtype is not None and dtype.kind in "MO" and self._type_may_vary(part):
                return True
            if self.analysis.calls_user(part) or self.analysis.builtin(part) in _MAKE_TIMES:
                return True
        return False

    def _may_be_text(self, node: Node) -> bool:
        dtype = self._dtype(node)
        if dtype is not None:
            return dtype.kind in "OU" and not isinstance(dtype, pd.CategoricalDtype)
        name = self.analysis.builtin(node)
        if name in ("I", "unclass") or node.kind == "paren":
            return any(map(self._may_be_text, node.args))
        return self.analysis.calls_user(node) or name in (*MAKE_TEXT, "ifelse", "as.matrix")
