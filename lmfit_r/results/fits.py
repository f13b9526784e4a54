"""The fields of fits, under R's names."""

from collections.abc import Sequence
from functools import partial
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import FormulaError, ModelError
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import format_number
from lmfit_r.base.options import settings
from lmfit_r.design.frame import Rows
from lmfit_r.inference import anova
from lmfit_r.inference.generalized import GeneralizedModel
from lmfit_r.inference.model import LinearModel, Model
from lmfit_r.language.deparse import deparse, deparse_lines
from lmfit_r.language.tree import Node
from lmfit_r.listings.layout import Listing
from lmfit_r.listings.vectors import Style
from lmfit_r.render import fits
from lmfit_r.results.pandas_types import Table, Vector, as_matrix, table, vector
from lmfit_r.results.printable import Fields, Printed
from lmfit_r.solve.families import Family
from lmfit_r.values.convert import to_python
from lmfit_r.values.vectors import Factor, Fitted, Matrix


class Expression(str):
    """A formula or a call. It is a string on one line, and prints broken as R breaks it."""

    _lines: list[str]

    @classmethod
    def of(cls, node: Node) -> "Expression":
        """The text of a tree."""
        text = cls(deparse(node))
        text._lines = deparse_lines(node)
        return text

    def __str__(self) -> str:
        return "\n".join(self._lines)

    __repr__ = __str__


def by_row(model: Model, values: Array) -> Vector:
    """A value for each row, with NA for the incomplete rows under `na.exclude`."""
    return vector(*model.frame.rows.pad(values))


def terms_table(rows: Rows, labels: list[str], values: Array, constant: float | None) -> Table:
    """A column for each term. The constant, if there is one, is in `.attrs["constant"]`."""
    padded, index = rows.pad(values)
    if constant is None:
        return table(Labelled(index, labels, padded))
    after = ['attr(,"constant")', f"[1] {format_number(constant, settings().digits)}"]
    result = table(Labelled(index, labels, padded), partial(as_matrix, after=after))
    result.attrs["constant"] = constant
    return result


def model_table(model: Model) -> pd.DataFrame:
    """R's model frame. A matrix variable, such as `poly(x, 2)`, takes several columns."""
    columns: dict[str, Any] = {}
    for label, value in model.frame.values.items():
        node = model.design.terms.variables.get(label)
        name = node.value if node and node.kind == "name" else label
        if isinstance(value, Matrix):
            suffixes = value.names or [""] * value.values.shape[1]
            for place, (suffix, column) in enumerate(zip(suffixes, value.values.T), 1):
                columns[f"{name}.{suffix or place}"] = column
        else:
            columns[name] = to_python(value)
    return pd.DataFrame(columns, index=model.frame.rows.labels.view())


class Fit(Printed, Fields, Fitted):
    """A fitted model. It never changes, and each field is a new object of the caller's own."""

    _fields: ClassVar[Sequence[str]] = (
        "coefficients", "residuals", "fitted_values", "rank", "df_residual", "weights", "offset",
        "assign", "xlevels", "na_action", "call", "terms", "model",
    )  # fmt: skip

    def __init__(self, model: Model) -> None:
        self._model = model

    @property
    def coefficients(self) -> Vector:
        """The estimates, NA where aliased."""
        model = self._model
        return vector(model.solution.padded(model.estimates), model.design.names)

    @property
    def residuals(self) -> Vector:
        """The residuals of the rows used; for a glm, the working residuals."""
        return vector(self._model.residuals("working"), self._model.frame.rows.labels)

    @property
    def fitted_values(self) -> Vector:
        """The fitted means of the rows used."""
        return vector(self._model.fitted, self._model.frame.rows.labels)

    @property
    def rank(self) -> int:
        """The number of coefficients that were estimated."""
        return self._model.rank

    @property
    def df_residual(self) -> int:
        """The residual degrees of freedom."""
        return self._model.df_residual

    @property
    def weights(self) -> Vector | None:
        """The weights, or None; for a glm, the working weights."""
        weights, glm = self._model.working_weights, isinstance(self, GeneralizedFit)
        return None if weights is None else vector(weights, self._model.frame.rows.labels, glm)

    @property
    def offset(self) -> Vector | None:
        """The total offset, or None."""
        offset = self._model.offset
        return None if offset is None else vector(offset, self._model.frame.rows.labels, False)

    @property
    def assign(self) -> Vector:
        """The term of each coefficient, counting from 1; the intercept's is 0."""
        return vector(self._model.design.assign, self._model.design.names, named=False)

    @property
    def xlevels(self) -> dict[str, list[str]]:
        """The levels of each factor."""
        model = self._model
        levels = model.design.levels.items()
        return {x: list(own) for x, own in levels if isinstance(model.frame.values[x], Factor)}

    @property
    def na_action(self) -> Vector | None:
        """The incomplete rows: their labels, and their numbers counting from 1."""
        rows = self._model.frame.rows
        if rows.complete is None:
            return None
        place = np.arange(len(rows.source)) if rows.selected is None else rows.selected
        dropped = np.setdiff1d(np.flatnonzero(place >= 0), rows.complete)
        return vector(dropped + 1, rows.source.take(place[dropped]))

    @property
    def call(self) -> Expression:
        """The call, as R would record it."""
        return Expression.of(self._model.request.call)

    @property
    def terms(self) -> list[str]:
        """The labels of the terms, in the order fitted."""
        return list(self._model.design.terms.labels)

    @property
    def model(self) -> pd.DataFrame:
        """The variables, on the rows used."""
        return model_table(self._model)

    def straight_line(self) -> tuple[float, float]:
        model = self._model
        intercept, values = model.design.terms.intercept, model.solution.coefficients.tolist()
        straight = getattr(getattr(model, "family", None), "link", "identity") == "identity"
        if len(values) - intercept > 1 or model.offset is not None or not straight:
            raise ModelError("this fit is not one straight line; `plot_fit` draws it")
        values = [*([] if intercept else [0.0]), *values, 0.0, 0.0]
        return values[0], values[1]

    def _by_row(self, name: str, field: bool) -> object:
        value = getattr(self, name.replace(".", "_"), None)
        if not isinstance(value, Vector):
            raise FormulaError(f"a fit has no vector `{name}` for a formula to use")
        return value


