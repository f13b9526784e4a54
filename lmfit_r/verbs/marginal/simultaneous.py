"""`glht`: simultaneous tests and limits for linear hypotheses, as in the multcomp package."""

from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import check_level, choose
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import LmfitError, ModelError, listed
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import format_number, format_numbers, rounded, special
from lmfit_r.classical import adjustment
from lmfit_r.classical.alternatives import side_of, tail_area
from lmfit_r.core.abilities import HasDesign, HasEstimates, require
from lmfit_r.core.estimates import Estimates, Pointwise
from lmfit_r.graphics import canvas, frames
from lmfit_r.graphics.intervals import draw_intervals, height_for
from lmfit_r.graphics.parameters import GraphicalParameters
from lmfit_r.listings.coefficients import statistics_grid
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import Style, matrix_listing
from lmfit_r.probability.largest_t import LargestT
from lmfit_r.probability.tails import t_quantile
from lmfit_r.results.p_value_marks import as_p_values
from lmfit_r.results.pandas_types import Table, Vector, square, table, vector
from lmfit_r.results.printable import Printed, Record
from lmfit_r.verbs.marginal.hypotheses import Hypotheses, Mcp, compare_levels, read_functions
from lmfit_r.verbs.robust.given import estimates_with

_RELATIONS = {"two.sided": "==", "less": ">=", "greater": "<="}


@dataclass(frozen=True)
class Procedure:
    """A way to test the hypotheses of `glht`."""

    type: str


def adjusted(type: str = "single-step") -> Procedure:
    """Adjusted p-values, for `summary(glht(...), test=)`.

    Args:
        type: "single-step"; "free", its step-down form; or a method of `p_adjust`.

    Returns:
        The `test` of `summary`.

    Example:
        >>> tests = glht(aov("weight ~ group", data("PlantGrowth")), mcp(group="Tukey"))
        >>> print(summary(tests, test=adjusted("holm")).test.pvalues.round(4))
        trt1 - ctrl trt2 - ctrl trt2 - trt1
             0.1944      0.1754      0.0134
    """
    return Procedure(choose("type", type, ("single-step", "free", *adjustment.METHODS)))


def univariate() -> Procedure:
    """Unadjusted p-values, for `summary(glht(...), test=)`; or limits, for `confint(calpha=)`.

    Returns:
        The `test` of `summary`.

    Example:
        >>> tests = glht(aov("weight ~ group", data("PlantGrowth")), mcp(group="Dunnett"))
        >>> print(summary(tests, test=univariate()).test.pvalues.round(4))
        trt1 - ctrl trt2 - ctrl
             0.1944      0.0877
    """
    return Procedure("univariate")


class Glht(Printed):
    """Linear hypotheses, for `summary`, `confint`, `tidy` and `plot`."""

    def __init__(self, hypotheses: Hypotheses, estimates: Estimates, call: str) -> None:
        self._hypotheses, self._estimates, self._call = hypotheses, estimates, call
        self._tested = estimates.combined(hypotheses.rows, hypotheses.names)
        self.alternative, self.df = hypotheses.alternative or "two.sided", estimates.df
        unknown = [x for at, x in enumerate(hypotheses.names) if at not in self._tested.kept]
        if unknown:
            raise ModelError(f"the model's aliased terms leave no estimate of {listed(unknown)}")
        if not (self._tested.pointwise().std_errors > 0).all():
            raise ModelError("a hypothesis has no standard error, so it can't be tested")

    @property
    def linfct(self) -> Table:
        """The multipliers of the coefficients, a row for each hypothesis."""
        own = self._hypotheses
        return table(Labelled(own.names, self._estimates.names, own.rows.copy()))

    def get_coef(self) -> Vector:
        """The estimates of the linear functions."""
        return vector(self._tested.values.copy(), self._hypotheses.names)

    def vcov(self) -> Table:
        """Their covariance."""
        return square(self._hypotheses.names, self._tested.covariance.copy())

    def _law(self, places: Array) -> LargestT:
        covariance = self._tested.covariance[np.ix_(places, places)]
        return LargestT(covariance, self.df, self.alternative == "two.sided")

    @cached_property
    def _largest(self) -> LargestT:
        return self._law(np.arange(len(self._hypotheses.names)))

    def _rows(self) -> list[str]:
        own, relation = self._hypotheses, _RELATIONS[self.alternative]
        return [f"{x} {relation} {format_number(b)}" for x, b in zip(own.names, own.right.tolist())]

    def _head(self, title: str, fit: bool = True) -> list[str]:
        kinds = ", ".join(self._hypotheses.kinds)
        family = [f"Multiple Comparisons of Means: {kinds} Contrasts", "", ""] * bool(kinds)
        call = f"Fit: {self._call}\n".split("\n") if fit and self._call else []
        return ["", f"\t {title}", "", *family, *call]

    def _listing(self, style: Style) -> Listing:
        digits = replace(style, given_digits=style.fewer(3))
        (body,) = matrix_listing(self._rows(), ["Estimate"], self._tested.values[:, None], digits)
        head = [*self._head("General Linear Hypotheses", fit=False), "Linear Hypotheses:"]
        return [replace(body, head=head, foot=[*body.foot, ""])]

    def _tidy(self, **columns: Array) -> pd.DataFrame:
        own = self._hypotheses
        terms = {"term": list(own.factors)} if own.factors else {}
        names = own.names
        if len(set(own.factors)) > 1:
            names = [name.removeprefix(f"{x}: ") for x, name in zip(own.factors, names)]
        numbers = {name.replace("_", "."): column for name, column in columns.items()}
        return pd.DataFrame({**terms, "contrast": names, **numbers})

    def summary(self, test: Procedure | None = None) -> "GlhtSummary":
        """The tests, by `adjusted()` (the default) or `univariate()`."""
        if not isinstance(test, Procedure | None):
            raise LmfitError('`test` is `univariate()`, or such as `adjusted("holm")`')
        return GlhtSummary(self, (test or adjusted()).type)

    def confint(
        self, *, level: float = 0.95, calpha: float | Procedure | None = None
    ) -> "GlhtIntervals":
        """Simultaneous limits. `calpha` is another critical value, or `univariate()`."""
        check_level(level)
        if calpha is None or calpha == adjusted():
            return GlhtIntervals(self, level, self._largest.quantile(level), True)
        if calpha == univariate():
            tail = tail_area(level, self.alternative)
            return GlhtIntervals(self, level, float(-t_quantile(tail, self.df)), False)
        if not isinstance(calpha, Real):
            raise LmfitError("`calpha` is a critical value, or `univariate()`")
        return GlhtIntervals(self, level, abs(float(calpha)), False)

    def tidy(self, conf_int: bool = False, conf_level: float = 0.95) -> pd.DataFrame:
        """A row for each hypothesis, with its single-step p-value."""
        frame = self.summary().tidy()
        if not conf_int:
            return frame
        limits = self.confint(level=conf_level).tidy()[["conf.low", "conf.high"]]
        # As in broom, the limits take the place of the standard error.
        return pd.concat([frame.iloc[:, :-3], limits, frame.iloc[:, -2:]], axis=1)

    def plot(self, **options: Any) -> Any:
        """The simultaneous intervals."""
        return self.confint().plot(**options)


