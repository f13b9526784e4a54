"""`lmList`: the same linear model, fitted to each group of rows."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import check_level, choose, chosen_places, refuse_positions
from lmfit_r.base.errors import DataError, listed, suggestion
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import format_number
from lmfit_r.base.version import RefusedEarly
from lmfit_r.core.call import new_request
from lmfit_r.core.caller import Caller
from lmfit_r.core.echo import na_action_name
from lmfit_r.design.grouping import group_labels, split_formula
from lmfit_r.design.replay import new_table
from lmfit_r.design.request import Request
from lmfit_r.language.deparse import deparse
from lmfit_r.language.scope import Scope
from lmfit_r.language.tree import Node
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.vectors import Style, matrix_listing
from lmfit_r.models.fit import Fit
from lmfit_r.models.group_estimates import GroupEstimates
from lmfit_r.models.lm import Lm
from lmfit_r.results.pandas_types import Table, Vector, table, vector
from lmfit_r.results.printable import Fields, Printed
from lmfit_r.results.table_lists import TableList
from lmfit_r.values.frames import as_frame
from lmfit_r.values.vectors import codes_in_levels, drop_unused
from lmfit_r.verbs.intervals import interval_table
from lmfit_r.verbs.tidy import tidy_coefficients

_COLUMNS = ("Estimate", "Std. Error", "t value", "Pr(>|t|)")


class LmList(Fit, RefusedEarly):
    """What `lmList` returns. `fits["a"]` is a group's own fit, and `fits.items()` gives all."""

    kind = "lmList"
    instead = 'Take the fit of one group, as in `fits["a"]`'
    _fields = ("coefficients", "names", "failed", "pool")

    def __init__(
        self, request: Request, scope: Scope, formula: Node, by: list[Node], pool: bool, omit: bool
    ) -> None:
        self._formula = formula
        self._data = request.words["data"]
        self._by = by
        self.pool = pool
        self._fits = GroupEstimates(request, scope, by, omit)

    @property
    def names(self) -> list[str]:
        """The names of the groups."""
        return list(self._fits.names)

    @property
    def failed(self) -> dict[str, str]:
        """Why each group that has no fit has none."""
        return dict(self._fits.failed)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self._fits.names)}

    def __getitem__(self, name: str) -> Lm:
        refuse_positions([name], self._fits.names, "group")
        if name not in self._places:
            raise KeyError(f"no group {name!r}{suggestion(str(name), self._fits.names)}")
        if name in self._fits.failed:
            raise DataError(f"the group {name!r} has no fit: {self._fits.failed[name]}")
        group = self._places[name]
        return self._fits.alone[group] if group in self._fits.alone else self._fits.fit(group)

    def __len__(self) -> int:
        return len(self._fits.names)

    def __iter__(self) -> Iterator[str]:  # type: ignore[override]
        return iter(self._fits.names)

    def keys(self) -> list[str]:
        """The names of the groups that have a fit."""
        return [name for name in self._fits.names if name not in self._fits.failed]

    def values(self) -> Iterator[Lm]:
        """Their fits."""
        return (self[name] for name in self.keys())

    def items(self) -> Iterator[tuple[str, Lm]]:
        """The name and the fit of each group that has one."""
        return zip(self.keys(), self.values())

    def get_coef(self) -> Table:  # type: ignore[override]
        """The field `coefficients`."""
        return self.coefficients

    @property
    def coefficients(self) -> Table:
        """The coefficients: a row for each group."""
        return table(Labelled(pd.Index(self._fits.names), self._fits.terms, self._fits.values))

    def summary(self, pool: bool | None = None) -> "LmListSummary":  # type: ignore[override]
        """Each coefficient's test in each group, by the pooled error unless `pool` is False."""
        return LmListSummary(self._fits, self._head(), self.pool if pool is None else pool)

    def confint(self, parm: Any = None, level: float = 0.95) -> TableList:  # type: ignore[override]
        """Each group's intervals. As in R, they rest on its own residual error."""
        check_level(level)
        fits, terms = self._fits, self._fits.terms
        limits = fits.limits(level, pool=False)
        chosen = [terms[place] for place in chosen_places(parm, terms)]

        def of_group(group: int) -> Table:
            names = fits.alone.get(group, fits).design.names if parm is None else chosen
            return interval_table(terms, limits[group], [x for x in names if x in terms], level)

        return TableList(self._fits.names, of_group)

    def tidy(  # type: ignore[override]
        self, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
    ) -> pd.DataFrame:
        """A row for each coefficient of each group, as in `summary`. A failed group's are NA."""
        check_level(conf_level, "conf_level")
        fits = self._fits
        has_failed = fits.sizes == 0
        groups, terms = np.nonzero(fits.present | has_failed[:, None])
        names = np.array(fits.terms, object)[terms]
        tests = fits.tests(self.pool)[0][groups, terms]
        limits = fits.limits(conf_level, self.pool)[groups, terms] if conf_int else None
        rows = tidy_coefficients(names, tests, limits, exponentiate)
        rows.insert(0, "group", np.array(fits.names, object)[groups])
        return rows

    def get_fitted(self) -> Vector:  # type: ignore[override]
        """Each row's fitted value in its own group."""
        return vector(self._fits.by_row.fitted, self._fits.by_row.labels)

    def get_resid(self, type: str | None = None) -> Vector:
        """The residuals: "response", or over the group's ("pearson") or the "pooled" error."""
        kind = choose("type", type or "response", ("response", "pearson", "pooled.pearson"))
        rows = self._fits.by_row
        residuals = rows.residuals
        if kind == "pearson":
            residuals = residuals / self._fits.sigmas[rows.groups]
        elif kind == "pooled.pearson":
            residuals = residuals / self._fits.pooled[0]
        return vector(residuals, rows.labels)

    def predict(self, newdata: Any = None) -> Vector:  # type: ignore[override]
        """Each row's prediction by its own group; without the group's column, by every group."""
        if newdata is None:
            return self.get_fitted()
        rows = as_frame(new_table(newdata))
        if not any(name in rows for node in self._by for name in node.names()):
            groups, places = np.divmod(np.arange(len(self) * len(rows)), max(len(rows), 1))
            means = self._fits.predicted(rows.iloc[places], groups)
            return vector(means, pd.Index(self._fits.names)[groups])
        labels = group_labels(self._by, Scope(rows, {}))
        unknown = [repr(name) for name in drop_unused(labels).levels if name not in self._places]
        if unknown:
            raise DataError(f"the new data have groups that were not fitted: {listed(unknown)}")
        groups = codes_in_levels(labels, labels.levels, self._fits.names)
        return vector(self._fits.predicted(rows, groups), rows.index)

    def nobs(self) -> int:
        """The number of rows used, in all the groups."""
        return int(self._fits.sizes.sum())

    def _head(self) -> list[str]:
        model, data = deparse(self._formula), deparse(self._data)
        return ["Call:", f"  Model: {model} ", f"   Data: {data} ", "", "Coefficients:"]

    def _listing(self, style: Style) -> Listing:
        (section,) = matrix_listing(self._fits.names, self._fits.terms, self._fits.values, style)
        sigma, df = self._fits.pooled
        foot = list(section.foot)
        if self.pool:
            foot += [
                "",
                f"Degrees of freedom: {self.nobs()} total; {df} residual",
                f"Residual standard error: {format_number(sigma, style.fewer(0))}",
            ]
        return [replace(section, head=self._head(), foot=foot, caption="Coefficients")]


