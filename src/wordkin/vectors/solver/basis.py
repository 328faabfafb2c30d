"""A growing orthonormal basis of long vectors."""

import numpy as np

from wordkin.runtime.arrays import Array, slices
from wordkin.runtime.executor import Threads

# Chunks do not depend on the thread count, so neither do sums over them.
_CHUNKS = 8
_LEAST_CHUNK, _MOST_CHUNK = 2048, 16384
# Normalising by the Gram matrix loses about this factor of accuracy, at most.
_WELL_CONDITIONED = 100.0


class Basis:
    """Orthonormal columns Q, held as chunks of rows that threads work on separately."""

    def __init__(
        self, length: int, room: int, dtype: type, pool: Threads, random: np.random.Generator
    ) -> None:
        step = min(max(-(-length // _CHUNKS), _LEAST_CHUNK), _MOST_CHUNK)
        # Transposed, so that the columns in use are contiguous and the rest is never touched.
        self._chunks = [
            (rows, np.empty((room, rows.stop - rows.start), dtype)) for rows in slices(length, step)
        ]
        self._length, self._dtype, self._pool, self._random = length, dtype, pool, random
        self.size = 0

    def append(self, block: Array) -> Array:
        """Add orthonormal columns that span what is new in ``block``, and leave them in it.

        Returns the block's coefficients in the enlarged basis. Where the block holds too little
        that is new, random directions fill up.
        """
        width, old = block.shape[1], self.size
        coefficients, factor = np.zeros((old + width, width)), np.eye(width)
        # A Lanczos block lies mostly along the last two, and without them one sweep is enough.
        recent = slice(max(old - 2 * width, 0), old)
        coefficients[recent] = self._coefficients(block, recent)
        pending = recent, coefficients[recent].astype(self._dtype)
        for attempt in range(1, 100):
            along = self._coefficients(block, slice(0, old), pending)
            gram = self._remove(block, along)
            coefficients[:old] += along @ factor
            squares, axes = np.linalg.eigh(gram)
            before = squares[-1] + np.square(along, dtype=np.float64).sum(axis=0).max()
            weak = squares * _WELL_CONDITIONED <= before
            floor = np.finfo(self._dtype).eps * before or 1.0
            lengths = np.sqrt(np.maximum(squares, floor))
            self._rotate(block, (axes / lengths).astype(self._dtype))
            factor = (axes * lengths).T @ factor
            if not weak.any():
                break
            pending = None
            if attempt >= 3:  # what is still weak is rounding error
                noise = self._random.standard_normal((self._length, weak.sum()))
                block[:, weak], factor[weak] = noise / self._length**0.5, 0
        coefficients[old:] = factor
        self.size += width
        return coefficients

    def times(self, mixture: Array) -> Array:
        """Q ``mixture``, over as many columns of Q as the mixture has rows."""
        mixture = mixture.astype(self._dtype)
        result = np.empty((self._length, mixture.shape[1]), self._dtype)
        self._pool.run(
            lambda c: np.matmul(c[1][: len(mixture)].T, mixture, out=result[c[0]]), self._chunks
        )
        return result

    def shrink(self, mixture: Array) -> None:
        """Replace the first ``len(mixture)`` columns by their product with ``mixture``."""
        mixture = mixture.astype(self._dtype)
        used, size = len(mixture), mixture.shape[1] + self.size - len(mixture)

        def shrink(chunk: tuple[slice, Array]) -> None:
            columns = chunk[1]
            columns[:size] = np.concatenate([mixture.T @ columns[:used], columns[used : self.size]])

        self._pool.run(shrink, self._chunks)
        self.size = size

    def _coefficients(
        self, block: Array, columns: slice, pending: tuple[slice, Array] | None = None
    ) -> Array:
        """Qᵀ block, after taking from the block what ``pending`` says lies along some columns."""

        def part(chunk: tuple[slice, Array]) -> Array:
            rows, basis = chunk
            if pending is not None:
                block[rows] -= basis[pending[0]].T @ pending[1]
            return basis[columns] @ block[rows]

        return sum(self._pool.map(part, self._chunks))  # type: ignore[return-value]

    def _remove(self, block: Array, along: Array) -> Array:
        """Take Q ``along`` from the block, and return the Gram matrix of the rest."""

        def part(chunk: tuple[slice, Array]) -> Array:
            rows, basis = chunk
            block[rows] -= basis[: len(along)].T @ along
            return (block[rows].T @ block[rows]).astype(np.float64)

        return sum(self._pool.map(part, self._chunks))  # type: ignore[return-value]

    def _rotate(self, block: Array, rotation: Array) -> None:
        def part(chunk: tuple[slice, Array]) -> None:
            rows, basis = chunk
            columns = basis[self.size : self.size + len(rotation)]
            np.matmul(rotation.T, block[rows].T, out=columns)
            block[rows] = columns.T

        self._pool.run(part, self._chunks)
