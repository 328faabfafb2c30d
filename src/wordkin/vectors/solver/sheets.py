"""Dense products with sheets: arrays of `LANES` columns.

BLAS copies such narrow operands before it multiplies, and waits for memory while it does. These
loops fetch the next tile during the arithmetic of the current one, which about doubles the speed.
"""

import math
from typing import Any

import numpy as np

from wordkin.runtime.arrays import Array
from wordkin.runtime.kernels import kernel, kernel_helper
from wordkin.runtime.primitives import (
    LANES,
    add_lanes,
    load_lanes,
    prefetch,
    scale_lanes,
    store_lanes,
)

u64 = np.uint64

_CACHE_LINE = 64
TILE = 128
"""Sheets have a multiple of this many rows. Two tiles fit in the first-level cache."""
_GROUP = 8
_AREA = TILE * LANES


def aligned(shape: tuple[int, ...], dtype: Any) -> Array:
    """An empty array that starts on a cache line."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(size + _CACHE_LINE, np.uint8)
    return memory[-memory.ctypes.data % _CACHE_LINE :][:size].view(dtype).reshape(shape)


class Operand:
    """A sheet that starts on a cache line, also after it has been sent to another process."""

    def __init__(self, sheet: Array) -> None:
        self.sheet = sheet
        if sheet.ctypes.data % _CACHE_LINE or not sheet.flags.writeable:
            self.sheet = aligned(sheet.shape, sheet.dtype)
            self.sheet[:] = sheet

    def __reduce__(self) -> tuple[Any, ...]:
        return Operand, (self.sheet,)


def zeros(shape: tuple[int, ...], dtype: Any) -> Array:
    """`aligned`, and filled with zeros."""
    array = aligned(shape, dtype)
    array.fill(0)
    return array


@kernel
def add_products(sheets: Array, block: Array, out: Array) -> None:
    """``out += hstack(sheets).T @ block``."""
    for tile in range(len(block) // TILE):
        rows = block[tile * TILE : (tile + 1) * TILE]
        for sheet in range(len(sheets)):
            corner, coming = _tile_and_next(sheets, sheet, tile)
            for first in range(0, LANES, _GROUP):
                ahead = coming + first * TILE
                _add_group(
                    sheets, corner + first, 1, LANES, rows, out, sheet * LANES + first, ahead
                )


@kernel
def add_mixture(sheets: Array, mixture: Array, out: Array) -> None:
    """``out += hstack(sheets) @ mixture``."""
    for tile in range(len(out) // TILE):
        for sheet in range(len(sheets)):
            corner, coming = _tile_and_next(sheets, sheet, tile)
            rows = mixture[sheet * LANES : (sheet + 1) * LANES]
            for first in range(0, TILE, _GROUP):
                start, ahead = corner + first * LANES, coming + first * LANES
                _add_group(sheets, start, LANES, 1, rows, out, tile * TILE + first, ahead)


@kernel_helper
def _tile_and_next(sheets: Array, sheet: int, tile: int) -> tuple[int, int]:
    """Where in the flattened sheets this tile starts, and the one that is needed after it."""
    corner = sheet * sheets.shape[1] * LANES + tile * _AREA
    if sheet + 1 < len(sheets):
        return corner, corner + sheets.shape[1] * LANES
    return corner, (tile + 1) * _AREA


@kernel_helper
def _add_group(
    sheets: Array, start: int, across: int, along: int, rows: Array, out: Array, to: int, ahead: int
) -> None:
    """``out[to + i] += Σ_j sheets.flat[start + i * across + j * along] * rows[j]`` for eight i."""
    flat = sheets.flat
    a, b = load_lanes(out, to), load_lanes(out, to + 1)
    c, d = load_lanes(out, to + 2), load_lanes(out, to + 3)
    e, f = load_lanes(out, to + 4), load_lanes(out, to + 5)
    g, h = load_lanes(out, to + 6), load_lanes(out, to + 7)
    for j in range(len(rows)):
        prefetch(sheets, ahead + j * _GROUP)
        row, at = load_lanes(rows, j), start + j * along
        a = add_lanes(a, scale_lanes(flat[u64(at)], row))
        b = add_lanes(b, scale_lanes(flat[u64(at + across)], row))
        c = add_lanes(c, scale_lanes(flat[u64(at + 2 * across)], row))
        d = add_lanes(d, scale_lanes(flat[u64(at + 3 * across)], row))
        e = add_lanes(e, scale_lanes(flat[u64(at + 4 * across)], row))
        f = add_lanes(f, scale_lanes(flat[u64(at + 5 * across)], row))
        g = add_lanes(g, scale_lanes(flat[u64(at + 6 * across)], row))
        h = add_lanes(h, scale_lanes(flat[u64(at + 7 * across)], row))
    for i, total in enumerate((a, b, c, d, e, f, g, h)):
        store_lanes(out, to + i, total)
