"""Finding line ends and quotes in one quick pass over the bytes."""

import numpy as np

from wordkin.runtime.arrays import Array, Bytes
from wordkin.runtime.kernels import kernel
from wordkin.runtime.primitives import eight_bytes, trailing_zeros

u64 = np.uint64

_EACH_BYTE = u64(0x0101010101010101)
_LOW_BITS = u64(0x7F7F7F7F7F7F7F7F)
# Below this, NumPy's two passes take less time than loading a kernel does.
_KERNEL_FROM = 1 << 20


def places_of(data: Bytes, one: int, other: int) -> Array:
    """Where ``data`` holds either of two byte values."""
    whole = len(data) // 8 * 8 if len(data) >= _KERNEL_FROM else 0
    rest = whole + np.flatnonzero((data[whole:] == one) | (data[whole:] == other))
    if not whole:
        return rest
    places = np.empty(whole, np.uint32 if whole < 2**32 else np.int64)
    return np.concatenate([places[: _find(data[:whole], one, other, places)], rest])


def count_lines(data: bytes | memoryview) -> int:
    """How many lines end in ``data``."""
    values = np.frombuffer(data, np.uint8)
    return len(places_of(values, *b"\n\n")) or len(places_of(values, *b"\r\r"))


@kernel
def _find(data: Bytes, one: int, other: int, places: Array) -> int:
    ones, others, found = u64(one) * _EACH_BYTE, u64(other) * _EACH_BYTE, u64(0)
    for start in range(0, len(data), 8):
        word = eight_bytes(data, start)
        a, b = word ^ ones, word ^ others
        # Adding carries into a byte's top bit unless its low bits are all zero.
        hits = ~(
            (((a & _LOW_BITS) + _LOW_BITS | a) & ((b & _LOW_BITS) + _LOW_BITS | b)) | _LOW_BITS
        )
        while hits:
            places[found] = start + (trailing_zeros(hits) >> 3)
            found += u64(1)
            hits &= hits - u64(1)
    return int(found)
