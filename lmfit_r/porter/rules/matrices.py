"""Matrices: making them, multiplying them, and the rest of linear algebra."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lmfit_r.language.tree import Node
from lmfit_r.porter.code import (
    PRODUCT,
    CannotPort,
    Code,
    dictionary,
    python_call,
)
from lmfit_r.porter.r_values import (
    QUANTITIES,
    are_names,
    counts_from_one,
    has_gaps,
    has_names,
    is_atomic,
    is_factor,
    is_frame,
    is_matrix,
    is_nullable,
    is_series,
    is_single,
    is_vector,
    length,
    mode,
)
from lmfit_r.porter.registry import Argument, rule
from lmfit_r.porter.rules.constants import flag, written_string
from lmfit_r.porter.rules.conversions import (
    as_array,
    as_in_r,
    as_numbers,
    as_single,
    as_whole_number,
    in_full,
    refuse,
    without_labels,
)
from lmfit_r.porter.rules.operators import BINARY, join, safe_from_overflow
from lmfit_r.porter.rules.vectors import verbatim
from lmfit_r.porter.survey import r_call, r_operation
from lmfit_r.porter.translator import Translator

_NORMS = {"O": "1", "1": "1", "I": "np.inf", "F": '"fro"', "E": '"fro"', "2": "2"}


def _side_names(code: Code, axis: str) -> bool:
    return isinstance(code.value, pd.DataFrame) and are_names(getattr(code.value, axis))


def _as_factor_of_product(code: Code) -> Code:
    if is_frame(code.value):
        raise refuse("`%*%`", code)
    code = replace(as_numbers(code, "`%*%`"), shape=code.shape)
    return replace(as_array(code), shape=None) if is_single(code.value) else code


def product(r: Translator, left: Code, symbol: str, right: Code) -> Code:
    """`%*%`. A product with a vector is kept as a vector, as numpy keeps it."""
    left, right = _as_factor_of_product(left), _as_factor_of_product(right)
    left = safe_from_overflow(r, left, right)
    a, b = left.value, right.value
    if a.ndim == b.ndim == 1:
        # After a matrix of one column, R takes a plain vector for a row.
        is_column = left.shape == "column" and len(a) > 1
        if is_column or (right.shape == "row" and left.shape != "row"):
            return outer_product(r, left, "%o%", right)
        if len(a) != len(b):
            raise CannotPort("it multiplies vectors of different lengths")
        if is_series(a) and is_series(b) and not a.index.equals(b.index):
            right = without_labels(right)
        return Code(join(left, "@", right), shape="column")
    if a.ndim == 1:
        if len(a) != b.shape[0]:
            return product(r, Code(f"as_matrix({as_in_r(left)})"), symbol, right)
        if _side_names(right, "columns"):
            return Code(join(without_labels(left), "@", right), shape="row", named=True)
        return Code(join(without_labels(left), "@", without_labels(right)), shape="row")
    if b.ndim == 1:
        if len(b) != a.shape[1]:
            return product(r, left, symbol, Code(f"as_matrix({as_in_r(right)}).T"))
        is_aligned = isinstance(a, pd.DataFrame) and is_series(b) and a.columns.equals(b.index)
        if not isinstance(a, pd.DataFrame):
            left = without_labels(left)
        text = join(left, "@", right if is_aligned else without_labels(right))
        return Code(text, shape="column", named=_side_names(left, "index"))
    are_tables = isinstance(a, pd.DataFrame) and isinstance(b, pd.DataFrame)
    if are_tables and not a.columns.equals(b.index):
        if _side_names(left, "index") and _side_names(right, "columns"):
            right = Code(f"{right.atom}.set_axis({left.atom}.columns)")
        elif _side_names(right, "columns"):
            left = without_labels(left)
        else:
            right = without_labels(right)
    return Code(join(left, "@", right))


def outer_product(r: Translator, left: Code, symbol: str, right: Code) -> Code:
    """`%o%`."""
    first = safe_from_overflow(r, as_numbers(left, "`outer`"), right)
    return _outer_names(Code(f"np.outer({first.listed}, {right.listed})"), left, right)


def _outer_names(values: Code, x: Code, y: Code) -> Code:
    if not all(is_vector(side.value) for side in (x, y)):
        raise refuse("`outer`", x)
    names = [f"{side.atom}.index" if has_names(side.value) else None for side in (x, y)]
    if not any(names):
        return values
    return Code(f"matrix({values}, len({x}), dimnames=[{names[0]}, {names[1]}])")


BINARY["%*%"] = product
BINARY["%o%"] = outer_product


@rule("outer")
def outer(r: Translator, X: Code, Y: Code, FUN: Node | None = None) -> Code:
    name = FUN.value if FUN is not None and FUN.kind in ("string", "name") else None
    if FUN is None or name == "*":
        return outer_product(r, X, "%o%", Y)
    if name in ("+", "-", "/") and all(mode(side.value) in QUANTITIES for side in (X, Y)):
        column = Code(f"{as_array(X).atom}[:, None]")
        return _outer_names(Code(join(column, name, as_array(Y))), X, Y)
    # As in R, the function gets every pair at once, in two long vectors.
    down = Node("verbatim", f"np.tile({as_array(X).listed}, len({Y}))")
    across = Node("verbatim", f"np.repeat({as_array(Y).listed}, len({X}))")
    if name is None:
        call = Node("apply", None, (FUN, down, across), ("", "", ""))
    elif name in BINARY:
        call = r_operation(down, name, across)
    else:
        call = r_call(name, down, across)
    return _outer_names(Code(f"matrix({r.translate(call)}, len({X}))"), X, Y)


@rule("t")
def transpose(r: Translator, x: Code) -> Code:
    if is_frame(x.value):
        return Code(f"as_matrix({as_numbers(x, '`t`')}).T")
    if is_matrix(x.value):
        return Code(f"{x.atom}.T")
    if not is_atomic(x.value) or mode(x.value) not in QUANTITIES:
        raise refuse("`t`", x)
    return Code(x.text, named=x.named, shape="column" if x.shape == "row" else "row")


@rule("matrix")
def matrix(r: Translator, *dots: Argument) -> Code:
    if dots and dots[0].name in ("", "data"):
        values = r.translate(dots[0].node)
        if (
            not is_atomic(values.value)
            or is_factor(values.value)
            or str(getattr(values.value, "dtype", "")) == "boolean"
        ):
            raise refuse("`matrix`", values)
        dots = (verbatim(values), *dots[1:])
    return r.public_call("matrix", dots)


@rule("as.matrix", "data.matrix")
def as_matrix(r: Translator, x: Code) -> Code:
    if x.shape or is_matrix(x.value):
        return x
    if is_nullable(x.value):
        raise CannotPort("a matrix of logical values with NA can't be ported")
    # `data.matrix` turns logical values into numbers only in a data frame.
    keep_logical = r.function == "as.matrix" or not is_frame(x.value)
    x = as_numbers(x, "`as.matrix`", keep_logical=keep_logical)
    return Code(f"as_matrix({as_in_r(x)})")


@rule("solve")
def solve(r: Translator, a: Code, b: Code | None = None) -> Code:
    a = in_full(a)
    if b is None:
        return Code(f"solve({a.listed})")
    return Code(f"solve({a}, {b.listed})", shape=b.shape)


@rule("crossprod", "tcrossprod")
def crossprod(r: Translator, x: Node, y: Node | None = None) -> Code:
    if r.function == "tcrossprod":
        return r.translate(r_operation(x, "%*%", r_call("t", y or x)))
    codes = [r.translate(node) for node in (x, y) if node is not None]
    sides = [in_full(code) if code.shape == "row" else code for code in codes]
    if len(sides) == 2 and is_vector(sides[1].value) and is_matrix(sides[0].value):
        return product(r, Code(f"{sides[0].atom}.T"), "%*%", sides[1])
    return Code(python_call("crossprod", *(side.listed for side in sides)))


@rule("diag")
def diagonal(r: Translator, x: Code, nrow: Code | None = None, ncol: Code | None = None) -> Code:
    if nrow is not None:
        sizes = [as_whole_number(size) for size in (nrow, ncol) if size is not None]
        return Code(f"{as_single(x).at(PRODUCT)} * {python_call('np.eye', *sizes)}")
    x = in_full(x)
    if is_frame(x.value) or (is_vector(x.value) and mode(x.value) not in QUANTITIES):
        raise refuse("`diag`", x)
    if is_single(x.value):
        return Code(f"np.eye({as_whole_number(x)})")
    if is_vector(x.value) and len(x.value) == 1:
        return Code(f"np.eye({as_whole_number(x)})")
    is_named = _side_names(x, "index") and _side_names(x, "columns")
    return Code(f"diag({x})" if is_named else f"np.diag({x.listed})")


@rule("det")
def determinant(r: Translator, x: Code) -> Code:
    return Code(f"np.linalg.det({in_full(x)})")


def _is_symmetric(x: Code) -> bool:
    if np.ndim(x.value) != 2 or x.value.shape[0] != x.value.shape[1]:
        return False
    # As a whole number, the answer is watched when the statement runs again.
    return bool(Code(f"int(np.allclose({x}, np.transpose({x})))").value)


@rule("chol")
def cholesky(r: Translator, x: Code) -> Code:
    if not _is_symmetric(x):  # R reads the upper triangle, and numpy the lower.
        raise CannotPort("`chol` can be ported only for a symmetric matrix")
    text = f"np.linalg.cholesky({x}).T"
    if _side_names(x, "columns"):
        return Code(f"matrix({text}, len({x}), dimnames=[{x.atom}.index, {x.atom}.columns])")
    return Code(text)


@rule("chol2inv")
def inverse_from_cholesky(r: Translator, x: Code) -> Code:
    if not is_matrix(x.value):
        raise refuse("`chol2inv`", x)
    return Code(f"np.linalg.inv(crossprod(np.triu({x})))")


@rule("upper.tri", "lower.tri")
def triangle(r: Translator, x: Code, diag: Code | None = None) -> Code:
    is_upper = r.function == "upper.tri"
    away = 0 if flag(diag) else 1
    ones = f"np.ones({x.atom}.shape, dtype=bool)"
    return Code(f"np.triu({ones}, {away})" if is_upper else f"np.tril({ones}, {-away})")


@rule("sweep")
def sweep(r: Translator, x: Code, MARGIN: Code, STATS: Code, FUN: Node | None = None) -> Code:
    symbol = "-" if FUN is None else FUN.value
    if symbol not in ("-", "+", "*", "/") or MARGIN.text not in ("1", "2") or np.ndim(x.value) != 2:
        raise refuse("this `sweep`", x)
    if length(STATS.value) not in (1, x.value.shape[int(MARGIN.text) - 1]):
        raise CannotPort("`sweep` is given more or fewer values than its margin has")
    values = as_array(STATS).atom
    return Code(
        join(
            as_numbers(x, "`sweep`"),
            symbol,
            Code(f"{values}[:, None]" if MARGIN.text == "1" else f"{values}[None, :]"),
        )
    )


@rule("eigen")
def eigen(
    r: Translator, x: Code, symmetric: Code | None = None, only_values: Code | None = None
) -> Code:
    """Only the values, since the sign of each vector is up to the library that finds it."""
    if not _is_symmetric(as_numbers(x, "`eigen`")):
        raise CannotPort("`eigen` can be ported only for a symmetric matrix")
    return Code(dictionary([("values", f"np.linalg.eigvalsh({x})[::-1]")]))


@rule("svd")
def singular_values(r: Translator, x: Code, nu: Node | None = None, nv: Node | None = None) -> Code:
    """Only the values, for the same reason as in `eigen`."""
    values = f"np.linalg.svd({without_labels(as_numbers(x, '`svd`'))}, compute_uv=False)"
    return Code(dictionary([("d", values)]))


@rule("backsolve", "forwardsolve")
def solve_triangle(r: Translator, triangle: Code, x: Code) -> Code:
    lower = True if r.function == "forwardsolve" else None
    solution = python_call("scipy.linalg.solve_triangular", triangle, x.listed, lower=lower)
    return Code(solution, shape=x.shape)


@rule("norm")
def matrix_norm(r: Translator, x: Code, type: Node | None = None) -> Code:
    kind = "O" if type is None else written_string(type, "the `type` of a norm").upper()
    if kind not in _NORMS or not is_matrix(in_full(x).value):
        raise refuse("this `norm`", x)
    return Code(f"np.linalg.norm({in_full(x)}, {_NORMS[kind]})")


@rule("kronecker")
def kronecker(r: Translator, X: Code, Y: Code) -> Code:
    if not is_matrix(X.value) or not is_matrix(Y.value):
        raise CannotPort("`kronecker` is ported only for two matrices")
    return Code(f"np.kron({without_labels(X)}, {without_labels(Y)})")


@rule("row", "col")
def places(r: Translator, x: Code) -> Code:
    return Code(f"np.indices({x.atom}.shape)[{0 if r.function == 'row' else 1}] + 1")


@rule("as.table")
def as_table(r: Translator, x: Code) -> Code:
    if mode(x.value) == "logical":
        raise CannotPort("a table of logical values can't be ported")
    return Code(f"as_table({as_in_r(x)})")


@rule("scale")
def scale(r: Translator, x: Code, *dots: Argument) -> Code:
    """In R even one scaled vector is a matrix."""
    code = r.public_call("scale", [verbatim(x), *dots])
    return replace(code, shape="column", named=has_names(x.value)) if is_vector(x.value) else code


@rule("toeplitz")
def toeplitz(r: Translator, x: Code) -> Code:
    return Code(f"scipy.linalg.toeplitz({as_array(x).listed})")


@rule("ginv")
def generalized_inverse(r: Translator, X: Code) -> Code:
    return Code(f"np.linalg.pinv({without_labels(X)}, 1.5e-8)")  # This is MASS's tolerance.


@rule("kappa")
def condition_number(r: Translator, z: Code, exact: Code | None = None) -> Code:
    if not flag(exact) or not is_matrix(z.value):
        raise CannotPort("`kappa` is ported only for a matrix, with `exact = TRUE`")
    return Code(f"np.linalg.cond({z})")


@rule("mahalanobis")
def squared_distances(r: Translator, x: Code, center: Code, cov: Code) -> Code:
    if np.ndim(x.value) != 2 or has_gaps(x.value) or length(center.value) != x.value.shape[1]:
        raise refuse("this `mahalanobis`", x)
    metric = f'"mahalanobis", VI=np.linalg.inv({cov})'
    squares = f"scipy.spatial.distance.cdist({x}, [{center.listed}], {metric}).ravel() ** 2"
    if _side_names(x, "index") and not (is_frame(x.value) and counts_from_one(x.value.index)):
        return Code(f"Vector({squares}, index={x.atom}.index)", named=True)
    return Code(squares)


@rule("rowSums", "rowMeans")
def row_summaries(r: Translator, x: Code, *dots: Argument) -> Code:
    """A data frame's automatic row numbers are no names. Those of a choice of its rows are."""
    code = r.public_call(r.function, [verbatim(in_full(x)), *dots])
    is_whole = is_frame(x.value) and counts_from_one(x.value.index)
    if is_whole and x.node is not None and not any(map(_picks_rows, x.node.walk())):
        return replace(code, named=False)
    return code


def _picks_rows(node: Node) -> bool:
    is_row_subscript = node.kind == "index" and len(node.args) > 2 and node.args[1].kind != "empty"
    return is_row_subscript or node.function in ("head", "subset")
