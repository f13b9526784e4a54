marks <- data.frame(
  score = c(7L, NA, 9L), count = 1:3, level = factor(c("low", NA, "high"), c("low", "high"), ordered = TRUE),
  name = c("Zoë", NA, "007"), passed = c(TRUE, NA, FALSE), day = as.Date("2024-03-01") + 0:2,
  row.names = c("a", "b", "c")
)
save(marks, file = "data/marks.rda")
room.sizes <- c(small = 10, large = 30)
room.use <- table(day = c("Mon", "Mon", "Tue"), room = c("x", "y", "y"))
room.series <- ts(1:3)
save(room.sizes, room.use, room.series, file = "data/room.rda")
print(marks); print(room.use)
saveRDS(tibble::tibble(x = 1:2), "tibble.rds")
saveRDS(t.test(1:3), "test.rds")
repeats <- list(a = 1, 2, 3)
unnamed <- table(c(1, 1, 2), c("x", NA, "y"), useNA = "ifany")
some <- cars[c(3, 1, 7), ]
roots <- c(1i, -1i)
save(repeats, unnamed, some, roots, file = "awkward.rda")
print(unnamed)
