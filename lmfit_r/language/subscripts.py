"""Which numbers may pick rows or columns in a string of R.

There they count from 1, while Python's integers mostly count from 0: scikit-learn's splits,
`argmax`, a loop over `range`. So a number is accepted only if it is surely R's. It is typed in the
string, or one of R's functions made it, such as `which`, `seq` or `sample`.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from lmfit_r.language.deparse import deparse
from lmfit_r.language.parse import error_at
from lmfit_r.language.scope import Scope
from lmfit_r.language.tree import Node
from lmfit_r.values.matching import is_unlabelled
from lmfit_r.values.vectors import Matrix, Value, array_of

# These count for themselves, whatever numbers they are given.
_COUNTING = ("which", "which.max", "which.min", "length", "nrow", "rank", "order", "seq_along")
# These take their numbers from the first argument. The others are only sizes.
_OF_THE_FIRST = ("rep", "head", "tail", "sample", "round")
_ARITHMETIC = ("+", "-", "*", "/", "^", "%%", "%/%")


def _is_users_function(node: Node, scope: Scope) -> bool:
    return node.kind == "call" and node.value in scope.memory.functions


def _sources(node: Node, scope: Scope) -> Iterator[Node]:
    """The variables and Python functions whose numbers an expression passes on, changed or not."""
    if _is_users_function(node, scope):
        yield node
        return
    if node.kind == "name" or deparse(node) in scope.memory.inputs:
        if node.function not in _COUNTING:
            yield node
        return
    for argument in _passed_on(node, scope):
        yield from _sources(argument, scope)


def _passed_on(node: Node, scope: Scope) -> tuple[Node, ...]:
    """The arguments of an expression that its numbers come from."""
    if node.kind == "chain" and node.tags[0] == ":":
        return _start_of_run(node.args[0])
    if node.kind == "chain":
        return node.args if node.tags[0] in _ARITHMETIC else ()
    if node.kind == "index":
        return node.args[:1]
    if node.function == "seq":
        tagged = dict(zip(node.tags[::-1], node.args[::-1]))
        start = tagged.get("from", tagged.get(""))
        return _start_of_run(start) if start and len(node.args) > 1 else ()
    if node.function == "sample" and node.args and _is_a_count(node.args[0], scope):
        return ()
    if node.function == "ifelse":
        return node.args[1:]
    if node.function in _OF_THE_FIRST:
        return node.args[:1]
    return () if node.function in _COUNTING else node.args


def _start_of_run(start: Node) -> tuple[Node, ...]:
    """The start of `a:b`, unless it is `k + 1`.

    The first k rows are `1:k`, and the rest `(k + 1):n`, however k was counted.
    """
    while start.kind == "paren":
        start = start.args[0]
    after_a_count = start.kind == "chain" and start.tags[-1] == "+" and start.args[-1].value == 1
    return () if after_a_count else (start,)


def _is_a_count(node: Node, scope: Scope) -> bool:
    """Whether `sample` reads this argument as n, for the numbers from 1 to n."""
    inputs = [scope.memory.inputs.get(_label(source)) for source in _sources(node, scope)]
    return all(value is None or array_of(value).size == 1 for value in inputs)


def _label(node: Node) -> str:
    return node.value if node.kind == "name" else deparse(node)


def _may_count_from_zero(label: str, scope: Scope) -> bool:
    """Whether an input holds numbers that are not surely R's."""
    memory = scope.memory
    value = memory.inputs.get(label)
    if not isinstance(value, np.ndarray | Matrix) or array_of(value).size == 0:
        return False
    # A column of codes, as in `mu[group]`, is R's if it starts at 1.
    return label in memory.from_python or bool((array_of(value) == 0).any())


def ways_to_pick(name: str, rows: pd.Index | None, drop: bool) -> str:
    """What to pass as `subset` for each thing that the numbers `name` may mean."""
    if rows is None or is_unlabelled(rows) or not rows.is_unique:
        count = "len(d)" if rows is None else len(rows)
        test = "~np.isin" if drop else "np.isin"
        return (
            f"If they are Python's positions, pass the mask `subset={test}(np.arange({count}), "
            f"{name})`; if they are R's row numbers, use `np.arange({count}) + 1` in it"
        )
    if drop:
        picks = f"d.index.delete({name})", f"d.index.drop({name})"
        from_one = f"d.index.delete(np.subtract({name}, 1))"
    else:
        picks = f"d.index[{name}]", f"pd.Index({name})"
        from_one = f"d.index[np.subtract({name}, 1)]"
    return (
        f"Pass a boolean mask; or `subset={picks[0]}` if they are Python's positions, "
        f"`subset={picks[1]}` if they are row labels, or `subset={from_one}` if they are R's "
        "row numbers"
    )


def _check_sources(node: Node, scope: Scope, drop: bool) -> None:
    for source in _sources(node, scope):
        name = _label(source)
        if _is_users_function(source, scope) or _may_count_from_zero(name, scope):
            raise error_at(
                source,
                f"`{name}` holds numbers from Python, which may count from 0, but in a string "
                f"they would count from 1. {ways_to_pick(name, scope.memory.index, drop)}. In a "
                "formula, pick the values in Python first, or type R's numbers into the string",
            )


def check_subscript(node: Node, value: Value | None, scope: Scope) -> None:
    """Refuse a subscript or a `subset` whose numbers came from Python. `value` is the node's."""
    if isinstance(value, np.ndarray | Matrix):
        _check_sources(node, scope, drop=node.kind == "unary" and node.value == "-")


def _numbers_the_rows(node: Node) -> bool:
    """Whether an expression is `seq_along(y)`, `seq(n)` or `1:n`."""
    while node.kind == "paren":
        node = node.args[0]
    is_run = node.kind == "chain" and node.tags[0] == ":" and node.args[0].value == 1
    return is_run or node.function in ("seq_along", "seq", "seq_len")


def check_comparison(node: Node, scope: Scope) -> None:
    """Refuse `seq_along(y) %in% test` and its kin, where `test` came from Python."""
    if node.tags[0] not in ("%in%", "==", "!="):
        return
    left, right = node.args[:2]
    if node.tags[0] != "%in%" and _numbers_the_rows(right):
        left, right = right, left
    if _numbers_the_rows(left):
        _check_sources(right, scope, drop=node.tags[0] == "!=")
