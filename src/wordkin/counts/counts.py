"""A co-occurrence matrix with its words."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from wordkin.counts.regrouping import transposed
from wordkin.counts.rows import RowBlock, index_type
from wordkin.counts.settings import Rules, Window
from wordkin.runtime.archive import Archive, Pieces, string_arrays, write_archive
from wordkin.runtime.arrays import Array
from wordkin.runtime.blocks import Held, InMemory, Mapped
from wordkin.runtime.checks import check_dense
from wordkin.runtime.display import Summarised
from wordkin.runtime.executor import Executor, Threads
from wordkin.runtime.outputs import PathLike, check_output
from wordkin.text.indexed import WordIndexed
from wordkin.text.tokenizer import Tokenizer

if TYPE_CHECKING:
    from pandas import DataFrame
    from scipy.sparse import csr_array


@dataclass(eq=False, repr=False)
class Counts(WordIndexed, Summarised):
    """Cell (i, j) is how often word j stands in the window of word i. Made by `wordkin.count`."""

    words: Sequence[str]
    frequencies: Array
    """How often each word occurs in the corpus."""
    tokenizer: Tokenizer
    window: Window
    rules: Rules
    blocks: list[Held[RowBlock]]
    indptr: Array
    """Where each row starts among the cells of all blocks."""
    facts: dict[str, Any]
    """The size of the corpus, and how it was read."""
    inputs: Sequence[str] = ()
    """The files that were read, which are never written over. They are not saved."""
    mirror: list[Held[RowBlock]] | None = None
    """The blocks of the transpose, once they are known."""

    def __repr__(self) -> str:
        return f"<Counts of {len(self):,} words, {self.n_cells:,} cells>"

    def __getitem__(self, pair: tuple[str, str]) -> float:
        """How often the second word stands in the window of the first."""
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise TypeError(f"A cell takes two words, as in counts['crude', 'oil']; got {pair!r}.")
        row, column = map(self.row, pair)
        [(indices, data)] = self._rows([row])
        return data[indices == column].sum().item()

    def __add__(self, other: "Counts") -> "Counts":
        """The counts of both corpora together; see `wordkin.merge`."""
        from wordkin.counts.merging import merge

        return merge([self, other]) if isinstance(other, Counts) else NotImplemented

    def __radd__(self, other: int) -> "Counts":
        return self if other == 0 else NotImplemented  # where `sum` starts

    @property
    def n_cells(self) -> int:
        """How many cells are not zero."""
        return int(self.indptr[-1])

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(np.int64 if self.window.weighting == "flat" else np.float64)

    @property
    def matrix(self) -> "csr_array":
        """The whole matrix in memory: int64 for flat weights, otherwise float64.

        It shares the counts' own cells, which are read-only; change a ``matrix.copy()``.
        """
        from scipy.sparse import csr_array

        matrix = csr_array(self._whole, shape=(len(self), len(self)))
        matrix.has_canonical_format = True
        return matrix

    @cached_property
    def _whole(self) -> tuple[Array, Array, Array]:
        indptr = self.indptr.astype(index_type(self.n_cells))
        indices, data = np.empty(self.n_cells, indptr.dtype), np.empty(self.n_cells, self.dtype)

        def move(place: int) -> None:
            block = self.blocks[place].get()
            cells = slice(indptr[block.start], indptr[block.rows.stop])
            indices[cells], data[cells] = block.indices, block.data
            # From here on the block is a view, so the cells are never held twice.
            shared = indices[cells].astype(np.int32, copy=False)
            self.blocks[place] = InMemory(block._replace(indices=shared, data=data[cells]))

        with Threads() as pool:  # the allocator gives memory back only from its newest end
            pool.run(move, reversed(range(len(self.blocks))))
        for array in (data, indices, indptr):
            array.flags.writeable = False
        return data, indices, indptr

    @cached_property
    def _block_starts(self) -> Array:
        return np.array([block.field("start") for block in self.blocks])

    def _rows(self, rows: Sequence[int]) -> Iterator[tuple[Array, Array]]:
        """The columns and cells of some rows, touching no others."""
        for row in rows:
            block = self.blocks[np.searchsorted(self._block_starts, row, "right") - 1].get()
            yield block.part(slice(row, row + 1))[2:]

    def transposed_blocks(self, executor: Executor) -> list[Held[RowBlock]]:
        """The blocks of the transpose; ``blocks`` itself if the matrix is symmetric."""
        if self.window.side == "both" and not self.rules.cap_markers:
            return self.blocks
        if self.mirror is None:
            self.mirror = transposed(self.blocks, len(self), self.window, executor)
        return self.mirror

    def to_frame(self, words: Sequence[str] | None = None) -> "DataFrame":
        """A dense, labelled table of all words, or of those given."""
        import pandas as pd

        rows = list(range(len(self)) if words is None else map(self.row, words))
        way_out = "Name the words to show, or use the sparse .matrix."
        check_dense("A table of these counts", (len(rows), len(rows)), way_out)
        labels = [self.words[row] for row in rows]
        table = np.empty((len(rows), len(rows)), self.dtype)
        for line, (indices, data) in zip(table, self._rows(rows), strict=True):
            line[:] = np.bincount(indices, data, len(self))[rows]
        return pd.DataFrame(table, index=labels, columns=labels, copy=False)

    def settings(self) -> dict[str, Any]:
        """The options of `wordkin.count` that made these counts."""
        window = asdict(self.window)
        return {"window": window.pop("size")} | window | asdict(self.rules)

    def summary(self) -> dict[str, Any]:
        """The corpus, the size of the matrix and the settings that are in force."""
        always = ("window", "weighting", "side", "min_count")
        settings = {
            name: f"{len(value):,} words" if isinstance(value, tuple) else value
            for name, value in self.settings().items()
            if name in always or value != getattr(Rules, name)
        }
        return self.facts | {"vocabulary": len(self), "cells": self.n_cells, "settings": settings}

    def save(self, path: PathLike) -> None:
        """Write one file that `wordkin.load` opens. It holds words and numbers, no running text."""
        record = {
            "window": asdict(self.window),
            "rules": asdict(self.rules),
            "tokenizer": self.tokenizer.settings(),
            "facts": self.facts,
        }
        shape = (self.n_cells,)
        arrays: dict[str, Array | Pieces] = {
            **string_arrays("words", self.words),
            "frequencies": self.frequencies,
            "indptr": self.indptr,
            "indices": Pieces(np.dtype(np.int32), shape, (b.get().indices for b in self.blocks)),
            "data": Pieces(self.dtype, shape, (b.get().data for b in self.blocks)),
        }
        write_archive(check_output(path, self.inputs), "counts", record, arrays)

    def export(self, path: PathLike, format: str | None = None) -> None:
        """Write the counts as "matrix-market", "csv" or "tsv", or as the name says."""
        from wordkin.counts.export import export_counts

        export_counts(self, check_output(path, self.inputs), format)

    @staticmethod
    def from_archive(archive: Archive) -> "Counts":
        with archive.interpreting():
            arrays, record = archive.arrays, archive.record
            whole = RowBlock(0, arrays["indptr"], arrays["indices"], arrays["data"])
            counts = Counts(
                archive.strings("words"),
                arrays["frequencies"],
                Tokenizer(**record["tokenizer"]),
                Window(**record["window"]),
                Rules(**record["rules"]),
                [Mapped(block, archive.pages) for block in whole.split()],
                whole.indptr,
                record["facts"],
            )
            counts._check(whole)
        return counts

    def _check(self, whole: RowBlock) -> None:
        """Kernels trust what they are given, so cells from a file are checked first."""
        size, cells = len(self.words), (self.n_cells,)
        if len(self.index) != size or self.frequencies.min(initial=0) < 0:
            raise ValueError("a word is repeated or has a negative frequency.")
        layout = [(array.shape, array.dtype) for array in (self.frequencies, *whole[1:])]
        rows = [((size,), np.int64), ((size + 1,), np.int64)]
        if layout != [*rows, (cells, np.int32), (cells, self.dtype)]:
            raise ValueError("its words, rows and cells do not match.")
        ordered = whole.indptr[0] == 0 and np.diff(whole.indptr).min() >= 0
        if not (ordered and all(block.get().is_sound(size) for block in self.blocks)):
            raise ValueError("its cells are out of order or out of range.")
