"""From blocks of counts to the panels of the matrix that is factorised."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.counts.association import pmi
from wordkin.counts.counts import Counts
from wordkin.counts.rows import RowBlock
from wordkin.runtime.arrays import Array
from wordkin.runtime.blocks import Held
from wordkin.runtime.executor import Executor
from wordkin.runtime.progress import track
from wordkin.vectors.solver.operators import Band, Term
from wordkin.vectors.solver.panels import Panel, make_panel

# Few enough cells for the temporaries of one step to stay in cache.
_STEP_CELLS = 100_000


class Chance(NamedTuple):
    """The count that cell (i, j) must exceed to be positive is ``rows[i] * columns[j]``."""

    rows: Array
    columns: Array


def kept_shares(frequencies: Array, subsample: float) -> Array:
    """min(1, √(subsample / p)): how much word2vec keeps of a word that is a share p of the text."""
    counts = np.maximum(frequencies, 1)
    return np.minimum(np.sqrt(subsample * counts.sum() / counts), 1)


def chance_of(
    counts: Counts, smoothing: float, shift: float, executor: Executor, subsample: float = 0.0
) -> Chance:
    """The total times the smoothed shares of the row and of the column, times ``shift``.

    With ``subsample``, each cell counts for the `kept_shares` of both its words. Rows and columns
    then take half of the smoothing each, so that a symmetric matrix stays so and is held once.
    """
    kept = kept_shares(counts.frequencies, subsample) if subsample else np.ones(len(counts))

    def totals(blocks: Sequence[Held[RowBlock]]) -> Array:
        return kept * np.concatenate(list(executor.map(_totals, blocks, kept)))

    rows, flipped = totals(counts.blocks), counts.transposed_blocks(executor)
    columns = rows if flipped is counts.blocks else totals(flipped)
    powers = [(1 + smoothing) / 2] * 2 if subsample else [1, smoothing]
    smoothed = [(sums > 0) * sums**p for sums, p in zip((rows, columns), powers, strict=True)]
    root = np.sqrt(rows.sum() * shift)
    return Chance(*((root * a / (a.sum() or 1) / kept).astype(np.float32) for a in smoothed))


def weighted(block: RowBlock, chance: Chance | None, weight: float) -> RowBlock:
    """``weight`` times a block's PPMI or, with no ``chance``, its counts, as float32."""
    if chance is None:
        return block._replace(data=block.data.astype(np.float32) * np.float32(weight))
    indptr, cells = np.zeros_like(block.indptr), 0
    indices, data = np.empty_like(block.indices), np.empty(len(block.data), np.float32)
    for part in block.split(_STEP_CELLS):
        expected = chance.columns.take(part.indices)
        expected *= np.repeat(chance.rows[part.rows], np.diff(part.indptr))
        values = pmi(part.data.astype(np.float32), expected)
        positive = part._replace(data=values).where(values > 0)
        indptr[part.start - block.start :][: len(part.indptr)] = cells + positive.indptr
        filled = slice(cells, cells := cells + len(positive.data))
        indices[filled] = positive.indices
        np.multiply(positive.data, np.float32(weight), out=data[filled])
    return RowBlock(block.start, indptr, indices[:cells], data[:cells])


def weighted_term(
    counts: Counts, chance: Chance | None, executor: Executor, weight: float = 1.0
) -> Term:
    """The weighted matrix, ready for the solver."""

    def bands(blocks: Sequence[Held[RowBlock]], chance: Chance | None) -> tuple[list[Band], int]:
        tasks = executor.keep(_panel, blocks, chance, weight, len(counts))
        made = list(track(tasks, "Weighting", len(blocks)))
        return [Band(rows, [panel]) for panel, (rows, _) in made], sum(n for _, (_, n) in made)

    by_rows, cells = bands(counts.blocks, chance)
    flipped = counts.transposed_blocks(executor)
    if flipped is counts.blocks and (chance is None or np.array_equal(*chance)):
        return Term(by_rows, by_rows, cells)
    return Term(by_rows, bands(flipped, chance and Chance(*chance[::-1]))[0], cells)


def _totals(block: RowBlock, weights: Array) -> Array:
    return block.as_csr(len(weights)) @ weights


def _panel(
    block: RowBlock, chance: Chance | None, weight: float, width: int
) -> tuple[Panel, tuple[slice, int]]:
    block = weighted(block, chance, weight)
    return make_panel(block, width), (block.rows, len(block.data))
