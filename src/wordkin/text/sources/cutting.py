"""Cutting text into batches without changing any token."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from wordkin.runtime.checks import MAX_TOKEN_LENGTH
from wordkin.text.batch import Batch
from wordkin.text.sources.options import SourceOptions
from wordkin.text.tokenizer import last_boundary

T = TypeVar("T")

# More bytes than any token may have.
LONG_RUN = 4 * MAX_TOKEN_LENGTH + 8
_MARGIN = 1024  # a cut is looked for only this much further back than that

_LAST_WORD = re.compile(rb"(?s).*[ \t\r\n](?=[^\0- ])")
_VISIBLE = re.compile(rb"[^\0- ]")


def groups(items: Iterable[T], size: int, cost: Callable[[Any], int] = len) -> Iterator[list[T]]:
    """Consecutive items in lists that each cost about ``size``."""
    group, held = [], 0
    for item in items:
        group.append(item)
        held += cost(item) + 1
        if held >= size:
            yield group
            group, held = [], 0
    if group:
        yield group


def inner_cut(data: bytes) -> int:
    """The last place between two tokens of one document, or 0. It is never at a space."""
    if not (first := _VISIBLE.search(data, max(len(data) - LONG_RUN - _MARGIN, 0))):
        return 0
    match = _LAST_WORD.match(data, first.start())
    start = match.end() if match else first.start()
    run = data[start:].rstrip()
    if len(run) > LONG_RUN:
        text = run.decode("utf-8", "surrogateescape")[:-4]  # the last character may be partial
        return start + len(text[: last_boundary(text)].encode("utf-8", "surrogateescape"))
    return start if match else 0


def divided(batch: Batch, options: SourceOptions) -> Iterator[Batch]:
    """``batch`` in batches of about the usual size. The first has all the notes."""
    step = options.batch_bytes
    while len(batch.data) > 2 * step:
        data, offsets, origin = batch.data, batch.offsets, batch.origin
        # The head ends before document ``last``, or inside it if that is the first.
        last = int(np.searchsorted(offsets, step, "right")) - 1 or int(not options.divisible)
        cut = int(offsets[last]) if last else inner_cut(data[:step].tobytes())
        if last == len(offsets) - 1:
            break
        if not (last or cut):
            step *= 2
            continue
        yield replace(batch, data=data[:cut], offsets=np.append(offsets[: max(last, 1)], cut))
        origin = origin and origin._replace(start=origin.start + cut)
        batch = Batch(
            data[cut:], np.maximum(offsets[last:] - cut, 0), not last, origin, padded=batch.padded
        )
        step = options.batch_bytes
    yield batch
