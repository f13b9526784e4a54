dose <- factor(c(10, 9, 2.5)); dose == "9"; format(dose); split(1:3, dose); split(1:3, c(2.5, 1, 1))
high <- factor(c(TRUE, FALSE, TRUE)); high; data.frame(high); high == "TRUE"; split(1:3, high); split(cars$dist, cars$speed > 23)$`TRUE`
is_level <- function(g, level) g == level; is_level(factor(c(9, 10)), 9); is_level(factor(c("9", "10")), 9)
v <- c(a = 1, b = 2); c(v, TRUE); c(v, v > 1); diag(v); c(list(a = 1), list(a = 2))
ifelse(1:3 > 1, 1:3 > 2, NA); known <- ifelse(cars$speed[1:3] > 5, NA, TRUE); known
m <- rbind(1:2, 1:2); duplicated(m); pmax(2, m); unlist(list(m, m))
with(airquality, tapply(Ozone, Month, max)); tapply(c(NA, 1), 1:2, mean, na.rm = TRUE)
words <- c("b", NA); words[1]; length(words[2]); as.integer(c(1, Inf))
items <- list(1, 2, 3); items[-1] <- TRUE; items
d <- data.frame(a = 1:4, b = 4:1); rbind(d[3:4, ], d[1:2, ]); rbind(d[3:4, ], d, d); rbind(d[1:2, ], d[4, ], d[1:2, ])
library(dplyr); size <- function(rows) nrow(summarise(rows, n = n())); size(group_by(d, a)); size(as_tibble(d))
dose[2] <- NA; dose == 10; dose != 10; high == c(1, NA, 0); value <- 2; setdiff(1:3, value)
codes <- c(NULL, high); codes; paste(cars[1, ]); paste(cars[1:2, ]); m & NA
species <- c(); for (i in 1:2) species[i] <- iris$Species[50 * i]; species
filled <- data.frame(i = 1:2); filled$i[] <- factor(c("u", "v")); filled
texts <- character(); for (i in 1:2) texts <- c(texts, i); texts
nlevels(c("a", "b")); nlevels(iris$Species); cut(c(a = 2.5, b = 1), c(0, 2, 4))
logLik(lm(dist ~ speed, cars))[1]
flags <- TRUE; flags[2] <- NA; flags
rbind(c(TRUE, FALSE), c(1.5, 2)); cumsum(c(a = 1, b = 2)) %in% 3; writeLines(matrix(c("a", "b"), 1))
unlist(list(c(1, NA) > 0, 2)); list(c(a = 1, b = NA) > 0); table(c(1, 1, 2)) > c(1, NA)
class(c(NA, NA)); is.numeric(c(NA, NA)); rbind(data.frame(a = numeric(0), b = numeric(0)), c(5, 6))
sapply(1:2, function(i) if (i == 1) NA else TRUE)
coded <- data.frame(a = c(1.5, -99), s = c("-99", "u")); coded[coded == -99] <- NA; coded
clean <- data.frame(a = c(1.5, -99), s = c("v", "u")); clean[clean == -99] <- NA; clean
c(TRUE, FALSE) | NA; NA & c(a = 1, b = 0); 6 %/% c(TRUE, FALSE); sprintf("%.1f", factor(c(10, 2)))
sprintf("%s has %.1f%%", factor(c(10, 2)), 2.5)
