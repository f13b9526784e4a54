"""Long IDs give what the short ones in the same order give."""

import pickle

import numpy as np
import pandas as pd
import pytest

from lmfit_r import DataError, coef, lm, nobs, predict, vcovCL

SMALL = np.arange(32) % 8
FIRST = 10**18
IDS = FIRST + 37 * SMALL
KINDS = {
    "int64": IDS,
    "negative": IDS - 2 * FIRST,
    "sixteen digits": 10**15 + SMALL,
    "uint64": IDS.astype(np.uint64) + np.uint64(2**63),
    "nullable": pd.array(IDS, dtype="Int64"),
    "objects": np.array([10**25 + int(x) for x in SMALL], dtype=object),
    "list": IDS.tolist(),
}


@pytest.mark.parametrize("kind", KINDS)
def test_long_ids_stay_apart(kind, mtcars):
    d = mtcars.assign(id=KINDS[kind], small=SMALL)
    fit = lm("mpg ~ wt", d, subset="hp > 60")
    for cluster in (KINDS[kind], "~id", "~d$id", d[["id"]]):
        np.testing.assert_allclose(vcovCL(fit, cluster), vcovCL(fit, SMALL))
    long, short = lm("mpg ~ factor(id)", d), lm("mpg ~ factor(small)", d)
    np.testing.assert_allclose(coef(long), coef(short))
    assert coef(long).index[1] == f"factor(id){KINDS[kind][1]}"
    np.testing.assert_allclose(predict(pickle.loads(pickle.dumps(long)), d), predict(short, d))


@pytest.mark.parametrize(
    ("subset", "rows"),
    [
        (f"id == {FIRST + 37}", 4),
        (f"id == '{FIRST + 37}'", 4),
        (f"id > {FIRST + 37}", 24),
        (f"id %in% c({FIRST + 37}, {FIRST + 75}, 3)", 4),
        ("id != one", 28),
        ("id %in% some", 8),
        ("id == id[2]", 4),
        ("id > 0", 32),
    ],
)
def test_comparisons_see_every_digit(subset, rows, mtcars):
    env = {"one": FIRST + 37, "some": [FIRST, FIRST + 74]}
    assert nobs(lm("mpg ~ 1", mtcars.assign(id=IDS), subset=subset, env=env)) == rows


def test_a_rounded_value_that_matches_several_ids_is_refused(mtcars):
    with pytest.raises(DataError, match="last digits"):
        lm("mpg ~ 1", mtcars.assign(id=IDS), subset="id == min(id)")


@pytest.mark.parametrize("library", ["polars", "pyarrow"])
def test_long_ids_with_a_gap(library, mtcars):
    module = pytest.importorskip(library)
    columns = {"y": mtcars.mpg.tolist(), "id": [None, *IDS[1:].tolist()]}
    table = module.DataFrame(columns) if library == "polars" else module.table(columns)
    assert lm("y ~ factor(id)", table).rank == lm("y ~ factor(id)", columns).rank == 8


def test_long_integers_are_still_numbers(mtcars):
    d = mtcars.assign(t=mtcars.hp * 10**15)
    fit = lm("mpg ~ t", d)
    assert coef(fit).iloc[1] * 1e15 == pytest.approx(coef(lm("mpg ~ hp", d)).iloc[1])
    assert np.asarray(predict(fit, {"t": [0]}))[0] == pytest.approx(coef(fit).iloc[0])


def test_two_long_ids_make_two_terms(mtcars):
    terms = [f"I(id == {FIRST + 37 * n})" for n in (1, 2)]
    fit = lm("mpg ~ " + " + ".join(terms), mtcars.assign(id=IDS))
    assert list(coef(fit).index[1:]) == [f"{term}TRUE" for term in terms]
