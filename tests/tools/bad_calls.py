"""Call the public functions wrongly, as users do, and list the errors that are not our own.

    cd tests && PYTHONPATH=../docs python -m tools.bad_calls 5000 [SEED] [FUNCTION ...]

Each bad call is the call in a function's help, with one mistake made in it.
"""

import collections
import contextlib
import doctest
import inspect
import io
import random
import sys
import tempfile
import traceback
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from builder.docstrings import parameters as parameters_of

import lmfit_r
from lmfit_r.graphics.graphical_parameters import FRAME, MARKS

WRONG_VALUES = {
    "None": lambda: None,
    "a word": lambda: "speed",
    "a quoted number": lambda: "0.5",
    "an empty string": lambda: "",
    "a formula": lambda: "dist ~ speed",
    "True": lambda: True,
    "zero": lambda: 0,
    "a negative number": lambda: -1,
    "a fraction": lambda: 2.5,
    "a whole float": lambda: 3.0,
    "NaN": lambda: np.nan,
    "infinity": lambda: np.inf,
    "an empty list": lambda: [],
    "two numbers": lambda: [1, 2],
    "numbers with a gap": lambda: [1.5, None, 3],
    "words": lambda: ["a", "b"],
    "a dict": lambda: {"a": 1},
    "a set": lambda: {1, 2},
    "an array": lambda: np.array([0.2, 0.5, 0.3]),
    "a matrix": lambda: np.array([[1.0, 2], [3, 5]]),
    "a column": lambda: lmfit_r.data("cars")["dist"],
    "a factor": lambda: lmfit_r.data("sleep")["group"],
    "a frame": lambda: lmfit_r.data("sleep"),
    "an empty frame": lambda: lmfit_r.data("cars").iloc[:0],
    "a fit": lambda: lmfit_r.lm("dist ~ speed", lmfit_r.data("cars")),
    "a function": lambda: np.mean,
}
# Python's own `print` gets the arguments of ours, and the others set what later calls would use.
NOT_SWEPT = {"print", "par", "set_seed"}


def public_functions():
    functions = {name: getattr(lmfit_r, name) for name in lmfit_r.__all__ if name not in NOT_SWEPT}
    return {name: thing for name, thing in functions.items() if inspect.isfunction(thing)}


@contextlib.contextmanager
def quietly():
    """Hide what a call prints, warns of and draws."""
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(), lmfit_r.options():
        warnings.simplefilter("ignore")
        try:
            yield
        finally:
            if "matplotlib.pyplot" in sys.modules:
                sys.modules["matplotlib.pyplot"].close("all")


def good_call(name):
    """The arguments of the first call of a function in its own example, or None if it has none."""
    function = getattr(lmfit_r, name)
    calls = []

    def recorder(*args, **keywords):
        calls.append((args, keywords))
        return function(*args, **keywords)

    names = {public: getattr(lmfit_r, public) for public in lmfit_r.__all__}
    names |= {"np": np, "pd": pd, name: recorder}
    with quietly(), contextlib.suppress(lmfit_r.LmfitError):
        for example in doctest.DocTestParser().get_examples(function.__doc__):
            if not calls:
                exec(example.source, names)  # noqa: S102
    return calls[0] if calls else None


def with_a_mistake(function, args, keywords, generator):
    """A description of one mistake, and the arguments with that mistake made."""
    args, keywords = list(args), dict(keywords)
    chance = generator.random()
    if chance < 0.04 and len(args) > 1:
        args[0], args[1] = args[1], args[0]
        return "the first two swapped", args, keywords
    parameters = parameters_of(function)
    by_position = [p.name for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD][: len(args)]
    by_name = [
        p.name
        for p in parameters
        if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY) and p.name not in by_position
    ]
    is_plot = inspect.unwrap(function).__module__.startswith(
        ("lmfit_r.graphics", "lmfit_r.verbs.plots")
    )
    if is_plot and any(p.kind == p.VAR_KEYWORD for p in parameters):
        by_name += [*MARKS, *FRAME]
    place = generator.choice([*range(len(args)), *by_name] or [None])
    description = generator.choice(list(WRONG_VALUES))
    value = WRONG_VALUES[description]()
    if place is None:
        args.append(value)
    elif isinstance(place, int):
        args[place] = value
    else:
        keywords[place] = value
    return f"{place}={description}", args, keywords


@contextlib.contextmanager
def _in_a_temporary_folder():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        yield


@_in_a_temporary_folder()  # Some examples write files.
def raw_errors(count, seed, names=()):
    """Make `count` bad calls. Returns a (call, error) for each that ended in a raw error."""
    generator = random.Random(seed)
    functions = public_functions()
    good_calls = {name: good_call(name) for name in names or functions}
    names = [name for name, call in good_calls.items() if call]
    found = []
    for _ in range(count):
        name = generator.choice(names)
        mistake, args, keywords = with_a_mistake(functions[name], *good_calls[name], generator)
        try:
            with quietly():
                repr(functions[name](*args, **keywords))
        except lmfit_r.LmfitError:
            continue
        except Exception as error:
            found.append((f"{name}({mistake})", error))
    return found


def _origin(error):
    """The last line of ours that an error passed through."""
    steps = traceback.extract_tb(error.__traceback__)
    ours = [step for step in steps if "lmfit_r" in Path(step.filename).parts] or steps
    return f"{ours[-1].filename.rpartition('lmfit_r')[2]}:{ours[-1].lineno}"


def main(count="5000", seed="1", *names):
    found = raw_errors(int(count), int(seed), names)
    by_origin = collections.defaultdict(dict)
    for call, error in found:
        by_origin[_origin(error)][call] = error
    for origin, errors in sorted(by_origin.items()):
        first = next(iter(errors.values()))
        print(origin, f"{first!r:.70}", *list(errors)[:4], sep=" | ")
    print(f"{len(found)} of {count} bad calls ended in a raw error ({len(found) / int(count):.2%})")


if __name__ == "__main__":
    main(*sys.argv[1:])
