"""`model_tables`: the means and effects of a designed experiment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import choose, refuse_positions, several
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError, listed, suggestion, warn
from lmfit_r.base.numbers import NA, format_numbers
from lmfit_r.base.text import display_width
from lmfit_r.core.abilities import require
from lmfit_r.core.decomposition import HasStrata
from lmfit_r.core.least_squares_fit import LeastSquares
from lmfit_r.core.partitioned import add_results
from lmfit_r.design.columns import codes_of
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import Style, vector_grid, zap_small
from lmfit_r.results.printable import Printed


@dataclass(frozen=True, eq=False)
class CellTable:
    """A value for each cell of a term, with an axis for each of its factors."""

    factors: Sequence[str]
    levels: Sequence[Sequence[str]]
    values: Array
    counts: Array

    @property
    def balanced(self) -> bool:
        """Whether every cell has the same number of rows."""
        return bool(np.ptp(self.counts) == 0)


def factor_terms(model: LeastSquares, wanted: Sequence[str] | None, verb: str) -> list[int]:
    """The estimated terms that are made of factors alone, or those of them that are wanted."""
    if model.unevenly_weighted:
        raise ModelError(f"`{verb}` compares plain means, so it doesn't suit a weighted fit")
    design = model.design
    labels = design.terms.labels
    # `assign` counts the terms from 1, after the intercept.
    estimated = [term - 1 for term in dict.fromkeys(design.assign[model.solution.kept]) if term]
    usable = [term for term in estimated if set(design.terms.terms[term]) <= design.levels.keys()]
    usable_labels = [labels[term] for term in usable]
    refuse_positions(wanted or (), labels, "term")
    for label in wanted or ():
        if label not in usable_labels:
            hint = suggestion(label, usable_labels)
            raise ModelError(f"`{label}` is not a factor term of the model{hint}")
    if not usable:
        raise ModelError(f"`{verb}` needs a factor in the model; write `factor(x)` for a coded one")
    if ignored := [labels[term] for term in estimated if term not in usable]:
        warn(f"non-factors ignored: {listed(ignored)}")
    return [term for term in usable if wanted is None or labels[term] in wanted]


def _fitted_part(model: LeastSquares, terms: list[int]) -> Array:
    """The part of the fitted values that some terms add in their turn. Term -1 is the intercept."""
    solution = model.solution
    in_terms = np.isin(model.design.assign[solution.kept] - 1, terms)
    return model.kept_matrix.times(solution.inverse @ (solution.effects * in_terms))


def grand_mean(model: LeastSquares) -> float:
    """The mean of the response, less any offset."""
    return float(model.solution.effects[0] / model.solution.triangle[0, 0])


def cell_table(model: LeastSquares, term: int, means: bool) -> CellTable:
    """A term's effects by cell; with `means`, those of its margins and the intercept too."""
    design = model.design
    factors = design.terms.terms[term]
    margins = [
        place for place, other in enumerate(design.terms.terms) if set(other) <= set(factors)
    ]
    levels = [design.levels[label] for label in factors]
    shape = tuple(map(len, levels))

    def counts_and_sums(fit: LeastSquares) -> Array:
        cells = np.ravel_multi_index([codes_of(fit.frame.values[x]) for x in factors], shape)
        values = _fitted_part(fit, [-1, *margins] if means else [term])
        size = prod(shape)
        return np.array([np.bincount(cells, minlength=size), np.bincount(cells, values, size)])

    counts, sums = model.reduced(counts_and_sums, add_results, "Averaging")
    counts = counts.astype(np.intp)
    averages = np.where(counts, sums / np.maximum(counts, 1), NA)
    return CellTable(factors, levels, averages.reshape(shape), counts.reshape(shape))


def _format_cells(values: Array, digits: int, style: Style) -> Array:
    """Numbers to `digits` digits of the largest, with a blank for an empty cell."""
    cells = format_numbers(zap_small(values.ravel().tolist(), digits), style.digits)
    return np.where(np.isnan(values), "", np.array(cells, dtype=object).reshape(values.shape))


def _one_way_listing(table: CellTable, with_counts: bool, digits: int, style: Style) -> Listing:
    if not with_counts:
        grid = Grid(
            table.levels[0], [""], [_format_cells(table.values, digits, style).tolist()], "named"
        )
        return [Section([table.factors[0]], grid)]
    pairs = zip(table.values.tolist(), table.counts.tolist())
    columns = [format_numbers(list(pair), digits) for pair in pairs]
    return [Section((), Grid(["", "rep"], table.levels[0], columns))]


def _many_way_listing(table: CellTable, with_counts: bool, digits: int, style: Style) -> Listing:
    """A matrix of the first two factors, for each combination of any others."""
    rows = list(table.levels[0])
    values = table.values
    if with_counts:
        rows = [name for level in rows for name in (level, "rep")]
        values = np.stack([values, table.counts], axis=1).reshape(len(rows), *values.shape[1:])
    cells = _format_cells(values, digits, style)
    # R indents the row labels under the name of their factor.
    widest = max(map(display_width, rows))
    indent = max(2, display_width(table.factors[0]) - widest)
    labels = [" " * indent + row for row in rows]
    banner = " " * (widest + indent) + table.factors[1]

    listing = []
    # The places of the other factors come last first, so that the third factor varies fastest.
    for reversed_places in np.ndindex(values.shape[:1:-1]):
        columns = cells.T[reversed_places].tolist()
        grid = Grid(
            labels, table.levels[1], columns, left=True, corner=table.factors[0], banner=banner
        )
        others = zip(table.factors[2:], table.levels[2:], reversed(reversed_places))
        title = ", ".join(f"{factor} = {levels[place]}" for factor, levels, place in others)
        if title:
            listing.append(Section([f", , {title}", ""], grid, [""]))
        else:
            listing.append(Section([], grid))
    return listing


