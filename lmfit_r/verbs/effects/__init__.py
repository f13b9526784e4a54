"""Predictions, comparisons and slopes that are averaged over rows, as in marginaleffects."""
