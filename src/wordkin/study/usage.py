"""How each block of documents uses a word: the mean of the vectors of the words around it."""

from typing import NamedTuple

import numpy as np

from wordkin.counts.collocates import whole_stream
from wordkin.counts.counting import count_windows
from wordkin.counts.settings import Rules, Window
from wordkin.counts.stream import BREAK, Census, Stream
from wordkin.counts.vocabulary import choose_vocabulary
from wordkin.counts.windows import Places, find_places
from wordkin.runtime.arrays import Array, concatenated_ranges, offsets_of, unit_rows
from wordkin.runtime.errors import WordkinError
from wordkin.runtime.executor import Threads
from wordkin.runtime.kernels import kernel
from wordkin.runtime.primitives import LANES, add_lanes, load_lanes, scale_lanes, store_lanes
from wordkin.study.blocks import Design
from wordkin.text.corpus import Corpus
from wordkin.vectors.factors import factorise
from wordkin.vectors.solver.operators import SparseOperator
from wordkin.vectors.weighting import chance_of, weighted_term

# A row is two sets of lanes: a vector, then its weight, then its squared length.
WIDTH = 2 * LANES
DIM = WEIGHT = WIDTH - 2
SQUARE = WIDTH - 1

LEAST_UNITS = 3
"""How many blocks of a group must have a word for the group to take part in its test."""

_MOST_CONTEXTS = 50_000
# Contexts that are more frequent than this count for less, as in word2vec's subsampling.
_COMMON = 1e-3
# Context vectors only have to tell kinds of context apart, so a rough solution serves.
_SMOOTHING, _TOLERANCE = 0.75, 0.02
# A shuffle takes time for each unit, so a frequent word is judged by a sample of them.
_MOST_UNITS, _UNITS_FOR_A_GROUP = 1000, 50
# The most that one context weighs, in standard errors; and one unit, in mean units.
_CONTEXT_CAP, _UNIT_CAP = 0.35, 4.0


class Usage(NamedTuple):
    """All that a test needs to know of the text. None of it depends on the groups."""

    words: list[str]
    """The contexts, most frequent first. Those that have places are the words to test."""
    vectors: Array
    """(contexts, WIDTH): a vector and a weight of one, times the context's weight."""
    stream: Stream
    census: Census
    places: Places
    documents: Array
    """The document of each place."""
    window: Window


class Sample(NamedTuple):
    """For some words, a row for each unit that speaks for the word."""

    offsets: Array
    groups: Array
    """The group of each row. A word's rows are together by group, the largest group last."""
    rows: Array
    """(rows, WIDTH): the weighted sum of the contexts' departures from the word's mean."""
    means: Array
    """(words, WIDTH)."""


def usage_of(corpus: Corpus, window: Window, min_count: int, seed: int, pool: Threads) -> Usage:
    """Prepare to test the words that occur ``min_count`` times."""
    tested = int((corpus.frequencies >= min_count).sum())
    if not tested:
        raise WordkinError(
            f"Too few documents to test for change: no word occurs {min_count:,} times. "
            "Give more text, or lower min_count."
        )
    rules = Rules(min(min_count, 5), max(_MOST_CONTEXTS, tested))
    words, frequencies, rows = choose_vocabulary(corpus, rules)
    [counts] = count_windows(corpus, [window], rules, pool)
    term = weighted_term(counts, chance_of(counts, _SMOOTHING, 1.0, pool), pool)
    u, s, _, usable = factorise(
        SparseOperator([term], pool), min(DIM, len(words)), _TOLERANCE, seed, pool
    )

    vectors = np.zeros((len(words), WIDTH), np.float32)
    vectors[:, : len(s)] = unit_rows(u * usable[:, None])
    vectors[:, WEIGHT] = 1
    vectors *= np.minimum(np.sqrt(_COMMON * corpus.n_tokens / frequencies), 1)[:, None]

    stream, census = whole_stream(corpus, rows, len(words))
    places = find_places(slice(0, tested), stream, census)
    documents = np.zeros(len(stream.rows), np.int32)
    documents[stream.rows != BREAK] = np.repeat(
        np.arange(len(corpus), dtype=np.int32), np.diff(corpus.offsets)
    )
    return Usage(words, vectors, stream, census, places, documents[places.places], window)


def uses_of(words: Array, usage: Usage) -> tuple[Array, Array]:
    """Where each word's uses start among those of all ``words``, and their indices in places."""
    lengths = usage.census.occurrences[words]
    return offsets_of(lengths), concatenated_ranges(usage.places.offsets[words], lengths)


