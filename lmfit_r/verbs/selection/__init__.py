"""Choosing terms: one at a time, or stepwise."""
