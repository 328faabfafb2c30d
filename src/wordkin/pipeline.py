"""`train`: read, count and embed with the best known recipe."""

from collections.abc import Iterable
from typing import Any

from wordkin.counts.counting import count_windows
from wordkin.counts.settings import Rules, Window
from wordkin.runtime.executor import Threads
from wordkin.runtime.memory import Memory
from wordkin.text.corpus import Corpus
from wordkin.text.reading import as_corpus
from wordkin.text.sources import Source
from wordkin.vectors.embedding import embed
from wordkin.vectors.vectors import Vectors


def train(
    source: Source | Corpus,
    dim: int | None = None,
    *,
    window: int | None = 10,
    min_count: int | None = None,
    max_words: int | None = None,
    vocabulary: Iterable[str] | None = None,
    stop_words: Iterable[str] = (),
    phrases: bool = False,
    subwords: float = 1.0,
    seed: int = 0,
    threads: int | None = None,
    memory: Memory = None,
    **reading: Any,
) -> Vectors:
    """Turn text into word vectors."""
    windows = [Window(None)]
    if window is not None:
        windows = [Window(window, "linear"), Window(1, side="left"), Window(1, side="right")]
    with Threads(threads, memory) as executor:
        corpus = as_corpus(source, executor, keep_text=False, **reading)
        if min_count is None:
            min_count = 5 if corpus.n_tokens >= 10_000 else 1
        rules = Rules(min_count, max_words, vocabulary, stop_words)  # type: ignore[arg-type]
        counts = count_windows(corpus, windows, rules, executor)
    return embed(counts, dim, subsample=1e-5, subwords=subwords, seed=seed, threads=threads)
