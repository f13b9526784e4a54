"""The Cochran-Mantel-Haenszel test of two variables within the strata of a third."""

from math import copysign, sqrt
from typing import Any

import numpy as np
from scipy import special

from lmfit_r.base.arguments import check_level
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, LmfitError
from lmfit_r.classical.alternatives import normal_p_value, side_of, sided_limits, tail_area
from lmfit_r.classical.arithmetic import divide
from lmfit_r.classical.observed_counts import (
    check_counts,
    check_no_totals,
    count_dimensions,
    cross_tabulate,
)
from lmfit_r.core.caller import Caller
from lmfit_r.core.inputs import argument_text, complete_rows, factor_of, paired_values
from lmfit_r.probability.tails import chisq_tail
from lmfit_r.results.cross_tables import cells_of
from lmfit_r.results.htest import HTest


def _margin_covariances(margins: Array) -> Array:
    """For each stratum, n^2 times the covariance of one draw from the levels of a margin.

    The last level is left out, since the others determine it.
    """
    counts = margins[:, :-1]
    totals = margins.sum(axis=1)[:, None, None]
    return counts[:, :, None] * (totals * np.eye(counts.shape[1]) - counts[:, None, :])


def _excess_and_covariance(tables: Array) -> tuple[Array, Array]:
    """The observed less the expected counts, summed over the strata, and their covariance."""
    rows, columns = tables.sum(axis=2), tables.sum(axis=1)
    n = tables.sum(axis=(1, 2))
    expected = (rows.T / n) @ columns
    excess = (tables.sum(axis=0) - expected)[:-1, :-1].ravel()
    # In each stratum k, the covariance is the Kronecker product of the two margins' covariances.
    of_rows = _margin_covariances(rows) / (n * n * (n - 1))[:, None, None]
    covariance = np.einsum("kac,kbd->abcd", of_rows, _margin_covariances(columns))
    return excess, covariance.reshape(len(excess), -1)


@np.errstate(all="ignore")
def _common_odds_ratio(tables: Array, area: float) -> tuple[float, float, float]:
    """The common odds ratio, and its limits by Robins, Breslow and Greenland (1986)."""
    a, b, c, d = tables.reshape(-1, 4).T
    n = tables.sum(axis=(1, 2))
    r = a * d / n
    s = b * c / n
    odds_ratio = r.sum() / s.sum()
    variance = ((a + d) / n / r.sum() + (b + c) / n / s.sum()) @ (r / r.sum() + s / s.sum()) / 2
    margin = -special.ndtri(area) * np.sqrt(variance)  # On the log scale.
    return odds_ratio, odds_ratio * np.exp(-margin), odds_ratio * np.exp(margin)


def _read_strata(caller: Caller, x: Any, y: Any, z: Any) -> tuple[Array, str]:
    """A table of counts for each stratum, along the first axis, and R's name for the data."""
    if y is None and z is None and count_dimensions(x) == 3:
        cells = cells_of(x)
        counts = cells.values.astype(float)
        check_counts(counts)
        check_no_totals(counts, cells.levels)
        name = argument_text(caller, "x", x)
    elif y is None or z is None:
        raise DataError("give three vectors of categories, or counts in three dimensions")
    else:
        given = {"x": x, "y": y, "z": z}
        counts = cross_tabulate(
            [factor_of(value) for value in complete_rows(*paired_values(given))]
        )
        name = " and ".join(
            argument_text(caller, argument, value) for argument, value in given.items()
        )
    tables = np.moveaxis(counts, 2, 0)
    if min(tables.shape) < 2 or tables.sum(axis=(1, 2)).min() < 2:
        raise DataError("each variable needs at least 2 levels, and each stratum 2 observations")
    return tables, name


def _general_test(excess: Array, covariance: Array, name: str) -> HTest:
    """The test for tables that are larger than 2 by 2."""
    df = len(excess)
    if np.linalg.matrix_rank(covariance) < df:
        raise DataError("some levels never vary within a stratum; merge or drop them")
    statistic = float(excess @ np.linalg.solve(covariance, excess))
    named_statistic = {"Cochran-Mantel-Haenszel M^2": statistic}
    return HTest(
        "Cochran-Mantel-Haenszel test", name, named_statistic, chisq_tail(statistic, df), {"df": df}
    )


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
        An `HTest`, which prints as in R. Its fields include `statistic` and `p_value`.

    Example:
        >>> births = data("birthwt")
        >>> print(mantelhaen_test(births["low"], births["smoke"], births["race"]).estimate)
        common odds ratio
                 3.086381
    """
    caller = Caller(mantelhaen_test)
    side = side_of(alternative)
    check_level(conf_level, "conf_level")
    if exact:
        raise LmfitError("`exact` is not supported; leave it out for the chi-squared test")
    tables, name = _read_strata(caller, x, y, z)
    excess, covariance = _excess_and_covariance(tables)
    if len(excess) > 1:
        return _general_test(excess, covariance, name)
    difference = float(excess[0])
    yates = 0.5 if correct and abs(difference) >= 0.5 else 0.0
    statistic = divide((abs(difference) - yates) ** 2, float(covariance[0, 0]))
    odds_ratio, lower, upper = _common_odds_ratio(tables, tail_area(conf_level, side))
    return HTest(
        f"Mantel-Haenszel chi-squared test {'with' if yates else 'without'} continuity correction",
        name,
        {"Mantel-Haenszel X-squared": statistic},
        normal_p_value(copysign(sqrt(statistic), difference), side),
        {"df": 1},
        alternative=side,
        estimate={"common odds ratio": odds_ratio},
        null_value={"common odds ratio": 1},
        conf_int=sided_limits(side, lower, upper, least=0.0),
        conf_level=conf_level,
    )
