"""`why`: the contexts that two words share, and those that tell them apart."""

from typing import TYPE_CHECKING, Any

import numpy as np

from wordkin.counts.association import pmi
from wordkin.counts.collocates import column_sums, count_row, whole_stream
from wordkin.counts.settings import Window
from wordkin.runtime.arrays import Array, unit_rows
from wordkin.runtime.checks import check_integer
from wordkin.runtime.errors import WordkinError
from wordkin.runtime.executor import Threads
from wordkin.text.concordance import have_near, quote, word_id
from wordkin.text.corpus import Corpus
from wordkin.text.reading import as_corpus
from wordkin.text.sources import Source

if TYPE_CHECKING:
    from pandas import DataFrame

# As in `embed`: without it, the rarest contexts would explain everything.
_SMOOTHING = 0.75
_QUOTED = 60


def why(
    source: Source | Corpus,
    first: str,
    second: str,
    *,
    topn: int = 10,
    window: int | None = 5,
    min_count: int | None = None,
    threads: int | None = None,
    **reading: Any,
) -> "DataFrame":
    """The contexts that make two words similar, and the contexts that set each apart.

    A word's profile is its PPMI with each context, scaled to length one. The cosine of two
    profiles a and b is Σ aᵢbᵢ, so each context has an exact share of it. Word vectors are such
    profiles reduced to a few dimensions, which also credits contexts that are only alike, so
    their cosine is usually much higher.

    Args:
        topn: The most rows of each kind.
        min_count: Leave out contexts that occur fewer times in the corpus: by default 5, or 1
            in a corpus of under 10,000 tokens.

    Returns:
        The columns context, kind, share, count_first, count_second, ppmi_first, ppmi_second,
        example_first and example_second. A row of kind "shared" has its share of the cosine. A
        row of kind "first" or "second" is a context that is stronger for that word, with its
        share of the squared distance Σ (aᵢ − bᵢ)². An example is "" if the word never has the
        context. ``attrs`` has the two words, and the profiles' ``similarity``.
    """
    import pandas as pd

    span, topn = Window(window), check_integer("topn", topn)
    with Threads(threads) as pool:
        corpus = as_corpus(source, pool, **reading)
    if min_count is None:
        min_count = 5 if corpus.n_tokens >= 10_000 else 1
    allowed = corpus.frequencies >= check_integer("min_count", min_count)
    pair = [word_id(corpus, first), word_id(corpus, second)]
    counts, ppmi = _profiles(corpus, pair, span, allowed)
    a, b = unit_rows(ppmi)
    apart = np.square(a - b)
    kinds = {
        "shared": (a * b, a @ b),
        "first": (apart * (a > b), apart.sum()),
        "second": (apart * (b > a), apart.sum()),
    }
    rows = [
        (context, kind, parts[context] / whole)
        for kind, (parts, whole) in kinds.items()
        for context in np.argsort(-parts, kind="stable")[:topn].tolist()
        if parts[context] > 0
    ]
    frame = pd.DataFrame(rows, columns=["context", "kind", "share"])
    contexts = frame["context"].to_numpy()
    frame["context"] = [corpus.words[context] for context in contexts]
    examples = _examples(corpus, pair, contexts, span)
    for name, values in (("count", counts[:, contexts]), ("ppmi", ppmi[:, contexts])):
        frame[f"{name}_first"], frame[f"{name}_second"] = values
    frame["example_first"], frame["example_second"] = examples
    frame.attrs = {"first": corpus.words[pair[0]], "second": corpus.words[pair[1]]}
    frame.attrs["similarity"] = float(a @ b)
    return frame


def _profiles(
    corpus: Corpus, pair: list[int], window: Window, allowed: Array
) -> tuple[Array, Array]:
    """(2, words) counts, and PPMI in bits with the allowed contexts."""
    stream, census = whole_stream(corpus)
    smoothed = column_sums(stream, census, window) ** _SMOOTHING
    counts, ppmi = np.zeros((2, len(allowed)), np.int64), np.zeros((2, len(allowed)))
    for side, word in enumerate(pair):
        row = count_row(word, stream, census, window)
        expected = row.data.sum() * smoothed[row.indices] / smoothed.sum()
        counts[side, row.indices] = row.data
        ppmi[side, row.indices] = np.maximum(pmi(row.data, expected), 0) / np.log(2)
        if not ppmi[side, allowed].any():
            raise WordkinError(
                f"{corpus.words[word]!r} meets no context more often than by chance, so there is "
                "nothing to compare. Lower min_count, widen the window or give more text."
            )
    return counts, ppmi * allowed


def _examples(corpus: Corpus, pair: list[int], contexts: Array, window: Window) -> list[list[str]]:
    """For each of the two words, a line in which it stands close to each context."""
    wanted = np.zeros(len(corpus.words), bool)
    wanted[[*pair, *contexts]] = True
    found = np.flatnonzero(wanted[corpus.ids])
    ids = corpus.ids[found]
    chosen = np.full((2, len(contexts)), -1)
    for side, word in enumerate(pair):
        uses = found[ids == word]
        for column, context in enumerate(contexts):
            others = found[ids == context]
            # The nearer the context, the surer it is to fall within the quotation.
            for reach in (min(window.size or 3, 3), window.size):
                if (close := have_near(corpus, uses, others, reach)).any():
                    chosen[side, column] = uses[close.argmax()]
                    break
    places = np.unique(chosen[chosen >= 0])
    lines = ("".join(line[1:]) for line in quote(corpus, places, _QUOTED))
    texts = dict(zip(places.tolist(), lines, strict=True))
    return [[texts.get(place, "") for place in side] for side in chosen.tolist()]
