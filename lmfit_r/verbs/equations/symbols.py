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
class SymbolDefinition:
    """A symbol as a sum, or in words."""

    name: str
    meaning: Sum | list[str]  # Words are in the pieces between which a line may break.
    spare_digits: int = 0  # Beyond the equation's, for a sum whose terms cancel.


def _centred_text(name: str, centre: float, spread: float, digits: int) -> str:
    """Text such as `(x - 3.2)`, with the centre as fine as the spread needs."""
    if not centre:
        return name
    sign = "+" if centre < 0 else "-"
    return (
        f"({name} {sign} {format_number(abs(centre), digits_to_resolve(centre, spread, digits))})"
    )


def _data_arguments(call: Node) -> list[str]:
    """The arguments of a call that hold data: `x`, and those without a name."""
    tags = call.tags[-len(call.args) :]
    return [operand(argument) for argument, tag in zip(call.args, tags) if tag in ("", "x")]


def _define_scale(call: Node, state: Mapping[str, Any], digits: int) -> Iterator[SymbolDefinition]:
    """Each column of `scale(x)`, by its centre and divisor."""
    centres, spreads = np.broadcast_arrays(np.ravel(state["center"]), np.ravel(state["scale"]))
    for column, (centre, spread) in enumerate(zip(centres.tolist(), spreads.tolist()), start=1):
        subscript = f"[, {column}]" if len(centres) > 1 else ""
        name = _data_arguments(call)[0] + subscript
        if spread == 1:
            # With no divisor the data's spread is unknown here, so the centre gets digits to spare.
            text = _centred_text(name, centre, spread, digits + 3)
        else:
            text = (
                f"{_centred_text(name, centre, spread, digits)} / {format_number(spread, digits)}"
            )
        yield SymbolDefinition(deparse(call) + subscript, [text])


def _power(name: str, power: int) -> tuple[Symbol, ...]:
    """A power of a variable, as a key of a `Sum`."""
    if power == 0:
        return ()
    return (Symbol(name if power == 1 else f"{name}^{power}"),)


def _polynomials(name: str, state: Mapping[str, Array], degree: int, digits: int) -> list[Sum]:
    """One variable's polynomials from degree 0, in powers of its distance from its mean."""
    if not state:  # Raw polynomials learn nothing from the data.
        return [{_power(name, power): 1.0} for power in range(degree + 1)]
    centres, scales = state["centres"], state["scales"]
    centred = _centred_text(name, centres[0], scales[1], digits)
    # The recurrence is run on a polynomial in place of a number.
    unknown = np.empty(1, object)
    unknown[0] = np.polynomial.Polynomial([0, 1])
    sums: list[Sum] = [{(): 1.0}]
    for polynomial in orthogonal_polynomials(unknown, centres - centres[0], scales)[0]:
        sums.append({_power(centred, power): x for power, x in enumerate(polynomial.coef) if x})
    return sums


def _multiply_sums(sums: Sequence[Sum]) -> Sum:
    """The product of sums that share no variable, multiplied out."""
    result: Sum = {}
    for terms in product(*(total.items() for total in sums)):
        symbols = tuple(symbol for term_symbols, _ in terms for symbol in term_symbols)
        result[symbols] = prod(coefficient for _, coefficient in terms)
    return result


def _define_poly(
    model: Regression, call: Node, state: Mapping[Any, Any], digits: int
) -> Iterator[SymbolDefinition]:
    """Each column of `poly`, as a polynomial in its variables."""
    label = deparse(call)
    columns = model.frame.schema.values.get(label)
    if not isinstance(columns, Matrix) or not columns.names:
        return
    # R names a column by each variable's degree, as in "2.1".
    column_degrees = [[int(degree) for degree in name.split(".")] for name in columns.names]
    variable_count = len(column_degrees[0])
    names = _data_arguments(call)
    if state["degree second"]:  # In `poly(x, 2)`, the second argument is not data.
        names = names[:1]
    if len(names) != variable_count:  # The variables are the columns of one matrix.
        names = [f"{names[0]}[, {column + 1}]" for column in range(variable_count)]
    highest = max(map(max, column_degrees))
    bases = [_polynomials(name, state[i], highest, digits) for i, name in enumerate(names)]
    for ending, degrees in zip(columns.names, column_degrees):
        total = _multiply_sums([basis[degree] for basis, degree in zip(bases, degrees)])
        name = label + ending if len(column_degrees) > 1 else label
        yield SymbolDefinition(name, total, spare_digits=max(0, highest - 2))


def _define_spline(call: Node, state: Mapping[str, Any], digits: int) -> SymbolDefinition:
    """A basis of splines, in words, with its knots."""

    def format_knots(knots: Sequence[float]) -> str:
        spread = state["high"] - state["low"]
        return ", ".join(format_number(x, digits_to_resolve(x, spread, digits)) for x in knots)

    inner = f"knots {format_knots(state['inner'])}" if len(state["inner"]) else "no inner knots"
    ends = format_knots([state["low"], state["high"]])
    kind = "natural splines" if call.value == "ns" else "B-splines"
    return SymbolDefinition(deparse(call), f"{kind} with {inner} and boundary knots {ends}".split())


def _define_call(model: Regression, call: Node, digits: int) -> Iterator[SymbolDefinition]:
    """The constants, if any, that a call in the formula learnt from the data."""
    state = model.frame.schema.memory.states.get(deparse(call))
    if not state:
        return
    if call.value == "scale":
        yield from _define_scale(call, state, digits)
    elif call.value in ("poly", "polym"):
        yield from _define_poly(model, call, state, digits)
    elif call.value in ("ns", "bs"):
        yield _define_spline(call, state, digits)
    elif len(state) == 1:  # A summary, such as `mean(x)`.
        (value,) = state.values()
        if isinstance(value, float | np.ndarray) and np.size(value) == 1:
            yield SymbolDefinition(deparse(call), {(): float(np.ravel(value)[0])}, spare_digits=3)


def _define_contrasts(model: Regression) -> Iterator[SymbolDefinition]:
    """The columns of a factor that are not indicators, in terms of those that are."""
    for term in model.design.coded:
        for label, contrast in zip(term.variables, term.contrasts):
            if contrast is None or contrast.array.ndim == 1 or len(contrast.array) > _MOST_LEVELS:
                continue
            name, levels = plain_name(model, label), model.design.levels[label]
            endings = suffixes(model.frame.schema.values[label], contrast)
            for ending, column in zip(endings, contrast.array.T.tolist()):
                total: Sum = {
                    (Symbol(name, level),): weight
                    for level, weight in zip(levels, column)
                    if abs(weight) > 1e-12
                }
                yield SymbolDefinition(label + ending, total)


def definitions(model: Regression, sums: Sequence[Sum], digits: int) -> list[SymbolDefinition]:
    """The meaning of each symbol in these sums, or in the response, that isn't plain."""
    found: list[SymbolDefinition] = []
    for variable in model.design.terms.variables.values():
        for node in variable.walk():
            if node.kind == "call":
                found += _define_call(model, node, digits)
    used = {symbol.name for total in sums for symbols in total for symbol in symbols}
    found += [contrast for contrast in _define_contrasts(model) if contrast.name in used]
    found += [SymbolDefinition(name, unit.split()) for name, unit in time_units(model)]
    by_name = {definition.name: definition for definition in found}  # Each is given once.
    return list(by_name.values())
