import ast

import numpy as np
import pytest

import lmfit_r
from lmfit_r import data_frame, options, t_test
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


def test_words_in_a_loop_follow_what_their_names_stand_for():
    frame = data_frame(y=[1.0, 2.0, 4.0])
    names = []
    for d in (frame, frame.y, frame):
        names.append(t_test(d[d > 0]).data_name)
    assert names == ["d[d > 0, ]", "d[d > 0]", "d[d > 0, ]"]

    names = []
    for scipen in (0, 10):
        with options(scipen=scipen):
            names.append(t_test(frame.y * 100000).data_name)
    assert names == ["frame$y * 1e+05", "frame$y * 100000"]
