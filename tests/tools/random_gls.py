"""Compare `gls` with live R on random problems.

cd tests && python -m tools.random_gls 200

A case agrees if every word is the same and every number is as close as R's optimiser leaves it.
"""

import re
import sys
import tempfile
from collections import Counter

import numpy as np
import pandas as pd

from tools.cases import agree_roughly, run_python, run_r

# With its default steps, nlme's Hessian has rounding errors of up to several per cent.
ACCURATE_HESSIAN = "nlme::glsControl(.relStep = 2e-5, minAbsParApVar = 1)"
FORMULAS = ["y ~ x", "y ~ x + g", "y ~ x * g", "y ~ 1", "y ~ g + time + log(size)", "y ~ g + x - 1"]
CORRELATIONS = [
    None,
    ("corAR1", "~ time | subject"),
    ("corAR1", "~ time | g/subject"),
    ("corAR1", "~ 1 | subject"),
    ("corAR1", "~ day"),
    ("corCompSymm", "~ 1 | subject"),
    ("corCompSymm", "~ 1 | subject"),
]
VARIANCES = [
    None,
    None,
    ("varIdent", "~ 1 | g"),
    ("varIdent", "~ 1 | g * half"),
    ("varPower", "~ size"),
    ("varPower", "~ size | half"),
    ("varPower", "~ fitted(.)"),
]


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def random_study(rng):
    """Subjects seen at several times, with dropped visits, missing values and shuffled rows."""
    subjects, visits = rng.integers(12, 30), rng.integers(4, 9)
    subject = np.repeat(np.arange(subjects), visits)
    count = len(subject)
    d = pd.DataFrame({"subject": [f"s{number:02}" for number in subject]})
    d["time"] = np.tile(np.arange(visits), subjects)
    d["day"] = np.arange(count)
    d["g"] = np.array(list("abc"))[subject % 3]
    d["half"] = np.where(d["time"] < visits / 2, "early", "late")
    d["x"] = rng.normal(size=count)
    d["size"] = rng.uniform(0.5, 6, count)
    errors = rng.normal(size=(subjects, visits))
    phi = rng.uniform(-0.5, 0.85)
    for visit in range(1, visits):
        errors[:, visit] = phi * errors[:, visit - 1] + np.sqrt(1 - phi**2) * errors[:, visit]
    errors += rng.uniform(0.2, 0.8) * rng.normal(size=(subjects, 1))
    spread = d["size"] ** rng.uniform(-0.3, 0.8) * rng.uniform(0.6, 1.6, 3)[subject % 3]
    d["y"] = (15 + 2 * d["x"] + subject % 3 + spread * errors.ravel()) * 10.0 ** rng.integers(-1, 3)
    if rng.random() < 0.5:
        d = d[rng.random(count) > 0.15].copy()
    if rng.random() < 0.3:
        d.loc[rng.choice(d.index, 3), pick(rng, ["x", "y", "size"])] = np.nan
    is_shuffled = rng.random() < 0.4
    return (d.sample(frac=1, random_state=rng) if is_shuffled else d), is_shuffled


