"""The objects that users hold: fits, summaries, and pandas objects that print as R does."""
