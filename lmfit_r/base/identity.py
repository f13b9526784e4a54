"""A key for caches of what is slow to hash, or can't be hashed."""

from typing import Generic, TypeVar

Thing = TypeVar("Thing")


class IdentityKey(Generic[Thing]):
    """Equal only to a wrapper of the very same object, which it keeps alive."""

    __slots__ = ("thing",)

    def __init__(self, thing: Thing) -> None:
        self.thing = thing

    def __hash__(self) -> int:
        return id(self.thing)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, IdentityKey) and other.thing is self.thing
