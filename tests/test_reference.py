"""The reference holds every public name, and the manual links to the right entry."""

import re

import pytest
from builder import docstrings
from builder.families import FAMILIES, family_of
from builder.reference import label_for_code, label_of, write_reference

import lmfit_r


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reference")
    (folder / "index.md").write_text("# Reference\n")
    write_reference(folder)
    return {page.stem: page.read_text(encoding="utf-8") for page in folder.iterdir()}


def test_every_public_object_has_one_entry(pages):
    labels = re.findall(r"(?m)^\((.*)\)=$", "\n".join(pages.values()))
    expected = {label_of(names[0]) for names in docstrings.public_objects().values()}
    assert len(expected) == len(docstrings.public_objects())
    assert sorted(labels) == sorted(expected)


def test_no_family_is_empty():
    functions = filter(docstrings.is_function, docstrings.public_objects())
    assert set(map(family_of, functions)) == set(FAMILIES)


def test_a_function_goes_to_the_family_that_names_its_module_most_closely():
    assert family_of(lmfit_r.lmer).title == "Mixed models and correlated errors"
    assert family_of(lmfit_r.nls).title == "Other models"


def test_every_method_that_changes_a_report_table_is_described(pages):
    for table in (lmfit_r.SummaryTable, lmfit_r.RegressionTable, lmfit_r.ModelSummary):
        for name in dir(table):
            if name.startswith(("add_", "modify_", "to_")):
                assert f"### {name}\n" in pages["methods"]


@pytest.mark.parametrize(
    ("code", "label"),
    [
        ("anova", "function-anova"),
        ("Anova(fit, type=3)", "function-anova-capitalised"),
        ("residuals(fit)", "function-resid"),
        ("HTest", "class-htest"),
        ('data("cars")', "function-data"),
        ("data", None),
        ("data=d", None),
        ("np.mean(x)", None),
    ],
)
def test_code_in_a_sentence_links_only_where_it_surely_names_a_function(code, label):
    assert label_for_code(code) == label
