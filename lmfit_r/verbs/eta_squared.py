"""Eta squared, with limits from the noncentral F, by the conventions of the effectsize package."""

from typing import NamedTuple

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
from lmfit_r.core.least_squares_fit import LeastSquares
from lmfit_r.results.anova_table import AnovaTable
from lmfit_r.results.pandas_types import Table

# Past this noncentrality the noncentral F is slow, and only its denominator varies.
_LARGEST_NONCENTRALITY = 1e8


class _TermShare(NamedTuple):
    """A term's share of the variance, with the degrees of freedom of its F test."""

    stratum: str
    term: str
    share: float
    df: float
    error_df: float


def _confidence_limit(term: _TermShare, chance: float) -> float:
    """The true share under which F would fall below the observed F with this chance."""
    from scipy.stats import ncf  # Slow to import, but `special.ncfdtr` was once good to only 1e-4.

    if not term.share < 1:
        return term.share
    observed = term.share / (1 - term.share) * term.error_df  # This is F times its `df`.

    def excess_chance(noncentrality: float) -> float:
        below = ncf.cdf(observed / term.df, term.df, term.error_df, max(noncentrality, 1e-300))
        return float(below) - chance

    if observed > _LARGEST_NONCENTRALITY:
        noncentrality = observed * chdtri(term.error_df, chance) / term.error_df
    elif excess_chance(0) <= 0:
        noncentrality = 0.0
    else:
        low, high = 0.0, observed + 1
        while excess_chance(high) > 0:
            low, high = high, 2 * high
        noncentrality = uniroot(excess_chance, low, high, 1e-10)
    return noncentrality / (noncentrality + term.error_df)


def _sums_of_squares(table: AnovaTable) -> Labelled:
    """The degrees of freedom and the sums of squares of a table's terms, and last its residuals."""
    # The parts of a split term are indented, and are already counted in it.
    labels = {
        label.strip(): label
        for label in table.index
        if isinstance(label, str) and not label.startswith(" ")
    }
    labels.pop("(Intercept)", None)
    columns = ["Df", "Sum Sq"]
    if list(labels)[-1:] != ["Residuals"] or not set(columns) <= set(table.columns):
        raise ModelError("`eta_squared` needs a table of sums of squares that ends in Residuals")
    return Labelled(list(labels), columns, table.loc[list(labels.values()), columns].to_numpy())


def _tables_by_stratum(model: object) -> dict[str, Labelled]:
    """The analysis of variance of each stratum. Without strata there is one, with no name."""
    if isinstance(model, HasStrata):
        return {name: stratum.table() for name, stratum in model.decompositions.items()}
    if isinstance(model, AnovaTable):
        return {"": _sums_of_squares(model)}
    return {"": Decomposition.of(require(model, LeastSquares, "eta_squared")).table()}


def _term_shares(tables: dict[str, Labelled], partial: bool) -> list[_TermShare]:
    """The share of each term whose stratum has residuals."""
    total = sum(table["Sum Sq"].sum() for table in tables.values())
    shares = []
    for stratum, table in tables.items():
        *terms, (_, error_df, error_squares) = zip(table.rows, table["Df"], table["Sum Sq"])
        if not error_df:
            continue
        for term, df, squares in terms:
            whole = squares + error_squares if partial else total
            shares.append(_TermShare(stratum, term, squares / whole, df, error_df))
    return shares


@np.errstate(all="ignore")
def eta_squared(
    model: LeastSquares | HasStrata | AnovaTable,
    partial: bool = True,
    *,
    ci: float | None = 0.95,
    alternative: str = "greater",
) -> Table:
    """Eta squared, an effect size: the share of the variance that each term accounts for.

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
    tables = _tables_by_stratum(model)
    side = side_of(alternative)
    terms = _term_shares(tables, partial)
    if not terms:
        raise ModelError("`eta_squared` needs a term, and residuals to compare it with")
    has_strata = any(term.stratum for term in terms)
    share_name = "Eta2_partial" if partial and (len(terms) > 1 or has_strata) else "Eta2"
    columns: dict[str, object] = {}
    if has_strata:
        columns["Group"] = [term.stratum for term in terms]
    columns["Parameter"] = [term.term for term in terms]
    columns[share_name] = [term.share for term in terms]
    if ci is not None:
        check_level(ci, "ci")
        area = tail_area(ci, side)
        columns |= {"CI": ci, "CI_low": 0.0, "CI_high": 1.0}
        if side != "less":
            columns["CI_low"] = [_confidence_limit(term, 1 - area) for term in terms]
        if side != "greater":
            columns["CI_high"] = [_confidence_limit(term, area) for term in terms]
    return Table(pd.DataFrame(columns))
