# A formula's variable is paired with the data by position, whatever its names.
medians <- with(warpbreaks, tapply(breaks, tension, median))
spread <- with(warpbreaks, abs(breaks - medians[tension]))
anova(lm(spread ~ tension, warpbreaks))
pc <- prcomp(stackloss[, 1:3], scale = TRUE)
names(pc)
summary(lm(stackloss$stack.loss ~ pc$x[, 1:2]))$r.squared
fit.wt <- lm(mpg ~ wt, mtcars)
coef(lm(abs(resid(fit.wt)) ~ fitted(fit.wt)))[2]
attr(fit.wt$terms, "term.labels")
fit.wt$terms[[2]]
fit.wt$call[1]
library(boot)
coef(lm(logit(mpg / 100) ~ wt, mtcars))
library(leaps)
search <- regsubsets(mpg ~ ., data = mtcars[1:28, ])
names(summary(search))
library(MASS)
stepAIC(lm(mpg ~ wt + drat + qsec + gear, mtcars), trace = FALSE)$anova
stepAIC(lm(mpg ~ 1, mtcars), ~ wt + qsec, trace = FALSE)$anova
curve <- nls(rate ~ Vm * conc / (K + conc), Puromycin, list(Vm = 200, K = 0.05))
signif(coef(curve), 8)
library(splines)
dim(bs(cars$speed, knots = c(10, 20)))
ns(cars$speed, 3)[c(10, 50), ]
basis <- poly(cars$speed, 2)
basis[1:2, ]
coef(lm(cars$dist ~ basis))
basis
embed(c(1, 4, 9, 16), 2)
combn(4, 2)
combn(c("a", "b", "c"), 2)
m <- matrix(c(4, 1, 1, 3), 2)
backsolve(chol(m), c(1, 2))
forwardsolve(t(chol(m)), c(1, 2))
c(norm(m), norm(m, "F"), norm(m, "2"))
kronecker(diag(2), m)
scale(cbind(a = c(1, 2, 4, 7), b = c(3, 1, 2, 2)))[c(2, 4), ]
r <- cor(swiss)
which(abs(r) > 0.65 & upper.tri(r), arr.ind = TRUE)
which(m > 2, arr.ind = TRUE)
model.response(model.frame(fit.wt))[1:2]
svd(m)$d
for (i in 2:3) print(summary(lm(stackloss$stack.loss ~ stackloss[, i]))$sigma)
X <- as.matrix(stackloss[, 1:3])
for (j in 1:2) print(summary(lm(X[, j] ~ X[, -j]))$r.squared)
powers <- c(0.5, 2)
sapply(1:2, function(i) deviance(lm(dist ~ I(speed^powers[i]), cars)))
