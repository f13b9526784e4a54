"""An R expression as a function of its parameters, with exact first derivatives.

A search evaluates one expression many times. So whatever has no parameter in it is evaluated once,
by the evaluator, and the rest is differentiated by the chain rule as it is computed. No library
that we depend on differentiates, and differences alone would cost half of the digits.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from math import isfinite
from typing import TypeAlias

import numpy as np
from scipy import special

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, held_warnings, listed
from lmfit_r.base.numbers import EPSILON
from lmfit_r.language.deparse import deparse
from lmfit_r.language.evaluate import evaluate
from lmfit_r.language.functions.maths import OF_EACH
from lmfit_r.language.parse import blaming, error_at
from lmfit_r.language.rival_functions import refuse_rival
from lmfit_r.language.scope import Scope
from lmfit_r.language.tree import Node
from lmfit_r.values.operators import flat_numbers
from lmfit_r.values.vectors import Factor, as_factor, codes_in_levels

Numbers: TypeAlias = Array | float
# The derivatives of a value, by the position of the parameter. One that is left out is zero.
Slopes: TypeAlias = Mapping[int, Numbers]
# A value for each parameter. Arrays that broadcast give many sets of values at once.
Point: TypeAlias = Array | Sequence[Numbers]
# A part of an expression: it gives its value and its slopes at a point, in a block of rows.
Compiled: TypeAlias = Callable[[Point, slice], tuple[Numbers, Slopes]]
Partial: TypeAlias = Callable[[Numbers, Numbers, Numbers], Numbers]

_ONE = 1.0
_ALL_ROWS = slice(None)
_BLOCK_ROWS = 8_192  # The working arrays of this many rows stay in the processor's cache.
# Each operator, and its derivatives in the left and right operands `a` and `b`, given its value.
_OPERATORS: dict[str, tuple[np.ufunc, Partial, Partial]] = {
    "+": (np.add, lambda a, b, value: _ONE, lambda a, b, value: _ONE),
    "-": (np.subtract, lambda a, b, value: _ONE, lambda a, b, value: -1.0),
    "*": (np.multiply, lambda a, b, value: b, lambda a, b, value: a),
    "/": (np.divide, lambda a, b, value: 1 / b, lambda a, b, value: -value / b),
    "^": (np.power, lambda a, b, value: b * a ** (b - 1), lambda a, b, value: value * np.log(a)),
}
_FUNCTIONS: dict[str, Callable[..., Numbers]] = {
    **OF_EACH,
    "log": np.log,
    "plogis": special.expit,
    "pnorm": special.ndtr,
}
# The derivative of each function of one argument, given the argument and the function's value.
_DERIVATIVES: dict[str, Callable[[Numbers, Numbers], Numbers]] = {
    "exp": lambda x, value: value,
    "expm1": lambda x, value: value + 1,
    "log": lambda x, value: 1 / x,
    "log2": lambda x, value: 1 / (x * np.log(2)),
    "log10": lambda x, value: 1 / (x * np.log(10)),
    "log1p": lambda x, value: 1 / (1 + x),
    "sqrt": lambda x, value: 0.5 / value,
    "abs": lambda x, value: np.sign(x),
    "sin": lambda x, value: np.cos(x),
    "cos": lambda x, value: -np.sin(x),
    "tan": lambda x, value: 1 + value**2,
    "atan": lambda x, value: 1 / (1 + x**2),
    "tanh": lambda x, value: 1 - value**2,
    "plogis": lambda x, value: value * (1 - value),
    "pnorm": lambda x, value: np.exp(-(x**2) / 2) / np.sqrt(2 * np.pi),
}
# This relative step balances the truncation and rounding errors of a central difference.
_DIFFERENCE_STEP = EPSILON ** (1 / 3)


def _product(partial: Numbers, slope: Numbers) -> Numbers:
    """One link of the chain rule. It saves a pass over the rows where either factor is 1."""
    if partial is _ONE:
        return slope
    return partial if slope is _ONE else partial * slope


def _operation(symbol: str, left: Compiled, right: Compiled) -> Compiled:
    operate, left_partial, right_partial = _OPERATORS[symbol]

    def compute(parameters: Point, block: slice) -> tuple[Numbers, Slopes]:
        a, left_slopes = left(parameters, block)
        b, right_slopes = right(parameters, block)
        value = operate(a, b)
        slopes = {}
        if left_slopes:
            partial = left_partial(a, b, value)
            for position, slope in left_slopes.items():
                slopes[position] = _product(partial, slope)
        if right_slopes:
            partial = right_partial(a, b, value)
            for position, slope in right_slopes.items():
                part = _product(partial, slope)
                slopes[position] = slopes[position] + part if position in slopes else part
        return value, slopes

    return compute


def _function_of_one(name: str, argument: Compiled) -> Compiled:
    function, derivative = _FUNCTIONS[name], _DERIVATIVES[name]

    def compute(parameters: Point, block: slice) -> tuple[Numbers, Slopes]:
        x, inner_slopes = argument(parameters, block)
        value = function(x)
        partial = derivative(x, value)
        return value, {at: _product(partial, slope) for at, slope in inner_slopes.items()}

    return compute


def _in_block(value: Numbers, block: slice) -> Numbers:
    return value[block] if isinstance(value, np.ndarray) else value


def _constant(value: Numbers) -> Compiled:
    return lambda parameters, block: (_in_block(value, block), {})


def _parameter(position: int) -> Compiled:
    slopes = {position: _ONE}
    return lambda parameters, block: (parameters[position], slopes)


class DifferentiableExpression:
    """An expression with `rows` values, whose parameters are the elements of one vector.

    `positions` says which elements each parameter's name stands for. Other names are in `scope`.
    """

    def __init__(
        self, expression: Node, positions: Mapping[str, range], scope: Scope, rows: int
    ) -> None:
        self.positions = positions
        self.scope = scope
        self.rows = rows
        self.blocks = [slice(first, first + _BLOCK_ROWS) for first in range(0, rows, _BLOCK_ROWS)]
        self._row_numbers = range(rows)
        self.compiled = self._compile(self._number_groups(expression))

    def values(self, parameters: Array, block: slice = _ALL_ROWS) -> Array:
        """The expression's value in each row."""
        return np.broadcast_to(self.compiled(parameters, block)[0], len(self._row_numbers[block]))

    def linearise(self, parameters: Array, block: slice = _ALL_ROWS) -> Array:
        """A column of derivatives for each parameter, and then a column of the values."""
        value, slopes = self.compiled(parameters, block)
        columns = np.zeros((len(self._row_numbers[block]), len(parameters) + 1), order="F")
        columns[:, -1] = value
        for position, slope in slopes.items():
            columns[:, position] = slope
        if not isfinite(np.add.reduce(columns, axis=None)):
            self._fill_by_differences(columns, parameters, block)
        return columns

    def _fill_by_differences(self, columns: Array, parameters: Array, block: slice) -> None:
        """Replace the derivatives that the chain rule couldn't give.

        Those are of functions that have no rule, and limits such as that of `x^b` at `x = 0`.
        """
        unknown = ~np.isfinite(columns[:, :-1]) & np.isfinite(columns[:, -1:])
        for position in np.flatnonzero(unknown.any(axis=0)):
            step = np.zeros(len(parameters))
            step[position] = _DIFFERENCE_STEP * (abs(parameters[position]) or 1)
            rise = self.values(parameters + step, block) - self.values(parameters - step, block)
            rows = unknown[:, position]
            columns[rows, position] = rise[rows] / (2 * step[position])

    def _has_parameter(self, node: Node) -> bool:
        if node.kind == "name":
            return node.value in self.positions
        return any(map(self._has_parameter, node.args))

    def _number_groups(self, node: Node) -> Node:
        """The expression with each factor that indexes a parameter replaced by its levels' numbers.

        The levels are remembered, so that new data with fewer of them get the same numbers.
        """
        if not any(part.kind == "index" for part in node.walk()):
            return node
        if not self._is_indexed_parameter(node):
            return node.mapped(self._number_groups)
        parameter, selector = node.args
        groups = evaluate(selector, self.scope)
        if not isinstance(groups, Factor):
            return node
        groups, label = as_factor(groups), f"(numbers of {deparse(selector)})"
        levels = self.scope.memory.states.setdefault(label, {"levels": groups.levels})["levels"]
        codes = codes_in_levels(groups, groups.levels, levels)
        if (codes < 0).any():
            raise error_at(selector, f"`{parameter.value}` has values only for {listed(levels)}")
        self.scope.memory.inputs[label] = codes + 1.0
        return replace(node, args=(parameter, Node("name", label)))

    def _compile(self, node: Node) -> Compiled:
        if not self._has_parameter(node):
            return _constant(self._numbers(node, self.scope))
        if node.kind == "name" and len(self.positions[node.value]) == 1:
            return _parameter(self.positions[node.value][0])
        if node.kind == "paren":
            return self._compile(node.args[0])
        if node.kind == "unary" and node.value in ("+", "-"):
            return _operation(node.value, _constant(0.0), self._compile(node.args[0]))
        if node.kind == "chain" and all(symbol in _OPERATORS for symbol in node.tags):
            compiled = self._compile(node.args[0])
            for symbol, operand in zip(node.tags, node.args[1:]):
                compiled = _operation(symbol, compiled, self._compile(operand))
            return compiled
        if self._has_derivative(node):
            return _function_of_one(node.value, self._compile(node.args[0]))
        if self._is_indexed_parameter(node):
            return self._indexed_parameter(node)
        return self._without_rule(node)

    def _has_derivative(self, node: Node) -> bool:
        if node.kind != "call" or node.value not in _DERIVATIVES or node.tags != ("",):
            return False
        if self.scope.function(node.value) is not None:
            return False  # The user's function shares its name.
        refuse_rival(node, self.scope)
        return True

    def _is_indexed_parameter(self, node: Node) -> bool:
        if node.kind != "index" or len(node.args) != 2 or node.args[0].kind != "name":
            return False
        return [name for name in node.names() if name in self.positions] == [node.args[0].value]

    def _indexed_parameter(self, node: Node) -> Compiled:
        """`Vm[group]`: each row takes the element that R's subscript picks for it."""
        name = node.args[0].value
        positions = self.positions[name]
        picked = self._numbers(node, self._scope_with({name: np.array(positions, dtype=float)}))
        if np.isnan(picked).any():
            raise DataError(
                f"`{name}` is indexed beyond the {len(positions)} values that it has in `start`; "
                "give a list, with a value for each group"
            )
        chosen = np.asarray(picked, dtype=np.intp)

        def compute(parameters: Point, block: slice) -> tuple[Numbers, Slopes]:
            in_block = chosen[block] if chosen.ndim else chosen
            slopes = {position: (in_block == position).astype(float) for position in positions}
            return np.asarray(parameters)[in_block], slopes

        return compute

    def _without_rule(self, node: Node) -> Compiled:
        """Any other expression goes through the evaluator, and its slopes are left unknown."""
        self.blocks = [_ALL_ROWS]  # It may depend on other rows, as `cumsum` does.
        used = {name: self.positions[name] for name in node.names() if name in self.positions}
        slopes = {position: np.nan for positions in used.values() for position in positions}

        def compute(parameters: Point, block: slice) -> tuple[Numbers, Slopes]:
            values = {name: np.asarray(parameters)[positions] for name, positions in used.items()}
            with held_warnings():  # A trial step may leave a function's domain, and is then undone.
                return self._numbers(node, self._scope_with(values)), slopes

        return compute

    def _scope_with(self, parameters: Mapping[str, Array]) -> Scope:
        """A scope with these parameters, in which summaries such as `mean` are found anew."""
        memory = self.scope.memory
        inputs = {**memory.inputs, **parameters}
        return Scope(None, {}, memory=replace(memory, inputs=inputs, states={}))

    def _numbers(self, node: Node, scope: Scope) -> Numbers:
        value = evaluate(node, scope)
        with blaming(node):
            numbers = flat_numbers(value)
            if len(numbers) not in (1, self.rows):
                raise DataError(f"this has {len(numbers):,} values for {self.rows:,} rows")
        # A numpy scalar gives Inf and NaN as R does, where a Python float would raise.
        return numbers[0] if len(numbers) == 1 else numbers
