"""The same jobs in other libraries. Where a peer needs tokens, it gets them ready."""

import os
from collections import Counter
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks.surface.inputs import Inputs


def bags(x: Inputs, **options: Any) -> Any:
    from sklearn.feature_extraction.text import CountVectorizer

    return CountVectorizer(**options).fit_transform(x.text.read_text("utf-8").splitlines())


def summed(x: Inputs) -> Any:
    index: dict[str, int] = {}
    moves = [np.array([index.setdefault(w, len(index)) for w in half.words]) for half in x.halves]
    cells = [half.matrix.tocoo() for half in x.halves]
    first, second = (
        sparse.csr_array((part.data, (move[part.row], move[part.col])), (len(index), len(index)))
        for part, move in zip(cells, moves, strict=True)
    )
    return first + second


def randomised_svd(matrix: Any, k: int, passes: int = 5) -> Any:
    from sklearn.decomposition import TruncatedSVD

    return TruncatedSVD(k, n_iter=passes, random_state=0).fit_transform(matrix)


def phrases(x: Inputs) -> Any:
    from gensim.models import Phrases

    return list(Phrases(x.tokens, threshold=0.5, scoring="npmi").freeze()[x.tokens])


def saved_durably(x: Inputs) -> None:
    path = x.out.with_suffix(".kv")
    x.keyed.save(str(path), separately=["vectors"])
    for name in (path, path.with_suffix(".kv.vectors.npy")):
        with name.open("rb") as file:
            os.fsync(file.fileno())


def mapped(x: Inputs) -> Any:
    from gensim.models import KeyedVectors

    return KeyedVectors.load(x.keyed_file, mmap="r")


def matrix_market(x: Inputs) -> None:
    from scipy.io import mmwrite

    mmwrite(x.out.with_suffix(".mtx"), x.counts.matrix, symmetry="general")


def pair_table(x: Inputs) -> None:
    import pandas as pd

    cells, words = x.counts.matrix.tocoo(), np.array(x.counts.words, object)
    table = {"word": words[cells.row], "context": words[cells.col], "count": cells.data}
    pd.DataFrame(table).to_csv(x.out.with_suffix(".csv"), index=False)


def mean_vectors(x: Inputs) -> Any:
    from sklearn.feature_extraction.text import CountVectorizer

    return CountVectorizer(vocabulary=x.vectors.words, dtype=np.float32).transform(x.lines) @ (
        x.vectors.matrix
    )


def latent_semantics(x: Inputs) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer

    weights = TfidfVectorizer(min_df=x.least, dtype=np.float32).fit_transform(x.lines)
    return randomised_svd(weights, min(x.dim, len(x.lines) - 1))


def concordance(x: Inputs) -> Any:
    from nltk.text import ConcordanceIndex

    return ConcordanceIndex(x.tokenised.read_text("utf-8").split()).find_concordance(x.word)


def rotated(x: Inputs) -> Any:
    from scipy.linalg import orthogonal_procrustes

    anchors = x.keyed.get_normed_vectors()[:10_000].astype(np.float64)
    return x.keyed.vectors @ orthogonal_procrustes(anchors, anchors)[0].astype(np.float32)


def word_map(x: Inputs) -> None:
    from matplotlib import pyplot
    from sklearn.manifold import TSNE

    points = TSNE(perplexity=6, random_state=0).fit_transform(x.vectors[x.words])
    figure, ax = pyplot.subplots(figsize=(10, 7.5))
    ax.scatter(*points.T)
    for word, point in zip(x.words, points, strict=True):
        ax.annotate(word, point)
    figure.savefig(x.out.with_suffix(".png"), dpi=150)
    pyplot.close(figure)


def grams(x: Inputs) -> Any:
    return Counter(line[i : i + 5] for line in x.lines for i in range(len(line) - 4))


def byte_pairs(x: Inputs) -> Any:
    from tokenizers import Tokenizer, models, pre_tokenizers, trainers

    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.train([str(x.text)], trainers.BpeTrainer(vocab_size=3000, show_progress=False))
    return tokenizer


def longest_matches(x: Inputs) -> Any:
    import re

    pattern = re.compile("|".join([*map(re.escape, sorted(x.patterns, key=len)[::-1]), "."]))
    return [len(pattern.findall(line.lower())) for line in x.lines]


def gram_classifier(x: Inputs) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    grams = TfidfVectorizer(analyzer="char", ngram_range=(3, 8), sublinear_tf=True)
    return make_pipeline(grams, LinearSVC()).fit(*x.examples)


def word_ids(x: Inputs) -> Any:
    from keras.utils import pad_sequences
    from sklearn.feature_extraction.text import CountVectorizer

    split, row_of = CountVectorizer().build_analyzer(), x.vectors.index.get
    return pad_sequences([[row_of(word, 1) for word in split(line)] for line in x.lines], 128)


def torch_attention(x: Inputs) -> Any:
    import torch

    queries, keys, values = map(torch.from_numpy, x.arrays)
    weights = torch.softmax(queries @ keys.mT, -1)
    return weights @ values, weights


def course_matrix(x: Inputs) -> Any:
    row = {word: n for n, word in enumerate(sorted({w for words in x.course for w in words}))}
    matrix = np.zeros((len(row), len(row)))
    for words in x.course:
        for place, word in enumerate(words):
            for other in words[max(place - 4, 0) : place] + words[place + 1 : place + 5]:
                matrix[row[word], row[other]] += 1
    return matrix
