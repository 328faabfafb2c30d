"""CSV and TSV.

Arrow is quick, but it lets an unclosed quote swallow the rows after it, and stops at a short row.
So it gets only stretches whose quotes pair up. From the first stretch that does not, or that
Arrow refuses, Python's strict reader takes over: it reads what can be read and names the line.
"""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from wordkin.runtime.errors import WordkinError
from wordkin.text.batch import decoded
from wordkin.text.sources.cells import Rows, grid_rows, grid_table
from wordkin.text.sources.columns import SAMPLE_ROWS, Heading, find_heading, header_row, names_text
from wordkin.text.sources.cutting import groups
from wordkin.text.sources.marks import count_lines, places_of
from wordkin.text.sources.options import SourceOptions
from wordkin.text.sources.streams import Buffer

_SAMPLE_BYTES = 256 << 10
_NO_DELIMITER = "\x1f"  # a table of one column, in which commas are text
_QUOTE = ord('"')


def read_delimited(buffer: Buffer, options: SourceOptions, tabs: bool) -> Iterator[Rows]:
    """The rows below the header."""
    csv.field_size_limit(2**31 - 1)
    if hint := re.match(rb"sep=.\s*[\r\n]", buffer.fill(8)):  # a line meant for Excel
        buffer.drop(hint.end())
    lines = _first_lines(buffer)
    if not any(map(str.strip, lines)):
        return
    delimiter = _delimiter(lines, "\t,;|" if tabs else ",;\t|", options)
    rows, ends = _sample(lines, delimiter)
    heading = find_heading(rows, options, buffer.origin.path)
    line = ends[heading.rows - 1] if heading.rows else 0
    spaced = line > 0 and f"{delimiter} " in lines[line - 1]
    dialect = {"delimiter": delimiter, "skipinitialspace": spaced}
    if line > heading.rows:  # a quote left open in the header would take rows into it
        deque(_strict_rows(lines[:line], dialect, buffer.origin.path, 0), maxlen=0)
    buffer.drop(len("".join(lines[:line]).encode()))
    line += bool(hint)
    while buffer.data or not buffer.final:
        cut, quoted = _paired_stretch(buffer, delimiter), True
        if cut is None and delimiter == "\t":  # much TSV gives quotes no meaning
            cut, quoted = _whole_lines(buffer), False
        if cut is None or (table := _parsed(buffer, cut, heading, delimiter, quoted)) is None:
            yield from _read_strictly(buffer, options, heading, dialect, line)
            return
        ended = count_lines(memoryview(buffer.data)[:cut])
        if quoted and delimiter == "\t" and len(table) < ended:
            # If every line is a whole row, then quotes that pair up across lines do so by chance.
            plain = _parsed(buffer, cut, heading, delimiter, quoted=False)
            table = plain if plain is not None and len(plain) > len(table) else table
        yield grid_rows(table, heading.column)
        line += ended
        buffer.drop(cut)
        buffer.grow()


def _first_lines(buffer: Buffer) -> list[str]:
    size = _SAMPLE_BYTES
    while True:
        sample = buffer.fill(size)
        lines = sample.splitlines(keepends=True)
        if len(sample) < size or len(lines) > 50 or (size > 50 * _SAMPLE_BYTES and len(lines) > 1):
            whole = b"".join(lines if len(sample) < size else lines[:-1])
            return io.StringIO(decoded(whole, buffer.origin), newline="").readlines()
        size *= 4


def _sample(lines: list[str], delimiter: str) -> tuple[list[list[str]], list[int]]:
    """The first rows, and the line on which each ends."""
    reader = csv.reader(lines, delimiter=delimiter)
    numbered = [(row, reader.line_num) for row in islice(reader, SAMPLE_ROWS)]
    return [row for row, _ in numbered], [end for _, end in numbered]


