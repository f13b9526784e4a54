# Writes R's data sets as CSV files, with their titles and factor levels in index.json.
# Run from this folder: Rscript export.R
titles <- data(package = c("datasets", "MASS", "lme4"))$results
wanted <- c("birthwt", "cats", "whiteside", "Insurance", "mtcars", "iris", "cars", "women",
            "faithful", "trees", "airquality", "warpbreaks", "PlantGrowth", "ToothGrowth", "npk",
            "swiss", "longley", "stackloss", "LifeCycleSavings", "chickwts", "InsectSprays",
            "esoph", "anscombe", "sleep", "oats", "ChickWeight", "penguins", "UScrime",
            "Puromycin", "USArrests", "quine", "housing", "cbpp", "sleepstudy")
library(MASS)
library(lme4)

describe <- function(table, title) {
  factors <- lapply(Filter(is.factor, table), \(f) list(levels = I(levels(f)), ordered = is.ordered(f)))
  list(title = title, factors = factors)
}

index <- jsonlite::read_json("index.json")
for (name in wanted) {
  write.csv(get(name), paste0(name, ".csv"))
  index[[name]] <- describe(get(name), unname(titles[titles[, "Item"] == name, "Title"][1]))
}
jsonlite::write_json(index, "index.json", auto_unbox = TRUE, pretty = TRUE)
