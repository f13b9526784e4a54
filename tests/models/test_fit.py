"""A fit never changes, and stays whole through copies and pickles."""

import copy
import pickle

import numpy as np
import pytest

from lmfit_r import (
    ModelError,
    anova,
    augment,
    binomial,
    coefplot,
    factor,
    glm,
    linearHypothesis,
    lm,
    modelsummary,
    step,
    summary,
    tidy,
    vcovHC,
)


def test_editing_augment_leaves_the_fit_alone(mtcars):
    fit = lm("mpg ~ wt + hp", mtcars)
    before, rows = vcovHC(fit).to_numpy().copy(), augment(fit)
    for column in ("mpg", "wt", ".resid", ".fitted"):
        rows.loc[rows.hp > 100, column] = 0
    assert (vcovHC(fit).to_numpy() == before).all()
    assert augment(fit).equals(augment(lm("mpg ~ wt + hp", mtcars)))


def test_tidy_reads_the_summary_that_it_is_given(mtcars):
    rows = tidy(summary(glm("am ~ wt", binomial, mtcars), dispersion=4), conf_int=True)
    assert rows["std.error"].tolist() == pytest.approx([2 * 4.509706, 2 * 1.436416], rel=1e-6)
    assert np.allclose(rows["conf.high"] - rows["estimate"], 1.959964 * rows["std.error"])


@pytest.mark.parametrize(
    "copied", [lambda x: x, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_stepped_fit_has_both_its_steps_and_its_verb(mtcars, copied):
    fit = copied(step(lm("mpg ~ wt + hp + drat", mtcars), trace=0))
    assert fit.anova["Step"].tolist() == ["", "- drat"]
    assert str(fit.anova()) == str(anova(fit)) == str(anova(lm("mpg ~ wt + hp", mtcars)))


def test_two_coefficients_of_one_name(mtcars):
    fit = lm("mpg ~ q + q1", mtcars.assign(q=factor(mtcars.am), q1=mtcars.wt))
    text = str(modelsummary([fit]))
    assert "-0.024" in text and "-5.353" in text
    assert len(coefplot(fit).get_yticklabels()) == 2
    with pytest.raises(ModelError, match="two coefficients"):
        linearHypothesis(fit, "q1 = 0")


def test_a_fit_is_not_a_list(mtcars):
    fit = lm("mpg ~ wt", mtcars)
    with pytest.raises(TypeError, match=r"write `\[fit\]`"):
        list(fit)
    with pytest.raises(KeyError, match="by its name"):
        fit[1]


def test_completion_offers_fields_and_verbs_only(mtcars):
    offered = set(dir(lm("mpg ~ wt", mtcars)))
    assert {"coef", "residuals", "summary", "to_html"} <= offered and "solution" not in offered
