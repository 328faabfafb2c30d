"""Short names for array types, and the array idioms that several stages share."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Bytes = NDArray[np.uint8]
Integer = int | np.integer[Any]
Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]


def offsets_of(lengths: ArrayLike) -> NDArray[np.int64]:
    """Where each of some consecutive runs starts, followed by where the last one ends."""
    lengths = np.asarray(lengths, dtype=np.int64)
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def concatenated_ranges(starts: Ints, lengths: Ints) -> NDArray[np.int64]:
    """``arange(start, start + length)`` for every pair, joined."""
    offsets = offsets_of(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])


def code_points(text: str) -> Ints:
    """The Unicode number of each character."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def characters_of(points: Ints) -> str:
    """The text with these `code_points`."""
    return points.tobytes().decode("utf-32-le", "surrogatepass")


def slices(length: int, step: int) -> Iterator[slice]:
    """``range(length)`` in slices of ``step``."""
    return (slice(start, min(start + step, length)) for start in range(0, length, step))


def balanced_slices(costs: ArrayLike, target: float) -> list[slice]:
    """Consecutive slices that each cost about ``target``, or hold one item that costs more."""
    total = np.cumsum(costs, dtype=np.float64)
    cuts = np.flatnonzero(np.diff(total // target)) + 1
    edges = [0, *cuts.tolist(), len(total)]
    return [slice(start, stop) for start, stop in pairwise(edges) if stop > start]


def unit_rows(matrix: Floats) -> Floats:
    """Rows scaled to length one; zero rows stay zero."""
    lengths = np.sqrt(np.einsum("...i,...i->...", matrix, matrix))[..., None]
    return matrix / np.where(lengths > 0, lengths, 1)
