"""The groups of a formula such as `y ~ x | g`, and the rows in each."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError, FormulaError, warn
from lmfit_r.design.frame import Frame, Rows
from lmfit_r.language.evaluate import evaluate
from lmfit_r.language.parse import formula_text, parse_formula
from lmfit_r.language.scope import Scope
from lmfit_r.language.tree import Node
from lmfit_r.values.crossing import cross_occurring
from lmfit_r.values.frames import as_frame
from lmfit_r.values.vectors import Factor, as_factor


def split_formula(given: object) -> tuple[Node, Node, list[Node]]:
    """The formula as written, the model within it, and the nested variables that make groups."""
    written = parse_formula(formula_text(given))
    right = written.args[-1]
    if right.kind != "chain" or right.tags != ("|",):
        raise FormulaError("write the groups after one bar, as in `y ~ x | g`")
    model, by = right.args
    nested = by.kind == "chain" and set(by.tags) == {"/"}
    if by.kind == "chain" and {"+", "*", ":"} & set(by.tags):
        raise FormulaError("for groups by several variables, write `y ~ x | a/b`")
    formula = replace(written, args=(*written.args[:-1], model))
    return written, formula, list(by.args) if nested else [by]


def group_labels(by: list[Node], scope: Scope) -> Factor:
    """Each row's group. Nested groups are named as `outer/inner`."""
    return cross_occurring([as_factor(evaluate(node, scope)) for node in by], "/", sort=False)


def _complete_in_every_column(scope: Scope, chosen: Array, usable: Array) -> Array:
    """A mask of the chosen rows that nlme keeps, with a warning if it drops `usable` ones.

    It drops a row that is missing in any column, even one that the model doesn't use.
    """
    complete = as_frame(scope.data).notna().all(axis=1).to_numpy()[chosen]
    needless = np.count_nonzero(usable & ~complete)
    if needless:
        warn(
            f"as in nlme, {needless:,} rows were dropped for missing values in columns that the "
            "model doesn't use; pass only the model's columns to keep them"
        )
    return np.asarray(complete)


def _rows_to_group(rows: Rows, labels: Factor, scope: Scope, omit: bool, shared: bool) -> Array:
    """The positions in the data of the rows that go into groups. See `Groups.of`."""
    if rows.complete is None:
        complete = np.ones(len(rows.chosen), bool)
    else:
        complete = np.zeros(len(rows.chosen), bool)
        complete[rows.complete] = True
    in_data = rows.chosen >= 0
    chosen = rows.chosen[in_data]
    has_group = labels.codes[chosen] >= 0
    usable = complete[in_data] & has_group
    if omit:
        wanted = usable if shared else has_group
        chosen = chosen[_complete_in_every_column(scope, chosen, usable) & wanted]
    elif not usable.all():
        where = Rows(rows.source, chosen).name(~usable)
        raise DataError(f'values are missing in {where}; pass `na_action="na.omit"`')
    if not len(chosen):
        raise DataError("no rows are complete in every column of the data")
    return chosen


@dataclass(frozen=True, eq=False)
class Groups:
    """Rows sorted into groups."""

    names: list[str]
    sizes: Array
    order: Array  # The rows' positions in the data, group by group.
    frame_rows: Rows

    @classmethod
    def of(cls, by: list[Node], scope: Scope, frame: Frame, omit: bool, shared: bool) -> "Groups":
        """A frame's rows, sorted into the groups that the variables `by` make.

        With `omit`, rows with missing values are dropped rather than refused. `shared` says that
        the groups use the frame's columns. Otherwise each evaluates the formula anew, and so gets
        the rows that were incomplete in the frame too.
        """
        rows, labels = frame.rows, group_labels(by, scope)
        if len(labels.codes) != len(rows.source):
            raise DataError(
                f"there are {len(labels.codes):,} group labels for {len(rows.source):,} rows"
            )
        chosen = _rows_to_group(rows, labels, scope, omit, shared)
        codes = labels.codes[chosen]
        levels = labels.levels
        if len(by) > 1:  # As in nlme, nested groups are in the order in which they appear.
            codes, seen = pd.factorize(codes)
            levels = [levels[code] for code in seen]
        sizes = np.bincount(codes)
        names = [levels[code] for code in np.flatnonzero(sizes).tolist()]
        return cls(names, sizes[sizes > 0], chosen[np.argsort(codes, kind="stable")], rows)

    @cached_property
    def _ends(self) -> Array:
        return self.sizes.cumsum()

    def rows(self, group: int) -> Array:
        """One group's positions in the data."""
        return self.order[self._ends[group] - self.sizes[group] : self._ends[group]]

    @cached_property
    def in_frame(self) -> Array:
        """`order`, as positions in the frame."""
        positions = self.frame_rows.positions
        if positions is None:
            return self.order
        places = np.empty(len(self.frame_rows.source), int)
        places[positions] = np.arange(len(positions))
        return places[self.order]

    def have_all(self, codes: Array, count: int) -> Array:
        """Which groups have each of `count` levels. `codes` is in the groups' order."""
        seen = np.zeros((len(self.sizes), count), bool)
        seen[np.repeat(np.arange(len(self.sizes)), self.sizes), codes] = True
        return np.asarray(seen.all(axis=1))
