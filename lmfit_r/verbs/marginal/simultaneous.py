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
from lmfit_r.base.numbers import EPSILON, format_number, format_numbers, rounded, special
from lmfit_r.classical import adjustment
from lmfit_r.classical.alternatives import side_of, tail_area
from lmfit_r.core.abilities import HasDesign, HasEstimates, require
from lmfit_r.core.estimates import Estimates, Pointwise
from lmfit_r.graphics import canvas, panel_setup
from lmfit_r.graphics.graphical_parameters import GraphicalParameters
from lmfit_r.graphics.interval_plots import draw_intervals, height_for
from lmfit_r.listings.coefficient_table import statistics_grid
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
        self._hypotheses = hypotheses
        self._estimates = estimates
        self._call = call
        self._tested = estimates.combined(hypotheses.rows, hypotheses.names)
        self.alternative = hypotheses.alternative or "two.sided"
        self.df = estimates.df
        unknown = [
            name for place, name in enumerate(hypotheses.names) if place not in self._tested.kept
        ]
        if unknown:
            raise ModelError(f"the model's aliased terms leave no estimate of {listed(unknown)}")
        if not (self._tested.pointwise().std_errors > 0).all():
            raise ModelError("a hypothesis has no standard error, so it can't be tested")

    @property
    def linfct(self) -> Table:
        """The multipliers of the coefficients, a row for each hypothesis."""
        hypotheses = self._hypotheses
        return table(Labelled(hypotheses.names, self._estimates.names, hypotheses.rows.copy()))

    def get_coef(self) -> Vector:
        """The estimates of the linear functions."""
        return vector(self._tested.values.copy(), self._hypotheses.names)

    def vcov(self) -> Table:
        """Their covariance."""
        return square(self._hypotheses.names, self._tested.covariance.copy())

    def _largest_t_among(self, places: Array) -> LargestT:
        """The distribution of the most extreme t statistic among some of the hypotheses."""
        covariance = self._tested.covariance[np.ix_(places, places)]
        return LargestT(covariance, self.df, self.alternative == "two.sided")

    @cached_property
    def _largest_t(self) -> LargestT:
        return self._largest_t_among(np.arange(len(self._hypotheses.names)))

    def _row_labels(self) -> list[str]:
        relation = _RELATIONS[self.alternative]
        sides = zip(self._hypotheses.names, self._hypotheses.right.tolist())
        return [f"{left} {relation} {format_number(right)}" for left, right in sides]

    def _heading(self, title: str, fit: bool = True) -> list[str]:
        lines = ["", f"\t {title}", ""]
        if self._hypotheses.kinds:
            kinds = ", ".join(self._hypotheses.kinds)
            lines += [f"Multiple Comparisons of Means: {kinds} Contrasts", "", ""]
        if fit and self._call:
            lines += f"Fit: {self._call}\n".split("\n")
        return lines

    def _listing(self, style: Style) -> Listing:
        digits = replace(style, given_digits=style.fewer(3))
        (body,) = matrix_listing(
            self._row_labels(), ["Estimate"], self._tested.values[:, None], digits
        )
        head = [*self._heading("General Linear Hypotheses", fit=False), "Linear Hypotheses:"]
        return [replace(body, head=head, foot=[*body.foot, ""])]

    def _tidy_frame(self, **columns: Array) -> pd.DataFrame:
        hypotheses = self._hypotheses
        terms = {"term": list(hypotheses.factors)} if hypotheses.factors else {}
        names = hypotheses.names
        if len(set(hypotheses.factors)) > 1:
            names = [
                name.removeprefix(f"{factor}: ") for factor, name in zip(hypotheses.factors, names)
            ]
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
            return GlhtIntervals(self, level, self._largest_t.quantile(level), True)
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
        self._glht = source
        self._type = type
        pointwise = source._tested.pointwise()
        hypotheses = source._hypotheses
        shifted = Pointwise(pointwise.values - hypotheses.right, pointwise.std_errors, pointwise.df)
        self._table = shifted.tests(source._row_labels(), source.alternative)
        values = self._table.values
        values[:, 0] = pointwise.values
        values[:, 3] = self._p_values(statistics=values[:, 2], unadjusted=values[:, 3])
        fields = ("coefficients", "sigma", "tstat", "pvalues")
        columns = [vector(column.copy(), hypotheses.names) for column in values.T]
        self.test = GlhtTests(dict(zip(fields, columns)))
        as_p_values(self.test["pvalues"])

    def _p_values(self, statistics: Array, unadjusted: Array) -> Array:
        source = self._glht
        if self._type == "univariate":
            return unadjusted
        if self._type not in ("single-step", "free"):
            return adjustment.adjust_p_values(unadjusted, self._type)
        signs = {"two.sided": np.sign(statistics), "less": -1, "greater": 1}
        extreme = statistics * signs[source.alternative]
        if self._type == "single-step":
            return source._largest_t.tail(extreme)
        # Stepping down, each statistic is compared with the largest of those not yet tested.
        order = np.argsort(-extreme)
        steps = [
            source._largest_t_among(order[step:]).tail(extreme[[place]])[0]
            for step, place in enumerate(order)
        ]
        result = np.empty(len(extreme))
        result[order] = np.maximum.accumulate(steps)
        return result

    def _listing(self, style: Style) -> Listing:
        # R prints a bound for p-values smaller than the error of its integration.
        count = len(self._table.rows)
        least = EPSILON
        if self._type in ("single-step", "free") and count > 1:
            least = 1e-3 if count > 2 else 1e-10
        grid, legend = statistics_grid(self._table, style.fewer(3), style, True, (2,), least=least)
        if self._type == "univariate":
            note = "(Univariate p values reported)"
        else:
            note = f"(Adjusted p values reported -- {self._type} method)"
        head = self._glht._heading("Simultaneous Tests for General Linear Hypotheses")
        return [Section([*head, "Linear Hypotheses:"], grid, [*legend, note, ""])]

    def confint(self, **options: Any) -> "GlhtIntervals":
        """The simultaneous limits."""
        return self._glht.confint(**options)

    def tidy(self) -> pd.DataFrame:
        """A row for each hypothesis."""
        p_value = "p_value" if self._type in ("univariate", "none") else "adj_p_value"
        numbers = zip(("estimate", "std_error", "statistic", p_value), self._table.values.T)
        return self._glht._tidy_frame(null_value=self._glht._hypotheses.right, **dict(numbers))


