"""A growing orthonormal basis of long vectors."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wordkin.runtime.arrays import Array, slices
from wordkin.runtime.executor import Threads
from wordkin.runtime.primitives import LANES
from wordkin.vectors.solver.sheets import TILE, add_mixture, add_products, aligned, zeros

# Chunks do not depend on the thread count, so neither do sums over them.
_CHUNKS = 8
_LEAST_TILES, _MOST_TILES = 32, 96
# Normalising by the Gram matrix loses about this factor of accuracy, at most.
_WELL_CONDITIONED = 100.0


class _Chunk(NamedTuple):
    """Some rows of every sheet, padded with zero rows to whole tiles."""

    rows: slice
    sheets: Array

    @property
    def height(self) -> int:
        return self.rows.stop - self.rows.start

    def products(self, sheets: slice, sheet: int) -> Array:
        some = self.sheets[sheets]
        result = zeros((len(some) * LANES, LANES), some.dtype)
        add_products(some, self.sheets[sheet], result)
        return result

    def mixed(self, sheets: slice, mixture: Array) -> Array:
        result = zeros(self.sheets.shape[1:], self.sheets.dtype)
        add_mixture(self.sheets[sheets], mixture, result)
        return result


class Basis:
    """Orthonormal columns Q, added `LANES` at a time. Threads work on chunks of its rows."""

    def __init__(
        self, length: int, room: int, dtype: type, pool: Threads, random: np.random.Generator
    ) -> None:
        step = TILE * min(max(math.ceil(length / TILE / _CHUNKS), _LEAST_TILES), _MOST_TILES)
        # Sheets that are never filled are never touched, and take no memory.
        self._chunks = []
        for rows in slices(length, step):
            height = TILE * math.ceil((rows.stop - rows.start) / TILE)
            self._chunks.append(_Chunk(rows, aligned((room // LANES, height, LANES), dtype)))
        self._length, self._dtype, self._pool, self._random = length, dtype, pool, random
        self._filled = 0

    @property
    def size(self) -> int:
        return self._filled * LANES

    def append(self, block: Array, recent: int = 0) -> Array:
        """Add orthonormal columns that span what is new in a sheet.

        Returns the sheet's coefficients in the enlarged basis. Where it holds too little that
        is new, random directions fill up. If it lies mostly along the ``recent`` newest sheets,
        as in Lanczos's method, those are removed first and one full sweep is then enough.
        """
        new, old = self._filled, self.size
        every, last, itself = slice(0, new), slice(max(new - recent, 0), new), slice(new, new + 1)
        coefficients, factor = np.zeros((old + LANES, LANES)), np.eye(LANES)

        def enter(chunk: _Chunk) -> Array:
            chunk.sheets[new, : chunk.height] = block[chunk.rows]
            chunk.sheets[new, chunk.height :] = 0
            return chunk.products(last, new)

        def remove(chunk: _Chunk, sheets: slice, minus: Array, measured: slice) -> Array:
            add_mixture(chunk.sheets[sheets], minus, chunk.sheets[new])
            return chunk.products(measured, new)

        def rotate(chunk: _Chunk, rotation: Array) -> None:
            chunk.sheets[new] = chunk.mixed(itself, rotation)

        along = coefficients[last.start * LANES : old] = self._sum(enter)
        for attempt in range(1, 100):
            along = self._sum(remove, last, self._sheet(-along), every)
            squares, axes = np.linalg.eigh(self._sum(remove, every, self._sheet(-along), itself))
            coefficients[:old] += along @ factor
            before = squares[-1] + np.square(along).sum(axis=0).max()
            weak = squares * _WELL_CONDITIONED <= before
            lengths = np.sqrt(np.maximum(squares, np.finfo(self._dtype).eps * before or 1.0))
            self._pool.run(rotate, self._chunks, self._sheet(axes / lengths))
            factor = (axes * lengths).T @ factor
            if not weak.any():
                break
            if attempt >= 3:  # what is still weak is rounding error
                factor[weak] = 0
                for chunk in self._chunks:
                    noise = self._random.standard_normal((chunk.height, weak.sum()))
                    chunk.sheets[new, : chunk.height][:, weak] = noise / self._length**0.5
            last, along = slice(new, new), along[:0]
        coefficients[old:] = factor
        self._filled += 1
        return coefficients

    def sheet(self, first: int, out: Array) -> Array:
        """The `LANES` columns from ``first`` on, in ``out``."""
        return np.concatenate([c.sheets[first // LANES, : c.height] for c in self._chunks], out=out)

    def spend(self, mixture: Array) -> Array:
        """Q ``mixture``, over as many columns as it has rows. Q is freed as the result fills."""
        result: Array = np.empty((self._length, mixture.shape[1]), self._dtype)
        used, parts = slice(0, len(mixture) // LANES), self._sheets(mixture)

        def fill(chunk: _Chunk) -> None:
            for columns, part in zip(slices(mixture.shape[1], LANES), parts, strict=True):
                target = result[chunk.rows, columns]
                target[:] = chunk.mixed(used, part)[: len(target), : target.shape[1]]

        self._pool.run(fill, (self._chunks.pop() for _ in range(len(self._chunks))))
        return result

    def shrink(self, mixture: Array) -> None:
        """Replace the first ``len(mixture)`` columns by their product with ``mixture``."""
        used, parts = slice(0, len(mixture) // LANES), self._sheets(mixture)
        later = slice(used.stop, self._filled)
        self._filled += len(parts) - used.stop

        def shrink(chunk: _Chunk) -> None:
            kept = [*(chunk.mixed(used, part) for part in parts), *chunk.sheets[later]]
            for place, sheet in enumerate(kept):
                chunk.sheets[place] = sheet

        self._pool.run(shrink, self._chunks)

    def _sum(self, task: Callable[..., Array], *shared: object) -> Array:
        return np.array(list(self._pool.map(task, self._chunks, *shared)), np.float64).sum(axis=0)

    def _sheet(self, numbers: Array) -> Array:
        sheet = zeros((len(numbers), LANES), self._dtype)
        sheet[:, : numbers.shape[1]] = numbers
        return sheet

    def _sheets(self, numbers: Array) -> list[Array]:
        return [self._sheet(numbers[:, columns]) for columns in slices(numbers.shape[1], LANES)]
