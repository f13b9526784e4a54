"""The plot of marginal means or their contrasts, each with its confidence interval."""

from typing import Any

import numpy as np
import pandas as pd

from lmfit_r.base import limits
from lmfit_r.base.labelled import Labelled
from lmfit_r.graphics import canvas, panel_setup
from lmfit_r.graphics.graphical_parameters import GraphicalParameters
from lmfit_r.graphics.interval_plots import draw_intervals, height_for
from lmfit_r.values.convert import label_of
from lmfit_r.verbs.marginal.tables import MeansTable


def label_texts(table: MeansTable) -> pd.DataFrame:
    """The columns before the estimates, as text."""
    place = list(table.columns).index(table._layout.estimate)
    return pd.DataFrame(table).iloc[:, :place].map(label_of).astype(str)


def split_into_panels(table: MeansTable) -> dict[str, pd.DataFrame]:
    """The rows of each group, under the title of its panel."""
    by = table._layout.by
    titles = [
        ", ".join(f"{name} = {row[name]}" for name in by)
        for _, row in label_texts(table).iterrows()
    ]
    groups = pd.DataFrame(table).groupby(np.array(titles), sort=False)
    limits.check(groups.ngroups, limits.PANELS, f"there are {groups.ngroups:,} groups to draw")
    return {str(title): rows for title, rows in groups}


def limit_names(table: MeansTable) -> list[str]:
    """The headings of the lower and the upper limits."""
    return ["lower.CL", "upper.CL"] if "lower.CL" in table else ["asymp.LCL", "asymp.UCL"]


def plot_means(table: MeansTable, ax: Any, parameters: GraphicalParameters) -> Any:
    """Draw a table that has limits, with a panel for each group."""
    layout = table._layout
    labels = label_texts(table)
    variables = [str(name) for name in labels if name not in layout.by] or list(layout.by)
    no_effect = None
    if layout.compared:
        no_effect = 1.0 if layout.estimate in ("ratio", "odds.ratio") else 0.0

    panels = split_into_panels(table)
    axes = canvas.panels(ax, len(panels), height_for(max(map(len, panels.values()))))
    if ax is None:
        for panel in axes[1:]:
            panel.sharex(axes[0])
    for panel, (title, rows) in zip(axes, panels.items()):
        names = [" ".join(row) for row in labels.loc[rows.index, variables].to_numpy()]
        values = rows[[layout.estimate, *limit_names(table)]].to_numpy(float)
        draw_intervals(panel, {"": Labelled(names, (), values)}, no_effect)
        canvas.label_axes(panel, layout.estimate, ":".join(variables), title)
        panel_setup.restyle(panel, parameters)
    return canvas.one_or_array(axes)
