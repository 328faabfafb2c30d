"""`learn`: a classifier of few patterns that imitates one that knows every n-gram.

Patterns that are chosen to fit the labels themselves learn the accidents of the training set.
So a teacher is fitted on all n-grams, and the patterns are chosen to give its scores on many
short snippets, where a pattern earns credit only for its own neighbourhood.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from wordkin.patterns.alphabet import BLANK, Alphabet, Ids
from wordkin.patterns.classifier import PatternClassifier, prepared
from wordkin.patterns.coded import CodedText
from wordkin.patterns.examples import checked_examples
from wordkin.patterns.gram_index import GramIndex
from wordkin.patterns.regression import forward_selection, ridge
from wordkin.patterns.templates import left_aligned, occurrences
from wordkin.runtime.arrays import Floats, Ints
from wordkin.runtime.checks import check_integer
from wordkin.runtime.errors import WordkinError, warn
from wordkin.runtime.executor import Threads
from wordkin.runtime.progress import stage

MAX_SIZE = 10_000
MAX_CLASSES = 200
MAX_WIDTH = 32

_SNIPPET_CHARACTERS = 3_000_000
_MAX_PASSES = 8
_SHORTEST_MEAN = 28
_SNIPPETS_A_TEXT = 5
_LONGEST_WORD = 12
_SNIPPET_PENALTY = 1.0
_TEXT_PENALTY = 100.0


class Lesson(NamedTuple):
    """Patterns, their weights, and snippets with the scores that the patterns should give them."""

    alphabet: Alphabet
    rows: Ids
    weights: Floats
    snippets: list[str]
    targets: Floats
    found: csr_array
    """Which patterns each snippet holds."""


Refiner = Callable[[Lesson], Ids]


def learn(
    texts: Iterable[str],
    labels: Iterable[Any],
    size: int = 500,
    *,
    width: int = 8,
    refine: Refiner | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> PatternClassifier:
    """A classifier of ``size`` patterns of at most ``width`` characters.

    ``refine`` may propose further patterns, which then compete with the chosen n-grams;
    `wordkin.nn.learn` trains a `TokenizationLayer` for that.
    """
    size = check_integer("size", size, most=MAX_SIZE)
    width = check_integer("width", width, most=MAX_WIDTH)
    rng = np.random.default_rng(check_integer("seed", seed, least=0))
    texts, labels = checked_examples(texts, labels)
    classes, members = _classes(labels)
    texts = list(map(prepared, texts))
    text = CodedText.of(texts)
    alphabet = Alphabet(text.by_frequency())
    # Two classes need one score, not two.
    basis = np.eye(len(classes)) - 1 / len(classes) if len(classes) > 2 else np.array([[-1], [1]])
    basis = basis / np.linalg.norm(basis, 2)

    with Threads(threads) as executor:
        with stage("Fitting all n-grams"):
            index = GramIndex(text, range(1, width + 1), executor)
            whole = index.presence(text.offsets[:-1], np.diff(text.offsets) - 1)
            teacher = _teacher(whole, members, basis, executor)
            starts, sizes = _snippets(text, rng)
            features = index.presence(starts, sizes)
        targets = features @ teacher
        grams, weights = forward_selection(features, targets, size, _SNIPPET_PENALTY)
        rows = alphabet.encode(index.strings(grams), length=width)
        if refine is not None:
            joined = "\n".join(texts)
            snippets = [joined[a : a + n] for a, n in zip(starts, sizes, strict=True)]
            lesson = Lesson(alphabet, rows, weights, snippets, targets, features[:, grams])
            proposed = left_aligned(refine(lesson))
            rows = np.unique([*rows, *proposed[proposed[:, 0] != BLANK]], axis=0)
            features = occurrences(rows, alphabet, snippets)
            kept, weights = forward_selection(features, targets, size, _SNIPPET_PENALTY)
            rows = rows[kept]
        found = occurrences(rows, alphabet, texts)
        weights, bias = _on_whole_texts(found, weights, whole @ teacher)
    if len(rows) < size:
        warn(f"Only {len(rows):,} patterns occur twice or more, so the classifier has no more.")
    support = np.bincount(found.indices, minlength=len(rows))
    return PatternClassifier(classes, alphabet, rows, weights @ basis.T, bias @ basis.T, support)


def _classes(labels: list[Any]) -> tuple[list[Any], Ints]:
    """The distinct labels in order, and each label's place among them."""
    classes = sorted(set(labels), key=lambda label: (isinstance(label, str), label))
    if not 2 <= len(classes) <= MAX_CLASSES:
        raise WordkinError(
            f"The number of distinct labels must be from 2 to {MAX_CLASSES}; it is "
            f"{len(classes):,}, such as {classes[0]!r:.60}. Check the column of labels."
        )
    place = {label: number for number, label in enumerate(classes)}
    return classes, np.array([place[label] for label in labels])


