"""`tbl_summary`: the "Table 1" of a paper, which describes its sample."""
