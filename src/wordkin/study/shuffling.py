"""A permutation test for each word, with as many shuffles as its verdict needs.

The statistic is T = Σ (1 − π)·|S|² / V over the groups, where S is the sum of a group's rows, π
its share of their weight, and V = (1 − π)²·Q + π²·Q′ is what |S|² would be by chance, from the
squared lengths of the rows inside (Q) and outside (Q′) the group. Shuffling the rows among the
groups makes the test exact if blocks are exchangeable. Dividing by V keeps it sound if one
group's blocks are larger, or use the word more often.

Shuffles stop once enough of them have matched T (Besag and Clifford 1991), which takes a few
dozen for most words. The others go on until p is resolved well below the level at which
Benjamini and Hochberg's rule could call them significant.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from wordkin.runtime.arrays import Array, balanced_slices
from wordkin.runtime.executor import Threads
from wordkin.runtime.kernels import kernel
from wordkin.runtime.primitives import LANES, add_lanes, load_lanes, store_lanes
from wordkin.runtime.progress import track
from wordkin.study.usage import DIM, SQUARE, WEIGHT, WIDTH, Sample

u64 = np.uint64

LEVEL = 0.05

_MATCHES = 20
_FIRST_SHUFFLES, _GROWTH = 1000, 8
# So many shuffles, over the level, would match a word that is just significant about six times.
_RESOLUTION = 12
# Shuffles that differ from the observed statistic only by rounding are ties.
_TIE = 1 - 1e-4
_TASK_STEPS = 5e7


class Trials(NamedTuple):
    """What the shuffles of some words have shown so far."""

    observed: Array
    shuffles: Array
    highest: Array
    """(words, _MATCHES): the highest shuffled statistics, descending."""
    floor: Array
    """The least p that the number of blocks allows."""


def first_trials(sample: Sample, words: Array, seed: int) -> Trials:
    """Observe each word's statistic, and shuffle a little."""
    count = len(words)
    word_of_row = np.repeat(np.arange(count), np.diff(sample.offsets))
    firsts = np.flatnonzero(np.diff(word_of_row, prepend=-1) | np.diff(sample.groups, prepend=-1))
    sizes = np.diff(firsts, append=len(word_of_row))
    orders = np.bincount(word_of_row[firsts], gammaln(sizes + 1), count)
    floor = np.exp(np.maximum(orders - gammaln(np.diff(sample.offsets) + 1), -690))
    trials = Trials(np.zeros(count), np.zeros(count, np.int64), np.zeros((count, _MATCHES)), floor)
    return _shuffled(sample, words, trials, _FIRST_SHUFFLES, seed)


def p_values(
    words: Array,
    trials: Trials,
    costs: Array,
    sample_of: Callable[[Array], Sample],
    seed: int,
    pool: Threads,
) -> Array:
    """Go on shuffling the words that are still in question. ``costs`` is the rows of each."""

    def resume(some: Array, until: int) -> None:
        own = Trials(*(part[some] for part in trials))
        _shuffled(sample_of(words[some]), words[some], own, until, seed)
        trials.shuffles[some], trials.highest[some] = own.shuffles, own.highest

    done = _FIRST_SHUFFLES
    while len(open_words := np.flatnonzero(_matches(trials) < _MATCHES)):
        needed = int(_RESOLUTION * len(words) / (LEVEL * len(open_words)))
        if done >= needed:
            break
        done = min(_GROWTH * done, needed)
        tasks = [open_words[s] for s in balanced_slices(costs[open_words] * done, _TASK_STEPS)]
        list(track(pool.map(resume, tasks, done), "Confirming", len(tasks)))

    matches, (observed, shuffles, highest, floor) = _matches(trials), trials
    p = np.where(matches == _MATCHES, _MATCHES / shuffles, (matches + 1) / (shuffles + 1))
    # Beyond every shuffle, the tail is an exponential fitted to the highest of them. It orders
    # words that are significant already.
    scale = np.maximum((highest[:, :-1] - highest[:, -1:]).mean(axis=1), 1e-9)
    beyond = np.maximum(observed - highest[:, 0], 0) / scale
    return cautious(np.maximum(p * np.exp(-beyond), floor))


