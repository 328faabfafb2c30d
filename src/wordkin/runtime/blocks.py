"""Where blocks are kept. A block is a named tuple of arrays and small values."""

from abc import ABC, abstractmethod
from typing import Any, Generic, TypeVar

B = TypeVar("B")


class Held(ABC, Generic[B]):
    """A block, wherever it is. It lives as long as this handle does."""

    @abstractmethod
    def get(self) -> B:
        """The block, in this process's memory."""


class InMemory(Held[B]):
    def __init__(self, block: B) -> None:
        self._block = block

    def get(self) -> B:
        return self._block


class Store:
    """Keeps the blocks of one step."""

    def __init__(self, memory: int) -> None:
        self._memory = memory

    def hold(self, block: B) -> Held[B]:
        return InMemory(block)


def resolved(value: Any) -> Any:
    """``value`` with each handle in it, through plain lists and tuples, replaced by its block."""
    if isinstance(value, Held):
        return value.get()
    return type(value)(map(resolved, value)) if type(value) in (list, tuple) else value
