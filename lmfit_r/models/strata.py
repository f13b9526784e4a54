"""`aov` with `Error()`: blocks, split plots and repeated measures."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, ModelError, warn
from lmfit_r.base.numbers import format_number
from lmfit_r.core.decomposition import Decomposition, HasStrata, Split
from lmfit_r.core.headings import Expression, call_lines
from lmfit_r.core.least_squares_fit import LeastSquares, tolerance
from lmfit_r.core.several_responses import HasSeveralResponses, MultivariateFit
from lmfit_r.design.columns import build_design, codes_of, factors_with_indicators
from lmfit_r.design.frame import Frame, build_frame
from lmfit_r.design.request import Request, check_contrasts
from lmfit_r.design.response import has_several_responses, numeric_response, response_of
from lmfit_r.language.deparse import deparse, quoted_string
from lmfit_r.language.parse import error_at, formula_with_sides, sides
from lmfit_r.language.scope import Scope
from lmfit_r.language.terms import Term, Terms, expand
from lmfit_r.language.tree import Node
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.vectors import Style
from lmfit_r.models.fit import Fit
from lmfit_r.models.variance import terms_section, variance_summary
from lmfit_r.models.wide_form import fit_by_subject
from lmfit_r.results.anova_table import AnovaTable
from lmfit_r.results.named_results import NamedResults, stack_tables
from lmfit_r.results.pandas_types import Vector, vector
from lmfit_r.solver.projections import GroupColumns, strata_parts
from lmfit_r.solver.triangle import solve, triangular_factor
from lmfit_r.values.crossing import occurring_cells
from lmfit_r.values.vectors import Factor, Logical, array_of

_MEAN = "(Intercept)"
_ABSENT = 1e-5  # R leaves a column out of a stratum where its sum of squares is no more than this.
_ROUNDING = 1e-26  # So do we where it is this share of the whole, which rounding alone can give.
_AS_TERMS = "For residuals and predictions, fit the strata as terms: `y ~ subject + a`"


def without_error(formula: Node) -> tuple[Node, Node | None]:
    """A formula without the `Error()` that it adds, and what that holds."""
    found: list[Node] = []

    def removed(node: Node) -> Node:
        if node.kind == "call" and node.value == "Error":
            if found or len(node.args) != 1:
                advice = "a formula has one `Error()` with one argument, as in `Error(block/plot)`"
                raise error_at(node, advice)
            found.append(node.args[0])
            return Node("constant", "NULL")
        if node.kind == "chain" and node.tags[0] in "+-":
            signed = zip(("+", *node.tags), node.args)
            return replace(node, args=tuple(removed(x) if sign == "+" else x for sign, x in signed))
        return node.mapped(removed) if node.kind == "paren" else node

    response, right = sides(formula)
    return formula_with_sides(response, removed(right)), next(iter(found), None)


def _negligible_sums_of_squares(columns: Array) -> Array:
    """For each column, the sum of squares up to which it counts as absent from a stratum.

    R's threshold is absolute, so a covariate in small units vanishes from R's table. A column that
    varies little is therefore judged as if its sum of squares about its mean were 1.
    """
    variation = len(columns) * columns.var(axis=0)
    is_small = (variation > 0) & (variation < 1)
    floors = np.where(is_small, _ABSENT * variation, _ABSENT)
    return np.maximum(floors, _ROUNDING * np.einsum("ij,ij->j", columns, columns))


class _ErrorModel:
    """The terms of `Error()` on a frame's rows. Subjects are group codes, never columns."""

    def __init__(self, terms: Terms, frame: Frame) -> None:
        self._cells: dict[Term, Array] = {}
        self.terms = terms
        self.rows = frame.count
        self.codes: dict[str, Array] = {}
        self.numbers: dict[str, Array] = {}
        for label in terms.predictors:
            value = frame.values[label]
            if isinstance(value, Factor | Logical):
                self.codes[label] = pd.factorize(codes_of(value))[0]
            elif np.isfinite(array_of(value)).all():
                self.numbers[label] = array_of(value).reshape(frame.count, -1).T
            else:
                raise DataError(f"`{label}` in `Error()` has infinite values")

    def warn_of_numbers(self) -> None:
        """Warn of whole numbers that stand where subjects or blocks do."""
        terms = self.terms.terms
        for label, values in self.numbers.items():
            if ((label,) in terms or label in terms[0]) and not (values % 1).any():
                warn(
                    f"`{label}` in `Error()` is a number, and takes one degree of freedom; "
                    f"if it names subjects or blocks, write `factor({label})`"
                )

    @property
    def even(self) -> bool:
        """Whether each term divides the rows into groups of one size."""
        if self.numbers:
            return False
        sizes = (np.bincount(self.cells(term)) for term in self.terms.terms)
        return all((size == size[0]).all() for size in sizes)

    def cells(self, term: Term) -> Array:
        """Each row's cell among those that a term's factors make."""
        if term not in self._cells:
            codes = [self.codes[label] for label in term if label in self.codes]
            self._cells[term] = occurring_cells(codes) if codes else np.zeros(self.rows, np.intp)
        return self._cells[term]

    def groups(self, term: Term) -> list[GroupColumns]:
        """What spans a term: its cells, times each product of its numeric columns."""
        cells = self.cells(term)
        return [
            GroupColumns(
                cells, int(cells.max()) + 1, reduce(np.multiply, columns) if columns else None
            )
            for columns in product(
                *(self.numbers[label] for label in term if label in self.numbers)
            )
        ]

    @property
    def width(self) -> int:
        """The number of columns that R would give it."""
        terms = self.terms
        sizes = {label: int(codes.max()) + 1 for label, codes in self.codes.items()}
        width = int(terms.intercept)
        for term, without_contrasts in zip(
            terms.terms, factors_with_indicators(terms.terms, sizes, terms.intercept)
        ):
            columns = 1
            for label in term:
                if label in self.numbers:
                    columns *= len(self.numbers[label])
                else:
                    columns *= sizes[label] if label in without_contrasts else sizes[label] - 1
            width += columns
        return width

    def parts(self, columns: Array) -> Iterator[tuple[str, Array, int]]:
        """Each stratum's name, its part of the columns, and its degrees of freedom."""
        terms = list(self.terms.terms)
        if self.terms.intercept:
            terms.insert(0, ())
        names = [":".join(term) or _MEAN for term in terms]
        names = [x[1:-1] if x[0] == x[-1] == "`" else x for x in names]
        parts = strata_parts([self.groups(term) for term in terms], columns)
        for name, (part, df) in zip([*names, "Within"], parts):
            yield name, part, df


