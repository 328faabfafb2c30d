"""Which row of a table is its header, and which column holds the text."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from wordkin.runtime.errors import WordkinError
from wordkin.text.metadata import find_column, folded, listed
from wordkin.text.sources.documents import is_missing
from wordkin.text.sources.options import SourceOptions

SAMPLE_ROWS = 1000

_MOST_TITLE_ROWS = 30
_LABEL_WORDS = 4
_USUAL_NAMES = ("text", "content", "body", "document", "review", "sentence", "comment", "message")


class Heading(NamedTuple):
    """The names of a table's columns, the text column, and how many rows stand above the data."""

    names: list[str]
    column: str
    rows: int


def find_heading(rows: Sequence[Sequence[str]], options: SourceOptions, table: str) -> Heading:
    """What the first rows of a spreadsheet say about it."""
    above = header_row(rows, options.column) + 1 if options.header else 0
    names = distinct_names(rows[above - 1] if above else [""] * max(map(len, rows)))
    sample = {
        name: [row[place] for row in rows[above:] if place < len(row)]
        for place, name in enumerate(names)
    }
    column = text_column(sample, options.column, table)
    if not above or options.column is not None or folded(column) in _USUAL_NAMES:
        return Heading(names, column, above)
    if _is_data(rows[above - 1], rows[above:], column):
        raise WordkinError(
            f"The first row of {table} looks like a document, not a header: {column!r:.60}. If "
            "there is no header, give header=False (--no-header); if there is, name the column."
        )
    if len(names) == 1 and (other := _after_title(rows[above:])):
        raise WordkinError(
            f"Either {column!r} or {other!r} could be the header of {table}. Say which, with "
            "column= (--column)."
        )
    return Heading(names, column, above)


def header_row(rows: Sequence[Sequence[str]], column: str | None) -> int:
    """The place of the header among a table's first rows, below any title or notes."""
    filled = [[place for place, cell in enumerate(row) if cell.strip()] for row in rows]
    is_comment = [len(row) == 1 and row[0].startswith("# ") for row in rows]
    top = [n for n, places in enumerate(filled) if places and not is_comment[n]][:_MOST_TITLE_ROWS]
    uses = Counter(place for places in filled for place in places)
    used = {place for place, count in uses.items() if count > max(uses.values()) // 2}

    def names_every_column(number: int) -> bool:
        # pandas and R leave the first column, of row numbers, without a name.
        return set(filled[number]) >= used - {0} or len(filled[number]) > max(len(used) / 2, 2)

    found = next(filter(names_every_column, top), top[0] if top else 0)
    # Further down, a name could be a value: it must follow a title, or be given and not recur.
    anywhere = column is not None and sum(names_text(row, column) for row in rows) == 1
    near = [n for n in top if anywhere or n < found or _below_title(top, n)]
    return next((n for n in [found, *near] if top and names_text(rows[n], column)), found)


def names_text(row: Sequence[str], column: str | None) -> bool:
    """Whether a row holds the name that was given, or else a usual name for a column of text."""
    wanted = _USUAL_NAMES if column is None else [folded(column)]
    return any(folded(cell) in wanted for cell in row)


def distinct_names(cells: Sequence[str]) -> list[str]:
    """Distinct names for a header's cells. A column without one is named by its number."""
    names: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        name = cell.strip() or str(number)
        while name in names:
            name = f"{name}.{number}"
        names[name] = None
    return list(names)


def text_column(sample: Mapping[str, Sequence[Any]], column: str | None, table: str) -> str:
    """The column that was asked for, or else the only one in ``sample`` that can be meant."""
    if column is not None:
        return find_column(sample, column, table)
    # Lists and nested records count, or the label beside them would pass for the text.
    texts = {
        name: [text for v in values if isinstance(v, Iterable) and (text := str(v)).strip()]
        for name, values in sample.items()
    }
    worded = [name for name in texts if any(map(str.isalpha, "".join(v[:50] for v in texts[name])))]
    lengths = {name: _mean_words(texts[name]) for name in worded}
    longest = max(lengths.values(), default=0)
    # A name or a label is a few words at most, and much shorter than the text beside it.
    prose = [name for name in worded if lengths[name] > min(_LABEL_WORDS, longest / 2)]
    usual = [name for name in worded if folded(name) in _USUAL_NAMES]
    if longest <= _LABEL_WORDS and not usual:  # the text may start below the sample
        prose += [name for name in sample if _is_unfilled(name, sample[name])]
    for candidates in (
        [name for name in sample if folded(name) == "text" and (name in prose or not texts[name])],
        list({*prose, *usual}),
        usual if longest <= _LABEL_WORDS else [],
        list(sample),
    ):
        if len(candidates) == 1:
            return candidates[0]
    raise WordkinError(
        f"Say which column of {table} holds the text, with column= (--column). "
        f"Its columns are {listed(sample)}."
    )


def _is_data(header: Sequence[str], body: Sequence[Sequence[str]], column: str) -> bool:
    """Whether a supposed header has a sentence for a name, or a cell like those below it."""
    if _mean_words([column]) > 3 or re.search(r"\s.*[.!]$", column):
        return True
    body = [row for row in body if row != header]
    for place, cell in enumerate(header):
        below = {row[place] for row in body if place < len(row)} - {""}
        numbers = below and all(re.fullmatch(r"-?[\d.]+", value) for value in {cell, *below})
        # pandas names columns by their numbers.
        if cell.strip() != column and (cell in below or (numbers and not column.isdigit())):
            return True
    return False


def _after_title(body: Sequence[Sequence[str]]) -> str | None:
    """In one column of prose, a name that follows the only gap, if that is near the top."""
    cells = ["".join(row).strip() for row in body]
    top = [number for number, cell in enumerate(cells) if cell]
    gaps = [number for number in top if number and not cells[number - 1]]
    if len(gaps) != 1 or not _below_title(top, gaps[0]):
        return None
    name, *texts = filter(None, cells[gaps[0] :])
    return name if texts and _mean_words([name]) <= 3 < _mean_words(texts) else None


def _is_unfilled(name: str, values: Sequence[Any]) -> bool:
    is_long = len(values) >= 100 and not str(name).isdigit()
    return is_long and all(is_missing(value) or not str(value).strip() for value in values)


def _below_title(top: list[int], number: int) -> bool:
    """Whether a row follows an empty one, with at most three filled rows above that."""
    return number > 0 and number - 1 not in top and top.index(number) <= 3


def _mean_words(texts: Sequence[str]) -> float:
    """Words in a text on average; two characters of an unspaced script count as one."""
    starts = [text[:500] for text in texts]
    unspaced = sum(c >= "\u0e00" for text in starts if " " not in text for c in text)
    return (sum(len(text.split()) for text in starts) + unspaced / 2) / len(starts)
