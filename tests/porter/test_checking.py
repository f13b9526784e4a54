import pytest

from lmfit_r.porter.checking import OutputComparison
from lmfit_r.porter.knitted_output import read_knitted
from lmfit_r.porter.lecture import read_document


@pytest.mark.parametrize(
    ("in_r", "in_python"),
    [
        ("[1] 1 2\n[3] 3", "[1] 1  2  3"),
        ("Call:\nlm(y ~ x, d[-1, ])\n\nx.1 2", "Call:\nlm(y ~ x, <data frame>)\n\nx_1 2"),
        ("[1] 3.142", "[1] 3.141593"),
        ("[1] 1.1e-16", "[1] -2e-15"),
        ("[1] NaN\nWarning message:\nIn log(-1) : NaNs produced", "[1] NaN"),
        ("0 ‘***’", "0 '***'"),
    ],
)
def test_what_may_differ(in_r, in_python):
    assert OutputComparison(1, "x", in_r, in_python).agrees


@pytest.mark.parametrize(
    ("in_r", "in_python"),
    [
        ("[1] 2", "[1] 2.4"),
        ("[1] 3.141", "[1] 3.142"),
        ("[1] 1 2", "[1] 12"),
        ("[1] -1", "[1] 1"),
        ("wt 1", "hp 1"),
        ("[1] NA", "[1] 0"),
        ("[1] 1", ""),
    ],
)
def test_what_may_not(in_r, in_python):
    assert not OutputComparison(1, "x", in_r, in_python).agrees


LECTURE = "```{r}\nx <- 1\nlog(-x)\nx\n```\nText.\n```{r, echo=FALSE}\n2\n```\n"


@pytest.mark.parametrize(
    "knitted",
    [
        "``` r\nx <- 1\nlog(-x)\n```\n\n```\n## Warning in log(-x): NaNs produced\n```\n\n"
        "```\n## [1] NaN\n```\n\n``` r\nx\n```\n\n```\n## [1] 1\n```\nText.\n```\n## [1] 2\n```",
        "```r\nx <- 1\nlog(-x)\n## [1] NaN\nx\n## [1] 1\n```\nText.\n```\n## [1] 2\n```",
    ],
)
def test_knitted_output_is_found_by_the_code_above_it(knitted):
    assert read_knitted(read_document(LECTURE), knitted) == {2: "", 3: " [1] NaN\n", 4: " [1] 1\n"}
