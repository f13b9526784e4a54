"""The root by Householder QR over blocks of rows, and refinement in extended precision."""

from dataclasses import replace

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.precise_sums import precise_sum
from lmfit_r.solver.matrix import ModelMatrix, row_blocks
from lmfit_r.solver.triangle import Solution, solve_upper, triangular_factor

# Two numbers of this many bits multiply, and 2^13 such products add up, without rounding.
_BITS = 19
_EXACT_ROWS = 2**13


def _block(matrix: ModelMatrix, y: Array, rows: slice, above: int = 0) -> Array:
    """`[X y]` at some rows, with room for more rows above."""
    block = np.empty((above + rows.stop - rows.start, matrix.width + 1), order="F")
    block[above:, :-1] = matrix.dense(rows)
    block[above:, -1] = y[rows]
    return block


def _means(block: Array, weights: Array | None) -> Array:
    """The weighted mean of each column. `np.average` takes longer than a small fit's QR."""
    if weights is None:
        return np.add.reduce(block) / len(block)
    return weights @ block / (np.add.reduce(weights) or 1.0)


def householder_root(matrix: ModelMatrix, y: Array, weights: Array | None) -> Array:
    """The triangle of the weighted `[X y]`. Triangles of row blocks combine by stacking."""
    root = np.empty((0, matrix.width + 1))
    shifts = None
    for rows in row_blocks(matrix.rows, matrix.width + 1, least=4 * matrix.width):
        stacked = _block(matrix, y, rows, above=len(root))
        block = stacked[len(root) :]
        if len(root):
            stacked[: len(root)] = root
        if matrix.leads_with_ones:
            # Columns far from zero lose no digits once a typical value is taken from them.
            if shifts is None:
                shifts = _means(block, None if weights is None else weights[rows])
                shifts[0] = 0.0
            block -= shifts
        if weights is not None:
            block *= np.sqrt(weights[rows])[:, None]
        root = triangular_factor(stacked)
    if shifts is not None:
        root[0] += root[0, 0] * shifts
    return root


def _leading_bits(values: Array, largest: Array | float) -> Array:
    """`values` rounded to a grid of 2^-_BITS times the power of two above `largest`."""
    # Adding so large a number pushes the other bits out of the double.
    lever = np.ldexp(0.75, np.frexp(largest)[1] + (53 - _BITS))
    return (values + lever) - lever


def _residuals(block: Array, estimates: Array, weights: Array | None) -> tuple[Array, Array]:
    """`r = y - X b` and `X'W r`, about 19 bits beyond double precision.

    Each factor is split into leading bits, whose products BLAS sums exactly, and a small rest.
    Unlike `longdouble`, this works on every processor.
    """
    largest = np.abs(block).max(axis=0)
    scales = np.ldexp(1.0, np.frexp(largest)[1])
    high = _leading_bits(block, largest)
    low = block - high

    # The residuals are `[X y]` times these multipliers, which are split in the same way.
    multipliers = np.append(-estimates, 1.0)
    scaled = multipliers * scales
    multipliers_high = _leading_bits(scaled, np.abs(scaled).max()) / scales
    main = high @ multipliers_high
    rest = high @ (multipliers - multipliers_high) + low @ multipliers
    residuals = main + rest
    rest += main - residuals  # Now only what the rounding of the residuals has lost.

    weighted = residuals
    if weights is not None:
        weighted, rest = weights * residuals, weights * rest
    leading = _leading_bits(weighted, np.abs(weighted).max())
    products = leading @ high + (((weighted - leading) + rest) @ high + weighted @ low)
    return residuals, products[:-1]


def exact_residuals(
    matrix: ModelMatrix, y: Array, weights: Array | None, coefficients: Array
) -> tuple[Array, Array]:
    """The residuals and `X'W r`, in extended precision."""
    residuals = np.empty(matrix.rows)
    gradients = [np.zeros(matrix.width)]
    for rows in row_blocks(matrix.rows, max(matrix.width * 4, 2**17 // _EXACT_ROWS), least=256):
        block_weights = None if weights is None else weights[rows]
        residuals[rows], part = _residuals(_block(matrix, y, rows), coefficients, block_weights)
        gradients.append(part)
    if len(gradients) <= 2:
        return residuals, gradients[-1]
    return residuals, precise_sum(np.array(gradients)).value  # The blocks' parts nearly cancel.


def correction_for(solution: Solution, gradient: Array) -> Array | None:
    """What to add to the estimates, given X'W r. None if that overflows."""
    half = solve_upper(solution.triangle, gradient[solution.kept], transposed=True)
    correction = solve_upper(solution.triangle, half)
    return correction if np.isfinite(correction).all() else None


def refine_solution(
    solution: Solution, matrix: ModelMatrix, y: Array, weights: Array | None
) -> Solution:
    """The solution after one step of iterative refinement, with its residuals."""
    residuals, gradient = exact_residuals(matrix, y, weights, solution.coefficients)
    correction = correction_for(solution, gradient)
    if correction is None:
        return solution
    residuals -= matrix.times(solution.padded(correction, 0.0))
    weighted = residuals if weights is None else residuals * weights
    rss = float(np.sum(residuals * weighted))
    return replace(
        solution, estimates=solution.estimates + correction, rss=rss, residuals=residuals
    )