class GlhtTests(Record):
    """The `test` of a `GlhtSummary`."""

    coefficients: Vector
    sigma: Vector
    tstat: Vector
    pvalues: Vector


class GlhtSummary(Printed):
    """Simultaneous tests. `test` has their `coefficients`, `sigma`, `tstat` and `pvalues`."""

    def __init__(self, source: Glht, type: str) -> None:
        self._source, self._type = source, type
        each, own = source._tested.pointwise(), source._hypotheses
        shifted = Pointwise(each.values - own.right, each.std_errors, each.df)
        self._table = shifted.tests(source._rows(), source.alternative)
        values = self._table.values
        values[:, 0], values[:, 3] = each.values, self._p_values(values[:, 2], values[:, 3])
        fields = ("coefficients", "sigma", "tstat", "pvalues")
        self.test = GlhtTests({x: vector(v.copy(), own.names) for x, v in zip(fields, values.T)})
        as_p_values(self.test["pvalues"])

    def _p_values(self, statistics: Array, alone: Array) -> Array:
        source = self._source
        if self._type not in ("single-step", "free"):
            return (
                alone
                if self._type == "univariate"
                else adjustment.adjust_p_values(alone, self._type)
            )
        signs = {"two.sided": np.sign(statistics), "less": -1, "greater": 1}
        extreme = statistics * signs[source.alternative]
        if self._type == "single-step":
            return source._largest.tail(extreme)
        order, result = np.argsort(-extreme), np.empty(len(extreme))
        steps = [source._law(order[at:]).tail(extreme[[x]])[0] for at, x in enumerate(order)]
        result[order] = np.maximum.accumulate(steps)
        return result

    def _listing(self, style: Style) -> Listing:
        # R prints a bound for p-values smaller than the error of its integration.
        count, integrated = len(self._table.rows), self._type in ("single-step", "free")
        least = (1e-3 if count > 2 else 1e-10) if integrated and count > 1 else 2.0**-52
        grid, legend = statistics_grid(self._table, style.fewer(3), style, True, (2,), least=least)
        note = f"(Adjusted p values reported -- {self._type} method)"
        note = "(Univariate p values reported)" if self._type == "univariate" else note
        head = self._source._head("Simultaneous Tests for General Linear Hypotheses")
        return [Section([*head, "Linear Hypotheses:"], grid, [*legend, note, ""])]

    def confint(self, **options: Any) -> "GlhtIntervals":
        """The simultaneous limits."""
        return self._source.confint(**options)

    def tidy(self) -> pd.DataFrame:
        """A row for each hypothesis."""
        p_value = "p_value" if self._type in ("univariate", "none") else "adj_p_value"
        numbers = zip(("estimate", "std_error", "statistic", p_value), self._table.values.T)
        return self._source._tidy(null_value=self._source._hypotheses.right, **dict(numbers))


