"""A list of character patterns, which covers text and splits it into tokens."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Self, overload

import numpy as np

from wordkin.patterns.alphabet import listed_texts
from wordkin.patterns.coded import CHUNK, TextSource, checked_text, documents_of
from wordkin.patterns.trie import NO_MATCH, Trie
from wordkin.runtime.archive import Archive, read_archive, string_arrays, write_archive
from wordkin.runtime.arrays import Ints, code_points, offsets_of
from wordkin.runtime.errors import WordkinError
from wordkin.runtime.executor import Threads
from wordkin.runtime.outputs import PathLike
from wordkin.text.batch import Batch
from wordkin.text.sources.cutting import groups


def plain(text: str, keep_case: bool) -> str:
    """Text as patterns see it: lower-cased, in NFC, and with one space between words."""
    text = unicodedata.normalize("NFC", text if keep_case else text.lower())
    # Only the plain space is both white and printable, so most texts need no splitting.
    return text.strip() if text.isprintable() and "  " not in text else " ".join(text.split())


class Patterns(Sequence[str]):
    """Distinct strings to look for. Call it on a text to get tokens, as `wordkin.read` does.

    Text is matched in NFC, with one space between words, and in lower case unless ``keep_case``.
    """

    def __init__(self, strings: Iterable[str], *, keep_case: bool = False) -> None:
        self._strings, self.keep_case = tuple(listed_texts(strings)), bool(keep_case)
        if not self._strings:
            raise WordkinError("There are no patterns. Give at least one string.")
        for string in self._strings:
            if not isinstance(string, str) or not string:
                raise WordkinError(f"A pattern must be a non-empty string; got {string!r:.60}.")
            # The bars keep a space at either end, which a pattern may have.
            if string != (seen := plain(f"|{string}|", self.keep_case)[1:-1]):
                raise WordkinError(
                    f"{string!a:.60} can never match, since such text is read as {seen!a:.60}. "
                    "Write it so; capitals need keep_case=True."
                )
        string, times = Counter(self._strings).most_common(1)[0]
        if times > 1:
            raise WordkinError(f"The pattern {string!r:.60} is listed {times} times. Keep one.")

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | slice) -> str | Self:
        if isinstance(index, slice):
            return type(self)(self._strings[index], keep_case=self.keep_case)
        return self._strings[index]

    def __len__(self) -> int:
        return len(self._strings)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Patterns) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __repr__(self) -> str:
        first = ", ".join(map(repr, self._strings[:5])) + ", ..." * (len(self) > 5)
        return f"<{len(self):,} Patterns: {first}>"

    def __call__(self, text: str) -> list[str]:
        """Tokens from left to right: the longest pattern that fits, or else one character."""
        tokens, ids, _ = self._segment([checked_text(text)])
        return [tokens[token] for token in ids.tolist()]

    def segment_batch(self, batch: Batch) -> tuple[list[str], Ints, Ints]:
        """Distinct tokens, the batch as indices into them, and each document's offset."""
        return self._segment(batch.texts())

    def coverage(self, source: TextSource, *, threads: int | None = None, **reading: Any) -> float:
        """The share of characters that lie inside at least one occurrence of a pattern.

        A `str` is the text itself; any other source, and ``reading``, are as for `wordkin.read`.
        """
        documents = documents_of(source, threads=threads, **reading)
        with Threads(threads) as executor:
            counts = executor.map(self._covered, groups(documents, CHUNK))
            covered, total = np.sum([(0, 0), *counts], axis=0)
        if not total:
            raise WordkinError("The text is empty, so it has no coverage. Check the input.")
        return float(covered / total)

    def save(self, path: PathLike) -> None:
        """Write the patterns to a file that `wordkin.load` opens."""
        arrays = string_arrays("patterns", self._strings)
        write_archive(path, "patterns", {"keep_case": self.keep_case}, arrays)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """The patterns that `save` wrote."""
        return cls.from_archive(read_archive(path, "patterns"))

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        with archive.interpreting():
            return cls(archive.strings("patterns"), keep_case=archive.record["keep_case"])

    def summary(self) -> dict[str, Any]:
        """How many patterns there are, and the first few."""
        first = list(map(repr, self._strings[:5]))
        return {"patterns": len(self), "keep_case": self.keep_case, "first": first}

    @property
    def _identity(self) -> tuple[tuple[str, ...], bool]:
        return self._strings, self.keep_case

    @cached_property
    def _trie(self) -> Trie:
        return Trie(self._strings)

    @cached_property
    def _lengths(self) -> Ints:
        return np.array([*map(len, self._strings), 0])  # NO_MATCH finds the last

    def _points(self, texts: Sequence[str]) -> tuple[Ints, Ints]:
        texts = [plain(text, self.keep_case) for text in texts]
        return code_points("".join(texts)), offsets_of(list(map(len, texts)))

    def _covered(self, texts: Sequence[str]) -> tuple[int, int]:
        places, found = self._trie.longest(*self._points(texts), overlapping=True)
        reach = np.maximum.accumulate(places + self._lengths.take(found))
        return int(np.count_nonzero(reach > places)), len(places)

    def _segment(self, texts: Sequence[str]) -> tuple[list[str], Ints, Ints]:
        points, offsets = self._points(texts)
        places, found = self._trie.longest(points, offsets, overlapping=False)
        # A character on its own is numbered after the patterns.
        found = np.where(found == NO_MATCH, points.take(places).astype(np.int32) + len(self), found)
        used = np.bincount(found) > 0
        tokens = [
            self._strings[number] if number < len(self) else chr(number - len(self))
            for number in np.flatnonzero(used).tolist()
        ]
        ids = (np.cumsum(used, dtype=np.int32) - 1).take(found)
        return tokens, ids, np.searchsorted(places, offsets)
