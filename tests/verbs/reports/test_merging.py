"""Tables beside and under one another keep every cell on the row and column that it had."""

import io

import pytest

import lmfit_r as r


@pytest.fixture
def births(birthwt):
    return birthwt.assign(race=r.factor(birthwt.race, labels=["White", "Black", "Other"]))


@pytest.fixture
def merged(births):
    crude = r.tbl_uvregression(births, "bwt", method=r.lm, include=["age", "race"], hide_n=True)
    fit = r.lm('bwt ~ lwt + relevel(race, "Other") + age', births)
    return r.tbl_merge([crude, r.tbl_regression(fit, vcov="HC1")], ["**Crude**", "Adjusted"])


def test_rows_are_matched_by_variable_and_level(merged):
    frame = merged.to_frame()
    assert list(frame.index) == ["age", "race", "White", "Black", "Other", "lwt"]
    assert frame["Crude", "Beta"].tolist() == ["12", "", "—", "-383", "-297", ""]
    assert frame.loc["Other", ("Adjusted", "Beta")] == "—"
    assert "Adjusted: Standard errors: HC1." in str(merged)


def test_every_export_has_the_spanners(merged):
    assert '<th colspan="3"' in merged.to_html()
    assert r"\multicolumn{3}{c}{Adjusted}" in merged.to_latex()
    assert r"\cmidrule(lr){2-4} \cmidrule(lr){5-7}" in merged.to_latex()
    assert "Crude: 95% CI" in merged.to_markdown()
    docx, stream = pytest.importorskip("docx"), io.BytesIO()
    merged.modify_header(estimate_2="Grams").to_docx(stream)
    spanners, headers, *_ = docx.Document(stream).tables[0].rows
    assert [cell.text for cell in spanners.cells] == ["", *["Crude"] * 3, *["Adjusted"] * 3]
    assert headers.cells[4].text == "Grams"


def test_a_long_spanner_widens_its_columns(births):
    table = r.tbl_regression(r.lm("bwt ~ age", births), conf_int=False)
    lines = str(r.tbl_merge({"Adjusted for nothing at all": table, "B": table})).split("\n")
    assert lines[1].index("at all") + len("at all") == lines[2].index("p-value") + len("p-value")


def test_missing_counts_stay_under_the_levels(births):
    some = births[births.race != "Other"].astype({"race": str})
    some.loc[some.index[0], "race"] = None
    tables = [r.tbl_summary(part, include="race") for part in (some, births)]
    frame = r.tbl_merge(tables, tab_spanner=False).to_frame()
    assert list(frame.index) == ["race", "Black", "White", "Other", "Unknown"]
    assert list(frame.columns) == ["N = 122", "N = 189"]


def test_models_with_other_terms_merge_above_their_statistics(mtcars):
    tables = [r.modelsummary(r.lm(formula, mtcars)) for formula in ("mpg ~ wt", "mpg ~ hp")]
    labels = list(r.tbl_merge(tables).to_frame().index)
    assert labels == ["(Intercept)", "", "wt", "", "hp", "", "n", "R²", "Adj. R²"]


def test_a_stack_repeats_headers_that_differ(births):
    odds = r.tbl_regression(r.glm("low ~ age", r.binomial, births), exponentiate=True)
    rates = r.tbl_regression(r.glm("ftv ~ age", r.poisson, births), exponentiate=True).add_n()
    stack = r.tbl_stack([odds, odds, rates], group_header=["A", "B", "Visits"])
    frame = stack.to_frame()
    assert list(frame.index) == ["A", "age", "B", "age", "Visits", "", "age"]
    assert frame["OR"].tolist()[:6] == ["", "0.95", "", "0.95", "", "IRR"]
    assert frame["N"].tolist() == [*[""] * 5, "N", "189"]
    assert r"\textit{Visits}" in stack.to_latex() and "IRR = Incidence" in stack.to_html()


def test_refusals(merged, mtcars):
    with pytest.raises(r.LmfitError, match="takes a list of tables"):
        r.tbl_merge([r.lm("mpg ~ wt", mtcars)])
    with pytest.raises(r.LmfitError, match="1 headings for 2 tables"):
        r.tbl_stack([merged, merged], "A")
