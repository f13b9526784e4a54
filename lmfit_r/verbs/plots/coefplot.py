"""`coefplot`: coefficients with their intervals."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from lmfit_r.base.arguments import check_level
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import format_number
from lmfit_r.core.abilities import HasEstimates
from lmfit_r.core.caller import Caller
from lmfit_r.core.foreign_fits import ForeignFit, r_name
from lmfit_r.graphics import canvas, panel_setup
from lmfit_r.graphics.graphical_parameters import GraphicalParameters
from lmfit_r.graphics.interval_plots import GROUP_PARAMETERS, draw_intervals, height_for
from lmfit_r.verbs.coeftest import wald_estimates
from lmfit_r.verbs.naming import ratio_name
from lmfit_r.verbs.reports.reference_levels import reference_notes
from lmfit_r.verbs.reports.reported_estimates import find_flaws
from lmfit_r.verbs.reports.side_by_side import (
    Reportable,
    coefficient_names,
    coefficient_rows,
    name_fits,
    pair_with_covariances,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _intervals(
    fit: HasEstimates, names: Sequence[str], vcov: Any, level: float, exponentiate: bool
) -> dict[str, Array]:
    """Each estimate with its limits. `names` has this plot's name for each, aliased or not."""
    flawed = {names[place] for place in find_flaws(fit)}
    _, pointwise = wald_estimates(fit, vcov)
    if len(pointwise.values) < len(names):  # Aliased columns or cut points were left out.
        names = [names[place] for place in fit.estimates.kept[: len(pointwise.values)]]
    numbers = np.column_stack([pointwise.values, pointwise.limits(level)])
    numbers[[name in flawed for name in names]] = np.nan  # An interval would be meaningless.
    return dict(zip(names, np.exp(np.clip(numbers, -99, 99)) if exponentiate else numbers))


def _table(intervals: Mapping[str, Array], rows: Mapping[str, list[str]]) -> Labelled:
    """One fit's intervals on every row, so that the rows keep their order."""
    absent = np.full(3, np.nan)
    found = [
        next((intervals[x] for x in names if x in intervals), absent) for names in rows.values()
    ]
    return Labelled(list(rows), (), np.array(found))


def _has_blank(intervals: Mapping[str, Array], rows: Mapping[str, list[str]]) -> bool:
    """Whether a fit has a coefficient on one of the rows, but no number for it."""
    shown = [name for names in rows.values() for name in names if name in intervals]
    return any(np.isnan(intervals[name][0]) for name in shown)


def _is_intercept(names: Sequence[str]) -> bool:
    """Whether a row holds only intercepts, however their packages spell them."""
    return all(r_name(name).endswith("(Intercept)") for name in names)


def _ratio(fits: Iterable[HasEstimates]) -> str:
    """The name of the fits' exponentiated coefficients."""
    name, *others = {ratio_name(fit) for fit in fits}
    return "exp(estimate)" if others or name is None else name.capitalize()


def coefplot(
    *fits: Reportable | Sequence[Reportable] | Mapping[str, Reportable],
    level: float = 0.95,
    intercept: bool = False,
    vcov: Any = None,
    exponentiate: bool = False,
    coef_map: Mapping[str, str] | Sequence[str] | None = None,
    coef_rename: Mapping[str, str] | None = None,
    coef_omit: str | None = None,
    ax: Any = None,
    **style: Any,
) -> "Axes":
    """The coefficients of one or more fits, with Wald intervals.

    Args:
        fits: Fits, a list of them, or a dict whose keys go in the legend. They may also come
            from statsmodels, lifelines, pyfixest or linearmodels.
        level: The confidence level.
        intercept: Whether to draw the intercept.
        vcov: "HC0" to "HC5", "~cluster", a function or a matrix, as in `coeftest`; or several,
            as in `modelsummary`.
        exponentiate: Draw ratios on a log axis, named as odds, risk or rate ratios by the link.
        coef_map: The coefficients to draw, in order; as a dict, with their labels.
        coef_rename: Labels for some coefficients, leaving the order alone.
        coef_omit: A regular expression for coefficients to leave out.
        ax: The matplotlib axes to draw on.
        style: R's graphical parameters, such as `main` and `xlim`. `col`, `pch`, `cex`, `lty` and
            `lwd` have a value for each fit.

    Returns:
        The matplotlib axes.

    Example:
        >>> fit = glm("low ~ age + smoke", binomial, data("birthwt"))
        >>> coefplot(fit, exponentiate=True, coef_rename={"smoke": "Smoker"}).get_xlabel()
        'Odds ratio, with 95% confidence interval'
    """
    check_level(level)
    pars = GraphicalParameters("coefplot", style, (*GROUP_PARAMETERS, *panel_setup.ADJUSTABLE))
    named, covariances = pair_with_covariances(name_fits(fits, "coefplot", Caller(coefplot)), vcov)
    names = coefficient_names(list(named.values()))
    found = {
        name: _intervals(fit, names[i], covariances[i], level, exponentiate)
        for i, (name, fit) in enumerate(named.items())
    }
    rows = coefficient_rows(list(found.values()), coef_map, coef_rename, coef_omit)
    if not intercept and coef_map is None:
        slopes = {label: names for label, names in rows.items() if not _is_intercept(names)}
        rows = slopes or rows
    if not rows:
        raise LmfitError("there is no coefficient to draw")
    if exponentiate and "xlim" in pars:  # Its margins are those of a logarithmic axis.
        pars.given["log"] = "x"
    pars.check()
    (ax,) = canvas.panels(ax, 1, height_for(len(rows) * (len(found) + 1) // 2))
    tables = {name: _table(intervals, rows) for name, intervals in found.items()}
    draw_intervals(ax, tables, float(exponentiate), pars)
    what = _ratio(named.values()) if exponentiate else "Estimate"
    canvas.label_axes(ax, f"{what}, with {format_number(100 * level)}% confidence interval", "")
    notes = [fit.caution for fit in named.values() if isinstance(fit, ForeignFit) and fit.caution]
    notes += reference_notes(named, names, rows)
    if any(_has_blank(intervals, rows) for intervals in found.values()):
        notes.append("A coefficient that can't be estimated is left blank.")
    if notes:
        canvas.add_footnote(ax, "\n".join(dict.fromkeys(notes)))
    if exponentiate:
        ax.set_xscale("log")
    panel_setup.restyle(ax, pars)
    if exponentiate:
        canvas.set_log_axis(ax)
    return ax
