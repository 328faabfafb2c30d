"""Which grams lie in which stretches of a text, as a sparse matrix."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, vstack

from wordkin.patterns.coded import CHUNK, CodedText
from wordkin.patterns.counting import count_grams
from wordkin.runtime.arrays import Ints, balanced_slices, concatenated_ranges, offsets_of
from wordkin.runtime.executor import Threads


class GramIndex:
    """The number of the gram of each length at each place, for grams that occur twice or more."""

    def __init__(self, text: CodedText, lengths: Sequence[int], executor: Threads) -> None:
        self._text, self._lengths, self._executor = text, np.array(lengths), executor
        self._table = table = count_grams(text, lengths, 2, executor)
        self._grams = np.full((len(text), len(lengths)), -1, np.int32)
        for column, length in enumerate(lengths):
            grams = np.flatnonzero(table.lengths == length)
            counts = table.counts[grams]
            places = table.order.take(concatenated_ranges(table.first[grams], counts))
            self._grams[places, column] = np.repeat(grams, counts)

    def strings(self, grams: Ints) -> list[str]:
        return list(self._table.rows(grams).strings(self._text))

    def presence(self, starts: Ints, sizes: Ints) -> csr_array:
        """1 where a gram lies wholly inside a stretch: float32, (stretches, grams)."""
        total = len(self._table.first)

        def block(part: slice) -> csr_array:
            places = concatenated_ranges(starts[part], sizes[part])
            grams = self._grams.take(places, axis=0)
            room = np.repeat(starts[part] + sizes[part], sizes[part]) - places
            rows = np.repeat(np.arange(len(sizes[part])), sizes[part])
            keys = (rows[:, None] << 32 | grams)[(grams >= 0) & (self._lengths <= room[:, None])]
            keys.sort()
            keys = keys[np.diff(keys, prepend=-1) > 0]
            edges = offsets_of(np.bincount(keys >> 32, minlength=len(sizes[part])))
            arrays = (np.ones(len(keys), np.float32), keys.astype(np.int32), edges.astype(np.int32))
            return csr_array(arrays, shape=(len(edges) - 1, total))

        parts = balanced_slices(sizes, CHUNK // len(self._lengths))
        return vstack(list(self._executor.map(block, parts)), format="csr")
