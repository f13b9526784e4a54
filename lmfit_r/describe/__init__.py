"""Data sets, and functions that build, summarise and show data."""
