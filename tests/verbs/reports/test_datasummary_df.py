import numpy as np
import pandas as pd

from lmfit_r import data, datasummary_df, emmeans, lm


def test_each_kind_of_column():
    frame = pd.DataFrame(
        {
            "Trial": ["<a>", "b & c"],
            "Year": [1999, 2004],
            "Deaths": [12, np.nan],
            "Mean": [-0.001, 2.5],
            "Site": pd.Categorical(["north", None]),
            "Began": pd.to_datetime(["1999-03-01", None]),
            "p_value": [1e-9, 0.25],
        }
    )
    table = datasummary_df(frame, title="Trials", notes="From the registry.")
    assert table.to_frame().T.to_dict("list") == {
        "<a>": ["1999", "12", "0.00", "north", "1999-03-01", "<0.001"],
        "b & c": ["2004", "", "2.50", "", "", "0.250"],
    }
    frame.loc[0, "Year"] = 0
    assert "1999 " in str(table) and "&lt;a&gt;" in table.to_html()
    assert r"\begin{tabular}{lrrrllr}" in table.to_latex()
    assert datasummary_df(frame, {"Mean": 3}).to_frame()["Mean"].tolist() == ["-0.001", "2.500"]


def test_the_levels_of_a_pivot_table(mtcars):
    means = mtcars.pivot_table(["mpg", "wt"], ["cyl"], "am")
    frame = datasummary_df(means, fmt=1).to_frame()
    assert frame.loc["4", ("mpg", "1")] == "28.1"
    assert datasummary_df(mtcars.mpg.head(1)).to_frame().index.tolist() == ["Mazda RX4"]


def test_a_result_that_is_no_frame_can_be_given_other_headers():
    means = emmeans(lm("breaks ~ tension", data("warpbreaks")), "~ tension")
    frame = datasummary_df(means, fmt=1).modify_header(emmean="Breaks").to_frame()
    assert frame["Breaks"].to_dict() == {"L": "36.4", "M": "26.4", "H": "21.7"}


def test_a_cross_table_says_what_its_columns_are(birthwt):
    counts = pd.crosstab(birthwt.race, [birthwt.smoke, birthwt.low])
    assert str(datasummary_df(counts)).endswith("The columns are by smoke, and within that by low.")
