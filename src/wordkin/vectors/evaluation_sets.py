"""Word-similarity and analogy sets, in the layouts in which they are published."""

import csv
import math
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from wordkin.runtime.errors import WordkinError
from wordkin.text.sources.files import COMPRESSED_SUFFIXES, find_files
from wordkin.text.sources.options import SourceOptions
from wordkin.text.sources.streams import File, decompressed

SetSource = str | os.PathLike[str] | Iterable[Any]

_LAYOUTS = (
    "A similarity set has two words and a rating in each row; an analogy set has four words "
    "and perhaps a category."
)
_TAGGED = re.compile(r".+-[nvj]")  # as in MEN's lemma form
_NOTES = re.compile(r"(?i)readme|licen[cs]e")
_BAD_RATING = re.compile(r"(?i)n/?a|nan|null|none|-?inf|#.*|\W*|.*\d[.,]\d.*")

# What headers call the columns.
_WORD = r"(?:word|w|term|lemma|concept|item)[ _.-]?"
_WORD_NAMES = (
    rf"a|{_WORD}(?:1|a|one)",
    rf"b|{_WORD}(?:2|b|two)",
    rf"c|{_WORD}(?:3|c|three)",
    rf"d|{_WORD}(?:4|d|four)|target|answer|expected",
)
_RATING_NAME = r".*(?:score|sim|relatedness|rating|mean|average|avg|gold).*"
_CATEGORY_NAME = r"category|section|relation|type|kind|group"


class Pairs(NamedTuple):
    name: str
    words: list[Sequence[str]]
    ratings: list[float]


class Questions(NamedTuple):
    """In each, the first word is to the second as the third is to the fourth."""

    name: str
    words: list[Sequence[str]]
    categories: list[str]


class _Row(NamedTuple):
    place: str
    cells: list[str]
    section: str = ""


def read_sets(sources: Iterable[SetSource]) -> Iterator[Pairs | Questions]:
    """The sets in files, folders, globs, lists of those, data frames, and lists of rows."""
    for number, source in enumerate(sources, 1):
        if isinstance(source, str | os.PathLike):
            files = find_files([source], SourceOptions()).files
            for file in files:
                if len(files) == 1 or not _NOTES.match(Path(file.name).name):
                    yield _interpreted(_name(file), file.path, _rows_of_file(file))
            continue
        if not isinstance(source, Iterable):
            raise WordkinError(f"A set is a file, a folder or a list of rows; got {source!r:.60}.")
        items: Any = source if hasattr(source, "columns") else list(source)
        if isinstance(items, list) and items:
            if all(isinstance(item, str | os.PathLike) for item in items):
                yield from read_sets(items)
                continue
            items = pd.DataFrame(items) if isinstance(items[0], Mapping) else items
        yield _interpreted(f"set {number}", f"Set {number}", _rows_of_table(items))


def _name(file: File) -> str:
    path = Path(file.name)
    unpacked = path.with_suffix("") if path.suffix in COMPRESSED_SUFFIXES else path
    return unpacked.with_suffix("").as_posix()


def _rows_of_table(table: Any) -> list[_Row]:
    header = list(map(str, getattr(table, "columns", [])))
    items = table.to_numpy() if header else table
    cells = (list(map(str, item)) if isinstance(item, Iterable) else [] for item in items)
    rows = [_Row(f"row {n}", row) for n, row in enumerate(cells, 1)]
    return [_Row("header", header), *rows] if _word_columns(header) else rows


