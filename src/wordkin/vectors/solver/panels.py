"""Sparse rows laid out for multiplying a sheet of `LANES` vectors.

Each cell fetches one row of the sheet, so the product is as fast as that row is near. A panel
therefore stores its cells stripe by stripe of columns, and the rows that one stripe needs stay
in the second-level cache.
"""

import functools
import operator
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.counts.rows import RowBlock
from wordkin.runtime.arrays import Array, offsets_of
from wordkin.runtime.kernels import kernel
from wordkin.runtime.primitives import (
    LANES,
    add_lanes,
    load_lanes,
    prefetch,
    scale_lanes,
    store_lanes,
)
from wordkin.vectors.solver.sheets import Operand, aligned, zeros

u32, u64 = np.uint32, np.uint64

_STRIPE = 8192
_HALF = LANES // 2
_AHEAD = 6
_SIGN, _SIZE, _HIGH = u32(0x80000000), u32(0x7FFFFFFF), u32(0x7FFF0000)


class Panel(NamedTuple):
    """Some rows of a matrix, from column ``first_column`` on.

    A run is one row's cells within one stripe, padded with a zero to an even length.
    """

    height: int
    first_column: int
    stripes: Array
    """Where each stripe starts among the runs."""
    rows: Array
    """Each run's row within the panel."""
    ends: Array
    """Where each run ends among the cells."""
    columns: Array
    """Each cell's column within its stripe."""
    values: Array

    def add_to(self, dense: Array) -> None:
        """Add the cells to a dense copy of the panel's rows."""
        lengths = np.diff(self.ends, prepend=0)
        stripes = np.repeat(np.arange(len(self.stripes) - 1), np.diff(self.stripes))
        columns = np.repeat(self.first_column + stripes * _STRIPE, lengths) + self.columns
        np.add.at(dense, (np.repeat(self.rows, lengths), columns), self.values)


def make_panel(block: RowBlock, width: int, first_column: int = 0) -> Panel:
    """The panel of a block of float rows that has ``width`` columns."""
    runs, cells = np.zeros((2, width // _STRIPE + 1), np.int64)
    steps = len(block.data)
    _measure.sized(steps)(block.indptr, block.indices, runs, cells)
    stripes, starts = offsets_of(runs), offsets_of(cells)
    rows, ends = np.empty((2, stripes[-1]), np.uint32)
    columns, values = np.empty(starts[-1], np.uint16), np.empty(starts[-1], block.data.dtype)
    _fill.sized(steps)(*block[1:], stripes.copy(), starts, rows, ends, columns, values)
    return Panel(len(block.indptr) - 1, first_column, stripes, rows, ends, columns, values)


def multiply(terms: Sequence[tuple[int, Sequence[Panel]]], operand: Operand, pack: bool) -> Array:
    """The product of a sheet with matrices side by side, each as its first column and panels.

    The sheet may be `packed`, and the product is if ``pack`` is set.
    """
    sheet = operand.sheet
    shape, dtype = (terms[0][1][0].height, LANES), np.float64 if sheet.itemsize == 8 else np.float32
    parts = [zeros(shape, dtype) for _ in terms]
    for (first, panels), part in zip(terms, parts, strict=True):
        for panel in panels:
            columns = sheet[first + panel.first_column :]
            # Never interpreted: NumPy has no fused multiply-add, so the bits would differ.
            _multiply(*panel[2:], columns, part)
    total = functools.reduce(operator.iadd, parts)
    return packed(total) if pack else total


def packed(sheet: Array, out: Array | None = None) -> Array:
    """A float32 sheet at sixteen bits a number, so that a row is one cache line."""
    words = aligned((len(sheet), _HALF), np.uint32) if out is None else out
    _pack.sized(sheet.size)(sheet.view(np.uint32).reshape(-1), words.reshape(-1))
    return words


@kernel
def _measure(indptr: Array, indices: Array, runs: Array, cells: Array) -> None:
    for row in range(len(indptr) - 1):
        cell, last = indptr[row], indptr[row + 1]
        while cell < last:
            first, stripe = cell, indices[cell] // _STRIPE
            while cell < last and indices[u64(cell)] < (stripe + 1) * _STRIPE:
                cell += 1
            runs[stripe] += 1
            cells[stripe] += (cell - first + 1) // 2 * 2


@kernel
def _fill(
    indptr: Array,
    indices: Array,
    data: Array,
    next_run: Array,
    next_cell: Array,
    rows: Array,
    ends: Array,
    columns: Array,
    values: Array,
) -> None:
    for row in range(len(indptr) - 1):
        cell, last = indptr[row], indptr[row + 1]
        while cell < last:
            stripe = indices[cell] // _STRIPE
            place = next_cell[stripe]
            while cell < last and indices[u64(cell)] < (stripe + 1) * _STRIPE:
                columns[u64(place)] = indices[u64(cell)] - stripe * _STRIPE
                values[u64(place)] = data[u64(cell)]
                place += 1
                cell += 1
            if place % 2:
                columns[place], values[place] = columns[place - 1], 0
                place += 1
            rows[next_run[stripe]], ends[next_run[stripe]] = row, place
            next_run[stripe] += 1
            next_cell[stripe] = place


@kernel
def _multiply(
    stripes: Array,
    rows: Array,
    ends: Array,
    columns: Array,
    values: Array,
    sheet: Array,
    out: Array,
) -> None:
    cell = u64(0)
    for stripe in range(len(stripes) - 1):
        near = sheet[stripe * _STRIPE :]
        for run in range(u64(stripes[stripe]), u64(stripes[stripe + 1])):
            coming = np.int64(rows[min(run + u64(_AHEAD), u64(len(rows) - 1))]) * LANES
            prefetch(out, coming)
            prefetch(out, coming + _HALF)
            # Two sums, so that one multiply-add does not wait for the last.
            even = scale_lanes(values[cell], load_lanes(near, columns[cell]))
            odd = scale_lanes(values[cell + u64(1)], load_lanes(near, columns[cell + u64(1)]))
            cell += u64(2)
            while cell < ends[run]:
                even = add_lanes(even, scale_lanes(values[cell], load_lanes(near, columns[cell])))
                cell += u64(1)
                odd = add_lanes(odd, scale_lanes(values[cell], load_lanes(near, columns[cell])))
                cell += u64(1)
            store_lanes(out, rows[run], add_lanes(add_lanes(even, odd), load_lanes(out, rows[run])))


@kernel
def _pack(bits: Array, words: Array) -> None:
    for row in range(len(words) // _HALF):
        source, target = u64(row * LANES), u64(row * _HALF)
        for lane in range(u64(_HALF)):
            first = bits[source + lane]
            low = u32(u32(bits[source + lane + u64(_HALF)] + u32(0x8000)) >> u32(16))
            # The word is read whole as the first number, so round that around the low half.
            size = u32(max(u32((first & _SIZE) + u32(0x8000)), low) - low)
            words[target + lane] = (first & _SIGN) | (size & _HIGH) | low
