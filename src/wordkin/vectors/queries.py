"""Questions about words and their cosines, with gensim's names and meanings."""

import math
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from wordkin.runtime.arrays import Array, slices
from wordkin.runtime.checks import check_choice, check_integer, check_number
from wordkin.runtime.errors import WordkinError
from wordkin.runtime.executor import Threads
from wordkin.text.indexed import WordIndexed
from wordkin.vectors.neighbours import (
    QUERIES_IN_A_TASK,
    Nearest,
    best_of,
    cosines,
    floor_of,
    nearest,
)
from wordkin.vectors.sketch import Sketch

Key = str | Array
"""A word, or a raw vector."""
Keys = Key | Iterable[Key | tuple[Key, float]] | None
Neighbours = list[tuple[str, float]]

COSMUL_EPSILON = 1e-6
# What is left when unit vectors cancel is rounding, and has no direction worth reporting.
_CANCELLED = 1e-6
# A smaller matrix stays in cache. A sketch costs some scans, and starting numba some more.
_SKETCHED_CELLS, _SKETCH_SCANS, _START_UP_CELLS = 2_000_000, 30, 5 * 10**9


class _Term(NamedTuple):
    vector: Array
    """A word's unit vector, or a raw vector as it was given."""
    row: int
    """The word's row, or -1."""
    weight: float


