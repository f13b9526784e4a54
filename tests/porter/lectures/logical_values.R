m <- matrix(1:6, 3) > 2
factor(m)
as.factor(m)
as.table(m)
ifelse(m, m, FALSE)
ifelse(m, m, 0)
as.factor(matrix(1:6, 3) %*% c(1, 2))
median(c(TRUE, FALSE, TRUE))
median(c(TRUE, FALSE))
unlist(list(TRUE, NA))
unlist(list(TRUE, NA, 2))
duplicated(table(mtcars$cyl, mtcars$am))
d <- data.frame(u = c(3, 1, 2), v = c(1.5, 2, 3))
high <- d > 2
high
length(high)
high[2]
table(high)
mean(high)
colSums(high)
rowSums(d > 1 & d < 3)
sapply(high, sum)
which(high)
class(!data.frame(a = TRUE, b = FALSE))
d[d == 2] <- NA
d
gap <- NA
c(c(TRUE, FALSE), gap)
c(c(1, 0), gap)
answers <- c(TRUE, FALSE, TRUE)
ifelse(is.na(answers), 0, answers)
ifelse(c(TRUE, FALSE, FALSE), 0, answers)
ifelse(c(TRUE, NA, TRUE), answers, 2)
summary(is.na(airquality[, 1:2]))
summary(cars > 10)
summary(m)
ftable(m)
data.matrix(c(TRUE, FALSE))
data.matrix(data.frame(a = c(TRUE, FALSE)))
