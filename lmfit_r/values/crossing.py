"""Crossing factors: the cell that each row falls in."""

from collections.abc import Sequence
from itertools import product
from math import prod

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike

from lmfit_r.base.arrays import Array
from lmfit_r.values.vectors import Factor, check_levels, example_rows, merge_levels, recycle


def cell_numbers(
    codes: Sequence[Array], sizes: Sequence[int], dtype: DTypeLike = np.int64
) -> Array:
    """Each row's place in a flattened table of these sizes, whose last way varies fastest.

    This is `np.ravel_multi_index` without its checks, which take longer than the sums.
    """
    cells = codes[0].astype(dtype)
    for way, size in zip(codes[1:], sizes[1:]):
        cells *= size
        cells += way
    return cells


def occurring_cells(codes: Sequence[Array]) -> Array:
    """A number from 0 for each combination of codes that occurs, in the order of first appearance.

    A code of -1 counts as one more level. The numbers never outgrow the rows, however many
    combinations there could be.
    """
    cells = np.zeros(len(codes[0]), np.int64)
    for way in codes:
        size = int(way.max(initial=0)) + 2
        cells = pd.factorize(cell_numbers([cells, way], [len(cells), size]))[0]
    return cells


def cross_factors(factors: Sequence[Factor], separator: str, first_fastest: bool = True) -> Factor:
    """The factor of every combination of levels, whether it occurs or not."""
    step = -1 if first_fastest else 1
    slowest_first = factors[::step]
    sizes = [len(factor.levels) for factor in slowest_first]
    check_levels(prod(sizes))
    codes = np.broadcast_arrays(*recycle(*(factor.codes for factor in slowest_first)))
    cells = cell_numbers(codes, sizes)
    for way in codes:
        cells[way < 0] = -1
    combinations = product(*(factor.levels for factor in slowest_first))
    labels = [separator.join(combination[::step]) for combination in combinations]
    return merge_levels(Factor(cells, labels), labels)


def cross_occurring(factors: Sequence[Factor], separator: str, sort: bool = True) -> Factor:
    """The factor of the combinations that occur. A row that lacks any level is missing.

    With `sort`, the first factor varies fastest. Otherwise the levels are in order of appearance.
    """
    if len(factors) == 1:
        return factors[0]
    complete = np.logical_and.reduce([factor.codes >= 0 for factor in factors])
    codes = [factor.codes[complete] for factor in factors]
    cells = occurring_cells(codes)
    examples = example_rows(cells, cells.max(initial=-1) + 1)
    if sort:
        order = np.lexsort([way[examples] for way in codes])
        cells, examples = np.argsort(order)[cells], examples[order]
    levels = [
        [factor.levels[code] for code in way[examples].tolist()]
        for factor, way in zip(factors, codes)
    ]
    all_cells = np.full(len(complete), -1)
    all_cells[complete] = cells
    return Factor(all_cells, [separator.join(combination) for combination in zip(*levels)])
