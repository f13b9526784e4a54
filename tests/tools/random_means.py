"""Compare marginal means on random models with live R: `python -m tools.random_means 500`."""

import argparse
import collections
import re
import sys

import numpy as np
import pandas as pd

from tools.cases import agree, run_python, run_r
from tools.differential import first_differences, run_suite
from tools.random_models import Trial, frame_to_r, to_r

_RIGHT_SIDES = [
    "a", "a + b", "a * b", "a * b + x", "a * x + b", "a * b * g", "a + b + g + two", "a * two + b",
    "a * factor(k) + b", "a + b * flag", "a * poly(x, 2) + b", "a + b + log(z)", "0 + a + b",
    "a * b + offset(log(z))", "a / b + g", "a + b + x * z", "ordered(k) + a * b",
]  # fmt: skip
_FITS = [
    *["lm('y ~ {}', d)"] * 4, "aov('y ~ {}', d)", "lm('y ~ {}', d, weights='w')",
    "lm('log(y) ~ {}', d)", "lm('sqrt(y) ~ {}', d)", "lm('log(y + 1) ~ {}', d, subset='z > 1.2')",
    "glm('count ~ {}', poisson, d)", "glm('count ~ {}', quasipoisson, d)",
    "glm('cbind(hits, 20 - hits) ~ {}', binomial, d)", "glm('y ~ {}', Gamma(\"log\"), d)",
]  # fmt: skip
_ADJUSTMENTS = ["tukey", "sidak", "scheffe", "dunnettx", "bonferroni", "holm", "fdr", "BY", "none"]
_FAMILIES = ["revpairwise", "trt.vs.ctrl", "trt.vs.ctrlk", "eff", "del.eff", "poly", "consec"]
_CONFOUNDED = re.compile(r"(?<=\(confounded\)).*")
_NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]\d+)?")


def random_table(random):
    rows = int(random.integers(30, 150))

    def factor(levels):
        return random.choice(levels, rows, p=random.dirichlet(np.full(len(levels), 8)))

    d = pd.DataFrame(
        {
            "a": factor(["ctl", "hi", "low-dose", "mid", "top"][: random.integers(2, 6)]),
            "b": factor(["B1", "B2", "B3"][: random.integers(2, 4)]),
            "g": factor(["f", "m"]),
            "k": factor([0.5, 1, 12]),
            "two": factor([0.0, 1.0]),
            "flag": factor([True, False]),
            "x": random.normal(5, 2, rows),
            "z": random.uniform(1, 4, rows),
            "w": random.uniform(0.5, 3, rows),
        }
    )
    if random.random() < 0.25:
        d = d[(d["a"] != "hi") | (d["b"] != "B2")].reset_index(drop=True)
    signal = (d["a"] == "hi") * 0.4 + (d["b"] == "B2") * 0.3 + d["x"] / 20
    d["y"] = np.exp(signal + random.normal(0, 0.3, len(d))) * 10.0 ** random.integers(-1, 4)
    d["count"] = random.poisson(8 * np.exp(signal))
    d["hits"] = random.binomial(20, 1 / (1 + np.exp(-signal)))
    d.loc[random.random(len(d)) < 0.03, "y"] = np.nan
    return d


