"""`write_report`: a corpus as one page to explore and to mail."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from wordkin.pipeline import train
from wordkin.report.company import LEAST_COUNT, WINDOW
from wordkin.report.differences import compare
from wordkin.report.entries import LONGEST_WORD, add_lines, choose_words, describe_words
from wordkin.report.page import render
from wordkin.runtime.checks import check_integer
from wordkin.runtime.display import clipped
from wordkin.runtime.errors import WordkinError, WordkinWarning
from wordkin.runtime.executor import Threads
from wordkin.runtime.outputs import PathLike, atomic_output, check_output
from wordkin.study.groups import Bins, Labels, column_of
from wordkin.text.concordance import word_ids
from wordkin.text.corpus import Corpus
from wordkin.text.reading import as_corpus
from wordkin.text.sources import Source
from wordkin.vectors.loading import load_vectors
from wordkin.vectors.vectors import Vectors

# A page within the limit could not hold more of either.
_MOST_WORDS, _MOST_LINES = 50_000, 50
_LONGEST_FACT, _SAMPLES = 400, 9


def write_report(
    source: Source | Corpus,
    path: PathLike,
    *,
    vectors: Vectors | PathLike | None = None,
    by: Labels | None = None,
    bins: Bins = None,
    period: int | None = None,
    block: Labels | None = None,
    words: str | Iterable[str] = (),
    title: str | None = None,
    label: str | None = None,
    lines: int = 5,
    max_words: int = 7500,
    seed: int = 0,
    threads: int | None = None,
    **reading: Any,
) -> Path:
    """Write one HTML page that works offline, stays under 15 MB and quotes the corpus.

    It has a summary, a map, and each frequent word's neighbours, collocates and example lines.

    Args:
        vectors: `Vectors` or their file. By default they are trained on the corpus.
        by: Also test for change between these groups. ``by``, ``bins``, ``period`` and ``block``
            are as for `wordkin.change`.
        words: Words to include however rare they are. The page opens on the first.
        title: The page's heading; by default, the name of the file that was read.
        label: A column of the metadata to show beside each line. By default the page holds no
            metadata other than the groups of ``by``.
        lines: How many example lines each word has. With 0 the page quotes nothing.
        max_words: How many words can be looked up, if so many fit.

    Returns:
        The path of the page.
    """
    lines = check_integer("lines", lines, least=0, most=_MOST_LINES)
    max_words = check_integer("max_words", max_words, least=2, most=_MOST_WORDS)
    seed = check_integer("seed", seed, least=0)
    if by is None and not (bins is None and period is None and block is None):
        raise WordkinError("bins, period and block describe groups. Give by as well.")
    output = check_output(path, [vectors] if isinstance(vectors, str | os.PathLike) else [])
    if vectors is not None and not isinstance(vectors, Vectors):
        vectors = load_vectors(vectors, threads=threads)

    with Threads(threads) as pool:
        corpus = as_corpus(source, pool, **reading)
        check_output(output, corpus.inputs)
        typed = [words] if isinstance(words, str) else list(words)
        asked = word_ids(corpus, typed) if typed else []
        labels = None if label is None else _labels(corpus, label)
        differences = None
        with _cautions() as cautions:
            if by is not None:
                differences = compare(corpus, by, bins, period, block, seed, threads)
                labels = labels or differences.labels()
            if vectors is None:
                vectors = train(corpus, seed=seed, threads=threads)
        changed = differences.listed["word"].tolist() if differences else []
        ids = choose_words(corpus, [*asked, *(corpus.index[word] for word in changed)], max_words)
        entries, atlas = describe_words(corpus, vectors, ids, pool)
    if lines:
        add_lines(entries, corpus, differences, labels, lines, seed)
    verdicts = differences.verdicts() if differences else {}
    for entry in entries:
        if entry["word"] in verdicts:
            entry["change"] = verdicts[entry["word"]]

    overview = differences.overview() if differences else None
    facts = _facts(corpus.summary())
    offered = [*(corpus.words[word] for word in asked), *changed[:3], *atlas.samples]
    samples = [word for word in dict.fromkeys(offered) if len(word) <= LONGEST_WORD][:_SAMPLES]
    page = render(
        entries,
        {"map": atlas.chart, "change": overview, "tokens": corpus.n_tokens, "samples": samples},
        title=clipped(title or _name(corpus), _LONGEST_FACT),
        sizes=(len(corpus), corpus.n_tokens, len(corpus.words)),
        cautions=cautions,
        corpus=facts,
        vectors={n: fact for n, fact in _facts(vectors.summary()).items() if facts.get(n) != fact},
        change=overview,
        changed=[verdicts[word] | {"word": clipped(word)} for word in changed],
        mapped=len(atlas.chart["words"]),
        lines=lines,
        window=WINDOW,
        least_count=LEAST_COUNT,
        longest_word=LONGEST_WORD,
        seed=seed,
        version=version("wordkin"),
    )
    with atomic_output(output) as file:
        file.write(page)
    return output


@contextmanager
def _cautions() -> Iterator[list[str]]:
    """The block's warnings, which the page's reader needs as much as its author."""
    cautions: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", WordkinWarning)
        yield cautions
    for one in {str(one.message): one for one in caught}.values():
        warnings.warn_explicit(one.message, one.category, one.filename, one.lineno)
        if issubclass(one.category, WordkinWarning):
            cautions.append(clipped(one.message, _LONGEST_FACT))


def _labels(corpus: Corpus, column: str) -> list[str]:
    return list(map(clipped, column_of(corpus, column, "label").astype("string").fillna("")))


def _name(corpus: Corpus) -> str:
    """The file that was read, without the path that would tell of the author's folders."""
    if len(corpus.inputs) == 1:
        return Path(corpus.inputs[0]).name
    return f"A corpus of {len(corpus.inputs):,} files" if corpus.inputs else "A corpus"


def _facts(summary: Mapping[str, Any]) -> dict[str, str]:
    """A summary as names and values to read, with its settings among the rest."""
    facts: dict[str, str] = {}
    for name, value in summary.items():
        if isinstance(value, Mapping):
            facts |= _facts(value)
        else:
            written = f"{value:,}" if type(value) is int else value
            facts[name.replace("_", " ")] = clipped(written, _LONGEST_FACT)
    return facts
