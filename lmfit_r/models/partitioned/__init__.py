"""`lm`, `aov` and `glm` on a Dask DataFrame."""
