"""Each public function's help gives its arguments, what it returns, and an example that runs."""

import doctest
import inspect
import re

import numpy as np
import pandas as pd
import pytest
from builder import docstrings

import lmfit_r

PUBLIC = docstrings.public_objects()
FUNCTIONS = {names[0]: thing for thing, names in PUBLIC.items() if docstrings.is_function(thing)}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_help_is_complete(name):
    function = FUNCTIONS[name]
    described = set(re.findall(r"\w+", " ".join(docstrings.arguments(function))))
    assert {parameter.name for parameter in docstrings.parameters(function)} <= described
    assert {"Returns", "Example"} <= set(docstrings.sections(function))
    assert inspect.isclass(function) or "return" in function.__annotations__


@pytest.mark.filterwarnings("ignore::lmfit_r.LmfitWarning")
@pytest.mark.parametrize("name", FUNCTIONS)
def test_example(name, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    # R's listings have blank lines, at which doctest would end the output.
    text = re.sub(r"\n\s*\n", "\n", docstrings.sections(FUNCTIONS[name]).get("Example", ""))
    names = {public: getattr(lmfit_r, public) for public in lmfit_r.__all__}
    names |= {"np": np, "pd": pd}
    test = doctest.DocTestParser().get_doctest(text, names, name, None, None)
    report = []
    with lmfit_r.options():
        runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE)
        failed, tried = runner.run(test, out=report.append)
    assert tried and not failed, "".join(report)


def test_every_class_has_help():
    assert all(thing.__doc__ for thing in PUBLIC)
