"""`cld`: letters that show which marginal means can't be told apart, and their figure."""

from collections.abc import Sequence
from dataclasses import replace
from math import comb
from numbers import Real
from string import ascii_lowercase, ascii_uppercase
from typing import Any

import numpy as np

from lmfit_r.base.arguments import several
from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import ArgumentError, LimitError, ModelError
from lmfit_r.base.numbers import format_number
from lmfit_r.graphics import canvas, panel_setup
from lmfit_r.graphics.graphical_parameters import GraphicalParameters
from lmfit_r.graphics.interval_plots import GroupStyle
from lmfit_r.verbs.marginal.inference import summarise_means
from lmfit_r.verbs.marginal.interval_plot import label_texts, limit_names, split_into_panels
from lmfit_r.verbs.marginal.results import Means, MeansList
from lmfit_r.verbs.marginal.tables import MeansTable

_SYMBOLS = "1234567890" + ascii_uppercase + ascii_lowercase
_MOST_SETS = 2_000  # On the way to the final sets. No table could show so many.
_CAUTION = (
    "NOTE: If two or more means share the same grouping symbol,\n"
    "      then we cannot show them to be different.\n"
    "      But we also did not show them to be the same."
)


class LetterTable(MeansTable):
    """A table of marginal means whose column `.group` holds their letters."""

    def plot(self, *, ax: Any = None, **parameters: Any) -> Any:  # type: ignore[override]
        """Each mean with its interval, under its letters. Each group has a panel."""
        graphical = GraphicalParameters("plot", parameters, panel_setup.ADJUSTABLE)
        numbers = [self._layout.estimate, *limit_names(self)]
        if not {*numbers, ".group"} <= set(self.columns):
            raise ModelError("the figure needs the limits; write `cld(..., infer=True)`")
        labels = label_texts(self)
        variables = [str(name) for name in labels if name not in self._layout.by]
        panels = split_into_panels(self)
        axes = canvas.panels(ax, len(panels))
        if ax is None:
            for panel in axes[1:]:
                panel.sharey(axes[0])
        for panel, (title, rows) in zip(axes, panels.items()):
            means, lower, upper = rows[numbers].to_numpy(float).T
            _draw_means(panel, means, lower, upper, list(rows[".group"]))
            names = [" ".join(row) for row in labels.loc[rows.index, variables].to_numpy()]
            canvas.label_categories(panel, names)
            canvas.label_axes(panel, ":".join(variables), self._layout.estimate, title)
            panel_setup.restyle(panel, graphical)
        return canvas.one_or_array(axes)


def _draw_means(ax: Any, means: Array, lower: Array, upper: Array, letters: list[str]) -> None:
    style = GroupStyle.of(0)
    places = np.arange(len(means))
    ax.vlines(places, lower, upper, color=style.colour, linewidth=2)
    ax.plot(places, means, ls="none", zorder=3, **style.symbol(7))
    ax.margins(y=0.12)  # Room for the letters.
    tops = np.where(np.isfinite(upper), upper, means)
    for place in np.flatnonzero(np.isfinite(tops)):
        ax.annotate(
            letters[place].replace(" ", ""),
            (place, tops[place]),
            xytext=(0, 5),
            textcoords="offset points",
            ha="center",
            **canvas.LITERAL,
        )


def sets_of_alike(differs: Array) -> Array:
    """Every largest set of means within which no two differ: a row of booleans for each set.

    These are the sets of Piepho's insert-and-absorb method. The means join one at a time. A new
    mean makes a set with those members of each old set from which it doesn't differ, and a set
    that lies within another is absorbed.
    """
    sets: set[frozenset[int]] = {frozenset()}
    for mean in range(len(differs)):
        alike = frozenset(np.flatnonzero(~differs[mean, :mean]).tolist())
        candidates = {members & alike for members in sets}
        largest = [one for one in candidates if not any(one < other for other in candidates)]
        sets = {members for members in sets if not members <= alike}
        sets |= {members | {mean} for members in largest}
        if len(sets) > _MOST_SETS:
            raise LimitError("the means overlap in too many ways for letters; use `pairs`")
    rows = [[mean in members for mean in range(len(differs))] for members in sets]
    return np.array(sorted(rows, reverse=True))  # The first letter goes to the first mean.


