"""`fixef`, `ranef` and `coef`: the fixed effects, the random effects, and their sums."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import listed
from lmfit_r.core.abilities import require
from lmfit_r.listings.cells import frame_listing
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.vectors import Style, list_listing
from lmfit_r.models.mixed.model import MixedModel
from lmfit_r.models.mixed.plots import EffectPanel, plot_effects
from lmfit_r.results.pandas_types import Vector, vector
from lmfit_r.results.printable import Printed
from lmfit_r.values.matching import numbered_rows


@dataclass(frozen=True, eq=False)
class GroupEffects:
    """Numbers with a row for each level of a grouping factor, and a column for each effect."""

    levels: list[str]
    names: list[str]
    values: Array

    def to_frame(self) -> pd.DataFrame:
        """A table of the user's own."""
        return pd.DataFrame(self.values, self.levels, self.names, copy=True)


def _by_group(model: MixedModel, by_term: list[Array]) -> dict[str, GroupEffects]:
    """Each term's numbers, shaped (effects, levels), side by side for each grouping factor."""
    tables: dict[str, GroupEffects] = {}
    for term, values in zip(model.bars, by_term):
        group, names, ordered = term.bar.group_name, term.names, values.T[term.grouping.order]
        if group in tables:
            names = [*tables[group].names, *names]
            ordered = np.hstack([tables[group].values, ordered])
        tables[group] = GroupEffects(term.grouping.labels, names, ordered)
    return tables


def _conditional_modes(model: MixedModel) -> dict[str, GroupEffects]:
    numbers = range(len(model.bars))
    effects = [model.structure.term_effects(model.solution.effects, term) for term in numbers]
    return _by_group(model, effects)


def _conditional_deviations(model: MixedModel) -> dict[str, GroupEffects]:
    """The standard deviation of each random effect, given the data and the estimates."""
    structure = model.structure
    covariances = model.solution.penalised_fit.factorisation.conditional_covariances()
    deviations = []
    for number, place in enumerate(structure.term_places):
        factor, columns = structure.factor_of(number)
        blocks = covariances[structure.factors.index(factor)][columns, columns]
        transform = structure.transform[place, place]
        variances = np.einsum("ab,bcm,ac->am", transform, blocks, transform)
        deviations.append(np.sqrt(model.dispersion * np.maximum(variances, 0)))
    return _by_group(model, deviations)


class GroupTables(Printed, Mapping[str, pd.DataFrame]):
    """A DataFrame for each grouping factor, by its name."""

    def __init__(self, tables: dict[str, GroupEffects], last_lines: list[str]) -> None:
        self._tables, self._last_lines = tables, last_lines

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._tables:
            raise KeyError(f"a factor is picked by its name, not by {name!r}: {listed(self)}")
        return self._tables[name].to_frame()

    def __getattr__(self, name: str) -> pd.DataFrame:
        """R's `ranef(fit)$Subject`."""
        if name not in vars(self).get("_tables", ()):
            raise AttributeError(f"there is no grouping factor `{name}`")
        return self[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    def _listing(self, style: Style) -> Listing:
        parts = {
            name: frame_listing(table.to_frame(), table.levels, style)
            for name, table in self._tables.items()
        }
        return [*list_listing(parts), Section(foot=self._last_lines)]


class RandomEffects(GroupTables):
    """What `ranef` returns."""

    def __init__(self, model: MixedModel, with_variances: bool) -> None:
        names = "".join(f'"{name}" ' for name in model.group_counts)
        last_lines = [f"with conditional variances for {names}"] if with_variances else []
        super().__init__(_conditional_modes(model), last_lines)
        self._model = model

    def _panels(self) -> Iterator[EffectPanel]:
        deviations = _conditional_deviations(self._model)
        for group, table in self._tables.items():
            for name, *columns in zip(table.names, table.values.T, deviations[group].values.T):
                yield EffectPanel(group, name, table.levels, *columns)

    def to_frame(self) -> pd.DataFrame:
        """R's `as.data.frame`: a row for each effect, with its conditional standard deviation."""
        parts = [
            {"grpvar": x.group, "term": x.name, "grp": x.levels, "condval": x.modes, "condsd": x.sd}
            for x in self._panels()
        ]
        whole = pd.concat(map(pd.DataFrame, parts))
        return whole.set_axis(numbered_rows(len(whole)))

    def plot(self, *, level: float = 0.95, ax: Any = None) -> Any:
        """Each group's effects in order of size, with their intervals (lattice's `dotplot`)."""
        return plot_effects(list(self._panels()), level, ax)


def group_coefficients(model: MixedModel) -> GroupTables:
    """Each group's own coefficients: the fixed effects plus its random effects."""
    modes = _conditional_modes(model)
    fixed = dict(zip(model.fixed_names, model.solution.coefficients.tolist()))
    # As in lme4, effects that are only random come first.
    only_random = [name for table in modes.values() for name in table.names if name not in fixed]
    means = dict.fromkeys(only_random, 0.0) | fixed
    names = list(means)
    tables = {}
    for group, table in modes.items():
        values = np.tile(list(means.values()), (len(table.levels), 1))
        for name, column in zip(table.names, table.values.T):
            values[:, names.index(name)] += column
        tables[group] = GroupEffects(table.levels, names, values)
    return GroupTables(tables, ['attr(,"class")', '[1] "coef.mer"'])


def fixef(object: MixedModel, add_dropped: bool = False) -> Vector:
    """The fixed effects of a mixed model.

    Args:
        object: A fit from `lmer` or `glmer`.
        add_dropped: Keep an NA for each aliased coefficient.

    Returns:
        A named vector.

    Example:
        >>> fixef(lmer("Reaction ~ Days + (Days | Subject)", data("sleepstudy")))
        (Intercept)        Days
          251.40510    10.46729
    """
    model = require(object, MixedModel, "fixef")
    names, values = model.working_estimates.shown(model.solution.coefficients, add_dropped)
    return vector(values, names)


def ranef(object: MixedModel, condVar: bool = True) -> RandomEffects:
    """The random effects of a mixed model: how far each group lies from the fixed effects.

    Args:
        object: A fit from `lmer` or `glmer`.
        condVar: Whether the printed text mentions the conditional variances, as R's does.

    Returns:
        A DataFrame for each grouping factor, by name. `to_frame()` has them all, with conditional
        standard deviations, and `plot` draws them.

    Example:
        >>> fit = lmer("Reaction ~ Days + (1 | Subject)", data("sleepstudy"))
        >>> show(ranef(fit)["Subject"].head(2).round(2))
            (Intercept)
        308       40.78
        309      -77.85
    """
    return RandomEffects(require(object, MixedModel, "ranef"), condVar)
