"""`train`: read, count and embed with the best known recipe."""

from typing import Any

from wordkin.counts.counting import count
from wordkin.text.corpus import Corpus
from wordkin.text.sources import Source
from wordkin.vectors.embedding import embed
from wordkin.vectors.vectors import Vectors


def train(
    source: Source | Corpus,
    dim: int | None = None,
    *,
    window: int = 5,
    min_count: int = 5,
    seed: int = 0,
    threads: int | None = None,
    **reading: Any,
) -> Vectors:
    """Turn text into word vectors."""
    counts = count(source, window=window, min_count=min_count, threads=threads, **reading)
    return embed(counts, dim, seed=seed, threads=threads)
