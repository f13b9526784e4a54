"""The numbers behind `lmList`: groups fitted all at once where that is safe, or else one by one."""

from collections import Counter
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError, listed, warn
from lmfit_r.base.numbers import NA
from lmfit_r.base.progress import Progress
from lmfit_r.base.repeats import counted_warnings
from lmfit_r.core.estimates import tails
from lmfit_r.core.least_squares import tolerance
from lmfit_r.design.frame import total_offset
from lmfit_r.design.groups import Groups
from lmfit_r.design.parts import Parts, cuts_by_row
from lmfit_r.design.replay import replay
from lmfit_r.design.request import Request, prepare
from lmfit_r.design.response import numeric_response, response_of
from lmfit_r.language.scope import Scope
from lmfit_r.language.tree import Node
from lmfit_r.models.lm import Lm
from lmfit_r.solve.batched import WIDEST, solve_groups
from lmfit_r.values.vectors import Factor
from lmfit_r.verbs.prediction import predict

_MOST_ELEMENTS = 2**25  # Of a dense matrix of all the groups.


class GroupEstimates:
    """Each array has a row for each of `names`, and any columns are those of `terms`."""

    def __init__(self, request: Request, scope: Scope, by: list[Node], omit: bool) -> None:
        self._frame, self.design = frame, design = prepare(request, scope)
        self._response = numeric_response(*response_of(request, frame))
        self._matrix = design.matrix(frame.values, frame.count)
        self._offset = total_offset(frame.values, design.terms)
        shared = cuts_by_row(request, frame)
        self._groups = Groups.of(by, scope, frame, omit, shared)
        self._parts = Parts(request, frame)
        self.names, count = self._groups.names, len(self._groups.names)
        width = len(design.names)
        limits.check(count * width, limits.GENERATED_VALUES, "there are too many coefficients")
        self.terms = list(design.names)
        self.values, self._variances = np.full((2, count, width), NA)
        self.present = np.zeros((count, width), bool)
        self._rss, self.r_squared = np.full((2, count), NA)
        self.sizes, self._df = np.zeros((2, count), int)
        self.alone: dict[int, Lm] = {}  # The groups that were fitted one by one.
        self.failed: dict[str, str] = {}
        together = shared and 0 < width <= WIDEST and frame.count * width <= _MOST_ELEMENTS
        self._together = self._fit_together() if together else np.zeros(count, bool)
        self._fit_alone(np.flatnonzero(~self._together).tolist())

    def _fit_together(self) -> Array:
        """Fit all groups at once, and say for which of them that is the answer."""
        groups, intercept = self._groups, self.design.terms.intercept
        y = self._response if self._offset is None else self._response - self._offset
        columns = np.vstack([self._matrix.dense().T, y])
        tol = tolerance(self._parts.request)
        fits = solve_groups(columns, groups.in_frame, groups.sizes, intercept, tol)
        safe = fits.safe
        for label in self.design.levels:
            if isinstance(factor := self._frame.values[label], Factor):
                safe = safe & groups.have_all(factor.codes[groups.in_frame], len(factor.levels))
        self.values[safe], self._variances[safe] = fits.coefficients[safe], fits.variances[safe]
        self.present[safe], self._rss[safe] = True, fits.rss[safe]
        self.sizes[safe] = groups.sizes[safe]
        self._df[safe] = groups.sizes[safe] - len(self.terms)
        explained = (fits.effects[safe, int(intercept) :] ** 2).sum(axis=1)
        self.r_squared[safe] = explained / np.maximum(explained + fits.rss[safe], 1e-300)
        return safe

    def _fit_alone(self, groups: list[int]) -> None:
        if not groups:
            return
        with counted_warnings("groups"), Progress("lmList", len(groups)) as progress:
            for group in groups:
                try:
                    self.alone[group] = self.fit(group)
                except LmfitError as error:
                    self.failed[self.names[group]] = str(error)
                progress.advance()
        if len(self.failed) == len(self.names):
            raise DataError(f"no group could be fitted: {self.failed[self.names[0]]}")
        for reason, count in Counter(self.failed.values()).most_common(3):
            which = listed(name for name, own in self.failed.items() if own == reason)
            warn(f"{count:,} of {len(self.names):,} groups ({which}) have no fit: {reason}")
        self._gather()

    def _in_order(self, names: dict[int, list[str]]) -> list[str]:
        """As in R, columns come in the order in which groups have them."""
        if self._together.any():
            names[int(self._together.argmax())] = self.design.names
        return list(dict.fromkeys(name for group in sorted(names) for name in names[group]))

    def estimated(self) -> list[str]:
        """The coefficients that some group estimates."""
        fits = self.alone.items()
        return self._in_order({at: [x.design.names[j] for j in x.solution.kept] for at, x in fits})

    def _gather(self) -> None:
        """Enter the single fits."""
        terms = self._in_order({group: fit.design.names for group, fit in self.alone.items()})
        places = pd.Index(self.terms).get_indexer(pd.Index(terms))
        if terms != self.terms:
            self.present = self.present[:, places] & (places >= 0)
            self.values = np.where(self.present, self.values[:, places], NA)
            self._variances = np.where(self.present, self._variances[:, places], NA)
        self.terms, place = terms, {name: at for at, name in enumerate(terms)}
        for group, fit in self.alone.items():
            own, solution = np.array([place[x] for x in fit.design.names], int), fit.solution
            self.present[group, own] = True
            self.values[group, own[solution.kept]] = solution.estimates
            self._variances[group, own[solution.kept]] = (solution.inverse**2).sum(axis=1)
            self._rss[group], self.r_squared[group] = (
                fit.deviance,
                fit.explained_variance().r_squared,
            )
            self.sizes[group], self._df[group] = fit.n, fit.df_residual

    def fit(self, group: int) -> Lm:
        """One group's fit, made anew."""
        request = self._parts.request
        words = {"formula": Node("name", "object"), "data": Node("name", "dat")}
        words["na.action"] = Node("name", "na.action")
        request = replace(request, words=words, data_owner="", home=("", ""))
        return Lm.from_request(request, self._parts.scope(self._groups.rows(group)))

    @property
    def pooled(self) -> tuple[float, int]:
        """The residual standard error of all groups together, and its degrees of freedom."""
        df = int(self.sizes.sum() - self.present.sum())  # nlme counts aliased columns too.
        return float(np.sqrt(self._rss[self._df > 0].sum() / df)) if df > 0 else np.nan, df

    @property
    def sigmas(self) -> Array:
        """Each group's own residual standard error."""
        own = np.sqrt(self._rss / np.maximum(self._df, 1))
        return np.where(self._df > 0, own, np.where(self.sizes > 0, np.nan, NA))

    def tests(self, pool: bool) -> tuple[Array, Array]:
        """The four columns of a coefficient table by group and term, and each group's df."""
        sigmas, df = self.sigmas, self._df
        if pool:
            sigma, total = self.pooled
            sigmas, df = np.where(df > 0, sigma, sigmas), np.full(len(df), total)
        with np.errstate(all="ignore"):
            errors = np.sqrt(self._variances) * sigmas[:, None]
            statistics = self.values / errors
        p_values = 2 * special.stdtr(df[:, None], -np.abs(statistics))
        tests = np.stack([self.values, errors, statistics, p_values], axis=-1)
        unknown = np.isnan(self.values)
        tests[unknown] = NA
        if pool:  # R rescales by the group's own sigma, and so spreads its NaN.
            tests[unknown & ((self._df == 0) & (self.sizes > 0))[:, None], 1] = np.nan
        return tests, df

    def limits(self, level: float, pool: bool) -> Array:
        """The lower and upper limits, by group and term."""
        tests, df = self.tests(pool)
        distinct, which = np.unique(df, return_inverse=True)
        quantiles = special.stdtrit(distinct[:, None], tails(level))[which]
        found = tests[..., :1] + tests[..., 1:2] * quantiles[:, None]
        return np.where(np.isnan(tests[..., :1]), NA, found)

    def _means(self, x: Array, offset: Array | None, groups: Array) -> Array:
        """Predictions for rows of groups that were fitted together."""
        places = [self.terms.index(name) for name in self.design.names]
        means = np.einsum("ij,ij->i", x, self.values[:, places][groups])
        return np.asarray(means if offset is None else means + offset)

    @cached_property
    def by_row(self) -> tuple[Array, Array, Array, pd.Index]:
        """The fitted values, residuals, groups and labels of the rows used, in the data's order."""
        groups, parts = self._groups, []
        if self._together.any():
            codes = np.repeat(np.arange(len(self.names)), groups.sizes)
            used = self._together[codes]
            rows = groups.in_frame[used]
            offset = None if self._offset is None else self._offset[rows]
            means = self._means(self._matrix.dense()[rows], offset, codes[used])
            parts.append((groups.order[used], means, self._response[rows] - means, codes[used]))
        for group, fit in self.alone.items():
            rows, complete = groups.rows(group), fit.frame.rows.complete
            rows = rows if complete is None else rows[complete]
            parts.append((rows, fit.mu, fit.raw_residuals, np.full(len(rows), group)))
        rows, means, errors, codes = (np.concatenate(part) for part in zip(*parts))
        order = np.argsort(rows, kind="stable")
        return means[order], errors[order], codes[order], self._frame.rows.source.take(rows[order])

    def predicted(self, rows: pd.DataFrame, groups: Array) -> Array:
        """Each new row's prediction by its group; NA for group -1."""
        means, together = np.full(len(rows), NA), (groups >= 0) & self._together[groups]
        if together.any():
            new = replay(self.design, self._frame, None, rows[together])
            known = np.flatnonzero(together)
            known = known if new.rows.complete is None else known[new.rows.complete]
            means[known] = self._means(new.matrix.dense(), new.offset, groups[known])
        for group, own in pd.Series(groups).groupby(groups).indices.items():
            if group in self.alone:
                means[own] = predict(self.alone[group], rows.iloc[own])  # type: ignore[index]
        return means
