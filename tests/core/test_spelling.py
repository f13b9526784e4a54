import ast

import numpy as np
import pytest

import lmfit_r
from lmfit_r.core.spelling import in_r
from lmfit_r.language.deparse import deparse


@pytest.mark.parametrize(
    ("python", "r"),
    [
        ('d["mpg"]', "d$mpg"),
        ("d.mpg.to_numpy()", "d$mpg"),
        ('d["a b"]', "d$`a b`"),
        ("[1, -2.5, True, None]", "c(1, -2.5, TRUE, NA)"),
        ("np.array([1, 2])", "c(1, 2)"),
        ("np.log(d.mpg) ** 2 / (1 + x)", "log(d$mpg)^2/(1 + x)"),
        ("d[(d.am == 1) & ~(d.vs > 0)]", "d[d$am == 1 & !d$vs > 0, ]"),
        ('d.mpg[d["g"] == "a"]', 'd$mpg[d$g == "a"]'),
        ('d.loc[d.am == 1, "mpg"]', 'd[d$am == 1, "mpg"]'),
        ('d[["mpg", "wt"]]', 'd[, c("mpg", "wt")]'),
        ("cooks_distance(fit)", "cooks.distance(fit)"),
        ('lr.lm("mpg~wt", data=d, subset="am==1")', "lm(mpg ~ wt, data = d, subset = am == 1)"),
        ("my_own(x, by_row=True)", "my_own(x, by_row = TRUE)"),
        # R would read these otherwise, so they stay Python.
        ("d.iloc[0:9]", "d.iloc[0:9]"),
        ("x[0]", "x[0]"),
        ("d.dropna()", "d.dropna()"),
        ("a ^ b", "a ^ b"),
    ],
)
def test_python_in_r_s_words(python, r, mtcars):
    known = {**vars(lmfit_r), "d": mtcars, "np": np, "lr": lmfit_r}

    def resolve(node):
        if isinstance(node, ast.Attribute):
            return getattr(resolve(node.value), "__dict__", {}).get(node.attr)
        return known.get(getattr(node, "id", None))

    assert deparse(in_r(ast.parse(python, mode="eval").body, resolve)) == r
