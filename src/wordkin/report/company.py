"""The collocates of thousands of words at once."""

from itertools import pairwise

import numpy as np

from wordkin.counts.association import Contingency
from wordkin.counts.collocates import column_sums, whole_stream
from wordkin.counts.settings import Window
from wordkin.counts.windows import count_rows, find_places
from wordkin.runtime.arrays import Array, balanced_slices
from wordkin.runtime.executor import Threads
from wordkin.text.corpus import Corpus

Collocate = tuple[str, int, float]
"""A word, how often it is in the window, and its logDice."""

WINDOW, LEAST_COUNT = 5, 3
_TASK_USES = 200_000


def collocates_of(corpus: Corpus, words: Array, topn: int, pool: Threads) -> list[list[Collocate]]:
    """For each word id, the first rows of what `wordkin.collocates` gives by default."""
    # The words that are asked about become the first rows, so that only those are counted.
    ids = np.concatenate([words, np.setdiff1d(np.arange(len(corpus.words)), words)])
    stream, census = whole_stream(corpus, np.argsort(ids).astype(np.int32))
    window = Window(WINDOW)
    columns = column_sums(stream, census, window)
    places, total = find_places(slice(0, len(words)), stream, census), columns.sum()

    def best(rows: slice) -> list[list[Collocate]]:
        block = count_rows(places.part(rows), stream, census, window)
        block = block.where(block.data >= LEAST_COUNT)
        row = block.row_of_each_cell()
        # Windows on both sides make the counts symmetric, so a row sums to what its column does.
        scores = Contingency(block.data, columns[row], columns[block.indices], total).logdice()
        others, found = ids[block.indices], []
        for start, stop in pairwise(block.indptr.tolist()):
            own = scores[start:stop]
            floor = np.partition(own, -topn)[-topn] if len(own) > topn else -np.inf
            cells = start + np.flatnonzero(own >= floor)
            cells = cells[np.lexsort((others[cells], -block.data[cells], -scores[cells]))[:topn]]
            names = [corpus.words[other] for other in others[cells].tolist()]
            numbers = block.data[cells].tolist(), scores[cells].round(2).tolist()
            found.append(list(zip(names, *numbers, strict=True)))
        return found

    tasks = balanced_slices(census.occurrences[: len(words)], _TASK_USES)
    return [one for some in pool.map(best, tasks) for one in some]
