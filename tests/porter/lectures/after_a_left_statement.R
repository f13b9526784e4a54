# `identical` is always left, and so is whatever would follow from the code within it.
draw <- runif; identical(draw(1), 1); runif(2); set.seed(2)
identical(do.call("runif", list(1)), 1); runif(2); set.seed(2)
identical(do.call(paste0("r", "unif"), list(1)), 1); runif(2); set.seed(2)
laws <- list(flat = function() runif(1)); identical(laws$flat(), 1); runif(2); set.seed(2)
identical(rank(c(1, 1), ties.method = "random"), 1); runif(2); set.seed(2)
maker <- function() function() runif(1); made <- maker(); identical(made(), 1); runif(2); set.seed(2)
identical(mean(cars$dist), 1); runif(3)
counter <- function() { i <- 0; function() { i <<- i + 1; i } }; tick <- counter(); identical(tick(), 1); tick()
calls <- 0; up <- function() calls <<- calls + 1; also_up <- up; identical(also_up(), 1); calls
calls <- 0; identical(do.call("up", list()), 1); calls
