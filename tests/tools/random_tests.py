"""Compare the classical tests with live R on seeded random cases: text, warnings and tidy row.

cd tests && python -m tools.random_tests 2000
"""

import argparse
import collections
import re
import sys
import tempfile
import warnings

import numpy as np
import pandas as pd

from tools.cases import agree, run_python, run_r
from tools.differential import first_differences
from tools.known import only_zeros_differ

SIDES = ("two.sided", "less", "greater")
LEVELS = (0.8, 0.9, 0.99)
BOTH = (True, False)
ADJUSTMENTS = ("holm", "hochberg", "hommel", "bonferroni", "BH", "BY", "fdr", "none")
_R_REPORT = """
report <- function(call) {
  said <- character()
  result <- withCallingHandlers(call, warning = function(w) {
    text <- conditionMessage(w)
    if (!grepl("full precision|NaNs produced", text)) said <<- c(said, text)
    invokeRestart("muffleWarning") })
  print(result)
  for (text in sort(unique(said), method = "radix")) cat("Warning: ", text, "\\n", sep = "")
  if (is.list(result)) { row <- tidy(result); cols(row); num(Filter(Negate(is.character), row)) }
}
"""


def some(rng, **choices):
    """Each option, a third of the time."""
    return {
        name: values[rng.integers(len(values))]
        for name, values in choices.items()
        if rng.random() < 1 / 3
    }


def size(rng):
    return int(rng.integers(*[(1, 5), (4, 12), (4, 12), (10, 55), (45, 130)][rng.integers(5)]))


def sample(rng, count, shift=0.0):
    """Numbers that may have ties, zeros and gaps."""
    values = np.round(rng.normal(shift, rng.uniform(1, 3), count), rng.choice([0, 1, 6, 6]))
    return np.where(rng.random(count) < rng.choice([0, 0, 0.15]), np.nan, values)


def grouped(rng, groups, balanced=False):
    sizes = [size(rng)] * groups if balanced else [size(rng) for _ in range(groups)]
    g = np.repeat(list("abcdefg"[:groups]), sizes)
    y = sample(rng, len(g)) + np.repeat(rng.integers(2, size=groups), sizes)
    return pd.DataFrame({"y": y, "g": g, "h": rng.choice(["u", "v"], len(g))})


def table(rng, rows, columns, most):
    chances = rng.dirichlet(np.full(rows * columns, rng.choice([1, 5, 50])))
    return rng.multinomial(rng.integers(2, most), chances).reshape(rows, columns)


def location(rng, **options):
    """One sample, pairs, two vectors or a formula."""
    options |= some(rng, alternative=SIDES, mu=(0.5, -1), conf_level=LEVELS)
    form, x = rng.integers(5), sample(rng, size(rng), 0.5)
    if form == 0:
        return {"x": x}, options
    if form == 1:
        return {"x": x, "y": sample(rng, len(x))}, {**options, "paired": True}
    if form == 2:
        return {"x": x, "y": sample(rng, size(rng))}, options
    return {"~": "y ~ g", "d": grouped(rng, 2)}, options


def several(rng):
    d = grouped(rng, rng.integers(2, 6))
    return {"~": "y ~ g", "d": d} if rng.random() < 0.5 else {"x": d.y.values, "g": list(d.g)}


def correlation(rng):
    x = sample(rng, size(rng))
    y = np.round(sample(rng, len(x)) + rng.choice([0, 0.5, -1]) * x, 6)
    options = some(rng, alternative=SIDES, exact=BOTH, continuity=BOTH, conf_level=LEVELS)
    return {"x": x, "y": y}, {"method": str(rng.choice(["p", "kendall", "spearman"])), **options}


def pairwise(rng, **options):
    paired = bool(rng.random() < 0.3)
    d = grouped(rng, rng.integers(2, 6), paired)
    options |= some(rng, p_adjust_method=ADJUSTMENTS, alternative=SIDES)
    return {"x": d.y.values, "g": list(d.g)}, {**options, "paired": paired}


def friedman(rng):
    rows, columns = size(rng), rng.choice([2, 3, 5, 14])
    return {"x": sample(rng, rows * columns).reshape(rows, columns)}, {}


def chi_squared(rng):
    if rng.random() < 0.3:
        x = table(rng, 1, rng.integers(2, 7), 100)[0]
        weights = [int(weight) for weight in rng.integers(1, 9, len(x))]
        return {"x": x}, {"p": weights, "rescale_p": True} if rng.random() < 0.5 else {}
    if rng.random() < 0.3:
        d = grouped(rng, 3)
        return {"x": list(d.g), "y": list(d.h)}, {}
    return {"x": table(rng, *rng.integers(2, 4, 2), 200)}, some(rng, correct=BOTH)


