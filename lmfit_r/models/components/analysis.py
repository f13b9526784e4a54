"""`prcomp`: principal components, and their summary."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import linalg

from lmfit_r.base.arguments import choose, chosen_places
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError, listed
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import rounded_array
from lmfit_r.core.call import new_request
from lmfit_r.core.caller import Caller
from lmfit_r.graphics.biplot_and_scree import draw_biplot, draw_scree
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.vectors import (
    Style,
    matrix_listing,
    row_numbers,
    vector_listing,
)
from lmfit_r.models.components.measurements import Measurements, check_complete, number_for_each
from lmfit_r.results.pandas_types import Table, Vector, table, vector
from lmfit_r.results.printable import Fields, Printed
from lmfit_r.solver.triangle import column_norms, triangular_factor
from lmfit_r.values.matching import is_unlabelled, just_counts, unlabelled_rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes


# broom's several names for each of the three tables.
_TIDY_MATRICES = {
    **dict.fromkeys(("scores", "samples", "x", "u"), "scores"),
    **dict.fromkeys(("loadings", "rotation", "variables", "v"), "loadings"),
    **dict.fromkeys(("eigenvalues", "pcs", "d"), "eigenvalues"),
}


class NumberedScores(Table):
    """The scores of rows that are merely numbered, which R prints as `[1,]`, `[2,]`..."""

    @property
    def _constructor(self) -> type[pd.DataFrame]:
        return NumberedScores

    def _listing(self, style: Style) -> Listing:
        if not just_counts(self.index):
            return super()._listing(style)
        return Table(self.to_numpy(), row_numbers(len(self)), self.columns)._listing(style)


class PrincipalComponents(Printed, Fields):
    """What `prcomp` returns."""

    _fields = ("sdev", "rotation", "center", "scale", "x")

    def __init__(
        self, variables: Measurements, center: Any, scale: Any, tol: float | None, rank: int | None
    ) -> None:
        check_complete(variables)
        self._variables = replace(variables, values=np.array(variables.values, order="F"))
        self._centers = self._chosen_centers(center)
        root = self._root()
        self._scales = self._chosen_scales(scale, root)
        if self._scales is not None:
            root = root / self._scales
        singular, right = linalg.svd(root, full_matrices=False, check_finite=False)[1:]
        self._sdev = singular / np.sqrt(max(len(variables.values) - 1, 1))
        kept = len(singular) if tol is None else np.count_nonzero(singular > tol * singular[0])
        self._rotation = right[: min(kept, rank or kept)].T

    def _chosen_centers(self, center: Any) -> Array | None:
        if isinstance(center, bool | np.bool_):
            return self._variables.values.mean(axis=0) if center else None
        return number_for_each(center, "center", self._variables)

    def _root(self) -> Array:
        """A matrix with the cross-products of the centred columns, and few rows if they are many.

        LAPACK takes the same first step for R, so the components get R's signs.
        """
        centred = self._variables.values - (0 if self._centers is None else self._centers)
        rows, columns = centred.shape
        return triangular_factor(centred) if rows >= 2 * columns else centred

    def _chosen_scales(self, scale: Any, root: Array) -> Array | None:
        variables = self._variables
        if not isinstance(scale, bool | np.bool_):
            scales = number_for_each(scale, "scale", variables)
        elif scale:
            scales = column_norms(root) / np.sqrt(max(len(variables.values) - 1, 1))
        else:
            return None
        # Centring leaves a constant column with rounding errors, which must not be scaled up.
        constant = np.abs(scales) <= 1e-14 * np.abs(variables.values[0])
        if constant.any():
            names = listed(f"`{variables.labels()[column]}`" for column in np.flatnonzero(constant))
            raise DataError(f"a constant column can't be scaled; leave out {names}")
        return scales

    @property
    def _components(self) -> list[str]:
        return [f"PC{number}" for number in range(1, self._rotation.shape[1] + 1)]

    def _scores(self, variables: Measurements) -> Array:
        centred = variables.values - (0 if self._centers is None else self._centers)
        if self._scales is None:
            return centred @ self._rotation
        return centred @ (self._rotation / self._scales[:, None])

    def _score_table(self, variables: Measurements) -> Table:
        scores, labels = variables.rows.pad(self._scores(variables))
        source = Labelled(labels, self._components, scores)
        # Without a formula R turns a table into a matrix, which has no automatic row names.
        if self._variables.formula is None and just_counts(labels) and not is_unlabelled(labels):
            return table(source, None, NumberedScores)
        return table(source)

    def _by_variable(self, values: Array | None) -> Vector | bool:
        if values is None:
            return False
        return vector(values, self._variables.labels(), named=self._variables.names is not None)

    @property
    def sdev(self) -> Vector:
        """The standard deviation of every component."""
        return vector(self._sdev, unlabelled_rows(len(self._sdev)), named=False)

    @property
    def rotation(self) -> Table:
        """The loadings, with a column for each component. A column's sign is arbitrary."""
        return table(Labelled(self._variables.labels(), self._components, self._rotation))

    @property
    def center(self) -> Vector | Any:
        """What was taken from each variable, or False."""
        return self._by_variable(self._centers)

    @property
    def scale(self) -> Vector | Any:
        """What each variable was divided by, or False."""
        return self._by_variable(self._scales)

    @property
    def x(self) -> Table:
        """The scores of each row."""
        return self._score_table(self._variables)

    def predict(self, newdata: Any = None) -> Table:
        """The scores of new rows."""
        return (
            self.x if newdata is None else self._score_table(self._variables.in_new_data(newdata))
        )

    def summary(self) -> "ComponentsSummary":
        """How much of the variance each component has."""
        return ComponentsSummary(self._sdev, self._rotation.shape[1])

    def tidy(self, matrix: str = "scores") -> pd.DataFrame:
        """In broom's long form, the "scores", the "loadings" or the "eigenvalues"."""
        kind = _TIDY_MATRICES[choose("matrix", matrix, _TIDY_MATRICES)]
        if kind == "eigenvalues":
            importance = self.summary().importance.to_numpy()
            columns = dict(zip(("std.dev", "percent", "cumulative"), importance))
            return pd.DataFrame({"PC": np.arange(1, len(self._sdev) + 1), **columns})
        if kind == "loadings":
            heading, labels, values = "column", self._variables.labels(), self._rotation
        else:
            heading, values = "row", self._scores(self._variables)
            labels = list(self._variables.rows.labels)
        rows, count = values.shape
        numbers = np.tile(np.arange(1, count + 1), rows)
        return pd.DataFrame(
            {heading: pd.Index(labels).repeat(count), "PC": numbers, "value": values.ravel()}
        )

    def plot(self, **options: Any) -> "Axes":
        """The scree plot."""
        return draw_scree(self._sdev, **options)

    def biplot(self, choices: Sequence[str], scale: float, **options: Any) -> "Axes":
        """The rows and the variables on two components. See the function `biplot`."""
        chosen = chosen_places(choices, self._components, "component")
        if len(chosen) != 2 or not 0 <= scale <= 1:
            raise LmfitError(
                "a biplot takes two components as `choices`, and a `scale` from 0 to 1"
            )
        variables, components = self._variables, [self._components[place] for place in chosen]
        stretch = (self._sdev[chosen] * np.sqrt(len(variables.values))) ** scale
        rows = Labelled(
            variables.rows.labels, components, self._scores(variables)[:, chosen] / stretch
        )
        names = variables.names or [f"Var {at + 1}" for at in range(len(self._rotation))]
        arrows = Labelled(names, components, self._rotation[:, chosen] * stretch)
        return draw_biplot(rows, arrows, **options)

    def _listing(self, style: Style) -> Listing:
        count, (rows, columns) = len(self._sdev), self._rotation.shape
        return [
            Section([f"Standard deviations (1, .., p={count}):"]),
            *vector_listing(range(count), self._sdev, style, named=False),
            Section(["", f"Rotation (n x k) = ({rows} x {columns}):"]),
            *self.rotation._listing(style),
        ]


