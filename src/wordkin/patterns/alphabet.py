"""Which character has which id."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from wordkin.patterns.coded import CodedText, TextSource, checked_text, documents_of
from wordkin.runtime.arrays import code_points
from wordkin.runtime.checks import check_dense, check_integer
from wordkin.runtime.errors import WordkinError

UNKNOWN = "<UNK>"
# The id of padding, and of a character without a category. In a pattern it matches anything.
BLANK = -1

Ids = NDArray[np.int32]


class Alphabet:
    """Categories of characters, whose places are their ids.

    ``chars`` is a string, or a list of categories. ``<UNK>`` in it is one category, for every
    character that is not listed. Without it, such a character has the id -1, like padding.
    """

    def __init__(self, chars: "Chars") -> None:
        if isinstance(chars, str):
            parts = chars.split(UNKNOWN)
            chars = [category for part in parts for category in (*part, UNKNOWN)][:-1]
        if isinstance(chars, set | frozenset):
            chars = sorted(chars, key=str)  # a set has another order in every process
        listed = chars.categories if isinstance(chars, Alphabet) else chars
        self.categories: tuple[str, ...] = tuple(listed) if isinstance(listed, Iterable) else ()
        if not self.categories or not all(map(_is_category, self.categories)):
            raise WordkinError(
                f"chars must be a string of characters, such as 'abc<UNK>'; got {chars!r:.60}."
            )
        category, times = Counter(self.categories).most_common(1)[0]
        if times > 1:
            raise WordkinError(f"chars holds {category!r} {times} times. List each one once.")
        other = self.categories.index(UNKNOWN) if UNKNOWN in self.categories else BLANK
        ids = {ord(char): place for place, char in enumerate(self.categories) if char != UNKNOWN}
        self._ids = np.full(max(ids, default=0) + 2, other, np.int32)
        self._ids[list(ids)] = list(ids.values())

    @classmethod
    def from_text(cls, source: TextSource, *, size: int | None = None, **reading: Any) -> Self:
        """The text's characters, most frequent first, and ``<UNK>``: at most ``size`` in all."""
        text = CodedText.of(documents_of(source, **reading))
        most = None if size is None else check_integer("size", size, least=2) - 1
        return cls([*text.by_frequency()[:most], UNKNOWN])

    def __len__(self) -> int:
        return len(self.categories)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Alphabet) and self.categories == other.categories

    def __hash__(self) -> int:
        return hash(self.categories)

    def __repr__(self) -> str:
        return f"Alphabet({''.join(self.categories)!r})"

    def ids(self, text: str) -> Ids:
        """The id of each character."""
        return self._ids.take(code_points(checked_text(text)), mode="clip")

    def encode(self, texts: Iterable[str], *, length: int | None = None) -> Ids:
        """Ids of shape (texts, length), padded at the end with -1.

        By default the length is the longest text's. A text longer than ``length`` is cut.
        """
        return padded([self.ids(text) for text in listed_texts(texts)], length, BLANK)


Chars = str | Iterable[str] | Alphabet


def listed_texts(texts: Iterable[Any]) -> list[Any]:
    """``texts`` as a list, unless it is one string, which would be read as many letters."""
    if hasattr(texts, "columns"):
        raise WordkinError("Give the column of texts, such as frame['text'], not a whole table.")
    if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
        raise WordkinError(f"Give a list of texts, even for one; got {texts!r:.60}.")
    return list(texts)


def padded(rows: list[Any], length: int | None, padding: int) -> Ids:
    """Rows of ids as one array of the given length, or else of the longest row's."""
    longest = max(map(len, rows), default=0)
    length = max(longest, 1) if length is None else check_integer("length", length)
    check_dense("The ids", (len(rows), length), "Give a smaller length.", itemsize=4)
    ids = np.full((len(rows), length), padding, np.int32)
    for target, row in zip(ids, rows, strict=True):
        target[: len(row)] = row[:length]
    return ids


def one_hot_str(string: str, chars: Chars) -> NDArray[np.float32]:
    """``string`` as an array of 0 and 1, of shape (num_chars, len(string))."""
    alphabet = Alphabet(chars)
    return one_hot(alphabet.ids(string), len(alphabet))


def one_hot(ids: Ids, categories: int) -> NDArray[np.float32]:
    """An array of shape (categories, *ids.shape); a blank is all zeros."""
    check_dense("The one-hot array", (categories, *ids.shape), "Use ids in its place.", itemsize=4)
    return np.equal.outer(np.arange(categories), ids).astype(np.float32)


def _is_category(item: object) -> bool:
    return isinstance(item, str) and (len(item) == 1 or item == UNKNOWN)
