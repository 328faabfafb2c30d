"""Tables as parts: a file in any of the formats, or a table in memory."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any

import pyarrow as pa

from wordkin.runtime.arrays import slices
from wordkin.runtime.errors import WordkinError
from wordkin.text.batch import Batch
from wordkin.text.sources.cells import Rows, not_text, row_batches, rows_of, sample_of, text_cells
from wordkin.text.sources.columns import SAMPLE_ROWS, distinct_names, text_column
from wordkin.text.sources.delimited import read_delimited
from wordkin.text.sources.options import SourceOptions
from wordkin.text.sources.records import read_json, read_records
from wordkin.text.sources.streams import Buffer, File, damaged, decompressed


@dataclass(frozen=True)
class TableFile:
    """A file in which each row is a document."""

    file: File
    options: SourceOptions

    @property
    def size(self) -> int | None:
        return None if self.file.format in ("parquet", "xlsx") else self.file.size

    def batches(self) -> Iterator[Batch]:
        for rows in self._rows():
            yield from row_batches(rows, self.options, self.file.name)

    def _rows(self) -> Iterator[Rows]:
        path, format, options = self.file.path, self.file.format, self.options
        with (
            _seekable(self.file)
            if format in ("parquet", "xlsx")
            else decompressed(self.file) as stream
        ):
            if format == "parquet":
                yield from _read_parquet(stream, path, options)
            elif format == "xlsx":
                from wordkin.text.sources.workbooks import read_workbook

                yield from read_workbook(stream, path, options)
            elif format == "jsonl":
                yield from read_json(Buffer(stream, path, options), options)
            else:
                yield from read_delimited(Buffer(stream, path, options), options, format == "tsv")


@dataclass(frozen=True)
class InMemoryTable:
    """A pandas or Polars frame, an Arrow table, or an iterator of records."""

    table: Any
    options: SourceOptions
    size = None

    def batches(self) -> Iterator[Batch]:
        if isinstance(self.table, Iterator):
            read = read_records(self.table, self.options, "the records")
        elif hasattr(self.table, "iloc"):
            read = _read_pandas(self.table, self.options)
        else:
            read = _read_arrow(self.table, self.options)
        for rows in read:
            yield from row_batches(rows, self.options, None)


@contextmanager
def _seekable(file: File) -> Iterator[IO[bytes]]:
    with decompressed(file) as stream:
        if file.size is not None:
            yield stream
        else:
            with tempfile.TemporaryFile() as copy:
                shutil.copyfileobj(stream, copy)
                yield copy


def _read_parquet(stream: IO[bytes], path: str, options: SourceOptions) -> Iterator[Rows]:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        if (top := next(file.iter_batches(100, use_threads=False), None)) is None:
            return
        sample = pa.Table.from_batches([top])
        column = text_column(sample_of(sample), options.column, path)
        wanted = None if options.keep_metadata else [column]
        # The first rows may be short, and a row group may be small only by its dictionary.
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        sizes = [(sample.nbytes, len(sample)), *((g.total_byte_size, g.num_rows) for g in groups)]
        step = min(_rows_in_a_batch(size, rows, options) for size, rows in sizes if rows)
        for rows in file.iter_batches(step, columns=wanted, use_threads=False):
            yield rows_of(pa.Table.from_batches([rows]).replace_schema_metadata(), column)
    except pa.ArrowException as error:
        raise damaged(path, error) from error


def _read_arrow(frame: Any, options: SourceOptions) -> Iterator[Rows]:
    if not hasattr(frame, "__arrow_c_stream__"):
        raise WordkinError(
            f"Cannot read a {type(frame).__name__}. Give a pandas or Polars data frame (collect() "
            "a lazy one), or the column of text by itself."
        )
    table = pa.table(frame).replace_schema_metadata()
    column = text_column(sample_of(table), options.column, "the data frame")
    size = table[column].get_total_buffer_size()
    for some in slices(len(table), _rows_in_a_batch(size, len(table), options)):
        yield rows_of(table[some], column)


def _read_pandas(frame: Any, options: SourceOptions) -> Iterator[Rows]:
    # Arrow refuses columns of mixed objects, so the other columns stay in pandas.
    frame = frame.set_axis(distinct_names(list(map(str, frame.columns))), axis=1)
    sample = frame.head(SAMPLE_ROWS).to_dict("list")
    column = text_column(sample, options.column, "the data frame")
    cells, others = frame[column], frame.drop(columns=column)
    if cells.dtype.kind != "O" and cells.notna().any():
        raise not_text(column, str(cells.dtype))
    step = _rows_in_a_batch(len("".join(map(str, sample[column]))), len(sample[column]), options)
    for some in slices(len(frame), step):
        yield Rows(column, text_cells(cells.iloc[some].tolist(), column), others.iloc[some].copy())


def _rows_in_a_batch(size: int, rows: int, options: SourceOptions) -> int:
    return max(1, options.batch_bytes * rows // (size + 16 * rows + 1))
