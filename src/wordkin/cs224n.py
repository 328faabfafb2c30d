"""The count-based word vectors of Stanford's CS224N, under the course's own names."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from wordkin.counts.settings import END, START
from wordkin.pipeline import count
from wordkin.runtime.arrays import Floats, slices
from wordkin.runtime.checks import check_dense
from wordkin.runtime.errors import WordkinError, needs_extra, unknown_word
from wordkin.runtime.executor import Threads
from wordkin.vectors.solver.svd import truncated_svd

if TYPE_CHECKING:
    from matplotlib.axes import Axes

START_TOKEN, END_TOKEN = START, END
_TASK_CELLS = 1 << 21

__all__ = [
    "END_TOKEN",
    "START_TOKEN",
    "compute_co_occurrence_matrix",
    "distinct_words",
    "plot_embeddings",
    "read_corpus",
    "reduce_to_k_dim",
]


def read_corpus(category: str = "crude") -> list[list[str]]:
    """NLTK's Reuters documents of one category, lower-cased and between the two markers."""
    with needs_extra("course"):
        from nltk.corpus import reuters
    try:
        categories = reuters.categories()
    except LookupError as error:
        raise WordkinError(
            "NLTK cannot open its Reuters corpus. If it is not installed, get it with: "
            f"python -m nltk.downloader reuters\nNLTK says:{error}"
        ) from error
    if category not in categories:
        raise WordkinError(f"Reuters has no category {category!r}. It has {', '.join(categories)}.")
    return [
        [START_TOKEN, *(word.lower() for word in reuters.words(document)), END_TOKEN]
        for document in reuters.fileids(category)
    ]


def distinct_words(corpus: Iterable[Sequence[str]]) -> tuple[list[str], int]:
    """The sorted words of a list of token lists, and their number."""
    words = sorted(set(chain.from_iterable(_token_lists(corpus))))
    return words, len(words)


def compute_co_occurrence_matrix(
    corpus: Iterable[Sequence[str]], window_size: int = 4
) -> tuple[Floats, dict[str, int]]:
    """The dense, symmetric matrix of window counts, and the row of each word."""
    counts = count(_token_lists(corpus), window=window_size, order="alphabetical", format="tokens")
    check_dense("This matrix", (len(counts),) * 2, "Use wordkin.count, which stays sparse.")
    cells, matrix = counts.matrix.astype(np.float64), np.zeros((len(counts),) * 2)
    parts = slices(len(matrix), _TASK_CELLS // len(matrix) + 1)
    with Threads() as pool:  # the time goes to the system, which clears each page on first use
        pool.run(lambda rows: cells[rows].toarray(out=matrix[rows]), parts)
    return matrix, counts.index


def reduce_to_k_dim(M: Any, k: int = 2) -> Floats:
    """U·S of the rank-``k`` SVD of ``M`` as it is given: one row of ``k`` numbers for each word."""
    u, s, _ = truncated_svd(M, k, tolerance=1e-10)
    return u * s


def plot_embeddings(M_reduced: Any, word2ind: Mapping[str, int], words: Iterable[str]) -> "Axes":
    """A labelled scatter of ``words`` at their first two coordinates. Returns its axes."""
    from wordkin.plot.scatter import labelled_scatter

    points, words = np.asarray(M_reduced), list(words)
    if points.ndim != 2 or points.shape[1] < 2:
        raise WordkinError(f"M_reduced must have two columns or more; got shape {points.shape}.")
    for word in words:
        if word not in word2ind:
            raise unknown_word(word, word2ind)
    return labelled_scatter(points[[word2ind[word] for word in words], :2], words)


def _token_lists(corpus: Iterable[Sequence[str]]) -> list[Sequence[str]]:
    documents = list(corpus)
    if any(isinstance(document, str) for document in documents):
        raise WordkinError("Each document must be a list of tokens, such as text.split(' ').")
    return documents
