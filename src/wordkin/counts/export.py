"""Counts for other tools: Matrix Market, or a table of word pairs."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.csv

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
        labels = pa.array(range(1, len(counts) + 1))
    else:
        head = delimiter.join(["word", "context", "count\n"])
        labels = pa.array(
            [utf8(spreadsheet_text(word)) for word in counts.words], pa.large_string()
        )
    options = pyarrow.csv.WriteOptions(include_header=False, delimiter=delimiter)

    def render(block: RowBlock) -> Any:
        lines = pa.BufferOutputStream()
        columns = [labels.take(block.row_of_each_cell()), labels.take(block.indices), block.data]
        pyarrow.csv.write_csv(pa.table(columns, ["word", "context", "count"]), lines, options)
        return lines.getvalue()

    write_packed(path, head.encode(), render, counts.blocks, threads)


def _matrix_market_head(counts: "Counts") -> Iterator[str]:
    field = "integer" if counts.dtype.kind == "i" else "real"
    yield f"%%MatrixMarket matrix coordinate {field} general\n"
    yield "% The words of the rows and of the columns, in order, as JSON strings:\n"
    yield from (f"% {json.dumps(word)}\n" for word in counts.words)
    yield f"{len(counts)} {len(counts)} {counts.n_cells}\n"
