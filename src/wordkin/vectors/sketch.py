"""A one-byte copy of the unit rows, which rules out all but a few rows of an exact search.

One query at a time runs at the speed at which memory delivers the matrix, and this copy is a
quarter of its size. Its error is bounded, so no true neighbour is ever ruled out.
"""

import numpy as np

from wordkin.runtime.arrays import Array, slices
from wordkin.runtime.kernels import kernel
from wordkin.runtime.primitives import prefetch

_LINE = 64  # bytes in a cache line, and in the widest vector register
_AHEAD = 4096
_ROUNDING = 1e-4  # generously, of a float32 cosine


class Sketch:
    """Row i's unit vector is within ``error`` of ``steps[i] * codes[i]``."""

    def __init__(self, matrix: Array, scales: Array) -> None:
        rows, dim = matrix.shape
        self._codes = np.zeros((rows, dim + -dim % _LINE), np.int8)
        self._steps = np.zeros(rows, np.float32)
        self._zero_rows = np.flatnonzero(scales == 0)
        self._error = 0.0
        for part in slices(rows, 512):
            units = matrix[part] * scales[part, None]
            self._steps[part] = steps = np.maximum(abs(units).max(1), 1e-9) / 127
            units /= steps[:, None]
            self._codes[part, :dim] = codes = np.rint(units)
            units -= codes
            self._error = max(self._error, (np.sqrt(np.vecdot(units, units)) * steps).max())

    def estimates(self, query: Array, among: int) -> tuple[Array, float]:
        """A unit query's cosines with the first ``among`` rows, and the most that any is off."""
        width = self._codes.shape[1]
        step = abs(query).max() / min(2**15 - 1, 2**31 // (128 * width))  # sums fit in int32
        coded = np.zeros(width, np.int16)
        coded[: len(query)] = np.rint(query / step)
        estimates = np.empty(among, np.float32)
        _products(self._codes, self._steps, coded, estimates)
        estimates *= step
        estimates[self._zero_rows[self._zero_rows < among]] = -np.inf
        return estimates, self._error + (1 + self._error) * step * width**0.5 / 2 + _ROUNDING


@kernel
def _products(codes: Array, steps: Array, query: Array, products: Array) -> None:
    width = codes.shape[1]
    for row in range(len(products)):
        for line in range(0, width, _LINE):
            prefetch(codes, row * width + line + _AHEAD)
        total = np.int32(0)
        for column in range(width):
            total = np.int32(total + np.int32(codes[row, column]) * np.int32(query[column]))
        products[row] = total * steps[row]
