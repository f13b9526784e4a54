library(lmtest)
library(car)
fit <- lm(mpg ~ wt + hp, data = mtcars)
gqtest(fit, order.by = ~wt, data = mtcars, fraction = 5, alternative = "two.sided")
gqtest(fit, point = 12, fraction = 0.2, alternative = "less")
gqtest(mpg ~ wt, point = 0.37, fraction = 0.2, order.by = mtcars$hp, data = mtcars)
ncvTest(fit, ~ wt + qsec, data = mtcars)
logLik(fit, REML = TRUE)
weighted <- lm(mpg ~ wt + hp + I(2 * wt), data = mtcars, weights = carb - 1)
logLik(weighted, REML = TRUE)
BIC(logLik(weighted, REML = TRUE))
c(coef(fit)[1], coef(fit)[2])
c(coef(fit)["wt"] * 2, 3)
manual <- glm(am ~ wt, family = binomial("cloglog"), data = mtcars)
family(manual)
family(manual)$link
manual$family$family
inverse <- family(manual)$linkinv
link <- predict(manual, data.frame(wt = c(2.5, 3, 4)), se.fit = TRUE)
inverse(link$fit - 2 * link$se.fit)
inverse(link$fit[2])
inverse(0.5)
binomial()$linkfun(c(0.1, 0.5, 1))
head(manual$family$linkinv(mtcars$wt - 3))
poisson()$linkinv(coef(manual))
few <- head(mtcars[1:3])
few["litres"] <- few["disp"] / 61
few[, "cyl"] <- tail(mtcars["gear"])
few
