"""Data as people have it, and calls that must be refused. The numbers are R's."""

import numpy as np
import pandas as pd
import pytest

from lmfit_r import (
    DataError,
    LimitError,
    LmfitError,
    LmfitWarning,
    binom_test,
    chisq_test,
    cor_test,
    fisher_test,
    friedman_test,
    kruskal_test,
    ks_test,
    leveneTest,
    p_adjust,
    pairwise_t_test,
    power_t_test,
    prop_test,
    t_test,
    wilcox_test,
)

MANY = np.random.default_rng(0).normal(size=20_000)


@pytest.mark.parametrize(
    "convert",
    [
        lambda d: d.convert_dtypes(),
        lambda d: d.astype({"am": "category"}),
        lambda d: d.astype({"am": bool}).reset_index(drop=True),
        lambda d: d.to_dict("list"),
    ],
)
def test_any_table_gives_the_same_test(mtcars, convert):
    assert t_test("mpg ~ am", convert(mtcars)).p_value == pytest.approx(0.001373638)


@pytest.mark.parametrize(
    "x", [[1, 2, None, 3], (1, 2, 3), np.arange(1, 4), pd.array([1, 2, 3, None]), range(1, 4)]
)
def test_any_vector_gives_the_same_test(x):
    assert t_test(x).p_value == pytest.approx(0.0741799)


def test_the_caller_s_array_is_neither_changed_nor_kept():
    x, counts = np.array([3.0, 1, 2, 7]), np.array([10.0, 20, 30])
    wilcox_test(x, x + 0.5, conf_int=True), ks_test(x, "pnorm"), p_adjust(x / 10)
    test = chisq_test(counts)
    counts[0] = 0
    assert x.tolist() == [3, 1, 2, 7] and test.observed.tolist() == [10, 20, 30]


def test_a_formula_crosses_two_columns(mtcars):
    assert fisher_test("~ cyl + gear", mtcars).p_value == pytest.approx(8.26e-05, rel=1e-3)
    assert fisher_test(pd.crosstab(mtcars.cyl, mtcars.gear)).p_value == pytest.approx(8.26e-5, 1e-3)


def test_adjusted_p_values_keep_their_labels():
    found = p_adjust(pd.Series({"a": 0.01, "b": None, "c": 0.04}), "hommel")
    assert str(found) == "   a    b    c \n0.02   NA 0.04 "


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: t_test("mpg", data=d), "pass a column"),
        (lambda d: t_test("mpg ~ am", d, paired=True), r"Pair\(before, after\)"),
        (lambda d: t_test("mpg ~ am + vs", d), "one grouping variable"),
        (lambda d: t_test("mpg ~ cyl", d), "exactly 2 levels"),
        (lambda d: t_test(d.mpg, subset=d.am == 1), "go with a formula"),
        (lambda d: t_test(d.mpg, d.wt.sort_values(), paired=True), "another order"),
        (lambda d: t_test([1, 2, np.inf]), "infinite"),
        (lambda d: t_test("ifelse(wt > 5, NA, mpg) ~ am", d, na_action="na.fail"), "na.fail"),
        (lambda d: cor_test(d.mpg, [1, 2, 3]), "lengths"),
        (lambda d: leveneTest("mpg ~ cyl", d), r"factor\(cyl\)"),
        (lambda d: leveneTest("mpg ~ factor(am) + factor(vs)", d), "completely crossed"),
        (lambda d: friedman_test("mpg ~ am | vs", d), "unreplicated"),
        (lambda d: pairwise_t_test(d.mpg, d.index), "two observations or more"),
        (lambda d: chisq_test(d.groupby(["am", "vs"]).size()), "unstack"),
        (lambda d: chisq_test([1, 2], p=[0.5, 0.6]), "rescale_p"),
        (lambda d: kruskal_test(d.mpg, d.qsec), "as one list"),
        (lambda d: leveneTest(d.mpg, d.qsec), "as one list"),
        (lambda d: kruskal_test(d.mpg), "a list of samples"),
        (lambda d: friedman_test([d.mpg, d.qsec, d.wt]), "column_stack"),
        (lambda d: t_test(d.mpg, d.qsec, d.wt), "at most two samples"),
        (lambda d: pairwise_t_test({"a": d.mpg, "b": d.qsec}), "melt"),
        (lambda d: chisq_test([1, -2]), "not negative"),
        (lambda d: ks_test(d.mpg, "pnorm", 20, -6), "valid parameters"),
        (lambda d: ks_test(d.mpg, "pnorm", (20, 6)), "one by one"),
        (lambda d: ks_test(d.mpg, d.wt, sides=2), "`sides`"),
        (lambda d: prop_test(5, 3), "between 0 and the number of trials"),
        (lambda d: binom_test(2.5, 10), "whole numbers"),
        (lambda d: power_t_test(delta=1), "exactly one"),
        (lambda d: power_t_test(delta=0, power=0.8), "no value of `n`"),
        (lambda d: p_adjust([0.1, 5]), "between 0 and 1"),
    ],
)
@pytest.mark.filterwarnings("ignore::lmfit_r.LmfitWarning")
def test_refusals_say_why(mtcars, call, message):
    with pytest.raises(LmfitError, match=message):
        call(mtcars)


