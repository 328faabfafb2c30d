"""Drawing grams in proportion to how often they occur.

To draw a gram by frequency is to draw a place evenly, so most draws need no table of counts.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from wordkin.patterns.coded import CHUNK, CodedText
from wordkin.patterns.counting import count_grams
from wordkin.patterns.sharding import MIXER
from wordkin.runtime.arrays import Array, Ints, offsets_of, slices
from wordkin.runtime.executor import Threads

_HASH_BITS = 20


def sampled(
    text: CodedText, lengths: Sequence[int], min_count: int, size: int, seed: int, executor: Threads
) -> Iterator[str]:
    """Distinct grams until none is left: a length drawn evenly, then a gram by frequency.

    ``size`` is about how many will be taken.
    """
    rng = np.random.default_rng(seed)
    batch = 16 * size // len(lengths) + 64
    streams = [_draws(text, length, min_count, batch, rng, executor) for length in lengths]
    seen: set[str] = set()
    while streams:
        stream = streams[rng.integers(len(streams))]
        gram = next((gram for gram in stream if gram not in seen), None)
        if gram is None:
            streams.remove(stream)
        else:
            seen.add(gram)
            yield gram


def _draws(
    text: CodedText,
    length: int,
    min_count: int,
    batch: int,
    rng: np.random.Generator,
    executor: Threads,
) -> Iterator[str]:
    """Grams with replacement, then every gram once.

    Their first appearances are in the order of draws without replacement.
    """
    before = offsets_of(np.maximum(np.diff(text.offsets) - length, 0))
    for size in (batch, 16 * batch):
        if size < before[-1]:
            numbers = rng.integers(before[-1], size=size)
            documents = np.searchsorted(before, numbers, "right") - 1
            places = text.offsets[documents] + numbers - before[documents]
            grams = text.strings(places, length)
            if min_count > 1:
                rare = _rare(text, places, length, min_count, executor)
                grams = [gram for gram in grams if gram not in rare]
            yield from grams
    table = count_grams(text, [length], min_count, executor)
    waits = rng.exponential(size=len(table.counts)) / table.counts
    yield from table.rows(np.argsort(waits)).strings(text)


def _rare(
    text: CodedText, places: Ints, length: int, min_count: int, executor: Threads
) -> set[str]:
    """Those of the grams at some places that occur fewer than ``min_count`` times.

    A gram is looked for only until it has been seen so often, so few places are ever spelled.
    """
    codes, size = text.codes, length * text.codes.itemsize
    words: Array = np.ndarray(len(codes) - 8, "<u8", codes, 0, codes.strides)
    ends = words[max(size - 8, 0) // codes.itemsize :]
    mixer = np.uint64(MIXER) << np.uint64(8 * max(8 - size, 0))  # drops bytes past a short gram

    def slots(at: Ints | slice) -> Ints:
        mixed = (words[at] * mixer + ends[at]) * mixer if size > 8 else words[at] * mixer
        return np.asarray(mixed >> np.uint64(64 - _HASH_BITS)).view(np.int64)

    rare = dict(zip(text.strings(places, length), slots(places).tolist(), strict=True))
    sharers, seen = Counter(rare.values()), Counter[str]()
    sought = np.zeros(1 << _HASH_BITS, bool)
    sought[list(sharers)] = True

    def find(part: slice) -> list[str]:
        found = np.flatnonzero(sought.take(slots(part))) + part.start
        whole = codes[found[:, None] + np.arange(length)].all(axis=1)  # holds no stop
        return text.strings(found[whole], length)

    for grams in executor.map(find, slices(len(text) - length, CHUNK // 2)):
        counts = Counter(grams)
        for gram in counts.keys() & rare.keys():
            seen[gram] += counts[gram]
            if seen[gram] >= min_count:
                slot = rare.pop(gram)
                sharers[slot] -= 1
                sought[slot] = sharers[slot] > 0
        if not rare:
            break
    return set(rare)
