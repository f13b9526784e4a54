"""Arrays to a triangular factor, coefficients and rank, with IRLS on top."""
