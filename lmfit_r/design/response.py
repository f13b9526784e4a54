"""The response of a model frame."""

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, FormulaError
from lmfit_r.design.frame import Frame, check_text
from lmfit_r.design.request import Request
from lmfit_r.values.vectors import (
    Factor,
    Matrix,
    Value,
    array_of,
    as_factor,
    drop_unused,
    type_name,
)


def response_of(request: Request, frame: Frame) -> tuple[str, Value]:
    """The response's label and value."""
    label = request.terms.response
    if label is None:
        raise FormulaError("the formula has no response; write it left of `~`, as in `y ~ x`")
    value = frame.values[label]
    if isinstance(value, Factor):
        check_text(label, value, frame.rows)
    return label, value


def has_several_responses(request: Request, frame: Frame) -> bool:
    """Whether the response is a matrix of more than one column."""
    value = frame.values.get(request.terms.response or "")
    return isinstance(value, Matrix) and value.values.shape[1] > 1


def numeric_response(label: str, value: Value) -> Array:
    """A response that must be one column of numbers."""
    if isinstance(value, Factor):
        raise DataError(
            f"the response `{label}` is {type_name(value)}, not numbers; "
            "for two categories use `glm(..., family=binomial)`"
        )
    y = array_of(value)
    if y.ndim == 2 and y.shape[1] > 1:
        raise FormulaError(f"several responses (`{label}`) are for `lm`, `aov` and `manova`")
    return y.ravel()


def response_levels(value: Factor) -> Factor:
    """A categorical response, whose first level is failure."""
    return as_factor(drop_unused(value))