class Queries(WordIndexed):
    """What can be asked of words that each have a row of ``matrix``."""

    matrix: Array
    scales: Array
    """1 / length of each row, or 0 for a row of zeros."""
    _scanned = 0

    def most_similar(
        self,
        positive: Keys = None,
        negative: Keys = None,
        *,
        topn: int = 10,
        restrict_vocab: int | None = None,
    ) -> Neighbours:
        """The nearest words and their cosines, best first, without the words that were given.

        The query is the sum of the positive keys less the negative ones. A key is a word (which
        counts as its unit vector), a raw vector, or a pair of either and its weight.
        ``restrict_vocab`` searches only that many words from the start of ``words``.
        """
        terms = self._terms(positive, 1) + self._terms(negative, -1)
        return self._named(self._best(terms, [_direction(terms)], 1, _cosine, restrict_vocab, topn))

    def most_similar_cosmul(
        self,
        positive: Keys = None,
        negative: Keys = None,
        *,
        topn: int = 10,
        restrict_vocab: int | None = None,
    ) -> Neighbours:
        """`most_similar` by 3CosMul: ∏ s(positive) / (∏ s(negative) + 10⁻⁶), s = (1 + cos) / 2."""
        wanted = self._terms(positive, 1)
        terms = wanted + self._terms(negative, 1)
        if not wanted or any(term.weight != 1 for term in terms):
            raise WordkinError("3CosMul needs at least one positive word, and takes no weights.")
        queries = [_direction([term]) for term in terms]
        best = self._best(terms, queries, len(wanted), _cosmul, restrict_vocab, topn)
        return self._named(best, most=np.inf)

    def most_similar_batch(
        self,
        keys: Iterable[Key],
        *,
        topn: int = 10,
        restrict_vocab: int | None = None,
        threads: int | None = None,
    ) -> list[Neighbours]:
        """`most_similar` for each of many words or raw vectors, in one pass over the matrix."""
        terms = self._terms(keys, 1)
        matrix, scales, topn = self._searched(restrict_vocab, topn)
        queries = np.array([_direction([term]) for term in terms])
        own = np.array([term.row for term in terms])
        batches = ((queries[part], own[part]) for part in slices(len(own), QUERIES_IN_A_TASK))
        with Threads(threads) as pool:
            return [
                self._named(Nearest(*one))
                for found in pool.map(nearest, batches, matrix, scales, topn)
                for one in zip(*found, strict=True)
            ]

    def analogy(
        self,
        a: Key,
        b: Key,
        c: Key,
        *,
        method: str = "3cosadd",
        topn: int = 10,
        restrict_vocab: int | None = None,
    ) -> Neighbours:
        """``a`` is to ``b`` as ``c`` is to what? ``method`` is "3cosadd" or "3cosmul"."""
        searches = {"3cosadd": self.most_similar, "3cosmul": self.most_similar_cosmul}
        search = searches[check_choice("method", method, searches)]
        return search([b, c], [a], topn=topn, restrict_vocab=restrict_vocab)

    def similarity(self, w1: Key, w2: Key) -> float:
        """The cosine of two words or raw vectors."""
        first, second = (_direction([self._term(key, 1)]) for key in (w1, w2))
        return min(max(float(first @ second), -1.0), 1.0)

    def doesnt_match(self, words: Iterable[str]) -> str:
        """The word that is farthest from the mean of all. An unknown word is an error."""
        terms = self._terms(words, 1)
        if len(terms) < 2 or any(term.row < 0 for term in terms):
            raise WordkinError(f"doesnt_match needs a list of several words; got {words!r:.60}.")
        units = np.array([term.vector for term in terms])
        return self.words[terms[(units @ units.sum(0)).argmin()].row]

    def unit_vectors(self, rows: Array | slice) -> Array:
        """Some rows of the matrix, scaled to length one."""
        return self.matrix[rows] * self.scales[rows, None]

    def _terms(self, keys: Any, sign: float) -> list[_Term]:
        if keys is None:
            return []
        if isinstance(keys, str):
            return [self._term(keys, sign)]
        if isinstance(keys, Mapping):  # its values are weights, and must not be lost
            keys = list(keys.items())
        several = isinstance(keys, Iterable) and not isinstance(keys, bytes)
        items = list(keys) if several else [keys]
        if items and isinstance(items[-1], Real) and several:  # one raw vector or weighted key
            items = [keys]
        # As in gensim, a weight stands for itself, on whichever side it is given.
        return [
            self._term(item[0], check_number("A weight", item[1]))
            if isinstance(item, (tuple, list)) and len(item) == 2 and not isinstance(item[0], Real)
            else self._term(item, sign)
            for item in items
        ]

    def _term(self, key: Any, weight: float) -> _Term:
        if isinstance(key, str):
            row = self.row(key)
            if not self.scales[row]:
                raise WordkinError(f"The vector of {key!r} is zero, so it has no cosines.")
            return _Term(self.matrix[row] * self.scales[row], row, weight)
        ragged = isinstance(key, list | tuple) and not all(isinstance(n, Real) for n in key)
        vector = np.asarray(None if ragged else key)
        dim = self.matrix.shape[1]
        if (
            vector.dtype.kind not in "iuf"
            or vector.shape != (dim,)
            or not np.isfinite(vector).all()
        ):
            raise WordkinError(
                f"A query is a word or a vector of {dim} finite numbers; got {key!r:.60}."
            )
        return _Term(vector, -1, weight)

    def _searched(self, restrict_vocab: int | None, topn: int) -> tuple[Array, Array, int]:
        if restrict_vocab is not None:
            check_integer("restrict_vocab", restrict_vocab)
        matrix, scales = self.matrix[:restrict_vocab], self.scales[:restrict_vocab]
        return matrix, scales, min(check_integer("topn", topn), len(matrix))

    def _best(
        self,
        terms: list[_Term],
        queries: list[Array],
        wanted: int,
        score: Callable[[list[Array], list[Array]], Array],
        restrict_vocab: int | None,
        topn: int,
    ) -> Nearest:
        """The best rows by a score that rises with the first ``wanted`` cosines, and falls with
        the others."""
        matrix, scales, topn = self._searched(restrict_vocab, topn)
        own, rows = [term.row for term in terms if term.row >= 0], None
        if self._wants_sketch(matrix, len(queries), topn):
            found = [self._sketch.estimates(query, len(matrix)) for query in queries]
            low, high = ([cos + sign * error for cos, error in found] for sign in (-1, 1))
            floor = floor_of(score(low[:wanted], high[wanted:]), topn + len(own))
            rows = np.flatnonzero(score(high[:wanted], low[wanted:]) >= floor)
            matrix, scales = matrix[rows], scales[rows]
            own = np.flatnonzero((rows[:, None] == own).any(1)).tolist()
        each = [cosines(matrix, scales, query) for query in queries]
        best = best_of(score(each[:wanted], each[wanted:]), topn, own)
        return best if rows is None else best._replace(rows=rows[best.rows])

    def _wants_sketch(self, searched: Array, scans: int, topn: int) -> bool:
        """Whether single queries have by now taken about as long as making a `Sketch` would."""
        if searched.size < _SKETCHED_CELLS or topn > len(searched) // 100:
            return False
        self._scanned += scans * searched.size
        start_up = 0 if "numba" in sys.modules else _START_UP_CELLS
        return self._scanned > _SKETCH_SCANS * self.matrix.size + start_up

    @cached_property
    def _sketch(self) -> Sketch:
        return Sketch(self.matrix, self.scales)

    def _named(self, best: Nearest, most: float = 1.0) -> Neighbours:
        pairs = zip(best.rows.tolist(), best.scores.tolist(), strict=True)
        return [(self.words[row], min(score, most)) for row, score in pairs if score > -np.inf]


def _cosine(wanted: list[Array], _: list[Array]) -> Array:
    return wanted[0]


def _cosmul(wanted: list[Array], unwanted: list[Array]) -> Array:
    above, below = (
        math.prod(np.maximum(cosine / 2 + 0.5, 0) for cosine in side) for side in (wanted, unwanted)
    )
    return np.where(wanted[0] > -np.inf, above / (below + COSMUL_EPSILON), -np.inf)


def _direction(terms: list[_Term]) -> Array:
    """The weighted sum of the terms, as a float32 unit vector."""
    if not terms:
        raise WordkinError("Give at least one word or vector to compare with.")
    if len(terms) == 1 and terms[0].row >= 0 and terms[0].weight > 0:
        return terms[0].vector
    parts = np.array([term.weight * term.vector for term in terms], np.float64)
    total = parts.sum(0)
    if (largest := abs(total).max()) <= _CANCELLED * abs(parts).max():
        raise WordkinError("The query adds up to zero, so it has no cosines. Change its terms.")
    total /= largest  # so that its square neither overflows nor vanishes
    return (total / math.sqrt(total @ total)).astype(np.float32)
