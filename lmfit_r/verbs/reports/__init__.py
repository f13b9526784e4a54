"""Tables of coefficients for a paper."""
