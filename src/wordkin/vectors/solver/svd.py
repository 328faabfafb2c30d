"""`truncated_svd`, for any matrix."""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from wordkin.runtime.arrays import Array, slices
from wordkin.runtime.checks import MAX_DIM, check_integer, check_number
from wordkin.runtime.errors import WordkinError
from wordkin.runtime.executor import Threads
from wordkin.runtime.primitives import LANES
from wordkin.vectors.solver.lanczos import leading_eigenpairs, worth_packing
from wordkin.vectors.solver.operators import DenseOperator, Operator, SparseOperator, term_of

# Work, in multiply-adds, that is over in a moment.
_QUICK_FOR_LAPACK = 2e8
_MOSTLY_ZERO = 0.05


class SVD(NamedTuple):
    u: Array
    s: Array
    vt: Array


def truncated_svd(
    matrix: Any,
    k: int,
    *,
    tolerance: float | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> SVD:
    """The ``k`` largest singular values of a sparse or dense matrix, with their vectors.

    Returns ``u`` (rows × k), ``s`` (descending) and ``vt`` (k × columns): float32 for a float32
    matrix, otherwise float64. The largest entry of each column of ``u`` is positive.

    Iteration stops once the energy Σs² that further steps would add is measured to be below
    ``tolerance``, as a share. By default that is 0.001, and full precision for a small problem.
    """
    matrix = _as_floats(matrix)
    if check_integer("k", k, most=MAX_DIM) > min(matrix.shape):
        raise WordkinError(
            f"k={k} is more than a {matrix.shape[0]:,} × {matrix.shape[1]:,} matrix has "
            f"singular values. Give at most {min(matrix.shape):,}."
        )
    if tolerance is not None:
        tolerance = check_number("tolerance", tolerance, least=0, most=1)
    if not (sparse.issparse(matrix) or fits_lapack(matrix.shape)):
        matrix = _sparse_if_mostly_zero(matrix)
    seed, scale = check_integer("seed", seed, least=0), _scale_of(matrix)
    matrix = matrix if scale == 1 else matrix / matrix.dtype.type(scale)

    with Threads(threads) as pool:
        if fits_lapack(matrix.shape):
            u, s, vt = _lapack_svd(matrix.toarray() if sparse.issparse(matrix) else matrix, k)
        else:
            u, s, vt = _iterated_svd(matrix, k, tolerance, seed, pool)
        signs = column_signs(u, pool)
        pool.run(lambda part: np.multiply(part, signs, out=part), [u, vt.T])
    return SVD(*(part.astype(matrix.dtype, copy=False) for part in (u, s * scale, vt)))


def fits_lapack(shape: tuple[int, ...]) -> bool:
    """Whether the whole dense SVD takes less time than starting the kernels."""
    return math.prod(shape) * max(min(shape), 50) <= _QUICK_FOR_LAPACK


def _lapack_svd(matrix: Array, k: int) -> SVD:
    u, s, vt = np.linalg.svd(matrix.astype(np.float64), full_matrices=False)
    return SVD(u[:, :k].copy(), s[:k], vt[:k].copy())


def column_signs(u: Array, pool: Threads) -> Array:
    """The signs that make each column's largest entry positive; of equal ones, the first."""
    extremes = pool.map(lambda rows: (u[rows].max(0), -u[rows].min(0)), slices(len(u), 2048))
    highest, lowest = np.max(list(extremes), axis=0)
    signs = np.where(highest >= lowest, 1, -1).astype(u.dtype)
    for column in np.flatnonzero(np.isclose(highest, lowest, rtol=1e-6, atol=0)):
        first = np.argmax(np.abs(u[:, column]) >= highest[column] * (1 - 2e-6))
        signs[column] = -1 if u[first, column] < 0 else 1
    return signs


def _iterated_svd(matrix: Any, k: int, tolerance: float | None, seed: int, pool: Threads) -> SVD:
    tall = matrix.shape[0] > matrix.shape[1]  # the basis lives on the shorter side
    operator: Operator
    if sparse.issparse(matrix):
        term = term_of(matrix, pool)
        operator = SparseOperator([term.transposed() if tall else term], pool)
    else:
        operator = DenseOperator(matrix.T if tall else matrix, pool)
    u, _ = leading_eigenpairs(operator, k, tolerance, seed, pool)
    v = np.empty((operator.shape[1], k), u.dtype)
    sheet = np.zeros((len(u), LANES), u.dtype)
    for columns in slices(k, LANES):
        used = slice(0, columns.stop - columns.start)
        sheet[:, used] = u[:, columns]
        v[:, columns] = operator.transposed_times(sheet, worth_packing(operator, u.dtype))[:, used]

    if u.dtype == np.float32:
        squares = pool.map(
            lambda rows: np.einsum("ij,ij->j", v[rows], v[rows]), slices(len(v), 1024)
        )
        s = np.sqrt(np.sum(list(squares), axis=0, dtype=np.float64))
        v /= s.astype(v.dtype)
        order = np.argsort(-s, kind="stable")
        moved = np.flatnonzero(order != np.arange(k))  # only near ties change places
        u[:, moved], v[:, moved], s = u[:, order[moved]], v[:, order[moved]], s[order]
    else:  # Squaring lost the small values, and zero ones have no direction; this restores both.
        v, s, rotation = np.linalg.svd(v, full_matrices=False)
        u = u @ rotation.T
    return SVD(v, s, u.T) if tall else SVD(u, s, v.T)


def _sparse_if_mostly_zero(matrix: Array) -> Any:
    filled = matrix != 0  # searching flat truth values is many times quicker than SciPy's way
    if np.count_nonzero(filled) >= _MOSTLY_ZERO * matrix.size:
        return matrix
    cells = np.divmod(np.flatnonzero(filled), matrix.shape[1])
    return sparse.csr_array((matrix[cells], cells), matrix.shape)


def _as_floats(matrix: Any) -> Any:
    """A canonical CSR array or a dense one, of float32 or float64."""
    try:
        matrix = matrix if sparse.issparse(matrix) else np.asarray(matrix)
    except ValueError as error:
        raise WordkinError("The matrix's rows differ in length. Give a rectangular one.") from error
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf" or 0 in matrix.shape:
        raise WordkinError(
            "The matrix must have two dimensions and hold real numbers; "
            f"got shape {matrix.shape} and type {matrix.dtype}."
        )
    matrix = matrix.astype(np.float32 if matrix.dtype == np.float32 else np.float64, copy=False)
    if sparse.issparse(matrix):
        matrix = sparse.csr_array(matrix)
        if not matrix.has_canonical_format:
            matrix = matrix.copy()
            matrix.sum_duplicates()
    return matrix


def _scale_of(matrix: Any) -> float:
    """A power of two that keeps fourth powers of the entries within float32."""
    values = matrix.data if sparse.issparse(matrix) else matrix
    largest = float(np.maximum(values.max(initial=0), -values.min(initial=0)))
    if not math.isfinite(largest):
        raise WordkinError("The matrix holds NaN or infinity. Replace those entries first.")
    exponent = math.frexp(largest)[1] - 1
    return 1.0 if abs(exponent) <= 10 else 2.0**exponent
