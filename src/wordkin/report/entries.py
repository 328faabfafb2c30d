"""What the page holds about each of its words."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from wordkin.report.atlas import Atlas, atlas_of
from wordkin.report.company import collocates_of
from wordkin.report.differences import Differences
from wordkin.report.examples import sample_lines
from wordkin.runtime.arrays import Array
from wordkin.runtime.display import clipped
from wordkin.runtime.errors import WordkinError
from wordkin.runtime.executor import Threads
from wordkin.runtime.progress import stage
from wordkin.text.concordance import Line
from wordkin.text.corpus import Corpus
from wordkin.vectors.vectors import Vectors

Entry = dict[str, Any]

LONGEST_WORD = 80
_TOPN = 12
# With fewer uses than this a word has nothing to show, unless the whole text is that small.
_LEAST_COUNT, _FEWEST_WORDS = 5, 1000


def choose_words(corpus: Corpus, first: Sequence[int], most: int) -> Array:
    """The ids of the page's words, in order of priority: ``first``, then the most frequent."""
    frequent = np.argsort(-corpus.frequencies, kind="stable")[:most]
    frequent = frequent[: max((corpus.frequencies >= _LEAST_COUNT).sum(), _FEWEST_WORDS)]
    ids = dict.fromkeys([*first, *frequent.tolist()])
    fitting = [i for i in ids if corpus.frequencies[i] and len(corpus.words[i]) <= LONGEST_WORD]
    return np.array(fitting[: max(most, len(first))], np.int64)


def describe_words(
    corpus: Corpus, vectors: Vectors, ids: Array, pool: Threads
) -> tuple[list[Entry], Atlas]:
    """Each word's count, neighbours and collocates; and the map."""
    words = [corpus.words[i] for i in ids.tolist()]
    rows = vectors.rows_of(words)
    usable = np.flatnonzero((rows >= 0) & (vectors.scales[rows] > 0))
    if len(usable) < 2:
        raise WordkinError(
            "Fewer than two of the corpus's words have a vector. Give more text, or vectors that "
            "were trained on text like this."
        )
    known = [words[place] for place in usable.tolist()]
    with stage("Finding neighbours"):
        found = vectors.most_similar_batch(known, topn=_TOPN, threads=pool.threads)
        neighbours = dict(zip(known, found, strict=True))
    with stage("Finding collocates"):
        collocates = collocates_of(corpus, ids, _TOPN, pool)
    with stage("Drawing the map"):
        atlas = atlas_of(known, vectors.matrix[rows[usable]], corpus.frequencies[ids[usable]])
    return [
        {
            "word": word,
            "count": count,
            "neighbours": [
                (clipped(w), round(cosine, 3)) for w, cosine in neighbours.get(word, ())
            ],
            "collocates": [(clipped(other), *numbers) for other, *numbers in company],
            "near": atlas.near.get(word, []),
        }
        for word, count, company in zip(
            words, corpus.frequencies[ids].tolist(), collocates, strict=True
        )
    ], atlas


def add_lines(
    entries: list[Entry],
    corpus: Corpus,
    differences: Differences | None,
    labels: Sequence[str] | None,
    count: int,
    seed: int,
) -> None:
    """Give each entry its example lines, and a changed word those from before and after."""

    def written(lines: list[Line]) -> list[tuple[Any, ...]]:
        return [
            (left, clipped(word), right, document, *([labels[document]] if labels else []))
            for document, left, word, right in lines
        ]

    ids = np.array([corpus.index[entry["word"]] for entry in entries])
    with stage("Quoting"):
        evidence = differences.evidence(corpus, seed) if differences else {}
        for entry, lines in zip(entries, sample_lines(corpus, ids, count, seed), strict=True):
            entry["lines"] = written(lines)
            if entry["word"] in evidence:
                entry["evidence"] = list(map(written, evidence[entry["word"]]))
