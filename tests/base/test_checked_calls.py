"""The checks that all public functions share: of flags, and of arguments of the wrong type."""

import inspect
import pickle

import numpy as np
import pytest
from tools import bad_calls

import lmfit_r
from lmfit_r import ArgumentError, hist, lm, mean, modelsummary, predict, summary, t_test, tapply

FLAGS = [
    (name, parameter.name)
    for name, function in bad_calls.public_functions().items()
    for parameter in inspect.signature(function).parameters.values()
    if isinstance(parameter.default, bool) and parameter.name != "white_adjust"
]


def test_no_public_function_takes_a_quoted_false():
    assert len(FLAGS) > 150
    for name, flag in FLAGS:
        with pytest.raises(ArgumentError, match=f"`{flag}` must be True or False"):
            getattr(lmfit_r, name)(**{flag: "FALSE"})


@pytest.mark.parametrize("wrong", ["FALSE", "no", "", None, 0.95, np.nan, [False]])
def test_a_flag_by_name_or_by_position(wrong, mtcars):
    with pytest.raises(ArgumentError, match="`paired`"):
        t_test(mtcars.mpg, mtcars.hp, paired=wrong)
    with pytest.raises(ArgumentError, match="`na_rm`"):
        mean([1, 2], 0, wrong)


@pytest.mark.parametrize("true", [True, np.True_, 1, 1.0, np.array([True])])
def test_what_r_takes_as_true(true):
    assert mean([1, None, 2], na_rm=true) == mean([1, None, 2], 0, true) == 1.5


def test_the_flags_of_generics_and_methods(mtcars):
    fit = lm("mpg ~ wt", mtcars)
    for call in (
        lambda: predict(fit, se_fit="FALSE"),
        lambda: fit.predict(se_fit="FALSE"),
        lambda: summary(fit, "F"),
        lambda: summary(fit).tidy(conf_int="no"),
        lambda: modelsummary([fit], exponentiate=["FALSE"]),
    ):
        with pytest.raises(ArgumentError, match="True or False"):
            call()


def test_a_failure_names_the_argument_of_the_wrong_type():
    with pytest.raises(ArgumentError, match="`n` must be a whole number, not 'many'"):
        lmfit_r.density([1, 2], n="many")
    with pytest.raises(TypeError, match="no argument `narm`; did you mean `na_rm`"):
        mean([1, 2], narm=True)
    with pytest.raises(ArgumentError, match=r"missing .*'x'"):
        mean()


def test_an_error_in_the_user_s_own_function_stays_as_it_is():
    with pytest.raises(ZeroDivisionError):
        tapply([1, 2], ["a", "b"], lambda values: 1 / 0)


def test_a_checked_function_pickles_and_keeps_its_aliases():
    assert pickle.loads(pickle.dumps(mean)) is mean
    assert lmfit_r.proportions is lmfit_r.prop_table


def test_flags_among_graphical_parameters_and_options():
    with pytest.raises(ArgumentError, match="`axes` must be True or False"):
        hist([1, 2], axes="FALSE")
    with pytest.raises(ArgumentError, match="`show_signif_stars` must be True or False"):
        lmfit_r.options(show_signif_stars="FALSE")


def test_a_whole_float_is_a_count():
    assert len(lmfit_r.head(np.arange(20), 1e1)) == 10


@pytest.mark.parametrize("statistic", [mean, np.mean, lambda values: values.mean()])
def test_a_function_that_can_t_take_what_it_is_given(statistic):
    with pytest.raises(lmfit_r.LmfitError):
        lmfit_r.boot(np.arange(9.0), statistic, R=5)


def test_a_second_sample_is_not_taken_for_trim():
    with pytest.raises(lmfit_r.DataError, match="`trim`"):
        mean([1, 2], [3, 4])


def test_bad_calls_hardly_ever_end_in_a_raw_error():
    """A few can: a function that an example passes may itself fail on the wrong data."""
    count = 1500
    assert len(found := bad_calls.raw_errors(count, seed=1)) < 0.005 * count, found


@pytest.mark.parametrize(
    "call",
    [
        lambda d: lmfit_r.kable(d, digits=["two"]),
        lambda d: lmfit_r.kable(d, caption=d),
        lambda d: lmfit_r.matrix([1, 2], 2, dimnames=2.0),
        lambda d: lmfit_r.psi_huber("far"),
        lambda d: lmfit_r.mauchly_test(lm("cbind(mpg, hp, wt) ~ 1", d), X=1),
        lambda d: lmfit_r.boot({"a": 1}, lambda rows, i: 0, R=5),
    ],
)
def test_a_wrong_kind_of_argument_gets_our_own_error(call, mtcars):
    with pytest.raises(lmfit_r.LmfitError):
        call(mtcars)