def trial(random):
    def pick(choices):
        return choices[random.integers(len(choices))]

    right = pick(_RIGHT_SIDES)
    used = set(re.findall(r"\w+", right))
    other = pick([x for x in ("b", "g", "k", "two", "flag") if x in used] or [None])

    def means(left=""):
        specs = pick(["a", f"a | {other}", f"a * {other}", f"{other} | a", other]) if other else "a"
        options = [
            f'weights="{pick(["proportional", "outer", "cells", "flat"])}"' * ("/" not in right),
            'type="response"',
            "level=0.9",
            "at=dict(x=[4, 6.5])" * ("x" in used),
            'at=dict(a=["hi", "ctl"])' * ("x" not in used and "/" not in right),
            "vcov=vcovHC" * (right == "a + b"),
        ]
        given = "".join(f", {x}" for x in options if x and random.random() < 0.35)
        return f"emmeans(fit, '{left} ~ {specs}'{given})"

    def adjust():
        return f'adjust="{pick(_ADJUSTMENTS)}"'

    checks = [
        means(),
        means("pairwise"),
        f"summary(pairs({means()}), infer=True, {adjust()})",
        f'summary(contrast({means()}, "{pick(_FAMILIES)}"), infer=True, {adjust()})',
        f'test({means()}, null=1, side="{pick("<>=")}", {adjust()})',
        f"summary(pairs({means()}), by=None, {adjust()})",
        f"pairs(regrid({means()}))",
        f"test(pairs({means()}), joint=True)",
        f"cld({means()}, alpha={pick([0.05, 0.3])}, sort={pick([True, False])}, {adjust()})",
        f"cld({means()}, reversed=True)",
        f'test(pairs({means()}), cross_adjust="{pick(["bonferroni", "sidak", "holm"])}")',
        "ref_grid(fit)",
        "emmeans(fit, '~ a', regrid=\"response\")",
    ]
    if right in ("a + b", "a + b + g + two", "a * x + b", "a + b + log(z)"):
        weights = pick(["equal", "proportional", "cells"])
        checks.append(f'emmeans(fit, \'~ a\', nuisance="b", weights="{weights}")')
    if other and "/" not in right:
        checks.append(f"emmip(fit, '{other} ~ a', plotit=False, CIs=True)")
    if other and f"a * {other}" in right:
        checks.append(f"contrast(emmeans(fit, '~ a * {other}'), interaction=\"pairwise\")")
    if "x" in used:
        checks.append("emtrends(fit, 'pairwise ~ a', var=\"x\")")
    if "/" not in right:
        checks.append("joint_tests(fit)")
    if right in ("a", "a + b", "a * x + b", "a + b + log(z)"):
        family = pick(["Tukey", "Dunnett", "Sequen", "GrandMean", "AVE", "Williams"])
        checks.append(f'summary(glht(fit, mcp(a="{family}")), test=adjusted("holm"))')
    return Trial(random_table(random), pick(_FITS).format(right), checks)


def in_r(code):
    code = to_r(code).replace("[", "c(").replace("]", ")").replace("dict(", "list(")
    code = code.replace("joint.tests", "joint_tests").replace("ref.grid", "ref_grid")
    return code.replace("None", "NULL")


def _but_confounded(text):
    return _CONFOUNDED.sub("", text).split()


def _only_last_digits_differ(expected, found):
    """R's `qtukey` is good to about four digits, and a tie may round either way."""
    if _NUMBER.sub("", expected).split() != _NUMBER.sub("", found).split():
        return False
    pairs = zip(_NUMBER.findall(expected), _NUMBER.findall(found))
    return all(
        a == b or ("." in a and abs(float(a) - float(b)) < 1.01 * 10.0 ** -len(a.partition(".")[2]))
        for a, b in pairs
    )


def compare(trials, folder, lines):
    snippets, counts = [], collections.Counter()
    for number, case in trials.items():
        reading = frame_to_r(case.data, f"{folder}/{number}.csv")
        snippets.append(f"{reading}; d$a <- factor(d$a); rm(fit); fit <- {to_r(case.fit)}")
        snippets += map(in_r, case.checks)
    outputs = iter(run_r(snippets))
    for number, case in trials.items():
        next(outputs)
        for check, expected in zip(case.checks, outputs):
            found = run_python(f"fit = {case.fit}\nprint({check})\n", folder, d=case.data)
            if agree(expected, found):
                counts["both refuse" if expected.startswith("Error:") else "same text"] += 1
            elif expected.startswith("Error:"):
                counts[f"only R fails: {expected[7:60].strip()}"] += 1
            elif _CONFOUNDED.search(expected) and _but_confounded(expected) == _but_confounded(
                found
            ):
                counts["documented: R works out `(confounded)` from rounded numbers"] += 1
            elif "some or all of the levels" in expected:
                counts["documented: R gives nested groups of unequal size one family size"] += 1
            elif _only_last_digits_differ(expected, found):
                counts["a last digit"] += 1
            else:
                counts["DIFFERENT"] += 1
                print(f"trial {number}: {case.fit}: {check}")
                print(*first_differences(expected, found, lines), sep="\n")
    return counts


if __name__ == "__main__":
    sys.exit(run_suite(argparse.ArgumentParser(description=__doc__), lambda _: trial, compare))
