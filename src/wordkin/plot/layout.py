"""Laying words out in two dimensions, and measuring what that loses. Needs no matplotlib."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

import numpy as np

from wordkin.runtime.arrays import Array, slices, unit_rows
from wordkin.runtime.checks import check_choice
from wordkin.runtime.executor import Threads

Method = Literal["pca", "tsne"]

# Principal components keep distances better, but heap more words than this on one another.
_MOST_FOR_PCA = 20
_NEIGHBOURS = 5
_PERPLEXITY = 6
# Exaggeration, momentum and steps: first the groups part, then their members settle.
_PHASES = ((6.0, 0.5, 60), (1.0, 0.8, 190))
_TILE_ROWS = 128
_SPARE_WORDS = 600


class Flattened(NamedTuple):
    """Words on a plane."""

    points: Array
    """(words, 2)."""
    variance: float | None
    """The share of the variance that principal components keep; None for t-SNE."""
    neighbours: int
    kept: float
    """The share of each word's nearest ``neighbours`` that are also its nearest on the plane."""

    def note(self) -> list[str]:
        """Sentences on how much the picture distorts, for its reader."""
        layout = "t-SNE: only short distances mean anything."
        if self.variance is not None:
            layout = f"Two principal components keep {self.variance:.0%} of the variance."
        kept = f"{self.kept:.0%} of each word’s {self.neighbours} nearest among these words"
        return [layout, f"{kept} are also its nearest in the picture."][: 1 + bool(self.neighbours)]


