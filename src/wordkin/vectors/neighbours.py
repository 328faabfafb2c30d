"""Exact nearest rows by cosine. A row without a direction is nobody's neighbour."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from wordkin.runtime.arrays import Array, slices

# Outside these lengths, a float32 cosine underflows or overflows.
_SHORTEST, _LONGEST = 1e-30, 1e38
# A tile of scores stays in cache while it is searched.
_TILE_ROWS = 1024
QUERIES_IN_A_TASK = 512


class Nearest(NamedTuple):
    """Rows and their scores, best first and ties in row order. An empty place scores -inf."""

    rows: Array
    scores: Array


def inverse_lengths(matrix: Array) -> Array:
    """1 / length of each float32 row: 0 if it has no direction, NaN if it is not finite."""
    with np.errstate(all="ignore"):
        lengths = np.sqrt(np.vecdot(matrix, matrix), dtype=np.float64)
        extreme = np.flatnonzero(~((lengths > 1e-15) & (lengths < 1e18)))
        lengths[extreme] = np.linalg.norm(matrix[extreme].astype(np.float64), axis=1)
        scales = np.where((lengths > _SHORTEST) & (lengths < _LONGEST), 1 / lengths, 0)
    return np.where(np.isfinite(lengths), scales, np.nan).astype(np.float32)


def cosines(matrix: Array, scales: Array, queries: Array) -> Array:
    """The cosines of unit queries, (dim,) or (q, dim), with each row: (rows,) or (q, rows)."""
    with np.errstate(over="ignore", invalid="ignore"):
        scores = queries @ matrix.T
        scores *= scales
    if not scales.all():
        scores[..., scales == 0] = -np.inf
    return scores


def floor_of(scores: Array, count: int) -> float:
    """A score that at least ``count`` reach and few others do, found without sorting them all."""
    group = len(scores) // (64 * count)
    peaks = scores[: len(scores) // group * group].reshape(group, -1).max(0) if group else scores
    place = max(len(peaks) - count, 0)
    return np.partition(peaks, place)[place]


def best_of(scores: Array, topn: int, excluded: Iterable[int]) -> Nearest:
    """The ``topn`` highest of one score for each row, which are overwritten."""
    for row in excluded:
        scores[row : row + 1] = -np.inf
    (rows,) = (scores >= floor_of(scores, topn)).nonzero()
    rows = rows[(-scores[rows]).argsort(kind="stable")[:topn]]
    return Nearest(rows, scores[rows])


def nearest(batch: tuple[Array, Array], matrix: Array, scales: Array, topn: int) -> Nearest:
    """The (q, topn) nearest rows to a batch: unit queries, and the row that each skips or -1.

    Only scores above a query's worst so far are sorted, and few are after the first tiles.
    """
    queries, own = batch
    shape = (len(queries), topn)
    best = Nearest(np.zeros(shape, np.int64), np.full(shape, -np.inf, np.float32))
    floor = best.scores[:, -1:]
    found: list[tuple[Array, Array, Array]] = []
    for tile in slices(len(matrix), max(_TILE_ROWS, 2 * topn)):
        scores = cosines(matrix[tile], scales[tile], queries)
        inside = np.flatnonzero((own >= tile.start) & (own < tile.stop))
        scores[inside, own[inside] - tile.start] = -np.inf
        if not tile.start:
            floor = np.nextafter(np.partition(scores, -topn)[:, -topn, None], -np.inf)
        cells = np.flatnonzero(scores > floor)
        askers, rows = np.divmod(cells, scores.shape[1])
        found.append((askers, rows + tile.start, scores.take(cells)))
        if sum(len(part[0]) for part in found) >= best.rows.size or tile.stop == len(matrix):
            best, found = _merged(best, found), []
            floor = best.scores[:, -1:]
    return best


def _merged(best: Nearest, found: list[tuple[Array, Array, Array]]) -> Nearest:
    count, topn = best.rows.shape
    kept = (np.repeat(np.arange(count), topn), best.rows.ravel(), best.scores.ravel())
    askers, rows, scores = map(np.concatenate, zip(kept, *found, strict=True))
    order = np.lexsort((-scores, askers.astype(np.int16)))
    firsts = np.searchsorted(askers[order], np.arange(count))
    chosen = order[firsts[:, None] + np.arange(topn)]
    return Nearest(rows[chosen], scores[chosen])
