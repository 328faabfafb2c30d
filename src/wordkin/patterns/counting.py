"""Exact counts of character n-grams, for many lengths at once.

Places are dealt into shards by a hash of their first characters, so that all the occurrences of
a gram meet in one shard, and each shard is sorted on its own. Collisions only share a shard.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from wordkin.patterns.coded import CHUNK, CodedText, TextSource, documents_of
from wordkin.patterns.ngrams import STOP, check_lengths, group_grams, sorted_keys
from wordkin.runtime.arrays import Array, Ints, concatenated_ranges, offsets_of, slices
from wordkin.runtime.checks import check_integer
from wordkin.runtime.executor import Threads
from wordkin.runtime.progress import track

_HASH_BITS = 18
_HASHED_BYTES = 24
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_MAX_SHARDS = 1024


class GramTable(NamedTuple):
    """Gram i has ``lengths[i]`` characters and starts at ``order[first[i]:][: counts[i]]``."""

    order: Ints
    first: Ints
    lengths: Ints
    counts: Ints

    def rows(self, rows: Array | slice) -> "GramTable":
        return GramTable(self.order, self.first[rows], self.lengths[rows], self.counts[rows])

    def strings(self, text: CodedText) -> Iterator[str]:
        """Each gram, spelled only when it is reached."""
        for part in slices(len(self.first), 1024):
            yield from text.strings(self.order[self.first[part]], self.lengths[part])

    def best(self, limit: int, *, by_characters: bool = False) -> "GramTable":
        """The most frequent grams, or those that hold most characters, in descending order."""
        scores = self.counts.astype(np.int64) * (self.lengths if by_characters else 1)
        cut = len(scores) - limit
        rows = np.flatnonzero(scores >= (np.partition(scores, cut)[cut] if cut > 0 else 0))
        return self.rows(rows[np.argsort(-scores[rows], kind="stable")[:limit]])


class NgramCounts(Mapping[str, int]):
    """How often each gram occurs: a read-only `collections.Counter` that is held as arrays."""

    def __init__(self, text: CodedText, table: GramTable) -> None:
        self._text, self._table = text, table
        self._by_length: dict[int, dict[str, int]] = {}

    def __len__(self) -> int:
        return len(self._table.counts)

    def __iter__(self) -> Iterator[str]:
        return self._table.strings(self._text)

    def __contains__(self, gram: object) -> bool:
        return isinstance(gram, str) and self[gram] > 0

    def __getitem__(self, gram: str) -> int:
        if len(gram) not in self._by_length:
            alike = self._table.rows(self._table.lengths == len(gram))
            self._by_length[len(gram)] = dict(self._pairs(alike))
        return self._by_length[len(gram)].get(gram, 0)

    def __repr__(self) -> str:
        return f"<NgramCounts of {len(self):,} grams>"

    def most_common(self, n: int | None = None) -> list[tuple[str, int]]:
        """The ``n`` most frequent grams, or all, with their counts."""
        return list(
            self._pairs(self._table.best(len(self) if n is None else check_integer("n", n)))
        )

    def _pairs(self, table: GramTable) -> Iterator[tuple[str, int]]:
        return zip(table.strings(self._text), table.counts.tolist(), strict=True)


def count_ngrams(
    source: TextSource,
    lengths: Iterable[int],
    *,
    min_count: int = 1,
    threads: int | None = None,
    **reading: Any,
) -> NgramCounts:
    """Count the grams that occur at least ``min_count`` times, in the text as it is written.

    A `str` is the text itself; any other source, and ``reading``, are as for `wordkin.read`.
    Occurrences may overlap, and none crosses from one document to the next.
    """
    lengths, min_count = check_lengths(lengths), check_integer("min_count", min_count)
    text = CodedText.of(documents_of(source, threads=threads, **reading))
    with Threads(threads) as executor:
        return NgramCounts(text, count_grams(text, lengths, min_count, executor))


def count_grams(
    text: CodedText,
    lengths: Sequence[int],
    min_count: int,
    executor: Threads,
    *,
    limit: int | None = None,
    by_characters: bool = False,
    near: Ints | None = None,
) -> GramTable:
    """The grams of ascending ``lengths``; with ``limit``, only the `GramTable.best` of them.

    With ``near``, only grams that start like those at these places are sure to be counted.
    """
    order, edges = _sharded(text, lengths[0], near, executor)

    def count(shard: tuple[int, int]) -> GramTable:
        start, stop = shard
        found = [GramTable(order, order[:0], np.empty(0, np.int16), order[:0])]
        for length, first, counts in group_grams(
            text.codes, order[start:stop], lengths, kinds=text.kinds, min_count=min_count
        ):
            sizes = np.full(len(first), length, np.int16)
            first, counts = (first + start).astype(order.dtype), counts.astype(order.dtype)
            found.append(GramTable(order, first, sizes, counts))
        return _joined(found)

    tables: list[GramTable] = []
    for table in track(executor.map(count, pairwise(edges)), "Counting n-grams", len(edges) - 1):
        tables.append(table)
        if limit is not None and sum(len(held.first) for held in tables) > 4 * limit:
            tables = [_joined(tables).best(limit, by_characters=by_characters)]
    table = _joined(tables)
    return table if limit is None else table.best(limit, by_characters=by_characters)


def _joined(tables: Sequence[GramTable]) -> GramTable:
    orders, *columns = zip(*tables, strict=True)
    return GramTable(orders[0], *map(np.concatenate, columns))


def _sharded(
    text: CodedText, prefix: int, near: Ints | None, executor: Threads
) -> tuple[Ints, list[int]]:
    """The places of the text, shard by shard, and where each shard starts."""
    shards = min(len(text) // CHUNK + 1, _MAX_SHARDS)
    dtype = np.int32 if len(text.codes) < 2**31 else np.int64
    wanted = np.zeros(1 << _HASH_BITS, bool)
    if near is not None:
        wanted[_hashes(text.codes, near, prefix)] = True
        shards = shards // 16 + 1

    # Places within a part, in one array that goes back to the system when it is freed.
    parts, dealt = list(slices(len(text), 1 << 16)), np.empty(len(text), np.uint16)

    def deal(part: slice) -> Ints:
        hashes = _hashes(text.codes, part, prefix)
        places = np.flatnonzero(text.codes[part] != STOP if near is None else wanted.take(hashes))
        shard, moved = sorted_keys(hashes.take(places) * shards >> _HASH_BITS)
        dealt[part][: len(places)] = places.take(moved)
        return np.diff(np.searchsorted(shard, np.arange(shards + 1)))

    hands = list(executor.map(deal, parts))
    edges = offsets_of(sum(hands))
    order, filled = np.empty(edges[-1], dtype), edges[:-1].copy()
    for part, sizes in zip(parts, hands, strict=True):
        slots = concatenated_ranges(filled, sizes)
        order[slots] = dealt[part][: len(slots)].astype(dtype) + part.start
        filled += sizes
    return order, edges.tolist()


def _hashes(codes: Ints, places: Ints | slice, length: int) -> Ints:
    """A hash of the ``length`` codes at each place, read eight bytes at a time."""
    size = min(length * codes.itemsize, _HASHED_BYTES)
    hashes: Any = np.uint64(0)
    for start in range(0, size, 8):
        words: Array = np.ndarray(len(codes) - _HASHED_BYTES, "<u8", codes, start, codes.strides)
        # Shifting the multiplier drops the bytes that lie past the gram.
        mixer = _MIXER << np.uint64(8 * max(start + 8 - size, 0))
        hashes = hashes * _MIXER + words[places] * mixer
    return np.asarray(hashes >> np.uint64(64 - _HASH_BITS)).view(np.int64)
