"""The `start` of a mixed model, from lme4's parameters to those of our search."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ArgumentError, listed
from lmfit_r.core.inputs import numbers_of
from lmfit_r.solver.mixed.random_structure import RandomStructure
from lmfit_r.values.by_name import in_order


def start_parts(given: Any, allowed: Sequence[str]) -> dict[str, Any]:
    """The parts of `start` by name. As in lme4, plain numbers are `theta`."""
    if given is None:
        return {}
    parts = dict(given) if isinstance(given, Mapping) else {"theta": given}
    if not parts.keys() <= set(allowed):
        raise ArgumentError(f"`start` takes a dict with {listed(map(repr, allowed))}")
    return parts


def _finite_numbers(given: Any, count: int, part: str, meaning: str) -> Array:
    numbers = numbers_of(given, f'start["{part}"]')
    if len(numbers) != count or not np.isfinite(numbers).all():
        raise ArgumentError(
            f"`start` needs {count} finite numbers for `{part}`: {meaning}. It can also be left out"
        )
    return numbers


def starting_theta(given: Any, structure: RandomStructure) -> Array | None:
    """Our parameters for lme4's `theta`: each term's `Lambda`, down its columns."""
    if given is None:
        return None
    meaning = "the lower triangle of each random term's relative Cholesky factor"
    remaining = _finite_numbers(given, structure.parameter_count, "theta", meaning)
    roots = []
    for place in structure.term_places:
        size = place.stop - place.start
        columns, rows = np.triu_indices(size)
        root = np.zeros((size, size))
        root[rows, columns], remaining = remaining[: len(rows)], remaining[len(rows) :]
        roots.append(root)
    return structure.theta_of(roots)


def starting_fixed_effects(given: Any, names: Sequence[str]) -> Array | None:
    """The start of the fixed effects. Those that are labelled are matched by name."""
    if given is None:
        return None
    ordered = in_order(given, names, 'start["fixef"]')
    return _finite_numbers(ordered, len(names), "fixef", "one for each fixed effect")
