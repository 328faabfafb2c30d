"""JSON Lines, and other sequences of records.

Arrow reads a stretch of lines if their fields keep to the types of the first records. Any other
stretch goes to Python's reader, which takes all that JSON allows and names the line of a fault.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import pyarrow as pa
import pyarrow.json

from wordkin.runtime.errors import WordkinError
from wordkin.text.batch import Origin, decoded
from wordkin.text.sources.cells import Rows, record_rows, rows_of
from wordkin.text.sources.columns import SAMPLE_ROWS, text_column
from wordkin.text.sources.cutting import groups
from wordkin.text.sources.marks import count_lines
from wordkin.text.sources.options import SourceOptions
from wordkin.text.sources.streams import HEAD_BYTES, Buffer

_SAMPLE_BYTES = 1 << 20
_ARROW_TYPES = {str: pa.string(), bool: pa.bool_(), int: pa.int64(), float: pa.float64()}


def read_records(records: Iterable[Any], options: SourceOptions, table: str) -> Iterator[Rows]:
    """Mappings as rows."""
    checked = (_record(record, f"An item of {table}") for record in records)
    if sample := list(islice(checked, SAMPLE_ROWS)):
        column = text_column(_fields(sample), options.column, table)
        for some in groups(
            chain(sample, checked), options.batch_bytes, lambda row: len(str(row.get(column))) + 100
        ):
            yield record_rows(some, column, options.keep_metadata)


def read_json(buffer: Buffer, options: SourceOptions) -> Iterator[Rows]:
    """The rows of a file that has a record on each line, one list of them, or a single one."""
    path = buffer.origin.path
    if re.match(rb"\s*(\[|\{\s*[\r\n])", buffer.fill(HEAD_BYTES)):
        text = "".join(decoded(lines, origin) for origin, lines in buffer.lines())
        whole = _loaded(text, buffer.origin, 1)
        yield from read_records(whole if isinstance(whole, list) else [whole], options, path)
        return
    size = _SAMPLE_BYTES
    while len(top := buffer.fill(size)) == size and len(top.strip().splitlines()) < 2:
        size *= 2
    top = top if len(top) < size else top[: buffer.last_line_end(size)]
    if not (sample := _fields(list(islice(_parsed(top, buffer.origin, 1), SAMPLE_ROWS)))):
        return
    column, line = text_column(sample, options.column, path), 1
    schema = _schema(sample if options.keep_metadata else {}, column)
    for origin, lines in buffer.lines():
        if schema is not None and (table := _quickly(lines, schema, options)) is not None:
            yield rows_of(table, column)
        else:
            yield record_rows(list(_parsed(lines, origin, line)), column, options.keep_metadata)
        line += count_lines(lines)


def _fields(records: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    names = dict.fromkeys(name for record in records for name in record)
    return {name: [record.get(name) for record in records] for name in names}


def _schema(sample: Mapping[str, list[Any]], column: str) -> pa.Schema | None:
    """The type of each field, if each has a plain one."""
    types = {}
    for name, values in sample.items():
        kinds = {type(value) for value in values if value is not None} or {str}
        kind = float if kinds == {int, float} else kinds.pop() if len(kinds) == 1 else object
        if kind not in _ARROW_TYPES:
            return None
        types[name] = _ARROW_TYPES[kind]
    return pa.schema(types | {column: pa.string()})


def _quickly(lines: bytes, schema: pa.Schema, options: SourceOptions) -> pa.Table | None:
    if lines.startswith(b"null") or b"\nnull" in lines:  # Arrow before 27 takes it for a record
        return None
    others = "error" if options.keep_metadata else "ignore"
    with suppress(pa.ArrowInvalid):
        table = pyarrow.json.read_json(
            pa.BufferReader(lines),
            pyarrow.json.ReadOptions(use_threads=False, block_size=min(len(lines) + 1, 2**31 - 1)),
            pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior=others),
        )
        table.validate(full=True)  # the reader does not check UTF-8
        return table
    return None


def _parsed(lines: bytes, origin: Origin, first: int) -> Iterator[Mapping[str, Any]]:
    decoded(lines, origin)
    for number, line in enumerate(lines.splitlines(), first):  # bytes: U+2028 ends no line
        if line.strip():
            yield _record(
                _loaded(line.decode(), origin, number), f"Line {number:,} of {origin.path}"
            )


def _loaded(text: str, origin: Origin, line: int) -> Any:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        line += getattr(error, "lineno", 1) - 1
        raise WordkinError(
            f"Line {line:,} of {origin.path} is not a whole JSON record "
            f"({getattr(error, 'msg', error)}). Is the file cut short? JSON Lines has one record "
            "on each line."
        ) from error


def _record(value: Any, place: str) -> Mapping[str, Any]:
    if isinstance(value, str):
        return {"text": value}
    if not isinstance(value, Mapping):
        raise WordkinError(f'{place} is {value!r:.40}, not a record such as {{"text": "..."}}.')
    return value
