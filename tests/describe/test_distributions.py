"""The shapes that d, p and q take and give. R's numbers are in distributions.cases."""

import inspect

import numpy as np
import pandas as pd
import pytest
from tools.random_laws import PARAMETERS

import lmfit_r
from lmfit_r import DataError, LmfitWarning, pnorm, qnorm
from lmfit_r.language.functions.distributions import TABLE

P = 0.8413447  # R: pnorm(1)


@pytest.mark.parametrize("name", TABLE)
def test_each_has_the_signature_that_formulas_have(name):
    ours, shared = (inspect.signature(f).parameters for f in (getattr(lmfit_r, name), TABLE[name]))
    assert [(p.name, p.default) for p in ours.values()] == [
        (p.name, p.default) for p in shared.values()
    ]
    assert (name in lmfit_r.__all__) == (name not in ("df", "dt"))


@pytest.mark.parametrize("dtype", ["float64", "Float64", "Int64", "object"])
def test_a_series_keeps_its_labels(dtype):
    x = pd.Series([1, None], ["b", "a"], dtype, "x")
    expected = pd.Series([P, np.nan], ["b", "a"], name="x")
    pd.testing.assert_series_equal(pnorm(x), expected)
    pd.testing.assert_series_equal(pnorm(2, mean=x), expected)


def test_shapes():
    assert type(pnorm(np.int64(1))) is float
    assert pnorm([1]).shape == (1,) and pnorm([]).shape == (0,)
    assert pnorm([[1, 1], [0, 0]]).values == pytest.approx(np.array([[P, P], [0.5, 0.5]]))
    assert pnorm(pd.DataFrame({"a": [0, 0], "b": [1, 1]})).b.tolist() == pytest.approx([P, P])


def test_bad_input():
    with pytest.warns(LmfitWarning, match="qnorm"):
        assert np.isnan(qnorm(2))
    with pytest.raises(DataError, match="numbers"):
        pnorm(["a"])


def test_days_and_seconds_are_not_mixed():
    noon, midnight = pd.Timestamp("2024-01-02 12:00"), pd.Timestamp("2024-01-02")
    with pytest.raises(DataError, match="different units"):
        pnorm(noon, midnight, 3600)
    with pytest.raises(DataError, match="different units"):
        lmfit_r.runif(3, midnight, noon)


@pytest.mark.filterwarnings("ignore:NaNs produced")
@pytest.mark.parametrize(
    ("name", "arguments", "in_r"),
    [
        ("pchisq", (0, 0, 2), 0.367879441171),
        ("pchisq", (0, 0, 2, False), 0.632120558829),
        ("pchisq", (0, 0, 0), 1),
        ("pchisq", (0, 0), 0),
        ("pchisq", (0, 0, None, False), 1),
        ("qchisq", (0.2, 0, 2), 0),
        ("qchisq", (1, 0), np.inf),
        ("pgamma", (0, 0), 0),
        ("qgamma", (1, 0), np.inf),
        ("qbeta", (0, 1, 0), 0),
        ("pexp", (0, np.inf), 0),
        ("dunif", (1, 1, 1), np.nan),
    ],
)
def test_laws_with_mass_at_one_point(name, arguments, in_r):
    assert getattr(lmfit_r, name)(*arguments) == pytest.approx(in_r, nan_ok=True)


@pytest.mark.parametrize(
    ("name", "arguments", "mu", "in_r"),
    [
        ("dnbinom", (3, 2), 4, 0.131687242798),
        ("pnbinom", (3, 2), 4, 0.539094650206),
        ("qnbinom", (0.9, 0.5), 40, 109),
        ("dnbinom", (3, np.inf), 4, 0.195366814813),
        ("pnbinom", (3, np.inf), 4, 0.433470120367),
        ("pnbinom", (3, 1e9), 4, 0.433470120757),
    ],
)
def test_the_negative_binomial_by_its_mean(name, arguments, mu, in_r):
    assert getattr(lmfit_r, name)(*arguments, mu=mu) == pytest.approx(in_r, rel=1e-9)


@pytest.mark.filterwarnings("ignore::lmfit_r.LmfitWarning")
def test_qt_with_next_to_no_degrees_of_freedom():
    assert list(lmfit_r.qt([0.3, 0.975], 1e-300)) == [-np.inf, np.inf]


@pytest.mark.parametrize("family", PARAMETERS)
def test_single_numbers_give_what_vectors_give(family):
    for parameters in PARAMETERS[family]:
        for prefix, points, flags in [
            ("d", [-1, 0, 0.3, 7, 1e200], {"log": True}),
            ("p", [-1e200, 0, 1e-9, 0.999, 7, 2000, np.inf], {"log_p": True}),
            ("q", [0, 1e-50, 0.3, 0.9, 2], {"lower_tail": False}),
        ]:
            function = getattr(lmfit_r, prefix + family)
            singly = [function(point, *parameters, **flags) for point in points]
            np.testing.assert_allclose(singly, function(points, *parameters, **flags), rtol=1e-12)


def test_a_few_typed_points_give_an_array_of_rs_values():
    assert lmfit_r.qt([0.025, 0.975], 9).tolist() == pytest.approx(
        [-2.2621571627982, 2.2621571627982]
    )
    assert str(lmfit_r.pbinom((1, 2), 5, 0.5, lower_tail=False)) == "[1] 0.8125 0.5000"
    with pytest.warns(LmfitWarning, match="NaNs produced"):
        assert str(lmfit_r.qnorm([0.5, 2])) == "[1]   0 NaN"


def test_a_parameter_too_large_for_a_double_is_named():
    with pytest.raises(DataError, match="`mean`"):
        pnorm(np.arange(5.0), mean=10**400)
