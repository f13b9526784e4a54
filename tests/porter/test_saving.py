"""Statements that write files. Porting writes none, and the ported script does."""

import matplotlib.pyplot as plt
import pytest

from lmfit_r import port


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def port_and_run(r_code, folder):
    ported = port(r_code)
    assert ported.left == []
    assert list(folder.iterdir()) == []
    exec(ported.replace("plt.show()", ""), {})  # noqa: S102


def test_a_figure_is_saved_at_the_size_of_its_device(tmp_path):
    port_and_run('png("cars.png", width = 600, height = 400); plot(cars); dev.off()', tmp_path)
    assert plt.imread("cars.png").shape[:2] == (400, 600)


def test_a_loop_saves_a_file_in_each_round(tmp_path):
    port_and_run(
        """
        for (name in c("speed", "dist")) {
          pdf(file = paste0(name, ".pdf"), 4, 3)
          hist(cars[[name]])
          invisible(dev.off())
        }
        """,
        tmp_path,
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["dist.pdf", "speed.pdf"]


def test_a_file_of_several_pages_is_left():
    [left] = port('pdf("two.pdf"); plot(cars); plot(women); dev.off()').left
    assert left.source == "dev.off()"


def test_a_written_table_is_read_back_with_its_row_names(tmp_path, capsys):
    port_and_run(
        'write.table(mtcars[1:2, 1:2], "cars.txt"); read.table("cars.txt")',
        tmp_path,
    )
    assert capsys.readouterr().out.split() == [
        "mpg",
        "cyl",
        "Mazda",
        "RX4",
        "21",
        "6",
        "Mazda",
        "RX4",
        "Wag",
        "21",
        "6",
    ]


def test_readr_writes_no_row_names(tmp_path):
    port_and_run('write_csv(head(women, 1), "women.csv")', tmp_path)
    assert (tmp_path / "women.csv").read_text().splitlines()[0] == "height,weight"


def test_r_s_own_format_is_left_with_what_reads_it():
    saving, reading = port('saveRDS(cars, "cars.rds")\nreadRDS("cars.rds")').left
    assert "to_pickle" in saving.reason
    assert "line 1" in reading.reason


def test_a_saved_figure_resets_the_page_only_if_the_script_divides_it():
    saving = 'png("a.png"); plot(cars); dev.off()'
    assert "par(" not in port(saving)
    assert not port(saving).left
    assert port(f"par(mfrow = c(1, 2)); {saving}").count("par(mfrow=(1, 1))") == 2


def test_a_table_of_coefficients_is_written_with_its_names(tmp_path):
    port_and_run('write.csv(coef(summary(lm(dist ~ speed, cars))), "fit.csv")', tmp_path)
    header, intercept, _ = (tmp_path / "fit.csv").read_text().splitlines()
    assert header == ",Estimate,Std. Error,t value,Pr(>|t|)"
    assert intercept.startswith("(Intercept),-17.579")
