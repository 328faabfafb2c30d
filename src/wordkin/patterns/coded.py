"""From a source to one array of small character codes."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, Self

import numpy as np

from wordkin.patterns.ngrams import CODE_POINTS, MAX_GRAM_LENGTH, STOP
from wordkin.runtime.arrays import Ints, characters_of, code_points, offsets_of, slices
from wordkin.runtime.errors import WordkinError
from wordkin.text.corpus import Corpus
from wordkin.text.reading import read_texts
from wordkin.text.sources import Source
from wordkin.text.sources.cutting import groups

TextSource = Source | Corpus

# Characters that are handled at once: few enough for their temporary arrays to stay in cache.
CHUNK = 1 << 17
_LONGEST_PATH = 4096


def documents_of(
    source: TextSource, *, threads: int | None = None, **reading: Any
) -> Iterable[str]:
    """The documents of a source in which a `str` is the text itself, and a `Path` is a file.

    Strings are taken exactly as they are; everything else goes through `wordkin.read`.
    """
    if isinstance(source, str):
        if len(source) < _LONGEST_PATH and os.path.isfile(os.path.expanduser(source)):  # noqa: PTH111, PTH113
            raise WordkinError(
                f"{source!r} names a file, but a str is the text itself here. Give "
                f"Path({source!r}) for the file, or [{source!r}] for these characters."
            )
        source = [source]
    if isinstance(source, Iterator):
        first = list(islice(source, 1))
        source = chain(first, source)
    else:
        first = list(source[:1]) if isinstance(source, Sequence) else []
    if first and isinstance(first[0], str) and not reading:
        return map(checked_text, source)  # type: ignore[arg-type]
    return read_texts(source, threads=threads, **reading)


@dataclass(frozen=True, repr=False)
class CodedText:
    """Documents as codes, with a stop after each and enough stops at the end for any gram."""

    codes: Ints
    offsets: Ints
    """Document i is ``codes[offsets[i] : offsets[i + 1] - 1]``."""
    characters: str
    """Code c stands for ``characters[c - 1]``."""

    @classmethod
    def of(cls, documents: Iterable[str]) -> Self:
        code_of = np.zeros(CODE_POINTS, np.uint32)
        characters, pieces = "", []
        sizes: list[int] = []
        for group in groups(documents, CHUNK):
            sizes += map(len, group)
            joined = " ".join([*group, ""])  # a space holds the place of each stop
            for part in slices(len(joined), 2 * CHUNK):
                points = code_points(joined[part])
                if not (codes := code_of.take(points)).all():
                    new = np.unique(points[codes == 0])
                    code_of[new] = np.arange(len(new)) + len(characters) + 1
                    characters += "".join(map(chr, new.tolist()))
                    codes = code_of.take(points)
                pieces.append(codes.astype(np.min_scalar_type(len(characters))))
        offsets = offsets_of(np.add(sizes, 1))
        if offsets[-1] == len(sizes):
            raise WordkinError("The corpus is empty: it holds no characters. Check the input.")
        codes = np.concatenate([*pieces, np.full(MAX_GRAM_LENGTH, STOP, np.uint8)])
        codes[offsets[1:] - 1] = STOP
        return cls(codes, offsets, characters)

    def __len__(self) -> int:
        return int(self.offsets[-1])

    @property
    def kinds(self) -> int:
        """One more than the largest code."""
        return len(self.characters) + 1

    def by_frequency(self) -> list[str]:
        """The characters that occur, most frequent first."""
        parts = slices(len(self), CHUNK)
        counts = sum(np.bincount(self.codes[part], minlength=self.kinds) for part in parts)
        ranked = sorted(zip((-np.asarray(counts)[1:]).tolist(), self.characters, strict=True))
        return [character for count, character in ranked if count]

    def translated(self, replacements: Sequence[str]) -> "CodedText":
        """The text with each of `characters` replaced by its counterpart."""
        code_of = {new: code for code, new in enumerate(dict.fromkeys(replacements), 1)}
        table = np.array([STOP, *map(code_of.get, replacements)], np.min_scalar_type(len(code_of)))
        codes = np.concatenate([table.take(self.codes[p]) for p in slices(len(self.codes), CHUNK)])
        return CodedText(codes, self.offsets, "".join(code_of))

    def strings(self, places: Ints, lengths: Ints | int) -> list[str]:
        """The text of some lengths at some places."""
        sizes = np.broadcast_to(lengths, places.shape)
        width = int(sizes.max(initial=0))
        codes = self.codes[places[:, None] + np.arange(width)]
        text = characters_of(code_points(f" {self.characters}").take(codes))
        return [text[row * width : row * width + n] for row, n in enumerate(sizes.tolist())]


def checked_text(text: object) -> str:
    if not isinstance(text, str):
        raise WordkinError(f"A text must be a string; got {text!r:.60}.")
    return text
