"""What an equation's symbols stand for, where the fit learnt it from the data."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.numbers import format_number
from lmfit_r.core.abilities import Regression
from lmfit_r.design.columns import suffixes
from lmfit_r.language.deparse import deparse
from lmfit_r.language.tree import Node
from lmfit_r.values.contrasts import orthogonal_polynomials
from lmfit_r.values.vectors import Matrix
from lmfit_r.verbs.equations.sums import Sum, Symbol
from lmfit_r.verbs.naming import digits_to_resolve, operand, plain_name, time_units

_MOST_LEVELS = 30  # Of a factor whose contrasts are written out.


@dataclass(frozen=True)
class Definition:
    """A symbol as a sum, or in words."""

    name: str
    meaning: Sum | list[str]  # Words are in the pieces between which a line may break.
    spare_digits: int = 0  # Beyond the equation's, for a sum whose terms cancel.


def _centred(name: str, centre: float, spread: float, digits: int) -> str:
    """Such as `(x - 3.2)`, with the centre as fine as the spread needs."""
    text = format_number(abs(centre), digits_to_resolve(centre, spread, digits))
    return f"({name} {'+' if centre < 0 else '-'} {text})" if centre else name


def _inputs(node: Node) -> list[str]:
    """The operands of a call that hold data."""
    return [
        operand(arg)
        for arg, tag in zip(node.args, node.tags[-len(node.args) :])
        if tag in ("", "x")
    ]


def _scale(node: Node, state: Mapping[str, Any], digits: int) -> Iterator[Definition]:
    centres, spreads = np.broadcast_arrays(np.ravel(state["center"]), np.ravel(state["scale"]))
    for column, (centre, spread) in enumerate(zip(centres.tolist(), spreads.tolist())):
        which = f"[, {column + 1}]" * (len(centres) > 1)
        # With no divisor the data's spread is unknown here, so the centre gets digits to spare.
        own = digits + 3 * (spread == 1)
        text = _centred(_inputs(node)[0] + which, centre, spread, own)
        divisor = f" / {format_number(spread, digits)}" * (spread != 1)
        yield Definition(deparse(node) + which, [text + divisor])


def _power(name: str, power: int) -> tuple[Symbol, ...]:
    return (Symbol(name if power == 1 else f"{name}^{power}"),) if power else ()


def _polynomials(name: str, state: Mapping[str, Array], degree: int, digits: int) -> list[Sum]:
    """One variable's polynomials from degree 0, in powers of its distance from its mean."""
    if not state:
        return [{_power(name, power): 1.0} for power in range(degree + 1)]
    centres, scales = state["centres"], state["scales"]
    text = _centred(name, centres[0], scales[1], digits)
    # The recurrence is run on a polynomial in place of a number.
    unknown = np.empty(1, object)
    unknown[0] = np.polynomial.Polynomial([0, 1])
    columns = orthogonal_polynomials(unknown, centres - centres[0], scales)[0]
    sums = [{_power(text, power): x for power, x in enumerate(own.coef) if x} for own in columns]
    return [{(): 1.0}, *sums]


def _poly(
    model: Regression, node: Node, state: Mapping[Any, Any], digits: int
) -> Iterator[Definition]:
    label = deparse(node)
    value = model.frame.schema.values.get(label)
    if not isinstance(value, Matrix) or not value.names:
        return
    exponents = [[int(power) for power in ending.split(".")] for ending in value.names]
    names = _inputs(node)[: 1 if state["degree second"] else None]
    if len(names) != len(exponents[0]):
        names = [f"{names[0]}[, {column + 1}]" for column in range(len(exponents[0]))]
    degree = max(map(max, exponents))
    bases = [_polynomials(name, state[place], degree, digits) for place, name in enumerate(names)]
    for ending, powers in zip(value.names, exponents):
        choices = product(*(basis[power].items() for basis, power in zip(bases, powers)))
        total = {
            tuple(symbol for key, _ in parts for symbol in key): prod(size for _, size in parts)
            for parts in choices
        }
        yield Definition(label + ending * (len(exponents) > 1), total, max(0, degree - 2))


def _spline(node: Node, state: Mapping[str, Any], digits: int) -> Iterator[Definition]:
    def spelt(knots: Sequence[float]) -> str:
        spread = state["high"] - state["low"]
        return ", ".join(format_number(x, digits_to_resolve(x, spread, digits)) for x in knots)

    inner = f"knots {spelt(state['inner'])}" if len(state["inner"]) else "no inner knots"
    ends = spelt([state["low"], state["high"]])
    kind = "natural splines" if node.value == "ns" else "B-splines"
    yield Definition(deparse(node), f"{kind} with {inner} and boundary knots {ends}".split())


def _learnt(model: Regression, node: Node, digits: int) -> Iterator[Definition]:
    state = model.frame.schema.memory.states.get(deparse(node))
    if not state:
        return
    if node.value == "scale":
        yield from _scale(node, state, digits)
    elif node.value in ("poly", "polym"):
        yield from _poly(model, node, state, digits)
    elif node.value in ("ns", "bs"):
        yield from _spline(node, state, digits)
    elif len(state) == 1:  # A summary, such as `mean(x)`.
        (value,) = state.values()
        if isinstance(value, float | np.ndarray) and np.size(value) == 1:
            yield Definition(deparse(node), {(): float(np.ravel(value)[0])}, 3)


def _contrasts(model: Regression) -> Iterator[Definition]:
    """The columns of a factor that are not indicators, in terms of those that are."""
    for term in model.design.coded:
        for label, contrast in zip(term.variables, term.contrasts):
            if contrast is None or contrast.array.ndim == 1 or len(contrast.array) > _MOST_LEVELS:
                continue
            name, levels = plain_name(model, label), model.design.levels[label]
            endings = suffixes(model.frame.schema.values[label], contrast)
            for ending, column in zip(endings, contrast.array.T.tolist()):
                sizes = zip(levels, column)
                total: Sum = {(Symbol(name, x),): size for x, size in sizes if abs(size) > 1e-12}
                yield Definition(label + ending, total)


def definitions(model: Regression, sums: Sequence[Sum], digits: int) -> list[Definition]:
    """The meaning of each symbol in these sums, or in the response, that isn't plain."""
    variables = model.design.terms.variables.values()
    calls = (node for own in variables for node in own.walk() if node.kind == "call")
    learnt = [own for node in calls for own in _learnt(model, node, digits)]
    used = {symbol.name for total in sums for key in total for symbol in key}
    found = [*learnt, *(own for own in _contrasts(model) if own.name in used)]
    found += [Definition(name, unit.split()) for name, unit in time_units(model)]
    return list({own.name: own for own in found}.values())
