"""A matrix as the solver sees it: something that multiplies blocks of vectors."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from wordkin.counts.rows import RowBlock
from wordkin.runtime.arrays import Array, balanced_slices, slices
from wordkin.runtime.blocks import Held, InMemory
from wordkin.runtime.executor import Executor, Threads
from wordkin.vectors.solver.panels import (
    Panel,
    as_sheets,
    make_panel,
    multiply,
    sheet_view,
)
from wordkin.vectors.solver.sheets import aligned

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_PANEL_CELLS = 3_000_000
_MOST_PIECES = 32


class Operator(Protocol):
    """A matrix A. A block is contiguous, a multiple of `LANES` wide, and sets the precision."""

    @property
    def shape(self) -> tuple[int, int]: ...

    @property
    def cells(self) -> int:
        """How many numbers a product visits."""

    def transposed_times(self, block: Array, rough: bool = False) -> Array:
        """Aᵀ block. If ``rough``, a float32 block may be rounded to three digits."""

    def gram_times(self, block: Array, rough: bool = False) -> Array:
        """A Aᵀ block."""


class Band(NamedTuple):
    """Some rows of a sparse matrix, as panels side by side."""

    rows: slice
    panels: list[Held[Panel]]


class Term(NamedTuple):
    """A sparse matrix, stored by rows and again by columns. Both may be the same list."""

    by_rows: Sequence[Band]
    by_columns: Sequence[Band]
    cells: int

    @property
    def shape(self) -> tuple[int, int]:
        return self.by_rows[-1].rows.stop, self.by_columns[-1].rows.stop

    def transposed(self) -> "Term":
        return Term(self.by_columns, self.by_rows, self.cells)


@dataclass(frozen=True)
class SparseOperator:
    """Sparse matrices side by side, wherever the executor keeps their panels.

    Each row of a product is summed by one task in one order, so the bits do not depend on the
    number of threads or workers.
    """

    terms: Sequence[Term]
    executor: Executor

    @property
    def shape(self) -> tuple[int, int]:
        return self.terms[0].shape[0], sum(term.shape[1] for term in self.terms)

    @property
    def cells(self) -> int:
        return sum(term.cells for term in self.terms)

    def transposed_times(self, block: Array, rough: bool = False) -> Array:
        result = np.empty((self.shape[1], block.shape[1]), block.dtype)
        sheets, rest = as_sheets(block, pack=rough), sheet_view(result)
        for term in self.terms:
            for rows, part in self._products(term.by_columns, sheets, pack_result=False):
                rest[:, rows] = part
            rest = rest[:, term.shape[1] :]
        return result

    def gram_times(self, block: Array, rough: bool = False) -> Array:
        result = np.empty_like(block)
        sheets, total = as_sheets(block, pack=rough), sheet_view(result)
        for place, term in enumerate(self.terms):
            inner = aligned((len(sheets), term.shape[1], sheets.shape[2]), sheets.dtype)
            for rows, part in self._products(term.by_columns, sheets, pack_result=rough):
                inner[:, rows] = part
            for rows, part in self._products(term.by_rows, inner, pack_result=False):
                total[:, rows] = total[:, rows] + part if place else part
        return result

    def to_dense(self) -> Array:
        """The whole matrix, for one that is small."""
        sides = [np.zeros(term.shape) for term in self.terms]
        for side, term in zip(sides, self.terms, strict=True):
            for rows, panels in term.by_rows:
                for panel in panels:
                    panel.get().add_to(side[rows])
        return np.hstack(sides)

    def _products(
        self, bands: Sequence[Band], sheets: Array, pack_result: bool
    ) -> Iterator[tuple[slice, Array]]:
        bands = bands[::-1]  # rare words' rows are the slowest, so they start first
        parts = self.executor.map(multiply, [band.panels for band in bands], sheets, pack_result)
        return zip([band.rows for band in bands], parts, strict=True)


@dataclass(frozen=True)
class DenseOperator:
    matrix: Array
    pool: Threads

    @property
    def shape(self) -> tuple[int, int]:
        return self.matrix.shape  # type: ignore[return-value]

    @property
    def cells(self) -> int:
        return self.matrix.size

    def transposed_times(self, block: Array, rough: bool = False) -> Array:
        return self._times(self.matrix.T, block)

    def gram_times(self, block: Array, rough: bool = False) -> Array:
        return self._times(self.matrix, self.transposed_times(block))

    def _times(self, matrix: Array, block: Array) -> Array:
        parts = self.pool.map(lambda rows: matrix[rows] @ block, slices(len(matrix), 1024))
        return np.concatenate(list(parts), dtype=block.dtype)


def term_of(matrix: "csr_array", pool: Threads) -> Term:
    """A canonical float matrix in memory as a `Term`."""
    width = matrix.shape[1]
    blocks = RowBlock.of(matrix).split(max(_PANEL_CELLS, matrix.nnz // _MOST_PIECES))
    # Each block is transposed alone, which is threaded and stays in cache. Its columns are
    # then one stretch of every band of the transpose.
    flipped = list(pool.map(lambda block: RowBlock.of(block.as_csr(width).T.tocsr()), blocks))
    lengths = np.diff(sum(block.indptr for block in flipped))

    def band(rows: slice, pieces: Iterable[tuple[RowBlock, slice]]) -> Band:
        panels = [
            make_panel(p.part(rows), span.stop - span.start, span.start) for p, span in pieces
        ]
        return Band(rows, list(map(InMemory, panels)))

    pieces = [(piece, block.rows) for piece, block in zip(flipped, blocks, strict=True)]
    by_columns = list(pool.map(band, balanced_slices(lengths, _PANEL_CELLS), pieces))
    del flipped, pieces
    by_rows = list(pool.map(lambda block: band(block.rows, [(block, slice(0, width))]), blocks))
    return Term(by_rows, by_columns, matrix.nnz)
