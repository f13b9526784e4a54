"""Compare average effects on random models with live R: `python -m tools.random_averages 100`."""

import argparse
import collections
import re
import sys

from tools.cases import agree, agree_roughly, run_python, run_r
from tools.differential import first_differences, run_suite
from tools.random_means import in_r, random_table
from tools.random_models import Trial, frame_to_r, to_r

# `poly` and `ns` are left out, since marginaleffects 0.32 gives their variable a slope of zero.
_RIGHT_SIDES = [
    "a + x", "a * x + b", "a + b * flag + x", "a + x + two", "a + factor(k) + x * z",
    "a + two * x + log(z)", "a + g + x + I(x^2)", "0 + a + x + offset(log(z))",
]  # fmt: skip
_FITS = [
    "lm('y ~ {}', d)", "lm('log(y) ~ {}', d, weights='w')", "glm('count ~ {}', poisson, d)",
    "glm('count ~ {}', quasipoisson, d, subset='z > 1.2')", "glm('y ~ {}', Gamma(\"log\"), d)",
    "glm('I(hits > 12) ~ {}', binomial, d)", "glm('I(hits > 12) ~ {}', binomial(\"probit\"), d)",
]  # fmt: skip
_LEVEL_PAIRS = ["pairwise", "sequential", "revreference", "revpairwise", "minmax"]
_STEPS = ["2", '"sd"', '"2sd"', '"iqr"', '"minmax"', "[6, 4]"]


def trial(random):
    def pick(choices):
        return choices[random.integers(len(choices))]

    right = pick(_RIGHT_SIDES)
    used = set(re.findall(r"\w+", right))
    group = pick([name for name in ("a", "b", "g", "k", "two", "flag") if name in used])

    def options():
        choices = [f'by="{group}"', 'vcov="HC1"', "conf_level=0.9", 'wts="w"', "df=20"]
        chosen = [choice for choice in choices if random.random() < 0.25]
        if not chosen and random.random() < 0.2:
            chosen = [f'newdata="{pick(["mean", "median"])}"']
        return "".join(f", {choice}" for choice in chosen)

    comparison = pick(["difference", "ratio", "lnratioavg"])
    checks = [
        f"avg_predictions(fit{options()})",
        f'avg_predictions(fit, variables="{pick(["a", "x", group])}"{options()})',
        f'avg_comparisons(fit, comparison="{comparison}"{options()})',
        f'avg_comparisons(fit, variables=dict(a="{pick(_LEVEL_PAIRS)}"){options()})',
        f"avg_comparisons(fit, variables=dict(x={pick(_STEPS)}){options()})",
        f"avg_slopes(fit{options()})",
        f'avg_slopes(fit, variables="x", slope="{pick(["eyex", "eydx", "dyex"])}"{options()})',
    ]
    return Trial(random_table(random), pick(_FITS).format(right), checks)


def _call_in_r(check):
    """marginaleffects has underscores in its names, where the rest of R has dots."""
    call = in_r(check).replace("avg.", "avg_").replace("conf.level", "conf_level")
    return call.replace("vcov.=", "vcov=")


def compare(trials, folder, lines):
    snippets = []
    for number, one in trials.items():
        reading = frame_to_r(one.data, f"{folder}/{number}.csv")
        snippets.append(f"{reading}; d$a <- factor(d$a); rm(fit); fit <- {to_r(one.fit)}")
        snippets += map(_call_in_r, one.checks)
    outputs = iter(run_r(snippets))
    counts = collections.Counter()
    for number, one in trials.items():
        next(outputs)
        for check, expected in zip(one.checks, outputs):
            found = run_python(f"fit = {one.fit}\nprint({check})\n", folder, d=one.data)
            if agree(expected, found):
                counts["both refuse" if expected.startswith("Error:") else "same text"] += 1
            elif expected.startswith("Error:"):
                counts[f"only R fails: {expected[7:60].strip()}"] += 1
            elif agree_roughly(expected, found):
                counts["a last digit: R's gradients are numerical"] += 1
            else:
                counts["DIFFERENT"] += 1
                print(f"trial {number}: {one.fit}: {check}")
                print(*first_differences(expected, found, lines), sep="\n")
    return counts


if __name__ == "__main__":
    sys.exit(run_suite(argparse.ArgumentParser(description=__doc__), lambda _: trial, compare))
