"""How a loess fit, its summary and a comparison of smooths print."""

from collections.abc import Sequence

import numpy as np

from lmfit_r.base.errors import ModelError
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import NA, format_number, rounded
from lmfit_r.core.headings import call_lines
from lmfit_r.listings.layout import Listing, Section
from lmfit_r.listings.vectors import Style
from lmfit_r.models.local.model import LocalRegression
from lmfit_r.models.summary import format_significant
from lmfit_r.probability.tails import f_tail
from lmfit_r.results.anova_table import PR_F, RSS, AnovaTable, heading
from lmfit_r.results.printable import Printed

_COLUMNS = [heading("ENP", "enp"), RSS, heading("F-value", "statistic"), PR_F]


def _two_decimals(value: float) -> str:
    return format_number(rounded([value], 2)[0], 7)


def _flags(values: Sequence[bool]) -> str:
    return " ".join("TRUE" if value else "FALSE" for value in values)


def fit_listing(fit: LocalRegression, style: Style) -> Listing:
    """The call, and the size and the scale of the fit."""
    is_robust = fit.settings["family"] == "symmetric"
    scale = "Residual Scale Estimate" if is_robust else "Residual Standard Error"
    lines = [
        "Call:",
        *call_lines(fit.request),
        "",
        f"Number of Observations: {fit.n} ",
        f"Equivalent Number of Parameters: {_two_decimals(fit.enp)} ",
        f"{scale}: {format_significant(fit.s, style.fewer(3), style)} ",
    ]
    return [Section(lines)]


class LoessSummary(Printed):
    """The summary of a loess fit."""

    def __init__(self, fit: LocalRegression) -> None:
        self._fit = fit

    def _listing(self, style: Style) -> Listing:
        fit = self._fit
        settings = fit.settings
        family, surface = settings["family"], settings["surface"]
        if family == "symmetric":
            family += f"\t    iterations = {fit.robust_fits}"
        if surface == "interpolate":
            surface += "\t  cell = 0.2"
        lines = [
            f"Trace of smoother matrix: {_two_decimals(fit.trace_hat)}  ({fit.trace_method})",
            "",
            "Control settings:",
            f"  span     :  {format_number(settings['span'], 7)} ",
            f"  degree   :  {settings['degree']} ",
            f"  family   :  {family}",
            f"  surface  :  {surface}",
            f"  normalize:  {_flags([settings['normalize']])}",
            f" parametric:  {_flags(settings['parametric'])}",
            f"drop.square:  {_flags(settings['drop_square'])} ",
        ]
        return [*fit_listing(fit, style), Section(lines)]


@np.errstate(all="ignore")
def compare_smooths(fits: list[LocalRegression]) -> AnovaTable:
    """Each smooth against the one before it, scaled by the smooth with the most parameters."""
    if not all(np.array_equal(fit.response, fits[0].response) for fit in fits):
        raise ModelError("the smooths are of different rows or responses, and can't be compared")
    first_deltas = np.array([fit.statistics.first_delta for fit in fits])
    second_deltas = np.array([fit.statistics.second_delta for fit in fits])
    rss = np.array([fit.dispersion for fit in fits]) * first_deltas
    largest = max(fits, key=lambda fit: fit.enp)
    changes = np.abs(np.diff(first_deltas))
    f_values = np.abs(np.diff(rss)) / changes / largest.dispersion
    p_values = f_tail(f_values, changes**2 / np.abs(np.diff(second_deltas)), largest.statistics.df)
    columns = [rounded([fit.enp for fit in fits], 2), rss, [NA, *f_values], [NA, *p_values]]

    lines = [f"Model {number}: {' '.join(fit.call.split())}" for number, fit in enumerate(fits, 1)]
    lines += ["", f"Analysis of Variance:   denominator df {_two_decimals(largest.statistics.df)}"]
    rows = [f"[{number},]" for number in range(1, len(fits) + 1)]
    return AnovaTable.of(Labelled(rows, _COLUMNS, np.column_stack(columns)), [*lines, ""])
