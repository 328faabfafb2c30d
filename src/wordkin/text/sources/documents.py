"""Documents that are already in Python: strings, or lists of tokens."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

from wordkin.runtime.errors import WordkinError
from wordkin.text.batch import Batch, Notes, TokenBatch
from wordkin.text.sources.cutting import divided, groups
from wordkin.text.sources.files import COMPRESSED_SUFFIXES, FORMAT_OF_SUFFIX
from wordkin.text.sources.options import SourceOptions

_BYTES_IN_A_TOKEN = 6
_SAMPLE_TOKENS = 1000


@dataclass(frozen=True)
class Documents:
    """An iterable of strings, or of lists of tokens. It is gone through once."""

    items: Iterator[Any]
    options: SourceOptions
    are_tokens: bool
    size = None

    def batches(self) -> Iterator[Batch | TokenBatch]:
        size = self.options.batch_bytes // (_BYTES_IN_A_TOKEN if self.are_tokens else 1)
        if self.are_tokens:
            for number, lists in enumerate(groups(map(_as_tokens, self.items), size)):
                if number == 0 and self.options.format is None:
                    _refuse_sentences(lists)
                yield TokenBatch(lists, Notes(("item",), empty_cells=lists.count([])))
        else:
            for number, texts in enumerate(groups(map(_as_text, self.items), size)):
                if number == 0 and self.options.format is None:
                    _refuse_file_names(texts[:20])
                empty = texts.count("") + sum(map(str.isspace, texts))
                batch = replace(Batch.of(texts), notes=Notes(("item",), empty_cells=empty))
                yield from divided(batch, self.options)


def is_missing(value: object) -> bool:
    """Whether ``value`` is one of the ways in which data frames say that a cell is empty."""
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return True
    return not isinstance(value, Iterable) and value != value


def is_token_list(item: object) -> bool:
    return isinstance(item, Iterable) and not isinstance(item, str | bytes | bytearray | Mapping)


def _as_text(item: Any) -> str:
    if isinstance(item, str):
        return item
    if is_missing(item):
        return ""
    if isinstance(item, int | float):  # what a spreadsheet makes of the answer "42"
        return str(item)
    raise stray(item)


def _as_tokens(item: Any) -> list[str]:
    if isinstance(item, list):
        return item.copy()  # a generator may fill the same list again
    if is_token_list(item):
        return sorted(item, key=str) if isinstance(item, set | frozenset) else list(item)
    if is_missing(item):
        return []
    raise stray(item)


def stray(item: object) -> WordkinError:
    """The error for something that is no document, or not of the same kind as the others."""
    advice = " Decode it first." if isinstance(item, bytes | bytearray) else ""
    return WordkinError(
        "Documents must be all strings or all lists of tokens; got "
        f"{item!r:.60}, of type {type(item).__name__}.{advice}"
    )


def _refuse_file_names(texts: list[str]) -> None:
    def is_file_name(text: str) -> bool:
        if re.fullmatch(r"\S+", text) and text.endswith((*FORMAT_OF_SUFFIX, *COMPRESSED_SUFFIXES)):
            return True
        if re.fullmatch(r"(\S*[/\\])?\*\.\w+", text[:4096]):  # a glob
            return True
        return bool(re.search(r"\w[/\\]|\w\.\w", text[:4096])) and os.path.exists(text)  # noqa: PTH110

    if all(map(is_file_name, texts)):
        raise WordkinError(
            f"{texts[0]!r} looks like a file name, but strings in a list are documents. To read "
            'the files, give [Path(name) for name in names]; to keep them as text, format="text".'
        )


def _refuse_sentences(lists: list[list[str]]) -> None:
    sample = list(map(str, islice(chain.from_iterable(lists), _SAMPLE_TOKENS)))
    # Baskets hold names such as "ice tea", but not one name each.
    least = 2 if max(map(len, lists)) == 1 else 3
    sentences = [t for t in sample if len(t.split()) >= least and not t.startswith(("[", "("))]
    mistaken = len(sentences) > 0.6 * len(sample)
    if not mistaken and len(set(map(len, lists))) == 1:  # rows of a table, such as (text, label)
        for cells in islice(zip(*lists[:100], strict=True), _SAMPLE_TOKENS):
            sentences = [cell for cell in cells if isinstance(cell, str) and cell.count(" ") > 3]
            if mistaken := len(sentences) > 0.6 * len(cells):
                break
    if mistaken:
        raise WordkinError(
            f"The token {sentences[0]!r:.60} looks like a sentence: a list inside a list holds "
            "ready tokens. Give each document as one string, or split it into words; to keep "
            'such tokens, give format="tokens".'
        )
