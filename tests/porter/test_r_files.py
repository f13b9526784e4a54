from pathlib import Path

import pytest

from lmfit_r import port

pytest.importorskip("rdata")

PACKAGE = Path(__file__).parents[1] / "describe" / "pupils"


def test_each_object_that_is_used_is_loaded():
    ported = port('load("data/room.rda")\nsum(room.sizes)', folder=PACKAGE)
    assert ported.left == []
    assert ported.count("= load(") == 1
    assert 'room_sizes = load("data/room.rda", "room.sizes")' in ported


def test_an_object_that_can_t_be_read_is_not_taken_from_before():
    ported = port('room.series <- 1\nload("data/room.rda")\nroom.series', folder=PACKAGE)
    assert [left.line for left in ported.left] == [2, 3]


def test_a_single_object():
    assert port('d <- readRDS("tibble.rds")', folder=PACKAGE).endswith(
        'd = readRDS("tibble.rds")\n'
    )
