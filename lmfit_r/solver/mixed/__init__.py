"""The arithmetic of mixed models, after Bates, Mächler, Bolker and Walker (2015).

The model is `y = X beta + Z b + e`. Relative to the residual variance, the random effects `b` have
the covariance `Sigma = Lambda Lambda'`, and so `y` has `V = I + Z Sigma Z'`. The free elements of
the triangle `Lambda` are the parameters `theta`.

The grouping factor with the most random effects is called the first. Its part of every matrix is
block-diagonal, with a small block for each level. The other factors are together called the rest.

Arrays have their long axis last, where numpy is quickest: a column of the model is a row here, and
a stack of blocks has the shape (rows, columns, levels).
"""
