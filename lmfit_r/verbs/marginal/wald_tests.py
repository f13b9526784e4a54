"""Joint F tests of linear combinations, on the part of them that can be estimated."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.base.numbers import NA
from lmfit_r.core.estimates import Estimates, wald_statistic
from lmfit_r.probability.tails import f_tail
from lmfit_r.verbs.marginal.tables import Layout, MeansTable


@dataclass(frozen=True, eq=False)
class JointTest:
    """A Wald statistic, and the independent, estimable combinations that it tests."""

    rows: Array
    statistic: float
    df: int
    dependent: bool = False  # Whether some of the rows asked for repeated others.
    reduced: bool = False  # Whether some could not be estimated.
    error_df: float = NA


def _independent_mixtures(rows: Array) -> Array:
    """The weights of independent mixtures that span the rows, whatever the columns' units."""
    lengths = np.abs(rows).max(axis=0, initial=0)
    mixtures, sizes, _ = np.linalg.svd(rows / np.where(lengths, lengths, 1), full_matrices=False)
    return mixtures[:, sizes > 1e-8].T


def joint_test(estimates: Estimates, rows: Array, offset: Array | None = None) -> JointTest:
    """The test that every `rows @ coefficients + offset` is zero."""
    if offset is not None and np.isnan(offset).any():
        known = ~np.isnan(offset)
        return replace(joint_test(estimates, rows[known], offset[known]), reduced=True)
    mixtures = _independent_mixtures(rows)
    rank = len(mixtures)
    if estimates.null_space is not None and rank:
        mixtures = estimates.null_space.estimable_mixtures(mixtures @ rows) @ mixtures
    basis = mixtures @ rows
    tested = replace(estimates, null_space=None).combined(basis, [""] * len(basis))
    departures = tested.values if offset is None else tested.values + mixtures @ offset
    statistic = wald_statistic(departures, tested.covariance) if len(basis) else NA
    dependent = rank < len(rows) or not len(basis)
    if estimates.df_method is not None and len(basis):
        # emmeans takes the least degrees of freedom among rows that it has made orthogonal.
        rows = np.linalg.qr((basis if len(basis) < len(rows) else rows).T)[0].T
    df = estimates.df_of(rows).min(initial=np.inf)
    return JointTest(basis, statistic, len(basis), dependent, len(basis) < rank, df)


@np.errstate(all="ignore")
def joint_table(
    labels: Mapping[str, Array], tests: Sequence[JointTest], by: Sequence[str] = ()
) -> MeansTable:
    """A row for each test."""
    df1 = np.array([test.df for test in tests], float)
    df2 = np.array([test.error_df for test in tests], float)
    statistics = np.array([test.statistic for test in tests])
    ratios = statistics / df1
    columns = {**labels, "df1": df1, "df2": np.where(df1, df2, NA), "F.ratio": ratios}
    if np.isinf(df2).all() and df1.any():
        columns["Chisq"] = statistics
    columns["p.value"] = np.array(list(map(f_tail, ratios, df1, df2)))
    notes = []
    if any(test.dependent for test in tests):
        notes.append("d: df1 reduced due to linear dependence")
    if any(test.reduced for test in tests):
        notes.append("e: df1 reduced due to non-estimability")
    if notes:
        columns["note"] = np.array([_note_marks(test) for test in tests], object)
    return MeansTable.of(columns, Layout(by=by, notes=notes))


def _note_marks(test: JointTest) -> str:
    """The letters that refer a row to the notes, each in its own place."""
    dependent = "d" if test.dependent else " "
    reduced = "e" if test.reduced else " "
    return f" {dependent} {reduced}"
