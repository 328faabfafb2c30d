"""Checks of the arrays that the attention lab is given."""

import math

import numpy as np
from numpy.typing import ArrayLike

from wordkin.runtime.arrays import Array, Floats
from wordkin.runtime.errors import WordkinError

MAX_HEADS = 64
# A simulation multiplies up to five of its inputs, which must not overflow.
MAX_SIZE = 1e50


def as_array(name: str, value: ArrayLike) -> Array:
    """``value`` as an array of real numbers or booleans."""
    try:
        array = np.asarray(value)
    except (ValueError, TypeError, RuntimeError) as error:
        raise WordkinError(f"{name} must be a rectangular array of numbers: {error}") from error
    if array.dtype.kind not in "biuf":
        raise WordkinError(f"{name} must hold real numbers; got an array of {array.dtype}.")
    return array


def as_floats(name: str, value: ArrayLike, axes: str, *, most: float = math.inf) -> Floats:
    """``value`` in float64, if it is finite and has the axes named, as in ``"..., n, dim"``."""
    array = as_array(name, value).astype(np.float64, copy=False)
    named = sum(axis != "..." for axis in axes.split(", "))
    if array.ndim < named or (array.ndim > named and "..." not in axes) or not array.size:
        raise WordkinError(f"{name} must have shape ({axes}) and not be empty; got {array.shape}.")
    if not is_shorter(array, most) and not (good := np.abs(array) < most).all():
        place = tuple(np.argwhere(~good)[0].tolist())
        rule = "finite" if most == math.inf else f"finite and smaller than {most:g}"
        raise WordkinError(f"{name} holds {array[place]} at {place}; every entry must be {rule}.")
    return array


def is_shorter(array: Floats, length: float) -> bool:
    """Whether all entries together are below a length: one pass that clears nearly any array."""
    rows = np.atleast_1d(array)
    with np.errstate(all="ignore"):
        return math.sqrt(np.einsum("...i,...i->...", rows, rows).sum()) < length
