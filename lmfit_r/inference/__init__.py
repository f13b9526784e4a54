"""Fitted models, and the tests, intervals and diagnostics computed from them."""
