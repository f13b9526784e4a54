"""Tables of means and effects of a designed experiment, and Tukey's comparisons of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError, listed, suggestion, warn
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA
from lmfit_r.design.columns import codes_of
from lmfit_r.inference.model import LinearModel
from lmfit_r.probability import studentized_range

_MOST_MEANS = 1_000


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


def factor_terms(model: LinearModel, wanted: Sequence[str] | None, verb: str) -> list[int]:
    """The estimated terms that are made of factors alone, or those of them that are wanted."""
    if model.weights is not None and np.ptp(model.weights):
        raise ModelError(f"`{verb}` compares plain means, so it doesn't suit a weighted fit")
    design, labels = model.design, model.design.terms.labels
    estimated = [term - 1 for term in dict.fromkeys(design.assign[model.solution.kept]) if term]
    usable = [t for t in estimated if all(x in design.levels for x in design.terms.terms[t])]
    for label in wanted or ():
        if label not in (labels[term] for term in usable):
            known = suggestion(label, (labels[term] for term in usable))
            raise ModelError(f"`{label}` is not a factor term of the model{known}")
    if not usable:
        raise ModelError(f"`{verb}` needs a factor in the model; write `factor(x)` for a coded one")
    if wanted is None and usable != estimated:
        warn(f"non-factors ignored: {listed(labels[t] for t in estimated if t not in usable)}")
    return [term for term in usable if wanted is None or labels[term] in wanted]


def _projection(model: LinearModel, terms: list[int]) -> Array:
    """The part of the fitted values that some terms add in their turn. Term -1 is the intercept."""
    solution = model.solution
    own = np.isin(model.design.assign[solution.kept] - 1, terms)
    return model.kept_matrix.times(solution.inverse @ (solution.effects * own))


def grand_mean(model: LinearModel) -> float:
    """The mean of the response, less any offset."""
    return float(model.solution.effects[0] / model.solution.triangle[0, 0])


def cell_table(model: LinearModel, term: int, means: bool) -> CellTable:
    """A term's effects by cell; with `means`, those of its margins and the intercept too."""
    design = model.design
    factors = design.terms.terms[term]
    margins = [t for t, other in enumerate(design.terms.terms) if set(other) <= set(factors)]
    values = _projection(model, [-1, *margins] if means else [term])
    levels = [design.levels[label] for label in factors]
    shape = tuple(map(len, levels))
    cells = np.ravel_multi_index([codes_of(model.frame.values[x]) for x in factors], shape)
    counts = np.bincount(cells, minlength=np.prod(shape))
    sums = np.bincount(cells, values, len(counts))
    averages = np.where(counts, sums / np.maximum(counts, 1), NA)
    return CellTable(factors, levels, averages.reshape(shape), counts.reshape(shape))


@np.errstate(all="ignore")
def tukey_table(model: LinearModel, term: int, ordered: bool, level: float) -> Labelled:
    """Every difference between a term's means, with simultaneous limits and adjusted p-values."""
    table = cell_table(model, term, means=True)
    means, counts = table.values.ravel(order="F"), table.counts.ravel(order="F")
    limits.check(len(means), _MOST_MEANS, f"there are {len(means):,} means to compare in pairs")
    names = [":".join(cell[::-1]) for cell in product(*table.levels[::-1])]
    order = np.argsort(means, kind="stable") if ordered else np.arange(len(means))
    earlier, later = (order[side] for side in np.triu_indices(len(means), 1))
    differences = means[later] - means[earlier]
    errors = np.sqrt(model.dispersion / 2 * (1 / counts[earlier] + 1 / counts[later]))
    arguments = len(means), model.df_residual
    if model.df_residual < 2:  # As in R, whose studentised range needs two degrees of freedom.
        margins = p_values = differences * np.nan
    else:
        margins = studentized_range.quantile(level, *arguments) * errors
        p_values = 1 - studentized_range.probability(np.abs(differences) / errors, *arguments)
    columns = {"diff": differences, "lwr": differences - margins, "upr": differences + margins}
    rows = [f"{names[j]}-{names[i]}" for i, j in zip(earlier.tolist(), later.tolist())]
    return Labelled.of(rows, columns | {"p adj": p_values})
