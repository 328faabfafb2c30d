"""Group the places in a text by the character n-gram that starts there, exactly.

Characters are small positive codes, and `STOP` stands between documents. The places that share a
gram are divided by the character that follows it, as in a radix sort, so one pass for each length
gives the grams of every length. Nothing is hashed.
"""

import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from wordkin.runtime.arrays import Ints, code_points, concatenated_ranges, offsets_of
from wordkin.runtime.checks import check_integer
from wordkin.runtime.errors import WordkinError
from wordkin.runtime.kernels import kernel
from wordkin.runtime.primitives import prefetch

if TYPE_CHECKING:
    from scipy.sparse import csr_array

STOP = 0
MAX_GRAM_LENGTH = 256
CODE_POINTS = sys.maxunicode + 1
_WINDOW = 8


class Grams(NamedTuple):
    """The grams of one length: gram i starts at ``order[first[i] : first[i] + counts[i]]``."""

    length: int
    first: Ints
    counts: Ints


def check_lengths(lengths: Iterable[int], name: str = "lengths") -> list[int]:
    """The distinct ``lengths`` in ascending order, if they are one or more usable lengths."""
    listed = list(lengths) if isinstance(lengths, Iterable) else []
    if not listed:
        raise WordkinError(f"{name} must list whole numbers, such as [3, 4, 5]; got {lengths!r}.")
    return sorted({check_integer(f"Each of {name}", n, most=MAX_GRAM_LENGTH) for n in listed})


def group_grams(
    codes: Ints, order: Ints, lengths: Sequence[int], *, kinds: int, min_count: int = 1
) -> list[Grams]:
    """Sort the places in ``order`` by their grams, and list those for each of ``lengths``.

    ``lengths`` ascend, codes are below ``kinds``, and ``codes`` ends with ``lengths[-1]`` stops.
    A gram that holds a stop, or that starts at fewer than ``min_count`` places, is left out.
    """
    size, grams = len(order), []
    first, counts = np.zeros(1, order.dtype), np.full(1, size, order.dtype)
    tally, seen = np.zeros((2, kinds + 1), order.dtype)
    spare, window = np.empty_like(order), np.empty((_WINDOW, size), codes.dtype)
    for done in range(0, lengths[-1], _WINDOW):
        window, rank = window[: lengths[-1] - done], np.arange(size, dtype=order.dtype)
        _gather.sized(window.size)(codes[done:], order, first, counts, window)
        for length, following in enumerate(window, done + 1):
            longer = np.empty((2, size + 1), order.dtype)
            divide = _divide.sized(4 * size)
            found = divide(following, rank, first, counts, min_count, tally, seen, spare, longer)
            first, counts = longer[:, :found].copy()
            if length in lengths:
                grams.append(Grams(length, first, counts))
        order[:] = order.take(rank)
        if not found:
            break
    return grams


def word_ngrams(words: Sequence[str], lengths: Iterable[int] = range(3, 7)) -> "csr_array":
    """How often each word holds each gram: int32, of shape (words, distinct grams).

    A word has a boundary mark at each end, which counts towards a gram's length and equals no
    real character.
    """
    from scipy.sparse import csc_array

    lengths = check_lengths(lengths)
    sizes = np.fromiter(map(len, words), np.int64, len(words))
    points = code_points("".join(words))
    present = np.bincount(points, minlength=1) > 0
    boundary = STOP + 1
    code_of = (np.cumsum(present) + boundary).astype(np.int32)

    edges = offsets_of(sizes + 3)  # two marks and a stop
    codes = np.full(edges[-1] + lengths[-1], STOP, np.min_scalar_type(code_of[-1]))
    codes[concatenated_ranges(edges[:-1] + 1, sizes)] = code_of.take(points)
    codes[edges[:-1]] = codes[edges[1:] - 2] = boundary
    places = concatenated_ranges(edges[:-1], np.maximum(sizes + 3 - lengths[0], 0))
    word_at = np.repeat(np.arange(len(words), dtype=np.int32), sizes + 3)

    rows: list[Ints] = [word_at[:0]]
    counts: list[Ints] = [sizes[:0]]
    for grams in group_grams(codes, places, lengths, kinds=int(code_of[-1]) + 1):
        rows.append(word_at.take(places.take(concatenated_ranges(grams.first, grams.counts))))
        counts.append(grams.counts)
    starts = offsets_of(np.concatenate(counts))
    starts = starts.astype(np.int32) if starts[-1] < 2**31 else starts
    by_gram = (np.ones(starts[-1], np.int32), np.concatenate(rows), starts)
    matrix = csc_array(by_gram, shape=(len(words), len(starts) - 1)).tocsr()
    matrix.sum_duplicates()
    return matrix


@kernel
def _gather(codes: Ints, order: Ints, first: Ints, counts: Ints, window: Ints) -> None:
    """Copy the codes at the grams' places, so that each is fetched from the whole text once."""
    for gram in range(len(first)):
        for slot in range(np.uint64(first[gram]), np.uint64(first[gram] + counts[gram])):
            prefetch(codes, order[min(slot + np.uint64(24), np.uint64(len(order) - 1))])
            place = np.uint64(order[slot])
            for step in range(np.uint64(len(window))):
                window[step, slot] = codes[place + np.uint64(step)]


@kernel
def _divide(
    following: Ints,
    rank: Ints,
    first: Ints,
    counts: Ints,
    min_count: int,
    tally: Ints,
    seen: Ints,
    spare: Ints,
    longer: Ints,
) -> int:
    """Sort each gram's part of ``rank`` by the following code, and list the ``longer`` grams."""
    found = 0
    for gram in range(len(first)):
        start, kinds = int(first[gram]), 0
        own = rank[start : start + counts[gram]]
        for n in range(len(own)):
            spare[n] = own[n]
            code = following[np.uint64(own[n])]
            seen[np.uint64(kinds)] = code
            kinds += int(tally[code] == 0)
            tally[code] += 1
        for code in seen[:kinds]:
            count, tally[code] = int(tally[code]), start
            longer[0, found], longer[1, found] = start, count
            found += int((count >= min_count) & (code != STOP))
            start += count
        for n in range(len(own) if kinds > 1 else 0):
            code = following[np.uint64(spare[n])]
            rank[np.uint64(tally[code])] = spare[n]
            tally[code] += 1
        for code in seen[:kinds]:
            tally[code] = 0
    return found
