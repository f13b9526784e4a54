# `d$new[i] <- value` makes a short vector, which R recycles down the rows.
base <- data.frame(age = c(1, 2, 3, 4))
whole <- base; for (i in 1:4) whole$p[i] <- i * 2; whole$q[whole$age < 3] <- 1; whole$r[4] <- 1; whole
lagged <- base; for (i in 2:4) lagged$before[i] <- lagged$age[i - 1]; lagged
young <- base; young$flag[which(young$age < 3)] <- 1; young
low <- base; for (i in 1:4) if (low$age[i] < 3) low$group[i] <- "low"; low
short <- base; short$a[1] <- 9; short
mark <- function(d) { d$first[1] <- 1; sum(d$first) }; mark(base)
