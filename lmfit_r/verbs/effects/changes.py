"""What `variables` asks for: the values to predict at, or the pairs of values to compare."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations, pairwise
from numbers import Real

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arguments import choose, several, single_number
from lmfit_r.base.arrays import five_numbers
from lmfit_r.base.errors import ArgumentError, ModelError
from lmfit_r.base.numbers import format_number
from lmfit_r.core.reference_grid import ReferenceGrid
from lmfit_r.language.tree import Node
from lmfit_r.values.vectors import Logical, Value, array_of, length, strings, take, with_array
from lmfit_r.verbs.effects.population import Population, is_zero_one

_LEVEL_PAIRS = ("reference", "sequential", "pairwise", "minmax")
_REVERSED_PAIRS = ("revreference", "revsequential", "revpairwise")
_SPREADS = ("sd", "2sd", "iqr", "minmax")


@dataclass(frozen=True, eq=False)
class Change:
    """An input's values before and after: one for all rows, or one for each."""

    before: Value
    after: Value
    # The words for the two ends, or else the name of a step, such as "+1".
    ends: tuple[str, str] | None = None
    step: str = ""


def read_variables(grid: ReferenceGrid, variables: object) -> dict[str, object]:
    """Each input that is named, with what was asked of it, or None for the default."""
    if isinstance(variables, Mapping):
        requests = dict(variables)
    else:
        requests = dict.fromkeys(several(variables))
    inputs = {}
    for name, request in requests.items():
        found = grid.named(name)
        if found != str(name) and not grid.is_categorical(found):
            raise ModelError(f"`variables` takes `{found}` itself, not `{name}`")
        inputs[found] = request
    return inputs


def has_levels(grid: ReferenceGrid, name: str) -> bool:
    """Whether an input is compared level with level: a factor, a logical, or a 0/1 number."""
    if grid.is_categorical(name) or is_zero_one(grid.values[name]):
        return True
    return any(_makes_factor_of(node, name) for node in grid.model.design.terms.variables.values())


def _makes_factor_of(node: Node, name: str) -> bool:
    """Whether an expression holds `factor(name)`, as `as.numeric(factor(dose))` does."""
    if node.kind == "call" and node.value in ("factor", "as.factor", "ordered") and node.args:
        return node.args[0].kind == "name" and node.args[0].value == name
    return any(_makes_factor_of(part, name) for part in node.args)


def values_to_predict_at(grid: ReferenceGrid, name: str, request: object) -> Value:
    """The values given for an input, or else its levels, or else Tukey's five numbers."""
    if request is not None and (has_levels(grid, name) or not isinstance(request, str)):
        return grid.checked_values(name, request, "variables")
    if has_levels(grid, name):
        return grid.levels(name)
    value = grid.values[name]
    numbers = array_of(value)
    summary = choose("variables", request or "fivenum", ("fivenum", "threenum", *_SPREADS))
    if summary == "fivenum":
        chosen = five_numbers(np.sort(numbers))
    elif summary == "iqr":
        chosen = np.quantile(numbers, [0.25, 0.75])
    elif summary == "minmax":
        chosen = np.array(grid.span(name))
    else:
        multiples = {"sd": [-0.5, 0.5], "2sd": [-1, 1], "threenum": [-1, 0, 1]}[summary]
        chosen = numbers.mean() + numbers.std(ddof=1) * np.array(multiples)
    return with_array(value, np.unique(chosen))


def changes_of(population: Population, name: str, request: object) -> list[Change]:
    """The changes in one input that are to be compared."""
    grid = population.grid
    if np.ndim(request) == 1:  # type: ignore[arg-type]
        return [_change_between(grid, name, request)]
    if has_levels(grid, name):
        return _changes_of_level(grid, name, "reference" if request is None else request)
    if isinstance(request, str):
        return [_change_by_spread(grid, name, choose("variables", request, _SPREADS))]
    if request is not None and not isinstance(request, Real):
        raise ArgumentError(f'for `{name}`, `variables` takes a step, two values, or "sd"')
    step = 1.0 if request is None else single_number(request, "variables")
    observed = population.inputs[name]
    raised = with_array(observed, array_of(observed) + step)
    return [Change(observed, raised, step=f"+{format_number(step)}")]


def _value_at(values: Value, place: int) -> Value:
    return take(values, np.array([place]))


def _change_between(grid: ReferenceGrid, name: str, request: object) -> Change:
    """The change from the first of two given values to the second."""
    values = grid.checked_values(name, request, "variables")
    if length(values) != 2:
        raise ArgumentError(f"to compare `{name}`, `variables` needs two different values")
    if isinstance(values, Logical) or not has_levels(grid, name):
        # R goes from FALSE, or from the lower number.
        values = take(values, np.argsort(array_of(values)))
    first, second = strings(values)
    return Change(_value_at(values, 0), _value_at(values, 1), (first, second))


def _changes_of_level(grid: ReferenceGrid, name: str, request: object) -> list[Change]:
    """The pairs of levels that a word such as "pairwise" stands for."""
    kind = choose("variables", request, (*_LEVEL_PAIRS, *_REVERSED_PAIRS))
    levels = grid.levels(name)
    places = range(length(levels))
    if kind.endswith("reference"):
        pairs = [(0, place) for place in places[1:]]
    elif kind.endswith("sequential"):
        pairs = list(pairwise(places))
    elif kind.endswith("pairwise"):
        count = len(places) * (len(places) - 1) // 2
        limits.check(count, limits.CONTRASTS, f"`{name}` has {count:,} pairs of levels")
        pairs = list(combinations(places, 2))
    else:
        pairs = [(0, places[-1])]
    if kind in _REVERSED_PAIRS:
        pairs = [(after, before) for before, after in pairs]
    labels = strings(levels)
    return [
        Change(_value_at(levels, before), _value_at(levels, after), (labels[before], labels[after]))
        for before, after in pairs
    ]


def _change_by_spread(grid: ReferenceGrid, name: str, spread: str) -> Change:
    """A change across the middle or the whole of an input's values in the fitted rows."""
    ends = {
        "sd": ("(x - sd/2)", "(x + sd/2)"),
        "2sd": ("(x - sd)", "(x + sd)"),
        "iqr": ("Q1", "Q3"),
        "minmax": ("Min", "Max"),
    }
    values = values_to_predict_at(grid, name, spread)
    return Change(_value_at(values, 0), _value_at(values, length(values) - 1), ends[spread])
