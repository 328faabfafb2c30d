"""`count`: from a corpus to `Counts`."""

from collections.abc import Iterable, Sequence
from typing import Any

from wordkin.counts.counts import Counts
from wordkin.counts.settings import Gaps, Order, Rules, Side, Weighting, Window
from wordkin.counts.tasks import count_blocks
from wordkin.counts.vocabulary import choose_vocabulary
from wordkin.runtime.errors import WordkinError
from wordkin.runtime.executor import Executor, Threads
from wordkin.runtime.memory import Memory
from wordkin.text.corpus import Corpus
from wordkin.text.reading import as_corpus
from wordkin.text.sources import Source


def count(
    source: Source | Corpus,
    *,
    window: int | None = 5,
    min_count: int = 1,
    weighting: Weighting = "flat",
    side: Side = "both",
    order: Order = "frequency",
    markers: bool = False,
    diagonal: bool = True,
    cap_markers: bool = False,
    gaps: Gaps = "keep",
    max_words: int | None = None,
    vocabulary: Iterable[str] | None = None,
    stop_words: Iterable[str] = (),
    threads: int | None = None,
    memory: Memory = None,
    **reading: Any,
) -> Counts:
    """Count how often each word stands near each other word."""
    span = Window(window, weighting, side)
    rules = Rules(
        min_count,
        max_words,
        vocabulary,
        stop_words,
        order,
        gaps,
        markers,
        diagonal,
        cap_markers,  # type: ignore[arg-type]
    )
    with Threads(threads, memory) as executor:
        corpus = as_corpus(source, executor, keep_text=False, **reading)
        return count_windows(corpus, [span], rules, executor)[0]


def count_windows(
    corpus: Corpus, windows: Sequence[Window], rules: Rules, executor: Executor
) -> list[Counts]:
    """The counts of several windows over one vocabulary."""
    vocabulary = choose_vocabulary(corpus, rules)
    facts = {"documents": len(corpus), "tokens": corpus.n_tokens} | corpus.facts
    counted = {}
    for window, blocks, indptr in count_blocks(corpus, vocabulary, windows, rules, executor):
        if indptr[-1] == 0:
            raise WordkinError(
                "There are no pairs to count: no document has two kept words within one window. "
                "Check what makes a document (unit), widen the window or lower min_count."
            )
        counted[window] = Counts(
            *vocabulary[:2], corpus.tokenizer, window, rules, blocks, indptr, facts
        )
    for window, counts in counted.items():
        if window.transposed() in counted and not rules.cap_markers:
            counts.mirror = counted[window.transposed()].blocks
    return [counted[window] for window in windows]
