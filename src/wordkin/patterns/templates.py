"""Patterns that may hold wildcards, as rows of character ids in which a blank matches anything."""

import re
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, vstack

from wordkin.patterns.alphabet import BLANK, UNKNOWN, Alphabet, Ids
from wordkin.patterns.coded import CHUNK
from wordkin.runtime.arrays import concatenated_ranges, offsets_of, slices
from wordkin.text.sources.cutting import groups

WILDCARD_SIGN = "·"
UNKNOWN_SIGN = "\ufffd"
ANY_CHARACTER = r"[\s\S]"
_SPECIAL = re.compile(r"[\\.^$*+?()\[\]{}|]")
_WORDS_AT_ONCE = 1 << 16


def spelled(row: Ids, alphabet: Alphabet) -> str:
    """A pattern for people to read."""
    return "".join(
        WILDCARD_SIGN if category is None else UNKNOWN_SIGN if category == UNKNOWN else category
        for category in _categories(row, alphabet)
    )


def regex_parts(row: Ids, alphabet: Alphabet) -> list[str]:
    """For each column of a pattern, a regular expression that takes one character."""

    def part(category: str | None) -> str:
        if category == UNKNOWN and len(alphabet) > 1:
            return f"[^{''.join(re.escape(c) for c in alphabet.categories if c != UNKNOWN)}]"
        if category is None or category == UNKNOWN:
            return ANY_CHARACTER
        return _SPECIAL.sub(r"\\\g<0>", category)

    return list(map(part, _categories(row, alphabet)))


def left_aligned(rows: Ids) -> Ids:
    """The patterns with the wildcards at their start moved to their end."""
    width = rows.shape[1]
    columns = (np.argmax(rows != BLANK, axis=1)[:, None] + np.arange(width)) % width
    return np.take_along_axis(rows, columns, axis=1)


def occurrences(rows: Ids, alphabet: Alphabet, texts: Sequence[str]) -> csr_array:
    """Whether each left-aligned pattern occurs in each text: float32, (texts, patterns).

    One bit stands for each pattern, so 64 are matched at once.
    """
    patterns, width = rows.shape
    accepts = np.zeros((width, len(alphabet) + 1, -(-patterns // 64) * 64), bool)
    wanted = rows.T[:, None]
    accepts[..., :patterns] = (wanted == BLANK) | (wanted == np.arange(len(alphabet) + 1)[:, None])
    bits = np.packbits(accepts, axis=2).view(np.uint64)  # the id of a blank finds the last row

    def search(group: list[str]) -> csr_array:
        sizes = np.array(list(map(len, group)), np.int64)
        offsets = offsets_of(sizes + width)  # blanks keep a match from reaching the next text
        ids = np.full(offsets[-1] + width, BLANK, np.int32)
        ids[concatenated_ranges(offsets[:-1], sizes)] = alphabet.ids("".join(group))
        found = np.zeros((len(group), bits.shape[2]), np.uint64)
        for part in slices(offsets[-1], _WORDS_AT_ONCE // bits.shape[2] + 1):
            matches = bits[0].take(ids[part], axis=0)
            for column in range(1, width):
                matches &= bits[column].take(ids[column:][part], axis=0)
            first, last = np.searchsorted(offsets, [part.start, part.stop - 1], "right") - 1
            starts = np.maximum(offsets[first : last + 1] - part.start, 0)
            found[first : last + 1] |= np.bitwise_or.reduceat(matches, starts, axis=0)
        flags = np.unpackbits(found.view(np.uint8), axis=1, count=patterns)
        return csr_array(flags.view(bool), dtype=np.float32)

    return vstack(list(map(search, groups(texts, CHUNK))) or [search([])], format="csr")


def _categories(row: Ids, alphabet: Alphabet) -> list[str | None]:
    """A pattern's categories up to its last, with None for a wildcard."""
    used = np.trim_zeros(row - BLANK, "b") + BLANK
    return [None if place == BLANK else alphabet.categories[place] for place in used.tolist()]
