"""Contrasts among the responses, from a design within subjects."""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import float_array
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, ModelError
from lmfit_r.base.labelled import Labelled
from lmfit_r.core.call import parse_terms
from lmfit_r.design.columns import ContrastChoices, Design, build_design
from lmfit_r.design.frame import Extras, build_frame
from lmfit_r.language.deparse import deparse
from lmfit_r.language.parse import parse_formula
from lmfit_r.language.scope import Scope
from lmfit_r.language.terms import Terms
from lmfit_r.values.frames import as_frame
from lmfit_r.values.vectors import Value

# With these codings, the terms of a balanced design are at right angles to each other.
_ORTHOGONAL_CODINGS = ContrastChoices({}, ("contr.sum", "contr.poly"))
_ROUNDING = 1e-9


def _coded_columns(terms: Terms, values: Mapping[str, Value], count: int) -> tuple[Design, Array]:
    design = build_design(terms, values, _ORTHOGONAL_CODINGS)
    return design, design.matrix(dict(values), count).dense()


def _variables(formula: str, idata: Any, count: int) -> tuple[Terms, dict[str, Value]]:
    """A formula's terms and variables, from a table with a row for each of `count` responses."""
    table = (
        pd.DataFrame({"index": range(1, count + 1)}) if idata is None else as_frame(idata, "idata")
    )
    if len(table) != count:
        raise DataError(f"`idata` needs a row for each of the {count} responses, not {len(table)}")
    terms = parse_terms(formula, table)[1]
    return terms, build_frame(terms, Extras(na_action="na.fail"), Scope(table, {})).values


def contrasts_of_terms(
    terms: Terms, values: Mapping[str, Value], responses: Sequence[str]
) -> dict[str, Labelled]:
    """For each term within subjects, its contrasts, with a row for each response."""
    design, columns = _coded_columns(terms, values, len(responses))
    labels = ["(Intercept)", *terms.labels]
    contrasts = {}
    for term in np.unique(design.assign):
        in_term = design.assign == term
        names = list(compress(design.names, in_term))
        contrasts[labels[term]] = Labelled(responses, names, columns[:, in_term])
    together = np.hstack([np.linalg.qr(term.values)[0] for term in contrasts.values()])
    if np.abs(together.T @ together - np.eye(together.shape[1])).max() > _ROUNDING:
        raise ModelError(
            "the terms within subjects overlap. Each must be a factor, and each combination of "
            "their levels must belong to exactly one response"
        )
    return contrasts


def within_contrasts(idesign: str, idata: Any, responses: Sequence[str]) -> dict[str, Labelled]:
    """The same for car's `idesign` and `idata`."""
    return contrasts_of_terms(*_variables(idesign, idata, len(responses)), responses)


def _projection(space: Any, idata: Any, count: int) -> Array:
    """The projection on the columns of a formula in `idata`, or of a matrix."""
    if isinstance(space, str):
        columns = _coded_columns(*_variables(space, idata, count), count)[1]
    else:
        columns = float_array(space, "`M` or `X`")
        if not columns.ndim or len(columns) != count:
            raise DataError(f"`M` and `X` need a row for each of the {count} responses")
        columns = columns.reshape(count, -1)
    return columns @ np.linalg.pinv(columns) if columns.size else np.zeros((count, count))


def transformation(M: Any, X: Any, idata: Any, count: int) -> Array:
    """Contrasts, one to a column, that lie in the span of `M` and at right angles to `X`.

    They are the first independent columns of that projection, on which R's "Gen.var." depends.
    """
    projection = np.eye(count) if M is None else _projection(M, idata, count)
    if X is not None:
        projection = projection - _projection(X, idata, count)
    if np.abs(projection @ projection - projection).max() > _ROUNDING:
        raise ModelError("`M` must have every term of `X`")
    kept: list[int] = []
    for column in range(count):
        if np.linalg.matrix_rank(projection[:, [*kept, column]], tol=_ROUNDING) > len(kept):
            kept.append(column)
    if not kept:
        raise ModelError("`X` leaves no contrast of the responses to test")
    return projection[:, kept]


def transformation_lines(M: Any, X: Any) -> list[list[str]]:
    """R's words for `X` and for `M`: two lines for each that was given."""
    spaces = {"Contrasts orthogonal to": X, "Contrasts spanned by": M}
    return [
        [title, deparse(parse_formula(space)) if isinstance(space, str) else "<matrix>"]
        for title, space in spaces.items()
        if space is not None
    ]
