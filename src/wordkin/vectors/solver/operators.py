"""A matrix as the solver sees it: something that multiplies blocks of vectors."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from wordkin.counts.rows import RowBlock
from wordkin.runtime.arrays import Array, balanced_slices, offsets_of, slices
from wordkin.runtime.blocks import Held, InMemory
from wordkin.runtime.executor import Executor, Threads
from wordkin.vectors.solver.panels import Panel, make_panel, multiply, packed
from wordkin.vectors.solver.sheets import Operand, aligned

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_PANEL_CELLS = 3_000_000
_MOST_PIECES = 32

# Some rows of a product, and for each matrix that adds to them its first column and its panels.
_Task = tuple[slice, list[tuple[int, list[Held[Panel]]]]]


class Operator(Protocol):
    """A matrix A. A sheet is a contiguous array of `LANES` columns, and sets the precision."""

    @property
    def shape(self) -> tuple[int, int]: ...

    @property
    def cells(self) -> int:
        """How many numbers a product visits."""

    def transposed_times(self, sheet: Array, rough: bool = False) -> Array:
        """Aᵀ sheet. If ``rough``, a float32 sheet may be rounded to three digits."""

    def gram_times(self, sheet: Array, rough: bool = False) -> Array:
        """A Aᵀ sheet, which may be written over ``sheet``, as fresh pages are slow."""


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


class SparseOperator:
    """Sparse matrices side by side, wherever the executor keeps their panels.

    Each row of a product is summed in one order, so the bits do not depend on how rows are
    divided among tasks, threads or workers.
    """

    def __init__(self, terms: Sequence[Term], executor: Executor) -> None:
        firsts = offsets_of([term.shape[1] for term in terms]).tolist()
        self.shape = terms[0].shape[0], firsts.pop()
        self.cells = sum(term.cells for term in terms)
        self._executor = executor
        self._packed: Any = None
        self._by_columns: list[_Task] = []
        self._by_rows: list[_Task] = []
        for first, term in zip(firsts, terms, strict=True):
            for rows, panels in term.by_columns:
                shifted = slice(first + rows.start, first + rows.stop)
                self._by_columns.append((shifted, [(0, panels)]))
            # Rare words' rows are the slowest, so they start first.
            self._by_rows += [(rows, [(first, panels)]) for rows, panels in term.by_rows[::-1]]
        self._by_columns.reverse()
        self._stack = _Stack([rows for rows, _ in self._by_columns])

        divisions = [[band.rows for band in term.by_rows] for term in terms]
        self._overlapping = any(division != divisions[0] for division in divisions)
        if not self._overlapping:  # one task can then add up all matrices' shares of its rows
            count = len(divisions[0])
            self._by_rows = [
                (rows, [share for _, [share] in self._by_rows[place::count]])
                for place, (rows, _) in enumerate(self._by_rows[:count])
            ]

    def transposed_times(self, sheet: Array, rough: bool = False) -> Array:
        rows, shares = zip(*self._by_columns, strict=True)
        operand = self._operand(sheet, rough)
        return _Stack(rows)(self._executor.map(multiply, list(shares), operand, False)).sheet

    def gram_times(self, sheet: Array, rough: bool = False) -> Array:
        operand, tasks = self._operand(sheet, rough), self._by_columns
        inner = self._executor.keep_joined(
            self._stack, multiply, [shares for _, shares in tasks], operand, rough
        )
        parts = self._executor.map(multiply, [shares for _, shares in self._by_rows], inner, False)
        if self._overlapping:
            sheet.fill(0)
        for (rows, _), part in zip(self._by_rows, parts, strict=True):
            if self._overlapping:
                sheet[rows] += part
            else:
                sheet[rows] = part
        return sheet

    def to_dense(self) -> Array:
        """The whole matrix, for one that is small."""
        dense = np.zeros(self.shape)
        for rows, shares in self._by_rows:
            for first, panels in shares:
                for panel in panels:
                    panel.get().add_to(dense[rows, first:])
        return dense

    def _operand(self, sheet: Array, rough: bool) -> Operand:
        if rough:
            self._packed = packed(sheet, self._packed)
        return Operand(self._packed if rough else sheet)


class _Stack:
    """Joins the parts of a product. It fills the same array again, as fresh pages are slow."""

    def __init__(self, rows: Sequence[slice]) -> None:
        self._rows, self._height = rows, max(own.stop for own in rows)
        self._sheet: Array = np.empty(0)

    def __call__(self, parts: Iterable[Array]) -> Operand:
        for rows, part in zip(self._rows, parts, strict=True):
            if (self._sheet.shape[1:], self._sheet.dtype) != (part.shape[1:], part.dtype):
                self._sheet = aligned((self._height, part.shape[1]), part.dtype)
            self._sheet[rows] = part
        return Operand(self._sheet)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Stack, (self._rows,)


@dataclass(frozen=True)
class DenseOperator:
    matrix: Array
    pool: Threads

    @property
    def shape(self) -> tuple[int, int]:
        return self.matrix.shape

    @property
    def cells(self) -> int:
        return self.matrix.size

    def transposed_times(self, sheet: Array, rough: bool = False) -> Array:
        return self._times(self.matrix.T, sheet)

    def gram_times(self, sheet: Array, rough: bool = False) -> Array:
        return self._times(self.matrix, self.transposed_times(sheet))

    def _times(self, matrix: Array, sheet: Array) -> Array:
        parts = self.pool.map(lambda rows: matrix[rows] @ sheet, slices(len(matrix), 1024))
        return np.concatenate(list(parts), dtype=sheet.dtype)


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
