"""The numbers here are those of R's listings in tests/conformance."""

import pytest

from lmfit_r import LmfitError, lm, modelsummary


@pytest.fixture
def additive(birthwt):
    return lm("bwt ~ age + factor(smoke)", birthwt)


@pytest.fixture
def crossed(birthwt):
    return lm("bwt ~ factor(smoke) * age", birthwt)


def test_models_side_by_side(additive, crossed):
    labels = {"factor(smoke)1": "Smoker", "factor(smoke)1:age": "Smoker by age"}
    table = modelsummary({"A": additive, "B": crossed}, coef_map=labels, fmt=2).to_frame()
    assert table.index.tolist() == ["Smoker", "", "Smoker by age", "", "n", "R²", "Adj. R²"]
    assert table.A.tolist() == ["-278.36*", "(106.99)", "", "", "189", "0.043", "0.033"]
    assert table.B.tolist() == ["798.17", "(484.34)", "-46.57*", "(20.45)", "189", "0.069", "0.054"]
    with pytest.raises(LmfitError, match="did you mean `age`"):
        modelsummary(additive, coef_rename={"agee": "Age"})


def test_intervals_and_robust_errors(crossed, mtcars):
    table = modelsummary(crossed, statistic="conf.int", stars=False, coef_map=["age"], gof_map=[])
    assert table.to_frame()["(1)"].tolist() == ["27.731", "[3.763, 51.700]"]
    fit = lm("mpg ~ wt + hp", mtcars)
    table = modelsummary(fit, fit, fit, vcov=[None, "HC1", "~carb"], coef_map=["wt"]).to_frame()
    assert table.iloc[1].tolist() == ["(0.633)", "(0.651)", "(0.832)"]
