"""Vectors for words that have none, from their spelling or from sentences that use them.

Both work from the words and the matrix alone, so they need no stored model, and they serve loaded
and imported vectors too.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from wordkin.patterns.ngrams import word_ngrams
from wordkin.runtime.arrays import Array, unit_rows
from wordkin.runtime.errors import UnknownWordError, WordkinError
from wordkin.runtime.executor import Threads
from wordkin.text.phrases import with_phrases_of
from wordkin.text.reading import read
from wordkin.vectors.subwords import skill_of, weigh_spelling
from wordkin.vectors.weighting import kept_shares

if TYPE_CHECKING:
    from wordkin.vectors.vectors import Vectors

Examples = str | Iterable[str | Sequence[str]]

_LOOK_ALIKES = 300
_TESTED_WORDS = 10_000
_RIDGE = 1.0
# The cosine of the n-grams of the nearest known spelling: less is a few letters shared by chance.
_LEAST_LIKENESS = 0.2
_WINDOW, _SUBSAMPLE = 10, 1e-5


def infer(vectors: "Vectors", word: str, examples: Examples | None = None) -> Array:
    """A unit vector for ``word``: from ``examples`` if there are any, or else its spelling."""
    if not isinstance(word, str) or not word:
        raise WordkinError(f"A word must be a string with some characters; got {word!r:.60}.")
    if examples is not None:
        return from_examples(vectors, word, examples)
    return unit_rows(vectors[word]) if word in vectors else from_spelling(vectors, word)


def from_spelling(vectors: "Vectors", word: str) -> Array:
    """Ridge regression from character 3- to 6-grams, over the known words most like ``word``.

    It is refused unless spelling predicts held-out words: those, or the vocabulary's at large.
    """
    word = vectors.tokenizer.spelling(word)
    rows = _look_alikes(vectors.words, word)
    grams = (word_ngrams([word, *(vectors.words[row] for row in rows)]) > 0).astype(np.float64)
    shared = (grams @ grams.T).toarray()
    likeness = shared / np.sqrt(np.outer(shared.diagonal(), shared.diagonal()))
    advice = "Give examples: sentences that use it."
    if likeness[0, 1:].max(initial=0) < _LEAST_LIKENESS:
        raise UnknownWordError(f"No known word is spelled anything like {word!r:.60}. {advice}")

    typical = _typical(vectors, np.ones(len(vectors)))
    targets = vectors.unit_vectors(rows) - typical
    inverse = np.linalg.inv(likeness[1:, 1:] + _RIDGE * np.eye(len(rows)))
    weights = inverse @ targets
    held_out = targets - weights / inverse.diagonal()[:, None]
    if not (skill_of(held_out, targets) or _has_relatives(vectors)):
        raise UnknownWordError(
            f"Spelling does not predict the vectors of words like {word!r:.60}. {advice}"
        )
    return unit_rows(unit_rows(likeness[0, 1:] @ weights) + typical).astype(np.float32)


def from_examples(vectors: "Vectors", word: str, examples: Examples) -> Array:
    """How the words around ``word`` differ from any text's, nearer and rarer ones for more.

    An example is a string or a list of tokens. One that lacks the word, such as a definition,
    counts whole.
    """
    listed = [examples] if isinstance(examples, str) or not np.iterable(examples) else examples
    around: dict[int, float] = defaultdict(float)
    for example in listed:
        tokens = _tokens(vectors, example)
        is_word = np.isin(np.array(tokens, object), [word, vectors.tokenizer.spelling(word)])
        nearness = np.ones(len(tokens))
        if is_word.any():
            kernel = 1 - (np.abs(np.arange(-_WINDOW, _WINDOW + 1)) - 1) / _WINDOW
            nearness = np.convolve(is_word, kernel)[_WINDOW:-_WINDOW] * ~is_word
        for row, weight in zip(vectors.rows_of(tokens).tolist(), nearness.tolist(), strict=True):
            if row >= 0 and weight:
                around[row] += weight
    if not around:
        raise WordkinError(
            f"The examples hold no known word near {word!r:.60}. Give more, or longer, sentences."
        )
    # Files from other tools have no counts, but list words by frequency, which Zipf's law gives.
    counts = vectors.frequencies
    counts = 1e9 / np.arange(1, len(vectors) + 1) if counts is None else np.maximum(counts, 1)
    kept, rows = kept_shares(counts, _SUBSAMPLE), np.array(list(around))
    mean = np.average(vectors.unit_vectors(rows), 0, kept[rows] * list(around.values()))
    return unit_rows(mean - _typical(vectors, kept * counts)).astype(np.float32)


def _tokens(vectors: "Vectors", example: object) -> list[str]:
    if isinstance(example, str):
        tokens = vectors.tokenizer(example)
        if not tokens or not vectors.tokenizer.phrases:
            return tokens
        with Threads(1) as pool:
            corpus = read([tokens], format="tokens")
            return with_phrases_of(vectors.tokenizer, corpus, pool).tokens(0)
    if isinstance(example, list | tuple) and all(isinstance(token, str) for token in example):
        return list(example)
    raise WordkinError(f"An example must be a string or a list of tokens; got {example!r:.60}.")


def _look_alikes(words: Sequence[str], word: str) -> Array:
    """The rows of the words that share the most trigrams with ``word``, for their length."""
    marked = [f" {other} " for other in words]
    grams = {f" {word} "[start : start + 3] for start in range(min(len(word), 100))}
    hits = [row for gram in grams for row, other in enumerate(marked) if gram in other]
    rows, shared = np.unique(np.array(hits, np.int64), return_counts=True)
    likeness = shared / np.sqrt([len(words[row]) + 1 for row in rows.tolist()])
    return rows[np.argsort(-likeness, kind="stable")[:_LOOK_ALIKES]]


def _has_relatives(vectors: "Vectors") -> bool:
    words = vectors.words[:_TESTED_WORDS]
    units = vectors.unit_vectors(slice(len(words)))
    with Threads(1) as pool:
        return weigh_spelling(units, words, np.ones(len(words)), pool) is not None


def _typical(vectors: "Vectors", weights: Array) -> Array:
    """The weighted mean of all unit vectors."""
    return (weights / weights.sum() * vectors.scales).astype(np.float32) @ vectors.matrix
