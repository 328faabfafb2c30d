"""Whole-document windows over long documents.

Pairing every token with every other would take the square of a document's length. With D as the
table of documents by words, the same counts are DᵀD less each token paired with itself, which
takes only the square of a document's distinct words.
"""

from typing import NamedTuple

import numpy as np

from wordkin.counts.rows import RowBlock
from wordkin.counts.settings import Window
from wordkin.counts.stream import BREAK, Census, Stream
from wordkin.runtime.arrays import Array
from wordkin.runtime.checks import MAX_CELLS_OF_ONE_DOCUMENT, in_bytes
from wordkin.runtime.errors import WordkinError

# From about this length on, words repeat enough to make up for the slower sparse product.
_LONG_DOCUMENT = 2000


class Baskets(NamedTuple):
    """Two CSR matrices: centre words by documents, and documents by all their words."""

    centre_indptr: Array
    centre_indices: Array
    centre_data: Array
    indptr: Array
    indices: Array
    data: Array


def suits_baskets(window: Window, census: Census) -> bool:
    whole = window.reach(census.longest) == census.longest
    long = census.pairs_within > _LONG_DOCUMENT * census.occurrences.sum()
    return whole and long and (window.weighting, window.side) == ("flat", "both")


def make_baskets(stream: Stream, size: int) -> tuple[Baskets, None]:
    from scipy.sparse import csr_array

    documents = np.cumsum(stream.rows == BREAK, dtype=np.int32)

    def table(places: slice) -> csr_array:
        rows = stream.rows[places]
        kept = (rows != BREAK) & (rows != size)
        cells = np.ones(kept.sum(), np.int64), (documents[places][kept], rows[kept])
        return csr_array(cells, shape=(documents[-1] + 1, size))

    everything, centres = table(slice(None)), table(slice(stream.first, stream.last)).T.tocsr()
    if (most := int(np.diff(everything.indptr).max())) ** 2 > MAX_CELLS_OF_ONE_DOCUMENT:
        raise WordkinError(
            f"One document has {most:,} distinct words, and pairing them all would need "
            f"{in_bytes(12 * most**2)}. Give a smaller window, or use shorter documents (unit)."
        )
    return Baskets(*RowBlock.of(centres)[1:], *RowBlock.of(everything)[1:]), None


def count_baskets(rows: slice, baskets: Baskets, census: Census) -> RowBlock:
    from scipy.sparse import diags_array

    documents = RowBlock(0, *baskets[3:]).as_csr(len(census.occurrences))
    product = RowBlock(0, *baskets[:3]).part(rows).as_csr(documents.shape[0]) @ documents
    product.sort_indices()
    own = census.occurrences[rows]
    product -= diags_array(own, offsets=rows.start, shape=product.shape, dtype=np.int64).tocsr()
    return RowBlock.of(product, rows.start)
