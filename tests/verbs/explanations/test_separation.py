"""The note on separation in the exports of marginal means and average effects."""

import pytest
from tools.example_fits import STUDY

import lmfit_r as r

pytestmark = pytest.mark.filterwarnings("ignore::lmfit_r.LmfitWarning")

SEPARATED = STUDY.assign(success=STUDY["success"].where(STUDY["g"] != "b", 0))
MODELS = {
    "glm": lambda rows: r.glm("success ~ x + g", r.binomial, rows),
    "glmer": lambda rows: r.glmer("success ~ x + g + (1 | subject)", rows, r.binomial),
    "multinom": lambda rows: r.multinom("success ~ x + g", rows),
}


@pytest.mark.parametrize("model", MODELS)
def test_exports_name_the_separated_estimate(model):
    fit = MODELS[model](SEPARATED)
    means = r.emmeans(fit, "~ g")
    for result in (means, r.pairs(means), r.regrid(means), r.avg_comparisons(fit)):
        assert "no finite estimate of gb." in result.to_markdown()
        assert "separation" not in str(result)


@pytest.mark.parametrize("model", MODELS)
def test_other_fits_get_no_note(model):
    fit = MODELS[model](STUDY)
    for result in (r.emmeans(fit, "~ g"), r.avg_comparisons(fit)):
        assert "separation" not in result.to_markdown()
