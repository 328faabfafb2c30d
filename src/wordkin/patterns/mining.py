"""`mine`: choosing the patterns of a corpus."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, Literal, get_args

from wordkin.patterns.coded import CodedText, TextSource, documents_of
from wordkin.patterns.counting import count_grams
from wordkin.patterns.cover import covering
from wordkin.patterns.ngrams import check_lengths
from wordkin.patterns.patterns import Patterns, plain
from wordkin.patterns.sampling import sampled
from wordkin.runtime.checks import check_choice, check_integer
from wordkin.runtime.errors import WordkinError, warn
from wordkin.runtime.executor import Threads
from wordkin.runtime.progress import track

Strategy = Literal["cover", "frequent", "sample"]
STRATEGIES = get_args(Strategy)
MAX_PATTERNS = 1_000_000


def mine(
    source: TextSource,
    size: int = 1000,
    *,
    lengths: Iterable[int] = range(3, 9),
    strategy: Strategy = "cover",
    min_count: int = 1,
    keep_case: bool = False,
    seed: int = 0,
    threads: int | None = None,
    **reading: Any,
) -> Patterns:
    """Choose ``size`` distinct character n-grams of a corpus, the best first.

    Args:
        source: A `str` is the text itself; anything else is as for `wordkin.read`.
        lengths: The lengths that a pattern may have.
        strategy: "cover" takes next the gram that covers most characters not yet covered,
            "frequent" takes the most frequent, and "sample" draws a length evenly and then a
            gram in proportion to its count.
        min_count: The least number of times that a gram must occur.
        keep_case: Do not lower-case the text.
        reading: Options of `wordkin.read`, such as ``column``.
    """
    size = check_integer("size", size, most=MAX_PATTERNS)
    lengths, min_count = check_lengths(lengths), check_integer("min_count", min_count)
    check_choice("strategy", strategy, STRATEGIES)
    seed = check_integer("seed", seed, least=0)
    with Threads(threads) as executor:
        documents = documents_of(source, threads=threads, **reading)
        text = CodedText.of(plain(document, keep_case) for document in documents)
        grams = ranked_grams(text, lengths, min_count, strategy, size, seed, executor)
        strings = list(track(islice(grams, size), "Choosing patterns", size))
    rule = f"of {lengths[0]} to {lengths[-1]} characters with a count of at least {min_count}"
    if not strings:
        raise WordkinError(f"The text has no gram {rule}. Lower lengths or min_count.")
    if len(strings) < size:
        warn(f"The text has only {len(strings):,} grams {rule}, so there are no more patterns.")
    return Patterns(strings, keep_case=keep_case)


def ranked_grams(
    text: CodedText,
    lengths: Sequence[int],
    min_count: int,
    strategy: Strategy,
    size: int,
    seed: int,
    executor: Threads,
) -> Iterator[str]:
    """Distinct grams in the strategy's order: at least ``size``, if the text has as many."""
    if strategy == "sample":
        return sampled(text, lengths, min_count, size, seed, executor)
    if strategy == "cover":
        return covering(text, lengths, min_count, size, executor)
    return count_grams(text, lengths, min_count, executor, limit=size).strings(text)
