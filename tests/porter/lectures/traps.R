library(MASS)
stepAIC(lm(mpg ~ wt + hp + qsec + drat, mtcars)); s <- stepAIC(glm(am ~ wt + hp + drat, binomial, mtcars))
confint(lm(mpg ~ wt + hp, mtcars), 2:3)
k <- 2; f <- function(form) { k <- 3; coef(lm(form, mtcars)) }; f(mpg ~ I(wt^k))
mk <- function(k) function(d) coef(lm(mpg ~ I(wt^k), d)); g <- mk(3); g(mtcars)
d <- cars; h <- function() { d$dist <- d$dist * 2; mean(d$dist) }; h(); mean(d$dist); h()
tot <- 0; add <- function(v) { tot <<- tot + v; invisible(tot) }; add(2); add(3); tot; (add(1))
x <- 1:3; bump <- function(i) x[i] <<- 10L; bump(2); x
len <- 3; lambda <- 0.5; y <- c(1, 3, 2, 5); sum <- sum(y); sum; max <- max(y); max(len, max); lm(y ~ I(len * 1:4) + offset(rep(lambda, 4)))
a.b <- 1; a_b <- 2; a.b + 10 * a_b
data <- cars; df <- 3; sd <- sd(data$dist); sd; sd(data$speed); head(women, 2); pt(1, df); df(1, 2, 3)
for (i in 1:0) print(i)
n <- 0; for (i in 1:n) cat(i, "\n"); for (i in seq_len(0)) print("no")
sq <- function(v) sum((v - mean(v))^2) / length(v); sq(1:5); sq(cars$dist); sq(airquality$Ozone); sq(3); sq(resid(lm(dist ~ speed, cars)))
first <- function(v) v[1] + v[length(v)]; first(c(4, 5)); first(mtcars$mpg); first(7)
big <- function(v) mean(v > 30); big(cars$dist); big(airquality$Ozone)
2^31; 100000 * 100000; x <- 1:20; prod(x); sum(x^10); 5 %/% 0; -7 %% 2; (-8)^(1/3); 10^-2; 1e-3; 1e6; 123456789 * 1000
TRUE + TRUE; sum(c(TRUE, FALSE) + c(TRUE, TRUE)); -TRUE; !c(1, 0); xor(TRUE, FALSE); c(TRUE, FALSE) * 3
round(2.5); round(0.125, 2); round(1234.567, -2); round(c(a = 1.25, b = 2.35), 1); signif(123456, 2); as.integer(-2.7); 7.9 %/% 2
s <- c("b", "A", "c"); sort(s); s[2] <- "longer"; s; rev(s); s == "b"; paste(s, collapse = "+"); nchar(s); which(s == "c"); substr("regression", 3, 5); gsub("e", "E", s); strsplit("a b c", " ")[[1]]
f <- factor(c(10, 2, 10, 3)); f == 10; levels(f); as.numeric(as.character(f)); f[2]; f[f != 2]; names(table(f))[1]; c(5, 6, 7)[f]; ifelse(f == 10, "t", "o"); f[1] <- 3; f; droplevels(f[-3]); is.factor(f)
t2 <- table(mtcars$cyl, mtcars$am); t2[1, ]; t2[, 2]; t2[2, 2]; t2["4", "1"]; apply(t2, 1, sum); t2 / rowSums(t2); t(t2); sum(t2); dim(t2); addmargins(t2); as.data.frame(t2); t2[1:2, ]; max(t2); rownames(t2)
t1 <- table(mtcars$cyl); t1 / sum(t1); t1[t1 > 10]; sort(t1); rev(t1); as.vector(t1); cumsum(t1); names(which.max(t1)); length(t1); t1[[2]]; data.frame(t1); as.numeric(t1)
m <- tapply(mtcars$mpg, mtcars$cyl, mean); m[2]; m["6"]; m - mean(m); diff(m); mtcars$mpg[1:3] - m[as.character(mtcars$cyl[1:3])]; round(m, 1); outer(m, m, "-")
e <- mtcars[mtcars$cyl == 4, ]; e$mpg - mtcars$mpg[1:11]; e$mpg[2]; e$new <- e$mpg / e$wt; head(e$new * 2 + e$hp, 3); e[order(e$mpg)[1:2], 1:3]; e[2, "mpg"]; e["Fiat 128", ]; which(e$mpg > 30); rownames(e)[which.max(e$mpg)]; colMeans(e[, 1:2]); e[-(1:9), c(1, 3)]
fit <- lm(mpg ~ wt, e); head(e$mpg - fitted(fit), 2); head(cbind(e$mpg, fitted(fit)), 2); head(data.frame(y = e$mpg, r = resid(fit)), 2); sort(resid(fit))[1:2]; resid(fit)[c(1, 2)]; head(resid(fit) > 0); unname(coef(fit)[1]); coef(fit)[["wt"]]; coef(fit) %*% c(1, 3); sum(coef(fit) * c(1, 3)); vcov(fit)[2, 2]; sqrt(diag(vcov(fit))); coef(fit) / sqrt(diag(vcov(fit)))
cars[cars$speed == 7, ]; cars[c(5, 2), ]$dist; tail(cars$dist, 3); cars$dist[cars$speed > 23]; w <- cars[10:12, ]; fitted(lm(w$dist ~ w$speed)); u <- w$dist; v <- w$speed; fitted(lm(u ~ v)); rownames(w) <- NULL; w
q <- quantile(cars$dist, c(.25, .75)); q[2] - q[1]; q[1] - 1.5 * IQR(cars$dist); c(lo = q[1], hi = q[2]); iqr <- q[2] - q[1]; iqr; cars$dist[cars$dist > q[2] + 1.5 * iqr]; quantile(cars$dist, .9) * 2
set.seed(3); sims <- replicate(3, coef(lm(dist ~ speed, cars[sample(50, replace = TRUE), ]))); sims; apply(sims, 1, sd); t(sims); rowMeans(sims); sims[2, ]
sapply(1:3, function(i) c(i, i^2)); sapply(c(a = 1, b = 2), function(v) v * 2); sapply(c("x", "y"), toupper); sapply(cars, range); sapply(cars, quantile); mapply(function(a, b) a + b, 1:2, 3:4); do.call(rbind, lapply(1:2, function(i) data.frame(i, j = i * 2))); unlist(lapply(1:2, sqrt)); lapply(1:2, function(i) i)
rnorm(2) - rnorm(2); c(runif(1), rnorm(1), runif(1)); z <- numeric(3); z[sample(3, 1)] <- rnorm(1); z; rbinom(1, 10, runif(1)); matrix(rnorm(4), 2) %*% rnorm(2); ifelse(runif(3) < .5, rnorm(3), rexp(3)); ifelse(runif(3) < 2, rnorm(3), rexp(3)); runif(1)
lazy <- function(a, b) { r <- runif(1); r + a }; set.seed(1); lazy(runif(1) * 10); set.seed(2)
res <- data.frame(n = c(5, 10), m = NA); for (i in 1:nrow(res)) res$m[i] <- mean(1:res$n[i]); res; res[2, "lab"] <- "x"; res; res$n <- NULL; res
out <- matrix(0, 2, 2); for (i in 1:2) for (j in 1:2) out[i, j] <- i / j; out; dimnames(out) <- list(c("a", "b"), c("c", "d")); out["a", "d"] <- 9; out; out[, "c"]; out > 1; out[out > 1]; 1 / out; out %*% out; cbind(out, 3); diag(out)
g <- iris; g$Species <- as.character(g$Species); g$Species[g$Species == "setosa"] <- "s"; table(g$Species); names(g) <- tolower(names(g)); head(g, 2); g$big <- g$sepal.length > 5; with(g, table(species, big)); with(g, tapply(sepal.width, big, mean)); summary(g$big); g[g$big & g$species == "s", ][1:2, ]; mean(g$big[1:10]); colnames(g)[5] <- "sp"; names(g); cor(g[, 1:2]); with(g, t.test(sepal.length ~ big))$p.value; subset(g, sp == "s" & sepal.length > 5.6, select = c(sp, sepal.length)); head(transform(g, r = sepal.length / 2), 1); head(within(cars, { a <- speed * 2; b <- a + 1 }), 2)
p <- function(x) { if (x < 0) return("neg") else if (x == 0) { return("zero") }; "pos" }; p(-1); p(0); p(2); sapply(-1:1, p)
st <- function(x, ...) { list(m = mean(x, ...), n = length(x)) }; r <- st(airquality$Ozone, na.rm = TRUE); r$m; r; cat("n is", r$n, "\n", sep = " "); cat(1:3, "a", TRUE, 1/3, "\n"); cat(sprintf("%.2f\n", r$m))
l <- vector("list", 2); for (i in 1:2) l[[i]] <- lm(mpg ~ poly(wt, i), mtcars); sapply(l, function(f) summary(f)$r.squared); anova(l[[1]], l[[2]]); length(l); names(l) <- c("a", "b"); coef(l$b)
op <- options(digits = 3); pi; options(op); pi; warpbreaks$tension <- relevel(warpbreaks$tension, "H"); contrasts(warpbreaks$tension) <- contr.helmert(3); contrasts(warpbreaks$tension); coef(lm(breaks ~ tension, warpbreaks)); coef(lm(breaks ~ ., warpbreaks[-1, ])); summary(aov(breaks ~ wool * tension, warpbreaks))
x <- c(4, NA, 1); x[x > 2]; x[!is.na(x)]; sort(x); order(x); range(x, na.rm = TRUE); cumsum(x); which(x > 0); x %in% 1; paste(x); pmin(x, 2); sum(x > 2); any(x > 2); all(x > 0); table(x > 2); rev(x); summary(x); var(x, na.rm = TRUE); is.na(x[2]); max(x); x * 2 + c(a = 1, b = 2, c = 3)
