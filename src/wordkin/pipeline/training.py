"""`train`: read, count and embed with the best known recipe."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from wordkin.counts.counting import count_windows
from wordkin.counts.settings import Rules, Window
from wordkin.pipeline.executors import open_executor
from wordkin.runtime.checks import check_choice, check_number
from wordkin.runtime.errors import warn
from wordkin.runtime.executor import Threads
from wordkin.runtime.memory import Memory
from wordkin.text.corpus import Corpus
from wordkin.text.phrases import LEAST_PHRASE_COUNT, with_phrases
from wordkin.text.reading import as_corpus
from wordkin.text.sources import Source
from wordkin.vectors.embedding import Method, require_memory, vectors_of
from wordkin.vectors.vectors import Vectors

_LITTLE_TEXT = 40_000


class _Defaults(NamedTuple):
    """What suits a corpus of at least so many ``tokens``."""

    tokens: int
    min_count: int
    """In a short text, a strict one would leave few words."""
    word_order: float
    """The less text, the more of a wide window is chance, so the more the neighbours count."""
    tolerance: float | None = None
    """On much text the solver's last steps cost seconds, and barely change a score."""


_BY_SIZE = (
    _Defaults(5_000_000, 5, 0.8, 0.02),
    _Defaults(1_000_000, 5, 1.1),
    _Defaults(25_000, 5, 1.4),
    _Defaults(5_000, 2, 1.4),
    _Defaults(0, 1, 1.4),
)


def train(
    source: Source | Corpus,
    dim: int | None = None,
    *,
    window: int | None = 15,
    min_count: int | None = None,
    max_words: int | None = None,
    vocabulary: Iterable[str] | None = None,
    stop_words: Iterable[str] = (),
    phrases: bool = False,
    subwords: float = 1.0,
    word_order: float | None = None,
    subsample: float = 1e-5,
    smoothing: float = 0.75,
    shift: float = 1.0,
    power: float = 0.6,
    damp_first: bool = True,
    tolerance: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    memory: Memory = None,
    client: Any = None,
    **reading: Any,
) -> Vectors:
    """Turn text into word vectors. `Vectors.summary` says what was chosen.

    The vectors are the SVD of three PPMI matrices side by side: a wide window, the word to the
    left and the word to the right. docs/method.md explains each step.

    Args:
        source: Anything that `wordkin.read` takes, or a corpus.
        dim: How many numbers a vector has; by default, as many as the corpus supports, up to 300.
        window: How many words on each side count, the nearer ones for more. None takes the whole
            document in no order, for baskets and sessions.
        min_count: Rarer words get no vector. By default 5; less in a very short text, and 1 for
            a fixed ``vocabulary``.
        max_words: Keep only this many of the most frequent words.
        vocabulary: Keep only these words, in this order.
        stop_words: Leave these words out.
        phrases: First join strong collocations, as new_york; see `wordkin.merge_phrases`.
        subwords: How strongly words borrow from relatives with the same stem; 0 is off.
        word_order: The weight of the left and right neighbours beside the window; 0 is off.
            More favours grammar, and less favours topic. By default about 1.
        subsample: In the window, words that are more than this share of the text count for less.
        smoothing, shift, power, damp_first, tolerance, seed: As in `wordkin.embed`.
        threads: How many threads to use; by default, one for each core.
        memory: A budget such as "2GB"; by default, a share of the machine's.
        client: A Dask client, or a scheduler's address, to run on a cluster.
        reading: Options of `wordkin.read`, such as ``column``.
    """
    check_choice("phrases", phrases, [False, True])
    order = 1 if word_order is None else check_number("word_order", word_order, least=0, most=100)
    windows = [Window(window, "flat" if window is None else "linear")]
    if window is not None and order:
        windows += [Window(1, side="left"), Window(1, side="right")]
    neighbours = len(windows) - 1
    least = 1 if min_count is None else min_count
    rules = Rules(least, max_words, vocabulary, stop_words)
    method = Method(
        [1] + [order] * neighbours, [subsample] + [0] * neighbours,
        dim, "ppmi", smoothing, shift, power, damp_first, subwords, tolerance, seed,
    )  # fmt: skip

    with open_executor(threads, memory, client) as executor, Threads(threads, memory) as pool:
        corpus = as_corpus(source, executor, keep_text=False, **reading)
        tokens = corpus.n_tokens
        suited = next(defaults for defaults in _BY_SIZE if tokens >= defaults.tokens)
        if min_count is None and vocabulary is None:
            rules = replace(rules, min_count=suited.min_count)
        if word_order is None:
            method = replace(method, weights=[1] + [suited.word_order] * neighbours)
        if tolerance is None:
            method = replace(method, tolerance=suited.tolerance)
        if phrases:
            least = max(rules.min_count, LEAST_PHRASE_COUNT)
            corpus = with_phrases(corpus, executor, min_count=least, stop_words=rules.stop_words)
        words = min(int((corpus.frequencies >= rules.min_count).sum()), max_words or tokens)
        if vocabulary is None:  # before the counting, which may be long
            require_memory(words, tokens, method, pool)
        counts = count_windows(corpus, windows, rules, executor)
        del corpus
        settings = _settings(counts[0].summary()["settings"], method)
        vectors = vectors_of(counts, method, settings, executor, pool)
    if tokens < _LITTLE_TEXT:
        warn(
            f"{tokens:,} tokens are too little text to trust these vectors: neighbours begin to "
            "make sense at about 50,000, one short book. Add more text if you can."
        )
    return vectors


def _settings(counting: dict[str, Any], method: Method) -> dict[str, Any]:
    """What was chosen, under the names of `train`'s options."""
    fixed = ("weighting", "side", "measure", "weights")
    own = {"subsample": method.subsample[0], "word_order": [*method.weights, 0.0][1]}
    chosen = {"dim": method.dim} | counting | vars(method) | own
    return {name: value for name, value in chosen.items() if name not in fixed}
