"""Maximum cover: each next gram is the one that covers most characters not yet covered.

A gram's gain can only fall, so its last known gain is a bound, and only the gram with the best
bound is looked at again (lazy greedy). The result is that of the plain greedy algorithm.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from wordkin.patterns.coded import CodedText
from wordkin.patterns.counting import count_grams
from wordkin.runtime.arrays import Ints
from wordkin.runtime.executor import Threads
from wordkin.runtime.kernels import kernel, kernel_helper
from wordkin.runtime.primitives import prefetch

_RANK_BITS = 21
MAX_CANDIDATES = 1 << _RANK_BITS
_LAST = MAX_CANDIDATES - 1
_COVERED = 2**31 - 1
_TAKEN = -1


def covering(
    text: CodedText, lengths: Sequence[int], min_count: int, executor: Threads
) -> Iterator[str]:
    """Grams in greedy order. Of equal gains, the gram that holds most characters comes first."""
    table = count_grams(
        text, lengths, min_count, executor, limit=MAX_CANDIDATES, by_characters=True
    )
    bounds = table.counts.astype(np.int64) * table.lengths
    heap = (bounds << _RANK_BITS) | (_LAST - np.arange(len(bounds)))  # sorted, and so a heap
    marks, visits = np.zeros(len(text), np.int32), np.zeros(1, np.int32)
    take_best = _take_best.sized(10 * float(bounds.sum()))
    for _ in range(len(heap)):
        row = take_best(heap, marks, visits, table.order, table.first, table.lengths, table.counts)
        yield from table.rows(slice(row, row + 1)).strings(text)


@kernel_helper
def _visit(marks: Ints, mark: int, order: Ints, first: int, count: int, length: int) -> int:
    """Raise the marks of a gram's characters to ``mark``; how many were lower."""
    raised, last = 0, first + count - 1
    for slot in range(first, first + count):
        prefetch(marks, order[min(slot + 16, last)])
        start = np.uint64(order[slot])
        for step in range(length):
            old = marks[start + np.uint64(step)]
            raised += int(old < mark)
            marks[start + np.uint64(step)] = max(old, mark)
    return raised


@kernel_helper
def _replace_top(heap: Ints, key: int) -> None:
    parent, child = 0, 1
    while child < len(heap):
        if child + 1 < len(heap) and heap[child + 1] > heap[child]:
            child += 1
        if heap[child] <= key:
            break
        heap[parent] = heap[child]
        parent, child = child, 2 * child + 1
    heap[parent] = key


@kernel
def _take_best(
    heap: Ints, marks: Ints, visits: Ints, order: Ints, first: Ints, lengths: Ints, counts: Ints
) -> int:
    """Cover the characters of the gram with the greatest gain, and return its row.

    Each visit has a higher mark than the last, so overlapping occurrences count a character once.
    """
    fresh = -1
    while True:
        row = _LAST - (int(heap[0]) & _LAST)
        visits[0] += 1
        mark = _COVERED if row == fresh else int(visits[0])
        gain = _visit(marks, mark, order, first[row], counts[row], lengths[row])
        _replace_top(heap, _TAKEN if row == fresh else gain << _RANK_BITS | (_LAST - row))
        if row == fresh:
            return row
        fresh = row
