"""Which expressions may be evaluated a partition at a time. Whatever isn't listed is refused."""

from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from lmfit_r.base.errors import FormulaError, LmfitError
from lmfit_r.language import table_parts
from lmfit_r.language.deparse import deparse
from lmfit_r.language.evaluate import evaluate
from lmfit_r.language.functions import BY_ROW, FUNCTIONS
from lmfit_r.language.parse import blaming, error_at
from lmfit_r.language.rival_functions import refuse_rival
from lmfit_r.language.scope import Scope
from lmfit_r.language.tree import Node
from lmfit_r.values.contrasts import NAMED_CONTRASTS
from lmfit_r.values.vectors import length


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# A row's result depends on that row alone.
MAKE_TEXT = _names("paste paste0 as.character format strftime months weekdays quarters")
_OF_EACH = BY_ROW | MAKE_TEXT | _names("as.Date as.POSIXct as.difftime")
# It depends also on which values occur; on the least and the greatest; or on sums or quantiles.
BY_DISTINCT = _names("factor as.factor ordered as.ordered droplevels addNA relevel interaction C")
BY_EXTREMES = _names("min max range cut bs ns difftime format strftime")
BY_SUMS = _names("mean sum var sd length scale poly polym median quantile IQR bs ns")
_SUMMARIES = _names("min max range mean sum var sd length median quantile IQR")
# These move values between places, and so may only make constants, such as breaks.
_OF_CONSTANTS = _names("c seq rep rev matrix head tail diff cumsum") | set(NAMED_CONTRASTS)
_OPERATORS = _names("+ - * / ^ %% %/% == != < > <= >= & | %in%")

# The parameters that may be columns; those that may be several values; those of learnt sums.
_ROW_PARAMETERS = _names("x q p object test yes no time1 time2 tim")
_LISTS = _names("levels labels exclude breaks knots Boundary_knots probs contr center scale")
_SUM_OPTIONS = _names("x na_rm center scale degree raw probs df knots intercept Boundary_knots")


@dataclass(frozen=True)
class _Elementwise:
    function: Callable[..., Any]

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    @property
    def __wrapped__(self) -> Callable[..., Any]:
        return self.function


def elementwise(function: Callable[..., Any]) -> Callable[..., Any]:
    """Declare that a function's result for each row depends on that row alone.

    A formula on a Dask DataFrame runs your own function only if it is declared so, or is one of
    numpy's ufuncs, since it is given one partition at a time.

    Args:
        function: A function for the `env` of `lm`, `aov` or `glm`.

    Returns:
        A function that does the same.

    Example:
        >>> half = elementwise(lambda x: x / 2)
        >>> print(coef(lm("dist ~ half(speed)", data("cars"), env={"half": half})))
        (Intercept) half(speed)
         -17.579095    7.864818
    """
    if not callable(function):
        raise LmfitError(f"`elementwise` takes a function, not a {type(function).__name__}")
    return _Elementwise(function)


def _is_elementwise(function: object) -> bool:
    plain = isinstance(function, np.ufunc | np.vectorize) and function.signature is None
    return plain or isinstance(function, _Elementwise)


def _refusal(node: Node, what: str) -> FormulaError:
    return error_at(
        node,
        f"{what} can't be worked out a partition at a time, as a Dask DataFrame requires; "
        "make the result a column first, or use `.compute()`",
    )


def is_part(node: Node) -> bool:
    """Whether a node is a part of one of the caller's tables or fits, such as `d$x`."""
    return node.function in table_parts.FUNCTIONS or (node.kind == "chain" and node.tags[0] == "$")


