"""Exact counts of character n-grams, for many lengths at once."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from wordkin.patterns.coded import CodedText, TextSource, documents_of
from wordkin.patterns.ngrams import check_lengths, group_grams
from wordkin.patterns.sharding import sharded
from wordkin.runtime.arrays import Array, Ints, slices
from wordkin.runtime.checks import check_integer
from wordkin.runtime.executor import Threads
from wordkin.runtime.progress import track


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

    def scores(self, by_characters: bool) -> Ints:
        """How often each gram occurs, or how many characters its occurrences hold."""
        return self.counts.astype(np.int64) * (self.lengths if by_characters else 1)

    def best(self, limit: int, *, by_characters: bool = False) -> "GramTable":
        """The grams with the highest `scores`, in descending order."""
        scores = self.scores(by_characters)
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
) -> GramTable:
    """The grams of ascending ``lengths``; with ``limit``, only the `GramTable.best` of them."""
    order, edges = sharded(text, lengths[0], executor)
    # The score to beat, once `limit` grams are in hand. A task that sees an older, lower floor
    # only prunes less, and ties go to earlier shards, so the result does not depend on timing.
    floor = 0

    def count(shard: tuple[int, int]) -> GramTable:
        start, stop = shard
        least = max(min_count, floor // (lengths[-1] if by_characters else 1) + 1)
        found = [GramTable(order, order[:0], np.empty(0, np.int16), order[:0])]
        for length, first, counts in group_grams(
            text.codes, order[start:stop], lengths, kinds=text.kinds, min_count=least
        ):
            sizes = np.full(len(first), length, np.int16)
            found.append(GramTable(order, first + start, sizes, counts))
        return _joined(found)

    tables: list[GramTable] = []
    held = 0
    for table in track(executor.map(count, pairwise(edges)), "Counting n-grams", len(edges) - 1):
        tables.append(table)
        held += len(table.first)
        if limit is not None and held > 2 * limit:
            tables, held = [_joined(tables).best(limit, by_characters=by_characters)], limit
            floor = int(tables[0].rows(slice(-1, None)).scores(by_characters)[0])
    table = _joined(tables)
    return table if limit is None else table.best(limit, by_characters=by_characters)


def _joined(tables: Sequence[GramTable]) -> GramTable:
    orders, *columns = zip(*tables, strict=True)
    return GramTable(orders[0], *map(np.concatenate, columns))
