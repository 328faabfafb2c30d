"""`count`: from a source to `Counts`."""

from collections.abc import Iterable
from typing import Any

from wordkin.counts.counting import count_windows
from wordkin.counts.counts import Counts
from wordkin.counts.settings import Gaps, Order, Rules, Side, Weighting, Window
from wordkin.pipeline.executors import open_executor
from wordkin.runtime.blocks import Store
from wordkin.runtime.memory import Memory, memory_budget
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
    client: Any = None,
    **reading: Any,
) -> Counts:
    """Count how often each word stands near each other word, exactly.

    Cell (i, j) is how often word j stands within ``window`` places of word i in one document.
    docs/counting.md has the rules.

    Args:
        source: Anything that `wordkin.read` takes, or a corpus.
        window: Places to each side; None takes the whole document, for baskets and sessions.
        min_count: Rarer words get no row.
        weighting: At distance d, "flat" is 1, "harmonic" 1/d, "linear" (window + 1 − d)/window.
        side: "both", or only the words to the "left" or "right" of the row's word.
        order: Of the rows: "frequency" or "alphabetical".
        markers: Wrap each document in <START> and <END>.
        diagonal: False zeroes each (word, itself) cell.
        cap_markers: Cap the two marker columns at 1.
        gaps: A word with no row may "keep" its place in the window; "close" is GloVe's rule.
        max_words: Keep only this many of the most frequent words.
        vocabulary: Exactly these rows, in this order.
        stop_words: Words that get no row.
        threads: How many threads to use; by default, one for each core.
        memory: A budget such as "2GB"; by default, a share of the machine's.
        client: A Dask client, or a scheduler's address, to run on a cluster.
        reading: Options of `wordkin.read`, such as ``column``.
    """
    span = Window(window, weighting, side)
    words = min_count, max_words, vocabulary, stop_words
    rules = Rules(*words, order, gaps, markers, diagonal, cap_markers)
    with open_executor(threads, memory, client) as executor:
        corpus = as_corpus(source, executor, keep_text=False, **reading)
        [counts] = count_windows(corpus, [span], rules, executor)
        if client is not None:  # the counts outlive the cluster
            store = Store(memory_budget(memory).blocks)
            counts.blocks[:] = [store.hold(block.get()) for block in counts.blocks]
    return counts
