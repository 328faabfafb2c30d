"""Finding the longest of many strings at each place of a text."""

from collections.abc import Sequence

import numpy as np

from wordkin.runtime.arrays import Ints
from wordkin.runtime.kernels import kernel, kernel_helper

_POINT_BITS = 21
_FREE = -1
NO_MATCH = -1


class Trie:
    """A trie whose edges are in one hash table. A node's number is the slot of its edge."""

    def __init__(self, strings: Sequence[str]) -> None:
        slots = 4 << sum(map(len, strings)).bit_length()
        self._edges = np.full(slots, _FREE, np.int64)
        self._ending = np.full(slots, NO_MATCH, np.int32)
        for number, string in enumerate(strings):
            node = slots
            for character in string:
                edge = node << _POINT_BITS | ord(character)
                node = _slot(self._edges, node, ord(character))
                self._edges[node] = edge
            self._ending[node] = number

    def longest(self, points: Ints, offsets: Ints, *, overlapping: bool) -> tuple[Ints, Ints]:
        """The places visited in documents of code points, and the longest string at each.

        Unless ``overlapping``, the next place is the end of the match.
        """
        places, found = np.empty(len(points), np.int64), np.empty(len(points), np.int32)
        scan = _scan.sized(10 * len(points))
        total = scan(points, offsets, self._edges, self._ending, overlapping, places, found)
        return places[:total], found[:total]


@kernel_helper
def _slot(edges: Ints, node: int, point: int) -> int:
    """Where the edge from ``node`` by ``point`` is, or would go."""
    edge, mask = node << _POINT_BITS | point, len(edges) - 1
    slot = (node * 0x9E3779B1 + point * 0x85EBCA77) >> 8 & mask
    while edges[slot] != edge and edges[slot] != _FREE:
        slot = (slot + 1) & mask
    return slot


@kernel
def _scan(
    points: Ints,
    offsets: Ints,
    edges: Ints,
    ending: Ints,
    overlapping: bool,
    places: Ints,
    found: Ints,
) -> int:
    total = 0
    for document in range(len(offsets) - 1):
        start, stop = offsets[document], offsets[document + 1]
        while start < stop:
            node, best, end = len(edges), NO_MATCH, start + 1
            for place in range(start, stop):
                node = _slot(edges, node, int(points[place]))
                if edges[node] == _FREE:
                    break
                if ending[node] != NO_MATCH:
                    best, end = ending[node], place + 1
            places[total], found[total] = start, best
            total += 1
            start = start + 1 if overlapping else end
    return total
