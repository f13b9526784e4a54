3 / 2; 2 ^ (-3); 100 ^ (1 / 2); exp(1); log(16, base = 4); sin(pi / 2)
x = c(1, 3, 5, 7, 8, 9)
c(42, "Statistics", TRUE)
c(42, TRUE)
(y = 1:100)
seq(1.5, 4.2, 0.1)
rep("A", times = 10)
c(x, rep(seq(1, 9, 2), 3), c(1, 2, 3), 42, 2:4)
x[c(1,3,4)]
z = c(TRUE, TRUE, FALSE, TRUE, TRUE, FALSE)
x[z]
2 ^ x
x == 3 & x != 3
as.numeric(x > 3)
x[which(x > 3)]
x + rep(2, 6)
y = 1:60
x + y
all(x + y == rep(x, 10) + y)
X = matrix(1:9, nrow = 3, ncol = 3)
Y = matrix(9:1, nrow = 3, ncol = 3, byrow = TRUE)
X[2, c(1, 3)]
x = 1:9
rbind(x, rev(x), rep(1, 9))
cbind(col_1 = x, col_2 = rev(x), col_3 = rep(1, 9))
X / Y
X %*% Y
Z = matrix(c(9, 2, -3, 2, 4, -2, -3, -2, 16), 3, byrow = TRUE)
solve(Z)
all.equal(solve(Z) %*% Z, diag(3))
rowSums(X); colMeans(X); diag(1:5); dim(X)
a_vec = c(1, 2, 3); b_vec = c(2, 2, 2)
c(is.vector(a_vec), is.vector(b_vec))
a_vec %*% b_vec
a_vec %o% b_vec
as.matrix(a_vec)
as.matrix(a_vec) %*% b_vec
crossprod(a_vec, b_vec)
tcrossprod(a_vec, b_vec)
list(42, "Hello", TRUE)
ex_list = list(a = c(1, 2, 3, 4), b = TRUE, c = "Hello!", d = function(arg = 42) {print("Hello World!")}, e = diag(5))
ex_list$e
ex_list[1:2]
ex_list[c("e", "a")]
ex_list[["e"]]
ex_list$d(arg = 1)
example_data = data.frame(x = c(1, 3, 5, 7, 9, 1, 3, 5, 7, 9), y = c(rep("Hello", 9), "Goodbye"), z = rep(c(TRUE, FALSE), 5))
example_data
all.equal(length(example_data$x), length(example_data$y))
x = 1; y = 3
if (x > y) { z = x * y; print("x is larger than y") } else { z = x + 5 * y; print("x is less than or equal to y") }
ifelse(4 > 3, 1, 0)
fib = c(1, 1, 2, 3, 5, 8, 13, 21)
ifelse(fib > 6, "Foo", "Bar")
x = 11:15
for (i in 1:5) { x[i] = x[i] * 2 }
x
standardize = function(x) { m = mean(x); std = sd(x); result = (x - m) / std; result }
standardize(x = rnorm(n = 10, mean = 2, sd = 5))
standardize(cars$speed)[1:3]
power_of_num = function(num, power = 2) { num ^ power }
power_of_num(10); power_of_num(power = 2, num = 10); power_of_num(2, 10); power_of_num(1:3, 0.5)
get_var = function(x, biased = FALSE) { n = length(x) - 1 * !biased; (1 / n) * sum((x - mean(x)) ^ 2) }
get_var(fib); get_var(fib, biased = TRUE); get_var(cars$dist)
table(mtcars$cyl) / nrow(mtcars)
dbinom(x = 6, size = 10, prob = 0.75)
capt_crisp = data.frame(weight = c(15.5, 16.2, 16.1, 15.8, 15.6, 16.0, 15.8, 15.9, 16.2))
t = (mean(capt_crisp$weight) - 16) / (sd(capt_crisp$weight) / sqrt(9))
pt(t, df = 8)
r = t.test(capt_crisp$weight, mu = 16, alternative = c("two.sided"), conf.level = 0.95)
r$conf.int

c(mean(capt_crisp$weight) - qt(0.975, df = 8) * sd(capt_crisp$weight) / sqrt(9), 3)
fact <- function(n) if (n <= 1) 1 else n * fact(n - 1)
fact(10); fact(25)
i <- 0; while (TRUE) { i <- i + 1; if (i %% 2 == 0) next; if (i > 5) break; cat(i, "") }
counter <- function() { n <- 0; function() { n <<- n + 1; n } }
up <- counter(); up(); up()
centre <- function(x, type = c("mean", "median")) { type <- match.arg(type); switch(type, mean = mean(x), median = median(x)) }
centre(fib); centre(fib, "median")
res <- c(); for (k in 1:3) res <- c(res, k^2); res
out <- list(); for (nm in c("mpg", "hp")) out[[nm]] <- mean(mtcars[[nm]]); out
unlist(out)
tab <- NULL; for (k in 1:3) tab <- rbind(tab, c(k = k, sq = k^2)); tab
tab <- data.frame(); for (k in 1:3) tab <- rbind(tab, data.frame(k = k, sq = k^2)); tab
sprintf("%5.2f and %d", pi, 3L); paste0("x", 1:3); nchar("hello"); toupper(letters[1:3])
ages <- c(Ann = 21, Bob = 35, Cy = 28); ages["Bob"]; names(which.max(ages)); sort(ages, decreasing = TRUE); ages[["Cy"]]
names(ages)[2] <- "Rob"; ages; ages[ages > 25]; rev(ages); cumsum(ages)
f <- factor(c("lo", "hi", "lo", "mid"), levels = c("lo", "mid", "hi")); f; as.integer(f); summary(f); table(f); levels(f)[2] <- "medium"; f
is.na(c(1, NA)); NA > 1; NA & FALSE; mean(c(1, NA, 3), na.rm = TRUE); 1 / 0
colSums(is.na(airquality)); sum(!complete.cases(airquality)); head(na.omit(airquality), 3)
sapply(airquality, function(x) sum(is.na(x))); sapply(iris, is.numeric)
lapply(split(mtcars$mpg, mtcars$cyl), mean); sapply(split(mtcars, mtcars$cyl), function(d) coef(lm(mpg ~ wt, d)))
aggregate(mpg ~ cyl, data = mtcars, FUN = mean); aggregate(mtcars$mpg, by = list(cyl = mtcars$cyl), mean)
round(prop.table(table(mtcars$cyl, mtcars$am), 1), 2)
M <- matrix(c(10, 20, 30, 40), 2, dimnames = list(sex = c("f", "m"), smoke = c("y", "n"))); M; chisq.test(M)$expected
M2 <- as.table(rbind(c(762, 327, 468), c(484, 239, 477))); dimnames(M2) <- list(gender = c("F", "M"), party = c("D", "I", "R")); M2; chisq.test(M2)
eigen(Z)$values
choose(5, 2); factorial(5); seq(10, 1, by = -3); 5 %in% 1:3; cut(c(1, 5, 9), c(0, 3, 6, 10)); nlevels(iris$Species); unique(iris$Species)
print(paste("Mean:", round(mean(fib), 2))); print(pi, digits = 3); format(1234.5678, nsmall = 2); message("hi")
