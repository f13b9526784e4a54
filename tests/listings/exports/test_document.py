import io
import re
import shutil
import subprocess
import sys
from html import escape
from html.parser import HTMLParser

import numpy as np
import pytest
from markdown_it import MarkdownIt

from lmfit_r import (
    LmfitError,
    TukeyHSD,
    anova,
    aov,
    avg_predictions,
    boot,
    boot_ci,
    cld,
    coef,
    coefci,
    coeftest,
    confint,
    data,
    deltaMethod,
    dose_p,
    emmeans,
    emtrends,
    equation,
    eta_squared,
    explain,
    glht,
    glm,
    lm,
    mcp,
    modelsummary,
    ncvTest,
    options,
    p_adjust,
    pairs,
    pairwise_t_test,
    residuals,
    set_seed,
    summary,
    t_test,
    waldtest,
    xtabs,
)
from lmfit_r.listings.exports.markdown import markdown_text

LABELS = ["<b>x</b>", "a|b ≥65 µ°", "_c_ 5%", "&amp; *d*", r"$e$ \f", "[g](h) #~^{}"]


class Cells(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.rows, self.tags, self.inside = [], set(), False
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "tr":
            self.rows.append([])
        if tag in ("td", "th"):
            self.rows[-1].append("")
            self.inside = True

    def handle_endtag(self, tag):
        self.inside &= tag not in ("td", "th")

    def handle_data(self, text):
        if self.inside:
            self.rows[-1][-1] += text


def rendered(result):
    markdown = MarkdownIt().enable(["table", "strikethrough"]).render(result.to_markdown())
    return [Cells(text) for text in (markdown, result.to_html())]


@pytest.fixture
def awkward(mtcars):
    d = mtcars.assign(g=(["__", *LABELS] * 5)[:32]).rename(columns={"mpg": "<i>m_$</i>"})
    return lm("`<i>m_$</i>` ~ g + wt", d)


def test_exports_have_the_digits_of_the_text(birthwt):
    fit = lm("bwt ~ factor(smoke) * age", birthwt)
    for result in (summary(fit), anova(fit), confint(fit)):
        lines = [line.split() for line in str(result).split("\n")]
        for form in rendered(result):
            assert all(" ".join(row).split() in lines for row in form.rows if row[1:])
    for text in (summary(fit).to_markdown(), summary(fit).to_html(), summary(fit).to_latex()):
        assert "709.3 on 185" in text and "0.06909" in text


def test_labels_stay_text(awkward):
    for result in (summary(awkward), confint(awkward), modelsummary({"<u>": awkward})):
        for form in rendered(result):
            assert {f"g{label}" for label in LABELS} <= {row[0].strip() for row in form.rows}
    for result in (anova(awkward), explain(awkward), modelsummary({"<u>": awkward}, title="# <i>")):
        for form in rendered(result):
            assert not form.tags & {"b", "i", "u", "em", "a", "h1", "code"}


def test_latex_escapes(awkward):
    text = confint(awkward).to_latex()
    assert r"g\$e\$ \textbackslash{}f" in text and r"g\_c\_ 5\%" in text and r"\toprule" in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles(awkward, tmp_path):
    results = summary(awkward), anova(awkward), modelsummary(awkward, statistic="conf.int")
    results += TukeyHSD(aov(awkward), "g"), equation(awkward, by="g"), explain(awkward)
    body = "\n\n".join(result.to_latex() for result in results)
    start = r"\documentclass{article}\usepackage{booktabs,amsmath}\begin{document}"
    (tmp_path / "report.tex").write_text(f"{start}\n{body}\n\\end{{document}}", encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "report.tex"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert result.returncode == 0, result.stdout


def test_no_export_is_pandas_own(mtcars):
    limits = confint(lm("mpg ~ wt", mtcars))
    for call in (lambda: limits.to_html(classes="wide"), lambda: limits.to_latex("file.tex")):
        with pytest.raises(TypeError, match=r"pd\.DataFrame\(result\)\.to_"):
            call()
    assert r"2.5 \%" in limits.to_latex(caption="Limits")
    noted = limits.assign(note=["5%", "b"])
    assert r"5\%" in noted.to_latex() and 'class="lmfit_r"' in noted.to_html()


def test_caption_label_and_digits(mtcars):
    table = anova(lm("mpg ~ wt", mtcars))
    given = {"caption": "Fuel & weight", "label": "tbl-fuel", "digits": 3}
    latex, html, markdown = (
        export(**given) for export in (table.to_latex, table.to_html, table.to_markdown)
    )
    assert r"\caption{Fuel \& weight}\label{tbl-fuel}" in latex
    assert latex.index("Response: mpg") < latex.index(r"\end{tabular}")
    assert re.search(r'<table id="tbl-fuel".*Fuel &amp; weight</caption>.*<tfoot>.*mpg', html, re.S)
    assert markdown.startswith("Table: Fuel &amp; weight {#tbl-fuel}\n\n|")
    # As R's print(anova(fit), digits = 3).
    assert all("91.4" in text and "848" in text for text in (latex, html, markdown))
    assert r"\begin{table}" not in table.to_latex()
    with pytest.raises(LmfitError, match="A title goes in `caption`"):
        table.to_html(label='x" onload="')


def test_the_groups_of_one_result_form_one_table():
    text = TukeyHSD(aov("breaks ~ wool + tension", data("warpbreaks"))).to_html()
    titles = re.findall(r"<caption.*?>(.*?)</caption>", text)
    assert titles == ["Tukey multiple comparisons of means"]
    header, wool, _, tension, *_ = Cells(text).rows
    assert header == ["", "Difference", "Lower limit", "Upper limit", "Adjusted p-value"]
    assert (wool, tension) == (["wool"], ["tension"])
    assert "<p>" not in text and "95% family-wise" in text


def test_a_p_value_is_never_zero():
    iris = data("iris")
    tukey = TukeyHSD(aov("Petal.Length ~ Species", iris))
    exact = lm("y ~ x", {"x": np.arange(999.0), "y": np.arange(999.0) + np.arange(999) % 2})
    assert summary(exact).coefficients.iloc[1, 3] == 0
    table = summary(exact).coefficients
    for result in (tukey, table, table.round(2), table["Pr(>|t|)"]):
        assert re.fullmatch(r"<0\.0+1", Cells(result.to_html()).rows[2][-1].strip())


def test_effect_sizes_are_a_table(mtcars):
    sizes = eta_squared(aov("mpg ~ factor(cyl)", mtcars), ci=None)
    assert Cells(sizes.to_html(digits=3)).rows == [["Parameter", "Eta2"], ["factor(cyl)", "0.732"]]


def test_a_cross_table_names_both_variables(mtcars):
    assert Cells(xtabs("~ cyl + am", mtcars).to_html()).rows[0] == ["cyl / am", "0", "1"]


def test_labels_are_no_emoji_links_or_dashes():
    assert markdown_text("age:smoking:sex") == r"age\:smoking:sex"
    assert markdown_text("a:b 1--2 www.x.org") == r"a:b 1-\-2 www\.x.org"


def test_a_long_latex_table_goes_on_over_the_page(birthwt):
    text = residuals(lm("bwt ~ age", birthwt)).to_latex()
    assert text.count(r"\begin{tabular}") == 5 and text.count("&") == 189


@pytest.mark.parametrize("encoding", ["cp1251", "cp932", "ascii"])
def test_code_pages_without_a_superscript(mtcars, encoding, monkeypatch):
    table = modelsummary(lm("mpg ~ wt", mtcars))
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding))
    print(table, repr(table), table.to_markdown(), table.to_html(), table.to_latex())
    assert "Adj. R2" in str(table) and "R&#178;" in table.to_markdown()