def sample(words: Array, usage: Usage, design: Design, seed: int) -> Sample:
    """The rows of some words. A word that cannot be tested has none."""
    starts, uses = uses_of(words, usage)
    targets = design.units[usage.documents[uses]]
    count, units = len(design.groups.names), len(design.group_of_unit)
    most = max(_MOST_UNITS // count, _UNITS_FOR_A_GROUP)
    room = int(np.minimum(np.diff(starts), most * count).sum())
    offsets, groups = np.zeros(len(words) + 1, np.int64), np.empty(room, np.int32)
    _choose_units.sized(5 * len(uses))(
        words + (seed << 32) % 2**62, starts, design.group_of_unit, design.family_of_unit, most,
        np.full(units, -1), np.full(2 * units, -1), np.empty(units, np.int64),
        np.empty(count, np.int64), targets, offsets, groups,
    )  # fmt: skip
    rows, means = (np.zeros((n, WIDTH), np.float32) for n in (offsets[-1], len(words)))
    reach, size = usage.window.reach(usage.census.longest), len(usage.words)
    nearness = np.arange(1, reach + 1, dtype=np.float32) ** np.float32(-0.5)
    _sum_contexts.sized(20 * reach * len(uses))(
        words, starts, usage.places.places[uses], targets, usage.stream.rows, nearness,
        usage.vectors.reshape(-1, LANES), _CONTEXT_CAP, np.zeros(size + 1, np.float32),
        np.empty(size + 1, np.int64), rows.reshape(-1, LANES),
    )  # fmt: skip
    _centre.sized(WIDTH * len(rows))(offsets, _UNIT_CAP, rows, means)
    return Sample(offsets, groups[: len(rows)], rows, means)


@kernel
def _choose_units(
    seeds: Array,
    starts: Array,
    group_of: Array,
    family_of: Array,
    most: int,
    row_of: Array,
    spoken: Array,
    found: Array,
    tally: Array,
    targets: Array,
    offsets: Array,
    groups: Array,
) -> None:
    """Turn ``targets`` from each use's unit into its row, or -1.

    Units are taken in random order: one of each family, and up to ``most`` of each group.
    """
    rows = 0
    for word in range(len(seeds)):
        distinct = 0
        for use in range(starts[word], starts[word + 1]):
            unit = targets[use]
            if unit >= 0 and row_of[unit] == -1:
                row_of[unit], found[distinct] = -2, unit
                distinct += 1
        tally[:] = 0
        state = np.uint64(seeds[word]) * np.uint64(0x9E3779B97F4A7C15)
        for place in range(distinct):
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            other = place + np.int64(state >> np.uint64(33)) % (distinct - place)
            unit, found[other] = found[other], found[place]
            found[place] = unit
            if spoken[family_of[unit]] != word and tally[group_of[unit]] < most:
                spoken[family_of[unit]], row_of[unit] = word, tally[group_of[unit]]
                tally[group_of[unit]] += 1

        largest, compared = 0, 0
        for group in range(len(tally)):
            compared += int(tally[group] >= LEAST_UNITS)
            largest = group if tally[group] > tally[largest] else largest
        for turn in range(len(tally)):  # a tally becomes the group's first row
            group = (largest + 1 + turn) % len(tally)
            size = tally[group] if compared > 1 and tally[group] >= LEAST_UNITS else 0
            groups[rows : rows + size] = group
            tally[group] = rows if size else -1
            rows += size
        offsets[word + 1] = rows

        for use in range(starts[word], starts[word + 1]):
            unit = targets[use]
            if unit >= 0:
                first = tally[group_of[unit]]
                targets[use] = first + row_of[unit] if min(first, row_of[unit]) >= 0 else -1
        for place in range(distinct):
            row_of[found[place]] = -1


@kernel
def _sum_contexts(
    words: Array,
    starts: Array,
    places: Array,
    targets: Array,
    stream: Array,
    nearness: Array,
    vectors: Array,
    cap: float,
    tally: Array,
    touched: Array,
    rows: Array,
) -> None:
    """Add the vectors around each use to its row; ``vectors`` and ``rows`` are in halves."""
    size, reach = len(tally) - 1, len(nearness)
    for word in range(len(words)):
        distinct = 0
        for use in range(starts[word], starts[word + 1]):
            for step in (-1, 1):
                for distance in range(1, reach + 1 if targets[use] >= 0 else 0):
                    context = stream[np.int64(places[use]) + step * distance]
                    if context == BREAK:
                        break
                    touched[distinct] = context
                    distinct += int(tally[context] == 0 and context < size)
                    tally[context] += nearness[distance - 1]

        # No context may outweigh the noise of all of them. Otherwise a word would change
        # whenever the other half of its set phrase merely became rarer.
        noise = 0.0
        for context in touched[:distinct]:
            noise += tally[context] * vectors[2 * context + 1, WEIGHT - LANES] ** 2
        for context in touched[:distinct]:
            mass = tally[context] * vectors[2 * context + 1, WEIGHT - LANES]
            tally[context] = min(1.0, cap * np.sqrt(noise) / mass)
        tally[words[word]] = 0  # how often a word meets itself is a matter of its frequency

        for use in range(starts[word], starts[word + 1]):
            row = 2 * targets[use]
            if row < 0:
                continue
            low, high = load_lanes(rows, row), load_lanes(rows, row + 1)
            for step in (-1, 1):
                for distance in range(1, reach + 1):
                    context = stream[np.int64(places[use]) + step * distance]
                    if context == BREAK:
                        break
                    if context < size:
                        weight, at = tally[context] * nearness[distance - 1], 2 * context
                        low = add_lanes(low, scale_lanes(weight, load_lanes(vectors, at)))
                        high = add_lanes(high, scale_lanes(weight, load_lanes(vectors, at + 1)))
            store_lanes(rows, row, low)
            store_lanes(rows, row + 1, high)
        for context in touched[:distinct]:
            tally[context] = 0


@kernel
def _centre(offsets: Array, cap: float, rows: Array, means: Array) -> None:
    """Limit the weight of any one row, and take the word's mean out of each."""
    for word in range(len(means)):
        mean, own = means[word], range(offsets[word], offsets[word + 1])
        total = 0.0
        for row in own:
            total += rows[row, WEIGHT]
        if total == 0:
            continue
        most = cap * total / (offsets[word + 1] - offsets[word])
        for row in own:
            factor = np.float32(most / max(rows[row, WEIGHT], most))
            for lane in range(WIDTH):
                rows[row, lane] *= factor
                mean[lane] += rows[row, lane]
        for lane in range(DIM):
            mean[lane] /= mean[WEIGHT]
        for row in own:
            weight, square = rows[row, WEIGHT], np.float32(0)
            for lane in range(DIM):
                rows[row, lane] -= weight * mean[lane]
                square += rows[row, lane] * rows[row, lane]
            rows[row, SQUARE] = square
