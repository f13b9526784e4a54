"""Eta squared, with limits from the noncentral F, by the conventions of the effectsize package."""

import numpy as np
import pandas as pd
from scipy.special import chdtri

from lmfit_r.base.arguments import check_level
from lmfit_r.base.errors import ModelError
from lmfit_r.base.labelled import Labelled
from lmfit_r.classical.alternatives import side_of, tail_area
from lmfit_r.classical.arithmetic import uniroot
from lmfit_r.core.abilities import require
from lmfit_r.core.decomposition import Decomposition, HasStrata
from lmfit_r.core.least_squares import LeastSquares
from lmfit_r.results.anova_table import AnovaTable
from lmfit_r.results.pandas_types import Table

_LARGEST_SHIFT = 1e8  # Past this the noncentral F is slow, and only its denominator varies.


def _limit(eta: float, df: float, error_df: float, chance: float) -> float:
    """The share of variance under which F falls below the one seen with this chance."""
    from scipy.stats import ncf  # Slow to import, but `special.ncfdtr` was once good to only 1e-4.

    if not eta < 1:
        return eta
    seen = eta / (1 - eta) * error_df
    if seen > _LARGEST_SHIFT:
        shift = seen * chdtri(error_df, chance) / error_df
        return shift / (shift + error_df)

    def gap(shift: float) -> float:
        return float(ncf.cdf(seen / df, df, error_df, max(shift, 1e-300))) - chance

    if gap(0) <= 0:
        return 0.0
    low, high = 0.0, seen + 1
    while gap(high) > 0:
        low, high = high, 2 * high
    shift = uniroot(gap, low, high, 1e-10)
    return shift / (shift + error_df)


def _tables(model: object) -> dict[str, Labelled]:
    """The analysis of variance of each stratum."""
    if isinstance(model, HasStrata):
        return {name: part.table() for name, part in model.decompositions.items()}
    if not isinstance(model, AnovaTable):
        return {"": Decomposition.of(require(model, LeastSquares, "eta_squared")).table()}
    # The parts of a split term are indented, and are already counted in it.
    rows = {x.strip(): x for x in model.index if isinstance(x, str) and not x.startswith(" ")}
    rows.pop("(Intercept)", None)
    if list(rows)[-1:] != ["Residuals"] or not {"Df", "Sum Sq"} <= set(model.columns):
        raise ModelError("`eta_squared` needs a table of sums of squares that ends in Residuals")
    values = model.loc[list(rows.values()), ["Df", "Sum Sq"]].to_numpy()
    return {"": Labelled(list(rows), ["Df", "Sum Sq"], values)}


@np.errstate(all="ignore")
def eta_squared(
    model: LeastSquares | HasStrata | AnovaTable,
    partial: bool = True,
    *,
    ci: float | None = 0.95,
    alternative: str = "greater",
) -> Table:
    """The share of the variance that each term accounts for.

    Args:
        model: A fit from `aov` or `lm`, whose terms are taken in turn; or a table from `Anova`.
        partial: Divide by the term's sum of squares plus its error's, instead of by the total.
        ci: The level of the confidence interval, or None for none.
        alternative: "greater", whose upper limit is 1; "two.sided"; or "less".

    Returns:
        The columns `Parameter`, `Eta2_partial`, `CI`, `CI_low` and `CI_high`, after `Group` if
        there are strata. The estimate is `Eta2` if it is not partial, or there is one term.

    Example:
        >>> eta_squared(aov("mpg ~ factor(cyl)", data("mtcars")), ci=None).round(4)
             Parameter    Eta2
        0  factor(cyl)  0.7325
    """
    tables, side = _tables(model), side_of(alternative)
    total = sum(own["Sum Sq"].sum() for own in tables.values())
    rows = []
    for group, own in tables.items():
        *terms, (_, error_df, error) = zip(own.rows, own["Df"], own["Sum Sq"])
        for term, df, squares in terms if error_df else ():
            rows.append(
                (group, term, squares / (squares + error if partial else total), df, error_df)
            )
    if not rows:
        raise ModelError("`eta_squared` needs a term, and residuals to compare it with")
    groups, names, shares, *_ = zip(*rows)
    name = "Eta2_partial" if partial and (len(rows) > 1 or any(groups)) else "Eta2"
    columns = {"Group": groups} if any(groups) else {}
    result = pd.DataFrame(columns | {"Parameter": names, name: shares})
    if ci is None:
        return Table(result)
    check_level(ci, "ci")
    area = tail_area(ci, side)
    low = [0.0 if side == "less" else _limit(*row[2:], 1 - area) for row in rows]
    high = [1.0 if side == "greater" else _limit(*row[2:], area) for row in rows]
    return Table(result.assign(CI=ci, CI_low=low, CI_high=high))
