"""Counting a range of rows from a stream.

No table of pairs is kept. Each row is built alone: visit the word's places, add its neighbours
into one dense row, and read that out in column order. Rows are independent, so the result
cannot depend on how they are shared among threads or machines.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from wordkin.counts.rows import RowBlock
from wordkin.counts.settings import Window
from wordkin.counts.stream import Census, Stream
from wordkin.runtime.arrays import Array, offsets_of
from wordkin.runtime.kernels import kernel, kernel_helper
from wordkin.runtime.primitives import prefetch, trailing_zeros

u64 = np.uint64

_TILE = 4096
_AHEAD = 12


class Places(NamedTuple):
    """Row ``start + i`` is a centre at ``places[offsets[i] : offsets[i + 1]]``."""

    start: int
    offsets: Array
    places: Array

    def part(self, rows: slice) -> "Places":
        """The places of some of its rows."""
        offsets = self.offsets[rows.start - self.start : rows.stop - self.start + 1]
        return Places(rows.start, offsets, self.places)


def find_places(rows: slice, stream: Stream, census: Census) -> Places:
    """Where the words of some rows stand in the stream."""
    offsets = offsets_of(census.occurrences[rows])
    places = np.zeros(offsets[-1] + _AHEAD, np.uint32)
    found = np.empty(_TILE + 1, np.uint32)
    _find_places.sized(len(stream.rows))(*stream, rows.start, offsets[:-1].copy(), found, places)
    return Places(rows.start, offsets, places)


def count_rows(places: Places, stream: Stream, census: Census, window: Window) -> RowBlock:
    """The counts of some rows: whole numbers if the weights are flat, otherwise float64."""
    size = len(census.occurrences)
    weights = window.scaled_weights(census.longest)
    left = 0 if window.side == "right" else len(weights)
    right = 0 if window.side == "left" else len(weights)
    pairs = np.diff(places.offsets) * (left + right)
    narrow = window.weighting == "flat" and pairs.max() <= np.iinfo(np.int32).max
    dtype = np.int32 if narrow else np.int64 if window.weighting == "flat" else np.float64

    around = stream.rows, places.offsets, places.places, weights, left, right
    count = functools.partial(_count_rows.sized(3 * pairs.sum()), *around)
    return _accumulated(count, places.start, np.minimum(pairs, size), size, window, dtype)


def add_rows(
    rows: slice, pieces: Sequence[tuple[Array, RowBlock]], size: int, window: Window
) -> RowBlock:
    """The exact sum of pieces whose rows belong to the given rows of the whole matrix.

    A piece's columns may be in any order, and column ``size`` is left out.
    """
    targets = np.concatenate([target for target, _ in pieces]) - rows.start
    lengths = np.concatenate([np.diff(piece.indptr) for _, piece in pieces])
    order, edges = np.argsort(targets, kind="stable"), offsets_of(lengths)
    height = rows.stop - rows.start
    indices = np.concatenate([piece.indices for _, piece in pieces], dtype=np.int32)
    data = np.concatenate([piece.data for _, piece in pieces], dtype=np.float64)
    if window.scale not in (None, 1):
        np.rint(np.multiply(data, window.scale, out=data), out=data)
    runs = offsets_of(np.bincount(targets, minlength=height)), edges[order], edges[order + 1]
    add = functools.partial(_add_rows.sized(3 * len(data)), *runs, indices, data)
    most = np.minimum(np.bincount(targets, lengths, height), size)
    dtype = np.int64 if window.weighting == "flat" else np.float64
    return _accumulated(add, rows.start, most, size, window, dtype)


def _accumulated(
    fill: Callable[..., int], start: int, most: Array, size: int, window: Window, dtype: Any
) -> RowBlock:
    """The block that a kernel reads out of a dense row, given the most cells of each row."""
    # Pages that are never written cost nothing, and are given back below.
    room = int(most.sum()) + 1
    indices, data = np.empty(room, np.int32), np.empty(room, dtype)
    indptr = np.zeros(len(most) + 1, np.int64)
    # The last entry of the dense row takes the words that have no column, and is never new.
    sums, touched = np.append(np.zeros(size), 1.0), np.empty(size + 1, np.uint32)
    bits = np.zeros(size // 64 + size // 4096 + 2, u64)
    cells = fill(sums, touched, bits, float(window.scale or 1), indptr, indices, data)
    indices.resize(cells, refcheck=False)
    data.resize(cells, refcheck=False)
    return RowBlock(start, indptr, indices, data)


@kernel
def _find_places(
    stream: Array, first: int, last: int, start: int, cursors: Array, found: Array, places: Array
) -> None:
    width = u64(len(cursors))
    for tile in range(first, last, _TILE):
        # Whether a token belongs here cannot be predicted, so first filter without a branch.
        hits = u64(0)
        for place in range(u64(tile), u64(min(tile + _TILE, last))):
            found[hits] = place
            hits += u64(np.uint32(stream[place] - start) < width)
        for hit in range(hits):
            row = u64(stream[found[hit]] - start)
            places[u64(cursors[row])] = found[hit]
            cursors[row] += 1


@kernel
def _count_rows(
    stream: Array,
    offsets: Array,
    places: Array,
    weights: Array,
    left: int,
    right: int,
    sums: Array,
    touched: Array,
    bits: Array,
    scale: float,
    indptr: Array,
    indices: Array,
    data: Array,
) -> int:
    cells = 0
    for row in range(len(offsets) - 1):
        distinct = u64(0)
        for occurrence in range(u64(offsets[row]), u64(offsets[row + 1])):
            coming = np.int64(places[occurrence + u64(_AHEAD)])
            prefetch(stream, coming - min(left, 15))
            prefetch(stream, coming)
            prefetch(stream, coming + min(right, 15))
            place = np.int64(places[occurrence])
            for step, reach in ((-1, left), (1, right)):
                for distance in range(reach):
                    column = stream[u64(place + step * (distance + 1))]
                    if column < 0:
                        break
                    before = sums[u64(column)]
                    sums[u64(column)] = before + weights[distance]
                    touched[distinct] = column
                    distinct += u64(before == 0.0)
        cells = _read_out(sums, touched[:distinct], bits, scale, indices, data, cells)
        indptr[row + 1] = cells
    return cells


@kernel
def _add_rows(
    offsets: Array,
    starts: Array,
    ends: Array,
    columns: Array,
    values: Array,
    sums: Array,
    touched: Array,
    bits: Array,
    scale: float,
    indptr: Array,
    indices: Array,
    data: Array,
) -> int:
    cells = 0
    for row in range(len(offsets) - 1):
        distinct = u64(0)
        for run in range(offsets[row], offsets[row + 1]):
            for cell in range(u64(starts[run]), u64(ends[run])):
                before = sums[u64(columns[cell])]
                sums[u64(columns[cell])] = before + values[cell]
                touched[distinct] = columns[cell]
                distinct += u64(before == 0.0)
        cells = _read_out(sums, touched[:distinct], bits, scale, indices, data, cells)
        indptr[row + 1] = cells
    return cells


@kernel_helper
def _read_out(
    sums: Array, touched: Array, bits: Array, scale: float, indices: Array, data: Array, cells: int
) -> int:
    """Move the touched entries of a dense row, in order, to the cells from ``cells`` on."""
    # There is a bit for each column, then from ``upper`` on a bit for each word of those bits.
    upper = (len(sums) - 1) // 64 + 1
    for entry in range(len(touched)):
        word = u64(touched[entry]) >> u64(6)
        bits[word] |= u64(1) << (u64(touched[entry]) & u64(63))
        bits[u64(upper) + (word >> u64(6))] |= u64(1) << (word & u64(63))
    for group in range(upper, len(bits)):
        words, bits[group] = bits[group], 0
        while words:
            word = u64(64 * (group - upper) + trailing_zeros(words))
            words &= words - u64(1)
            columns, bits[word] = bits[word], 0
            while columns:
                column = u64(64) * word + u64(trailing_zeros(columns))
                columns &= columns - u64(1)
                indices[u64(cells)] = column
                data[u64(cells)] = sums[column] / scale
                sums[column] = 0.0
                cells += 1
    return cells
