"""`VarCorr` and `isSingular`: the variances of the random effects."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from lmfit_r.base.errors import listed
from lmfit_r.base.numbers import format_numbers, rounded
from lmfit_r.core.abilities import require
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import Style
from lmfit_r.models.mixed.model import SINGULAR_TOLERANCE, MixedModel, correlation_of
from lmfit_r.results.pandas_types import Table, square
from lmfit_r.results.printable import Printed
from lmfit_r.values.matching import numbered_rows


class VarianceTable(Printed, Mapping[str, Table]):
    """What `VarCorr` returns: the covariance matrix of each random term, by the name of its group.

    Attributes:
        sc: The residual standard deviation; 1 for a `glmer` fit.
    """

    def __init__(self, model: MixedModel) -> None:
        self._names = {name: term.names for name, term in zip(model.bar_names, model.bars)}
        self._covariances = dict(zip(model.bar_names, model.covariances))
        self._components = model.variance_components
        self._has_sigma = model.has_sigma
        self.sc = model.dispersion**0.5

    def __getitem__(self, name: str) -> Table:
        if name not in self._names:
            raise KeyError(f"a term is picked by its name, not by {name!r}: {listed(self)}")
        return square(self._names[name], self._covariances[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def to_frame(self) -> pd.DataFrame:
        """R's `as.data.frame`: a row for each variance and covariance."""
        rows = []
        for component in self._components:
            first, second = (*component.effects, None, None)[:2]
            rows.append((component.group, first, second, component.covariance, component.value))
        return pd.DataFrame(
            rows, numbered_rows(len(rows)), ["grp", "var1", "var2", "vcov", "sdcor"]
        )

    def _correlation_columns(self, height: int, decimals: int) -> list[list[str]]:
        """The lower triangles of the correlations, each beside its term's rows."""
        widest = max(map(len, self._names.values()))
        columns = [[""] * height for _ in range(widest - 1)]
        top = 0
        for covariance in self._covariances.values():
            rows, places = np.tril_indices(len(covariance), -1)
            values = rounded(correlation_of(covariance)[rows, places].tolist(), decimals)
            cells = ["NaN" if np.isnan(value) else f"{value + 0:.{decimals}f}" for value in values]
            width = max(map(len, cells), default=0)
            for row, place, cell in zip(rows.tolist(), places.tolist(), cells):
                columns[place][top + row] = cell.rjust(width)
            top += len(covariance)
        return columns

    def grid(self, digits: int, with_variances: bool = False) -> Grid:
        """The table as lme4 prints it."""
        groups, names, variances = [], [], []
        for group, effects in self._names.items():
            groups += [group, *[""] * (len(effects) - 1)]
            names += effects
            variances += self._covariances[group].diagonal().tolist()
        if self._has_sigma:
            groups.append("Residual")
            names.append("")
            variances.append(self.sc**2)

        headers, columns = ["Groups", "Name"], [groups, names]
        if with_variances:
            headers.append("Variance")
            columns.append(format_numbers(variances, digits))
        headers.append("Std.Dev.")
        columns.append(format_numbers([variance**0.5 for variance in variances], digits))
        correlations = self._correlation_columns(len(names), max(2, digits - 2))
        if correlations:
            headers += ["Corr", *[""] * len(correlations)]
            columns += [*correlations, [""] * len(names)]  # lme4 prints an empty last column.
        return Grid([""] * len(names), headers, columns, left=True)

    def _listing(self, style: Style) -> Listing:
        return [Section((), self.grid(style.fewer(2)))]


def VarCorr(x: MixedModel) -> VarianceTable:
    """The standard deviations and correlations of the random effects.

    Args:
        x: A fit from `lmer` or `glmer`.

    Returns:
        A table to print. `result["Subject"]` is one term's covariance matrix, and `to_frame()` has
        a row for each variance and covariance.

    Example:
        >>> VarCorr(lmer("Reaction ~ Days + (1 | Subject)", data("sleepstudy")))
         Groups   Name        Std.Dev.
         Subject  (Intercept) 37.124
         Residual             30.991
    """
    return VarianceTable(require(x, MixedModel, "VarCorr"))


def isSingular(x: MixedModel, tol: float = SINGULAR_TOLERANCE) -> bool:
    """Whether a variance is estimated as zero, or a correlation as 1 or -1.

    Args:
        x: A fit from `lmer` or `glmer`.
        tol: A random effect counts as zero if it is smaller than this share of a residual.

    Returns:
        True or False.

    Example:
        >>> isSingular(lmer("Reaction ~ Days + (Days | Subject)", data("sleepstudy")))
        False
    """
    return bool(require(x, MixedModel, "isSingular").singular_groups(tol))
