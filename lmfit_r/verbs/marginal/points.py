"""Where a model is asked for its means: the values of its predictors, weights and nesting."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import choose, several
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError, ModelError, listed, warn
from lmfit_r.core.abilities import HasDesign
from lmfit_r.core.estimates import Estimates
from lmfit_r.core.partitioned_grid import grid_of
from lmfit_r.core.reference_grid import WEIGHTINGS, all_combinations
from lmfit_r.values.by_name import in_order
from lmfit_r.values.vectors import (
    Logical,
    Value,
    length,
    strings,
    take,
    text,
)
from lmfit_r.verbs.marginal.combinations import Combinations
from lmfit_r.verbs.marginal.scales import scale_of

OVERALL: dict[str, Value] = {"1": text("overall")}  # R's label for the one mean of "~ 1".


class GridPoints:
    """The values of every predictor at which a model's predictions are averaged."""

    mode_factor = ""  # In a model of several categories, the factor that labels them or their cuts.

    def __init__(
        self,
        model: HasDesign,
        at: Mapping[str, Any] | None = None,
        cov_reduce: Callable[[Any], Any] | bool = True,
        cov_keep: str | Sequence[str] | None = None,
    ) -> None:
        self.model = model
        self.grid = grid_of(model)
        if at is not None and not isinstance(at, Mapping):
            raise LmfitError('`at` is a dict of values for predictors, such as {"age": [30, 50]}')
        if not (callable(cov_reduce) or isinstance(cov_reduce, bool)):
            raise LmfitError("`cov_reduce` is a function, such as `np.median`, or False")
        self.given = {self._named_in_at(name): value for name, value in (at or {}).items()}
        # As in R, a number such as "3" keeps each predictor that has no more values than that.
        keeping = ["2"] if cov_keep is None else [str(each) for each in several(cov_keep)]
        kept = [self.named(name) for name in keeping if not name.isdecimal()]
        most_values = max((int(count) for count in keeping if count.isdecimal()), default=0)
        self.values: dict[str, Value] = {}
        for name in self.grid.predictors:
            if name in self.given:
                self.values[name] = self.grid.checked_values(name, self.given[name], "at")
            elif name in kept or cov_reduce is False or self.grid.is_discrete(name, most_values):
                self.values[name] = self.grid.levels(name)
            elif callable(cov_reduce):
                reduced = self.grid.reduced(name, cov_reduce)
                self.values[name] = self.grid.checked_values(name, reduced, "cov_reduce")
            else:
                self.values[name] = self.grid.mean(name)
        # Each term of the model, as the set of predictors that it is made of.
        self.terms = [self._inputs(term.variables) for term in model.design.coded if term.columns]
        self.nuisance: list[str] = []
        self._nuisance_weights: str | None = None

    def set_nuisance(self, nuisance: object, non_nuisance: object, weights: str | None) -> None:
        """Choose the predictors that are averaged out of the grid, each by itself."""
        names = [self.named(name) for name in several(nuisance)]
        if non_nuisance is not None:
            kept = {self.named(name) for name in several(non_nuisance)}
            names = [name for name in self.values if name not in kept]
        interacting = {name for term in self.terms if len(term) > 1 for name in term}
        if ignored := [name for name in names if name in interacting]:
            warn(f"a predictor in an interaction is not taken as a nuisance: {listed(ignored)}")
        additive = {name for term in self.terms for name in term} - interacting
        self.nuisance = [name for name in dict.fromkeys(names) if name in additive]
        if weights is not None:
            self._nuisance_weights = choose("wt_nuis", weights, ("equal", "proportional"))

    def _nuisance_note(self) -> list[str]:
        """R counts the nuisance factors in its note, and doesn't name them."""
        return [f"{len(self.nuisance)} nuisance factors"] if self.nuisance else []

    def _average_nuisance(self, rows: Array, weighting: str | Array) -> None:
        """Give the nuisance factors' columns one average for all the rows."""
        if not isinstance(weighting, str) or weighting == "flat":
            raise LmfitError('with `nuisance`, `weights` can be neither numbers nor "flat"')
        is_equal = (self._nuisance_weights or weighting) == "equal"
        overall = self.grid.averaged({}, self.values, "equal" if is_equal else "outer").rows[0]
        for term in self.model.design.coded:
            if term.columns and not self._inputs(term.variables).isdisjoint(self.nuisance):
                rows[:, term.columns] = overall[term.columns]

    def named(self, name: str) -> str:
        """The predictor that a name stands for."""
        found = self.grid.named(name)
        if found not in self.grid.predictors:
            raise ModelError(f"`{found}` is only in the fit's `offset=`; set that with `offset=`")
        return found

    def _named_in_at(self, name: str) -> str:
        """The predictor that a key of `at` stands for. A term such as `log(x)` can't be set."""
        found = self.named(name)
        if found != str(name) and not self.grid.is_categorical(found):
            raise ModelError(f"`at` takes values of `{found}` itself, not of `{name}`")
        return found

    def _inputs(self, labels: Sequence[str]) -> frozenset[str]:
        return frozenset(name for label in labels for name in self.grid.users[label])

    def varying_besides(self, names: Collection[str]) -> list[str]:
        """The other predictors that have several values, and so would be averaged over."""
        others = [name for name in self.values if name not in names and name not in self.nuisance]
        return [name for name in others if length(self.values[name]) > 1]

    @cached_property
    def nests(self) -> dict[str, list[str]]:
        """Each nested factor with those that hold it, by the formula (`a/b`) or in the data."""
        factors = [
            name
            for name in self.values
            if self.grid.is_categorical(name)
            and not isinstance(self.grid.values[name], Logical)
            and name not in self.nuisance
        ]
        terms_with = {name: {term for term in self.terms if name in term} for name in factors}
        # Nesting in the data leaves some coefficients aliased, so only then is it looked for.
        cells = {}
        if self.model.estimates.null_space is not None:
            cells = dict(zip(factors, self.grid.cells(factors)[0]))
        nests: dict[str, list[str]] = {}
        for inner, outer in permutations(factors, 2):
            by_formula = terms_with[inner] and terms_with[inner] < terms_with[outer]
            if by_formula or (cells and _is_nested(cells[inner], cells[outer])):
                nests.setdefault(inner, []).append(outer)
        return nests

    def outer_factors(self, names: Sequence[str]) -> list[str]:
        """The factors in which any of these are nested."""
        return [outer for name in names for outer in self.nests.get(name, ())]

    def _deepest_first(self, names: Iterable[str]) -> list[str]:
        return sorted(names, key=lambda name: -len(self.nests.get(name, ())))

    def with_outer_factors(self, names: Sequence[str]) -> list[str]:
        """These predictors: the nested ones, then those that hold them, then the rest."""
        outer = self.outer_factors(names)
        innermost = [name for name in names if name in self.nests and name not in outer]
        return list(dict.fromkeys([*innermost, *self._deepest_first(outer), *names]))

    def warn_of_interactions(self, names: set[str]) -> None:
        """Warn if means are averaged over something that their differences depend on."""
        partners: set[str] = set()
        for term in self.terms:
            if names < term:
                partners |= term - names - set(self.nests)
        # The user who has fixed a partner at one value knows of the interaction.
        partners -= {name for name in self.given if length(self.values[name]) == 1}
        if names and partners:
            shown = " * ".join(name for name in self.values if name in names)
            partner = min(partners)
            warn(
                "results may be misleading due to involvement in interactions: "
                f'see them at each value of `{partner}` with "~ {shown} | {partner}"'
            )

    def _nested_besides(self, names: Sequence[str]) -> list[str]:
        """The other factors that take part in nesting, in the order in which they are averaged."""
        involved: list[str] = []
        for inner, outer in self.nests.items():
            involved += [inner, *outer]
        return self._deepest_first(name for name in dict.fromkeys(involved) if name not in names)

    def _read_weights(self, weights: object, averaged_over: Sequence[str]) -> str | Array:
        """The name of a weighting, or a number for each combination that is averaged over."""
        if weights is None or isinstance(weights, str):
            return choose("weights", weights or "equal", WEIGHTINGS)
        if isinstance(weights, Mapping | pd.Series):
            cells = all_combinations({name: self.values[name] for name in averaged_over})
            weights = in_order(weights, zip(*map(strings, cells.values())), "weights")
        numbers = np.ravel(np.asarray(weights))
        is_numeric = numbers.dtype.kind in "fiu"
        if not (is_numeric and (numbers >= 0).all() and 0 < numbers.sum() < np.inf):
            raise LmfitError(f"`weights` is one of {listed(WEIGHTINGS)}, or numbers from 0 up")
        return numbers.astype(float)

    def means(
        self,
        names: list[str],
        estimates: Estimates,
        weights: object,
        shift: Mapping[str, float] | None = None,
        offset: float | None = None,
    ) -> Combinations:
        """The means for each combination of `names`, and of the factors that they are nested in.

        Factors that take part in nesting are kept at first. Each is then averaged in its turn,
        over only those of its levels that occur.
        """
        if asked := [name for name in names if name in self.nuisance]:
            raise ModelError(f"`{asked[0]}` is a nuisance factor, so it has no means of its own")
        names = self.with_outer_factors(names)
        nested = self._nested_besides(names)
        chosen = {name: self.values[name] for name in [*names, *nested]}
        rest = self.varying_besides(chosen)
        weighting = self._read_weights(weights, rest)
        averaged = self.grid.averaged(chosen, self.values, weighting, shift)
        has_no_weight = np.isnan(averaged.rows.sum(axis=1))
        if self.nuisance:
            self._average_nuisance(averaged.rows, weighting)
        varying = [name for name in nested if length(self.values[name]) > 1]
        result = Combinations(
            labels=all_combinations(chosen) or OVERALL,
            rows=np.where(has_no_weight[:, None], 0, averaged.rows),
            offset=np.where(has_no_weight, np.nan, averaged.offset if offset is None else offset),
            estimates=estimates,
            heading="emmean",
            scale=scale_of(self.model),
            averaged_over=(*self._nuisance_note(), *varying, *rest),
        )
        if not self.nests:
            return result

        kind = weighting if isinstance(weighting, str) else "given"
        if nested and kind not in ("equal", "cells"):
            inner, outer = next(iter(self.nests.items()))
            raise ModelError(
                f'`{inner}` is nested in {listed(outer)}, so `weights` must be "equal" or "cells"'
            )
        present = np.flatnonzero(self._occurring(result.labels))
        counts = averaged.weights[present] if kind == "cells" else None
        return _average_over(replace(result.take_rows(present), orders=chosen), nested, counts)

    def back_transformed_means(
        self, names: list[str], estimates: Estimates, weights: object, offset: float | None = None
    ) -> Combinations:
        """Means of the back-transformed predictions at every point."""
        names = self.with_outer_factors(names)
        nested = self._nested_besides(names)
        rest = self.varying_besides([*names, *nested])
        weighting = self._read_weights(weights, rest)
        if not (isinstance(weighting, str) and weighting == "equal"):
            raise ModelError(
                '`regrid="response"` needs equal weights; '
                "`regrid(emmeans(...))` averages first, and then back-transforms"
            )
        points = self.means([*names, *nested, *rest], estimates, "equal", offset=offset)
        means = _average_over(points.back_transformed(), [*nested, *rest], None)
        if self.nests and names:
            means = means.sorted_by(names)
        varying = [name for name in nested if length(self.values[name]) > 1]
        return replace(means, averaged_over=(*self._nuisance_note(), *varying, *rest))

    def _occurring(self, labels: Mapping[str, Value]) -> Array:
        """A mask of the rows whose nested levels belong to the levels that they are beside."""
        present = np.ones(length(next(iter(labels.values()))), bool)
        for inner, outer in self.nests.items():
            names = [inner, *outer]
            in_data = [
                strings(take(self.grid.levels(name), codes))
                for name, codes in zip(names, self.grid.cells(names)[0])
            ]
            seen = set(zip(*in_data))
            in_rows = [strings(labels[name]) for name in names]
            present &= [cell in seen for cell in zip(*in_rows)]
        if not present.any():
            raise DataError("none of the nested levels in `at` occur together")
        return present


def _is_nested(inner: Array, outer: Array) -> bool:
    """Whether each inner level occurs with just one of the outer levels, which are fewer."""
    pair_count = len(set(zip(inner.tolist(), outer.tolist())))
    return pair_count == len(set(inner)) > len(set(outer))


def _average_over(source: Combinations, names: Sequence[str], counts: Array | None) -> Combinations:
    """Means over one variable after another, with equal weights or by `counts`."""
    for name in names:
        rest = [other for other in source.labels if other != name]
        groups = source.groups(rest)
        rows, offsets, totals = [], [], []
        for places in groups:
            weights = np.ones(len(places)) if counts is None else counts[places]
            shares = weights / (weights.sum() or np.nan)
            row, offset = source.weighted_sums(shares[None], places)
            rows.append(np.nan_to_num(row))
            offsets.append(offset)
            totals.append(weights.sum())
        first_of_group = np.array([places[0] for places in groups])
        labels = {other: take(source.labels[other], first_of_group) for other in rest}
        source = replace(
            source, labels=labels or OVERALL, rows=np.vstack(rows), offset=np.concatenate(offsets)
        )
        if counts is not None:
            counts = np.array(totals)
    return source
