"""A sum of squares split among terms: that of a whole fit, or of one of its error strata."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from math import fsum
from typing import Any, Self

import numpy as np

from lmfit_r.base.arguments import several
from lmfit_r.base.arrays import Array, product_in_r_order
from lmfit_r.base.errors import LmfitError, ModelError, listed, suggestion
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import EPSILON, NA
from lmfit_r.core.abilities import Model
from lmfit_r.core.least_squares_fit import LeastSquares
from lmfit_r.design.columns import CodedTerm, Design
from lmfit_r.probability.tails import f_tail
from lmfit_r.results.anova_table import DF, F_VALUE, MEAN_SQ, PR_F, SUM_SQ
from lmfit_r.solver.triangle import Solution

# For each term, named sets of its contrasts, counting from 1.
Split = Mapping[str, Mapping[str, Any]]


def _contrast_places(term: CodedTerm, given: Any) -> Array:
    """The places among a term's columns of contrasts that `split` numbers from 1."""
    numbers = several(given)
    count = len(term.columns)
    if not numbers or any(number not in range(1, count + 1) for number in numbers):
        raise LmfitError(
            f"`split` numbers the contrasts of `{term.label}` from 1 to {count}, not {given!r}"
        )
    return np.array(numbers, dtype=np.intp) - 1


def _interaction_parts(
    term: CodedTerm, parts: dict[str, dict[str, Array]], widths: dict[str, int]
) -> dict[str, Array]:
    """The parts of an interaction that follow from those of its factors."""
    shape = [
        len(coding.names) if coding else widths.get(label, 1)
        for label, coding in zip(term.variables, term.contrasts)
    ]
    split = [(x, size) for x, size in zip(term.variables, shape) if x in parts]
    # A factor coded by all its levels has no contrasts here to follow.
    if not split or any(size != widths[x] for x, size in split):
        return {}
    if np.prod(shape) != len(term.columns):
        return {}
    choices = [
        parts.get(x, {"": np.arange(size)}).items() for x, size in zip(term.variables, shape)
    ]
    strides = np.cumprod([1, *shape[:-1]])
    crossed = {}
    for combination in product_in_r_order(choices):
        names, places = zip(*combination)
        cells = reduce(np.add.outer, [place * stride for place, stride in zip(places, strides)])
        crossed[".".join(filter(None, names))] = cells.ravel()
    return crossed


def split_parts(design: Design, split: Split | None, expand: bool) -> dict[str, dict[str, Array]]:
    """For each term that is split, the places of each part among its columns."""
    if split is None:
        return {}
    if not isinstance(split, Mapping) or not all(isinstance(x, Mapping) for x in split.values()):
        raise LmfitError(
            '`split` takes a dict of dicts, such as {"dose": {"L": 1, "rest": [2, 3]}}'
        )
    terms = {term.label: term for term in design.coded}
    parts = {}
    for label, given in split.items():
        if label not in terms:
            known = suggestion(str(label), terms) or f"; it has {listed(terms)}"
            raise ModelError(f"`split` names `{label}`, which is not a term of the model{known}")
        parts[label] = {
            str(name): _contrast_places(terms[label], numbers) for name, numbers in given.items()
        }
    if not expand:
        return parts
    widths = {label: len(term.columns) for label, term in terms.items()}
    return {label: _interaction_parts(term, parts, widths) for label, term in terms.items()} | parts


@dataclass(frozen=True, eq=False)
class Decomposition:
    """A least-squares solution on some `columns` of a design."""

    design: Design
    columns: Array
    solution: Solution
    df_residual: int

    @classmethod
    def of(cls, model: LeastSquares) -> Self:
        """The decomposition of a whole fit."""
        return cls(
            model.design, np.arange(len(model.design.names)), model.solution, model.df_residual
        )

    @property
    def kept(self) -> Array:
        """The design's columns that were estimated."""
        return self.columns[self.solution.kept]

    @property
    def deviance(self) -> float:
        """The residual sum of squares."""
        return self.solution.rss if self.df_residual else 0.0

    @property
    def dispersion(self) -> float:
        """The residual mean square."""
        return self.deviance / self.df_residual if self.df_residual else np.nan

    @property
    def balanced(self) -> bool:
        """Whether the columns are orthogonal, as `print(aov)` judges it."""
        sizes = np.abs(self.solution.triangle)
        return bool(sizes.sum() - sizes.trace() <= EPSILON**0.5 * sizes.trace())

    def terms(self, intercept: bool = False) -> dict[str, list[int]]:
        """The terms that add to the fit, with their places among the effects."""
        labels = ["(Intercept)", *self.design.terms.labels]
        places: dict[str, list[int]] = {}
        for place, term in enumerate(self.design.assign[self.kept].tolist()):
            if term or intercept:
                places.setdefault(labels[term], []).append(place)
        return places

    def _rows(self, intercept: bool, parts: dict[str, dict[str, Array]]) -> dict[str, list[int]]:
        """The rows of the table, each with its places among the effects: terms, and their parts."""
        if not parts:
            return self.terms(intercept)
        starts = {term.label: term.columns.start for term in self.design.coded}
        rows = {}
        for label, places in self.terms(intercept).items():
            rows[label] = places
            for name, contrasts in parts.get(label, {}).items():
                found = np.flatnonzero(np.isin(self.kept, starts[label] + contrasts))
                if len(found):
                    rows[f"  {label}: {name}"] = found.tolist()
        return rows

    @np.errstate(all="ignore")
    def table(
        self, intercept: bool = False, split: Split | None = None, expand_split: bool = True
    ) -> Labelled:
        """Each term's sum of squares after the terms before it."""
        rows = self._rows(intercept, split_parts(self.design, split, expand_split))
        squares = (self.solution.effects**2).tolist()
        df = np.array([*map(len, rows.values()), self.df_residual], float)
        by_term = [fsum([squares[place] for place in places]) for places in rows.values()]
        sums = np.array([*by_term, self.deviance])
        means = sums / df
        means[-1] = self.dispersion
        ratios = means / means[-1]
        p_values = f_tail(ratios, df, self.df_residual)
        ratios[-1] = p_values[-1] = NA
        columns = {DF: df, SUM_SQ: sums, MEAN_SQ: means, F_VALUE: ratios, PR_F: p_values}
        return Labelled.of([*rows, "Residuals"], columns)


class HasStrata(Model):
    """Its sum of squares falls into strata, each with an error of its own."""

    needs = "error strata"
    decompositions: dict[str, Decomposition]  # By stratum, without that of the grand mean.

    @abstractmethod
    def pooled(self) -> LeastSquares:
        """The fit of the same terms to the same rows, without the strata."""

    @property
    @abstractmethod
    def even(self) -> bool:
        """Whether each term of `Error()` divides the rows into groups of one size."""

    @abstractmethod
    def mixed_model_call(self) -> str:
        """The call of `lmer` that fits the same design, and needs no balance."""

    @abstractmethod
    def sources(self) -> list[tuple[Decomposition, str]]:
        """Every stratum, the grand mean's too, with the name of the one that gives its error."""