class Analysis:
    """What expressions do with the rows of some columns."""

    def __init__(self, columns: Container[str], scope: Scope) -> None:
        self.known, self.scope = columns, scope

    def builtin(self, node: Node) -> str:
        """The name of the R function that a node calls, if it calls one."""
        ours = node.kind == "call" and self.scope.function(node.value) is None
        return node.function if ours else ""

    def operands(self, node: Node) -> list[Node]:
        """The nodes that are evaluated for this one."""
        function = FUNCTIONS.get(self.builtin(node))
        if function is not None:
            return [function.read(arg, place) for place, arg in enumerate(node.args)]
        return [] if is_part(node) else list(node.args)

    def walk(self, node: Node) -> Iterator[Node]:
        """A node and all that are evaluated for it, innermost first."""
        for operand in self.operands(node):
            yield from self.walk(operand)
        yield node

    def columns(self, node: Node) -> list[str]:
        """The columns that an expression reads."""
        names = (own.value for own in self.walk(node) if own.kind == "name")
        return [name for name in dict.fromkeys(names) if name in self.known]

    def by_row(self, node: Node) -> bool:
        """Whether an expression has a value for each row."""
        if node.kind == "name":
            return node.value in self.known
        return self.builtin(node) not in _SUMMARIES and any(map(self.by_row, self.operands(node)))

    def arguments(self, node: Node) -> list[tuple[str, Node]]:
        """A call's arguments with their parameters. Those of R's `...` count as `x`."""
        name, operands = self.builtin(node), self.operands(node)
        function = FUNCTIONS[name]
        with blaming(node):
            loose = [function.variadic and (x == "x" or not function.parameters) for x in node.tags]
            tags = [x and not own and function.parameter(x) for x, own in zip(node.tags, loose)]
        free = iter(() if function.variadic else function.parameters.values())
        free = (parameter for parameter in free if parameter not in tags)
        pairs = [(tag or next(free, "x"), operand) for tag, operand in zip(tags, operands)]
        unnamed = [place for place, (tag, _) in enumerate(pairs) if tag == "x"]
        if name.startswith("poly") and len(unnamed) == 2 and not self.by_row(operands[unnamed[1]]):
            pairs[unnamed[1]] = "degree", operands[unnamed[1]]
        return [(tag, operand) for tag, operand in pairs if operand.kind != "empty"]

    def _check_call(self, node: Node, rows: bool) -> None:
        name = self.builtin(node)
        if not name:
            if not _is_elementwise(self.scope.function(node.value)):
                raise error_at(
                    node,
                    f"`{node.value}()` would be given one partition at a time. If each row's "
                    "result depends on that row alone, say so: "
                    f'`env={{"{node.value}": elementwise(...)}}`',
                )
            return
        if name not in FUNCTIONS:
            evaluate(node, self.scope)  # For the message about an unknown function.
        refuse_rival(node, self.scope)
        listed = any(name in names for names in (_OF_EACH, BY_DISTINCT, BY_EXTREMES, BY_SUMS))
        if not listed and (rows or name not in _OF_CONSTANTS):
            raise _refusal(node, f"`{name}()`")
        pairs = self.arguments(node) if rows else []
        for tag, operand in pairs:
            unknown = name in BY_SUMS and tag not in _SUM_OPTIONS
            if unknown or (self.by_row(operand) and tag not in _ROW_PARAMETERS):
                raise _refusal(node, f"`{name}()` with this `{tag.replace('_', '.')}`")
        if name == "sum" and sum(tag == "x" for tag, _ in pairs) > 1:
            raise _refusal(node, "`sum()` of several arguments")

    def check(self, node: Node) -> None:
        """Refuse an expression whose value in a partition might not be its value in the whole."""
        for own in self.walk(node):
            rows = any(map(self.by_row, self.operands(own)))
            if own.kind == "call" and not is_part(own):
                self._check_call(own, rows)
            elif rows and own.kind == "index":
                raise _refusal(own, "indexing")
            elif rows and own.kind == "chain":
                for symbol, right in zip(own.tags, own.args[1:]):
                    if symbol not in _OPERATORS or (symbol == "%in%" and self.by_row(right)):
                        raise _refusal(own, f"`{symbol}` of a column")

    def _beside_rows(self, node: Node) -> list[Node]:
        """The operands that R would recycle along the rows."""
        if node.kind == "chain":
            return [x for x, symbol in zip(node.args, ("", *node.tags)) if symbol != "%in%"]
        if self.builtin(node):
            return [operand for tag, operand in self.arguments(node) if tag not in _LISTS]
        return self.operands(node)

    def check_recycling(self, node: Node, scope: Scope | None = None) -> None:
        """Refuse a vector that would start afresh in each partition.

        Summaries of columns are judged only in a `scope` that has learnt them.
        """
        for own in filter(self.by_row, self.walk(node)):
            for operand in self._beside_rows(own):
                judged = not self.by_row(operand) and (scope or not self.columns(operand))
                if judged and (count := length(evaluate(operand, scope or self.scope))) > 1:
                    raise _not_a_column(operand, f"has {count:,} values")

    def admit(self, nodes: Mapping[str, Node]) -> None:
        """Check a model's variables, and have the scope remember the constants that they use."""
        for node in nodes.values():
            self.check(node)
            for own in self.walk(node):
                if is_part(own) or (own.kind == "name" and own.value not in self.known):
                    evaluate(own, self.scope)
            if not self.by_row(node):
                raise _not_a_column(node, "is no column of the data")
            self.check_recycling(node)


def _not_a_column(node: Node, fault: str) -> FormulaError:
    return error_at(
        node,
        f"`{deparse(node)}` {fault}, and can't be matched with the rows of a Dask DataFrame; "
        "add it as a column, with `.assign()`",
    )
