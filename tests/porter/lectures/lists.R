# A list is no vector to R, though Python's list can stand for either.
list(fit = list(slope = 2, limits = list(lower = 1.5)), n = 3)
list(list(a = 1), list(a = 2))
unlist(list(a = TRUE, b = 2)); sapply(c(u = 1, v = 2), function(v) if (v > 1) 0.5 else TRUE)
test <- t.test(extra ~ group, sleep); c(test$statistic, test$p.value)
table(list(1:2, 3:4)); unique(list(1:3, 1:3)); summary(list(1, 2)); str(list(1, 2)); toString(list(1, NULL))
data.frame(split(c(1.5, 2, 3, 4), c(2, 1, 2, 1)))
groups <- c("b", "a", "c", "a"); tapply(1:4 > 1, groups, all); tapply(groups, 1:4 > 2, function(v) v[1])
anyNA(NULL); tapply(factor(groups), 1:4 > 2, function(v) v[1])
