"""Example lines for thousands of words, from one pass over the token ids."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordkin.runtime.arrays import Array, offsets_of
from wordkin.text.concordance import Line, have_near, quote
from wordkin.text.corpus import Corpus

WIDTH = 60
_CANDIDATES, _CONTRAST_CANDIDATES = 100, 2000
# Finding a token in its document's text is the slow part. So the words prefer the same random
# documents, which hold about this many tokens for each line that is wanted.
_SHARED_TOKENS_PER_LINE = 12


class Request(NamedTuple):
    """A request for lines that show how one group uses a word."""

    word: int
    group: int
    contexts: list[int]


def sample_lines(corpus: Corpus, words: Array, count: int, seed: int) -> list[list[Line]]:
    """For each word id, ``count`` random uses, in different documents as far as possible."""
    random = np.random.default_rng(seed)
    places, owners = _candidates(corpus, words, _CANDIDATES + 10 * count, random)
    documents = _documents(corpus, places)
    share = _SHARED_TOKENS_PER_LINE * count * len(words) / corpus.n_tokens
    lots = np.maximum(random.random(len(corpus)), share)[documents]
    order = random.permutation(len(places))
    repeats = np.ones(len(places), bool)
    repeats[order[np.unique((owners * len(corpus) + documents)[order], return_index=True)[1]]] = 0
    order = order[np.lexsort((lots[order], (2 * owners + repeats)[order]))]
    firsts = offsets_of(np.bincount(owners, minlength=len(words)))
    chosen = order[np.arange(len(order)) - firsts[owners[order]] < count]
    return _quoted(corpus, places[chosen], owners[chosen], len(words))


def contrast_lines(
    corpus: Corpus, wanted: Sequence[Request], groups: Array, window: int, count: int, seed: int
) -> list[list[Line]]:
    """For each request, ``count`` uses in its group: if possible, near one of its contexts.

    ``groups`` has each document's group.
    """
    if not wanted:
        return []
    random = np.random.default_rng(seed)
    words = np.unique([request.word for request in wanted])
    places, owners = _candidates(corpus, words, _CONTRAST_CANDIDATES, random)
    order = np.argsort(owners, kind="stable")
    uses = np.split(places[order], np.searchsorted(owners[order], np.arange(1, len(words))))
    chosen = []
    for word, group, contexts in wanted:
        own = uses[np.searchsorted(words, word)]
        own = random.permutation(own[groups[_documents(corpus, own)] == group])
        around = np.clip(own[:, None] + np.arange(-window, window + 1), 0, corpus.n_tokens - 1)
        others = np.unique(around[np.isin(corpus.ids[around], contexts)])
        chosen.append(
            own[np.argsort(~have_near(corpus, own, others, window), kind="stable")[:count]]
        )
    requests = np.repeat(np.arange(len(wanted)), [len(some) for some in chosen])
    return _quoted(corpus, np.concatenate(chosen), requests, len(wanted))


def _candidates(
    corpus: Corpus, words: Array, about: int, random: np.random.Generator
) -> tuple[Array, Array]:
    """The places of about so many random uses of each word, and their indices into ``words``."""
    rates, owners = np.zeros(len(corpus.words), np.float32), np.zeros(len(corpus.words), np.int64)
    rates[words], owners[words] = about / corpus.frequencies[words], np.arange(len(words))
    found = []
    for block, first in zip(corpus.blocks, corpus.block_offsets, strict=False):
        ids = block.get().ids
        drawn = np.flatnonzero(random.random(len(ids), np.float32) < rates.take(ids))
        found.append((drawn + first, owners[ids[drawn]]))
    places, indices = map(np.concatenate, zip(*found, strict=True))
    return places, indices


def _documents(corpus: Corpus, places: Array) -> Array:
    return np.searchsorted(corpus.offsets, places, "right") - 1


def _quoted(corpus: Corpus, places: Array, owners: Array, size: int) -> list[list[Line]]:
    order = np.argsort(places)
    lines: list[list[Line]] = [[] for _ in range(size)]
    for owner, line in zip(
        owners[order].tolist(), quote(corpus, places[order], WIDTH), strict=True
    ):
        lines[owner].append(line)
    return lines
