"""What clustered standard errors can support: their degrees of freedom, and which intervals."""

from dataclasses import dataclass

import numpy as np

from lmfit_r.base.arrays import Array
from lmfit_r.core.abilities import HasSandwich
from lmfit_r.verbs.robust.clustered import Groupings

_FEW_CLUSTERS = 30
_LEAST_VISIBLE_SHARE = 0.25  # Below it, a clustered standard error is under half of the truth.
_MOST_OPERATIONS = 1e9  # For the check of one interval.


@dataclass(frozen=True, eq=False)
class Clusters:
    """A fit, and the groupings that its standard errors are clustered by."""

    model: HasSandwich
    groupings: Groupings

    @property
    def df(self) -> int:
        """The degrees of freedom of the intervals: one less than the fewest clusters."""
        return min(self.groupings.counts) - 1

    def _visible_share(self, row: Array, codes: Array) -> float:
        """The share of an estimate's variance that the clustered formula finds, on average.

        An estimate is a weighted sum `a'y`. With independent errors its variance is `a'a`, but the
        sandwich's expectation lacks `a'Ha` within each cluster, where H is the hat matrix. That is
        the whole of it when the model fits each cluster's mean and the estimate compares those.
        """
        solution, matrix = self.model.solution, self.model.kept_matrix
        cluster_count = codes.max() + 1
        orthonormal_row = row[solution.kept] @ solution.inverse
        influence = matrix.times(solution.inverse @ orthonormal_row)
        if self.model.working_weights is not None:
            influence = influence * self.model.working_weights
        absorbed = matrix.group_sums(codes, cluster_count, influence) @ solution.inverse
        share = 1 - np.sum(absorbed**2) / np.sum(orthonormal_row**2)
        return float(share * cluster_count / (cluster_count - 1))

    def support_interval(self, row: Array) -> bool:
        """Whether enough clusters bear on a combination of the estimates to show its variance."""
        if not row.any():
            return True
        for codes in self.groupings.codes:
            is_affordable = (codes.max() + 1.0) * self.model.rank**2 <= _MOST_OPERATIONS
            if is_affordable and self._visible_share(row, codes) < _LEAST_VISIBLE_SHARE:
                return False
        return True

    def sentence(self) -> str:
        """How the intervals were found, with a warning if the clusters are few."""
        named_counts = zip(self.groupings.names, self.groupings.counts)
        groupings = " and ".join(f"{name} ({count:,} clusters)" for name, count in named_counts)
        degrees = "1 degree" if self.df == 1 else f"{self.df:,} degrees"
        text = (
            f"The intervals use standard errors clustered by {groupings}, "
            f"and t with {degrees} of freedom."
        )
        if min(self.groupings.counts) < _FEW_CLUSTERS:
            text += " With so few clusters, they may still be too narrow."
        return text
