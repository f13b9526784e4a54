# A call that draws or prints must be made just once, even if its value is NULL or is not needed.
above_one <- function(i) if (i > 1) i; found <- c(); for (i in 1:3) found <- c(found, above_one(i))
noisy <- function(x) { cat("called\n"); x }; rev(noisy(1:3)); toupper(noisy(c("a", "b")))
found
levels(noisy(1))
with(noisy(cars), 1)
startsWith(c("a", "b"), noisy("a"))
noisy(list(a = 1, b = 2))[c("a", "b")]
sapply(1:2, `+`, noisy(1))
cbind(print(diag(2)), 1)
replicate(2, list(1))
substr(c("abc", "def"), 1, sample(3, 1))
set.seed(2)
cars[sample(50, 2), sample(2, 1)]
