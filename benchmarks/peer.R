# Times snippets on one table. Usage: Rscript peer.R FOLDER
suppressMessages(for (p in c("fixest", "MASS", "car", "lmtest", "sandwich", "broom"))
  library(p, character.only = TRUE))
setFixest_nthreads(0)  # As many as it may use.
setFixest_notes(FALSE)
folder <- commandArgs(TRUE)[1]
job <- jsonlite::read_json(file.path(folder, "job.json"), simplifyVector = TRUE)

source <- file(file.path(folder, "columns.bin"), "rb")
d <- as.data.frame(lapply(setNames(nm = job$columns), function(name) {
  values <- readBin(source, "double", job$rows)
  levels <- job$levels[[name]]
  if (is.null(levels)) values
  else if (name %in% job$text) levels[values + 1]
  else factor(levels[values + 1], levels)
}))
close(source)

processor_time <- function() sum(proc.time()[c("user.self", "sys.self")])

seconds <- function(code, count = 1) {
  cpu_before <- processor_time()
  start <- Sys.time()
  for (repeated in seq_len(count)) eval(code, globalenv())
  taken <- as.numeric(Sys.time() - start, units = "secs")
  # R counts processor time in whole milliseconds, so the clock is the closer bound on quick work.
  if (job$least_cpu) taken <- min(taken, processor_time() - cpu_before + 0.001)
  taken / count
}

measure <- function(text) {
  code <- parse(text = text)
  before <- if (job$memory) sum(gc(reset = TRUE)[, 2])
  times <- seconds(code)
  memory <- if (job$memory) sum(gc()[, 6]) - before
  count <- 1
  while (sum(times) < job$patience && (length(times) < 4 || count * sum(times[-1]) < job$budget)) {
    times <- c(times, seconds(code, count))
    count <- ceiling(job$batch / times[length(times)])
  }
  warmed_up <- if (length(times) > 1) times[-1] else times
  list(seconds = if (job$least_cpu) min(times) else median(warmed_up), megabytes = memory)
}

sink(nullfile())
eval(parse(text = job$setup), globalenv())
results <- lapply(job$code, function(text) tryCatch(suppressMessages(measure(text)), error = function(e) NULL))
jsonlite::write_json(results, file.path(folder, "results.json"), auto_unbox = TRUE, digits = NA, null = "null")
