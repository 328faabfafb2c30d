"""Ridge regression on sparse features: on all of them, or on a few that are chosen greedily."""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, cg

from wordkin.runtime.arrays import Floats, Ints
from wordkin.runtime.progress import track

_ROUNDS = 12
_SHORTLIST = 4


def ridge(features: csr_array, targets: Floats, penalty: float, *, iterations: int) -> Floats:
    """The w that minimises ‖Xw − y‖² + penalty ‖w‖², by conjugate gradients on X Xᵀ."""

    def multiply(flat: Floats) -> Floats:
        duals = flat.reshape(targets.shape)
        return (features @ (features.T @ duals) + np.float32(penalty) * duals).ravel()

    operator = LinearOperator((targets.size, targets.size), multiply, dtype=np.float32)
    duals, _ = cg(operator, targets.astype(np.float32).ravel(), rtol=1e-2, maxiter=iterations)
    return features.T @ duals.reshape(targets.shape)


def forward_selection(
    features: csr_array, targets: Floats, size: int, penalty: float
) -> tuple[Ints, Floats]:
    """Up to ``size`` columns of 0 and 1 that predict the targets best, and their ridge weights.

    Each round shortlists the columns that correlate most with what is unexplained, and takes from
    them one at a time the column that lowers the error most, given those already taken. That
    extends a Cholesky factor of the centred XᵀX, whose rows are ``factor``.
    """
    columns, rows = features.tocsc(), features.shape[0]
    sums = np.diff(columns.indptr).astype(np.float64)
    spread = sums * (1 - sums / rows) + penalty
    size = min(size, int(np.count_nonzero(sums)))
    targets = unexplained = (targets - targets.mean(axis=0)).astype(np.float32)
    factor, projections = np.zeros((size, size)), np.zeros((size, targets.shape[1]))
    chosen, weights = np.zeros(0, np.int64), targets[:0]
    open_columns = sums > 0
    # Early rounds are small, since the first columns change the residual most.
    ends = np.unique(np.ceil(size * np.linspace(0, 1, _ROUNDS + 1)[1:] ** 1.5).astype(int))
    for end in track(ends[ends > 0].tolist(), "Choosing patterns", len(ends)):
        done = len(chosen)
        slopes = columns.T @ unexplained
        promise = np.where(open_columns, np.einsum("ij,ij->i", slopes, slopes) / spread, -1)
        length = min(_SHORTLIST * (end - done) + 200, int(open_columns.sum()))
        shortlist = np.argpartition(-promise, length - 1)[:length]

        both = np.concatenate([chosen, shortlist])
        products = (columns[:, both].T @ columns[:, shortlist]).toarray()
        products = products - np.outer(sums[both], sums[shortlist] / rows)
        known = solve_triangular(factor[:done, :done], products[:done], lower=True)
        rest = products[done:] - known.T @ known + penalty * np.eye(length)
        picks, new, projections[done:end] = _pivots(rest, slopes[shortlist], end - done)
        factor[done:end, :done], factor[done:end, done:end] = known[:, picks].T, new

        chosen = np.concatenate([chosen, shortlist[picks]])
        open_columns[chosen] = False
        weights = solve_triangular(factor[:end, :end].T, projections[:end]).astype(np.float32)
        explained = columns[:, chosen] @ weights
        unexplained = targets - explained + explained.mean(axis=0)
    return chosen, weights


def _pivots(products: Floats, slopes: Floats, count: int) -> tuple[Ints, Floats, Floats]:
    """Steps of a Cholesky factorisation that pivots on the greatest fall in squared error."""
    slopes, diagonal = slopes.astype(np.float64), np.diag(products).copy()
    picks, factor = np.zeros(count, np.int64), np.zeros((count, len(products)))
    projections = np.zeros((count, slopes.shape[1]))
    for step in range(count):
        gains = np.einsum("ij,ij->i", slopes, slopes) / diagonal
        gains[picks[:step]] = -1
        picks[step] = pick = np.argmax(gains)
        root = np.sqrt(diagonal[pick])
        factor[step] = (products[pick] - factor[:step, pick] @ factor[:step]) / root
        projections[step] = slopes[pick] / root
        slopes -= np.outer(factor[step], projections[step])
        diagonal -= factor[step] ** 2
        diagonal[pick] = np.inf
    return picks, np.tril(factor[:, picks].T), projections