@pytest.mark.parametrize(
    "call",
    [
        lambda: wilcox_test(MANY, exact=True),
        lambda: wilcox_test(MANY[:300], MANY[300:600], exact=True),
        lambda: cor_test(MANY[:400], MANY[400:800], method="kendall", exact=True),
        lambda: ks_test(MANY, "pnorm", exact=True),
        lambda: ks_test(MANY, MANY + 1, exact=True),
        lambda: fisher_test(np.arange(100).reshape(10, 10)),
    ],
)
def test_an_exact_test_that_is_too_large_is_refused(call):
    with pytest.raises(LimitError):
        call()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: wilcox_test([1, 1, 2], [3, 4]), "cannot compute exact p-value with ties"),
        (lambda: wilcox_test([0, 1, 2]), "cannot compute exact p-value with zeroes"),
        (lambda: wilcox_test([1, 2, 4], conf_int=True), "conf.level not achievable"),
        (lambda: cor_test([1, 1, 2], [3, 4, 5], method="spearman"), "exact p-value with ties"),
        (lambda: chisq_test([[1, 2], [3, 4]]), "Chi-squared approximation may be incorrect"),
        (lambda: ks_test([1, 1, 2], "pnorm"), "ties should not be present"),
    ],
)
def test_r_s_warnings(call, message):
    with pytest.warns(LmfitWarning, match=message):
        call()


def test_constant_pairs_are_refused():
    with pytest.raises(DataError, match="essentially constant"):
        t_test([1, 2, 3], [2, 3, 4], paired=True)


@pytest.mark.parametrize(
    "pieces", [lambda g: g, lambda g: g.apply(list), lambda g: (piece for _, piece in g)]
)
def test_the_pieces_of_a_groupby_are_samples(mtcars, pieces):
    groups = mtcars.groupby("cyl").mpg
    assert kruskal_test(pieces(groups)).statistic == pytest.approx(25.74616)
    assert leveneTest(pieces(groups))["F value"].iloc[0] == pytest.approx(5.507065)


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_wide_table_has_a_column_for_each_group(mtcars, library):
    columns = mtcars[["mpg", "qsec", "wt"]].to_dict("list")
    table = pytest.importorskip(library).DataFrame(columns)
    assert friedman_test(table).statistic == friedman_test(columns).statistic
    assert friedman_test(table).statistic == pytest.approx(48.5625)
    assert kruskal_test(table).statistic == pytest.approx(64.10498)


def test_midnights_and_times_of_day_are_compared_in_one_unit():
    midnights = pd.Series(pd.date_range("2024-01-01", periods=4, freq="D"))
    noons = midnights + pd.Timedelta(hours=12)
    assert t_test(noons, midnights).estimate.diff().iloc[1] == -12 * 3600
    assert wilcox_test(noons, midnights).statistic == 10
    assert kruskal_test([noons, midnights]).statistic == pytest.approx(1 / 3)


def test_paired_times_differ_in_the_unit_that_r_chooses():
    start = pd.Series(pd.date_range("2024-01-01", periods=3, freq="D"))
    end = start + pd.to_timedelta([2, 3, 7], unit="h")
    assert t_test(end, start, paired=True).estimate == 4
