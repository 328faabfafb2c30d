"""Single machine instructions that numba has no word for.

These definitions say what each one means, and serve when a kernel is interpreted.
`wordkin.runtime.lowering` gives numba the instructions.
"""

import numpy as np

from wordkin.runtime.arrays import Array, Bytes, Integer

LANES = 32


def trailing_zeros(bits: np.uint64) -> int:
    """The place of the lowest set bit."""
    return (int(bits) & -int(bits)).bit_length() - 1


def set_bits(bits: np.uint64) -> int:
    """How many bits are set."""
    return int(bits).bit_count()


def eight_bytes(data: Bytes, start: Integer) -> np.uint64:
    """``data[start : start + 8]`` as one little-endian number. All eight must exist."""
    return data[start : start + 8].view("<u8")[0]


def set_eight_bytes(data: Bytes, start: Integer, bits: np.uint64) -> None:
    """Write what `eight_bytes` reads."""
    data[start : start + 8].view("<u8")[0] = bits


def prefetch(array: Array, index: Integer) -> None:
    """Start to bring the array's ``index``-th element into cache. It need not exist."""


def load_lanes(block: Array, row: int) -> Array:
    """A row of `LANES` numbers, held in vector registers.

    A uint32 row is half as long: word j holds number j, and in its low half the top sixteen
    bits of number j + `LANES` / 2.
    """
    if block.dtype == np.uint32:
        return np.concatenate([block[row], block[row] << 16]).view(np.float32)
    return block[row].copy()


def store_lanes(block: Array, row: int, lanes: Array) -> None:
    """Write lanes back as a row of floats."""
    block[row] = lanes


def scale_lanes(factor: float, lanes: Array) -> Array:
    """``factor * lanes``, in the lanes' precision."""
    return lanes.dtype.type(factor) * lanes


def add_lanes(first: Array, second: Array) -> Array:
    """``first + second``; after `scale_lanes` it becomes one fused multiply-add."""
    return first + second
