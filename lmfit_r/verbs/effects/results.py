"""The table of average effects, as marginaleffects prints it, with its `tidy` and its plot."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import check_level
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ModelError
from lmfit_r.base.labelled import Labelled
from lmfit_r.base.numbers import format_numbers, special
from lmfit_r.base.text import display_width, escaped, pad_right
from lmfit_r.core.estimates import Pointwise, tails
from lmfit_r.graphics import canvas, panel_setup
from lmfit_r.graphics.graphical_parameters import GraphicalParameters
from lmfit_r.graphics.interval_plots import draw_intervals, height_for
from lmfit_r.listings.coefficient_table import format_p_values
from lmfit_r.listings.layout import Grid, Listing, Section
from lmfit_r.listings.vectors import Style, rows_shown
from lmfit_r.results.pandas_types import Vector, vector
from lmfit_r.results.printable import Fields, Printed
from lmfit_r.values.convert import to_python
from lmfit_r.values.vectors import Factor, Value, strings
from lmfit_r.verbs.effects.export_cells import export_cells

_READERS_HEADINGS = {
    "std.error": "SE",
    "p.value": "p-value",
    "conf.low": "Lower limit",
    "conf.high": "Upper limit",
    "df": "df",
}


@dataclass(frozen=True)
class Reporting:
    """How averages are tested and shown."""

    scale: str  # "response", "link" or "probs".
    level: float
    null: float  # The value that each is tested against.
    transform: Callable[[Array], Any] | None
    has_std_errors: bool
    covariance_note: str  # Which standard errors they are, if not the fit's own.
    separation_note: str
    response: str  # As the formula has it.


class AverageEffects(Printed, Fields):
    """Average predictions, comparisons or slopes. Each column of `tidy` is also a field."""

    estimate: Vector
    std_error: Vector
    p_value: Vector
    conf_low: Vector
    conf_high: Vector

    def __init__(
        self,
        contrasts: Mapping[str, list[str]],
        groups: Mapping[str, Value],
        estimates: Pointwise,
        reporting: Reporting,
        axis_label: str,
        no_effect: float | None = None,
    ) -> None:
        # The columns `term` and `contrast`, which predictions lack, and any `group` of categories.
        self._contrasts = contrasts
        self._estimates = estimates
        self._reporting = reporting
        self._axis_label = axis_label
        self._no_effect = no_effect
        self._numbers = self._inference(reporting.level)
        # A variable called `term` or `estimate` must not be lost to the column of that name.
        taken = {*contrasts, *self._numbers}
        self._groups = {
            f"{name}." if name in taken else name: value for name, value in groups.items()
        }

        fields: dict[str, object] = {}
        for name, labels in self._label_columns().items():
            fields[name] = pd.Series(labels, name=name)
        for name, numbers in self._numbers.items():
            fields[name.replace(".", "_")] = vector(numbers, range(len(numbers)), named=False)
        fields = {name: field for name, field in fields.items() if not hasattr(type(self), name)}
        vars(self).update(fields, _fields=tuple(fields))

    def _label_columns(self) -> dict[str, Any]:
        groups = {name: to_python(value) for name, value in self._groups.items()}
        return {**self._contrasts, **groups}

    @np.errstate(all="ignore")
    def _inference(self, level: float) -> dict[str, Array]:
        """The columns of numbers, under broom's names."""
        estimates, reporting = self._estimates, self._reporting
        columns = {"estimate": estimates.values}
        if reporting.has_std_errors:
            departures = replace(estimates, values=estimates.values - reporting.null)
            _, std_errors, statistics, p_values = departures.tests([]).values.T
            lower, upper = estimates.limits(level).T
            columns["std.error"] = std_errors
            columns["statistic"] = statistics
            columns["p.value"] = p_values
            columns["s.value"] = -np.log2(p_values)
            columns["conf.low"] = lower
            columns["conf.high"] = upper
            if np.isfinite(estimates.df):
                columns["df"] = np.full(len(lower), estimates.df)
        if reporting.transform is not None:
            # Standard errors and statistics belong to the scale before, so R leaves them out.
            columns.pop("std.error", None)
            columns.pop("statistic", None)
            for name in columns.keys() & {"estimate", "conf.low", "conf.high"}:
                columns[name] = np.asarray(reporting.transform(columns[name]), dtype=float)
        return columns

    def tidy(self, conf_int: bool = True, conf_level: float | None = None) -> pd.DataFrame:
        """A row for each average, with its test and its limits."""
        numbers = self._numbers
        if conf_level is not None:
            check_level(conf_level, "conf_level")
            numbers = self._inference(conf_level)
        if not conf_int:
            numbers = {
                name: column for name, column in numbers.items() if not name.startswith("conf.")
            }
        table = pd.DataFrame({**self._label_columns(), **numbers})
        if "term" not in self._contrasts and self._reporting.has_std_errors:
            table["df"] = self._estimates.df  # R has it for predictions, even when infinite.
        return table

    def to_frame(self) -> pd.DataFrame:
        """The table as a plain DataFrame: R's `as.data.frame`."""
        return self.tidy()

    def _headers(self) -> dict[str, str]:
        """R's heading for each column of numbers."""
        letter = "t" if np.isfinite(self._estimates.df) else "z"
        lower, upper = 100 * tails(self._reporting.level)
        return {
            "estimate": "Estimate",
            "std.error": "Std. Error",
            "statistic": letter,
            "p.value": f"Pr(>|{letter}|)",
            "s.value": "S",
            "conf.low": f"{lower:.1f} %",
            "conf.high": f"{upper:.1f} %",
            "df": "Df",
        }

    def _listing(self, style: Style) -> Listing:
        digits = style.given_digits or 3
        count, omission_note = rows_shown(len(self._estimates.values), len(self._numbers), style)
        columns: list[tuple[str, list[str]]] = []
        constant: dict[str, str] = {}
        for name, labels in self._contrasts.items():
            if len(set(labels)) == 1 and name != "group":
                constant[name] = labels[0]  # R moves it under the table.
            else:
                columns.append((name.capitalize(), _flush_left(labels[:count])))
        for name, value in self._groups.items():
            columns.append((name, _format_group(value, digits)[:count]))
        headers = self._headers()
        for name, numbers in self._numbers.items():
            columns.append((headers[name], _format_column(name, numbers[:count].tolist(), digits)))

        notes = [f"Type: {self._reporting.scale}"]
        if constant.get("term"):
            notes.insert(0, f"Term: {constant['term']}")
        if constant.get("contrast"):
            notes.append(f"Comparison: {constant['contrast']}")
        return [Section([""], _grid(columns, count), [*omission_note, "", *notes, ""])]

    def _readers_contrasts(self) -> dict[str, list[str]]:
        """The terms and the contrasts. Under `np.exp`, a log ratio is the ratio itself."""
        contrasts = dict(self._contrasts)
        if "contrast" in contrasts and self._reporting.transform is np.exp:
            contrasts["contrast"] = [
                label[len("ln(") : -1] if label.startswith(("ln(mean(", "ln(odds(")) else label
                for label in contrasts["contrast"]
            ]
        return contrasts

    def _has_meaningful_tests(self) -> bool:
        """R also tests whether a risk or a ratio is zero, which a reader would misread."""
        return self._reporting.null != 0 or self._no_effect == 0

    def _quantity(self) -> str:
        """What the estimates are, such as "Ratio of averages"."""
        reporting = self._reporting
        is_unlogged = reporting.transform is np.exp and self._axis_label.startswith("Log ")
        quantity = self._axis_label
        if is_unlogged:
            quantity = quantity.removeprefix("Log ").capitalize()
        if reporting.scale == "link":
            quantity += " on the scale of the link"
        if reporting.transform is not None and not is_unlogged:
            name = getattr(reporting.transform, "__name__", "")
            quantity += f", transformed by {name if name.isidentifier() else 'a function'}"
        return quantity

    def _export_notes(self) -> Iterator[str]:
        reporting = self._reporting
        yield f"{self._quantity()}."
        if "term" in self._contrasts:  # The label of predictions names the response itself.
            yield f"Outcome: {reporting.response}."
        if not reporting.has_std_errors:
            return
        yield f"Limits are of {100 * reporting.level:g}% confidence intervals."
        if reporting.null != 0:
            when = "" if reporting.transform is None else ", before the transformation"
            yield f"Tests are against {reporting.null:g}{when}."
        if reporting.covariance_note:
            yield f"{reporting.covariance_note}."
        if reporting.separation_note:
            yield reporting.separation_note

    def _for_export(self, style: Style) -> Listing:
        digits = style.given_digits or 3
        count, omission_note = rows_shown(len(self._estimates.values), len(self._numbers), style)
        labels = [(name.capitalize(), cells) for name, cells in self._readers_contrasts().items()]
        for name, value in self._groups.items():
            is_number = isinstance(value, np.ndarray)
            labels.append((name, _format_group(value, 7) if is_number else strings(value)))
        columns = [(header, cells[:count]) for header, cells in labels]
        left_out = () if self._has_meaningful_tests() else ("statistic", "p.value")
        headers = self._headers() | _READERS_HEADINGS
        for name, cells in export_cells(self._numbers, self._contrasts.get("term"), digits).items():
            if name not in left_out:
                columns.append((headers[name], cells[:count]))
        grid = replace(_grid(columns, count), text_columns=range(len(labels)))
        return [Section([], grid, [*omission_note, *self._export_notes()])]

    def _plot_labels(self) -> tuple[list[str], str]:
        """Each average's label, and a title with any term or contrast that all the groups share."""
        columns, shared = [], []
        for labels in self._readers_contrasts().values():
            if self._groups and len(set(labels)) == 1:
                shared.append(labels[0])
            else:
                columns.append(labels)
        for name, value in self._groups.items():
            columns.append([f"{name} = {label.strip()}" for label in _format_group(value, 7)])
        names = [", ".join(parts) for parts in zip(*columns)] or ["all rows"]
        return names, ": ".join(shared)

    def plot(self, *, ax: Any = None, **parameters: Any) -> Any:
        """Each average with its confidence interval, and a line where there is no effect."""
        if not self._reporting.has_std_errors:
            raise ModelError("there are no intervals to draw with `vcov=False`")
        graphical = GraphicalParameters("plot", parameters, panel_setup.ADJUSTABLE)
        names, title = self._plot_labels()
        shown = [self._numbers[name] for name in ("estimate", "conf.low", "conf.high")]
        no_effect = self._no_effect
        if no_effect is not None and self._reporting.transform is not None:
            no_effect = float(self._reporting.transform(np.array([no_effect]))[0])

        (axes,) = canvas.panels(ax, 1, height_for(len(names)))
        draw_intervals(axes, {"": Labelled(names, (), np.column_stack(shown))}, no_effect)
        interval = f"{100 * self._reporting.level:g}% confidence interval"
        canvas.label_axes(axes, f"{self._quantity()}, with {interval}", "", title)
        panel_setup.restyle(axes, graphical)
        return axes


def _grid(columns: list[tuple[str, list[str]]], count: int) -> Grid:
    """Columns, each a header and its cells, in rows that have no labels."""
    return Grid([""] * count, [header for header, _ in columns], [cells for _, cells in columns])


def _flush_left(labels: list[str]) -> list[str]:
    labels = [escaped(label) for label in labels]
    width = max(map(display_width, labels), default=0)
    return [pad_right(label, width) for label in labels]


def _format_group(value: Value, digits: int) -> list[str]:
    """The cells of a column of `by`."""
    if isinstance(value, np.ndarray):
        return format_numbers(value.tolist(), digits)
    return _flush_left(strings(value)) if isinstance(value, Factor) else strings(value)


def _format_column(name: str, numbers: list[float], digits: int) -> list[str]:
    """The cells of a column of numbers."""
    if name == "p.value":
        return format_p_values(numbers, digits, least=0.001)
    if name == "s.value":  # Adding 0 turns the -0 of a p-value of 1 into 0.
        return [f"{value + 0.0:.1f}" if np.isfinite(value) else special(value) for value in numbers]
    return format_numbers(numbers, digits)
