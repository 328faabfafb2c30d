"""Joining strong collocations into single tokens, such as new_york, block by block."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from wordkin.runtime.arrays import Array
from wordkin.runtime.checks import check_integer, check_number, check_words
from wordkin.runtime.executor import Executor, Threads
from wordkin.runtime.memory import Memory
from wordkin.runtime.progress import track
from wordkin.text.corpus import Corpus, Extent, TokenBlock
from wordkin.text.reading import as_corpus
from wordkin.text.selection import selected
from wordkin.text.sources import Source
from wordkin.text.tokenizer import Phrase, Tokenizer

JOINER = "_"
LEAST_PHRASE_COUNT = 5

_THRESHOLD = 0.5
_BREAK = -1
# Whether two tokens join depends on the pairs that overlap theirs, so on two more at each end.
_MARGIN = 2
_BYTES_PER_TOKEN = 24
_MOST_PASSES = 5

_Stretch = tuple[TokenBlock, Array, Array]
"""A block, with what stands just before it and just after it."""


class _Table(NamedTuple):
    keys: Array
    """Sorted: the first word's id in the upper 32 bits, the second's in the lower."""
    scores: Array
    ids: Array
    """The id of each joined word."""


def merge_phrases(
    source: Source | Corpus,
    *,
    min_count: int = LEAST_PHRASE_COUNT,
    threshold: float = _THRESHOLD,
    passes: int = 1,
    stop_words: Iterable[str] = (),
    threads: int | None = None,
    memory: Memory = None,
    **reading: Any,
) -> Corpus:
    """A corpus in which words that keep standing together are one token, such as new_york.

    Of two phrases that overlap, the stronger is joined. None crosses the end of a document.

    Args:
        source: Anything that `wordkin.read` takes, or a corpus, which is left as it is.
        min_count: How often a phrase must occur.
        threshold: The least normalised PMI of a phrase: 0 is chance, and 1 is never apart.
        passes: Each pass joins pairs, so two passes find phrases of up to four words.
        stop_words: Words that are never part of a phrase.
        threads: How many threads to use; by default, one for each core.
        memory: A budget such as "2GB"; by default, a share of the machine's.
        reading: Options of `wordkin.read`, such as ``column``.
    """
    min_count = check_integer("min_count", min_count)
    threshold = check_number("threshold", threshold, least=0, most=1)
    passes = check_integer("passes", passes, most=_MOST_PASSES)
    stop_words = check_words("stop_words", stop_words)
    with Threads(threads, memory) as executor:
        corpus = as_corpus(source, executor, **reading)
        for _ in range(passes):
            corpus = with_phrases(corpus, executor, min_count, threshold, stop_words)
    return corpus


def with_phrases(
    corpus: Corpus,
    executor: Executor,
    min_count: int,
    threshold: float = _THRESHOLD,
    stop_words: Iterable[str] = (),
) -> Corpus:
    """One pass of `merge_phrases`."""
    if not corpus.n_tokens:
        return corpus
    joinable = np.append(corpus.frequencies >= min_count, False)  # the last is for _BREAK
    stops = set(map(corpus.tokenizer.spelling, stop_words))
    joinable[[corpus.index[word] for word in stops if word in corpus.index]] = False
    stretches = _stretches(corpus, executor)
    keys, counts = _frequent_pairs(stretches, joinable, min_count, corpus.n_tokens, executor)

    first, second = keys >> 32, keys & 0xFFFFFFFF
    shares = corpus.frequencies / corpus.n_tokens
    # Normalised PMI, written as the power of the pair's share that chance would give it.
    scores = np.log(shares[first] * shares[second]) / np.log(counts / corpus.n_tokens) - 1
    strong = (scores >= threshold) & (first != second)
    phrases = [
        (corpus.words[one], corpus.words[other], score)
        for one, other, score in zip(
            *(a[strong].tolist() for a in (first, second, scores)), strict=True
        )
    ]
    return _joined(corpus, stretches, phrases, executor)


def with_phrases_of(tokenizer: Tokenizer, corpus: Corpus, executor: Executor) -> Corpus:
    """``corpus`` with the phrases of another joined just as they were there."""
    for phrases in tokenizer.phrases[len(corpus.tokenizer.phrases) :]:
        corpus = _joined(corpus, _stretches(corpus, executor), phrases, executor)
    return corpus


def _joined(
    corpus: Corpus, stretches: list[Any], phrases: Sequence[Phrase], executor: Executor
) -> Corpus:
    index = dict(corpus.index)
    present = sorted(
        (index[one] << 32 | index[other], score, index.setdefault(one + JOINER + other, len(index)))
        for one, other, score in phrases
        if one in corpus.index and other in corpus.index
    )
    if present:
        keys, scores, ids = map(np.array, zip(*present, strict=True))
        tasks = executor.keep(_join, stretches, _Table(keys, scores, ids.astype(np.int32)))
        blocks, extents = zip(*track(tasks, "Joining phrases", len(stretches)), strict=True)
        joined = replace(corpus, words=list(index), blocks=blocks, extents=extents)
        # Selecting every document counts the words afresh, and drops those that no longer occur.
        corpus = selected(joined, np.arange(len(corpus)), executor)
    tokenizer = replace(corpus.tokenizer, phrases=[*corpus.tokenizer.phrases, phrases])
    found = sum(JOINER in word for word in corpus.words)
    return replace(corpus, tokenizer=tokenizer, facts=corpus.facts | {"phrases": found})


def _stretches(corpus: Corpus, executor: Executor) -> list[tuple[Any, Array, Array]]:
    heads, tails = zip(*executor.map(_ends, corpus.blocks), strict=True)
    edge = np.full(_MARGIN, _BREAK, np.int32)
    before = accumulate(tails[:-1], lambda old, new: np.append(old, new)[-_MARGIN:], initial=edge)
    after = accumulate(heads[:0:-1], lambda old, new: np.append(new, old)[:_MARGIN], initial=edge)
    return list(zip(corpus.blocks, before, list(after)[::-1], strict=True))


def _frequent_pairs(
    stretches: list[Any], joinable: Array, min_count: int, tokens: int, executor: Executor
) -> tuple[Array, Array]:
    """The sorted keys and counts of neighbours, found for as many first words at a time as fit."""
    rounds = math.ceil(tokens * _BYTES_PER_TOKEN / executor.budget.whole)
    found = []
    for turn in range(rounds):
        firsts = joinable & (np.arange(len(joinable)) % rounds == turn)
        tasks = executor.map(_count_pairs, stretches, firsts, joinable)
        keys, counts = _summed(list(track(tasks, "Finding phrases", len(stretches))))
        found.append((keys[counts >= min_count], counts[counts >= min_count]))
    return _summed(found)


def _summed(parts: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    keys, counts = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(keys, kind="stable")  # which merges the sorted parts
    keys = keys[order]
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    return keys[starts], np.add.reduceat(counts[order], starts)


def _with_breaks(block: TokenBlock) -> Array:
    return np.insert(block.ids, block.breaks, _BREAK)


def _keys(first: Array, second: Array) -> Array:
    """A number for each pair, which is negative if the pair holds a break."""
    return first.astype(np.int64) << 32 | second


def _ends(block: TokenBlock) -> tuple[Array, Array]:
    tokens = _with_breaks(block)
    return tokens[:_MARGIN].copy(), tokens[-_MARGIN:].copy()


def _count_pairs(stretch: _Stretch, firsts: Array, seconds: Array) -> tuple[Array, Array]:
    block, _, after = stretch
    tokens = np.append(_with_breaks(block), after[0])
    wanted = firsts[tokens[:-1]] & seconds[tokens[1:]]
    return np.unique(_keys(tokens[:-1], tokens[1:])[wanted], return_counts=True)


def _join(stretch: _Stretch, phrases: _Table) -> tuple[TokenBlock, Extent]:
    block, before, after = stretch
    tokens = np.concatenate([before, _with_breaks(block), after])
    keys = _keys(tokens[:-1], tokens[1:])
    nearest = np.minimum(np.searchsorted(phrases.keys, keys), len(phrases.keys) - 1)
    scores = np.where(phrases.keys[nearest] == keys, phrases.scores[nearest], -1)
    # joins[i] says whether the block's token i is joined to the token before it.
    joins = (scores[1:-1] > scores[:-2]) & (scores[1:-1] >= scores[2:])
    own = tokens[_MARGIN:-_MARGIN]
    ids = np.where(joins[1:], phrases.ids[nearest[_MARGIN:-1]], own)[own != _BREAK]
    gone = np.flatnonzero(joins[:-1][own != _BREAK])
    starts, breaks = (places - np.searchsorted(gone, places) for places in block[1:])
    return TokenBlock(np.delete(ids, gone), starts, breaks).with_extent()
