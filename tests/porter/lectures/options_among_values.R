# An option that stands among a function's values must never be taken for one more value.
range(c(1, Inf, 3), finite = TRUE)
c(a = 1, b = 2, use.names = FALSE)
apply(diag(2), 1, range, simplify = FALSE)
expand.grid(a = 1:2, KEEP.OUT.ATTRS = FALSE)
transform(cars[1:2, ], z = 1, stringsAsFactors = FALSE)
