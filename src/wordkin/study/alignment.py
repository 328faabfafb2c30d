"""`align` and `trajectory`: comparing vectors that were made from different texts."""

import warnings
from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from wordkin.pipeline import train
from wordkin.runtime.arrays import Array, slices, unit_rows
from wordkin.runtime.checks import check_integer
from wordkin.runtime.errors import WordkinError, WordkinWarning, warn
from wordkin.runtime.executor import Threads
from wordkin.runtime.progress import track
from wordkin.study.groups import Bins, Labels, groups_of
from wordkin.text.concordance import word_ids
from wordkin.text.corpus import Corpus
from wordkin.text.metadata import listed
from wordkin.text.reading import as_corpus
from wordkin.text.selection import selected
from wordkin.text.sources import Source
from wordkin.vectors.vectors import Vectors

if TYPE_CHECKING:
    from pandas import DataFrame

# Rarer words have noisier vectors, and a rotation needs no more than these.
_ANCHORS = 10_000
# With fewer anchors for each dimension, a rotation would fit their noise too.
_ANCHORS_PER_DIM, _MOST_DIM = 10, 100
_LEAST_COUNT = 5
_PEERS = 200
_TASK_WORDS = 2048


def align(
    vectors: Vectors,
    reference: Vectors,
    *,
    anchors: Iterable[str] | None = None,
    threads: int | None = None,
) -> Vectors:
    """``vectors``, rotated so that they can be compared with ``reference``.

    The rotation R minimises ‖XR − Y‖ over the unit vectors of the anchors (orthogonal
    Procrustes), and changes no cosine within ``vectors``. By default the anchors are the first
    10,000 words of ``reference`` that both have, which are usually the most frequent.
    """
    if not isinstance(vectors, Vectors) or not isinstance(reference, Vectors):
        raise WordkinError("align takes two Vectors. Make them with wordkin.train or wordkin.load.")
    if vectors.dim != reference.dim:
        raise WordkinError(
            f"Vectors of {vectors.dim} and {reference.dim} dimensions cannot be aligned. "
            "Train both with the same dim."
        )
    if anchors is None:
        anchors = islice(filter(vectors.index.__contains__, reference.words), _ANCHORS)
    shared = list(dict.fromkeys([anchors] if isinstance(anchors, str) else anchors))
    if len(shared) < vectors.dim:
        raise WordkinError(
            f"{len(shared):,} shared words cannot fix a rotation in {vectors.dim} dimensions. "
            "Give more anchors, or train with a smaller dim."
        )
    rows = [np.array(list(map(side.row, shared))) for side in (vectors, reference)]
    matrix = np.empty_like(vectors.matrix)

    def agreement(part: slice) -> Array:
        units = vectors.unit_vectors(rows[0][part]).astype(np.float64)
        return units.T @ reference.unit_vectors(rows[1][part])

    with Threads(threads) as pool:
        parts = pool.map(agreement, slices(len(shared), _TASK_WORDS))
        u, _, vt = np.linalg.svd(sum(parts))
        rotation = (u @ vt).astype(np.float32)
        pool.run(
            lambda part: np.matmul(vectors.matrix[part], rotation, out=matrix[part]),
            slices(len(matrix), _TASK_WORDS),
        )
    return Vectors(
        vectors.words,
        matrix,
        frequencies=vectors.frequencies,
        tokenizer=vectors.tokenizer,
        unusable=vectors.unusable,
        facts=vectors.facts | {"anchors": len(shared)},
    )


def trajectory(
    source: Source | Corpus,
    words: str | Iterable[str],
    by: Labels,
    *,
    bins: Bins = None,
    period: int | None = None,
    topn: int = 5,
    seed: int = 0,
    threads: int | None = None,
    **reading: Any,
) -> "DataFrame":
    """How far each word moves from group to group, beside how far words usually do.

    Each group gets vectors of its own, which are aligned with those of the whole corpus.
    ``by``, ``bins`` and ``period`` are as for `change`, which is the test; this describes.

    Returns:
        A row for each word and group, with the columns word, group, count and per_million;
        similarity, the cosine with the word's vector in the first group where it has one;
        typical, low and high, the median and the 5% and 95% points of that cosine among the 200
        words whose counts in the two groups are most like this word's; and neighbours, a list.
        Where a word occurs fewer than 5 times, the cosines are NaN and the list is empty.
    """
    import pandas as pd

    topn = check_integer("topn", topn)
    with Threads(threads) as pool:
        corpus = as_corpus(source, pool, **reading)
        asked = [corpus.words[word] for word in word_ids(corpus, words)]
        groups = groups_of(corpus, by, bins, period)
        parts = [
            selected(corpus, np.flatnonzero(groups.codes == code), pool)
            for code in range(len(groups.names))
        ]
    sizes = np.array([(part.frequencies >= _LEAST_COUNT).sum() for part in parts])
    # One small group should not leave the others with a few dimensions.
    dim = int(np.clip(np.sort(sizes)[(len(sizes) - 1) // 2] // _ANCHORS_PER_DIM, 2, _MOST_DIM))
    enough = sizes >= 2 * dim
    if not enough.all():
        small = f"There is too little text for vectors in {listed(groups.keeping(~enough).names)}"
        if enough.sum() < 2:
            raise WordkinError(f"{small}. Join groups with bins or period, or give more text.")
        warn(f"{small}. Join groups with bins or period.")

    # A word that borrowed from its relatives would also move when they did.
    options: dict[str, Any] = {"min_count": _LEAST_COUNT, "subwords": 0}
    options |= {"seed": seed, "threads": threads}
    whole, rows = train(corpus, dim, **options), []
    starts: dict[str, Vectors] = {}
    for place, part in enumerate(track(parts, "Following", len(parts))):
        # What little text does to the vectors shows in the band of typical cosines.
        with warnings.catch_warnings(action="ignore", category=WordkinWarning):
            vectors = None
            if enough[place]:
                vectors = align(train(part, dim, **options), whole, threads=threads)
        for word in asked:
            count = int(part.frequencies[part.index[word]]) if word in part.index else 0
            moved, neighbours = [np.nan] * 4, []
            if vectors is not None and word in vectors.index:
                moved = _moved(word, starts.setdefault(word, vectors), vectors)
                neighbours = [other for other, _ in vectors.most_similar(word, topn=topn)]
            rate = 1e6 * count / max(part.n_tokens, 1)
            rows.append((word, groups.names[place], count, rate, *moved, neighbours))
    cosines = ["similarity", "typical", "low", "high"]
    return pd.DataFrame(
        [row for first in range(len(asked)) for row in rows[first :: len(asked)]],
        columns=["word", "group", "count", "per_million", *cosines, "neighbours"],
    )


def _moved(word: str, start: Vectors, end: Vectors) -> list[float]:
    """The cosine of a word's two vectors; then the median, 5% and 95% points of its peers'."""
    shared = [word, *(other for other in start.words if other in end.index and other != word)]
    counts = np.log([_counts(side, shared) for side in (start, end)])
    nearest = np.argsort(np.square(counts - counts[:, :1]).sum(axis=0), kind="stable")
    peers = [shared[place] for place in nearest[: _PEERS + 1]]
    cosines = np.einsum("ij,ij->i", unit_rows(start[peers]), unit_rows(end[peers])).clip(-1, 1)
    return [float(cosines[0]), *np.quantile(cosines, [0.5, 0.05, 0.95]).tolist()]


def _counts(vectors: Vectors, words: list[str]) -> Array:
    assert vectors.frequencies is not None
    return vectors.frequencies[[vectors.index[word] for word in words]]
