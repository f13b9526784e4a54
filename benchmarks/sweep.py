"""Every public function on a typical small input, and many on a large one, beside R.

The calls are in sweep_calls.txt.
"""

import inspect
import re
from pathlib import Path

import numpy as np
from workloads import Workload, table

import lmfit_r

SMALL_ROWS = 50
LARGE_ROWS = 100_000

# What the calls may use, in both sizes. It is written as the calls are.
_OBJECTS = """
x = d.x1 | x <- d$x1
y = d.y | y <- d$y
w = d.w | w <- d$w
p = d.p | p <- d$p
k = d.k | k <- d$k <- as.integer(d$k)
b = d.b | b <- d$b <- as.integer(d$b)
f1 = d.f1 | f1 <- d$f1
f2 = d.f2 | f2 <- d$f2
n = len(d) | n <- nrow(d)
positive = x > 0
numbers = d[["x1", "x2", "x3"]] | numbers <- d[c("x1", "x2", "x3")]
m = as_matrix(numbers)
covariance = cov(numbers)
lookup = data_frame(f2=levels(f2), score=[1, 2, 3])
fit = lm("y ~ x1 + x2 + f2", d)
reduced = lm("y ~ x1", d)
"""
_SMALL_OBJECTS = """
counts = table(f1, f2)
new = head(d, 3)
positive_fit = lm("w ~ x1", d)
anova_fit = aov("y ~ f2", d)
logistic = glm("b ~ x1", binomial, d)
count_fit = glm("k ~ x1", poisson, d)
mixed = lmer("y ~ x1 + (1 | f3)", d)
ridge = lm_ridge("y ~ x1 + x2", d, lambda_=[0, 1, 2])
components = prcomp(numbers)
means = emmeans(fit, "~ f2")
resampled = boot(x, lambda v, i: mean(v.iloc[i]), 999) | resampled <- boot(x, function(v, i) mean(v[i]), 999)
"""  # noqa: E501
_R_PREAMBLE = """
suppressMessages({library(boot); library(lmerTest); library(emmeans); library(multcomp)})
suppressMessages({library(marginaleffects); library(nlme)}); options(warn = -1); pdf(NULL)
"""
_FILE_READERS = ("load", "readRDS")  # Their time is that of the library that reads the file.
_R_KEEPS_UNDERSCORES = re.compile(r"avg_\w+|joint_tests|ref_grid|\w+_fit")


def _more_columns(d, rng):
    d["w"] = np.exp(d["x1"] / 4 + rng.normal(size=len(d)) / 3)
    d["p"] = rng.random(len(d))
    d["k"] = rng.negative_binomial(4, 0.6, len(d))
    d["b"] = (rng.logistic(size=len(d)) < d["x1"]).astype(int)


def _name_in_r(match):
    name = match.group()
    if _R_KEEPS_UNDERSCORES.fullmatch(name):
        return name
    return name.rstrip("_").replace("_", ".")


def in_r(call):
    """A call in R's spelling: formulas unquoted, dots in names, `c(...)`, TRUE and FALSE."""
    call = re.sub(r'"([^"]*~[^"]*)"', r"\1", call)
    call = re.sub(r"\w*_\w*", _name_in_r, call)
    call = call.replace("[", "c(").replace("]", ")")
    return call.replace("True", "TRUE").replace("False", "FALSE")


def _both_languages(line):
    """A line's code for us and for R. R has none where the line gives it as `-`."""
    # A bar inside a formula comes before the last quote of the Python, so it splits nothing.
    for bar in re.finditer(r" \| ", line):
        ours, theirs = line[: bar.start()], line[bar.end() :]
        if ours.count('"') % 2 == 0:
            return {"lmfit_r": ours} if theirs == "-" else {"lmfit_r": ours, "R": theirs}
    return {"lmfit_r": line, "R": in_r(line)}


def _setup(objects):
    lines = [_both_languages(line) for line in objects.splitlines() if line]
    return {
        "lmfit_r": "\n".join(line["lmfit_r"] for line in lines),
        "R": _R_PREAMBLE + "\n".join(line["R"] for line in lines),
    }


def _read_calls():
    """Each call's section, its code by contender, and whether it is timed on the large table."""
    section = ""
    for line in Path(__file__).with_name("sweep_calls.txt").read_text().splitlines():
        if line.startswith("["):
            section = line.strip("[]")
        elif line and not line.startswith("#"):
            yield section, _both_languages(line.removeprefix("* ")), line.startswith("*")


def _workloads(rows, objects, only_large):
    make = table(rows, 3, [2, 3, 8], shape=_more_columns)
    setup, size = _setup(objects), f"{rows:,} rows"
    workloads = []
    for section, code, is_large in _read_calls():
        if only_large and not is_large:
            continue
        name = f"{section}: `{code['lmfit_r']}`"
        if section == "plots":
            code["lmfit_r"] += "; import matplotlib.pyplot as plt; plt.close('all')"
        workloads.append(Workload(name, make, code, setup, brief=True, size=size, section=section))
    return workloads


def functions_left_out():
    """The public functions that no call of the sweep uses."""
    used = {word for _, code, _ in _read_calls() for word in re.findall(r"\w+", code["lmfit_r"])}
    public = [name for name in lmfit_r.__all__ if not inspect.isclass(getattr(lmfit_r, name))]
    return [name for name in public if name not in used and name not in _FILE_READERS]


GROUPS = {
    "sweep": _workloads(SMALL_ROWS, _OBJECTS + _SMALL_OBJECTS, only_large=False),
    "sweep_large": _workloads(LARGE_ROWS, _OBJECTS, only_large=True),
}
