"""The numbers are those of R's `coef`, `confint` and car's `Anova`."""

import numpy as np
import pytest

from lmfit_r import LmfitError, LmfitWarning, binomial, factor, glm, lm, tbl_uvregression

LOGISTIC = {"method": glm, "method_args": {"family": binomial}, "exponentiate": True}


def test_each_model_has_its_own_complete_rows(birthwt):
    births = birthwt.assign(race=factor(birthwt.race), age=birthwt.age.astype(float))
    births.loc[births.index[:5], "age"] = np.nan
    table = tbl_uvregression(births, y="low", include=["age", "race", "low"], **LOGISTIC)
    assert table.to_frame().loc["age"].tolist()[:3] == ["184", "0.95", "0.89, 1.01"]
    assert table.add_global_p().to_frame().loc["race"].tolist() == ["189", "", "", "0.082"]
    assert list(table.to_frame().index) == ["age", "race", "1", "2", "3"]


def test_a_transformed_outcome_a_covariate_and_an_awkward_name(birthwt):
    births = birthwt[["bwt", "lwt", "smoke"]].rename(columns={"smoke": "Smokes (1 = yes)"})
    table = tbl_uvregression(
        births, "log(bwt)", method="lm", formula="{y} ~ {x} + lwt", estimate_fun="{:.5f}".format
    )
    assert table.to_frame()["Beta"].to_dict() == {"Smokes (1 = yes)": "-0.09231"}


def test_one_predictor_of_many_outcomes(birthwt):
    table = tbl_uvregression(birthwt, x="smoke", include=["bwt", "age"], method=lm, hide_n=True)
    assert table.to_frame()["Beta"].to_dict() == {"bwt": "-284", "age": "-0.48"}
    assert "Outcome" in str(table)


def test_a_failure_names_its_model(birthwt):
    with pytest.raises(LmfitError, match="in the model `bwt ~ ward`"):
        tbl_uvregression(birthwt.assign(ward="A"), "bwt", method=lm, include="ward")
    with pytest.warns(LmfitWarning, match="in the model `low ~ bwt`"):
        table = tbl_uvregression(birthwt, "low", include="bwt", **LOGISTIC)
    assert table.to_frame().loc["bwt", "OR"] == "NE‡"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": "bwt"}, "`method` must say"),
        ({"method": lm}, "give the outcome"),
        ({"y": "bwt", "method": "lmm"}, "function that fits"),
        ({"y": "bwt", "method": lm, "include": "agee"}, "did you mean `age`"),
        ({"y": "bwt", "method": lm, "formula": "{y} ~ age"}, "must use both"),
    ],
)
def test_refusals(birthwt, arguments, message):
    with pytest.raises(LmfitError, match=message):
        tbl_uvregression(birthwt, **arguments)
