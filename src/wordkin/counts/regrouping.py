"""Making new blocks of rows from old ones: for sums over other vocabularies, and transposes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.counts.rows import RowBlock
from wordkin.counts.settings import Window
from wordkin.counts.tasks import Special, cells_per_block
from wordkin.counts.windows import add_rows
from wordkin.runtime.arrays import Array, balanced_slices
from wordkin.runtime.blocks import Held
from wordkin.runtime.executor import Executor
from wordkin.runtime.progress import track


class Moved(NamedTuple):
    """A block, which tasks fetch themselves so as to hold one at a time, and where it goes."""

    block: Held[RowBlock]
    move: Array
    """The new place of each old row and column; one past the last leaves it out."""


def regrouped(
    sources: Sequence[Moved], cells: Array, window: Window, special: Special, executor: Executor
) -> list[tuple[Held[RowBlock], Array]]:
    """The blocks of the sources' sum, with their rows' lengths; row i gathers ``cells[i]``."""
    ranges = balanced_slices(cells, cells_per_block(cells.sum(), executor))
    tasks = executor.keep(_gather, ranges, sources, len(cells), window, special)
    return list(track(tasks, "Adding", len(ranges)))


def transposed(
    blocks: Sequence[Held[RowBlock]], size: int, window: Window, executor: Executor
) -> list[Held[RowBlock]]:
    """The blocks of the transpose of a square matrix."""
    sources, cells, in_place = [], np.zeros(size), np.arange(size, dtype=np.int32)
    for block, lengths in executor.keep(_flip, blocks, size):
        sources.append(Moved(block, in_place))
        cells += lengths
    nothing_special = Special(np.empty(0, np.int64), diagonal=True)
    return [block for block, _ in regrouped(sources, cells, window, nothing_special, executor)]


def _flip(block: RowBlock, size: int) -> tuple[RowBlock, Array]:
    flipped = RowBlock.of(block.as_csr(size).T.tocsr())
    return flipped._replace(indices=flipped.indices + block.start), np.diff(flipped.indptr)


def _gather(
    rows: slice, sources: Sequence[Moved], size: int, window: Window, special: Special
) -> tuple[RowBlock, Array]:
    pieces = []
    for held, move in sources:
        block = held.get()
        targets = move[block.rows]
        wanted = np.flatnonzero((targets >= rows.start) & (targets < rows.stop))
        piece = block.taken(wanted)
        pieces.append((targets[wanted], piece._replace(indices=move.take(piece.indices))))
    return special.applied_to(add_rows(rows, pieces, size, window))