def cautious(p: Array) -> Array:
    """1 − (1 − p)², which doubles a small p.

    Blocks are never quite exchangeable. Where one group's are much larger, or much richer in a
    word, small values of p come up to half as often again as they should.
    """
    return p * (2 - p)


def _matches(trials: Trials) -> Array:
    return (trials.highest >= _TIE * trials.observed[:, None]).sum(axis=1)


def _shuffled(sample: Sample, words: Array, trials: Trials, until: int, seed: int) -> Trials:
    seeds = np.random.SeedSequence([seed, until]).generate_state(1, u64) + words.astype(u64)
    longest = int(np.diff(sample.offsets).max(initial=0))
    sums = np.empty((int(sample.groups.max(initial=0)) + 2, WIDTH), np.float32)
    _shuffle.sized(until * (len(sample.rows) + WIDTH * len(words)))(
        sample.offsets, sample.groups, sample.rows.reshape(-1, LANES), seeds, until,
        np.empty(longest, u64), np.empty(len(sums), np.int64), sums, sums.reshape(-1, LANES),
        np.empty(WIDTH, np.float32), trials.observed, trials.shuffles, trials.highest,
    )  # fmt: skip
    return trials


@kernel
def _shuffle(
    offsets: Array,
    groups: Array,
    rows: Array,
    seeds: Array,
    until: int,
    order: Array,
    edges: Array,
    sums: Array,
    halves: Array,
    terms: Array,
    observed: Array,
    shuffles: Array,
    highest: Array,
) -> None:
    """``rows`` is in halves, and ``halves`` is ``sums`` in halves."""
    for word in range(len(seeds)):
        first, size = offsets[word], offsets[word + 1] - offsets[word]
        count, total = 0, sums[-1]
        total[:] = 0
        for place in range(size):
            order[place] = 2 * (first + place)
            if place == 0 or groups[first + place] != groups[first + place - 1]:
                edges[count] = place
                count += 1
            for lane in range(LANES):
                total[lane] += rows[2 * (first + place), lane]
                total[LANES + lane] += rows[2 * (first + place) + 1, lane]
        # If every block has the same contexts, what is left of the rows is rounding.
        if total[SQUARE] * size <= 1e-8 * total[WEIGHT] ** 2:
            shuffles[word] = _MATCHES
            continue

        state, moving = seeds[word] * u64(0x9E3779B97F4A7C15), u64(0)
        while shuffles[word] < until:
            # The first pass moves nothing. The last group is what the others leave.
            sums[: count - 1] = 0
            for group in range(count - 1):
                low, high = load_lanes(halves, 2 * group), load_lanes(halves, 2 * group + 1)
                for place in range(u64(edges[group]), u64(edges[group + 1])):
                    state = state * u64(6364136223846793005) + u64(1442695040888963407)
                    step = (state >> u64(32)) * (u64(size) - u64(place)) >> u64(32)
                    other = u64(place) + step * moving
                    row, order[other] = order[other], order[place]
                    order[place] = row
                    low = add_lanes(low, load_lanes(rows, row))
                    high = add_lanes(high, load_lanes(rows, row + u64(1)))
                store_lanes(halves, 2 * group, low)
                store_lanes(halves, 2 * group + 1, high)
            for lane in range(WIDTH):
                sums[count - 1, lane], terms[lane] = total[lane], 0
            for group in range(count):
                share, inside = sums[group, WEIGHT] / total[WEIGHT], sums[group, SQUARE]
                chance = (1 - share) ** 2 * inside + share**2 * (total[SQUARE] - inside)
                factor = np.float32((1 - share) / (chance + 1e-6 * total[SQUARE]))
                for lane in range(WIDTH):
                    part = sums[group, lane]
                    terms[lane] += factor * part * part
                    sums[count - 1, lane] -= part
            statistic = 0.0
            for lane in range(DIM):
                statistic += terms[lane]

            if not moving:
                observed[word], moving = statistic, u64(1)
                continue
            shuffles[word] += 1
            if statistic > highest[word, -1]:
                rank = _MATCHES - 1
                while rank and highest[word, rank - 1] < statistic:
                    highest[word, rank] = highest[word, rank - 1]
                    rank -= 1
                highest[word, rank] = statistic
                if highest[word, -1] >= _TIE * observed[word]:
                    break
