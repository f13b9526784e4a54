"""`lmList`: the same linear model, fitted to each group of rows."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from lmfit_r.base import limits
from lmfit_r.base.arguments import check_level, choose, refuse_positions
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError, listed, suggestion, warn
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA, format_number
from lmfit_r.base.progress import Progress
from lmfit_r.base.repeats import counted_warnings
from lmfit_r.core.call import new_request
from lmfit_r.core.caller import Caller
from lmfit_r.core.echo import na_action_name
from lmfit_r.core.estimates import tails
from lmfit_r.design.frame import total_offset
from lmfit_r.design.groups import Groups, group_labels, split_formula
from lmfit_r.design.parts import Parts, cuts_by_row
from lmfit_r.design.replay import new_table, replay
from lmfit_r.design.request import Request, prepare
from lmfit_r.design.response import numeric_response, response_of
from lmfit_r.language.deparse import deparse
from lmfit_r.language.scope import Scope
from lmfit_r.language.tree import Node
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.vectors import Style, matrix_listing
from lmfit_r.models.lm import Lm
from lmfit_r.results.pandas_types import Table, Vector, table, vector
from lmfit_r.results.printable import Fields, Printed
from lmfit_r.results.table_lists import TableList
from lmfit_r.solve.batched import WIDEST, solve_groups
from lmfit_r.values.convert import as_frame
from lmfit_r.values.vectors import Factor
from lmfit_r.verbs.intervals import chosen_places, interval_table
from lmfit_r.verbs.prediction import predict
from lmfit_r.verbs.tidy import tidy_coefficients

_TOL = 1e-7
_MOST_ELEMENTS = 2**25  # Of a dense matrix of all the groups.
_COLUMNS = ("Estimate", "Std. Error", "t value", "Pr(>|t|)")


class LmList(Printed):
    """What `lmList` returns. `fits["a"]` is a group's own fit, and `fits.items()` gives all."""

    def __init__(
        self, request: Request, scope: Scope, formula: Node, by: list[Node], pool: bool, omit: bool
    ) -> None:
        self._formula, self._by, self.pool = formula, by, pool
        self._frame, self._design = frame, design = prepare(request, scope)
        self._response = numeric_response(*response_of(request, frame))
        self._matrix = design.matrix(frame.values, frame.count)
        self._offset = total_offset(frame.values, design.terms)
        shared = cuts_by_row(request, frame)
        self._groups = Groups.of(by, scope, frame, omit, shared)
        self._parts = Parts(request, frame)
        self._names, count = self._groups.names, len(self._groups.names)
        width = len(design.names)
        limits.check(count * width, limits.GENERATED_VALUES, "there are too many coefficients")
        self._terms = list(design.names)
        self._values, self._variances = np.full((2, count, width), NA)
        self._present = np.zeros((count, width), bool)
        self._rss, self._r_squared = np.full((2, count), NA)
        self._sizes, self._df = np.zeros((2, count), int)
        self._alone: dict[int, Lm] = {}  # The groups that were fitted one by one.
        self._failed: dict[str, str] = {}
        together = shared and 0 < width <= WIDEST and frame.count * width <= _MOST_ELEMENTS
        self._together = self._fit_together() if together else np.zeros(count, bool)
        self._fit_alone(np.flatnonzero(~self._together).tolist())

    @property
    def names(self) -> list[str]:
        """The names of the groups."""
        return list(self._names)

    @property
    def failed(self) -> dict[str, str]:
        """Why each group that has no fit has none."""
        return dict(self._failed)

    def _fit_together(self) -> Array:
        """Fit all groups at once, and say for which of them that is the answer."""
        groups, intercept = self._groups, self._design.terms.intercept
        y = self._response if self._offset is None else self._response - self._offset
        columns = np.vstack([self._matrix.dense().T, y])
        fits = solve_groups(columns, groups.in_frame, groups.sizes, intercept, _TOL)
        safe = fits.safe
        for label in self._design.levels:
            if isinstance(factor := self._frame.values[label], Factor):
                safe = safe & groups.have_all(factor.codes[groups.in_frame], len(factor.levels))
        self._values[safe], self._variances[safe] = fits.coefficients[safe], fits.variances[safe]
        self._present[safe], self._rss[safe] = True, fits.rss[safe]
        self._sizes[safe] = groups.sizes[safe]
        self._df[safe] = groups.sizes[safe] - len(self._terms)
        explained = (fits.effects[safe, int(intercept) :] ** 2).sum(axis=1)
        self._r_squared[safe] = explained / np.maximum(explained + fits.rss[safe], 1e-300)
        return safe

    def _fit_alone(self, groups: list[int]) -> None:
        if not groups:
            return
        with counted_warnings("groups"), Progress("lmList", len(groups)) as progress:
            for group in groups:
                try:
                    self._alone[group] = self._fit(group)
                except LmfitError as error:
                    self._failed[self._names[group]] = str(error)
                progress.advance()
        if len(self._failed) == len(self._names):
            raise DataError(f"no group could be fitted: {self._failed[self._names[0]]}")
        for reason, count in Counter(self._failed.values()).most_common(3):
            which = listed(name for name, own in self._failed.items() if own == reason)
            warn(f"{count:,} of {len(self._names):,} groups ({which}) have no fit: {reason}")
        self._gather()

    def _in_order(self, names: dict[int, list[str]]) -> list[str]:
        """As in R, columns come in the order in which groups have them."""
        if self._together.any():
            names[int(self._together.argmax())] = self._design.names
        return list(dict.fromkeys(name for group in sorted(names) for name in names[group]))

    def _estimated(self) -> list[str]:
        """The coefficients that some group estimates."""
        fits = self._alone.items()
        return self._in_order({at: [x.design.names[j] for j in x.solution.kept] for at, x in fits})

    def _gather(self) -> None:
        """Enter the single fits."""
        terms = self._in_order({group: fit.design.names for group, fit in self._alone.items()})
        places = pd.Index(self._terms).get_indexer(pd.Index(terms))
        if terms != self._terms:
            self._present = self._present[:, places] & (places >= 0)
            self._values = np.where(self._present, self._values[:, places], NA)
            self._variances = np.where(self._present, self._variances[:, places], NA)
        self._terms, place = terms, {name: at for at, name in enumerate(terms)}
        for group, fit in self._alone.items():
            own, solution = np.array([place[x] for x in fit.design.names], int), fit.solution
            self._present[group, own] = True
            self._values[group, own[solution.kept]] = solution.estimates
            self._variances[group, own[solution.kept]] = (solution.inverse**2).sum(axis=1)
            self._rss[group], self._r_squared[group] = fit.deviance, fit.goodness().r_squared
            self._sizes[group], self._df[group] = fit.n, fit.df_residual

    def _fit(self, group: int) -> Lm:
        request = self._parts.request
        words = {"formula": Node("name", "object"), "data": Node("name", "dat")}
        words["na.action"] = Node("name", "na.action")
        request = replace(request, words=words, data_owner="", home=("", ""))
        return Lm.requested(request, self._parts.scope(self._groups.rows(group)))

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self._names)}

    def __getitem__(self, name: str) -> Lm:
        refuse_positions([name], self._names, "group")
        if name not in self._places:
            raise KeyError(f"no group {name!r}{suggestion(str(name), self._names)}")
        if name in self._failed:
            raise DataError(f"the group {name!r} has no fit: {self._failed[name]}")
        group = self._places[name]
        return self._alone[group] if group in self._alone else self._fit(group)

    def __len__(self) -> int:
        return len(self._names)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def keys(self) -> list[str]:
        """The names of the groups that have a fit."""
        return [name for name in self._names if name not in self._failed]

    def values(self) -> Iterator[Lm]:
        """Their fits."""
        return (self[name] for name in self.keys())

    def items(self) -> Iterator[tuple[str, Lm]]:
        """The name and the fit of each group that has one."""
        return zip(self.keys(), self.values())

    @property
    def _pooled(self) -> tuple[float, int]:
        """The residual standard error of all groups together, and its degrees of freedom."""
        df = int(self._sizes.sum() - self._present.sum())  # nlme counts aliased columns too.
        return float(np.sqrt(self._rss[self._df > 0].sum() / df)) if df > 0 else np.nan, df

    @property
    def _sigmas(self) -> Array:
        own = np.sqrt(self._rss / np.maximum(self._df, 1))
        return np.where(self._df > 0, own, np.where(self._sizes > 0, np.nan, NA))

    def _tests(self, pool: bool) -> tuple[Array, Array]:
        """The four columns of a coefficient table by group and term, and each group's df."""
        sigmas, df = self._sigmas, self._df
        if pool:
            sigmas, df = (
                np.where(df > 0, self._pooled[0], sigmas),
                np.full(len(df), self._pooled[1]),
            )
        with np.errstate(all="ignore"):
            errors = np.sqrt(self._variances) * sigmas[:, None]
            statistics = self._values / errors
        p_values = 2 * special.stdtr(df[:, None], -np.abs(statistics))
        tests = np.stack([self._values, errors, statistics, p_values], axis=-1)
        unknown = np.isnan(self._values)
        tests[unknown] = NA
        if pool:  # R rescales by the group's own sigma, and so spreads its NaN.
            tests[unknown & ((self._df == 0) & (self._sizes > 0))[:, None], 1] = np.nan
        return tests, df

    def _limits(self, level: float, pool: bool) -> Array:
        tests, df = self._tests(pool)
        distinct, which = np.unique(df, return_inverse=True)
        quantiles = special.stdtrit(distinct[:, None], tails(level))[which]
        found = tests[..., :1] + tests[..., 1:2] * quantiles[:, None]
        return np.where(np.isnan(tests[..., :1]), NA, found)

    def get_coef(self) -> Table:
        """The coefficients: a row for each group."""
        return table(Labelled(pd.Index(self._names), self._terms, self._values))

    def summary(self, pool: bool | None = None) -> "LmListSummary":
        """Each coefficient's test in each group, by the pooled error unless `pool` is False."""
        return LmListSummary(self, self.pool if pool is None else pool)

    def confint(self, parm: Any = None, level: float = 0.95) -> TableList:
        """Each group's intervals. As in R, they rest on its own residual error."""
        check_level(level)
        found, chosen = self._limits(level, False), chosen_places(parm, self._terms)

        def of_group(group: int) -> Table:
            fit = self._alone.get(group)
            names = self._design.names if fit is None else fit.design.names
            own = names if parm is None else [self._terms[at] for at in chosen]
            return interval_table(
                self._terms, found[group], [x for x in own if x in self._terms], level
            )

        return TableList(self._names, of_group)

    def tidy(
        self, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
    ) -> pd.DataFrame:
        """A row for each coefficient of each group, as in `summary`. A failed group's are NA."""
        check_level(conf_level, "conf_level")
        groups, terms = np.nonzero(self._present | (self._sizes == 0)[:, None])
        found = self._limits(conf_level, self.pool)[groups, terms] if conf_int else None
        names, tests = np.array(self._terms, object)[terms], self._tests(self.pool)[0]
        rows = tidy_coefficients(names, tests[groups, terms], found, exponentiate)
        rows.insert(0, "group", np.array(self._names, object)[groups])
        return rows

    def _means(self, x: Array, offset: Array | None, groups: Array) -> Array:
        """Predictions for rows of groups that were fitted together."""
        places = [self._terms.index(name) for name in self._design.names]
        means = np.einsum("ij,ij->i", x, self._values[:, places][groups])
        return np.asarray(means if offset is None else means + offset)

    @cached_property
    def _by_row(self) -> tuple[Array, Array, Array, pd.Index]:
        """The fitted values, residuals, groups and labels of the rows used, in the data's order."""
        groups, parts = self._groups, []
        if self._together.any():
            codes = np.repeat(np.arange(len(self._names)), groups.sizes)
            used = self._together[codes]
            rows = groups.in_frame[used]
            offset = None if self._offset is None else self._offset[rows]
            means = self._means(self._matrix.dense()[rows], offset, codes[used])
            parts.append((groups.order[used], means, self._response[rows] - means, codes[used]))
        for group, fit in self._alone.items():
            rows, complete = groups.rows(group), fit.frame.rows.complete
            rows = rows if complete is None else rows[complete]
            parts.append((rows, fit.mu, fit.raw_errors, np.full(len(rows), group)))
        rows, means, errors, codes = (np.concatenate(part) for part in zip(*parts))
        order = np.argsort(rows, kind="stable")
        return means[order], errors[order], codes[order], self._frame.rows.source.take(rows[order])

    def get_fitted(self) -> Vector:
        """Each row's fitted value in its own group."""
        return vector(self._by_row[0], self._by_row[3])

    def get_resid(self, type: str | None = None) -> Vector:
        """The residuals: "response", or over the group's ("pearson") or the "pooled" error."""
        kind = choose("type", type or "response", ("response", "pearson", "pooled.pearson"))
        _, errors, groups, labels = self._by_row
        if kind != "response":
            errors = errors / (self._sigmas[groups] if kind == "pearson" else self._pooled[0])
        return vector(errors, labels)

    def _predicted(self, rows: pd.DataFrame, groups: Array) -> Array:
        means, together = np.full(len(rows), NA), (groups >= 0) & self._together[groups]
        if together.any():
            new = replay(self._design, self._frame, None, rows[together])
            known = np.flatnonzero(together)
            known = known if new.rows.complete is None else known[new.rows.complete]
            means[known] = self._means(new.matrix.dense(), new.offset, groups[known])
        for group, own in pd.Series(groups).groupby(groups).indices.items():
            if group in self._alone:
                means[own] = predict(self._alone[group], rows.iloc[own])  # type: ignore[index]
        return means

    def predict(self, newdata: Any = None) -> Vector:
        """Each row's prediction by its own group; without the group's column, by every group."""
        if newdata is None:
            return self.get_fitted()
        rows = as_frame(new_table(newdata))
        if not any(name in rows for node in self._by for name in node.names()):
            groups, places = np.divmod(np.arange(len(self) * len(rows)), max(len(rows), 1))
            return vector(self._predicted(rows.iloc[places], groups), pd.Index(self._names)[groups])
        labels = group_labels(self._by, Scope(rows, {}))
        known = np.array([*(self._places.get(name, -2) for name in labels.levels), -1])
        groups = known[labels.codes]
        if (groups == -2).any():
            unknown = (repr(labels.levels[code]) for code in np.unique(labels.codes[groups == -2]))
            raise DataError(f"the new data have groups that were not fitted: {listed(unknown)}")
        return vector(self._predicted(rows, groups), rows.index)

    def _head(self) -> list[str]:
        data = deparse(self._parts.request.words["data"])
        return [
            "Call:",
            f"  Model: {deparse(self._formula)} ",
            f"   Data: {data} ",
            "",
            "Coefficients:",
        ]

    def _listing(self, style: Style) -> Listing:
        (section,) = matrix_listing(self._names, self._terms, self._values, style)
        sigma, df = self._pooled
        foot = [
            "",
            f"Degrees of freedom: {self._sizes.sum()} total; {df} residual",
            f"Residual standard error: {format_number(sigma, style.fewer(0))}",
        ]
        foot = [*section.foot, *(foot if self.pool else ())]
        return [replace(section, head=self._head(), foot=foot, caption="Coefficients")]


class LmListSummary(Printed, Fields):
    """The summary of fits by group. `coefficients["x"]` is a table with a row for each group."""

    _fields = ("coefficients", "sigma", "r_squared", "df_residual", "RSE", "pool")

    def __init__(self, fits: LmList, pool: bool) -> None:
        self._fits, self._terms, self.pool = fits, fits._estimated(), pool
        self._tests = fits._tests(pool)[0][:, [fits._terms.index(name) for name in self._terms]]
        self.RSE, self.df_residual = fits._pooled
        self.sigma = vector(fits._sigmas, pd.Index(fits.names), named=False)
        self.r_squared = vector(fits._r_squared, pd.Index(fits.names), named=False)

    @property
    def coefficients(self) -> TableList:
        """For each coefficient, its estimate and test in each group."""
        names, tests = pd.Index(self._fits.names), self._tests
        return TableList(self._terms, lambda at: table(Labelled(names, _COLUMNS, tests[:, at])))

    def get_coef(self) -> TableList:
        """The field `coefficients`."""
        return self.coefficients

    def _listing(self, style: Style) -> Listing:
        listing = [Section(self._fits._head(), caption="")]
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
