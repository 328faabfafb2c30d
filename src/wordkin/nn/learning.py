"""`learn`: a pattern classifier whose patterns a `TokenizationLayer` has trained."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from wordkin.nn.backend import keras
from wordkin.nn.initializers import PatternsInitializer
from wordkin.nn.tokenization import TokenizationLayer
from wordkin.patterns import learning
from wordkin.patterns.alphabet import BLANK, Alphabet, Ids
from wordkin.patterns.classifier import PatternClassifier
from wordkin.patterns.templates import spelled
from wordkin.runtime.checks import check_integer
from wordkin.runtime.progress import stage

# The strongest patterns are trained. The weaker ones occur too seldom to learn from.
_TRAINED = 500
_COMMON_CHARACTERS = 48
_BATCH_CHARACTERS = 6000
_LEARNING_RATE = 0.005


def learn(
    texts: Iterable[str],
    labels: Iterable[Any],
    size: int = 500,
    *,
    width: int = 8,
    steps: int = 300,
    seed: int = 0,
    threads: int | None = None,
) -> PatternClassifier:
    """`wordkin.patterns.learn`, with the chosen n-grams trained for ``steps`` batches.

    Training lengthens and shortens patterns, changes characters and brings in wildcards. A trained
    pattern takes the place of an n-gram where it fits better. Keras keeps its own thread count.
    """
    refine = partial(_trained, steps=check_integer("steps", steps), seed=seed)
    return learning.learn(
        texts, labels, size, width=width, refine=refine, seed=seed, threads=threads
    )


def _trained(lesson: learning.Lesson, steps: int, seed: int) -> Ids:
    rows, weights = lesson.rows[:_TRAINED], lesson.weights[:_TRAINED]
    used = np.union1d(rows[rows != BLANK], range(min(_COMMON_CHARACTERS, len(lesson.alphabet))))
    alphabet = Alphabet([lesson.alphabet.categories[place] for place in used])
    first = PatternsInitializer([spelled(row, lesson.alphabet) for row in rows], alphabet)
    layer = TokenizationLayer(len(rows), first, rows.shape[1], pool=True, anneal_steps=steps)
    # The longest snippets would make most of every batch padding.
    sizes = np.array(list(map(len, lesson.snippets)))
    short = np.flatnonzero(sizes <= np.quantile(sizes, 0.75))
    ids = alphabet.encode([lesson.snippets[number] for number in short])
    head = keras.layers.Dense(weights.shape[1], kernel_initializer="zeros")
    model = keras.Sequential([keras.Input(ids.shape[1:], dtype="int32"), layer, head])

    # The targets leave out what the patterns that are not trained already explain.
    targets = lesson.targets - lesson.found[:, _TRAINED:] @ lesson.weights[_TRAINED:]
    scale = targets.std() or 1.0
    bias = (targets - lesson.found[:, :_TRAINED] @ weights).mean(axis=0)
    head.set_weights([weights / scale, bias / scale])

    batch = _BATCH_CHARACTERS // ids.shape[1] + 1
    drawn = np.resize(np.random.default_rng(seed).permutation(len(ids)), steps * batch)
    wanted = targets[short[drawn]] / scale
    model.compile(keras.optimizers.Adam(_LEARNING_RATE), "mean_squared_error")
    with stage("Training patterns", steps) as advance:
        watcher = keras.callbacks.LambdaCallback(on_train_batch_end=lambda *_, **__: advance(1))
        model.fit(ids[drawn], wanted, batch, shuffle=False, verbose=0, callbacks=[watcher])
    trained = layer.pattern_ids()
    return np.where(trained == BLANK, BLANK, used[trained]).astype(np.int32)
