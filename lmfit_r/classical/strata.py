"""The Cochran-Mantel-Haenszel test of two variables within the strata of a third."""

from math import copysign, sqrt
from typing import Any

import numpy as np
from scipy import special

from lmfit_r.base.arguments import check_level
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError
from lmfit_r.classical.arithmetic import interval, normal_p, ratio, tail_area
from lmfit_r.classical.counts import check_counts, check_no_totals, cross, dimensions
from lmfit_r.classical.inputs import side_of
from lmfit_r.core.caller import Caller
from lmfit_r.core.inputs import complete, factor_of, paired_values, words
from lmfit_r.probability.tails import chisq_tail
from lmfit_r.results.cross_tables import cells_of
from lmfit_r.results.htest import HTest


def _covariance(margins: Array) -> Array:
    """By stratum, n^2 times the covariance of a draw from each margin, less its last level."""
    kept, totals = margins[:, :-1], margins.sum(axis=1)[:, None, None]
    return kept[:, :, None] * (totals * np.eye(kept.shape[1]) - kept[:, None, :])


def _score(tables: Array) -> tuple[Array, Array]:
    """Observed less expected counts, summed over the strata, and their covariance."""
    rows, columns, n = tables.sum(axis=2), tables.sum(axis=1), tables.sum(axis=(1, 2))
    excess = (tables.sum(axis=0) - (rows.T / n) @ columns)[:-1, :-1].ravel()
    parts = _covariance(rows) / (n * n * (n - 1))[:, None, None], _covariance(columns)
    return excess, np.einsum("kac,kbd->abcd", *parts).reshape(len(excess), -1)


@np.errstate(all="ignore")
def _odds_ratio(tables: Array, area: float) -> tuple[float, Array]:
    """The common odds ratio, with the limits of Robins, Breslow and Greenland (1986)."""
    (a, b, c, d), n = tables.reshape(-1, 4).T, tables.sum(axis=(1, 2))
    r, s = a * d / n, b * c / n
    variance = ((a + d) / n / r.sum() + (b + c) / n / s.sum()) @ (r / r.sum() + s / s.sum()) / 2
    reach, odds = -special.ndtri(area) * np.sqrt(variance), r.sum() / s.sum()
    return odds, odds * np.exp([-reach, reach])


def mantelhaen_test(
    x: Any,
    y: Any = None,
    z: Any = None,
    alternative: str = "two.sided",
    correct: bool = True,
    exact: bool = False,
    conf_level: float = 0.95,
) -> HTest:
    """Test whether two variables are independent within each stratum of a third.

    Args:
        x: A vector of categories, or counts whose third dimension is the strata.
        y: The categories to cross with those of `x`.
        z: The stratum of each row.
        alternative: "two.sided", "less" or "greater", for 2 by 2 tables.
        correct: Apply the continuity correction to 2 by 2 tables.
        exact: R's exact conditional test, which is refused.
        conf_level: The level of the interval for the common odds ratio.

    Returns:
        An `HTest`.

    Example:
        >>> births = data("birthwt")
        >>> print(mantelhaen_test(births["low"], births["smoke"], births["race"]).estimate)
        common odds ratio
                 3.086381
    """
    caller, side = Caller(mantelhaen_test), side_of(alternative)
    check_level(conf_level, "conf_level")
    if exact:
        raise LmfitError("`exact` is not supported; leave it out for the chi-squared test")
    if y is None and z is None and dimensions(x) == 3:
        cells, name = cells_of(x), words(caller, "x", x)
        counts = check_counts(cells.values.astype(float))
        check_no_totals(counts, cells.levels)
    elif y is None or z is None:
        raise DataError("give three vectors of categories, or counts in three dimensions")
    else:
        given = {"x": x, "y": y, "z": z}
        counts = cross(list(map(factor_of, complete(*paired_values(given)))))
        name = " and ".join(words(caller, *own) for own in given.items())
    tables = np.moveaxis(counts, 2, 0)
    if min(tables.shape) < 2 or tables.sum(axis=(1, 2)).min() < 2:
        raise DataError("each variable needs at least 2 levels, and each stratum 2 observations")
    excess, covariance = _score(tables)
    if (df := len(excess)) > 1:
        if np.linalg.matrix_rank(covariance) < df:
            raise DataError("some levels never vary within a stratum; merge or drop them")
        statistic = float(excess @ np.linalg.solve(covariance, excess))
        named, p_value = {"Cochran-Mantel-Haenszel M^2": statistic}, chisq_tail(statistic, df)
        return HTest("Cochran-Mantel-Haenszel test", name, named, p_value, {"df": df})
    gap = float(excess[0])
    yates = 0.5 if correct and abs(gap) >= 0.5 else 0.0
    statistic = ratio((abs(gap) - yates) ** 2, float(covariance[0, 0]))
    odds, found = _odds_ratio(tables, tail_area(conf_level, side))
    return HTest(
        f"Mantel-Haenszel chi-squared test {'with' if yates else 'without'} continuity correction",
        name,
        {"Mantel-Haenszel X-squared": statistic},
        normal_p(copysign(sqrt(statistic), gap), side),
        {"df": 1},
        alternative=side,
        estimate={"common odds ratio": odds},
        null_value={"common odds ratio": 1},
        conf_int=interval(side, found[0], found[1], least=0.0),
        conf_level=conf_level,
    )
