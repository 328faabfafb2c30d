"""A document's vector: the weighted mean of its words' unit vectors."""

from collections.abc import Iterable, Mapping
from io import IOBase
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse import csr_array

from wordkin.runtime.arrays import Array, balanced_slices
from wordkin.runtime.checks import check_choice, check_dense
from wordkin.runtime.executor import Threads
from wordkin.text.corpus import Corpus
from wordkin.text.phrases import with_phrases_of
from wordkin.text.reading import TOKENIZER_OPTIONS, as_corpus
from wordkin.text.sources import Source
from wordkin.text.sources.documents import is_missing
from wordkin.text.tokenizer import make_tokenizer

if TYPE_CHECKING:
    from wordkin.vectors.vectors import Vectors

# A word that makes up this share of the corpus counts half (Arora, Liang and Ma 2017).
_HALF_WEIGHT_SHARE = 1e-3
_TASK_TOKENS = 100_000


def document_vectors(
    vectors: "Vectors",
    source: Source | Corpus,
    weighting: str,
    threads: int | None,
    reading: dict[str, Any],
) -> Array:
    """See `Vectors.document_vectors`."""
    check_choice("weighting", weighting, ["frequency", "flat"])
    weights = np.append(_weights(vectors, weighting), 0)  # the last is for unknown words
    with Threads(threads) as pool:
        rows, offsets = token_rows(vectors, source, pool, reading)
        shape = (len(offsets) - 1, vectors.dim)
        check_dense("These document vectors", shape, "Give the documents in batches.", itemsize=4)
        means = np.empty(shape, np.float32)

        def fill(part: slice) -> None:
            edges = offsets[part.start : part.stop + 1]
            tokens = rows[edges[0] : edges[-1]]
            cells = (weights[tokens], np.maximum(tokens, 0), edges - edges[0])
            bags = csr_array(cells, shape=(len(edges) - 1, len(vectors)))
            # Repeats are added in float64, so that a long document loses nothing to rounding.
            bags.sum_duplicates()
            totals = np.repeat(bags.sum(1), np.diff(bags.indptr))
            bags.data *= vectors.scales[bags.indices] / np.where(totals > 0, totals, 1)
            means[part] = bags.astype(np.float32) @ vectors.matrix

        pool.run(fill, balanced_slices(np.diff(offsets) + 1, _TASK_TOKENS))
    return means


def token_rows(
    vectors: "Vectors", source: Source | Corpus, pool: Threads, reading: dict[str, Any]
) -> tuple[Array, Array]:
    """Each token's row or -1, with text split as the corpus was; and the documents' offsets."""
    reading = reading_like(vectors, source, reading)
    if _is_sequence_of_documents(source):
        items: Any = source
        source = items.to_pylist() if hasattr(items, "to_pylist") else list(items)
        given = (document for document in source if not is_missing(document))
        # The reader refuses a corpus without words, but a batch of empty documents is no mistake.
        if not any(_has_words(document, reading) for document in given):
            return np.zeros(0, np.int32), np.zeros(len(source) + 1, np.int64)
    corpus = as_corpus(source, pool, keep_text=False, **reading)
    corpus = with_phrases_of(vectors.tokenizer, corpus, pool)
    return vectors.rows_of(corpus.words).astype(np.int32).take(corpus.ids), corpus.offsets


def reading_like(
    vectors: "Vectors", source: Source | Corpus, reading: dict[str, Any]
) -> dict[str, Any]:
    """The options of reading, with the vectors' own tokenizer unless another is described."""
    if isinstance(source, Corpus) or reading.keys() & TOKENIZER_OPTIONS:
        return reading
    return reading | {"tokenizer": vectors.tokenizer}


def frequency_weights(counts: Array) -> Array:
    """Smooth inverse frequency: near 1 for a rare word, and near 0 for the commonest."""
    return _HALF_WEIGHT_SHARE / (_HALF_WEIGHT_SHARE + counts / counts.sum())


def _weights(vectors: "Vectors", weighting: str) -> Array:
    counts, usable = vectors.frequencies, vectors.scales > 0
    if weighting == "flat" or counts is None or not counts.any():
        return usable.astype(np.float64)
    return usable * frequency_weights(counts)


def _is_sequence_of_documents(source: object) -> bool:
    others = (str, bytes, Mapping, IOBase)
    return isinstance(source, Iterable) and not (
        isinstance(source, others) or hasattr(source, "columns")
    )


def _has_words(document: Any, reading: dict[str, Any]) -> bool:
    if isinstance(document, str):
        options = {name: reading[name] for name in reading.keys() & TOKENIZER_OPTIONS}
        return bool(make_tokenizer(**options)(document))
    return not (isinstance(document, list | tuple) and not document)
