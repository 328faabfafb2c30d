"""Dealing the places of a text into shards, so that all the occurrences of a gram meet in one.

A place goes by a hash of its first characters. Collisions only share a shard.
"""

import numpy as np

from wordkin.patterns.coded import CodedText
from wordkin.runtime.arrays import Array, Bytes, Ints, offsets_of, slices
from wordkin.runtime.executor import Threads
from wordkin.runtime.kernels import kernel
from wordkin.runtime.primitives import eight_bytes

MIXER = 0x9E3779B97F4A7C15
_HASHED_BYTES = 16
_SHARD_PLACES, _MAX_SHARDS = 1 << 17, 1024
_PART_PLACES = 1 << 20


def sharded(text: CodedText, prefix: int, executor: Threads) -> tuple[Ints, list[int]]:
    """The places of the text, shard by shard, and where each shard starts."""
    dtype = np.int32 if len(text.codes) < 2**31 else np.int64
    if len(text) < _SHARD_PLACES:
        return np.arange(len(text), dtype=dtype), [0, len(text)]
    size = min(prefix * text.codes.itemsize, _HASHED_BYTES)
    masks = np.frombuffer((b"\xff" * size).ljust(_HASHED_BYTES, b"\0"), "<u8")
    shards = min(len(text) // _SHARD_PLACES, _MAX_SHARDS)
    parts = list(slices(len(text), _PART_PLACES))
    hands = np.zeros((len(parts), shards), np.int64)

    def deal(number: int, order: Ints) -> None:
        data, part = text.codes.view(np.uint8), parts[number]
        _deal(data, text.codes.itemsize, masks, part.start, part.stop, hands[number], order)

    executor.run(deal, range(len(parts)), np.empty(0, dtype))
    slots = offsets_of(hands.T.ravel())
    hands[:] = slots[:-1].reshape(shards, -1).T
    order: Ints = np.empty(len(text), dtype)
    executor.run(deal, range(len(parts)), order)
    return order, slots[:: len(parts)].tolist()


@kernel
def _deal(
    data: Bytes, width: int, masks: Array, start: int, stop: int, hand: Ints, order: Ints
) -> None:
    """Put each place in the next slot of its shard, or only count them if ``order`` is empty."""
    for place in range(start, stop):
        mixed = (eight_bytes(data, place * width + 8) & masks[1]) * np.uint64(MIXER)
        mixed = (mixed + (eight_bytes(data, place * width) & masks[0])) * np.uint64(MIXER)
        shard = (mixed >> np.uint64(32)) * np.uint64(len(hand)) >> np.uint64(32)
        if len(order):
            order[np.uint64(hand[shard])] = place
        hand[shard] += 1
