base <- 10
floor(log(1000, base))
log(c(5, 50), base)
n.digits <- function(x, base) floor(log(x, base)) + 1
n.digits(50, 10)
n.digits(1000, 10)
as.numeric("0x1A")
as.numeric(c("12", "x"))
mean(c(NA, NA), na.rm = TRUE)
mean(c(NA, 1), na.rm = TRUE)
complain <- function() warning("too few")
said <- complain()
said
format(list(a = 1, b = 2.5))
counter <- 5
for (counter in integer(0)) print(counter)
print(counter)
for (counter in 1:2) print(counter)
counter
last <- function(n) { i <- 0; for (i in seq_len(n)) n <- n + 1; i }
last(2)
last(0)
total <- function(n) { s <- 0; for (i in seq_len(n)) s <- s + i; s }
total(0)
total(3)
c(numeric(0), c(TRUE, NA))
c(logical(0), c(TRUE, NA))
diag(data.frame(a = 1, b = 2))
c(1, Inf) %/% 2
c(a = 4, b = 5)[[TRUE]]
list(a = 1, b = 2)[c(2, 2)]
list(a = 1, b = 2)[c(2, 1)]
unique(table(mtcars$cyl, mtcars$am))
seq(FALSE)
is.vector(tapply(1:3, c("a", "b", "b"), sum))
prop.table(4)
order(list(c(3, 1, 2)))
factor(list(1:3))
head(c(3, 1, 2), 2)
first <- 1:6
head(c(first[1], 0), 2)
tail(c("a", "b"), 1)
as.data.frame(list(1, 2, 3))
factor(c(TRUE, FALSE)) == 1
factor(c(TRUE, FALSE)) == TRUE
factor(c(1, 0)) == TRUE
sapply(c("x", NA), function(v) v)
median(list(TRUE, NA))
