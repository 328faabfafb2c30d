"""The errors and the warning that users see."""

import difflib
import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from inspect import currentframe
from pathlib import Path

_PACKAGE = f"{Path(__file__).parents[1]}{os.sep}"


class WordkinError(ValueError):
    """Bad input. The message names the value, the rule and the way out."""


class UnknownWordError(WordkinError, KeyError):
    """A word is not in the vocabulary."""

    __str__ = Exception.__str__  # KeyError would put the message in quotes


class MissingExtraError(WordkinError, ImportError):
    """An optional dependency is not installed."""


class WordkinWarning(UserWarning):
    """The result stands, but there is something to know about it."""


def unknown_word(word: str, known: Iterable[str], advice: str = "") -> UnknownWordError:
    """The error for a word that is not among ``known``, with near spellings."""
    letters = set(word)
    plausible = [
        other
        for other in known
        if abs(len(other) - len(word)) <= 2 and len(letters.difference(other)) <= 2
    ]
    near = difflib.get_close_matches(word, plausible, n=3, cutoff=0.7)
    hint = f"Did you mean {' or '.join(map(repr, near))}?" if near else ""
    parts = [f"{word!r} is not in the vocabulary.", hint, advice]
    return UnknownWordError(" ".join(filter(None, parts)))


def warn(message: str) -> None:
    """Issue a `WordkinWarning` that points at the user's own line."""
    frame, level = currentframe(), 1
    while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, WordkinWarning, stacklevel=level)


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import in the block into the command that installs ``extra``."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"This needs {error.name}, which is not installed. "
            f'Install it with: python -m pip install "wordkin[{extra}]"'
        ) from error