def test_the_option_that_shows_tables(mtcars):
    fit = lm("mpg ~ wt", mtcars)
    test = t_test(mtcars.mpg)
    for result in (fit, summary(fit), anova(fit), coef(fit), test):
        assert result._repr_html_() is None and result._repr_latex_() is None
        assert result._display_()._mime_() == ("text/html", f"<pre>{escape(repr(result))}</pre>")
        with options(display="tables"):
            assert result._repr_html_() == result.to_html() == result._display_()._mime_()[1]
            assert result._repr_latex_() == result.to_latex()
            assert test.statistic._repr_html_() is None
    with pytest.raises(LmfitError, match='"text" or "tables"'):
        options(display="html")


def test_the_tables_of_one_result_all_float_or_none_does():
    both = summary(lm("cbind(mpg, hp) ~ wt", data("mtcars")))
    floats = re.findall(r"\\begin\{table\}.*?\\end\{table\}", both.to_latex(caption="A"), re.S)
    assert [("\\caption" in x, "Response hp" in x) for x in floats] == [
        (True, False),
        (False, True),
    ]
    assert r"\begin{table}" not in both.to_latex()


def test_the_score_test_is_a_table(mtcars):
    test = ncvTest(lm("mpg ~ wt + hp + factor(cyl)", mtcars), "~ wt + hp")
    assert Cells(test.to_html(digits=4)).rows[:2] == [
        ["Chisquare", "Df", "p"],
        ["2.393", "2", "0.3"],
    ]


