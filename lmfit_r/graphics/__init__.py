"""Plots that need no model, on matplotlib, which is imported only when one is drawn."""