class LmListSummary(Printed, Fields):
    """The summary of fits by group. `coefficients["x"]` is a table with a row for each group."""

    _fields = ("coefficients", "sigma", "r_squared", "df_residual", "RSE", "pool")

    def __init__(self, fits: GroupEstimates, head: list[str], pool: bool) -> None:
        self._fits = fits
        self._terms = fits.estimated()
        self.pool = pool
        self._tests = fits.tests(pool)[0][:, [fits.terms.index(name) for name in self._terms]]
        self._head = head
        self.RSE, self.df_residual = fits.pooled
        self.sigma = vector(fits.sigmas, pd.Index(fits.names), named=False)
        self.r_squared = vector(fits.r_squared, pd.Index(fits.names), named=False)

    @property
    def coefficients(self) -> TableList:
        """For each coefficient, its estimate and test in each group."""
        names, tests = pd.Index(self._fits.names), self._tests
        return TableList(self._terms, lambda at: table(Labelled(names, _COLUMNS, tests[:, at])))

    def get_coef(self) -> TableList:
        """The field `coefficients`."""
        return self.coefficients

    def _listing(self, style: Style) -> Listing:
        listing = [Section(self._head, caption="")]
        for place, term in enumerate(self._terms):
            (section,) = matrix_listing(self._fits.names, _COLUMNS, self._tests[:, place], style)
            listing.append(replace(section, head=[f"   {term} "], caption=term))
        sigma = format_number(self.RSE, style.fewer(0))
        line = f"Residual standard error: {sigma} on {self.df_residual} degrees of freedom"
        return [*listing, Section(["", line, ""] if self.pool else [""])]


def lmList(
    object: str,
    data: Any,
    *,
    subset: Any = None,
    na_action: str = "na.fail",
    pool: bool = True,
    env: Mapping[str, Any] | None = None,
) -> LmList:
    """Fit the same linear model to each group of rows, as the nlme package does.

    Args:
        object: A formula that ends in the groups: "y ~ x | g", or "y ~ x | a/b".
        data: A table.
        subset: As in `lm`.
        na_action: "na.fail", or "na.omit", which as in nlme drops a row with any column missing.
        pool: Whether `summary` and `tidy` use one residual error for all groups.
        env: As in `lm`.

    Returns:
        The fits, for `coef`, `summary`, `confint`, `tidy`, `fitted`, `resid` and `predict`.
        `fits["a"]` is one group's fit, and `fits.failed` says why any group has none.

    Example:
        >>> coef(lmList("mpg ~ wt | cyl", data("mtcars")))
          (Intercept)        wt
        4    39.57120 -5.647025
        6    28.40884 -2.780106
        8    23.86803 -2.192438
    """
    written, model, by = split_formula(object)
    if data is None:
        raise DataError("`lmList` needs `data`")
    given = {"subset": subset, "env": env}
    request, scope = new_request("lm", deparse(model), data, given, Caller(lmList))
    return LmList(request, scope, written, by, pool, na_action_name(na_action) != "na.fail")
