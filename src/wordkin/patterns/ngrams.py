"""Group the places in a text by the character n-gram that starts there, exactly.

Characters are small positive codes, and `STOP` stands between documents. Several codes and a
place fit in one 64-bit key, so a few calls of NumPy's vectorised sort order the places by their
grams of every length at once. Nothing is hashed and nothing is compiled.
"""

import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from wordkin.runtime.arrays import Array, Ints, concatenated_ranges, offsets_of
from wordkin.runtime.checks import check_integer
from wordkin.runtime.errors import WordkinError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

STOP = 0
MAX_GRAM_LENGTH = 256
CODE_POINTS = sys.maxunicode + 1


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


def code_points(text: str) -> Ints:
    """The Unicode number of each character."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def group_grams(
    codes: Ints, order: Ints, lengths: Sequence[int], *, kinds: int, min_count: int = 1
) -> Iterator[Grams]:
    """Sort the places in ``order`` by their grams, and yield those for each of ``lengths``.

    ``lengths`` ascend, codes are below ``kinds``, and ``codes`` ends with ``lengths[-1]`` stops.
    A gram that holds a stop, or that starts at fewer than ``min_count`` places, is left out.
    """
    bits = max(kinds - 1, 1).bit_length()
    places, slots = order.astype(np.int64), np.arange(len(order))
    keys, prefixes, done = np.zeros(len(order), np.int64), 1, 0
    while len(places):
        spare = 63 - len(places).bit_length() - (prefixes - 1).bit_length()
        steps = min(max(spare // bits, 1), lengths[-1] - done)
        room = np.zeros(len(places), np.uint8)
        for step in range(steps):
            following = codes[done + step :].take(places)
            room += (following != STOP) & (room == step)
            keys <<= bits
            keys |= following
        keys, moved = sorted_keys(keys, packed=spare >= bits)
        places, room = places.take(moved), room.take(moved)
        order[slots] = places
        changes = keys[1:] ^ keys[:-1]
        for step in range(1, steps + 1):
            if done + step in lengths or step == steps:
                first = np.flatnonzero(np.append(True, changes >= 1 << bits * (steps - step)))
                counts = np.diff(first, append=len(places))
                wanted = np.flatnonzero((counts >= min_count) & (room.take(first) >= step))
                first, counts = first.take(wanted), counts.take(wanted)
                if done + step in lengths:
                    yield Grams(done + step, slots.take(first), counts)
        done, prefixes = done + steps, len(counts)
        if done == lengths[-1]:
            return
        alive = concatenated_ranges(first, counts)
        places, slots = places.take(alive), slots.take(alive)
        keys = np.repeat(np.arange(prefixes), counts)


def word_ngrams(words: Sequence[str], lengths: Iterable[int] = range(3, 7)) -> "csr_array":
    """How often each word holds each gram: int32, of shape (words, distinct grams).

    A word has a boundary mark at each end, which counts towards a gram's length and equals no
    real character. Columns are in order of length, then of code point.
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


def sorted_keys(keys: Array, *, packed: bool = True) -> tuple[Array, Ints]:
    """The int64 keys in order, and where each came from. ``keys`` is overwritten.

    ``packed`` says that each key has room to spare for the bits of an index.
    """
    if not packed:
        order = np.argsort(keys)
        return keys.take(order), order
    # Sorting values is several times faster than argsort, so each key carries its own index.
    shift = len(keys).bit_length()
    keys <<= shift
    keys |= np.arange(len(keys))
    keys.sort()
    return keys >> shift, keys & ((1 << shift) - 1)
