"""The evidence functions: their speed beside the peers, and whether their statistics hold."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import peers
from benchmarks.data import Data
from benchmarks.harness import THREADS, clock, measure, report

CORPUS = "wiki-2m"
WORD = "oil"
SPLITS, RUN, EDITED = 40, 50, 20
MID_FREQUENCY = 100, 500
LEVEL = 0.05


def collocates(data: Data) -> None:
    report(
        f"Collocates of one word in {CORPUS}, window 5",
        {
            "NLTK's finder, tokenised": measure(collocates_by_nltk, data.tokenised(CORPUS)),
            "`collocates`, raw text": measure(collocates_by_wordkin, data.raw(CORPUS)),
        },
    )


def speed(data: Data) -> None:
    report(
        f"Tests on {CORPUS}, beside one training run",
        {
            "gensim skip-gram, tokenised": measure(skip_gram, data.tokenised(CORPUS)),
            "`change`, raw text": measure(change_by_wordkin, data.raw(CORPUS)),
            "`stability`, 20 resamples, raw text": measure(stability_by_wordkin, data.raw(CORPUS)),
        },
    )


def swaps(data: Data) -> None:
    import wordkin

    corpus, random = wordkin.read(data.raw(CORPUS)), np.random.default_rng(0)
    print(f"\n### {EDITED} words swapped in one group\n\n| Split | Found | Others |\n|---|---|---|")
    for name, shares, run in (
        ("Halves", [0.5, 0.5], 1),
        (f"Halves, in runs of {RUN}", [0.5, 0.5], RUN),
        ("Five groups", [0.2] * 5, 1),
    ):
        hits, others = [], []
        for _ in range(3):
            groups, chosen = split(corpus, shares, run, random), mid_frequency(corpus, random)
            found = significant(swapped(corpus, groups, chosen), groups)
            hits.append(len(found & {corpus.words[word] for word in chosen}))
            others.append(len(found) - hits[-1])
        print(f"| {name} | {str(hits)[1:-1]} | {str(others)[1:-1]} |", flush=True)


def equal(data: Data) -> None:
    count_findings("Groups of 50% and 50%", data, [0.5, 0.5])


def unequal(data: Data) -> None:
    count_findings("Groups of 10% and 90%", data, [0.1, 0.9])


def rarer(data: Data) -> None:
    count_findings(f"{EDITED} words five times rarer in one group", data, [0.5, 0.5], thin=True)


def runs(data: Data) -> None:
    count_findings(f"Runs of {RUN} paragraphs, not named as blocks", data, [0.5, 0.5], RUN)


def blocks(data: Data) -> None:
    count_findings(f"Runs of {RUN} paragraphs, named as blocks", data, [0.5, 0.5], RUN, named=True)


def five(data: Data) -> None:
    count_findings(f"Five unequal groups, in runs of {RUN}", data, [0.1, 0.1, 0.2, 0.3, 0.3], RUN)


def replication(data: Data) -> None:
    """Does ``in_top`` foretell which neighbours come back in as much new text?"""
    import pandas as pd

    import wordkin

    corpus, larger = wordkin.read(data.raw(CORPUS)), wordkin.read(data.raw("wiki-17m"))
    stop = np.searchsorted(larger.offsets, 2 * corpus.n_tokens)
    again = wordkin.train(larger.select(slice(len(corpus), stop)))
    frequent = [corpus.words[word] for word in np.argsort(-corpus.frequencies)[100:5000:10]]
    table = wordkin.stability(corpus, [word for word in frequent if word in again])
    top = {word: dict(again.most_similar(word)) for word in set(table.word)}
    table["back"] = [row.neighbour in top[row.word] for row in table.itertuples()]
    print("\n### Neighbours in as much new text\n\n| `in_top` | Neighbours | Back in the top ten |")
    print("|---|--:|--:|")
    for band, own in table.groupby(pd.cut(table.in_top, [0, 0.5, 0.75, 0.9, 1]), observed=True):
        print(f"| {band} | {len(own):,} | {own.back.mean():.0%} |")
    both = [row for row in table.itertuples() if row.neighbour in again]
    inside = [row.low <= again.similarity(row.word, row.neighbour) <= row.high for row in both]
    print(f"\nThe new cosine is within the interval for {np.mean(inside):.0%} of {len(both):,}.")


def count_findings(
    name: str,
    data: Data,
    shares: list[float],
    run: int = 1,
    *,
    thin: bool = False,
    named: bool = False,
) -> None:
    """Split the corpus at random, so that every finding is false."""
    import wordkin
    from wordkin.counts.settings import Window
    from wordkin.runtime.executor import Threads
    from wordkin.study.blocks import design_of
    from wordkin.study.change import find_changes
    from wordkin.study.groups import groups_of
    from wordkin.study.usage import usage_of

    corpus, random = wordkin.read(data.raw(CORPUS)), np.random.default_rng(0)
    block = np.arange(len(corpus)) // run if named else None
    text, usage, alarms = corpus, None, 0
    with Threads(THREADS) as pool:
        for _ in range(SPLITS):
            groups = split(corpus, shares, run, random)
            # These are the steps of `change`; while the text is the same, one usage serves.
            if thin or usage is None:
                text = thinned(corpus, groups, random) if thin else corpus
                usage = usage_of(text, Window(5), 20, 0, pool)
            design = design_of(text, groups_of(text, groups), block, pool)
            alarms += (find_changes(usage, design, 0, pool).q <= LEVEL).any()
    print(f"{name}: a finding in {alarms} of {SPLITS} splits", flush=True)


def significant(corpus: Any, groups: np.ndarray) -> set[str]:
    import wordkin

    table = wordkin.change(corpus, groups, threads=THREADS)
    return set(table.word[table.q <= LEVEL])


def split(corpus: Any, shares: list[float], run: int, random: np.random.Generator) -> np.ndarray:
    return random.choice(len(shares), len(corpus), p=shares)[np.arange(len(corpus)) // run]


def mid_frequency(corpus: Any, random: np.random.Generator) -> np.ndarray:
    middle = corpus.frequencies == corpus.frequencies.clip(*MID_FREQUENCY)
    return random.choice(np.flatnonzero(middle), EDITED, replace=False)


def swapped(corpus: Any, groups: np.ndarray, chosen: np.ndarray) -> Any:
    other = np.arange(len(corpus.words), dtype=np.int32)
    other[chosen] = np.roll(chosen, 1)
    in_first = np.repeat(groups == 0, np.diff(corpus.offsets))
    return with_ids(corpus, np.where(in_first, other[corpus.ids], corpus.ids), corpus.offsets)


def thinned(corpus: Any, groups: np.ndarray, random: np.random.Generator) -> Any:
    in_first = np.repeat(groups == 0, np.diff(corpus.offsets))
    places = np.flatnonzero(in_first & np.isin(corpus.ids, mid_frequency(corpus, random)))
    gone = places[random.random(len(places)) < 0.8]
    offsets = corpus.offsets - np.searchsorted(gone, corpus.offsets)
    return with_ids(corpus, np.delete(corpus.ids, gone), offsets)


def with_ids(corpus: Any, ids: np.ndarray, offsets: np.ndarray) -> Any:
    """An edited corpus, without going back to text."""
    from wordkin.runtime.blocks import InMemory
    from wordkin.text.corpus import TokenBlock

    block, extent = TokenBlock(ids, offsets[:-1], offsets[:-1]).with_extent()
    frequencies = np.bincount(ids, minlength=len(corpus.words))
    return replace(corpus, blocks=[InMemory(block)], extents=[extent], frequencies=frequencies)


def collocates_by_nltk(path: Path) -> dict[str, Any]:
    import nltk  # noqa: F401  (its import is not timed)

    with clock():
        best = peers.collocations(path, WORD)
    return {"first": " / ".join(map(" ".join, best))}


def collocates_by_wordkin(path: Path) -> dict[str, Any]:
    import wordkin

    wordkin.collocates(path, "the", threads=THREADS)
    for _ in range(5):
        with clock():
            table = wordkin.collocates(path, WORD, threads=THREADS)
    return {"first": " / ".join(table.word[:3])}


def skip_gram(path: Path) -> None:
    from gensim.models import Word2Vec

    with clock():
        Word2Vec(corpus_file=str(path), sg=1, vector_size=300, workers=THREADS)


def change_by_wordkin(path: Path) -> dict[str, Any]:
    import wordkin

    random = np.random.default_rng(0)
    for _ in range(3):
        with clock():
            corpus = wordkin.read(path, threads=THREADS)
            groups = split(corpus, [0.5, 0.5], 1, random)
            found = significant(swapped(corpus, groups, mid_frequency(corpus, random)), groups)
    return {"found": len(found)}


def stability_by_wordkin(path: Path) -> None:
    import wordkin

    wordkin.train(path, threads=THREADS)
    with clock():
        wordkin.stability(path, WORD, threads=THREADS)


PARTS = [collocates, speed, swaps, equal, unequal, rarer, runs, blocks, five, replication]
