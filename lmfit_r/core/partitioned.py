"""Having rows in Dask's partitions: the ability of a fit that never holds them."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
import pandas as pd

from lmfit_r.base.arrays import Array
from lmfit_r.base.errors import DataError
from lmfit_r.core.abilities import HasDesign, HasIndependentRows, HasSubmodels
from lmfit_r.design.columns import Design
from lmfit_r.design.frame import OFFSET, Frame
from lmfit_r.design.partitions.deferred_matrix import DeferredMatrix
from lmfit_r.design.partitions.first_pass import Job
from lmfit_r.design.partitions.frame import PartitionedFrame, partitioned_frame
from lmfit_r.design.request import Request, check_contrasts
from lmfit_r.design.response import response_of
from lmfit_r.language.scope import Scope
from lmfit_r.values.dask_rows import UNREAD, PartitionedTable, needs_rows

T = TypeVar("T")
# From a partition's frame to the fit as it is on those rows. It is small, and is sent to workers.
Viewer = Callable[[Frame], Any]

# For each kind of fit that works on a Dask DataFrame, the kind that takes its place there.
_PARTITIONED_KINDS: dict[type, Any] = {}


def partitioned_kind(kind: type) -> Any:
    """The kind of fit that takes another's place on a Dask DataFrame, or else a refusal."""
    if kind not in _PARTITIONED_KINDS:
        needs_rows()
    return _PARTITIONED_KINDS[kind]


def add_results(parts: list[Any]) -> Any:
    """Merge results by adding them."""
    return np.sum(parts, axis=0)


def fit_of_partition(
    kind: type[HasDesign], request: Request, frame: Frame, design: Design, **known: Any
) -> Any:
    """An ordinary fit that holds one partition's rows. Nothing is fitted.

    `known` has the attributes that were estimated from all the partitions.
    """
    fit = kind.__new__(kind)
    HasDesign.__init__(fit, request, frame, design)
    vars(fit).update(known)
    return fit


class InPartitions(HasIndependentRows, HasSubmodels):
    """All that has a value for each row refuses to be read, so any verb is right or is refused.

    A verb that can work a partition at a time uses `reduced`, `lazily` or `sampled`. Each hands it
    an ordinary fit that has some of the rows, and the estimates and counts of all.
    """

    in_memory: ClassVar[Any]  # The same kind of fit, for other data.
    frame: PartitionedFrame
    response = mu = eta = UNREAD

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "in_memory" in vars(cls):
            _PARTITIONED_KINDS[cls.in_memory] = cls

    def _hold(self, request: Request, frame: Frame, design: Design) -> None:
        """Set what `HasDesign` would, without reading a row."""
        assert isinstance(frame, PartitionedFrame)
        self.request = request
        self.frame = frame
        self.design = design
        self.matrix = DeferredMatrix.of(design)
        self.n = frame.tally.weighted
        self.case_weights = self.working_weights = frame.weights
        has_offset = design.terms.offsets or OFFSET in frame.schema.values
        self.total_offset = UNREAD if has_offset else None

    @classmethod
    @abstractmethod
    def _job(cls, request: Request) -> Job:
        """What the fit does in the pass that counts the rows."""

    @classmethod
    def from_request(cls, request: Request, scope: Scope, strict: bool = True) -> Self:
        if not isinstance(request.data, PartitionedTable):
            return cls.in_memory.from_request(request, scope, strict)
        if request.terms.response is None:
            response_of(request, UNREAD)  # For its refusal.
        source = request.data.source
        # A table with no rows, so that a misspelt name gets its usual suggestion.
        memory = replace(scope.memory, time_unit=None, states={})
        scope = Scope(source._meta, scope.outside, scope.env, memory)
        frame, design, first = partitioned_frame(
            source, request.terms, request.extras, scope, cls._job(request)
        )
        assert design is not None
        if strict:
            check_contrasts(request, design)
        return cls(request, frame, design, first)  # type: ignore[call-arg]

    @property
    @abstractmethod
    def viewer(self) -> Viewer:
        """The function that makes the ordinary fit of one partition from its frame."""

    def reduced(self, task: Callable[[Any], T], merge: Callable[[list[T]], T], title: str) -> T:
        """One pass, in which `task` gets the fit of each partition that has rows in use."""
        viewer = self.viewer
        return self.frame.partitions.map_reduce(lambda frame: task(viewer(frame)), merge, title)

    def lazily(self, task: Callable[[Any], Any], like: pd.Series | pd.DataFrame) -> Any:
        """A Dask Series or DataFrame of what `task` gives for the fit of each partition."""
        viewer = self.viewer
        return self.frame.partitions.map_lazily(lambda frame: plain(task(viewer(frame))), like)

    def sampled(self) -> Any:
        """The fit of a random sample of the rows, or of all if they are few."""
        return self.viewer(self.frame.partitions.sample_frame())

    def for_plotting(self) -> tuple[Self, str]:
        sample, count = self.sampled(), self.frame.count
        if sample.frame.count == count:
            return sample, ""
        return sample, f"A random sample of {sample.frame.count:,} of the {count:,} rows"

    def residuals_of(self, kind: str) -> Array:
        return UNREAD

    @cached_property
    def pearson_squares(self) -> float:
        return float(self.reduced(lambda fit: fit.pearson_squares, add_results, "Summing"))

    @property
    def residuals(self) -> Any:
        return self.lazily(lambda fit: fit.residuals, NUMBERS)

    @property
    def fitted_values(self) -> Any:
        return self.lazily(lambda fit: fit.fitted_values, NUMBERS)

    @property
    def data(self) -> Any:
        if self.request.data is None:
            raise DataError("a fit on a Dask DataFrame leaves its data behind when it is pickled")
        return self.request.data.source


# What Dask is told that a lazy result of one number for each row will look like.
NUMBERS = pd.Series(dtype=float)


def plain(result: pd.Series | pd.DataFrame) -> pd.Series | pd.DataFrame:
    """A result without R's way of printing, as Dask's partitions must be."""
    if result.ndim == 1:
        return pd.Series(result.to_numpy(), result.index)
    return pd.DataFrame(result.to_numpy(), result.index, list(result.columns))
