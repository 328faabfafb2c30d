"""Maximum cover: each next gram is the one that covers most characters not yet covered.

A gram's gain can only fall, so its last known gain is a bound, and only the gram with the best
bound is looked at again (lazy greedy). The result is that of the plain greedy algorithm.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from wordkin.patterns.coded import CodedText
from wordkin.patterns.counting import count_grams
from wordkin.runtime.arrays import Array, Bytes, Ints
from wordkin.runtime.executor import Threads
from wordkin.runtime.kernels import kernel, kernel_helper
from wordkin.runtime.primitives import eight_bytes, set_bits, set_eight_bytes

_RANK_BITS = 21
MAX_CANDIDATES = 1 << _RANK_BITS
_LAST = MAX_CANDIDATES - 1
_NONE = -1
# This many candidates for each pattern are enough for ordinary text, and are quicker to find.
_SHORTLIST = 256
# Eight bytes hold this many bits from any bit of the first.
_REACH = 56


def covering(
    text: CodedText, lengths: Sequence[int], min_count: int, size: int, executor: Threads
) -> Iterator[str]:
    """Grams in greedy order. Of equal gains, the gram that holds most characters comes first.

    ``size`` is about how many will be taken.
    """
    bare = np.full(len(text) // 8 + 8, 255, np.uint8)  # a bit for each character not yet covered
    taken: set[str] = set()
    for limit in sorted({min(_SHORTLIST * size, MAX_CANDIDATES), MAX_CANDIDATES}):
        table = count_grams(text, lengths, min_count, executor, limit=limit, by_characters=True)
        bounds = table.scores(by_characters=True)
        # A gram that missed the shortlist may gain as much as its last one holds.
        least = int(bounds[-1]) if len(bounds) == limit < MAX_CANDIDATES else 0
        heap = (bounds << _RANK_BITS) | (_LAST - np.arange(len(bounds)))  # sorted, and so a heap
        most_changes = int(table.counts.max(initial=0)) * (lengths[-1] // _REACH + 1)
        changes = np.empty((most_changes + 1, 2), np.uint64)
        take_best = _take_best.sized(10 * float(bounds.sum()))
        while len(heap) and (row := take_best(heap, least, bare, changes, *table)) != _NONE:
            (gram,) = table.rows(slice(row, row + 1)).strings(text)
            if gram not in taken:
                taken.add(gram)
                yield gram
        if not least:
            return


@kernel_helper
def _mask(length: int, done: int) -> np.uint64:
    return np.uint64((1 << min(length - done, _REACH)) - 1)


@kernel_helper
def _bound(bare: Bytes, places: Ints, length: int) -> int:
    """The gain, except that a character in overlapping occurrences counts for each."""
    gain = 0
    for done in range(0, length, _REACH):
        mask = _mask(length, done)
        for place in places:
            start = int(place) + done
            gain += set_bits(eight_bytes(bare, start >> 3) >> np.uint64(start & 7) & mask)
    return gain


@kernel_helper
def _cover(bare: Bytes, places: Ints, length: int, changes: Array) -> tuple[int, int]:
    """The gain, and how many ``changes`` (a byte's place, and bits cleared) it took."""
    gain = changed = 0
    for done in range(0, length, _REACH):
        mask = _mask(length, done)
        for place in places:
            start = int(place) + done
            bits = eight_bytes(bare, start >> 3)
            gained = bits & mask << np.uint64(start & 7)
            set_eight_bytes(bare, start >> 3, bits ^ gained)
            changes[changed, 0], changes[changed, 1] = start >> 3, gained
            changed += int(gained != 0)
            gain += set_bits(gained)
    return gain, changed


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
    heap: Ints,
    least: int,
    bare: Bytes,
    changes: Array,
    order: Ints,
    first: Ints,
    lengths: Ints,
    counts: Ints,
) -> int:
    """Cover the gram with the greatest gain and return its row, unless that is below ``least``."""
    while heap[0] >> _RANK_BITS >= least:
        rank = int(heap[0]) & _LAST
        row = _LAST - rank
        places, length = order[first[row] : first[row] + counts[row]], int(lengths[row])
        key = min(_bound(bare, places, length) << _RANK_BITS | rank, int(heap[0]))
        _replace_top(heap, key)
        if heap[0] == key:
            gain, changed = _cover(bare, places, length, changes)
            key = gain << _RANK_BITS | rank
            _replace_top(heap, key)
            if heap[0] == key and gain >= least:
                _replace_top(heap, _NONE)
                return row
            for n in range(changed):
                start = changes[n, 0]
                set_eight_bytes(bare, start, eight_bytes(bare, start) | changes[n, 1])
    return _NONE