class ComponentsSummary(Printed, Fields):
    """The importance of each principal component."""

    _fields = ("importance",)

    def __init__(self, sdev: Array, shown: int) -> None:
        self._shown = shown
        with np.errstate(invalid="ignore"):  # Data that don't vary have no shares.
            shares = sdev**2 / np.sum(sdev**2)
        # R keeps only five decimals of the shares, in the field as well as in print.
        rows = np.array([sdev, rounded_array(shares, 5), rounded_array(shares.cumsum(), 5)])
        self._importance = Labelled(
            ["Standard deviation", "Proportion of Variance", "Cumulative Proportion"],
            [f"PC{number}" for number in range(1, len(sdev) + 1)],
            rows,
        )

    @property
    def importance(self) -> Table:
        """Each component's standard deviation, its share of the variance, and the running total."""
        return table(self._importance)

    def _listing(self, style: Style) -> Listing:
        importance, shown = self._importance, self._shown
        title = "Importance of components"
        if shown < len(importance.columns):
            title = f"Importance of first k={shown} (out of {len(importance.columns)}) components"
        (section,) = matrix_listing(
            importance.rows,
            importance.columns[:shown],
            importance.values[:, :shown],
            replace(style, given_digits=style.fewer(3)),
        )
        return [replace(section, head=[f"{title}:"], caption=title)]