def fisher(rng):
    if rng.random() < 0.5:
        rows, columns = rng.integers(2, 6, 2)
        return {"x": table(rng, rows, columns, 25 + 4000 // (rows * columns) ** 2)}, {}
    options = some(rng, alternative=SIDES, conf_level=LEVELS, or_=(0.5, 3), conf_int=BOTH)
    return {"x": table(rng, 2, 2, rng.choice([12, 60, 3000]))}, options


def simulating(make):
    def simulated(rng):
        variables, options = make(rng)
        return variables, options | (
            {"simulate_p_value": True, "B": 300} if rng.random() < 0.3 else {}
        )

    return simulated


def proportions(rng):
    n = np.array([size(rng) for _ in range(rng.choice([1, 1, 2, 2, 4]))])
    options = some(rng, alternative=SIDES, conf_level=LEVELS, correct=BOTH, p=([0.3] * len(n),))
    return {"x": rng.binomial(n, rng.random()), "n": n}, options


def binomial(rng):
    n = size(rng) * int(rng.choice([1, 1, 50]))
    options = some(rng, alternative=SIDES, conf_level=LEVELS, p=(0.1, 0.25, 0.62))
    return {"x": int(rng.binomial(n, rng.uniform(0.05, 0.7))), "n": n}, options


def kolmogorov(rng):
    options = some(rng, alternative=SIDES, exact=BOTH)
    if rng.random() < 0.4:
        return {"x": sample(rng, size(rng))}, {"y": "pnorm", **options, **some(rng, sd=(2, 3))}
    return {"x": sample(rng, size(rng)), "y": sample(rng, size(rng), 0.5)}, options


def power(rng, **quantities):
    given = {"n": size(rng) + 4, "sig_level": 0.05, "power": rng.uniform(0.3, 0.95), **quantities}
    given = {name: round(float(value), 2) for name, value in given.items()}
    given[rng.choice(list(given))] = None
    return {}, given | some(rng, alternative=("one.sided",), strict=BOTH)


def power_t(rng):
    _, options = power(rng, delta=rng.uniform(0.2, 1.5), sd=rng.uniform(1, 3))
    return {}, options | some(rng, type=("paired", "one.sample"))


def stratified(rng):
    count = size(rng) + 8
    x, y, z = (rng.integers(levels, size=count) for levels in (2, rng.choice([2, 2, 3]), 3))
    return {"x": x, "y": y, "z": z}, some(rng, alternative=SIDES, correct=BOTH, conf_level=LEVELS)


def crossing(rng):
    return {"~": rng.choice(["y ~ g", "y ~ g * h"]), "d": grouped(rng, rng.integers(2, 5))}


CASES = {
    "t_test": lambda rng: location(rng, **some(rng, var_equal=BOTH)),
    "wilcox_test": lambda rng: location(
        rng, conf_int=bool(rng.integers(2)), **some(rng, exact=BOTH, correct=BOTH)
    ),
    "var_test": lambda rng: (
        {"~": "y ~ g", "d": grouped(rng, 2)},
        some(rng, alternative=SIDES, ratio=(2, 0.5), conf_level=LEVELS),
    ),
    "cor_test": correlation,
    "kruskal_test": lambda rng: (several(rng), {}),
    "bartlett_test": lambda rng: (several(rng), {}),
    "fligner_test": lambda rng: (several(rng), {}),
    "oneway_test": lambda rng: (crossing(rng), some(rng, var_equal=BOTH)),
    "leveneTest": lambda rng: (crossing(rng), some(rng, center=("mean",))),
    "friedman_test": friedman,
    "chisq_test": simulating(chi_squared),
    "fisher_test": simulating(fisher),
    "mcnemar_test": lambda rng: (
        {"x": table(rng, *[rng.choice([2, 2, 3])] * 2, 80)},
        some(rng, correct=BOTH),
    ),
    "mantelhaen_test": stratified,
    "prop_test": proportions,
    "binom_test": binomial,
    "ks_test": kolmogorov,
    "pairwise_t_test": lambda rng: pairwise(rng, **some(rng, pool_sd=(False,))),
    "pairwise_wilcox_test": lambda rng: pairwise(rng, **some(rng, exact=(False,))),
    "p_adjust": lambda rng: (
        {"x": np.round(np.exp(-np.abs(sample(rng, size(rng)))), 4)},
        {"method": str(rng.choice(ADJUSTMENTS)), **some(rng, n=(200,))},
    ),
    "power_t_test": power_t,
    "power_prop_test": lambda rng: power(rng, p1=rng.uniform(0.2, 0.4), p2=rng.uniform(0.45, 0.7)),
}


def in_r(value):
    if isinstance(value, pd.DataFrame):
        columns = ", ".join(f"{name} = {in_r(list(value[name]))}" for name in value)
        return f"data.frame({columns}, stringsAsFactors = TRUE)"
    if np.ndim(value) == 2:
        return f"matrix({in_r(value.ravel(order='F'))}, {len(value)})"
    if np.ndim(value):
        return f"c({', '.join(map(in_r, value))})"
    if isinstance(value, str):
        return f'"{value}"'
    words = {"None": "NULL", "True": "TRUE", "False": "FALSE", "nan": "NA_real_"}
    return words.get(str(value), str(value))


def case(seed, functions):
    """R's code, our call, and the variables of that call."""
    function = functions[seed % len(functions)]
    variables, options = CASES[function](np.random.default_rng(seed))
    formula = variables.pop("~", None)
    if "p" in options and np.ndim(options["p"]):
        variables["p"] = options.pop("p")
    names = [{"d": "data=d", "p": "p=p"}.get(name, name) for name in variables]
    ours = [*([f'"{formula}"'] if formula else []), *names]
    ours += [f"{name}={value!r}" for name, value in options.items()]
    theirs = [*([formula] if formula else []), *names]
    theirs += [f"{k.strip('_').replace('_', '.')}={in_r(v)}" for k, v in options.items()]
    setup = "".join(f"{name} <- {in_r(value)}\n" for name, value in variables.items())
    code = f"{setup}set.seed(1); report({function.replace('_', '.')}({', '.join(theirs)}))"
    return code, f"{function}({', '.join(ours)})", variables


def our_text(call, variables, folder):
    code = f"""
set_seed(1)
with warnings.catch_warnings(record=True) as said:
    warnings.simplefilter("always")
    result = {call}
print(result)
for message in sorted({{str(warning.message) for warning in said}}):
    print("Warning:", message)
if not {call.startswith("p_adjust")}:
    cols(tidy(result))
    num(tidy(result).select_dtypes("number"))
"""
    return run_python(code, folder, warnings=warnings, **variables)


def _last_digit_differs(expected, found):
    """A number on the edge between two roundings may fall either way."""
    number = r"-?\d+\.\d+(?:e[-+]\d+)?"
    if re.sub(number, "#", expected).split() != re.sub(number, "#", found).split():
        return False
    pairs = zip(re.findall(number, expected), re.findall(number, found))
    different = [(a, b) for a, b in pairs if a != b]
    return len(different) == 1 and np.isclose(*map(float, different[0]), rtol=1.1e-5, atol=0)


def outcome(expected, found):
    if agree(expected, found):
        return "both refuse" if expected.startswith("Error:") else "same text"
    if found.startswith("Error:") and re.search(r"\bNaN\b|\bNA\b|p\.value\n\n", expected):
        return "documented: refused where R gives NaN"
    if "t test power" in found and re.sub("Warning: No signif.*\n", "", found) == expected:
        return "documented: a significance level over 1 is warned of"
    if "dim(X) must have" in expected:
        return "R fails on Friedman's test of one block"
    if all("essentially perfect fit" in text for text in (expected, found)):
        return "rounding noise"
    if only_zeros_differ(expected, found) or _last_digit_differs(expected, found):
        return "rounding noise"
    return "DIFFERENT"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("--first", type=int, default=0, help="the first case's seed")
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    arguments = parser.parse_args()
    seeds = range(arguments.first, arguments.first + arguments.count)
    cases = [case(seed, arguments.only) for seed in seeds]
    outputs = run_r([_R_REPORT, *(code for code, _, _ in cases)])[1:]
    counts = collections.Counter()
    with tempfile.TemporaryDirectory() as folder:
        for seed, (_, call, variables), expected in zip(seeds, cases, outputs, strict=True):
            found = our_text(call, variables, folder)
            counts[result := outcome(expected, found)] += 1
            if result == "DIFFERENT":
                print(f"case {seed}: {call}", *first_differences(expected, found, 2), sep="\n")
    for result, count in counts.most_common():
        print(f"{count:8} {result}")
    return bool(counts["DIFFERENT"])


if __name__ == "__main__":
    sys.exit(main())
