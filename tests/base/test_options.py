import asyncio
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from lmfit_r import LmfitError, coef, lm, options


def test_a_with_block_restores_the_options(mtcars):
    estimates = coef(lm("mpg ~ wt", mtcars))
    with pytest.raises(ZeroDivisionError), options(digits=3):
        assert "37.29 " in str(estimates)
        raise ZeroDivisionError
    assert "37.285126 " in str(estimates)


@pytest.mark.parametrize("bad", [{"digits": 0}, {"width": 5}, {"scipen": 0.5}, {"contrasts": "x"}])
def test_bad_values_are_refused(bad):
    with pytest.raises(LmfitError, match=next(iter(bad))):
        options(**bad)


def test_unknown_options_are_refused():
    with pytest.raises(TypeError):
        options(digitz=3)


def digits_elsewhere():
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(lambda: options().digits).result()


def test_a_block_stays_in_its_thread():
    with options(digits=3):
        assert (options().digits, digits_elsewhere()) == (3, 7)
    with ExitStack() as stack:
        stack.enter_context(options(digits=4))
        assert (options().digits, digits_elsewhere()) == (4, 7)
    assert options().digits == 7


def test_a_block_is_not_shared_even_before_it_is_entered(monkeypatch):
    module = sys.modules[options.__module__]
    waiting = threading.Event()

    class Watched(threading.Condition):
        def wait(self, timeout=None):
            waiting.set()
            return super().wait()

    monkeypatch.setattr(module, "_condition", Watched())
    block = options(digits=3)
    with ThreadPoolExecutor(1) as pool:
        seen = pool.submit(lambda: options().digits)
        waiting.wait()
        with block:
            assert seen.result() == 7
    assert options().digits == 7


def test_a_call_that_is_kept_can_be_entered_later():
    block = options(digits=3)
    assert options().digits == 3
    with block:
        assert (options().digits, digits_elsewhere()) == (3, 7)
    assert options().digits == 7


def test_a_cell_that_ends_in_options_shows_nothing(capsys):
    formatters = pytest.importorskip("IPython.core.formatters")
    assert formatters.DisplayFormatter().format(options(digits=7)) == ({}, {})
    assert capsys.readouterr().out == ""
    formatters.DisplayFormatter().format(options())
    assert "digits=7" in capsys.readouterr().out


def test_a_block_stays_in_its_task():
    async def read(digits):
        with options(digits=digits):
            await asyncio.sleep(0)
            return options().digits

    async def both():
        return await asyncio.gather(read(3), read(5))

    assert asyncio.run(both()) == [3, 5]


def test_a_plain_call_holds_for_all():
    options(digits=4)
    try:
        assert digits_elsewhere() == 4
    finally:
        options(digits=7)


def test_a_block_undoes_the_plain_calls_within_it():
    with options(width=60):
        options(digits=4)
        with options(scipen=2):
            assert (options().width, options().digits, options().scipen) == (60, 4, 2)
        assert (options().digits, options().scipen) == (4, 0)
    assert (options().width, options().digits) == (80, 7)
