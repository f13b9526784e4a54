"""Invent 25 rows that reproduce the four printed salt listings, and write salt_synthetic.csv.

The only inputs are the residual quartiles and the confidence limits printed in those listings.
The real rows are never read. Run from anywhere: python make_salt_synthetic.py
"""

import re
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares
from scipy.special import stdtrit

from lmfit_r import confint, data_frame, factor, lm, summary

HERE = Path(__file__).parent
LOW, HIGH = 15, 10
IS_HIGH = np.repeat([0.0, 1.0], [LOW, HIGH])
LISTINGS = ("salt level summary", "salt level confint", "salt summary", "salt confint")


def printed_listings():
    cases = (HERE.parent / "tests/conformance/lectures.cases").read_text(encoding="utf-8")
    return [re.search(rf"(?s)=== {name}\n.*?--- output\n(.*?)===", cases)[1] for name in LISTINGS]


def targets(listings):
    """The printed numbers, and the unit of each one's last digit."""
    words = []
    for summary_text, confint_text in (listings[:2], listings[2:]):
        words += re.search(r"Max \n(.*)", summary_text)[1].split()
        words += re.findall(r"\d+\.\d{3,}", confint_text)
    units = [10.0 ** -len(word.partition(".")[2]) for word in words]
    return np.array(words, dtype=float), np.array(units)


def statistics(x, bp):
    """Those numbers for one regression."""
    design = np.column_stack([np.ones_like(x), x])
    inverse = np.linalg.inv(design.T @ design)
    estimates = inverse @ design.T @ bp
    residuals = bp - design @ estimates
    df = len(x) - 2
    margins = stdtrit(df, 0.975) * np.sqrt(inverse.diagonal() * (residuals @ residuals) / df)
    return np.r_[np.sort(residuals)[::6], np.c_[estimates - margins, estimates + margins].ravel()]


def invent(seed, wanted, units):
    """Rows near a random start that give the wanted numbers. Intake is kept either side of 6."""

    def unpack(unknowns):
        return 6 * IS_HIGH + (6 + IS_HIGH) * (0.5 + 0.47 * np.sin(unknowns[:25])), unknowns[25:]

    def misses(unknowns, scale):
        salt, bp = unpack(unknowns)
        return (np.r_[statistics(IS_HIGH, bp), statistics(salt, bp)] - wanted) / scale

    rng = np.random.default_rng(seed)
    unknowns = np.r_[rng.uniform(-1, 1, 25), np.zeros(25)]
    unknowns[25:] = 128.6 + 1.2 * unpack(unknowns)[0] + rng.normal(0, 2.7, 25)
    for scale in (1.0, units):
        unknowns = least_squares(misses, unknowns, "3-point", args=(scale,), max_nfev=200).x
    salt, bp = np.round(unpack(unknowns), 8)
    levels = factor(np.where(IS_HIGH, "high", "low"), levels=["low", "high"])
    return data_frame(bp=bp, salt=salt, salt_level=levels)


def main():
    listings = printed_listings()
    for seed in range(200):
        salt = invent(seed, *targets(listings))
        fits = lm("bp ~ salt_level", data=salt), lm("bp ~ salt", data=salt)
        if [f"{verb(fit)}\n" for fit in fits for verb in (summary, confint)] == listings:
            salt.to_csv(HERE / "salt_synthetic.csv")
            return print(f"seed {seed} reproduces all four listings")
    raise SystemExit("no seed reproduced the listings")


if __name__ == "__main__":
    main()
