# One Python function must serve all its calls, and what uses each result must suit its type.
v <- c(10, 20, 30, 40, 50)
running <- function(x) cumsum(x); running(v); totals <- running(cars$dist); totals[2]; totals[length(totals)]
square <- function(n) n * n; square(3000000000); k <- square(2); v[k]
fact <- function(n) if (n <= 1) 1 else n * fact(n - 1); fact(5); fact(25)
part <- function(x, i) x[i]; two <- part(cars$dist, 2:3); two[2]; part(v, 2:3)
average <- function(x, i) { some <- x[i]; mean(some) }; first <- average(cars$dist, 2:3); average(v, 2:3)
above <- function(x) sum(x > 1); place <- above(1:3); v[place]; above(c(1, NA)); v[above(1:4)]
product <- function(n) if (n <= 1) 1 else n * product(n - 1); j <- product(2); v[j]; product(25)
for (x in list(v, cars$dist)) sums <- cumsum(x); sums[2]
for (x in list(v, cars$dist)) { sums <- cumsum(x); print(sums[2]) }
small <- data.frame(a = 1:3, b = c(2, 4, 6), c = c(1, 1, 2))
columns <- function(keep) small[, keep]; columns(c(TRUE, FALSE, FALSE)); columns(c(TRUE, TRUE, FALSE))
share <- function(y) 6 %/% y; share(c(-1, 2, 3)); share(c(-1, 0, 3))
spectrum <- function(m) eigen(m)$values; spectrum(matrix(c(2, 1, 1, 3), 2)); spectrum(matrix(c(2, 1, 2, 3), 2))
upper <- function(m, d) m[upper.tri(m, diag = d)]; upper(diag(2), FALSE)
rows <- function(i) cars[i, ]; rows(c(2, 3, 5)); rows(c(2, 2, 5))
label <- function(x) { names(x) <- letters[seq_along(x)]; x }; label(2.5); label(c(1.5, 4))
among <- function(x) x %in% c("a", "c"); among(c(p = "a", q = "b")); among(c("b", "a"))
spelt <- function(x) as.character(x); spelt(1:3); spelt(airquality$Ozone[4:6])
original <- function(x) { changed <- x; changed[1] <- changed[2]; x }
original(c(1, 5, 2))
original(TRUE)
untouched <- function(x) { kept <- x; if (length(x) > 1) kept[1] <- 0; x }
untouched(c(1, 5, 2))
untouched(3)
single.first <- function(x) { kept <- x; if (length(x) > 1) kept[1] <- 0; x }
single.first(3)
single.first(c(1, 5, 2))
