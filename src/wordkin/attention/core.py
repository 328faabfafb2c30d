"""Attention on plain arrays: w = softmax(scale · Kq + mask) and c = Σ wᵢvᵢ."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from wordkin.attention.checks import as_array, as_floats, is_shorter
from wordkin.runtime.arrays import Array, Floats, slices
from wordkin.runtime.checks import check_dense, check_number
from wordkin.runtime.errors import WordkinError
from wordkin.runtime.executor import Threads

# Dot products of numbers below 2 to this power are finite in float64.
_SAFE_EXPONENT = 480
_TILE_SCORES = 1 << 17


class Attention(NamedTuple):
    """What a query read, and where."""

    output: Floats
    weights: Floats


def attend(
    query: ArrayLike,
    keys: ArrayLike,
    values: ArrayLike,
    *,
    scale: float = 1.0,
    mask: ArrayLike | None = None,
    threads: int | None = None,
) -> Attention:
    """Attend to ``keys`` (..., n, dim) and read ``values`` (..., n, width).

    A ``query`` of shape (dim,), or with one axis fewer than the keys, is one query for each set
    of keys. Any other holds m queries for each set, (..., m, dim), as in PyTorch. The output
    and weights have ``width`` and ``n`` in place of ``dim``.

    There is no 1/√dim unless ``scale`` gives it. ``mask`` broadcasts against the weights: True
    lets a key take part, and floats are added to the scores. A query without keys reads zeros.
    """
    query, keys, values = _checked("query", query, "..., dim", keys, values)
    if query.ndim not in (1, keys.ndim - 1):
        return _attend(query, keys, values, scale, _as_bias(mask), threads)
    output, weights = _attend(query[..., None, :], keys, values, scale, _shared_bias(mask), threads)
    return Attention(output[..., 0, :], weights[..., 0, :])


def attend_heads(
    queries: ArrayLike,
    keys: ArrayLike,
    values: ArrayLike,
    *,
    scale: float = 1.0,
    mask: ArrayLike | None = None,
    threads: int | None = None,
) -> Attention:
    """`attend` with ``queries`` (..., heads, dim), averaging the heads' outputs and weights.

    The heads share the keys, the values and the mask, whose shape is (..., n).
    """
    queries, keys, values = _checked("queries", queries, "..., heads, dim", keys, values)
    output, weights = _attend(queries, keys, values, scale, _shared_bias(mask), threads)
    return Attention(output.mean(axis=-2), weights.mean(axis=-2))


def softmax(scores: Floats, axis: int = -1) -> Floats:
    """Turn scores into weights, in place. Where every score is -∞, the weights are zero."""
    return _as_weights(_below_top(scores, axis), axis)


def _attend(
    queries: Floats,
    keys: Floats,
    values: Floats,
    scale: float,
    bias: Array | None,
    threads: int | None,
) -> Attention:
    try:
        batch = np.broadcast_shapes(queries.shape[:-2], keys.shape[:-2], values.shape[:-2])
    except ValueError as error:
        raise WordkinError(
            f"The batch axes of the queries {queries.shape[:-2]}, keys {keys.shape[:-2]} and "
            f"values {values.shape[:-2]} must be equal or 1. For the same queries in every "
            "set, give query[None]."
        ) from error
    shape = (*batch, queries.shape[-2], keys.shape[-2])
    check_dense("The weights", shape, "Attend with fewer queries at a time.")
    try:
        bias = None if bias is None else np.broadcast_to(bias, shape)
    except ValueError as error:
        raise WordkinError(
            f"The mask does not fit the weights {shape}: it needs one entry for each of the "
            f"{shape[-1]} keys, and its other axes must match those of the queries."
        ) from error
    # Powers of two are set aside until the top score has been subtracted, so that even a score
    # past the largest float gives the right weights.
    mantissa, exponent = math.frexp(check_number("scale", scale))
    (queries, query_excess), (keys, key_excess) = _safe(queries, (-1,)), _safe(keys, (-2, -1))
    powers = np.broadcast_to(np.int32(exponent + query_excess + key_excess), (*shape[:-1], 1))
    queries, keys, values = (
        np.broadcast_to(array, batch + array.shape[-2:]) for array in (queries, keys, values)
    )
    result = Attention(np.empty((*shape[:-1], values.shape[-1])), np.empty(shape))

    def fill(tile: tuple[Any, ...]) -> None:
        sets, scores = tile[: len(batch)], result.weights[tile]
        np.matmul(queries[tile] * mantissa, keys[sets].mT, out=scores)
        if bias is not None:
            np.copyto(scores, -np.inf, where=bias[tile] == -np.inf)
        with np.errstate(over="ignore"):
            np.ldexp(_below_top(scores, -1), powers[tile], out=scores)
            if bias is not None:
                _below_top(np.add(scores, bias[tile], out=scores), -1)
        np.matmul(_as_weights(scores, -1), values[sets], out=result.output[tile])

    if math.prod(shape) <= _TILE_SCORES:
        fill(())
    else:
        with Threads(threads) as pool:
            pool.run(fill, _tiles(shape))
    return result


def _tiles(shape: tuple[int, ...]) -> list[tuple[Any, ...]]:
    """Indices that divide weights of this shape into whole rows that stay in cache."""
    last = len(shape) - 2
    axis = next((n for n in range(last) if math.prod(shape[n + 1 :]) <= _TILE_SCORES), last)
    parts = list(slices(shape[axis], max(_TILE_SCORES // math.prod(shape[axis + 1 :]), 1)))
    return [(*outer, part) for outer in np.ndindex(shape[:axis]) for part in parts]


def _as_weights(scores: Floats, axis: int) -> Floats:
    np.exp(scores, out=scores)
    scores *= 1 / np.maximum(scores.sum(axis, keepdims=True), 1)
    return scores


def _below_top(scores: Floats, axis: int) -> Floats:
    scores -= scores.max(axis, keepdims=True, initial=np.finfo(scores.dtype).min)
    return scores


def _safe(array: Floats, axes: tuple[int, ...]) -> tuple[Floats, Array | int]:
    """The array, less any powers of two that could overflow a dot product; and those powers."""
    if is_shorter(array, 2.0**_SAFE_EXPONENT):
        return array, 0
    excess = np.maximum(np.frexp(np.abs(array).max(axes, keepdims=True))[1] - _SAFE_EXPONENT, 0)
    return np.ldexp(array, -excess), excess


def _checked(
    name: str, query: ArrayLike, axes: str, keys: ArrayLike, values: ArrayLike
) -> tuple[Floats, Floats, Floats]:
    query = as_floats(name, query, axes)
    keys = as_floats("keys", keys, "..., n, dim")
    values = as_floats("values", values, "..., n, width")
    if query.shape[-1] != keys.shape[-1]:
        raise WordkinError(
            f"The {name} {query.shape} and keys {keys.shape} must end in the same dimension."
        )
    if keys.shape[-2] != values.shape[-2]:
        raise WordkinError(
            f"Each key needs one value: keys {keys.shape} and values {values.shape} must have "
            "the same number of rows."
        )
    return query, keys, values


def _as_bias(mask: ArrayLike | None) -> Array | None:
    if mask is None:
        return None
    mask = as_array("mask", mask)
    if mask.dtype.kind == "b":
        return np.where(mask, 0.0, -np.inf)
    if mask.dtype.kind != "f" or not (mask < np.inf).all():
        raise WordkinError(
            "mask must be booleans (True lets a key take part) or floats to add to the scores, "
            "without NaN or +inf. For a mask of 0 and 1, use mask.astype(bool)."
        )
    return mask


def _shared_bias(mask: ArrayLike | None) -> Array | None:
    bias = _as_bias(mask)
    return None if bias is None else np.atleast_1d(bias)[..., None, :]