def _rows_of_file(file: File) -> list[_Row]:
    with decompressed(file) as stream:
        data = stream.read()
    try:
        lines = re.split(r"\r\n?|\n", data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise WordkinError(
            f"{file.path} is not UTF-8 text (byte {error.start:,}). Save it as text or CSV in "
            "UTF-8, or give a data frame."
        ) from error
    # Most sets are separated by spaces or tabs and quote nothing, which defeats csv.Sniffer.
    sample = [line for line in lines if line.strip() and line[0] not in "#:"][:200]
    usual = (d for d in "\t;|," if 2 * sum(line.count(d) > 1 for line in sample) >= len(sample))
    delimiter = next(usual, " ")
    rows, section = [], ""
    for number, line in enumerate(lines, 1):
        if line.startswith(": "):
            section = line[2:].strip()
        elif line.strip(delimiter + " \t") and not line.startswith("# "):
            trimmed = [line.strip(" ").rstrip(delimiter)]
            try:
                cells = next(csv.reader(trimmed, delimiter=delimiter, skipinitialspace=True))
            except csv.Error as error:
                raise WordkinError(f"{file.path}, line {number}: {error}. {_LAYOUTS}") from error
            rows.append(_Row(f"line {number}", [cell.strip() for cell in cells], section))
    return rows


def _interpreted(name: str, origin: str, rows: list[_Row]) -> Pairs | Questions:
    body = _below_header(rows)
    named, rows = body is not None, rows if body is None else body
    columns = Counter(_rating_column(row) for row in rows[:200] if len(row.cells) > 2)
    if not columns:
        raise WordkinError(f"{origin} is not an evaluation set. {_LAYOUTS}")
    # A tie is a header above one pair.
    column = max(columns, key=lambda column: (columns[column], column))

    def fits(cells: list[str]) -> bool:
        if column:
            return len(cells) > column and all(cells[:2]) and _rating(cells[column]) is not None
        return len(cells) in (4, 5) and all(cells[:4])

    kept: list[_Row] = []
    begun = named  # Titles are narrower than the table, and only one header follows them.
    for row in rows:
        is_wide = len(row.cells) > (column or 3)
        if fits(row.cells):
            kept.append(row)
        elif "".join(row.cells).startswith("#"):
            continue
        elif begun or row.section or (is_wide and _BAD_RATING.fullmatch(row.cells[column])):
            raise WordkinError(f"{origin}, {row.place}: cannot use {row.cells!r:.80}. {_LAYOUTS}")
        begun = begun or is_wide
    if not kept or len(rows) > 2 * len(kept) + 3:
        raise WordkinError(f"{origin} is not an evaluation set. {_LAYOUTS}")
    table, size = [row.cells for row in kept], 2 if column else 4
    first = 0 if named else _leading_labels(table, size, column or min(map(len, table)))
    words: list[Sequence[str]] = [cells[first : first + size] for cells in table]
    if not column:
        labels = ["".join(cells[:first] or cells[4:]) for cells in table]
        categories = [
            row.section if not label or (first and label.isdigit()) else label
            for row, label in zip(kept, labels, strict=True)
        ]
        return Questions(name, words, categories)
    if all(_TAGGED.fullmatch(word) for pair in words for word in pair):
        words = [[word[:-2] for word in pair] for pair in words]
    return Pairs(name, words, [_rating(cells[column]) or 0.0 for cells in table])


def _below_header(rows: list[_Row]) -> list[_Row] | None:
    """The rows below a header that names the words, as words and then a rating or category."""
    headers = (n for n, row in enumerate(rows[:30]) if not row.section and _word_columns(row.cells))
    if (top := next(headers, None)) is None:
        return None
    if not (body := rows[top + 1 :]):
        return []
    header = rows[top].cells
    words = _word_columns(header)
    if len(words) == 4:
        others = _named(header, _CATEGORY_NAME) or ([4] if max(words) == 3 else [])
    else:
        numbers = [n for n, cell in enumerate(body[-1].cells) if _rating(cell) is not None]
        numbers = sorted(set(numbers) - set(words), key=lambda n: (n < max(words), n))
        others = [n for n in _named(header, _RATING_NAME) if n in numbers or not numbers] + numbers
    return [
        row._replace(cells=["".join(row.cells[n : n + 1]) for n in words + others[:1]])
        for row in body
        if not "".join(row.cells).startswith("#") or len(row.cells) >= len(header)
    ]


def _word_columns(header: list[str]) -> list[int]:
    """Where a header has the two words of a pair, or the four of a question."""
    a, b, c, d = (_named(header, name)[:1] for name in _WORD_NAMES)
    if not (a and b) or any(_rating(cell) is not None for cell in header[: b[0] + 2]):
        return []
    return a + b + c + (d or [c[0] + 1]) if c else a + b


def _named(header: list[str], name: str) -> list[int]:
    return [n for n, cell in enumerate(header) if re.fullmatch(name, cell.lstrip("#").lower())]


def _leading_labels(table: list[list[str]], size: int, width: int) -> int:
    """How many of ``width`` columns stand before the ``size`` words: row numbers and categories."""
    columns = [{cells[n] for cells in table} for n in range(width)]
    for first in range(width - size):
        fewest = min(map(len, columns[first + 1 : first + 1 + size]))
        if not all(map(str.isdigit, columns[first])) and 3 * len(columns[first]) > fewest:
            return first
    return width - size


def _rating_column(row: _Row) -> int:
    """The first column after two words that holds a number, or 0."""
    if row.section:
        return 0
    return next((n for n, cell in enumerate(row.cells) if n > 1 and _rating(cell) is not None), 0)


def _rating(cell: str) -> float | None:
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None