def _delimiter(lines: list[str], candidates: str, options: SourceOptions) -> str:
    """The candidate under which most rows are as wide as the header."""

    def fit(delimiter: str) -> float:
        rows = _sample(lines, delimiter)[0]
        first = header_row(rows, options.column) if options.header else 0
        widths = Counter(len(row) for row in rows[first:] if row)
        if not options.header:
            width, count = widths.most_common(1)[0]
            return count / widths.total() * (width > 1)
        header, share = rows[first], widths[len(rows[first])] / widths.total()
        if len(header) < 2:
            return 0
        if names_text(header, options.column):
            return 1 + share
        if not any(rows[:first]):
            return share
        # Commas in the text of one column can pass for a header, with the true one as a title.
        is_prose = first == 1 and header[1].startswith(" ")
        return 0 if is_prose or share < 0.7 else 0.9 * share

    best = max(candidates, key=fit)
    return best if fit(best) else _NO_DELIMITER


def _paired_stretch(buffer: Buffer, delimiter: str) -> int | None:
    """The length of some whole rows, or None if a quote stands inside a cell's text."""
    edges = np.zeros(256, bool)
    edges[list(f'"\r\n{delimiter}'.encode())] = True
    while True:
        data = np.frombuffer(buffer.data, np.uint8)
        quotes = places_of(data, _QUOTE, _QUOTE)
        opening, closing = quotes[::2], quotes[1::2]
        outside = np.concatenate([opening[opening > 0] - 1, closing[closing < len(data) - 1] + 1])
        if not edges[data[outside]].all():
            return None
        if buffer.final:
            return None if len(quotes) % 2 else len(data)
        cut = buffer.last_line_end(len(data))
        while (before := int(np.searchsorted(quotes, cut))) % 2:
            cut = buffer.last_line_end(int(quotes[before - 1]))
        if cut:
            return cut
        buffer.grow()


def _whole_lines(buffer: Buffer) -> int | None:
    return len(buffer.data) if buffer.final else buffer.last_line_end(len(buffer.data)) or None


def _parsed(
    buffer: Buffer, cut: int, heading: Heading, delimiter: str, quoted: bool
) -> pa.Table | None:
    with suppress(pa.ArrowInvalid):
        return pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(buffer.data).slice(0, cut)),
            pyarrow.csv.ReadOptions(
                column_names=heading.names, use_threads=False, block_size=min(cut + 1, 2**31 - 1)
            ),
            pyarrow.csv.ParseOptions(delimiter=delimiter, quote_char=quoted and '"'),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(heading.names, pa.string())),
        )
    return None


def _read_strictly(
    buffer: Buffer, options: SourceOptions, heading: Heading, dialect: dict[str, Any], line: int
) -> Iterator[Rows]:
    def lines() -> Iterator[str]:
        for origin, text in buffer.lines():
            yield from io.StringIO(decoded(text, origin), newline="")

    def rows() -> Iterator[list[str]]:
        for number, row in _strict_rows(lines(), dialect, path, line):
            if any(map(str.strip, row[width:])):
                raise WordkinError(
                    f"Line {number:,} of {path} has {len(row)} cells, but the header has {width}. "
                    "Put quotes around text that holds the separator."
                )
            if row:
                yield row[:width]

    path, width = buffer.origin.path, len(heading.names)
    for some in groups(rows(), options.batch_bytes, lambda row: sum(map(len, row)) + 50 * len(row)):
        yield grid_rows(grid_table(heading.names, some), heading.column)


def _strict_rows(
    lines: Iterable[str], dialect: dict[str, Any], path: str, above: int
) -> Iterator[tuple[int, list[str]]]:
    """Each row with the number of its first line, given how many lines stand above."""
    reader, start = csv.reader(lines, strict=True, **dialect), above + 1
    try:
        for row in reader:
            yield start, row
            start = above + reader.line_num + 1
    except csv.Error as error:
        raise WordkinError(
            f"A quote in the row at line {start:,} of {path} is not closed at the end of its "
            'cell. Close it, and write a quote inside a cell as "". Is the file cut short?'
        ) from error
