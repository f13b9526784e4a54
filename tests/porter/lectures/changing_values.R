s <- 0; for (j in 1:3) for (i in (j + 1):3) s <- s + i; s
up <- function(from) sum(from:5); up(2); up(3); up(7)
half <- function(i, n) { t <- 0; for (k in i:(n / 2)) t <- t + k; t }; half(2, 7); half(4, 5)
above <- function(d) sum(d > 1); above(data.frame(a = c(1, 2))); above(data.frame(a = c(1, NA)))
each <- function(l) sapply(l, function(v) v * 2); each(list(1:2, 3:5)); each(list(1:2, 3:4))
for (v in list(1:2, 3:4)) print(v * 2)
tall <- c(1, 2, 3) > 1; c(10, 20)[tall + 1]; c("short", "tall")[tall[1] + 1]; c(10, 20)[1 + tall]
g <- c(1, 1); for (i in 3:100) g[i] <- g[i - 1] + g[i - 2]; g[100]
m <- matrix(c(2, 1, 1, 3), 2); q <- m; for (i in 1:50) q <- q %*% m; q
v <- c(3000000001, 4000000000); v %*% v; outer(v, v); outer(tall, tall)
big <- rep(4000000000000000, 3000); sum(big); cumsum(big)[3000]
choose(5, 2.4); choose(-1, 2); round(123.456, 1.6); all(NA, na.rm = TRUE)
fits <- list(); for (power in 1:2) fits[[power]] <- lm(dist ~ I(speed^power), cars)
predict(fits[[2]], data.frame(speed = 10)); predict(fits[[1]], data.frame(speed = 10))