def _teacher(presence: csr_array, members: Ints, basis: Floats, executor: Threads) -> Floats:
    """Weights for every gram: the mean of two ridge classifiers that scale the grams differently.

    Rarity (IDF) suits topics, and naive Bayes log-odds suit tone (Wang and Manning's NB-SVM).
    """
    by_class = presence.T @ np.eye(len(basis), dtype=np.float32)[members]
    holders = by_class.sum(axis=1)
    prior = by_class.sum(axis=0) / holders.sum()
    share = (by_class + 2 * prior) / (holders[:, None] + 2)
    evidence = np.sqrt(np.log(share / (1 - share) / prior * (1 - prior)) ** 2 @ prior)
    rarity = 1 + np.log(len(members) / holders)
    sizes = np.diff(presence.indptr)

    def fit(setting: tuple[Floats, float]) -> Floats:
        scale, penalty = setting
        norms = np.sqrt(presence @ scale**2) + np.float32(1e-6)
        values = scale.take(presence.indices) / np.repeat(norms, sizes)
        scaled = csr_array((values, presence.indices, presence.indptr), presence.shape)
        weights = ridge(scaled, basis[members], penalty, iterations=25)
        return weights * (scale / norms.mean())[:, None]

    settings = [(rarity.astype(np.float32), 0.5), ((evidence + 0.02).astype(np.float32), 1.0)]
    return np.mean(list(executor.map(fit, settings)), axis=0)


def _snippets(text: CodedText, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """The starts and sizes of random stretches, each within a text and from space to space."""
    mean = max(_SHORTEST_MEAN, int(np.median(np.diff(text.offsets))) // _SNIPPETS_A_TEXT)
    count = min(_SNIPPET_CHARACTERS, _MAX_PASSES * len(text)) // mean + 1
    spaces = np.flatnonzero(text.codes == text.characters.index(" ") + 1)

    def at_a_space(places: Ints) -> Ints:
        following = spaces[np.searchsorted(spaces, places)]
        return np.where(following - places <= _LONGEST_WORD, following, places)

    middles = (np.arange(count) + rng.random(count)) * (len(text) / count)
    reach = rng.uniform(0.1, 0.9, count) * mean
    document = np.searchsorted(text.offsets, middles, "right") - 1
    first, last = text.offsets[document], text.offsets[document + 1] - 2
    starts, ends = (
        at_a_space(np.clip(middles + side * reach - 3, first, last).astype(np.int64))
        for side in (-1, 1)
    )
    return starts, ends + 1 - starts


def _on_whole_texts(found: csr_array, weights: Floats, targets: Floats) -> tuple[Floats, Floats]:
    """Weights and a bias for whole texts, in which a pattern that recurs counts once."""
    errors = targets - found @ weights
    weights = weights + ridge(found, errors - errors.mean(axis=0), _TEXT_PENALTY, iterations=50)
    return weights, (targets - found @ weights).mean(axis=0)
