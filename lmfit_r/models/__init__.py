"""The kinds of fit."""

# Importing these registers them as the kinds that fit a Dask DataFrame.
from lmfit_r.models.partitioned import generalized, linear  # noqa: F401
