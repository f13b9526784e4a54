"""What `influence_measures` returns."""

from functools import partial

import numpy as np
import pandas as pd

from lmfit_r.base.labelled import Labelled
from lmfit_r.inference.influence import notable
from lmfit_r.inference.model import Model
from lmfit_r.listings.layout import Listing
from lmfit_r.listings.vectors import Style
from lmfit_r.render.influence import measures_listing, notable_listing
from lmfit_r.results.pandas_types import Table, table
from lmfit_r.results.printable import Fields, Printed


class InfluenceMeasures(Printed, Fields):
    """The usual measures of each row's influence, and which of them are notable."""

    _fields = ("infmat", "is_inf")

    def __init__(self, model: Model, measures: Labelled) -> None:
        self._model, self._measures = model, measures
        self._notable = notable(measures.values)

    def _listing(self, style: Style) -> Listing:
        return measures_listing(self._model, self._measures, self._notable, style)

    @property
    def infmat(self) -> Table:
        """The measures."""
        return table(self._measures)

    @property
    def is_inf(self) -> pd.DataFrame:
        """Whether each measure is notable."""
        measures = self._measures
        return pd.DataFrame(self._notable, index=measures.rows, columns=measures.columns, copy=True)

    def summary(self) -> Table:
        """The rows with any notable measure."""
        measures, chosen = self._measures, self._notable.any(axis=1)
        rows = pd.Index(measures.rows)[np.flatnonzero(chosen)]
        printer = partial(notable_listing, model=self._model, notable=self._notable[chosen])
        return table(Labelled(rows, measures.columns, measures.values[chosen]), printer)
