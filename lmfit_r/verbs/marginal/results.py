"""What `emmeans` and `contrast` return."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, NoReturn, overload

import numpy as np
import pandas as pd

from lmfit_r.base.arguments import refuse_positions
from lmfit_r.base.errors import LmfitError, ModelError, listed, suggestion
from lmfit_r.graphics import panel_setup
from lmfit_r.graphics.graphical_parameters import GraphicalParameters
from lmfit_r.listings.layout import Listing
from lmfit_r.listings.vectors import Style, list_listing
from lmfit_r.results.pandas_types import Table, Vector, square, vector
from lmfit_r.results.printable import Printed
from lmfit_r.values.vectors import strings, take
from lmfit_r.verbs.marginal.combinations import Combinations
from lmfit_r.verbs.marginal.contrast_families import METHODS, ContrastOptions, method_named
from lmfit_r.verbs.marginal.inference import Inference, label_column, summarise_means
from lmfit_r.verbs.marginal.interval_plot import plot_means
from lmfit_r.verbs.marginal.mean_contrasts import make_contrasts
from lmfit_r.verbs.marginal.tables import MeansTable, frame_of_columns, means_listing
from lmfit_r.verbs.marginal.wald_tests import joint_table, joint_test

_PART_TITLES = {"emmeans": "Marginal means", "emtrends": "Slopes", "contrasts": "Contrasts"}


class Means(Printed):
    """Marginal means, slopes, or contrasts of them. `means["SE"]` is a column of the summary.

    In every method, `by=None` is R's `by = NULL`, for no groups; left out, the groups stay.
    """

    if TYPE_CHECKING:  # A checker can't tell "pairwise ~ g", which gives a `MeansList`, from "~ g".
        emmeans: "Means"
        emtrends: "Means"
        contrasts: "Means"

    def __init__(self, combinations: Combinations, inference: Inference) -> None:
        self._combinations = combinations
        self._inference = inference

    def _listing(self, style: Style) -> Listing:
        return means_listing(*summarise_means(self._combinations, self._inference), style)

    def _by(self, by: object) -> tuple[str, ...]:
        """The variables that make groups: those given, or else the present ones."""
        return self._inference.by if by is ... else self._combinations.variables(by, "by")

    def summary(
        self,
        infer: bool | Sequence[bool] | None = None,
        level: float | None = None,
        adjust: str | None = None,
        by: Any = ...,
        *,
        type: str | None = None,
        null: Any = None,
        side: str | int | None = None,
        delta: float | None = None,
        cross_adjust: str | None = None,
    ) -> MeansTable:
        """The table. `infer` asks for limits and for tests; `null` is on the linear scale."""
        inference = self._inference.with_arguments(
            infer, level, adjust, type, null, side, delta, cross_adjust
        )
        inference = replace(inference, by=self._by(by))
        return MeansTable.of(*summarise_means(self._combinations, inference))

    def confint(self, *, level: float = 0.95, **options: Any) -> MeansTable:
        """The summary with limits and no tests. As in R, an earlier `level` is not kept."""
        return self.summary((True, False), level, **options)

    def test(self, null: Any = None, *, joint: bool = False, **options: Any) -> MeansTable:
        """The summary with tests and no limits; or, if `joint`, one F test for each group."""
        if not joint:
            return self.summary((False, True), null=null, **options)
        source = self._combinations
        by = self._by(options.pop("by", ...))
        if options:
            raise LmfitError(f"`{next(iter(options))}` has no meaning for a joint test")
        groups = source.groups(by)
        offset = source.offset - self._inference.with_arguments(null=null).nulls(source)
        tests = [
            joint_test(source.estimates, source.rows[places], offset[places]) for places in groups
        ]
        examples = np.array([places[0] for places in groups])
        labels = {name: label_column(take(source.labels[name], examples)) for name in by}
        return joint_table(labels, tests)

    def contrast(
        self,
        method: Any = "eff",
        interaction: Any = False,
        by: Any = ...,
        *,
        simple: str | Sequence[str] | None = None,
        name: str = "contrast",
        ratios: bool = True,
        ref: Any = None,
        reverse: bool = False,
        include: Any = None,
        exclude: Any = None,
        max_degree: int | None = None,
        **options: Any,
    ) -> "Means":
        """Contrasts within each group; see the function `contrast`."""
        source = self._combinations
        groups = self._by(by)
        if simple is not None:
            compared = source.variables(simple, "simple")
            groups = tuple(name for name in source.labels if name not in compared)
        is_interaction = interaction is not False and interaction is not None
        if is_interaction and interaction is not True:
            method = interaction
        methods = list(method) if is_interaction and isinstance(method, list | tuple) else [method]
        shaping = ContrastOptions(ref, reverse, include, exclude, max_degree)
        contrasts = make_contrasts(source, methods, is_interaction, groups, shaping, ratios, name)
        usual_adjustment = "none"
        if isinstance(method, str) and not is_interaction:
            usual_adjustment = METHODS[method_named(method)].adjust
        inference = Inference(
            limits=False,
            tests=True,
            level=self._inference.level,
            adjust=usual_adjustment,
            by=groups,
            response=self._inference.response,
        )
        return Means(contrasts, inference.with_arguments(**options))

    def pairs(self, reverse: bool = False, **options: Any) -> "Means":
        """Every difference within each group, with Tukey's adjustment unless `adjust` is given."""
        return self.contrast("revpairwise" if reverse else "pairwise", **options)

    def regrid(self) -> "Means":
        """The same means, with the response's scale as the one on which they are compared."""
        return Means(self._combinations.back_transformed(), self._inference)

    def to_frame(self) -> pd.DataFrame:
        """The table as a plain DataFrame: R's `as.data.frame`."""
        return frame_of_columns(summarise_means(self._combinations, self._inference)[0])

    @overload
    def __getitem__(self, column: Literal["emmeans", "emtrends", "contrasts"]) -> "Means": ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self, column: str) -> pd.Series: ...
    def __getitem__(self, column: str) -> Any:
        frame = self.to_frame()
        if not isinstance(column, str) or column not in frame:
            raise KeyError(
                f"no column {column!r}; there are {listed(frame, most=12)}. "
                "For rows, use `.to_frame()`, or `at=` in `emmeans`"
            )
        return frame[column]

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise ModelError(
            'marginal means are not an array: take `.to_frame()`, or one column, as `["SE"]`. '
            'To back-transform them use `type="response"`, and to adjust all groups as one family, '
            "`summary(by=None, adjust=...)`"
        )

    def predict(self, type: str | None = None) -> Vector:
        """The estimates alone."""
        columns, layout = summarise_means(
            self._combinations, self._inference.with_arguments(infer=False, type=type)
        )
        return vector(columns[layout.estimate], range(len(self._combinations.rows)), named=False)

    def vcov(self) -> Table:
        """The covariance of the estimates, on the linear scale."""
        source = self._combinations
        covariance = source.covariance(np.arange(len(source.rows)))
        missing = source.pointwise.values * 0  # NA where there is no estimate, and otherwise 0.
        names = [" ".join(labels) for labels in zip(*map(strings, source.labels.values()))]
        return square(names, covariance + missing + missing[:, None])

    def tidy(
        self, conf_int: bool = False, conf_level: float = 0.95, **options: Any
    ) -> pd.DataFrame:
        """A row for each estimate, with its test, under the names of the broom package."""
        options = {"infer": (conf_int, True), "level": conf_level, **options}
        return self.summary(**options).tidy()

    def plot(self, *, ax: Any = None, **options: Any) -> Any:
        """The estimates with their limits, a panel for each group. Options are `confint`'s."""
        of_summary = {x: options.pop(x) for x in ("level", "adjust", "type", "by") if x in options}
        parameters = GraphicalParameters("plot", options, panel_setup.ADJUSTABLE)
        return plot_means(self.summary((True, False), **of_summary), ax, parameters)


