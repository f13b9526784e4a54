"""Which expressions may be evaluated a partition at a time. Whatever isn't listed is refused."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lmfit_r.base.errors import FormulaError, LmfitError
from lmfit_r.language import table_parts
from lmfit_r.language.deparse import deparse
from lmfit_r.language.evaluate import evaluate
from lmfit_r.language.functions import BY_ROW, FUNCTIONS, Function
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
_BY_ROW_ALONE = BY_ROW | MAKE_TEXT | _names("as.Date as.POSIXct as.difftime")
# It depends also on which values occur.
BY_DISTINCT = _names("factor as.factor ordered as.ordered droplevels addNA relevel interaction C")
# It depends also on the least and the greatest.
BY_EXTREMES = _names("min max range cut bs ns difftime format strftime")
# It depends also on sums or quantiles.
BY_SUMS = _names("mean sum var sd length scale poly polym median quantile IQR bs ns")
_OF_COLUMNS = _BY_ROW_ALONE | BY_DISTINCT | BY_EXTREMES | BY_SUMS
# Of those, these have no result for each row.
_SUMMARIES = _names("min max range mean sum var sd length median quantile IQR")
# These move values between places, and so may only make constants, such as breaks.
_OF_CONSTANTS = _names("c seq rep rev matrix head tail diff cumsum") | set(NAMED_CONTRASTS)
_OPERATORS = _names("+ - * / ^ %% %/% == != < > <= >= & | %in%")

# The parameters that may be columns.
_ROW_PARAMETERS = _names("x q p object test yes no time1 time2 tim")
# Those that take several values without recycling them.
_LISTS = _names("levels labels exclude breaks knots Boundary_knots probs contr center scale")
# Those that the functions of sums may be given.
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
    if isinstance(function, np.ufunc | np.vectorize):
        return function.signature is None  # One with a signature takes whole vectors.
    return isinstance(function, _Elementwise)


def _refusal(node: Node, what: str) -> FormulaError:
    return error_at(
        node,
        f"{what} can't be worked out a partition at a time, as a Dask DataFrame requires; "
        "make the result a column first, or use `.compute()`",
    )


def _is_table_part(node: Node) -> bool:
    """Whether a node is a part of one of the caller's tables or fits, such as `d$x`."""
    return node.function in table_parts.FUNCTIONS or (node.kind == "chain" and node.tags[0] == "$")


