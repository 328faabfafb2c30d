"""The calls of other libraries that several suites make."""

import os
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks.harness import THREADS


def pair_counts(path: Path, window: int, least: int) -> Any:
    os.environ["TQDM_DISABLE"] = "1"
    import hyperhyper

    corpus = hyperhyper.Corpus.from_file(path, preproc_func=_split, no_below=least, keep_n=10**7)
    with tempfile.TemporaryDirectory() as folder:
        bunch = hyperhyper.Bunch(Path(folder) / "bunch", corpus)
        return hyperhyper.count_pairs(bunch.corpus, window, dynamic_window=None, subsample=None)


def ppmi(counts: sparse.csr_array) -> sparse.csr_array:
    cells = counts.tocoo()
    totals = cells.sum(axis=1)
    shares = totals**0.75 / (totals**0.75).sum()
    cells.data = np.log(cells.data / totals[cells.row] / shares[cells.col]).clip(0)
    cells.eliminate_zeros()
    return cells.tocsr().astype(np.float32)


def cbow(path: Path, dim: int, least: int, window: int = 5, threads: int = THREADS) -> Any:
    from gensim.models import Word2Vec

    options = {"vector_size": dim, "min_count": least, "window": window, "workers": threads}
    return Word2Vec(corpus_file=str(path), **options).wv


def collocations(path: Path, word: str) -> Any:
    from nltk.collocations import BigramAssocMeasures, BigramCollocationFinder

    finder = BigramCollocationFinder.from_words(path.read_text("utf-8").split(), window_size=6)
    finder.apply_ngram_filter(lambda *pair: word not in pair)
    finder.apply_freq_filter(3)
    return finder.nbest(BigramAssocMeasures.dice, 3)


def loaded(path: Path) -> Any:
    from gensim.models import KeyedVectors

    return KeyedVectors.load_word2vec_format(path, binary=path.suffix == ".bin")


def _split(lines: list[str]) -> list[list[str]]:
    return [line.split() for line in lines]
