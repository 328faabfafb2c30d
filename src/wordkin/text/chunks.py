"""Number the distinct chunks of UTF-8 text, straight from its bytes.

A chunk is a run of bytes that no token can reach out of. The tokenizer's rules are then applied
once to each distinct chunk rather than to all the text, so they exist only once, in Python.
"""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordkin.runtime.arrays import Array, Bytes, Integer
from wordkin.runtime.kernels import kernel, kernel_helper
from wordkin.runtime.primitives import eight_bytes, prefetch
from wordkin.text.tokenizer import Tokenizer

u64 = np.uint64

_SPACE = 32
_SPACES = u64(0x2020202020202020)
_MIX = u64(0x9E3779B97F4A7C15)
_LONG = u64(1 << 63)
_LOW_BYTES = np.array([(1 << 8 * n) - 1 for n in range(9)], u64)
_AHEAD = 64
_PADDING = 16  # keys are read in whole words, past the end of the last chunk

# What a character does. A chunk starts where the role exceeds "the byte before was in a chunk".
# ASCII may also separate chunks, which is role 0.
_CONTINUES, _OPENS = 1, 3


class Chunks(NamedTuple):
    """Chunk i is ``text[starts[i] : ends[i]]``. The text is padded and holds no other chunk."""

    text: Bytes
    starts: NDArray[np.uint32]
    ends: NDArray[np.uint32]


def find_chunks(data: Bytes, offsets: Array, tokenizer: Tokenizer) -> tuple[Chunks, Array]:
    """The chunks of some documents, and the number of chunks before each document."""
    data = data.view()
    data.flags.writeable = False  # one compiled variant serves every source
    text = np.empty(len(data) + _PADDING, np.uint8)
    starts, ends = np.empty((2, len(data) + 1), np.uint32)
    before = np.empty(len(offsets) - 1, np.int64)
    offsets = np.array(offsets, np.int64)
    found = _find.sized(len(data))(data, offsets, *_tables(tokenizer), text, starts, ends, before)
    return Chunks(text, starts[:found], ends[:found]), before


class ChunkTable:
    """Gives each distinct chunk a number, in order of first appearance, and counts it."""

    def __init__(self, expected: int) -> None:
        self._size = np.zeros(1, np.int64)
        self._text = np.empty(0, np.uint8)
        self._offsets = np.zeros(1, np.uint32)
        self._counts = np.zeros(0, np.int64)
        self._make_room(expected, 8 * expected)

    def __len__(self) -> int:
        return int(self._size[0])

    @property
    def counts(self) -> NDArray[np.int64]:
        return self._counts[: len(self)]

    def distinct(self, first: int = 0) -> Chunks:
        """The chunks from number ``first`` on, each followed by a space."""
        offsets = self._offsets[first : len(self) + 1] - self._offsets[first]
        text = self._text[self._offsets[first] :][: offsets[-1] + _PADDING]
        return Chunks(text, offsets[:-1], offsets[1:] - 1)

    def add(self, chunks: Chunks) -> NDArray[np.int32]:
        """The number of each of ``chunks``."""
        numbers = np.empty(len(chunks.starts), np.int32)
        keys, done = np.empty((_AHEAD, 3), u64), 0
        while True:
            table = self._slots, self._text, self._offsets, self._counts, self._size
            number: Any = _number.sized(5 * len(numbers))
            done = number(*chunks, done, *table, numbers, keys)
            if done == len(numbers):
                return numbers
            length = int(self._offsets[len(self)]) + int(chunks.ends[done] - chunks.starts[done])
            self._make_room(2 * len(self), 2 * length)

    def _make_room(self, chunks: int, length: int) -> None:
        held, counts = self.distinct(), self.counts
        room = max(1 << chunks.bit_length(), len(self._counts))
        self._slots = np.zeros((2 * room, 3), u64)
        self._text = np.empty(max(length + 2 * _PADDING, len(self._text)), np.uint8)
        self._offsets = np.zeros(room + 1, np.uint32)
        self._counts = np.zeros(room, np.int64)
        self._size[0] = 0
        self.add(held)
        self._counts[: len(counts)] = counts


@functools.cache
def _tables(tokenizer: Tokenizer) -> tuple[Bytes, Bytes]:
    """The role of each character below U+10000, and what stands for each byte in a chunk."""
    roles = np.full(0x10000, _OPENS, np.uint8)
    characters = np.arange(128, len(roles), dtype="<u4").tobytes().decode("utf-32-le", "replace")
    for first, last in tokenizer.joining_runs(characters):
        roles[128 + first : 128 + last] = _CONTINUES
    spelled = np.arange(256, dtype=np.uint8)
    for byte in range(128):
        if tokenizer.sentences:  # a stop is judged by the punctuation around it
            roles[byte] = chr(byte) not in " \t\n\r"
        else:
            roles[byte] = len(tokenizer(f"a{chr(byte)}a")[0]) == 3
        spelled[byte] = ord(tokenizer.spelling(chr(byte)))
    return roles, spelled


