# Patterns and formats that Python would read otherwise than R.
sub("a|ab", "X", "abc"); sub("ab|a", "X", "abc"); grepl("a|ab", "abc"); gsub("^ +| +$", "", "  a b  ")
gsub("[[:alpha:]]", "", "caf\u00e9 1"); gsub("[[:alpha:]]", "", "cafe 1")
formatC(3.14159, format = "g"); writeLines(c("a", NA))
gsub("[\\d]", "", "d1"); gsub(".", "x", "a\nb"); formatC(diag(2), format = "f"); gsub("[\\.]", "", "a.b"); gsub("\\[\\d", "", "a[1")
