"""The numbers behind `lmList`: groups fitted all at once where that is safe, or else one by one."""

from collections import Counter
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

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
from lmfit_r.core.least_squares_fit import tolerance
from lmfit_r.design.frame import total_offset
from lmfit_r.design.grouping import Groups
from lmfit_r.design.parts import Parts, cuts_by_row
from lmfit_r.design.replay import replay
from lmfit_r.design.request import Request, prepare
from lmfit_r.design.response import numeric_response, response_of
from lmfit_r.language.scope import Scope
from lmfit_r.language.tree import Node
from lmfit_r.models.lm import Lm
from lmfit_r.solver.batched import WIDEST, solve_groups
from lmfit_r.values.vectors import Factor
from lmfit_r.verbs.prediction import predict

_MOST_ELEMENTS = 2**25  # Of a dense matrix of all the groups.


class FittedRows(NamedTuple):
    """The rows that were used, in the data's order."""

    fitted: Array
    residuals: Array
    groups: Array
    labels: pd.Index


class GroupEstimates:
    """The estimates of every group.

    Each array has a row for each of the groups' `names`, and any columns are the coefficients that
    `terms` names. A group that lacks a level of some factor lacks its coefficient: see `present`.
    """

    def __init__(self, request: Request, scope: Scope, by: list[Node], omit: bool) -> None:
        frame, design = prepare(request, scope)
        self._frame = frame
        self.design = design
        self._response = numeric_response(*response_of(request, frame))
        self._matrix = design.matrix(frame.values, frame.count)
        self._offset = total_offset(frame.values, design.terms)
        # Whether each group's columns are just its rows of the whole's, as those of `poly` are not.
        shared = cuts_by_row(request, frame)
        self._groups = Groups.of(by, scope, frame, omit, shared)
        self._parts = Parts(request, frame)
        self.names = self._groups.names

        count, width = len(self.names), len(design.names)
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
        self.values[safe] = fits.coefficients[safe]
        self._variances[safe] = fits.variances[safe]
        self.present[safe] = True
        self._rss[safe] = fits.rss[safe]
        self.sizes[safe] = groups.sizes[safe]
        self._df[safe] = groups.sizes[safe] - len(self.terms)
        explained = (fits.effects[safe, int(intercept) :] ** 2).sum(axis=1)
        self.r_squared[safe] = explained / np.maximum(explained + fits.rss[safe], 1e-300)
        return safe

    def _fit_alone(self, groups: list[int]) -> None:
        """Fit some groups one by one, and warn of those that can't be fitted."""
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
            which = listed(name for name, cause in self.failed.items() if cause == reason)
            warn(f"{count:,} of {len(self.names):,} groups ({which}) have no fit: {reason}")
        self._enter_single_fits()

    def _in_order(self, names: dict[int, list[str]]) -> list[str]:
        """As in R, columns come in the order in which groups have them."""
        if self._together.any():
            names[int(self._together.argmax())] = self.design.names
        return list(dict.fromkeys(name for group in sorted(names) for name in names[group]))

    def estimated(self) -> list[str]:
        """The coefficients that some group estimates."""
        return self._in_order(
            {group: fit.estimates.kept_names for group, fit in self.alone.items()}
        )

    def _enter_single_fits(self) -> None:
        """Enter the single fits in the arrays, which gain any coefficient that only they have."""
        terms = self._in_order({group: fit.design.names for group, fit in self.alone.items()})
        places = pd.Index(self.terms).get_indexer(pd.Index(terms))
        if terms != self.terms:
            self.present = self.present[:, places] & (places >= 0)
            self.values = np.where(self.present, self.values[:, places], NA)
            self._variances = np.where(self.present, self._variances[:, places], NA)
        self.terms = terms
        column_of = {name: column for column, name in enumerate(terms)}
        for group, fit in self.alone.items():
            columns = np.array([column_of[name] for name in fit.design.names], int)
            estimated = columns[fit.solution.kept]
            self.present[group, columns] = True
            self.values[group, estimated] = fit.solution.estimates
            self._variances[group, estimated] = (fit.solution.inverse**2).sum(axis=1)
            self._rss[group] = fit.deviance
            self.r_squared[group] = fit.explained_variance().r_squared
            self.sizes[group] = fit.n
            self._df[group] = fit.df_residual

    def fit(self, group: int) -> Lm:
        """One group's fit, made anew."""
        request = self._parts.request
        # These are the words that nlme's own call of `lm` prints.
        words = {"formula": Node("name", "object"), "data": Node("name", "dat")}
        words["na.action"] = Node("name", "na.action")
        request = replace(request, words=words, data_owner="", call_site=("", ""))
        return Lm.from_request(request, self._parts.scope(self._groups.rows(group)))

    @property
    def pooled(self) -> tuple[float, int]:
        """The residual standard error of all groups together, and its degrees of freedom."""
        df = int(self.sizes.sum() - self.present.sum())  # nlme counts aliased columns too.
        return float(np.sqrt(self._rss[self._df > 0].sum() / df)) if df > 0 else np.nan, df

    @property
    def sigmas(self) -> Array:
        """Each group's own residual standard error."""
        sigmas = np.sqrt(self._rss / np.maximum(self._df, 1))
        sigmas[self._df == 0] = np.nan
        sigmas[self.sizes == 0] = NA  # R tells a failed fit from one with no residuals.
        return sigmas

    def tests(self, pool: bool) -> tuple[Array, Array]:
        """The four columns of a coefficient table by group and term, and each group's df."""
        sigmas, df = self.sigmas, self._df
        if pool:
            sigma, total = self.pooled
            sigmas = np.where(df > 0, sigma, sigmas)
            df = np.full(len(df), total)
        with np.errstate(all="ignore"):
            std_errors = np.sqrt(self._variances) * sigmas[:, None]
            statistics = self.values / std_errors
        p_values = 2 * special.stdtr(df[:, None], -np.abs(statistics))
        tests = np.stack([self.values, std_errors, statistics, p_values], axis=-1)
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
    def by_row(self) -> FittedRows:
        """The fitted value and the residual of each row, by the fit of its group."""
        groups = self._groups
        parts = []
        if self._together.any():
            codes = np.repeat(np.arange(len(self.names)), groups.sizes)
            used = self._together[codes]
            rows = groups.in_frame[used]
            offset = None if self._offset is None else self._offset[rows]
            means = self._means(self._matrix.dense()[rows], offset, codes[used])
            parts.append((groups.order[used], means, self._response[rows] - means, codes[used]))
        for group, fit in self.alone.items():
            rows, complete = groups.rows(group), fit.frame.rows.complete
            if complete is not None:
                rows = rows[complete]
            parts.append((rows, fit.mu, fit.raw_residuals, np.full(len(rows), group)))
        rows, means, residuals, codes = (np.concatenate(part) for part in zip(*parts))
        order = np.argsort(rows, kind="stable")
        labels = self._frame.rows.source.take(rows[order])
        return FittedRows(means[order], residuals[order], codes[order], labels)

    def predicted(self, rows: pd.DataFrame, groups: Array) -> Array:
        """Each new row's prediction by its group; NA for group -1."""
        means = np.full(len(rows), NA)
        together = (groups >= 0) & self._together[groups]
        if together.any():
            new = replay(self.design, self._frame, None, rows[together])
            known = np.flatnonzero(together)
            if new.rows.complete is not None:
                known = known[new.rows.complete]
            means[known] = self._means(new.matrix.dense(), new.offset, groups[known])
        for group, places in pd.Series(groups).groupby(groups).indices.items():
            if group in self.alone:
                means[places] = predict(self.alone[group], rows.iloc[places])  # type: ignore[index]
        return means
