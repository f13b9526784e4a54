"""Model frames of Dask DataFrames: learnt from all rows first, then built a partition at a time."""
