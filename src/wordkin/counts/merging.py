"""`merge`: adding up counts that were made apart."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np

from wordkin.counts.counts import Counts
from wordkin.counts.regrouping import Moved, regrouped
from wordkin.counts.settings import END, START, Rules
from wordkin.counts.tasks import Special
from wordkin.counts.vocabulary import row_order
from wordkin.runtime.arrays import Array, offsets_of
from wordkin.runtime.errors import WordkinError
from wordkin.runtime.executor import Threads
from wordkin.runtime.memory import Memory


def merge(
    counts: Iterable[Counts],
    *,
    min_count: int = 1,
    threads: int | None = None,
    memory: Memory = None,
) -> Counts:
    """Exactly the counts of the joined corpora, from counts made apart with the same settings.

    The parts must keep every word, since a word that is rare in each may be common in all.
    ``min_count`` prunes the sum instead. Whether two callables tokenize alike cannot be checked.
    """
    parts = _checked(counts)
    first = parts[0]
    rules = replace(first.rules, min_count=min_count)
    if rules.min_count > 1 and (rules.gaps == "close" or rules.vocabulary is not None):
        raise WordkinError(
            "min_count cannot prune counts made with closed gaps or a fixed vocabulary. "
            "Leave it out, or count the joined text."
        )
    words, frequencies, moves = _united(parts, rules)
    size = len(words)
    lengths = np.concatenate([np.diff(part.indptr) for part in parts])
    cells = np.bincount(np.concatenate(moves), lengths, size + 1)[:size]
    sources = [
        Moved(block, move) for part, move in zip(parts, moves, strict=True) for block in part.blocks
    ]
    with Threads(threads, memory) as pool:
        made = regrouped(sources, cells, first.window, Special.of(words, rules), pool)
    if not any(lengths.any() for _, lengths in made):
        raise WordkinError(f"min_count={min_count} leaves no pairs. Lower it.")
    indptr = offsets_of(np.concatenate([lengths for _, lengths in made]))
    facts = {name: sum(part.facts[name] for part in parts) for name in ("documents", "tokens")}
    blocks = [block for block, _ in made]
    return Counts(words, frequencies, first.tokenizer, first.window, rules, blocks, indptr, facts)


def _united(parts: list[Counts], rules: Rules) -> tuple[list[str], Array, list[Array]]:
    """The sum's words and frequencies, and each part's new rows; one past the last is none."""
    always = parts[0].words if rules.vocabulary else [END, START] if rules.markers else []
    index = defaultdict(count(len(always)).__next__, zip(always, count()))
    ids = [np.fromiter(map(index.__getitem__, part.words), np.int64, len(part)) for part in parts]
    words, totals = np.array(list(index), object), np.zeros(len(index), np.int64)
    for part, own in zip(parts, ids, strict=True):
        totals[own] += part.frequencies
    kept = np.flatnonzero((totals >= rules.min_count) | (np.arange(len(words)) < len(always)))
    if rules.vocabulary is None:
        kept = kept[row_order(words[kept].tolist(), totals[kept], rules)]
    rows = np.full(len(words), len(kept), np.int32)
    rows[kept] = np.arange(len(kept))
    return words[kept].tolist(), totals[kept], [rows[own] for own in ids]


def _checked(counts: Iterable[Counts]) -> list[Counts]:
    parts: list[Any] = list(counts) if np.iterable(counts) else []
    if not parts or not all(isinstance(part, Counts) for part in parts):
        raise WordkinError("merge takes a list of Counts, from wordkin.count or wordkin.load.")
    settings = [part.settings() | part.tokenizer.settings() for part in parts]
    for name in dict.fromkeys(name for own in settings for name in own):
        value = settings[0].get(name)
        if others := [other.get(name) for other in settings if other.get(name) != value]:
            raise WordkinError(
                f"Counts made with different settings do not add up: {name} is {value!r:.40} "
                f"in one and {others[0]!r:.40} in another. Count them again alike."
            )
    rules = parts[0].rules
    if rules.min_count > 1 or rules.max_words is not None:
        raise WordkinError(
            "Counts made with min_count or max_words do not add up, because each has lost other "
            "words. Count the parts without them, and give min_count to merge."
        )
    if any("duplicates_dropped" in part.facts for part in parts):
        raise WordkinError(
            "Counts made with dedupe do not add up, because a document may be in several parts. "
            "Count the parts without it, or count the joined text."
        )
    if parts[0].window.scale is None:
        raise WordkinError(
            "Harmonic weights add up exactly only in a window of 20 or less. "
            "Count the parts with such a window or other weights, or count the joined text."
        )
    return parts
