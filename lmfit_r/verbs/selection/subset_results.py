"""What `regsubsets` returns, and its summary."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log
from numbers import Integral
from typing import TYPE_CHECKING, Any, overload

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError
from lmfit_r.core.estimates import Estimates
from lmfit_r.core.headings import Expression
from lmfit_r.graphics import canvas, lettering
from lmfit_r.language.deparse import deparse_lines
from lmfit_r.language.parse import parse_formula
from lmfit_r.language.tree import Node
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import Style, row_names
from lmfit_r.results.pandas_types import Table, Vector, square, vector
from lmfit_r.results.printable import Fields, Printed
from lmfit_r.solver.triangle import solve_columns

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The summary's field for each `scale` of the plot, and for each column of `tidy`.
_PLOT_SCALES = {"bic": "bic", "Cp": "cp", "adjr2": "adjr2", "r2": "rsq"}
_TIDY_COLUMNS = {"r.squared": "rsq", "adj.r.squared": "adjr2", "BIC": "bic", "mallows_cp": "cp"}
_MOST_TICKS = 20


@dataclass(frozen=True, eq=False)
class SubsetProblem:
    """A least-squares problem to choose columns from. All is in the order of the formula."""

    root: Array  # The upper triangle of the weighted `[X y]`.
    rows: int
    names: Sequence[str]
    has_intercept: bool
    forced_in: Array  # A mask, which includes the intercept.
    forced_out: Array
    full_rss: float  # The residual sum of squares with every column.

    @property
    def search_order(self) -> Array:
        """The columns in the order of the results: forced in, then free, then forced out."""
        return np.argsort(self.forced_out.astype(int) - self.forced_in, kind="stable")

    @property
    def allowed_count(self) -> int:
        """The number of columns that are not forced out."""
        return int(np.count_nonzero(~self.forced_out))

    @property
    def first_predictor(self) -> int:
        """The place of the first column that is not the intercept."""
        return 1 if self.has_intercept else 0


def _logical_cells(mask: Array) -> list[str]:
    return ["TRUE" if flag else "FALSE" for flag in mask]


class Subsets(Printed):
    """What `regsubsets` returns. As in R, its models are numbered from 1."""

    def __init__(
        self,
        problem: SubsetProblem,
        members: Array,
        rss: Array,
        method: str,
        nbest: int,
        nvmax: int,
        call: Node | None,
        formula: str | None,
    ) -> None:
        """`members` has a row for each model: a mask over the columns in their `search_order`."""
        self._problem = problem
        self._members = members
        self._rss = rss
        self._call = call
        self._names = [problem.names[place] for place in problem.search_order]
        self.method = method
        self.nbest = nbest
        self.nvmax = nvmax
        # A `.` stays as it was written, so that `model_matrix` can expand it for new data.
        self.formula = None if formula is None else Expression.of(parse_formula(formula))

    def _listing(self, style: Style) -> Listing:
        problem = self._problem
        head = ["Subset selection object"]
        if self._call:
            first_line, *other_lines = deparse_lines(self._call)
            head += [f"Call: {first_line}", *other_lines]
        intercept_note = " (and intercept)" if problem.has_intercept else ""
        head.append(f"{len(problem.names) - problem.first_predictor} Variables {intercept_note}")
        # leaps shows the flags in the formula's order beside names in the order of the search. It
        # leaves out the first column even when that is no intercept.
        flags = [_logical_cells(problem.forced_in[1:]), _logical_cells(problem.forced_out[1:])]
        foot = [
            f"{self.nbest} subsets of each size up to {self.nvmax}",
            f"Selection Algorithm: {self.method}",
        ]
        return [Section(head, Grid(self._names[1:], ["Forced in", "Forced out"], flags), foot)]

    def _estimates(self, id: object) -> Estimates:
        """The estimates of the model with this number."""
        if isinstance(id, np.integer):
            raise LmfitError(
                f"models count from 1, but numpy's {id} may be a position from `argmin`; write "
                f"`summary(search).bic.idxmin()`, or `int(id)` for model {id}"
            )
        if not isinstance(id, Integral) or not 1 <= int(id) <= len(self._rss):
            raise LmfitError(
                f"`id` is the number of a model, from 1 to {len(self._rss)}, not {id!r}"
            )
        problem = self._problem
        columns = problem.search_order[self._members[int(id) - 1]]
        solution = solve_columns(problem.root, columns, 0)
        df = problem.rows - len(columns)
        names = [problem.names[place] for place in columns]
        return Estimates.from_solution(names, solution, solution.rss / df if df else np.nan, df)

    @overload
    def get_coef(self, id: int) -> Vector: ...
    @overload
    def get_coef(self, id: Sequence[int] | Array) -> list[Vector]: ...
    def get_coef(self, id: Any = None) -> Vector | list[Vector]:
        """The coefficients of one model, or a list of them for several."""
        if isinstance(id, np.ndarray):
            id = id.tolist()
        if isinstance(id, Sequence) and not isinstance(id, str):
            return [self.get_coef(number) for number in id]
        estimates = self._estimates(id)
        return vector(estimates.values, estimates.names)

    def vcov(self, id: int) -> Table:
        """The covariance of one model's coefficients."""
        estimates = self._estimates(id)
        return square(estimates.names, estimates.covariance)

    def summary(self) -> "SubsetsSummary":
        """Each model's columns and criteria."""
        return SubsetsSummary(self)

    def tidy(self) -> pd.DataFrame:
        """A row for each model: its columns, then its criteria."""
        summary = self.summary()
        criteria = {name: summary[field].to_numpy() for name, field in _TIDY_COLUMNS.items()}
        return pd.DataFrame(self._members.copy(), columns=self._names).assign(**criteria)

    def plot(self, scale: str = "bic", *, main: str = "", ax: "Axes | None" = None) -> "Axes":
        """The models' columns, with the best by "bic", "Cp", "adjr2" or "r2" at the top."""
        scale = choose("scale", scale, _PLOT_SCALES)
        criteria = self.summary()[_PLOT_SCALES[scale]].to_numpy()
        merit = criteria if scale in ("r2", "adjr2") else -criteria
        worst_first = np.argsort(merit, kind="stable")
        shades = np.linspace(0.25, 1, len(criteria))[:, None] * self._members[worst_first]
        (panel,) = canvas.panels(ax)
        panel.imshow(shades, "Greys", vmin=0, vmax=1, aspect="auto", origin="lower")
        canvas.label_categories(panel, self._names)
        ticks = range(0, len(criteria), len(criteria) // _MOST_TICKS + 1)
        panel.set_yticks(ticks, [f"{criteria[worst_first[tick]]:.3g}" for tick in ticks])
        canvas.label_axes(panel, "", scale, lettering.author_label(main))
        return panel


class _StarMatrix(Table):
    """A matrix of text, which R prints in quotes."""

    def _is_numeric(self) -> bool:
        return True  # Only a numeric table keeps R's look.

    def _listing(self, style: Style) -> Listing:
        cells = [[f'"{star}"' for star in column] for column in self.to_numpy().T]
        return [Section((), Grid(row_names(self.index), row_names(self.columns), cells, left=True))]


class SubsetsSummary(Printed, Fields):
    """The models that `regsubsets` found. A criterion's `idxmin()` is its best model's number."""

    _fields = ("which", "rsq", "rss", "adjr2", "cp", "bic", "outmat", "obj")

    @np.errstate(all="ignore")  # With more columns than rows, some criteria are undefined.
    def __init__(self, search: Subsets) -> None:
        problem = search._problem
        rows = problem.rows
        rss = search._rss
        parameters = search._members.sum(axis=1)
        total_squares = (problem.root[problem.first_predictor :, -1] ** 2).sum()
        total_df = rows - problem.first_predictor
        unexplained = rss / total_squares
        # leaps takes the sum of squares of all the columns, and the df of those not forced out.
        error_variance = np.divide(problem.full_rss, rows - problem.allowed_count)

        def by_model(values: Array) -> Vector:
            return vector(values, range(1, len(rss) + 1), named=False)

        self.obj = search
        self.rss = by_model(rss)
        self.rsq = by_model(1 - unexplained)
        self.adjr2 = by_model(1 - unexplained * total_df / (rows - parameters))
        self.cp = by_model(rss / error_variance - rows + 2 * parameters)
        self.bic = by_model(rows * np.log(unexplained) + parameters * log(rows))
        self._sizes = (parameters - problem.first_predictor).tolist()

    @property
    def which(self) -> Table:
        """Whether each model has each column. The rows are labelled by size."""
        return Table(self.obj._members.copy(), self._sizes, self.obj._names)

    @property
    def outmat(self) -> Table:
        """The same with stars, without the intercept. A row's label is its size and its rank."""
        labels = []
        for place, size in enumerate(self._sizes):
            rank_in_size = place - self._sizes.index(size) + 1
            labels.append(f"{size}  ( {rank_in_size} )")
        first = self.obj._problem.first_predictor
        stars = np.where(self.obj._members[:, first:], "*", " ")
        return _StarMatrix(stars, labels, self.obj._names[first:])

    def _listing(self, style: Style) -> Listing:
        return [*self.obj._listing(style), *self.outmat._listing(style)]
