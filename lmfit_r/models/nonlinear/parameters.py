"""The parameters of a curve: their names, their starting values and their bounds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError, listed, suggestion
from lmfit_r.core.inputs import numbers_of
from lmfit_r.values.by_name import in_order


@dataclass(frozen=True, eq=False)
class Parameters:
    """Named parameters, laid end to end in one vector. One that is indexed has several places."""

    positions: dict[str, range]
    start: Array
    levels: Mapping[str, Sequence[str]]  # For a parameter that a factor indexes, its levels.

    @classmethod
    def starting_at(
        cls, values: Mapping[str, Any], levels: Mapping[str, Sequence[str]]
    ) -> "Parameters":
        """The parameters that have these starting values."""
        positions = {}
        start: list[float] = []
        for name, given in values.items():
            numbers = _elements(given, levels.get(name, ()), f'start["{name}"]').tolist()
            positions[name] = range(len(start), len(start) + len(numbers))
            start += numbers
            if not numbers or not np.isfinite(numbers).all():
                raise LmfitError(f"the start of `{name}` must be a finite number, not {given!r}")
        limits.check(len(start), limits.COLUMNS, f"the curve has {len(start):,} parameters")
        return cls(positions, np.array(start), levels)

    @cached_property
    def names(self) -> list[str]:
        """A name for each element. As in R, those of an indexed `Vm` are `Vm1`, `Vm2`..."""
        names = []
        for name, positions in self.positions.items():
            if len(positions) == 1:
                names.append(name)
            else:
                names += [f"{name}{number}" for number in range(1, len(positions) + 1)]
        return names

    def bounds(self, lower: Any, upper: Any) -> tuple[Array, Array]:
        """A lower and an upper bound for each element, between which the start must lie."""
        lowest = self._bound("lower", lower, -np.inf)
        highest = self._bound("upper", upper, np.inf)
        outside = ~((lowest <= self.start) & (self.start <= highest))
        if outside.any():
            names = listed(f"`{self.names[position]}`" for position in np.flatnonzero(outside))
            raise LmfitError(f"the start must lie between `lower` and `upper`, but not for {names}")
        return lowest, highest

    def _bound(self, argument: str, given: Any, default: float) -> Array:
        """A bound for each element. One that is not given, or is None, is `default`."""
        bound = np.full(len(self.start), default)
        if given is None:
            return bound
        if not has_names(given):
            numbers = numbers_of(given, argument)
            if len(numbers) not in (1, len(bound)):
                raise LmfitError(
                    f"`{argument}` needs one number, or one for each of {listed(self.names)}, or "
                    "a dict by name"
                )
            return np.where(np.isnan(numbers), bound, numbers)
        for name, value in given.items():
            if value is None:
                continue
            if name in self.positions:
                label = f'{argument}["{name}"]'
                numbers = _elements(value, self.levels.get(name, ()), label)
                count = len(self.positions[name])
                if len(numbers) not in (1, count):
                    raise LmfitError(f"`{label}` has {len(numbers)} numbers for {count} values")
                bound[self.positions[name]] = numbers
            elif name in self.names:
                bound[self.names.index(name)] = value
            else:
                nearest = suggestion(str(name), self.names)
                raise LmfitError(f"`{argument}` names `{name}`, which is no parameter{nearest}")
        return bound


def _elements(given: Any, levels: Sequence[str], argument: str) -> Array:
    """The numbers given for one parameter. Those that are labelled by level are matched by it."""
    return numbers_of(in_order(given, levels, argument), argument)


def has_names(values: object) -> bool:
    """Whether values come under names, as in a dict or in the `coef` of an earlier fit."""
    if not isinstance(values, Mapping | pd.Series):
        return False
    return all(isinstance(name, str) for name, _ in values.items())