def random_problem(rng):
    """The data, and the same analysis in R and in Python."""
    d, is_shuffled = random_study(rng)
    has_gaps = d.isna().any(axis=None)
    formula, method = pick(rng, FORMULAS), pick(rng, ["REML", "ML"])
    correlation, variance = pick(rng, CORRELATIONS), pick(rng, VARIANCES)
    if variance and "fitted" in variance[1]:
        # Far from 1, the power and sigma are too closely related for nlme's Hessian.
        d["y"] /= d["y"].mean()
        formula = formula.replace("y ~ 1", "y ~ x")  # No power of a constant can be estimated.
    if rng.random() < 0.03:
        formula = "y ~ x + I(2 * x)"
    # Quotes with ' are Python's alone.
    arguments = [f"'{formula}'", "d", f'method="{method}"', "na_action='na.omit'"]
    for name, structure in (("correlation", correlation), ("weights", variance)):
        if structure:
            arguments.append(f"{name}={structure[0]}(form='{structure[1]}')")
    is_subset = rng.random() < 0.2
    if is_subset:
        arguments.append("subset='size > 0.8'")
    shown = ["fit", "summary(fit)", "intervals(fit)", "confint(fit)", "anova(fit)"]
    shown.append('anova(fit, type="marginal")')
    # nlme mixes up the groups of these residuals unless the rows are sorted by group.
    if not is_shuffled or (correlation and correlation[1] == "~ day"):
        shown.append('num(resid(fit, type="normalized"))')
    if "g" in formula.split():
        shown.append("Anova(fit)")
        # R's degrees of freedom are right only if the fit has all the data's rows, in order.
        if not (is_shuffled or is_subset or has_gaps):
            shown.append("emmeans(fit, 'pairwise ~ g')")
    if method == "ML" and not has_gaps and formula != "y ~ 1":
        shown.append('drop1(fit, test="Chisq")')
    fitting = f"fit = gls({', '.join(arguments)})"
    in_r = "\n".join([fitting, *shown]).replace("'", "").replace("na_action", "na.action")
    in_r = in_r.replace(", d, ", f", d, control = {ACCURATE_HESSIAN}, ", 1)
    printed = [line if line.startswith("num(") else f"print({line})" for line in shown]
    in_python = "\n".join([fitting, *printed])
    return d, in_r + "\n", in_python + "\n"


def log_likelihood(text):
    return float(re.search(r"likelihood: (\S+)", text)[1])


def differing_lines(expected, found):
    """The pairs of lines that disagree. Numbers near zero are judged beside their neighbours."""
    for line, other in zip(expected.splitlines(), found.splitlines(), strict=True):
        if agree_roughly(line, other):
            continue
        parts, other_parts = (re.split(r"(-?\d+\.?\d*(?:e[-+]\d+)?)", x) for x in (line, other))
        words, other_words = ("".join(x[::2]).split() for x in (parts, other_parts))
        numbers, other_numbers = (np.array(x[1::2], float) for x in (parts, other_parts))
        is_alike = words == other_words and len(numbers) == len(other_numbers)
        if not is_alike or np.abs(numbers - other_numbers).max() > 0.002 * np.abs(numbers).max():
            yield line, other


def verdict(expected, found):
    if found.startswith("Error:"):
        return "both refuse" if expected.startswith("Error:") else "only we refuse"
    if expected.startswith("Error:"):
        return "only R fails"
    is_as_long = len(expected.splitlines()) == len(found.splitlines())
    if is_as_long and not any(differing_lines(expected, found)):
        return "agree"
    if log_likelihood(found) > log_likelihood(expected) + 1e-3:
        return "R stops short of the maximum"
    return "different"


def main(count):
    rng = np.random.default_rng(count)
    verdicts = Counter()
    with tempfile.TemporaryDirectory() as folder:
        in_r, in_python = [], []
        for number in range(count):
            d, r, python = random_problem(rng)
            path = f"{folder}/{number}.csv"
            d.round(6).to_csv(path, index=False)
            in_r.append(f'd <- read.csv("{path}", stringsAsFactors = TRUE)\n{r}')
            in_python.append(f'd = pd.read_csv("{path}"); d.index += 1\n{python}')
        for python, expected in zip(in_python, run_r(in_r)):
            found = run_python(python, folder)
            outcome = verdict(expected, found)
            verdicts[outcome] += 1
            if outcome in ("agree", "both refuse"):
                continue
            print(outcome, python.splitlines()[1])
            if len(expected.splitlines()) == len(found.splitlines()):
                for pair in list(differing_lines(expected, found))[:3]:
                    print(*pair, sep="\n")
            else:
                print(expected[-400:], found[-400:], sep="\n")
    print(dict(verdicts))


if __name__ == "__main__":
    main(int(sys.argv[1]))
