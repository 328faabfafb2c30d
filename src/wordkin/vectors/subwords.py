"""Let words borrow from their relatives, as far as spelling proves to predict meaning.

A rule such as "ed" ↔ "ing" predicts the vector of "walking" as that of "walked" plus the mean
difference of its pairs. It is trusted as far as its other pairs are nearer than chance, so words
that merely look alike, and identifiers, lend nothing. docs/method.md has the formulas.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from wordkin.runtime.arrays import Array, balanced_slices, slices, unit_rows
from wordkin.runtime.executor import Threads
from wordkin.runtime.progress import stage
from wordkin.vectors.relatives import Pairs, find_pairs

# Standard errors by which a rule's pairs, and all trusted pairs together, must beat chance.
_RULE_MARGIN, _OVERALL_MARGIN = 2.0, 5.0
# Borrowing pulls two forms of a word together; an overstated difference keeps them distinct.
_CONTRAST = 2.5
# At a strength of one, a large and sure family outweighs a rare word's own vector this many times.
_MOST_BORROWED = 3.0
# A word's own vector is half believed at this count...
_HALF_BELIEVED = 100
# ...and two words that are wholly believed are relatives only above this excess.
_LEAST_EXCESS = 0.25
_CHANCE_PAIRS = 2000
_TASK_PAIRS, _TASK_WORDS, _STEP_PAIRS = 10_000, 2048, 256


class Evidence(NamedTuple):
    """What some vectors show about the spelling of their words."""

    pairs: Pairs
    excess: Array
    """For each pair, how far its cosine lies from that of its rule's shuffled pairs towards one."""
    trust: Array
    """For each pair, a lower bound on the mean excess of the other pairs of its rule."""
    differences: Array
    """For each rule, the mean of its first words' vectors less that of its second words'."""
    skill: float


def weigh_spelling(
    units: Array, words: Sequence[str], frequencies: Array, pool: Threads
) -> Evidence | None:
    """The evidence in some unit vectors, or None if their spelling predicts nothing."""
    ends = pool.map(lambda end: find_pairs(words, frequencies, at_start=end), [False, True])
    pairs = Pairs.joined(*ends)
    if not len(pairs.first):
        return None
    parts = balanced_slices(np.diff(pairs.offsets), _TASK_PAIRS)
    found = zip(*pool.map(_compare, parts, pairs, units), strict=True)
    excess, differences = map(np.concatenate, found)
    trust = _trust(pairs, excess, _chance_spread(units))
    skill = skill_of(trust, excess)
    return Evidence(pairs, excess, trust, differences, skill) if skill else None


def borrow(
    units: Array, words: Sequence[str], frequencies: Array, strength: float, pool: Threads
) -> tuple[Array, float]:
    """The unit vectors after borrowing, and the skill of spelling on held-out pairs (0 to 1)."""
    with stage("Relating spellings"):
        evidence = weigh_spelling(units, words, frequencies, pool)
        if evidence is None:
            return units, 0.0
        lenders, rules = _loans(evidence, frequencies, strength)
        result = np.empty_like(units)

        def fill(rows: slice) -> None:
            total = lenders[rows] @ units + rules[rows] @ evidence.differences
            result[rows] = unit_rows(total + units[rows])

        pool.run(fill, slices(len(units), _TASK_WORDS))
    return result, evidence.skill


def skill_of(predicted: Array, observed: Array) -> float:
    """How much of some held-out predictions comes true, up to one; zero if that may be luck."""
    products = (predicted * observed).reshape(len(observed), -1).sum(1)
    if products.sum() <= _OVERALL_MARGIN * np.sqrt(np.square(products).sum()):
        return 0.0
    return min(float(products.sum() / np.square(predicted).sum()), 1.0)


def _compare(rules: slice, pairs: Pairs, units: Array) -> tuple[Array, Array]:
    """The excess of the pairs of some rules, and those rules' differences."""
    edges = pairs.offsets[rules.start : rules.stop + 1]
    first, second = (side[edges[0] : edges[-1]] for side in pairs[:2])
    edges, sizes, cosines = edges - edges[0], np.diff(edges), _cosines(units, first, second)
    shares = np.repeat(1 / sizes, sizes).astype(np.float32)
    one, other = (
        csr_array((shares, side, edges), shape=(len(sizes), len(units))) @ units
        for side in (first, second)
    )
    own = np.add.reduceat(cosines, edges[:-1]) / sizes
    chance = np.repeat((sizes * np.einsum("ij,ij->i", one, other) - own) / (sizes - 1), sizes)
    return (cosines - chance) / np.maximum(1 - chance, 0.1), one - other


def _cosines(units: Array, first: Array, second: Array) -> Array:
    steps = slices(len(first), _STEP_PAIRS)
    return np.concatenate([np.vecdot(units[first[s]], units[second[s]]) for s in steps])


def _chance_spread(units: Array) -> float:
    """The standard deviation of the excess among words that have nothing to do with each other."""
    cosines = _cosines(units, *np.random.default_rng(0).integers(0, len(units), (2, _CHANCE_PAIRS)))
    return float(cosines.std() / max(1 - cosines.mean(), 0.1))


def _trust(pairs: Pairs, excess: Array, spread: float) -> Array:
    sizes = np.diff(pairs.offsets)
    others = np.repeat(sizes - 1, sizes)
    means = (np.repeat(np.add.reduceat(excess, pairs.offsets[:-1]), sizes) - excess) / others
    return np.maximum(means - _RULE_MARGIN * spread / np.sqrt(others), 0)


def _loans(evidence: Evidence, frequencies: Array, strength: float) -> tuple[csr_array, csr_array]:
    """How much each word takes of each other word's vector, and of each rule's difference."""
    pairs, seen = evidence.pairs, np.maximum(frequencies, 1)
    belief = seen / (seen + _HALF_BELIEVED)
    # A pair's own evidence can only count against it: "news" is no plural of "new".
    least = _LEAST_EXCESS * np.minimum(belief[pairs.first], belief[pairs.second])
    weights = np.clip(3 * (evidence.excess - least), 0, evidence.skill * evidence.trust)
    kept, words, sizes = np.flatnonzero(weights), len(seen), np.diff(pairs.offsets)
    first, second = pairs.first[kept], pairs.second[kept]
    borrowers, lenders = np.append(first, second), np.append(second, first)
    rules = np.tile(np.repeat(np.arange(len(sizes)), sizes)[kept], 2)
    # The word that has been seen more often has the better vector, and lends more than it takes.
    loans = np.tile(weights[kept], 2) * 2 * seen[lenders] / (seen[lenders] + seen[borrowers])
    need = _MOST_BORROWED * strength * np.sqrt(1 - belief)
    loans *= (need / (1 + np.bincount(borrowers, loans, words)))[borrowers]
    shifts = loans * np.repeat([_CONTRAST, -_CONTRAST], len(kept))
    return (
        csr_array((loans.astype(np.float32), (borrowers, lenders)), shape=(words, words)),
        csr_array((shifts.astype(np.float32), (borrowers, rules)), shape=(words, len(sizes))),
    )
