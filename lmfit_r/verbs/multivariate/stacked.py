"""Several responses as one long model, in which a factor says which response a row is.

Marginal means then treat that factor like any other, and get the errors of its contrasts from the
responses' covariance.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, ModelError
from lmfit_r.core.abilities import HasDesign
from lmfit_r.core.estimates import Estimates
from lmfit_r.core.several_responses import HasSeveralResponses
from lmfit_r.design.columns import Design, build_design
from lmfit_r.design.frame import Frame, Rows
from lmfit_r.design.replay import per_row_inputs
from lmfit_r.design.request import Request
from lmfit_r.language.deparse import quoted_name
from lmfit_r.language.parse import formula_with_sides
from lmfit_r.language.terms import expand
from lmfit_r.language.tree import Node, chain
from lmfit_r.values.convert import label_of
from lmfit_r.values.vectors import Factor, take


def _response_factors(
    names: Sequence[str], mult_name: str | None, mult_levs: Mapping[str, Any] | None
) -> dict[str, Factor]:
    """Factors with a value for each response. As in emmeans, the first varies fastest."""
    levels = dict(mult_levs or {mult_name or "rep.meas": names})
    if prod(map(len, levels.values())) != len(names):
        raise DataError(f"the levels in `mult_levs` must make {len(names)} combinations")
    factors, run = {}, 1
    for name, labels in levels.items():
        codes = np.arange(len(names)) // run % len(labels)
        factors[name] = Factor(codes, [label_of(label) for label in labels])
        run *= len(labels)
    return factors


def _stacked_frame(request: Request, frame: Frame, factors: dict[str, Factor], count: int) -> Frame:
    """The frame's rows once for each of `count` responses, with factors to tell them apart."""
    rows = np.tile(np.arange(frame.count), count)
    responses = np.arange(count).repeat(frame.count)
    values = {label: take(value, rows) for label, value in frame.values.items()}
    memory = frame.memory.copy()
    for name in per_row_inputs(frame, list(request.variables.values())):
        memory.inputs[name] = take(frame.rows.of(memory.inputs[name]), rows)
    for name, factor in factors.items():
        if name in memory.inputs:
            raise DataError(f"the model already has a variable `{name}`; choose another name")
        values[quoted_name(name)] = memory.inputs[name] = take(factor, responses)
        memory.from_data.add(name)
    return Frame(values, Rows(pd.RangeIndex(len(rows))), len(rows), memory)


def _design_of_responses(factors: dict[str, Factor], request: Request) -> Design:
    """The factors that tell the responses apart, with all their interactions."""
    crossed = chain("*", [Node("name", name) for name in factors])
    values = {quoted_name(name): factor for name, factor in factors.items()}
    return build_design(expand(formula_with_sides(None, crossed)), values, request.contrasts)


def _column_order(between: Design, within: Design) -> Array:
    """Where each stacked column is among the products of a `within` and a `between` column."""
    places = np.arange(len(within.names) * len(between.names)).reshape(len(within.names), -1)
    blocks = [
        places[np.ix_(within.assign == within_term, between.assign == between_term)].ravel()
        for within_term in np.unique(within.assign)
        for between_term in np.unique(between.assign)
    ]
    return np.concatenate(blocks)


class StackedResponses(HasDesign):
    """A fit of several responses, with each of its terms crossed with the response's factors."""

    kind = "fit of several responses"

    def __init__(
        self, model: HasSeveralResponses, mult_name: str | None, mult_levs: Mapping[str, Any] | None
    ) -> None:
        self._fit = model.multivariate_fit()
        between, count = self._fit.design.terms, len(self._fit.response_names)
        if not between.intercept:
            raise ModelError("the means of several responses need a formula with an intercept")
        factors = _response_factors(self._fit.response_names, mult_name, mult_levs)
        self._within = _design_of_responses(factors, model.request)
        within = self._within.terms
        self._coding = self._within.matrix(dict(zip(within.variables, factors.values())), count)
        # The empty term stands for the intercept, so the first product is the intercept again.
        products = [
            (*first, *second) for second in ((), *within.terms) for first in ((), *between.terms)
        ]
        terms = replace(
            between, variables=between.variables | within.variables, terms=tuple(products[1:])
        )
        request = replace(model.request, terms=terms)
        frame = _stacked_frame(model.request, model.frame, factors, count)
        super().__init__(request, frame, build_design(terms, frame.values, request.contrasts))

    @cached_property
    def estimates(self) -> Estimates:
        """Each response's coefficients, recoded as effects of the response's factors."""
        fit, order = self._fit, _column_order(self._fit.design, self._within)
        recoding = np.linalg.inv(self._coding.dense())
        values = (recoding @ fit.coefficients.T).ravel()
        errors = recoding @ fit.error_products @ recoding.T / fit.df
        covariance = np.kron(errors, fit.unscaled_covariance)
        return Estimates.of(
            self.design.names, values[order], covariance[np.ix_(order, order)], fit.df
        )
