"""Word-similarity and analogy sets, in the layouts in which they are published."""

import csv
import math
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from wordkin.runtime.errors import WordkinError
from wordkin.text.sources.streams import File, decompressed

SetSource = str | os.PathLike[str] | Iterable[Any]

_LAYOUTS = (
    "A similarity set has two words and a rating in each row; an analogy set has four words "
    "and perhaps a category."
)
_TAGGED = re.compile(r".+-[nvj]")  # as in MEN's lemma form
_ANALOGY_HEADER = re.compile(r"(?i)a,b,c,d$|(word[ _]?[1-4a-d],){3}")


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
    """The sets in files, folders, lists of those, data frames, and lists of rows."""
    for number, source in enumerate(sources, 1):
        if isinstance(source, str | os.PathLike):
            path = Path(source).expanduser()
            for file in sorted(path.glob("[!.]*.*")) if path.is_dir() else [path]:
                yield _interpreted(file.name.partition(".")[0], str(file), _rows_of_file(file))
            continue
        if not isinstance(source, Iterable):
            raise WordkinError(f"A set is a file, a folder or a list of rows; got {source!r:.60}.")
        frame: Any = source
        items = list(frame.to_numpy() if hasattr(frame, "columns") else source)
        if items and all(isinstance(item, str | os.PathLike) for item in items):
            yield from read_sets(items)
        else:
            cells = (list(map(str, item)) if isinstance(item, Iterable) else [] for item in items)
            rows = [_Row(f"row {n}", row) for n, row in enumerate(cells, 1)]
            yield _interpreted(f"set {number}", f"Set {number}", rows)


def _rows_of_file(path: Path) -> list[_Row]:
    with decompressed(File(str(path), "text")) as stream:
        data = stream.read()
    try:
        lines = re.split(r"\r\n?|\n", data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise WordkinError(
            f"{path} is not UTF-8 text (byte {error.start:,}). Save it as UTF-8."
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
            try:
                cells = next(
                    csv.reader(
                        [line.strip(" ").rstrip(delimiter)],
                        delimiter=delimiter,
                        skipinitialspace=True,
                    )
                )
            except csv.Error as error:
                raise WordkinError(f"{path}, line {number}: {error}. {_LAYOUTS}") from error
            rows.append(_Row(f"line {number}", [cell.strip() for cell in cells], section))
    return rows


def _interpreted(name: str, origin: str, rows: list[_Row]) -> Pairs | Questions:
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
    begun = False  # Titles are narrower than the table, and only one header follows them.
    for row in rows:
        is_header = not (begun or row.section) and _ANALOGY_HEADER.match(",".join(row.cells[:4]))
        if fits(row.cells) and not is_header:
            kept.append(row)
        elif "".join(row.cells).startswith("#"):
            continue
        elif begun or row.section:
            raise WordkinError(f"{origin}, {row.place}: cannot use {row.cells!r:.80}. {_LAYOUTS}")
        begun = begun or len(row.cells) > (column or 3)
    if not kept or len(rows) > 2 * len(kept) + 3:
        raise WordkinError(f"{origin} is not an evaluation set. {_LAYOUTS}")
    if not column:
        categories = ["".join(row.cells[4:]) or row.section for row in kept]
        return Questions(name, [row.cells[:4] for row in kept], categories)
    numbered = column > 2 and all(row.cells[0].isdigit() for row in kept)
    words: list[Sequence[str]] = [row.cells[numbered : numbered + 2] for row in kept]
    if all(_TAGGED.fullmatch(word) for pair in words for word in pair):
        words = [[word[:-2] for word in pair] for pair in words]
    return Pairs(name, words, [_rating(row.cells[column]) or 0.0 for row in kept])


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
