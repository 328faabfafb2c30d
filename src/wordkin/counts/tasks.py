"""Dividing a count into pure tasks.

The corpus is laid out as streams that fit in memory, usually one. Each stream gives a block for
each range of rows, and the blocks of one range are added. Threads, a memory budget and a cluster
differ only in who runs these tasks and where the blocks are kept.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from wordkin.counts.baskets import Baskets, count_baskets, make_baskets, suits_baskets
from wordkin.counts.rows import RowBlock
from wordkin.counts.settings import END, START, Rules, Window
from wordkin.counts.stream import Census, Layout, Stream, make_stream, plan_streams
from wordkin.counts.vocabulary import Vocabulary
from wordkin.counts.windows import Places, add_rows, count_rows, find_places
from wordkin.runtime.arrays import Array, balanced_slices, offsets_of
from wordkin.runtime.blocks import Held
from wordkin.runtime.errors import WordkinError
from wordkin.runtime.executor import Executor
from wordkin.runtime.progress import stage
from wordkin.text.corpus import Corpus

_MOST_PLACES = 1 << 30  # a place is 32 bits
_BYTES_PER_WORD = 150
# What a cell costs a task at its worst, when blocks are added or weighted.
_BYTES_PER_CELL = 32
# A block is large enough for the solver to reuse its cache, and quick enough for Ctrl-C.
_LEAST_CELLS, _MOST_CELLS = 1e6, 8e6
_MOST_PAIRS_PER_TOKEN, _MOST_PAIRS = 2000, 1e11


class Special(NamedTuple):
    """The rules for special cells. Applying them to parts and again to their sum is exact."""

    capped: Array
    diagonal: bool

    @classmethod
    def of(cls, words: Sequence[str], rules: Rules) -> "Special":
        return cls(_marker_rows(words, rules.cap_markers), rules.diagonal)

    def applied_to(self, block: RowBlock) -> tuple[RowBlock, Array]:
        """The finished block, and the length of each of its rows."""
        if len(self.capped):
            cells = np.isin(block.indices, self.capped)
            block.data[cells] = np.minimum(block.data[cells], 1)
        if not self.diagonal:
            block = block.where(block.indices != block.row_of_each_cell())
        return block, np.diff(block.indptr)


def count_blocks(
    corpus: Corpus,
    vocabulary: Vocabulary,
    windows: Sequence[Window],
    rules: Rules,
    executor: Executor,
) -> Iterator[tuple[Window, list[Held[RowBlock]], Array]]:
    """For each window, its blocks and where each row starts among their cells."""
    words, frequencies, rows = vocabulary
    layout = Layout(rows, len(words), rules.gaps == "close", _marker_rows(words, rules.markers))
    special = Special.of(words, rules)
    reach = max(window.size or math.inf for window in windows)
    streams = plan_streams(corpus, layout, reach, _places_that_fit(corpus, executor), executor)
    # Finding places reads the whole stream, so it is done for a few wide groups of rows.
    groups = balanced_slices(frequencies, max(frequencies.sum() / (2 * executor.threads), 1e5) + 1)
    typical = corpus.n_tokens // len(corpus) + 1
    widest = max(window.places(window.size or typical) for window in windows)
    ranges = _row_ranges(frequencies, groups, widest, executor)

    made: dict[Window, list[list[Any]]] = {window: [] for window in windows}
    with stage("Counting", len(streams) * len(made) * len(ranges)) as advance:
        for item in streams:
            [(stream, census)] = executor.keep(make_stream, [item], layout)
            places = [held for held, _ in executor.keep(_places, groups, stream, census)]
            for window in made:
                task, items = _counting(window, ranges, places, stream, census, executor)
                made[window].append([])
                for result in executor.keep(task, items, stream, census, window, special):
                    made[window][-1].append(result)
                    advance(1)
            del stream, places

    for window in list(made):
        results, *more = parts_made = made.pop(window)
        if more:
            partial = [[held for held, _ in same] for same in zip(*parts_made, strict=True)]
            results = list(executor.keep(_sum, partial, len(words), window, special))
        lengths = np.concatenate([lengths for _, lengths in results])
        yield window, [block for block, _ in results], offsets_of(lengths)


def cells_per_block(total: float, executor: Executor) -> float:
    """How many of ``total`` cells one task should take."""
    shared_out = min(max(total / (6 * executor.threads), _LEAST_CELLS), _MOST_CELLS)
    return min(shared_out, executor.budget.tasks / executor.threads / _BYTES_PER_CELL)


def _marker_rows(words: Sequence[str], wanted: bool) -> Array:
    return np.array([words.index(END), words.index(START)] if wanted else [], np.int64)


def _places_that_fit(corpus: Corpus, executor: Executor) -> float:
    budget, words = executor.budget, _BYTES_PER_WORD * len(corpus.words)
    budget.require(1.25 * words, f"{len(corpus.words):,} distinct words")
    # A place takes four bytes in the stream, and up to four more while it is being found.
    return min((budget.whole - words) / 8, _MOST_PLACES)


def _row_ranges(
    frequencies: Array, groups: list[slice], places: int, executor: Executor
) -> list[tuple[int, slice]]:
    """Ranges of rows that take about as long as each other, each with the group that it is in."""
    pairs = frequencies * float(places)
    costs = np.minimum(pairs, len(frequencies)) + pairs / 8
    target = cells_per_block(costs.sum(), executor)
    return [
        (number, slice(group.start + part.start, group.start + part.stop))
        for number, group in enumerate(groups)
        for part in balanced_slices(costs[group], target)
    ]


def _counting(
    window: Window,
    ranges: list[tuple[int, slice]],
    places: list[Held[Places]],
    stream: Held[Stream],
    census: Census,
    executor: Executor,
) -> tuple[Callable[..., tuple[RowBlock, Array]], list[Any]]:
    """The task that counts one window of a stream, and its items."""
    if suits_baskets(window, census):
        [(baskets, _)] = executor.keep(make_baskets, [stream], len(census.occurrences))
        return _basket_block, [(baskets, rows) for _, rows in ranges]
    tokens = float(census.occurrences.sum())
    pairs = min(tokens * window.places(census.longest), census.pairs_within)
    if pairs > max(_MOST_PAIRS, _MOST_PAIRS_PER_TOKEN * tokens):
        raise WordkinError(
            f"window={window.size} would make {pairs:.0e} pairs in documents of up to "
            f"{census.longest:,} tokens. Give a window of {_MOST_PAIRS_PER_TOKEN // 2:,} or less, "
            "or use shorter documents (unit)."
        )
    return _window_block, [(places[group], rows) for group, rows in ranges]


def _places(rows: slice, stream: Stream, census: Census) -> tuple[Places, None]:
    return find_places(rows, stream, census), None


def _window_block(
    item: tuple[Places, slice], stream: Stream, census: Census, window: Window, special: Special
) -> tuple[RowBlock, Array]:
    places, rows = item
    return special.applied_to(count_rows(places.part(rows), stream, census, window))


def _basket_block(
    item: tuple[Baskets, slice], stream: Stream, census: Census, window: Window, special: Special
) -> tuple[RowBlock, Array]:
    baskets, rows = item
    return special.applied_to(count_baskets(rows, baskets, census))


def _sum(
    blocks: Sequence[RowBlock], size: int, window: Window, special: Special
) -> tuple[RowBlock, Array]:
    rows = blocks[0].rows
    targets = np.arange(rows.start, rows.stop)
    return special.applied_to(add_rows(rows, [(targets, block) for block in blocks], size, window))
