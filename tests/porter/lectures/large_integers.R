100000L * 100000L
100000 * 100000L
40000L * 40000L
2147483647L + 1L
2147483646L + 1L
n <- length(1:50000)
n * n
n * (n - 1)
as.numeric(n) * n
n^2
ranks <- 1:70000
max(ranks * ranks)
max(cumsum(ranks))
sum(ranks)
max(cumsum(as.numeric(ranks)))
running <- 1L
for (i in 1:13) running <- running * i
running
in.doubles <- 1
for (i in 1:13) in.doubles <- in.doubles * i
in.doubles
