"""What travels to a worker, and what runs there.

A task's result on a worker is a list of (block, note) pairs, one for each of its items.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, TypeVar

from wordkin.runtime.blocks import Held, resolved

B = TypeVar("B")
R = TypeVar("R")


@dataclass
class Slot(Held[Any]):
    """Stands in a `Parcel` for a block of one of the futures that go with it."""

    future: int
    place: int

    def get(self) -> Any:
        raise TypeError("A slot is filled when its parcel is opened.")

    def __reduce__(self) -> tuple[Any, ...]:
        return Slot, (self.future, self.place)


class Parcel:
    """Arguments that Dask does not look into: it would search every word of a vocabulary."""

    def __init__(self, value: Any) -> None:
        self._value = value

    def open(self, results: Sequence[Any]) -> Any:
        def block(held: Held[Any]) -> Any:
            if isinstance(held, Slot):
                return block_of(results[held.future], held.place)
            return held.get()

        return resolved(self._value, block)


def run_parcel(items: Parcel, blocks: list[Any], job: Parcel, job_blocks: list[Any]) -> list[Any]:
    task, expand, shared = job.open(job_blocks)
    opened = items.open(blocks)
    if expand is not None:
        opened = (item for part in opened for item in expand(part))
    return [task(item, *shared) for item in opened]


def in_order(places: list[list[int]], lanes: list[list[R]]) -> Iterator[R]:
    """The results of some lanes, each of which ran the items at its ``places``."""
    results = dict(zip(chain(*places), chain(*lanes), strict=True))
    return (results.pop(place) for place in range(len(results)))


def joined(how: Parcel, lanes: list[list[Any]]) -> list[tuple[Any, None]]:
    join, places = how.open([])
    return [(join(in_order(places, lanes)), None)]


def unchanged(parcel: Parcel) -> Parcel:
    return parcel


def notes_of(made: list[tuple[Any, R]]) -> list[R]:
    return [note for _, note in made]


def block_of(made: list[tuple[B, Any]], place: int) -> B:
    return made[place][0]


def field_of(made: list[tuple[Any, Any]], place: int, name: str) -> Any:
    return getattr(block_of(made, place), name)
