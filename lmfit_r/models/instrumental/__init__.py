"""Regression with instrumental variables: `ivreg`."""
