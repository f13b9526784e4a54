"""Fitting many times over: cross-validation, the bootstrap and simulation."""