def flatten(matrix: Array, method: Method | None = None) -> Flattened:
    """The directions of two or more rows as points on a plane, with nothing left to chance.

    "pca" projects the unit vectors on their first two principal components. "tsne" starts there
    and keeps neighbours together at the cost of long distances; it is the default past 20 rows.
    """
    units = unit_rows(matrix.astype(np.float64))
    if method is None:
        method = "pca" if len(units) <= _MOST_FOR_PCA else "tsne"
    check_choice("method", method, get_args(Method))
    with Threads(1):  # one BLAS thread gives the same bits every time
        points, variance = _principal(units)
        apart = _squared_distances(units)
        if method == "tsne":
            points = _tsne(_affinities(apart), points)
        # Among few words, so many neighbours would be kept by chance.
        neighbours = min(_NEIGHBOURS, (len(units) - 1) // 3)
        before, after = (_nearest(d, neighbours) for d in (apart, _squared_distances(points)))
    kept = (before[:, :, None] == after[:, None, :]).sum() / max(before.size, 1)
    return Flattened(points, variance if method == "pca" else None, neighbours, float(kept))


def telling_words(
    words: Sequence[str], matrix: Array, frequencies: Array | None, count: int
) -> Array:
    """The rows of frequent words that make a readable map, the most frequent first.

    A telling word has close neighbours, and is unlike the average word of the text, as words of
    grammar are not. Without ``frequencies`` the rows are taken to be in order, with Zipf's law.
    """
    if frequencies is None:
        frequencies = 1 / np.arange(1, len(words) + 1)
    rows = np.argsort(-frequencies, kind="stable")[: 2 * count + _SPARE_WORDS]
    rows = rows[matrix[rows].any(axis=1)]
    if len(rows) <= max(count, _NEIGHBOURS):
        return rows[:count]
    units = unit_rows(matrix[rows])
    with Threads(1):
        cosines = units @ units.T
        common = units @ unit_rows(frequencies[rows] @ units)
    cosines.partition(-_NEIGHBOURS - 1)
    worth = cosines[:, -_NEIGHBOURS - 1 :].mean(axis=1) - common
    ciphers = [_is_cipher(words[row]) for row in rows.tolist()]
    return rows[np.sort(np.lexsort((-worth, ciphers))[:count])]


def families(matrix: Array, count: int) -> Array:
    """Each row's number among at most ``count`` groups of similar directions, by Ward's method."""
    from scipy.cluster.hierarchy import fcluster, ward
    from scipy.spatial.distance import squareform

    with Threads(1):
        apart = _squared_distances(unit_rows(matrix.astype(np.float64)))
    return fcluster(ward(np.sqrt(squareform(apart, checks=False))), count, "maxclust") - 1


def _is_cipher(word: str) -> bool:
    return (word.isascii() and len(word) < 3) or not any(map(str.isalpha, word))


def _principal(units: Array) -> tuple[Array, float]:
    centred = units - units.mean(axis=0)
    u, s, _ = np.linalg.svd(centred, full_matrices=False)
    points = np.pad(u[:, :2] * s[:2], ((0, 0), (0, 2 - len(s[:2]))))
    points *= np.where(points.max(axis=0) < -points.min(axis=0), -1, 1)
    return points, float(s[:2] @ s[:2] / (s @ s)) if s[0] > 1e-9 else 1.0


def _squared_distances(rows: Array) -> Array:
    """Between every two rows; infinite from a row to itself."""
    squares = np.vecdot(rows, rows)
    apart = np.maximum(squares[:, None] + squares - 2 * rows @ rows.T, 0)
    np.fill_diagonal(apart, np.inf)
    return apart


def _nearest(apart: Array, count: int) -> Array:
    return np.argpartition(apart, count)[:, :count]


def _affinities(apart: Array) -> Array:
    """t-SNE's P: a Gaussian over each row's nearest, as wide as the perplexity, made symmetric."""
    size = len(apart)
    near = _nearest(apart, min(4 * _PERPLEXITY, size - 1))
    distances = np.take_along_axis(apart, near, axis=1)
    distances -= distances.min(axis=1, keepdims=True)
    wanted, log_precision = np.log(min(_PERPLEXITY, max(size / 5, 2))), np.zeros((size, 1))
    for step in 8 * 0.5 ** np.arange(16):
        scaled = distances * np.exp(log_precision)
        total = np.exp(-scaled).sum(axis=1, keepdims=True)
        shares = np.exp(-scaled) / total
        entropy = np.log(total) + np.vecdot(shares, scaled)[:, None]
        log_precision += np.where(entropy > wanted, step, -step)
    affinities = np.zeros((size, size), np.float32)
    np.put_along_axis(affinities, near, shares / (2 * size), axis=1)
    return affinities + affinities.T


def _tsne(affinities: Array, start: Array) -> Array:
    """Gradient descent on KL(P ‖ Q), with van der Maaten and Hinton's momentum and gains.

    Q falls as (1 + d²)⁻⁴. With the usual heavier tail, groups shrink to specks that leave no room
    for their labels.
    """
    size = len(start)
    i, j = np.nonzero(affinities)
    pulls = affinities[i, j]
    points = (start * 1e-2 / (start[:, 0].std() or 1)).astype(np.float32)
    moves, gains = np.zeros_like(points), np.ones_like(points)
    for exaggeration, momentum, steps in _PHASES:
        for _ in range(steps):
            dx, dy = (axis.take(i) - axis.take(j) for axis in points.T.copy())
            forces = exaggeration * pulls / (1 + dx * dx + dy * dy)
            attraction = np.column_stack([np.bincount(i, forces * d, size) for d in (dx, dy)])
            gradient = attraction - _repulsion(points)
            gains = np.where(gradient * moves < 0, gains + 0.2, np.maximum(0.8 * gains, 0.01))
            moves = momentum * moves - size / exaggeration / 2 * gains * gradient
            points += moves
    return points.astype(np.float64)


def _repulsion(points: Array) -> Array:
    """Σⱼ wᵢⱼ⁵·(yᵢ − yⱼ) / Σ w⁴, with wᵢⱼ = 1 / (1 + ‖yᵢ − yⱼ‖²), in tiles that stay in cache."""
    squares, ones = np.vecdot(points, points), np.ones(len(points), np.float32)
    left = np.column_stack([-2 * points, squares + 1, ones])
    right = np.column_stack([points, ones, squares])
    sums, total = np.empty_like(right), -float(len(points))
    for tile in slices(len(points), _TILE_ROWS):
        weights = left[tile] @ right.T
        np.reciprocal(weights, out=weights)
        shares = np.square(weights)
        shares *= shares
        total += float((shares @ ones).sum())
        sums[tile] = np.multiply(shares, weights, out=shares) @ right
    return (sums[:, 2:3] * points - sums[:, :2]) / max(total, 1e-9)
