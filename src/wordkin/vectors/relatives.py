"""Pairs of words that differ in a few characters at one end, grouped by that difference."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.runtime.arrays import Array, code_points, concatenated_ranges, offsets_of

LEAST_STEM, LONGEST_AFFIX = 3, 5
LEAST_PAIRS = 4
"""A rule with fewer pairs cannot be tested on pairs that it has not seen."""
MOST_HEADS = 8
"""A word is paired with this many of its stem's most frequent words, which bounds the work."""

_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Pairs(NamedTuple):
    """Rule r, such as "ed" ↔ "ing", has the pairs ``offsets[r] : offsets[r + 1]``.

    Within a rule, all ``first`` words have one of its affixes and all ``second`` words the other.
    """

    first: Array
    second: Array
    offsets: Array

    def joined(self, other: "Pairs") -> "Pairs":
        offsets = np.append(self.offsets, self.offsets[-1] + other.offsets[1:])
        return Pairs(np.append(self[0], other[0]), np.append(self[1], other[1]), offsets)


def find_pairs(words: Sequence[str], frequencies: Array, *, at_start: bool) -> Pairs:
    """The words that differ only in how they end or, if ``at_start``, in how they begin."""
    by_frequency = np.argsort(-frequencies, kind="stable").astype(np.int32)
    spellings = [words[row][:: -1 if at_start else 1] for row in by_frequency.tolist()]
    owners, stems, affixes, leads = _cuts(spellings)

    order = np.argsort(stems, kind="stable")
    rows, affixes, leads = by_frequency[owners[order]], affixes[order], leads[order]
    families = _runs(stems[order])
    heads = np.repeat(families[:-1], np.diff(families))
    partners = np.minimum(np.arange(len(heads)) - heads, MOST_HEADS)
    one, other = np.repeat(np.arange(len(heads)), partners), concatenated_ranges(heads, partners)
    # Affixes that begin alike belong to a longer stem, where the pair is found too.
    parted = leads[one] != leads[other]
    one, other = one[parted], other[parted]
    swapped = affixes[one] > affixes[other]
    one, other = np.where(swapped, other, one), np.where(swapped, one, other)

    rules = _mixed(affixes[one]) + affixes[other]
    order = np.argsort(rules, kind="stable")
    sizes = np.diff(_runs(rules[order]))
    kept = order[np.repeat(sizes >= LEAST_PAIRS, sizes)]
    return Pairs(rows[one[kept]], rows[other[kept]], offsets_of(sizes[sizes >= LEAST_PAIRS]))


def _cuts(words: Sequence[str]) -> tuple[Array, Array, Array, Array]:
    """For each way to cut a word: the word, hashes of both parts, and the affix's first code."""
    sizes = np.fromiter(map(len, words), np.int64, len(words))
    edges = offsets_of(sizes)
    codes = code_points("".join(words)).astype(np.uint64) + np.uint64(1)
    places = concatenated_ranges(np.zeros_like(sizes), sizes)

    def running_hash(places: Array) -> Array:
        return np.append(np.uint64(0), _mixed(places.astype(np.uint64) << 32 | codes).cumsum())

    from_start, from_end = running_hash(places), running_hash(np.repeat(sizes, sizes) - places)
    shortest = np.maximum(sizes - LONGEST_AFFIX, LEAST_STEM)
    ways = np.maximum(sizes + 1 - shortest, 0)
    owners = np.repeat(np.arange(len(words)), ways)
    cuts = edges[owners] + concatenated_ranges(shortest, ways)
    # The digits of a number are no stem and affix, and would pair each number with dozens.
    digits = np.append((codes > ord("0")) & (codes <= ord("9") + 1), False)
    kept = ~(digits[cuts - 1] & digits[cuts]) | (cuts == edges[owners + 1])
    owners, cuts = owners[kept], cuts[kept]
    starts, ends = edges[owners], edges[owners + 1]
    leads = np.where(cuts < ends, codes.take(cuts, mode="clip"), 0)
    return owners, from_start[cuts] - from_start[starts], from_end[ends] - from_end[cuts], leads


def _mixed(keys: Array) -> Array:
    for _ in range(3):
        keys = (keys ^ keys >> 32) * _MIXER
    return keys


def _runs(keys: Array) -> Array:
    """Where each run of equal keys starts, followed by where the last one ends."""
    changes = np.flatnonzero(keys[1:] != keys[:-1]) + 1
    return np.concatenate([[0], changes, [len(keys)]])
