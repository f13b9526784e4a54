"""Where a model is asked for its means: specifications, values, weights and nesting."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import choose, several
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError, ModelError, listed, warn
from lmfit_r.core.abilities import HasDesign, HasFamily
from lmfit_r.core.estimates import Estimates
from lmfit_r.core.partitioned_grid import grid_of
from lmfit_r.core.random_effects import HasRandomEffects
from lmfit_r.core.reference_grid import WEIGHTINGS, crossed
from lmfit_r.design.replay import like_fitted
from lmfit_r.language.deparse import deparse, unquoted
from lmfit_r.language.parse import error_at, parse_formula, sides
from lmfit_r.language.tree import Node
from lmfit_r.values.by_name import in_order
from lmfit_r.values.convert import to_value
from lmfit_r.values.vectors import (
    Logical,
    Value,
    array_of,
    length,
    missing,
    strings,
    take,
    text,
)
from lmfit_r.verbs.marginal.combinations import Combinations
from lmfit_r.verbs.marginal.scales import scale_of
from lmfit_r.verbs.robust.given import estimates_with

_MIXED_METHODS = {
    "kenward-roger": "Kenward-Roger",
    "satterthwaite": "Satterthwaite",
    "asymptotic": "asymptotic",
}
_MOST_ROWS_ADJUSTED = 3000  # Beyond this, emmeans' default is z tests.


@dataclass(frozen=True)
class Specs:
    """`method ~ names | by`."""

    names: list[str]
    by: list[str]
    method: str | None = None


def _listed_in(node: Node) -> list[str]:
    if node.kind == "paren" or (node.kind == "chain" and set(node.tags) <= {"+", "*", ":"}):
        return [name for part in node.args for name in _listed_in(part)]
    if node.kind == "number" and node.value == 1:
        return []
    if node.kind not in ("name", "call"):
        raise error_at(node, "write the predictors as in `~ a`, `~ a * b` or `pairwise ~ a | b`")
    return [unquoted(node)]


def read_specs(specs: Any) -> Specs:
    """A formula, a name, or a list of names."""
    if not (isinstance(specs, str) and "~" in specs):
        return Specs([name for name in several(specs) if name != "1"], [])
    left, right = sides(parse_formula(specs))
    grouped = right.kind == "chain" and right.tags == ("|",)
    names, by = map(_listed_in, right.args) if grouped else (_listed_in(right), [])
    return Specs(names, by, deparse(left) if left else None)


def mixed_df_method(model: HasDesign, vcov: Any, lmer_df: str | None) -> str:
    """emmeans' name for how a linear mixed model's means get degrees of freedom; else ""."""
    if not isinstance(model, HasRandomEffects) or isinstance(model, HasFamily):
        if lmer_df is not None:
            raise LmfitError("`lmer_df` is for a fit from `lmer`")
        return ""
    if lmer_df is not None:
        return choose("lmer_df", lmer_df.lower(), _MIXED_METHODS)
    if vcov is not None or model.frame.count > _MOST_ROWS_ADJUSTED:
        return "asymptotic"
    return "kenward-roger"


def marginal_estimates(
    model: HasDesign, vcov: Any, df: float | None = None, lmer_df: str | None = None
) -> Estimates:
    """The coefficients that multiply the reference grid, with the degrees of freedom of means."""
    method = mixed_df_method(model, vcov, lmer_df)
    if method and vcov is None and isinstance(model, HasRandomEffects):
        estimates = model.estimates_by(_MIXED_METHODS[method])
    elif method not in ("", "asymptotic"):
        raise LmfitError(f'lmer_df="{method}" uses the fit\'s own covariance, so give no `vcov`')
    else:
        estimates = model.design_part(estimates_with(model, vcov))
    if df is None:
        return replace(estimates, df=model.marginal_df)
    if not (isinstance(df, Real) and df > 0):
        raise LmfitError(f"`df` must be a positive number, not {df!r}")
    return replace(estimates, df=df, strata=(), df_method=None)


class Points:
    """The values of every predictor at which a model's predictions are averaged."""

    def __init__(
        self,
        model: HasDesign,
        at: Mapping[str, Any] | None = None,
        cov_reduce: Callable[[Any], Any] | bool = True,
        cov_keep: str | Sequence[str] | None = None,
    ) -> None:
        self.model, self.grid = model, grid_of(model)
        if at is not None and not isinstance(at, Mapping):
            raise LmfitError('`at` is a dict of values for predictors, such as {"age": [30, 50]}')
        if not (callable(cov_reduce) or isinstance(cov_reduce, bool)):
            raise LmfitError("`cov_reduce` is a function, such as `np.median`, or False")
        self.given = {self._raw(name): value for name, value in (at or {}).items()}
        kept = [self.named(name) for name in several(cov_keep)]
        self.values: dict[str, Value] = {}
        for name in self.grid.predictors:
            if name in self.given:
                self.values[name] = self._checked(name, self.given[name])
            elif name in kept or cov_reduce is False or self.grid.is_discrete(name):
                self.values[name] = self.grid.levels(name)
            elif callable(cov_reduce):
                self.values[name] = self._checked(name, self.grid.reduced(name, cov_reduce))
            else:
                self.values[name] = self.grid.mean(name)
        self.terms = [self._inputs(term.variables) for term in model.design.coded if term.columns]

    def named(self, name: str) -> str:
        """The predictor that a name stands for."""
        found = self.grid.named(name)
        if found not in self.grid.predictors:
            raise ModelError(f"`{found}` is only in the fit's `offset=`; set that with `offset=`")
        return found

    def _raw(self, name: str) -> str:
        found = self.named(name)
        if found != str(name) and not self.grid.is_categorical(found):
            raise ModelError(f"`at` takes values of `{found}` itself, not of `{name}`")
        return found

    def _inputs(self, labels: Sequence[str]) -> frozenset[str]:
        return frozenset(name for label in labels for name in self.grid.users[label])

    def _checked(self, name: str, given: Any) -> Value:
        """A user's values for a predictor, in its own type."""
        value = to_value(given, name)
        if value is None or array_of(value).ndim > 1 or not length(value) or missing(value).any():
            raise DataError(f"`at` needs one or more values for `{name}`, with none missing")
        value = take(value, np.sort(np.unique(array_of(value), return_index=True)[1]))
        if not self.grid.is_categorical(name):
            return like_fitted(name, value, self.grid.mean(name))
        levels = self.grid.levels(name)
        known = strings(levels)
        if unseen := [label for label in strings(value) if label not in known]:
            raise DataError(
                f"`{name}` has no level {listed(map(repr, unseen))}; "
                f"the model knows {listed(map(repr, known), most=10)}"
            )
        return take(levels, np.array([known.index(label) for label in strings(value)]))

    @cached_property
    def nests(self) -> dict[str, list[str]]:
        """Each nested factor with those that hold it, by the formula (`a/b`) or in the data."""
        values = self.grid.values
        factors = [x for x in self.values if self.grid.is_categorical(x)]
        factors = [x for x in factors if not isinstance(values[x], Logical)]
        terms = {x: {term for term in self.terms if x in term} for x in factors}
        aliased = self.model.estimates.null_space is not None
        cells = dict(zip(factors, self.grid.cells(factors)[0])) if aliased else {}
        nests: dict[str, list[str]] = {}
        for inner, outer in permutations(factors, 2):
            nested = bool(terms[inner]) and terms[inner] < terms[outer]
            if cells and not nested:
                pairs = len(set(zip(cells[inner].tolist(), cells[outer].tolist())))
                nested = pairs == len(set(cells[inner])) > len(set(cells[outer]))
            if nested:
                nests.setdefault(inner, []).append(outer)
        return nests

    def with_nests(self, names: Sequence[str]) -> list[str]:
        """These predictors: the nested ones, then those that hold them, then the rest."""
        holders = [outer for name in names for outer in self.nests.get(name, ())]
        inner = [name for name in names if name in self.nests and name not in holders]
        holders.sort(key=lambda name: -len(self.nests.get(name, ())))
        return list(dict.fromkeys([*inner, *holders, *names]))

    def warn_of_interactions(self, names: set[str]) -> None:
        """Warn if means are averaged over something that their differences depend on."""
        others = {x for term in self.terms if names < term for x in term - names - set(self.nests)}
        others = {x for x in others if x not in self.given or length(self.values[x]) > 1}
        if names and others:
            shown, group = " * ".join(x for x in self.values if x in names), min(others)
            warn(
                "results may be misleading due to involvement in interactions: "
                f'see them at each value of `{group}` with "~ {shown} | {group}"'
            )

    def means(
        self,
        names: list[str],
        estimates: Estimates,
        weights: Any,
        shift: Mapping[str, float] | None = None,
        offset: float | None = None,
    ) -> Combinations:
        """The means for each combination of `names`, and of the factors that they are nested in."""
        nests, names = self.nests, self.with_nests(names)
        involved = dict.fromkeys(x for inner, outer in nests.items() for x in (inner, *outer))
        # The nested factors are averaged first, and each only over the levels that occur.
        later = sorted(
            (x for x in involved if x not in names), key=lambda x: -len(nests.get(x, ()))
        )
        chosen = {name: self.values[name] for name in [*names, *later]}
        rest = [x for x, own in self.values.items() if x not in chosen and length(own) > 1]
        if isinstance(weights, Mapping | pd.Series):
            cells = crossed({name: self.values[name] for name in rest})
            weights = in_order(weights, zip(*map(strings, cells.values())), "weights")
        weights = _weighting(weights)
        averaged = self.grid.averaged(chosen, self.values, weights, shift)
        empty = np.isnan(averaged.rows.sum(axis=1))
        result = Combinations(
            crossed(chosen) or {"1": text("overall")},
            np.where(empty[:, None], 0, averaged.rows),
            np.where(empty, np.nan, averaged.offset if offset is None else offset),
            estimates,
            "emmean",
            scale_of(self.model),
            (*(name for name in later if length(self.values[name]) > 1), *rest),
        )
        if not nests:
            return result
        if later and not (isinstance(weights, str) and weights in ("equal", "cells")):
            inner, outer = next(iter(nests.items()))
            raise ModelError(
                f'`{inner}` is nested in {listed(outer)}, so `weights` must be "equal" or "cells"'
            )
        present = np.flatnonzero(self._occurring(result.labels, nests))
        counts = (
            averaged.weights[present] if isinstance(weights, str) and weights == "cells" else None
        )
        return _averaged_over(replace(result.taken(present), orders=chosen), later, counts)

    def back_transformed(
        self, names: list[str], estimates: Estimates, weights: Any, offset: float | None = None
    ) -> Combinations:
        """Means of the back-transformed predictions at every point."""
        kind = _weighting(weights)
        if self.nests or not (isinstance(kind, str) and kind == "equal"):
            raise ModelError(
                '`regrid="response"` needs equal weights and no nesting; '
                "`regrid(emmeans(...))` averages first, and then back-transforms"
            )
        rest = [x for x, own in self.values.items() if x not in names and length(own) > 1]
        whole = self.means([*names, *rest], estimates, kind, offset=offset).regridded()
        return replace(_averaged_over(whole, rest, None), averaged_over=tuple(rest))

    def _occurring(self, labels: Mapping[str, Value], nests: Mapping[str, list[str]]) -> Array:
        """The rows whose nested levels belong to the levels that they are beside."""
        present = np.ones(length(next(iter(labels.values()))), bool)
        for inner, outer in nests.items():
            names = [inner, *outer]
            cells = zip(names, self.grid.cells(names)[0])
            seen = set(zip(*(strings(take(self.grid.levels(x), own)) for x, own in cells)))
            present &= [cell in seen for cell in zip(*(strings(labels[x]) for x in names))]
        if not present.any():
            raise DataError("none of the nested levels in `at` occur together")
        return present


