"""Compare `glm_nb` and `negative_binomial` with live R on random models.

cd tests && python -m tools.random_negative_binomial 200
"""

import difflib
import sys
import tempfile

import numpy as np
import pandas as pd

from tools.cases import agree, agree_roughly, run_python, run_r

FORMULAS = ["x", "x + g", "x * g", "0 + g + x", "x + I(2 * x) + g", "g + offset(log(t))", "1"]


def problem(rng, path):
    """R's code and ours, for overdispersed counts that are written to `path`."""
    rows = int(rng.integers(60, 400))
    d = pd.DataFrame({"x": rng.normal(size=rows), "g": rng.choice(list("abc"), rows)})
    d["t"] = rng.uniform(0.5, 2, rows)
    d["w"] = rng.integers(1, 4, rows)
    theta = round(rng.uniform(0.3, 4), 2)
    mean = np.exp(rng.uniform(1, 4) + 0.3 * d["x"] + 0.4 * (d["g"] == "b"))
    d["y"] = rng.negative_binomial(theta, theta / (theta + mean))
    if rng.random() < 0.3:
        d.loc[rng.integers(rows, size=5), "x"] = np.nan
    d.round(5).to_csv(path, index=False)

    formula = f"y ~ {rng.choice(FORMULAS)}"
    theirs, ours = [formula, "data = d"], [repr(formula), "data=d"]
    for chance, name, value in [(0.3, "weights", "w"), (0.2, "subset", "t > 0.7")]:
        if rng.random() < chance:
            theirs.append(f"{name} = {value}")
            ours.append(f"{name}={value!r}")
    if rng.random() < 0.75:
        r, python = f"glm.nb({', '.join(theirs)})", f"glm_nb({', '.join(ours)})"
    else:
        r = f"glm({', '.join(theirs)}, family = negative.binomial({theta}))"
        python = f"glm({', '.join(ours)}, family=negative_binomial({theta}))"
    r = f'd <- read.csv("{path}"); fit <- {r}\nsummary(fit)\nlogLik(fit)\n'
    python = f'd = pd.read_csv("{path}"); fit = {python}\nprint(summary(fit)); print(logLik(fit))\n'
    return r + 'drop1(fit, test = "Chisq")\n', python + 'print(drop1(fit, test="Chisq"))\n'


def main(count):
    rng = np.random.default_rng(count)
    same = close = 0
    with tempfile.TemporaryDirectory() as folder:
        problems = [problem(rng, f"{folder}/{number}.csv") for number in range(count)]
        for (_, python), expected in zip(problems, run_r([r for r, _ in problems])):
            found = run_python(python, folder)
            if agree(expected, found):
                same += 1
                continue
            close += agree_roughly(expected, found)
            print(
                python,
                *difflib.unified_diff(expected.split("\n"), found.split("\n"), n=0),
                sep="\n",
            )
    print(f"{same} of {count} agree exactly, and {close} more within an optimiser's tolerance")


if __name__ == "__main__":
    main(int(sys.argv[1]))
