"""How large a word's change is, between which groups, and in which contexts."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from wordkin.counts.association import Contingency
from wordkin.counts.windows import Places, count_rows
from wordkin.runtime.arrays import Array
from wordkin.study.blocks import Design
from wordkin.study.usage import DIM, SQUARE, WEIGHT, WIDTH, Sample, Usage, uses_of

_CONTEXTS = 5
# A context is named only if it was seen this often, and its G² passes the 5% point of χ².
_LEAST_COUNT, _LEAST_EVIDENCE = 2, 3.84


class Contrast(NamedTuple):
    distances: Array
    """The mean squared distance between two groups' mean contexts, less what chance gives."""
    pairs: Array
    """(words, 2): the two groups that differ most, in order."""
    means: Array


def contrast(sample: Sample) -> Contrast:
    """Compare the groups' mean contexts, for each word of a sample."""
    words, count = len(sample.means), int(sample.groups.max(initial=1)) + 1
    cells = np.repeat(np.arange(words) * count, np.diff(sample.offsets)) + sample.groups
    members = (np.ones(len(cells), np.float32), (cells, np.arange(len(cells))))
    sums = csr_array(members, shape=(words * count, len(cells))) @ sample.rows
    sums = sums.reshape(words, count, WIDTH)
    present, inside = sums[..., WEIGHT] > 0, sums[..., SQUARE]
    weights = np.where(present, sums[..., WEIGHT], 1)
    total = np.maximum(sums[..., WEIGHT].sum(axis=1, keepdims=True), 1e-9)
    shares, means = sums[..., WEIGHT] / total, sums[..., :DIM] / weights[..., None]

    squares = np.square(means).sum(axis=2)
    chance = (1 - shares) ** 2 * inside + shares**2 * (inside.sum(axis=1, keepdims=True) - inside)
    between = (shares * (squares - chance / weights**2)).sum(axis=1)
    distances = 2 * between / np.maximum(1 - np.square(shares).sum(axis=1), 1e-6)

    each = np.arange(words)
    one = np.where(present, squares * weights, -1).argmax(axis=1)
    apart = np.square(means - means[each, one, None]).sum(axis=2)
    apart = np.where(present, apart / (1 / weights + 1 / weights[each, one, None]), -1)
    apart[each, one] = -2
    return Contrast(distances, np.sort([one, apart.argmax(axis=1)], axis=0).T, sample.means)


def counts_by_group(words: Array, usage: Usage, design: Design) -> Array:
    """(words, groups): how often each word occurs in each group."""
    starts, uses = uses_of(words, usage)
    width = len(design.groups.names) + 1
    cells = np.repeat(np.arange(len(words)) * width, np.diff(starts))
    cells += design.groups.codes[usage.documents[uses]] + 1
    return np.bincount(cells, minlength=len(words) * width).reshape(-1, width)[:, 1:]


def gained_and_lost(
    words: Array, pairs: Array, usage: Usage, design: Design
) -> tuple[list[list[str]], list[list[str]]]:
    """For each word, the contexts most typical of the second of its two groups, and the first."""
    starts, uses = uses_of(words, usage)
    groups = np.append(design.group_of_unit, -1)[design.units[usage.documents[uses]]]
    padding, sides = usage.places.places[usage.places.offsets[-1] :], []
    for side in pairs.T:
        own = np.flatnonzero(groups == np.repeat(side, np.diff(starts)))
        places = np.concatenate([usage.places.places[uses[own]], padding])
        block = count_rows(
            Places(0, np.searchsorted(own, starts), places),
            usage.stream,
            usage.census,
            usage.window,
        )
        sides.append(block.as_csr(len(usage.words)))
    before, after = sides
    return _typical(words, after, before, usage), _typical(words, before, after, usage)


def _typical(words: Array, here: csr_array, there: csr_array, usage: Usage) -> list[list[str]]:
    """The contexts that each row has more often ``here``, by G² and the context's weight."""
    cells = here.tocoo()
    kept = (cells.data >= _LEAST_COUNT) & (cells.col != words[cells.row])
    rows, contexts, counts = cells.row[kept], cells.col[kept], cells.data[kept].astype(np.float64)
    named: list[list[str]] = [[] for _ in words]
    if not len(rows):
        return named
    own, other = (side.sum(axis=1).astype(np.float64)[rows] for side in (here, there))
    tables = Contingency(counts, own, counts + there[rows, contexts], own + other)
    evidence = tables.log_likelihood()
    kept = (counts > tables.expected) & (evidence >= _LEAST_EVIDENCE)
    rows, contexts = rows[kept], contexts[kept]
    order = np.lexsort((-evidence[kept] * usage.vectors[contexts, WEIGHT], rows))
    order = order[np.arange(len(rows)) - np.searchsorted(rows, rows) < _CONTEXTS]
    for row, context in zip(rows[order].tolist(), contexts[order].tolist(), strict=True):
        named[row].append(usage.words[context])
    return named