def _letters_of_group(
    p_values: Array, known: Array, alpha: float, symbols: str, reverse: bool
) -> list[str]:
    """Each mean's letters, in aligned columns. `p_values` are in the order of `pairs`."""
    square = np.zeros((len(known), len(known)))
    square[np.triu_indices(len(known), 1)] = p_values
    square = (square + square.T + np.eye(len(known)))[np.ix_(known, known)]
    if np.isnan(square).any():
        raise ModelError("some pairs of means can't be tested, so there are no letters")
    sets = sets_of_alike(square < alpha)
    if len(sets) > len(symbols):
        raise ArgumentError(f"these means need {len(sets)} `Letters`, but there are {len(symbols)}")
    if reverse:
        sets = sets[::-1]
    letters = [""] * len(known)
    for place, memberships in zip(np.flatnonzero(known), sets.T):
        columns = [symbol if is_in else " " for symbol, is_in in zip(symbols, memberships)]
        letters[place] = " " + "".join(columns)
    return letters


def _sorted_means(means: Means, by: tuple[str, ...], sort: bool) -> Means:
    """The means group by group, and if asked, from the least to the greatest within each."""
    source = means._combinations
    groups = source.groups(by)
    if sort:
        values = source.pointwise.values
        groups = [places[np.argsort(values[places], kind="stable")] for places in groups]
    return Means(source.take_rows(np.concatenate(groups)), replace(means._inference, by=by))


def cld(
    object: Means | MeansList,
    details: bool = False,
    sort: bool = True,
    by: Any = ...,
    alpha: float = 0.05,
    Letters: str | Sequence[str] = _SYMBOLS,
    reversed: bool = False,
    *,
    decreasing: bool = False,
    **options: Any,
) -> LetterTable | Any:
    """A compact letter display: means that share a letter are not shown to differ.

    Args:
        object: The result of `emmeans`, `emtrends` or `contrast`.
        details: Also return the pairwise tests, as `result.comparisons`.
        sort: Put the means of each group in increasing order.
        by: The groups within which means are compared, or None for none.
        alpha: The level of the tests.
        Letters: The symbols, as a list or one string. As in R, the default starts with digits.
        reversed, decreasing: Either gives the first letter, and the first row, to the greatest.
        options: As in `summary`. The tests have Tukey's adjustment unless `adjust` is given.

    Returns:
        The table of means with a column `.group`. `plot` draws the means under their letters.

    Example:
        >>> means = emmeans(lm("weight ~ group", data("PlantGrowth")), "~ group")
        >>> list(cld(means, Letters="abc")[".group"])
        [' a ', ' ab', '  b']
    """
    if isinstance(object, MeansList):
        object = object._first()
    if not isinstance(object, Means):
        raise ModelError(
            f"`cld` takes the result of `emmeans`, not a {type(object).__name__}; "
            'write `cld(emmeans(fit, "~ group"))`'
        )
    if not (isinstance(alpha, Real) and 0 < alpha < 1):
        raise ArgumentError(f"`alpha` must lie between 0 and 1, such as 0.05, not {alpha!r}")
    symbols = "".join(map(str, several(Letters)))
    if len(set(symbols)) < len(symbols) or " " in symbols:
        raise ArgumentError("`Letters` must be characters that are all different, and not blank")
    if unsuitable := options.keys() & {"delta", "side", "cross_adjust"}:
        raise ArgumentError(f"`cld` makes two-sided tests, and has no `{min(unsuitable)}`")
    reverse = reversed or decreasing

    means = _sorted_means(object, object._by(by), sort)
    source = means._combinations
    columns, layout = summarise_means(source, means._inference.with_arguments(**options))
    of_pairs = {name: options[name] for name in ("adjust", "type") if name in options}
    pairs = means.pairs(**of_pairs)
    pair_columns, pair_layout = summarise_means(pairs._combinations, pairs._inference)

    groups = source.groups(means._inference.by)
    pair_counts = [comb(len(places), 2) for places in groups]
    p_values = np.split(pair_columns["p.value"], np.cumsum(pair_counts)[:-1])
    known = ~np.isnan(source.pointwise.values)
    letters = []
    for places, of_group in zip(groups, p_values):
        letters += _letters_of_group(of_group, known[places], alpha, symbols, reverse)
    columns[".group"] = np.array(letters, dtype="O")
    if sort and reverse:
        order = np.concatenate([places[::-1] for places in groups])
        columns = {name: column[order] for name, column in columns.items()}

    notes = list(dict.fromkeys([*layout.notes, *pair_layout.notes]))
    notes += [f"significance level used: alpha = {format_number(alpha)}", _CAUTION]
    table = LetterTable.of(columns, replace(layout, notes=notes))
    if details:
        comparisons = means.pairs(reverse=True, **of_pairs).summary()
        return MeansList({"emmeans": table, "comparisons": comparisons})
    return table
