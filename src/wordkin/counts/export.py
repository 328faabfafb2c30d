"""Counts for other tools: Matrix Market, or a table of word pairs."""

import json
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from wordkin.counts.rows import RowBlock
from wordkin.runtime.display import spreadsheet_text
from wordkin.runtime.outputs import PathLike
from wordkin.text.packing import chosen_format, utf8, write_packed

if TYPE_CHECKING:
    from wordkin.counts.counts import Counts

FORMAT_OF_SUFFIX = {".mtx": "matrix-market", ".csv": "csv", ".tsv": "tsv"}
FORMATS = tuple(FORMAT_OF_SUFFIX.values())

_DELIMITERS = {"matrix-market": " ", "csv": ",", "tsv": "\t"}


def export_counts(
    counts: "Counts", path: PathLike, format: str | None = None, *, threads: int | None = None
) -> None:
    """Write every cell that is not zero, a block at a time.

    ``format`` is "matrix-market", "csv" or "tsv", by default as the name says; a name that ends
    in .gz, .bz2, .xz or .zst is compressed. Matrix Market lists the words in its comments. A table
    has the columns word, context and count, and an apostrophe before each word that a
    spreadsheet would run as a formula.
    """
    format = chosen_format(path, format, FORMATS, FORMAT_OF_SUFFIX)
    delimiter = _DELIMITERS[format]
    if format == "matrix-market":
        head = "".join(_matrix_market_head(counts))
        names: Iterable[object] = range(1, len(counts) + 1)
    else:
        head = delimiter.join(["word", "context", "count\n"])
        names = ('"{}"'.format(spreadsheet_text(word).replace('"', '""')) for word in counts.words)
    labels = pa.array([utf8(f"{name}{delimiter}") for name in names], pa.large_binary())

    def render(block: RowBlock) -> Any:
        # A line is three ready strings, so one gather makes all the text.
        numbers = pa.array(block.data).dictionary_encode()
        ends = [f"{number}\n" for number in numbers.dictionary.to_pylist()]
        strings = pa.concat_arrays([labels, pa.array(ends, labels.type)])
        pieces = block.row_of_each_cell(), block.indices, numbers.indices.to_numpy() + len(labels)
        return strings.take(np.column_stack(pieces).ravel()).buffers()[2]

    write_packed(path, head.encode(), render, counts.blocks, threads)


def _matrix_market_head(counts: "Counts") -> Iterator[str]:
    field = "integer" if counts.dtype.kind == "i" else "real"
    yield f"%%MatrixMarket matrix coordinate {field} general\n"
    yield "% The words of the rows and of the columns, in order, as JSON strings:\n"
    yield from (f"% {json.dumps(word)}\n" for word in counts.words)
    yield f"{len(counts)} {len(counts)} {counts.n_cells}\n"
