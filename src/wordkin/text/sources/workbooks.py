"""Excel workbooks."""

import datetime
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from typing import IO, Any

import openpyxl
from openpyxl.utils.escape import unescape

from wordkin.runtime.errors import WordkinError, warn
from wordkin.text.sources.cells import Rows, grid_rows, grid_table
from wordkin.text.sources.columns import SAMPLE_ROWS, find_heading
from wordkin.text.sources.cutting import groups
from wordkin.text.sources.options import SourceOptions
from wordkin.text.sources.streams import damaged


def read_workbook(stream: IO[bytes], path: str, options: SourceOptions) -> Iterator[Rows]:
    """The rows of every visible sheet that has the text column."""
    try:
        book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        with closing(book):
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            yield from _read_sheets(sheets, path, options)
    except WordkinError:
        raise
    except Exception as error:  # openpyxl lets out whatever its zip and XML readers raise
        raise damaged(path, error) from error


def _read_sheets(sheets: list[Any], path: str, options: SourceOptions) -> Iterator[Rows]:
    found, refused = [], {}
    for sheet in sheets:
        rows = _rows(sheet)
        top = list(islice(rows, SAMPLE_ROWS))
        if not any(map(any, top)):
            continue
        width = max(map(len, top))
        top = [row + [""] * (width - len(row)) for row in top]
        try:
            heading = find_heading(top, options, f"{path} (sheet {sheet.title})")
            found.append((sheet.title, heading, chain(top[heading.rows :], rows)))
        except WordkinError as error:
            refused[sheet.title] = error
    if refused and not found:
        raise next(iter(refused.values()))
    if len(columns := {heading.column.casefold(): title for title, heading, _ in found}) > 1:
        choices = ", ".join(f"{column!r} in {title}" for column, title in columns.items())
        raise WordkinError(f"Say which column of {path} holds the text (--column): {choices}.")
    if refused:
        warn(f"Skipped the sheets of {path} that lack the text column: {', '.join(refused)}.")
    for title, (names, column, _), body in found:
        extra = {"sheet": title} if len(found) > 1 and "sheet" not in names else {}
        filled = ([*extra.values(), *row[: len(names)]] for row in body if any(row))
        for some in groups(filled, options.batch_bytes, lambda row: sum(map(len, row)) + 100):
            yield grid_rows(grid_table([*extra, *names], some), column)


def _rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs state too few rows, and the rest would be lost
    return (list(map(_written, row)) for row in sheet.iter_rows())


def _written(cell: Any) -> str:
    value = cell.value
    if value is None or cell.data_type == "e":  # #N/A is no word
        return ""
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return unescape(value) if isinstance(value, str) else str(value)
