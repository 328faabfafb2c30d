"""Keys from word vectors: each occurrence of a word is keyed by the words around it."""

from typing import Any

import numpy as np

from wordkin.attention.keys import Keys, observed_keys
from wordkin.attention.occurrences import Choice, Words
from wordkin.runtime.arrays import Array, Floats, Ints, unit_rows
from wordkin.runtime.checks import check_integer
from wordkin.runtime.errors import WordkinError, unknown_word
from wordkin.runtime.executor import Threads
from wordkin.text.corpus import Corpus
from wordkin.text.phrases import with_phrases_of
from wordkin.text.reading import as_corpus
from wordkin.text.sources import Source
from wordkin.vectors.documents import frequency_weights, reading_like
from wordkin.vectors.vectors import Vectors

_MAX_WINDOW = 1_000
# Occurrences within a stretch of this many tokens are too alike to be held out from each other.
_PASSAGE = 256


def context_keys(
    source: Source | Corpus,
    vectors: Vectors,
    targets: Words,
    *,
    rivals: int | Words = 14,
    window: int = 5,
    min_count: int = 30,
    max_count: int = 1_500,
    seed: int = 0,
    threads: int | None = None,
    **reading: Any,
) -> Keys:
    """Up to ``max_count`` keys for each target and rival, one for each occurrence in ``source``.

    A key is the sum of the unit vectors within ``window`` places, with common words weighted
    down, scaled to length one. A word with varied uses therefore has a wide key. ``rivals`` are
    the other words to attend over, or how many of the commonest to take. A source is split as
    the vectors' own corpus was, unless the options of `wordkin.read` say otherwise.
    """
    choice = Choice(targets, rivals, min_count, max_count, seed)
    window = check_integer("window", window, most=_MAX_WINDOW)
    if not isinstance(vectors, Vectors):
        raise WordkinError(
            f"vectors must be wordkin.Vectors; got a {type(vectors).__name__}. "
            "Use wordkin.train or wordkin.load."
        )
    with Threads(threads) as pool:
        corpus = as_corpus(source, pool, keep_text=False, **reading_like(vectors, source, reading))
        corpus = with_phrases_of(vectors.tokenizer, corpus, pool)
        named = [_id_of(word, corpus) for word in choice.named]
        rows = vectors.rows_of(corpus.words)
        weights = (rows >= 0) * frequency_weights(corpus.frequencies)
        ids, breaks = corpus.ids, corpus.breaks

        def keys_at(places: Ints) -> Floats:
            stretch = np.searchsorted(breaks, places, "right")
            sums = np.zeros((len(places), vectors.matrix.shape[1]))
            for step in [*range(-window, 0), *range(1, window + 1)]:
                inside = (breaks[stretch - 1] <= places + step) & (places + step < breaks[stretch])
                words = ids[places[inside] + step]
                sums[inside] += weights[words, None] * unit_rows(vectors.matrix[rows[words]])
            return unit_rows(sums)

        usable = _has_company((rows >= 0)[ids], breaks, window)
        starts = np.arange(0, len(ids), _PASSAGE)
        places = choice.places(ids, usable, starts, named, corpus.words.__getitem__)
        return observed_keys(dict(zip(places, pool.map(keys_at, places.values()), strict=True)))


def _id_of(word: str, corpus: Corpus) -> int:
    spelling = corpus.tokenizer.spelling(word)
    if spelling not in corpus.index:
        raise unknown_word(word, corpus.words, "A target or rival must occur in the text.")
    return corpus.index[spelling]


def _has_company(known: Array, breaks: Ints, window: int) -> Array:
    """Whether each token has a ``known`` one within its window."""
    joined = np.ones(len(known) + 1, bool)  # to the token before
    joined[breaks] = False
    found, reach = np.zeros_like(known), np.ones_like(known)
    for step in range(1, window + 1):
        reach = reach[:-1] & joined[step:-1]  # from each token to the one ``step`` after it
        found[:-step] |= reach & known[step:]
        found[step:] |= reach & known[:-step]
    return found
