"""From a corpus to `Counts`."""

from collections.abc import Sequence
from typing import Any

from wordkin.counts.counts import Counts
from wordkin.counts.settings import Rules, Window
from wordkin.counts.tasks import count_blocks
from wordkin.counts.vocabulary import choose_vocabulary
from wordkin.runtime.errors import WordkinError
from wordkin.runtime.executor import Executor
from wordkin.text.corpus import Corpus
from wordkin.text.selection import repeated

_BYTES_TO_COMPARE_A_DOCUMENT = 50


def count_windows(
    corpus: Corpus, windows: Sequence[Window], rules: Rules, executor: Executor
) -> list[Counts]:
    """The counts of several windows over one vocabulary. The first must hold some pair."""
    vocabulary = choose_vocabulary(corpus, rules)
    facts = _facts(corpus, vocabulary.words, executor)
    counted = {}
    for window, blocks, indptr in count_blocks(corpus, vocabulary, windows, rules, executor):
        if indptr[-1] == 0 and window == windows[0]:
            raise WordkinError(
                "There are no pairs to count: no document has two kept words within one window. "
                "Check what makes a document (unit), widen the window or lower min_count."
            )
        counted[window] = Counts(
            *vocabulary[:2], corpus.tokenizer, window, rules, blocks, indptr, facts, corpus.inputs
        )
    for window, counts in counted.items():
        if window.transposed() in counted and not rules.cap_markers:
            counts.mirror = counted[window.transposed()].blocks
    return [counted[window] for window in windows]


def _facts(corpus: Corpus, words: Sequence[str], executor: Executor) -> dict[str, Any]:
    """The corpus's summary, found by the executor that holds its blocks."""
    fits = _BYTES_TO_COMPARE_A_DOCUMENT * len(corpus) <= executor.budget.whole
    return {
        "documents": len(corpus),
        "tokens": corpus.n_tokens,
        **corpus.facts,
        "duplicates": int(repeated(corpus, executor).sum()) if fits else None,
        "tokenizer": corpus.tokenizer.describe(word for word in words if not word.isascii()),
    }
