"""`lm`, `aov` and `glm` on a Dask DataFrame."""

from typing import Any

from lmfit_r.models.partitioned.generalized import PartitionedGlm
from lmfit_r.models.partitioned.linear import PartitionedAov, PartitionedLm

# For each kind of fit, the kind that takes its place.
PARTITIONED: dict[type, Any] = {
    kind.in_memory: kind for kind in (PartitionedLm, PartitionedAov, PartitionedGlm)
}