def prcomp(
    x: Any,
    data: Any = None,
    subset: Any = None,
    na_action: str | None = None,
    *,
    center: Any = True,
    scale: Any = False,
    tol: float | None = None,
    rank: int | None = None,
) -> PrincipalComponents:
    """Find principal components.

    Args:
        x: A table or a matrix of numbers, or a formula with no response, such as `"~ a + log(b)"`.
        data, subset, na_action: For a formula, as in `lm`.
        center: Whether to subtract the means, or a number to subtract from each variable.
        scale: Whether to divide by the standard deviations, or a number to divide each variable
            by. Say True when the variables are in different units.
        tol: Leave out components whose standard deviation is at most this share of the first's.
        rank: The most components to keep.

    Returns:
        The components, with the fields `sdev`, `rotation`, and `x` for the scores.

    Example:
        >>> prcomp(data("USArrests"), scale=True).sdev
        [1] 1.5748783 0.9948694 0.5971291 0.4164494
    """
    if rank is not None and not (isinstance(rank, Integral) and rank >= 1):
        raise LmfitError(f"`rank` must be a positive whole number, not {rank!r}")
    if tol is not None and not 0 <= tol < 1:
        raise LmfitError(f"`tol` must be at least 0 and less than 1, not {tol!r}")
    if isinstance(x, str):
        arguments = {"subset": subset, "na_action": na_action}
        request, scope = new_request("prcomp", x, data, arguments, Caller(prcomp))
        variables = Measurements.of_formula(request, scope)
    elif data is None and subset is None and na_action is None:
        variables = Measurements.of_table(x, "x")
    else:
        raise LmfitError(
            "`data`, `subset` and `na_action` go with a formula; name any other option"
        )
    return PrincipalComponents(variables, center, scale, tol, rank)


def _components_of(x: object, function: str) -> PrincipalComponents:
    if not isinstance(x, PrincipalComponents):
        raise LmfitError(f"`{function}` takes the result of `prcomp`, not a {type(x).__name__}")
    return x


def screeplot(
    x: PrincipalComponents, npcs: int = 10, type: str = "barplot", *, ax: Any = None, **style: Any
) -> "Axes":
    """Plot the variance of each principal component. `plot` does the same.

    Args:
        x: The result of `prcomp`.
        npcs: The most components to show.
        type: "barplot" or "lines".
        ax: The matplotlib axes to draw on.
        style: R's graphical parameters, such as `main` and `ylim`.

    Returns:
        The matplotlib axes.

    Example:
        >>> screeplot(prcomp(data("USArrests"), scale=True), type="lines").get_ylabel()
        'Variances'
    """
    return _components_of(x, "screeplot").plot(npcs=npcs, type=type, ax=ax, **style)


def biplot(
    x: PrincipalComponents,
    choices: Sequence[str] = ("PC1", "PC2"),
    scale: float = 1,
    *,
    ax: Any = None,
    **style: Any,
) -> "Axes":
    """Plot the rows as labels, and the variables as arrows, on two principal components.

    Args:
        x: The result of `prcomp`.
        choices: The names of the two components.
        scale: With 1, the angles between arrows show correlations. With 0, the rows are at their
            scores and the arrows at their loadings.
        ax: The matplotlib axes to draw on.
        style: R's graphical parameters, such as `main` and `xlim`; `cex` sizes the labels.

    Returns:
        The matplotlib axes. The arrows are read from the scales at the top and on the right.

    Example:
        >>> biplot(prcomp(data("USArrests"), scale=True)).get_xlabel()
        'PC1'
    """
    return _components_of(x, "biplot").biplot(choices, scale, ax=ax, **style)
