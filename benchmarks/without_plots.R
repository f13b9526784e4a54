# Writes a chapter's statements, without those that plot or fail, to statements.json.
# Usage, in the chapter's folder: Rscript without_plots.R CHAPTER
local({
  chapter <- commandArgs(TRUE)[1]
  if (!grepl("[.]R$", chapter)) chapter <- knitr::purl(chapter, tempfile(), quiet = TRUE)
  plotting <- c(getNamespaceExports("graphics"), "qqnorm", "qqline", "qqplot", "boxcox", "ggplot",
                "interaction.plot", "halfnorm", "View", "?", "help")
  calls <- function(statement) setdiff(all.names(statement), all.vars(statement))
  runs <- function(statement) !inherits(try(eval(statement, globalenv()), silent = TRUE), "try-error")
  pdf(NULL)
  kept <- Filter(function(statement) !any(calls(statement) %in% plotting) && runs(statement),
                 as.list(parse(chapter, keep.source = FALSE)))
  texts <- vapply(kept, function(statement) paste(deparse(statement), collapse = "\n"), "")
  jsonlite::write_json(texts, "statements.json")
})
