"""The first pass over a batch: its tokens or chunks, numbered within the batch alone."""

from collections import defaultdict
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from wordkin.runtime.arrays import Array, offsets_of
from wordkin.text.batch import Batch, TokenBatch, check_tokens
from wordkin.text.chunks import Chunks, ChunkTable, find_chunks
from wordkin.text.tokenizer import BatchSegmenter, Tokenizer


class Scan(NamedTuple):
    """A batch as indices into its `Types`, and the place at which each new document starts."""

    numbers: Array
    starts: Array
    counts: Array


class Types(NamedTuple):
    """The distinct chunks or tokens of a batch, and how often each occurs."""

    distinct: Chunks | list[str]
    counts: Array


def is_threadsafe(tokenizer: Tokenizer) -> bool:
    """Whether `scan` may run on any thread; a user's callable stays on the user's."""
    return tokenizer.segmenter is None or _takes_batches(tokenizer)


def scan(batch: Batch | TokenBatch, tokenizer: Tokenizer) -> tuple[Scan, Types]:
    """Split a batch, by the quickest route that the tokenizer allows."""
    if isinstance(batch, TokenBatch):
        return _scan_tokens(batch, continued=False)
    if tokenizer.kind in ("words", "whitespace"):
        return _scan_chunks(batch, tokenizer)
    if _takes_batches(tokenizer):
        tokens, numbers, offsets = tokenizer.segmenter.segment_batch(batch)  # type: ignore[union-attr]
        counts = np.bincount(numbers, minlength=len(tokens))
        starts = offsets[batch.continued : -1].astype(np.int64)
        return Scan(numbers.astype(np.int32), starts, counts), Types(tokens, counts)
    return _scan_tokens(TokenBatch(list(map(tokenizer.split, batch.texts()))), batch.continued)


def _takes_batches(tokenizer: Tokenizer) -> bool:
    return isinstance(tokenizer.segmenter, BatchSegmenter) and not tokenizer.sentences


def _scan_chunks(batch: Batch, tokenizer: Tokenizer) -> tuple[Scan, Types]:
    chunks, starts = find_chunks(batch.data, batch.offsets, tokenizer)
    table = ChunkTable(expected=min(len(chunks.starts), 60_000))
    numbers = table.add(chunks)
    distinct = table.distinct()
    try:  # every byte above ASCII is in some chunk, so this checks the whole batch
        distinct.text[: distinct.ends[-1:].sum()].tobytes().decode()
    except UnicodeDecodeError:
        batch.texts()
        raise
    counts = table.counts.copy()
    return Scan(numbers, starts[batch.continued :], counts), Types(distinct, counts)


def _scan_tokens(batch: TokenBatch, continued: bool) -> tuple[Scan, Types]:
    offsets = offsets_of(list(map(len, batch.documents)))
    index: dict[str, int] = defaultdict(count().__next__)
    tokens = chain.from_iterable(batch.documents)
    try:
        numbers = np.fromiter(map(index.__getitem__, tokens), np.int32, offsets[-1])
    except TypeError:  # a token that cannot be hashed
        check_tokens(chain.from_iterable(batch.documents))
        raise
    check_tokens(index)
    counts = np.bincount(numbers, minlength=len(index))
    return Scan(numbers, offsets[continued:-1], counts), Types(list(map(str, index)), counts)
