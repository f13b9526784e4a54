"""Data sets from an R package's source. `pupils/make.R` saved the files, and printed these."""

import tarfile
from pathlib import Path

import pytest

from lmfit_r import DataError, data, load, readRDS, show

pytest.importorskip("rdata")

PACKAGE = Path(__file__).parent / "pupils"
MARKS = """\
  score count level name passed        day
a     7     1   low  Zoë   TRUE 2024-03-01
b    NA     2  <NA> <NA>     NA 2024-03-02
c     9     3  high  007  FALSE 2024-03-03
"""


@pytest.mark.parametrize("package", [PACKAGE, str(PACKAGE / "data")])
def test_a_frame_keeps_its_types_levels_and_row_names(package, capsys):
    marks = data("marks", package=package)
    show(marks)
    assert capsys.readouterr().out == MARKS
    assert list(marks["level"].cat.categories) == ["low", "high"]
    assert marks["level"].cat.ordered


def test_an_archive_is_read_without_unpacking_it(tmp_path):
    archive = tmp_path / "pupils_1.0.tar.gz"
    with tarfile.open(archive, "w:gz") as tar:
        tar.add(PACKAGE, "pupils")
    assert data("marks", package=archive).equals(data("marks", package=PACKAGE))
    assert list(tmp_path.iterdir()) == [archive]


def test_one_file_may_hold_several_data_sets():
    assert data("room.sizes", package=PACKAGE).to_dict() == {"small": 10, "large": 30}
    assert str(data("room.use", package=PACKAGE)) == "     room\nday   x y\n  Mon 1 1\n  Tue 0 1"


@pytest.mark.parametrize(
    ("name", "message"), [("room.series", "class `ts`"), ("mark", "did you mean `marks`")]
)
def test_refusals(name, message):
    with pytest.raises(DataError, match=message):
        data(name, package=PACKAGE)


def test_a_damaged_file_is_named(tmp_path):
    (tmp_path / "marks.rda").write_text("not R's")
    with pytest.raises(DataError, match="`marks` can't be read"):
        data("marks", package=tmp_path)


def test_one_object_of_a_saved_workspace():
    assert load(PACKAGE / "data" / "room.rda", "room.sizes").tolist() == [10, 30]
    with pytest.raises(DataError, match=r"it holds room\.sizes, room\.use"):
        load(PACKAGE / "data" / "room.rda", "sizes")


def test_a_tibble_stays_one(capsys):
    show(readRDS(PACKAGE / "tibble.rds"))
    assert capsys.readouterr().out.startswith("# A tibble: 2 × 1")


def test_a_result_of_r_s_is_not_taken_for_a_plain_list():
    with pytest.raises(DataError, match="class `htest`"):
        readRDS(PACKAGE / "test.rds")


def test_a_package_that_is_bundled_in_part_says_how_to_read_the_rest():
    with pytest.raises(DataError, match="For the rest of MASS's, pass its source archive's path"):
        data("Boston", package="MASS")


@pytest.mark.parametrize(("name", "words"), [("repeats", "names repeat"), ("roots", "complex")])
def test_what_would_lose_values_is_refused(name, words):
    with pytest.raises(DataError, match=words):
        load(PACKAGE / "awkward.rda", name)


def test_a_table_whose_variables_have_no_names():
    lines = str(load(PACKAGE / "awkward.rda", "unnamed")).splitlines()
    assert [line.strip() for line in lines] == ["", "x y <NA>", "1 1 0    1", "2 0 1    0"]


def test_some_of_r_s_rows_have_the_labels_of_ours():
    ours = data("cars").loc[[3, 1, 7]].index
    labels = load(PACKAGE / "awkward.rda", "some").index
    assert (list(labels), labels.dtype) == (list(ours), ours.dtype)


def test_load_sends_a_single_object_to_readrds():
    with pytest.raises(DataError, match="readRDS"):
        load(PACKAGE / "tibble.rds", "x")
