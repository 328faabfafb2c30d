"""Choosing some documents of a corpus, and finding those that repeat, block by block."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from wordkin.runtime.arrays import Array, balanced_slices, concatenated_ranges, offsets_of
from wordkin.runtime.executor import Executor
from wordkin.runtime.kernels import kernel
from wordkin.text.corpus import Corpus, Extent, TokenBlock

u64 = np.uint64

_BLOCK_TOKENS = 1 << 20


def selected(corpus: Corpus, documents: Array, executor: Executor) -> Corpus:
    """The corpus that reading only ``documents``, in that order, would give."""
    numbers = np.full(len(corpus.words), -1, np.int32)
    counts = np.zeros(len(corpus.words), np.int64)
    words: list[int] = []
    gathered = []
    for held, (present, occurrences) in executor.keep(_gather, _tasks(corpus, documents)):
        new = present[numbers[present] < 0]
        numbers[new] = len(words) + np.arange(len(new))
        words += new.tolist()
        counts[present] += occurrences
        gathered.append(held)
    kept = list(executor.keep(_renumber, (gathered.pop(0) for _ in range(len(gathered))), numbers))
    return replace(
        corpus,
        words=[corpus.words[word] for word in words],
        frequencies=counts[words],
        blocks=[block for block, _ in kept],
        extents=[extent for _, extent in kept],
        rows=corpus.rows and corpus.rows.take(documents),
        read_as=documents if corpus.read_as is None else corpus.read_as[documents],
    )


def deduplicated(corpus: Corpus, executor: Executor) -> Corpus:
    """``corpus`` without the documents that are `repeated`."""
    repeats = repeated(corpus, executor)
    kept = selected(corpus, np.flatnonzero(~repeats), executor) if repeats.any() else corpus
    return replace(kept, facts=corpus.facts | {"duplicates_dropped": int(repeats.sum())})


def repeated(corpus: Corpus, executor: Executor) -> Array:
    """Which documents have the same tokens as an earlier one (by a 64-bit hash), and have some."""
    offsets, edges = corpus.offsets, corpus.block_offsets
    firsts = offsets_of([extent.documents for extent in corpus.extents])[:-1]
    leads = edges[:-1] - offsets[np.maximum(firsts - 1, 0)]
    hashes = np.zeros(len(offsets), u64)  # the first place takes what precedes every document
    tasks = zip(corpus.blocks, leads.tolist(), strict=True)
    for first, sums in zip(firsts, executor.map(_hashes, tasks), strict=True):
        hashes[first : first + len(sums)] += sums
    repeats = np.diff(offsets) > 0
    repeats[np.unique(hashes[1:], return_index=True)[1]] = False
    return repeats


def _tasks(corpus: Corpus, documents: Array) -> Iterator[tuple[Any, ...]]:
    """For each new block: the old ones that it needs, its pieces of them, its starts and breaks."""
    begins, ends = corpus.offsets[documents], corpus.offsets[documents + 1]
    offsets = offsets_of(ends - begins)
    starts = breaks = offsets[:-1]
    if corpus.tokenizer.sentences:
        first, last = np.searchsorted(corpus.breaks, [begins, ends])
        inner = corpus.breaks[concatenated_ranges(first, last - first)]
        breaks = np.union1d(starts, inner + np.repeat(starts - begins, last - first))

    # A piece is the part of a document that lies in one block.
    edges = corpus.block_offsets
    first = np.searchsorted(edges, begins, "right") - 1
    spans = np.where(ends > begins, np.searchsorted(edges, ends) - first, 0)
    homes = concatenated_ranges(first, spans)
    places = np.maximum(np.repeat(begins, spans), edges[homes])
    lengths = np.minimum(np.repeat(ends, spans), edges[homes + 1]) - places
    places -= edges[homes]

    # In the corpus's own order, a new block needs only one old one at hand.
    in_order = (np.diff(homes) >= 0).all()
    costs = np.diff(homes, prepend=homes[:1]) * _BLOCK_TOKENS * in_order + lengths
    groups = balanced_slices(costs, _BLOCK_TOKENS) or [slice(0, 0)]
    cuts = offsets_of(lengths)[[group.start for group in groups]]
    for group, cut, own_starts, own_breaks in zip(
        groups, cuts, _divided(starts, cuts), _divided(breaks, cuts), strict=True
    ):
        needed, which = np.unique(homes[group], return_inverse=True)
        blocks = [corpus.blocks[home] for home in needed]
        pieces = which, places[group], lengths[group]
        yield blocks, pieces, own_starts - cut, own_breaks - cut


def _divided(places: Array, cuts: Array) -> list[Array]:
    return np.split(places, np.searchsorted(places, cuts[1:]))


def _gather(task: tuple[Any, ...]) -> tuple[TokenBlock, tuple[Array, Array]]:
    """A new block in the old ids, and its words in order of appearance with their counts."""
    blocks, (which, places, lengths), starts, breaks = task
    targets = offsets_of(lengths)
    ids = np.empty(targets[-1], np.int32)
    order = np.argsort(which, kind="stable")
    for block, (first, last) in zip(blocks, pairwise(offsets_of(np.bincount(which))), strict=True):
        own = order[first:last]
        taken = block.ids[concatenated_ranges(places[own], lengths[own])]
        ids[concatenated_ranges(targets[own], lengths[own]) if len(blocks) > 1 else ...] = taken
    counts = np.bincount(ids)
    appears = np.full(len(counts), len(ids))
    np.minimum.at(appears, ids, np.arange(len(ids)))
    present = ids[np.sort(appears[counts > 0])]
    return TokenBlock(ids, starts, breaks), (present, counts[present])


def _renumber(block: TokenBlock, numbers: Array) -> tuple[TokenBlock, Extent]:
    return block._replace(ids=numbers[block.ids]).with_extent()


def _hashes(task: tuple[TokenBlock, int]) -> Array:
    """A sum for the tokens before the block's first start, and one for each of its documents."""
    block, lead = task
    sums = np.zeros(len(block.starts) + 1, u64)
    edges = np.concatenate([[0], block.starts, [len(block.ids)]])
    _sum_hashes.sized(3 * len(block.ids))(block.ids, edges, lead, sums)
    return sums


@kernel
def _sum_hashes(ids: Array, edges: Array, lead: int, sums: Array) -> None:
    # Each token is mixed with its place in the document, so the pieces' sums can be added.
    for piece in range(len(sums)):
        shift = (lead if piece == 0 else 0) + 1 - edges[piece]
        total = u64(0)
        for place in range(edges[piece], edges[piece + 1]):
            mixed = (u64(place + shift) << u64(32)) + u64(ids[u64(place)])
            mixed = (mixed ^ (mixed >> u64(30))) * u64(0xBF58476D1CE4E5B9)
            mixed = (mixed ^ (mixed >> u64(27))) * u64(0x94D049BB133111EB)
            total += mixed ^ (mixed >> u64(31))
        sums[piece] = total
