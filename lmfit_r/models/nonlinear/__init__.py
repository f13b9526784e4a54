"""Nonlinear least squares: `nls`."""