def _with_decimals(values: list[float], digits: int) -> list[str]:
    """R's `format(digits=, nsmall=)`, with the same number for both."""
    cells = format_numbers(values, digits)
    if "e" in cells[0] or len(cells[0].partition(".")[2]) >= digits:
        return cells
    cells = [f"{x:.{digits}f}" if np.isfinite(x) else special(x) for x in values]
    return [cell.rjust(max(map(len, cells))) for cell in cells]


class GlhtIntervals(Printed):
    """Simultaneous limits, which `confint` holds as a table; `calpha` is their critical value."""

    def __init__(self, source: Glht, level: float, critical: float, family: bool) -> None:
        self._source = source
        self.calpha = -critical if source.alternative == "greater" else critical
        self._title = f"{format_number(100 * level)}% {'family-wise ' * family}confidence level"
        each = source._tested.pointwise()
        below, above = (
            np.inf if source.alternative == x else critical for x in ("less", "greater")
        )
        self._values = each.values[:, None] + each.std_errors[:, None] * [0, -below, above]
        names = source._hypotheses.names
        self.confint = table(Labelled(names, ("Estimate", "lwr", "upr"), self._values.copy()))

    def _listing(self, style: Style) -> Listing:
        digits, count = style.fewer(3), len(self._values)
        cells = _with_decimals(self._values.ravel(order="F").tolist(), digits)
        columns = [cells[at : at + count] for at in range(0, 3 * count, count)]
        grid = Grid(self._source._rows(), ("Estimate", "lwr", "upr"), columns, left=True)
        head = self._source._head("Simultaneous Confidence Intervals")
        head += [f"Quantile = {format_number(rounded([self.calpha], digits)[0], 7)}", self._title]
        return [Section([*head, " ", "", "Linear Hypotheses:"], grid, [""])]

    def tidy(self) -> pd.DataFrame:
        """A row for each hypothesis."""
        estimate, low, high = self._values.T
        return self._source._tidy(estimate=estimate, conf_low=low, conf_high=high)

    def plot(self, *, ax: Any = None, **style: Any) -> Any:
        """The intervals. One that has no end runs to the edge of the plot."""
        pars, values = GraphicalParameters("plot", style, frames.ADJUSTABLE), self._values
        (axis,) = canvas.panels(ax, 1, height_for(len(values)))
        finite = np.append(values[np.isfinite(values)], 0)
        ends = finite.min() - np.ptp(finite) / 10, finite.max() + np.ptp(finite) / 10
        draw_intervals(
            axis, {"": Labelled(self._source._hypotheses.names, (), values.clip(*ends))}, 0
        )
        axis.set_xlim(ends)
        canvas.label_axes(axis, "Linear Function", "", self._title)
        frames.restyle(axis, pars)
        return axis


def glht(
    model: HasEstimates,
    linfct: Any = None,
    alternative: str | None = None,
    rhs: Any = None,
    *,
    vcov: Any = None,
    df: float | None = None,
) -> Glht:
    """General linear hypotheses, to be tested together.

    Args:
        model: A fit.
        linfct: `mcp(...)`; equations in the coefficients, such as "a - b = 0" or "a <= 1"; or a
            matrix or a dict with a row for each. The default is every coefficient.
        alternative: "two.sided", "less" or "greater".
        rhs: The right sides, if not zero.
        vcov: A covariance matrix, a function such as `vcovHC`, or a name such as "HC3".
        df: Degrees of freedom in place of the model's; 0 is the normal distribution.

    Returns:
        The hypotheses, for `summary`, `confint`, `tidy` and `plot`.

    Example:
        >>> fit = aov("weight ~ group", data("PlantGrowth"))
        >>> print(summary(glht(fit, mcp(group="Dunnett"))).test.pvalues.round(3))
        trt1 - ctrl trt2 - ctrl
              0.323       0.153
    """
    estimates = estimates_with(require(model, HasEstimates, "glht"), vcov)
    if df is not None and not (isinstance(df, Real) and df >= 0):
        raise LmfitError(f"`df` must be a number from 0 up, not {df!r}")
    estimates = replace(estimates, df=model.wald_df if df is None else df or np.inf)
    if isinstance(linfct, Mcp):
        fit = require(model, HasDesign, "mcp")
        own = compare_levels(fit, linfct)
        estimates = fit.design_part(estimates)
    elif linfct is None:
        rows = np.eye(len(estimates.names))[estimates.kept]
        own = Hypotheses(estimates.kept_names, rows, np.zeros(len(rows)))
        estimates = replace(estimates, null_space=None)
    else:
        own = read_functions(linfct, estimates.names)
    if alternative is not None:
        side = side_of(alternative)
        if own.alternative not in (None, side):
            raise LmfitError(f'the equations ask for the alternative "{own.alternative}"')
        own = replace(own, alternative=side)
    if rhs is not None:
        if np.ravel(rhs).dtype.kind not in "fiu" or np.size(rhs) not in (1, len(own.rows)):
            raise LmfitError(f"`rhs` must be one number, or {len(own.rows)}")
        own = replace(own, right=np.zeros(len(own.rows)) + np.ravel(rhs))
    return Glht(own, estimates, str(model.call) if isinstance(model, HasDesign) else "")
