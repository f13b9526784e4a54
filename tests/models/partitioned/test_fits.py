"""A Dask DataFrame gives the text that pandas gives, which the other tests hold to R's."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from tools.partitions import outcome, random_case, split, table

import lmfit_r as r
from lmfit_r import DataError, FormulaError, ModelError, aov, binomial, glm, lm, summary
from lmfit_r.design.partitions import quantiles, tally

dask = pytest.importorskip("dask")
dd = pytest.importorskip("dask.dataframe")

DATA = table().sort_values("g")


@pytest.fixture(scope="module")
def parts():
    return split(DATA, [0, 90, 91, 250, 250, 395])


def same(work, parts, data=DATA):
    assert outcome(work, parts) == outcome(work, data)


@pytest.mark.parametrize("seed", range(40))
def test_random_models_on_random_partitions(seed):
    data, parts, fit = random_case(seed)
    same(lambda rows: summary(fit(rows)), parts, data)


def linear(rows):
    return lm("y ~ x * g + poly(z, 2) + gap", rows, weights="some")


def logistic(rows):
    return glm("hit ~ x + g", binomial, rows)


def plain(rows):
    return lm("y ~ x + log(w) + g * flag", rows, subset="gap < 2")


NEW = {"x": [0, 1.5], "g": ["d", "a"], "z": [0.3, 9], "gap": [1, 0]}
VERBS = {
    "print": lambda fit: fit,
    "anova": r.anova,
    "Anova": r.Anova,
    "confint": lambda fit: r.confint(fit, "x"),
    "drop1": lambda fit: r.drop1(fit, test="Chisq"),
    "add1": lambda fit: r.add1(fit, "~ . + factor(k) + w"),
    "step": lambda fit: r.step(fit, "~ . + cat", trace=0),
    "update": lambda fit: r.anova(fit, r.update(fit, ". ~ . + cat")),
    "glance": r.glance,
    "tidy": r.tidy,
    "AIC": lambda fit: f"{r.AIC(fit):.7f} {r.BIC(fit):.7f} {r.nobs(fit)} {fit.xlevels}",
    "predict": lambda fit: r.predict(fit, NEW, se_fit=True),
    "hypothesis": lambda fit: r.linearHypothesis(fit, "x = 0.5"),
    "modelsummary": lambda fit: r.modelsummary([fit]),
    "equation": r.equation,
    "explain": r.explain,
    "clusters": lambda fit: r.vcovCL(fit, "~ firm + cat"),
    "emmeans": lambda fit: r.emmeans(fit, "pairwise ~ g"),
    "emtrends": lambda fit: r.emtrends(fit, "~ g", "x"),
    "own clusters": r.vcovCL,
    **{x: lambda fit, x=x: r.coeftest(fit, vcov=x) for x in ("HC1", "HC3", "HC5", "const")},
}


@pytest.mark.parametrize("verb", VERBS)
@pytest.mark.parametrize("fit", [linear, logistic])
def test_verbs(fit, verb, parts):
    same(lambda rows: VERBS[verb](fit(rows)), parts)


@pytest.mark.parametrize(
    "work",
    [
        lambda rows: aov("y ~ g * flag + gap", rows),
        lambda rows: summary(aov(lm("y ~ g + x", rows))),
        lambda rows: summary(lm("y ~ 0", rows)),
        lambda rows: summary(lm("y ~ . - holes", rows[["y", "x", "holes", "g"]])),
        lambda rows: summary(lm("y ~ x", rows, subset="x > 2.2")),
        lambda rows: summary(lm("y ~ log(x) + I(2 * log(x))", rows)),
        lambda rows: summary(lm("y ~ g", rows, "g != 'b'", contrasts={"g": [[1], [0], [-1]]})),
        lambda rows: summary(lm("y ~ f(x)", rows, env={"f": r.elementwise(lambda x: x**3)})),
        lambda rows: summary(lm("y ~ I(f(x) * a)", rows, env={"f": np.cbrt, "a": 3})),
        lambda rows: summary(glm("g ~ x", binomial, rows, subset="g > 'b'")),
        lambda rows: summary(glm("y ~ x", data=rows, weights="w")),
        lambda rows: summary(glm("cost ~ g", r.inverse_gaussian, rows, start=[1, 0, 0, 0])),
        lambda rows: summary(glm("count ~ x", r.poisson, rows, offset="log(w)", maxit=2)),
        lambda rows: r.anova(logistic(rows), test="Rao"),
        lambda rows: r.explain(plain(rows)),
        lambda rows: r.emmeans(plain(rows), "flag", weights="proportional"),
        lambda rows: r.emmeans(lm("y ~ factor(k) * cat + day", rows), "k", weights="cells"),
        lambda rows: r.emmeans(lm("scale(y) ~ g + x", rows, offset="z"), "g", type="response"),
        lambda rows: r.TukeyHSD(aov("y ~ g + cat", rows)),
        lambda rows: r.vif(plain(rows)),
    ],
)
def test_other_calls(work, parts):
    same(work, parts)


@pytest.mark.parametrize("action", ["na.omit", "na.exclude"])
@pytest.mark.parametrize("family", [None, r.poisson])
def test_results_for_each_row_are_lazy(family, action, parts):
    def results(rows):
        options = {"data": rows, "subset": "g != 'd'", "na_action": action}
        fit = glm("count ~ g + gap", family, **options) if family else lm("y ~ g + gap", **options)
        new = rows[rows.g != "d"]
        interval = "none" if family else "prediction"
        return (
            r.fitted(fit),
            r.resid(fit),
            fit.residuals,
            r.predict(fit),
            r.predict(fit, new, interval=interval),
        )

    labels = [DATA.index] * 4 + [DATA.index[DATA.g != "d"]]
    for lazy, in_memory, every_row in zip(results(parts), results(DATA), labels):
        assert isinstance(lazy, dd.Series | dd.DataFrame)
        found = lazy.compute()
        assert found.index.tolist() == every_row.tolist()
        np.testing.assert_allclose(found, in_memory.reindex(every_row), atol=1e-9)


def test_a_fit_in_memory_predicts_partitions(parts):
    fit = lm("y ~ poly(x, 2) + g", DATA)
    found, expected = r.predict(fit, parts, se_fit=True).compute(), r.predict(fit, DATA, True)
    np.testing.assert_allclose(found[["fit", "se.fit"]].T, [expected.fit, expected.se_fit])
    with pytest.raises(FormulaError, match="`cumsum"):
        r.predict(lm("y ~ cumsum(x)", DATA), parts)


@pytest.mark.parametrize(
    ("term", "blamed"),
    [
        ("rank(x)", "`rank"),
        ("log(cumsum(w))", "`cumsum"),
        ("c(NA, head(x, -1))", "`head"),
        ("I(x - x[1])", "indexing"),
        ("seq_along(x)", "`seq_along"),
        ("reorder(g, x)", "`reorder"),
        ("I(k %in% firm)", "`%in%`"),
        ("I(x * c(1, -1))", "has 2 values"),
        ("I(x * c(1, min(z)))", "has 2 values|lengths differ"),
        ("factor(g, levels = holes)", "`levels`"),
        ("centred(x)", "elementwise"),
        ("outside", "no column"),
        ("I(x + outside)", "has 400 values"),
        ("xx", "did you mean `x`"),
    ],
)
def test_what_partitions_cannot_work_out_is_refused(term, blamed, parts):
    env = {"centred": lambda x: x - x.mean(), "outside": np.arange(400.0)}
    with pytest.raises(r.LmfitError, match=blamed):
        lm(f"y ~ {term}", parts, env=env)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"subset": "k"}, "must be a condition"),
        ({"subset": DATA.x > 0}, "expression of its columns"),
        ({"subset": "x > 99"}, "leaves no rows"),
        ({"weights": "0 * w"}, "every weight is zero"),
        ({"weights": "x"}, "can't be negative"),
        ({"na_action": "na.fail"}, "`gap` is missing in row"),
        ({"subset": "g == 'a'"}, "only the level 'a'"),
    ],
)
def test_bad_arguments(options, message, parts):
    with pytest.raises(DataError, match=message):
        lm("y ~ g + gap", parts, **options)


def test_text_is_judged_on_all_rows():
    data = DATA.assign(t=[str(n) for n in range(399)] + ["n/a"], u=["1", "2", "3", "4", "5"] * 80)
    with pytest.raises(DataError, match="looks like numbers, but is text because of 'n/a'"):
        lm("y ~ t", split(data, [200]))
    same(lambda rows: lm("y ~ u", rows), split(data, [5]), data)  # Unrepeated in the first.


@pytest.mark.parametrize(
    "verb", [r.hatvalues, r.rstudent, r.bptest, r.dwtest, r.boxcox, r.augment, r.model_matrix]
)
def test_verbs_that_need_rows_say_so(verb, parts):
    with pytest.raises(DataError, match=f"`{verb.__name__}` needs the rows in memory"):
        verb(lm("cost ~ x", parts))


def test_fits_on_other_rows_are_not_compared(parts):
    data = split(DATA.assign(row=range(400), one=1.0), [100])
    first, second = (lm("one ~ x", data, f"row {sign} 199.5") for sign in "<>")
    with pytest.raises(ModelError, match="different rows"):
        r.anova(first, second)
    with pytest.raises(ModelError, match="different responses"):
        r.anova(lm("y ~ x", parts), lm("z ~ x", parts))


@pytest.mark.parametrize("sample", [0, 30])
def test_quartiles_are_exact_when_few_values_may_be_gathered(sample, monkeypatch):
    monkeypatch.setattr(quantiles, "MOST_GATHERED", 40)
    monkeypatch.setattr(quantiles, "_MARGIN", 0.0)  # So that the sample's guess misses.
    random, wanted = np.random.default_rng(sample), [0, 0.01, 0.25, 0.5, 0.75, 1]
    for values in (np.sort(random.normal(size=5002)), random.integers(0, 4, 5001) * 1.0):

        def run(task, merge, values=values):
            return merge([task(part) for part in np.array_split(values, 4)])

        found = quantiles.exact_quantiles(run, len(values), wanted, random.choice(values, sample))
        np.testing.assert_allclose(found, np.quantile(values, wanted), rtol=1e-14)


@pytest.mark.parametrize("rows", [600, 60_000])
def test_columns_far_from_zero_keep_their_digits(rows, monkeypatch):
    monkeypatch.setattr(tally, "SAMPLE", 100)
    data = table(3, rows).sort_values("g")
    data = data.assign(y=data.y + 1e11, x=data.x + 1e6, step=(data.g > "a") * data.z)
    fit, expected = (
        lm("y ~ x + g + step + z + I(2 * z)", x)
        for x in (split(data, [rows // 5, rows // 2]), data)
    )
    np.testing.assert_allclose(fit.coef, expected.coef, rtol=1e-9)
    np.testing.assert_allclose(fit.deviance, expected.deviance, rtol=1e-9)
    np.testing.assert_allclose(fit.residual_quartiles, expected.residual_quartiles, atol=1e-4)


def test_parquet_files_with_their_own_categories_and_an_unreadable_column(tmp_path):
    for name, part in DATA[["y", "x", "g", "holes"]].groupby("g"):
        part = part.astype({"g": "category"}).assign(odd=[[1]] * len(part))
        part.to_parquet(tmp_path / f"{name}.parquet")
    parts = dd.read_parquet(tmp_path)
    parts["never"] = parts.x.map_partitions(lambda _: 1 / 0, meta=("never", float))
    same(lambda rows: summary(lm("y ~ x + g + holes", rows)), parts)


def test_an_index_can_be_a_variable():
    data = DATA.set_index("day").sort_index()
    same(lambda rows: summary(lm("y ~ day", rows)), dd.from_pandas(data, npartitions=3), data)


def test_a_pickle_keeps_the_results_and_not_the_data(parts):
    fit = linear(parts)
    text, again = str(summary(fit)), pickle.loads(pickle.dumps(fit))
    assert str(summary(again)) == text
    assert str(r.predict(again, NEW)) == str(r.predict(fit, NEW))
    with pytest.raises(DataError, match="pickled"):
        r.vcovHC(again)


def test_update_moves_between_pandas_and_dask(parts):
    there = r.update(linear(DATA), data=parts)
    back = r.update(there, data=DATA)
    assert isinstance(there, r.Lm) and isinstance(r.resid(there), dd.Series)
    assert isinstance(r.resid(back), pd.Series) and str(there.coef) == str(back.coef)


@pytest.mark.parametrize("draw", [r.plot, r.plot_fit])
@pytest.mark.parametrize("fit", [linear, logistic])
def test_plots_use_a_sample_and_say_so(fit, draw, parts, monkeypatch):
    monkeypatch.setattr(tally, "SAMPLE", 50)
    for ax in np.ravel(draw(fit(parts))):
        assert any("random sample of 50 of the" in text.get_text() for text in ax.texts)


def test_a_polynomial_in_two_variables_on_a_partition_of_one_row(parts):
    same(lambda rows: summary(lm("y ~ poly(x, z, degree = 2)", rows)), parts)


ODD = {
    "nullable": DATA.k.astype("Int64").mask(DATA.g == "a"),
    "long": DATA.k + 2**60,
    "single": (DATA.k / 10).astype("float32"),
    "truths": DATA.flag.astype(object).mask(DATA.g == "a", None),
    "zoned": DATA.stamp.dt.tz_localize("Europe/Paris"),
    "dates": DATA.day.dt.date.mask(DATA.g == "a", None),
    "later": DATA.stamp + pd.to_timedelta(np.where(DATA.g == "d", 90, 2e5), "s"),
    "ranked": pd.Categorical(DATA.g, list("dcbae"), ordered=True),
}


@pytest.mark.parametrize(
    "right",
    [
        "nullable + truths",
        "factor(long) + I(single == 0.2):x",
        "zoned + format(zoned, '%m')",
        "dates + cut(day, 'month')",
        "I(later - stamp) + difftime(later, day)",
        "I(day - cutoff) + I(stamp > cutoff)",
        "ranked + I(ranked < 'b'):x",
        "scale(x, center = min(x)) + I(z / IQR(z) - sum(w) / length(w))",
        "paste(g, flag) + as.numeric(droplevels(cat))",
    ],
)
def test_dtypes_and_units_are_those_of_all_rows(right):
    data, env = DATA.assign(**ODD), {"cutoff": pd.Timestamp("2024-02-01")}

    def work(rows):
        fit = lm(f"y ~ {right}", rows, env=env)
        return summary(fit), r.predict(fit, data.tail(3))

    with dask.config.set({"dataframe.convert-string": False}):  # Or every object becomes text.
        same(work, split(data, [0, 90, 91, 250, 395]), data)


def test_parquet_files_in_which_a_column_is_all_missing(tmp_path):
    pa, pq = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    data = DATA.assign(**ODD)[["y", "g", "truths", "nullable"]].reset_index(drop=True)
    whole = pa.Table.from_pandas(data).replace_schema_metadata()
    for start in range(0, 400, 100):
        pq.write_table(whole.slice(start, 100), tmp_path / f"{start:03}.parquet")
    parts = dd.read_parquet(tmp_path)
    same(lambda rows: summary(lm("y ~ g + truths + nullable", rows)), parts, data)
    fit = lm("y ~ nullable", parts)
    found = parts.assign(errors=r.resid(fit)).compute().errors
    np.testing.assert_allclose(found.dropna(), r.resid(lm("y ~ nullable", data)))
    with pytest.raises(DataError, match="no column `nullable`"):
        r.predict(fit, parts[["y"]])


CHANGES = {
    "response": lambda d: d.assign(cost=d.cost + (d.index == 7)),
    "predictor": lambda d: d.assign(x=-d.x),
    "pairing": lambda d: d.assign(x=d.x.to_numpy()[::-1]),
    "weights": lambda d: d.assign(w=d.w**2),
    "level": lambda d: d.assign(g=d.g.replace("a", "b")),
    "new level": lambda d: d.assign(g=d.g.mask(d.index == 7, "aa")),
    "rows": lambda d: d[:-1],
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_file_that_changes_after_the_fit_is_refused(change, tmp_path):
    data, path = DATA[["cost", "x", "g", "w", "z", "firm"]], tmp_path / "rows.parquet"
    data.to_parquet(path)
    fit = lm("cost ~ x + g", dd.read_parquet(path), weights="w")
    other = glm("cost ~ x + g", r.Gamma(link="log"), dd.read_parquet(path), weights="w")
    CHANGES[change](data).to_parquet(path)
    for work in (
        lambda: r.vcovHC(fit),
        lambda: r.vcovCL(fit, "~ firm"),
        lambda: r.emmeans(fit, "g"),
        lambda: r.add1(fit, "~ . + z"),
        lambda: r.anova(other),
    ):
        with pytest.raises(DataError, match="the data have changed"):
            work()
    assert str(r.update(fit).coef) == str(r.update(fit, data=pd.read_parquet(path)).coef)


def test_fits_are_compared_though_each_reading_gives_another_order():
    random = np.random.default_rng(0)
    parts = split(DATA, [200]).map_partitions(
        lambda part: part.take(random.permutation(len(part))), meta=DATA[:0]
    )
    same(lambda rows: r.anova(lm("y ~ gap", rows), lm("y ~ gap + g", rows)), parts)
    same(lambda rows: r.add1(lm("y ~ gap + I(x - mean(x))", rows), "~ . + g"), parts)


def test_categories_that_cannot_be_pooled_are_named():
    parts = split(DATA, [200]).map_partitions(
        lambda part: part.assign(g=part.k if "a" in set(part.g) else part.g), meta=DATA[:0]
    )
    with pytest.raises(DataError, match="disagree on the type of the categories of `g`"):
        lm("y ~ g", parts.astype({"g": "category"}))


def test_a_function_that_loses_rows_is_refused():
    with pytest.raises(DataError, match="has 199 values for 200 rows"):
        lm("y ~ f(x)", split(DATA, [200]), env={"f": r.elementwise(lambda x: x[1:])})


def unreadable():
    return dd.from_map(lambda _: 1 / 0, [0], meta=DATA[["x", "y"]][:0])


@pytest.mark.parametrize(
    "verb",
    [
        *[r.show, r.head, r.tail, r.cbind, r.rbind, r.diag, r.data_frame, r.prop_table],
        *[r.summary, r.mean, r.cor, r.table, r.pnorm, r.shapiro_test, r.qqnorm, r.hist],
        r.kruskal_test,
    ],
)
def test_no_function_collects_what_it_is_given(verb):
    rows = unreadable()
    for given in (rows, rows.x, [rows.x, rows.y]):
        with pytest.raises(DataError, match=f"`{verb.__name__}` needs .* in memory"):
            verb(given)


def test_lazy_values_in_a_formula_are_named():
    with pytest.raises(DataError, match="`m` holds a Dask Scalar"):
        lm("y ~ I(x - m)", unreadable(), env={"m": unreadable().x.mean()})
    with pytest.raises(DataError, match="`weights` holds a Dask Series"):
        lm("y ~ x", DATA, weights=unreadable().x)


@pytest.mark.parametrize("subset", [None, "w > 1"])
def test_residuals_become_a_column_though_each_file_numbers_its_own_rows(subset, tmp_path):
    DATA[["y", "gap", "k", "z", "w"]].to_parquet(tmp_path, partition_cols=["k"], index=False)
    rows = dd.read_parquet(tmp_path)
    rows = rows[rows.z > 0]
    fit = lm("y ~ gap", rows, subset=subset)
    difference = (rows.y - r.fitted(fit)).compute()
    rows["r"] = r.resid(fit)
    found = rows[["y", "gap", "w", "r"]].compute().reset_index(drop=True)
    expected = r.resid(lm("y ~ gap", found, subset=subset)).reindex(found.index)
    np.testing.assert_allclose(found.r, expected)
    np.testing.assert_allclose(difference, expected)


@pytest.mark.parametrize("term", ["unclass(paste(g))", "as.matrix(factor(g))"])
def test_text_that_passes_through_a_function_has_the_levels_of_the_whole(parts, term):
    same(lambda data: summary(lm(f"y ~ {term}", data)), parts)


@pytest.mark.parametrize("descending", [False, True])
def test_unknown_categories_are_sorted_however_the_rows_are(descending, mtcars):
    cars = mtcars.assign(out=np.where(mtcars.am == 1, "yes", "no"))
    cars = cars.sort_values("out", ascending=not descending, ignore_index=True)
    rows = dd.from_pandas(cars, npartitions=4).astype({"out": "category", "cyl": "category"})
    assert r.coef(glm("out ~ wt", binomial, rows))["wt"] == pytest.approx(-4.02397, abs=1e-4)
    assert list(r.coef(lm("mpg ~ cyl", rows)).index) == ["(Intercept)", "cyl6", "cyl8"]


def with_categories(*orders):
    def partition(order):
        return pd.DataFrame({"y": np.cos(range(len(order))), "g": pd.Categorical(order, order)})

    meta = dd.utils.clear_known_categories(partition(orders[0])[:0])
    return dd.from_map(partition, orders, meta=meta)


def test_unknown_categories_keep_an_order_on_which_the_partitions_agree():
    rows = with_categories(["high"], ["low", "mid", "high"], ["low", "high"])
    assert list(r.coef(lm("y ~ g", rows)).index) == ["(Intercept)", "gmid", "ghigh"]
    with pytest.raises(DataError, match="disagree on the order of the categories of `g`"):
        lm("y ~ g", with_categories(["low", "high"], ["high", "low"]))


def test_later_passes_keep_the_options_of_the_fit():
    data = pd.DataFrame({"k": np.repeat([1e5, 1.5e5, 2e5], 4), "y": np.arange(12.0)})
    with r.options(scipen=999):
        fit = lm("y ~ paste(k)", dd.from_pandas(data, npartitions=3))
    np.testing.assert_allclose(r.fitted(fit).compute(), np.repeat([1.5, 5.5, 9.5], 4))
    assert "paste(k)200000" in str(r.vcovHC(fit))


def test_parquet_through_arrow_as_the_first_use_of_dask(tmp_path, mtcars):
    for part in range(4):
        mtcars.iloc[part::4].reset_index(drop=True).to_parquet(tmp_path / f"{part}.parquet")
    code = "import sys, dask.dataframe as dd, lmfit_r; "
    code += "lmfit_r.lm('mpg ~ wt', dd.read_parquet(sys.argv[1], filesystem='arrow'))"
    assert subprocess.run([sys.executable, "-c", code, tmp_path]).returncode == 0