def tables_listing(
    tables: Mapping[str, CellTable],
    grand_mean: float | None,
    means: bool,
    std_errors: Mapping[str, float] | None,
    style: Style,
) -> Listing:
    """`print(model_tables(...))`."""
    digits = style.given_digits or 4
    listing = [Section([f"Tables of {'means' if means else 'effects'}"])]
    if grand_mean is not None:
        listing.append(Section(["Grand mean"], vector_grid([""], [grand_mean], style.digits)))
    with_counts = not all(table.balanced for table in tables.values())
    for label, table in tables.items():
        show = _one_way_listing if len(table.factors) == 1 else _many_way_listing
        listing.append(Section(["", f" {label} "]))
        listing += show(table, with_counts, digits, style)
    if std_errors:
        what = "for differences of means" if means else "of effects"
        counts = [str(table.counts.flat[0]) for table in tables.values()]
        columns = list(zip(format_numbers(list(std_errors.values()), digits), counts))
        listing.append(
            Section(
                ["", f"Standard errors {what}"],
                Grid(["", "replic."], list(std_errors), columns),
            )
        )
    return listing


def _as_pandas(cells: CellTable, values: Array) -> pd.Series | pd.DataFrame:
    """A value for each cell: a DataFrame for two factors, and otherwise a Series."""
    index = pd.MultiIndex.from_product(cells.levels, names=list(cells.factors))
    if len(cells.factors) == 1:
        return pd.Series(values, index.get_level_values(0), copy=True)
    if len(cells.factors) > 2:
        return pd.Series(values.ravel(), index, copy=True)
    rows = pd.Index(cells.levels[0], name=cells.factors[0])
    columns = pd.Index(cells.levels[1], name=cells.factors[1])
    return pd.DataFrame(values, rows, columns, copy=True)


class ModelTables(Printed):
    """Means or effects by cell. `tables`, `n` and `se` are dicts by term."""

    def __init__(
        self,
        tables: dict[str, CellTable],
        grand: float | None,
        means: bool,
        se: dict[str, float] | None,
    ) -> None:
        self._tables = tables
        self._grand_mean = grand
        self._means = means
        self.se = se

    def _listing(self, style: Style) -> Listing:
        return tables_listing(self._tables, self._grand_mean, self._means, self.se, style)

    @property
    def tables(self) -> dict[str, Any]:
        """The values for each term, after the grand mean if they are means."""
        first = {} if self._grand_mean is None else {"Grand mean": self._grand_mean}
        return first | {
            term: _as_pandas(cells, cells.values) for term, cells in self._tables.items()
        }

    @property
    def n(self) -> dict[str, Any]:
        """The number of rows in each cell."""
        return {term: _as_pandas(cells, cells.counts) for term, cells in self._tables.items()}


def _error_variances(fit: object, pooled: LeastSquares) -> dict[str, float]:
    """The residual mean square that each term is tested against."""
    if not isinstance(fit, HasStrata):
        return dict.fromkeys(pooled.design.terms.labels, pooled.dispersion)
    variances = {}
    for part in fit.decompositions.values():
        for label in part.terms():
            if label in variances:
                raise ModelError(
                    f"`model_tables` needs each term in one stratum, but `{label}` is in several. "
                    f"Use `emmeans` of a mixed model instead: {fit.mixed_model_call()}"
                )
            variances[label] = part.dispersion
    return variances


def model_tables(
    x: LeastSquares | HasStrata,
    type: str = "effects",
    se: bool = False,
    cterms: str | Sequence[str] | None = None,
) -> ModelTables:
    """Tables of the effects or the means of each factor term.

    Args:
        x: A fit from `aov` or `lm`.
        type: "effects" or "means".
        se: Add standard errors, which need a balanced design.
        cterms: The terms wanted, by name.

    Returns:
        The `tables`, with `n` and `se`, each a dict by term.

    Example:
        >>> fit = aov("weight ~ group", data("PlantGrowth"))
        >>> model_tables(fit)
        Tables of effects
         group
        group
          ctrl   trt1   trt2
        -0.041 -0.412  0.453
    """
    model = x.pooled() if isinstance(x, HasStrata) else require(x, LeastSquares, "model_tables")
    variances = _error_variances(x, model)
    means = choose("type", type, ("effects", "means")) == "means"
    labels = model.design.terms.labels
    tables = {
        labels[term]: cell_table(model, term, means)
        for term in factor_terms(model, several(cterms) or None, "model_tables")
    }
    std_errors = None
    if se and means and isinstance(x, HasStrata):
        warn('with strata there are standard errors only for `type="effects"`')
    elif se and all(table.balanced for table in tables.values()):
        # For means, R gives the standard error of the difference between two of them.
        multiple = 2 if means else 1
        std_errors = {
            label: float(np.sqrt(variances[label] * multiple / cells.counts.flat[0]))
            for label, cells in tables.items()
        }
    elif se:
        warn("the design is unbalanced, so its cells have no common standard error")
    grand = grand_mean(model) if means and model.design.terms.intercept else None
    return ModelTables(tables, grand, means, std_errors)
