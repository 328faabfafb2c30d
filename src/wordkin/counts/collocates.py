"""`collocates`: the words that keep one word company, from one row of the counts."""

from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from wordkin.counts.association import MEASURES, Contingency, Measure
from wordkin.counts.rows import RowBlock
from wordkin.counts.settings import Side, Window
from wordkin.counts.stream import BREAK, Census, Layout, Stream, make_stream
from wordkin.counts.windows import count_rows, find_places
from wordkin.runtime.arrays import Array, concatenated_ranges
from wordkin.runtime.checks import check_choice, check_integer
from wordkin.runtime.errors import warn
from wordkin.runtime.executor import Threads
from wordkin.text.concordance import word_id
from wordkin.text.corpus import Corpus
from wordkin.text.reading import as_corpus
from wordkin.text.sources import Source

if TYPE_CHECKING:
    from pandas import DataFrame


def collocates(
    source: Source | Corpus,
    word: str,
    *,
    measure: Measure | Literal["count"] = "logdice",
    window: int | None = 5,
    side: Side = "both",
    min_count: int = 3,
    topn: int | None = 20,
    threads: int | None = None,
    **reading: Any,
) -> "DataFrame":
    """The words that stand near ``word``, the most strongly attracted first.

    Every measure comes from the same table of pairs, whose margins are the row sum, the column
    sum and the total of ``wordkin.count(source, window=window, side=side)``.

    Args:
        measure: The column to rank by. By log_likelihood and chi_squared too, words that are
            rarer here than by chance come last.
        window: How many words on each side count; None for the whole document.
        side: Look to the "left" of the word, to its "right", or "both" ways.
        min_count: Leave out words that stand near it fewer times than this.
        topn: How many rows to return; None for all.

    Returns:
        The columns word, count, expected, frequency (in the whole corpus), logdice, pmi, ppmi,
        npmi, log_likelihood, t_score and chi_squared. ``attrs`` has the word, its frequency,
        the measure, and the ``row`` and ``total`` margins.
    """
    import pandas as pd

    span = Window(window, side=side)
    ranking = check_choice("measure", str(measure).lower().replace("-", "_"), [*MEASURES, "count"])
    min_count = check_integer("min_count", min_count)
    topn = None if topn is None else check_integer("topn", topn)
    with Threads(threads) as pool:
        corpus = as_corpus(source, pool, keep_text=False, **reading)
    centre = word_id(corpus, word)
    stream, census = whole_stream(corpus)
    row, columns = count_row(centre, stream, census, span), column_sums(stream, census, span)
    margins = {"row": int(row.data.sum()), "total": int(columns.sum())}
    row = row.where(row.data >= min_count)
    if margins["row"] and not len(row.data):
        warn(f"No word stands near {word!r} {min_count} times. Lower min_count to see rarer ones.")
    tables = Contingency(
        row.data.astype(np.float64), margins["row"], columns[row.indices], margins["total"] or 1
    )
    frame = pd.DataFrame(
        {
            "word": pd.Series([corpus.words[i] for i in row.indices.tolist()], dtype=str),
            "count": row.data.astype(np.int64),
            "expected": tables.expected,
            "frequency": corpus.frequencies[row.indices],
            **{name: getattr(tables, name)() for name in MEASURES},
        }
    )
    values = frame[ranking].to_numpy()
    if ranking in ("log_likelihood", "chi_squared"):  # these two grow with repulsion as well
        values = np.copysign(values, tables.observed - tables.expected)
    frame = frame.take(np.lexsort((-tables.observed, -values))[:topn]).reset_index(drop=True)
    frame.attrs.update(
        margins,
        measure=ranking,
        word=corpus.words[centre],
        frequency=int(census.occurrences[centre]),
    )
    return frame


def whole_stream(
    corpus: Corpus, rows: Array | None = None, size: int | None = None
) -> tuple[Stream, Census]:
    """The corpus as one stream. Its rows are the word ids, or the ``size`` that ``rows`` give."""
    size = len(corpus.words) if size is None else size
    rows = np.arange(size, dtype=np.int32) if rows is None else rows
    blocks = [block.get() for block in corpus.blocks]
    layout = Layout(rows, size, False, np.empty(0, np.int64))
    return make_stream((blocks, slice(0, len(blocks)), True), layout)


def count_row(row: int, stream: Stream, census: Census, window: Window) -> RowBlock:
    """One row of the counts."""
    return count_rows(find_places(slice(row, row + 1), stream, census), stream, census, window)


def column_sums(stream: Stream, census: Census, window: Window) -> Array:
    """The column sums of the flat counts, without the counts.

    A token is in the window of as many centres as the window reaches, less those that would
    lie beyond the edges of its document.
    """
    reach, size = window.reach(census.longest), len(census.occurrences)
    breaks = np.flatnonzero(stream.rows == BREAK)
    lengths = np.minimum(np.diff(breaks) - 1, reach)
    inward = concatenated_ranges(np.zeros_like(lengths), lengths)
    sums = np.zeros(size)
    for side, edges, step in (("right", breaks[:-1], 1), ("left", breaks[1:], -1)):
        if window.side in (side, "both"):
            near_edge = stream.rows[np.repeat(edges, lengths) + step * (inward + 1)]
            sums += reach * census.occurrences - np.bincount(near_edge, reach - inward, size)
    return sums
