"""Uniting the batches' own numberings into one vocabulary."""

from collections import defaultdict
from itertools import count
from typing import NamedTuple

import numpy as np

from wordkin.runtime.arrays import Array, concatenated_ranges, offsets_of
from wordkin.runtime.checks import MAX_TOKEN_LENGTH
from wordkin.runtime.errors import WordkinError
from wordkin.runtime.kernels import kernel
from wordkin.text.chunks import Chunks, ChunkTable
from wordkin.text.corpus import Extent, TokenBlock
from wordkin.text.scanning import Scan, Types
from wordkin.text.tokenizer import SENTENCE_END, Tokenizer

_BREAK = -1
_NEEDS_RULES = np.array([not bytes([byte]).isalnum() and byte != ord(" ") for byte in range(256)])


class Spellings(NamedTuple):
    """Entry i stands for the word ids ``ids[offsets[i] : offsets[i + 1]]``."""

    offsets: Array
    ids: Array


class Lexicon:
    """Gives words ids in order of first appearance, however the text was cut into batches.

    An entry is a distinct chunk, which may hold any number of words, or a distinct token.
    """

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._chunks = ChunkTable(expected=1000)
        self._index: dict[str, int] = defaultdict(count().__next__)
        if tokenizer.sentences:
            self._index[SENTENCE_END] = _BREAK
        self._lengths: list[Array] = []
        self._ids: list[Array] = []
        self._counts = np.zeros(0, np.int64)

    def add(self, types: Types) -> Array:
        """The entry of each of a batch's types."""
        if isinstance(types.distinct, Chunks):
            known = len(self._chunks)
            entries = self._chunks.add(types.distinct)
            self._spell(self._chunks.distinct(known))
            size = len(self._chunks)
        else:
            entries = self._word_ids(types.distinct) + self._tokenizer.sentences
            size = len(self._index)
        if size > len(self._counts):
            self._counts = np.pad(self._counts, (0, size))
        self._counts[entries] += types.counts
        return entries

    def finish(self) -> tuple[list[str], Array, Spellings]:
        """The words, their frequencies, and the words of each entry."""
        words = list(self._index)[self._tokenizer.sentences :]
        if len(longest := max(words, key=len, default="")) > MAX_TOKEN_LENGTH:
            raise WordkinError(
                f"The token {longest[:20]!r}... has {len(longest):,} characters; the limit is "
                f"{MAX_TOKEN_LENGTH:,}. Is this text? Remove it, or give a token pattern."
            )
        if self._lengths:
            lengths, ids = np.concatenate(self._lengths), np.concatenate(self._ids)
        else:
            ids = np.fromiter(self._index.values(), np.int32)
            lengths = np.ones(len(ids), np.int64)
        occurrences = np.repeat(self._counts[: len(lengths)], lengths)
        frequencies = np.bincount(ids - _BREAK, occurrences, len(words) + 1)[1:].astype(np.int64)
        return words, frequencies, Spellings(offsets_of(lengths), ids)

    def _spell(self, chunks: Chunks) -> None:
        text = chunks.text[: chunks.ends[-1:].sum()]
        spelled = text.tobytes().decode().split(" ") if len(text) else []
        lengths, words, done = np.ones(len(spelled), np.int64), [], 0
        # Most chunks are ASCII letters and digits, and are one word as they stand.
        others = np.unique(
            np.searchsorted(chunks.ends, np.flatnonzero(_NEEDS_RULES[text]), "right")
        )
        for other in others.tolist():
            tokens = self._tokenizer.split(spelled[other])
            words += spelled[done:other]
            words += tokens
            lengths[other], done = len(tokens), other + 1
        self._lengths.append(lengths)
        self._ids.append(self._word_ids(words + spelled[done:]))

    def _word_ids(self, words: list[str]) -> Array:
        return np.fromiter(map(self._index.__getitem__, words), np.int32, len(words))


def spell_out(item: tuple[Scan, Array], spellings: Spellings) -> tuple[TokenBlock, Extent]:
    """A scanned batch as word ids, given the entry of each of its types."""
    scan, entries = item
    first = spellings.offsets[entries]
    lengths = spellings.offsets[entries + 1] - first
    words = spellings.ids[concatenated_ranges(first, lengths)]
    length = int(lengths @ scan.counts)
    ids, starts = np.empty(length, np.int32), np.empty(len(scan.starts), np.int64)
    _spell_out.sized(length)(scan.numbers, scan.starts, offsets_of(lengths), words, ids, starts)
    breaks = starts
    if (words == _BREAK).any():
        stops = np.flatnonzero(ids == _BREAK)
        ids, starts = np.delete(ids, stops), starts - np.searchsorted(stops, starts)
        breaks = np.union1d(starts, stops - np.arange(len(stops)))
    return TokenBlock(ids, starts, breaks).with_extent()


@kernel
def _spell_out(
    numbers: Array, old_starts: Array, offsets: Array, words: Array, ids: Array, starts: Array
) -> None:
    written, done = np.uint64(0), 0
    for document in range(len(starts) + 1):
        stop = old_starts[document] if document < len(starts) else len(numbers)
        for place in range(np.uint64(done), np.uint64(stop)):
            number = np.uint64(numbers[place])
            first, last = np.uint64(offsets[number]), np.uint64(offsets[number + np.uint64(1)])
            while first < last:
                ids[written] = words[first]
                written += np.uint64(1)
                first += np.uint64(1)
        done = stop
        if document < len(starts):
            starts[document] = written