def _weighting(weights: Any) -> str | Array:
    if weights is None or isinstance(weights, str):
        return choose("weights", weights or "equal", WEIGHTINGS)
    numbers = np.ravel(weights)
    if (
        numbers.dtype.kind not in "fiu"
        or not (numbers >= 0).all()
        or not 0 < numbers.sum() < np.inf
    ):
        raise LmfitError(f"`weights` is one of {listed(WEIGHTINGS)}, or numbers from 0 up")
    return numbers.astype(float)


def _averaged_over(
    source: Combinations, names: Sequence[str], counts: Array | None
) -> Combinations:
    """Means over one variable after another, with equal weights or by `counts`."""
    for name in names:
        rest = [other for other in source.labels if other != name]
        groups = source.groups(rest)
        weights = [np.ones(len(x)) if counts is None else counts[x] for x in groups]
        parts = [
            source.mixed(own[None] / (own.sum() or np.nan), x) for own, x in zip(weights, groups)
        ]
        examples = np.array([places[0] for places in groups])
        labels = {x: take(source.labels[x], examples) for x in rest} or {"1": text("overall")}
        rows, offset = (np.concatenate(own) for own in zip(*parts))
        source = replace(source, labels=labels, rows=np.nan_to_num(rows), offset=offset)
        counts = None if counts is None else np.array([own.sum() for own in weights])
    return source