class RowAnalysis:
    """Finds out what expressions do with the rows of some columns."""

    def __init__(self, column_names: Container[str], scope: Scope) -> None:
        self.column_names = column_names
        self.scope = scope

    def calls_user(self, node: Node) -> bool:
        """Whether a node calls a function of the user's."""
        return node.kind == "call" and self.scope.function(node.value) is not None

    def builtin(self, node: Node) -> str:
        """The name of the R function that a node calls, or "" if it calls none."""
        return "" if self.calls_user(node) else node.function

    def operands(self, node: Node) -> list[Node]:
        """The nodes that are evaluated for this one."""
        function = FUNCTIONS.get(self.builtin(node))
        if function is not None:
            return [function.read(argument, place) for place, argument in enumerate(node.args)]
        return [] if _is_table_part(node) else list(node.args)

    def walk(self, node: Node) -> Iterator[Node]:
        """A node and all that are evaluated for it, innermost first."""
        for operand in self.operands(node):
            yield from self.walk(operand)
        yield node

    def columns(self, node: Node) -> list[str]:
        """The columns that an expression reads."""
        names = (part.value for part in self.walk(node) if part.kind == "name")
        return [name for name in dict.fromkeys(names) if name in self.column_names]

    def by_row(self, node: Node) -> bool:
        """Whether an expression has a value for each row."""
        if node.kind == "name":
            return node.value in self.column_names
        return self.builtin(node) not in _SUMMARIES and self.has_operand_by_row(node)

    def has_operand_by_row(self, node: Node) -> bool:
        """Whether any of a node's operands has a value for each row."""
        return any(map(self.by_row, self.operands(node)))

    def arguments(self, call: Node) -> list[tuple[str, Node]]:
        """A call's arguments with their parameters. Those of R's `...` count as `x`."""
        name, operands = self.builtin(call), self.operands(call)
        with blaming(call):
            parameters = _matched_parameters(FUNCTIONS[name], call.tags)
        # As in R, the second argument of `poly` is the degree unless it is another variable.
        unnamed = [place for place, parameter in enumerate(parameters) if parameter == "x"]
        if name.startswith("poly") and len(unnamed) == 2 and not self.by_row(operands[unnamed[1]]):
            parameters[unnamed[1]] = "degree"
        return [
            (parameter, operand)
            for parameter, operand in zip(parameters, operands)
            if operand.kind != "empty"
        ]

    def _check_user_call(self, call: Node) -> None:
        if not _is_elementwise(self.scope.function(call.value)):
            raise error_at(
                call,
                f"`{call.value}()` would be given one partition at a time. If each row's "
                "result depends on that row alone, say so: "
                f'`env={{"{call.value}": elementwise(...)}}`',
            )

    def _check_builtin_call(self, call: Node) -> None:
        name = self.builtin(call)
        if name not in FUNCTIONS:
            evaluate(call, self.scope)  # For the message about an unknown function.
        refuse_rival(call, self.scope)
        takes_rows = self.has_operand_by_row(call)
        if name not in _OF_COLUMNS and (takes_rows or name not in _OF_CONSTANTS):
            raise _refusal(call, f"`{name}()`")
        if not takes_rows:
            return
        arguments = self.arguments(call)
        for parameter, operand in arguments:
            is_unknown_option = name in BY_SUMS and parameter not in _SUM_OPTIONS
            is_misplaced_column = self.by_row(operand) and parameter not in _ROW_PARAMETERS
            if is_unknown_option or is_misplaced_column:
                raise _refusal(call, f"`{name}()` with this `{parameter.replace('_', '.')}`")
        if name == "sum" and [parameter for parameter, _ in arguments].count("x") > 1:
            raise _refusal(call, "`sum()` of several arguments")

    def _check_operators(self, chain: Node) -> None:
        for symbol, right in zip(chain.tags, chain.args[1:]):
            if symbol not in _OPERATORS or (symbol == "%in%" and self.by_row(right)):
                raise _refusal(chain, f"`{symbol}` of a column")

    def check(self, node: Node) -> None:
        """Refuse an expression whose value in a partition might not be its value in the whole."""
        for part in self.walk(node):
            if _is_table_part(part):
                continue
            if self.calls_user(part):
                self._check_user_call(part)
            elif part.kind == "call":
                self._check_builtin_call(part)
            elif part.kind == "index" and self.has_operand_by_row(part):
                raise _refusal(part, "indexing")
            elif part.kind == "chain" and self.has_operand_by_row(part):
                self._check_operators(part)

    def _recycled_operands(self, node: Node) -> list[Node]:
        """The operands that R would recycle along the rows."""
        if node.kind == "chain":
            preceding = ("", *node.tags)
            return [operand for operand, symbol in zip(node.args, preceding) if symbol != "%in%"]
        if self.builtin(node):
            arguments = self.arguments(node)
            return [operand for parameter, operand in arguments if parameter not in _LISTS]
        return self.operands(node)

    def check_recycling(self, node: Node, learnt_scope: Scope | None = None) -> None:
        """Refuse a vector that would start afresh in each partition.

        A summary of a column can only be judged in a scope that has learnt it.
        """
        for part in filter(self.by_row, self.walk(node)):
            for operand in self._recycled_operands(part):
                if self.by_row(operand) or (learnt_scope is None and self.columns(operand)):
                    continue
                count = length(evaluate(operand, learnt_scope or self.scope))
                if count > 1:
                    raise _not_a_column(operand, f"has {count:,} values")

    def check_variables(self, nodes: Mapping[str, Node]) -> None:
        """Check a model's variables, and have the scope remember the constants that they use."""
        for node in nodes.values():
            self.check(node)
            for part in self.walk(node):
                is_constant = part.kind == "name" and part.value not in self.column_names
                if is_constant or _is_table_part(part):
                    evaluate(part, self.scope)
            if not self.by_row(node):
                raise _not_a_column(node, "is no column of the data")
            self.check_recycling(node)


def _matched_parameters(function: Function, tags: Sequence[str]) -> list[str]:
    """The parameter that each argument goes to: by name, then by position, and else `x`."""
    by_name = {}
    for place, tag in enumerate(tags):
        goes_to_dots = function.variadic and (tag == "x" or not function.parameters)
        if tag and not goes_to_dots:
            by_name[place] = function.parameter(tag)
    by_position = () if function.variadic else function.parameters.values()
    unfilled = (parameter for parameter in by_position if parameter not in by_name.values())
    return [by_name.get(place) or next(unfilled, "x") for place in range(len(tags))]


def _not_a_column(node: Node, fault: str) -> FormulaError:
    return error_at(
        node,
        f"`{deparse(node)}` {fault}, and can't be matched with the rows of a Dask DataFrame; "
        "add it as a column, with `.assign()`",
    )
