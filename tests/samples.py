"""Generated corpora, and checks, that tests of several stages share."""

from dataclasses import replace

import numpy as np

from wordkin.runtime.blocks import InMemory
from wordkin.text.corpus import TokenBlock


def zipf_documents(tokens, *, words=3000, length=60, seed=0):
    """Documents of words whose frequencies fall off as in real text, each with one of 20 topics."""
    random = np.random.default_rng(seed)
    shares = 1 / np.arange(1, words + 1)
    ranks = random.choice(words, (tokens // length, length), p=shares / shares.sum())
    topics = random.integers(20, size=(len(ranks), 1))
    on_topic = (ranks >= 40) & (random.random(ranks.shape) < 0.5)
    ranks = np.where(on_topic, ranks // 20 * 20 + topics, ranks)
    return [" ".join(f"w{rank}" for rank in document) for document in ranks.tolist()]


def cut_into_blocks(corpus, size):
    """The same corpus in blocks of ``size`` tokens, wherever documents end."""
    made = []
    for first in range(0, corpus.n_tokens + 1, size):
        starts, breaks = (
            places[(places >= first) & (places < first + size)] - first
            for places in (corpus.offsets[:-1], corpus.breaks[:-1])
        )
        made.append(TokenBlock(corpus.ids[first : first + size], starts, breaks).with_extent())
    return replace(corpus, blocks=[InMemory(b) for b, _ in made], extents=[e for _, e in made])


def assert_same_counts(got, expected):
    assert list(got.words) == list(expected.words)
    assert got.settings() == expected.settings()
    assert got.matrix.dtype == expected.matrix.dtype
    np.testing.assert_array_equal(got.frequencies, expected.frequencies)
    for part in ("indptr", "indices", "data"):
        np.testing.assert_array_equal(getattr(got.matrix, part), getattr(expected.matrix, part))
