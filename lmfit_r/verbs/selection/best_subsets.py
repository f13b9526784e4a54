"""`regsubsets`: the best subsets of a linear model's columns, as in the leaps package."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import comb, log
from numbers import Integral
from string import ascii_lowercase
from typing import Any, overload

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arguments import choose, chosen_places
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError, ModelError
from lmfit_r.core.call import new_request
from lmfit_r.core.caller import Caller
from lmfit_r.core.echo import call_words
from lmfit_r.core.estimates import Estimates
from lmfit_r.core.least_squares import LeastSquares
from lmfit_r.design.columns import Design
from lmfit_r.design.request import prepare
from lmfit_r.graphics import canvas, lettering
from lmfit_r.language.deparse import deparse_lines
from lmfit_r.language.tree import Node, call
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import Style, row_names
from lmfit_r.results.arrays import RowArray
from lmfit_r.results.pandas_types import Table, Vector, square, vector
from lmfit_r.results.printable import Fields, Printed
from lmfit_r.solve import subset_search
from lmfit_r.solve.triangle import solve_columns, triangular_factor
from lmfit_r.values.convert import as_frame, is_foreign_table

# Bounds prune well up to about this many columns. Beyond, nearly every subset must be scored.
_FEW_COLUMNS = 50
_MOST_SUBSETS = 10**9
_MOST_KEPT = 1_000
_SCALES = {"bic": "bic", "Cp": "cp", "adjr2": "adjr2", "r2": "rsq"}


def _words(mask: Array) -> list[str]:
    return ["TRUE" if own else "FALSE" for own in mask]


class Subsets(Printed):
    """What `regsubsets` returns. As in R, its models are numbered from 1."""

    def __init__(
        self,
        fit: LeastSquares,
        names: Sequence[str],
        forced: tuple[Array, Array],
        method: str,
        nbest: int,
        nvmax: int,
        words: Node | None,
    ) -> None:
        self._root, self._n, self._forced = fit.solution.root, fit.n, forced
        self._intercept = int(fit.design.terms.intercept)
        self._names, self._call, self.method, self.nbest = names, words, method, nbest
        inside, outside = forced
        # The columns of the listing: those forced in, then the free, then those forced out.
        self._order = np.argsort(outside.astype(int) - inside, kind="stable")
        self._usable = int(np.count_nonzero(~outside))
        self.nvmax = min(nvmax, len(names) - self._intercept)
        self._members, self._rss = self._search(int(inside.sum()))
        self._variance = fit.deviance / (fit.n - self._usable)

    def _search(self, fixed: int) -> tuple[Array, Array]:
        """The best of each size, as masks over the listing's columns, and their sums of squares."""
        root = triangular_factor(self._root[:, [*self._order[: self._usable], -1]])[fixed:, fixed:]
        free, largest = len(root) - 1, min(self.nvmax + self._intercept, self._usable) - fixed
        if largest < 1:
            raise LmfitError("`nvmax`, `force_in` and `force_out` leave nothing to choose")
        if self.method == "exhaustive":
            if free > _FEW_COLUMNS:
                count = sum(comb(free, size) for size in range(1, largest + 1))
                cure = 'Lower `nvmax`, or use method="forward".'
                limits.check(count, _MOST_SUBSETS, f"{free} columns have too many subsets", cure)
            found = subset_search.exhaustive(root, largest, self.nbest)
        elif self.method == "forward":
            found = subset_search.forward(root, largest, self.nbest)
        else:
            found = subset_search.backward(root, largest, self.nbest)
        chosen, sums = subset_search.best_of(root, found, self.nbest)
        members = np.zeros((len(chosen), len(self._names)), bool)
        members[:, :fixed], members[:, fixed : self._usable] = True, chosen
        return members, sums

    @property
    def _columns(self) -> list[str]:
        return [self._names[place] for place in self._order]

    def _listing(self, style: Style) -> Listing:
        first, *rest = deparse_lines(self._call) if self._call else [""]
        count = len(self._names) - self._intercept
        head = ["Subset selection object", *([f"Call: {first}", *rest] if first else [])]
        head.append(f"{count} Variables {' (and intercept)' * self._intercept}")
        # leaps shows the flags in the formula's order beside names in its own, less the first.
        flags = [_words(own[1:]) for own in self._forced]
        foot = [f"{self.nbest} subsets of each size up to {self.nvmax}"]
        foot.append(f"Selection Algorithm: {self.method}")
        return [Section(head, Grid(self._columns[1:], ["Forced in", "Forced out"], flags), foot)]

    def _estimates(self, id: object) -> Estimates:
        if isinstance(id, np.integer):
            raise LmfitError(
                f"models count from 1, but numpy's {id} may be a position from `argmin`; write "
                f"`summary(search).bic.idxmin()`, or `int(id)` for model {id}"
            )
        if not isinstance(id, Integral) or not 1 <= int(id) <= len(self._rss):
            raise LmfitError(
                f"`id` is the number of a model, from 1 to {len(self._rss)}, not {id!r}"
            )
        columns = self._order[self._members[int(id) - 1]]
        fit, df = solve_columns(self._root, columns, 0), self._n - len(columns)
        return Estimates.from_solution(
            [self._names[place] for place in columns], fit, fit.rss / df, df
        )

    @overload
    def get_coef(self, id: int) -> Vector: ...
    @overload
    def get_coef(self, id: Sequence[int] | Array) -> list[Vector]: ...
    def get_coef(self, id: Any = None) -> Vector | list[Vector]:
        """The coefficients of one model, or a list of them for several."""
        if isinstance(id, np.ndarray):
            id = id.tolist()
        if isinstance(id, Sequence) and not isinstance(id, str):
            return [self.get_coef(own) for own in id]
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
        own = self.summary()
        names = {"r.squared": "rsq", "adj.r.squared": "adjr2", "BIC": "bic", "mallows_cp": "cp"}
        rows = pd.DataFrame(self._members.copy(), columns=self._columns)
        return rows.assign(**{name: own[field].to_numpy() for name, field in names.items()})

    def plot(self, scale: str = "bic", *, main: str = "", ax: Any = None) -> Any:
        """The models' columns, with the best by "bic", "Cp", "adjr2" or "r2" at the top."""
        scale = choose("scale", scale, _SCALES)
        values = self.summary()[_SCALES[scale]].to_numpy()
        order = np.argsort(values if scale.endswith("r2") else -values, kind="stable")
        shades = np.linspace(0.25, 1, len(order))[:, None] * self._members[order]
        (ax,) = canvas.panels(ax)
        ax.imshow(shades, "Greys", vmin=0, vmax=1, aspect="auto", origin="lower")
        canvas.label_categories(ax, self._columns)
        places = range(0, len(order), len(order) // 20 + 1)
        ax.set_yticks(places, [f"{values[order[place]]:.3g}" for place in places])
        canvas.label_axes(ax, "", scale, lettering.typed(main))
        return ax


class _Stars(Table):
    """A matrix of text, which R prints in quotes."""

    def _is_numeric(self) -> bool:
        return True  # So that it keeps R's look.

    def _listing(self, style: Style) -> Listing:
        cells = [[f'"{star}"' for star in column] for column in self.to_numpy().T]
        return [Section((), Grid(row_names(self.index), row_names(self.columns), cells, left=True))]


class SubsetsSummary(Printed, Fields):
    """The models that `regsubsets` found. A criterion's `idxmin()` is its best model's number."""

    _fields = ("which", "rsq", "rss", "adjr2", "cp", "bic", "outmat", "obj")

    def __init__(self, search: Subsets) -> None:
        self.obj = search
        n, first, rss = search._n, search._intercept, search._rss
        used, numbers = search._members.sum(axis=1), range(1, len(rss) + 1)
        self._sizes = (used - first).tolist()
        shares = rss / (search._root[first:, -1] ** 2).sum()
        self.rss = vector(rss, numbers, named=False)
        self.rsq = vector(1 - shares, numbers, named=False)
        self.adjr2 = vector(1 - shares * (n - first) / (n - used), numbers, named=False)
        self.cp = vector(rss / search._variance - n + 2 * used, numbers, named=False)
        self.bic = vector(n * np.log(shares) + used * log(n), numbers, named=False)

    @property
    def which(self) -> Table:
        """Whether each model has each column. The rows are labelled by size."""
        return Table(self.obj._members.copy(), self._sizes, self.obj._columns)

    @property
    def outmat(self) -> Table:
        """The same with stars, without the intercept."""
        first, sizes = self.obj._intercept, self._sizes
        rows = [f"{size}  ( {at - sizes.index(size) + 1} )" for at, size in enumerate(sizes)]
        stars = np.where(self.obj._members[:, first:], "*", " ")
        return _Stars(stars, rows, self.obj._columns[first:])

    def _listing(self, style: Style) -> Listing:
        return [*self.obj._listing(style), *self.outmat._listing(style)]


def _count(argument: str, value: object) -> int:
    if not isinstance(value, Integral) or int(value) < 1:
        raise LmfitError(f"`{argument}` must be a whole number from 1 up, not {value!r}")
    return int(value)


def _forced(
    names: Sequence[str], intercept: bool, inside: Any, outside: Any
) -> tuple[Array, Array]:
    masks = np.zeros((2, len(names)), bool)
    for mask, given in zip(masks, (inside, outside)):
        if given is not None:
            mask[int(intercept) :][chosen_places(given, names[int(intercept) :], "column")] = True
    if (masks[0] & masks[1]).any():
        raise LmfitError("a column can't be forced both in and out")
    masks[0, 0] |= intercept
    return masks[0], masks[1]


def _without_intercept(design: Design) -> Design:
    """As in leaps, the factors keep the columns that they have beside an intercept."""
    places = (range(term.columns.start - 1, term.columns.stop - 1) for term in design.coded)
    coded = [replace(term, columns=own) for term, own in zip(design.coded, places)]
    terms = replace(design.terms, intercept=False)
    return replace(design, terms=terms, coded=coded, names=design.names[1:])


def _named_columns(x: Any) -> Any:
    """As in leaps, columns without names get letters, for as long as there are letters."""
    if is_foreign_table(x):
        return as_frame(x)
    if np.ndim(x) == 2 and not hasattr(x, "columns") and np.shape(x)[1] <= len(ascii_lowercase):
        return RowArray.of(x, None, list(ascii_lowercase[: np.shape(x)[1]]))
    return x


def _echo(formula: Node, given: dict[str, Any], caller: Caller) -> Node:
    """leaps shows its call as it was written."""
    words = call_words(
        "regsubsets", {x: given[x] for x in caller.written if x in given}, caller, {}
    )
    if "nvmax" in caller.written and given["nvmax"] is None:
        words["nvmax"] = Node("constant", "NULL")
    order = [name.replace("_", ".") for name in caller.written if isinstance(name, str)]
    arguments = [(name, words[name]) for name in order if name in words]
    if 1 in caller.written and arguments:
        arguments[0] = ("", arguments[0][1])
    return call("regsubsets.formula", [("", formula), *arguments])


def regsubsets(
    x: Any,
    data: Any = None,
    weights: Any = None,
    nbest: int = 1,
    nvmax: int | None = 8,
    force_in: Any = None,
    force_out: Any = None,
    intercept: bool = True,
    method: str = "exhaustive",
    *,
    subset: Any = None,
    na_action: str | None = None,
    y: Any = None,
    really_big: bool = False,
    env: Mapping[str, Any] | None = None,
) -> Subsets:
    """The subsets of each size that have the least residual sum of squares.

    Args:
        x: A formula, or a table or matrix of the columns. Each of a factor's is chosen alone.
        data: The formula's data.
        weights, subset, na_action: As in `lm`.
        nbest: How many subsets of each size to keep.
        nvmax: The largest size, or None for all.
        force_in, force_out: Columns, by name, that every subset has, or that none has.
        intercept: Whether every subset has an intercept.
        method: "exhaustive", "forward" or "backward".
        y: The response, if `x` is a table or a matrix. It may also come second.
        really_big: Accepted, for R's sake. A hopeless search is refused regardless.
        env: As in `lm`.

    Returns:
        The search, for `summary`, `coef(search, id)`, `vcov`, `tidy` and `plot`.

    Example:
        >>> search = regsubsets("Fertility ~ .", data("swiss"))
        >>> print(coef(search, summary(search).bic.idxmin()))
             (Intercept)      Agriculture        Education         Catholic
              62.1013116       -0.1546175       -0.9802638        0.1246664
        Infant.Mortality
               1.0784422
    """
    caller, written = Caller(regsubsets), isinstance(x, str)
    given = {"data": data, "weights": weights, "nbest": nbest, "nvmax": nvmax, "method": method}
    given |= {"force_in": force_in, "force_out": force_out, "intercept": intercept}
    given |= {"really_big": really_big, "subset": subset, "na_action": na_action}
    method = choose("method", method, ("exhaustive", "backward", "forward"))
    limits.check(_count("nbest", nbest), _MOST_KEPT, "`nbest` is too large")
    if not written:
        x, data, env = "y ~ x", None, {"x": _named_columns(x), "y": data if y is None else y}
    rows = {"weights": weights, "subset": subset, "na_action": na_action, "env": env}
    request, scope = new_request("lm", x, data, rows, caller)
    if not request.terms.intercept or request.terms.offsets:
        raise ModelError("`regsubsets` takes no offset, and `intercept=False` in place of `- 1`")
    frame, design = prepare(request, scope)
    fit = LeastSquares(request, frame, design if intercept else _without_intercept(design))
    names = fit.design.names
    if fit.n <= len(names):
        raise ModelError(f"{len(names):,} columns need more than {fit.n:,} rows; try `step`")
    fit.estimates.check_aliasing()
    names = names if written else [name.removeprefix("x") or "x" for name in names]
    words = _echo(request.words["formula"], given, caller) if written else None
    forced = _forced(names, intercept, force_in, force_out)
    largest = len(names) if nvmax is None else _count("nvmax", nvmax)
    return Subsets(fit, names, forced, method, nbest, largest, words)
