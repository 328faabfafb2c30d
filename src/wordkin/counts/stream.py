"""Laying token blocks out as one array of rows, ready for windows to slide over."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.runtime.arrays import Array, balanced_slices
from wordkin.runtime.blocks import Held
from wordkin.runtime.executor import Executor
from wordkin.runtime.kernels import kernel
from wordkin.text.corpus import Corpus, TokenBlock

BREAK = -1


class Layout(NamedTuple):
    """How word ids become rows."""

    rows: Array
    """The row of each word id; ``size`` for a word that has none."""
    size: int
    close_gaps: bool
    markers: Array
    """The rows of the end and start markers, or nothing."""


class Stream(NamedTuple):
    """Rows in text order, with `BREAK` between documents and at both ends.

    Only ``rows[first:last]`` are centres. The rest is context from a document that goes on in
    another stream.
    """

    rows: Array
    first: int
    last: int


class Census(NamedTuple):
    occurrences: Array
    """How often each row is a centre."""
    longest: int
    """The most places between two breaks."""
    pairs_within: float
    """How many pairs whole-document windows would make."""


def plan_streams(
    corpus: Corpus, layout: Layout, reach: float, most_places: float, executor: Executor
) -> list[tuple[list[Held[TokenBlock]], slice, bool]]:
    """Divide a corpus into items for `make_stream`, with context for windows of ``reach``."""
    blocks, extents = list(corpus.blocks), corpus.extents
    parts = balanced_slices([e.tokens + 3 * e.breaks for e in extents], most_places)
    lengths = [extent.tokens for extent in extents]
    if layout.close_gaps and len(parts) > 1:
        lengths = list(executor.map(_kept_tokens, blocks, layout))

    def context(outwards: range) -> int:
        covered = 0
        for taken, block in enumerate(outwards, 1):
            covered += lengths[block]
            if covered >= reach or extents[block].breaks:
                return taken
        return len(outwards)

    items = []
    for part in parts:
        first = part.start - context(range(part.start - 1, -1, -1))
        last = part.stop + context(range(part.stop, len(blocks)))
        centres = slice(part.start - first, part.stop - first)
        items.append((blocks[first:last], centres, last == len(blocks)))
    return items


def _kept_tokens(block: TokenBlock, layout: Layout) -> int:
    return int(np.count_nonzero(layout.rows[block.ids] != layout.size))


def make_stream(
    item: tuple[Sequence[TokenBlock], slice, bool], layout: Layout
) -> tuple[Stream, Census]:
    """The stream of some blocks, of which a slice are centres; the flag marks the corpus's end."""
    blocks, centres, is_last = item
    between = np.insert(layout.markers, len(layout.markers) // 2, BREAK).astype(np.int32)
    room = sum(len(block.ids) + len(between) * len(block.breaks) for block in blocks)
    rows = np.empty(room + len(between) + 2, np.int32)
    rows[0] = BREAK
    occurrences, unused = np.zeros((2, layout.size + 1), np.int64)
    edges, breaks = [1], [np.zeros(1, np.int64)]
    for place, block in enumerate(blocks):
        tally = occurrences if centres.start <= place < centres.stop else unused
        landed = np.empty(len(block.breaks), np.int64)
        dropped = layout.size if layout.close_gaps else BREAK
        lay_out = _lay_out.sized(len(block.ids))
        edges.append(
            lay_out(
                block.ids,
                block.breaks,
                layout.rows,
                dropped,
                between,
                rows,
                edges[-1],
                tally,
                landed,
            )
        )
        tally[layout.markers] += len(block.breaks)
        breaks.append(landed)
    if is_last and len(layout.markers):
        rows[edges[-1]] = layout.markers[0]
        edges[-1] += 1
        occurrences[layout.markers[0]] += centres.stop == len(blocks)
    rows[edges[-1]] = BREAK
    lengths = np.diff(np.concatenate(breaks), append=edges[-1]).astype(np.float64)
    census = Census(occurrences[:-1], int(lengths.max()) + len(between), float(lengths @ lengths))
    return Stream(rows[: edges[-1] + 1], edges[centres.start], edges[centres.stop]), census


@kernel
def _lay_out(
    ids: Array,
    breaks: Array,
    row_of: Array,
    dropped: int,
    between: Array,
    rows: Array,
    written: int,
    tally: Array,
    landed: Array,
) -> int:
    done = 0
    for stretch in range(len(breaks) + 1):
        stop = breaks[stretch] if stretch < len(breaks) else len(ids)
        for place in range(np.uint64(done), np.uint64(stop)):
            row = row_of[np.uint64(ids[place])]
            rows[np.uint64(written)] = row
            written += int(row != dropped)
            tally[np.uint64(row)] += 1
        done = stop
        if stretch < len(breaks):
            landed[stretch] = written
            for row in between:
                rows[written] = row
                written += 1
    return written
