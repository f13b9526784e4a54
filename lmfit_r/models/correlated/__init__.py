"""Linear models whose errors are correlated or unequally variable: `gls`."""
