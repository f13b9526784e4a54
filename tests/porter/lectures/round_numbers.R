# R gives a round double an exponent, and writes an integer out.
draws <- 100000; draws; cat("n =", draws, "\n"); paste("n =", draws); as.character(2 * draws); format(draws)
sprintf("%d or %s", draws, draws); c(100000, 200000); draws + 1; length(numeric(draws)); 100000L
for (size in c(10, 1000, 100000)) cat(size, size * 10, "\n")
total <- 0; for (i in 1:4) total <- total + 50000; total
count <- 0L; for (i in 1:4) count <- count + 50000L; count
which(cumsum(rep(0.1, 10)) >= 1); sum(c(0.1, 0.2, 0.3)) > 0.6; cumsum(c(0.25, 0.5)) >= 0.75
choose(40, 20) %% 7; all(choose(45, 0:45) %% 1 == 0)
lchoose(4, 0.5); lchoose(4, 2)
