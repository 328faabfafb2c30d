"""Checks of options at the public boundary, and the limits that they enforce."""

import math
from collections.abc import Collection, Iterable
from numbers import Integral, Real
from typing import TypeVar

from wordkin.runtime.errors import WordkinError

MAX_TOKEN_LENGTH = 100_000
MAX_WINDOW = 100_000
MAX_DIM = 10_000
MAX_CELLS_OF_ONE_DOCUMENT = 10**9
MAX_DENSE_BYTES = 4 * 10**9

T = TypeVar("T")


def check_integer(name: str, value: object, *, least: int = 1, most: int | None = None) -> int:
    """``value`` as an int, if it is a whole number in range."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise WordkinError(f"{name} must be a whole number of at least {least}; got {value!r}.")
    if most is not None and int(value) > most:
        raise WordkinError(f"{name} can be at most {most:,}; got {int(value):,}.")
    return int(value)


def check_number(
    name: str, value: object, *, least: float = -math.inf, most: float = math.inf
) -> float:
    """``value`` as a float, if it is a finite number in range."""
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise WordkinError(f"{name} must be a finite number; got {value!r}.")
    if not least <= float(value) <= most:
        bounds = f"at least {least:g}" if most == math.inf else f"from {least:g} to {most:g}"
        raise WordkinError(f"{name} must be {bounds}; got {value!r}.")
    return float(value)


def check_choice(name: str, value: T, choices: Collection[object]) -> T:
    """``value``, if it is one of ``choices``."""
    if value not in list(choices):
        raise WordkinError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")
    return value


def check_words(name: str, words: Iterable[str]) -> tuple[str, ...]:
    """The distinct ``words``, if they are a list of strings."""
    listed = list(words) if isinstance(words, Iterable) and not isinstance(words, str) else None
    if listed is None or not all(isinstance(word, str) for word in listed):
        raise WordkinError(f"{name} must be a list of words; got {words!r:.60}.")
    # A set has no order of its own, and results must not depend on the hash seed.
    return tuple(dict.fromkeys(sorted(listed) if isinstance(words, set | frozenset) else listed))


def check_dense(what: str, shape: tuple[int, ...], way_out: str, *, itemsize: int = 8) -> None:
    """Refuse a dense array past the limit before it is allocated."""
    size = math.prod(shape) * itemsize
    if size > MAX_DENSE_BYTES:
        raise WordkinError(
            f"{what} would be {' × '.join(f'{n:,}' for n in shape)} and need {in_bytes(size)}; "
            f"the limit is {in_bytes(MAX_DENSE_BYTES)}. {way_out}"
        )


def in_bytes(size: float) -> str:
    """A size as people write it."""
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.0f} MB"
