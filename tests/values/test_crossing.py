import numpy as np

from lmfit_r.values.crossing import cell_numbers, cross_factors, cross_occurring, occurring_cells
from lmfit_r.values.vectors import Factor, strings

A = Factor(np.array([1, 0, 1, -1, 1], np.int8), ["a", "b"])
B = Factor(np.array([2, 2, 0, 0, 2], np.int8), ["x", "y", "z"])


def test_small_codes_do_not_overflow():
    codes = [np.array([99, 3], np.int8), np.array([98, 0], np.int8)]
    assert cell_numbers(codes, [100, 100]).tolist() == [9998, 300]


def test_a_missing_code_is_one_more_level():
    assert occurring_cells([A.codes, B.codes]).tolist() == [0, 1, 2, 3, 0]


def test_the_levels_of_a_crossing():
    every, occurring = cross_factors([A, B], "."), cross_occurring([A, B], ".")
    assert strings(every) == strings(occurring) == ["b.z", "a.z", "b.x", "NA", "b.z"]
    assert every.levels == ["a.x", "b.x", "a.y", "b.y", "a.z", "b.z"]
    assert occurring.levels == ["b.x", "a.z", "b.z"]
    assert cross_occurring([A, B], "/", sort=False).levels == ["b/z", "a/z", "b/x"]
