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
