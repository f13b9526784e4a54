a <- c(1, 2, 3); current <- function() a; kept <- current(); a[2] <- -1; kept
b <- c(1, 2); twice <- lapply(1:2, function(i) b); twice[[1]][1] <- 99; twice; b
pair <- list(b, b); pair[[1]][2] <- 0; pair
n <- 1; outer_f <- function() { n <- 2; f <- function() { g <- function() n <<- 10; g() }; f(); n }; outer_f(); n
draw <- function() runif(1); minus <- function(v) draw() - v; set.seed(1); minus(runif(1)); set.seed(1); minus(draw())
maybe <- function(v, use) if (use) v else 0; set.seed(1); maybe(runif(1), FALSE)
either <- function(v, up) if (up) v + 1 else v - 1; set.seed(1); either(runif(1), TRUE); either(draw(), FALSE)
late <- function(v = runif(1)) { w <- runif(1); w - v }; late(0.5); late(); set.seed(1)
framed <- function(e) { cat("start\n"); e; cat("end\n") }; framed(cat("middle\n"))
k <- 1; reset <- function(v) { k <<- 100; v }; reset(k)
power <- function(p) function(v) v^p; square <- power(2); square(3)
powers <- list(); for (e in 1:2) powers[[e]] <- power(e); powers[[1]](3)
sized <- function(v = length(b)) v; sized(); sized(NULL)
pick <- function(s) switch(s, "p", "q"); pick(2.7); named <- function(s) switch(s, a = 1, b = 2); named("b"); named(2)
