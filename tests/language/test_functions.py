"""What functions in formulas refuse. R's values are in formula_edges.cases."""

import pytest

from lmfit_r import LmfitError, data, model_matrix


@pytest.mark.parametrize(
    ("term", "words"),
    [
        ("pmax(wt, 3, na = TRUE)", "write `na.rm` in full"),
        ("paste(cyl, am, s = '-')", "write `sep` in full"),
        ("poly(wt, degree = 2, r = TRUE)", "write `raw` in full"),
        ("paste0(cyl, collapse = '')", "doesn't take `collapse`"),
        ("c(wt, use.names = FALSE)", "doesn't take `use.names`"),
        ("cbind(wt, deparse.level = 0)", "doesn't take `deparse.level`"),
        ("wt / var(wt, hp)", "takes one column"),
        ("wt / var(cbind(wt, hp))", "takes one column"),
        ("wt / var(wt, TRUE)", "write `na.rm = TRUE`"),
        ("cbind(wt, hp) + cbind(wt)", "32 by 2 and 32 by 1"),
        ("cbind(cbind(wt, hp), 1:64)", "fewer rows"),
        ("cbind(wt, hp)[cbind(1:32, 2)]", "by numbers or names"),
        ("cbind(wt, hp)[, factor('hp')]", "by numbers or names"),
        ("cut(wt, 3, ordered.result = TRUE)", "it takes .*ordered_result"),
    ],
)
def test_what_r_would_read_another_way_is_refused(term, words):
    with pytest.raises(LmfitError, match=words):
        model_matrix(f"~ I({term})", data("mtcars"))
