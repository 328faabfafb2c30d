"""From Arrow tables to batches of documents."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from wordkin.runtime.arrays import Array
from wordkin.runtime.errors import WordkinError
from wordkin.text.batch import Batch, Notes
from wordkin.text.metadata import UNTYPED
from wordkin.text.sources.columns import SAMPLE_ROWS
from wordkin.text.sources.cutting import divided
from wordkin.text.sources.documents import is_missing
from wordkin.text.sources.options import SourceOptions


class Rows(NamedTuple):
    """Some rows of a table: the text column's name and cells, and the other columns."""

    column: str
    cells: pa.ChunkedArray
    others: Any


def rows_of(table: pa.Table, column: str) -> Rows:
    return Rows(column, table[column], table.drop_columns([column]))


def grid_rows(table: pa.Table, column: str) -> Rows:
    """`rows_of` a spreadsheet's strings: empty rows and repeated headers go; types wait."""
    if table.num_columns > 1:
        unwanted = _blank(table[column])
        if unwanted.any():
            unwanted = np.logical_and.reduce([_blank(cells) for cells in table.columns])
        unwanted[_repeated_headers(table, column)] = True
        table = table.filter(~unwanted) if unwanted.any() else table
    return rows_of(table.replace_schema_metadata(UNTYPED), column)


def grid_table(names: Sequence[str], rows: Sequence[Sequence[str]]) -> pa.Table:
    """Rows of strings, none longer than ``names``, as a table."""
    columns = zip(*([*row, *[""] * (len(names) - len(row))] for row in rows), strict=True)
    return pa.table([strings(cells) for cells in columns], names=list(names))


def record_rows(records: Sequence[Mapping[Any, Any]], column: str, keep_metadata: bool) -> Rows:
    """Mappings as rows. A field whose values fit no one type becomes text."""
    others = {}
    for name in dict.fromkeys(key for record in records for key in record) if keep_metadata else ():
        if name != column:
            values = [record.get(name) for record in records]
            try:
                flat = [_written(v) if isinstance(v, dict | list) else v for v in values]
                others[str(name)] = pa.array(flat, from_pandas=True)
            except (pa.ArrowException, OverflowError, UnicodeError):
                others[str(name)] = pa.array(list(map(_written, values)))
    cells = text_cells([record.get(column) for record in records], column)
    return Rows(str(column), cells, pa.table(others))


def text_cells(values: Sequence[Any], column: str) -> pa.ChunkedArray:
    """Python values of the text column, among which may be missing ones and numbers."""
    if others := [v for v in values if not isinstance(v, str) and isinstance(v, Iterable)]:
        raise not_text(column, type(others[0]).__name__)
    return strings([v if isinstance(v, str) else "" if is_missing(v) else str(v) for v in values])


def strings(texts: Sequence[str]) -> pa.ChunkedArray:
    batch = Batch.of(texts)
    buffers = pa.py_buffer(batch.offsets), pa.py_buffer(batch.data)
    return pa.chunked_array([pa.LargeStringArray.from_buffers(len(texts), *buffers)])


def sample_of(table: pa.Table) -> dict[str, list[Any]]:
    """The first values of each column that holds strings, bytes, lists or records."""
    top = table.slice(0, SAMPLE_ROWS)
    return {
        name: cells[: None if _holds_text(cells.type) else 20].to_pylist()
        if not pa.types.is_primitive(cells.type) or cells.type == pa.null()
        else []
        for name, cells in zip(top.column_names, top.columns, strict=True)
    }


def row_batches(rows: Rows, options: SourceOptions, file: str | None) -> Iterator[Batch]:
    """A document for each row. The bytes of the cells are used where they lie."""
    if not len(rows.cells):
        return
    if not _holds_text(rows.cells.type):
        raise not_text(rows.column, str(rows.cells.type))
    data, offsets = _bytes(rows.cells)
    notes = Notes(
        units=("row",),
        files=[] if file is None else [(file, len(rows.cells))],
        column=rows.column,
        empty_cells=int(_is_blank(data, offsets).sum()),
        rows=rows.others if options.keep_metadata and rows.others.shape[1] else None,
    )
    yield from divided(Batch(data, offsets, notes=notes), options)


def _bytes(cells: pa.ChunkedArray) -> tuple[Array, Array]:
    if cells.type not in (pa.string(), pa.large_string()):
        cells = cells.cast(pa.large_string())
    array = cells.chunk(0) if cells.num_chunks == 1 else pa.concat_arrays(cells.chunks)
    _, places, text = array.buffers()
    width = np.int32 if array.type == pa.string() else np.int64
    offsets = np.frombuffer(places, width, array.offset + len(array) + 1)[array.offset :]
    if array.null_count:  # a null may lie over any bytes
        valid = np.unpackbits(np.frombuffer(array.buffers()[0], np.uint8), bitorder="little")
        if np.diff(offsets)[valid[array.offset :][: len(array)] == 0].any():
            return _bytes(strings([cell or "" for cell in array.to_pylist()]))
    data = np.frombuffer(text or b"", np.uint8)[offsets[0] : offsets[-1]]
    return data, offsets.astype(np.int64) - offsets[0]


def _repeated_headers(table: pa.Table, column: str) -> list[int]:
    """The rows that spell the header again, as they do where files were joined."""
    if column.isdigit() or not len(table):
        return []
    (data, offsets), name = _bytes(table[column]), column.encode()
    rows = np.flatnonzero(np.diff(offsets) == len(name))
    for place, byte in enumerate(name):
        rows = rows[data[offsets[rows] + place] == byte]
    return [
        row
        for row in rows.tolist()
        if all(
            name.isdigit() or cell.strip('\ufeff "') == name
            for name, cell in table.slice(row, 1).to_pylist()[0].items()
        )
    ]


def _blank(cells: pa.ChunkedArray) -> Array:
    return _is_blank(*_bytes(cells)) if len(cells) else np.zeros(0, bool)


def _is_blank(data: Array, offsets: Array) -> Array:
    blank = np.diff(offsets) == 0
    starts = offsets[:-1][~blank]
    if (data[starts] <= ord(" ")).any():
        blank[~blank] = np.maximum.reduceat(data, starts) <= ord(" ")
    return blank


def _holds_text(kind: pa.DataType) -> bool:
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return kind in (pa.string(), pa.large_string(), pa.string_view(), pa.null())


def _written(value: Any) -> str | None:
    if is_missing(value):
        return None
    nested = isinstance(value, dict | list)
    text = json.dumps(value, ensure_ascii=False, default=str) if nested else str(value)
    return text.encode("utf-8", "replace").decode()


def not_text(column: str, kind: str) -> WordkinError:
    """The error for a text column that holds something else."""
    return WordkinError(
        f"The column {column!r} holds {kind}, not text. Choose another with column= (--column). "
        "If it holds lists of tokens, give the column by itself as the source; if it holds "
        "records, flatten them with pandas.json_normalize."
    )
