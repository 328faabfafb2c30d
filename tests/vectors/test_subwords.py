from collections import defaultdict
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordkin.runtime.arrays import unit_rows
from wordkin.runtime.executor import Threads
from wordkin.vectors import relatives
from wordkin.vectors.subwords import borrow


def borrowed(units, words, counts=None, strength=1, threads=2):
    counts = np.full(len(words), 10) if counts is None else counts
    with Threads(threads) as pool:
        return borrow(units.astype(np.float32), words, counts, strength, pool)


def language(spell=lambda stem, affix: stem + affix, stems=200):
    """Words, and their true and observed vectors: the stem's, plus the affix's, plus noise."""
    random = np.random.default_rng(0)
    names = ["".join(random.choice(list("bcdfghjklmñ茶"), 7)) for _ in range(stems)]
    words = [spell(stem, affix) for stem in names for affix in ("", "a", "ors")]
    truth = random.normal(size=(stems, 1, 60)) + 0.4 * random.normal(size=(3, 60))
    truth = truth.reshape(-1, 60)
    return words, unit_rows(truth), unit_rows(truth + 0.8 * random.normal(size=truth.shape))


@given(st.lists(st.text("ab\0é", max_size=9), unique=True, min_size=1, max_size=60), st.booleans())
def test_pairs_equal_a_search_of_every_two_words(words, at_start):
    words = [*words, *(f"{stem}{end}" for stem in ("aaa", "bab") for end in ("c", "dd"))]
    step, rules = -1 if at_start else 1, defaultdict(set)
    for pair in combinations(words, 2):
        stem = sum(pair[0][::step][:n] == pair[1][::step][:n] for n in range(1, 10))
        if stem >= 3 and max(map(len, pair)) - stem <= 5:
            rules[frozenset(word[::step][stem:] for word in pair)].add(frozenset(pair))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(relatives, "MOST_HEADS", 100)
        patch.setattr(relatives, "LEAST_PAIRS", 2)
        first, second, offsets = relatives.find_pairs(words, np.ones(len(words)), at_start=at_start)
    found = {
        frozenset(frozenset([words[first[n]], words[second[n]]]) for n in range(*edges))
        for edges in pairwise(offsets)
    }
    assert found == {frozenset(pairs) for pairs in rules.values() if len(pairs) >= 2}


@pytest.mark.parametrize("spell", [lambda s, a: s + a, lambda s, a: a + s], ids=["ends", "starts"])
def test_relatives_take_noise_out(spell):
    words, truth, noisy = language(spell)
    result, skill = borrowed(noisy, words, strength=0.5)
    assert skill > 0.9
    assert np.vecdot(result, truth).mean() > np.vecdot(noisy, truth).mean() + 0.07


@pytest.mark.parametrize("at_start", [False, True])
def test_a_number_is_never_cut(at_start):
    years = [str(year) for year in range(1900, 2000)]
    words = years + [f"s{year}" if at_start else f"{year}s" for year in years]
    first, second, _ = relatives.find_pairs(words, np.ones(200), at_start=at_start)
    assert sorted(map(sorted, zip(first, second, strict=True))) == [
        [n, n + 100] for n in range(100)
    ]


def test_a_false_friend_stays_apart():
    words, _, noisy = language()
    stranger = np.random.default_rng(1).normal(size=60)
    noisy[1] = unit_rows(stranger - noisy[[0, 2]].T @ np.linalg.pinv(noisy[[0, 2]].T) @ stranger)
    result, _ = borrowed(noisy, words, np.full(len(words), 200))
    np.testing.assert_allclose(result[1], noisy[1], atol=1e-6)
    assert result[3] @ noisy[3] < 0.99


@pytest.mark.parametrize("groups", [2, 10, 300])
@pytest.mark.parametrize("spell", ["item{:04}".format, "{:x}-sku".format])
def test_meaningless_spelling_changes_nothing(groups, spell):
    random = np.random.default_rng(groups)
    centres = random.normal(size=(groups, 30)) + 1
    units = centres[random.integers(groups, size=2000)] + 0.2 * random.normal(size=(2000, 30))
    units = unit_rows(units).astype(np.float32)
    result, skill = borrowed(units, [spell(n) for n in range(2000)])
    assert skill == 0
    assert np.array_equal(result, units)


def test_identifiers_among_real_words_keep_their_vectors():
    words, _, noisy = language()
    codes = unit_rows(np.random.default_rng(2).normal(size=(1000, 60)))
    result, skill = borrowed(np.vstack([noisy, codes]), words + [f"p{n:04}" for n in range(1000)])
    assert skill > 0.9
    assert np.vecdot(result[-1000:], codes).mean() > 0.99


def test_frequent_words_borrow_less_and_threads_change_nothing():
    words, _, noisy = language(stems=5000)
    counts = np.tile([10_000, 5, 5], 5000)
    result, _ = borrowed(noisy, words, counts)
    kept = np.vecdot(result, noisy).reshape(-1, 3).mean(0)
    assert kept[0] > 0.99 > 0.9 > kept[1]
    assert np.array_equal(result, borrowed(noisy, words, counts, threads=1)[0])
