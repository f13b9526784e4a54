"""`model_frame` and `model_matrix`."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd

from lmfit_r.base.errors import ModelError
from lmfit_r.base.labelled import Labelled
from lmfit_r.core.abilities import HasDesign, Model, require
from lmfit_r.core.call import new_request
from lmfit_r.core.caller import Caller
from lmfit_r.design.columns import Design
from lmfit_r.design.frame import Rows, build_frame
from lmfit_r.design.model_frame import model_table
from lmfit_r.design.replay import replay
from lmfit_r.design.request import prepare
from lmfit_r.language.deparse import quoted_name
from lmfit_r.listings.layout import to_text
from lmfit_r.listings.vectors import Style, column_numbers, matrix_listing, vector_listing
from lmfit_r.results.pandas_types import Table, as_matrix, table
from lmfit_r.results.printable import current_style
from lmfit_r.results.unlabelled import data_table
from lmfit_r.solver.matrix import ModelMatrix


def _attribute_lines(design: Design, style: Style) -> list[str]:
    """What R prints under a model matrix: each column's term, and each factor's contrasts."""
    assign = vector_listing(design.names, design.assign, style, named=False)
    lines = ['attr(,"assign")', to_text(assign, style)]
    if design.choices:
        lines.append('attr(,"contrasts")')
    for label, contrasts in design.choices.items():
        if isinstance(contrasts, str):
            shown = f'[1] "{contrasts}"'
        else:
            names = contrasts.names or column_numbers(contrasts.values.shape[1])
            listing = matrix_listing(design.levels[label], names, contrasts.values, style)
            shown = to_text(listing, style)
        lines += [f'attr(,"contrasts")${quoted_name(label.strip("`"))}', shown, ""]
    return lines


def model_frame(
    formula: HasDesign | str,
    data: Any = None,
    subset: Any = None,
    na_action: str | None = None,
    *,
    env: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """The variables of a fit, or of a formula on some data, on the rows used.

    Args:
        formula: A fit, or a formula.
        data, subset, na_action, env: For a formula, as in `lm`.

    Returns:
        A DataFrame.

    Example:
        >>> show(model_frame("log(dist) ~ speed", data("cars"), "speed < 5"))
          log(dist) speed
        1 0.6931472     4
        2 2.3025851     4
    """
    if not isinstance(formula, str):
        if any(given is not None for given in (data, subset, na_action)):
            raise ModelError(
                "a fit has its own data; for its columns on other data, write "
                "`model_matrix(fit, new_data)`"
            )
        return require(formula, HasDesign, "model_frame").model
    given = {"subset": subset, "na_action": na_action, "env": env}
    request, scope = new_request("lm", formula, data, given, Caller(model_frame))
    frame = build_frame(request.terms, request.extras, scope)
    return data_table(model_table(frame, request.terms))


def model_matrix(
    object: HasDesign | str,
    data: Any = None,
    contrasts_arg: Mapping[str, Any] | None = None,
    *,
    env: Mapping[str, Any] | None = None,
) -> Table:
    """The columns of numbers that a formula makes from the data, one for each coefficient.

    Args:
        object: A fit, or a formula.
        data: For a formula, as in `lm`. For a fit, new rows, which are coded as `predict` codes
            them: with the fit's own levels, knots and centres. Incomplete rows are left out.
        contrasts_arg: For a formula, as `contrasts` in `lm`.
        env: For a formula, as in `lm`.

    Returns:
        A table of numbers.

    Example:
        >>> head(model_matrix("~ wool * breaks", data("warpbreaks")), 2)
          (Intercept) woolB breaks woolB:breaks
        1           1     0     26            0
        2           1     0     30            0
    """
    if isinstance(object, Model):
        if contrasts_arg is not None:
            raise ModelError("a fit has its own contrasts; refit with `update(fit, contrasts=...)`")
        model = require(object, HasDesign, "model_matrix")
        frame, design = model.frame, model.design
        if data is not None:
            new = replay(design, frame, None, data)
            return _matrix_table(new.matrix, new.rows, design)
    else:
        given = {"contrasts": contrasts_arg, "env": env}
        frame, design = prepare(*new_request("lm", object, data, given, Caller(model_matrix)))
    return _matrix_table(design.matrix(frame.values, frame.count), frame.rows, design)


def _matrix_table(matrix: ModelMatrix, rows: Rows, design: Design) -> Table:
    printer = partial(as_matrix, after=_attribute_lines(design, current_style()))
    return table(Labelled(rows.labels, design.names, matrix.dense()), printer)
