"""The left factors of weighted counts, and which words they say something about."""

from typing import NamedTuple

import numpy as np

from wordkin.runtime.arrays import Array
from wordkin.runtime.executor import Threads
from wordkin.runtime.primitives import LANES
from wordkin.vectors.solver.lanczos import gram_eigenpairs, leading_eigenpairs
from wordkin.vectors.solver.operators import SparseOperator
from wordkin.vectors.solver.svd import column_signs, fits_lapack

# A row of U this far below the typical length may be nothing but the solver's error...
_SUSPECT = 0.05
# ...and a row or a singular value this far below the largest is nothing but rounding.
_ROUNDING = 1e-7


class Factors(NamedTuple):
    u: Array
    """(words, k), with columns of unit length and either sign."""
    s: Array
    """Descending; exactly zero past the matrix's rank."""
    signs: Array
    """What gives the columns of ``u`` their fixed signs."""
    usable: Array
    """Which rows of ``u`` are more than noise."""


def factorise(
    operator: SparseOperator, k: int, tolerance: float | None, seed: int, pool: Threads
) -> Factors:
    """The first ``k`` left singular vectors of a matrix with no negative entry."""
    rows = operator.shape[0]
    exact = fits_lapack(operator.shape)
    if exact:
        dense = operator.to_dense()
        u, squares = gram_eigenpairs(dense @ dense.T, k)
    else:
        u, squares = leading_eigenpairs(operator, k, tolerance, seed, pool)
    s = np.sqrt(np.maximum(squares, 0))
    s[s <= _ROUNDING * s[0]] = 0
    rank = np.count_nonzero(s)
    lengths = np.sqrt(np.einsum("ij,ij->i", u[:, :rank], u[:, :rank]))
    usable = lengths > _ROUNDING * lengths.max()
    if not exact:
        usable = _connected(operator, lengths >= _SUSPECT * (rank / rows) ** 0.5, usable)
    return Factors(u, s, column_signs(u, pool), usable)


def _connected(operator: SparseOperator, sound: Array, candidates: Array) -> Array:
    """The candidates that shared contexts link to a sound row.

    The exact vector of any other word is zero, as its group has none of the leading directions.
    """
    while (candidates & ~sound).any():
        block = np.repeat(sound.astype(np.float32)[:, None], LANES, axis=1)
        reached = sound | (operator.gram_times(block, rough=True)[:, 0] > 1e-20)
        if (reached == sound).all():
            break
        sound = reached
    return sound & candidates
