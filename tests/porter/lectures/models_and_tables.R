library(MASS)
library(emmeans)
means <- emmeans(lm(breaks ~ wool + tension, warpbreaks), "tension")
pairs(means)
summary(means)
summary(means)$emmean
joint_tests(lm(breaks ~ wool * tension, warpbreaks))
emmip(lm(breaks ~ wool * tension, warpbreaks), wool ~ tension)
emmeans(lm(mpg ~ wt + vs + cyl, mtcars), "cyl", cov.keep = "cyl")
emmeans(lm(mpg ~ wt + vs + cyl, mtcars), "cyl", cov.keep = "3")
model <- mpg ~ wt+hp
fit <- lm(model, mtcars, qr = TRUE, singular.ok = TRUE)
attr(terms(fit), "term.labels")
printCoefmat(coef(summary(fit)), signif.stars = FALSE)
sandwich::sandwich(fit)
lmtest::coeftest(fit, vcov = sandwich::sandwich)
dropterm(fit)
addterm(fit, ~ . + qsec)
lm.influence(lm(Ozone ~ Wind, airquality[1:8, ], na.action = na.exclude))
influence(glm(carb ~ wt, poisson, mtcars[1:6, ]))
coef(glm(am ~ wt, binomial, mtcars, control = glm.control(maxit = 50)))
chosen <- stepAIC(polr(Sat ~ Infl + Cont, housing, weights = Freq))
contr.sdif(c("a", "b", "c"))
coef(lm(breaks ~ tension, warpbreaks, contrasts = list(tension = contr.sdif)))
kappa(model.matrix(fit), exact = TRUE)
mahalanobis(mtcars[1:4, 5:6], colMeans(mtcars[, 5:6]), cov(mtcars[, 5:6]))
mahalanobis(women, colMeans(women), cov(women))
slopes <- coef(fit)
rep(slopes, each = 2)
abbreviate(names(swiss), minlength = 6)
c(10, 20, 30)[unclass(warpbreaks$tension)][8:11]
by(warpbreaks[, 1:2], warpbreaks$wool, summary)
with(warpbreaks, by(breaks, tension, mean))
by(mtcars$mpg, mtcars[, c("cyl", "vs")], mean)
by(mtcars$mpg, list(cylinders = mtcars$cyl, engine = mtcars$vs), range)
by(mtcars, mtcars$am, function(part) coef(lm(mpg ~ wt, part)))
counts <- xtabs(Freq ~ Sat + Infl + Cont, housing)
dim(counts)
dimnames(counts)
counts[, , "High"]
counts[2, , ]
counts[1, , 2]
counts["Low", 2, 1]
apply(counts, c(1, 3), sum)
apply(counts, 2, sum)
apply(counts, 3, function(layer) layer[1, 1] / layer[2, 2])
trial <- array(c(4, 2, 3, 9, 5, 1, 2, 7), c(2, 2, 2),
  dimnames = list(drug = c("yes", "no"), cured = c("yes", "no"), ward = c("B", "A")))
trial
mantelhaen.test(trial)
small <- with(birthwt, {
  race <- factor(race, labels = c("white", "black", "other"))
  data.frame(low, race, early = ptl > 0)
})
head(small, 3)
local({
  low <- 3
  low^2
})
try(sqrt(4))
p.adjust.methods
