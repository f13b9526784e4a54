"""Compare `show` with live R on random vectors and frames: `python -m tools.random_values`."""

import json
import random

import pandas as pd

from lmfit_r.describe.showing import printed_text
from lmfit_r.results.printable import current_style
from tools.cases import run_r

WORDS = ["a", "bb", "control", "two words", "x" * 14, *(f"level{i}" for i in range(15))]


def column(rng, count):
    """A random column, and R's code for it."""
    kind = rng.choice(["numeric", "integer", "logical", "character", "factor", "Date"])
    scale = 10.0 ** rng.randint(-6, 8)
    draw = {
        "numeric": lambda: float(f"{rng.gauss(0, scale):.{rng.randint(1, 9)}g}"),
        "integer": lambda: rng.randint(-50, 5000),
        "logical": lambda: rng.random() < 0.5,
        "Date": lambda: f"20{rng.randint(10, 30)}-0{rng.randint(1, 9)}-15",
    }.get(kind, lambda: rng.choice(WORDS))
    values = [None if place and rng.random() < 0.15 else draw() for place in range(count)]
    code = json.dumps(values)[1:-1].replace("null", "NA")
    code = f"as.{kind}(c({code.replace('true', 'TRUE').replace('false', 'FALSE')}))"
    types = {"integer": "Int64", "factor": "category", "Date": "datetime64[ns]"}
    return pd.Series(values, dtype=types.get(kind)), code


def case(rng):
    """A random vector or frame, and R's code for it."""
    count = rng.randint(1, 30)
    if rng.random() < 0.5:
        return column(rng, count)
    columns = {f"v{j}": column(rng, count) for j in range(rng.randint(1, 9))}
    code = ", ".join(f"{name} = {r_code}" for name, (_, r_code) in columns.items())
    frame = pd.DataFrame({name: column for name, (column, _) in columns.items()})
    return (
        (frame, f"data.frame({code})")
        if count > 1
        else (frame[:0], f"data.frame({code})[0, , drop = FALSE]")
    )


if __name__ == "__main__":
    cases = [case(random.Random(seed)) for seed in range(400)]
    wrong = 0
    for (value, _), expected in zip(cases, run_r([code for _, code in cases])):
        found = printed_text(value, current_style())
        if found.strip("\n") != expected.strip("\n"):
            wrong += 1
            print(f"R:\n{expected}\nours:\n{found}")
    print(f"{wrong} of {len(cases)} differ")
    raise SystemExit(bool(wrong))
