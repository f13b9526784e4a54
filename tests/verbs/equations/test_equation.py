"""The coefficients here are those of R's listings in tests/conformance."""

import pickle
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from lmfit_r import LmfitError, binomial, equation, glm, lm, options, predict


@pytest.fixture
def crossed(birthwt):
    return lm("bwt ~ factor(smoke) * age", birthwt)


def test_equations(birthwt, crossed):
    additive = equation(lm("bwt ~ age + factor(smoke)", birthwt))
    assert additive == "predicted bwt = 2791 + 11.29 * age - 278.4 * [smoke = 1]"
    assert r"\widehat{\text{bwt}} = 2791 + 11.29 \cdot \text{age}" in additive._repr_latex_()
    assert equation(crossed, by="smoke").split("\n") == [
        "smoke = 0: predicted bwt = 2406 + 27.73 * age",
        "smoke = 1: predicted bwt = 3204 - 18.84 * age",
    ]
    logistic = glm("low ~ age + lwt + factor(race) + smoke", binomial, birthwt)
    assert equation(logistic).startswith("logit(P(low = 1)) = 0.3325 - 0.02248 * age")


def test_group_equations_do_not_depend_on_the_contrasts(birthwt, crossed):
    summed = lm("bwt ~ factor(smoke) * age", birthwt, contrasts={"factor(smoke)": "contr.sum"})
    assert equation(summed, by="smoke") == equation(crossed, by="factor(smoke)")


def test_awkward_groups(mtcars):
    empty_cell = equation(lm("mpg ~ factor(cyl) * factor(gear)", mtcars), by="cyl")
    assert "cyl = 8: predicted mpg = 15.05 + NA * [gear = 4]" in empty_cell
    assert "cyl^2" not in equation(lm("mpg ~ cyl + I(cyl^2) + wt", mtcars), by="cyl")


def by_hand(text, table):
    """The prediction that a reader would get from the text alone."""
    first, *definitions = text.replace("\n    ", " ").split("\n")
    right = first.split(" = ", 1)[1]
    pairs = [
        re.fullmatch(r"(?:where|and) +([\w]+\(.*?\)[\w.]*) = (.*)", x).groups() for x in definitions
    ]
    for name, meaning in sorted(pairs, key=lambda pair: -len(pair[0])):
        right = right.replace(name, f"({meaning})")
    right = re.sub(r"\[(\w+) = (\w+)\]", r"(1 * (\1 == \2))", right).replace("^", "**")
    return eval(right, {name: table[name].to_numpy() for name in table})  # noqa: S307


@pytest.mark.parametrize(
    "right",
    [
        "scale(wt) * scale(hp, scale = FALSE)",
        "scale(wt, center = FALSE) + I(scale(year)^2)",
        "poly(hp, 2) * am",
        "poly(year, 5) + poly(wt, 1)",
        "poly(wt, hp, degree = 2)",
        "poly(wt, degree = 3, raw = TRUE)",
        "ordered(cyl) * I(wt - mean(wt))",
        "C(factor(gear), sum) + C(factor(cyl), helmert)",
    ],
)
def test_a_reader_can_compute_a_prediction(right, mtcars):
    table = mtcars.assign(year=1990 + mtcars.qsec)
    fit = lm(f"mpg ~ {right}", table)
    np.testing.assert_allclose(by_hand(equation(fit), table), predict(fit), atol=0.05)
    np.testing.assert_allclose(by_hand(equation(fit, digits=12), table), predict(fit), atol=1e-7)


def test_a_spline_has_its_knots(mtcars):
    text = equation(lm("mpg ~ ns(hp, 2)", mtcars), width=200)
    assert text.endswith("natural splines with knots 123 and boundary knots 52, 335")


@pytest.fixture
def long(birthwt):
    table = birthwt.assign(age_group=np.where(birthwt.age < 25, "≤24 (μ ± 2°)", "≥25"))
    return glm("low ~ age_group * poly(lwt, 2) * factor(smoke) + scale(ftv)", binomial, table)


def test_text_wraps(long):
    whole = equation(long, width=9999)
    for width in (50, 80):
        with options(width=width):
            text = equation(long)
        assert max(map(len, str(text).split("\n"))) <= width
        assert text.replace("\n    ", " ") == whole and text.to_html() == whole.to_html()
    with pytest.raises(LmfitError, match="at least 10"):
        equation(long, width=0)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_mathematics_fits_a_page_of_pdftex(long, tmp_path):
    body = equation(long).to_latex() + equation(long, by="age_group").to_latex(label="eq-fit")
    start = r"\documentclass{article}\usepackage{amsmath}\begin{document}"
    (tmp_path / "a.tex").write_text(f"{start}\n{body}\n\\end{{document}}", encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "a.tex"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert result.returncode == 0 and r"Overfull \hbox" not in result.stdout, result.stdout


def test_exports(crossed, tmp_path):
    result = equation(crossed)
    assert result.to_markdown(label="eq-fit").endswith("$$ {#eq-fit}")
    for export in (result.to_latex, result.to_markdown, result.to_html):
        assert "27.73 " in export() and "27.7 " in export(digits=3)
    with pytest.raises(LmfitError, match="keeps only the text"):
        pickle.loads(pickle.dumps(result)).to_latex(digits=2)
    docx = pytest.importorskip("docx")
    result.to_docx(tmp_path / "a.docx")
    assert docx.Document(tmp_path / "a.docx").paragraphs[0].text == result.replace("\n    ", " ")


def test_times_are_given_their_units():
    days = pd.to_timedelta([0, 1, 2, 4], "D")
    table = pd.DataFrame(
        {"y": [1, 3, 5, 9], "stay": days, "day": pd.Timestamp("1970-01-11") + days}
    )
    table["at"] = (table.day + pd.Timedelta("1h")).dt.tz_localize("Asia/Tokyo")
    assert equation(lm("y ~ day", table)).splitlines() == [
        "predicted y = -19 + 2 * day",
        "where day = days since 1970-01-01",
    ]
    assert equation(lm("y ~ as.numeric(stay)", table)).endswith("where stay = days")
    assert equation(lm("y ~ scale(at)", table)).endswith("at = seconds since 1970-01-01 UTC")
    assert "where" not in equation(lm("y ~ weekdays(day)", table))
    table["left"] = table["at"] + pd.to_timedelta([2, 3, 7, 30], "h")
    assert equation(lm("y ~ as.numeric(left - at)", table)).endswith("where (left - at) = hours")
    weeks = 'difftime(left, at, units = "weeks")'
    assert equation(lm(f"y ~ as.numeric({weeks})", table)).endswith(f"where {weeks} = weeks")
