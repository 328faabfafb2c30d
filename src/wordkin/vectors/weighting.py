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


class Chance(NamedTuple):
    """The count that cell (i, j) must exceed to be positive is ``rows[i] * columns[j]``."""

    rows: Array
    columns: Array


def chance_of(
    counts: Counts, smoothing: float, shift: float, executor: Executor, subsample: float = 0.0
) -> Chance:
    """Row total times the smoothed share of the column, times ``shift``."""
    shares = np.maximum(counts.frequencies, 1) / counts.frequencies.sum()
    kept = np.minimum(np.sqrt(subsample / shares), 1) if subsample else np.ones(len(counts))
    flipped = counts.transposed_blocks()
    rows = kept * np.concatenate(list(executor.map(_totals, counts.blocks, kept)))
    if subsample:
        smoothed = rows ** ((1 + smoothing) / 2)
        both = (smoothed / smoothed.sum() * np.sqrt(rows.sum() * shift) / kept).astype(np.float32)
        return Chance(both, both)
    columns = np.concatenate(list(executor.map(_totals, flipped, kept))) ** smoothing
    return Chance(*(a.astype(np.float32) for a in (rows * shift, columns / columns.sum())))


def weighted(block: RowBlock, chance: Chance | None) -> RowBlock:
    """A block as float32 PPMI or, with no ``chance``, as it is."""
    observed = block.data.astype(np.float32)
    if chance is None:
        return block._replace(data=observed)
    expected = np.repeat(chance.rows[block.rows], np.diff(block.indptr))
    expected *= chance.columns.take(block.indices)
    values = pmi(observed, expected)
    return block._replace(data=values).where(values > 0)


def weighted_term(counts: Counts, chance: Chance | None, executor: Executor) -> Term:
    """The weighted matrix, ready for the solver."""

    def bands(blocks: Sequence[Held[RowBlock]], chance: Chance | None) -> tuple[list[Band], int]:
        tasks = executor.keep(_panel, blocks, chance, len(counts))
        made = list(track(tasks, "Weighting", len(blocks)))
        return [Band(rows, [panel]) for panel, (rows, _) in made], sum(n for _, (_, n) in made)

    by_rows, cells = bands(counts.blocks, chance)
    flipped = counts.transposed_blocks()
    if flipped is counts.blocks and (chance is None or np.array_equal(*chance)):
        return Term(by_rows, by_rows, cells)
    return Term(by_rows, bands(flipped, chance and Chance(*chance[::-1]))[0], cells)


def _totals(block: RowBlock, weights: Array) -> Array:
    return block.as_csr(len(weights)) @ weights


def _panel(block: RowBlock, chance: Chance | None, width: int) -> tuple[Panel, tuple[slice, int]]:
    block = weighted(block, chance)
    return make_panel(block, width), (block.rows, len(block.data))
