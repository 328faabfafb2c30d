"""`count`: from a corpus to `Counts`."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from wordkin.counts.counts import Counts
from wordkin.counts.rows import RowBlock
from wordkin.counts.settings import END, START, Gaps, Order, Rules, Side, Weighting, Window
from wordkin.counts.stream import Census, Layout, Stream, make_stream
from wordkin.counts.vocabulary import choose_vocabulary
from wordkin.counts.windows import count_rows, find_places
from wordkin.runtime.arrays import Array, balanced_slices, offsets_of
from wordkin.runtime.errors import WordkinError
from wordkin.runtime.executor import Executor, Threads
from wordkin.runtime.memory import Memory
from wordkin.runtime.progress import track
from wordkin.text.corpus import Corpus
from wordkin.text.reading import as_corpus
from wordkin.text.sources import Source


def count(
    source: Source | Corpus,
    *,
    window: int | None = 5,
    min_count: int = 1,
    weighting: Weighting = "flat",
    side: Side = "both",
    order: Order = "frequency",
    markers: bool = False,
    diagonal: bool = True,
    cap_markers: bool = False,
    gaps: Gaps = "keep",
    max_words: int | None = None,
    vocabulary: Iterable[str] | None = None,
    stop_words: Iterable[str] = (),
    threads: int | None = None,
    memory: Memory = None,
    **reading: Any,
) -> Counts:
    """Count how often each word stands near each other word."""
    span = Window(window, weighting, side)
    rules = Rules(
        min_count,
        max_words,
        vocabulary,
        stop_words,
        order,
        gaps,
        markers,
        diagonal,
        cap_markers,  # type: ignore[arg-type]
    )
    with Threads(threads, memory) as executor:
        corpus = as_corpus(source, executor, keep_text=False, **reading)
        return count_windows(corpus, [span], rules, executor)[0]


def count_windows(
    corpus: Corpus, windows: Sequence[Window], rules: Rules, executor: Executor
) -> list[Counts]:
    """The counts of several windows over one vocabulary."""
    words, frequencies, rows = choose_vocabulary(corpus, rules)
    markers = np.array([words.index(END), words.index(START)] if rules.markers else [], np.int64)
    layout = Layout(rows, len(words), rules.gaps == "close", markers)
    everything = (list(corpus.blocks), slice(0, len(corpus.blocks)), True)
    [(stream, census)] = executor.keep(make_stream, [everything], layout)
    counted = []
    for window in windows:
        reach = window.reach(census.longest) * (2 if window.side == "both" else 1)
        pairs = census.occurrences * reach
        costs = pairs + 3 * np.minimum(pairs, len(words)) + 4 * census.occurrences
        ranges = balanced_slices(costs, max(costs.sum() / 16, 1e6))
        tasks = executor.keep(_count_block, ranges, stream, census, window, rules, markers)
        blocks, lengths = zip(*track(tasks, "Counting", len(ranges)), strict=True)
        indptr = offsets_of(np.concatenate(lengths))
        if indptr[-1] == 0:
            raise WordkinError(
                "There are no pairs to count: no document has two kept words within one window. "
                "Check what makes a document (unit), widen the window or lower min_count."
            )
        facts = {"documents": len(corpus), "tokens": corpus.n_tokens}
        counted.append(
            Counts(words, frequencies, corpus.tokenizer, window, rules, list(blocks), indptr, facts)
        )
    for one in counted:
        for other in counted:
            mirrored = {one.window.side, other.window.side} == {"left", "right"}
            if mirrored and one.window.size == other.window.size and not rules.cap_markers:
                one.mirror = (
                    other.blocks if one.window.weighting == other.window.weighting else None
                )
    return counted


def _count_block(
    rows: slice, stream: Stream, census: Census, window: Window, rules: Rules, markers: Array
) -> tuple[RowBlock, Array]:
    block = count_rows(find_places(rows, stream, census), stream, census, window)
    if rules.cap_markers:
        capped = np.isin(block.indices, markers)
        block.data[capped] = np.minimum(block.data[capped], 1)
    if not rules.diagonal:
        block = block.where(block.indices != block.row_of_each_cell())
    return block, np.diff(block.indptr)
