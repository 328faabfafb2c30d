"""The leading left singular vectors of an operator, by block Lanczos on A Aᵀ."""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import eigh

from wordkin.runtime.arrays import Array
from wordkin.runtime.errors import WordkinError
from wordkin.runtime.executor import Threads
from wordkin.runtime.primitives import LANES
from wordkin.runtime.progress import stage
from wordkin.vectors.solver.basis import Basis
from wordkin.vectors.solver.operators import Operator
from wordkin.vectors.solver.sheets import aligned

DEFAULT_TOLERANCE = 1e-3
_FULL_PRECISION = 1e-13
# The multiply-adds of one product with k vectors, if it is over in a moment.
_QUICK_SWEEP = 5e7
# From this tolerance up, float32 and rough products are accurate enough...
_ROUGH_TOLERANCE = 1e-4
# ...unless the last eigenvalue is below this share of the first.
_ROUGH_SPREAD = 2e-5
_WORTH_PACKING = 3_000_000
_MOST_RESTARTS = 300
# A test of convergence grows as k³, so for a large k it is made only every few steps.
_DIMS_FOR_A_STEP = 125


class Eigenpairs(NamedTuple):
    vectors: Array
    """Orthonormal columns: float32 if rough products sufficed, otherwise float64."""
    values: Array
    """The squared singular values, descending."""


def _usual_basis(k: int, tolerance: float) -> float:
    """About how many columns the basis reaches on text."""
    return 1.5 * _least_basis(k, tolerance) + 3 * LANES


def _least_basis(k: int, tolerance: float) -> float:
    """Fewer columns rarely suffice, so the cost of testing them is spared."""
    return k * min(1 - math.log10(tolerance) / 3, 2)


def _basis_room(k: int, width: int = LANES) -> int:
    """The most columns that the basis takes."""
    return width * (math.ceil(3 * k / width) + 10)


def worth_packing(operator: Operator, dtype: Any) -> bool:
    """Whether products in this precision gain enough from being rough."""
    return dtype == np.float32 and operator.cells >= _WORTH_PACKING


def working_columns(rows: int, k: int, tolerance: float | None) -> float:
    """About how many float32 numbers a row the solver holds at once."""
    tolerance = DEFAULT_TOLERANCE if tolerance is None else max(tolerance, _FULL_PRECISION)
    if _basis_room(k) + LANES > rows:
        return 8 * rows  # the whole Gram matrix, its eigenvectors and LAPACK's room, in float64
    return _usual_basis(k, tolerance) if tolerance >= _ROUGH_TOLERANCE else 2 * _basis_room(k)


def leading_eigenpairs(
    operator: Operator, k: int, tolerance: float | None, seed: int, pool: Threads
) -> Eigenpairs:
    """The first ``k`` eigenpairs of A Aᵀ, short of about ``tolerance`` of their energy.

    With no tolerance, a small problem gets full precision if that comes quickly.
    """
    aim = enough = DEFAULT_TOLERANCE if tolerance is None else max(tolerance, _FULL_PRECISION)
    sweep = (operator.cells + operator.shape[0] * max(k, LANES)) * max(k, LANES)
    if tolerance is None and sweep <= _QUICK_SWEEP:
        aim = _FULL_PRECISION
    rough, width = aim >= _ROUGH_TOLERANCE, LANES
    while _basis_room(k, width) + width <= operator.shape[0]:
        found = _iterate(operator, k, aim, enough, width, rough, np.random.default_rng(seed), pool)
        if found is None:
            rough = False
        elif _fills_a_block(found.values, width):
            width *= 2
        else:
            return found
    return _whole_gram(operator, k)


