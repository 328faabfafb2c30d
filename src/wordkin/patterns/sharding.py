"""Dealing the places of a text into shards, so that all the occurrences of a gram meet in one.

A place goes by a hash of its first characters. Collisions only share a shard.
"""

import numpy as np

from wordkin.patterns.coded import CodedText
from wordkin.runtime.arrays import Array, Bytes, Ints, offsets_of, slices
from wordkin.runtime.executor import Threads
from wordkin.runtime.kernels import kernel, kernel_helper
from wordkin.runtime.primitives import eight_bytes

_HASH_BITS = 18
_MIXER = 0x9E3779B97F4A7C15
_HASHED_BYTES = 16
_SHARD_PLACES, _MAX_SHARDS = 1 << 17, 1024
_PART_PLACES = 1 << 20


def sharded(
    text: CodedText, prefix: int, near: Ints | None, executor: Threads
) -> tuple[Ints, list[int]]:
    """The places of the text, shard by shard, and where each shard starts.

    With ``near``, a place is sure to be there only if its ``prefix`` is like that at one of these.
    """
    dtype = np.int32 if len(text.codes) < 2**31 else np.int64
    if len(text) < _SHARD_PLACES:
        return np.arange(len(text), dtype=dtype), [0, len(text)]
    size = min(prefix * text.codes.itemsize, _HASHED_BYTES)
    masks = np.frombuffer((b"\xff" * size).ljust(_HASHED_BYTES, b"\0"), "<u8")
    hashing = text.codes.view(np.uint8), text.codes.itemsize, masks

    shards = min(len(text) // _SHARD_PLACES, _MAX_SHARDS)
    shard_of = (np.arange(1 << _HASH_BITS) % shards).astype(np.uint16)
    if near is not None:
        shards = shards // 16 + 1
        shard_of.fill(shards)  # left out
        _admit(*hashing, near, shard_of, shards)

    parts = list(slices(len(text), _PART_PLACES))
    hands = np.zeros((len(parts), shards + 1), np.int64)

    def deal(number: int, order: Ints) -> None:
        _deal(*hashing, parts[number].start, parts[number].stop, shard_of, hands[number], order)

    executor.run(deal, range(len(parts)), np.empty(0, dtype))
    slots = offsets_of(hands[:, :-1].T.ravel())
    hands[:, :-1] = slots[:-1].reshape(shards, -1).T
    order = np.empty(slots[-1], dtype)
    executor.run(deal, range(len(parts)), order)
    return order, slots[:: len(parts)].tolist()


@kernel_helper
def _hash(data: Bytes, start: int, masks: Array) -> np.uint64:
    mixed = (eight_bytes(data, start + 8) & masks[1]) * np.uint64(_MIXER)
    mixed = (mixed + (eight_bytes(data, start) & masks[0])) * np.uint64(_MIXER)
    return mixed >> np.uint64(64 - _HASH_BITS)


@kernel
def _admit(data: Bytes, width: int, masks: Array, near: Ints, shard_of: Ints, shards: int) -> None:
    for place in near:
        hashed = _hash(data, place * width, masks)
        shard_of[hashed] = hashed % np.uint64(shards)


@kernel
def _deal(
    data: Bytes,
    width: int,
    masks: Array,
    start: int,
    stop: int,
    shard_of: Ints,
    hand: Ints,
    order: Ints,
) -> None:
    """Put each place in the next slot of its shard, or only count them if ``order`` is empty."""
    for place in range(start, stop):
        shard = shard_of[_hash(data, place * width, masks)]
        if shard < len(hand) - 1:
            if len(order):
                order[np.uint64(hand[shard])] = place
            hand[shard] += 1
