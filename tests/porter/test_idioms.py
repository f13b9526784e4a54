"""The Python reads as a lecturer's would, and still prints what R prints."""

from lmfit_r import port


def test_another_folder_is_left_with_the_files_that_are_read_there():
    left = port('setwd("elsewhere")\nd <- read.csv("a.csv")\nrnorm(1)').left
    assert [each.line for each in left] == [1, 2]
