"""The rules for dplyr's verbs, as chains of pandas' methods, and for ggplot2, as plotnine."""

from lmfit_r.porter.rules.tidyverse import (
    column_verbs,
    finished_plots,
    ggplot,
    group_functions,
    mapping,
    model_verbs,
    names_and_columns,
    row_verbs,
    scoped_verbs,
    strings,
    summaries,
    tibble_sources,
    vectors,
)

__all__ = [
    "column_verbs",
    "finished_plots",
    "ggplot",
    "group_functions",
    "mapping",
    "model_verbs",
    "names_and_columns",
    "row_verbs",
    "scoped_verbs",
    "strings",
    "summaries",
    "tibble_sources",
    "vectors",
]
