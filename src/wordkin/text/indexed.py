"""Finding a typed word among the rows of a matrix."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from wordkin.runtime.arrays import Array
from wordkin.runtime.errors import UnknownWordError, WordkinError, unknown_word
from wordkin.text.tokenizer import Tokenizer


class WordIndexed:
    """Something with one row for each of its words."""

    words: Sequence[str]
    tokenizer: Tokenizer

    @cached_property
    def index(self) -> dict[str, int]:
        """Each word's row."""
        return dict(zip(self.words, range(len(self.words)), strict=True))

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self._find(word) is not None

    def row(self, word: str) -> int:
        """The row of a word: as typed, or else as the corpus's tokenizer would spell it."""
        if not isinstance(word, str):
            raise WordkinError(f"A word must be a string; got {word!r:.60}.")
        row = self._find(word)
        if row is None:
            raise self._unknown(word)
        return row

    def rows_of(self, words: Iterable[str]) -> Array:
        """The `row` of each word, or -1 if it has none."""
        rows = map(self._find, words)
        return np.array([-1 if row is None else row for row in rows], np.int64)

    def _find(self, word: str) -> int | None:
        row = self.index.get(word)
        if row is not None:
            return row
        spelled = self.tokenizer.spelling(word)
        row = self.index.get(spelled)
        return self.index.get(spelled.replace(" ", "_")) if row is None else row  # a phrase

    def _unknown(self, word: str) -> UnknownWordError:
        return unknown_word(self.tokenizer.spelling(word), self.words)