class MeansList(Printed):
    """Means with their contrasts, as `result.emmeans` and `result.contrasts`; or their tables."""

    def __init__(self, parts: Mapping[str, Any]) -> None:
        self._parts = dict(parts)

    def _listing(self, style: Style) -> Listing:
        return list_listing({name: part._listing(style) for name, part in self._parts.items()})

    def _for_export(self, style: Style) -> Listing:
        parts = self._parts.items()
        return list_listing({_PART_TITLES.get(name, name): x._listing(style) for name, x in parts})

    def __getitem__(self, name: str) -> Any:
        refuse_positions([name], list(self._parts), "part")
        return self._parts[name]

    def __getattr__(self, name: str) -> Any:
        parts = vars(self).get("_parts", {})
        matches = [part for key, part in parts.items() if key.startswith(name)]
        if len(matches) != 1:
            raise AttributeError(
                f"no part `{name}`{suggestion(name, parts) or f'; see {listed(parts)}'}"
            )
        return matches[0]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._parts.values())

    def _means(self) -> dict[str, Means]:
        if not all(isinstance(part, Means) for part in self):
            raise ModelError("these are finished tables; use the result of `emmeans` itself")
        return self._parts

    def _first(self) -> Means:
        return next(iter(self._means().values()))

    def summary(self, *args: Any, **options: Any) -> "MeansList":
        """The summary of each part."""
        return MeansList(
            {name: part.summary(*args, **options) for name, part in self._means().items()}
        )

    def confint(self, **options: Any) -> "MeansList":
        """The limits of each part."""
        return MeansList({name: part.confint(**options) for name, part in self._means().items()})

    def test(self, *args: Any, **options: Any) -> "MeansList":
        """The tests of each part."""
        return MeansList(
            {name: part.test(*args, **options) for name, part in self._means().items()}
        )

    def contrast(self, *args: Any, **options: Any) -> Means:
        """Contrasts of the means."""
        return self._first().contrast(*args, **options)

    def pairs(self, *args: Any, **options: Any) -> Means:
        """Differences of the means."""
        return self._first().pairs(*args, **options)

    def plot(self, **options: Any) -> Any:
        """The plot of the means."""
        return self._first().plot(**options)

    def tidy(self, *args: Any, **options: Any) -> pd.DataFrame:
        """Refused, since the parts have different columns."""
        raise ModelError(f"`tidy` takes one part at a time: {listed(self._parts)}")
