"""Local regression: `loess`."""
