"""`class_`. The classes here are R's."""

from lmfit_r import as_tibble, class_


def test_a_tibble_has_its_own_classes(mtcars):
    tibble = ["tbl_df", "tbl", "data.frame"]
    assert class_(mtcars) == "data.frame"
    assert list(class_(as_tibble(mtcars))) == tibble
    assert list(class_(as_tibble(mtcars, groups=["cyl"]))) == ["grouped_df", *tibble]
