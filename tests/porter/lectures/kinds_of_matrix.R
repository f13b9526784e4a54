# A product with a vector is a matrix in R, and so is a comparison of one.
X <- matrix(1:6, 3); score <- X %*% c(1, 2); score > 10; score %*% c(1, 2, 3); pmin(score, 10)
pick <- function(x, keep) x[keep]; pick(c(7, 8, 9), score > 10); as.matrix(c(TRUE, FALSE))
named <- cbind(u = c(1, 1, 3), v = c(2.5, 2.5, 1)); table(named); table(named > 1); table(X > 2)
named[3:1, ] == named; replace(named, named > 1, 0); named * cars[c(5, 1, 9), ]; rbind(X > 2, 1); pmin(X, named)
counts <- table(mtcars$cyl, mtcars$am); t(counts) %*% X; drop(cars[1:2, 1, drop = FALSE])
table(sample(3, 10, replace = TRUE)); table(matrix(sample(2, 4, replace = TRUE), 2)); rnorm(1)
tail(X, 1); chol(matrix(c(2, 0, 1, 2), 2)); sweep(matrix(1:3, 1), 1, 1:3); cbind(cars[1:3, ], counts)
gappy <- airquality[, 1:2]; head(is.na(gappy), 2); is.na(gappy[5:6, ]); colSums(is.na(gappy))
nrow(gappy[rowSums(is.na(gappy)) == 0, ]); gappy[is.na(gappy)] <- 0; gappy[5:6, ]
table(cars > 10); table(named, useNA = "ifany"); cbind(cars[1:3, ], X)
X[cbind(1, 2)]; X[t(c(2, 1))]; X[which(X == 4, arr.ind = TRUE)]; cars[cbind(1, 2)]
few <- data.frame(u = c(3, 1, 2), v = c(1.5, NA, 4)); rowSums(few); rowMeans(few[, 1:2], na.rm = TRUE); rowSums(cars[1:2, ])
chol2inv(c(3, 1))
cbind(matrix(1:3, 1), c(a = 4, b = 5))
pmax(data.frame(u = c(3, 1, 2)), 2)
as.data.frame(matrix(c(2, 3, 1), 3))$V1
