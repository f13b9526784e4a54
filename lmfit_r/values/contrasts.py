"""R's contrasts: how a factor's levels become columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.base.text import numerals
from lmfit_r.values.vectors import Matrix

NAMED_CONTRASTS = (
    "contr.treatment",
    "contr.sum",
    "contr.helmert",
    "contr.poly",
    "contr.SAS",
    "contr.sdif",
)
_MOST_POLYNOMIAL_LEVELS = 95


@dataclass(frozen=True, eq=False)
class Contrast:
    """The columns that code a factor.

    `array` is a matrix with a row for each level. Where every column is one level's indicator, it
    is instead a vector of those levels, which is far smaller.
    """

    names: Sequence[str]
    array: Array


def indicators(levels: Sequence[str], without: int | None = None) -> Contrast:
    """A column for each level, or for all but one."""
    kept = [code for code in range(len(levels)) if code != without]
    return Contrast([levels[code] for code in kept], np.array(kept))


def recurrence(x: Array, degree: int, weights: Array | None = None) -> tuple[Array, Array]:
    """The centres and scales of the three-term recurrence of polynomials orthonormal on `x`."""
    basis = np.empty((degree + 1, len(x)))
    total = len(x) if weights is None else weights.sum()
    basis[0] = 1 / np.sqrt(total) if weights is None else np.sqrt(weights / total)
    centres = np.empty(degree)
    scales = np.full(degree + 1, np.sqrt(total))
    middle = x.mean()
    for k in range(degree):
        raised = (x - middle) * basis[k]
        centres[k] = middle + raised @ basis[k]
        for _ in range(2):  # Orthogonalising twice keeps high degrees accurate.
            raised -= (basis[: k + 1] @ raised) @ basis[: k + 1]
        scales[k + 1] = np.linalg.norm(raised)
        basis[k + 1] = raised / scales[k + 1]
    return centres, scales


def orthogonal_polynomials(x: Array, centres: Array, scales: Array) -> Array:
    """The polynomials of a `recurrence` at `x`, with a column for each degree from 1."""
    columns = [np.zeros_like(x), np.full_like(x, 1 / scales[0])]
    for centre, before, after in zip(centres, scales, scales[1:]):
        columns.append(((x - centre) * columns[-1] - before * columns[-2]) / after)
    return np.array(columns[2:]).T


def polynomial(scores: Array) -> Contrast:
    """Orthogonal polynomials in the levels' scores."""
    count = len(scores)
    if count > _MOST_POLYNOMIAL_LEVELS:
        raise DataError(
            f"an ordered factor with {count:,} levels can't have polynomial contrasts; "
            "make it unordered with `factor(x, ordered = FALSE)`"
        )
    names = [".L", ".Q", ".C", *(f"^{degree}" for degree in range(4, count))][: count - 1]
    return Contrast(names, orthogonal_polynomials(scores, *recurrence(scores, count - 1)))


def _from_matrix(matrix: Matrix, count: int) -> Contrast:
    """The user's matrix as the coding of `count` levels."""
    rows, columns = matrix.values.shape
    if rows != count or not columns or not np.isfinite(matrix.values).all():
        raise DataError(f"a contrast matrix needs a row of numbers for each of {count} levels")
    names = matrix.names or numerals(columns)
    indicated = matrix.values.argmax(axis=0)
    if len(set(indicated)) == count - 1 and (matrix.values == np.eye(count)[:, indicated]).all():
        return Contrast(names, indicated)
    return Contrast(names, matrix.values)


def contrast_for(choice: str | Matrix, levels: Sequence[str]) -> Contrast:
    """The coding of `levels` by a named contrast or by the user's matrix."""
    count = len(levels)
    if isinstance(choice, Matrix):
        return _from_matrix(choice, count)
    match choice.replace("_", "."):
        case "contr.treatment":
            return indicators(levels, without=0)
        case "contr.SAS":
            return indicators(levels, without=count - 1)
        case "contr.sum":
            deviations = np.vstack([np.eye(count - 1), -np.ones(count - 1)])
            return Contrast(numerals(count - 1), deviations)
        case "contr.helmert":
            steps = np.diag(np.arange(1.0, count), -1) - np.triu(np.ones((count, count)))
            return Contrast(numerals(count - 1), steps[:, :-1])
        case "contr.sdif":
            # Column j steps up by 1 after the first j levels, and is centred.
            steps = np.tril(np.ones((count, count - 1)), -1)
            names = [f"{later}-{earlier}" for earlier, later in pairwise(levels)]
            return Contrast(names, steps - steps.mean(axis=0))
        case "contr.poly":
            return polynomial(np.arange(1.0, count + 1))
    raise DataError(f"no contrasts are named {choice!r}; use {', '.join(NAMED_CONTRASTS)}")