class LinearFit(Fit):
    """A least-squares fit."""

    _model: LinearModel

    def _listing(self, style: Style) -> Listing:
        return fits.lm_listing(self._model, style)


class VarianceFit(LinearFit):
    """A least-squares fit that prints as an analysis of variance."""

    def _listing(self, style: Style) -> Listing:
        model = self._model
        return fits.aov_listing(model, anova.term_sums(model), anova.is_balanced(model), style)


class GeneralizedFit(Fit):
    """A generalised linear fit."""

    _model: GeneralizedModel
    _fields = (
        *Fit._fields, "family", "linear_predictors", "deviance", "null_deviance", "df_null", "aic",
        "iter", "converged", "boundary", "prior_weights", "y",
    )  # fmt: skip

    def _listing(self, style: Style) -> Listing:
        return fits.glm_listing(self._model, style)

    @property
    def family(self) -> Family:
        """The family, with its `family` and `link` names."""
        return self._model.family

    @property
    def linear_predictors(self) -> Vector:
        """The fitted values on the scale of the link."""
        return vector(self._model.linear_predictor, self._model.frame.rows.labels)

    @property
    def deviance(self) -> float:
        """The residual deviance."""
        return self._model.deviance

    @property
    def null_deviance(self) -> float:
        """The deviance with only the intercept and the offset."""
        return self._model.null_deviance

    @property
    def df_null(self) -> int:
        """The degrees of freedom of the null deviance."""
        return self._model.df_null

    @property
    def aic(self) -> float:
        """Akaike's criterion; NA for a quasi family."""
        return self._model.aic

    @property
    def iter(self) -> int:
        """The number of iterations."""
        return self._model.result.iterations

    @property
    def converged(self) -> bool:
        """Whether the iterations converged."""
        return self._model.result.converged

    @property
    def boundary(self) -> bool:
        """Whether a step had to be shortened to stay in the family's range."""
        return self._model.result.boundary

    @property
    def prior_weights(self) -> Vector:
        """The weights given, times the binomial trials."""
        return vector(self._model.problem.weights, self._model.frame.rows.labels)

    @property
    def y(self) -> Vector:
        """The response; for a binomial, the proportion of successes."""
        return vector(self._model.y, self._model.frame.rows.labels)


def model_of(fit: object, verb: str) -> Model:
    """The model inside a fit that was passed to `verb`."""
    if not isinstance(fit, Fit):
        raise ModelError(f"`{verb}` takes a fit from lm, aov or glm, not a {type(fit).__name__}")
    return fit._model


def linear_model_of(fit: object, verb: str, instead: str = "") -> LinearModel:
    """The model inside a fit that was passed to a verb for least squares only."""
    model = model_of(fit, verb)
    if not isinstance(model, LinearModel):
        raise ModelError(f"`{verb}` is for lm and aov fits, and makes no sense for a glm{instead}")
    return model
