"""Describe random frames here and in live R: `python -m tools.differential_describe [COUNT]`."""

import sys
import tempfile

import numpy as np

from tools.cases import agree, run_python, run_r


def _vector(values):
    listed = ", ".join(map(repr, values))
    in_r = listed.replace("None", "NA").replace("True", "TRUE").replace("False", "FALSE")
    return f"c({in_r})", f"[{listed}]"


def case(seed):
    """A random frame and what to print of it, in R and in Python."""
    rng = np.random.default_rng(seed)
    rows, size = int(rng.integers(6, 40)), 10.0 ** rng.integers(-3, 6)

    def gaps(values):
        share = rng.choice([0, 0.15])
        return [None if at > 3 and rng.random() < share else x for at, x in enumerate(values)]

    columns = {
        "x": gaps((rng.normal(rng.choice([0, 5]), 1, rows) * size).tolist()),
        "count": gaps(rng.permutation(rows).clip(0, rows - 3).tolist()),
        "g": gaps(rng.choice(list("abCdefghi")[: rng.integers(2, 10)], rows).tolist()),
        "ok": gaps((rng.random(rows) < 0.5).tolist()),
    }
    r, python = (
        ", ".join(f"{name}={_vector(column)[side]}" for name, column in columns.items())
        for side in (0, 1)
    )
    kind, method = rng.integers(1, 10), rng.choice(["pearson", "spearman", "kendall"])
    lines = [
        "summary(d)",
        "summary(d['x'])",
        "summary(d['ok'])",
        "table(d['g'], ok=d['ok'], useNA='ifany')",
        "addmargins(prop_table(xtabs('~g + ok', data=d)))",
        f"quantile(d['x'], [0.1, 0.25, 0.5, 0.9], na_rm=True, type={kind})",
        f"cor(d[['x', 'count']], use='complete.obs', method='{method}')",
        "tapply(d['x'], [d['g'], d['ok']], mean)",
    ]
    to_r = {"[['x', 'count']]": "[1:2]", "[0.1, 0.25, 0.5, 0.9]": "c(0.1, 0.25, 0.5, 0.9)"}
    to_r |= {"[d['g'], d['ok']]": "list(d$g, d$ok)", "['": "$", "']": "", "_": ".", "True": "TRUE"}
    script = "\n".join(lines).replace("'~g + ok'", "~g + ok")
    for old, new in to_r.items():
        script = script.replace(old, new)
    return (
        f"d <- data.frame({r}); d$g <- factor(d$g)\nd\n{script}\n"
        "num(aggregate(cbind(x, count) ~ g, data = d, FUN = median)[-1])\n",
        f"d = data_frame({python}); d['g'] = factor(d['g'])\nshow(d)\n"
        + "".join(f"print({line})\n" for line in lines)
        + "num(aggregate('cbind(x, count) ~ g', data=d, FUN=median).iloc[:, 1:])\n",
    )


def main(count):
    cases = [case(seed) for seed in range(count)]
    failed = 0
    with tempfile.TemporaryDirectory() as folder:
        for seed, expected in enumerate(run_r([r for r, _ in cases])):
            found = run_python(cases[seed][1], folder)
            if not agree(expected, found):
                failed += 1
                pairs = zip(expected.splitlines(), found.splitlines())
                print(seed, next((pair for pair in pairs if pair[0] != pair[1]), found[-200:]))
    print(f"{count - failed} of {count} frames agree")
    return failed


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 1000) > 0)