def _iterate(
    operator: Operator,
    k: int,
    tolerance: float,
    enough: float,
    width: int,
    rough: bool,
    random: np.random.Generator,
    pool: Threads,
) -> Eigenpairs | None:
    """The eigenpairs, or None if they turn out to need more than rough products."""
    dtype, room = np.float32 if rough else np.float64, _basis_room(k, width)
    packed = worth_packing(operator, dtype)
    basis = Basis(operator.shape[0], room + width, dtype, pool, random)
    projected = np.zeros((room + width, room), dtype)  # Qᵀ A Aᵀ Q; its upper triangle is read
    for _ in range(width // LANES):
        noise = random.random((operator.shape[0], LANES), np.float32) - 0.5
        basis.append(operator.gram_times(noise.astype(dtype, copy=False), packed))
    sheet = aligned((operator.shape[0], LANES), dtype)
    history: list[Array] = []
    stride = max(k // _DIMS_FOR_A_STEP - 1, 1)
    first_test = max(_least_basis(k, tolerance) - 3 * (stride - 1) * width, k)
    patience = 4 * room // width  # steps after which ``enough`` will do
    with stage("Factorising", _usual_basis(k, tolerance)) as advance:
        for step in range(_MOST_RESTARTS * room // width):
            size = basis.size
            for first in range(size - width, size, LANES):
                image = operator.gram_times(basis.sheet(first, sheet), packed)
                column = basis.append(image, recent=2 * width // LANES)
                projected[: len(column), first : first + LANES] = column
            advance(width)
            if size < first_test or (room - size) // width % stride:
                continue
            square = projected[:size, :size]
            history.append(
                eigh(square, lower=False, eigvals_only=True, driver="evd")[: -k - 1 : -1]
            )
            done = _missing_energy(history) <= (tolerance if step < patience else enough)
            if (
                rough
                and (done or size >= 2 * k)
                and history[-1][-1] <= _ROUGH_SPREAD * history[-1][0]
            ):
                return None
            if done or size == room:
                values, mixture = eigh(square, lower=False, driver="evd")
                if done:
                    return Eigenpairs(basis.spend(mixture[:, : -k - 1 : -1]), history[-1])
                # A thick restart: go on from the best vectors so far and the newest block.
                kept = width * ((k + room) // (2 * width))
                basis.shrink(mixture[:, -kept:])
                projected[:] = 0
                np.fill_diagonal(projected[:kept], values[-kept:])
    raise WordkinError(f"The SVD did not reach a tolerance of {enough:g}. Give a larger one.")


def _missing_energy(history: list[Array]) -> float:
    """Estimate the share of the energy that further steps would still find.

    Ritz values only rise, and their gains shrink about geometrically, so the rest of the
    series is measured from its last terms. No value counts for more than ten times the last
    one, or a few huge ones would hide the error of all the others.
    """
    if len(history) < 4:
        return math.inf
    recent = np.array(history[-4:], np.float64)
    resolution = 30 * np.finfo(history[-1].dtype).eps * recent[-1, 0]
    rises = np.diff(recent, axis=0)
    rises[np.abs(rises) <= resolution] = 0
    values = np.maximum(recent[-1], resolution or 1)
    counted = np.minimum(values, 10 * values[-1])
    gains = np.abs(rises) @ (counted / values) / counted.sum()
    if not gains[1:].any():
        return 0.0
    rate = math.sqrt(gains[2] / gains[0]) if gains[0] else 1.0
    caution = 3 if rate > 0.75 else 1  # so slow a series may fall off only as a power
    return caution * max(gains[2], gains[1] * rate) * rate / (1 - rate) if rate < 1 else math.inf


def _fills_a_block(values: Array, width: int) -> bool:
    """Whether as many values as a block can reveal stand bunched above a drop.

    More of them may then be hidden, since Lanczos tells close values apart only slowly.
    """
    ends = np.arange(width - 1, len(values) - 1)
    first, last = values[ends - width + 1], values[ends]
    drop = last - values[np.minimum(ends + width, len(values) - 1)]
    margin = math.sqrt(np.finfo(values.dtype).eps)
    return bool(((drop > margin * (last + margin * values[0])) & (first - last < drop / 10)).any())


def _whole_gram(operator: Operator, k: int) -> Eigenpairs:
    """Exact eigenpairs, for an operator with too few rows to hold a basis."""
    rows = operator.shape[0]
    blocks = [operator.gram_times(np.eye(rows, LANES, -first)) for first in range(0, rows, LANES)]
    return gram_eigenpairs(np.hstack(blocks)[:, :rows], k)


def gram_eigenpairs(gram: Array, k: int) -> Eigenpairs:
    """The first ``k`` eigenpairs of a dense A Aᵀ."""
    values, vectors = eigh(gram, driver="evd")
    return Eigenpairs(np.ascontiguousarray(vectors[:, : -k - 1 : -1]), values[: -k - 1 : -1])
