"""Choosing terms: one at a time, stepwise, or by best subsets."""
