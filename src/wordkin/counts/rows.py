"""Blocks of rows of a sparse matrix: the unit in which counts are made, kept and weighted."""

from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from wordkin.runtime.arrays import Array, balanced_slices, concatenated_ranges, offsets_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array

BLOCK_CELLS = 2_000_000
_MOST_NARROW = np.iinfo(np.int32).max


class RowBlock(NamedTuple):
    """Rows ``start``, ``start + 1``, ... in CSR form, with columns in order and no zeros."""

    start: int
    indptr: Array
    indices: Array
    data: Array

    @classmethod
    def of(cls, matrix: "csr_array", start: int = 0) -> Self:
        indices = matrix.indices.astype(np.int32, copy=False)
        return cls(start, matrix.indptr.astype(np.int64), indices, matrix.data)

    @property
    def rows(self) -> slice:
        return slice(self.start, self.start + len(self.indptr) - 1)

    def row_of_each_cell(self) -> Array:
        return np.repeat(
            np.arange(self.start, self.rows.stop, dtype=np.int32), np.diff(self.indptr)
        )

    def part(self, rows: slice) -> "RowBlock":
        """Some of its rows, numbered as in the whole matrix, without a copy."""
        indptr = self.indptr[rows.start - self.start : rows.stop - self.start + 1]
        cells = slice(indptr[0], indptr[-1])
        return RowBlock(rows.start, indptr - indptr[0], self.indices[cells], self.data[cells])

    def taken(self, rows: Array) -> "RowBlock":
        """Some of its rows, numbered within the block, reading no cell of any other."""
        lengths = self.indptr[rows + 1] - self.indptr[rows]
        cells = concatenated_ranges(self.indptr[rows], lengths)
        return RowBlock(0, offsets_of(lengths), self.indices.take(cells), self.data.take(cells))

    def where(self, kept: Array) -> "RowBlock":
        """Only the cells that a mask keeps."""
        cells = np.flatnonzero(kept)
        indptr = np.searchsorted(cells, self.indptr)
        return RowBlock(self.start, indptr, self.indices.take(cells), self.data.take(cells))

    def split(self, cells: int = BLOCK_CELLS) -> list["RowBlock"]:
        """Itself in parts of about so many cells."""
        parts = balanced_slices(np.diff(self.indptr), cells)
        return [self.part(slice(self.start + p.start, self.start + p.stop)) for p in parts]

    def is_sound(self, columns: int) -> bool:
        """Whether its cells are positive and finite, and its columns in range and in order."""
        if not len(self.data):
            return True
        falls = np.flatnonzero(self.indices[1:] <= self.indices[:-1]) + 1
        in_range = self.indices.min() >= 0 and self.indices.max() < columns
        positive = self.data.min() > 0 and self.data.max() < np.inf
        return bool(in_range and positive and np.isin(falls, self.indptr).all())

    def as_csr(self, columns: int) -> "csr_array":
        from scipy.sparse import csr_array

        # SciPy would widen the indices to match the pointers.
        indptr = self.indptr.astype(index_type(len(self.data)))
        return csr_array((self.data, self.indices, indptr), shape=(len(indptr) - 1, columns))


def index_type(cells: int) -> type[np.signedinteger]:
    """The narrowest type that SciPy accepts for pointers to so many cells."""
    return np.int32 if cells <= _MOST_NARROW else np.int64
