"""Single machine instructions that numba has no word for.

These definitions say what each one means, and serve when a kernel is interpreted.
`wordkin.runtime.lowering` gives numba the instructions.
"""

import numpy as np

from wordkin.runtime.arrays import Array, Bytes


def trailing_zeros(bits: np.uint64) -> int:
    """The place of the lowest set bit."""
    return (int(bits) & -int(bits)).bit_length() - 1


def eight_bytes(data: Bytes, start: int) -> np.uint64:
    """``data[start : start + 8]`` as one little-endian number. All eight must exist."""
    return data[start : start + 8].view("<u8")[0]


def prefetch(array: Array, index: int) -> None:
    """Start to bring the array's ``index``-th element into cache. It need not exist."""