class Stratum(Fit):
    """One stratum of a fit: `fit["Within"]`."""

    kind = "single stratum"
    instead = _AS_TERMS
    _fields = ("coefficients", "rank", "df_residual")

    def __init__(self, part: Decomposition) -> None:
        self._part = part
        self.rank = part.solution.rank
        self.df_residual = part.df_residual

    def _listing(self, style: Style) -> Listing:
        return [terms_section([self._part], style)]

    @property
    def coefficients(self) -> Vector:
        """The estimates that this stratum gives."""
        part = self._part
        names = [part.design.names[column] for column in part.kept]
        return vector(part.solution.estimates, names, named=bool(names))

    def get_coef(self) -> Vector:  # type: ignore[override]
        """The field `coefficients`."""
        return self.coefficients

    def summary(  # type: ignore[override]
        self, *, split: Split | None = None, expand_split: bool = True
    ) -> AnovaTable:
        """The analysis of variance."""
        return variance_summary(self._part, True, split, expand_split)


class AovList(Fit, HasStrata, HasSeveralResponses):
    """What `aov` returns for a formula with `Error()`. `fit["Within"]` is one stratum."""

    kind = "multistratum aov"
    instead = f'Use `summary` for tests, and `emmeans(fit, "pairwise ~ a")` for pairs. {_AS_TERMS}'
    _fields = ("strata", "call")

    def __init__(self, request: Request, scope: Scope, error: Node) -> None:
        terms = request.terms
        if request.extras.weights or request.extras.offset or terms.offsets:
            raise ModelError("weights and offsets are not supported in a multistratum aov() fit")
        error_terms = replace(expand(formula_with_sides(None, error)), intercept=terms.intercept)
        joint = replace(terms, variables=terms.variables | error_terms.variables)
        self.request = request
        self.frame = build_frame(joint, request.extras, scope)
        self.design = build_design(terms, self.frame.values, request.contrasts)
        check_contrasts(request, self.design)
        self._error_terms = error_terms
        self._parts = self._decompose(_ErrorModel(error_terms, self.frame))
        self.decompositions = {name: part for name, part in self._parts.items() if name != _MEAN}

    def _decompose(self, error_model: _ErrorModel) -> dict[str, Decomposition]:
        """Project the columns and the response on each stratum, and fit the terms there."""
        request, frame = self.request, self.frame
        error_model.warn_of_numbers()
        if has_several_responses(request, frame):
            raise ModelError("`Error()` strata take one response; fit one at a time")
        y = numeric_response(*response_of(request, frame))
        size = frame.count * len(self.design.names)
        limits.check(size, limits.GENERATED_VALUES, f"with strata the columns hold {size:,} values")
        columns = np.vstack([self.design.matrix(frame.values, frame.count).dense().T, y]).T
        floors = _negligible_sums_of_squares(columns)
        parts = {}
        df = 0
        for name, part, df in error_model.parts(columns):
            if df:
                present = np.flatnonzero((np.einsum("ij,ij->j", part, part) > floors)[:-1])
                root = triangular_factor(part[:, np.append(present, -1)])
                solution = solve(root, tolerance(request))
                parts[name] = Decomposition(self.design, present, solution, df - solution.rank)
        # The last `df` is that of the stratum within all the others.
        if frame.count - df < error_model.width:
            warn("Error() model is singular")
        if not (error_model.numbers or error_model.even):
            warn(
                "the `Error()` strata are unbalanced, so these F tests are not the usual ones. "
                f"Fit a mixed model instead: {self.mixed_model_call()}"
            )
        return parts

    def pooled(self) -> LeastSquares:
        return LeastSquares(self.request, self.frame, self.design)

    @property
    def even(self) -> bool:
        return _ErrorModel(self._error_terms, self.frame).even

    def mixed_model_call(self) -> str:
        terms, error_terms = self.request.terms, self._error_terms
        error_model = _ErrorModel(error_terms, self.frame)
        right = [deparse(sides(terms.simplified())[1])]
        for term in error_terms.terms:
            # A term with one row in each of its cells is the residual.
            if np.bincount(error_model.groups(term)[0].codes).max() > 1:
                right.append(f"(1 | {':'.join(term)})")
        arguments = [quoted_string(f"{terms.response} ~ {' + '.join(right)}")]
        words = self.request.words
        if "data" in words:
            arguments.append(
                f"data={words['data'].value if words['data'].kind == 'name' else '...'}"
            )
        if "subset" in words:
            subset = self.request.arguments["subset"]
            arguments.append(
                f"subset={quoted_string(subset) if isinstance(subset, str) else '...'}"
            )
        return f"lmer({', '.join(arguments)})"

    def multivariate_fit(self) -> MultivariateFit:
        return fit_by_subject(self.request, self.frame, self._error_terms, self.mixed_model_call())

    def sources(self) -> list[tuple[Decomposition, str]]:
        first = next(iter(self.decompositions))
        return [(part, first if name == _MEAN else name) for name, part in self._parts.items()]

    @property
    def strata(self) -> dict[str, Stratum]:
        """The strata by name."""
        return {name: Stratum(part) for name, part in self._parts.items()}

    @property
    def call(self) -> Expression:
        """The call, as R would record it."""
        return Expression.of(self.request.call)

    def __getitem__(self, name: str) -> Any:
        if name in self._fields:
            return getattr(self, name)
        return NamedResults(list(self.strata.items()), "")[name]

    def _listing(self, style: Style) -> Listing:
        head = ["", "Call:", *call_lines(self.request)]
        if _MEAN in self._parts:
            mean = self._parts[_MEAN].solution.estimates[0]
            head += ["", f"Grand Mean: {format_number(mean, style.digits)}"]
        listing = [Section(head)]
        for number, (name, part) in enumerate(self.decompositions.items(), 1):
            title = f"Stratum {number}: {name}"
            listing.append(replace(terms_section([part], style, ["", title]), caption=title))
        return listing

    def summary(  # type: ignore[override]
        self, *, split: Split | None = None, expand_split: bool = True
    ) -> NamedResults[AnovaTable]:
        """An analysis of variance for each stratum."""
        tables = [
            (f"Error: {name}", variance_summary(part, False, split, expand_split))
            for name, part in self.decompositions.items()
        ]
        return NamedResults(tables, "\n{}")

    def get_coef(self) -> NamedResults[Vector]:  # type: ignore[override]
        """The estimates that each stratum gives."""
        estimates = [(name, stratum.coefficients) for name, stratum in self.strata.items()]
        return NamedResults(estimates, "{} :", [""])

    def nobs(self) -> int:
        """The number of rows used."""
        return self.frame.count

    def tidy(self) -> pd.DataFrame:  # type: ignore[override]
        """A row for each term in each stratum."""
        parts = self.decompositions.items()
        return stack_tables(
            [(name, variance_summary(part).tidy()) for name, part in parts], "stratum"
        )
