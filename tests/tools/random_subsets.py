"""Compare `regsubsets` with live R on random problems.

cd tests && python -m tools.random_subsets 300
"""

import sys
import tempfile

import numpy as np
import pandas as pd

from tools.cases import agree, run_python, run_r


def problem(rng, path):
    """R's code and ours, for data that are written to `path`."""
    rows, width = rng.integers([25, 2], [80, 15]).tolist()
    x = rng.normal(size=(rows, width)) @ (
        np.eye(width) + rng.normal(size=(width, width)) * rng.random()
    )
    d = pd.DataFrame(x * 10.0 ** rng.integers(-2, 3, width)).add_prefix("x")
    d["y"] = x @ (rng.normal(size=width) * (rng.random(width) < 0.5)) + rng.normal(size=rows)
    if rng.random() < 0.3:
        d["g"] = np.resize(list("abc"), rows)
    d.round(5).to_csv(path, index=False)
    method = rng.choice(["exhaustive", "forward", "backward"])
    given = [f'method = "{method}"', f"nbest = {rng.integers(1, 4)}"]
    given += [f"nvmax = {rng.integers(3, 16)}"] * (rng.random() < 0.7)
    given += ['force.in = "x1"'] * (width > 3 and rng.random() < 0.2)
    given += ['force.out = "x2"'] * (width > 3 and rng.random() < 0.1)
    given += ["intercept = FALSE"] * (len(given) < 3 and rng.random() < 0.2)
    fields, ours = ("rss", "adjr2", "cp", "bic"), ", ".join(given).replace(".", "_")
    r = f'd <- read.csv("{path}"); s <- leaps::regsubsets(y ~ ., d, {", ".join(given)})\n'
    r += "u <- summary(s); print(u); print(coef(s, 1))\n" + "".join(f"num(u${x})\n" for x in fields)
    python = (
        f'd = pd.read_csv("{path}"); s = regsubsets("y ~ .", d, {ours.replace("FALSE", "False")})\n'
    )
    python += "u = summary(s); print(u); print(coef(s, 1))\n"
    return r, python + "".join(f"num(u.{x})\n" for x in fields)


def main(count):
    rng = np.random.default_rng(count)
    with tempfile.TemporaryDirectory() as folder:
        problems = [problem(rng, f"{folder}/{number}.csv") for number in range(count)]
        same = 0
        for (_, python), expected in zip(problems, run_r([r for r, _ in problems])):
            found = run_python(python, folder)
            same += agree(expected, found)
            if not agree(expected, found):
                print(python, expected, found, sep="\n")
    print(f"{same} of {count} are the same")


if __name__ == "__main__":
    main(int(sys.argv[1]))