def last_cells(result):
    return [row[-1].strip() for row in Cells(result.to_html()).rows]


def test_a_p_value_with_no_heading_is_never_zero():
    iris = data("iris")
    assert last_cells(p_adjust([0, 1e-9, 0.5])) == ["<0.001", "2e-09", "5e-01"]
    for given in ([1e-9, 0.0123], {"a": 1e-9, "b": 0.0123}):
        assert last_cells(p_adjust(given).round(3)) == ["<0.001", "0.012"]
    adjusted = pairwise_t_test(iris["Sepal.Width"], iris.Species).p_value.round(3)
    assert last_cells(adjusted)[1:] == ["NA", "0.003"]
    assert last_cells(adjusted.loc["virginica"])[1:] == ["<0.001", "0.003"]
    fit = lm("Sepal.Width ~ Species", iris)
    tests = summary(glht(fit, mcp(Species="Dunnett"))).test
    assert last_cells(tests.pvalues.round(2)) == ["<0.01"] * 2
    assert last_cells(summary(fit).coefficients.T.round(3))[-1] == "<0.001"
    assert str(p_adjust([0, 0.5])) == "[1] 0.0 0.5"


def test_a_bound_is_true_of_a_p_value_rounded_to_two_places():
    assert last_cells(p_adjust([0.004]).round(2)) == ["<0.01"]


def test_the_summary_of_a_cross_table_is_a_table():
    counts = xtabs("n ~ a + b", {"a": list("xxyy"), "b": list("uvuv"), "n": [900, 0, 0, 900]})
    assert Cells(summary(counts).to_html(digits=2)).rows[:2] == [
        ["Chisq", "df", "p-value"],
        ["1800", "1", "<2e-16"],
    ]


def test_bootstrap_intervals_are_a_table():
    set_seed(1)
    means = boot(data("cars").dist.to_numpy(), lambda x, rows: x[rows].mean(), R=999)
    rows = Cells(boot_ci(means, [0.9, 0.95], ["perc", "bca"]).to_html()).rows
    assert [row[:2] for row in rows[1:3]] == [["Percentile", "90%"], ["Percentile", "95%"]]
    assert rows[4] == ["BCa", "95%", "36.54", "50.34"]


def test_strata_form_one_table_though_only_one_has_stars():
    text = summary(aov("yield ~ N + Error(block)", data("npk"))).to_html()
    assert text.count("<table") == 1 and text.count("Signif. codes") == 1
    labels = [row[0] for row in Cells(text).rows[1:-1]]
    assert labels == ["Error: block", "Residuals", "Error: Within", "N", "Residuals"]


