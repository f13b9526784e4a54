"""Models of an outcome with several categories: `polr` and `multinom`."""
