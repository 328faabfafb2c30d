"""`change`: which words are used differently in different groups or periods."""

from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from wordkin.counts.settings import Window
from wordkin.runtime.arrays import Array, balanced_slices
from wordkin.runtime.checks import check_integer
from wordkin.runtime.errors import WordkinError, warn
from wordkin.runtime.executor import Threads
from wordkin.runtime.progress import track
from wordkin.study.blocks import Design, design_of
from wordkin.study.contrast import Contrast, contrast, counts_by_group, gained_and_lost
from wordkin.study.groups import Bins, Labels, groups_of
from wordkin.study.shuffling import LEVEL, Trials, cautious, first_trials, p_values
from wordkin.study.usage import DIM, LEAST_UNITS, Usage, sample, usage_of
from wordkin.text.corpus import Corpus
from wordkin.text.reading import as_corpus
from wordkin.text.sources import Source

if TYPE_CHECKING:
    from pandas import DataFrame

_TASK_USES = 40_000


class Findings(NamedTuple):
    """One element for each word that could be tested."""

    words: Array
    p: Array
    q: Array
    score: Array
    blocks: Array
    pairs: Array
    """(words, 2): the two groups that differ most, in order."""


def change(
    source: Source | Corpus,
    by: Labels,
    *,
    bins: Bins = None,
    period: int | None = None,
    block: Labels | None = None,
    window: int = 5,
    min_count: int = 20,
    seed: int = 0,
    threads: int | None = None,
    **reading: Any,
) -> "DataFrame":
    """Test every frequent word for a difference in its contexts between groups of documents.

    Args:
        by: The column that gives each document's group, or one value for each document.
        bins: Join numbers or dates into so many groups with about as much text in each, or give
            the values at which a new group starts. One number above 500 is such a value.
        period: Join numbers or dates into spans of this many years: 10 gives decades.
        block: The column that says which documents belong together, such as a book or an
            author, or one value for each document; "document" if all are independent. By
            default it is the file if groups have many, or else a run of documents of one group.
        window: How many words on each side are a word's context.
        min_count: Test only words that occur this often.

    Returns:
        A row for each word tested: the significant ones (q ≤ 0.05) by score, then the rest by p.
        The columns are word; score, which is 0 for no difference and 1 for that of two typical
        unrelated words, and can reach about 2; p; q, the false discovery rate at which the word
        would be reported;
        blocks, how many took part; before and after, the two groups that differ most; gained
        and lost, lists of the contexts that are more typical after and before; and count_G and
        per_million_G for each group G. ``attrs`` has the groups, and their tokens and blocks.
    """
    import pandas as pd

    span = Window(check_integer("window", window))
    min_count, seed = check_integer("min_count", min_count), check_integer("seed", seed, least=0)
    with Threads(threads) as pool:
        corpus = as_corpus(source, pool, **reading)
        design = design_of(corpus, groups_of(corpus, by, bins, period), block, pool)
        usage = usage_of(corpus, span, min_count, seed, pool)
        found = find_changes(usage, design, seed, pool)

        def describe(some: slice) -> tuple[Array, list[list[str]], list[list[str]]]:
            words = found.words[some]
            counts = counts_by_group(words, usage, design)
            return counts, *gained_and_lost(words, found.pairs[some], usage, design)

        tallies, gained, lost = zip(*pool.map(describe, _tasks(found.words, usage)), strict=True)

    counts = np.vstack(tallies)
    names, tokens = design.groups.names, design.groups.totals(np.diff(corpus.offsets))
    frame = pd.DataFrame(
        {
            "word": [usage.words[word] for word in found.words.tolist()],
            "score": found.score,
            "p": found.p,
            "q": found.q,
            "blocks": found.blocks,
            "before": [names[group] for group in found.pairs[:, 0].tolist()],
            "after": [names[group] for group in found.pairs[:, 1].tolist()],
            "gained": list(chain(*gained)),
            "lost": list(chain(*lost)),
            **{f"count_{name}": counts[:, g] for g, name in enumerate(names)},
            **{
                f"per_million_{name}": 1e6 * counts[:, g] / tokens[g]
                for g, name in enumerate(names)
            },
        }
    )
    order = np.lexsort((-found.score, np.where(found.q <= LEVEL, 0, found.p)))
    frame = frame.take(order).reset_index(drop=True)
    frame.attrs = {
        "groups": names,
        "tokens": tokens.astype(np.int64).tolist(),
        "blocks": design.sizes.tolist(),
        "block": design.kind,
    }
    return frame


def find_changes(usage: Usage, design: Design, seed: int, pool: Threads) -> Findings:
    """The test itself. One `Usage` serves any number of designs."""

    sample_of = partial(sample, usage=usage, design=design, seed=seed)

    def look(words: Array) -> tuple[Array, Trials, Contrast]:
        rows = sample_of(words)
        return np.diff(rows.offsets), first_trials(rows, words, seed), contrast(rows)

    words = np.arange(len(usage.places.offsets) - 1)
    tasks = [words[some] for some in _tasks(words, usage)]
    sizes, looks, contrasts = zip(*track(pool.map(look, tasks), "Testing", len(tasks)), strict=True)
    blocks = np.concatenate(sizes)
    words = np.flatnonzero(blocks)
    if not len(words):
        raise WordkinError(
            f"Too few documents to test for change: no frequent word is in {LEAST_UNITS} "
            f"{design.kind} of each of two groups. Give more text, or join groups."
        )
    trials = Trials(*(np.concatenate(parts)[words] for parts in zip(*looks, strict=True)))
    distances, pairs, means = (np.concatenate(p)[words] for p in zip(*contrasts, strict=True))
    p = p_values(words, trials, blocks[words], sample_of, seed, pool)
    least = cautious(trials.floor).min()
    if (needed := min(least / LEVEL, 1) * len(words)) > 10:
        warn(
            f"With so few {design.kind}, no p can be below {least:.2g}, and a change "
            f"can be found only if {needed:,.0f} words change at once."
        )
    unrelated = 2 * means[:, :DIM].var(axis=0, dtype=np.float64).sum()
    score = np.sqrt(np.where(trials.observed > 0, distances.clip(0), 0) / (unrelated or 1))
    return Findings(words, p, false_discovery_rates(p), score, blocks[words], pairs)


def false_discovery_rates(p: Array) -> Array:
    """Benjamini and Hochberg's adjusted p-values."""
    order = np.argsort(-p, kind="stable")
    q = np.empty(len(p))
    q[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return q


def _tasks(words: Array, usage: Usage) -> list[slice]:
    return balanced_slices(usage.census.occurrences[words], _TASK_USES)
