"""`explain`: a fit in plain sentences."""
