"""`stability`: how much a word's neighbours owe to the documents that happened to be there."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from wordkin.pipeline import train
from wordkin.runtime.arrays import unit_rows
from wordkin.runtime.executor import Threads
from wordkin.study.blocks import resampling_blocks
from wordkin.study.groups import Labels
from wordkin.text.corpus import Corpus
from wordkin.text.reading import as_corpus
from wordkin.text.sources import Source

if TYPE_CHECKING:
    from pandas import DataFrame


def stability(
    source: Source | Corpus,
    words: str | Iterable[str],
    *,
    topn: int = 10,
    resamples: int = 20,
    block: Labels | None = None,
    dim: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    **reading: Any,
) -> "DataFrame":
    """The neighbours that `train` gives each word, and how they vary when blocks are resampled.

    Returns:
        The columns word, neighbour, similarity, low and high (a 95% interval), and in_top, the
        share of the resamples in which the neighbour is among the first ``topn``.
    """
    import pandas as pd

    with Threads(threads) as pool:
        corpus = as_corpus(source, pool, **reading)
    blocks, random = resampling_blocks(corpus, block), np.random.default_rng(seed)
    vectors = train(corpus, dim, seed=seed, threads=threads)
    asked = [vectors.words[vectors.row(w)] for w in ([words] if isinstance(words, str) else words)]
    rows = [(word, *found) for word in asked for found in vectors.most_similar(word, topn=topn)]
    frame = pd.DataFrame(rows, columns=["word", "neighbour", "similarity"])
    cosines, stays = np.zeros((2, resamples, len(rows)))
    count = blocks.codes.max() + 1
    for turn in range(resamples):
        times = np.bincount(random.integers(count, size=count), minlength=count)[blocks.codes]
        drawn = corpus.select(np.repeat(np.arange(len(corpus)), times))
        again = train(drawn, dim, seed=seed, threads=threads)
        top = {w: dict(again.most_similar(w, topn=topn)) for w in asked if w in again}
        for place, (word, neighbour, _) in enumerate(rows):
            if word in again and neighbour in again:
                cosines[turn, place] = unit_rows(again[word]) @ unit_rows(again[neighbour])
                stays[turn, place] = neighbour in top[word]
    margin = 1.96 * cosines.std(axis=0, ddof=1)
    frame["low"] = np.maximum(frame["similarity"] - margin, -1)
    frame["high"] = np.minimum(frame["similarity"] + margin, 1)
    frame["in_top"] = stays.mean(axis=0)
    frame.attrs = {"resamples": resamples, "topn": topn, "blocks": int(count), "block": blocks.kind}
    return frame
