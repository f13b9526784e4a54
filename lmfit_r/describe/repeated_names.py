"""Keeping every element of an R list whose names repeat, as blank ones do.

`rdata` makes a dict of a list with names, and so keeps only the last element of each name. The
repeats are therefore marked in the parsed file, before it is converted.
"""

from collections.abc import Iterator
from typing import Any

_MARK = "\x1f"  # A control character, which no name that somebody typed has.


def _pairs(node: Any) -> Iterator[tuple[bytes | None, Any]]:
    """The tag and the value of each item in one of R's pair lists, such as the attributes."""
    while node is not None and node.info.type.name == "LIST":
        symbol = node.tag and (node.tag.referenced_object or node.tag)
        item, node = node.value
        yield symbol and symbol.value.value, item


def _mark_repeats(names: Any) -> None:
    seen = set()
    for place, name in enumerate(names.value):
        if name.value in seen:
            name.value = (name.value or b"") + f"{_MARK}{place}".encode()
        seen.add(name.value)


def mark_repeated_names(node: Any) -> None:
    """Make the names of every list differ, in an object that `rdata` has parsed."""
    is_list = node.info.type.name == "VEC"
    for tag, attribute in _pairs(node.attributes):
        if is_list and tag == b"names":
            _mark_repeats(attribute)
        mark_repeated_names(attribute)
    for part in node.value if is_list else [item for _, item in _pairs(node)]:
        mark_repeated_names(part)


def is_repeat(name: object) -> bool:
    """Whether an earlier element of the list had this name."""
    return _MARK in str(name)


def without_mark(name: object) -> str:
    """A name as R had it."""
    return str(name).partition(_MARK)[0]