def test_tables_with_notes_of_their_own_stay_apart(mtcars):
    assert summary(lm("cbind(mpg, hp) ~ wt", mtcars)).to_html().count("<table") == 2


def test_marginal_means_have_a_reader_s_headings():
    fit = glm("breaks ~ wool * tension", "poisson", data("warpbreaks"))
    means = emmeans(fit, "~ wool | tension", type="response")
    header, group, *_ = Cells(means.to_html()).rows
    assert header == ["wool", "Rate", "SE", "Lower limit", "Upper limit"]
    assert group == ["tension = L"]
    assert Cells(pairs(means).to_html()).rows[0] == ["Contrast", "Ratio", "SE", "z", "p-value"]
    assert "Tested value" in summary(pairs(means), null=1).to_markdown()
    assert "asymp.LCL" in str(means)


def test_colab_gets_r_s_text_for_a_table(mtcars, monkeypatch):
    monkeypatch.setitem(sys.modules, "google.colab", type(sys)("google.colab"))
    fit = lm("mpg ~ wt", mtcars)
    for result in (anova(fit), confint(fit), coef(fit), xtabs("~ cyl + am", mtcars)):
        assert result._repr_html_() == f"<pre>{escape(repr(result))}</pre>"


def test_the_notes_of_marginal_means_are_sentences():
    means = emmeans(lm("breaks ~ wool + tension", data("warpbreaks")), "~ tension")
    notes = summary(pairs(means), infer=True, level=0.9).to_markdown().split("\n\n")[-1]
    assert notes.split("  \n") == [
        "Averaged over the levels of wool.",
        "Limits are of 90% confidence intervals.",
        "Intervals are adjusted by Tukey's method for comparing a family of 3 estimates.",
        "Tests are adjusted by Tukey's method for comparing a family of 3 estimates.",
    ]


def test_the_letters_of_a_glm_are_exported_without_its_infinite_df():
    fit = glm("breaks ~ tension", "poisson", data("warpbreaks"))
    for form in rendered(cld(emmeans(fit, "~ tension", type="response"), Letters="abc")):
        assert form.rows[0] == ["tension", "Rate", "SE", "Lower limit", "Upper limit", "Group"]
        assert [row[-1] for row in form.rows[1:4]] == ["a", "b", "c"]


def test_each_part_of_a_list_keeps_its_groups_in_one_table():
    fit = lm("breaks ~ wool * tension", data("warpbreaks"))
    text = emmeans(fit, "pairwise ~ tension | wool").to_markdown()
    assert re.findall("Table: (.*)", text) == ["Marginal means", "Contrasts"]
    assert re.findall(r"\*wool = (.)\*", text) == ["A", "B", "A", "B"]


@pytest.mark.parametrize(
    "verb",
    [
        coeftest,
        coefci,
        dose_p,
        lambda fit, **options: waldtest(fit, "age", **options),
        lambda fit, **options: deltaMethod(fit, "exp(age)", **options),
        lambda fit, **options: pairs(emmeans(fit, "~ smoke", **options)),
        lambda fit, **options: emtrends(fit, "~ smoke", var="age", **options),
    ],
)
def test_an_export_names_robust_errors_though_r_s_text_does_not(verb, birthwt):
    fit = glm("low ~ age + smoke", "binomial", birthwt)
    robust = verb(fit, vcov="HC1")
    assert "Standard errors: HC1" in robust.to_html()
    assert "HC1" not in str(robust)
    assert "Standard errors" not in verb(fit).to_html()


def test_a_backslash_in_a_level_is_exported_once(mtcars):
    cars = mtcars.assign(g=[r"a\b", "c"] * 16, h=[r"d\e"] * 16 + ["f"] * 16)
    fit = lm("mpg ~ g + h", cars)
    for result in (emmeans(fit, "~ g | h"), avg_predictions(fit, by=["g", "h"])):
        for form in rendered(result):
            text = " ".join(cell for row in form.rows for cell in row)
            assert r"a\b" in text and r"d\e" in text
