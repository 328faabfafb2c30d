"""Drawing grams in proportion to how often they occur.

To draw a gram by frequency is to draw a place evenly, so most draws need no table of counts.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from wordkin.patterns.coded import CodedText
from wordkin.patterns.counting import count_grams
from wordkin.runtime.arrays import offsets_of
from wordkin.runtime.executor import Threads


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
                table = count_grams(text, [length], min_count, executor, near=places)
                frequent = set(table.strings(text))
                grams = [gram for gram in grams if gram in frequent]
            yield from grams
    table = count_grams(text, [length], min_count, executor)
    waits = rng.exponential(size=len(table.counts)) / table.counts
    yield from table.rows(np.argsort(waits)).strings(text)
