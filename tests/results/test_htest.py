"""The fields, exports and tidy row of a test's result. The numbers are R's for `sleep`."""

import pickle

import pytest

from lmfit_r.results.htest import HTest


@pytest.fixture
def welch():
    return HTest(
        "Welch Two Sample t-test", "extra by <group>", {"t": -1.860813467}, 0.0793941402,
        {"df": 17.776473516}, alternative="two.sided", null_value={"difference in means": 0},
        estimate={"mean of x": 0.75, "mean of y": 2.33}, conf_int=(-3.36548323, 0.20548323),
        contrast=True, extras={"observed": lambda: [1, 2]},
    )  # fmt: skip


def test_named_numbers_print_as_in_r_and_work_as_numbers(welch):
    assert str(welch.statistic) == "        t \n-1.860813 "
    assert f"{welch.statistic:.2f} {welch.statistic}" == "-1.86 -1.860813467"
    assert type(float(welch.statistic)) is float and welch.statistic < 0
    count = HTest("Test", "fit", {"BP": 3.2}, 0.07, {"df": 2}).parameter
    assert (f"{count:d} {count}", str(count), count + 1) == ("2 2", "df \n 2 ", 3)


def test_the_interval_carries_its_level(welch):
    assert str(welch.conf_int) == '[1] -3.3654832  0.2054832\nattr(,"conf.level")\n[1] 0.95'
    assert tuple(welch["conf.int"]) == (-3.36548323, 0.20548323)


def test_exports_are_a_table(welch):
    header, _, row = (line for line in welch.to_markdown().split("\n") if line.startswith("|"))
    assert [cell.strip() for cell in header.split("|")[2:-1]] == [
        "mean of x", "mean of y", "t", "df", "p-value", "95% CI",
    ]  # fmt: skip
    assert "-1.8608" in row and "0.07939" in row
    assert "&lt;group&gt;" in welch.to_html()


def test_tidy_leads_with_the_difference(welch):
    assert welch.tidy().iloc[0, :3].tolist() == pytest.approx([-1.58, 0.75, 2.33])


def test_pickling_keeps_every_field(welch):
    assert welch.statistic.name == "t"
    copy = pickle.loads(pickle.dumps(welch))
    assert (str(copy), copy.observed, copy.statistic.name) == (str(welch), [1, 2], "t")
