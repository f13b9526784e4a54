import pytest

from lmfit_r import DataError, bptest, data, lm


def test_the_data_given_win_over_the_variable_that_was_fitted():
    d = data("mtcars")
    fit = lm("mpg ~ wt", d)
    assert bptest(fit, "~ hp", data=d.assign(hp=d.qsec)).p_value == bptest(fit, "~ qsec").p_value
    with pytest.raises(DataError, match="can't be matched"):
        bptest(fit, "~ hp", data=d[::-1])
