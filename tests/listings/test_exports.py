import shutil
import subprocess
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from lmfit_r import TukeyHSD, anova, aov, confint, equation, explain, lm, modelsummary, summary

LABELS = ["<b>x</b>", "a|b", "_c_ 5%", "&amp; *d*", r"$e$ \f", "[g](h) #~^{}"]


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
            assert all(" ".join(row).split() in lines for row in form.rows)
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


def test_with_arguments_the_method_is_pandas_own(mtcars):
    assert 'class="dataframe wide"' in confint(lm("mpg ~ wt", mtcars)).to_html(classes="wide")