@kernel
def _find(
    data: Bytes,
    offsets: Array,
    roles: Bytes,
    spelled: Bytes,
    text: Bytes,
    starts: Array,
    ends: Array,
    before: Array,
) -> int:
    # Word lengths cannot be predicted, so edges are written always and kept by arithmetic.
    started = ended = u64(0)
    for document in range(len(before)):
        before[document] = started
        inside = u64(0)
        place, stop = u64(offsets[document]), u64(offsets[document + 1])
        while place < stop:
            # The inner loop takes one character of any kind, then all the ASCII after it.
            byte = data[place]
            role = u64(roles[byte] if byte < 128 else _role_beyond_ascii(data, place, roles))
            while True:
                text[place] = spelled[byte]
                starts[started] = place
                ends[ended] = place
                started += u64(role > inside)
                ended += inside & u64(role != _CONTINUES)
                inside = role & u64(1)
                place += u64(1)
                if place == stop or data[place] >= 128:
                    break
                byte = data[place]
                role = u64(roles[byte])
        ends[ended] = stop
        ended += inside
    return int(started)


@kernel_helper
def _role_beyond_ascii(data: Bytes, place: Any, roles: Bytes) -> Integer:
    """A character's role belongs to its first byte, and a rare one of four bytes continues."""
    place, last = np.int64(place), len(data) - 1
    lead = np.int64(data[u64(place)])
    second = np.int64(data[u64(min(place + 1, last))]) & 63
    third = np.int64(data[u64(min(place + 2, last))]) & 63
    code = (lead & 31) << 6 | second if lead < 0xE0 else (lead & 15) << 12 | second << 6 | third
    role = np.int64(roles[u64(code)])
    # A malformed character must stay in a chunk, where decoding will find it.
    return role | _CONTINUES if (lead >= 0xC0) & (lead < 0xF0) else _CONTINUES


@kernel_helper
def _word_at(text: Bytes, place: Any, end: Any) -> np.uint64:
    """Up to eight bytes before ``end``, coded so that only the missing ones are zero."""
    return (eight_bytes(text, place) ^ _SPACES) & _LOW_BYTES[u64(max(0, min(end - place, 8)))]


@kernel_helper
def _key(text: Bytes, start: Integer, end: Integer) -> tuple[np.uint64, np.uint64]:
    """Two words: up to 15 bytes the chunk itself, and beyond that its start and a hash."""
    head, tail = _word_at(text, start, end), _word_at(text, start + 8, end)
    if end - start > 15:
        for place in range(start + 16, end, 8):
            tail = (tail ^ (tail >> u64(32))) * _MIX + _word_at(text, place, end)
        tail = (tail ^ (tail >> u64(32))) * _MIX | _LONG
    return head, tail


@kernel_helper
def _slot_of(head: np.uint64, tail: np.uint64, mask: np.uint64) -> np.uint64:
    mixed = (head ^ (head >> u64(29)) ^ (tail * _MIX)) * _MIX
    return (mixed ^ (mixed >> u64(32))) >> u64(8) & mask


@kernel
def _number(
    text: Bytes,
    starts: Array,
    ends: Array,
    first: int,
    slots: Array,
    kept: Bytes,
    offsets: Array,
    counts: Array,
    size: Array,
    numbers: Array,
    keys: Array,
) -> int:
    """Number chunks from ``first`` on, and return where the table became full.

    A slot is a key and a number. Where the key holds a hash, the kept bytes decide.
    """
    mask = u64(len(slots) - 1)
    for i in range(max(first, 0), len(starts)):
        # Keys are made some way ahead, so that their slots are in cache when their turn comes.
        turn = u64(i - first) % u64(_AHEAD)
        for ahead in range(min(_AHEAD, len(starts) - i) if turn == 0 else 0):
            chunk = u64(i + ahead)
            head, tail = _key(text, np.int64(starts[chunk]), np.int64(ends[chunk]))
            slot = _slot_of(head, tail, mask)
            keys[ahead, 0], keys[ahead, 1], keys[ahead, 2] = head, tail, slot
            prefetch(slots, slot * u64(3))
            prefetch(slots, slot * u64(3) + u64(2))
        head, tail, slot = keys[turn, 0], keys[turn, 1], keys[turn, 2]
        start, end = np.int64(starts[i]), np.int64(ends[i])
        while True:
            number = slots[slot, 2]
            if slots[slot, 0] == head and slots[slot, 1] == tail:
                if tail < _LONG:
                    break
                shift = np.int64(offsets[number]) - start
                same = np.int64(offsets[number + u64(1)]) - 1 == end + shift
                for place in range(start + 8, end, 8):
                    same = same and _word_at(text, place, end) == _word_at(
                        kept, place + shift, end + shift
                    )
                if same:
                    break
            elif slots[slot, 0] == 0:
                number = u64(size[0])
                shift = np.int64(offsets[number]) - start
                if size[0] == len(counts) or end + shift + _PADDING >= len(kept):
                    return i
                for place in range(start, end):
                    kept[u64(place + shift)] = text[u64(place)]
                kept[end + shift] = _SPACE
                offsets[number + u64(1)] = end + shift + 1
                slots[slot, 0], slots[slot, 1], slots[slot, 2] = head, tail, number
                size[0] += 1
                break
            slot = (slot + u64(1)) & mask
        numbers[i] = number
        counts[number] += 1
    return len(starts)
