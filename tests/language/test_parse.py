import random
import warnings

import pytest

from lmfit_r import FormulaError, LimitError, LmfitError, LmfitWarning, bptest, lm
from lmfit_r.language.deparse import deparse
from lmfit_r.language.parse import parse


def shape(node):
    if node.kind == "chain":
        operands = [shape(arg) for arg in node.args]
        return f"<{operands[0]}{''.join(map(str.__add__, node.tags, operands[1:]))}>"
    return f"<{node.value}{shape(node.args[0])}>" if node.kind == "unary" else deparse(node)


@pytest.mark.parametrize(
    ("text", "grouped"),
    [
        ("-a^b", "<-<a^b>>"),
        ("a^-b*c", "<<a^<-b>>*c>"),
        ("a^b^c", "<a^<b^c>>"),
        ("-a:b", "<<-a>:b>"),
        ("a*!b+c", "<a*<!<b+c>>>"),
        ("!a==b&c", "<<!<a==b>>&c>"),
        ("a+b%in%c:d*e", "<a+<<b%in%<c:d>>*e>>"),
        ("-!a+b", "<-<!<a+b>>>"),
    ],
)
def test_formulaic_groups_by_r_s_precedence(text, grouped):
    assert shape(parse(text)) == grouped


@pytest.mark.parametrize(
    ("formula", "words", "culprit"),
    [
        ("mpg ~ wt + * hp", "missing before", "*"),
        ("mpg ~ log(wt", "never closed", "("),
        ("mpg ~ wt hp", "operator is missing", "hp"),
        ("mpg ~ wtt", "no column `wtt`; did you mean `wt`", "wtt"),
        ("mpg ~ np.log(wt)", r"as `log\(\)`", "np.log(wt)"),
        ("mpg ~ poly(wt, 2, raw=True)", "as `TRUE`", "True"),
        ("mpg ~ I(am and vs)", "as `&`", "and"),
        ("mpg ~ wt + Error(cyl)", "strata", "Error(cyl)"),
        ("mpg ~ wt + (1 | cyl)", "random effects", "1 | cyl"),
        ("mpg ~ wt^0.5", r"I\(x\^2\)", "0.5"),
        ("mpg ~ I(wt<-2)", "assigns", "<-"),
        ("mpg ~ I(2 < wt <= 4)", "doesn't chain", "2 < wt <= 4"),
        ("mpg ~ I(am == vs == 1)", "doesn't chain", "am == vs == 1"),
    ],
)
def test_errors_point_at_their_place(formula, words, culprit, mtcars):
    with pytest.raises(FormulaError, match=words) as caught:
        lm(formula, mtcars)
    line, carets = str(caught.value).split("\n")[-2:]
    assert line[carets.index("^") : len(carets)] == culprit


def test_several_responses_are_refused_by_name(mtcars):
    with pytest.raises(FormulaError, match="several responses"):
        bptest("cbind(mpg, hp) ~ wt", data=mtcars)


@pytest.mark.parametrize(
    "right",
    [
        "(" * 60 + "wt" + ")" * 60,
        "-" * 60 + "wt",
        "I(" + "^".join(["wt"] * 60) + ")",
        "wt" + "[1]" * 3000,
        "+".join(["wt"] * 30_000),
        "wt" + " " * 600_000,
        "I(1:1e12)",
        "poly(wt, 1e6)",
        "rep(wt, 1e9)",
        "cut(wt, 1e9)",
    ],
    ids=range(10),
)
def test_limits(right, mtcars):
    with pytest.raises(LimitError):
        lm(f"mpg ~ {right}", mtcars)


PIECES = [
    *"()[]+-*/:^~,=$.!&|<>`'\"%#\\ \n{}_0129é",
    *("wt", "mpg", "cyl", "g", "%in%", "%%", "[[", "]]", "NA", "NULL", "TRUE", "1e308", "-1", "::"),
    *("I(", "log(", "c(", "factor(", "poly(", "ns(", "bs(", "cut(", "C(", "scale(", "cbind("),
    *("ifelse(", "offset(", "rep(", "seq(", "relevel(", "interaction(", "quantile(", "resid("),
    *("wt", "g", ")", ")", ",", "+", "'a'", "mtcars", "as.Date(", "matrix(", "pmax("),
]


def random_expression(rng, depth):
    leaves = ["wt", "g", "cyl", "2", "0", "-1", "NA", "NULL", "'a'", "TRUE", "Inf", "c(1,2)"]
    if not depth:
        return rng.choice(leaves)
    parts = [random_expression(rng, rng.randrange(depth)) for _ in range(rng.randint(1, 3))]
    if rng.random() < 0.3:
        return rng.choice(["+", ":", "*", "==", "&", "%in%", "^", "<"]).join(parts)
    return rng.choice([p for p in PIECES if len(p) > 1 and p[-1] == "("]) + ",".join(parts) + ")"


@pytest.mark.parametrize("seed", range(4))
def test_any_text_gives_a_fit_or_one_of_our_errors(seed, mtcars):
    rng, outcomes = random.Random(seed), set()
    mtcars["g"] = list("abcd") * 8
    for _ in range(1000):
        soup = "".join(rng.choices(PIECES, k=rng.randint(0, 8)))
        text = rng.choice([soup, f"mpg ~ {soup}", f"mpg ~ {random_expression(rng, 3)}"])
        try:
            with warnings.catch_warnings(action="ignore", category=LmfitWarning):
                str(lm(text, mtcars).summary())
            outcomes.add("fit")
        except LmfitError:
            outcomes.add("refused")
    assert outcomes == {"fit", "refused"}
