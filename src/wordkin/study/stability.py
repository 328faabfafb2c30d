"""`stability`: how much a word's neighbours owe to the documents that happened to be there."""

import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import stdtrit

from wordkin.pipeline import train
from wordkin.runtime.arrays import Array, unit_rows
from wordkin.runtime.checks import check_integer
from wordkin.runtime.errors import WordkinWarning
from wordkin.runtime.executor import Threads
from wordkin.runtime.progress import track
from wordkin.study.blocks import resampling_blocks
from wordkin.study.groups import Labels
from wordkin.text.concordance import word_ids
from wordkin.text.corpus import Corpus
from wordkin.text.reading import READING_OPTIONS, as_corpus
from wordkin.text.selection import selected
from wordkin.text.sources import Source
from wordkin.vectors.vectors import Vectors

if TYPE_CHECKING:
    from pandas import DataFrame

MAX_RESAMPLES = 10_000

# The solver's error is then about a third of what resampling does to a cosine. Starting from the
# whole corpus's solution instead would pull each resample towards it, and flatter the neighbours.
_TOLERANCE = 0.05
# What one training holds, roughly.
_LEAST_BYTES, _BYTES_PER_TOKEN = 2e8, 100


def stability(
    source: Source | Corpus,
    words: str | Iterable[str],
    *,
    topn: int = 10,
    resamples: int = 20,
    block: Labels | None = None,
    seed: int = 0,
    threads: int | None = None,
    **options: Any,
) -> "DataFrame":
    """The neighbours that `train` gives each word, and how they fare when the text is resampled.

    Each resample draws as many blocks of documents as there are, with replacement, and trains on
    their token ids with the vocabulary and dimensions of the whole corpus.

    Args:
        block: The column that says which documents belong together, such as a book or an
            author, or one value for each document; "document" if all are independent. By default
            it is the file if there are ten or more, or else a stretch of neighbouring documents.
        options: Options of `wordkin.read` and of `wordkin.train`, such as ``where`` and ``dim``.

    Returns:
        The columns word, neighbour, similarity (in the whole corpus), low and high (the range of
        95% of resamples that have both words, widened to hold the similarity), and in_top (the
        share of resamples in which the neighbour is among the first ``topn``). ``attrs`` has
        topn, resamples, and the number and kind of the blocks.
    """
    import pandas as pd

    topn, seed = check_integer("topn", topn), check_integer("seed", seed, least=0)
    resamples = check_integer("resamples", resamples, least=2, most=MAX_RESAMPLES)
    reading = {name: options.pop(name) for name in READING_OPTIONS if name in options}
    with Threads(threads, options.get("memory")) as pool:
        corpus = as_corpus(source, pool, **reading)
    asked = [words] if isinstance(words, str) or not np.iterable(words) else list(words)
    if not asked or not options.get("phrases"):
        word_ids(corpus, asked)  # a misspelling should not wait for the training
    blocks = resampling_blocks(corpus, block)

    whole = train(corpus, seed=seed, threads=threads, **options)
    asked = list(dict.fromkeys(whole.words[whole.row(word)] for word in asked))
    nearest = whole.most_similar_batch(asked, topn=topn, threads=threads)
    frame = pd.DataFrame(
        [(word, *found) for word, near in zip(asked, nearest, strict=True) for found in near],
        columns=["word", "neighbour", "similarity"],
    )
    pairs = list(zip(frame["word"], frame["neighbour"], strict=True))

    # Resamples side by side keep the cores busier than one at a time, as far as memory allows.
    fitting = int(pool.budget.whole / (_BYTES_PER_TOKEN * corpus.n_tokens + _LEAST_BYTES))
    together = max(min(pool.threads, resamples, fitting), 1)
    options = {"tolerance": _TOLERANCE} | options | {"threads": pool.threads // together}
    options |= {"dim": whole.dim, "vocabulary": whole.words, "min_count": 1, "seed": seed}
    options["memory"] = int(pool.budget.total / together)
    count = int(blocks.codes.max()) + 1

    def resample(random: np.random.Generator) -> tuple[Array, Array]:
        times = np.bincount(random.integers(count, size=count), minlength=count)[blocks.codes]
        with Threads(options["threads"]) as own:
            drawn = selected(corpus, np.repeat(np.arange(len(corpus)), times), own)
        return _fate(pairs, train(drawn, **options), topn)

    # Every resample lacks some words, and need not say so.
    quiet = warnings.catch_warnings(action="ignore", category=WordkinWarning)
    with Threads(together) as outer, quiet:
        fates = outer.map(resample, np.random.default_rng(seed).spawn(resamples))
        cosines, stays = map(np.array, zip(*track(fates, "Resampling", resamples), strict=True))
    frame["low"], frame["high"] = _interval(cosines, frame["similarity"].to_numpy())
    frame["in_top"] = stays.mean(axis=0)
    frame.attrs = {"topn": topn, "resamples": resamples, "blocks": count, "block": blocks.kind}
    return frame


def _fate(pairs: list[tuple[str, str]], vectors: Vectors, topn: int) -> tuple[Array, Array]:
    """Each pair's cosine, or NaN; and whether its second word is near the top for its first."""
    known = list(dict.fromkeys(word for word, _ in pairs if word in vectors.index))
    nearest = vectors.most_similar_batch(known, topn=topn, threads=1) if known else []
    top = {(word, other) for word, near in zip(known, nearest, strict=True) for other, _ in near}
    rows = np.array([[vectors.index.get(word, -1) for word in pair] for pair in pairs], np.int64)
    first, second = unit_rows(vectors.matrix[rows.reshape(-1, 2).T])
    cosines = np.where((rows >= 0).all(axis=-1), np.vecdot(first, second), np.nan)
    return cosines, np.array([pair in top for pair in pairs], bool)


def _interval(cosines: Array, similarity: Array) -> tuple[Array, Array]:
    """Student's 95% interval for one more resample; anything is possible after fewer than two.

    It is centred on the resamples, as neighbours were chosen for cosines that luck had raised.
    """
    seen = np.ma.masked_invalid(cosines)
    count = np.maximum(seen.count(axis=0), 2)
    margin = stdtrit(count - 1, 0.975) * np.sqrt(1 + 1 / count) * seen.std(axis=0, ddof=1)
    low, high = (np.ma.filled(seen.mean(axis=0) + s * margin, s).clip(-1, 1) for s in (-1, 1))
    return np.minimum(low, similarity), np.maximum(high, similarity)