def _with_decimals(values: list[float], digits: int) -> list[str]:
    """R's `format(digits=, nsmall=)`, with the same number for both."""
    cells = format_numbers(values, digits)
    if "e" in cells[0] or len(cells[0].partition(".")[2]) >= digits:
        return cells
    cells = [f"{x:.{digits}f}" if np.isfinite(x) else special(x) for x in values]
    return [cell.rjust(max(map(len, cells))) for cell in cells]


class GlhtIntervals(Printed):
    """Simultaneous limits, which `confint` holds as a table; `calpha` is their critical value."""

    def __init__(self, source: Glht, level: float, critical: float, family_wise: bool) -> None:
        self._glht = source
        self.calpha = -critical if source.alternative == "greater" else critical
        kind = "family-wise confidence" if family_wise else "confidence"
        self._title = f"{format_number(100 * level)}% {kind} level"
        pointwise = source._tested.pointwise()
        below = np.inf if source.alternative == "less" else critical
        above = np.inf if source.alternative == "greater" else critical
        self._values = pointwise.values[:, None] + pointwise.std_errors[:, None] * [
            0,
            -below,
            above,
        ]
        names = source._hypotheses.names
        self.confint = table(Labelled(names, ("Estimate", "lwr", "upr"), self._values.copy()))

    def _listing(self, style: Style) -> Listing:
        digits = style.fewer(3)
        count = len(self._values)
        cells = _with_decimals(self._values.ravel(order="F").tolist(), digits)
        columns = [cells[start : start + count] for start in range(0, 3 * count, count)]
        grid = Grid(self._glht._row_labels(), ("Estimate", "lwr", "upr"), columns, left=True)
        head = self._glht._heading("Simultaneous Confidence Intervals")
        head += [f"Quantile = {format_number(rounded([self.calpha], digits)[0], 7)}", self._title]
        return [Section([*head, " ", "", "Linear Hypotheses:"], grid, [""])]

    def tidy(self) -> pd.DataFrame:
        """A row for each hypothesis."""
        estimate, low, high = self._values.T
        return self._glht._tidy_frame(estimate=estimate, conf_low=low, conf_high=high)

    def plot(self, *, ax: Any = None, **style: Any) -> Any:
        """The intervals. One that has no end runs to the edge of the plot."""
        parameters = GraphicalParameters("plot", style, panel_setup.ADJUSTABLE)
        values = self._values
        (axis,) = canvas.panels(ax, 1, height_for(len(values)))
        finite = np.append(values[np.isfinite(values)], 0)
        ends = finite.min() - np.ptp(finite) / 10, finite.max() + np.ptp(finite) / 10
        draw_intervals(
            axis, {"": Labelled(self._glht._hypotheses.names, (), values.clip(*ends))}, 0
        )
        axis.set_xlim(ends)
        canvas.label_axes(axis, "Linear Function", "", self._title)
        panel_setup.restyle(axis, parameters)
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
    if df is None and model.cut_points:
        df = np.inf  # multcomp gives an ordinal model z tests, though lmtest gives it t tests.
    elif df is None:
        df = model.wald_df
    elif df == 0:
        df = np.inf
    estimates = replace(estimates, df=df)
    if isinstance(linfct, Mcp):
        fit = require(model, HasDesign, "mcp")
        hypotheses = compare_levels(fit, linfct)
        estimates = fit.design_part(estimates)
    elif linfct is None:
        rows = np.eye(len(estimates.names))[estimates.kept]
        hypotheses = Hypotheses(estimates.kept_names, rows, np.zeros(len(rows)))
        estimates = replace(estimates, null_space=None)
    else:
        hypotheses = read_functions(linfct, estimates.names)
    if alternative is not None:
        side = side_of(alternative)
        if hypotheses.alternative not in (None, side):
            raise LmfitError(f'the equations ask for the alternative "{hypotheses.alternative}"')
        hypotheses = replace(hypotheses, alternative=side)
    if rhs is not None:
        if np.ravel(rhs).dtype.kind not in "fiu" or np.size(rhs) not in (1, len(hypotheses.rows)):
            raise LmfitError(f"`rhs` must be one number, or {len(hypotheses.rows)}")
        hypotheses = replace(hypotheses, right=np.zeros(len(hypotheses.rows)) + np.ravel(rhs))
    return Glht(hypotheses, estimates, str(model.call) if isinstance(model, HasDesign) else "")
