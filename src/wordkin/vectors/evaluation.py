"""`evaluate`: score vectors on word-similarity and analogy sets."""

import math
from collections.abc import Iterator, Sequence
from functools import cache, partial

import numpy as np
import pandas as pd

from wordkin.runtime.arrays import Array, slices
from wordkin.runtime.checks import check_integer
from wordkin.runtime.errors import WordkinError
from wordkin.runtime.executor import Threads
from wordkin.text.tokenizer import Tokenizer
from wordkin.vectors.evaluation_sets import Pairs, Questions, SetSource, read_sets
from wordkin.vectors.intervals import Z_95, wilson_interval
from wordkin.vectors.queries import COSMUL_EPSILON
from wordkin.vectors.vectors import Vectors

_Score = tuple[str, str, float, float, float, int, int]

_COLUMNS = ["set", "category", "measure", "score", "low", "high", "covered", "items"]
_TILE_WORDS, _TILE_QUESTIONS = 1024, 64

_folded = Tokenizer().spelling


def evaluate(
    vectors: Vectors,
    *sets: SetSource,
    restrict_vocab: int | None = 30_000,
    threads: int | None = None,
) -> pd.DataFrame:
    """Score vectors on similarity and analogy sets, in any letter case.

    Args:
        vectors: What to score.
        sets: Files, folders of them, or lists of rows. A row is two words and a rating, or four
            words and perhaps a category.
        restrict_vocab: Analogies are asked and answered among this many of the most frequent
            words; None takes all. Similarity always takes all.
        threads: How many threads to use; by default, one for each core.

    Returns:
        A row for each ``set``, ``category`` ("all" first) and ``measure`` ("spearman", "3cosadd"
        or "3cosmul"). ``score``, with its 95% interval from ``low`` to ``high``, is over the
        ``covered`` of the ``items`` whose words all have vectors; ``coverage`` is their share.
    """
    if not isinstance(vectors, Vectors):
        raise WordkinError(f"evaluate needs vectors, from train or load; got {vectors!r:.60}.")
    if restrict_vocab is not None:
        check_integer("restrict_vocab", restrict_vocab)
    if not (read := list(read_sets(sets))):
        raise WordkinError("There is no set to score. Give a similarity or analogy file.")
    vocabulary = cache(partial(_Vocabulary, vectors))
    rows = []
    with Threads(threads) as pool:
        for one in read:
            scores = (
                _similarity(one, vocabulary(None))
                if isinstance(one, Pairs)
                else _analogies(one, vocabulary(restrict_vocab), pool)
            )
            rows += [(one.name, *score) for score in scores]
    table = pd.DataFrame(rows, columns=_COLUMNS)
    return table.assign(coverage=table["covered"] / table["items"])


class _Vocabulary:
    """The most frequent words. Of those that differ only in case, the first speaks for all."""

    def __init__(self, vectors: Vectors, size: int | None) -> None:
        counts = vectors.frequencies
        rows = np.arange(len(vectors)) if counts is None else np.argsort(-counts, kind="stable")
        self._vectors = vectors
        self.rows = rows[vectors.scales[rows] > 0][:size]
        words = map(vectors.words.__getitem__, self.rows.tolist())
        self._spellings = [w if w.islower() and w.isascii() else _folded(w) for w in words]
        self._first = dict(zip(self._spellings[::-1], range(len(self.rows))[::-1], strict=True))

    def spokesmen(self, places: slice) -> Array:
        return np.array([self._first[word] for word in self._spellings[places]])

    def places(self, items: list[Sequence[str]]) -> tuple[Array, Array]:
        """Which items have all their words here, and the places of those words."""
        place = cache(lambda word: self._first.get(_folded(word), -1))
        places = np.array([list(map(place, words)) for words in items])
        covered = places.min(1) >= 0
        return covered, places[covered]

    def units(self, places: Array | slice) -> Array:
        return self._vectors.unit_vectors(self.rows[places])


def _similarity(pairs: Pairs, vocabulary: _Vocabulary) -> Iterator[_Score]:
    covered, places = vocabulary.places(pairs.words)
    cosines = np.vecdot(vocabulary.units(places[:, 0]), vocabulary.units(places[:, 1]))
    both = pd.DataFrame({"ours": cosines, "theirs": np.array(pairs.ratings)[covered]})
    rho, count = both.corr("spearman").to_numpy()[0, 1], len(both)
    low = high = math.nan
    if count > 3:  # Fisher's z, with Bonett and Wright's variance for ranks
        margin = Z_95 * math.sqrt((1 + rho**2 / 2) / (count - 3))
        with np.errstate(divide="ignore"):
            low, high = np.tanh(np.arctanh(np.clip(rho, -1, 1)) + np.array([-margin, margin]))
    yield "all", "spearman", rho, low, high, count, len(covered)


def _analogies(questions: Questions, vocabulary: _Vocabulary, pool: Threads) -> Iterator[_Score]:
    covered, places = vocabulary.places(questions.words)
    asked, slots = np.unique(places[:, :3], return_inverse=True)
    shared = (vocabulary, asked, vocabulary.units(asked), slots.reshape(-1, 3))
    best, answers = np.full((2, len(places)), -np.inf), np.full((2, len(places)), -1)
    for scores, found in pool.map(_answers, slices(len(vocabulary.rows), _TILE_WORDS), *shared):
        better = scores > best
        best[better], answers[better] = scores[better], found[better]
    for category, members in _groups(questions.categories).items():
        for measure, right in zip(("3cosadd", "3cosmul"), answers == places[:, 3], strict=True):
            hits = right[members[covered]]
            accuracy = wilson_interval(hits.mean(), len(hits)) if len(hits) else (math.nan,) * 3
            yield category, measure, *accuracy, len(hits), int(members.sum())


def _answers(
    tile: slice, vocabulary: _Vocabulary, asked: Array, units: Array, slots: Array
) -> tuple[Array, Array]:
    """Each question's best score and answer among a tile of words: (2 measures, questions).

    Questions share their words, so a cosine is worked out once for all. Both measures are then
    a sum of three terms, 3CosMul in logarithms, and a term of -inf rules out a question's own word.
    """
    cosines, words = units @ vocabulary.units(tile).T, vocabulary.spokesmen(tile)
    shifted = np.maximum((1 + cosines) / 2, 1e-30)
    terms = [(cosines, -cosines), (np.log(shifted), -np.log(shifted + COSMUL_EPSILON))]
    own = asked[:, None] == words
    best, found = np.empty((2, len(slots)), np.float32), np.empty((2, len(slots)), np.int64)
    for measure, (near, far) in enumerate(terms):
        near[own] = far[own] = -np.inf
        for part in slices(len(slots), _TILE_QUESTIONS):
            a, b, c = slots[part].T
            scores = far[a]
            scores += near[b]
            scores += near[c]
            found[measure, part] = columns = scores.argmax(1)
            best[measure, part] = scores[np.arange(len(a)), columns]
    return best, words[found]


def _groups(categories: list[str]) -> dict[str, Array]:
    labels = np.array(categories)
    groups = {"all": np.ones(len(labels), bool)}
    # The convention of Google's set and its translations.
    syntactic = np.strings.startswith(labels, "gram")
    if syntactic.any() and not syntactic.all():
        groups |= {"semantic": ~syntactic, "syntactic": syntactic}
    named = [name for name in dict.fromkeys(categories) if name and name not in groups]
    return groups | {name: labels == name for name in named}
