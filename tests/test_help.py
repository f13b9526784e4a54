"""Each public function's help gives its arguments, what it returns, and an example that runs."""

import doctest
import inspect
import re

import numpy as np
import pandas as pd
import pytest
from tools import reference

import lmfit_r

PUBLIC = reference.public()
FUNCTIONS = {names[0]: own for own, names in PUBLIC.items() if reference.is_function(own)}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_help_is_complete(name):
    function = FUNCTIONS[name]
    described = set(re.findall(r"\w+", " ".join(reference.arguments(function))))
    assert {own.name for own in reference.parameters(function)} <= described
    assert {"Returns", "Example"} <= set(reference.sections(function))
    assert inspect.isclass(function) or "return" in function.__annotations__


@pytest.mark.filterwarnings("ignore::lmfit_r.LmfitWarning")
@pytest.mark.parametrize("name", FUNCTIONS)
def test_example(name, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    # R's listings have blank lines, at which doctest would end the output.
    text = re.sub(r"\n\s*\n", "\n", reference.sections(FUNCTIONS[name]).get("Example", ""))
    names = {own: getattr(lmfit_r, own) for own in lmfit_r.__all__} | {"np": np, "pd": pd}
    test = doctest.DocTestParser().get_doctest(text, names, name, None, None)
    report = []
    with lmfit_r.options():
        runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE)
        failed, tried = runner.run(test, out=report.append)
    assert tried and not failed, "".join(report)


def test_every_class_has_help():
    assert all(own.__doc__ for own in PUBLIC)


def test_the_reference_is_up_to_date():
    found = reference.PAGE.read_text(encoding="utf-8")
    assert found == reference.reference(), "run `python -m tools.reference` in tests/"
