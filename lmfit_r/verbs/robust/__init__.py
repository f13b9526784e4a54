"""Covariances of the estimates that hold under heteroskedasticity or clustering."""
